# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Predicting word means
#
# How well do a word's linguistic features predict its reading times, and their SDs over readers? Each regressor
# is cross-validated for each group, with and without the products of pairs of features. The error is the mean
# absolute error (MAE) in milliseconds.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.prediction.evaluation import best_models, best_per_regressor, compare_regressors
from analysis.prediction.preparation import prediction_folds, prediction_problems
from analysis.prediction.problem import feature_sets
from analysis.prediction.regressors import regressor_settings
from analysis.report.findings import accuracy as findings
from analysis.report.notebook import Report
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)
problems, folds = prediction_problems(study), prediction_folds(study)
report.say(findings.design(folds, report.exact))
report.say((study.prediction.data or study.data).note)

# %% [markdown]
# ## Features and regressors
#
# The linguistic features are those of the following that the data has: length and log frequency of the word and
# the one before, position, part of speech, distance to head and root, depth, orthographic neighbourhood,
# surprisal, and punctuation. They are not scaled, and the conditions are pooled.

# %%
report.table(feature_sets(problems), "feature_sets", "The sets of features.")
report.table(
    regressor_settings(study.prediction.regressors),
    "regressor_settings",
    "The regressors' settings.",
)

# %% [markdown]
# ## Each regressor
#
# Each cell is the lowest error over interactions and surprisals. That choice is made on the held-out folds, so
# the errors are slightly optimistic.

# %%
grid = compare_regressors(problems, study.prediction.regressors, folds, report.exact)
report.table(
    best_per_regressor(grid, study.graded_measures),
    "regressors",
    f"MAE of each regressor, with the {report.settings} settings.",
    show=["measure", "group", "embedding", "mae"],
    across="regressor",
)
report.download(grid, "regressor_grid", "Every fit")

# %% [markdown]
# ## The best model for each target
#
# A model's name ends in + if it uses interactions. Near-equal models swap places with the folds, so the name
# says less than the error.

# %%
best = best_models(grid)
for sentence in findings.best_models(best, study.graded_measures, folds):
    report.finding(sentence)
report.table(
    best,
    "best_models",
    f"The best model for each target, with the {report.settings} settings.",
    show=[
        "measure",
        "group",
        "with_embedding",
        "model",
        "embedding",
        "mae",
        "mse",
        "r2",
        "pearson",
        "spearman",
    ],
)
