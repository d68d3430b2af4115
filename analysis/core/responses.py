"""Measures as the models of single readings take them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from analysis.core.errors import GazeError
from analysis.core.log import Log
from analysis.core.normalize import apply_rule
from analysis.core.schema import CAN_BE_ZERO, MEASURES, NEVER_ZERO, MeasureKind

SHORTEST_MEDIAN = 50  # In ms. A measure with a lower median may be seconds, a log or a count.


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
