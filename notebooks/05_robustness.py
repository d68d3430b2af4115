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
# the result is inconclusive: not significant is not refuted. Every contrast is a group minus the first.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
import pandas as pd

from analysis.experiment import load_words
from analysis.prediction.preparation import line_edges
from analysis.report.figures import punctuation as mark_figures
from analysis.report.figures import robustness as figures
from analysis.report.figures.words import differences_by_pos
from analysis.report.findings import marks as mark_findings
from analysis.report.findings import robustness as findings
from analysis.report.findings.comparison import group_effects, word_classes
from analysis.report.notebook import Report
from analysis.stats.adjusted import class_differences, compare_curves, shift_by_length
from analysis.stats.frames import split
from analysis.stats.power import false_positives, power, simulate_null
from analysis.stats.punctuation import (
    can_be_checked,
    is_beside_mark,
    means_around_marks,
    with_and_without_marks,
)
from analysis.stats.specifications import (
    along_text,
    count_support,
    mixed_effect,
    raw_differences,
    specification_curve,
)
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)
words = load_words(study)
by = study.splits
compared = {"measures": study.graded_measures, "by": by, "group": study.group}
covariates = list(words.filter(study.covariates))
lexical = list(words.filter(["frequency", "length"]))
published = report.printed("linear")

# %% [markdown]
# ## Sentences and words as samples
#
# The linear model again, with log frequency and crossed random intercepts for sentence and word type, fitted by
# REML with Satterthwaite's degrees of freedom.

# %%
if report.has(words, "group"):
    mixed = mixed_effect(words, covariates=covariates, **compared)
    report.finding(findings.mixed_effects(mixed, by, published))
    shown = [*by, "measure", "contrast", "estimate", "se", "df", "low", "high", "p", "status"]
    report.table(
        mixed,
        "mixed",
        "The difference between the groups in the mixed model, with no trimming.",
        shown,
    )
    if study.trim:
        trimmed = mixed_effect(words, covariates=covariates, trim=True, **compared)
        report.say(group_effects(trimmed, by, "the same model of trimmed values"))
        report.table(
            trimmed, "mixed_trimmed", "The same without values beyond the box plot's fences.", shown
        )
    raw = raw_differences(words, **compared)
    report.table(
        raw,
        "raw_means",
        "The plain difference in means, with errors clustered by sentence.",
        folded=True,
    )

# %% [markdown]
# ## Every defensible model
#
# The same difference under each combination of choices: words that nobody fixated kept as zero or dropped,
# outliers trimmed or not, raw or log frequency, with or without length and part of speech, and plain,
# sentence-clustered or mixed errors. The models share their data, so their count is a description and no test.

# %%
if report.has(words, "group"):
    curve = specification_curve(words, covariates=covariates, **compared)
    support = count_support(curve, per=[*by, "measure"])
    support_by_errors = count_support(curve, per="errors")
    report.finding(
        " ".join([*findings.support(support_by_errors), findings.flips(support, by)]).strip()
    )
    report.figure(
        figures.specifications(curve, by, published),
        "specifications",
        "Each model's estimate with its 95% interval, in order of size, above the choices that it makes.",
        alt="Rising rows of estimates with intervals, above a grid that marks each model's choices.",
    )
    report.table(
        support_by_errors,
        "support_by_errors",
        "How many models find a significant difference, and which way.",
    )
    report.table(support, "support", "The same for each measure.")
    report.say(findings.faults(curve))
    report.table(curve, "specifications", "Every specification.", folded=True)

# %% [markdown]
# ## Along the text
#
# A difference that belongs to the groups should be there throughout. One that changes sign points to something
# that changes with the text, such as which readers read which part.

