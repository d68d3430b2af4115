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
# What was read, and for how long? Each row of the words table is one word in one condition, with its measures
# averaged over readers. FFD, SFD and TFD are first, *second* and total fixation duration, in milliseconds.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.experiment import load_experiment, load_words
from analysis.report.excerpts import annotation_example, opening_texts
from analysis.report.figures import words as figures
from analysis.report.findings import comparison as findings
from analysis.report.notebook import Report
from analysis.stats.descriptives import data_checks, describe, length_by_pos, share_of_shortest
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)
experiment = load_experiment(study)
words = load_words(study, experiment=experiment)
conditions, measures = [*study.splits, *study.groups], study.graded_measures

checks = data_checks(words, measures, by=conditions)
report.say(" ".join([findings.corpus_size(checks), *experiment.notes]))
report.table(
    checks, "data_checks", "The size of the data, and the share of word means that are zero."
)

# %% [markdown]
# ## The text as it was read
#
# The darker a word, the longer readers dwelt on it on average.

# %%
report.figure(
    figures.shaded_text(opening_texts(words, study), measures[-1], by=conditions),
    "shaded_text",
    "The opening of the text, shaded by each word's mean.",
    alt="Running text in which each word lies on a shade of blue that deepens with its mean.",
)

# %% [markdown]
# ## What is known about each word
#
# Frequency is per million words. Length is in syllables for Chinese and in letters otherwise. Distances are in
# words, and depth counts the steps up the dependency tree to its root.

# %%
report.table(annotation_example(words, study), "annotation", "A few words with their annotation.")

# %% [markdown]
# ## Word length by part of speech
#
# Longer words draw longer fixations, so texts that differ in word length differ in reading times for that
# reason alone.

# %%
if report.has(words, "pos", "length"):
    counts = length_by_pos(words, by=study.groups)
    shortest = share_of_shortest(words, by=study.groups)
    report.say(findings.shortest_words(shortest, by=study.groups))
    report.table(shortest, "shortest_words", "The share of words of length 1.")
    report.figure(
        figures.length_by_pos(counts, by=study.groups),
        "length_by_pos",
        "Words of each part of speech, by length, counted over all conditions.",
        alt="Stacked bars of the number of words in each part of speech, coloured by length.",
    )
    report.table(counts, "length_by_pos", "The counts behind the figure.", folded=True)

# %% [markdown]
# ## Means and spreads
#
# The SD is taken across words, not across readers. The footer says how unfixated words were counted, which
# changes every mean here.

# %%
report.table(
    describe(words, measures, by=conditions), "descriptives", "Word means in each condition."
)
