"""Figures of single readers' data and of the models fitted to it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter
from scipy.ndimage import gaussian_filter

from analysis.labels import row_label
from analysis.reading.scanpaths import Scanpath
from analysis.report.style import BLUE, GREY, ORANGE, WIDTH, Panels, colour, new_figure
from analysis.stats.frames import ALPHA, split


def distributions(readings: pd.DataFrame, measures: Sequence[str]) -> Figure:
    values = readings[list(measures)].melt(var_name="measure").query("value > 0")
    panels = Panels(values, ["measure"], height=2.3)
    for axes, rows in panels:
        axes.hist(
            rows["value"],
            np.geomspace(0.95 * rows["value"].min(), 1.05 * rows["value"].max(), 40).tolist(),
            color=BLUE,
            lw=0,
        )
        axes.set_xscale("log")
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 3)), major_formatter=ScalarFormatter())
        axes.xaxis.set_minor_formatter(NullFormatter())
    return panels.finish("Milliseconds or count, on a log scale", "Readings")


def scanpath(path: Scanpath) -> Figure:
    """The text as it lay on the screen, once under a heatmap and once under the fixations in order."""
    words, fixations = path.words, path.fixations
    line = (words["bottom"] - words["top"]).median()
    left, right = words["left"].min() - line / 2, words["right"].max() + line / 2
    top, bottom = words["top"].min() - line / 2, words["bottom"].max() + line / 2
    points = 72 * min(WIDTH / (right - left), 5.5 / (bottom - top))  # Per pixel of the screen.
    figure = new_figure(2 * (bottom - top) * points / 72 + 0.9)
    heat, order = figure.subplots(2)
    letters = words["word"].map(
        lambda word: sum(1 if ord(char) > 0x2E7F else 0.6 for char in word) or 1
    )
    em = min(((words["right"] - words["left"]) / letters).quantile(0.2), 0.7 * line)
    edges = [np.arange(low, high + em / 4, em / 4) for low, high in [(top, bottom), (left, right)]]
    dwell, _, _ = np.histogram2d(
        fixations["y"], fixations["x"], edges, weights=fixations["duration"]
    )
    extent = (left, edges[1][-1], edges[0][-1], top)
    heat.imshow(
        gaussian_filter(dwell, 3.5),
        extent=extent,
        cmap="Oranges",
        alpha=0.75,
        interpolation="bilinear",
    )
    order.plot(fixations["x"], fixations["y"], color=BLUE, lw=0.5, alpha=0.6)
    order.scatter(
        fixations["x"], fixations["y"], s=fixations["duration"] / 3, color=BLUE, alpha=0.35, lw=0
    )
    order.scatter(*fixations[["x", "y"]].iloc[0], color=ORANGE, marker="D", s=20, zorder=3)
    for axes, title in [
        (heat, "Fixations weighted by duration"),
        (order, "Scanpath, from the diamond on"),
    ]:
        for word in words.itertuples():
            centre = ((word.left + word.right) / 2, (word.top + word.bottom) / 2)
            axes.text(*centre, word.word, ha="center", va="center", fontsize=0.9 * em * points)
        axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal", title=title)
        axes.set_axis_off()
    return figure


def means(cells: pd.DataFrame, factors: Sequence[str], by: Sequence[str]) -> Figure:
    first, *others = factors
    names = list(cells[first].unique())
    panels = Panels(cells, [*by, "measure"], height=2.4)
    for axes, rows in panels:
        for number, (labels, own) in enumerate(split(rows, others)):
            style = "osD^v"[number % 5] + ("-" if others else "")
            name = ", ".join(f"{factor} {level}" for factor, level in labels.items())
            x = np.array([names.index(level) for level in own[first]]) + 0.06 * number
            axes.errorbar(x, own["mean"], own["se"], fmt=style, color=colour(number), label=name)
        axes.set_xticks(range(len(names)), names)
        axes.set_xlim(-0.4, len(names) - 0.5)
    return panels.finish(first, "Mean (ms, count or share)")


def estimates(effects: pd.DataFrame, by: Sequence[str]) -> Figure:
    names = list(effects["effect"].unique())[::-1]
    panels = Panels(effects, [*by, "measure"], height=0.3 * len(names) + 0.9, sharey=True)
    for axes, rows in panels:
        axes.axvline(0, color="black", lw=0.6)
        for is_significant, own in rows.groupby(rows["p"] < ALPHA):
            shade, marker, label = (
                (ORANGE, "D", "p < .05") if is_significant else (GREY, "o", "p ≥ .05")
            )
            heights, margin = own["effect"].map(names.index), own["high"] - own["estimate"]
            axes.errorbar(
                own["estimate"], heights, xerr=margin, fmt=marker, ms=4, color=shade, label=label
            )
        axes.set_yticks(range(len(names)), [name.replace(" × ", "\n× ") for name in names])
        axes.set_ylim(-0.6, len(names) - 0.4)
    return panels.finish("Effect on the log of the measure, or on its log odds")


def residuals(sample: pd.DataFrame, by: Sequence[str]) -> Figure:
    models = list(split(sample, [*by, "measure"]))
    figure = new_figure(2 * len(models) + 0.5, 8)
    grid = figure.subplots(len(models), 2, squeeze=False)
    for (left, right), (labels, rows) in zip(grid, models, strict=True):
        left.axhline(0, color="black", lw=0.6)
        right.axline((0, 0), slope=1, color="black", lw=0.6)
        for axes, x in [(left, "fitted"), (right, "quantile")]:
            axes.scatter(
                rows[x], rows["residual"], s=4, color=BLUE, alpha=0.4, lw=0, rasterized=True
            )
        left.set(title=row_label(labels, list(labels)), ylabel="Residual (SDs)")
    grid[-1, 0].set_xlabel("Fitted log value")
    grid[-1, 1].set_xlabel("Normal quantile")
    return figure
