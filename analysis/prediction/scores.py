"""How close held-out predictions come to their targets."""

import numpy as np
import pandas as pd
from scipy.stats import bootstrap, rankdata
from sklearn.metrics import r2_score

SCORES = ["mae", "mse", "r2", "pearson", "spearman"]

DRAWS = 2000
BATCH = 100  # Draws at a time, to save memory.
SEED = 0


def score(target: np.ndarray, predicted: np.ndarray, folds: np.ndarray) -> dict[str, float]:
    """`mae`, `mse`, `r2`, `pearson` and `spearman`, each the mean of its values in the folds."""
    by_fold = []
    for fold in np.unique(folds):
        in_fold = folds == fold
        by_fold.append(_score_fold(target[in_fold], predicted[in_fold]))
    return dict(zip(SCORES, np.mean(by_fold, axis=0), strict=True))


def assess(
    target: np.ndarray, predicted: np.ndarray, reference: np.ndarray, sentences: pd.Series
) -> dict[str, float]:
    """Scores over all rows at once, with their uncertainty from resampling sentences.

    Returns `mae` with its limits `low` and `high`; `r2` with `r2_se`; and the `gain` in MAE over
    the reference's predictions, with `gain_low` and `gain_high`.
    """
    error = np.abs(target - predicted)
    gain = np.abs(target - reference) - error
    squared_deviation = (target - target.mean()) ** 2
    error_limits = over_sentences(error, sentences)
    gain_limits = over_sentences(gain, sentences)
    return {
        "mae": error.mean(),
        "r2": 1 - (error**2).sum() / squared_deviation.sum(),
        "low": error_limits["low"],
        "high": error_limits["high"],
        "r2_se": over_sentences(error**2, sentences, per=squared_deviation)["se"],
        "gain": gain.mean(),
        "gain_low": gain_limits["low"],
        "gain_high": gain_limits["high"],
    }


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

    result = bootstrap(
        (np.arange(len(sizes)),),
        lambda drawn, axis: totals[drawn].sum(axis) / sizes[drawn].sum(axis),
        n_resamples=DRAWS,
        batch=BATCH,
        method="percentile",
        random_state=np.random.default_rng(SEED),
    )
    low, high = result.confidence_interval
    return {"se": result.standard_error, "low": low, "high": high}


def _score_fold(target: np.ndarray, predicted: np.ndarray) -> list[float]:
    """In the order of SCORES."""
    error = target - predicted
    return [
        np.abs(error).mean(),
        (error**2).mean(),
        r2_score(target, predicted),
        _correlation(target, predicted),
        _correlation(rankdata(target), rankdata(predicted)),
    ]


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    if np.ptp(a) == 0 or np.ptp(b) == 0:
        return np.nan
    return np.corrcoef(a, b)[0, 1]
