# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A predictor that sees context
#
# Can unseen text be predicted better? The reference, `paper`, is the CatBoost of Li et al. (2023) with its own
# features and exact settings, refitted here. Ours is the mean of one CatBoost for all targets, on their square
# roots, and one LightGBM for each mean, on absolute error. It is built up in steps, all on the same rows and folds:
#
# - **loss only**: the reference itself, on the square root of its target.
# - **text only**: our model, with the width, strokes, frequency, surprisal and punctuation of two words each side, the
#   distances to the edges of the clause and the sentence, and how long ago the word last came. *This is what
#   carries over to a new text*, if that is annotated as this one is.
# - **text, task and place**: with the condition, the place in the text and the number of repetitions. These can
#   tell which readers read a passage, which is of no use on a new one.
# - **ours**: with the layout as well, if the study asks for it. Words at the edge of a line are fixated far less.
#   A hidden Markov model infers where lines and pages broke from the training sentences' eye movements, and
#   carries that into a held-out sentence by counting characters; the neighbouring sentences also give the local pace.
#   This needs read text nearby.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.experiment import load_words
from analysis.prediction.contest import compare_models
from analysis.prediction.preparation import contests, prediction_folds
from analysis.report.figures import prediction as figures
from analysis.report.findings import accuracy as findings
from analysis.report.notebook import Report
from analysis.stats.descriptives import noise_ceiling
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)
words, measures = load_words(study), study.graded_measures
best = compare_models(contests(study), measures, prediction_folds(study))
report.say(study.data.note)

# %% [markdown]
# ## Unseen sentences, and unseen passages
#
# Folds of sentences leave each held-out sentence among training sentences. Folds of passages hold out one long
# contiguous stretch at a time, which is nearer to a new text. Nothing is fitted, scaled or inferred from a
# held-out sentence's eye movements. The design and its fixed settings were chosen on these data, with other
# folds, so the errors are a little optimistic. The gains are paired, with intervals over sentences.

# %%
unseen = findings.with_percent_gain(best.query("split != 'rows'"))
for sentence in findings.our_model(unseen):
    report.finding(sentence)
report.figure(
    figures.gains(unseen.query("model != 'paper'"), "Fall in MAE from the reference model (ms)"),
    "best",
    "What each step gains over the reference, with paired 95% intervals.",
    alt="For each target, the gain of each variant of our model on folds of sentences and of passages.",
)
shown = ["split", "group", "measure", "percent_gain"]
steps = unseen.query("model != 'paper'")
report.table(
    steps,
    "best_gains",
    "The fall in MAE from the reference model, in per cent.",
    shown,
    across="model",
)
report.table(
    best,
    "best",
    "MAE of each model. The CSV adds R² and intervals.",
    ["split", "group", "measure", "mae"],
    "model",
)

# %% [markdown]
# ## Against the noise ceiling

# %%
if report.has(words, "n_readers", f"{measures[0]}_sd"):
    ceilings = noise_ceiling(words, measures, study.groups)
    report.table(
        findings.beside_ceiling(unseen, ceilings),
        "best_r2",
        "R² beside the most that any model could reach.",
    )

# %% [markdown]
# ## Beside the published best
#
# On folds of rows, as published. The published values come from an earlier version of the files, so only the
# refitted `paper` is a like-for-like comparison.

# %%
if report.has_paper():
    beside = findings.beside_published(best, report.printed("best_models"))
    report.finding(findings.against_published(beside))
    report.table(
        beside,
        "best_published",
        "MAE on folds of rows, and Table 7's best without and with embeddings.",
    )
