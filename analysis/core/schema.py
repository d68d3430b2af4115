"""Declare the reading measures and the standard columns, and derive values from those columns.

Each reading measure is declared here, and nowhere else.

An empty duration means either that the word was not fixated, or that cleaning removed the value.
Call `is_fixated` to tell the two cases apart before you count an empty duration as 0 ms.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import nan
from typing import Any, Literal
from unicodedata import category

import pandas as pd

MeasureKind = Literal["duration", "count", "binary", "number"]
Scheme = Literal["first", "successive", "helmert", "pairwise"]
# The contrasts of a factor are either a scheme, or a dict of the form {name: {level: weight}}.
Planned = Scheme | dict[str, dict[Any, float]]
MOST_LAGS = 5
Adjustment = Literal["holm", "bonferroni", "none"]
UNITS = {"duration": "ms", "count": "count", "binary": "share", "number": "number"}

ONLY_GROUP = "all"


@dataclass(frozen=True)
class Measure:
    """The declaration of one reading measure.

    Attributes
    ----------
    name : str
        The name of the measure's column, and of its function in reading/measures.py.
    label, abbreviation : str
        The names that reports use for the measure.
    kind : {"duration", "count", "binary", "number"}
        The kind of values. Durations are in ms.
    data_viewer : str
        The name of the measure's column in Data Viewer's reports.
    in_papers : tuple of str
        Other names that the column may have in a file, with or without the suffix `_ms`.
    if_unfixated : float
        The value for a word that was never fixated.
    can_be_zero : bool
        Whether this duration or count can be 0 for a fixated word. If not, 0 means that the word
        was not fixated, and the models leave that value out.
    of_first_pass : bool
        Whether the measure is empty for a word that was skipped in first pass.
    of_first_visit : bool
        Whether the measure describes the first fixations on the word, even if the word was skipped
        in first pass. Such a measure is empty if cleaning removed the whole first pass.
    adds_up : bool
        Whether the value for a region is the sum of the values for its words.
    """

    name: str
    label: str
    kind: MeasureKind = "duration"
    abbreviation: str = ""
    data_viewer: str = ""
    in_papers: tuple[str, ...] = ()
    if_unfixated: float = nan
    can_be_zero: bool = False
    of_first_pass: bool = False
    of_first_visit: bool = False
    adds_up: bool = False

    @property
    def unit(self) -> str:
        """The unit of the measure, such as "ms"."""
        return UNITS[self.kind]

    @property
    def other_names(self) -> list[str]:
        """The other names that the column may have in a file, with Data Viewer's name first."""
        in_papers = [name + unit for name in self.in_papers for unit in ("", "_ms")]
        return [self.data_viewer, *in_papers] if self.data_viewer else in_papers


DECLARED = [
    Measure(
        "ffd",
        "first fixation duration",
        abbreviation="FFD",
        data_viewer="IA_FIRST_FIXATION_DURATION",
        in_papers=("FFD", "fpFFD"),
        of_first_visit=True,
    ),
    Measure(
        "sfd",
        "second fixation duration",
        abbreviation="SFD",
        data_viewer="IA_SECOND_FIXATION_DURATION",
    ),
    Measure(
        "tfd",
        "total fixation duration",
        abbreviation="TFD",
        data_viewer="IA_DWELL_TIME",
        in_papers=("TFT", "TRT", "TVT"),
        adds_up=True,
    ),
    Measure("gaze", "gaze duration", in_papers=("GD", "FPRT"), of_first_pass=True),
    Measure("go_past", "go-past time", in_papers=("RPD",), of_first_pass=True),
    Measure("single_fixation", "single fixation duration", of_first_pass=True),
    Measure(
        "first_run",
        "first run duration",
        data_viewer="IA_FIRST_RUN_DWELL_TIME",
        of_first_visit=True,
    ),
    Measure("second_run", "second run duration", data_viewer="IA_SECOND_RUN_DWELL_TIME"),
    Measure(
        "regression_path",
        "regression path duration",
        data_viewer="IA_REGRESSION_PATH_DURATION",
        of_first_visit=True,
    ),
    Measure("rereading", "re-reading time", in_papers=("RRT",), can_be_zero=True),
    Measure("last_fixation", "last fixation duration", data_viewer="IA_LAST_FIXATION_DURATION"),
    Measure(
        "fixation_count",
        "fixation count",
        "count",
        data_viewer="IA_FIXATION_COUNT",
        if_unfixated=0,
        adds_up=True,
    ),
    Measure("skipped", "skipping", "binary", data_viewer="IA_SKIP", if_unfixated=1),
    Measure("regression_in", "regression in", "binary", data_viewer="IA_REGRESSION_IN"),
    Measure(
        "regression_out",
        "regression out",
        "binary",
        data_viewer="IA_REGRESSION_OUT",
        in_papers=("FPR",),
        of_first_pass=True,
    ),
]
MEASURES = {measure.name: measure for measure in DECLARED}
DURATIONS = [measure.name for measure in DECLARED if measure.kind == "duration"]
COUNTS = [measure.name for measure in DECLARED if measure.kind == "count"]
BINARY = [measure.name for measure in DECLARED if measure.kind == "binary"]
CAN_BE_ZERO = [measure.name for measure in DECLARED if measure.can_be_zero]
# In these columns, other programs write 0 for a word that was not fixated.
NEVER_ZERO = [
    name
    for measure in DECLARED
    if measure.kind == "duration" and not measure.can_be_zero
    for name in filter(None, [measure.name, measure.data_viewer])
]
# `rereading` is 0 for a word that was not re-read, so the mixed models split it into two measures.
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
    """Return a number for each row that identifies the reader and the trial.

    If there is no column `trial`, each text or item that a reader read counts as a trial.
    """
    stimulus = ["trial"] if "trial" in rows else ["text", "item"]
    # The trial numbers may start again in each task.
    key = list(rows.filter(["participant", *stimulus, "task"]))
    if not key:
        return pd.Series(0, rows.index)
    return rows.groupby(key, observed=True, dropna=False).ngroup()


