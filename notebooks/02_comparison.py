# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Comparing word means
#
# Do the groups differ overall, by part of speech, or by a word's place in its sentence? Each
# analysis works on log(1 + mean), so a difference of 0.05 is about 5%. All three treat words as
# independent and leave readers out, so their p-values describe these readers on this text, and are
# too small for anything more. Every contrast is a group minus the first, which is the reference.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
import seaborn as sns

import analysis
from analysis.cache import stored
from analysis.core.errors import listed
from analysis.core.polynomial import where_bands_part
from analysis.report import plots
from analysis.report.findings import comparison as findings
from analysis.report.labels import display_name, heading

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
report.require(study.graded_measures, "a duration or a count among the measures")
report.require(study.group, "a factor to compare, under “factors” in the study file")

experiment = analysis.Experiment(study, all_columns=False)
words = experiment.words
measures = study.graded_measures
covariates = list(words.filter(experiment.covariates))
group = study.group
by = study.splits
if absent := [name for name in experiment.covariates if name not in covariates]:
    report.say(f"Word means cannot be adjusted for {listed(map(display_name, absent))}.")

# %% [markdown]
# ## Overall
#
# A linear model of each measure on the group and the study's covariates, as they stand in the data.
# Where length is one of them, the model is fitted with and without it.

# %%
design = {"group": group, "covariates": covariates, "by": by, "length": experiment.length}
effects = analysis.group_effect(words, measures=measures, trim=study.trim, **design)
word_means = "word means" if group == "group" else f"word means by {display_name(group)}"
caption = f"The difference in log(1 + mean) in the linear model of {word_means}."
if study.trim and len(effects):
    untrimmed = analysis.group_effect(words, measures=measures, **design)
    beside = effects.filter([*by, "measure", "with_length", "contrast"]).merge(
        untrimmed, how="left"
    )
    effects["trimmed_words"] = beside["n"] - effects["n"]
    effects["estimate_untrimmed"] = beside["estimate"]
    effects["p_untrimmed"] = beside["p"]
    report.say(findings.trimming(effects))
    model = f"the linear model of trimmed {word_means}"
    report.finding(findings.linear_effects(effects, by, model, covariates))
    report.finding(findings.linear_effects(untrimmed, by, "the model without trimming", covariates))
    shown = list(effects.columns.drop(["low", "high"]))
    report.table(effects, "linear", caption, show=shown, unit="log")
    report.download(untrimmed, "linear_untrimmed", "The untrimmed result in full")
else:
    model = f"the linear model of {word_means}"
    report.finding(findings.linear_effects(effects, by, model, covariates))
    report.table(effects, "linear", caption, unit="log")

# %% [markdown]
# ## By part of speech
#
# Tukey's test, whose family is every pair of group × part-of-speech cells; the pairs that share a
# part of speech are shown. A smaller family would give smaller p-values. Nothing is adjusted for
# length or frequency.

# %%
contrasts = []
if "pos" in words:
    contrasts = stored(analysis.tukey_within)(
        words, measures=measures, group=group, within="pos", by=by
    )
if report.has(len(contrasts), "parts of speech that both groups use, in a column “pos”"):
    report.finding(findings.word_classes(contrasts, by))
    # Very wide intervals would stretch the axis. This figure leaves out the parts of speech whose
    # intervals are more than three times the median width.
    width = (contrasts["high"] - contrasts["low"]).groupby(contrasts["pos"]).transform("mean")
    is_rare = width > 3 * width.median()
    report.figure(
        plots.intervals(
            contrasts[~is_rare],
            x="difference",
            y="pos",
            hue=plots.significance(contrasts["p"]),
            panels=[*by, "measure"],
            axis=plots.contrast_axis(contrasts),
        ),
        "tukey",
        "Differences between the groups in each part of speech, with simultaneous 95% intervals."
        + findings.rare_classes(contrasts[is_rare]),
        alt="A point with an interval for each part of speech; orange diamonds are significant.",
    )
    caption = "Tukey's contrasts, with Hedges' g and the number of cells in their family."
    report.table(contrasts, "tukey", caption, folded=True, unit="log")

# %% [markdown]
# ## By position in the sentence
#
# A cubic in the word's relative position, for each group apart. Bands that part suggest a
# difference, but are no formal test of one.

# %%
curves = analysis.cubic_fits(
    words, measures=measures, group=group, position="relative_position", by=by
)
if report.has(len(curves), "sentences of five words or more"):
    apart = where_bands_part(curves, group=group, by=by)
    report.finding(findings.bands(apart, curves, by))

    keys = [*by, "measure"]
    panels = plots.Panels(curves, by=keys, sharex=True)
    for axes, rows in panels:
        sns.lineplot(rows, x="position", y="fit", hue=group, style=group, ax=axes)
        for _, curve in rows.groupby(group, sort=False):
            axes.fill_between(curve["position"], curve["low"], curve["high"], alpha=0.2, lw=0)
        for span in apart.merge(rows[keys].head(1)).itertuples():
            ends = (span.start - 0.005, span.end + 0.005)
            axes.axvspan(*ends, color=plots.GREY, alpha=0.18, lw=0, label="Bands apart")
    report.figure(
        panels.finish(
            x="Relative position in the sentence",
            y=f"log(1 + mean {plots.UNIT})",
            hue=heading(group),
        ),
        "cubic",
        "Cubic fits with pointwise 95% bands. Grey marks where the bands do not overlap.",
        alt="A curve of log duration over position in the sentence for each group, with its band.",
    )
    report.table(
        apart, "bands_apart", "Where the bands part, as shares of the sentence.", folded=True
    )
    report.download(curves, "cubic", "The fitted curves")
