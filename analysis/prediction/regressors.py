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
    "gbdt": (CatBoostRegressor, {"iterations": 1000}),
    "lgb": (
        LGBMRegressor,
        {"objective": "regression", "num_leaves": 31, "learning_rate": 0.05, "n_estimators": 20},
    ),
    "lr": (LinearRegression, {"fit_intercept": True}),
    "mlp": (
        MLPRegressor,
        {"hidden_layer_sizes": (5, 5), "activation": "identity", "solver": "adam"}
        | {"early_stopping": True, "max_iter": 1000},
    ),
    "plsr": (PLSRegression, {"n_components": 5}),
    "rf": (
        RandomForestRegressor,
        {"min_samples_split": 2, "min_samples_leaf": 1, "n_estimators": 10},
    ),
    "rr": (Ridge, {"alpha": 1.0}),
}
# Tuned to the error of the settings above, never to a published value. docs/performance.md has the measurements.
FAST: dict[str, dict[str, Any]] = {
    "elast": {"precompute": True},
    "gbdt": {
        "iterations": 250,
        "depth": 7,
        "learning_rate": 0.15,
        "border_count": 64,
        "bootstrap_type": "No",
    },
    "mlp": {"batch_size": 800, "learning_rate_init": 0.004},
}
# And with the many columns of interactions or embeddings:
FAST_IF_WIDE: dict[str, dict[str, Any]] = {
    "gbdt": {"border_count": 32},
    "mlp": {
        "batch_size": 1600,
        "learning_rate_init": 0.02,
        "shuffle": False,
        "n_iter_no_change": 6,
    },
}
WIDE = 100
FEWEST_ROWS_FOR_LARGE_BATCHES = 4000
# In the fast settings a tree chooses each split among a sample of the columns, by these parameters.
COLUMN_SAMPLING = {"gbdt": "rsm", "rf": "max_features"}
SHARE_SAMPLED, MOST_SAMPLED = 0.6, 24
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


def make_regressor(name: str, exact: bool, rows: int, columns: int) -> Any:
    """An unfitted regressor for a matrix of that size. `mean` predicts the training mean."""
    if name == BASELINE:
        return DummyRegressor()
    estimator, settings = AUTHORS[name]
    settings = settings | REPEATABLE.get(name, {})
    if not exact and (name != "mlp" or rows >= FEWEST_ROWS_FOR_LARGE_BATCHES):
        settings |= FAST.get(name, {}) | (FAST_IF_WIDE.get(name, {}) if columns > WIDE else {})
    if name == "plsr":
        settings["n_components"] = min(settings["n_components"], columns)
    if name in COLUMN_SAMPLING and not exact and columns > 5:
        settings[COLUMN_SAMPLING[name]] = min(SHARE_SAMPLED, MOST_SAMPLED / columns)
    return estimator(**settings)


def regressor_settings(names: Sequence[str]) -> pd.DataFrame:
    """Returns `regressor`, `estimator`, `parameter`, and its value: `exact`, `fast`, and `fast_with_many_columns`."""
    rows = []
    for name in names:
        estimator, exact = AUTHORS[name]
        fast, wide = exact | FAST.get(name, {}), FAST_IF_WIDE.get(name, {})
        if parameter := COLUMN_SAMPLING.get(name):
            fast, wide = (
                fast | {parameter: SHARE_SAMPLED},
                wide | {parameter: f"{MOST_SAMPLED} columns"},
            )
        for key in fast | wide:
            values = (str(settings.get(key, "default")) for settings in (exact, fast, fast | wide))
            rows.append((name, estimator.__name__, key, *values))
    return pd.DataFrame(
        rows,
        columns=["regressor", "estimator", "parameter", "exact", "fast", "fast_with_many_columns"],
    )