# %%
if report.has(words, "group"):
    halves = along_text(words, covariates=covariates, parts=2, **compared)
    tenths = along_text(words, covariates=covariates, parts=10, **compared)
    report.finding(findings.reversals(halves, by))
    report.table(
        halves,
        "halves",
        "The linear model in each half of the text, with errors clustered by sentence.",
    )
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
    classes = class_differences(words, covariates=lexical, **compared)
    shifts = shift_by_length(words, covariates=lexical, **compared)
    if len(classes):
        adjusted = classes.query("with_length")
        report.finding(word_classes(adjusted, by, "the adjusted test on all words"))
        report.finding(findings.length_explains(classes, shifts))
        report.figure(
            differences_by_pos(adjusted, by),
            "pos_adjusted",
            "Adjusted differences in each part of speech, with simultaneous 95% intervals.",
            alt="Points with intervals, one per part of speech; orange diamonds mark significant differences.",
        )
    report.table(classes, "pos_adjusted", "The differences with and without length.", folded=True)
    report.table(
        shifts,
        "length_shift",
        "How much of each difference goes when length is held equal.",
        folded=True,
    )

# %% [markdown]
# ## Word position, tested
#
# Both cubics in one model, with the same adjustment and clustering. The band covers the whole curve of the
# difference at once, and the F test asks whether the two curves are parallel.

# %%
if report.has(words, "group"):
    band, tests, changes = compare_curves(words, covariates=lexical, **compared)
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
    shown = [*by, "measure", "group", "change", "low", "high", "p"]
    report.table(
        changes,
        "final_quarter",
        "Each group's change over the last quarter of the sentence.",
        shown,
    )

# %% [markdown]
# ## Punctuation
#
# A punctuation mark takes up room, and whoever draws the interest areas must give that room to the word before it
# or to the word after. If two groups' texts were divided differently, the words beside a mark differ for that
# reason alone. Such words are not a random sample: nouns often end a clause, pronouns often begin one, and every
# sentence ends in a mark. An artefact of the areas can so pass for a difference in word class or in position.
#
# Its sign is a mirror image: one group is higher before a mark, and the other after it. Word means cannot prove
# how the areas were drawn, and the groups may really differ at the ends of clauses. Either way, a difference that
# shrinks when these words are left out is in that part one about punctuation.

# %%
has_marks = report.has(words, "group") and (
    can_be_checked(words)
    or report.leave_out("words shown with punctuation, and words without, in ten sentences")
)
if has_marks:
    around = means_around_marks(words, covariates=lexical, **compared)
    if len(around):
        report.finding(mark_findings.around_marks(around, by))
        report.figure(
            mark_figures.around_marks(around, by),
            "around_marks",
            "Each group's mean beside marks within a sentence and at its ends, adjusted for length and frequency, "
            "with 95% intervals.",
            alt="For each measure, each group's mean with no mark beside a word, before a mark and after one.",
        )
    report.table(around, "around_marks", "The values of the figure.", folded=True)

# %% [markdown]
# Here are the overall, word-class and position tests again, with all words and without those beside a mark. Each is
# adjusted and clustered as above. Fewer words alone would widen an interval and leave the estimate where it was, so
# the change in the estimate is tested too.

# %%
if has_marks:
    away = words[~is_beside_mark(words)]
    both_ways = with_and_without_marks(words, covariates=lexical, **compared)
    if len(both_ways):
        notable = mark_findings.notable(both_ways)
        for sentence in mark_findings.with_and_without(notable, by):
            report.finding(sentence)
        report.figure(
            mark_figures.with_and_without(notable, panels_by=[*by, "measure"]),
            "punctuation",
            "Differences between the groups with and without the words beside a mark, with 95% intervals. "
            "“Final quarter” is the difference in the change over the last quarter of the sentence.",
            alt="Pairs of points with intervals: each difference with all words, and away from punctuation.",
        )
        shown = [
            "test",
            *by,
            "measure",
            "contrast",
            "estimate",
            "p",
            "estimate_no_marks",
            "p_no_marks",
            "p_change",
        ]
        report.table(notable, "punctuation_notable", "The values of the figure.", shown)
    report.download(both_ways, "punctuation", "The same for every part of speech")

