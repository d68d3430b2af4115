"""The few words of a study's text that its report shows."""

import pandas as pd

from analysis.stats.frames import split
from analysis.study import Study

ANNOTATIONS = ["pos", "root_distance", "head_distance", "depth", "frequency", "length"]
MOST_WORDS = 80


def opening_texts(words: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The first texts as each group read them, in the first of the other conditions."""
    _, rows = next(split(words, study.splits))
    openings = [
        own[own["text"].isin(own["text"].unique()[: study.excerpt.texts])].head(MOST_WORDS)
        for _, own in split(rows, study.groups)
    ]
    return pd.concat(openings)


def annotation_example(words: pd.DataFrame, study: Study) -> pd.DataFrame:
    shown = words.iloc[study.excerpt.first_word - 1 :].head(study.excerpt.words)
    return shown.filter(["text", "position", "word", *ANNOTATIONS])
