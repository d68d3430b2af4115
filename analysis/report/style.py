"""The look that all figures share. Nothing here applies until it is asked for."""

from functools import cache

import matplotlib
import seaborn as sns
from matplotlib import font_manager

from analysis.report.fonts import CJK_FAMILY, CJK_FILE

# Okabe and Ito's colours, which stay apart under colour blindness.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
BLUE, ORANGE = PALETTE[:2]
GREY = "#7A828C"


def use_style() -> None:
    """Make ours the style of every later figure."""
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
    """Draw Chinese characters in every later figure, whatever fonts the machine has."""
    _register_font()
    matplotlib.rcParams["font.family"] = ["DejaVu Sans", CJK_FAMILY]


@cache
def _register_font() -> None:
    font_manager.fontManager.addfont(CJK_FILE)
