"""CoNLL-U -> a words table."""

from typing import Any

import conllu
import numpy as np
import pandas as pd
from conllu.exceptions import ParseException

from analysis.errors import GazeError


def read_conllu(content: str) -> pd.DataFrame:
    """A row per token, punctuation too.

    The columns are `text` (a new one at each `newdoc` or `newpar`), `position`, `sentence`, `word`,
    its `surface` in the text, `space_after`, and `pos` and `head` if the file has them.
    """
    try:
        sentences = conllu.parse(content.replace("\r\n", "\n"))
    except ParseException as error:
        raise GazeError(f"This is not valid CoNLL-U: {error}") from error

    rows = []
    text = 0
    for number, sentence in enumerate(sentences, start=1):
        if number == 1 or any(key.startswith(("newdoc", "newpar")) for key in sentence.metadata):
            text += 1
        rows += [{"text": text, "sentence": number, **word} for word in _words(sentence)]
    if not rows:
        raise GazeError("The CoNLL-U file has no words.")

    words = pd.DataFrame(rows)
    words.insert(1, "position", words.groupby("text").cumcount() + 1)
    _refuse_gaps(words, "pos")
    _refuse_gaps(words, "head")
    return words.dropna(axis="columns")


def _words(sentence: conllu.TokenList) -> list[dict[str, Any]]:
    """A range such as 1-2 spells a contraction, whose letters its words share. 1.1 is not shown."""
    words = [token for token in sentence if not isinstance(token["id"], tuple)]
    ranges = [token for token in sentence if isinstance(token["id"], tuple) and "-" in token["id"]]
    unspaced = {word["id"] for word in words if not _has_space_after(word)}

    surfaces: dict[int, str] = {}
    for contraction in ranges:
        first, _, last = contraction["id"]
        parts = range(first, last + 1)
        unspaced.update(parts[:-1])
        if not _has_space_after(contraction):
            unspaced.add(last)
        spelt_out = "".join(word["form"] for word in words if word["id"] in parts)
        if contraction["form"] != spelt_out:
            letters = np.array_split(list(contraction["form"]), len(parts))
            surfaces.update(zip(parts, map("".join, letters), strict=True))

    return [
        {
            "word": word["form"],
            "surface": surfaces.get(word["id"], word["form"]),
            "space_after": word["id"] not in unspaced,
            "pos": None if word.get("upos") == "_" else word.get("upos"),
            "head": word.get("head"),
        }
        for word in words
    ]


def _has_space_after(token: conllu.Token) -> bool:
    remarks = token.get("misc") or {}
    return remarks.get("SpaceAfter") != "No"


def _refuse_gaps(words: pd.DataFrame, column: str) -> None:
    is_missing = words[column].isna()
    if is_missing.any() and not is_missing.all():
        gap = words[is_missing].iloc[0]
        raise GazeError(
            f"In sentence {gap['sentence']}, {gap['word']!r} has no {column}, "
            "although other words do."
        )
