"""Features of a word and the words around it, for our predictor. They need the text alone."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
import regex

from analysis.spelling import MARK, visible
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
CONTENT_TAGS = ["ADJ", "NOUN", "PROPN", "VERB"]
OF_NEIGHBOURS = [
    "width",
    "length",
    "strokes",
    "frequency",
    "surprisal",
    "marks_after",
    "is_content",
]
NEIGHBOURS = [-2, -1, 1, 2]
MEMORY = 150  # Words. Short, so that the feature means the same in a page as in a book.


def surroundings(words: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """A table of numbers. Rows must be in reading order; neighbours reach across sentences."""
    features = _of_the_word(words)
    if conditions:
        copy = words.groupby(list(conditions), observed=True).ngroup()
    else:
        copy = pd.Series(0, words.index)
    sentence = words.groupby([*conditions, "text", "sentence"], observed=True).ngroup()
    opens_clause = (features["marks_after"].shift() > 0) | (sentence.diff() != 0)

    return features.assign(
        **_of_neighbours(features, copy),
        **_of_stretch(features, sentence, "sentence"),
        **_of_stretch(features, opens_clause.cumsum(), "clause"),
        since_last=_since_last(words["word_type"], copy),
    )


def _of_the_word(words: pd.DataFrame) -> pd.DataFrame:
    shown = words["word"].map(visible)
    features = pd.DataFrame(
        {
            "width": shown.str.len(),
            "length": words["length"],
            "strokes": shown.map(strokes),
            "first_strokes": words["word_type"].str[:1].map(strokes),
            "marks_before": shown.map(lambda word: _matched_length(f"^{MARK}+", word)),
            "marks_after": shown.map(lambda word: _matched_length(f"{MARK}+$", word)),
            "ends_in_comma": shown.str[-1:].isin(["，", ",", "、"]),
        }
    )
    counts = words.filter(["frequency", "neighbourhood"])
    from_models = words.filter(regex="^(surprisal|entropy|depth|head_distance|root_distance)")
    features = features.assign(**np.log1p(counts), **from_models.select_dtypes("number"))

    if "frequency" not in words and "log_frequency" in words:
        features["frequency"] = words["log_frequency"]

    surprisals = features.filter(like="surprisal")
    if len(surprisals.columns) > 0:
        features["surprisal"] = surprisals.mean(axis="columns")
    if "pos" in words:
        features["is_content"] = words["pos"].isin(CONTENT_TAGS)
        for tag in UNIVERSAL_TAGS:
            features[tag] = words["pos"] == tag
    return features.astype(float)


@cache
def _matched_length(pattern: str, word: str) -> int:
    match = regex.search(pattern, word)
    return len(match.group()) if match else 0


def _of_neighbours(features: pd.DataFrame, copy: pd.Series) -> dict[str, pd.Series]:
    """`length-1` is the length of the word before, and so on."""
    columns = {}
    for step in NEIGHBOURS:
        neighbour = features.filter(OF_NEIGHBOURS).groupby(copy).shift(-step)
        for name in neighbour:
            columns[f"{name}{step:+}"] = neighbour[name]
    return columns


def _of_stretch(features: pd.DataFrame, stretch: pd.Series, name: str) -> dict[str, pd.Series]:
    """The characters before and after the word in its sentence or clause, and the means there."""
    widths = features["width"].groupby(stretch)
    columns = {
        f"into_{name}": np.log1p(widths.cumsum() - features["width"]),
        f"left_in_{name}": np.log1p(widths.transform("sum") - widths.cumsum()),
    }
    for feature in features.filter(["frequency", "surprisal"]):
        columns[f"{name}_{feature}"] = features[feature].groupby(stretch).transform("mean")
    return columns


def _since_last(types: pd.Series, copy: pd.Series) -> pd.Series:
    """The log of the number of words since this one last occurred."""
    place = pd.Series(np.arange(len(types)), types.index)
    distance = place.groupby([copy, types]).diff()
    return np.log(distance.fillna(MEMORY).clip(upper=MEMORY))
