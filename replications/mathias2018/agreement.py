"""Agreement between raters."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import t

from analysis.core.frames import ALPHA


def gwet_ac2(
    ratings: pd.DataFrame,
    subject: str = "text",
    rating: str = "rating",
    scale: Iterable[float] = (),
) -> pd.DataFrame:
    """Gwet's AC2 with quadratic weights, from a row per rating.

    Returns one row: `subjects`, `ac2`, `se`, `low`, `high`, and the `observed` and `chance`
    agreement. Raters may differ from subject to subject, and the scale is the ratings that occur,
    here or in `scale`. AC2 is high whenever ratings cluster, even if raters cannot tell the
    subjects apart.
    """
    table = pd.crosstab(ratings[subject], ratings[rating])
    table = table.reindex(columns=sorted({*table.columns, *scale}), fill_value=0)
    counts = table.to_numpy(dtype=float)
    steps = table.columns.to_numpy(dtype=float)
    rated_twice = counts.sum(axis=1) > 1
    if len(steps) < 2 or rated_twice.sum() < 2:
        return pd.DataFrame()

    weights = 1 - (np.subtract.outer(steps, steps) / np.ptp(steps)) ** 2
    subject_observed = _observed_agreement(counts, weights)
    subject_chance = _chance_agreement(counts, weights)
    observed = subject_observed[rated_twice].mean()
    chance = subject_chance.mean()
    ac2 = (observed - chance) / (1 - chance)

    # The standard error comes from the spread of each subject's own contribution to AC2.
    n = len(counts)
    beyond_chance = (subject_observed - chance * rated_twice) / rated_twice.mean()
    through_chance = 2 * (1 - ac2) * (subject_chance - chance)
    contribution = (beyond_chance - through_chance) / (1 - chance)
    se = np.sqrt(((contribution - ac2) ** 2).sum() / (n * (n - 1)))
    margin = t.ppf(1 - ALPHA / 2, n - 1) * se
    summary = {
        "subjects": n,
        "ac2": ac2,
        "se": se,
        "low": ac2 - margin,
        "high": min(ac2 + margin, 1),
        "observed": observed,
        "chance": chance,
    }
    return pd.DataFrame([summary])


def _observed_agreement(counts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each subject, the mean weight over pairs of its raters; 0 if it has only one."""
    raters = counts.sum(axis=1)
    pairs = raters * (raters - 1)
    return (counts * (counts @ weights - 1)).sum(axis=1) / pairs.clip(min=1)


def _chance_agreement(counts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each subject, its part in the agreement that Gwet puts down to chance."""
    steps = len(weights)
    shares = counts / counts.sum(axis=1)[:, None]
    weight = weights.sum() / (steps * (steps - 1))
    return weight * shares @ (1 - shares.mean(axis=0))
