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
# readings, in each region. Unfixated words are left out of durations and fixation counts, and first
# fixations come from first pass where the data shows it. Re-reading time, and a duration of your
# own that has zeros, get two models: of the probability of a value above zero, and of those values.

# %% tags=["parameters"]
study = "example"
out = ""
settings = "fast"

# %%
import pandas as pd
import seaborn as sns

import analysis
from analysis.core.describe import cell_means
from analysis.core.errors import listed
from analysis.core.log import condition_labels
from analysis.report import plots, refit
from analysis.report.findings import effects as prose
from analysis.report.findings import evidence
from analysis.report.labels import adjusted_for, display_name, heading, measure_name, row_label

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
experiment = analysis.Experiment(study, all_columns=False)
report.require(experiment.readings is not None, "each reader's own rows, not word means")

readings = experiment.regions()
by = experiment.sample.by
factors = list(study.factors)
report.say(" ".join(map(str, experiment.log.exclusions)))

# %% [markdown]
# ## Means
#
# Each reader's mean, averaged over readers. The standard errors include how readers differ overall.
# The intervals in the figures leave that out where readers were in several conditions (Cousineau
# and Morey), and so suit comparisons within readers. Neither allows for how items differ: the tests
# do.

# %%
means = cell_means(readings, study.modelled, by=by, factors=factors, outcomes=study.outcomes)
report.require(len(means), "values of its measures in the regions")
shown = means.assign(condition=condition_labels(means, factors))
in_unit = means["unit"].map({"ms": " (ms)", "share": " (share)"}).fillna("")
shown["heading"] = means["measure"].map(measure_name) + in_unit
digits = means["unit"].map({"ms": 0}).fillna(2).astype(int)
shown["cell"] = [
    f"{mean:.{places}f} ({se:.{places}f})".replace(" (nan)", "")
    for mean, se, places in zip(means["mean"], means["se"], digits, strict=True)
]
usual = shown.pivot_table("cell", [*by, *factors] or "condition", "heading", "first", sort=False)
fixated = " Durations and fixation counts are of fixated words." if study.graded_measures else ""
report.table(usual.reset_index(), "means_by_condition", f"Means, with standard errors.{fixated}")
caption = (
    "Means, with standard errors between readers, and 95% intervals for comparisons within "
    f"readers.{fixated}"
)
columns = list(means.columns.drop("unit"))
report.table(means, "means", caption, show=columns, folded=True, unit=means["unit"])

# %%
if factors:
    first, *others = factors
    report.figure(
        plots.intervals(
            shown,
            x="mean",
            y=first,
            hue=condition_labels(shown, others) if others else pd.Series("", shown.index),
            panels=[*by, "measure"],
            axis=f"Mean ({plots.UNIT})",
            zero=False,
            y_title=heading(first),
            hue_title=", ".join(map(heading, others)),
        ),
        "means",
        f"Means by {listed(map(display_name, factors))}, with 95% intervals for comparisons "
        "within readers.",
        alt="For each measure, the mean in each condition as a point with an interval.",
    )

# %%
if len(study.regions) > 1:
    profile = shown[shown["region"].isin(study.regions)]
    report.figure(
        plots.profile(
            profile,
            x="region",
            y="mean",
            hue="condition",
            panels=[*study.by, "measure"],
            hue_title=", ".join(map(heading, factors)),
        ),
        "profile",
        "Means from region to region, with 95% intervals for comparisons within readers.",
        alt="For each measure, a line for each condition through its means in the regions.",
    )

# %% [markdown]
# ## Tests
#
# A main effect is an average over the other factors' levels, and an interaction is a difference of
# differences. Milliseconds and percentage points come from the model's marginal means, for a
# typical reader and item. Where durations are logged those means are geometric, and so lower than
# the means above; an interaction is then tested in proportions, and need not agree with its
# interval in milliseconds. Likewise, an interaction in a binary measure is tested in odds ratios,
# and need not agree with its interval in percentage points.
#
# Several measures and regions test one hypothesis several times. Unless the study says otherwise,
# each effect's p-values are corrected over them, and the findings go by the corrected ones. If
# the study names primary tests, those are corrected together, and the other tests are exploratory.

