"""Cross-validation of the regressors."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import r2_score

from analysis.cache import map_cached
from analysis.prediction.problem import Folds, Problem, encode
from analysis.prediction.regressors import make_regressor


@dataclass(frozen=True)
class Trial:
    """One regressor on one target of a problem, on the rows where the target is known."""

    problem: Problem
    measure: str
    regressor: str
    folds: Folds
    interactions: bool = False
    without: Sequence[str] = field(default=())

    @property
    def known(self) -> np.ndarray:
        return self.problem.targets[self.measure].notna().to_numpy()

    @property
    def target(self) -> np.ndarray:
        return self.problem.targets[self.measure].to_numpy()[self.known]

    @property
    def sentences(self) -> pd.Series:
        return self.problem.sentences[self.known]

    @property
    def fold_of_row(self) -> np.ndarray:
        return self.folds.assign(self.sentences)


def run_trials(trials: Sequence[Trial], exact: bool, label: str) -> list[np.ndarray]:
    """Each trial's prediction for every row, from the model that did not see that row."""
    calls = [
        {
            "regressor": trial.regressor,
            "exact": exact,
            "features": trial.problem.features[trial.known].drop(columns=list(trial.without)),
            "interactions": trial.interactions,
            "target": trial.target,
            "folds": trial.fold_of_row,
        }
        for trial in trials
    ]
    return map_cached(_held_out_predictions, calls, label)


def compare_regressors(
    problems: Sequence[Problem], regressors: Sequence[str], folds: Folds, exact: bool = False
) -> pd.DataFrame:
    """Every regressor on every target, with and without interactions.

    Returns the problems' labels, `measure`, `regressor`, `interactions` and the columns of `score`.
    """
    trials = [
        Trial(problem, measure, regressor, folds, interactions)
        for problem in problems
        for measure, regressor, interactions in product(problem.targets, regressors, [False, True])
    ]
    return pd.DataFrame(
        trial.problem.labels
        | {"measure": trial.measure, "regressor": trial.regressor, "interactions": trial.interactions}
        | score(trial.target, predicted, trial.fold_of_row)
        for trial, predicted in zip(trials, run_trials(trials, exact, "regressors"), strict=True)
    )


def lowest_error(grid: pd.DataFrame, per: Sequence[str]) -> pd.DataFrame:
    """The row with the lowest MAE for each combination of `per`.

    Choosing on the held-out folds makes the chosen error slightly optimistic.
    """
    best = grid.loc[grid.groupby(list(per), sort=False)["mae"].idxmin()].reset_index(drop=True)
    return best[[*per, *best.columns.drop(list(per))]]


def best_per_regressor(grid: pd.DataFrame, measures: Sequence[str]) -> pd.DataFrame:
    """Each regressor's best over interactions and surprisals, for the given targets."""
    return lowest_error(grid[grid["measure"].isin(measures)], ["group", "measure", "embedding", "regressor"])


def best_models(grid: pd.DataFrame) -> pd.DataFrame:
    """Each target's best model without and with embeddings. `model` ends in + if it uses interactions."""
    named = grid.assign(
        with_embedding=grid["embedding"] != "none",
        model=grid["regressor"] + grid["interactions"].map({True: "+", False: "-"}),
    )
    return lowest_error(named, ["group", "measure", "with_embedding"])


def score(target: np.ndarray, predicted: np.ndarray, folds: np.ndarray) -> dict[str, float]:
    """`mae`, `mse`, `r2`, `pearson` and `spearman`, each the mean of its values in the folds."""
    per_fold = []
    for fold in np.unique(folds):
        y, guess = target[folds == fold], predicted[folds == fold]
        correlations = _correlation(y, guess), _correlation(rankdata(y), rankdata(guess))
        per_fold.append(
            [np.abs(y - guess).mean(), ((y - guess) ** 2).mean(), r2_score(y, guess), *correlations]
        )
    return dict(zip(["mae", "mse", "r2", "pearson", "spearman"], np.mean(per_fold, axis=0), strict=True))


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    return np.corrcoef(a, b)[0, 1] if np.ptp(a) and np.ptp(b) else np.nan


def _held_out_predictions(
    regressor: str, exact: bool, features: pd.DataFrame, interactions: bool, target: np.ndarray, folds: Any
) -> np.ndarray:
    matrix = encode(features, interactions)
    predicted = np.empty(len(target))
    for fold in np.unique(folds):
        held_out = folds == fold
        model = make_regressor(regressor, exact, *matrix.shape)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(matrix[~held_out], target[~held_out])
        predicted[held_out] = model.predict(matrix[held_out]).ravel()
    return predicted
