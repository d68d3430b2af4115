"""Measure the agreement between raters."""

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
    """Return Gwet's AC2 with quadratic weights, from a table with a row for each rating.

    A subject is a thing that is rated, such as a text. Different subjects may have different
    raters. The rating scale consists of the ratings in the data and any further values in `scale`.

    The result has one row, with `subjects`, `ac2`, `se`, `low`, `high`, and the `observed` and
    `chance` agreement. It is empty if the scale has only one value, or if fewer than two subjects
    were rated more than once.

    AC2 is high whenever most ratings are similar, even if the raters cannot tell the subjects
    apart.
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
    """Return each subject's mean weight over pairs of raters, or 0 if it has only one rater."""
    raters = counts.sum(axis=1)
    pairs = raters * (raters - 1)
    return (counts * (counts @ weights - 1)).sum(axis=1) / pairs.clip(min=1)


def _chance_agreement(counts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return each subject's contribution to Gwet's chance agreement."""
    steps = len(weights)
    shares = counts / counts.sum(axis=1)[:, None]
    weight = weights.sum() / (steps * (steps - 1))
    return weight * shares @ (1 - shares.mean(axis=0))
