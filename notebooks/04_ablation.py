# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which features help
#
# CatBoost is refitted without each feature in turn, with no interactions or embeddings. The rise in its error
# is that feature's usefulness. Features that stand in for each other all look useless by this measure.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.prediction.ablation import ablate
from analysis.prediction.preparation import plain_problems, prediction_folds
from analysis.report.figures import prediction as figures
from analysis.report.findings import accuracy as findings
from analysis.report.notebook import Report
from analysis.schema import FEATURES
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)
problems, folds = plain_problems(study), prediction_folds(study)
exact = report.exact or bool(study.published)  # A verdict on a paper needs its authors' settings.
report.say(findings.design(folds, exact))
report.say((study.prediction.data or study.data).note)

# %%
ablation = ablate(problems, FEATURES, study.graded_measures, folds, exact)
report.finding(findings.useful_features(ablation))
report.figure(
    figures.ablation_heatmap(ablation),
    "ablation",
    "The increase in MAE, in ms, when a feature is left out.",
    alt="A grid of targets by features, in which deeper blue marks a more useful feature.",
)
report.table(
    ablation, "ablation", "The values of the figure.", ["group", "measure", "increase"], "feature"
)

# %% [markdown]
# Each value is the difference between two fits that have chance in them, so the small ones change with the
# folds and the settings. The CSV gives an interval for each.
