"""The nine regressors of Li et al. (2023), with the authors' settings or with faster ones."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import BayesianRidge, ElasticNet, LinearRegression, Ridge
from sklearn.neural_network import MLPRegressor

SEED = 10
BASELINE = "mean"

# Each regressor's class, with the settings from the authors' script or from their Table 5.
AUTHORS: dict[str, tuple[type, dict[str, Any]]] = {
    "brr": (BayesianRidge, {"max_iter": 300}),
    "elast": (ElasticNet, {"alpha": 1.0, "l1_ratio": 0.5, "selection": "cyclic"}),
    # The authors ran CatBoost with its defaults on a GPU. The defaults on a CPU differ, so the GPU
    # defaults for data of the authors' size are written out here.
    "gbdt": (
        CatBoostRegressor,
        {
            "iterations": 1000,
            "depth": 6,
            "learning_rate": 0.051,
            "boosting_type": "Ordered",
            "bootstrap_type": "Bayesian",
            "border_count": 128,
        },
    ),
    "lgb": (
        LGBMRegressor,
        {"objective": "regression", "num_leaves": 31, "learning_rate": 0.05, "n_estimators": 20},
    ),
    "lr": (LinearRegression, {"fit_intercept": True}),
    "mlp": (
        MLPRegressor,
        {
            "hidden_layer_sizes": (5, 5),
            "activation": "identity",
            "solver": "adam",
            "early_stopping": True,
            "max_iter": 1000,
        },
    ),
    "plsr": (PLSRegression, {"n_components": 5}),
    "rf": (
        RandomForestRegressor,
        {"min_samples_split": 2, "min_samples_leaf": 1, "n_estimators": 10},
    ),
    "rr": (Ridge, {"alpha": 1.0}),
}
ALL_NINE = tuple(AUTHORS)

# The parameters that the fast settings change. They were tuned to match the results of the authors'
# settings, and never to match a published value. docs/performance.md has the measurements.
FAST: dict[str, dict[str, Any]] = {
    "elast": {"precompute": True},
    "gbdt": {
        "iterations": 120,
        "learning_rate": 0.17,
        "boosting_type": "Plain",
        "bootstrap_type": "No",
        "border_count": 32,
        "rsm": 0.6,
        "random_strength": 0,
        "score_function": "L2",
        "l2_leaf_reg": 8,
    },
    "mlp": {"batch_size": 1600, "learning_rate_init": 0.04, "shuffle": False},
}
# Further changes for matrices with more than WIDE columns, as with interactions or embeddings.
FAST_IF_WIDE: dict[str, dict[str, Any]] = {
    "gbdt": {"feature_border_type": "Median"},
    "mlp": {"batch_size": 400, "learning_rate_init": 0.01, "n_iter_no_change": 6, "tol": 0.002},
    # Sampling the columns lowers the forest's error. Using fewer trees offsets that change.
    "rf": {"n_estimators": 7},
}
WIDE = 100
# With more than WIDE columns, a tree chooses each split from a sample of SAMPLED_COLUMNS columns.
# COLUMN_SAMPLING names each regressor's parameter for the proportion of columns to sample.
COLUMN_SAMPLING = {"gbdt": "rsm", "rf": "max_features"}
SAMPLED_COLUMNS = 16
# Embeddings add hundreds of noisy columns, so CatBoost needs more steps and a lower learning rate.
FAST_IF_VERY_WIDE: dict[str, dict[str, Any]] = {
    "gbdt": {"iterations": 300, "learning_rate": 0.08, "rsm": 0.15}
}
VERY_WIDE = 500
# With fewer columns than this, CatBoost considers all columns at each split.
FEWEST_COLUMNS_TO_SAMPLE = 6
# With fewer rows than this, the multilayer perceptron keeps the authors' settings.
FEWEST_ROWS_FOR_LARGE_BATCHES = 4000

# These settings fix the seed, turn off output and use one thread. They do not change the method.
REPEATABLE: dict[str, dict[str, Any]] = {
    "gbdt": {
        "random_seed": SEED,
        "thread_count": 1,
        "verbose": False,
        "metric_period": 1000,
        "allow_writing_files": False,
    },
    "lgb": {"random_state": SEED, "n_jobs": 1, "verbose": -1, "force_col_wise": True},
    "mlp": {"random_state": SEED},
    "rf": {"random_state": SEED},
}


def configure(name: str, exact: bool, rows: int, columns: int) -> tuple[type, dict[str, Any]]:
    """Return a regressor's class, and its settings for a matrix with that many rows and columns.

    If `exact` is true, the settings are those of Li et al. (2023). Otherwise, the fast settings are
    used. The regressor "mean" always predicts the mean of the training rows.
    """
    if name == BASELINE:
        return DummyRegressor, {}
    estimator, settings = AUTHORS[name]
    settings = settings | REPEATABLE.get(name, {})
    if exact or (name == "mlp" and rows < FEWEST_ROWS_FOR_LARGE_BATCHES):
        return estimator, settings
    settings |= FAST.get(name, {})
    if columns < FEWEST_COLUMNS_TO_SAMPLE:
        settings.pop("rsm", None)
    if columns > WIDE:
        settings |= FAST_IF_WIDE.get(name, {})
        if name in COLUMN_SAMPLING:
            settings[COLUMN_SAMPLING[name]] = SAMPLED_COLUMNS / columns
    if columns > VERY_WIDE:
        settings |= FAST_IF_VERY_WIDE.get(name, {})
    return estimator, settings


def settings_name(exact: bool) -> str:
    """Return the name of the settings in tables of results: "exact" or "fast"."""
    return "exact" if exact else "fast"


def regressor_settings(names: Sequence[str]) -> pd.DataFrame:
    """Return a table of the regressors' settings, with one row per regressor and parameter.

    Only parameters that the authors' settings or the fast settings specify are listed. The columns
    are `regressor`, `estimator` and `parameter`, followed by the parameter's value as text under
    `exact`, `fast`, `fast_with_many_columns` and `fast_with_embeddings`.
    """
    rows = []
    for name in names:
        estimator, exact = AUTHORS[name]
        fast = exact | FAST.get(name, {})
        wide = fast | FAST_IF_WIDE.get(name, {})
        if name in COLUMN_SAMPLING:
            wide[COLUMN_SAMPLING[name]] = f"{SAMPLED_COLUMNS} columns"
        versions = (exact, fast, wide, wide | FAST_IF_VERY_WIDE.get(name, {}))
        for parameter in wide:
            values = [str(settings.get(parameter, "default")) for settings in versions]
            rows.append([name, estimator.__name__, parameter, *values])
    kinds = ["exact", "fast", "fast_with_many_columns", "fast_with_embeddings"]
    return pd.DataFrame(rows, columns=["regressor", "estimator", "parameter", *kinds])
