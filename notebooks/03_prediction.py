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
# How well do a word's linguistic features predict its reading times, and their SDs over readers?
# Each regressor is cross-validated for each group, with and without the products of pairs of
# features. The error is the mean absolute error (MAE), in the measure's own unit.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
import analysis
from analysis import prediction
from analysis.labels import units_of
from analysis.report.findings import accuracy as findings

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
report.require(study.graded_measures, "a duration or a count among the measures")
experiment = analysis.Experiment(study, data=study.prediction.data, all_columns=False)
problems = prediction.prediction_problems(experiment)
folds = prediction.prediction_folds(study)
regressors = study.prediction.regressors

report.say(findings.design(folds, report.exact))
report.say(experiment.data.note)

# %% [markdown]
# ## Features and regressors
#
# The linguistic features are those of the following that the data has: length and log frequency of
# the word and the one before, position, part of speech, distance to head and root, depth,
# orthographic neighbourhood, surprisal, and punctuation. They are not scaled, and the conditions
# are pooled.

# %%
report.table(prediction.feature_sets(problems), "feature_sets", "The sets of features.")
report.table(
    prediction.regressor_settings(regressors), "regressor_settings", "The regressors' settings."
)

# %% [markdown]
# ## Each regressor
#
# Each cell is the lowest error over interactions and surprisals. That choice is made on the
# held-out folds, so the errors are slightly optimistic.

# %%
grid = prediction.score_regressors(problems, regressors=regressors, folds=folds, exact=report.exact)
errors = prediction.best_per_regressor(grid, measures=study.graded_measures)
report.table(
    errors,
    "regressors",
    f"MAE of each regressor, with the {report.settings} settings.",
    show=["measure", "group", "embedding", "mae"],
    across="regressor",
    unit=units_of(errors),
)
report.download(grid, "regressor_grid", "Every fit")

# %% [markdown]
# ## The best model for each target
#
# A model's name ends in + if it uses interactions. Near-equal models swap places with the folds, so
# the name says less than the error.

# %%
best = prediction.best_models(grid)
for sentence in findings.best_models(best, study.graded_measures, folds):
    report.finding(sentence)
scores = ["mae", "mse", "r2", "pearson", "spearman"]
report.table(
    best,
    "best_models",
    f"The best model for each target, with the {report.settings} settings.",
    show=["measure", "group", "with_embedding", "model", "embedding", *scores],
    unit=units_of(best),
)
