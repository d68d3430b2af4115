"""One trial's fixations and the boxes of its words, for drawing."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from analysis.errors import GazeError
from analysis.io.columns import BOUNDS
from analysis.io.exports import read_exports
from analysis.reading.cleaning import Experiment, locate
from analysis.reading.joining import in_time_order
from analysis.schema import TRIAL
from analysis.settings import Data, Excerpt


@dataclass(frozen=True)
class Scanpath:
    reader: str
    trial: str
    fixations: pd.DataFrame
    words: pd.DataFrame


def pick_scanpath(
    experiment: Experiment, data: Data, folder: Path, excerpt: Excerpt
) -> Scanpath | None:
    """The trial that the excerpt names, or else the first; None if there are no coordinates."""
    fixations, words = experiment.fixations, experiment.readings
    if data.scanpaths:
        export = read_exports(locate(data.scanpaths, folder), data.columns, encoding=data.encoding)
        if export.kind != "fixations":
            raise GazeError(
                f"data.scanpaths must name fixation reports, but these are {export.kind}."
            )
        fixations = in_time_order(export.table)
    if (
        fixations is None
        or words is None
        or not ({"x", "y"} <= set(fixations) and set(BOUNDS) <= set(words))
    ):
        return None
    fixations, words = (
        table.dropna(subset=needed).astype(dict.fromkeys(TRIAL, str))
        for table, needed in [(fixations, ["x", "y"]), (words, BOUNDS)]
    )
    trials = words[TRIAL].drop_duplicates().merge(fixations[TRIAL].drop_duplicates())
    for name, wanted in zip(TRIAL, [excerpt.reader, excerpt.trial], strict=True):
        if wanted and (trials := trials[trials[name] == wanted]).empty:
            raise GazeError(
                f"The excerpt names {name} {wanted!r}, for which there are no fixations to draw."
            )
    if (first := trials.head(1)).empty:
        return None
    return Scanpath(
        first["participant"].item(),
        first["trial"].item(),
        fixations.merge(first),
        words.merge(first),
    )
