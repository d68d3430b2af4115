"""Prepare fixations for measuring: choose one eye, sort them in time, and merge short ones."""

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError, listed, name_row
from analysis.core.log import Log
from analysis.core.schema import TRIAL, trial_ids
from analysis.reading.options import Merge

BLINK = "has_blink"  # The column that is true for a fixation or a word with a blink.
SLACK = 20  # Milliseconds by which rounding, or a slow tracker, may make fixations overlap.
LONGEST_BREAK = 2000  # In usual steps from one fixation to the next: some eight minutes.
TELL_APART = (
    "If these are two sessions, name what sets them apart, as in --column trial=SESSION+TRIAL. "
    "If they are two readers, as in --column participant=GROUP+SUBJECT. If they are two eyes, "
    "give --column eye=COLUMN."
)

FEWEST_WORDS_BACK = 3


def of_one_eye(fixations: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Where a trial has both eyes, the right one: that whose label sorts last.

    An eye that has under half as many fixations as the other was lost, and is not used.
    """
    if "eye" not in fixations or fixations["eye"].nunique() < 2:
        return fixations
    ranks, eyes = pd.factorize(fixations["eye"].astype(str).str.lower(), sort=True)
    eye = pd.Series(ranks, fixations.index)
    trial = trial_ids(fixations)
    count = eye.groupby([trial, eye]).transform("size").where(eye >= 0)
    is_tracked = 2 * count >= count.groupby(trial).transform("max")
    used = eye.where(is_tracked, -1).groupby(trial).transform("max")
    is_other = (eye >= 0) & (eye != used)
    names = listed(map(repr, eyes[used[is_other].unique()]))
    return log.drop(fixations, is_other, f"both eyes were recorded, and the eye {names} was used")


def in_time_order(fixations: pd.DataFrame) -> pd.DataFrame:
    """Sorted by start time, or else by number, or else as given. `trial_id` numbers the trials."""
    trial_id = fixations.groupby(TRIAL, observed=True).ngroup().to_numpy()
    clocks = list(fixations.filter(["start", "fixation"]))
    if not clocks and "file" in fixations:
        is_resumed = (np.diff(trial_id, prepend=-1) != 0) & pd.Series(trial_id).duplicated()
        _refuse(fixations[is_resumed.to_numpy()], "A trial's rows lie in two places")

    order = np.lexsort([*(fixations[name].to_numpy() for name in clocks[:1]), trial_id])
    fixations = fixations.assign(trial_id=trial_id).iloc[order]
    continues_trial = fixations["trial_id"].diff() == 0
    for clock in clocks:
        _refuse(fixations[fixations.duplicated(["trial_id", clock])], "A fixation occurs twice")
    if "file" in fixations:
        changes_file = fixations["file"].cat.codes.diff() != 0
        _refuse(fixations[continues_trial & changes_file], "A trial occurs in two files")
    if "start" in fixations:
        since_last = fixations["start"].diff().where(continues_trial)
        overlaps = fixations["duration"].shift() - since_last > SLACK
        if since_last.max() > SLACK:  # Starts in seconds give the order, and no more.
            _refuse(fixations[overlaps], "A fixation starts before the last has ended")
        is_resumed = since_last > LONGEST_BREAK * since_last.median()
        _refuse(fixations[is_resumed], "A trial goes on after a long break")
    return fixations


def with_short_merged(fixations: pd.DataFrame, merge: Merge, log: Log) -> pd.DataFrame:
    """Add each short fixation to the nearer of its neighbours in time, if that is near and long.

    Of two that are equally near, the earlier takes it, with any blink that it had.
    """
    is_short = fixations["duration"] < merge.below
    reach = merge.areas if merge.pixels is None else merge.pixels
    gaps = {}
    for step in (1, -1):
        is_long = ~is_short.shift(step, fill_value=True)
        gap = _distances(fixations, merge, step)
        gaps[step] = gap.where(is_short & is_long & (gap <= reach), np.inf)
    is_merged = np.isfinite(np.minimum(gaps[1], gaps[-1]))

    taker = np.arange(len(fixations)) + np.where(gaps[1] <= gaps[-1], -1, 1) * is_merged
    durations = np.bincount(taker, fixations["duration"], minlength=len(fixations))
    reason = f"shorter than {merge.below:g} ms, and added to a neighbour {merge.nearness}"
    log.count(fixations, is_merged, "fixation", reason)
    merged = fixations.assign(duration=durations)
    if BLINK in fixations:
        merged[BLINK] = np.bincount(taker, fixations[BLINK], minlength=len(fixations)) > 0
    return merged[~is_merged]


def is_before_reading(word: pd.Series, trial: pd.Series) -> pd.Series:
    """Whether each fixation is one of those with which a trial opens, far ahead in the text.

    It is far ahead if the eye is n words further back within n fixations, for an n of 3 or more.

    >>> words = pd.Series([9, 8, 1, 2, 9, 1, 2, 1])
    >>> is_before_reading(words, trial=pd.Series([1] * 6 + [2] * 2)).astype(int).tolist()
    [1, 1, 0, 0, 0, 0, 0, 0]
    """
    nth = word.groupby(trial).cumcount()
    # The lowest of word + nth from here on. A later fixation below ours is n back within n.
    lowest = (word + nth)[::-1].groupby(trial).cummin()[::-1]
    is_ahead = lowest.groupby(trial).shift(-FEWEST_WORDS_BACK) <= word + nth
    for step in range(1, FEWEST_WORDS_BACK):
        is_ahead |= word.groupby(trial).shift(-step) <= word - FEWEST_WORDS_BACK
    return is_ahead.groupby(trial).cummin()


def _refuse(fixations: pd.DataFrame, fault: str) -> None:
    if len(fixations):
        place = name_row(fixations, ["file", *TRIAL, "start", "fixation"])
        raise GazeError(f"{fault}: {place}. {TELL_APART}")


def _distances(fixations: pd.DataFrame, merge: Merge, step: int) -> pd.Series:
    """From each fixation to the one `step` before it in its trial."""
    trial = fixations["trial_id"]
    if merge.pixels is None:
        area = pd.to_numeric(fixations["areas"].astype(str).str.partition(" ")[0])
        return area.groupby(trial).diff(step).abs()
    if "x" not in fixations:
        raise GazeError("clean.merge.pixels needs the fixations' x. Name it under data.columns.")
    moves = fixations.filter(["x", "y"]).groupby(trial).diff(step)
    return np.sqrt((moves**2).sum(axis="columns", skipna=False))
