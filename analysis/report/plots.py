"""Set the style of all figures, and draw grids of panels and estimates with their intervals."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import cycle
from math import ceil
from textwrap import fill
from typing import Any

import matplotlib
import pandas as pd
import seaborn as sns
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.core.frames import ALPHA, split
from analysis.effects.power import ENOUGH
from analysis.report.fonts import CJK_FAMILY, CJK_FILE
from analysis.report.labels import heading, row_label, telling, units_of, value_label

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
BLUE, ORANGE = PALETTE[:2]
GREY = "#7A828C"

WIDTH = 9.5
TITLE_WIDTH = 32  # In characters.
UNIT = "[unit]"  # In an axis label, this stands for the unit of each panel.
SIGNIFICANT = "p < .05"
NOT_SIGNIFICANT = "p ≥ .05"
ALL_WORDS = "All words"
AWAY_FROM_MARKS = "Without words next to punctuation"
# A series with one of these names has the same colour and marker in every figure.
LOOKS = {
    SIGNIFICANT: (ORANGE, "D"),
    NOT_SIGNIFICANT: (GREY, "o"),
    "Helps": (ORANGE, "D"),
    "Not shown to help": (GREY, "o"),
    AWAY_FROM_MARKS: (BLUE, "D"),
    ALL_WORDS: (GREY, "o"),
}


def use_style() -> None:
    """Apply the package's style to all figures that are made from now on."""
    settings = {
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "text.parse_math": False,
        "savefig.bbox": "tight",
    }
    sns.set_theme(context="paper", style="ticks", palette=PALETTE, font_scale=1.1, rc=settings)
    use_chinese_font()


def use_chinese_font() -> None:
    """Let all later figures draw Chinese characters, whichever fonts are installed."""
    _register_font()
    matplotlib.rcParams["font.family"] = ["DejaVu Sans", CJK_FAMILY]


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """Return an empty figure. Pyplot does not track it, so a notebook does not show it twice."""
    return Figure(figsize=(width, height), layout="constrained")


class Panels:
    """A figure with a titled panel for each combination of the columns in `by`.

    Iterating yields each panel's axes and rows. If the data has several values in a `contrast`
    column, each contrast also gets its own panels.
    """

    def __init__(
        self, data: pd.DataFrame, by: Sequence[str], height: float = 2.7, **sharing: Any
    ) -> None:
        if "contrast" in data and data["contrast"].nunique() > 1:
            by = ["contrast", *by]
        self.parts = list(split(data, by))
        self.titled_by = telling(data, by)
        across = data[by[-1]].nunique() if by else 1
        columns = 2 if across == 4 else min(across, 3)
        rows = ceil(len(self.parts) / columns)
        self.figure = new_figure(height * rows + 0.5, WIDTH if columns > 1 else 6.5)
        self.axes = self.figure.subplots(rows, columns, squeeze=False, **sharing).ravel()
        for unused in self.axes[len(self.parts) :]:
            unused.set_visible(False)

    def __iter__(self) -> Iterator[tuple[Axes, pd.DataFrame]]:
        for axes, (labels, rows) in zip(self.axes, self.parts, strict=False):
            axes.set_title(fill(row_label(labels, self.titled_by), TITLE_WIDTH))
            yield axes, rows

    def finish(self, x: str, y: str = "", hue: str = "") -> Figure:
        """Return the figure, with one legend and one label per axis shared by all panels.

        `hue` is the legend's title. If a label contains `UNIT` and the panels have different units,
        each panel gets its own label.
        """
        entries: dict[str, Any] = {}
        for axes in self.axes:
            handles, labels = axes.get_legend_handles_labels()
            entries |= dict(zip(labels, handles, strict=True))
            axes.set(xlabel="", ylabel="")
            if legend := axes.get_legend():
                legend.remove()
        self.figure.supxlabel(self._shared(x, "xlabel"), fontsize="medium")
        self.figure.supylabel(self._shared(y, "ylabel"), fontsize="medium")
        if entries:
            widest = max(map(len, entries)) + 8  # In characters, including the marker.
            columns = max(int(12 * self.figure.get_figwidth() / widest), 1)
            handles = list(entries.values())
            self.figure.legend(
                handles, list(entries), title=hue, loc="outside upper center", ncols=columns
            )
        return self.figure

    def _shared(self, label: str, axis: str) -> str:
        """Return the shared axis label. If the units differ, label each panel and return ""."""
        if UNIT not in label:
            return label
        units = [rows["unit"] if "unit" in rows else units_of(rows) for _, rows in self.parts]
        labels = [label.replace(UNIT, unit.iloc[0]) for unit in units]
        if len(set(labels)) == 1:
            return labels[0]
        for axes, own in zip(self.axes, labels, strict=False):
            axes.set(**{axis: own})
        return ""


def significance(p: pd.Series) -> pd.Series:
    """Return a label for each p-value that says whether it is significant, for use as a `hue`."""
    return (p < ALPHA).map({True: SIGNIFICANT, False: NOT_SIGNIFICANT})


