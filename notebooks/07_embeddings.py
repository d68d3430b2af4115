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
# A contextual embedding is all but unique to its word in its sentence, so on folds of rows it lets a regressor
# find the word's twin from the other condition. The question is how much of the gain is left on folds of whole
# sentences. Each regressor is fitted with and without embeddings, on the same folds and with no interactions.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.prediction.leak import embedding_gains
from analysis.prediction.preparation import prediction_folds, prediction_problems
from analysis.report.figures import prediction as figures
from analysis.report.findings import accuracy as findings
from analysis.report.notebook import Report
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)
report.say((study.prediction.data or study.data).note)

# %% [markdown]
# ## The gain on each kind of fold
#
# CatBoost (gbdt) is the strongest of the tree models, and Bayesian ridge (brr) the linear model that tunes its
# own penalty to so many columns. The intervals resample sentences, and hold the fitted models fixed.

# %%
if study.prediction.embeddings or report.leave_out(
    "a model under “prediction.embeddings” in the study file"
):
    problems, folds = prediction_problems(study), prediction_folds(study)
    gains = embedding_gains(problems, study.graded_measures, ["gbdt", "brr"], folds, report.exact)
    gains = findings.with_percent_gain(gains)
    for sentence in findings.embeddings(gains):
        report.finding(sentence)
    report.figure(
        figures.gains(
            gains.assign(model=gains["regressor"] + " + " + gains["embedding"]), "Fall in MAE (ms)"
        ),
        "embedding_gains",
        "How far embeddings lower the error, with paired 95% intervals.",
        alt="For each target and regressor, the gain from embeddings on folds of rows and of sentences.",
    )
    shown = ["group", "embedding", "measure", "regressor", "split", "mae", "r2", "percent_gain"]
    shown += ["gain", "gain_low", "gain_high"]
    report.table(
        gains,
        "embedding_gains",
        f"The error with embeddings, and the gain from them ({report.settings} settings).",
        shown,
    )
