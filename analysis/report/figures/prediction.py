"""Figures of prediction error, and of the usefulness of features."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from analysis.labels import row_label
from analysis.report.style import BLUE, GREY, ORANGE, Panels, colour, new_figure
from analysis.schema import FEATURES

TARGET = ["group", "measure"]


def errors_by_split(
    errors: pd.DataFrame, model: str = "regressor", axis: str = "MAE (ms)"
) -> Figure:
    names = list(errors[model].unique())
    panels = Panels(errors, TARGET, height=0.24 * len(names) + 0.9, sharey=True)
    for axes, rows in panels:
        for number, (split, own) in enumerate(rows.groupby("split", sort=False)):
            heights = own[model].map(names.index) + 0.25 * (
                number - (rows["split"].nunique() - 1) / 2
            )
            margins = [own["mae"] - own["low"], own["high"] - own["mae"]]
            marker, shade = "osD"[number], colour(number)
            axes.errorbar(
                own["mae"],
                heights,
                xerr=margins,
                fmt=marker,
                ms=3.5,
                color=shade,
                label=f"Folds of {split}",
            )
        axes.set_yticks(range(len(names)), names)
        axes.set_ylim(len(names) - 0.4, -0.6)
    return panels.finish(axis)


def ablation_intervals(ablation: pd.DataFrame) -> Figure:
    names = list(ablation["feature"].unique())[::-1]
    panels = Panels(ablation, TARGET, height=0.2 * len(names) + 0.8, sharey=True)
    for axes, rows in panels:
        axes.axvline(0, color="black", lw=0.6)
        for helps, own in rows.groupby(rows["low"] > 0):
            shade, marker, label = (
                (ORANGE, "D", "Helps") if helps else (GREY, "o", "Not shown to help")
            )
            margins = [own["increase"] - own["low"], own["high"] - own["increase"]]
            heights = own["feature"].map(names.index)
            axes.errorbar(
                own["increase"], heights, xerr=margins, fmt=marker, ms=3.5, color=shade, label=label
            )
        axes.set_yticks(range(len(names)), [FEATURES[name] for name in names])
    return panels.finish("Increase in MAE (ms) without the feature")


def ablation_heatmap(ablation: pd.DataFrame) -> Figure:
    names = ablation.apply(row_label, axis="columns", columns=["group", "measure"])
    table = ablation.assign(target=names).pivot_table("increase", "target", "feature", sort=False)
    figure = new_figure(0.42 * len(table) + 1.5)
    axes = figure.subplots()
    limit = np.abs(table).max(axis=None)
    shades = sns.blend_palette([ORANGE, "white", BLUE], as_cmap=True)
    legend = {"label": "Increase in MAE"}
    named = table.rename(columns=FEATURES)
    sns.heatmap(
        named,
        annot=True,
        fmt="z.2f",
        cmap=shades,
        vmin=-limit,
        vmax=limit,
        cbar_kws=legend,
        ax=axes,
    )
    axes.set(xlabel="", ylabel="")
    axes.set_xticklabels(named.columns, rotation=35, ha="right")
    axes.set_yticklabels(named.index, rotation=0)
    return figure


def gains(table: pd.DataFrame, axis: str) -> Figure:
    paired = table.assign(mae=table["gain"], low=table["gain_low"], high=table["gain_high"])
    figure = errors_by_split(paired, "model", axis)
    for axes in figure.axes:
        axes.axvline(0, color="black", lw=0.6)
    return figure
