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
# Can unseen text be predicted better? The reference is the CatBoost of Li et al. (2023), refitted
# here with their linguistic features and the condition, such as the task. Our model is the mean of
# one CatBoost for all targets, on their square roots, and one LightGBM for each mean, on absolute
# error. We build it up in steps, all on the same rows and folds:
#
# - **reference on square roots**: the reference itself, fitted to the square root of its target.
# - **text only**: our model, with the width, strokes, frequency, surprisal and punctuation of two
#   words each side, the distances to the edges of the clause and the sentence, and how long ago the
#   word last came. It is not told the condition. It can be used on any text with this annotation.
# - **text, task and place**: with the condition, the place in the text and the number of
#   repetitions. The place can tell which readers read a passage, which is of no use on a new one.
# - **ours**: with the layout as well, if the study asks for it. Words at the edge of a line are
#   fixated far less. A hidden Markov model infers where lines and pages broke from the training
#   sentences' eye movements, and carries that into a held-out sentence by counting characters; the
#   neighbouring sentences also give the local pace. This needs read text nearby.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
import analysis
from analysis.core.describe import noise_ceiling
from analysis.report import plots
from analysis.report.findings.accuracy import with_percent_gain
from analysis.report.labels import HELD_OUT, units_of
from analysis.study.features import prediction_folds
from replications.li2023 import findings
from replications.li2023.contest import compare_models, contests_of

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
report.require(study.graded_measures, "a duration or a count among the measures")
experiment = analysis.Experiment(study, all_columns=False)
words = experiment.words
measures = study.graded_measures
report.say(study.data.note)

# %% [markdown]
# ## Unseen sentences, and unseen passages
#
# A held-out sentence has training sentences before and after it. A held-out passage is one long
# stretch of the text, which is more like a new text. Nothing is fitted, scaled or inferred from a
# held-out sentence's eye movements. We chose our model's design and settings on the MCFIX corpus,
# with other folds, so its errors on that corpus are a little optimistic. The gains are paired, with
# intervals over sentences.

# %%
# We have checked the fast settings only on the paper's data, so other data uses the exact settings.
exact = report.exact or not study.published
contests = contests_of(experiment)
best = compare_models(contests, measures=measures, folds=prediction_folds(study), exact=exact)
unseen = with_percent_gain(best.query("split != 'rows'"))
conditions = contests[0].problem.conditions
for sentence in findings.our_model(unseen, conditions, study.prediction.layout):
    report.finding(sentence)
if not exact:
    report.say(
        "The reference has the authors' settings on unseen sentences. Its other fits, including "
        "those on square roots, have our fast settings, so a small difference between them can "
        "come from the settings. The option --exact uses the authors' settings for all."
    )

# %%
steps = unseen.query("model != 'paper'")
report.figure(
    plots.intervals(
        steps,
        x="gain",
        low="gain_low",
        high="gain_high",
        y="model",
        hue="Held out: " + steps["split"].map(HELD_OUT),
        panels=["group", "measure"],
        axis=f"Fall in MAE from the reference model ({plots.UNIT})",
    ),
    "best",
    "What each step gains over the reference, with paired 95% intervals.",
    alt="For each target, each variant's gain on unseen sentences and passages.",
)
target = ["split", "group", "measure"]
caption = "The fall in MAE from the reference model, in per cent."
report.table(steps, "best_gains", caption, show=[*target, "percent_gain"], across="model")
caption = "MAE of each model. The CSV adds R² and intervals."
report.table(best, "best", caption, show=[*target, "mae"], across="model", unit=units_of(best))

# %% [markdown]
# ## Against the noise ceiling

# %%
if report.has({"n_readers", f"{measures[0]}_sd"} <= set(words), "each mean's SD and readers"):
    ceilings = noise_ceiling(words, measures=measures, by=study.groups)
    beside = findings.beside_ceiling(unseen, ceilings)
    caption = "R² beside the most that any model could reach."
    report.table(beside, "best_r2", caption, headings={"paper": "Reference, refitted"})

# %% [markdown]
# ## Beside the published best
#
# With random words held out, row by row, as published. The published values come from an earlier
# version of the files, so only the refitted reference is a like-for-like comparison.

# %%
if report.has(study.published, "published values, named by “published” in the study file"):
    beside = findings.beside_published(best, report.printed("best_models"))
    report.finding(findings.against_published(beside))
    report.table(
        beside,
        "best_published",
        "MAE with random words held out, and Table 7's best without and with embeddings.",
        headings={
            "paper": "Reference, refitted by us (ms)",
            "ours": "Ours (ms)",
            "published": "Printed in Table 7 (ms)",
            "published_with_embeddings": "Printed, with embeddings (ms)",
        },
    )
