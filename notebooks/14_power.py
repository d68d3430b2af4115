# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Sample size
#
# How many readers and items does the next experiment need? This study is taken as a pilot. New
# experiments are simulated from its design and its variances, with new readers and items, and are
# analysed with the same model. The true effect is the study's `smallest_effect`. The pilot's own
# estimate is never used, because its power would only restate the pilot's p-value.

# %% tags=["parameters"]
study = "pilot"
out = ""
settings = "fast"

# %%
import analysis
from analysis.core.frames import ALPHA, stack
from analysis.report import plots
from analysis.report.findings.effects import subject_of
from analysis.report.findings.power import sample_size

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
report.require(study.smallest_effect, "a `smallest_effect` in the study file")
experiment = analysis.Experiment(study, all_columns=False)
report.require(experiment.readings is not None, "each reader's own rows, not word means")

by = experiment.sample.by
results = analysis.reader_effects(experiment.regions(), study.modelled, **experiment.design)
tests = results.to_plan(study.smallest_effect, study.planning.effects)
report.require(len(tests), "a fitted primary model of a measure that has a `smallest_effect`")

# %% [markdown]
# ## Power
#
# If the study corrects a test for other tests, the significance level is divided by their number.
# That is exact for Bonferroni's method, and slightly too strict for Holm's.

# %%
curves = []
for test in tests.to_dict("records"):
    at = {name: test[name] for name in by}
    sizes = {"participant": study.planning.readers or [test["readers"] * k for k in (1, 2, 3, 4)]}
    if study.planning.items:
        sizes["item"] = study.planning.items
    curve = results.power(
        test["effect"],
        test["measure"],
        at,
        **{test["unit"]: test["bound"] / test["sd"]},
        sizes=sizes,
        repeats=study.planning.repeats,
        alpha=ALPHA / test["corrected_over"],
        seed=study.seed,
    )
    if test["sd"] != 1:  # The smallest effect of a numeric predictor is per SD.
        curve = curve.assign(**{test["unit"]: test["bound"]}, per="SD")
    curves.append((at | {"measure": test["measure"]}, curve))
    report.finding(sample_size(curve, measure=subject_of(test, by)), leading=True)

table = stack(curves)
report.figure(
    plots.power_curves(
        table, [name for name in [*by, "measure", "term"] if table[name].nunique() > 1]
    ),
    "power",
    "Power by the number of readers, with 95% intervals. The dashed line marks 80%.",
    alt="Power against the number of readers, with a line for each number of items.",
)
report.table(
    table,
    "power_by_size",
    "The share of simulated experiments that were significant, with its 95% interval.",
    show=[*by, "measure", "term", "participant", "item", "observations", "power", "low", "high"],
    headings={"participant": "Readers", "item": "Items"},
    labels=["participant", "item"],
)

# %% [markdown]
# ## Text for a preregistration
#
# The intervals allow only for the number of simulations. They take the pilot's variances as known.
# A small pilot estimates the variances of slopes poorly, and power depends strongly on those
# variances, so plan for somewhat more than the smallest sample.

# %%
paragraphs = [
    analysis.preregistration(curve, measure=subject_of(labels, by)) for labels, curve in curves
]
report.passage("\n\n".join(paragraphs), "preregistration")
