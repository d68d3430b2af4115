# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do embeddings help on new text?
#
# A contextual embedding is all but unique to its word in its sentence. When *random words* are held
# out for testing, row by row, it lets a regressor find the word's twin from the other condition.
# The question is how much of the gain is left when *whole sentences* are held out. Each regressor
# is fitted with and without embeddings, on the same folds and with no interactions. Language models
# need the extra `lm`.

# %% tags=["parameters"]
study = "mcfix-bert"
out = ""
settings = "fast"

# %%
import analysis
from analysis.prediction.comparisons import embedding_gains
from analysis.report import plots
from analysis.report.findings import accuracy as findings
from analysis.report.labels import HELD_OUT, units_of
from analysis.study.features import prediction_folds, prediction_problems

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
report.require(study.graded_measures, "a duration or a count among the measures")
report.require(study.prediction.embeddings, "a model under “prediction.embeddings”")

experiment = analysis.Experiment(study, data=study.prediction.data, all_columns=False)
report.say(experiment.data.note)
report.say(" ".join(map(str, experiment.log.exclusions)))

# %% [markdown]
# ## The gain on each kind of fold
#
# CatBoost (gbdt) is the strongest of the tree models, and Bayesian ridge (brr) the linear model
# that tunes its own penalty to so many columns. The intervals resample sentences, and hold the
# fitted models fixed.

# %%
gains = embedding_gains(
    prediction_problems(experiment),
    measures=study.graded_measures,
    regressors=["gbdt", "brr"],
    folds=prediction_folds(study),
    exact=report.exact,
)
gains = findings.with_percent_gain(gains)
for sentence in findings.embeddings(gains):
    report.finding(sentence)
if not report.exact:
    report.finding(
        "With our fast settings, CatBoost can grow more trees with embeddings than without. A gain "
        "or loss of up to about 2% can come from the settings alone."
    )

# %%
report.figure(
    plots.intervals(
        gains.assign(model=gains["regressor"] + " + " + gains["embedding"]),
        x="gain",
        low="gain_low",
        high="gain_high",
        y="model",
        hue="Held out: " + gains["split"].map(HELD_OUT),
        panels=["group", "measure"],
        axis=f"Fall in MAE ({plots.UNIT})",
    ),
    "embedding_gains",
    "How far embeddings lower the error, with paired 95% intervals.",
    alt="For each target and regressor, the gain from embeddings on both kinds of fold.",
)
results = ["mae", "r2", "percent_gain", "gain", "gain_low", "gain_high"]
report.table(
    gains,
    "embedding_gains",
    f"The error with embeddings, and the gain from them ({report.settings} settings).",
    show=["group", "embedding", "measure", "regressor", "split", *results],
    unit=units_of(gains),
)
