# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Would it survive a stricter analysis?
#
# Words of one sentence are read together, common words come back again and again, and a model involves choices
# that could as well have gone another way. This page takes each into account. Where an interval takes in zero
# the result is inconclusive: not significant is not refuted.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.pipeline import load_words
from analysis.report.figures import robustness as figures
from analysis.report.figures.words import differences_by_pos
from analysis.report.findings import robustness as findings
from analysis.report.findings.comparison import word_classes
from analysis.report.notebook import Report
from analysis.stats.adjusted import class_differences, compare_curves, shift_by_length
from analysis.stats.frames import split
from analysis.stats.power import false_positives, power, simulate_null
from analysis.stats.specifications import along_text, count_support, mixed_effect, specification_curve
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)
words, by = load_words(study), study.splits
model = (words, study.graded_measures, list(words.filter(study.covariates)), by, study.group)
lexical = (words, study.graded_measures, list(words.filter(["frequency", "length"])), by, study.group)
published = report.printed("linear")

# %% [markdown]
# ## Sentences and words as samples
#
# The linear model again, with log frequency and crossed random intercepts for sentence and word type, fitted by
# REML with Satterthwaite's degrees of freedom.

# %%
if report.has(words, "group"):
    mixed = mixed_effect(*model)
    report.finding(findings.mixed_effects(mixed, by, published))
    shown = [*by, "measure", "contrast", "estimate", "se", "df", "low", "high", "p", "status"]
    report.table(mixed, "mixed", "The difference between the groups in the mixed model.", shown)

# %% [markdown]
# ## Every defensible model
#
# The same difference under each combination of choices: words that nobody fixated kept as zero or dropped, raw
# or log frequency, with or without length and part of speech, and plain, sentence-clustered or mixed errors.
# The models share their data, so their count is a description and no test.

# %%
if report.has(words, "group"):
    curve = specification_curve(*model)
    support = count_support(curve, by)
    report.finding(findings.support(support, by))
    report.figure(
        figures.specifications(curve, by, published),
        "specifications",
        "Each model's estimate with its 95% interval, in order of size, above the choices that it makes.",
        alt="Rising rows of estimates with intervals, above a grid that marks each model's choices.",
    )
    report.table(support, "support", "How many specifications find a significant difference, and which way.")
    report.say(findings.faults(curve))
    report.table(curve, "specifications", "Every specification.", folded=True)

# %% [markdown]
# ## Along the text
#
# A difference that belongs to the groups should be there throughout. One that changes sign points to something
# that changes with the text, such as which readers read which part.

# %%
if report.has(words, "group"):
    halves, tenths = along_text(*model, parts=2), along_text(*model, parts=10)
    report.finding(findings.reversals(halves, by))
    report.table(halves, "halves", "The linear model in each half of the text, with errors clustered by sentence.")
    if len(tenths):
        report.figure(
            figures.along_text(tenths, by),
            "along_text",
            "The same in each tenth of the text, with 95% intervals.",
            alt="The estimated difference between the groups in successive stretches of the text.",
        )
    report.download(tenths, "along_text", "The values of the figure")

# %% [markdown]
# ## Parts of speech, adjusted
#
# The difference within each part of speech, adjusted for log frequency and length, with errors clustered by
# sentence and a Bonferroni correction for the classes of each panel. A class needs ten sentences in each group.
# Fitting the model with and without length tests whether length is what lies behind a difference.

# %%
if report.has(words, "group", "pos", "length"):
    classes, shifts = class_differences(*lexical), shift_by_length(*lexical)
    if len(classes):
        adjusted = classes.query("with_length")
        report.finding(word_classes(adjusted, by, "the adjusted test"))
        report.finding(findings.length_explains(classes, shifts))
        report.figure(
            differences_by_pos(adjusted, by),
            "pos_adjusted",
            "Adjusted differences in each part of speech, with simultaneous 95% intervals.",
            alt="Points with intervals, one per part of speech; orange diamonds mark significant differences.",
        )
    report.table(classes, "pos_adjusted", "The differences with and without length.", folded=True)
    report.table(shifts, "length_shift", "How much of each difference goes when length is held equal.", folded=True)

# %% [markdown]
# ## Word position, tested
#
# Both cubics in one model, with the same adjustment and clustering. The band covers the whole curve of the
# difference at once, and the F test asks whether the two curves are parallel.

# %%
if report.has(words, "group"):
    band, tests, changes = compare_curves(*lexical)
    report.finding(findings.curves(tests, by))
    if len(band):
        report.figure(
            figures.curve_difference(band, by),
            "curve_difference",
            "The difference between the groups' curves, with a simultaneous 95% band.",
            alt="Curves of the difference over position in the sentence, with shaded bands around them.",
        )
    report.download(band, "curve_difference", "The values of the figure")
    report.table(tests, "curve_tests", "Joint tests that the curves are parallel.")
    report.table(changes, "final_quarter", "Each group's change over the last quarter of the sentence.")

# %% [markdown]
# ## What averaging readers away costs
#
# When groups are different people, a few slow readers shift every word mean of their group together, and a test
# on word means takes that for an effect. Here two groups that do not differ read the same words, again and again.
# Adding a known effect to the same experiments gives the power, for someone who plans a study. It depends on
# how much readers vary, which `power` in the study file sets.

# %%
design, words_per_condition = study.power, min(len(rows) for _, rows in split(words, study.conditions))
experiments = simulate_null(design.readers, design.words, words_per_condition, design.sds, design.repeats, study.seed)
rates, powers = false_positives(experiments), power(experiments, design.effects)
report.say(findings.simulation(design.sds, design.repeats))
report.finding(findings.false_positives(rates))
report.say(findings.readers_needed(powers))
report.figure(
    figures.error_and_power(rates, powers),
    "power",
    "False positives and power by the number of readers. Dashed lines mark 5% and 80%.",
    alt="Two line charts over readers per group: false-positive rates of each model, and power for each effect.",
)
report.table(rates, "false_positives", "False-positive rates.", folded=True)
report.table(powers, "power", "Power by true effect and readers per group.", ["effect", "power"], "readers")
