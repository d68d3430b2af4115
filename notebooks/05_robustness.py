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
# Words of one sentence are read together, common words come back again and again, and a model
# involves choices that could as well have gone another way. This page takes each into account.
# Where an interval takes in zero the result is inconclusive: not significant is not refuted. Every
# contrast is a group minus the first.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
import pandas as pd
import seaborn as sns

import analysis
from analysis.core.frames import with_logs
from analysis.report import plots
from analysis.report.findings import comparison
from analysis.report.findings import robustness as findings
from analysis.report.findings.effects import scales
from analysis.report.labels import adjusted_for, heading, units_of, value_label
from analysis.robustness.adjusted import class_differences, compare_curves, shift_by_length
from analysis.robustness.false_positives import false_positives, power_to_find, simulate_null
from analysis.robustness.punctuation import can_be_checked, is_beside_mark
from analysis.robustness.specifications import (
    along_text,
    count_support,
    mixed_effect,
    raw_differences,
    specification_curve,
)
from analysis.study.covariates import frequency_rates
from replications.li2023.contest import line_edges

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
report.require(study.graded_measures, "a duration or a count among the measures")
report.require(study.group, "a factor to compare, under “factors” in the study file")

experiment = analysis.Experiment(study, all_columns=False)
unlogged = experiment.words
measures = study.graded_measures
covariates = list(unlogged.filter(experiment.covariates))
lexical = list(
    unlogged.filter(["log_frequency" if "log_frequency" in unlogged else "frequency", "length"])
)
rates = [*frequency_rates(unlogged), *experiment.logged]
logged = [name for name in covariates if name in rates]
words = with_logs(unlogged, [name for name in [*covariates, *lexical] if name in rates])
group = study.group
by = study.splits
cells = [*by, "measure"]
published = report.printed("linear")

# %% [markdown]
# ## Sentences and words as samples
#
# The linear model again, with crossed random intercepts for sentence and word type, fitted by REML
# with Satterthwaite's degrees of freedom.

# %%
report.say(scales(logged))
mixed = mixed_effect(words, measures=measures, group=group, covariates=covariates, by=by)
report.finding(findings.mixed_effects(mixed, by, published, covariates))
shown = [*cells, "contrast", "estimate", "se", "df", "low", "high", "p", "status"]
caption = "The difference in the mixed model, with no trimming."
report.table(mixed, "mixed", caption, show=shown, unit="log")

if study.trim:
    trimmed = mixed_effect(
        words, measures=measures, group=group, covariates=covariates, by=by, trim=True
    )
    report.say(
        comparison.group_effects(trimmed, by, "the same model of trimmed values", covariates)
    )
    caption = "The difference in the mixed model, without values beyond the box plot's fences."
    report.table(trimmed, "mixed_trimmed", caption, show=shown, unit="log")

raw = raw_differences(words, measures=measures, group=group, by=by)
caption = "The plain difference in means, with errors clustered by sentence."
report.table(raw, "raw_means", caption, folded=True, unit=units_of(raw))

# %% [markdown]
# ## Every defensible model
#
# The same difference under each combination of choices: words that nobody fixated kept as zero or
# dropped, outliers trimmed or not, raw or log frequency, with or without length and part of speech,
# and plain, sentence-clustered or mixed errors. The models share their data, so their count is a
# description and no test.

# %%
curve = specification_curve(
    unlogged,
    measures=measures,
    group=group,
    covariates=covariates,
    by=by,
    logged=logged,
    length=experiment.length,
)
support = count_support(curve, per=cells)
by_errors = count_support(curve, per="errors")
report.finding(" ".join([*findings.support(by_errors), findings.flips(support, by)]).strip())
caption = "How many models find a significant difference each way, and the range of estimates."
report.table(by_errors, "support_by_errors", caption, unit="log")
report.table(
    support,
    "support",
    "For each measure, how many models find a significant difference.",
    unit="log",
)

