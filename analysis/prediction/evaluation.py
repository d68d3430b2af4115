"""Cross-validation of the regressors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.metrics import r2_score

from analysis.cache import map_cached
from analysis.prediction.bootstrap import over_sentences
from analysis.prediction.fitting import held_out_predictions
from analysis.prediction.problem import Folds, Problem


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
    def embeddings(self) -> np.ndarray | None:
        vectors = self.problem.embeddings
        return vectors if vectors is None or self.known.all() else vectors[self.known]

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
            "embeddings": trial.embeddings,
            "target": trial.target,
            "folds": trial.fold_of_row,
        }
        for trial in trials
    ]
    return map_cached(held_out_predictions, calls, label)


def compare_regressors(
    problems: Sequence[Problem], regressors: Sequence[str], folds: Folds, exact: bool = False
) -> pd.DataFrame:
    """Every regressor on every target, with and without interactions.

    Returns the problems' labels, `measure`, `regressor`, `interactions`, the columns of `score`, and `settings`.
    """
    trials = [
        Trial(problem, measure, regressor, folds, interactions)
        for problem in problems
        for measure, regressor, interactions in product(problem.targets, regressors, [False, True])
    ]
    return pd.DataFrame(
        trial.problem.labels
        | {
            "measure": trial.measure,
            "regressor": trial.regressor,
            "interactions": trial.interactions,
        }
        | score(trial.target, predicted, trial.fold_of_row)
        | {"settings": "exact" if exact else "fast"}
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
    return lowest_error(
        grid[grid["measure"].isin(measures)], ["group", "measure", "embedding", "regressor"]
    )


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
    return dict(
        zip(["mae", "mse", "r2", "pearson", "spearman"], np.mean(per_fold, axis=0), strict=True)
    )


def assess(
    target: np.ndarray, predicted: np.ndarray, reference: np.ndarray, sentences: pd.Series
) -> dict[str, float]:
    """Over all rows at once: `mae` with its limits `low` and `high`, `r2` with `r2_se`, and the `gain` in MAE
    over the reference's predictions with `gain_low` and `gain_high`. Sentences are resampled for each.
    """
    error, spread = np.abs(target - predicted), (target - target.mean()) ** 2
    gain = np.abs(target - reference) - error
    of_error, of_gain = over_sentences(error, sentences), over_sentences(gain, sentences)
    return {
        "mae": error.mean(),
        "r2": 1 - (error**2).sum() / spread.sum(),
        "low": of_error["low"],
        "high": of_error["high"],
        "r2_se": over_sentences(error**2, sentences, per=spread)["se"],
        "gain": gain.mean(),
        "gain_low": of_gain["low"],
        "gain_high": of_gain["high"],
    }


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    return np.corrcoef(a, b)[0, 1] if np.ptp(a) and np.ptp(b) else np.nan
