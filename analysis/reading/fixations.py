"""Prepare fixations before the measures are computed.

The functions choose one eye, sort the fixations by time, merge short fixations, and find the early
fixations that come before reading starts.
"""

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError, listed, name_row
from analysis.core.log import Log
from analysis.core.schema import TRIAL, trial_ids
from analysis.reading.options import Merge

BLINK = "has_blink"  # The column that is true for a fixation or a word with a blink.
# Fixations may overlap by this many milliseconds, because of rounding or a low sampling rate.
SLACK = 20
# The longest pause allowed in a trial, as a multiple of the median time between fixation onsets.
# This is usually about eight minutes.
LONGEST_BREAK = 2000
TELL_APART = (
    "If the rows come from two sessions, name the column that distinguishes them, as in --column "
    "trial=SESSION+TRIAL. For two readers, use --column participant=GROUP+SUBJECT. For two eyes, "
    "use --column eye=COLUMN."
)

FEWEST_WORDS_BACK = 3


def of_one_eye(fixations: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Return the fixations of one eye per trial.

    If a trial has both eyes, the eye whose label sorts last is used, which is normally the right
    eye. But an eye with fewer than half as many fixations as the other eye is taken to have been
    lost by the tracker, and is not used.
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
    """Return the fixations sorted by trial and time, with a `trial_id` that numbers the trials.

    The order comes from `start`, or else from the fixation's number, or else from the order of the
    rows. Fixations that seem to mix two sessions, readers or eyes in one trial are refused.
    """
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
        # Start times in seconds give the order, but cannot be compared with durations in ms.
        if since_last.max() > SLACK:
            _refuse(fixations[overlaps], "A fixation starts before the last has ended")
        is_resumed = since_last > LONGEST_BREAK * since_last.median()
        _refuse(fixations[is_resumed], "A trial goes on after a long break")
    return fixations


def with_short_merged(fixations: pd.DataFrame, merge: Merge, log: Log) -> pd.DataFrame:
    """Merge each short fixation into the previous or the next fixation, whichever is nearer.

    That neighbour must be within the distance limit, and must not be short itself. If both are
    equally near, the previous fixation is chosen. The neighbour gains the short fixation's duration
    and any blink.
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
    """Flag the early fixations: those at the start of a trial that lie far ahead in the text.

    A fixation is far ahead if, within the next n fixations, the eye is at least n words further
    back, for some n of 3 or more.

    >>> words = pd.Series([9, 8, 1, 2, 9, 1, 2, 1])
    >>> is_before_reading(words, trial=pd.Series([1] * 6 + [2] * 2)).astype(int).tolist()
    [1, 1, 0, 0, 0, 0, 0, 0]
    """
    nth = word.groupby(trial).cumcount()
    # `lowest` is the minimum of word + nth over this and all later fixations. If the fixation n
    # steps later has a sum no higher than this one's, it lies at least n words further back.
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
    """Return the distance from each fixation to the one `step` fixations earlier in its trial."""
    trial = fixations["trial_id"]
    if merge.pixels is None:
        area = pd.to_numeric(fixations["areas"].astype(str).str.partition(" ")[0])
        return area.groupby(trial).diff(step).abs()
    if "x" not in fixations:
        raise GazeError(
            "clean.merge.pixels needs the fixations' x coordinates. Name their column as x under "
            "data.columns."
        )
    moves = fixations.filter(["x", "y"]).groupby(trial).diff(step)
    return np.sqrt((moves**2).sum(axis="columns", skipna=False))
