"""Running text -> words as a reader sees them, with their punctuation attached."""

import unicodedata
from importlib import import_module
from itertools import groupby

import pandas as pd
import regex

from analysis.errors import GazeError
from analysis.spelling import CHINESE, CLOSING, MARK, sentence_numbers

OPENING = r"[\p{Ps}\p{Pi}$£¥€]+"


def words_of_text(
    content: str, language: str, segmented: bool | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """Returns `text`, `position`, `sentence` and `word`, and what the user should know.

    A line is a text, unless its paragraph was wrapped. Whether spaces divide Chinese into words is guessed if not said.
    """
    content, notes = unicodedata.normalize("NFC", content), []
    if (
        language in CHINESE
        and segmented is None
        and regex.search(r"\p{Han}[^\S\r\n]+\p{Han}", content)
    ):
        segmented = 4 * len(regex.findall(r"\S[^\S\r\n]+(?=\S)", content)) >= len(
            regex.findall(r"\p{Han}", content)
        )
        taken, other = (
            ("divide the text into words", "--no-segmented")
            if segmented
            else ("are ignored", "--segmented")
        )
        notes.append(f"The spaces {taken}. If that is wrong, pass {other}.")
    is_spaced = language not in CHINESE or bool(segmented)
    texts, wrapped = [], 0
    for has_text, own in groupby(map(str.strip, content.splitlines()), bool):
        lines = list(own) if has_text else []
        is_closed = [bool(regex.search(rf"[.!?。！？…⋯:：]\s*{CLOSING}$", line)) for line in lines]
        if lines and is_closed[-1] and not all(is_closed):
            lines, wrapped = [(" " * is_spaced).join(lines)], wrapped + 1
        texts += [line.split() if is_spaced else segment(line, language) for line in lines]
    if not texts:
        raise GazeError("The text is empty.")
    if wrapped:
        notes.append(
            f"Paragraphs with line breaks inside sentences were joined ({wrapped}). A blank line keeps a heading apart."
        )
    return number_words(texts), notes


def number_words(lines: list[list[str]]) -> pd.DataFrame:
    rows = [
        (text, position, sentence, word)
        for text, words in enumerate(lines, start=1)
        for position, (sentence, word) in enumerate(
            zip(sentence_numbers(words), words, strict=True), start=1
        )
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
        elif (
            waiting
            or not words
            or regex.fullmatch(OPENING, token)
            or (token == '"' and quotes % 2 == 0)
        ):
            waiting += token
        else:
            words[-1] += token
        quotes += token.count('"')
    return [*words[:-1], "".join([*words[-1:], waiting])]
