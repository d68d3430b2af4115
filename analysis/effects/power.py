"""Estimate the power of a planned experiment by simulating it, as R's simr does."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import isclose, isfinite, prod
from numbers import Real

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like
from scipy import optimize, stats

from analysis.cache import map_cached
from analysis.core.errors import GazeError, did_you_mean, listed
from analysis.core.frames import ALPHA, require_frame
from analysis.core.matrix import predictors_of
from analysis.core.mixed.fit import MixedFit
from analysis.core.mixed.means import back_transformed
from analysis.core.mixed.population import (
    FEWEST_REPEATS,
    MOST_REPEATS,
    Population,
    require_count,
)
from analysis.core.normalize import SHORTEST_MEDIAN
from analysis.effects.nulls import FEWEST_POINTS
from analysis.effects.quick_test import simulated_tests
from analysis.effects.resizing import resized, sizes_of, unit_columns

ENOUGH = 0.8
REPEATS_AT_ONCE = 250
LARGEST_EFFECT = 5  # In residual SDs or log odds, for one SD of the predictor.
MOST_SAMPLES = 100
MOST_LEVELS = 100_000


def power(
    model: MixedFit | Population,
    term: str | Mapping[str, float],
    *,
    effect: float | None = None,
    ms: float | None = None,
    points: float | None = None,
    sizes: Mapping[str, Sequence[int]] | None = None,
    repeats: int = 1000,
    alpha: float = ALPHA,
    seed: int = 1,
) -> pd.DataFrame:
    """Estimate how often an experiment would detect an effect of a given size.

    Each simulated experiment has new readers and items. It is fitted with the model's formula, and
    gets the same two-sided test as the model's `coefficients`.

    Parameters
    ----------
    model : MixedFit or the result of `planned_design`
        A pilot fit, or a design without data. It gives the design and the variances.
    term : str or dict
        The coefficient to test, such as "sound[on]". "sound" or "sound:font" is enough if the term
        has one coefficient. A dict gives weights on several coefficients.
    effect, ms, points : float
        The true size of the effect. Give exactly one. `effect` is on the model's scale. `ms` is in
        the unit of the response's column, and `points` is in percentage points for a logistic
        model. These two are converted at the model's typical response. For a numeric predictor, the
        size is per unit. Choose the smallest effect that would matter, not the pilot's estimate.
    sizes : dict, optional
        The numbers of levels to try for each unit, as in `{"subject": [24, 48], "item": [40]}`. A
        number is the total over all groups. A unit that is not named keeps its size, unless it
        lies within a named unit, as words do within items.
    repeats : int
        The number of experiments to simulate for each combination of sizes, from 20 to 100,000.
    alpha : float
        The significance level. To allow for a correction over three tests, give 0.05 / 3.
    seed : int
        The seed of the random numbers.

    Returns
    -------
    DataFrame
        A row for each combination of sizes. Pass it to `smallest_sample` or `preregistration`.

        - the size of each unit, and the number of `observations`
        - `power`, with its exact 95% confidence limits `low` and `high`
        - `repeats`, and the number that `failed` to fit. A failure counts as not significant.
        - `term`, `effect`, `ms`, `points`, `per`, `alpha`, `formula`, `test` and `assumptions`:
          what was simulated

    Notes
    -----
    New readers and items copy the conditions, covariates and missing rows of the pilot's. Groups
    get equal sizes, and so do the lists of a Latin square. The interval allows only for the number
    of repeats. The variances are taken as known, so a small pilot can mislead, especially if it
    estimates the variance of the term's slope as zero.

    Examples
    --------
    >>> import analysis
    >>> design = analysis.planned_design({"font": ["plain", "bold"]}, measure="gaze")
    >>> sizes = {"participant": [12, 60], "item": [40]}
    >>> curve = analysis.power(design, "font", ms=25, sizes=sizes, repeats=50)
    >>> int(analysis.smallest_sample(curve)["participant"].item())
    60
    """
    population = _population_of(model)
    require_count("repeats", repeats, FEWEST_REPEATS, MOST_REPEATS)
    if not isinstance(alpha, Real) or not 0 < alpha < 1:
        raise GazeError(f"`alpha` is {alpha!r}. Give a number between 0 and 1, such as 0.05.")
    weights = _weights_of(term, population)
    size = _on_model_scale(population, {"effect": effect, "ms": ms, "points": points})
    is_slope = _is_slope(population, weights)
    _refuse_other_units(population, weights, size, ms, None if is_slope else points)
    truth = _with_effect(population, weights, size)
    samples = _samples_of(sizes or {}, population)
    populations = [replace(truth, design=resized(truth.design, one, seed)) for one in samples]

    starts = range(0, repeats, REPEATS_AT_ONCE)
    calls = [
        {"population": one, "weights": weights, "alpha": alpha, "seed": seed, "start": start}
        | {"repeats": min(REPEATS_AT_ONCE, repeats - start)}
        for one, start in product(populations, starts)
    ]
    counts = map_cached(simulated_tests, calls, "Simulating experiments", bar=True)
    significant, fitted = np.reshape(counts, (len(samples), len(starts), 2)).sum(axis=1).T
    limits = [stats.binomtest(count, repeats).proportion_ci() for count in significant]
    results = {
        "observations": [len(one.design.y) for one in populations],
        "power": significant / repeats,
        "low": [limit.low for limit in limits],
        "high": [limit.high for limit in limits],
        "repeats": repeats,
        "failed": repeats - fitted,
        "term": term if isinstance(term, str) else _as_sum(term),
        "effect": size,
        "ms": np.nan if ms is None else ms,
        "points": np.nan if points is None else points,
        "per": "unit" if is_slope else "",
        "alpha": alpha,
        "formula": population.design.formula.text,
        "test": _test_of(population),
        "assumptions": population.origin,
    }
    labels = pd.DataFrame([sizes_of(one.design) for one in populations])
    return labels.rename(columns={name: f"{name}_given" for name in results}).assign(**results)


def smallest_sample(curve: pd.DataFrame, target: float = ENOUGH) -> pd.DataFrame:
    """Return the smallest sample in a power curve whose power reaches the target.

    Parameters
    ----------
    curve : DataFrame
        The result of `power`.
    target : float
        The power that is enough.

    Returns
    -------
    DataFrame
        The row with the fewest observations among those that reach the target. The table is
        empty if no row does. Sizes that the curve does not have are not considered.

    Examples
    --------
    >>> import analysis
    >>> curve = pd.DataFrame({"reader": [20, 40], "observations": [800, 1600], "power": [0.6, 0.9]})
    >>> analysis.smallest_sample(curve)["reader"].tolist()
    [40]
    """
    if not isinstance(target, Real) or not 0 < target < 1:
        raise GazeError(f"`target` is {target!r}. Give a number between 0 and 1, such as 0.8.")
    require_frame(curve, ["observations", "power"])
    return curve[curve["power"] >= target].nsmallest(1, "observations")


def size_columns(curve: pd.DataFrame) -> list[str]:
    """Return the columns of a power curve that hold the sizes."""
    return list(curve.columns[: list(curve).index("observations")])


def _population_of(model: MixedFit | Population) -> Population:
    if isinstance(model, Population):
        return model
    if not isinstance(model, MixedFit):
        raise GazeError("`power` needs the result of `fit_mixed` or of `planned_design`.")
    if not model.converged or model.separated or model.diverged:
        raise GazeError(
            f"The pilot's status is “{model.status}”, so its estimates cannot be trusted. Fit a "
            "simpler model, or use `planned_design`."
        )
    return model.population


def _weights_of(term: str | Mapping[str, float], population: Population) -> pd.Series:
    """Return the term's weight on each coefficient."""
    names = list(population.coefficients.index)
    if isinstance(term, Mapping):
        population.design.weights_on_basis({"": term})  # This refuses unknown names.
        return pd.Series(term, dtype=float).reindex(names, fill_value=0)
    wanted = sorted(re.split(r"\s*[:×]\s*", str(term)))
    found = [name for name in names if name == term] or [
        name for name in names if sorted(re.sub(r"\[.*?\]", "", name).split(":")) == wanted
    ]
    if not found:
        raise GazeError(f"The model has no term {term!r}. {did_you_mean(str(term), names)}")
    if len(found) > 1:
        raise GazeError(f"{term} has the coefficients {listed(found)}. Name one of them as `term`.")
    return pd.Series(np.isin(names, found), names, dtype=float)


