"""Cross-validate the regressors, score their held-out predictions, and pick the best models.

This module also encodes features as a matrix, and computes bootstrap intervals for the scores.
"""

import warnings
from collections.abc import Callable, Sequence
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

RANK_TOLERANCE = 1e-6  # Singular values below this are treated as rounding error.

SCORES = ["mae", "mse", "r2", "pearson", "spearman"]

DRAWS = 2000
BATCH = 100  # The bootstrap makes this many draws at a time, to save memory.
SEED = 0


@dataclass(frozen=True)
class Job:
    """One cross-validation run, in which one regressor predicts one measure of a problem.

    Only rows that have a value of the measure are used. The features named in `without` are left
    out. If `exact` is true, the regressor has the settings of Li et al. (2023).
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
        """Whether each row of the problem has a value of the measure, and is therefore used."""
        return self.problem.targets[self.measure].notna().to_numpy()

    @property
    def target(self) -> np.ndarray:
        """The values of the measure in the rows that are used."""
        return self.problem.targets[self.measure].to_numpy()[self.known]

    @property
    def features(self) -> pd.DataFrame:
        """The features of the rows that are used."""
        return self.problem.features[self.known].drop(columns=list(self.without))

    @property
    def embeddings(self) -> np.ndarray | None:
        """The embeddings of the rows that are used, or None if the problem has no embeddings."""
        embeddings = self.problem.embeddings
        if embeddings is None or self.known.all():
            return embeddings  # Embeddings are large, so avoid copying them.
        return embeddings[self.known]

    @property
    def sentences(self) -> pd.Series:
        """The sentence of each row that is used."""
        return self.problem.sentences[self.known]

    @cached_property
    def fold_of_row(self) -> np.ndarray:
        """For each row that is used, the fold in which that row is held out."""
        return self.folds.assign(self.sentences)


def fitting_arguments(job: Job) -> dict[str, Any]:
    """Return the arguments of `held_out_predictions` for this job.

    These arguments form the cache key, so jobs with equal arguments share one cached result.
    """
    features = job.features.reset_index(drop=True)
    embeddings = job.embeddings
    columns = most_columns(features, job.interactions)
    columns += 0 if embeddings is None else embeddings.shape[1]
    estimator, settings = configure(_stable_regressor(job), job.exact, len(features), columns)
    return {
        "estimator": estimator,
        "settings": settings,
        "features": features,
        "interactions": job.interactions,
        "embeddings": embeddings,
        "target": job.target,
        "folds": job.fold_of_row,
    }


def run_jobs(jobs: Sequence[Job], label: str) -> list[np.ndarray]:
    """Return each job's held-out predictions. `label` names the work in progress messages."""
    return map_cached(held_out_predictions, [fitting_arguments(job) for job in jobs], label)


@stored
def score_regressors(
    problems: Sequence[Problem], regressors: Sequence[str], folds: Folds, exact: bool = False
) -> pd.DataFrame:
    """Cross-validate every regressor on every measure, both with and without interactions.

    Returns one row per model. The columns are the problem's labels, `measure`, `regressor`,
    `interactions`, the scores from `score`, and `settings` ("exact" or "fast").
    """
    jobs = []
    for problem in problems:
        for measure, regressor, interactions in product(problem.targets, regressors, [False, True]):
            jobs.append(Job(problem, measure, regressor, folds, interactions, exact=exact))
    return score_jobs(jobs)


def lowest_error(grid: pd.DataFrame, per: Sequence[str]) -> pd.DataFrame:
    """Return the row with the lowest mean absolute error (MAE) for each combination of `per`.

    The `per` columns come first in the result. The lowest error is slightly optimistic, because the
    same held-out folds are used both to choose the model and to score it.
    """
    best_rows = grid.groupby(list(per), sort=False)["mae"].idxmin()
    best = grid.loc[best_rows].reset_index(drop=True)
    other_columns = best.columns.drop(list(per))
    return best[[*per, *other_columns]]


def best_per_regressor(grid: pd.DataFrame, measures: Sequence[str]) -> pd.DataFrame:
    """Return each regressor's best row per group, measure and embedding, for the given measures.

    The choice is among the models with and without interactions, and with each source of surprisal.
    """
    of_measures = grid[grid["measure"].isin(measures)]
    return lowest_error(of_measures, per=["group", "measure", "embedding", "regressor"])


def best_models(grid: pd.DataFrame) -> pd.DataFrame:
    """Return the best model with and without embeddings, for each group and measure.

    The column `model` is the regressor's name, followed by + if the model uses interactions and by
    - if it does not.
    """
    named = grid.assign(
        with_embedding=grid["embedding"] != "none",
        model=grid["regressor"] + grid["interactions"].map({True: "+", False: "-"}),
    )
    return lowest_error(named, per=["group", "measure", "with_embedding"])


