# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Data quality
#
# Can the data bear the analysis? This page looks at each reader, at the spread of each measure, and
# at how well halves of the data agree. It removes nothing: cleaning is set under `clean` in the
# study file.

# %% tags=["parameters"]
study = "onestop"
out = ""
settings = "fast"

# %%
import seaborn as sns
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

import analysis
from analysis import stats
from analysis.report import plots, screens
from analysis.report.findings import readers as findings

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
experiment = analysis.Experiment(study, all_columns=False)
readings = experiment.readings
measures = study.graded_measures

# %% [markdown]
# ## What was left out or put right

# %%
if experiment.log.left_out.empty:
    report.say("Nothing was left out.")
report.table(experiment.log.left_out, "left_out", "What was left out, in order.", optional=True)
for remark in experiment.log.remarks:
    report.say(remark)
report.require(readings is not None, "each reader's own rows, and this study has word means only")

# %% [markdown]
# ## The readers
#
# Durations are means over fixated words. A reader is unusual who lies more than 3.5 robust SDs from
# the median reader, which is a reason to look at the recording.

# %%
readers = stats.per_reader(readings, measures=measures)
report.finding(findings.readers(readers, experiment.modelled_readers))
caption = "Each reader's counts, skipping rate and means."
report.table(readers, "readers", caption, folded=len(readers) > 20)

# %% [markdown]
# ## Distributions and outliers
#
# The models take logs, so each histogram should be roughly bell-shaped on this scale. An outlier
# lies more than 3.5 robust SDs from its own reader's median log value.

# %%
if report.has(measures, "a duration or a count among the measures"):
    values = readings[measures].melt(var_name="measure").query("value > 0")
    panels = plots.Panels(values, by=["measure"], height=2.3)
    for axes, rows in panels:
        sns.histplot(rows, x="value", bins=40, log_scale=True, lw=0, ax=axes)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    report.figure(
        panels.finish(x="Milliseconds or count, on a log scale", y="Readings"),
        "distributions",
        "The values above zero of each measure.",
        alt="A histogram of each measure on a logarithmic axis.",
    )
    extremes = stats.extremes(readings, measures=measures)
    report.table(extremes, "outliers", "The range of each measure, and its outliers.")

# %% [markdown]
# ## Reliability
#
# Word means from one random half of the readers are correlated with those from the other, and
# readers' means likewise over halves of the texts, with the Spearman–Brown correction. A cell is
# empty if there are too few.

# %%
reliability = stats.split_half(readings, measures=[*measures, "skipped"], seed=study.seed)
report.finding(findings.reliability(reliability))
report.table(reliability, "reliability", "Split-half reliability.")

# %% [markdown]
# ## One trial as it was read
#
# Fixations that sit off their lines point to drift, which must be corrected before the export.
# `excerpt` in the study file chooses the reader and the trial.

# %%
path = experiment.scanpath()
if report.has(path, "fixations with x and y, and interest areas with their four edges"):
    report.figure(
        screens.scanpath(path),
        "scanpath",
        f"Reader {path.reader}, trial {path.trial}. A circle's area is its fixation's duration.",
        alt="The text under a heatmap of fixation time, and under the fixations joined in order.",
    )