# %%
fitted = curve.dropna(subset="estimate").assign(significance=plots.significance(curve["p"]))
choices = ["zeros", "trimmed", "frequency", "with_length", "with_pos", "errors"]
choices = [name for name in choices if curve[name].nunique() > 1]
options = [(name, value) for name in choices for value in curve[name].unique()]
colours = {plots.SIGNIFICANT: plots.ORANGE, plots.NOT_SIGNIFICANT: plots.GREY}

panels = plots.Panels(fitted, by=cells, height=4.6)
for axes, rows in panels:
    rows = rows.sort_values("estimate", ignore_index=True)
    shades = rows["significance"].map(colours)
    axes.axhline(0, color="black", lw=0.6)
    axes.vlines(rows.index, rows["low"], rows["high"], colors=shades, lw=1, alpha=0.6)
    sns.scatterplot(
        rows, x=rows.index, y="estimate", hue="significance", palette=colours, s=8, lw=0, ax=axes
    )
    axes.set(xticks=[])
    if published is not None:
        for row in published.merge(rows[cells].head(1)).itertuples():
            label, dashes = ("with length", "-") if row.with_length else ("without length", ":")
            axes.axhline(
                float(row.estimate), color=plots.BLUE, ls=dashes, label=f"Published, {label}"
            )

    panel = axes.get_subplotspec()
    upper_half, lower_half = panel.subgridspec(2, 1)
    axes.set_subplotspec(upper_half)
    below = panels.figure.add_subplot(lower_half, sharex=axes)
    for height, (name, value) in enumerate(options):
        chosen = rows.index[rows[name] == value]
        below.scatter(chosen, [height] * len(chosen), c=shades[chosen], s=5, marker="s", lw=0)
    names = [f"{heading(name)}: {value_label(name, value)}" for name, value in options]
    below.set_yticks(range(len(options)), names, fontsize=8)
    below.tick_params(labelleft=panel.is_first_col())
    below.invert_yaxis()
report.figure(
    panels.finish(x="Models, in order of their estimate", y=plots.contrast_axis(curve)),
    "specifications",
    "Each model's estimate with its 95% interval, above the choices that it makes.",
    alt="Rising rows of estimates with intervals, above a grid that marks each model's choices.",
)
report.say(findings.faults(curve))
report.table(curve, "specifications", "Every model, with its choices.", folded=True, unit="log")

# %% [markdown]
# ## Along the text
#
# A difference that belongs to the groups should be there throughout. One that changes sign points
# to something that changes with the text, such as which readers read which part. This section uses
# the linear model, in which the covariates are not logged.

# %%
halves = along_text(unlogged, measures=measures, group=group, covariates=covariates, by=by, parts=2)
report.finding(findings.adjusted(findings.reversals(halves, by), covariates))
caption = "The linear model in each half of the text, with errors clustered by sentence."
report.table(halves, "halves", caption, unit="log", headings={"part": "Half"})

tenths = along_text(
    unlogged, measures=measures, group=group, covariates=covariates, by=by, parts=10
)
if len(tenths):
    panels = plots.Panels(tenths, by=cells, height=2.3, sharex=True)
    for axes, rows in panels:
        axes.axhline(0, color="black", lw=0.6)
        axes.vlines(rows["part"], rows["low"], rows["high"])
        sns.scatterplot(rows, x="part", y="estimate", ax=axes)
        axes.set_xticks(range(1, 11))
    report.figure(
        panels.finish(x="Tenth of the text, from first to last", y=plots.contrast_axis(tenths)),
        "along_text",
        "The difference in each tenth of the text, with 95% intervals."
        + findings.stretches(tenths, by),
        alt="The estimated difference between the groups in successive stretches of the text.",
    )
    report.download(tenths, "along_text", "The values of the figure")

