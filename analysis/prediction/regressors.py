"""The nine regressors of Li et al. (2023), with the authors' settings or with faster ones."""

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

# Each name's class, and the settings in the authors' script that differ from the library's defaults.
AUTHORS: dict[str, tuple[type, dict[str, Any]]] = {
    "brr": (BayesianRidge, {}),
    "elast": (ElasticNet, {}),
    "gbdt": (CatBoostRegressor, {}),
    "lgb": (LGBMRegressor, {"n_estimators": 20, "learning_rate": 0.05}),
    "lr": (LinearRegression, {}),
    "mlp": (
        MLPRegressor,
        {"hidden_layer_sizes": (5, 5), "activation": "identity", "early_stopping": True, "max_iter": 1000},
    ),
    "plsr": (PLSRegression, {"n_components": 5}),
    "rf": (RandomForestRegressor, {"n_estimators": 10}),
    "rr": (Ridge, {}),
}
FAST: dict[str, dict[str, Any]] = {}
# Seeded, silent and on one thread; none of these changes the method.
REPEATABLE: dict[str, dict[str, Any]] = {
    "gbdt": {"random_seed": SEED, "thread_count": 1, "verbose": False, "allow_writing_files": False},
    "lgb": {"random_state": SEED, "n_jobs": 1, "verbose": -1, "force_col_wise": True},
    "mlp": {"random_state": SEED},
    "rf": {"random_state": SEED},
}


def make_regressor(name: str, exact: bool, columns: int) -> Any:
    """An unfitted regressor for a matrix of that many columns. `mean` predicts the training mean."""
    if name == BASELINE:
        return DummyRegressor()
    estimator, settings = AUTHORS[name]
    return estimator(**settings | REPEATABLE.get(name, {}))
