"""Comparing linear models by their likelihood on held-out sentences."""

import numpy as np
import pandas as pd
from scipy.stats import norm

FOLDS = 10
FLIPS = 9999
SEED = 0
WILDEST = 1.5  # A miss by more than this many times the range of the data is no prediction.


def held_out_log_likelihood(matrix: np.ndarray, y: np.ndarray, sentences: pd.Series) -> np.ndarray:
    """Each row's normal log density, in nats, under the fit and the residual SD of the other folds of sentences.

    A fit that predicts far outside the range of `y` is broken, and all of its densities are NaN.
    """
    codes = pd.factorize(sentences, sort=True)[0]
    folds = np.random.default_rng(SEED).permutation(codes.max() + 1)[codes] % FOLDS
    matrix, density = np.column_stack([np.ones(len(y)), matrix]), np.empty(len(y))
    for fold in np.unique(folds):
        held_out = folds == fold
        residuals = y - matrix @ np.linalg.lstsq(matrix[~held_out], y[~held_out])[0]
        if np.abs(residuals[held_out]).max() > WILDEST * np.ptp(y):
            return np.full(len(y), np.nan)
        density[held_out] = norm.logpdf(residuals[held_out], scale=residuals[~held_out].std())
    return density


def sign_flip_p(gain: np.ndarray, sentences: pd.Series) -> float:
    """The one-sided p that the gain is above zero, flipping the sign of whole sentences; NaN if a gain is."""
    if np.isnan(gain).any():
        return np.nan
    totals = np.bincount(pd.factorize(sentences, sort=True)[0], gain)
    rng = np.random.default_rng(SEED)
    flipped = np.concatenate(
        [rng.choice([-1.0, 1.0], (FLIPS // 9, len(totals))) @ totals for _ in range(9)]
    )
    return (1 + (flipped >= totals.sum() - 1e-12).sum()) / (1 + FLIPS)
