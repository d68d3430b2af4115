"""Look up a word's frequency, neighbourhood size and number of strokes."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from analysis.core.errors import GazeError
from analysis.text.spelling import chinese_characters, lower_case

STROKES = Path(__file__).with_name("unihan") / "strokes.txt"
COMMON_WORDS = 50_000
FIRST_CJK_CHARACTER = "\u2e80"


@dataclass(frozen=True)
class Lexicon:
    """A word list with frequencies.

    `frequency(word)` returns the word's frequency per million, or 0 if the word is unknown.
    """

    name: str
    words: list[str]
    frequency: Callable[[str], float]

    @classmethod
    def of(
        cls, name: str, words: Iterable[str], per_million: Iterable[float], language: str = ""
    ) -> "Lexicon":
        """Make a lexicon from words and their frequencies per million.

        If entries differ only in case, their frequencies are added together.
        """
        spellings = [lower_case(str(word), language) for word in words]
        entries = pd.Series(list(per_million), index=spellings)
        frequencies = entries.groupby(level=0).sum().to_dict()
        return cls(name, list(frequencies), lambda word: frequencies.get(word, 0.0))


def neighbourhoods(words: Iterable[str], lexicon: Lexicon) -> dict[str, int]:
    """Return each word's neighbourhood size in the lexicon.

    For a Chinese word, count the listed words that contain each of its characters, and add up these
    counts (Li et al., 2023). For any other word, use Coltheart's N, which is the number of listed
    words that differ from the word in exactly one letter.

    >>> lexicon = Lexicon.of("", ["大人", "人们", "大", "cat", "cut", "cart"], range(6))
    >>> neighbourhoods(["大人", "cat"], lexicon)
    {'大人': 4, 'cat': 1}
    """
    listed = set(lexicon.words)
    words_matching = Counter(pattern for word in listed for pattern in _patterns(word))
    sizes = {}
    for word in words:
        characters = chinese_characters(word)
        if characters:
            sizes[word] = sum(words_matching[character] for character in characters)
        else:
            itself = 1 if word in listed else 0
            sizes[word] = sum(words_matching[pattern] - itself for pattern in _patterns(word))
    return sizes


def strokes(word: str) -> int:
    """Return the total number of strokes in the word's Chinese characters.

    >>> strokes("一個，"), strokes("㗎"), strokes("a")
    (11, 12, 0)
    """
    return sum(_stroke_counts().get(character, 0) for character in word)


def wordfreq_lexicon(language: str) -> Lexicon:
    """Return a lexicon of the language's most common words, from the wordfreq library."""
    import wordfreq

    if language not in wordfreq.available_languages() or language in ("zh", "ja"):
        raise GazeError(
            f"There is no word list for {language!r}. "
            "Use cmn for Mandarin, yue for Cantonese, or a language code such as en. "
            "Otherwise, give your own word list as `lexicon`."
        )
    if language == "ko" and not (find_spec("MeCab") and find_spec("mecab_ko_dic")):
        raise GazeError(
            "Korean needs the optional dependencies `ko`. "
            "To install them, run this in the project's folder: pip install -e '.[ko]'"
        )

    def per_million(word: str) -> float:
        return round(1e6 * wordfreq.word_frequency(word, language), 6)

    return Lexicon("wordfreq", wordfreq.top_n_list(language, COMMON_WORDS), per_million)


def _patterns(word: str) -> set[str]:
    """Return the patterns that the word can share with a neighbour.

    For a Chinese word, each character is a pattern. For any other word, a pattern is the word with
    one letter replaced by a placeholder.
    """
    if word >= FIRST_CJK_CHARACTER and chinese_characters(word):
        return set(word)
    return {f"{word[:place]}\0{word[place + 1 :]}" for place in range(len(word))}


@cache
def _stroke_counts() -> dict[str, int]:
    counts = {}
    for line in STROKES.read_text(encoding="utf-8").splitlines():
        count, characters = line.split()
        counts.update(dict.fromkeys(characters, int(count)))
    return counts
