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
# A text's features are the same for everyone; gaze might tell how it went for this reader. This
# page applies the methods of Chen et al. (2015) and Mathias et al. (2018) to **other data than
# theirs**, which is not available. It is no replication. With few texts, text features can do
# little more than tell them apart.

# %% tags=["parameters"]
study = "sbsat"
out = ""
settings = "fast"

# %%
import pandas as pd
import seaborn as sns

import analysis
from analysis.report import plots
from analysis.report.labels import heading
from replications.mathias2018 import findings
from replications.mathias2018.agreement import gwet_ac2
from replications.mathias2018.features import GAZE_GROUPS, TEXT_GROUPS
from replications.mathias2018.loading import ratings_of
from replications.mathias2018.ratings import (
    ablate_groups,
    by_comprehension,
    gaze_beyond_text,
    importances,
    predict_ratings,
    score_ratings,
)
from replications.other_studies import show_other_studies

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
experiment = analysis.Experiment(study, all_columns=False)
ratings = ratings_of(experiment)
report.require(ratings, "a column of ratings, named under “ratings” in the study file")
report.say(" ".join(map(str, experiment.log.exclusions)))

# %% [markdown]
# ## Text, gaze and both
#
# A random forest and a feed-forward network beside the training mean, on new readers, new texts,
# and both. Scores are means over folds; accuracy and quadratic weighted kappa (QWK) are of the
# rounded prediction. The gain is the fall in squared error. Its interval allows for both readers
# and texts being samples, and so is wide if either are few.

# %%
held_out = predict_ratings(ratings)
scores = score_ratings(held_out)
report.say(findings.missing_features(ratings.feature_sets["both"], TEXT_GROUPS | GAZE_GROUPS))
for sentence in findings.ratings(scores):
    report.finding(sentence)
report.table(
    scores, "ratings", "Scores on held-out ratings. RMSE is in points of the scale.", unit="points²"
)
if ratings.benchmark is not None:
    report.table(ratings.benchmark, "benchmark", "The RMSE that is published for the same folds.")

# %% [markdown]
# ## Ratings as classes
#
# Both papers classify. Here each step of the scale is a class, or each third of the ratings if the
# scale has more than seven. The constant guess is the commonest class in training, and the gain is
# in accuracy.

# %%
classified = predict_ratings(ratings, classify=True)
accuracies = score_ratings(classified).drop(columns="rmse")
report.finding(findings.classes(accuracies))
report.table(accuracies, "classes", "Scores on held-out ratings, as classes.", unit="share")

# %% [markdown]
# ## Does gaze add to the text?
#
# This is the papers' question. Each model with text and gaze is set against itself with text alone,
# rating by rating. A model that the text misleads is helped by any further columns, even random
# ones, so gaze counts as adding only if the model also clearly beats the constant guess. The
# intervals are not corrected for their number.

# %%
added = pd.concat(
    [
        gaze_beyond_text(held_out).assign(task="regression", unit="points²"),
        gaze_beyond_text(classified).assign(task="classification", unit="share"),
    ],
    ignore_index=True,
)
report.finding(findings.gaze_beyond_text(added, ratings.table))
report.table(
    added,
    "gaze_beyond_text",
    "The fall in squared error, or the rise in accuracy, when gaze joins the text.",
    show=["task", "split", "model", "gain", "gain_low", "gain_high", "gaze_adds"],
    unit=added["unit"],
)

# %% [markdown]
# ## Which features matter
#
# For the forest on both kinds of feature, over all splits. Features that go together share their
# importance, and none means much unless the forest beats the mean.

# %%
importance = importances(ratings)
bars = importance.sort_values("importance", ascending=False)
figure = plots.new_figure(height=0.22 * len(bars) + 1, width=7)
axes = sns.barplot(
    bars.assign(feature=bars["feature"].map(heading)),
    x="importance",
    y="feature",
    hue="kind",
    palette={"gaze": plots.ORANGE, "text": plots.GREY},
    ax=figure.subplots(),
)
axes.axvline(0, color="black", lw=0.6)
axes.set(xlabel="Rise in held-out RMSE (points) when the feature is shuffled", ylabel="")
sns.move_legend(axes, "lower right", title="")
report.figure(
    figure,
    "importance",
    "Permutation importance on held-out ratings.",
    alt="A bar for each feature, with gaze features in orange and text features in grey.",
)
report.download(importance, "importance", "The values of the figure")
without_groups = ablate_groups(ratings)
report.table(
    without_groups, "group_ablation", "The change in score without each group of features."
)

# %% [markdown]
# ## By comprehension
#
# The same predictions, scored apart for readings that were and were not fully understood.

# %%
if report.has("comprehension" in ratings.table, "a column under “ratings.comprehension”"):
    threshold = study.ratings.full_comprehension
    report.say(f"Comprehension counts as full from a score of {threshold:g}.")
    if unscored := ratings.table["comprehension"].isna().sum():
        report.say(f"Ratings without that score are in neither group: {unscored:,}.")
    apart = by_comprehension(held_out, threshold=threshold)
    shown = ["comprehension", "features", "model", "accuracy", "qwk", "rmse", "n"]
    report.table(apart, "by_comprehension", "Scores by comprehension.", show=shown)

# %% [markdown]
# ## Do raters agree?
#
# Gwet's AC2 with quadratic weights. It is high whenever ratings cluster on the scale, even if they
# do not tell the texts apart. Mathias et al. found it higher among readers who fully understood the
# text, so it is also given by comprehension, if that is known.

# %%
raters = {"any": ratings.table}
if "comprehension" in ratings.table:
    raters["full"] = ratings.table.query("comprehension >= @threshold")
    raters["partial"] = ratings.table.query("comprehension < @threshold")
parts = [
    gwet_ac2(rows, scale=ratings.table["rating"]).assign(n=len(rows), comprehension=level)
    for level, rows in raters.items()
]
agreement = pd.concat(parts, ignore_index=True)
report.finding(findings.agreement(agreement))
report.table(
    agreement,
    "agreement",
    "Agreement between raters.",
    show=["comprehension", "n", "subjects", "ac2", "se", "low", "high", "observed", "chance"],
    headings={"n": "Ratings", "subjects": "Texts"},
)

# %% [markdown]
# ## Published figures, as context only

# %%
show_other_studies(report, "ratings")
