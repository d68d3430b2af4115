"""The readings of named target and spill-over regions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.errors import GazeError
from analysis.settings import Region

ALL_WORDS = "all words"


def select_regions(readings: pd.DataFrame, regions: Mapping[str, Region]) -> pd.DataFrame:
    """The rows of each region, named in a first column `region`. A word may lie in several."""
    parts = {name: readings[_members(readings, name, region)] for name, region in regions.items()}
    rows = pd.concat(parts or {ALL_WORDS: readings}, names=["region"]).drop(
        columns="region", errors="ignore"
    )
    return rows.reset_index(level="region").reset_index(drop=True)


def _members(readings: pd.DataFrame, name: str, region: Region) -> pd.Series:
    column = readings[region.column]
    if region.value is None:
        if not pd.api.types.is_numeric_dtype(column):
            raise GazeError(
                f"The region {name!r} needs a `value`, since {region.column!r} does not hold positions."
            )
        inside = readings["position"] == column
    elif pd.api.types.is_numeric_dtype(column):
        inside = column == pd.to_numeric(region.value, errors="coerce")
    else:
        inside = column == region.value
    if region.offset:
        trial = readings.groupby(list(readings.filter(["participant", "trial", "task"]))).ngroup()
        place = (
            trial * (readings["position"].max() + 2 * abs(region.offset) + 1) + readings["position"]
        )
        members = place[inside]
        edges = members[~(members + np.sign(region.offset)).isin(members)]  # Of each unbroken run.
        inside = place.isin(edges + region.offset)
    if not inside.any():
        values = ", ".join(map(str, column.dropna().unique()[:8]))
        raise GazeError(
            f"No word lies in the region {name!r}. Values of {region.column!r} include {values}."
        )
    return inside
