# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Is reading time linear in surprisal?
#
# Surprisal theory says that each bit costs the same time. This page applies the method of Levy
# (2011, Figure 2) to **other data than his**, which is not available. It is no replication.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

import analysis
from analysis.core.schema import surprisal_columns
from analysis.report import plots
from analysis.report.labels import measure_label, units_of
from replications.levy2011 import findings
from replications.levy2011.shape import shape
from replications.other_studies import show_other_studies

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
report.require(study.graded_measures, "a duration or a count among the measures")
experiment = analysis.Experiment(study, all_columns=False)
words = experiment.words
measures = study.graded_measures
report.require(
    surprisal_columns(words) and {"frequency", "log_frequency"} & set(words),
    "surprisal and frequency, which “annotate” in the study file can add",
)
report.say(study.data.note)

# %% [markdown]
# ## Word means
#
# A cubic spline in surprisal beside a straight line, from the model with the lowest perplexity.
# Both control for frequency and length, themselves as splines, and for the word before. Sentences'
# last words and the highest 1% of surprisals are left out. The two are compared on held-out
# sentences, where a needless curve loses; the p-values are not corrected for their number. Where
# unfixated words count as zero, skipping is part of the curve.
#
# Finding no curve is not finding a line. So the test is also run on 200 simulations that have the
# data's own words, slope and noise, but a time that rises with the *square* of surprisal. The share
# in which it finds that curve is its power.


# %%
def draw_shapes(curves: pd.DataFrame) -> Figure:
    """Plot the spline with its confidence band, and the straight line, for each group."""
    height = 2.3 if curves["group"].nunique() > 3 else 3.2
    panels = plots.Panels(curves, by=["group"], height=height)
    for axes, rows in panels:
        axes.fill_between(rows["surprisal"], rows["low"], rows["high"], alpha=0.2, lw=0)
        sns.lineplot(rows, x="surprisal", y="effect", color=plots.BLUE, label="Spline", ax=axes)
        sns.lineplot(
            rows,
            x="surprisal",
            y="line",
            color=plots.ORANGE,
            ls="--",
            label="Straight line",
            ax=axes,
        )
    measure = measure_label(curves["measure"].iloc[0])
    return panels.finish(x="Surprisal (bits)", y=f"Effect on {measure} ({plots.UNIT})")


tests, curves = shape(
    words, measures=measures, group=study.groups, conditions=study.splits, seed=study.seed
)
if report.has(len(tests), "at least 100 words in 10 sentences"):
    report.finding(findings.shapes(tests, "word means"))
    report.figure(
        draw_shapes(curves[curves["measure"] == curves["measure"].iloc[0]]),
        "shape",
        "The effect of surprisal, from its median, with a 95% band from resampling sentences.",
        alt="For each group, a curve with a band and a dashed straight line over surprisal.",
    )
    caption = "The line's slope, the spline's gain, and the power to find a square."
    report.table(tests, "shape", caption, folded=len(tests) > 20, unit=units_of(tests) + " per bit")
    report.download(curves, "shape_curves", "The curves")

# %% [markdown]
# ## Each reader
#
# A mean of curves can be straight although no reader's is. Here each reader's own fixated words are
# fitted.

# %%
tests = []
if experiment.readings is not None:
    tests, curves = shape(
        experiment.readings,
        measures=measures[0],
        group="participant",
        conditions=study.conditions,
        seed=study.seed,
    )
if report.has(len(tests), "each reader's own rows, with 100 fixated words in 10 sentences"):
    report.finding(findings.shapes(tests, "single readers"))
    report.figure(
        draw_shapes(curves[curves["group"].isin(tests["group"].head(12))]),
        "shape_by_reader",
        "The effect of surprisal for single readers, of whom up to twelve are shown.",
        alt="For each reader, a curve with a band and a dashed straight line over surprisal.",
    )
    report.table(
        tests,
        "shape_by_reader",
        "Each reader's slope, the spline's gain, and the power to find a square.",
        folded=len(tests) > 20,
        unit=units_of(tests) + " per bit",
        headings={"group": "Reader"},
        labels=["group"],
    )

# %% [markdown]
# ## Published figures, as context only

# %%
show_other_studies(report, "shape")
