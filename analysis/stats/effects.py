"""Effects on single readings, by mixed models that generalise over readers and items."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtri

from analysis.cache import map_cached
from analysis.checks import as_list
from analysis.errors import GazeError, require
from analysis.reading.normalization import apply_rule
from analysis.schema import BINARY, MEASURES
from analysis.stats.frames import (
    Columns,
    as_categories,
    checked,
    levels,
    split,
    stack,
    with_log_frequency,
)
from analysis.stats.mixed import Method, MixedFit
from analysis.stats.random_effects import (
    UNITS,
    SimplifiedModel,
    coefficients_of,
    confounded_unit,
    factorial,
    fit_simplifying,
    random_structure,
)

FEWEST_ROWS = 12
RESIDUALS_KEPT = 2000


@dataclass(frozen=True)
class Effects:
    """The four tables of `reader_effects`, which describes their columns."""

    effects: pd.DataFrame
    models: pd.DataFrame
    variances: pd.DataFrame
    residuals: pd.DataFrame

    def __repr__(self) -> str:
        return f"Effects\n{self.effects.to_string()}\n\nModels\n{self.models.to_string()}"

    def of_kind(self, *kinds: str) -> pd.DataFrame:
        """The effects of those kinds: main, interaction, simple or covariate."""
        if self.effects.empty:
            return self.effects
        return self.effects[self.effects["kind"].isin(kinds)].drop(columns="kind")

    def tested(self) -> pd.DataFrame:
        """The factors' effects, or with no factors the covariates'."""
        if self.of_kind("main").empty:
            return self.of_kind("covariate")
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
) -> Effects:
    """Test the effects of factors on single readings, with a mixed model of each measure.

    Each model has an intercept for readers, items and words, and a slope for each factor over each
    of these that it varies within. While it is singular or unconverged it loses first the
    correlations between random effects, and then the slopes that have no variance.

    Parameters
    ----------
    readings : DataFrame
        A row for each reader's reading of each word or region. Rows with an empty value in a
        column that the model uses are left out.
    measures : str or list of str
        Skipping, regressions, and any column of your own that holds only 0 and 1 get a logistic
        model. Any other gets a linear model of its log, without zeros. If there
        is a column `skipped`, `ffd` is taken from first pass only.
    factors : str or list of str, optional
        Categories, even if they hold numbers or booleans. They are sum-coded and fully crossed.
        Each level is set against the first: the first category, or else the first when sorted.
    covariates : str or list of str, optional
        Numbers are centred, and one named `frequency` enters as log(1 + f). With no factors the
        covariates are what is tested, and get slopes by reader.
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

    Returns
    -------
    Effects
        Four frames, each beginning with the `by` columns and `measure`. The method `tested()`
        gives just the main effects and interactions.

        `effects`
            `kind` (main, interaction, simple or covariate); the `effect`, named as a contrast; its
            `estimate` in log units or log odds, per unit for a covariate; `se`, `df`, `t` and `p`;
            the 95% limits `low` and `high`; the `percent` change in the measure or in its odds;
            and the fit's `status`.
        `models`
            The numbers of rows `n`, `readers` and `items`; the `random` effects in lme4's
            notation; how they were `simplified`; and `status`, which is "ok" or says what is
            wrong. A model that cannot be fitted appears only here, with the reason.
        `variances`
            Each random `part` and its `sd`.
        `residuals`
            For up to 2,000 rows of a linear model: the `fitted` value, the standardised
            `residual`, and the normal `quantile` that it should have.

    Notes
    -----
    The p-values are not corrected for their number. They may be too small if the status is not
    "ok", or if a logistic model has few readers or items. Without an item column the results do
    not generalise to other items. For a measure that can be zero or negative by nature, such as a
    difference, use `fit_mixed`.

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
    readings = checked(readings, measures, factors, covariates, by)
    readings = with_log_frequency(apply_rule(readings, "drop"), covariates)
    for name in readings[as_list(factors)].select_dtypes("category"):
        readings[name] = readings[name].cat.remove_unused_categories()
    predictors = list(dict.fromkeys([*as_list(factors), *as_list(covariates)]))
    units = _units(readings, participant, item, word)
    _refuse_reserved_names(predictors, {"participant": participant, "item": item, "token": word})
    methods = {measure: _method(readings, measure) for measure in as_list(measures)}

    labels = []
    calls = []
    for cell, rows in split(readings, by):
        for measure in as_list(measures):
            y = _response(rows[measure], methods[measure])
            modelled = units.loc[rows.index].assign(**rows[predictors], y=y)
            labels.append(cell | {"measure": measure})
            calls.append(
                {
                    "rows": modelled.dropna().reset_index(drop=True),
                    "factors": as_list(factors),
                    "covariates": as_list(covariates),
                    "method": methods[measure],
                }
            )
    results = list(zip(labels, map_cached(model_effects, calls, "mixed models"), strict=True))
    return Effects(
        effects=stack([(label, result.effects) for label, result in results]),
        models=stack([(label, result.models) for label, result in results]),
        variances=stack([(label, result.variances) for label, result in results]),
        residuals=stack([(label, result.residuals) for label, result in results]),
    )


