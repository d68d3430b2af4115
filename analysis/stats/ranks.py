"""Whether two sets of values put things in the same order."""

import numpy as np
import pandas as pd

from analysis.stats.frames import Columns, as_list

SHUFFLES = 9999


def rank_agreement(
    data: pd.DataFrame, first: str, second: str, within: Columns
) -> dict[str, float]:
    """The `n` of values, the mean of Spearman's `rho` over the sets that `within` makes, and its one-sided `p`.

    Values are shuffled within their set only, so knowing which sets run high earns nothing. Nor do equal values.
    """
    rng = np.random.default_rng(0)
    correlations = []
    for _, rows in data.groupby(as_list(within)):
        ours = _standard_ranks(rows[first])
        shuffled = rng.permuted(np.tile(ours, (SHUFFLES, 1)), axis=1)
        correlations.append(np.vstack([ours, shuffled]) @ _standard_ranks(rows[second]))
    means = np.mean(correlations, axis=0)
    return {"n": len(data), "rho": means[0], "p": (means >= means[0] - 1e-12).mean()}


def _standard_ranks(values: pd.Series) -> np.ndarray:
    centred = (values.rank() - values.rank().mean()).to_numpy()
    return centred / (np.linalg.norm(centred) or 1)
