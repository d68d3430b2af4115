"""Times, which must be in milliseconds."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from analysis.errors import GazeError
from analysis.labels import listed
from analysis.log import Log
from analysis.schema import DURATIONS, trial_ids

# Milliseconds from one sample to the next, at 500 and 250 Hz.
SLOWER_CLOCKS = (2, 4)
# The limits of a credible median duration, in milliseconds.
SHORTEST = 10
LONGEST = 100_000
FEWEST_TIMES = 5  # For a reader's own median to be judged.


def durations_between(fixations: pd.DataFrame, log: Log) -> pd.Series:
    """From `start` to `end`, and one sample more, as in Data Viewer.

    A reader's sampling interval is what divides all the times of each trial, from its first on.
    """
    first = fixations["start"].groupby(trial_ids(fixations)).transform("min")
    times = fixations[["start", "end"]].sub(first, axis="index")
    sample = pd.Series(1, fixations.index)
    for _, of_reader in times.groupby(fixations["participant"], observed=True):
        is_whole = (of_reader % 1 == 0).all(axis=None)
        divisor = np.gcd.reduce(of_reader.to_numpy(dtype="int64"), axis=None)
        if is_whole and divisor in SLOWER_CLOCKS:
            sample[of_reader.index] = divisor
    lengths = fixations["end"] - fixations["start"]
    refuse_other_units(
        {"duration": lengths, "participant": fixations["participant"]},
        "The fixations' start and end",
    )
    log.note(f"Durations are end − start + one sample of {listed(sorted(sample.unique()))} ms.")
    return lengths + sample


def refuse_other_units(
    columns: Mapping[str, pd.Series], source: str, names: Collection[str] = ("duration", *DURATIONS)
) -> None:
    """Refuse durations that look like seconds, logs or microseconds."""
    for name in sorted(columns.keys() & set(names)):
        times = columns[name].where(columns[name] > 0)
        medians = {f"The median {name}": times.median()}
        if "participant" in columns:
            readers = times.groupby(columns["participant"], observed=True).agg(["median", "count"])
            for reader, median in readers.loc[readers["count"] >= FEWEST_TIMES, "median"].items():
                medians[f"Reader {reader}'s median {name}"] = median
        for whose, median in medians.items():
            if median < SHORTEST or median > LONGEST:
                mistake = "seconds or logs" if median < SHORTEST else "microseconds"
                raise GazeError(
                    f"{source}: the times must be in milliseconds, not {mistake}. "
                    f"{whose} is {median:g}."
                )
