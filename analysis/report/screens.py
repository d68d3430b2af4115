"""Draw the text itself, either shaded by word means or with one reader's fixations on top."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from scipy.ndimage import gaussian_filter

from analysis.core.errors import GazeError
from analysis.core.frames import split
from analysis.core.log import Log
from analysis.core.schema import MEASURES, TRIAL
from analysis.reading.columns import BOUNDS
from analysis.reading.fixations import in_time_order, of_one_eye
from analysis.reading.naming import FileReader
from analysis.report.labels import measure_label, row_label
from analysis.report.plots import BLUE, GREY, ORANGE, WIDTH, new_figure
from analysis.study.experiment import Experiment
from analysis.study.sections import Excerpt

LINE_WIDTH = 80  # In Latin letters; a Chinese character takes two.
POINTS_PER_INCH = 72


@dataclass(frozen=True)
class Scanpath:
    """One reader's fixations in one trial, and the words on the screen.

    `fixations` has the columns `x`, `y` and `duration`. `words` has `word`, `left`, `right`, `top`
    and `bottom`.
    """

    reader: str
    trial: str
    fixations: pd.DataFrame
    words: pd.DataFrame


class _Box(NamedTuple):
    left: float
    line: float
    width: float
    word: str
    value: float


def shaded_text(words: pd.DataFrame, measure: str, by: Sequence[str]) -> Figure:
    """Return a figure of the running text, with each word shaded by its mean on the measure.

    Each level of `by` gets its own block of text.
    """
    boxes: list[_Box] = []
    titles = {}
    line = 0.0
    for labels, rows in split(words, by):
        titles[line] = row_label(labels, list(labels))
        boxes += _wrap(rows["word"], rows[measure], line + 0.8)
        line = boxes[-1].line + 1.2

    figure = new_figure(0.36 * line + 0.8)
    axes = figure.subplots()
    darkest = words[measure].quantile(0.97)
    shades = ScalarMappable(Normalize(0, darkest), colormaps["Blues"])
    for box in boxes:
        corner = (box.left, box.line - 0.42)
        shade = shades.to_rgba(np.array(box.value))
        axes.add_patch(Rectangle(corner, box.width - 0.2, 0.84, fc=shade, ec=GREY, lw=0.3))
        ink = "white" if box.value > 0.6 * darkest else "black"
        middle = box.left + box.width / 2 - 0.1
        axes.text(middle, box.line, box.word, ha="center", va="center", color=ink, fontsize=13)
    for height, title in titles.items():
        axes.text(0, height, title, va="center", fontsize=11)
    axes.set(xlim=(-0.2, LINE_WIDTH), ylim=(line - 0.6, -0.5))
    axes.set_axis_off()
    label = f"Mean {measure_label(measure)} ({MEASURES[measure].unit})"
    figure.colorbar(shades, ax=axes, location="bottom", shrink=0.4, extend="max", label=label)
    return figure


def scanpath(path: Scanpath) -> Figure:
    """Return a figure of the text as it was on screen, with a heatmap and with the scanpath."""
    words = path.words
    fixations = path.fixations
    line_height = (words["bottom"] - words["top"]).median()
    left = words["left"].min() - line_height / 2
    right = words["right"].max() + line_height / 2
    top = words["top"].min() - line_height / 2
    bottom = words["bottom"].max() + line_height / 2
    inches_per_pixel = min(WIDTH / (right - left), 5.5 / (bottom - top))
    ems = words["word"].map(_width_in_ems)
    em = min(((words["right"] - words["left"]) / ems).quantile(0.2), 0.7 * line_height)

    figure = new_figure(2 * (bottom - top) * inches_per_pixel + 0.9)
    heat, order = figure.subplots(2)
    _draw_heat(heat, fixations, (left, right, bottom, top), cell=em / 4)
    order.plot(fixations["x"], fixations["y"], color=BLUE, lw=0.5, alpha=0.6)
    areas = fixations["duration"] / 3
    order.scatter(fixations["x"], fixations["y"], s=areas, color=BLUE, alpha=0.35, lw=0)
    order.scatter(*fixations[["x", "y"]].iloc[0], color=ORANGE, marker="D", s=20, zorder=3)

    font_size = 0.9 * em * inches_per_pixel * POINTS_PER_INCH
    titles = {heat: "Fixations weighted by duration", order: "Scanpath, from the diamond on"}
    for axes, title in titles.items():
        for word in words.itertuples():
            centre = ((word.left + word.right) / 2, (word.top + word.bottom) / 2)
            axes.text(*centre, word.word, ha="center", va="center", fontsize=font_size)
        axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal", title=title)
        axes.set_axis_off()
    return figure


def excerpt_scanpath(experiment: Experiment) -> Scanpath | None:
    """Return the scanpath that the study's `excerpt` names, or None if there are no coordinates."""
    fixations = experiment.fixations
    data = experiment.data.located(experiment.study.folder)
    if data.scanpaths:
        reader = FileReader(data.without_rules)
        export = reader.read_files(data.scanpaths)["data"]
        if export.kind != "fixations":
            raise GazeError(
                f"data.scanpaths must name fixation reports, not {export.kind}. "
                "List fixation reports there, or remove the key."
            )
        fixations = in_time_order(of_one_eye(export.table, Log()))
    if fixations is None or experiment.readings is None:
        return None
    return pick_scanpath(fixations, experiment.readings, experiment.study.excerpt)


def pick_scanpath(
    fixations: pd.DataFrame, readings: pd.DataFrame, excerpt: Excerpt
) -> Scanpath | None:
    """Return the scanpath of the first trial that matches the excerpt's reader and trial.

    If the excerpt names neither, the first trial is used. The result is None if the data has no
    coordinates.
    """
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
                    f"The excerpt names {name} {wanted!r}, which has no fixations to draw. "
                    "Choose another under `excerpt` in the study file."
                )
    if trials.empty:
        return None
    first = trials.head(1)
    reader, trial = first.iloc[0]
    return Scanpath(reader, trial, fixations.merge(first), words.merge(first))


def _wrap(words: pd.Series, values: pd.Series, line: float) -> list[_Box]:
    boxes = []
    left = 0.0
    for word, value in zip(words, values, strict=True):
        width = 0.6 + sum(2 if east_asian_width(letter) in "WFA" else 1.15 for letter in word)
        if left + width > LINE_WIDTH:
            left = 0
            line += 1
        boxes.append(_Box(left, line, width, word, value))
        left += width
    return boxes


def _width_in_ems(word: str) -> float:
    return sum(1 if east_asian_width(letter) in "WF" else 0.6 for letter in word) or 1


def _draw_heat(
    axes: Axes, fixations: pd.DataFrame, bounds: tuple[float, float, float, float], cell: float
) -> None:
    left, right, bottom, top = bounds
    rows = np.arange(top, bottom + cell, cell)
    columns = np.arange(left, right + cell, cell)
    weights = fixations["duration"]
    dwell, _, _ = np.histogram2d(fixations["y"], fixations["x"], [rows, columns], weights=weights)
    extent = (left, columns[-1], rows[-1], top)
    blurred = gaussian_filter(dwell, 3.5)
    axes.imshow(blurred, extent=extent, cmap="Oranges", alpha=0.75, interpolation="bilinear")
