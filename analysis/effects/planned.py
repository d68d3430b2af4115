"""Describe an experiment that has no data yet, so that its power can be simulated."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import ceil, isfinite, prod
from numbers import Real

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.special import logit

from analysis.core.errors import GazeError, did_you_mean
from analysis.core.formula import parse, quoted
from analysis.core.frames import Columns, as_list
from analysis.core.mixed.design import make_design
from analysis.core.mixed.population import Population
from analysis.core.normalize import SHORTEST_MEDIAN
from analysis.effects.random_effects import MOST_CORRELATED, factorial

# What `planned_design` assumes. docs/power.md says how these values were estimated.
ASSUMED = pd.DataFrame(
    {
        "ffd": [235, 0.37, 0.15, 0.05, 0.07, 0.07, 0.30],
        "gaze": [264, 0.37, 0.18, 0.07, 0.10, 0.07, 0.36],
        "tfd": [316, 0.34, 0.23, 0.10, 0.15, 0.11, 0.45],
        "skipped": [0.09, 0, 0.88, 0.57, 0.50, 0.02, np.nan],
        "regression_out": [0.19, 0.13, 0.72, 0.30, 0.39, 0.22, np.nan],
    },
    ["mean", "missing", "participant", "participant_slope", "item", "item_slope", "residual"],
)
SOURCES = {False: "Vasilev et al. (2019)", True: "Jäger et al. (2020)"}
UNITS = ["participant", "item"]
TEMPLATE_SIZE = 48  # The least number of readers and items in the design that `power` resizes.


def planned_design(
    factors: Mapping[str, Sequence[str]],
    measure: str = "gaze",
    *,
    between_readers: Columns = (),
    between_items: Columns = (),
    mean: float | None = None,
    missing: float | None = None,
    sds: Mapping[str, float] | None = None,
) -> Population:
    """Describe a factorial experiment that has no data yet, for use with `power`.

    Each reader reads each item once. The conditions rotate in a Latin square. The model has the
    sum-coded factors and their interactions, with maximal random effects for the units
    `participant` and `item`. Durations are logged.

    Parameters
    ----------
    factors : dict
        Each factor's levels, with the reference level first.
    measure : {"ffd", "gaze", "tfd", "skipped", "regression_out"}
        The measure, which chooses the defaults. The last two get a logistic model. For another
        measure, choose the most similar one, and give your own `mean` and `sds`.
    between_readers, between_items : str or list of str, optional
        The factors that divide the readers or the items into groups of equal size.
    mean : float, optional
        The geometric mean in ms, or the probability for a typical reader and item.
    missing : float, optional
        The share of trials that have no value, for example because of skipping or blinks.
    sds : dict, optional
        SDs on the model's scale, which is log ms or log odds. `participant` and `item` are the
        intercepts'. `participant_slope` and `item_slope` are those of each difference between two
        levels, and of each interaction. Durations also have a `residual`.

    Returns
    -------
    Population
        The design, with no effects. Printing it shows the model and all assumed values.

    Notes
    -----
    The defaults are for one target word in English sentences. They come from the bundled
    experiments: Vasilev et al. (2019) for durations, and Jäger et al. (2020) for probabilities.
    docs/power.md lists them. Other materials and readers can differ greatly, so prefer a pilot.

    Examples
    --------
    >>> import analysis
    >>> design = analysis.planned_design({"age": ["young", "old"]}, between_readers="age")
    >>> design.design.formula.text
    'log(gaze) ~ age + (1 | participant) + (1 + age | item)'
    """
    between = dict(zip(UNITS, map(as_list, [between_readers, between_items]), strict=True))
    _check_factors(factors, between, measure)
    assumed, origin = _assumptions(measure, mean, missing, sds or {})
    is_logistic = "residual" not in assumed
    sigma = assumed.get("residual", 1.0)

    slopes = {
        unit: factorial([name for name in factors if name not in between[unit]]) for unit in UNITS
    }
    terms = [" * ".join(map(quoted, factors))]
    for name, its in slopes.items():
        effects = ["1", *(":".join(map(quoted, term)) for term in its)]
        terms.append(f"({' + '.join(effects)} | {name})")
    response = measure if is_logistic else f"log({measure})"
    rows = _latin_square(factors, between, assumed["missing"])
    rows[measure] = np.arange(len(rows)) % 2 + (not is_logistic)  # Only a placeholder.
    design = make_design(rows, parse(f"{response} ~ {' + '.join(terms)}"), list(factors))

    roots = {}
    for unit in design.units:
        blocks = [_slope_root([len(factors[name]) for name in term]) for term in slopes[unit.name]]
        root = block_diag(
            assumed[unit.name], *(assumed[f"{unit.name}_slope"] * one for one in blocks)
        )
        # This QR decomposition makes the root lower-triangular again after the rescaling.
        roots[unit.name] = np.linalg.qr(np.linalg.solve(unit.rescaling, root / sigma).T).R.T
    coefficients = pd.Series(0.0, design.matrix.columns)
    coefficients["Intercept"] = (logit if is_logistic else np.log)(assumed["mean"])
    return Population(
        design=design,
        method="logistic" if is_logistic else "reml",
        coefficients=coefficients,
        factors=roots,
        sigma=sigma,
        has_small_sample_tests=is_logistic,
        origin=origin,
    )


def _check_factors(
    factors: Mapping[str, Sequence[str]], between: Mapping[str, list[str]], measure: str
) -> None:
    if not isinstance(factors, Mapping) or not factors:
        raise GazeError('Give `factors` with their levels, as in {"font": ["plain", "bold"]}.')
    for name, levels in factors.items():
        if not isinstance(levels, list | tuple) or not 2 <= len(set(levels)) == len(levels):
            raise GazeError(f"Give the factor {name} a list of two or more different levels.")
        if name in [*UNITS, measure]:
            raise GazeError(f"A factor cannot be called {name!r}. Give it another name.")
    readers, items = between.values()
    for name in {*readers, *items} - set(factors):
        raise GazeError(f"{name!r} is not among the factors. {did_you_mean(name, factors)}")
    for name in set(readers) & set(items):
        raise GazeError(f"{name} cannot be between both readers and items. Name it only once.")
    if prod(map(len, factors.values())) > MOST_CORRELATED:
        raise GazeError(
            f"The design has over {MOST_CORRELATED} conditions. Plan with fewer factors or levels."
        )


def _assumptions(
    measure: str, mean: float | None, missing: float | None, sds: Mapping[str, float]
) -> tuple[dict[str, float], str]:
    """Return the defaults with the user's own values, and a description of both."""
    if measure not in ASSUMED:
        raise GazeError(f"There are no defaults for {measure!r}. {did_you_mean(measure, ASSUMED)}")
    defaults = ASSUMED[measure].dropna().to_dict()
    is_logistic = "residual" not in defaults
    parts = [name for name in defaults if name not in ("mean", "missing")]
    for name in set(sds) - set(parts):
        raise GazeError(f"`sds` cannot have {name!r}. {did_you_mean(str(name), parts)}")
    stated = {"mean": mean, "missing": missing, **sds}
    stated = {name: value for name, value in stated.items() if value is not None}
    limits = {
        "mean": (0.001, 0.999) if is_logistic else (SHORTEST_MEDIAN, 1e6),
        "missing": (0, 0.8),
    }
    limits |= dict.fromkeys(parts, (0, 5)) | {"residual": (0.001, 5)}
    for name, value in stated.items():
        low, high = limits[name]
        if not isinstance(value, Real) or not isfinite(value) or not low <= value <= high:
            scale = " An SD is in log ms or log odds." if name in parts else ""
            raise GazeError(
                f"`{name}` is {value!r}. Give a number from {low:g} to {high:g}.{scale}"
            )

    assumed = defaults | stated
    typical = f"{assumed['mean']:.0%}" if is_logistic else f"{assumed['mean']:g} ms"
    spreads = ", ".join(f"{name.replace('_', ' ')} {assumed[name]:g}" for name in parts)
    source = f"values from {SOURCES[is_logistic]}"
    if stated:
        source = "our own values" + ("" if len(stated) == len(defaults) else f" and {source}")
    return assumed, (
        f"{source} (a mean of {typical}; {assumed['missing']:.0%} of trials missing; SDs in "
        f"{'log odds' if is_logistic else 'log ms'}: {spreads})"
    )