def contrast_axis(table: pd.DataFrame) -> str:
    """Return the label for an axis that shows differences between groups."""
    contrasts = table["contrast"].unique()
    return f"{contrasts[0] if len(contrasts) == 1 else 'Difference'} in log(1 + mean)"


def one_row_each_way(tests: pd.DataFrame) -> pd.DataFrame:
    """Reshape the result of `with_and_without_marks` to two rows for each test.

    One row has the estimate for all words, and the other has the estimate without the words next to
    punctuation. The column `words` says which is which.
    """
    away = {name: tests[f"{name}_no_marks"] for name in ("estimate", "low", "high")}
    both = [tests.assign(words=ALL_WORDS), tests.assign(**away, words=AWAY_FROM_MARKS)]
    return pd.concat(both, ignore_index=True)


def intervals(
    data: pd.DataFrame,
    *,
    x: str,
    y: str,
    hue: str | pd.Series,
    panels: Sequence[str],
    axis: str,
    low: str = "low",
    high: str = "high",
    zero: bool = True,
    y_title: str = "",
    hue_title: str = "",
) -> Figure:
    """Return a figure with the estimate `x` and its interval for each level of `y`.

    `hue` is a column name or a series of labels. Series that share a level are drawn one under the
    other. If `zero` is true, a vertical line marks zero.
    """
    data = data.assign(
        series=data[hue] if isinstance(hue, str) else hue,
        level=[value_label(y, value) for value in data[y]],
    )
    levels = list(data["level"].unique())
    names = list(data["series"].unique())
    shares_levels = data.duplicated([*data.filter(["contrast"]), *panels, "level"]).any()
    step = 0.6 / len(names) if shares_levels else 0
    looks = _looks(names) | LOOKS

    ticks = [level.replace(" × ", "\n× ") for level in levels]
    lines = max(tick.count("\n") + 1 for tick in ticks)
    row_height = max(
        0.32 if shares_levels else 0.22, 0.18 * lines, 0.13 * len(names) * shares_levels
    )
    grid = Panels(data, panels, height=row_height * len(levels) + 0.8, sharey=True)
    for axes, rows in grid:
        if zero:
            axes.axvline(0, color="black", lw=0.6)
        for name, series in rows.groupby("series", sort=False):
            offset = step * (names.index(name) - (len(names) - 1) / 2)
            heights = series["level"].map(levels.index) + offset
            margins = [series[x] - series[low], series[high] - series[x]]
            colour, marker = looks[name]
            axes.errorbar(
                series[x], heights, xerr=margins, fmt=marker, ms=4, color=colour, label=name
            )
        axes.set_yticks(range(len(levels)), ticks)
        axes.set_ylim(len(levels) - 0.4, -0.6)
    return grid.finish(axis, y_title, hue_title)


def profile(
    data: pd.DataFrame, *, x: str, y: str, hue: str, panels: Sequence[str], hue_title: str = ""
) -> Figure:
    """Return a figure of the means `y` over the levels of `x`, with a line for each `hue`.

    The error bars run from the column `low` to the column `high`.
    """
    levels = list(data[x].unique())
    names = list(data[hue].unique())
    looks = _looks(names)
    grid = Panels(data, panels)
    for axes, rows in grid:
        for name, series in rows.groupby(hue, sort=False):
            offset = 0.3 * (names.index(name) - (len(names) - 1) / 2) / len(names)
            places = series[x].map(levels.index) + offset
            margins = [series[y] - series["low"], series["high"] - series[y]]
            colour, marker = looks[name]
            axes.errorbar(places, series[y], margins, marker=marker, ms=4, color=colour, label=name)
        axes.set_xticks(range(len(levels)), levels)
        axes.set_xlim(-0.5, len(levels) - 0.5)
    return grid.finish(heading(x), f"Mean ({UNIT})", hue_title)


def power_curves(table: pd.DataFrame, panels: Sequence[str]) -> Figure:
    """Return a figure of power over `participant`, with a line for each number under `item`."""
    items = table["item"].map("{:,} items".format) if "item" in table else "Power"
    table = table.assign(series=items)
    looks = _looks(list(table["series"].unique()))
    grid = Panels(table, panels, height=3.2, sharey=True)
    for axes, rows in grid:
        axes.axhline(100 * ENOUGH, color=GREY, lw=0.8, ls="--")
        for name, line in rows.groupby("series", sort=False):
            power, low, high = (100 * line[column] for column in ("power", "low", "high"))
            colour, marker = looks[name]
            margins = [power - low, high - power]
            axes.errorbar(
                line["participant"], power, margins, marker=marker, ms=4, color=colour, label=name
            )
        axes.set(ylim=(0, 102), xticks=rows["participant"].unique())
    return grid.finish("Readers", "Power (%)")


@cache
def _register_font() -> None:
    font_manager.fontManager.addfont(CJK_FILE)


def _looks(names: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Return a colour and a marker for each series."""
    return dict(zip(names, zip(cycle(PALETTE), cycle("osD^v")), strict=False))
