"""Fit a model for each measure and region, and correct each effect's p-values over the models."""

from collections.abc import Mapping
from typing import get_args

import pandas as pd
from pandas.api.types import is_numeric_dtype

from analysis.cache import map_cached
from analysis.core.errors import GazeError, did_you_mean, require
from analysis.core.formula import StatedTerms, parse_terms
from analysis.core.frames import (
    Columns,
    as_list,
    checked,
    levels,
    logs_to_take,
    require_frame,
    split,
    stack,
    with_logs,
)
from analysis.core.log import Log
from analysis.core.normalize import responses_of, values_of
from analysis.core.schema import Adjustment, MeasureKind, Planned
from analysis.core.variables import calibrated, numbers_of
from analysis.effects.centring import UNITS
from analysis.effects.correction import corrected, primary_of
from analysis.effects.hypotheses import level_contrasts
from analysis.effects.model import RESPONSE, model_effects
from analysis.effects.plan import Plan, make_plan, scale_of
from analysis.effects.results import TABLES, Effects


def reader_effects(
    readings: pd.DataFrame,
    measures: Columns,
    factors: Columns = (),
    covariates: Columns = (),
    by: Columns = (),
    participant: str = "participant",
    item: str = "item",
    word: str = "token",
    *,
    contrasts: Mapping[str, Planned] | None = None,
    outcomes: Mapping[str, MeasureKind] | None = None,
    fixed: str | None = None,
    random: str | None = None,
    transform: str = "log",
    logged: Columns | None = None,
    adjust: Adjustment = "holm",
    primary: Mapping[str, Columns] | None = None,
) -> Effects:
    """Test the effects of factors on individual observations, with a mixed model for each measure.

    Each model has random intercepts for readers, items and words. Each factor and covariate also
    gets a random slope for each of these units within which it varies. Groups of readers or of
    items get their own variances. A singular fit is kept. The table `models` says whether the
    random effects had to be simplified, and why. The function prints a note when it leaves out
    data, takes the log of a covariate, or assumes that a measure is a duration.

    Parameters
    ----------
    readings : DataFrame
        A table with one row per observation, which is one reader on one word or region. Rows with
        an empty value in a column that the model uses are left out.
    measures : str or list of str
        The columns to model. Skipping, regressions and any column that holds only 0 and 1 get a
        logistic model. Your own column is treated as a duration if all its values are above 0 and
        its median is at least 50. For any other column, give the kind in `outcomes`.

        In the standard durations, such as `gaze`, 0 means that the word was skipped, and is left
        out. If there is a column `skipped`, `ffd` is taken from first pass only. `rereading` gets
        two models, and so does your own duration if it has zeros. `NAME_probability` models whether
        the value is above 0, and `NAME_duration` models the values above 0.
    factors : str or list of str, optional
        The experimental factors, which are treated as categorical even if they hold numbers or
        booleans. They are sum-coded and fully crossed.
    covariates : str or list of str, optional
        The columns to adjust for. Numeric covariates are centred. If there are no factors, the
        covariates are the effects that are tested.
    by : str or list of str, optional
        Each combination of these columns gets its own models.
    participant : str
        The column that identifies the reader.
    item : str
        The column that identifies the item. If you keep the default and there is no column `item`,
        the column `text` is used. If that is absent too, the model has no random effects of item.
    word : str
        The column that identifies the word. Its values must differ between items. If you keep the
        default and there is no column `token`, words are identified by item and `position`. If
        either is absent, the model has no random effects of word.
    contrasts : dict, optional
        The contrasts of each factor: "first" (the default), "successive", "helmert", "pairwise", or
        your own as `{name: {level: weight}}`. The levels are sorted, unless the column is a
        `Categorical` with its own order.
    outcomes : dict, optional
        The kind of each of your own measures: "duration", "count", "binary" or "number". Your own
        counts and numbers are modelled without a transformation, and their zeros are included.
    fixed, random : str, optional
        Terms in lme4's notation that replace the automatic terms, such as `sound * zipf` and
        `(sound | subject) + (1 | item)`. Random effects that you state are never simplified.
    transform : {"log", "none"}
        Whether to take the log of durations and fixation counts.
    logged : str or list of str, optional
        The covariates that enter the model as log(1 + value). The default is the covariates that
        span orders of magnitude, as word frequencies do. With `[]`, no covariate is logged.
    adjust : {"holm", "bonferroni", "none"}
        The method that corrects each effect's p-values over the measures. If `by` includes a column
        called `region`, the correction is over the regions too. Pairwise contrasts are also
        corrected over the pairs.
    primary : dict, optional
        The `measures` and `regions` of the tests that were chosen in advance, as in
        `{"measures": ["gaze"], "regions": ["target"]}`. If one key is absent, it means all. The
        primary tests are corrected together. The other tests are exploratory, and are corrected
        among themselves.

    Returns
    -------
    Effects
        An object with the tables below. Each table begins with the `by` columns and `measure`. The
        method `tested()` returns only the main effects and interactions. The methods `nulls()`,
        `influence()`, `by_reader()` and `power()` are described in their own help.

        `effects` has one row per effect.

        - `kind`: main, interaction, simple or covariate
        - `effect`: the name of the contrast
        - `estimate`, `se`: the effect on the model's `scale`, and its standard error. The effect of
          a numeric predictor is per unit of that predictor.
        - `df`, `t`, `p`: the test of the effect
        - `p_adjusted`, `corrected_over`: the corrected p-value, and the number of tests in its
          family
        - `is_primary`: whether the test is primary. The column is there only if `primary` is given.
        - `low`, `high`: the 95% confidence limits of the estimate
        - `percent`: the percentage change in the measure, or in its odds
        - `ms`, `points`: the change in milliseconds or in percentage points. The limits are in
          `ms_low`, `ms_high`, `points_low` and `points_high`.
        - `status`: the status of the fit
        - `chi2`: the likelihood-ratio statistic, with `df` degrees of freedom. It is given only for
          an effect that involves a condition without events. Such an effect has no estimate in log
          odds, and its `p` comes from `chi2`.
        - `logged`: whether the effect is per unit of log(1 + value)
        - `sd`: the SD of the effect's numeric predictor. It is 1 for an effect of factors alone.

        `omnibus` has one row per `term` that includes a factor with three or more levels. The
        columns are `f`, `df1`, `df2`, `p` and `p_adjusted`. If a condition has no events, `chi2`
        replaces `f` and `df2`.

        `means` has the model's `estimate` for each condition, in ms or per cent, with the
        confidence limits `low` and `high`.

        `models` has one row per model. A model that cannot be fitted appears only in this table.

        - `n`, `readers`, `items`: the numbers of rows, readers and items
        - `random`: the random effects, in lme4's notation
        - `simplified`: how and why the random effects were simplified
        - `status`: "ok", "singular", or a description of the problem

        `variances` has the `sd` of each random `part` of the model. The slope of a numeric
        predictor is per SD of that predictor.

        `residuals` has up to 2,000 rows of each linear model, with the `fitted` value, the
        standardised `residual`, and the `quantile` that is expected under a normal distribution.

    Notes
    -----
    Effects in milliseconds and percentage points are for a typical reader and item. If the measure
    was logged, the effects in milliseconds are differences between geometric means. A singular fit
    has a variance of 0 or a correlation of ±1, which is common in a maximal model. Without an item
    column, the results do not generalise to other items.

    Examples
    --------
    Twelve readers read twelve items, and noise slows them by 0.2 in log units.

    >>> import analysis
    >>> import numpy as np
    >>> import pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> subject, item = np.indices((12, 12)).reshape(2, -1)
    >>> data = pd.DataFrame({"subject": subject, "item": item, "noise": (subject + item) % 2})
    >>> pace = rng.normal(5.4, 0.1, 12)[subject] + rng.normal(0, 0.1, 12)[item]
    >>> data["rt"] = np.exp(pace + 0.2 * data["noise"] + rng.normal(0, 0.05, 144))
    >>> results = analysis.reader_effects(data, "rt", factors="noise", participant="subject")
    >>> results.tested()[["measure", "effect", "estimate"]].round(1)
      measure        effect  estimate
    0      rt  noise: 1 − 0       0.2
    """
    outcomes = outcomes or {}
    _must_be_among(adjust, get_args(Adjustment))
    for kind in outcomes.values():
        _must_be_among(kind, get_args(MeasureKind))
    _must_be_among(transform, ("log", "none"))
    model = StatedTerms(fixed, random)
    readings = checked(readings, measures, factors, covariates, by)
    units = _units(readings, participant, item, word)
    model = model.with_names({participant: "participant", item: "item", word: "token"})
    rows, plan = _planned(
        readings, units, as_list(factors), as_list(covariates), model, contrasts or {}
    )
    log = Log(echo=True)
    responses = responses_of(readings, as_list(measures), outcomes, log)
    values = values_of(readings, responses, log)
    logs = logs_to_take(rows, plan.predictors, logged, log)
    rows = with_logs(rows, logs)
    given = readings[[name for name in as_list(by) if name not in rows]]
    _count_incomplete(given.join(rows), log)

    chosen = primary_of(primary, responses, readings[as_list(by)])

    labels = []
    calls = []
    for cell, part in split(readings[as_list(by)], by):
        for response in responses:
            measure = response.name
            its_values = values.loc[part.index, measure]
            # Some measures exist only in some regions. The other regions get no model of such a
            # measure, and are not reported as failures.
            if "region" in cell and its_values.isna().all() and values[measure].notna().any():
                continue
            modelled = rows.loc[part.index].assign(**{RESPONSE: its_values}).dropna()
            labels.append(cell | {"measure": measure})
            scale = scale_of(response, transform)
            calls.append({"rows": modelled.reset_index(drop=True), "plan": plan, "scale": scale})
    results = list(zip(labels, map_cached(model_effects, calls, "mixed models"), strict=True))

    tables = {
        name: stack([(label, one.tables[name]) for label, one in results if name in one.tables])
        for name in TABLES
    }
    apart = [name for name in as_list(by) if name != "region"]
    tables["effects"], families = corrected(tables["effects"], [*apart, "family"], chosen, adjust)
    if len(tables["effects"]):
        predictors = tables["effects"]["term"].str.split(" × ")
        tables["effects"]["logged"] = ~predictors.map(set(logs).isdisjoint)
    tables["omnibus"], _ = corrected(tables["omnibus"], [*apart, "term"], chosen, adjust)
    return Effects(
        **tables,
        rows=pd.concat([given, rows, values], axis="columns"),
        recipes=[(label, one.recipe) for label, one in results if one.recipe],
        logged=logs,
        families=families,
        adjust=adjust,
    )