def surprisal_columns(words: pd.DataFrame) -> dict[str, str]:
    """Map each language model's name to its column, which is `surprisal` or `surprisal_NAME`."""
    numeric = words.filter(regex="^surprisal(_|$)").select_dtypes("number")
    known = numeric.dropna(axis="columns", how="all")
    return {column.removeprefix("surprisal_"): column for column in known}


@dataclass(frozen=True)
class Answers:
    """The readers' accuracy on the comprehension questions.

    `readers` is indexed by reader, and has the number of `questions` and the `accuracy`. If
    accuracy is not available, `unknown` gives the reason.
    """

    readers: pd.DataFrame = field(default_factory=pd.DataFrame)
    unknown: str = "the data has no column for accuracy"


def is_fixated(readings: pd.DataFrame) -> pd.Series:
    """Return, for each row, whether any measure shows that the word was fixated."""
    fixated = (readings.filter([*DURATIONS, *COUNTS]) > 0).any(axis="columns")
    if "skipped" in readings:
        return fixated | (readings["skipped"] == 0)
    return fixated


def add_marks(words: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """Add the columns `follows_mark`, `precedes_mark` and `opens_sentence` to the words.

    The words must be in reading order. Punctuation counts as lying between two words, whichever of
    the two it is attached to. In each condition, the first word counts as following punctuation,
    and the last word counts as preceding punctuation.
    """
    spellings = words["word"].unique()
    opens = words["word"].map({word: _starts_with_mark(word) for word in spellings})
    closes = words["word"].map({word: _starts_with_mark(word[::-1]) for word in spellings})
    copy = [words[name] for name in conditions] if conditions else pd.Series(0, words.index)
    previous_closes = closes.groupby(copy, observed=True).shift(1, fill_value=True)
    next_opens = opens.groupby(copy, observed=True).shift(-1, fill_value=True)
    return words.assign(
        follows_mark=opens | previous_closes,
        precedes_mark=closes | next_opens,
        opens_sentence=~words.duplicated([*conditions, "text", "sentence"]),
    )


def lag_name(name: str, lag: int) -> str:
    """Return the name of the column that holds a covariate of the word `lag` positions earlier."""
    return f"lag{lag}_{name}"


def bare(word: str) -> str:
    """Return the word without the punctuation, symbols and spaces before and after it.

    >>> bare("「唔該⋯⋯"), bare('"don\\'t,"')
    ('唔該', "don't")
    """
    marks = [one for one in word if category(one).startswith(("P", "S", "Cf")) or one.isspace()]
    return word.strip("".join(marks))


def _starts_with_mark(word: str) -> bool:
    """Return whether the first character that has a width is punctuation or a symbol."""
    kinds = (kind for kind in map(category, word) if kind not in ("Cf", "Mn"))
    return next(kinds, "").startswith(("P", "S"))
