"""Compute predictors from a word's position and from its neighbouring words.

All functions here need the rows to be in reading order.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
import regex

from analysis.text.lexicon import strokes
from analysis.text.spelling import MARK, sentence_numbers, visible, word_length, word_type

OF_NEIGHBOURS = ["frequency", "length", "strokes", "surprisal"]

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
OF_SURROUNDING_WORDS = [
    "width",
    "length",
    "strokes",
    "frequency",
    "surprisal",
    "marks_after",
    "is_content",
]
NEIGHBOURS = [-2, -1, 1, 2]
# How many words back to look for a repetition. The limit is low so that the feature `since_last`
# means the same in a one-page text as in a book.
MEMORY = 150


def add_sentences(
    words: pd.DataFrame, conditions: Sequence[str], language: str = ""
) -> pd.DataFrame:
    """Return the words with a column `sentence`, derived from the punctuation if it is missing."""
    if "sentence" in words:
        return words
    texts = words.groupby([*conditions, "text"], observed=True)["word"]
    numbers = texts.transform(lambda text: sentence_numbers(text.tolist(), language))
    return words.assign(sentence=numbers.astype(int))


def add_context(words: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """Return the words with the following columns added. Existing columns are not replaced.

    - `sentence`: the number of the word's sentence in its text.
    - `length`: the number of syllables for Chinese, and of letters and digits otherwise.
    - `punctuation_before`, `punctuation_after`: whether punctuation is attached on that side.
    - `word_type`: the word in lower case, without surrounding punctuation.
    - `relative_position`: the word's number in its sentence, divided by the number of words in the
      sentence. The last word has the value 1.
    - `previous_frequency`, `next_frequency`, and likewise for length, strokes and surprisal: the
      value of the neighbouring word. It is missing if the sentence has no such neighbour.
    """
    words = add_sentences(words, conditions)
    words = _add_spelling(words)
    sentences = words.groupby([*conditions, "text", "sentence"], observed=True, sort=False)
    added = {"relative_position": (sentences.cumcount() + 1) / sentences["word"].transform("size")}
    for name in words.filter(OF_NEIGHBOURS):
        added[f"previous_{name}"] = sentences[name].shift(1)
        added[f"next_{name}"] = sentences[name].shift(-1)
    return words.assign(**{name: column for name, column in added.items() if name not in words})


def surroundings(words: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """Return numeric features of each word and its context, for predicting reading times.

    The features describe the word, the two words on each side, the clause and the sentence. Unlike
    in `add_context`, a neighbouring word may be in another sentence.
    """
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


def _add_spelling(words: pd.DataFrame) -> pd.DataFrame:
    spellings = words["word"].unique()
    shown = [visible(word) for word in spellings]
    of_spelling = pd.DataFrame(
        {
            "length": [word_length(word) for word in spellings],
            "punctuation_before": [bool(regex.match(MARK, word)) for word in shown],
            "punctuation_after": [bool(regex.match(MARK, word[-1:])) for word in shown],
            "word_type": [word_type(word) for word in spellings],
        },
        index=spellings,
    )
    lacking = of_spelling.drop(columns=list(words), errors="ignore")
    return words.join(lacking, on="word")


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
    """Return the neighbours' features. For example, `length-1` is the previous word's length."""
    columns = {}
    for step in NEIGHBOURS:
        neighbour = features.filter(OF_SURROUNDING_WORDS).groupby(copy).shift(-step)
        for name in neighbour:
            columns[f"{name}{step:+}"] = neighbour[name]
    return columns


def _of_stretch(features: pd.DataFrame, stretch: pd.Series, name: str) -> dict[str, pd.Series]:
    """Return features of the sentence or clause that contains each word.

    `stretch` numbers the sentences or clauses. The features are the log number of characters before
    and after the word, and the mean frequency and surprisal, all within that sentence or clause.
    """
    widths = features["width"].groupby(stretch)
    columns = {
        f"into_{name}": np.log1p(widths.cumsum() - features["width"]),
        f"left_in_{name}": np.log1p(widths.transform("sum") - widths.cumsum()),
    }
    for feature in features.filter(["frequency", "surprisal"]):
        columns[f"{name}_{feature}"] = features[feature].groupby(stretch).transform("mean")
    return columns


def _since_last(types: pd.Series, copy: pd.Series) -> pd.Series:
    """Return the log distance in words to each word's previous occurrence, capped at MEMORY."""
    place = pd.Series(np.arange(len(types)), types.index)
    distance = place.groupby([copy, types]).diff()
    return np.log(distance.fillna(MEMORY).clip(upper=MEMORY))
