# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The data
#
# What was read, and for how long? Each row of the words table is one word in one condition, with
# its measures averaged over readers. FFD, SFD and TFD are first, *second* and total fixation
# duration, in milliseconds.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
import seaborn as sns

import analysis
from analysis.core.describe import data_checks, length_by_pos, share_of_shortest
from analysis.report import plots, screens
from analysis.report.findings import comparison as findings
from analysis.report.labels import units_of

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
report.require(study.graded_measures, "a duration or a count among the measures")
experiment = analysis.Experiment(study, all_columns=False)
words = experiment.words
measures = study.graded_measures
conditions = [*study.splits, *study.groups]

checks = data_checks(words, measures=measures, by=conditions)
report.say(" ".join([findings.corpus_size(checks), *experiment.log.sentences]))
report.table(
    checks, "data_checks", "The size of the data, and the share of word means that are zero."
)

# %% [markdown]
# ## The text as it was read
#
# The darker a word, the higher its mean on the measure that the scale names.

# %%
# Show each group's first texts. If there are other conditions, such as tasks, use only the first.
opening = words[(words[study.splits] == words[study.splits].iloc[0]).all(axis="columns")]
each_group = study.groups or (lambda _: "all")
text_number = opening.groupby(each_group)["text"].transform(lambda text: text.factorize()[0])
opening = opening[text_number < study.excerpt.texts].groupby(each_group).head(80)
report.figure(
    screens.shaded_text(opening, measure=measures[-1], by=conditions),
    "shaded_text",
    "The opening of the text, shaded by each word's mean.",
    alt="Running text in which each word lies on a shade of blue that deepens with its mean.",
)

# %% [markdown]
# ## What is known about each word
#
# Frequency is per million words. Length is in syllables for Chinese and in letters otherwise.
# Distances are in words, and depth counts the steps up the dependency tree to its root.

# %%
annotations = ["pos", "root_distance", "head_distance", "depth", "frequency", "length"]
example = words.iloc[study.excerpt.first_word - 1 :].head(study.excerpt.words)
example = example.filter(["text", "position", "word", *annotations])
in_units = {
    "root_distance": "Distance to root (words)",
    "head_distance": "Distance to head (words)",
    "frequency": "Frequency (per million)",
}
report.table(example, "annotation", "A few words with their annotation.", headings=in_units)

# %% [markdown]
# ## Word length by part of speech
#
# Longer words draw longer fixations, so texts that differ in word length differ in reading times
# for that reason alone.

# %%
if report.has("pos" in words, "parts of speech, in a column “pos”"):
    shortest = share_of_shortest(words, by=study.groups)
    report.say(findings.shortest_words(shortest, by=study.groups))
    report.table(shortest, "shortest_words", "The share of words of length 1.")

    counts = length_by_pos(words, by=study.groups, longest=4)
    counts["lengths"] = counts["length"].map("{:g}".format).replace("4", "4 or more")
    bars = counts.assign(size="Length " + counts["lengths"])
    sizes = sorted(bars["size"].unique())
    classes = counts.groupby("pos")["n"].sum().sort_values().index
    panels = plots.Panels(
        bars, by=study.groups, height=0.25 * len(classes) + 0.6, sharex=True, sharey=True
    )
    for axes, rows in panels:
        table = rows.pivot_table("n", "pos", "size").reindex(index=classes, columns=sizes)
        table.plot.barh(
            stacked=True, width=0.8, color=sns.color_palette("viridis", len(sizes)), ax=axes
        )
    report.figure(
        panels.finish(x="Words"),
        "length_by_pos",
        "Words of each part of speech, by length, counted over all conditions.",
        alt="Stacked bars of the number of words in each part of speech, coloured by length.",
    )
    report.table(
        counts,
        "length_by_pos",
        "Words by part of speech and length.",
        show=[*study.groups, "pos", "lengths", "n", "share"],
        folded=True,
        headings={"lengths": "Length", "n": "Words", "share": "Share of its class"},
        labels=["lengths"],
    )

# %% [markdown]
# ## Means and spreads
#
# The SD is taken across words, not across readers. The footer says how unfixated words were
# counted, which changes every mean here.

# %%
means = analysis.describe(words, measures=measures, by=conditions, unfixated="zero")
report.table(means, "descriptives", "Word means in each condition.", unit=units_of(means))
