"""Uncertainty from the sample of sentences."""

from functools import lru_cache

import numpy as np
import pandas as pd

DRAWS = 2000
BATCHES = 20  # The draws are summed in batches, to save memory.
SEED = 0


def over_sentences(
    values: np.ndarray, sentences: pd.Series, per: np.ndarray | None = None
) -> dict[str, float]:
    """The `se` and 95% percentile limits `low` and `high` of a mean, resampling whole sentences.

    With `per`, they are those of `sum(values) / sum(per)` instead. The fitted models are held
    fixed, so chance in training is not included.
    """
    sentence_of_row = pd.factorize(sentences)[0]
    totals = np.bincount(sentence_of_row, weights=values)
    sizes = np.bincount(sentence_of_row, weights=per)

    batches = np.split(_draws(len(sizes)), BATCHES)
    ratios = [totals[batch].sum(axis=1) / sizes[batch].sum(axis=1) for batch in batches]
    estimates = np.concatenate(ratios)
    low, high = np.quantile(estimates, [0.025, 0.975])
    return {"se": estimates.std(ddof=1), "low": low, "high": high}


@lru_cache(maxsize=1)
def _draws(sentences: int) -> np.ndarray:
    rng = np.random.default_rng(SEED)
    return rng.integers(sentences, size=(DRAWS, sentences), dtype=np.int32)
