"""Features of a word and the words around it, for our own predictor. They need the text alone."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import regex

from analysis.spelling import MARK
from analysis.text.lexicon import strokes

UNIVERSAL_TAGS = [
    "ADJ",
    "ADP",
    "ADV",
    "AUX",
    "CCONJ",
    "DET",
    "INTJ",
    "NOUN",
    "NUM",
    "PART",
    "PRON",
    "PROPN",
    "VERB",
]
CONTENT = ["ADJ", "NOUN", "PROPN", "VERB"]
OF_NEIGHBOURS = [
    "width",
    "length",
    "strokes",
    "frequency",
    "surprisal",
    "marks_after",
    "is_content",
]
REACH = 2
MEMORY = 150  # Words. Short, so that the feature means the same in a page as in a book.


def surroundings(words: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """A table of numbers. Rows must be in reading order; neighbours reach across sentences."""
    shown, types = words["word"], words["word_type"]
    own = pd.DataFrame(
        {
            "width": shown.str.len(),
            "length": words["length"],
            "strokes": shown.map(strokes),
            "first_strokes": types.str[:1].map(strokes),
            "marks_before": shown.map(
                lambda word: len(word) - len(regex.sub(f"^{MARK}+", "", word))
            ),
            "marks_after": shown.map(
                lambda word: len(word) - len(regex.sub(f"{MARK}+$", "", word))
            ),
            "ends_in_comma": shown.str[-1:].isin(list("，,、")),
        }
    )
    own = own.assign(**np.log1p(words.filter(["frequency", "neighbourhood"])))
    own = own.assign(
        **words.filter(
            regex="^(surprisal|entropy|depth|head_distance|root_distance)"
        ).select_dtypes("number")
    )
    if len(surprisals := own.filter(like="surprisal").columns):
        own["surprisal"] = own[surprisals].mean(axis="columns")
    if "pos" in words:
        own = own.assign(
            is_content=words["pos"].isin(CONTENT),
            **{tag: words["pos"] == tag for tag in UNIVERSAL_TAGS},
        )
    own = own.astype(float)

    copy = (
        words.groupby(list(conditions), observed=True).ngroup() if conditions else 0 * own["width"]
    )
    sentence = words.groupby([*conditions, "text", "sentence"], observed=True).ngroup()
    clause = ((own["marks_after"].shift() > 0) | (sentence.diff() != 0)).cumsum()
    added: dict[str, pd.Series] = {}
    for step in (*range(-REACH, 0), *range(1, REACH + 1)):
        neighbours = own.filter(OF_NEIGHBOURS).groupby(copy).shift(-step)
        added |= {f"{name}{step:+}": neighbours[name] for name in neighbours}
    for name, unit in {"sentence": sentence, "clause": clause}.items():
        widths = own["width"].groupby(unit)
        added[f"into_{name}"] = np.log1p(widths.cumsum() - own["width"])
        added[f"left_in_{name}"] = np.log1p(widths.transform("sum") - widths.cumsum())
        for feature in own.filter(["frequency", "surprisal"]):
            added[f"{name}_{feature}"] = own[feature].groupby(unit).transform("mean")
    since_last = pd.Series(np.arange(len(words)), words.index).groupby([copy, types]).diff()
    return own.assign(**added, since_last=np.log(since_last.fillna(MEMORY).clip(upper=MEMORY)))
