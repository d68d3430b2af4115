"""Figures of durations around punctuation, and of group differences with and without those words."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from analysis.labels import value_label
from analysis.report.style import BLUE, GREY, Panels, colour
from analysis.stats.punctuation import PLACES


def around_marks(means: pd.DataFrame, by: Sequence[str]) -> Figure:
    places = [place for place in PLACES if place in set(means["place"])]
    groups = list(means["group"].unique())
    panels = Panels(means, [*by, "measure"], height=0.33 * len(places) + 0.7, sharey=True)
    for axes, rows in panels:
        for group, own in rows.groupby("group", sort=False):
            number = groups.index(group)
            heights = own["place"].map(places.index) + 0.4 * (number + 0.5) / len(groups) - 0.2
            marker = "osD^v"[number % 5]
            axes.errorbar(
                own["mean"],
                heights,
                xerr=own["high"] - own["mean"],
                fmt=marker,
                ms=4,
                color=colour(number),
                label=group,
            )
        axes.set_yticks(range(len(places)), [place.capitalize() for place in places])
        axes.set_ylim(len(places) - 0.5, -0.5)
    return panels.finish("Mean for an average word (ms, if a duration)")


def with_and_without(
    tests: pd.DataFrame, panels_by: Sequence[str], rows_by: Sequence[str] = ("test",)
) -> Figure:
    """Each difference with all words, above the same without the words beside a mark."""
    several = tests["contrast"].nunique() > 1
    labels = [
        ", ".join(value_label(name, row[name]) for name in rows_by)
        for row in tests.to_dict("records")
    ]
    names = list(dict.fromkeys(labels))
    keys = ["contrast", *panels_by] if several else list(panels_by)
    panels = Panels(tests.assign(label=labels), keys, height=0.33 * len(names) + 0.7, sharey=True)
    series = [
        ("", -0.15, "o", GREY, "All words"),
        ("_no_marks", 0.15, "D", BLUE, "Without words beside punctuation"),
    ]
    for axes, rows in panels:
        axes.axvline(0, color="black", lw=0.6)
        for suffix, offset, marker, shade, label in series:
            estimate = rows[f"estimate{suffix}"]
            heights = rows["label"].map(names.index) + offset
            margin = rows[f"high{suffix}"] - estimate
            axes.errorbar(
                estimate, heights, xerr=margin, fmt=marker, ms=4, color=shade, label=label
            )
        axes.set_yticks(range(len(names)), names)
        axes.set_ylim(len(names) - 0.5, -0.5)
    return panels.finish(
        f"{'Difference' if several else tests['contrast'].iloc[0]} in log(1 + mean)"
    )
