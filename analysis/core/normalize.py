"""Average single readers' measures into word means, and choose the values that a model uses."""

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
# The key of a frame's `attrs` under which `clean` lists the columns in which it emptied values.
EMPTIED = "emptied_by_limits"


SHORTEST_MEDIAN = 50  # In ms. A measure with a lower median may be seconds, a log or a count.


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
    """Average each measure over the readers of a word in a condition.

    A test on the result says nothing about other readers, since it no longer knows how they vary.

    Parameters
    ----------
    readings : a row per reader and word.
    conditions : the columns whose levels are kept apart.
    unfixated : with `drop`, a duration that is empty or 0 is left out, and `ffd` comes from first
        pass only. With `zero` it counts as 0 ms (Li et al., 2023, section 3.1), which is wrong for
        a value that was emptied as an outlier.
    measures : the columns to average; by default, those that have our names. Under a name of your
        own, an empty value follows the same rule, but a 0 always counts.
    participant, text, position : the columns for the reader, the stimulus and the word's number.

    Returns
    -------
    A row per condition, text and position: those columns, every column that has one value per word,
    each measure with its population SD (`ffd`, `ffd_sd`), and `n_readers`. With `drop`, `ffd_n`
    counts the readings behind a mean. The mean of `skipped` is named `skip_rate`.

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
        raise GazeError("No column has the name of a measure. Name yours with `measures`.")
    require_rule(unfixated)
    if unfixated == "zero" and set(measures) & set(readings.attrs.get(EMPTIED, [])):
        raise GazeError("Values that `clean` emptied would count as 0 ms. Use unfixated='drop'.")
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
    """Refuse an unknown rule for unfixated words."""
    if unfixated not in ("drop", "zero"):
        raise GazeError(f"`unfixated` must be 'drop' or 'zero', not {unfixated!r}.")


def apply_rule(
    readings: pd.DataFrame, unfixated: Unfixated, durations: Sequence[str] = DURATIONS
) -> pd.DataFrame:
    """The readings as they enter the means."""
    if unfixated == "zero":
        return readings.fillna(dict.fromkeys(readings.filter(durations), 0))
    readings = readings.replace({name: {0: np.nan} for name in readings.filter(NEVER_ZERO)})
    if {"ffd", "skipped"} <= set(readings):
        return readings.assign(ffd=readings["ffd"].mask(readings["skipped"] == 1))
    return readings


@dataclass(frozen=True)
class Response:
    """What one model explains: a `column`, or one of its two parts under another `name`.

    If it `is_positive`, its zeros are left out, and the other values can be logged.
    """

    name: str
    column: str
    kind: MeasureKind
    is_positive: bool

    @property
    def is_part(self) -> bool:
        return self.name != self.column

    def of(self, readings: pd.DataFrame) -> pd.Series:
        """Its value in each row."""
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
    """The responses of those measures. A duration in which 0 is a true value gives two.

    In our own durations and counts, 0 means that the word was not fixated. In re-reading time and
    in a user's duration it means that there was none, which is a result.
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
                f"{part.column} has zeros, so one of its two models is called {part.name}. "
                "Another measure has that name too. Rename that column."
            )
    return found


def values_of(readings: pd.DataFrame, responses: Sequence[Response], log: Log) -> pd.DataFrame:
    """A column for each response. The log counts the values of words that were not fixated."""
    values = pd.DataFrame({one.name: one.of(readings) for one in responses}, readings.index)
    for one in responses:
        given = readings[one.column].count()
        if not one.is_part and (lost := given - values[one.name].count()):
            reason = f"{one.name} belongs to a word that was skipped"
            log.exclude(lost, of=given, unit="value", reason=reason)
    return values


def _check(readings: pd.DataFrame, key: list[str], reading_key: list[str]) -> None:
    """Refuse a reading that has no place or occurs twice, and readers who disagree on a word."""
    position = key[-1]
    for name in key:
        unplaced = readings[readings[name].isna()]
        if len(unplaced):
            raise GazeError(f"{name} is empty for {name_row(unplaced, [*reading_key, position])}.")

    once = list(dict.fromkeys([*reading_key, position, *key, *readings.filter(["task"])]))
    repeated = readings[readings.duplicated(once)]
    if len(repeated):
        raise GazeError(f"A reading occurs twice: {name_row(repeated, once)}.")

    if "word" in readings and "word" not in key:
        spellings = readings.drop_duplicates([*key, "word"])
        disputed = spellings[spellings.duplicated(key, keep=False)].sort_values(key)
        if len(disputed):
            first, second = disputed["word"].iloc[:2]
            raise GazeError(
                f"Readers disagree on the word at {name_row(disputed, key)}: {first!r} or "
                f"{second!r}. The column for `text` must name one stimulus, or the versions must "
                "differ in a factor."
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
            f'in ms. Give its kind, as in outcomes={{"{name}": "number"}}. The kinds are duration, '
            "count, binary and number."
        )
    log.note(f"{name} was taken for a duration in ms. If it is not, give its kind in `outcomes`.")
    return "duration"


def _refuse_other_kind(values: pd.Series, kind: MeasureKind) -> None:
    odd = values[~values.isin([0, 1])]
    if kind == "binary" and len(odd):
        raise GazeError(
            f"{values.name} must be 0 or 1, but is {odd.iloc[0]:g} in some rows. If that means no "
            "value, empty those cells, or list it under data.missing in the study file."
        )
    if kind in ("duration", "count") and (values < 0).any():
        raise GazeError(
            f"{values.name} is taken for a {kind}, but is negative in {(values < 0).sum():,} rows. "
            "To model it as it is, make it a number under `outcomes`."
        )