def _as_sum(weights: Mapping[str, float]) -> str:
    """Write weights on coefficients as a sum.

    >>> _as_sum({"a[y]": 1, "a[x]": -0.5})
    'a[y] − 0.5 a[x]'
    """
    text = ""
    for name, weight in weights.items():
        sign = "−" if weight < 0 else "+"
        text += f" {sign} {name}" if abs(weight) == 1 else f" {sign} {abs(weight):g} {name}"
    return text.removeprefix(" + ").strip()


def _on_model_scale(population: Population, sizes: Mapping[str, float | None]) -> float:
    given = {name: size for name, size in sizes.items() if size is not None}
    is_logistic = population.method == "logistic"
    own_unit = "points" if is_logistic else "ms"
    if list(given) not in (["effect"], [own_unit]):
        raise GazeError(
            f"Give the smallest effect that would matter, either as `{own_unit}` or as `effect`, "
            "which is on the model's scale."
        )
    ((name, size),) = given.items()
    if not isinstance(size, Real) or not isfinite(size):
        raise GazeError(f"`{name}` is {size!r}. Give one number.")
    if name == "effect" or size == 0:
        return float(size)

    wanted = size / 100 if is_logistic else size
    typical = population.fixed.mean()

    def miss(effect: float) -> float:
        ends = typical + np.array([-effect, effect]) / 2
        return float(np.diff(back_transformed(population.design, is_logistic, ends))[0] - wanted)

    with np.errstate(all="ignore"):
        root = optimize.root_scalar(miss, x0=0, x1=population.sigma / 100, method="secant")
    if not root.converged or not isclose(miss(root.root), 0, abs_tol=1e-6 * abs(wanted)):
        raise GazeError(f"An effect of {size:g} {name} is impossible here. Give a smaller effect.")
    return float(root.root)