# %% [markdown]
# ## Parts of speech, adjusted
#
# The difference within each part of speech, adjusted for log frequency and length, with errors
# clustered by sentence and a Bonferroni correction for the classes of each panel. A class needs ten
# sentences in each group. Fitting the model with and without length tests whether length is what
# lies behind a difference.

# %%
classes = []
if "pos" in words:
    classes = class_differences(words, measures=measures, group=group, covariates=lexical, by=by)
if report.has(len(classes), "parts of speech that occur in ten sentences of each group"):
    shifts = shift_by_length(words, measures=measures, group=group, covariates=lexical, by=by)
    adjusted = classes.query("with_length")
    method = f"the test on all words {adjusted_for(lexical)}".strip()
    report.finding(comparison.word_classes(adjusted, by, method))
    frequency = [name for name in lexical if name != "length"]
    report.finding(findings.adjusted(findings.length_explains(classes, shifts), frequency))
    report.figure(
        plots.intervals(
            adjusted,
            x="difference",
            y="pos",
            hue=plots.significance(adjusted["p"]),
            panels=cells,
            axis=plots.contrast_axis(adjusted),
        ),
        "pos_adjusted",
        "Adjusted differences in each part of speech, with simultaneous 95% intervals.",
        alt="A point with an interval for each part of speech; orange diamonds are significant.",
    )
    caption = "The adjusted difference in each part of speech, with and without length."
    report.table(classes, "pos_adjusted", caption, folded=True, unit="log")
    caption = "How much of each difference goes when we adjust for length."
    report.table(shifts, "length_shift", caption, folded=True, unit="log")

# %% [markdown]
# ## Word position, tested
#
# Both cubics in one model, with the same adjustment and clustering. The band covers the whole curve
# of the difference at once, and the F test asks whether the two curves are parallel.

# %%
curves = compare_curves(words, measures=measures, group=group, covariates=lexical, by=by)
of_changes = [*cells, "group", "change", "low", "high", "p"]
if report.has(len(curves.band), "ten sentences of five words or more"):
    report.finding(findings.adjusted(findings.curves(curves.tests, by), lexical))
    panels = plots.Panels(curves.band, by=cells, height=2.3, sharex=True)
    for axes, rows in panels:
        axes.axhline(0, color="black", lw=0.6)
        sns.lineplot(rows, x="position", y="difference", ax=axes)
        axes.fill_between(rows["position"], rows["low"], rows["high"], alpha=0.2, lw=0)
    report.figure(
        panels.finish(x="Relative position in the sentence", y=plots.contrast_axis(curves.band)),
        "curve_difference",
        "The difference between the groups' curves, with a simultaneous 95% band.",
        alt="Curves of the difference over position in the sentence, with bands around them.",
    )
    report.download(curves.band, "curve_difference", "The values of the figure")
    report.table(curves.tests, "curve_tests", "Joint tests that the curves are parallel.")
    caption = "Each group's change over the last quarter of the sentence."
    report.table(curves.changes, "final_quarter", caption, show=of_changes, unit="log")

# %% [markdown]
# ## Punctuation
#
# A punctuation mark takes up space, and whoever draws the interest areas must give that space to
# the word before it or to the word after it. If two groups' texts were divided differently, the
# words next to punctuation differ for that reason alone. Such words are not a random sample: nouns
# often end a clause, pronouns often begin one, and every sentence ends in punctuation. An artefact
# of the areas can therefore look like a difference in word class or in position.
#
# The artefact would show as a mirror image, with one group higher before punctuation and the other
# higher after it. Word means cannot prove how the areas were drawn, and the groups may really
# differ at the ends of clauses. In both cases, the part of a difference that disappears without
# these words is about punctuation.

# %%
need = "words shown with punctuation, and words without, in ten sentences"
around = []
if can_be_checked(words):
    around = analysis.means_around_marks(
        words, measures=measures, group=group, covariates=lexical, by=by, logged=[]
    )
