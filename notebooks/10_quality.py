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
# Can the data bear the analysis? This page looks at each reader, at the spread of each measure, and at how well
# halves of the data agree. It removes nothing: cleaning is set under `clean` in the study file.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.experiment import load_experiment, load_readings, load_scanpath
from analysis.report.figures import readers as figures
from analysis.report.findings import readers as findings
from analysis.report.notebook import Report
from analysis.stats.quality import extremes, per_reader, split_half
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)
experiment = load_experiment(study)
readings, measures = load_readings(study, experiment), study.graded_measures

# %% [markdown]
# ## What was left out or put right

# %%
for note in experiment.notes or ["Nothing."]:
    report.say(note)

# %% [markdown]
# ## The readers
#
# Durations are means over fixated words. A reader is unusual who lies more than 3.5 robust SDs from the median
# reader, which is a reason to look at the recording.

# %%
if report.has_readers(readings):
    readers = per_reader(readings, measures)
    report.finding(findings.readers(readers))
    report.table(
        readers,
        "readers",
        "Each reader's counts, skipping rate and means.",
        folded=len(readers) > 20,
    )

# %% [markdown]
# ## Distributions and outliers
#
# The models take logs, so each histogram should be roughly bell-shaped on this scale. An outlier lies more than
# 3.5 robust SDs from its own reader's median log value.

# %%
if report.has_readers(readings):
    report.figure(
        figures.distributions(readings, measures),
        "distributions",
        "The values above zero of each measure.",
        alt="A histogram of each measure on a logarithmic axis.",
    )
    report.table(
        extremes(readings, measures), "outliers", "The range of each measure, and its outliers."
    )

# %% [markdown]
# ## Reliability
#
# Word means from one random half of the readers are correlated with those from the other, and readers' means
# likewise over halves of the texts, with the Spearman–Brown correction. A cell is empty if there are too few.

# %%
if report.has_readers(readings):
    reliability = split_half(readings, [*measures, "skipped"], study.seed)
    report.finding(findings.reliability(reliability))
    report.table(reliability, "reliability", "Split-half reliability.")

# %% [markdown]
# ## One trial as it was read
#
# Fixations that sit off their lines point to drift, which must be corrected before the export. `excerpt` in the
# study file chooses the reader and the trial.

# %%
path = load_scanpath(study, experiment)
if path or report.leave_out("fixations with x and y, and interest areas with their four edges"):
    report.figure(
        figures.scanpath(path),
        "scanpath",
        f"Reader {path.reader}, trial {path.trial}. A circle's area is its fixation's duration.",
        alt="The text under a heatmap of fixation time, and again under the reader's fixations joined in order.",
    )
