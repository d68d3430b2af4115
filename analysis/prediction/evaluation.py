"""Cross-validation of the regressors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from sklearn.preprocessing import scale

from analysis.cache import cached, map_cached
from analysis.prediction.fitting import encode, held_out_predictions
from analysis.prediction.problem import Folds, Problem
from analysis.prediction.regressors import AUTHORS, settings_name
from analysis.prediction.scores import score

RANK_TOLERANCE = 1e-6  # A dimension with a smaller singular value is only rounding error.


@dataclass(frozen=True)
class Trial:
    """One regressor on one target of a problem, on the rows where the target is known.

    The features named in `without` are left out.
    """

    problem: Problem
    measure: str
    regressor: str
    folds: Folds
    interactions: bool = False
    without: Sequence[str] = ()

    @property
    def known(self) -> np.ndarray:
        """Whether each of the problem's rows has the target."""
        return self.problem.targets[self.measure].notna().to_numpy()

    @property
    def target(self) -> np.ndarray:
        """The known values of the target."""
        return self.problem.targets[self.measure].to_numpy()[self.known]

    @property
    def features(self) -> pd.DataFrame:
        """The features of the known rows."""
        return self.problem.features[self.known].drop(columns=list(self.without))

    @property
    def embeddings(self) -> np.ndarray | None:
        """The embeddings of the known rows, if the problem has any."""
        embeddings = self.problem.embeddings
        if embeddings is None or self.known.all():
            return embeddings  # They are large, so the trials share them where they can.
        return embeddings[self.known]

    @property
    def sentences(self) -> pd.Series:
        """The sentence of each known row."""
        return self.problem.sentences[self.known]

    @cached_property
    def fold_of_row(self) -> np.ndarray:
        """The fold in which each known row is held out."""
        return self.folds.assign(self.sentences)


def run_trials(trials: Sequence[Trial], exact: bool, label: str) -> list[np.ndarray]:
    """Each trial's prediction for every row, from the model that did not see that row."""
    calls = [
        {
            "regressor": _stable_regressor(trial),
            "exact": exact,
            "features": trial.features,
            "interactions": trial.interactions,
            "embeddings": trial.embeddings,
            "target": trial.target,
            "folds": trial.fold_of_row,
        }
        for trial in trials
    ]
    return map_cached(held_out_predictions, calls, label)


def score_regressors(
    problems: Sequence[Problem], regressors: Sequence[str], folds: Folds, exact: bool = False
) -> pd.DataFrame:
    """Every regressor on every target, with and without interactions.

    Returns the problems' labels, `measure`, `regressor`, `interactions`, the columns of `score`,
    and the `settings` that ran.
    """
    trials = []
    for problem in problems:
        for measure, regressor, interactions in product(problem.targets, regressors, [False, True]):
            trials.append(Trial(problem, measure, regressor, folds, interactions))
    predictions = run_trials(trials, exact, "regressors")

    calls = [
        {"target": trial.target, "predicted": predicted, "folds": trial.fold_of_row}
        for trial, predicted in zip(trials, predictions, strict=True)
    ]

    rows = []
    for trial, scores in zip(trials, map_cached(score, calls, "scores"), strict=True):
        labels = trial.problem.labels | {
            "measure": trial.measure,
            "regressor": trial.regressor,
            "interactions": trial.interactions,
        }
        rows.append(labels | scores | {"settings": settings_name(exact)})
    return pd.DataFrame(rows)


def lowest_error(grid: pd.DataFrame, per: Sequence[str]) -> pd.DataFrame:
    """The row with the lowest MAE for each combination of `per`, whose columns come first.

    Choosing on the held-out folds makes the chosen error slightly optimistic.
    """
    best_rows = grid.groupby(list(per), sort=False)["mae"].idxmin()
    best = grid.loc[best_rows].reset_index(drop=True)
    other_columns = best.columns.drop(list(per))
    return best[[*per, *other_columns]]


def best_per_regressor(grid: pd.DataFrame, measures: Sequence[str]) -> pd.DataFrame:
    """Each regressor's best over interactions and surprisals, for the given targets."""
    of_measures = grid[grid["measure"].isin(measures)]
    return lowest_error(of_measures, per=["group", "measure", "embedding", "regressor"])


def best_models(grid: pd.DataFrame) -> pd.DataFrame:
    """Each target's best model without and with embeddings.

    `model` is the regressor, followed by + if it uses interactions and by - if not.
    """
    named = grid.assign(
        with_embedding=grid["embedding"] != "none",
        model=grid["regressor"] + grid["interactions"].map({True: "+", False: "-"}),
    )
    return lowest_error(named, per=["group", "measure", "with_embedding"])


def _stable_regressor(trial: Trial) -> str:
    """Partial least squares with more components than the features' rank fits rounding errors.

    With as many as the rank it is linear regression, which is then fitted in its place.
    """
    if trial.regressor != "plsr" or trial.embeddings is not None:
        return trial.regressor
    # Products only add dimensions, so the narrower matrix usually settles it.
    if _spans_enough(trial, interactions=False) or _spans_enough(trial, trial.interactions):
        return "plsr"
    return "lr"


def _spans_enough(trial: Trial, interactions: bool) -> bool:
    _, settings = AUTHORS["plsr"]
    rank = cached(
        _lowest_rank, features=trial.features, interactions=interactions, folds=trial.fold_of_row
    )
    return rank >= settings["n_components"]


def _lowest_rank(features: pd.DataFrame, interactions: bool, folds: np.ndarray) -> int:
    matrix = encode(features, interactions)
    training_sets = (scale(matrix[folds != fold]) for fold in np.unique(folds))
    return min(np.linalg.matrix_rank(rows, tol=RANK_TOLERANCE) for rows in training_sets)