if len(around):
    report.finding(findings.adjusted(findings.around_marks(around, by), lexical))
    report.figure(
        plots.intervals(
            around,
            x="mean",
            y="place",
            hue="group",
            panels=cells,
            axis=f"Mean for an average word ({plots.UNIT})",
            zero=False,
        ),
        "around_marks",
        "Each group's mean next to punctuation within a sentence and at its ends, adjusted for "
        "length and frequency, with 95% intervals.",
        alt="Each group's mean away from punctuation, before it and after it.",
    )
    caption = "Each group's mean next to punctuation, adjusted for length and frequency."
    report.table(around, "around_marks", caption, folded=True, unit=units_of(around))

# %% [markdown]
# Here are the overall, word-class and position tests again, with all words and without the words
# next to punctuation. Each test is adjusted and clustered as above. Fewer words alone would widen
# an interval and leave the estimate where it was, so we also test the change in the estimate.

# %%
both_ways = []
if can_be_checked(words):
    both_ways = analysis.with_and_without_marks(
        words, measures=measures, group=group, covariates=lexical, by=by, logged=[]
    )
if report.has(len(both_ways), need):
    notable = findings.notable(both_ways)
    for sentence in findings.with_and_without(notable, by):
        report.finding(findings.adjusted(sentence, lexical))
    if len(classes):
        report.finding(findings.unchecked_classes(classes, both_ways))
    report.figure(
        plots.intervals(
            plots.one_row_each_way(notable),
            x="estimate",
            y="test",
            hue="words",
            panels=cells,
            axis=plots.contrast_axis(notable),
        ),
        "punctuation",
        "Differences between the groups with and without the words next to punctuation, with 95% "
        "intervals. “Final quarter” is the difference in the change at a sentence's end.",
        alt="Pairs of points with intervals: each difference with all words and with fewer.",
    )
    results = ["estimate", "p", "estimate_no_marks", "p_no_marks", "p_change"]
    shown = ["test", *cells, "contrast", *results]
    caption = "Adjusted differences between the groups, with all words and away from punctuation."
    report.table(notable, "punctuation_notable", caption, show=shown, unit="log")
    report.download(both_ways, "punctuation", "The same for every part of speech")

# %%
if len(both_ways):
    away = words[~is_beside_mark(words)]
    curves_away = compare_curves(away, measures=measures, group=group, covariates=lexical, by=by)
    if len(curves_away.tests):
        keys = [*cells, "contrast"]
        tests = curves.tests.merge(curves_away.tests, on=keys, suffixes=("", "_no_marks"))
        report.finding(findings.adjusted(findings.curves_without_marks(tests), lexical))
        shown = [*keys, "f", "p", "f_no_marks", "p_no_marks"]
        report.table(tests, "curves_and_marks", "Tests that the curves are parallel.", show=shown)
    caption = "Each group's change over the last quarter of the sentence, away from punctuation."
    report.table(
        curves_away.changes,
        "final_quarter_no_marks",
        caption,
        show=of_changes,
        unit="log",
        folded=True,
    )
    report.download(
        curves_away.tests, "curve_tests_no_marks", "Away from punctuation, the joint tests"
    )
    report.download(curves_away.band, "curve_difference_no_marks", "The curves' difference")

    mixed_away = mixed_effect(away, measures=measures, group=group, covariates=covariates, by=by)
    report.download(mixed_away, "mixed_no_marks", "The mixed model")
    if "pos" in words:
        classes_away = class_differences(
            away, measures=measures, group=group, covariates=lexical, by=by
        )
        shifts_away = shift_by_length(
            away, measures=measures, group=group, covariates=lexical, by=by
        )
        report.download(classes_away, "pos_adjusted_no_marks", "The parts of speech")
        report.download(shifts_away, "length_shift_no_marks", "The part that length plays")

