# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Corpus regression
#
# How do a word and the words before it change its reading time? Each duration is regressed on the
# study's covariates, such as length, frequency and surprisal. With `spillover`, the model also has
# the same covariates of the preceding words. Word n − 1 is the previous word in the text.

# %% tags=["parameters"]
study = "spillover"
out = ""
settings = "fast"

# %%
import pandas as pd

import analysis
from analysis.effects.spillover import ends_sentence
from analysis.report import plots
from analysis.report.findings import spillover as prose
from analysis.report.findings.effects import subject_of
from analysis.report.labels import capitalised, covariate_label

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
experiment = analysis.Experiment(study, all_columns=False)
rows = experiment.words if experiment.readings is None else experiment.readings
numeric = list(rows.filter(experiment.predictors).select_dtypes("number"))
report.require(numeric and study.durations, "a numeric covariate and a duration")

tables = {}
shared = {"factors": list(study.factors), "logged": experiment.logged, "adjust": study.adjust}
if experiment.readings is not None:
    design = experiment.design | {"primary": None, "keep_last_words": bool(study.regions)}
    readings = experiment.regions()
    tables["readers' rows"] = analysis.corpus_regression(readings, study.durations, **design)
words = experiment.words
if set(experiment.predictors) <= set(words) and (means := list(words.filter(study.durations))):
    tables["word means"] = analysis.corpus_regression(
        words, means, experiment.predictors, by=study.by, fixed=experiment.model.fixed, **shared
    )
table = pd.concat(tables, names=["data"]).reset_index(level=0).reset_index(drop=True)

by = list(table.filter(["region", *study.by]))
for text in prose.slopes(table, by):
    report.finding(text, leading=True)

# %%
table["name"] = list(map(covariate_label, table["covariate"], table["logged"]))
table["word"] = [f"n − {lag}" if lag else "n" for lag in table["lag"]]
table["panel"] = [
    capitalised(f"{subject_of(row, list(row.dropna().filter(by).index))}, {row['data']}")
    for _, row in table.iterrows()
]
report.figure(
    plots.intervals(
        table,
        x="ms_per_sd",
        y="name",
        hue="word",
        panels=["panel"],
        axis="Effect (ms per SD)",
        low="per_sd_low",
        high="per_sd_high",
        hue_title="Word",
    ),
    "regression",
    "The effect of one SD of each covariate, with 95% intervals. Word n is the word being read.",
    alt="For each measure and covariate, the effects of the word and of the preceding words.",
)

# %% [markdown]
# ## The estimates
#
# Each effect is adjusted for all the others. Length, frequency and surprisal are correlated, so an
# effect would change if another covariate were dropped. The p-values are corrected over the
# measures, and not over the covariates.
#
# Readers' rows get the model of the effects page. By default, its slopes vary between readers and
# items. If durations are logged, the effects are for a typical word, whose duration is the
# geometric mean. Word means get a linear mixed model in ms, with random intercepts for sentence and
# word type. That model does not generalise to other readers, and its intervals are often narrower.

# %%
sizes = ["ms", "ms_low", "ms_high", "sd", "ms_per_sd"]
report.table(
    table.drop(columns="panel"),
    "regression",
    "The effect of each covariate, in ms per unit and per SD. The 95% intervals are per unit.",
    show=["data", *by, "measure", "name", "word", *sizes, "t", "df", "p", "p_adjusted"],
    headings={
        "name": "Covariate",
        "ms": "ms per unit",
        "ms_low": "95% low",
        "ms_high": "95% high",
        "ms_per_sd": "ms per SD",
    },
)

# %% [markdown]
# ## What the models leave out
#
# The first words of each text have no earlier words. The last word of each sentence is left out
# too, except in a region that the study defines. Readers pause at that word, and the covariates
# would take the credit for the pause.

# %%
report.say(" ".join(map(str, experiment.log.exclusions)))
if "word means" in tables:
    unfixated = "count as 0 ms in" if study.data.unfixated == "zero" else "are left out of"
    report.say(
        f"Of the {len(words):,} words, {ends_sentence(words).sum():,} end a sentence. Unfixated "
        f"words {unfixated} the word means."
    )
models = table[["data", *by, "measure", "n", "status"]].drop_duplicates()
report.table(models, "regression_models", "The number of rows in each model, and its status.")
