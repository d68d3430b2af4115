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
# A model is better the lower its perplexity, and more human-like the more its surprisal says about
# reading times. This page applies the method of Kuribayashi et al. (2021) to **other data than
# theirs**, which is not available. It is no replication.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from itertools import cycle

import seaborn as sns
from matplotlib.ticker import NullFormatter, ScalarFormatter

import analysis
from analysis.core.schema import surprisal_columns
from analysis.report import plots
from analysis.report.labels import measure_label
from replications.kuribayashi2021 import findings
from replications.kuribayashi2021.predictive_power import (
    in_sample_gain,
    perplexity_against_power,
    predictive_power,
    unevenness,
)
from replications.other_studies import show_other_studies

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
report.require(study.graded_measures, "a duration or a count among the measures")
words = analysis.Experiment(study, all_columns=False).words
measures = study.graded_measures
report.require(
    surprisal_columns(words) and {"frequency", "log_frequency"} & set(words),
    "surprisal and frequency, which “annotate” in the study file can add",
)
report.say(study.data.note)

# For each group, keep only the language models that the study lists for it (those of its language,
# for example).
for group, columns in study.prediction.surprisal.items():
    others = [column for column in surprisal_columns(words).values() if column not in columns]
    if study.group:
        words.loc[words[study.group] == group, others] = None

# %% [markdown]
# ## Predictive power
#
# The gain in log-likelihood per word, on ten folds of held-out sentences, when the surprisal of a
# word and the two before it joins their frequency and length. It is in natural logs, so a gain of
# 0.01 makes each observed time 1% more likely. The p-value flips the signs of whole sentences.
# Within a group all models are scored on the same words, as is their perplexity.
# Perplexities do not compare across languages. A sentence's last word is left out, since readers
# linger there whatever it is.

# %%
power = predictive_power(
    words, measures=measures, group=study.groups, conditions=study.splits, seed=study.seed
)
if report.has(len(power), "at least 100 words in 10 sentences"):
    ranks = perplexity_against_power(power)
    report.finding(findings.predictive_power(power, ranks))

    first = power[power["measure"] == power["measure"].iloc[0]]
    drawn = measure_label(first["measure"].iloc[0])
    models = list(first["model"].unique())
    colours = dict(zip(models, sns.color_palette(n_colors=len(models)), strict=True))
    height = 2.3 if first["group"].nunique() > 3 else 3.6
    panels = plots.Panels(first, by=["group"], height=height)
    for axes, rows in panels:
        axes.axhline(0, color="black", lw=0.6)
        sns.scatterplot(
            rows,
            x="perplexity",
            y="delta_loglik",
            hue="model",
            style="model",
            style_order=models,
            palette=colours,
            s=50,
            ax=axes,
        )
        ends = [float(f"{end:.2g}") for end in rows["perplexity"].agg(["min", "max"])]
        axes.set(xscale="log", xticks=ends, xlim=(0.8 * ends[0], 1.25 * ends[1]))
        axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    report.figure(
        panels.finish(x="Perplexity per word (log scale)", y="Gain in log-likelihood per word"),
        "predictive_power",
        f"Each model's predictive power for {drawn}, against its perplexity.",
        alt="For each group, a point per language model: predictive power over perplexity.",
    )
    caption = "Which model leads, and the rank correlation over models."
    report.table(ranks, "perplexity_and_power", caption, optional=True)
    caption = "Perplexity and predictive power."
    report.table(power, "predictive_power", caption, folded=len(power) > 40)

# %% [markdown]
# ## The gain within the sample
#
# Some studies report the whole gain in fitted log-likelihood instead. Here the baseline is log
# frequency, length, position and their pairwise products, without a sentence's first and last word.
# Such a gain is never negative.

# %%
gains = in_sample_gain(words, measures=measures, group=study.groups)
caption = "The log-likelihood of the baseline, and what the word's own surprisal adds to it."
headings = {"baseline": "Baseline's log-likelihood", "gain": "Gain in log-likelihood"}
report.table(gains, "in_sample_gain", caption, folded=len(gains) > 40, headings=headings)

# %% [markdown]
# ## How uneven reading is
#
# Training pushes a model to make every word equally unsurprising. If readers are far from even over
# the sentence and over parts of speech, a better model may therefore be less like them.

# %%
measure = measures[0]
spread, profile = unevenness(words, measure=measure, group=study.groups)
report.finding(findings.unevenness(spread, measure))

models = [name for name in profile["variable"].unique() if name != measure]
colours = dict(zip(models, cycle(plots.PALETTE[:-1]), strict=False))
height = 2.2 if profile["group"].nunique() > 3 else 3.6
panels = plots.Panels(profile, by=["group"], height=height, sharey=True)
for axes, rows in panels:
    times = rows[rows["variable"] == measure]
    axes.plot(times["part"], times["relative"], "k", lw=2.5, label=measure_label(measure))
    sns.lineplot(
        rows[rows["variable"] != measure],
        x="part",
        y="relative",
        hue="variable",
        style="variable",
        style_order=models,
        palette=colours,
        markers=True,
        ax=axes,
    )
    axes.set_xticks(range(1, 6))
report.figure(
    panels.finish(x="Fifth of the sentence", y="Ratio to the whole sentence's mean"),
    "unevenness",
    "Reading time (the thick black line) and each model's surprisal over the sentence.",
    alt="For each group, relative reading time and surprisal over five parts of the sentence.",
)
caption = "How much reading time and each model's surprisal vary, and with what."
report.table(spread, "unevenness", caption, folded=len(spread) > 20)

# %% [markdown]
# ## Published figures, as context only

# %%
show_other_studies(report, "power")
