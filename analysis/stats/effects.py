"""Effects on single readings, by mixed models that generalise over readers and items."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtri

from analysis.cache import map_cached
from analysis.errors import GazeError
from analysis.schema import BINARY
from analysis.stats.design import (
    UNITS,
    Model,
    confounded_unit,
    factorial,
    fit_simplifying,
    random_structure,
)
from analysis.stats.frames import Columns, as_list, levels, logged, model_matrix, split, stack
from analysis.stats.mixed import Method, MixedFit, fit_mixed

FEWEST_ROWS = 12
RESIDUALS_KEPT = 2000


@dataclass(frozen=True)
class Effects:
    """Each table begins with the `by` columns and `measure`.

    `effects`: `kind` (main, interaction, simple or covariate), `effect`, `estimate`, `se`, `df`, `t`, `p`, `low`,
    `high`, the `percent` change in the measure or in its odds, and the fit's `status`.
    `models`: `n`, `readers`, `items`, `random`, `simplified` and `status`. `variances`: `part` and `sd`.
    `residuals`: a sample of `fitted`, standardised `residual` and the normal `quantile` that it should have.
    """

    effects: pd.DataFrame
    models: pd.DataFrame
    variances: pd.DataFrame
    residuals: pd.DataFrame

    def of_kind(self, *kinds: str) -> pd.DataFrame:
        return (
            self.effects[self.effects["kind"].isin(kinds)].drop(columns="kind")
            if len(self.effects)
            else self.effects
        )

    def tested(self) -> pd.DataFrame:
        """The factors' effects, or with no factors the covariates'."""
        return (
            self.of_kind("main", "interaction")
            if len(self.of_kind("main"))
            else self.of_kind("covariate")
        )

    def adjustments(self) -> pd.DataFrame:
        return self.of_kind("covariate") if len(self.of_kind("main")) else pd.DataFrame()


def reader_effects(
    readings: pd.DataFrame,
    measures: Columns,
    factors: Columns = (),
    covariates: Columns = (),
    by: Columns = (),
) -> Effects:
    """A mixed model of each measure: linear for the log of its values above zero, logistic if it is yes-or-no.

    Factors are sum-coded and fully crossed. Covariates are centred, and frequency is logged. With no factors the
    covariates are what is tested, and get slopes by reader. The p-values are not corrected for their number.
    """
    columns = list(dict.fromkeys([*UNITS, *as_list(factors), *as_list(covariates)]))
    labels, calls = [], []
    for (cell, rows), measure in product(split(logged(readings), by), as_list(measures)):
        y = rows[measure] if measure in BINARY else np.log(rows[measure].where(rows[measure] > 0))
        labels.append(cell | {"measure": measure})
        calls.append(
            {
                "rows": rows[columns].assign(y=y).dropna().reset_index(drop=True),
                "factors": as_list(factors),
            }
            | {
                "covariates": as_list(covariates),
                "method": "logistic" if measure in BINARY else "reml",
            }
        )
    results = list(zip(labels, map_cached(analyse, calls, "mixed models"), strict=True))
    return Effects(
        *(
            stack([(key, getattr(own, part.name)) for key, own in results])
            for part in fields(Effects)
        )
    )


def cell_means(readings: pd.DataFrame, measures: Columns, by: Columns = ()) -> pd.DataFrame:
    """Returns `by`, `measure`, `n`, `readers`, and the `mean` of the readers' own means with its `se`."""
    parts = []
    for labels, rows in split(readings.sort_values(as_list(by), kind="stable"), by):
        means = rows.groupby("participant")[as_list(measures)].mean()
        summary = {
            "n": rows[as_list(measures)].count(),
            "readers": means.count(),
            "mean": means.mean(),
            "se": means.sem(),
        }
        parts.append((labels, pd.DataFrame(summary).reset_index(names="measure")))
    return stack(parts)


def analyse(
    rows: pd.DataFrame, factors: list[str], covariates: list[str], method: Method
) -> Effects:
    """One model of `y`. Where none can be fitted, `models` says why and the other tables are empty."""
    size = {
        "n": len(rows),
        "readers": rows["participant"].nunique(),
        "items": rows["item"].nunique(),
    }
    numeric = list(rows[covariates].select_dtypes("number"))
    scale = rows[numeric].std().where(lambda sd: sd > 0, 1)
    rows = rows.assign(**(rows[numeric] - rows[numeric].mean()) / scale)
    try:
        model = _fit(rows, factors, covariates, method)
    except GazeError as reason:
        about = size | {"random": "", "simplified": "", "status": f"not fitted: {reason}"}
        return Effects(pd.DataFrame(), pd.DataFrame([about]), pd.DataFrame(), pd.DataFrame())

    tables = [_labelled(model.fit, _names(rows, factors, covariates))]
    tables += [
        _simple_effects(rows, model, name, factors, covariates)
        for name in factors
        if len(factors) > 1
    ]
    effects = pd.concat(tables, ignore_index=True)
    per_unit = (
        effects["effect"].map(scale).where(effects["kind"] == "covariate").fillna(1).astype(float)
    )
    effects[["estimate", "se", "low", "high"]] = effects[["estimate", "se", "low", "high"]].div(
        per_unit, axis="index"
    )
    effects.insert(effects.shape[1] - 1, "percent", 100 * np.expm1(effects["estimate"]))
    about = size | {
        "random": model.describe(),
        "simplified": "; ".join(model.steps),
        "status": model.fit.status,
    }
    parts = {
        UNITS.get(name.split(":")[0], "residual") + name[len(name.split(":")[0]) :]: sd
        for name, sd in model.fit.sds.items()
    }
    variances = pd.DataFrame({"part": list(parts), "sd": list(parts.values())})
    return Effects(effects, pd.DataFrame([about]), variances, _residuals(model.fit))


