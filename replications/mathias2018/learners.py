"""Fit the models that predict ratings, one fold at a time.

The argument `folds` is the table that `ratings.Ratings` describes.
"""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = 10
FOREST = "random forest"
NETWORK = "feed-forward network"
CONSTANT = "constant"


def held_out_ratings(
    model: str, features: pd.DataFrame, rating: pd.Series, folds: pd.DataFrame, classify: bool
) -> pd.DataFrame:
    """Return the held-out rows of `folds`, with the `predicted` rating and a `constant` baseline.

    The baseline is the mean of the training ratings. If `classify` is true, it is the most common
    training rating. Predictions are clipped to the range of the training ratings.
    """
    parts = []
    for _, fold in folds.groupby("fold"):
        training, held_out = _divide(fold)
        training_rating = rating[training["row"]]
        fitted = _fit(model, features.loc[training["row"]], training_rating, classify)
        predicted = fitted.predict(features.loc[held_out["row"]])
        predicted = predicted.clip(training_rating.min(), training_rating.max())
        constant = training_rating.mode()[0] if classify else training_rating.mean()
        parts.append(held_out.assign(predicted=predicted, constant=constant))
    return pd.concat(parts)


def shuffling_losses(features: pd.DataFrame, rating: pd.Series, folds: pd.DataFrame) -> np.ndarray:
    """Return the rise in the forest's held-out RMSE when each feature is shuffled, in one fold."""
    training, held_out = _divide(folds)
    forest = _fit(FOREST, features.loc[training["row"]], rating[training["row"]], classify=False)
    result = permutation_importance(
        forest,
        features.loc[held_out["row"]],
        rating[held_out["row"]],
        scoring="neg_root_mean_squared_error",
        random_state=SEED,
    )
    return result.importances_mean


def _divide(fold: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    is_training = fold["split"] == "train"
    return fold[is_training], fold[~is_training]


def _fit(model: str, features: pd.DataFrame, rating: pd.Series, classify: bool) -> Pipeline:
    """Fit the model, after filling missing values with the mean and standardising the features."""
    imputer = SimpleImputer(keep_empty_features=True)
    pipeline = make_pipeline(imputer, StandardScaler(), _learner(model, classify))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return pipeline.fit(features, rating)


def _learner(model: str, classify: bool) -> Any:
    if model == FOREST:
        forest = RandomForestClassifier if classify else RandomForestRegressor
        return forest(n_estimators=200, min_samples_leaf=5, max_features=1 / 3, random_state=SEED)
    if model == NETWORK:
        network = MLPClassifier if classify else MLPRegressor
        return network(
            hidden_layer_sizes=16, activation="tanh", alpha=10, solver="lbfgs", random_state=SEED
        )
    return DummyClassifier() if classify else DummyRegressor()