# %%
design = experiment.design
results = analysis.reader_effects(readings, measures=study.modelled, **design)
tested = results.tested()
report.say(prose.scales(experiment.logged))
for text in [
    *prose.findings(tested, by, experiment.predictors),
    prose.caveats(results.models, by),
    *experiment.sample.remarks,
]:
    report.finding(text, leading=not study.published)
finite = tested.dropna(subset="estimate") if len(tested) else tested
if len(finite):
    report.figure(
        plots.intervals(
            finite.assign(unit=finite["scale"]),
            x="estimate",
            y="effect",
            hue=plots.significance(finite["p_adjusted"]),
            panels=[*by, "measure"],
            axis=f"Effect ({plots.UNIT})",
        ),
        "effects",
        "Estimates with 95% intervals. The colours go by the corrected p-values.",
        alt="Each effect as a point with an interval; orange diamonds are significant.",
    )

# %% [markdown]
# ## Sentences for a results section

# %%
if report.has(len(tested), "a factor or a covariate, and a model that could be fitted"):
    paragraphs = prose.results_section(tested, results.omnibus, by, experiment.predictors)
    report.passage("\n\n".join(paragraphs), "results")

# %% [markdown]
# ## What the non-significant results show
#
# A non-significant test does not show that there is no effect. Its confidence interval says which
# sizes the data rule out. If the study gives a `smallest_effect`, an equivalence test (two
# one-sided t-tests) says whether the effect is reliably smaller than that. It is if the 90%
# interval lies within that bound on both sides. These tests are not corrected for their number.
#
# The Bayes factor BF01 says how much more likely the data are with no effect than with an effect.
# It depends on how large an effect you would expect, so it is given for normal priors of several
# widths. It uses a t approximation to the likelihood of the estimate (Dienes and McLatchie, 2018).

# %%
nulls = results.nulls(study.smallest_effect)
if report.has(len(nulls), "a non-significant effect on a duration or a probability"):
    for text in evidence.nulls(nulls, by):
        report.finding(text)
    nulls["unit"] = nulls["unit"].replace("points", "pp") + nulls["is_per_sd"].map(
        {True: " per SD", False: ""}
    )
    bounds = nulls.drop(columns=["prior_sd", "bf01"]).drop_duplicates()
    equivalence = (
        ["smallest_effect", "low_90", "high_90", "p_equivalence"] if study.smallest_effect else []
    )
    caption = "The non-significant effects, in ms or percentage points (pp)."
    names = [*by, "measure", "effect"]
    report.table(
        bounds, "nulls", caption, show=[*names, "unit", "size", "low", "high", *equivalence]
    )

    report.say(evidence.bayes_factors(nulls, by))
    factors_shown = nulls.assign(
        prior=[f"SD {row.prior_sd:g} {row.unit.split()[0]}" for row in nulls.itertuples()]
    )
    report.table(
        factors_shown[[*names, "prior", "bf01"]],
        "bayes_factors",
        "Bayes factors (BF01) under each prior. Values above 1 favour no effect.",
        show=[*names, "bf01"],
        across="prior",
        folded=True,
    )

# %% [markdown]
# ## The tests in tables
#
# Skipping is modelled even if the study does not ask for it, since it decides which words have a
# duration. Its p-values are then corrected apart from the others, and it makes no finding.

# %%
shows_skipping = readings.groupby("region")["skipped"].transform("nunique") > 1
if "skipped" not in study.measures and shows_skipping.any():
    skipping = readings.assign(skipped=readings["skipped"].where(shows_skipping))
    check = analysis.reader_effects(skipping, measures="skipped", **design | {"primary": None})
    results = results.followed_by(check)

