"""What is done to fixations before they are measured. Each step is logged."""

import numpy as np
import pandas as pd

from analysis.errors import GazeError
from analysis.log import Log
from analysis.reading.screening import BLINK
from analysis.settings import Merge

FEWEST_WORDS_BACK = 3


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
    return merged[~is_merged].reset_index(drop=True)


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
