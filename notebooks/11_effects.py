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
# Do the effects hold for readers and items in general? Each measure gets a mixed model of single readings.
# Unfixated words are left out of durations, first fixations come from first pass where the data shows it, and
# skipping has a logistic model of its own.
# Durations and counts are logged, so an estimate of 0.05 is about 5%, and zeros are left out.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.experiment import load_readings, load_regions
from analysis.report.figures import readers as figures
from analysis.report.findings import readers as findings
from analysis.report.notebook import Report
from analysis.stats.effects import cell_means, reader_effects
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)
readings, factors = load_readings(study), list(study.factors)
measures, by = (
    list(dict.fromkeys([*study.measures, "skipped"])),
    [*["region"] * bool(study.regions), *study.by],
)

# %% [markdown]
# ## Means
#
# Each reader's mean, averaged over readers. Its standard error includes differences between readers, so it is
# no guide to effects within readers.

# %%
if report.has_readers(readings):
    readings = load_regions(study, readings)
    cells = cell_means(readings, measures, [*by, *factors])
    if factors:
        report.figure(
            figures.means(cells, factors, by),
            "means",
            "Means in each condition, with one standard error.",
            alt="For each measure, the mean in each condition as a point with an error bar.",
        )
    report.table(cells, "means", "Means in each condition.")

# %% [markdown]
# ## Tests
#
# Factors are sum-coded, so a main effect is an average over the other factors' levels, and an interaction is a
# difference of differences. A covariate's effect is per unit. The p-values are not corrected for the number of
# measures and regions: with many, expect some below .05 by chance.

# %%
if report.has_readers(readings):
    results = reader_effects(readings, measures, factors, study.covariates, by)
    tested = results.tested()
    for sentence in [*findings.effects(tested, by), findings.unfitted(results.models, by)]:
        report.finding(sentence, leading=not report.paper)
    if len(tested):
        report.figure(
            figures.estimates(tested, by),
            "effects",
            "Estimates with 95% intervals.",
            alt="For each measure, each effect as a point with an interval; orange diamonds are significant.",
        )
    report.table(tested, "effects", "The effects.")
    report.table(results.of_kind("simple"), "simple_effects", "Simple effects.", optional=True)
    report.table(results.adjustments(), "covariates", "The covariates.", folded=True, optional=True)

# %% [markdown]
# ## The models
#
# Each starts with intercepts for reader, item and word, and a slope for every factor over every unit that it
# varies within. While it is singular or unconverged it loses first the correlations between random effects, then
# the slopes that have no variance. Logistic models, and models with no factor, start without correlations. A
# model that is still singular puts a variance at zero; with few readers or items its p-values may be too small.

# %%
if report.has_readers(readings):
    report.table(results.models, "models", "The random effects of each model, in lme4's notation.")
    report.table(results.variances, "variances", "The SD of each random effect.", folded=True)

# %% [markdown]
# ## Residuals
#
# On the left they should form an even band, and on the right follow the line. Heavy tails suggest limits on
# durations; a funnel suggests that the spread differs between conditions.

# %%
if report.has_readers(readings) and (
    len(results.residuals) or report.leave_out("a fitted linear model")
):
    is_far = results.residuals["residual"].abs() > 3
    tails = (
        (100 * is_far)
        .groupby(results.residuals["measure"], sort=False)
        .mean()
        .reset_index(name="percent_beyond")
    )
    report.say(findings.tails(tails))
    report.table(tails, "tails", "The share of residuals beyond three SDs.", folded=True)
    report.figure(
        figures.residuals(results.residuals, by),
        "residuals",
        "Residuals against fitted values and against normal quantiles, for up to 2,000 readings of each model.",
        alt="For each model, a scatter of residuals against fitted values, and a normal quantile plot.",
    )
