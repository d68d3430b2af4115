# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do Mandarin and Cantonese readers differ?
#
# Li, Peng, Hsu and Chersoni (2023) had readers of each variety read a translation of *The Little
# Prince*, once naturally (NR) and once searching for information (TSR). They report that Cantonese
# readers fixate longer overall, and that the two differ on nouns, on pronouns and at the ends of
# sentences.
#
# This notebook rebuilds those results from their data, and then asks whether something else could
# give them.

# %%
import pandas as pd
import seaborn as sns

import analysis

sns.set_theme(style="ticks", palette="colorblind")

NAMES = {
    "ffd": "FFD",
    "sfd": "SFD",
    "tfd": "TFD",
    "mean": "Mean (ms)",
    "sd": "SD (ms)",
    "estimate": "Estimate (log ms)",
    "difference": "Difference (log ms)",
    "estimate_no_marks": "Away from marks (log ms)",
    "p_no_marks": "p away from marks",
    "p_change": "p that it changes",
}


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """With units in the headings, and one label for each row, which stays in view on a phone."""
    table = table.rename(index=NAMES, columns=NAMES)
    return table.set_axis(table.index.map(" ".join))


# %% [markdown]
# ## The data
#
# Each row is one word in one task. FFD, SFD and TFD are its first, *second* and total fixation
# duration in milliseconds, averaged over readers, with 0 for a reader who did not fixate it. Length
# is in syllables, and frequency is per million words.

# %%
experiment = analysis.Experiment("mcfix")
words = experiment.words
measures = ["ffd", "sfd", "tfd"]

print(*experiment.log.sentences)
first = words[["group", "task", "word", "pos", "length", "frequency", *measures]].head(7)
first.rename(columns={name: f"{name} (ms)" for name in measures}).round(1)

# %% [markdown]
# ## Table 2: the plain means
#
# On the face of it the varieties hardly differ.

# %%
means = analysis.describe(words, measures=measures, by=["task", "group"])
readable(means.pivot_table(["mean", "sd"], ["task", "group"], "measure", sort=False)).round(2)

# %% [markdown]
# ## Table 3: is Cantonese slower, word for word?
#
# Cantonese words are shorter, and short words are read faster. The paper therefore compares log
# durations with frequency, part of speech and length held equal, so that an estimate of 0.03 means
# about 3% longer in Cantonese.
#
# Its table comes out only if outliers are trimmed first, which it does not mention; we inferred the
# step. Here is the result both ways. The paper prints the trimmed values, except that its two
# estimates for NR FFD look misprinted.

# %%
effects = {
    label: analysis.group_effect(
        words,
        measures=measures,
        group="group",
        covariates=["frequency", "pos", "length"],
        by="task",
        trim=trim,
        length="length",
    ).set_index(["task", "measure", "with_length"])
    for label, trim in {"trimmed": True, "untrimmed": False}.items()
}
for label, table in effects.items():
    longer = table.query("with_length and low > 0")
    print(f"{label.capitalize()}, with length: significantly longer in {len(longer)} of 6.")

side_by_side = {label: table[["estimate", "p"]] for label, table in effects.items()}
models = {True: "with length", False: "without"}
readable(pd.concat(side_by_side, axis="columns").rename(models)).round(3)

# %% [markdown]
# These tests treat words as independent, and the readers are averaged away, so they describe these
# readers on this text and nothing more.
#
# ## Figure 5: word classes
#
# Tukey's test compares the varieties within each part of speech. The paper draws Mandarin minus
# Cantonese; here, as above, it is Cantonese minus Mandarin. Interjections and proper nouns are too
# rare to draw on the same scale.

# %% alt="The difference between the varieties in each part of speech, with intervals."
classes = analysis.tukey_within(words, measures=measures, group="group", within="pos", by="task")
classes["significant"] = classes["p"] < 0.05

common = classes.query("pos not in ['INTJ', 'PROPN']")
grid = sns.FacetGrid(common, row="task", col="measure", sharex="col", height=2.8, aspect=1.1)
for (task, measure), axes in grid.axes_dict.items():
    rows = common[(common["task"] == task) & (common["measure"] == measure)]
    axes.axvline(0, color="black", linewidth=0.6)
    axes.hlines(rows["pos"], rows["low"], rows["high"], color="grey")
    sns.scatterplot(rows, x="difference", y="pos", hue="significant", legend=False, ax=axes)
