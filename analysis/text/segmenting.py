"""Split running text into words as a reader sees them, with their punctuation attached."""

import unicodedata
from itertools import groupby, pairwise

import pandas as pd
import regex

from analysis.core.errors import GazeError
from analysis.core.log import Log
from analysis.text.spelling import CHINESE, CLOSING, MARK, chinese_characters, sentence_numbers

OPENING = r"[\p{Ps}\p{Pi}$£¥€]+"
SPACES = r"[^\S\r\n]+"
# Matches a run of Chinese characters, a word or number in another script (such as don't or 3.5),
# or one punctuation character.
PIECE = r"\p{Han}+|[^\p{Han}\W]+(?:[.,:'’-][^\p{Han}\W]+)*|\S"


def words_of_text(content: str, language: str, segmented: bool | None, log: Log) -> pd.DataFrame:
    """Return one row per word, with the columns `text`, `position`, `sentence` and `word`.

    Each line is a separate text, except that the lines of a wrapped paragraph are joined.
    `segmented` says whether a Chinese text already has spaces between its words. If `segmented` is
    None, the answer is guessed from the number of spaces.
    """
    content = unicodedata.normalize("NFC", content)
    if language not in CHINESE:
        segmented = True
    elif segmented is None:
        segmented = _guess_segmented(content, log)

    lines = _unwrapped_lines(content, " " if segmented else "", log)
    if not lines:
        raise GazeError("The text is empty. Give a text with at least one word.")
    if segmented:
        return number_words([line.split() for line in lines], language)
    return number_words([segment(line, language) for line in lines], language)


def number_words(lines: list[list[str]], language: str) -> pd.DataFrame:
    """Return one row per word, with the columns `text`, `position`, `sentence` and `word`.

    Each of the `lines` is the list of words of one text.
    """
    rows = []
    for text, words in enumerate(lines, start=1):
        sentences = sentence_numbers(words, language)
        for place, word in enumerate(words):
            rows.append((text, place + 1, sentences[place], word))
    return pd.DataFrame(rows, columns=["text", "position", "sentence", "word"])


def segment(line: str, language: str) -> list[str]:
    """Split a line of Chinese into words, with their punctuation attached.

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
    """Return the words with the punctuation tokens attached to them.

    Opening punctuation joins the next word. All other punctuation joins the previous word.
    """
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

    # False stops jieba from guessing at unknown words, which makes its segmentation worse.
    return rjieba.cut(characters, False)


def _guess_segmented(content: str, log: Log) -> bool:
    """Guess whether spaces separate the words of a Chinese text.

    The answer is yes if there is at least one space for every four Chinese characters.
    """
    if not regex.search(rf"\p{{Han}}{SPACES}\p{{Han}}", content):
        return False
    divisions = len(regex.findall(rf"\S{SPACES}(?=\S)", content))
    if 4 * divisions >= len(chinese_characters(content)):
        log.note("The spaces divide the text into words. If that is wrong, turn `segmented` off.")
        return True
    log.note("The spaces are ignored. If that is wrong, turn `segmented` on.")
    return False


def _unwrapped_lines(content: str, separator: str, log: Log) -> list[str]:
    """Return the non-empty lines, with each wrapped paragraph joined into one line."""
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
    """Return whether the paragraph has line breaks inside its sentences.

    One line without final punctuation is not enough, because that line may be a heading. Either
    such a line must clearly continue (it ends in a comma, or the next line starts in lower case),
    or most lines must lack final punctuation.
    """
    breaks = [(line, after) for line, after in pairwise(paragraph) if not _is_closed(line)]
    if not breaks or not _is_closed(paragraph[-1]):
        return False
    if any(regex.match(r"\p{Ll}", after) or line[-1] in ",，、" for line, after in breaks):
        return True
    has_capitals = any(regex.match(r"\W*\p{Lu}", after) for _, after in breaks)
    return not has_capitals and 2 * len(breaks) > len(paragraph) - 1


def _is_closed(line: str) -> bool:
    return bool(regex.search(rf"[\p{{STerm}}…⋯:：]\s*{CLOSING}[“‘«]?$", line))
