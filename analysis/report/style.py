"""The look that all figures share, and their grids of panels."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import matplotlib
import pandas as pd
import seaborn as sns
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.labels import row_label
from analysis.report.fonts import CJK_FAMILY, CJK_FILE
from analysis.stats.frames import split

# Okabe and Ito's colours, which stay apart under colour blindness.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
BLUE, ORANGE = PALETTE[:2]
GREY = "#7A828C"
WIDTH = 9.5

font_manager.fontManager.addfont(CJK_FILE)
sns.set_theme(
    context="paper",
    style="ticks",
    palette=PALETTE,
    font_scale=1.1,
    rc={
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "text.parse_math": False,
        "savefig.bbox": "tight",
    },
)
matplotlib.rcParams["font.family"] = ["DejaVu Sans", CJK_FAMILY]


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def colour(number: int) -> str:
    return PALETTE[number % len(PALETTE)]


class Panels:
    """A figure with a titled panel for each combination of `by`. Iterate for each panel's axes and rows."""

    def __init__(
        self, data: pd.DataFrame, by: Sequence[str], height: float = 2.7, **sharing: Any
    ) -> None:
        self.parts = list(split(data, by))
        across = data[by[-1]].nunique() if by else 1
        columns = min(across, 3) if across != 4 else 2
        rows = ceil(len(self.parts) / columns)
        self.figure = new_figure(height * rows + 0.5, WIDTH if columns > 1 else 6.5)
        self.axes = self.figure.subplots(rows, columns, squeeze=False, **sharing).ravel()
        for unused in self.axes[len(self.parts) :]:
            unused.set_visible(False)

    def __iter__(self) -> Iterator[tuple[Axes, pd.DataFrame]]:
        for axes, (labels, rows) in zip(self.axes, self.parts, strict=False):
            axes.set_title(row_label(labels, list(labels)))
            yield axes, rows

    def finish(self, x: str, y: str = "") -> Figure:
        """Label the shared axes, and put one legend above the panels."""
        self.figure.supxlabel(x, fontsize="medium")
        self.figure.supylabel(y, fontsize="medium")
        entries = {
            label: handle
            for axes in self.axes
            for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        if entries:
            self.figure.legend(
                entries.values(), entries, loc="outside upper center", ncols=min(len(entries), 5)
            )
        return self.figure