def _latin_square(
    factors: Mapping[str, Sequence[str]], between: Mapping[str, list[str]], missing: float
) -> pd.DataFrame:
    """Return a row for each reader and item, less a random share of `missing` rows."""
    readers, items = between.values()
    within = [name for name in factors if name not in readers + items]
    of_readers, of_items, rotating = (
        pd.DataFrame(product(*(factors[name] for name in names)), columns=names)
        for names in (readers, items, within)
    )
    steps = [len(groups) * len(rotating) for groups in (of_readers, of_items)]
    reader, item = np.indices([step * ceil(TEMPLATE_SIZE / step) for step in steps]).reshape(2, -1)
    turn = reader // len(of_readers) + item // len(of_items)
    rows = pd.DataFrame({"participant": reader, "item": item})
    for cells, number in [(of_readers, reader), (of_items, item), (rotating, turn)]:
        for name, levels in cells.items():
            rows[name] = pd.Categorical(levels.to_numpy()[number % len(cells)], factors[str(name)])
    return rows.sample(frac=1 - missing, random_state=0).sort_index()


def _slope_root(counts: list[int]) -> np.ndarray:
    """Return a root of the correlations among the slopes of a term, given its factors' levels.

    Differences from one reference level share that level, so they correlate at 0.5.
    """
    correlations: np.ndarray = np.eye(1)
    for count in counts:
        correlations = np.kron((np.eye(count - 1) + 1) / 2, correlations)
    return np.linalg.cholesky(correlations)
