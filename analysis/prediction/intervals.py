"""Prediction intervals from held-out errors, wider where the predicted time is longer."""

import numpy as np
import pandas as pd

COVERAGE = 0.8
MOST_BINS = 8
FEWEST_PER_BIN = 100


def calibrate(predicted: pd.Series, observed: pd.Series) -> dict[str, list[float]]:
    """For bins of the prediction: its median `at`, and how far off the `low` and `high` limits lie there.

    A tenth of the values lie beyond each limit, except that where the lower is 0, the upper takes up its share.
    """
    error = (observed - predicted).dropna()
    predicted = predicted[error.index]
    bins = pd.qcut(
        predicted.rank(method="first"), np.clip(len(error) // FEWEST_PER_BIN, 1, MOST_BINS)
    )
    at, low = predicted.groupby(bins).median(), error.groupby(bins).quantile((1 - COVERAGE) / 2)
    below = (error < np.interp(predicted, at, low)).groupby(bins).mean()
    high = [own.quantile(min(COVERAGE + below[name], 1)) for name, own in error.groupby(bins)]
    return {"at": at.tolist(), "low": low.tolist(), "high": high}


def limits(
    predicted: pd.Series, calibration: dict[str, list[float]]
) -> tuple[pd.Series, pd.Series]:
    low, high = (
        predicted + np.interp(predicted, calibration["at"], calibration[side])
        for side in ("low", "high")
    )
    return low.clip(0, predicted), high.clip(lower=predicted)


def held_out_coverage(predicted: pd.Series, observed: pd.Series, folds: np.ndarray) -> float:
    """The share of values inside their interval, when each fold's intervals are calibrated on the others."""
    inside = [
        observed[folds == fold].between(
            *limits(predicted[folds == fold], calibrate(predicted[folds != fold], observed))
        )
        for fold in np.unique(folds)
    ]
    return pd.concat(inside)[observed.notna()].mean()
