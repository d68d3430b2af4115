"""A trial's fixations as one series in time."""

import numpy as np
import pandas as pd

from analysis.errors import GazeError, name_row
from analysis.labels import listed
from analysis.log import Log
from analysis.schema import TRIAL, trial_ids

SLACK = 20  # Milliseconds by which rounding, or a slow tracker, may make fixations overlap.
LONGEST_BREAK = 2000  # In usual steps from one fixation to the next: some eight minutes.
TELL_APART = (
    "If these are two sessions, name what sets them apart, as in --column trial=SESSION+TRIAL. "
    "If they are two readers, as in --column participant=GROUP+SUBJECT. If they are two eyes, "
    "give --column eye=COLUMN."
)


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
    fixations = fixations.assign(trial_id=trial_id).iloc[order].reset_index(drop=True)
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


def _refuse(fixations: pd.DataFrame, fault: str) -> None:
    if len(fixations):
        place = name_row(fixations, ["file", *TRIAL, "start", "fixation"])
        raise GazeError(f"{fault}: {place}. {TELL_APART}")
