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
# Do the groups differ overall, by part of speech, or by a word's place in its sentence? Each analysis works on
# log(1 + mean), so a difference of 0.05 is about 5%. All three treat words as independent and leave readers
# out, so their p-values describe these readers on this text, and are too small for anything more. Every
# contrast is a group minus the first, which is the reference.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.experiment import load_words
from analysis.report.figures import words as figures
from analysis.report.findings import comparison as findings
from analysis.report.notebook import Report
from analysis.stats.linear import group_effect
from analysis.stats.polynomial import cubic_fits, where_bands_part
from analysis.stats.tukey import tukey_within
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)
words = load_words(study)
measures, covariates, by = study.graded_measures, list(words.filter(study.covariates)), study.splits

# %% [markdown]
# ## Overall
#
# A linear model of each measure on the group and the study's covariates, as they stand in the data. Where
# length is one of them, the model is fitted with and without it.

# %%
if report.has(words, "group"):
    effects = group_effect(words, measures, covariates, by, study.group, trim=study.trim)
    if study.trim and len(effects):
        untrimmed = group_effect(words, measures, covariates, by, study.group)
        keys = [*by, "measure", "with_length", "contrast"]
        effects = effects.merge(
            untrimmed[[*keys, "n", "estimate", "p"]], on=keys, suffixes=("", "_untrimmed")
        )
        effects.insert(
            len(untrimmed.columns), "trimmed_words", effects.pop("n_untrimmed") - effects["n"]
        )
        report.say(findings.trimming(effects))
        report.finding(
            findings.linear_effects(effects, by, "the linear model of trimmed word means")
        )
        report.finding(findings.linear_effects(untrimmed, by, "the model without trimming"))
        report.download(untrimmed, "linear_untrimmed", "The untrimmed result in full")
    else:
        report.finding(findings.linear_effects(effects, by))
    shown = [name for name in effects if name not in ("low", "high")] if study.trim else None
    report.table(effects, "linear", "The difference between the groups in log duration.", shown)

# %% [markdown]
# ## By part of speech
#
# Tukey's test, whose family is every pair of group × part-of-speech cells; the pairs that share a part of
# speech are shown. A smaller family would give smaller p-values. Nothing is adjusted for length or frequency.

# %%
if report.has(words, "group", "pos"):
    contrasts = tukey_within(words, measures, "pos", by, study.group)
    report.finding(findings.word_classes(contrasts, by))
    if len(contrasts):
        # The scale is set by the classes whose intervals are at most three times as wide as is usual.
        width = (contrasts["high"] - contrasts["low"]).groupby(contrasts["pos"]).transform("mean")
        is_rare = width > 3 * width.median()
        report.figure(
            figures.differences_by_pos(contrasts[~is_rare], by),
            "tukey",
            "Differences between the groups in each part of speech, with simultaneous 95% intervals."
            + findings.rare_classes(contrasts[is_rare]),
            alt="Points with intervals, one per part of speech; orange diamonds mark significant differences.",
        )
    report.table(
        contrasts, "tukey", "Tukey's contrasts, with Hedges' g as the effect size.", folded=True
    )

# %% [markdown]
# ## By position in the sentence
#
# A cubic in the word's relative position, for each group apart. Bands that part suggest a difference, but are
# no formal test of one.

# %%
if report.has(words, "group"):
    curves = cubic_fits(words, measures, by, study.group)
    apart = where_bands_part(curves, by, study.group)
    report.finding(findings.bands(apart, curves, by))
    report.figure(
        figures.cubic(curves, apart, by, study.groups),
        "cubic",
        "Cubic fits with pointwise 95% bands. Grey marks where the bands do not overlap.",
        alt="Curves of log duration over position in the sentence, one per group, with shaded bands.",
    )
    report.table(apart, "bands_apart", "Where the bands part.", folded=True)
    report.download(curves, "cubic", "The fitted curves")
