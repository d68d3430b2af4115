"""Figures of word means: the text itself, word classes and position."""

from collections.abc import Sequence
from unicodedata import east_asian_width

import pandas as pd
import seaborn as sns
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from analysis.labels import measure_label, row_label
from analysis.report.style import GREY, ORANGE, Panels, colour, new_figure
from analysis.stats.frames import ALPHA, split

LINE_WIDTH = 80  # In Latin letters; a Chinese character takes two.


def shaded_text(words: pd.DataFrame, measure: str, by: Sequence[str]) -> Figure:
    """The words as running text, each on the colour of its mean; one block for each level of `by`."""
    placed, titles, line = [], [], 0.0
    for labels, rows in split(words, by):
        titles.append((line, row_label(labels, list(labels))))
        x, line = 0.0, line + 0.8
        for word, value in zip(rows["word"], rows[measure], strict=True):
            width = 0.6 + sum(2 if east_asian_width(char) in "WFA" else 1.15 for char in word)
            if x + width > LINE_WIDTH:
                x, line = 0, line + 1
            placed.append((x, line, width, word, value))
            x += width
        line += 1.2
    figure = new_figure(0.36 * line + 0.8)
    axes = figure.subplots()
    darkest = words[measure].quantile(0.97)
    shades = ScalarMappable(Normalize(0, darkest), colormaps["Blues"])
    for x, y, width, word, value in placed:
        shade = shades.to_rgba(value)
        axes.add_patch(
            Rectangle((x, y - 0.42), width - 0.2, 0.84, facecolor=shade, edgecolor=GREY, lw=0.3)
        )
        ink = "white" if value > 0.6 * darkest else "black"
        axes.text(x + width / 2 - 0.1, y, word, ha="center", va="center", color=ink, fontsize=13)
    for y, title in titles:
        axes.text(0, y, title, va="center", fontsize=11)
    axes.set(xlim=(-0.2, LINE_WIDTH), ylim=(line - 0.6, -0.5))
    axes.set_axis_off()
    figure.colorbar(
        shades,
        ax=axes,
        location="bottom",
        shrink=0.4,
        extend="max",
        label=f"Mean {measure_label(measure)}",
    )
    return figure


def length_by_pos(counts: pd.DataFrame, by: Sequence[str]) -> Figure:
    classes = counts.groupby("pos")["n"].sum().sort_values().index
    lengths = sorted(counts["length"].unique())
    panels = Panels(counts, by, height=0.25 * len(classes) + 0.6, sharex=True, sharey=True)
    for axes, rows in panels:
        table = (
            rows.pivot_table("n", "pos", "length").reindex(index=classes, columns=lengths).fillna(0)
        )
        starts = table.cumsum(axis="columns") - table
        for length, shade in zip(lengths, sns.color_palette("viridis", len(lengths)), strict=True):
            label = f"Length {length:g}{' or more' if length == lengths[-1] else ''}"
            axes.barh(classes, table[length], left=starts[length], color=shade, label=label, lw=0)
    return panels.finish("Words")


def cubic(
    curves: pd.DataFrame, apart: pd.DataFrame, by: Sequence[str], group: Sequence[str]
) -> Figure:
    keys = [*by, "measure"]
    panels = Panels(curves, keys, sharex=True)
    for axes, rows in panels:
        for number, (labels, curve) in enumerate(split(rows, group)):
            name, dashes = row_label(labels, list(labels)), ["-", "--", ":", "-."][number % 4]
            axes.plot(curve["position"], curve["fit"], dashes, color=colour(number), label=name)
            axes.fill_between(
                curve["position"],
                curve["low"],
                curve["high"],
                color=colour(number),
                alpha=0.2,
                lw=0,
            )
        for span in apart.merge(rows[keys].head(1)).itertuples() if len(apart) else ():
            axes.axvspan(
                span.start - 0.005,
                span.end + 0.005,
                color=GREY,
                alpha=0.18,
                lw=0,
                label="Bands apart",
            )
    return panels.finish("Relative position in the sentence", "log(1 + mean)")


def differences_by_pos(
    contrasts: pd.DataFrame, by: Sequence[str], value: str = "difference"
) -> Figure:
    several = contrasts["contrast"].nunique() > 1
    classes = sorted(contrasts["pos"].unique(), reverse=True)
    keys = ["contrast"] * several + [*by, "measure"]
    panels = Panels(contrasts, keys, height=0.2 * len(classes) + 0.7, sharey=True)
    for axes, rows in panels:
        axes.axvline(0, color="black", lw=0.6)
        for is_significant, shown in rows.groupby(rows["p"] < ALPHA):
            shade, marker, label = (
                (ORANGE, "D", "p < .05") if is_significant else (GREY, "o", "p ≥ .05")
            )
            margins = [shown[value] - shown["low"], shown["high"] - shown[value]]
            heights = shown["pos"].map(classes.index)
            axes.errorbar(
                shown[value], heights, xerr=margins, fmt=marker, ms=3.5, color=shade, label=label
            )
        axes.set_yticks(range(len(classes)), classes)
    contrast = "Difference" if several else contrasts["contrast"].iloc[0]
    return panels.finish(f"{contrast} in log(1 + mean)")
