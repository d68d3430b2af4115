"""Figures of surprisal's effect on reading, and of what predicts ratings."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

from analysis.labels import heading, measure_label
from analysis.report.style import BLUE, GREY, ORANGE, Panels, colour, new_figure

MARKERS = "osD^vP"


def power_by_perplexity(power: pd.DataFrame) -> Figure:
    models = list(power["model"].unique())
    panels = Panels(power, ["group"], height=2.3 if power["group"].nunique() > 3 else 3.6)
    for axes, rows in panels:
        axes.axhline(0, color="black", lw=0.6)
        for row in rows.itertuples():
            number = models.index(row.model)
            axes.plot(
                row.perplexity,
                row.delta_loglik,
                MARKERS[number % 6],
                color=colour(number),
                label=row.model,
            )
        axes.set_xscale("log")
        axes.set_xticks(
            ticks := [float(f"{end:.2g}") for end in rows["perplexity"].agg(["min", "max"])]
        )
        axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
        axes.set_xlim(0.8 * ticks[0], 1.25 * ticks[1])
    return panels.finish("Perplexity per word (log scale)", "Gain in log-likelihood per word")


def profiles(profile: pd.DataFrame, measure: str) -> Figure:
    panels = Panels(profile, ["group"], height=2.2, sharey=True)
    for axes, rows in panels:
        for name, own in rows.groupby("variable"):
            shade, width, label = (
                (ORANGE, 2, measure_label(measure)) if name == measure else (BLUE, 0.8, "Surprisal")
            )
            axes.plot(own["part"], own["relative"], color=shade, lw=width, label=label)
        axes.set_xticks(range(1, 6))
    return panels.finish("Fifth of the sentence", "Mean, relative to the whole")


def shapes(curves: pd.DataFrame) -> Figure:
    panels = Panels(curves, ["group"], height=2.3 if curves["group"].nunique() > 3 else 3.2)
    for axes, rows in panels:
        axes.fill_between(rows["surprisal"], rows["low"], rows["high"], color=BLUE, alpha=0.2, lw=0)
        axes.plot(rows["surprisal"], rows["effect"], color=BLUE, label="Spline")
        axes.plot(rows["surprisal"], rows["line"], "--", color=ORANGE, label="Straight line")
    return panels.finish(
        "Surprisal (bits)", f"Effect on {measure_label(curves['measure'].iloc[0])}"
    )


def importances(table: pd.DataFrame) -> Figure:
    table = table.sort_values("importance", ignore_index=True)
    figure = new_figure(0.22 * len(table) + 1, 7)
    axes = figure.subplots()
    for kind, own in table.groupby("kind"):
        axes.barh(
            own.index,
            own["importance"],
            color=ORANGE if kind == "gaze" else GREY,
            label=kind.capitalize(),
        )
    axes.axvline(0, color="black", lw=0.6)
    axes.set_yticks(table.index, [heading(name) for name in table["feature"]])
    axes.set(
        xlabel="Rise in held-out RMSE when the feature is shuffled", ylim=(-0.7, len(table) - 0.3)
    )
    axes.legend(loc="lower right")
    return figure
