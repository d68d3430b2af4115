"""Figures of how estimates vary: over models, along the text, over position, and with the number of readers."""

from collections.abc import Sequence
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis.labels import heading, row_label, value_label
from analysis.report.style import BLUE, GREY, ORANGE, Panels, colour, new_figure
from analysis.stats.frames import ALPHA, split
from analysis.stats.specifications import CHOICES


def specifications(
    curve: pd.DataFrame, by: Sequence[str], published: pd.DataFrame | None = None
) -> Figure:
    """Each panel's estimates in order of size, above the choices that gave them."""
    panels = list(split(curve.dropna(subset="estimate"), _keys(curve, by)))
    options = [
        (name, value)
        for name in CHOICES
        if curve[name].nunique() > 1
        for value in curve[name].unique()
    ]
    columns = min(curve["measure"].nunique(), 3)
    lines = ceil(len(panels) / columns)
    figure = new_figure(4.1 * lines + 0.4)
    grid = figure.subplots(2 * lines, columns, squeeze=False, height_ratios=[1.2, 1] * lines)
    for number, (labels, rows) in enumerate(panels):
        above, below = grid[2 * (number // columns) :, number % columns][:2]
        rows = rows.sort_values("estimate", ignore_index=True)
        shades = np.where(rows["p"] < ALPHA, ORANGE, GREY)
        above.axhline(0, color="black", lw=0.6)
        above.vlines(rows.index, rows["low"], rows["high"], colors=shades, lw=1, alpha=0.6)
        above.scatter(rows.index, rows["estimate"], c=shades, s=7)
        printed = [] if published is None else published.merge(pd.DataFrame([labels])).itertuples()
        for row in printed:
            name = f"Published, {'with' if row.with_length else 'without'} length"
            above.axhline(
                float(row.estimate),
                color=BLUE,
                lw=1,
                ls="-" if row.with_length else ":",
                label=name,
            )
        for height, (name, value) in enumerate(options):
            chosen = rows.index[rows[name] == value]
            below.scatter(chosen, [height] * len(chosen), c=shades[chosen], s=9, marker="s", lw=0)
        names = [f"{heading(name)}: {value_label(name, value)}" for name, value in options]
        below.set_yticks(
            range(len(options)), [""] * len(options) if number % columns else names, fontsize=8
        )
        below.set(xticks=[], ylim=(len(options), -1))
        above.set(xticks=[], title=row_label(labels, list(labels)))
    for unused in grid.T[len(panels) % columns or columns :, -2:].ravel():
        unused.set_visible(False)
    for axes in grid[::2, 0]:
        axes.set_ylabel("Difference in log duration")
    grid[0, 0].plot([], [], "o", color=ORANGE, label="p < .05")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def along_text(stretches: pd.DataFrame, by: Sequence[str]) -> Figure:
    panels = Panels(stretches, _keys(stretches, by), height=2.3, sharex=True)
    for axes, rows in panels:
        axes.axhline(0, color="black", lw=0.6)
        margins = [rows["estimate"] - rows["low"], rows["high"] - rows["estimate"]]
        axes.errorbar(rows["part"], rows["estimate"], yerr=margins, fmt="o-", ms=4, color=BLUE)
        axes.set_xticks(rows["part"])
    return panels.finish("Stretch of the text, from first to last", _contrast(stretches))


def curve_difference(band: pd.DataFrame, by: Sequence[str]) -> Figure:
    panels = Panels(band, _keys(band, by), height=2.3, sharex=True)
    for axes, rows in panels:
        axes.axhline(0, color="black", lw=0.6)
        axes.plot(rows["position"], rows["difference"], color=BLUE)
        axes.fill_between(rows["position"], rows["low"], rows["high"], color=BLUE, alpha=0.2, lw=0)
    return panels.finish("Relative position in the sentence", _contrast(band))


def error_and_power(rates: pd.DataFrame, power: pd.DataFrame) -> Figure:
    figure = new_figure(3.8)
    left, right = figure.subplots(1, 2, sharey=True)
    lines = [
        (
            left,
            [
                (f"{key['model']}, {key['words']:,} words", own)
                for key, own in split(rates, ["model", "words"])
            ],
        ),
        (right, [(f"true effect {key['effect']:g}", own) for key, own in split(power, "effect")]),
    ]
    for (axes, series), value, goal in zip(lines, ["rate", "power"], [ALPHA, 0.8], strict=True):
        for number, (name, rows) in enumerate(series):
            axes.plot(
                rows["readers"],
                rows[value],
                marker="osD^v"[number % 5],
                color=colour(number),
                label=name,
            )
        axes.axhline(goal, color=GREY, lw=0.8, ls="--")
        axes.set(xscale="log", xlabel="Readers per group", ylim=(0, 1.02))
        axes.set_xticks(power["readers"].unique(), power["readers"].unique())
        axes.minorticks_off()
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17))
    left.set(title="No true effect: false positives", ylabel="Share of experiments with p < .05")
    right.set(title="Power of the mixed model")
    return figure


def _keys(table: pd.DataFrame, by: Sequence[str]) -> list[str]:
    return [*["contrast"] * (table["contrast"].nunique() > 1), *by, "measure"]


def _contrast(table: pd.DataFrame) -> str:
    return (
        f"{table['contrast'].iloc[0] if table['contrast'].nunique() == 1 else 'Difference'} (log)"
    )