grid = grid.set_titles("{row_name} {col_name}").set_axis_labels("Cantonese − Mandarin (log ms)", "")

# %% [markdown]
# These are the significant ones, drawn above in orange. Below zero, Mandarin readers take longer.

# %%
significant = classes.query("significant").sort_values("pos", kind="stable")
readable(significant.set_index(["pos", "task", "measure"])[["difference", "p"]]).round(3)

# %% [markdown]
# ## Figure 3: position in the sentence
#
# A cubic for each variety, with its 95% band. The paper points to the right-hand ends, where
# Cantonese falls. The curves also part at the left, the other way round.

# %% alt="Curves of log duration over position in the sentence, one for each variety."
curves = analysis.cubic_fits(
    words, measures=measures, group="group", position="relative_position", by="task"
)
grid = sns.FacetGrid(curves, row="task", col="measure", hue="group", sharey="col", height=2.8)
grid.map(sns.lineplot, "position", "fit")
for (task, measure), axes in grid.axes_dict.items():
    rows = curves[(curves["task"] == task) & (curves["measure"] == measure)]
    for _, curve in rows.groupby("group", sort=False):
        axes.fill_between(curve["position"], curve["low"], curve["high"], alpha=0.2, linewidth=0)
grid = grid.set_titles("{row_name} {col_name}").set_axis_labels(
    "Relative position", "log(1 + mean in ms)"
)
grid = grid.add_legend(title="")

# %% [markdown]
# ## What else would give this? Punctuation
#
# Nouns often end a clause, pronouns often begin one, and every sentence ends in a mark. All three
# findings thus concern words that stand beside punctuation. A mark takes up room on the screen, and
# whoever draws the areas around the words must give that room to the word before it or to the word
# after. If the two texts were divided differently, one variety will be higher before a mark, and
# the other after it.

# %% alt="Each variety's first fixation duration before a mark, after one, and with none."
around = analysis.means_around_marks(
    words,
    measures="ffd",
    group="group",
    covariates=["frequency", "length"],
    logged="frequency",
    by="task",
)
grid = sns.FacetGrid(around, col="task", hue="group", height=3, aspect=1.3)
grid.map(sns.scatterplot, "mean", "place")
for task, axes in grid.axes_dict.items():
    rows = around[around["task"] == task]
    axes.hlines(rows["place"], rows["low"], rows["high"], color="grey", zorder=0)
grid = grid.set_titles("{col_name}").set_axis_labels("Adjusted FFD (ms)", "").add_legend(title="")

# %% [markdown]
# The lines are 95% intervals, and the mirror image is there. So here are the tests again, with all
# words and without those beside a mark. Unlike Tukey's, they hold length and frequency equal and
# allow for words of a sentence going together, so their counts differ from those above. The word
# classes' p-values are Bonferroni-corrected for their number, and so often reach 1.
# The last column tests whether the estimate itself moves, as it would not if we had only lost
# words.

# %%
tests = analysis.with_and_without_marks(
    words,
    measures=measures,
    group="group",
    covariates=["frequency", "length"],
    logged="frequency",
    by="task",
).set_index(["test", "task", "measure"])

names = {"NOUN": "Nouns", "PRON": "Pronouns", "final quarter": "Sentence ends", "all": "Overall"}
for test, name in names.items():
    counts = (tests.loc[test, ["p", "p_no_marks"]] < 0.05).sum()
    print(f"{name}: significant in {counts['p']} of 6, and {counts['p_no_marks']} away from marks.")

shown = tests.loc[list(names), ["estimate", "p", "estimate_no_marks", "p_no_marks", "p_change"]]
readable(shown.rename(names)).round(3)

# %% [markdown]
# ## What to make of it
#
# A difference that goes when the words beside a mark are left out is confounded with punctuation.
# That does not refute it: the files cannot prove how the areas were drawn, and the varieties may
# really differ at the ends of clauses. There the estimate only shrinks, and `05_robustness` finds
# part of it again once the edges of lines are held equal too. The overall difference is a separate
# matter, and away from marks it points the paper's way.
#
# The notebook `05_robustness` has the stricter tests, and `09_ledger` our verdict on each claim. To
# run these analyses on your own experiment, start from the tutorial in `docs`.
