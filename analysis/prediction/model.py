"""Our predictor: the mean of two boosted models whose losses suit skewed durations."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from catboost import CatBoostRegressor

from analysis.prediction.regressors import REPEATABLE

# One CatBoost for all targets, on their square roots: its trees are shared, so the targets steady each other.
JOINT = {
    "iterations": 300,
    "learning_rate": 0.08,
    "depth": 5,
    "rsm": 0.25,
    "border_count": 32,
    "bootstrap_type": "No",
}
# One LightGBM for each mean, on absolute error. The SDs, which matter less, make do with the joint model.
SINGLE: dict[str, Any] = {
    "objective": "l1",
    "n_estimators": 150,
    "learning_rate": 0.07,
    "num_leaves": 15,
}
SINGLE |= {"min_child_samples": 40, "colsample_bytree": 0.3, "max_bin": 31}


@dataclass(frozen=True)
class Model:
    """`scales` has, for each target, the `shift` added before the root is taken, and the roots' `mean` and `sd`."""

    features: list[str]
    scales: pd.DataFrame
    joint: Any
    singles: dict[str, lightgbm.Booster]

    @classmethod
    def fit(cls, features: pd.DataFrame, targets: pd.DataFrame) -> "Model":
        """A target may have empty values."""
        matrix, shift = features.to_numpy(dtype=float), targets.std() / 2
        roots = np.sqrt(targets + shift)
        scales = pd.DataFrame(
            {"shift": shift, "mean": roots.mean(), "sd": roots.std().clip(lower=1e-9)}
        )
        scaled = ((roots - scales["mean"]) / scales["sd"]).to_numpy()
        loss = "MultiRMSEWithMissingValues" if np.isnan(scaled).any() else "MultiRMSE"
        joint = CatBoostRegressor(loss_function=loss, **JOINT, **REPEATABLE["gbdt"]).fit(
            matrix, scaled
        )
        singles = {
            name: lightgbm.LGBMRegressor(**SINGLE | REPEATABLE["lgb"])
            .fit(matrix[y.notna()], y.dropna())
            .booster_
            for name, y in targets.items()
            if not name.endswith("_sd")
        }
        return cls(list(features), scales, joint, singles)

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        matrix = features[self.features].to_numpy(dtype=float)
        shift, mean, sd = self.scales.to_numpy().T
        joint = (self.joint.predict(matrix).reshape(len(matrix), -1) * sd + mean) ** 2 - shift
        predicted = pd.DataFrame(joint, features.index, self.scales.index)
        for name, booster in self.singles.items():
            predicted[name] = (predicted[name] + booster.predict(matrix, num_threads=1)) / 2
        return predicted.clip(lower=0)

    def save(self, folder: Path) -> None:
        """In the libraries' own formats and JSON, none of which can hold code."""
        about = {"features": self.features, "scales": self.scales.to_dict("index")}
        (folder / "model.json").write_text(json.dumps(about), encoding="utf-8")
        self.joint.save_model(str(folder / "joint.cbm"))
        for name, booster in self.singles.items():
            (folder / f"{name}.txt").write_text(booster.model_to_string())

    @classmethod
    def load(cls, folder: Path) -> "Model":
        about = json.loads((folder / "model.json").read_bytes())
        scales = pd.DataFrame.from_dict(about["scales"], orient="index")
        singles = {
            path.stem: lightgbm.Booster(model_str=path.read_text()) for path in folder.glob("*.txt")
        }
        return cls(
            about["features"],
            scales,
            CatBoostRegressor().load_model(str(folder / "joint.cbm")),
            singles,
        )
