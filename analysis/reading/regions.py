"""The readings of named target and spill-over regions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.checks import as_list, require_frame
from analysis.errors import GazeError, require
from analysis.io.identities import plain
from analysis.log import Log
from analysis.reading.spans import Spanning
from analysis.schema import READING_KEY, TRIAL, trial_ids
from analysis.settings import Region

ALL_WORDS = "all words"
LACKS_REGION = "no word of the trial lies in it"


def select_regions(
    readings: pd.DataFrame,
    regions: Mapping[str, Region | Mapping[str, Any]],
    *,
    summed: str | Sequence[str] = (),
    participant: str = "participant",
    trial: str = "trial",
    position: str = "position",
) -> pd.DataFrame:
    """Pick out the words of each region. Trials that lack one are counted, and that is printed.

    Adjacent words become one row, with their total time, fixation count and skipping. The other
    measures cannot be had from words' measures, and are empty; a study computes them from
    fixations. So is any other column that differs among the words, unless it is `summed`.

    Parameters
    ----------
    readings : a row per reader and word.
    regions : for each name, as in the study file: the `column` and the `value` that mark its
        words, or a `column` that flags them with 1 or holds the word's position; or the
        positions `from` and `to`; an `offset` in words from there; and `by_word`.
    summed : your own times or counts.
    participant, trial, position : the columns that place a word. Without all three there can be
        no offset, and each row stays as it is.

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
    settings = {name: Region.of(dict(region)) for name, region in regions.items()}
    require(readings, [name for region in settings.values() for name in region.columns])
    require(readings, as_list(summed))
    names = {"participant": participant, "trial": trial, "position": position}
    names |= {"task": "task", "text": "text"}
    if any(region.offset for region in settings.values()):
        require(readings, [participant, trial, position])
    readings = readings.reset_index(drop=True)
    places = {ours: readings[theirs] for ours, theirs in names.items() if theirs in readings}
    where = pd.DataFrame(places, readings.index)
    log = Log(echo=True)
    parts = {}
    for name, is_inside in members_of(settings, readings, where, log).items():
        if settings[name].by_word or not set(READING_KEY) <= set(where):
            parts[name] = readings[is_inside]
        else:
            spanning = Spanning(summed=as_list(summed), position=position)
            parts[name] = spanning.rows_of(name, readings, where, is_inside, log)
    return stack_regions(parts or {ALL_WORDS: readings})


def members_of(
    regions: Mapping[str, Region], readings: pd.DataFrame, places: pd.DataFrame, log: Log
) -> dict[str, pd.Series]:
    """For each region, whether each reading lies in it. `places` has our columns for the keys."""
    has_trials = set(TRIAL) <= set(places)
    trial_id = trial_ids(places) if has_trials else pd.Series(range(len(places)), places.index)
    members = {}
    for name, region in regions.items():
        is_inside = _inside(name, region, readings, places, trial_id)
        if not is_inside.any():
            column = readings[region.column] if region.column else places["position"]
            values = ", ".join(map(str, column.dropna().unique()[:8]))
            raise GazeError(
                f"No word lies in the region {name!r} ({region}). "
                f"Values of {column.name!r} include {values}."
            )
        if has_trials:
            lacks_it = ~is_inside.groupby(trial_id).transform("any")
            log.drop(places, lacks_it, LACKS_REGION, of=f"the region {name}")
        members[name] = is_inside
    return members


def stack_regions(parts: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Each region's rows behind its name."""
    rows = pd.concat(parts, names=["region"])
    rows = rows.drop(columns="region", errors="ignore")
    return rows.reset_index(level="region").reset_index(drop=True)


def spread_levels(
    readings: pd.DataFrame, factor: str, levels: list[str], regions: Mapping[str, Region], log: Log
) -> pd.DataFrame:
    """Give a factor that only the target words have to their trials' other words too.

    A word takes the level of the last target before it, or else of the first. Where that could
    put a word of a region in the wrong condition, nothing is changed.
    """
    given = readings[factor]
    own = given.where(given.isin(levels)) if levels else given
    if own.notna().all() or not regions:
        return readings
    trial_id = trial_ids(readings)
    is_among_several = own.groupby(trial_id).transform("nunique") > 1
    for name, is_inside in members_of(regions, readings, readings, Log()).items():
        borrows = is_inside & own.isna()
        has_other_level = (borrows & given.notna()).any() and own[is_inside].notna().any()
        if has_other_level or ((borrows & is_among_several).any() and regions[name].offset <= 0):
            return readings
    log.note(
        f"{factor} is given for target words only. A trial's other words were given its level."
    )
    return readings.assign(**{factor: own.groupby(trial_id).ffill().groupby(trial_id).bfill()})


def _inside(
    name: str, region: Region, readings: pd.DataFrame, places: pd.DataFrame, trial_id: pd.Series
) -> pd.Series:
    column = readings.get(region.column)
    if column is None:
        require(places, ["position"])
        first, last = (
            _end(name, str(end), readings, trial_id) for end in (region.first, region.to)
        )
        is_marked = places["position"].between(first, last)
    elif region.value is not None:
        value = plain(region.value)
        labels = column.dropna().unique()
        is_marked = column.isin([label for label in labels if plain(str(label)) == value])
    elif _is_flag(column, trial_id):
        is_marked = column.isin([1])
    else:
        require(places, ["position"])
        return places["position"] == _position_in(name, column, trial_id) + region.offset
    if region.offset:
        return _beside(is_marked, trial_id, places["position"], region.offset)
    return is_marked


def _end(name: str, end: str, readings: pd.DataFrame, trial_id: pd.Series) -> pd.Series | int:
    """A position, or that which a column gives for each row's trial."""
    if end.isdecimal():
        return int(end)
    trials = readings[end].groupby(trial_id)
    if not pd.api.types.is_numeric_dtype(readings[end]) or trials.nunique().max() > 1:
        raise GazeError(f"For the region {name!r}, {end!r} must hold one position for each trial.")
    return trials.transform("first")


def _is_flag(column: pd.Series, trial_id: pd.Series) -> bool:
    """Whether it is 1 for some words of a trial, and 0 or empty for the others."""
    if not pd.api.types.is_numeric_dtype(column) or not column.dropna().isin([0, 1]).all():
        return False
    is_set = column.isin([1])
    if trial_id.is_unique:
        return not is_set.all()
    return bool(is_set.groupby(trial_id).nunique().max() > 1)


def _position_in(name: str, column: pd.Series, trial_id: pd.Series) -> pd.Series:
    """The one position that the column gives for each row's trial."""
    of_trials = column.groupby(trial_id)
    is_numeric = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
    if not is_numeric or of_trials.nunique().max() > 1 or set(column.dropna()) == {0, 1}:
        raise GazeError(
            f"The region {name!r} needs a `value`, since {column.name!r} neither flags words with "
            "1 nor plainly holds one position for each trial."
        )
    return of_trials.transform("first")


def _beside(
    is_inside: pd.Series, trial_id: pd.Series, position: pd.Series, offset: int
) -> pd.Series:
    """The words that lie `offset` words beyond the edge of each unbroken run."""
    stride = position.max() + 2 * abs(offset) + 1  # Wide enough that no offset reaches a neighbour.
    place = trial_id * stride + position
    members = place[is_inside]
    edges = members[~(members + np.sign(offset)).isin(members)]
    return place.isin(edges + offset)
