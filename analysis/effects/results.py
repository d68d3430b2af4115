"""A model for each measure and region, with each effect's p-values corrected over them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

import pandas as pd
from pandas.api.types import is_numeric_dtype

from analysis.cache import map_cached
from analysis.core.errors import GazeError, did_you_mean, require
from analysis.core.formula import StatedTerms, parse_terms
from analysis.core.frames import (
    Columns,
    Labels,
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
from analysis.core.matrix import numbers_of
from analysis.core.normalize import responses_of, values_of
from analysis.core.schema import Adjustment, MeasureKind, Planned
from analysis.effects.centring import UNITS
from analysis.effects.hypotheses import level_contrasts
from analysis.effects.model import RESPONSE, Recipe, model_effects
from analysis.effects.plan import Plan, make_plan, scale_of

TABLES = ["effects", "omnibus", "means", "models", "variances", "residuals"]


@dataclass(frozen=True)
class Effects:
    """The tables of `reader_effects`, which describes their columns."""

    effects: pd.DataFrame
    omnibus: pd.DataFrame
    means: pd.DataFrame
    models: pd.DataFrame
    variances: pd.DataFrame
    residuals: pd.DataFrame
    rows: pd.DataFrame
    recipes: list[tuple[Labels, Recipe]]
    logged: list[str]

    def __repr__(self) -> str:
        return f"Effects\n{self.effects.to_string()}\n\nModels\n{self.models.to_string()}"

    def followed_by(self, other: "Effects") -> "Effects":
        """With another family's models of the same readings. The p-values stay as they are."""
        tables = {
            name: pd.concat([getattr(self, name), getattr(other, name)], ignore_index=True)
            for name in TABLES
        }
        rows = self.rows.join(other.rows.drop(columns=self.rows.columns, errors="ignore"))
        return Effects(
            **tables, rows=rows, recipes=self.recipes + other.recipes, logged=self.logged
        )

    def of_kind(self, *kinds: str) -> pd.DataFrame:
        """The effects of those kinds: main, interaction, simple or covariate."""
        if self.effects.empty:
            return self.effects
        return self.effects[self.effects["kind"].isin(kinds)].drop(columns="kind")

    def tested(self) -> pd.DataFrame:
        """The effects of the factors or of a stated formula, or else of the covariates."""
        if self.of_kind("main").empty:
            return self.of_kind("covariate", "interaction")
        return self.of_kind("main", "interaction")

    def adjustments(self) -> pd.DataFrame:
        """The covariates' effects, unless they are what is tested."""
        if self.of_kind("main").empty:
            return pd.DataFrame()
        return self.of_kind("covariate")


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
) -> Effects:
    """Test the effects of factors on single readings, with a mixed model of each measure.

    Each model has an intercept for readers, items and words, and a slope for each factor and
    covariate over each of these that it varies within. Groups of readers or of items get their own
    variances. A singular fit is kept. The table `models` says if the random effects had to be
    simplified, and why. The function prints what it leaves out, logs or assumes.

    Parameters
    ----------
    readings : DataFrame
        A row for each reader's reading of each word or region. Rows with an empty value in a
        column that the model uses are left out.
    measures : str or list of str
        Skipping, regressions, and any column of your own that holds only 0 and 1 get a logistic
        model. A column of your own is taken for a duration if all values are above 0 and the
        median is at least 50; any other needs its kind in `outcomes`. In our durations, such as
        `gaze`, 0 is a skip and is left out. If there is a column `skipped`, `ffd` is taken from
        first pass only. `rereading`, and a duration of your own that has zeros, get two models:
        `NAME_probability` of a value above 0, and `NAME_duration` of those values.
    factors : str or list of str, optional
        Categories, even if they hold numbers or booleans. They are sum-coded and fully crossed.
    covariates : str or list of str, optional
        Numbers are centred. With no factors the covariates are what is tested.
    by : str or list of str, optional
        Fit a separate model for each combination of these columns.
    participant : str
        The column that identifies the reader.
    item : str
        The column that identifies the item. If the default is absent, each `text` is an item;
        without that either, there is no item effect.
    word : str
        The column that identifies a word, with different values in different items. If the default
        is absent, a word is an item's `position`; without these there is no word effect.
    contrasts : dict, optional
        For a factor: "first" (the default), "successive", "helmert", "pairwise", or your own as
        `{name: {level: weight}}`. The levels are in the order of the categories, or else sorted.
    outcomes : dict, optional
        What each measure of your own is: a "duration", "count", "binary" or "number". Counts and
        numbers are modelled as they are, zeros included.
    fixed, random : str, optional
        Terms in lme4's notation that replace the automatic ones, such as `sound * zipf` and
        `(sound | subject) + (1 | item)`. Stated random effects are never simplified.
    transform : {"log", "none"}
        Whether durations and fixation counts are logged.
    logged : str or list of str, optional
        The covariates that enter as log(1 + value). By default, those that span orders of
        magnitude, as word frequencies do. With `[]`, all enter as they are.
    adjust : {"holm", "bonferroni", "none"}
        How each effect's p-values are corrected over the measures, and over a `by` column called
        `region`. Pairwise contrasts are also corrected over the pairs.

    Returns
    -------
    Effects
        Frames that begin with the `by` columns and `measure`. The method `tested()` gives just the
        main effects and interactions.

        `effects`
            `kind` (main, interaction, simple or covariate); the `effect`, named as a contrast; its
            `estimate` on the model's `scale`, per unit for a number; `se`, `df`, `t`, `p`, and
            `p_adjusted`, `corrected_over` so many tests;
            the 95% limits `low` and `high`; the `percent` change in the measure or
            in its odds; the change in `ms` or in percentage `points`, with limits; and the fit's
            `status`. An effect that involves a condition without events has no estimate in log
            odds; its `p` is from the likelihood ratio `chi2`, with `df` degrees of freedom.
            `logged` marks an effect that is per unit of log(1 + value).
        `omnibus`
            For each `term` with a factor of three or more levels: `f`, `df1`, `df2`, `p` and
            `p_adjusted`; or `chi2` in place of `f` and `df2`, if a condition has no events.
        `means`
            The model's `estimate` in each condition, in ms or per cent, with `low` and `high`.
        `models`
            The numbers of rows `n`, `readers` and `items`; the `random` effects in lme4's
            notation; how they were `simplified`; and `status`, which is "ok", "singular" or says
            what is wrong. A model that cannot be fitted appears only here, with the reason.
        `variances`
            Each random `part` and its `sd`, per SD for a number's slope.
        `residuals`
            For up to 2,000 rows of a linear model: the `fitted` value, the standardised
            `residual`, and the normal `quantile` that it should have.

    Notes
    -----
    Milliseconds and points are for a typical reader and item, and after a log they are differences
    of geometric means. A singular fit has a variance of 0 or a correlation of ±1; that is usual
    in a maximal model. Without an item column the results do not generalise to other items.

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

    labels = []
    calls = []
    for cell, part in split(readings[as_list(by)], by):
        for response in responses:
            measure = response.name
            its_values = values.loc[part.index, measure]
            # A measure that only some regions can have is no failure in the others.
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
    tables["effects"] = _corrected(tables["effects"], [*apart, "family"], adjust)
    if len(tables["effects"]):
        predictors = tables["effects"]["term"].str.split(" × ")
        tables["effects"]["logged"] = ~predictors.map(set(logs).isdisjoint)
    tables["omnibus"] = _corrected(tables["omnibus"], [*apart, "term"], adjust)
    return Effects(
        **tables,
        rows=pd.concat([given, rows, values], axis="columns"),
        recipes=[(label, one.recipe) for label, one in results if one.recipe],
        logged=logs,
    )


def _count_incomplete(rows: pd.DataFrame, log: Log) -> None:
    for name, column in rows.items():
        if empty := column.isna().sum():
            log.exclude(
                empty, of=len(rows), unit="row", reason=f"{name} is empty", scope="the models"
            )


def _must_be_among(given: str, choices: tuple[str, ...]) -> None:
    if given not in choices:
        raise GazeError(f"{given!r} is not known. {did_you_mean(str(given), choices)}")


def _planned(
    readings: pd.DataFrame,
    units: pd.DataFrame,
    factors: list[str],
    covariates: list[str],
    model: StatedTerms,
    contrasts: Mapping[str, Planned],
) -> tuple[pd.DataFrame, Plan]:
    """The units and predictors as the models take them, and the plan."""
    for name in set(UNITS) & {*factors, *covariates} & set(units):
        if not readings[name].equals(units[name]):
            raise GazeError(f"A factor or covariate cannot be called {name!r}. Rename that column.")
    table = readings.assign(**units)
    require_frame(table, model.columns)
    for variable in parse_terms(f"{model.fixed or 1} + {model.random or 1}").variables:
        if variable.function:
            table[str(variable)] = numbers_of(table.dropna(subset=variable.column), variable)
    categories = [name for name in model.predictors if not is_numeric_dtype(table[name])]
    plan = make_plan(factors, covariates, model, contrasts, categories)

    rows = table[list(dict.fromkeys([*units, *plan.groups, *plan.predictors]))]
    for name in plan.predictors:
        if name in [*factors, *plan.factors] or not is_numeric_dtype(rows[name]):
            rows[name] = rows[name].astype("category").cat.remove_unused_categories()
        else:
            rows[name] = rows[name].astype(float)
    for name, planned in contrasts.items():
        level_contrasts(name, levels(rows[name]), planned)  # Refused now, and not after the fits.
    return rows, plan


def _units(readings: pd.DataFrame, participant: str, item: str, word: str) -> pd.DataFrame:
    """Each row's reader, and its item and word where known, under the column names in `UNITS`."""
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


def _corrected(tests: pd.DataFrame, family: list[str], adjust: Adjustment) -> pd.DataFrame:
    """The table with `p_adjusted` after its former columns."""
    if tests.empty:
        return tests
    known = tests.dropna(subset="p").groupby(family, observed=True)["p"]
    adjusted = tests["p"] if adjust == "none" else known.transform(adjusted_p, adjust)
    last = tests.columns.get_loc("status" if "status" in tests else "p")
    tests.insert(last + 1, "p_adjusted", adjusted)
    tests["corrected_over"] = 1 if adjust == "none" else known.transform("size")
    return tests.drop(columns="family", errors="ignore")


def adjusted_p(p: pd.Series, method: str) -> pd.Series:
    """Bonferroni multiplies each by their number, and Holm by the number that are no smaller.

    `multipletests` in statsmodels gives the same values, but takes 0.1 s for each family.
    """
    rising = p.sort_values()
    times = range(len(p), 0, -1) if method == "holm" else [len(p)] * len(p)
    return (rising * list(times)).cummax().clip(upper=1)[p.index]
