"""Running text -> words as a reader sees them, with their punctuation attached."""

import unicodedata
from itertools import groupby, pairwise

import pandas as pd
import regex

from analysis.core.errors import GazeError
from analysis.core.log import Log
from analysis.text.spelling import CHINESE, CLOSING, MARK, chinese_characters, sentence_numbers

OPENING = r"[\p{Ps}\p{Pi}$£¥€]+"
SPACES = r"[^\S\r\n]+"
# A run of Chinese characters, another word or number such as don't or 3.5, or a single mark.
PIECE = r"\p{Han}+|[^\p{Han}\W]+(?:[.,:'’-][^\p{Han}\W]+)*|\S"


def words_of_text(content: str, language: str, segmented: bool | None, log: Log) -> pd.DataFrame:
    """A row per word: `text`, `position`, `sentence` and `word`.

    A line is a text, unless its paragraph was wrapped. `segmented` says whether spaces divide
    Chinese into words, and is guessed if it is None.
    """
    content = unicodedata.normalize("NFC", content)
    if language not in CHINESE:
        segmented = True
    elif segmented is None:
        segmented = _guess_segmented(content, log)

    lines = _unwrapped_lines(content, " " if segmented else "", log)
    if not lines:
        raise GazeError("The text is empty.")
    if segmented:
        return number_words([line.split() for line in lines], language)
    return number_words([segment(line, language) for line in lines], language)


def number_words(lines: list[list[str]], language: str) -> pd.DataFrame:
    """A row per word: `text`, `position`, `sentence` and `word`. Each line is a text."""
    rows = []
    for text, words in enumerate(lines, start=1):
        sentences = sentence_numbers(words, language)
        for place, word in enumerate(words):
            rows.append((text, place + 1, sentences[place], word))
    return pd.DataFrame(rows, columns=["text", "position", "sentence", "word"])


def segment(line: str, language: str) -> list[str]:
    """Divide a line of Chinese into words.

    >>> segment("他说：“我早上喝了咖啡。”", "cmn")
    ['他', '说：', '“我', '早上', '喝', '了', '咖啡。”']
    """
    tokens = []
    for piece in regex.findall(PIECE, line):
        if regex.match(r"\p{Han}", piece):
            tokens.extend(_cut(piece, language))
        else:
            tokens.append(piece)
    return attach_punctuation(tokens)


def attach_punctuation(tokens: list[str]) -> list[str]:
    """An opening mark joins the word after it, and any other the word before."""
    words: list[str] = []
    waiting = ""
    quotes = 0
    for token in tokens:
        is_opening = regex.fullmatch(OPENING, token) or (token == '"' and quotes % 2 == 0)
        if not regex.fullmatch(f"{MARK}+", token):
            words.append(waiting + token)
            waiting = ""
        elif is_opening or waiting or not words:
            waiting += token
        else:
            words[-1] += token
        quotes += token.count('"')

    if not words:
        return [waiting]
    words[-1] += waiting
    return words


def _cut(characters: str, language: str) -> list[str]:
    if language == "yue":
        import pycantonese

        return pycantonese.segment(characters)
    import rjieba

    return rjieba.cut(characters, False)  # Its guesses at unknown words do more harm than good.


def _guess_segmented(content: str, log: Log) -> bool:
    """Spaces divide Chinese into words if there is one to every four characters."""
    if not regex.search(rf"\p{{Han}}{SPACES}\p{{Han}}", content):
        return False
    divisions = len(regex.findall(rf"\S{SPACES}(?=\S)", content))
    if 4 * divisions >= len(chinese_characters(content)):
        log.note("The spaces divide the text into words. If that is wrong, turn `segmented` off.")
        return True
    log.note("The spaces are ignored. If that is wrong, turn `segmented` on.")
    return False


def _unwrapped_lines(content: str, separator: str, log: Log) -> list[str]:
    """The lines with text. A paragraph that breaks inside a sentence becomes one line."""
    stripped = [line.strip() for line in content.splitlines()]
    paragraphs = [list(lines) for has_text, lines in groupby(stripped, bool) if has_text]
    lines = []
    joined = 0
    for paragraph in paragraphs:
        if _is_wrapped(paragraph):
            lines.append(separator.join(paragraph))
            joined += 1
        else:
            lines.extend(paragraph)
    if joined:
        log.note(
            f"Paragraphs with line breaks inside sentences were joined ({joined}). "
            "A blank line keeps a heading apart."
        )
    if unclosed := sum(not _is_closed(line) for line in lines):
        log.note(f"Lines without a closing mark are texts of their own ({unclosed}).")
    return lines


def _is_wrapped(paragraph: list[str]) -> bool:
    """A missing stop is not enough: a sentence must be seen to run on, or most lines lack one."""
    breaks = [(line, after) for line, after in pairwise(paragraph) if not _is_closed(line)]
    if not breaks or not _is_closed(paragraph[-1]):
        return False
    if any(regex.match(r"\p{Ll}", after) or line[-1] in ",，、" for line, after in breaks):
        return True
    has_capitals = any(regex.match(r"\W*\p{Lu}", after) for _, after in breaks)
    return not has_capitals and 2 * len(breaks) > len(paragraph) - 1


def _is_closed(line: str) -> bool:
    return bool(regex.search(rf"[\p{{STerm}}…⋯:：]\s*{CLOSING}[“‘«]?$", line))
