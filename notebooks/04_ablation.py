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
# CatBoost is refitted without each linguistic feature in turn, with no interactions or embeddings.
# The rise in its error is that feature's usefulness. Features that can replace each other all look
# useless by this measure. Punctuation and the conditions, such as the task, stay in every model.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
import seaborn as sns

import analysis
from analysis.core.schema import FEATURES
from analysis.prediction.comparisons import ablate
from analysis.report import plots
from analysis.report.findings import accuracy as findings
from analysis.report.labels import target_labels, units_of
from analysis.study.features import plain_problems, prediction_folds

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
report.require(study.graded_measures, "a duration or a count among the measures")
experiment = analysis.Experiment(study, data=study.prediction.data, all_columns=False)
folds = prediction_folds(study)

report.say(findings.design(folds, report.exact))
report.say(experiment.data.note)
report.say(" ".join(map(str, experiment.log.exclusions)))

# %%
ablation = ablate(
    plain_problems(experiment),
    features=FEATURES,
    measures=study.graded_measures,
    folds=folds,
    exact=report.exact,
)
report.finding(findings.useful_features(ablation))

# %%
targets = target_labels(ablation, ablation) + (" (" + units_of(ablation) + ")")
table = ablation.pivot_table("increase", targets, "feature", sort=False).rename(columns=FEATURES)
largest = table.abs().max(axis=None)

figure = plots.new_figure(height=0.42 * len(table) + 1.5)
axes = sns.heatmap(
    table,
    annot=True,
    fmt="z.2f",
    cmap=sns.blend_palette([plots.ORANGE, "white", plots.BLUE], as_cmap=True),
    vmin=-largest,
    vmax=largest,
    cbar_kws={"label": f"Increase in MAE ({' or '.join(units_of(ablation).unique())})"},
    ax=figure.subplots(),
)
axes.set(xlabel="", ylabel="")
axes.set_xticklabels(table.columns, rotation=35, ha="right")
axes.set_yticklabels(table.index, rotation=0)
report.figure(
    figure,
    "ablation",
    "The increase in MAE when a feature is left out.",
    alt="A grid of targets by features, in which deeper blue means a more useful feature.",
)
report.table(
    ablation,
    "ablation",
    "The increase in MAE when each feature is left out.",
    show=["group", "measure", "increase"],
    across="feature",
    unit=units_of(ablation),
)

# %% [markdown]
# Each value is the difference between two fits with random steps. The small values, and their
# order, therefore change with the folds and the settings. The CSV gives an interval for each value.
