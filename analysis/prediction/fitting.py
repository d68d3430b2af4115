"""One regressor, cross-validated."""

import warnings
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from analysis.prediction.regressors import make_regressor


def encode(features: pd.DataFrame, interactions: bool = False) -> np.ndarray:
    """The features as a matrix: numbers as they are, and text one-hot.

    With `interactions`, the products of every two different features follow. Columns that hold
    only zeros are dropped.
    """
    blocks = [pd.get_dummies(features[[name]]).to_numpy(dtype=float) for name in features]
    if interactions:
        # In each row, every column of one feature times every column of the other.
        products = [a[:, :, None] * b[:, None, :] for a, b in combinations(blocks, 2)]
        blocks += [product.reshape(len(features), -1) for product in products]
    matrix = np.hstack(blocks)
    return matrix[:, matrix.any(axis=0)]


def held_out_predictions(
    regressor: str,
    exact: bool,
    features: pd.DataFrame,
    interactions: bool,
    embeddings: np.ndarray | None,
    target: np.ndarray,
    folds: np.ndarray,
) -> np.ndarray:
    """Each row's prediction by the model that was fitted on the other folds."""
    matrix = encode(features, interactions)
    if embeddings is not None:
        matrix = np.hstack([matrix, embeddings])
    predicted = np.empty(len(target))
    for fold in np.unique(folds):
        held_out = folds == fold
        model = make_regressor(regressor, exact, *matrix.shape)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(matrix[~held_out], target[~held_out])
        predicted[held_out] = model.predict(matrix[held_out]).ravel()
    return predicted
