# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Influence
#
# Does a finding depend on one reader or item? Each model of the effects page is fitted again
# without each reader and without each item. A finding that then loses its significance is fragile,
# and a paper should say so. That is no reason to exclude the reader or item. An exclusion that is
# chosen for its result makes the p-values wrong.

# %% tags=["parameters"]
study = "pilot"
out = ""
settings = "fast"

# %%
import numpy as np

import analysis
from analysis.effects.influence import MOST_REFITTED_ROWS, refitted_rows
from analysis.report import plots
from analysis.report.findings import evidence
from analysis.report.labels import effect_label

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
experiment = analysis.Experiment(study, all_columns=False)
report.require(experiment.readings is not None, "each reader's own rows, not word means")

by = experiment.sample.by
results = analysis.reader_effects(experiment.regions(), study.modelled, **experiment.design)
tested = results.tested()
report.require(
    len(tested) and tested["estimate"].notna().any(),
    "a factor or a covariate, and a model that could be fitted",
)

# %% [markdown]
# ## Leaving one out
#
# Each refit estimates the variances again, and its p-values get the same correction as on the
# effects page. To save time, its tests keep the degrees of freedom of the full model, so the counts
# are approximate. For every reader and item that is named here, the whole analysis was repeated.

# %%
is_quick = refitted_rows(results.models) <= MOST_REFITTED_ROWS
if report.has(is_quick, f"refits of at most {MOST_REFITTED_ROWS:,} rows in all"):
    refits = results.influence()
    for text in evidence.influence(tested, refits, by):
        report.finding(text)
    report.finding(evidence.shrinkage(tested, refits, by))

    keys = [*by, "measure", "effect"]
    counts = refits.groupby(keys, sort=False, observed=True).agg(
        refits=("shift", "size"),
        changes=("changes_verdict", "sum"),
        largest_shift=("shift", lambda shifts: shifts.abs().max()),
    )
    report.table(
        tested[[*keys, "p_adjusted"]].join(counts, on=keys, how="inner"),
        "influence",
        "Each test, and how many single readers or items change its verdict.",
        headings={"changes": "Verdict changes", "largest_shift": "Largest shift (SEs)"},
    )
    exact = refits[refits["is_exact"]].dropna(axis="columns", how="all")
    report.table(
        exact,
        "influential",
        "The refits for which the whole analysis was repeated.",
        show=["unit", "left_out", *keys, "ms", "points", "estimate", "p", "p_adjusted"],
        headings={"ms": "Effect (ms)", "points": "Effect (percentage points)"},
        labels=["left_out"],
        folded=True,
        optional=True,
    )
    report.download(refits, "refits", "All refits")

# %% [markdown]
# ## Each reader's own effect
#
# Each point is one reader. For a factor, it is the difference between that reader's plain means.
# These values are noisy, because each reader has few trials and saw different items in each
# condition. The spread is therefore wider than the true differences between readers.

# %%
own = results.by_reader()
if report.has(len(own), "an effect that varies within readers"):
    report.finding(evidence.extreme_readers(own, by))
    grid = plots.Panels(own, [*by, "measure"], 0.5 * own["effect"].nunique() + 0.9, sharey=True)
    effects = list(own["effect"].unique())
    for axes, rows in grid:
        axes.axvline(0, color="black", lw=0.6)
        for effect, readers in rows.groupby("effect"):
            row = effects.index(effect)
            heights = row + np.linspace(-0.25, 0.25, len(readers))
            axes.scatter(readers["size"], heights, s=7, color=plots.BLUE, alpha=0.6, lw=0)
            median = readers["size"].median()
            axes.vlines(median, row - 0.35, row + 0.35, color=plots.ORANGE, label="Median")
            farthest = (readers["size"] - median).abs().argmax()
            place = readers["size"].iloc[farthest], heights[farthest]
            name = str(readers["participant"].iloc[farthest])
            axes.annotate(name, place, (0, 3), textcoords="offset points", ha="center", size=7)
        ticks = [effect_label(effect).replace(" × ", "\n× ") for effect in effects]
        axes.set_yticks(range(len(effects)), ticks)
        axes.set_ylim(len(effects) - 0.4, -0.6)
    report.figure(
        grid.finish(f"The reader's own effect ({plots.UNIT})"),
        "readers_effects",
        "Each reader's own effect. A covariate's effect is per unit. The reader who is farthest "
        "from the median is named.",
        alt="For each measure and effect, a point for each reader and a line at the median.",
    )
    report.private(own, "readers_effects.csv")