def encode(features: pd.DataFrame, interactions: bool = False) -> np.ndarray:
    """Return the features as a matrix. Numbers are unchanged, and text is one-hot coded.

    With `interactions`, the product of each pair of different features is appended. Columns that
    contain only zeros are dropped.
    """
    blocks = [pd.get_dummies(features[[name]]).to_numpy(dtype=float) for name in features]
    if interactions:
        # For each pair of features, multiply every column of one by every column of the other.
        products = [a[:, :, None] * b[:, None, :] for a, b in combinations(blocks, 2)]
        blocks += [product.reshape(len(features), -1) for product in products]
    matrix = np.hstack(blocks)
    return matrix[:, matrix.any(axis=0)]


def most_columns(features: pd.DataFrame, interactions: bool) -> int:
    """Return the number of columns that `encode` makes, before it drops the all-zero columns."""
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
    """Return a prediction for each row, from a model that was fitted to the other folds."""
    matrix = encode(features, interactions)
    if embeddings is not None:
        matrix = np.hstack([matrix, embeddings])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return cross_val_predict(estimator(**settings), matrix, target, cv=PredefinedSplit(folds))


def score_jobs(jobs: Sequence[Job]) -> pd.DataFrame:
    """Run the jobs, and return one row per job with the columns of `score_regressors`."""
    rows = []
    for job, predicted in zip(jobs, run_jobs(jobs, "regressors"), strict=True):
        labels = job.problem.labels | {
            "measure": job.measure,
            "regressor": job.regressor,
            "interactions": job.interactions,
        }
        scores = score(job.target, predicted, job.fold_of_row)
        rows.append(labels | scores | {"settings": settings_name(job.exact)})
    return pd.DataFrame(rows)


def score(target: np.ndarray, predicted: np.ndarray, folds: np.ndarray) -> dict[str, float]:
    """Return `mae`, `mse`, `r2`, `pearson` and `spearman`, computed per fold and then averaged."""
    by_fold = []
    for fold in np.unique(folds):
        in_fold = folds == fold
        by_fold.append(_score_fold(target[in_fold], predicted[in_fold]))
    return dict(zip(SCORES, np.mean(by_fold, axis=0), strict=True))


def assess(
    target: np.ndarray, predicted: np.ndarray, reference: np.ndarray, sentences: pd.Series
) -> dict[str, float]:
    """Return scores computed over all rows together, with uncertainty from resampling sentences.

    - `mae`, `low`, `high`: the mean absolute error and its 95% confidence interval.
    - `r2`, `r2_se`: the proportion of variance explained and its standard error.
    - `gain`, `gain_low`, `gain_high`: the MAE of the `reference` predictions minus the MAE of
      `predicted`, and the 95% confidence interval of that difference.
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
    """Bootstrap the mean of `values` by resampling whole sentences.

    Returns the standard error `se`, and the 95% percentile interval from `low` to `high`. If `per`
    is given, the statistic is `sum(values) / sum(per)` in place of the mean. The models are not
    refitted, so the interval does not include the variability of training.
    """
    sentence_of_row = pd.factorize(sentences)[0]
    totals = np.bincount(sentence_of_row, weights=values)
    sizes = np.bincount(sentence_of_row, weights=per)

    def ratio(drawn: np.ndarray, axis: int) -> np.ndarray:
        return totals[drawn].sum(axis) / sizes[drawn].sum(axis)

    return resample_sentences(ratio, len(sizes), DRAWS)


def resample_sentences(statistic: Callable[..., Any], count: int, draws: int) -> dict[str, Any]:
    """Return the `se` and the 95% percentile interval, from `low` to `high`, of a statistic.

    `statistic` gets the numbers of the drawn sentences, which are below `count`. If it has the
    argument `axis`, it gets several resamples at once.
    """
    result = bootstrap(
        (np.arange(count),),
        statistic,
        n_resamples=draws,
        batch=BATCH,
        method="percentile",
        random_state=np.random.default_rng(SEED),
    )
    low, high = result.confidence_interval
    return {"se": result.standard_error, "low": low, "high": high}


def _stable_regressor(job: Job) -> str:
    """Return the regressor to fit, replacing partial least squares where it would be unstable.

    With more components than the rank of the features, partial least squares fits rounding errors.
    With as many components as the rank, it equals linear regression. Linear regression is therefore
    fitted whenever the rank is too low.
    """
    if job.regressor != "plsr" or job.embeddings is not None:
        return job.regressor
    # Interactions cannot lower the rank, so first check the smaller matrix without them.
    if _spans_enough(job, interactions=False) or _spans_enough(job, job.interactions):
        return "plsr"
    return "lr"


def _spans_enough(job: Job, interactions: bool) -> bool:
    _, settings = AUTHORS["plsr"]
    rank = cached(
        _lowest_rank, features=job.features, interactions=interactions, folds=job.fold_of_row
    )
    return rank >= settings["n_components"]


def _lowest_rank(features: pd.DataFrame, interactions: bool, folds: np.ndarray) -> int:
    matrix = encode(features, interactions)
    training_sets = (scale(matrix[folds != fold]) for fold in np.unique(folds))
    return min(np.linalg.matrix_rank(rows, tol=RANK_TOLERANCE) for rows in training_sets)


def _score_fold(target: np.ndarray, predicted: np.ndarray) -> list[float]:
    """Return the scores of one fold, in the order of SCORES."""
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