def _count_incomplete(rows: pd.DataFrame, log: Log) -> None:
    for name in rows:
        if empty := rows[name].isna().sum():
            reason = f"{name} is empty"
            log.exclude(empty, of=len(rows), unit="row", reason=reason, scope="the models")
            rows = rows.dropna(subset=name)


def _must_be_among(given: str, choices: tuple[str, ...]) -> None:
    if given not in choices:
        raise GazeError(f"{given!r} is not a valid option. {did_you_mean(str(given), choices)}")


def _planned(
    readings: pd.DataFrame,
    units: pd.DataFrame,
    factors: list[str],
    covariates: list[str],
    model: StatedTerms,
    contrasts: Mapping[str, Planned],
) -> tuple[pd.DataFrame, Plan]:
    """Return the columns of units and predictors that the models need, and the plan."""
    for name in set(UNITS) & {*factors, *covariates} & set(units):
        if not readings[name].equals(units[name]):
            raise GazeError(f"A factor or covariate cannot be called {name!r}. Rename that column.")
    table = readings.assign(**units)
    require_frame(table, model.columns)
    for variable in model.variables:
        if variable.function == "factor":
            table[variable.name] = table[variable.column].astype("category")
        elif variable.function:
            known = table.dropna(subset=variable.columns)
            numbers = numbers_of(known, calibrated(variable, known))
            table[variable.name] = pd.Series(numbers, known.index)
    fixed = parse_terms(model.fixed or "1").variables
    categories = [one.name for one in fixed if not is_numeric_dtype(table[one.name])]
    plan = make_plan(factors, covariates, model, contrasts, categories)

    rows = table[list(dict.fromkeys([*units, *plan.groups, *plan.predictors]))]
    for name in plan.predictors:
        if name in [*factors, *plan.factors] or not is_numeric_dtype(rows[name]):
            rows[name] = rows[name].astype("category").cat.remove_unused_categories()
        else:
            rows[name] = rows[name].astype(float)
    for name, planned in contrasts.items():
        # This call raises an error for invalid contrasts before any model is fitted.
        level_contrasts(name, levels(rows[name]), planned)
    return rows, plan


def _units(readings: pd.DataFrame, participant: str, item: str, word: str) -> pd.DataFrame:
    """Return each row's reader, and its item and word if known, under the names in `UNITS`."""
    require(readings.columns, [participant])
    units = pd.DataFrame({"participant": readings[participant]})
    if item == "item" and item not in readings and "text" in readings:
        item = "text"
    if item != "item" or item in readings:
        require(readings.columns, [item])
        units["item"] = readings[item]
    if word != "token" or word in readings:
        require(readings.columns, [word])
        units["token"] = readings[word]
    elif "item" in units and "position" in readings:
        units["token"] = readings.groupby([item, *readings.filter(["position", "word"])]).ngroup()
    return units