def _fit(rows: pd.DataFrame, factors: list[str], covariates: list[str], method: Method) -> Model:
    if len(rows) < FEWEST_ROWS or rows["y"].nunique() < 2:
        raise GazeError("too few different values")
    cells = np.prod([len(rows[name].astype("category").cat.categories) for name in factors])
    if factors and len(rows.drop_duplicates(factors)) < cells:
        raise GazeError("a combination of the factors has no values")
    if (
        method == "logistic"
        and factors
        and rows.groupby(factors, observed=True)["y"].nunique().min() < 2
    ):
        raise GazeError("in one condition it always or never happens")
    if unit := confounded_unit(rows, factors):
        raise GazeError(f"each condition has a single {unit} of its own")
    random = random_structure(rows, factorial(factors))
    if not factors and "participant" in random:
        varying = (
            rows.groupby("participant")[list(rows[covariates].select_dtypes("number"))]
            .nunique()
            .max()
            > 1
        )
        random["participant"] = list(varying.index[varying])
    if not random:
        raise GazeError("no reader, item or word occurs twice")
    fixed = [*factorial(factors), *covariates]
    return fit_simplifying(
        rows, fixed, random, method, factors, correlated=bool(factors) and method != "logistic"
    )


def _names(
    rows: pd.DataFrame, factors: list[str], covariates: list[str]
) -> dict[str, tuple[str, str]]:
    """Each coefficient's kind, and its name as a contrast."""
    names = {}
    for term in factorial(factors):
        contrasts = product(*(_contrasts(rows, name) for name in as_list(term)))
        for column, parts in zip(model_matrix(rows, [term]).columns[1:], contrasts, strict=True):
            is_main = len(parts) == 1
            names[column] = (
                ("main", parts[0])
                if is_main
                else ("interaction", " × ".join(f"({p})" for p in parts))
            )
    for name in covariates:
        columns = model_matrix(rows, name).columns[1:]
        labels = [name] if pd.api.types.is_numeric_dtype(rows[name]) else _contrasts(rows, name)
        names |= {
            column: ("covariate", label) for column, label in zip(columns, labels, strict=True)
        }
    return names


def _contrasts(rows: pd.DataFrame, factor: str) -> list[str]:
    first, *others = levels(rows[factor])
    return [f"{factor}: {level} − {first}" for level in others]


def _simple_effects(
    rows: pd.DataFrame, model: Model, factor: str, factors: Sequence[str], covariates: list[str]
) -> pd.DataFrame:
    """The same model, with the factor nested in the others, so that each simple effect is a coefficient."""
    others = [name for name in factors if name != factor]
    coded = (
        model_matrix(rows, factor, sum_coded=[factor])
        .iloc[:, 1:]
        .set_axis(_contrasts(rows, factor), axis="columns")
    )
    nested = {
        f"{contrast}, at {', '.join(f'{name} {level}' for name, level in cell.items())}": coded[
            contrast
        ].where(rows.index.isin(own.index), 0)
        for cell, own in split(rows.sort_values(others), others)
        for contrast in coded
    }
    fixed = [*nested, *factorial(others), *covariates]
    fit = fit_mixed(
        rows.assign(**nested), "y", fixed, model.random, model.fit.method, factors, model.correlated
    )
    return _labelled(fit, {name: ("simple", name) for name in nested})


def _labelled(fit: MixedFit, names: dict[str, tuple[str, str]]) -> pd.DataFrame:
    labels = pd.DataFrame(list(names.values()), list(names), ["kind", "effect"])
    return labels.join(fit.coefficients.set_index("term")).assign(status=fit.status)


def _residuals(fit: MixedFit) -> pd.DataFrame:
    if fit.method == "logistic":
        return pd.DataFrame()
    order = np.argsort(fit.residuals)
    ranks = np.unique(np.linspace(0, fit.n - 1, RESIDUALS_KEPT).round().astype(int))
    residual = fit.residuals[order[ranks]] / fit.residuals.std()
    return pd.DataFrame(
        {
            "fitted": fit.fitted[order[ranks]],
            "residual": residual,
            "quantile": ndtri((ranks + 0.5) / fit.n),
        }
    )
