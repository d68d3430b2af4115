"""Average the readers' measures into word means, and choose the values that each model uses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError, name_row
from analysis.core.frames import as_list, require_frame, require_numbers
from analysis.core.log import Log
from analysis.core.schema import (
    BINARY,
    CAN_BE_ZERO,
    COUNTS,
    DURATIONS,
    MEASURES,
    NEVER_ZERO,
    WORD_COLUMNS,
    MeasureKind,
)

Unfixated = Literal["drop", "zero"]
# Under this key of a data frame's `attrs`, `clean` lists the columns from which it removed values.
EMPTIED = "emptied_by_limits"
# A measure with a median below this number of ms may be in seconds, or be a log or a count.
SHORTEST_MEDIAN = 50


def normalize(
    readings: pd.DataFrame,
    conditions: str | Sequence[str] = (),
    unfixated: Unfixated = "drop",
    *,
    measures: str | Sequence[str] | None = None,
    participant: str = "participant",
    text: str = "text",
    position: str = "position",
) -> pd.DataFrame:
    """Average each measure over the readers of each word, separately for each condition.

    Parameters
    ----------
    readings : DataFrame
        A table with one row per reader and word.
    conditions : str or list of str, optional
        The columns that define the conditions. Each combination of their levels gets its own means.
    unfixated : {"drop", "zero"}
        How to treat words that were not fixated. With "drop", a duration that is empty or 0 is left
        out. If there is a column `skipped`, `ffd` is also left out for words that were skipped in
        first pass. With "zero", an empty duration counts as 0 ms (Li et al., 2023, section 3.1).
    measures : str or list of str, optional
        The columns to average. The default is every column that has the name of a standard measure,
        such as `gaze`. In a column with another name, empty values follow `unfixated`, but a 0
        always counts.
    participant : str
        The column that identifies the reader.
    text : str
        The column that identifies the text.
    position : str
        The column that holds the number of the word in its text.

    Returns
    -------
    DataFrame
        One row per condition, text and position.

        - the `conditions`, `text` and `position` columns
        - every other column that has a single value for each word
        - the mean of each measure, such as `ffd`. The mean of `skipped` is named `skip_rate`.
        - `ffd_sd` and so on: the population SD, except for standard binary measures
        - `ffd_n` and so on: the number of observations in the mean of a duration, with "drop" only
        - `n_readers`: the number of readers who have a row for the word

    Notes
    -----
    A test on word means does not generalise to other readers, because the means no longer show how
    readers vary. Do not use "zero" if outliers were replaced by empty values, because those
    outliers would count as 0 ms.

    Examples
    --------
    >>> import analysis
    >>> readings = pd.DataFrame({"id": [1, 2, 3], "item": 1, "roi": 4, "rt": [200, 400, None]})
    >>> analysis.normalize(readings, measures="rt", participant="id", text="item", position="roi")
       item  roi     rt  rt_sd  rt_n  n_readers
    0     1    4  300.0  100.0     2          3
    """
    require_frame(readings)
    conditions = as_list(conditions)
    measures = list(readings.filter(MEASURES)) if measures is None else as_list(measures)
    key = [*conditions, text, position]
    reading_key = [participant, *readings.filter(["trial"])]
    require_frame(readings, [*key, participant, *measures])
    require_numbers(readings, measures)
    if not measures:
        raise GazeError(
            "No column has the name of a standard measure. List your columns in `measures`."
        )
    require_rule(unfixated)
    if unfixated == "zero" and set(measures) & set(readings.attrs.get(EMPTIED, [])):
        raise GazeError("Values that `clean` removed would count as 0 ms. Use unfixated='drop'.")
    _check(readings, key, reading_key)

    durations = [name for name in measures if name in DURATIONS or name not in MEASURES]
    readings = apply_rule(readings, unfixated, durations).sort_values([*key, *reading_key])
    words = readings.groupby(key, observed=True)

    others = readings.columns.difference([*key, *MEASURES, *measures, *reading_key], sort=False)
    constant = [name for name in others if (words[name].nunique() <= 1).all()]
    in_our_order = [name for name in dict.fromkeys(WORD_COLUMNS + constant) if name in constant]
    table = words[in_our_order].first()
    for measure in measures:
        table["skip_rate" if measure == "skipped" else measure] = words[measure].mean()
        if measure not in BINARY:
            table[f"{measure}_sd"] = words[measure].std(ddof=0)
        if measure not in [*BINARY, *COUNTS] and unfixated == "drop":
            table[f"{measure}_n"] = words[measure].count()
    return table.assign(n_readers=words[participant].nunique()).reset_index()


def require_rule(unfixated: str) -> None:
    """Raise a `GazeError` unless the rule for unfixated words is "drop" or "zero"."""
    if unfixated not in ("drop", "zero"):
        raise GazeError(f"`unfixated` must be 'drop' or 'zero', not {unfixated!r}.")


def apply_rule(
    readings: pd.DataFrame, unfixated: Unfixated, durations: Sequence[str] = DURATIONS
) -> pd.DataFrame:
    """Return the rows after applying the rule for unfixated words, as described in `normalize`."""
    if unfixated == "zero":
        return readings.fillna(dict.fromkeys(readings.filter(durations), 0))
    readings = readings.replace({name: {0: np.nan} for name in readings.filter(NEVER_ZERO)})
    if {"ffd", "skipped"} <= set(readings):
        return readings.assign(ffd=readings["ffd"].mask(readings["skipped"] == 1))
    return readings


@dataclass(frozen=True)
class Response:
    """The response variable of one model, which is taken from a `column` of the data.

    A duration with true zeros is split into two responses: whether the duration is above 0, and the
    duration when it is above 0. Each of these parts has a `name` that differs from `column`. If
    `is_positive` is true, zeros are left out, so the remaining values can be logged.
    """

    name: str
    column: str
    kind: MeasureKind
    is_positive: bool

    @property
    def is_part(self) -> bool:
        """Whether this response is one of the two parts of a duration that has true zeros."""
        return self.name != self.column

    def of(self, readings: pd.DataFrame) -> pd.Series:
        """Return the value of the response in each row. Values that are left out are empty."""
        if self.is_positive:
            readings = apply_rule(readings.filter([self.column, "skipped"]), "drop")
        values = readings[self.column].astype(float)
        _refuse_other_kind(values.dropna(), "duration" if self.is_part else self.kind)
        if self.is_part and self.kind == "binary":
            values = values.gt(0).astype(float).where(values.notna())
        return (values.where(values > 0) if self.is_positive else values).rename(self.name)


def responses_of(
    readings: pd.DataFrame, measures: Sequence[str], outcomes: Mapping[str, MeasureKind], log: Log
) -> list[Response]:
    """Return the responses to model for the measures. A duration with true zeros gives two.

    In the standard durations and counts, 0 means that the word was not fixated. In re-reading time
    and in a user's own duration, 0 is a true value: no time was spent in that way.
    """
    found = []
    for name in measures:
        kind = outcomes.get(name) or _kind_of(readings[name], log)
        has_true_zeros = name in CAN_BE_ZERO or (
            name not in NEVER_ZERO and readings[name].eq(0).any()
        )
        if kind == "duration" and has_true_zeros:
            found.append(Response(f"{name}_probability", name, "binary", is_positive=False))
            found.append(Response(f"{name}_duration", name, "duration", is_positive=True))
        else:
            is_our_count = kind == "count" and name in MEASURES
            is_positive = kind == "duration" or (is_our_count and name not in CAN_BE_ZERO)
            found.append(Response(name, name, kind, is_positive))
    for part in found:
        if part.is_part and part.name in measures:
            raise GazeError(
                f"{part.column} has zeros, so it gets two models, and one is called {part.name}. "
                f"Another measure has the same name. Rename the column {part.name}."
            )
    return found


def values_of(readings: pd.DataFrame, responses: Sequence[Response], log: Log) -> pd.DataFrame:
    """Return a column for each response, and log the values left out because of skipping."""
    values = pd.DataFrame({one.name: one.of(readings) for one in responses}, readings.index)
    for one in responses:
        given = readings[one.column].count()
        if not one.is_part and (lost := given - values[one.name].count()):
            reason = f"{one.name} belongs to a word that was skipped"
            log.exclude(lost, of=given, unit="value", reason=reason)
    return values


def _check(readings: pd.DataFrame, key: list[str], reading_key: list[str]) -> None:
    """Raise a `GazeError` for an empty key, a repeated row, or two words at the same position."""
    position = key[-1]
    for name in key:
        unplaced = readings[readings[name].isna()]
        if len(unplaced):
            raise GazeError(
                f"{name} is empty for {name_row(unplaced, [*reading_key, position])}. "
                "Fill in the value, or remove the row."
            )

    once = list(dict.fromkeys([*reading_key, position, *key, *readings.filter(["task"])]))
    repeated = readings[readings.duplicated(once)]
    if len(repeated):
        raise GazeError(
            f"An observation occurs twice: {name_row(repeated, once)}. Remove the repeated row, "
            "or add a column `trial` that tells the two rows apart."
        )

    if "word" in readings and "word" not in key:
        spellings = readings.drop_duplicates([*key, "word"])
        disputed = spellings[spellings.duplicated(key, keep=False)].sort_values(key)
        if len(disputed):
            first, second = disputed["word"].iloc[:2]
            raise GazeError(
                f"Readers disagree on the word at {name_row(disputed, key)}: {first!r} or "
                f"{second!r}. Give each version of the text its own value in the column for "
                "`text`, or add a factor that tells the versions apart."
            )


def _kind_of(column: pd.Series, log: Log) -> MeasureKind:
    name = str(column.name)
    if name in MEASURES:
        return MEASURES[name].kind
    if name in NEVER_ZERO:
        return "duration"
    values = column.dropna().astype(float)
    if values.isin([0, 1]).all():
        return "binary"
    if values.min() <= 0 or values.median() < SHORTEST_MEDIAN:
        raise GazeError(
            f"{name} runs from {values.min():g} to {values.max():g}, so it may not be a duration "
            "in ms. Say whether it is a duration, count, binary or number, as in "
            f'outcomes={{"{name}": "number"}}.'
        )
    log.note(f"{name} was taken for a duration in ms. If it is not, give its kind in `outcomes`.")
    return "duration"


def _refuse_other_kind(values: pd.Series, kind: MeasureKind) -> None:
    odd = values[~values.isin([0, 1])]
    if kind == "binary" and len(odd):
        raise GazeError(
            f"{values.name} must be 0 or 1, but is {odd.iloc[0]:g} in some rows. If that code "
            "means no value, empty those cells, or list the code under data.missing in the study "
            "file."
        )
    if kind in ("duration", "count") and (values < 0).any():
        raise GazeError(
            f"{values.name} is treated as a {kind}, but is negative in {(values < 0).sum():,} "
            "rows. To model the values as they are, give its kind as 'number' in `outcomes`."
        )
