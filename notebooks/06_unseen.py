# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Prediction without the leak
#
# When a word is read in two conditions it has two rows with the same features. Folds of rows put one in training
# and the other in the test, and a tree can look up the twin. Folds of whole sentences ask the real question: how
# well is *new text* predicted?

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.experiment import load_words
from analysis.prediction.ablation import ablate
from analysis.prediction.leak import compare_splits
from analysis.prediction.preparation import plain_problems, prediction_folds
from analysis.report.figures import prediction as figures
from analysis.report.findings import accuracy as findings
from analysis.report.notebook import Report
from analysis.schema import FEATURES
from analysis.stats.descriptives import noise_ceiling
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)
words, measures = load_words(study), study.graded_measures
problems, folds = (plain_problems(study, study.data), prediction_folds(study, "sentences"))
exact = report.exact or bool(study.published)  # A verdict on a paper needs its authors' settings.
report.say(findings.design(folds, exact))
report.say(study.data.note)

# %% [markdown]
# ## Rows against sentences
#
# Each regressor, without interactions, beside the training mean. The intervals resample sentences. They share
# their sentences, so two models can differ clearly although their intervals overlap. The paired gain over
# linear regression is the test.

# %%
splits = compare_splits(problems, measures, study.prediction.regressors, folds, exact)
catboost = findings.with_percent_gain(splits.query("regressor == 'gbdt'"))
report.finding(findings.leak(catboost))
shown = ["group", "measure", "split", "percent_gain", "gain", "gain_low", "gain_high"]
report.table(
    catboost[shown],
    "catboost_gain",
    "CatBoost's gain over linear regression, in ms.",
    optional=True,
)
report.figure(
    figures.errors_by_split(splits),
    "splits",
    "The error of each regressor on both kinds of fold, with 95% intervals.",
    alt="For each target, the error of each regressor on folds of rows and on folds of sentences.",
)
report.table(
    splits,
    "splits",
    "MAE on both kinds of fold.",
    ["group", "measure", "split", "mae"],
    "regressor",
)

# %% [markdown]
# ## How much could be predicted
#
# A mean over a few readers is itself noisy, which caps the R² of any model. The ceiling is a rough estimate from
# each word's SD over readers.

# %%
if report.has(words, "n_readers", f"{measures[0]}_sd"):
    ceilings = findings.beside_best(noise_ceiling(words, measures, study.groups), splits)
    report.finding(findings.ceiling(ceilings))
    report.table(
        ceilings,
        "ceiling",
        "The noise ceiling of R², and the best regressor's R² on unseen sentences.",
    )

# %% [markdown]
# ## Which features help on new text
#
# The ablation on folds of sentences. The intervals hold the fitted models fixed and are not corrected for their
# number, so they understate the noise if anything.

# %%
ablation = ablate(problems, FEATURES, measures, folds, exact)
report.finding(findings.features_beyond_noise(ablation))
report.figure(
    figures.ablation_intervals(ablation),
    "ablation_sentences",
    "The increase in MAE when a feature is left out, with 95% intervals over sentences.",
    alt="For each target, each feature's usefulness as a point with an interval.",
)
report.table(ablation, "ablation_sentences", "The values of the figure.", folded=True)