def cell_means(readings: pd.DataFrame, measures: Columns, by: Columns = ()) -> pd.DataFrame:
    """The mean of the readers' own means.

    Returns `by`, `measure`, the numbers of rows `n` and of `readers`, the `mean` and its `se`.
    """
    names = as_list(measures)
    parts = []
    for labels, rows in split(readings.sort_values(as_list(by), kind="stable"), by):
        reader_means = rows.groupby("participant")[names].mean()
        summary = {
            "n": rows[names].count(),
            "readers": reader_means.count(),
            "mean": reader_means.mean(),
            "se": reader_means.sem(),
        }
        parts.append((labels, pd.DataFrame(summary).reset_index(names="measure")))
    return stack(parts)


def model_effects(
    rows: pd.DataFrame, factors: list[str], covariates: list[str], method: Method
) -> Effects:
    """One model of `y`, from rows that have `participant` and perhaps `item` and `token`.

    Where none can be fitted, `models` says why and the other tables are empty.
    """
    size = {
        "n": len(rows),
        "readers": rows["participant"].nunique(),
        "items": rows["item"].nunique() if "item" in rows else 0,
    }
    rows, covariate_sds = _standardised(as_categories(rows, factors), covariates)
    try:
        model = _fit(rows, factors, covariates, method)
    except GazeError as reason:
        summary = size | {"random": "", "simplified": "", "status": f"not fitted: {reason}"}
        return Effects(pd.DataFrame(), pd.DataFrame([summary]), pd.DataFrame(), pd.DataFrame())

    fit = model.fit
    tables = [_effect_names(rows, factors, covariates).join(fit.coefficients.set_index("term"))]
    if len(factors) > 1:
        tables += [_simple_effects(rows, fit, factor, factors) for factor in factors]
    effects = _in_original_units(pd.concat(tables, ignore_index=True), covariate_sds)
    effects = effects.assign(percent=_percent(effects["estimate"]), status=fit.status)
    summary = size | {
        "random": model.random,
        "simplified": "; ".join(model.steps),
        "status": fit.status,
    }
    return Effects(effects, pd.DataFrame([summary]), _variances(fit), _residuals(fit))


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


def _refuse_reserved_names(predictors: list[str], unit_columns: dict[str, str]) -> None:
    """A predictor must not take the place of the response or a unit in the model's rows."""
    for name in predictors:
        if name == "y" or unit_columns.get(name, name) != name:
            raise GazeError(f"A factor or covariate cannot be called {name!r}. Rename that column.")


def _method(readings: pd.DataFrame, measure: str) -> Method:
    if measure in MEASURES:
        is_binary = measure in BINARY
    else:
        is_binary = readings[measure].dropna().astype(float).isin([0, 1]).all()
    return "logistic" if is_binary else "reml"


def _response(values: pd.Series, method: Method) -> pd.Series:
    values = values.astype(float)
    if method == "logistic":
        return values
    if (values < 0).any():
        raise GazeError(
            f"{values.name} is logged here, but is negative in {(values < 0).sum():,} rows. "
            "To model it as it is, use fit_mixed."
        )
    return np.log(values.where(values > 0))


def _numeric(rows: pd.DataFrame, covariates: list[str]) -> list[str]:
    return list(rows[covariates].select_dtypes(["number", "bool"]))


def _standardised(rows: pd.DataFrame, covariates: list[str]) -> tuple[pd.DataFrame, pd.Series]:
    """The rows with z-scores for the numeric covariates, and the SDs that they were divided by."""
    values = rows[_numeric(rows, covariates)].astype(float)
    sds = values.std()
    sds = sds.where(sds > 0, 1)
    z_scores = (values - values.mean()) / sds
    return rows.assign(**z_scores), sds


