"""The columns of the readings table and the words table. Each measure is declared here, once.

An empty duration means that the word was not fixated or that cleaning removed the value.
`reading.measures.is_fixated` tells the two apart, so ask it before counting one as 0 ms.
"""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

MeasureKind = Literal["duration", "count", "binary", "number"]
UNITS = {"duration": "ms", "count": "count", "binary": "share", "number": "number"}


@dataclass(frozen=True)
class Measure:
    """`name` is the column, and `other_names` are what other programs call it.

    A measure `of_first_pass` is empty for a word that was skipped.
    """

    name: str
    label: str
    kind: Literal["duration", "count", "binary"] = "duration"
    other_names: tuple[str, ...] = ()
    abbreviation: str = ""
    of_first_pass: bool = False

    @property
    def unit(self) -> str:
        return UNITS[self.kind]


# The function of the same name in reading/measures.py defines each.
DECLARED = [
    Measure("ffd", "first fixation duration", "duration", ("IA_FIRST_FIXATION_DURATION",), "FFD"),
    Measure("sfd", "second fixation duration", "duration", ("IA_SECOND_FIXATION_DURATION",), "SFD"),
    Measure("tfd", "total fixation duration", "duration", ("IA_DWELL_TIME",), "TFD"),
    Measure("gaze", "gaze duration", of_first_pass=True),
    Measure("go_past", "go-past time", of_first_pass=True),
    Measure("single_fixation", "single fixation duration", of_first_pass=True),
    Measure("first_run", "first run duration", "duration", ("IA_FIRST_RUN_DWELL_TIME",)),
    Measure("second_run", "second run duration", "duration", ("IA_SECOND_RUN_DWELL_TIME",)),
    Measure(
        "regression_path", "regression path duration", "duration", ("IA_REGRESSION_PATH_DURATION",)
    ),
    Measure("rereading", "re-reading time"),
    Measure("last_fixation", "last fixation duration", "duration", ("IA_LAST_FIXATION_DURATION",)),
    Measure("fixation_count", "fixation count", "count", ("IA_FIXATION_COUNT",)),
    Measure("skipped", "skipping", "binary", ("IA_SKIP",)),
    Measure("regression_in", "regression in", "binary", ("IA_REGRESSION_IN",)),
    Measure(
        "regression_out", "regression out", "binary", ("IA_REGRESSION_OUT",), of_first_pass=True
    ),
]
MEASURES = {measure.name: measure for measure in DECLARED}
DURATIONS = [measure.name for measure in DECLARED if measure.kind == "duration"]
COUNTS = [measure.name for measure in DECLARED if measure.kind == "count"]
BINARY = [measure.name for measure in DECLARED if measure.kind == "binary"]
# What the models of single readings make of `rereading`, which is 0 where there was none.
REREADING = [
    Measure("rereading_probability", "re-reading probability", "binary"),
    Measure("rereading_duration", "re-reading time if re-read"),
]

TRIAL = ["participant", "trial"]
READING_KEY = [*TRIAL, "position"]
WORD_KEY = ["text", "position"]
WORD_COLUMNS = ["sentence", "word", "pos", "frequency", "length"]
NUMERIC_PREDICTORS = [
    "frequency",
    "log_frequency",
    "length",
    "surprisal",
    "entropy",
    "neighbourhood",
    "strokes",
    "depth",
    "head_distance",
    "root_distance",
]
# The linguistic features of Li et al. (2023), and their labels.
FEATURES = {
    "length": "Length",
    "frequency": "Frequency",
    "previous_frequency": "Previous frequency",
    "previous_length": "Previous length",
    "relative_position": "Position",
    "pos": "POS",
    "head_distance": "Distance to head",
    "root_distance": "Distance to root",
    "depth": "Depth",
    "neighbourhood": "Neighbourhood",
    "surprisal": "Surprisal",
}


def trial_ids(rows: pd.DataFrame) -> pd.Series:
    """A number for each trial of each reader, or without trials for each text that was read."""
    stimulus = ["trial"] if "trial" in rows else ["text", "item"]
    key = list(rows.filter(["participant", *stimulus, "task"]))  # Each task may count anew.
    if not key:
        return pd.Series(0, rows.index)
    return rows.groupby(key, observed=True, dropna=False).ngroup()


def surprisal_columns(words: pd.DataFrame) -> dict[str, str]:
    """Each model's name and its column: `surprisal`, or `surprisal_NAME`."""
    numeric = words.filter(regex="^surprisal(_|$)").select_dtypes("number")
    known = numeric.dropna(axis="columns", how="all")
    return {column.removeprefix("surprisal_"): column for column in known}
