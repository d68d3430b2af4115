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
# A model is tested on the part of the data that is held out from its training, called a fold. A
# word that is read in two conditions has two rows with the same linguistic features. Holding out
# *random words*, row by row, often puts one row in training and the other in the test, and a tree
# can then look up the answer. Holding out *whole sentences* shows how well new text is predicted.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
import analysis
from analysis.core.describe import noise_ceiling
from analysis.core.schema import FEATURES
from analysis.prediction.comparisons import ablate, compare_splits
from analysis.report import plots
from analysis.report.findings import accuracy as findings
from analysis.report.labels import HELD_OUT, units_of
from analysis.study.features import plain_problems, prediction_folds

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
report.require(study.graded_measures, "a duration or a count among the measures")
experiment = analysis.Experiment(study, all_columns=False)
words = experiment.words
measures = study.graded_measures
problems = plain_problems(experiment)
folds = prediction_folds(study, split="sentences")

report.say(findings.design(folds, report.exact))
report.say(study.data.note)

# %% [markdown]
# ## Random words against whole sentences
#
# Each regressor, without interactions, beside the training mean. The intervals resample sentences.
# They share their sentences, so two models can differ clearly although their intervals overlap. The
# paired gain over linear regression is the test.

# %%
if study.published and not report.exact:
    report.say(
        "On unseen sentences CatBoost has the authors' settings, because our verdict on the paper "
        "rests on those fits."
    )
splits = compare_splits(
    problems,
    measures=measures,
    regressors=study.prediction.regressors,
    folds=folds,
    exact=report.exact,
    exact_unseen=["gbdt"] if study.published else [],
)
catboost = findings.with_percent_gain(splits.query("regressor == 'gbdt'"))
report.finding(findings.leak(catboost))
gains = catboost[["group", "measure", "split", "percent_gain", "gain", "gain_low", "gain_high"]]
caption = "CatBoost's gain in MAE over linear regression."
report.table(gains, "catboost_gain", caption, optional=True, unit=units_of(gains))

# %%
report.figure(
    plots.intervals(
        splits,
        x="mae",
        y="regressor",
        hue="Held out: " + splits["split"].map(HELD_OUT),
        panels=["group", "measure"],
        axis=f"MAE ({plots.UNIT})",
        zero=False,
    ),
    "splits",
    "The error of each regressor on both kinds of fold, with 95% intervals.",
    alt="For each target, the error of each regressor on random words and on whole sentences.",
)
report.table(
    splits,
    "splits",
    "MAE on both kinds of fold.",
    show=["group", "measure", "split", "mae"],
    across="regressor",
    unit=units_of(splits),
)

# %% [markdown]
# ## How much could be predicted
#
# A mean over a few readers is itself noisy, which caps the R² of any model. The ceiling is a rough
# estimate from each word's SD over readers.

# %%
if report.has({"n_readers", f"{measures[0]}_sd"} <= set(words), "each mean's SD and readers"):
    ceilings = noise_ceiling(words, measures=measures, by=study.groups)
    ceilings = findings.beside_best(ceilings, splits)
    report.finding(findings.ceiling(ceilings))
    report.table(
        ceilings, "ceiling", "The noise ceiling of R², and the best R² on unseen sentences."
    )

# %% [markdown]
# ## Which features help on new text
#
# Each feature is left out in turn, with whole sentences held out. The intervals hold the fitted
# models fixed and are not corrected for their number, so they understate the noise if anything.

# %%
ablation = ablate(problems, features=FEATURES, measures=measures, folds=folds, exact=report.exact)
report.finding(findings.features_beyond_noise(ablation))
report.figure(
    plots.intervals(
        ablation,
        x="increase",
        y="feature",
        hue=(ablation["low"] > 0).map({True: "Helps", False: "Not shown to help"}),
        panels=["group", "measure"],
        axis=f"Increase in MAE ({plots.UNIT}) without the feature",
    ),
    "ablation_sentences",
    "The increase in MAE when a feature is left out, with 95% intervals over sentences.",
    alt="For each target, each feature's usefulness as a point with an interval.",
)
caption = "The increase in MAE on unseen sentences when each feature is left out."
report.table(ablation, "ablation_sentences", caption, folded=True, unit=units_of(ablation))
