"""The readings of named target and spill-over regions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from analysis.checks import require_frame
from analysis.errors import GazeError, require
from analysis.settings import Region

ALL_WORDS = "all words"


def select_regions(
    readings: pd.DataFrame,
    regions: Mapping[str, Region | Mapping[str, Any]],
    *,
    participant: str = "participant",
    trial: str = "trial",
    position: str = "position",
) -> pd.DataFrame:
    """Pick out the words of each region.

    A region of several words stays a row per word. Its first-pass measures are not their sum.

    Parameters
    ----------
    readings : a row per reader and word.
    regions : for each name, as in the study file: the `column` and the `value` that mark its
        words, or a `column` that holds the word's position; and an `offset` in words from there.
    participant, trial, position : the columns that place a word. An offset needs all three.

    Returns
    -------
    The rows of each region, behind a first column `region`. A word may lie in several.

    Examples
    --------
    >>> import analysis
    >>> readings = pd.DataFrame({"participant": 1, "trial": 1, "position": [1, 2, 3], "at": 2})
    >>> regions = {"target": {"column": "at"}, "after": {"column": "at", "offset": 1}}
    >>> analysis.select_regions(readings, regions)[["region", "position"]]
       region  position
    0  target         2
    1   after         3
    """
    require_frame(readings)
    parts = {}
    for name, settings in regions.items():
        region = settings if isinstance(settings, Region) else Region.of(settings)
        require(readings, [region.column])
        is_inside = _marked(readings, name, region, position)
        if region.offset:
            require(readings, [participant, trial, position])
            trial_id = readings.groupby([participant, trial, *readings.filter(["task"])]).ngroup()
            is_inside = _beside(is_inside, trial_id, readings[position], region.offset)
        if not is_inside.any():
            values = ", ".join(map(str, readings[region.column].dropna().unique()[:8]))
            raise GazeError(
                f"No word lies in the region {name!r}. "
                f"Values of {region.column!r} include {values}."
            )
        parts[name] = readings[is_inside]

    rows = pd.concat(parts or {ALL_WORDS: readings}, names=["region"])
    rows = rows.drop(columns="region", errors="ignore")
    return rows.reset_index(level="region").reset_index(drop=True)


def _marked(readings: pd.DataFrame, name: str, region: Region, position: str) -> pd.Series:
    column = readings[region.column]
    if region.value is None:
        if not pd.api.types.is_numeric_dtype(column):
            raise GazeError(
                f"The region {name!r} needs a `value`, since {region.column!r} does not hold "
                "positions."
            )
        require(readings, [position])
        return readings[position] == column
    if pd.api.types.is_bool_dtype(column):
        return column.astype(str).str.lower() == region.value.lower()
    if pd.api.types.is_numeric_dtype(column):
        return column == pd.to_numeric(region.value, errors="coerce")
    return column.astype(str) == region.value


def _beside(
    is_inside: pd.Series, trial_id: pd.Series, position: pd.Series, offset: int
) -> pd.Series:
    """The words that lie `offset` words beyond the edge of each unbroken run."""
    stride = position.max() + 2 * abs(offset) + 1  # Wide enough that no offset reaches a neighbour.
    place = trial_id * stride + position
    members = place[is_inside]
    edges = members[~(members + np.sign(offset)).isin(members)]
    return place.isin(edges + offset)
