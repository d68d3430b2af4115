"""Whether two sets of values put things in the same order."""

import numpy as np
import pandas as pd

from analysis.checks import as_list
from analysis.stats.frames import Columns

SHUFFLES = 9999


def rank_agreement(
    data: pd.DataFrame, first: str, second: str, within: Columns
) -> dict[str, float]:
    """Spearman's correlation between two columns, averaged over the sets that `within` makes.

    Returns the `n` of values, the mean `rho`, and its one-sided `p`. Values are shuffled within
    their set only, so knowing which sets run high earns nothing. Nor do equal values.
    """
    rng = np.random.default_rng(0)
    correlations = []
    for _, rows in data.groupby(as_list(within)):
        ranks = _standard_ranks(rows[first])
        shuffled = rng.permuted(np.tile(ranks, (SHUFFLES, 1)), axis=1)
        correlations.append(np.vstack([ranks, shuffled]) @ _standard_ranks(rows[second]))
    mean_correlations = np.mean(correlations, axis=0)
    observed = mean_correlations[0]
    p = (mean_correlations >= observed - 1e-12).mean()
    return {"n": len(data), "rho": observed, "p": p}


def _standard_ranks(values: pd.Series) -> np.ndarray:
    """Centred ranks of length 1, so that the dot product of two sets is their correlation."""
    ranks = values.rank()
    centred = (ranks - ranks.mean()).to_numpy()
    length = np.linalg.norm(centred)
    return centred / length if length else centred
