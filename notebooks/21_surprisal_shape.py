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
# Surprisal theory says that each bit costs the same time. This page applies the method of Levy (2011, Figure 2) to
# **other data than his**, which is not available. It is no replication.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.experiment import load_readings, load_words
from analysis.report.figures import companions as figures
from analysis.report.findings import companions as findings
from analysis.report.notebook import Report
from analysis.stats.predictive import shape
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)
words, readings, measures = load_words(study), load_readings(study), study.graded_measures

# %% [markdown]
# ## Word means
#
# A cubic spline in surprisal beside a straight line, from the model with the lowest perplexity. Both control for
# frequency and length, themselves as splines, and for the word before. Sentences' last words and the
# highest 1% of surprisals are left out.
# The two are compared on held-out sentences, where a needless curve loses; the p-values are not corrected for their
# number. Where unfixated words count as zero, skipping is part of the curve.

# %%
if report.has_surprisal(words):
    tests, curves = shape(words, measures, study.groups, study.splits)
    if len(tests) or report.leave_out("at least 100 words in 10 sentences"):
        report.finding(findings.shapes(tests, "word means"))
        report.figure(
            figures.shapes(curves[curves["measure"] == curves["measure"].iloc[0]]),
            "shape",
            "The effect of surprisal, from its median, with a pointwise 95% band from resampling sentences.",
            alt="For each group, a curve with a band and a dashed straight line over surprisal.",
        )
        report.table(
            tests,
            "shape",
            "The line's slope per bit, and the spline's gain per word.",
            folded=len(tests) > 20,
        )
        report.download(curves, "shape_curves", "The curves")

# %% [markdown]
# ## Each reader
#
# A mean of curves can be straight although no reader's is. Here each reader's own fixated words are fitted.

# %%
if report.has_readers(readings) and report.has_surprisal(readings):
    tests, curves = shape(readings, measures[0], "participant", study.conditions)
    if len(tests) or report.leave_out("at least 100 fixated words in 10 sentences for a reader"):
        report.finding(findings.shapes(tests, "single readers"))
        report.figure(
            figures.shapes(curves[curves["group"].isin(tests["group"].head(12))]),
            "shape_by_reader",
            "The same for single readers, of whom up to twelve are shown.",
            alt="For each reader, a curve with a band and a dashed straight line over surprisal.",
        )
        report.table(
            tests,
            "shape_by_reader",
            "Each reader's slope, and the spline's gain.",
            folded=len(tests) > 20,
        )

# %% [markdown]
# ## Published figures, as context only

# %%
report.context("shape")
