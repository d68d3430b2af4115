"""Words in a table -> the running text that a language model should see."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import regex

from analysis.spelling import CHINESE
from analysis.text.transformer import Passage

# Tokens that tokenizers split off, and that no space divides from their word.
FOLLOWS_WORD = r"(?i)[\p{Pe}\p{Pf}\p{Term}…%]+[\"']?|n['’]t|['’](s|re|ve|ll|d|m)"
PRECEDES_WORD = r"[\p{Ps}\p{Pi}\p{Sc}¿¡]+"
ELIDED = r"\p{L}+['’]"
ELIDING_LANGUAGES = ("ca", "fr", "it")
SPACED_IN_FRENCH = "«»;:!?"


def passages(
    words: pd.DataFrame, key: Sequence[str], language: str
) -> tuple[list[Passage], pd.Index]:
    """The words of each sentence or text, each with any space before it, and their rows."""
    # A treebank that never says SpaceAfter=No has not recorded its spaces.
    knows_spaces = "space_after" in words and not words["space_after"].all()
    spelt = []
    rows = []
    for _, passage in words.groupby(list(key), observed=True, sort=False):
        shown = passage.get("surface", passage["word"]).tolist()
        if knows_spaces and language not in CHINESE:
            is_spaced = passage["space_after"].tolist()[:-1]
        else:
            is_spaced = spaces_between(shown, language)
        spaces = ["", *(" " if has_space else "" for has_space in is_spaced)]
        spelt.append(tuple(space + word for space, word in zip(spaces, shown, strict=True)))
        rows.append(passage.index)
    return spelt, pd.Index(np.concatenate(rows))


def spaces_between(words: list[str], language: str) -> list[bool]:
    """Whether a space follows each word but the last.

    Chinese words are never spaced, except that one Latin word is kept apart from the next.

    >>> spaces_between(["He", "said", ",", '"', "Go", '"', "."], "en")
    [True, False, True, False, False, False]
    """
    if language in CHINESE:
        return [_is_latin(left[-1:] + right[:1]) for left, right in pairwise(words)]
    is_spaced = []
    quotes = 0
    for left, right in pairwise(words):
        quotes += left.count('"')
        is_inside_quotes = quotes % 2 == 1
        opens = _joins(left, PRECEDES_WORD, language) or (left == '"' and is_inside_quotes)
        closes = _joins(right, FOLLOWS_WORD, language) or (right == '"' and is_inside_quotes)
        elides = language in ELIDING_LANGUAGES and regex.fullmatch(ELIDED, left)
        is_spaced.append(not (opens or closes or elides))
    return is_spaced


def _joins(token: str, pattern: str, language: str) -> bool:
    stands_apart = language == "fr" and token in SPACED_IN_FRENCH
    return bool(regex.fullmatch(pattern, token)) and not stands_apart


def _is_latin(characters: str) -> bool:
    return characters.isascii() and characters.isalnum()