# %% [markdown]
# ## Line edges
#
# Words at the edge of a line, or at the end of a paragraph, are fixated less, and a paragraph's
# last word is also its sentence's. The data does not say where lines broke, so that is inferred
# from the eye movements on other sentences. Here the change over the final quarter is tested again,
# adjusted for the probability that a word lies at an edge.

# %%
if report.has(study.prediction.layout, "“prediction.layout” in the study file"):
    edges = line_edges(experiment)
    placed = pd.concat([words, edges], axis="columns")
    unmarked = placed[~is_beside_mark(placed)]
    with_edges = [*lexical, *edges]
    everywhere = compare_curves(
        placed, measures=measures, group=group, covariates=with_edges, by=by
    )
    elsewhere = compare_curves(
        unmarked, measures=measures, group=group, covariates=with_edges, by=by
    )

    changes = findings.line_edges(everywhere.changes, elsewhere.changes)
    report.finding(findings.adjusted(changes, lexical))
    caption = "The change over the final quarter, adjusted for line edges."
    report.table(everywhere.changes, "final_quarter_edges", caption, show=of_changes, unit="log")
    caption = "The change over the final quarter away from punctuation, adjusted for line edges."
    report.table(
        elsewhere.changes, "final_quarter_edges_no_marks", caption, show=of_changes, unit="log"
    )
    report.download(everywhere.tests, "curve_tests_edges", "Tests that the curves are parallel")
    report.download(elsewhere.tests, "curve_tests_edges_no_marks", "The same away from punctuation")

# %% [markdown]
# ## What averaging readers away costs
#
# When groups are different people, a few slow readers shift every word mean of their group
# together, and a test on word means takes that for an effect. Here two groups that do not differ
# read the same words, again and again. Adding a known effect to the same experiments gives the
# power, for someone who plans a study. It depends on how much readers vary, which `power` in the
# study file sets.

# %%
design = study.power
our_words = int(words.groupby(study.conditions).size().min())
our_readers = words["n_readers"].median() if "n_readers" in words else design.readers[0]
experiments = simulate_null(
    readers=design.readers,
    words=design.words,
    more_words=our_words,
    sds=design.sds,
    repeats=design.repeats,
    seed=study.seed,
)
rates = false_positives(experiments)
powers = power_to_find(experiments, effects=design.effects)
report.say(findings.simulation(design.sds, design.repeats))
report.finding(findings.false_positives(rates, our_readers, our_words))
report.say(findings.readers_needed(powers))

# %%
figure = plots.new_figure(height=3.8)
left, right = figure.subplots(1, 2, sharey=True)
tests = rates["model"] + rates["words"].map(", {:,} words".format)
sns.lineplot(rates, x="readers", y="rate", hue=tests, style=tests, markers=True, ax=left)
sizes = powers["effect"].map("true effect {:g} (log)".format)
sns.lineplot(powers, x="readers", y="power", hue=sizes, style=sizes, markers=True, ax=right)
for axes, goal in [(left, 0.05), (right, 0.8)]:
    axes.axhline(goal, color=plots.GREY, lw=0.8)
    axes.set(xscale="log", xlabel="Readers per group", ylim=(0, 1.02))
    axes.set_xticks(design.readers, design.readers)
    axes.minorticks_off()
    sns.move_legend(axes, "upper center", bbox_to_anchor=(0.5, -0.17), title="")
left.set(title="No true effect: false positives", ylabel="Share of experiments with p < .05")
right.set(title="Power of the mixed model")
report.figure(
    figure,
    "power",
    "False positives and power by the number of readers. Grey lines mark 5% and 80%.",
    alt="Over readers per group: each model's false-positive rate, and the power for each effect.",
)
report.table(
    rates, "false_positives", "False-positive rates.", unit="share", labels=["words", "readers"]
)
report.table(
    powers,
    "power",
    "Power, as a share of experiments. Each column is a number of readers per group.",
    show=["effect", "power"],
    across="readers",
    headings={"effect": "True effect (log)"},
)
