"""One regressor, cross-validated."""

import warnings
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.exceptions import ConvergenceWarning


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


def most_columns(features: pd.DataFrame, interactions: bool) -> int:
    """The number of columns that `encode` makes, before it drops those with only zeros."""
    widths = [1 if is_numeric_dtype(values) else values.nunique() for _, values in features.items()]
    products = [a * b for a, b in combinations(widths, 2)] if interactions else []
    return sum(widths) + sum(products)


def held_out_predictions(
    estimator: type,
    settings: dict[str, Any],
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
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = estimator(**settings).fit(matrix[~held_out], target[~held_out])
        predicted[held_out] = model.predict(matrix[held_out]).ravel()
    return predicted
