"""The package's own model of reading times, and its prediction intervals.

The model averages the predictions of two gradient-boosted models, CatBoost and LightGBM.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from catboost import CatBoostRegressor

from analysis.prediction.regressors import REPEATABLE

# The settings of the one CatBoost model that predicts the square roots of all targets. The targets
# share the same trees, which makes each target's predictions more stable.
JOINT = {
    "iterations": 150,
    "learning_rate": 0.14,
    "depth": 5,
    "rsm": 0.15,
    "random_strength": 0,
    "border_count": 32,
    "bootstrap_type": "No",
}
# The settings of the LightGBM models, which each predict one mean and minimise absolute error.
# Standard deviations are less important targets, so only the CatBoost model predicts them.
SINGLE: dict[str, Any] = {
    "objective": "l1",
    "n_estimators": 150,
    "learning_rate": 0.07,
    "num_leaves": 15,
    "min_child_samples": 40,
    "colsample_bytree": 0.3,
    "max_bin": 31,
}

COVERAGE = 0.8
MOST_BINS = 8
FEWEST_PER_BIN = 100


@dataclass(frozen=True)
class Ensemble:
    """A fitted ensemble of one CatBoost model and several LightGBM models.

    `joint` is the CatBoost model, which predicts all targets. `singles` has one LightGBM model for
    each target, except the standard deviations (the targets whose names end in `_sd`).

    `scales` has one row per target. Its columns are the `shift` that is added to the target before
    the square root is taken, and the `mean` and `sd` that standardise the square roots.
    """

    features: list[str]
    scales: pd.DataFrame
    joint: Any
    singles: dict[str, lightgbm.Booster]

    @classmethod
    def fit(cls, features: pd.DataFrame, targets: pd.DataFrame) -> "Ensemble":
        """Fit the models and return the ensemble. The targets may have missing values."""
        matrix = features.to_numpy(dtype=float)
        shift = targets.std() / 2
        roots = np.sqrt(targets + shift)
        mean = roots.mean()
        sd = roots.std().clip(lower=1e-9)
        scales = pd.DataFrame({"shift": shift, "mean": mean, "sd": sd})
        joint = _fit_joint(matrix, ((roots - mean) / sd).to_numpy())

        singles = {}
        for name, target in targets.items():
            if not name.endswith("_sd"):
                singles[name] = _fit_single(matrix, target)
        return cls(list(features), scales, joint, singles)

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        """Return one column of predictions per target, in the target's unit and never negative."""
        matrix = features[self.features].to_numpy(dtype=float)
        shift, mean, sd = self.scales.to_numpy().T
        standardised = self.joint.predict(matrix).reshape(len(matrix), -1)
        roots = standardised * sd + mean
        predicted = pd.DataFrame(roots**2 - shift, index=features.index, columns=self.scales.index)
        for name, booster in self.singles.items():
            predicted[name] = (predicted[name] + booster.predict(matrix, num_threads=1)) / 2
        return predicted.clip(lower=0)

    def save(self, folder: Path) -> None:
        """Write the ensemble to a folder, as JSON and in CatBoost's and LightGBM's own formats.

        Unlike a pickle, these formats cannot contain executable code.
        """
        about = {"features": self.features, "scales": self.scales.to_dict("index")}
        (folder / "model.json").write_text(json.dumps(about), encoding="utf-8")
        self.joint.save_model(str(folder / "joint.cbm"))
        for name, booster in self.singles.items():
            (folder / f"{name}.txt").write_text(booster.model_to_string())

    @classmethod
    def load(cls, folder: Path) -> "Ensemble":
        """Return the ensemble that `save` wrote to this folder."""
        about = json.loads((folder / "model.json").read_bytes())
        scales = pd.DataFrame.from_dict(about["scales"], orient="index")
        joint = CatBoostRegressor().load_model(str(folder / "joint.cbm"))
        singles = {}
        for path in folder.glob("*.txt"):
            singles[path.stem] = lightgbm.Booster(model_str=path.read_text())
        return cls(about["features"], scales, joint, singles)


def predict_held_out(
    features: pd.DataFrame, targets: pd.DataFrame, held_out: np.ndarray
) -> pd.DataFrame:
    """Fit an ensemble to the rows that are not held out, and predict the held-out rows."""
    is_training = targets.notna().any(axis="columns") & ~held_out
    return Ensemble.fit(features[is_training], targets[is_training]).predict(features[held_out])


def calibrate(predicted: pd.Series, observed: pd.Series) -> dict[str, list[float]]:
    """Estimate 80% prediction intervals from the errors, for use by `limits`.

    The rows are binned by the size of the prediction. The result has three lists with one value per
    bin. `at` is the median prediction. `low` and `high` are the offsets to add to a prediction to
    get its lower and upper limit.

    Normally, 10% of the observed values lie beyond each limit. Where the lower limit is 0, fewer
    values lie below it. The upper limit is then lowered, so that the interval still covers 80%.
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
    """Return the lower and upper limits of each prediction's interval.

    The interval always contains the prediction, and its limits are never negative.
    """
    low = predicted + np.interp(predicted, calibration["at"], calibration["low"])
    high = predicted + np.interp(predicted, calibration["at"], calibration["high"])
    return low.clip(lower=0, upper=predicted), high.clip(lower=predicted)


def held_out_coverage(predicted: pd.Series, observed: pd.Series, folds: np.ndarray) -> float:
    """Return the proportion of observed values that lie inside their prediction interval.

    The intervals for each fold are calibrated on the other folds.
    """
    is_inside = []
    for fold in np.unique(folds):
        held_out = folds == fold
        calibration = calibrate(predicted[~held_out], observed)
        low, high = limits(predicted[held_out], calibration)
        is_inside.append(observed[held_out].between(low, high))
    return pd.concat(is_inside)[observed.notna()].mean()


def _fit_joint(matrix: np.ndarray, targets: np.ndarray) -> CatBoostRegressor:
    loss = "MultiRMSEWithMissingValues" if np.isnan(targets).any() else "MultiRMSE"
    regressor = CatBoostRegressor(loss_function=loss, **JOINT, **REPEATABLE["gbdt"])
    return regressor.fit(matrix, targets)


def _fit_single(matrix: np.ndarray, target: pd.Series) -> lightgbm.Booster:
    regressor = lightgbm.LGBMRegressor(**SINGLE, **REPEATABLE["lgb"])
    regressor.fit(matrix[target.notna()], target.dropna())
    return regressor.booster_
