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
from analysis.prediction.cross_validation import best_models, best_per_regressor, score_regressors
from analysis.prediction.problem import feature_sets
from analysis.prediction.regressors import regressor_settings
from analysis.report.findings import accuracy as findings
from analysis.report.labels import units_of
from analysis.study.features import plain_problems, prediction_folds, prediction_problems
from replications.li2023.set_ups import compare_set_ups, describe_set_ups, set_ups_beside_published

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
report.require(study.graded_measures, "a duration or a count among the measures")
experiment = analysis.Experiment(study, data=study.prediction.data, all_columns=False)
problems = prediction_problems(experiment)
folds = prediction_folds(study)
regressors = study.prediction.regressors

report.say(findings.design(folds, report.exact))
report.say(experiment.data.note)
report.say(" ".join(map(str, experiment.log.exclusions)))

# %% [markdown]
# ## Features and regressors
#
# The linguistic features are those of the following that the data has: length and log frequency of
# the word and the one before, position, part of speech, distance to head and root, depth,
# orthographic neighbourhood, surprisal, and punctuation. They are not scaled. The conditions of a
# group, such as its tasks, share one model, and the condition is a feature too.

# %%
report.table(feature_sets(problems), "feature_sets", "The sets of features.")
report.table(
    regressor_settings(regressors),
    "regressor_settings",
    "The regressors' settings.",
    headings={"exact": "Authors' setting", "fast": "Our fast setting"},
)

# %% [markdown]
# ## Each regressor
#
# Each cell is the lowest error over interactions and surprisals. That choice is made on the
# held-out folds, so the errors are slightly optimistic.

# %%
grid = score_regressors(problems, regressors=regressors, folds=folds, exact=report.exact)
errors = best_per_regressor(grid, measures=study.graded_measures)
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
best = best_models(grid)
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

# %% [markdown]
# ## What we inferred of the paper's set-up
#
# The paper does not list the task among its features, and a slip in the authors' published script
# makes that column constant. The script also keeps the words that have no syllables, which the
# paper leaves out of its other tables. We use the task as a feature, and we leave those words out.
#
# **Both steps are inferences from the printed values. The authors have not confirmed them.** The
# table shows the evidence, by undoing each step in turn. Because we chose the steps for their fit,
# our agreement with Tables 6 and 7 is not an independent check of them.

# %%
if report.has(study.published, "published values, named by “published” in the study file"):
    rebuilt = plain_problems(experiment)
    all_rows = experiment.data.model_copy(update={"drop_zero_length": False})
    set_ups = {
        "Our set-up": rebuilt,
        "Without the task": [problem.without_conditions() for problem in rebuilt],
        "With the rows without syllables": plain_problems(
            analysis.Experiment(study, data=all_rows, all_columns=False)
        ),
    }
    evidence = set_ups_beside_published(
        compare_set_ups(set_ups, study.graded_measures, folds, report.exact),
        table_6=report.printed("regressors"),
        table_7=report.printed("best_models"),
    )
    for sentence in describe_set_ups(evidence):
        report.finding(sentence)
    caption = (
        "The published values, beside ours in each set-up. We show the forest's errors from "
        "Table 6, and each R² that Table 7 prints for CatBoost. These fits have no "
        "interactions, so they can differ from the best fits in the tables above."
    )
    report.table(evidence, "set_ups", caption)
