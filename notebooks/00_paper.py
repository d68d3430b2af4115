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

printed = analysis.Report("mcfix").printed  # This function returns the paper's printed values.
sns.set_theme(style="ticks", palette="colorblind")

NAMES = {
    "ffd": "FFD",
    "sfd": "SFD",
    "tfd": "TFD",
    "mean": "Mean (ms)",
    "sd": "SD (ms)",
    "estimate": "Estimate (log ms)",
    "difference": "Difference (log ms)",
    "estimate_no_marks": "Away from punctuation (log ms)",
    "p_no_marks": "p away from punctuation",
    "p_change": "p that it changes",
}


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Add units, format p-values, and join each row's labels into one label.

    A single label stays in view when the table is scrolled on a phone.
    """
    table = table.copy()
    for column in table:
        name = column if isinstance(column, str) else column[-1]
        if name.partition("_")[0] == "p":
            table[column] = ["< 0.001" if p < 0.001 else f"{p:.3f}" for p in table[column]]
    table = table.round(3).rename(index=NAMES, columns=NAMES)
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
# The plain means of the two varieties hardly differ. Our values stand beside the paper's.

# %%
means = {
    "Ours": analysis.describe(words, measures=measures, by=["task", "group"]).round(2),
    "Published": printed("descriptives"),
}
cell = ["task", "group", "measure"]
side_by_side = {label: table.set_index(cell)[["mean", "sd"]] for label, table in means.items()}
readable(pd.concat(side_by_side, axis="columns"))

# %% [markdown]
# ## Table 3: is Cantonese slower, word for word?
#
# Cantonese words are shorter, and short words are read faster. The paper therefore compares log
# durations, adjusted for frequency, part of speech and length. An estimate of 0.03 means about 3%
# longer in Cantonese.
#
# We get the paper's table only if we first trim outliers. The paper does not mention this step, and
# we inferred it. The published values equal our trimmed ones, except for the two estimates for NR
# FFD, which look misprinted.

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
    )
    for label, trim in {"Trimmed": True, "Untrimmed": False}.items()
}
for label, table in effects.items():
    longer = table.query("with_length and low > 0")
    print(f"{label} and with length, Cantonese is significantly longer in {len(longer)} of 6.")

effects = {"Published": printed("linear").astype({"p": float}), **effects}
cell = ["task", "measure", "with_length"]
side_by_side = {label: table.set_index(cell)[["estimate", "p"]] for label, table in effects.items()}
models = {True: "with length", False: "without length"}
readable(pd.concat(side_by_side, axis="columns").rename(models))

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
readable(significant.set_index(["pos", "task", "measure"])[["difference", "p"]])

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
# Nouns often end a clause, pronouns often begin one, and every sentence ends in punctuation. All
# three findings therefore concern words next to punctuation. A punctuation mark takes up space on
# the screen, and whoever draws the interest areas must give that space to the word before it or to
# the word after it. If the two texts were divided differently, one variety will be higher before
# punctuation, and the other will be higher after it.

# %% alt="Each variety's first fixation duration before, after and away from punctuation."
around = analysis.means_around_marks(
    words,
    measures="ffd",
    group="group",
    covariates=["frequency", "length"],
    logged="frequency",
    by="task",
)
around["place"] = around["place"].str.replace("a mark|mark", "punctuation", regex=True)
grid = sns.FacetGrid(around, col="task", hue="group", height=3, aspect=1.3)
grid.map(sns.scatterplot, "mean", "place")
for task, axes in grid.axes_dict.items():
    rows = around[around["task"] == task]
    axes.hlines(rows["place"], rows["low"], rows["high"], color="grey", zorder=0)
grid = grid.set_titles("{col_name}").set_axis_labels("Adjusted FFD (ms)", "").add_legend(title="")

# %% [markdown]
# The lines are 95% intervals. The figure shows that mirror image, so we repeat the tests with all
# words and without the words next to punctuation. Unlike Tukey's test, these tests adjust for
# length and frequency and cluster the errors by sentence, so their counts differ from those above.
# The p-values for word classes are Bonferroni-corrected, and often reach 1. The last column tests
# whether the estimate itself changes. Losing words alone would not change it.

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
    with_all, away = (tests.loc[test, ["p", "p_no_marks"]] < 0.05).sum()
    print(f"{name}: {with_all} of 6 tests are significant, and {away} away from punctuation.")

shown = tests.loc[list(names), ["estimate", "p", "estimate_no_marks", "p_no_marks", "p_change"]]
readable(shown.rename(names))

# %% [markdown]
# ## What to make of it
#
# A difference that disappears without the words next to punctuation is confounded with punctuation.
# That does not refute it. The files cannot prove how the interest areas were drawn, and the
# varieties may really differ at the ends of clauses. For sentence ends the estimate only shrinks,
# and part of it is significant again once we also adjust for line edges. The overall difference is
# a separate matter. Away from punctuation, it has the direction that the paper reports.
#
# - [The robustness page](05_robustness.ipynb) has the stricter tests.
# - [The prediction page](03_prediction.ipynb) rebuilds Tables 6 and 7, and
#   [the page on features](04_ablation.ipynb) rebuilds Figure 4.
# - [The ledger](09_ledger.ipynb) gives our verdict on each value and claim.
