"""The readings table -> the words table."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd

from analysis.errors import GazeError
from analysis.schema import BINARY, DURATIONS, MEASURES, READING_KEY, WORD_COLUMNS, WORD_KEY

Unfixated = Literal["drop", "zero"]


def normalize(
    readings: pd.DataFrame, conditions: Sequence[str], unfixated: Unfixated
) -> pd.DataFrame:
    """Average each measure over the readings of a word in a condition.

    With `zero`, a reading without a value counts as 0 ms (Li et al., 2023, section 3.1). With `drop` it is
    left out, `ffd` comes from first pass only, and `<measure>_n` counts the readings behind each mean.

    Returns the conditions, `text`, `position`, every column that has one value per word, each measure with
    its population SD (`ffd`, `ffd_sd`, ...), and `n_readers`. The mean of `skipped` is named `skip_rate`.
    """
    key = [*conditions, *WORD_KEY]
    for name in conditions:
        if len(unplaced := readings[readings[name].isna()]):
            raise GazeError(f"{name} is empty for {name_row(unplaced, READING_KEY)}.")
    check_readings(readings, conditions)
    readings = apply_rule(readings, unfixated).sort_values([*key, "participant", "trial"])
    words = readings.groupby(key, observed=True)

    measures = [name for name in MEASURES if name in readings]
    others = readings.columns.difference([*key, *measures, "participant", "trial"], sort=False)
    constant = [name for name in others if (words[name].nunique() <= 1).all()]
    table = words[
        [name for name in dict.fromkeys(WORD_COLUMNS + constant) if name in constant]
    ].first()
    for measure in measures:
        table["skip_rate" if measure == "skipped" else measure] = words[measure].mean()
        if measure not in BINARY:
            table[f"{measure}_sd"] = words[measure].std(ddof=0)
        if measure in DURATIONS and unfixated == "drop":
            table[f"{measure}_n"] = words[measure].count()
    return table.assign(n_readers=words["participant"].nunique()).reset_index()


def apply_rule(readings: pd.DataFrame, unfixated: Unfixated) -> pd.DataFrame:
    """The readings as they enter the means."""
    if unfixated == "zero":
        return readings.fillna(dict.fromkeys(readings.filter(DURATIONS), 0))
    if {"ffd", "skipped"} <= set(readings):
        return readings.assign(ffd=readings["ffd"].mask(readings["skipped"] == 1))
    return readings


def check_readings(readings: pd.DataFrame, conditions: Sequence[str]) -> None:
    """Refuse a reading that occurs twice, and readers who disagree on the word at a place in a text."""
    key = [*readings.filter(["task"]), *READING_KEY]
    repeated = readings[readings.duplicated(key)]
    if len(repeated):
        raise GazeError(f"A reading occurs twice: {name_row(repeated, key)}.")
    key = [*conditions, *WORD_KEY]
    spellings = readings.drop_duplicates([*key, "word"])
    disputed = spellings[spellings.duplicated(key, keep=False)].sort_values(key)
    if len(disputed):
        first, second = disputed["word"].iloc[:2]
        raise GazeError(
            f"Readers disagree on the word at {name_row(disputed, key)}: {first!r} or {second!r}. "
            "The column for `text` must name one stimulus, or the versions must differ in a factor."
        )


def name_row(table: pd.DataFrame, columns: Sequence[str]) -> str:
    """The first row's values in words, for an error message."""
    return ", ".join(f"{name} {table[name].iloc[0]}" for name in columns)