def _is_slope(population: Population, weights: pd.Series) -> bool:
    """Return whether the effect involves a numeric predictor that has more than two values."""
    design = population.design
    predictors = predictors_of(design.rows, design.formula.fixed)
    numeric = {
        variable
        for variable, values in predictors.values.items()
        if isinstance(values, np.ndarray) and len(np.unique(values)) > 2
    }
    by_term = predictors.by_term(design.formula.fixed, design.sum_coded)
    used = set(weights.index[weights != 0])
    return any(numeric & set(term) and used & set(names) for term, names in by_term.items())


def _refuse_other_units(
    population: Population, weights: pd.Series, size: float, ms: float | None, points: float | None
) -> None:
    """Refuse a size that seems to be in another unit than its argument says."""
    design = population.design
    if ms and back_transformed(design, False, population.fixed.mean()) < SHORTEST_MEDIAN:
        raise GazeError(
            f"The column {design.formula.response.column} does not seem to be in ms. Give the size "
            "as `effect`, or fit the column of ms, as in log(gaze)."
        )
    if points and abs(points) < FEWEST_POINTS:
        raise GazeError(f"`points` is {points:g}. Give percentage points, such as 5 for 0.05.")
    spread = (design.matrix[weights.index] @ weights).std() / (weights @ weights)
    if abs(size) * spread > LARGEST_EFFECT * population.sigma:
        raise GazeError(
            f"An effect of {size:.3g} on the model's scale is implausibly large. Check its unit. "
            "For milliseconds give `ms`, and for percentage points give `points`."
        )


def _with_effect(population: Population, weights: pd.Series, size: float) -> Population:
    """Return the population with this true effect, and with its overall mean unchanged."""
    observed = weights @ population.coefficients
    if size and isclose(size, observed, rel_tol=1e-4):
        raise GazeError(
            "This is the pilot's own estimate. Its power only restates the pilot's p-value. Give "
            "the smallest effect that would matter."
        )
    change = (size - observed) * weights / (weights @ weights)
    if "Intercept" in change and not weights["Intercept"]:
        change["Intercept"] = -population.design.matrix[change.index].mean() @ change
    return replace(population, coefficients=population.coefficients + change)


def _samples_of(sizes: Mapping[str, Sequence[int]], population: Population) -> list[dict[str, int]]:
    """Return each combination of the sizes."""
    units = unit_columns(population.design)
    if not isinstance(sizes, Mapping):
        raise GazeError(f'Give `sizes` by unit, as in {{"{units[0]}": [24, 48]}}.')
    choices = {}
    for name, given in sizes.items():
        if name not in units:
            raise GazeError(f"The model has no unit {name!r}. {did_you_mean(str(name), units)}")
        counts = list(given) if is_list_like(given) else [given]
        for count in counts or [counts]:
            require_count(f"sizes[{name!r}]", count, 1, MOST_LEVELS)
        choices[name] = sorted(set(np.array(counts).tolist()))
    if prod(map(len, choices.values())) > MOST_SAMPLES:
        raise GazeError(f"`sizes` has over {MOST_SAMPLES} combinations. Give fewer sizes.")
    return [dict(zip(choices, sample, strict=True)) for sample in product(*choices.values())]


def _test_of(population: Population) -> str:
    if population.method != "logistic":
        return "a linear mixed model with Satterthwaite's t-test"
    test = "a small-sample t-test" if population.has_small_sample_tests else "Wald's z-test"
    return f"a logistic mixed model with {test}"
