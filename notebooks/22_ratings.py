# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does gaze tell how a reader rates a text?
#
# A text's features are the same for everyone; gaze might tell how it went for this reader. This page applies the
# methods of Chen et al. (2015) and Mathias et al. (2018) to **other data than theirs**, which is not available. It
# is no replication. With few texts, text features can do little more than tell them apart.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.prediction import ratings as learning
from analysis.prediction.judgements import load_ratings
from analysis.report.figures import companions as figures
from analysis.report.findings import companions as findings
from analysis.report.notebook import Report
from analysis.stats.agreement import gwet_ac2
from analysis.study import load_study
from analysis.text.documents import GAZE_GROUPS, TEXT_GROUPS

study = load_study(study)
report = Report(study, out, settings)
ratings, need = load_ratings(study), "a column of ratings, named under “ratings” in the study file"

# %% [markdown]
# ## Text, gaze and both
#
# A random forest and a feed-forward network beside the training mean, on new readers, new texts, and both. Scores
# are means over folds; accuracy and quadratic weighted kappa (QWK) are of the rounded prediction. The gain is in
# squared error, and its interval resamples readers, so it does not allow for the choice of texts.

# %%
if ratings or report.leave_out(need):
    held_out = learning.predict_ratings(ratings)
    scores = learning.score_ratings(held_out)
    report.say(findings.missing_features(ratings.feature_sets["both"], TEXT_GROUPS | GAZE_GROUPS))
    for sentence in findings.ratings(scores):
        report.finding(sentence)
    report.table(scores, "ratings", "Scores on held-out ratings.")
    if ratings.benchmark is not None:
        report.table(
            ratings.benchmark, "benchmark", "The RMSE that EyeBench publishes for the same folds."
        )

# %% [markdown]
# ## Which features matter
#
# For the forest on both kinds of feature, over all splits. Features that go together share their importance, and
# none means much unless the forest beats the mean.

# %%
if ratings or report.leave_out(need):
    importance = learning.importances(ratings)
    report.figure(
        figures.importances(importance),
        "importance",
        "Permutation importance on held-out ratings.",
        alt="A bar for each feature, with gaze features in orange and text features in grey.",
    )
    report.download(importance, "importance", "The values of the figure")
    report.table(
        learning.ablate_groups(ratings),
        "group_ablation",
        "The change in score without each group of features.",
    )

# %% [markdown]
# ## By comprehension
#
# The same predictions, scored apart for readings that were and were not fully understood.

# %%
if (ratings or report.leave_out(need)) and report.has(ratings.table, "comprehension"):
    threshold = study.ratings.full_comprehension
    report.say(f"Comprehension counts as full from a score of {threshold:g}.")
    report.table(
        learning.by_comprehension(held_out, threshold),
        "by_comprehension",
        "Scores by comprehension.",
    )

# %% [markdown]
# ## Do raters agree?
#
# Gwet's AC2 with quadratic weights. It is high whenever ratings cluster on the scale, even if they do not tell the
# texts apart.

# %%
if ratings or report.leave_out(need):
    agreement = gwet_ac2(ratings.table)
    report.finding(findings.agreement(agreement))
    report.table(agreement, "agreement", "Agreement between raters.")

# %% [markdown]
# ## Published figures, as context only

# %%
report.context("ratings")
