"""Prediction intervals from held-out errors, wider where the predicted time is longer."""

import numpy as np
import pandas as pd

COVERAGE = 0.8
MOST_BINS = 8
FEWEST_PER_BIN = 100


def calibrate(predicted: pd.Series, observed: pd.Series) -> dict[str, list[float]]:
    """For bins of the prediction: its median `at`, and the offsets of the `low` and `high` limits.

    A tenth of the values lie beyond each limit. But where the lower limit is 0, fewer lie below
    it, and the upper limit takes up the rest of that share.
    """
    error = (observed - predicted).dropna()
    predicted = predicted[error.index]
    bin_count = np.clip(len(error) // FEWEST_PER_BIN, 1, MOST_BINS)
    bins = pd.qcut(predicted.rank(method="first"), bin_count)

    medians = predicted.groupby(bins).median()
    low = error.groupby(bins).quantile((1 - COVERAGE) / 2)
    is_below = error < np.interp(predicted, medians, low)
    share_below = is_below.groupby(bins).mean()
    high = []
    for name, errors_in_bin in error.groupby(bins):
        share_up_to_high = min(COVERAGE + share_below[name], 1)
        high.append(errors_in_bin.quantile(share_up_to_high))
    return {"at": medians.tolist(), "low": low.tolist(), "high": high}


def limits(
    predicted: pd.Series, calibration: dict[str, list[float]]
) -> tuple[pd.Series, pd.Series]:
    """Each prediction's lower and upper limit. They enclose it, and are never negative."""
    low = predicted + np.interp(predicted, calibration["at"], calibration["low"])
    high = predicted + np.interp(predicted, calibration["at"], calibration["high"])
    return low.clip(lower=0, upper=predicted), high.clip(lower=predicted)


def held_out_coverage(predicted: pd.Series, observed: pd.Series, folds: np.ndarray) -> float:
    """The share of values inside their interval, when each fold is calibrated on the others."""
    is_inside = []
    for fold in np.unique(folds):
        held_out = folds == fold
        calibration = calibrate(predicted[~held_out], observed)
        low, high = limits(predicted[held_out], calibration)
        is_inside.append(observed[held_out].between(low, high))
    return pd.concat(is_inside)[observed.notna()].mean()
