"""What word lists say about a word: its frequency, its neighbours and its strokes."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd
import regex

from analysis.errors import GazeError
from analysis.io.cells import Cells
from analysis.io.columns import find_column
from analysis.io.files import read_table
from analysis.paths import bundled
from analysis.sources import fetch, source

FILES = {"cmn": "lexicons/cncorpus_words.xls", "yue": "lexicons/Cifu-v1.txt"}
COMMON_WORDS = 50_000


@dataclass(frozen=True)
class Lexicon:
    """`frequency` gives a word's frequency per million, and 0 if it is unknown."""

    name: str
    words: list[str]
    frequency: Callable[[str], float]

    @classmethod
    def of(cls, name: str, words: Iterable[str], per_million: Iterable[float]) -> "Lexicon":
        table = (
            pd.Series(list(per_million), [str(word).lower() for word in words])
            .groupby(level=0)
            .sum()
            .to_dict()
        )
        return cls(name, list(table), lambda word: table.get(word, 0.0))


@cache
def default_lexicon(language: str) -> Lexicon:
    if language == "cmn":
        table = pd.read_excel(
            fetch(source(FILES["cmn"])), engine="calamine", header=6, keep_default_na=False
        )
        return Lexicon.of("cncorpus", table["词语"], (table["频率（%）"] * 10_000).round(6))
    if language == "yue":
        table = pd.read_csv(
            fetch(source(FILES["yue"])), sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False
        )
        return Lexicon.of("Cifu", table["Word"], table["Written (per million tokens)"])
    import wordfreq

    if language not in wordfreq.available_languages() or language in ("zh", "ja", "ko"):
        raise GazeError(
            f"There is no word list for {language!r}. Use cmn, yue, or a code such as en; or give a lexicon."
        )
    common = wordfreq.top_n_list(language, COMMON_WORDS)
    return Lexicon(
        "wordfreq", common, lambda word: round(1e6 * wordfreq.word_frequency(word, language), 6)
    )


def read_lexicon(path: Path) -> Lexicon:
    """A table of `word` and either `frequency` per million or `count`."""
    table = read_table(path, ["word", "frequency", "count"])
    word, frequency, count = (
        find_column(path, list(table), name) for name in ("word", "frequency", "count")
    )
    if not (word and (column := frequency or count)):
        raise GazeError(
            f"{path} needs a column word, and a column frequency (per million) or count."
        )
    cells = Cells(table, path)
    values = cells.numbers(column, least=0, required=True)
    return Lexicon.of(
        path.name, cells.words(word), values if frequency else 1e6 * values / values.sum()
    )


def neighbourhoods(words: Iterable[str], lexicon: Lexicon) -> dict[str, int]:
    """For Chinese, the listed words that contain each of the word's characters, summed (Li et al., 2023).
    Otherwise Coltheart's N: the listed words that differ from it in one letter.

    >>> neighbourhoods(["大人", "cat"], Lexicon.of("", ["大人", "人们", "大", "cat", "cut", "cart"], range(6)))
    {'大人': 4, 'cat': 1}
    """
    listed = set(lexicon.words)
    patterns = Counter(pattern for word in listed for pattern in _patterns(word))
    return {
        word: sum(patterns[character] for character in characters)
        if (characters := regex.findall(r"\p{Han}", word))
        else sum(patterns[pattern] - (word in listed) for pattern in _patterns(word))
        for word in words
    }


def strokes(word: str) -> int:
    """
    >>> strokes("一個，"), strokes("㗎"), strokes("a")
    (11, 12, 0)
    """
    return sum(_stroke_counts().get(character, 0) for character in word)


def _patterns(word: str) -> set[str]:
    if word >= "\u2e80":
        return set(word)
    return {f"{word[:place]}\0{word[place + 1 :]}" for place in range(len(word))}


@cache
def _stroke_counts() -> dict[str, int]:
    lines = bundled("data", "unihan", "strokes.txt").read_text(encoding="utf-8").splitlines()
    return {
        character: int(count)
        for count, characters in map(str.split, lines)
        for character in characters
    }
