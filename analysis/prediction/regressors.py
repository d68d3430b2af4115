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

# Each name's class, and its settings in the authors' script or their Table 5.
AUTHORS: dict[str, tuple[type, dict[str, Any]]] = {
    "brr": (BayesianRidge, {"max_iter": 300}),
    "elast": (ElasticNet, {"alpha": 1.0, "l1_ratio": 0.5, "selection": "cyclic"}),
    # The authors ran CatBoost with its defaults on a GPU. These are those defaults at the size of
    # their data, written out because the defaults on a CPU differ.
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

# What the fast settings change. They are tuned to the results of the settings above, never to a
# published value. docs/performance.md has the measurements.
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
# What they also change with more than WIDE columns, as interactions and embeddings give.
FAST_IF_WIDE: dict[str, dict[str, Any]] = {
    "gbdt": {"feature_border_type": "Median"},
    "mlp": {"batch_size": 400, "learning_rate_init": 0.01, "n_iter_no_change": 6, "tol": 0.002},
    "rf": {"n_estimators": 7},  # Sampling the columns lowers the error, and this makes up for it.
}
WIDE = 100
# With that many columns, a tree chooses each split among a sample. These parameters set its share.
COLUMN_SAMPLING = {"gbdt": "rsm", "rf": "max_features"}
SAMPLED_COLUMNS = 16
# Embeddings add hundreds of noisy columns, among which CatBoost needs more and smaller steps.
FAST_IF_VERY_WIDE: dict[str, dict[str, Any]] = {
    "gbdt": {"iterations": 300, "learning_rate": 0.08, "rsm": 0.15}
}
VERY_WIDE = 500
# With fewer columns, CatBoost considers them all.
FEWEST_COLUMNS_TO_SAMPLE = 6
# With fewer rows, the perceptron keeps the authors' settings.
FEWEST_ROWS_FOR_LARGE_BATCHES = 4000

# Seeded, silent and on one thread; none of these changes the method.
REPEATABLE: dict[str, dict[str, Any]] = {
    "gbdt": {
        "random_seed": SEED,
        "thread_count": 1,
        "verbose": False,
        "allow_writing_files": False,
    },
    "lgb": {"random_state": SEED, "n_jobs": 1, "verbose": -1, "force_col_wise": True},
    "mlp": {"random_state": SEED},
    "rf": {"random_state": SEED},
}


def configure(name: str, exact: bool, rows: int, columns: int) -> tuple[type, dict[str, Any]]:
    """A regressor's class, and its settings for a matrix of that size.

    The settings are the authors' if `exact`, and otherwise the fast ones. The regressor `mean`
    predicts the training mean.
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
    """What tables of results call the settings."""
    return "exact" if exact else "fast"


def regressor_settings(names: Sequence[str]) -> pd.DataFrame:
    """A row for each parameter that the authors or the fast settings set.

    Returns `regressor`, `estimator`, `parameter`, and its value as text: `exact`, `fast`,
    `fast_with_many_columns` and `fast_with_embeddings`.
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
