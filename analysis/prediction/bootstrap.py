"""Uncertainty from the sample of sentences."""

import numpy as np
import pandas as pd

DRAWS = 2000
SEED = 0


def over_sentences(
    values: np.ndarray, sentences: pd.Series, per: np.ndarray | None = None
) -> dict[str, float]:
    """The `se` and 95% percentile limits `low` and `high` of a mean over rows, resampling whole sentences.

    With `per`, of the ratio of the two sums instead. The fitted models are held fixed, so chance in
    training is not included.
    """
    codes = pd.factorize(sentences)[0]
    totals, sizes = np.bincount(codes, values), np.bincount(codes, per)
    picks = np.random.default_rng(SEED).integers(
        len(sizes), size=(DRAWS, len(sizes)), dtype=np.int32
    )
    ratios = np.concatenate(
        [totals[own].sum(axis=1) / sizes[own].sum(axis=1) for own in np.split(picks, 20)]
    )
    low, high = np.quantile(ratios, [0.025, 0.975])
    return {"se": ratios.std(ddof=1), "low": low, "high": high}
