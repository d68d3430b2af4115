"""Measures as the models of single readings take them."""

from collections.abc import Mapping, Sequence

import pandas as pd

from analysis.errors import GazeError
from analysis.reading.normalization import apply_rule
from analysis.schema import MEASURES, REREADING, MeasureKind


def kinds_of(
    readings: pd.DataFrame, measures: Sequence[str], outcomes: Mapping[str, MeasureKind]
) -> dict[str, MeasureKind]:
    """The name and kind of each response. Re-reading is two: whether, and for how long."""
    kinds: dict[str, MeasureKind] = {}
    for name in measures:
        if name in outcomes:
            kinds[name] = outcomes[name]
        elif name == "rereading":
            kinds |= {part.name: part.kind for part in REREADING}
        elif name in MEASURES:
            kinds[name] = MEASURES[name].kind
        elif readings[name].dropna().astype(float).isin([0, 1]).all():
            kinds[name] = "binary"
        else:
            kinds[name] = "duration"
    return kinds


def responses(readings: pd.DataFrame, kinds: Mapping[str, MeasureKind]) -> pd.DataFrame:
    """A column for each response. Durations and fixation counts are those above zero."""
    values = apply_rule(readings.filter([*kinds, "rereading", "skipped"]), "drop").astype(float)
    if "rereading" in values:
        whether, how_long = REREADING
        values[whether.name] = values["rereading"].gt(0).where(values["rereading"].notna())
        values[how_long.name] = values["rereading"]
    values = values[list(kinds)].astype(float)
    for name, kind in kinds.items():
        _refuse_other_kind(values[name].dropna(), kind)
        if is_above_zero(name, kind):
            values[name] = values[name].where(values[name] > 0)
    return values


def is_above_zero(name: str, kind: MeasureKind) -> bool:
    """Whether a 0 means that the word was not fixated, so that the other values can be logged."""
    return kind == "duration" or (kind == "count" and name in MEASURES)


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
