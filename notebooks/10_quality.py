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
import pandas as pd
import seaborn as sns
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

import analysis
from analysis.core.schema import MEASURES
from analysis.effects.quality import extremes, find_suspects, once_per_trial, per_reader, split_half
from analysis.report import plots, screens
from analysis.report.findings import effects as findings
from analysis.report.labels import heading, measure_name, units_of

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
experiment = analysis.Experiment(study, all_columns=False)
readings = experiment.readings
kinds = {name: MEASURES[name].kind for name in study.measures} | study.outcomes
measures = [name for name, kind in kinds.items() if kind in ("duration", "count")]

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
# ## From what came in to what was modelled
#
# A rule that takes more from one condition than from another can make a difference between them, or
# hide one. A reading has no value of a measure if, say, it was skipped.

# %%
trials = experiment.sample.trials_left_out()
caption = "The trials of each condition, and below them any single fixations or readings left out."
report.table(
    trials, "trials_by_condition", caption, show=["unit", "step", "count"], across="condition"
)
values = experiment.sample.values_left_out()
report.table(
    values,
    "values_by_condition",
    "The readings of those trials, and what each step took from each measure.",
    show=["region", "measure", "step", "count"],
    across="condition",
)

# %% [markdown]
# ## Suspect readers and trials
#
# These are reasons to look at a recording, not to remove it. A reader's mean is unusual, and a
# value is an outlier among its own reader's logs, beyond 3.5 robust SDs from the median. Ordinary
# data has a few of each.

# %%
readings = once_per_trial(readings, experiment.sample.of_trials)
readers = per_reader(readings, measures=measures)
answers = experiment.answers.readers.reindex(readers["participant"].astype(str))
readers = readers.join(answers.reset_index(drop=True))
suspects = find_suspects(
    readings, measures=measures, answers=experiment.answers, label=measure_name
)

report.finding(suspects.warning, leading=True)
report.finding(findings.readers(readers, experiment.modelled_readers))
report.finding(findings.accuracy(readers, experiment.answers.unknown))
report.finding(findings.suspects(suspects.readers, suspects.trials))
report.table(suspects.checks, "checks", "What was checked, and what could not be.")
report.table(suspects.readers, "suspect_readers", "Readers to look at.", optional=True)
# The loader uses a `task` column to tell trials apart. Show that column only if the study names it.
hidden = [*experiment.made_up, *({"task"} - set(study.named))]
trials = suspects.trials.drop(columns=hidden, errors="ignore")
report.table(trials, "suspect_trials", "Trials to look at.", folded=True, optional=True)
caption = "Each reader's counts, skipping rate and means. Durations are of fixated words only."
units = units_of(pd.DataFrame({"measure": measures}), study.outcomes)
in_units = {name: f"{heading(name)} (ms)" for name in study.durations}
report.table(readers, "readers", caption, folded=len(readers) > 20, headings=in_units)

# %% [markdown]
# ## Distributions and outliers
#
# The models take logs, so each histogram should be roughly bell-shaped on this scale.

# %%
if report.has(measures, "a duration or a count among the measures"):
    values = readings[measures].melt(var_name="measure").query("value > 0")
    values["unit"] = values["measure"].map(dict(zip(measures, units, strict=True)))
    panels = plots.Panels(values, by=["measure"], height=2.3)
    for axes, rows in panels:
        sns.histplot(rows, x="value", bins=40, log_scale=True, lw=0, ax=axes)
        is_wide = rows["value"].max() > 30 * rows["value"].min()
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if is_wide else (1, 2, 5)))
        axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    report.figure(
        panels.finish(x=f"Value ({plots.UNIT}), on a log scale", y="Readings"),
        "distributions",
        "The values above zero of each measure.",
        alt="A histogram of each measure on a logarithmic axis.",
    )
    ranges = extremes(readings, measures=measures)
    caption = "The range and the outliers of each measure, among its values above zero."
    report.table(ranges, "outliers", caption, unit=units_of(ranges, study.outcomes))
    caption = "How many of those outliers each trial has."
    by_trial = suspects.outliers.drop(columns=hidden, errors="ignore")
    report.table(by_trial, "outliers_by_trial", caption, folded=True, optional=True)

# %% [markdown]
# ## Reliability
#
# Word means from one random half of the readers are correlated with those from the other, and
# readers' means likewise over halves of the texts, with the Spearman–Brown correction. A cell is
# empty if there are too few.

# %%
reliability = split_half(readings, measures=[*measures, "skipped"], seed=study.seed)
report.finding(findings.reliability(reliability))
report.table(reliability, "reliability", "Split-half reliability, as a correlation.")

# %% [markdown]
# ## One trial as it was read
#
# Fixations that sit off their lines point to drift, which must be corrected before the export.
# `excerpt` in the study file chooses the reader and the trial.

# %%
path = screens.excerpt_scanpath(experiment)
if report.has(path, "fixations with x and y, and interest areas with their four edges"):
    report.figure(
        screens.scanpath(path),
        "scanpath",
        f"Reader {path.reader}, trial {path.trial}. A circle's area is its fixation's duration.",
        alt="The text under a heatmap of fixation time, and under the fixations joined in order.",
    )
