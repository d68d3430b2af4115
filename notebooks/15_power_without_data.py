# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Sample size without data
#
# How many readers and items does an experiment need? Describe your design in the next cell, and run
# all cells. Each reader reads each item once, and the conditions rotate in a Latin square. Unless
# you give your own values, the variances come from two published experiments on single words in
# English sentences. This notebook reads no study.

# %% tags=["parameters"]
factors = {"preview": ["valid", "invalid"]}
measure = "gaze"  # Or ffd, tfd, skipped or regression_out.
assumptions = {}  # Other arguments of `planned_design`, such as between_readers, mean or sds.
term = "preview"
size = {"ms": 20}  # The smallest effect that would matter. For a probability, give "points".
readers = [16, 32, 48, 64]
items = [32, 64]
repeats = 1000
study = None
out = ""
settings = "fast"

# %%
import analysis
from analysis.report import plots
from analysis.report.findings.power import sample_size
from analysis.report.labels import measure_name

report = analysis.Report(out=out, settings=settings)
design = analysis.planned_design(factors, measure, **assumptions)
sizes = {"participant": readers, "item": items}
curve = analysis.power(design, term, **size, sizes=sizes, repeats=repeats)
report.finding(sample_size(curve, measure=measure_name(measure)))
report.figure(
    plots.power_curves(curve, []),
    "planned_power",
    "Power by the number of readers, with 95% intervals. The dashed line marks 80%.",
    alt="Power against the number of readers, with a line for each number of items.",
)
report.table(
    curve,
    "planned_power",
    "The share of simulated experiments that were significant, with its 95% interval.",
    show=["participant", "item", "observations", "power", "low", "high"],
    headings={"participant": "Readers", "item": "Items"},
    labels=["participant", "item"],
)

# %% [markdown]
# ## Text for a preregistration
#
# The intervals allow only for the number of simulations. Your materials and readers may vary more
# than is assumed here, so try larger SDs too.

# %%
report.passage(
    analysis.preregistration(curve, measure=measure_name(measure)), "planned_preregistration"
)