def _in_original_units(effects: pd.DataFrame, covariate_sds: pd.Series) -> pd.DataFrame:
    """The table with each covariate's effect per unit, and no longer per SD."""
    is_covariate = effects["kind"] == "covariate"
    sds = effects["effect"].map(covariate_sds).where(is_covariate).fillna(1).astype(float)
    rescaled = effects[["estimate", "se", "low", "high"]].div(sds, axis="index")
    return effects.assign(**rescaled)


def _percent(log_change: pd.Series) -> pd.Series:
    return 100 * np.expm1(log_change)


def _fit(
    rows: pd.DataFrame, factors: list[str], covariates: list[str], method: Method
) -> SimplifiedModel:
    if len(rows) < FEWEST_ROWS or rows["y"].nunique() < 2:
        raise GazeError("too few different values")
    if factors:
        _check_conditions(rows, factors, method)
    random = random_structure(rows, factorial(factors))
    if not random:
        raise GazeError("no reader, item or word occurs twice")
    if not factors and "participant" in random:
        values_per_reader = rows.groupby("participant")[_numeric(rows, covariates)].nunique()
        varies = values_per_reader.max() > 1
        random["participant"] = list(varies.index[varies])
    fixed = [*factorial(factors), *covariates]
    correlated = bool(factors) and method != "logistic"
    return fit_simplifying(rows, fixed, random, method, factors, correlated)


def _check_conditions(rows: pd.DataFrame, factors: list[str], method: Method) -> None:
    """Refuse conditions whose effects cannot be estimated."""
    for name in factors:
        if rows[name].nunique() < 2:
            raise GazeError(f"{name} has only one level")
    level_counts = [len(rows[name].astype("category").cat.categories) for name in factors]
    if len(rows.drop_duplicates(factors)) < np.prod(level_counts):
        raise GazeError("a combination of the factors has no values")
    if method == "logistic" and rows.groupby(factors, observed=True)["y"].nunique().min() < 2:
        raise GazeError("in one condition it always or never happens")
    unit = confounded_unit(rows, factors)
    if unit:
        raise GazeError(f"each condition has a single {unit} of its own")


def _effect_names(rows: pd.DataFrame, factors: list[str], covariates: list[str]) -> pd.DataFrame:
    """Each coefficient's `kind`, and the `effect` as a contrast, indexed by its term."""
    names = {}
    for term in factorial(factors):
        for name, parts in coefficients_of(rows, term).items():
            if len(parts) == 1:
                names[name] = ("main", parts[0])
            else:
                names[name] = ("interaction", " × ".join(f"({part})" for part in parts))
    for covariate in covariates:
        for name, (contrast,) in coefficients_of(rows, covariate).items():
            names[name] = ("covariate", contrast)
    return pd.DataFrame(list(names.values()), index=list(names), columns=["kind", "effect"])


def _simple_effects(
    rows: pd.DataFrame, fit: MixedFit, factor: str, factors: list[str]
) -> pd.DataFrame:
    """Each level against the first, in each combination of the other factors."""
    others = [name for name in factors if name != factor]
    first, *later = levels(rows[factor])
    tables = []
    for cell in product(*(levels(rows[name]) for name in others)):
        at = dict(zip(others, cell, strict=True))
        condition = ", ".join(f"{name} {level}" for name, level in at.items())
        names = [f"{factor}: {level} − {first}, at {condition}" for level in later]
        tests = fit.differences(factor, at=at).head(len(later)).loc[:, "estimate":]
        tables.append(pd.DataFrame({"kind": "simple", "effect": names}).join(tests))
    return pd.concat(tables)


def _variances(fit: MixedFit) -> pd.DataFrame:
    units = fit.variances["unit"].replace(UNITS)
    terms = fit.variances["term"]
    parts = units.where(terms.isin(["Intercept", ""]), units + ": " + terms)
    return pd.DataFrame({"part": parts, "sd": fit.variances["sd"]})


def _residuals(fit: MixedFit) -> pd.DataFrame:
    """A sample of the residuals, at evenly spaced ranks."""
    if fit.method == "logistic":
        return pd.DataFrame()
    ranks = np.unique(np.linspace(0, fit.n - 1, RESIDUALS_KEPT).round().astype(int))
    sample = np.argsort(fit.residuals.to_numpy())[ranks]
    return pd.DataFrame(
        {
            "fitted": fit.fitted.to_numpy()[sample],
            "residual": fit.residuals.to_numpy()[sample] / fit.residuals.std(ddof=0),
            "quantile": ndtri((ranks + 0.5) / fit.n),
        }
    )