statistics = ["size", "estimate", "se", "df", "t", "chi2", "p", "p_adjusted"]
adjusted = f", {adjusted_for(experiment.predictors)}" if factors and experiment.predictors else ""
for table, name, caption in [
    (results.tested(), "effects", f"The effects{adjusted}."),
    (results.of_kind("simple"), "simple_effects", f"Simple effects{adjusted}."),
    (results.adjustments(), "covariates", "The covariates' effects, for each unit."),
]:
    if len(table):
        table = table.assign(size=prose.sizes(table))
        is_logistic = (table["scale"] == "log odds").any()
        report.table(
            table,
            name,
            caption + (" Here, pp means percentage points." if is_logistic else ""),
            show=[
                *by,
                "measure",
                "effect",
                "is_primary",
                *(one for one in statistics if table[one].notna().any()),
            ],
            folded=name != "effects",
            unit=table["scale"],
            headings={"size": "Size (95% CI)"},
        )
caption = "Each term with a factor of three or more levels, as a whole."
columns = list(results.omnibus.dropna(axis="columns", how="all"))
report.table(results.omnibus, "omnibus", caption, show=columns, optional=True)
if len(results.means):
    units = results.means["scale"].replace("log odds", "%").str.removeprefix("log ")
    columns = list(results.means.columns.drop("scale"))
    caption = f"The models' means in each condition{adjusted}."
    in_units = results.means.assign(unit=units)
    report.table(in_units, "model_means", caption, show=columns, folded=True, unit=units)

# %% [markdown]
# ## The models
#
# Unless the study states its random effects, each model is maximal. It has intercepts for reader,
# item and word, and a slope for every factor and covariate over every unit that it varies within.
# The factors' slopes are correlated, so that readers may vary more in one condition than in
# another. Groups of readers or of items have their own variances. If a model had to be simplified,
# the table gives the reason. A singular fit has a variance of 0 or a correlation of ±1. That is
# usual in a maximal model, and is no reason to simplify it.
#
# The tests of a logistic model allow for the number of readers and items. They take their degrees
# of freedom from a REML fit of the linearised model, and the larger of the two fits' standard
# errors.

# %%
caption = (
    "The random effects of each model. Those in “diag” are uncorrelated. There and before “||”, a "
    "factor stands for its centred columns, as in the R script. “For each” means that each group "
    "has its own variances."
)
report.table(results.models, "models", caption)
if len(results.variances):
    scales = results.models.drop_duplicates("measure").set_index("measure")["scale"]
    units = results.variances["measure"].map(scales)
    caption = "The SD of each random effect. A covariate's slope is for one SD of the covariate."
    report.table(results.variances, "variances", caption, folded=True, unit=units)

# %% [markdown]
# ## The same models in R
#
# The script fits each final model in lmerTest and prints the same tests. It reads the participants'
# rows from `refit_rows.csv`. A build writes that file beside the report folder, in a folder whose
# name ends in `.private`. Share that folder only if the data is yours to share.

# %%
if report.has(results.recipes, "a model that could be fitted"):
    report.editable(refit.refit_script(results), "refit.R", "The R script")
    report.private(refit.refit_rows(results), refit.ROWS_FILE)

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
    report.say(prose.tails(tails))
    report.table(tails, "tails", "The share of residuals beyond three SDs.", folded=True)

    keys = [*by, "measure"]
    models = residuals.groupby(keys, sort=False)
    figure = plots.new_figure(height=2 * len(models) + 0.5, width=8)
    grid = figure.subplots(len(models), 2, squeeze=False)
    for (left, right), (_, rows) in zip(grid, models, strict=True):
        for axes, x in [(left, "fitted"), (right, "quantile")]:
            sns.scatterplot(rows, x=x, y="residual", s=4, alpha=0.4, lw=0, ax=axes)
            axes.set_rasterized(True)  # As vectors, so many points would make a large, slow PDF.
        left.axhline(0, color="black", lw=0.6)
        right.axline((0, 0), slope=1, color="black", lw=0.6)
        title = row_label(rows.iloc[0], keys)
        scale = scales[rows["measure"].iloc[0]]
        left.set(title=title, xlabel=f"Fitted value ({scale})", ylabel="Residual (SDs)")
        right.set(xlabel="Normal quantile (SDs)", ylabel="")
    report.figure(
        figure,
        "residuals",
        "Residuals against fitted values and normal quantiles, for up to 2,000 readings a model.",
        alt="For each model, residuals against fitted values, and a normal quantile plot.",
    )
