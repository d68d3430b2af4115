# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Is a better language model more human-like?
#
# A model is better the lower its perplexity, and more human-like the more its surprisal says about reading times.
# This page applies the method of Kuribayashi et al. (2021) to **other data than theirs**, which is not available.
# It is no replication.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.experiment import load_words
from analysis.report.figures import companions as figures
from analysis.report.findings import companions as findings
from analysis.report.notebook import Report
from analysis.stats import predictive as surprisal
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)
words, measures = load_words(study), study.graded_measures
report.say(study.data.note)

# %% [markdown]
# ## Predictive power
#
# The gain in log-likelihood per word, on ten folds of held-out sentences, when the surprisal of a word and the two
# before it joins their frequency and length. The p-value flips the signs of whole sentences. Within a group all
# models are scored on the same words, as is their perplexity. Perplexities do not compare across languages.
# A sentence's last word is left out, since readers linger there whatever it is.

# %%
if report.has_surprisal(words):
    power = surprisal.predictive_power(words, measures, study.groups, study.splits)
    if len(power) or report.leave_out("at least 100 words in 10 sentences"):
        ranks = surprisal.perplexity_against_power(power)
        report.finding(findings.predictive_power(power, ranks))
        report.figure(
            figures.power_by_perplexity(power[power["measure"] == measures[0]]),
            "predictive_power",
            "Each model's predictive power for the study's first measure, against its perplexity.",
            alt="For each group, a point per language model: predictive power over perplexity.",
        )
        report.table(
            ranks,
            "perplexity_and_power",
            "Which model leads, and the rank correlation over models.",
            optional=True,
        )
        report.table(
            power, "predictive_power", "Perplexity and predictive power.", folded=len(power) > 40
        )

# %% [markdown]
# ## The gain within the sample
#
# Some studies report the whole gain in fitted log-likelihood instead. Here the baseline is log frequency, length,
# position and their pairwise products, without a sentence's first and last word. Such a gain is never negative.

# %%
if report.has_surprisal(words):
    gains = surprisal.in_sample_gain(words, measures, study.groups)
    report.table(
        gains,
        "in_sample_gain",
        "What the word's own surprisal adds to the fit.",
        folded=len(gains) > 40,
    )

# %% [markdown]
# ## How uneven reading is
#
# Training pushes a model to make every word equally unsurprising. If readers are far from even over the sentence
# and over parts of speech, a better model may therefore be less like them.

# %%
if report.has_surprisal(words):
    spread, profile = surprisal.unevenness(words, measures[0], study.groups)
    report.finding(findings.unevenness(spread, measures[0]))
    report.figure(
        figures.profiles(profile, measures[0]),
        "unevenness",
        "Reading time and each model's surprisal over the sentence.",
        alt="For each group, lines of relative reading time and surprisal over five parts of the sentence.",
    )
    caption = "The coefficient of variation, and the shares of variance due to position and part of speech."
    report.table(spread, "unevenness", caption, folded=len(spread) > 20)

# %% [markdown]
# ## Published figures, as context only

# %%
report.context("power")
