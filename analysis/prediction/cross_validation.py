"""Cross-validate the regressors, and score their held-out predictions."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.stats import bootstrap, rankdata
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import r2_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import scale

from analysis.cache import cached, map_cached, stored
from analysis.prediction.problem import Folds, Problem
from analysis.prediction.regressors import AUTHORS, configure, settings_name

RANK_TOLERANCE = 1e-6  # A dimension with a smaller singular value is only rounding error.


SCORES = ["mae", "mse", "r2", "pearson", "spearman"]

DRAWS = 2000
BATCH = 100  # Draws at a time, to save memory.
SEED = 0


@dataclass(frozen=True)
class Trial:
    """One regressor on one target of a problem, on the rows where the target is known.

    The features named in `without` are left out. An `exact` trial has the authors' settings.
    """

    problem: Problem
    measure: str
    regressor: str
    folds: Folds
    interactions: bool = False
    without: Sequence[str] = ()
    exact: bool = False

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


def fitting_arguments(trial: Trial) -> dict[str, Any]:
    """The arguments of `held_out_predictions`. Trials that are the same share a cached result."""
    features = trial.features.reset_index(drop=True)
    embeddings = trial.embeddings
    columns = most_columns(features, trial.interactions)
    columns += 0 if embeddings is None else embeddings.shape[1]
    estimator, settings = configure(_stable_regressor(trial), trial.exact, len(features), columns)
    return {
        "estimator": estimator,
        "settings": settings,
        "features": features,
        "interactions": trial.interactions,
        "embeddings": embeddings,
        "target": trial.target,
        "folds": trial.fold_of_row,
    }


def run_trials(trials: Sequence[Trial], label: str) -> list[np.ndarray]:
    """Each trial's prediction for every row, from the model that did not see that row."""
    return map_cached(held_out_predictions, [fitting_arguments(trial) for trial in trials], label)


@stored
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
            trials.append(Trial(problem, measure, regressor, folds, interactions, exact=exact))
    return score_trials(trials)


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
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return cross_val_predict(estimator(**settings), matrix, target, cv=PredefinedSplit(folds))


def score_trials(trials: Sequence[Trial]) -> pd.DataFrame:
    """A row for each trial, with the columns of `score_regressors`."""
    rows = []
    for trial, predicted in zip(trials, run_trials(trials, "regressors"), strict=True):
        labels = trial.problem.labels | {
            "measure": trial.measure,
            "regressor": trial.regressor,
            "interactions": trial.interactions,
        }
        scores = score(trial.target, predicted, trial.fold_of_row)
        rows.append(labels | scores | {"settings": settings_name(trial.exact)})
    return pd.DataFrame(rows)


def score(target: np.ndarray, predicted: np.ndarray, folds: np.ndarray) -> dict[str, float]:
    """`mae`, `mse`, `r2`, `pearson` and `spearman`, each the mean of its values in the folds."""
    by_fold = []
    for fold in np.unique(folds):
        in_fold = folds == fold
        by_fold.append(_score_fold(target[in_fold], predicted[in_fold]))
    return dict(zip(SCORES, np.mean(by_fold, axis=0), strict=True))


def assess(
    target: np.ndarray, predicted: np.ndarray, reference: np.ndarray, sentences: pd.Series
) -> dict[str, float]:
    """Scores over all rows at once, with their uncertainty from resampling sentences.

    Returns `mae` with its limits `low` and `high`; `r2` with `r2_se`; and the `gain` in MAE over
    the reference's predictions, with `gain_low` and `gain_high`.
    """
    error = np.abs(target - predicted)
    gain = np.abs(target - reference) - error
    squared_deviation = (target - target.mean()) ** 2
    error_limits = over_sentences(error, sentences)
    gain_limits = over_sentences(gain, sentences)
    return {
        "mae": error.mean(),
        "r2": 1 - (error**2).sum() / squared_deviation.sum(),
        "low": error_limits["low"],
        "high": error_limits["high"],
        "r2_se": over_sentences(error**2, sentences, per=squared_deviation)["se"],
        "gain": gain.mean(),
        "gain_low": gain_limits["low"],
        "gain_high": gain_limits["high"],
    }


def over_sentences(
    values: np.ndarray, sentences: pd.Series, per: np.ndarray | None = None
) -> dict[str, float]:
    """The `se` and 95% percentile limits `low` and `high` of a mean, resampling whole sentences.

    With `per`, they are those of `sum(values) / sum(per)` instead. The fitted models are held
    fixed, so chance in training is not included.
    """
    sentence_of_row = pd.factorize(sentences)[0]
    totals = np.bincount(sentence_of_row, weights=values)
    sizes = np.bincount(sentence_of_row, weights=per)

    result = bootstrap(
        (np.arange(len(sizes)),),
        lambda drawn, axis: totals[drawn].sum(axis) / sizes[drawn].sum(axis),
        n_resamples=DRAWS,
        batch=BATCH,
        method="percentile",
        random_state=np.random.default_rng(SEED),
    )
    low, high = result.confidence_interval
    return {"se": result.standard_error, "low": low, "high": high}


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


def _score_fold(target: np.ndarray, predicted: np.ndarray) -> list[float]:
    """In the order of SCORES."""
    error = target - predicted
    return [
        np.abs(error).mean(),
        (error**2).mean(),
        r2_score(target, predicted),
        _correlation(target, predicted),
        _correlation(rankdata(target), rankdata(predicted)),
    ]


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    if np.ptp(a) == 0 or np.ptp(b) == 0:
        return np.nan
    return np.corrcoef(a, b)[0, 1]
