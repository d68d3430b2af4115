"""Running text -> words as a reader sees them, with their punctuation attached."""

import unicodedata
from importlib import import_module

import pandas as pd
import regex

from analysis.corpus.text import CHINESE, MARK, sentence_numbers
from analysis.errors import GazeError

OPENING = r"[\p{Ps}\p{Pi}$£¥€]+"


def words_of_text(content: str, language: str) -> tuple[pd.DataFrame, bool]:
    """Returns `text` (a line each), `position`, `sentence` and `word`; and whether spaces gave the words."""
    content = unicodedata.normalize("NFC", content)
    is_spaced = language not in CHINESE or _is_segmented(content)
    lines = [line.split() if is_spaced else segment(line, language) for line in content.splitlines() if line.strip()]
    if not lines:
        raise GazeError("The text is empty.")
    return number_words(lines), is_spaced


def number_words(lines: list[list[str]]) -> pd.DataFrame:
    rows = [
        (text, position, sentence, word)
        for text, words in enumerate(lines, start=1)
        for position, (sentence, word) in enumerate(zip(sentence_numbers(words), words, strict=True), start=1)
    ]
    return pd.DataFrame(rows, columns=["text", "position", "sentence", "word"])


def segment(line: str, language: str) -> list[str]:
    """
    >>> segment("他说：“我早上喝了咖啡。”", "cmn")
    ['他', '说：', '“我', '早上', '喝', '了', '咖啡。”']
    """
    cut = import_module("pycantonese").segment if language == "yue" else import_module("rjieba").cut
    pieces = regex.findall(r"\p{Han}+|[^\p{Han}\W]+(?:[.,:'’-][^\p{Han}\W]+)*|\S", line)
    return attach_punctuation(
        [w for piece in pieces for w in (cut(piece) if regex.match(r"\p{Han}", piece) else [piece])]
    )


def attach_punctuation(tokens: list[str]) -> list[str]:
    """An opening mark joins the word after it, and any other the word before."""
    words: list[str] = []
    waiting, quotes = "", 0
    for token in tokens:
        if not regex.fullmatch(f"{MARK}+", token):
            words.append(waiting + token)
            waiting = ""
        elif waiting or not words or regex.fullmatch(OPENING, token) or (token == '"' and quotes % 2 == 0):
            waiting += token
        else:
            words[-1] += token
        quotes += token.count('"')
    return [*words[:-1], "".join([*words[-1:], waiting])]


def _is_segmented(content: str) -> bool:
    """Chinese with a space between characters at least once in five is taken as divided into words."""
    return 5 * len(regex.findall(r"(?<=\p{Han})[^\S\r\n]+(?=\p{Han})", content)) >= len(
        regex.findall(r"\p{Han}", content)
    )
