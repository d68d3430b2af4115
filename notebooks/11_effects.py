# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Effects
#
# Do the effects hold for readers and items in general? Each measure gets a mixed model of single
# readings. Unfixated words are left out of durations, first fixations come from first pass where
# the data shows it, and any skipping has a logistic model of its own. Durations and counts are
# logged, so an estimate of 0.05 is about 5%, and zeros are left out.

# %% tags=["parameters"]
study = "example"
out = ""
settings = "fast"

# %%
import seaborn as sns

import analysis
from analysis import stats
from analysis.labels import row_label
from analysis.report import plots
from analysis.report.findings import readers as findings

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
experiment = analysis.Experiment(study, all_columns=False)
report.require(experiment.readings is not None, "each reader's own rows, not word means")

readings = experiment.regions()
factors = list(study.factors)
covariates = experiment.covariates
by = ["region", *study.by] if study.regions else study.by
measures = list(study.measures)
if "skipped" not in measures and readings["skipped"].nunique() > 1:
    measures.append("skipped")
report.say(" ".join(map(str, experiment.log.exclusions)))

# %% [markdown]
# ## Means
#
# Each reader's mean, averaged over readers. Its standard error includes differences between
# readers, so it is no guide to effects within readers.

# %%
means = stats.cell_means(readings, measures=measures, by=[*by, *factors])
if factors:
    first, *others = factors
    points = means.assign(low=means["mean"] - means["se"], high=means["mean"] + means["se"])
    points["series"] = [
        ", ".join(f"{name} {row[name]}" for name in others) for row in means.to_dict("records")
    ]
    report.figure(
        plots.intervals(
            points,
            x="mean",
            y=first,
            hue="series",
            panels=[*by, "measure"],
            axis="Mean (ms, count or share)",
            zero=False,
        ),
        "means",
        f"Means at each level of {first}, with one standard error.",
        alt="For each measure, the mean in each condition as a point with an error bar.",
    )
report.table(means, "means", "Means in each condition.")

# %% [markdown]
# ## Tests
#
# Factors are sum-coded, so a main effect is an average over the other factors' levels, and an
# interaction is a difference of differences. A covariate's effect is per unit. The p-values are not
# corrected for the number of measures and regions: with many, expect some below .05 by chance.

# %%
results = analysis.reader_effects(
    readings, measures=measures, factors=factors, covariates=covariates, by=by
)
tested = results.tested()
report.say(findings.scales(covariates))
for sentence in [*findings.effects(tested, by), findings.unfitted(results.models, by)]:
    report.finding(sentence, leading=not study.published)
if len(tested):
    report.figure(
        plots.intervals(
            tested,
            x="estimate",
            y="effect",
            hue=plots.significance(tested["p"]),
            panels=[*by, "measure"],
            axis="Effect on the log of the measure, or on its log odds",
        ),
        "effects",
        "Estimates with 95% intervals.",
        alt="Each effect as a point with an interval; orange diamonds are significant.",
    )
report.table(tested, "effects", "The effects.")
report.table(results.of_kind("simple"), "simple_effects", "Simple effects.", optional=True)
report.table(results.adjustments(), "covariates", "The covariates.", folded=True, optional=True)

# %% [markdown]
# ## The models
#
# Each starts with intercepts for reader, item and word, and a slope for every factor over every
# unit that it varies within. While it is singular or unconverged it loses first the correlations
# between random effects, then the slopes that have no variance. Logistic models, and models with no
# factor, start without correlations. A model that is still singular puts a variance at zero; with
# few readers or items its p-values may be too small.

# %%
caption = "The random effects of each model, in lme4's notation. Those in “diag” are uncorrelated."
report.table(results.models, "models", caption)
report.table(results.variances, "variances", "The SD of each random effect.", folded=True)

# %% [markdown]
# ## Residuals
#
# On the left they should form an even band, and on the right follow the line. Heavy tails suggest
# limits on durations; a funnel suggests that the spread differs between conditions.

# %%
residuals = results.residuals
if report.has(len(residuals), "a fitted linear model"):
    beyond = 100 * (residuals["residual"].abs() > 3)
    tails = (
        beyond.groupby(residuals["measure"], sort=False).mean().reset_index(name="percent_beyond")
    )
    report.say(findings.tails(tails))
    report.table(tails, "tails", "The share of residuals beyond three SDs.", folded=True)

    keys = [*by, "measure"]
    models = residuals.groupby(keys, sort=False)
    figure = plots.new_figure(height=2 * len(models) + 0.5, width=8)
    grid = figure.subplots(len(models), 2, squeeze=False)
    for (left, right), (_, rows) in zip(grid, models, strict=True):
        for axes, x in [(left, "fitted"), (right, "quantile")]:
            sns.scatterplot(rows, x=x, y="residual", s=4, alpha=0.4, lw=0, rasterized=True, ax=axes)
        left.axhline(0, color="black", lw=0.6)
        right.axline((0, 0), slope=1, color="black", lw=0.6)
        title = row_label(rows.iloc[0], keys)
        left.set(title=title, xlabel="Fitted log value", ylabel="Residual (SDs)")
        right.set(xlabel="Normal quantile", ylabel="")
    report.figure(
        figure,
        "residuals",
        "Residuals against fitted values and normal quantiles, for up to 2,000 readings a model.",
        alt="For each model, residuals against fitted values, and a normal quantile plot.",
    )
