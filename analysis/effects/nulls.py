"""Weigh the evidence for a null result, with equivalence tests and Bayes factors."""

from collections.abc import Mapping, Sequence
from numbers import Real

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like
from scipy import stats

from analysis.core.errors import GazeError, did_you_mean
from analysis.core.frames import ALPHA
from analysis.effects.plan import SCALES

FEWEST_POINTS = 0.5  # A smaller number of percentage points was probably meant as a proportion.
QUANTILES = 500
PRIORS = {"ms": [10, 20, 40], "points": [2.5, 5, 10]}


def evidence_for_nulls(
    tested: pd.DataFrame,
    scales: pd.Series,
    smallest_effect: Mapping[str, float],
    priors: Sequence[float] | None,
) -> pd.DataFrame:
    """Return the table of `Effects.nulls`. `scales` has the scale of each modelled measure."""
    bounds = bounds_by_measure(smallest_effect, scales)
    if priors is not None and not (
        is_list_like(priors) and len(priors) and all(map(_is_positive, priors))
    ):
        raise GazeError("Give `priors` as a list of numbers above 0, such as [10, 20, 40].")
    if tested.empty:
        return pd.DataFrame()
    nulls = in_own_units(tested[tested["p_adjusted"] >= ALPHA]).dropna(subset=["size", "t"])
    se = (nulls["high"] - nulls["size"]) / stats.t.ppf(1 - ALPHA / 2, nulls["df"])
    margin = se * stats.t.ppf(1 - ALPHA, nulls["df"])
    bound = nulls["measure"].map(bounds).astype(float)
    nulls = nulls.assign(
        se=se,
        is_per_sd=nulls["sd"] != 1,
        smallest_effect=bound,
        p_equivalence=stats.t.sf((bound - abs(nulls["size"])) / se, nulls["df"]),
        low_90=nulls["size"] - margin,
        high_90=nulls["size"] + margin,
        prior_sd=[PRIORS[unit] if priors is None else list(priors) for unit in nulls["unit"]],
    )
    nulls = nulls.explode("prior_sd", ignore_index=True).astype({"prior_sd": float})
    nulls["bf01"] = [
        bayes_factor(*row) for row in nulls[["size", "se", "df", "prior_sd"]].to_numpy()
    ]
    labels = list(tested.loc[:, :"effect"])
    described = [
        "term",
        "logged",
        *tested.filter(["is_primary"]),
        "p",
        "size",
        "low",
        "high",
        "unit",
    ]
    equivalence = ["is_per_sd", "smallest_effect", "low_90", "high_90", "p_equivalence"]
    return nulls[[*labels, *described, *equivalence, "prior_sd", "bf01"]]


def in_own_units(effects: pd.DataFrame) -> pd.DataFrame:
    """Add each effect's `size` in ms or points, its `unit`, and its limits as `low` and `high`.

    The effect of a numeric predictor is for one SD. The size is empty on any other scale.
    """
    sizes = {
        name: effects[f"ms{end}"].fillna(effects[f"points{end}"]) * effects["sd"]
        for name, end in [("size", ""), ("low", "_low"), ("high", "_high")]
    }
    return effects.assign(**sizes, unit=[SCALES[name].unit for name in effects["scale"]])


def bayes_factor(size: float, se: float, df: float, prior_sd: float) -> float:
    """Return the Bayes factor for no effect, against a normal prior that is centred on zero.

    The likelihood of the estimate is a t distribution. That is a mixture of normal distributions
    whose variances are se² × df / χ², and the prior adds its variance to each of them.

    >>> round(bayes_factor(size=0, se=3, df=1e6, prior_sd=4), 3)  # For a normal, √(3² + 4²) / 3.
    1.667
    """
    shares = (np.arange(QUANTILES) + 0.5) / QUANTILES
    variances = se**2 * df / stats.chi2.ppf(shares, df)
    with_effect = stats.norm.pdf(size, scale=np.sqrt(variances + prior_sd**2)).mean()
    return float(stats.t.pdf(size, df, scale=se) / with_effect)


def bounds_by_measure(smallest_effect: Mapping[str, float], scales: pd.Series) -> dict[str, float]:
    """Check the user's bounds, and return them under the names of the modelled measures.

    A duration that has true zeros has two models. Its bound is for the model of durations.
    """
    if not isinstance(smallest_effect, Mapping):
        raise GazeError('Give `smallest_effect` by measure, as in {"gaze": 10}.')
    bounds = {}
    for given, bound in smallest_effect.items():
        name = given if given in scales else f"{given}_duration"
        if name not in scales:
            advice = did_you_mean(str(given), scales.index)
            raise GazeError(f"{given!r} in `smallest_effect` is not among the measures. {advice}")
        if not SCALES[scales[name]].unit:
            raise GazeError(
                f"{given} is not a duration or a probability. Remove it from `smallest_effect`."
            )
        if not _is_positive(bound):
            raise GazeError(f"The smallest effect of {given} is {bound!r}. Give a number above 0.")
        if SCALES[scales[name]].is_logistic and not FEWEST_POINTS <= bound < 100:
            raise GazeError(
                f"The smallest effect of {given} is {bound:g}. Give percentage points, such as 5 "
                "for 0.05."
            )
        bounds[name] = bound
    return bounds


def _is_positive(number: object) -> bool:
    return isinstance(number, Real) and 0 < float(number) < np.inf
