"""One trial's fixations and the boxes of its words, for drawing."""

from dataclasses import dataclass

import pandas as pd

from analysis.errors import GazeError
from analysis.io.columns import BOUNDS
from analysis.schema import TRIAL
from analysis.settings import Excerpt


@dataclass(frozen=True)
class Scanpath:
    """The `fixations` have `x`, `y` and `duration`, and the `words` their four edges."""

    reader: str
    trial: str
    fixations: pd.DataFrame
    words: pd.DataFrame


def pick_scanpath(
    fixations: pd.DataFrame, readings: pd.DataFrame, excerpt: Excerpt
) -> Scanpath | None:
    """The trial that the excerpt names, or else the first; None if there are no coordinates."""
    if not ({"x", "y"} <= set(fixations) and set(BOUNDS) <= set(readings)):
        return None
    ids_as_text = dict.fromkeys(TRIAL, str)
    fixations = fixations.dropna(subset=["x", "y"]).astype(ids_as_text)
    words = readings.dropna(subset=BOUNDS).astype(ids_as_text)
    trials = words[TRIAL].drop_duplicates().merge(fixations[TRIAL].drop_duplicates())
    for name, wanted in {"participant": excerpt.reader, "trial": excerpt.trial}.items():
        if wanted:
            trials = trials[trials[name] == wanted]
            if trials.empty:
                raise GazeError(
                    f"The excerpt names {name} {wanted!r}, which has no fixations to draw."
                )
    if trials.empty:
        return None
    first = trials.head(1)
    reader, trial = first.iloc[0]
    return Scanpath(reader, trial, fixations.merge(first), words.merge(first))