# %%
if has_marks:
    curves_away = compare_curves(away, covariates=lexical, **compared)
    if len(tests) and len(curves_away.tests):
        side_by_side = tests.merge(
            curves_away.tests, on=[*by, "measure", "contrast"], suffixes=("", "_no_marks")
        )
        report.finding(mark_findings.curves(side_by_side))
        shown = [*by, "measure", "contrast", "f", "p", "f_no_marks", "p_no_marks"]
        report.table(
            side_by_side, "curves_and_marks", "Joint tests that the curves are parallel.", shown
        )
    shown = [*by, "measure", "group", "change", "low", "high", "p"]
    caption = "Each group's change over the last quarter of the sentence, away from marks."
    report.table(curves_away.changes, "final_quarter_no_marks", caption, shown, folded=True)
    report.download(curves_away.tests, "curve_tests_no_marks", "Away from marks, the joint tests")
    report.download(
        curves_away.band, "curve_difference_no_marks", "The difference between the curves"
    )
    report.download(
        mixed_effect(away, covariates=covariates, **compared), "mixed_no_marks", "The mixed model"
    )
    if "pos" in words:
        classes_away = class_differences(away, covariates=lexical, **compared)
        shifts_away = shift_by_length(away, covariates=lexical, **compared)
        report.download(classes_away, "pos_adjusted_no_marks", "The parts of speech")
        report.download(shifts_away, "length_shift_no_marks", "The part that length plays")

# %% [markdown]
# ## Line edges
#
# Words at the edge of a line, or at the end of a paragraph, are fixated less, and a paragraph's last word is also
# its sentence's. The data does not say where lines broke, so that is inferred from the eye movements on other
# sentences. Here the change over the final quarter is tested with those chances held equal.

# %%
if report.has(words, "group") and (
    study.prediction.layout or report.leave_out("“prediction.layout” in the study file")
):
    edges = line_edges(study, words)
    placed = pd.concat([words, edges], axis="columns")
    everywhere = compare_curves(placed, covariates=[*lexical, *edges], **compared)
    unmarked = compare_curves(
        placed[~is_beside_mark(placed)], covariates=[*lexical, *edges], **compared
    )
    report.finding(mark_findings.line_edges(everywhere.changes, unmarked.changes))
    shown = [*by, "measure", "group", "change", "low", "high", "p"]
    caption = "The change over the final quarter, with line edges held equal."
    report.table(everywhere.changes, "final_quarter_edges", caption, shown)
    report.table(
        unmarked.changes, "final_quarter_edges_no_marks", "The same away from marks.", shown
    )
    report.download(
        everywhere.tests, "curve_tests_edges", "Joint tests that the curves are parallel"
    )
    report.download(unmarked.tests, "curve_tests_edges_no_marks", "The same away from marks")

# %% [markdown]
# ## What averaging readers away costs
#
# When groups are different people, a few slow readers shift every word mean of their group together, and a test
# on word means takes that for an effect. Here two groups that do not differ read the same words, again and again.
# Adding a known effect to the same experiments gives the power, for someone who plans a study. It depends on
# how much readers vary, which `power` in the study file sets.

# %%
design, words_per_condition = (
    study.power,
    min(len(rows) for _, rows in split(words, study.conditions)),
)
experiments = simulate_null(
    design.readers, design.words, words_per_condition, design.sds, design.repeats, study.seed
)
rates, powers = false_positives(experiments), power(experiments, design.effects)
report.say(findings.simulation(design.sds, design.repeats))
readers = words["n_readers"].median() if "n_readers" in words else design.readers[0]
report.finding(findings.false_positives(rates, readers, words_per_condition))
report.say(findings.readers_needed(powers))
report.figure(
    figures.error_and_power(rates, powers),
    "power",
    "False positives and power by the number of readers. Dashed lines mark 5% and 80%.",
    alt="Two line charts over readers per group: false-positive rates of each model, and power for each effect.",
)
report.table(rates, "false_positives", "False-positive rates.")
report.table(
    powers, "power", "Power by true effect and readers per group.", ["effect", "power"], "readers"
)
