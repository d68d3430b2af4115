"""Compare the speed of our grid of regressors with a plain loop over the same models.

The grid fits nine regressors, with and without interactions, to Mandarin FFD and TFD.
"""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from analysis import Experiment, load_study
from analysis.prediction.cross_validation import encode, score, score_regressors
from analysis.prediction.problem import Problem
from analysis.prediction.regressors import AUTHORS, REPEATABLE
from analysis.study.features import plain_problems, prediction_folds
from benchmarks.timing import timed

THREAD_SETTINGS = ("thread_count", "n_jobs")


def run(folder: Path) -> None:
    """Print the time of both methods, and the largest difference between their errors."""
    warnings.filterwarnings("ignore", module="sklearn")
    study = load_study("mcfix")
    problem = plain_problems(Experiment(study, data=study.prediction.data))[0]
    problem = replace(problem, targets=problem.targets[["ffd", "tfd"]])
    folds = prediction_folds(study)

    grid, our_time = timed(score_regressors, [problem], list(AUTHORS), folds)
    grid["theirs"], their_time = timed(plain_loop, grid, problem, folds.assign(problem.sentences))

    best = grid.groupby(["measure", "regressor"])[["mae", "theirs"]].min()
    difference = (best["mae"] / best["theirs"] - 1).abs().max()
    print(f"grid: {our_time:.0f} s against {their_time:.0f} s: {their_time / our_time:.1f} times")
    print(f"  largest difference in Table 6's MAE: {difference:.2%}")


def plain_loop(grid: pd.DataFrame, problem: Problem, fold: np.ndarray) -> list[float]:
    """Refit each row of the grid with the authors' settings, and return the MAEs.

    The libraries are allowed to use every core.
    """
    errors = []
    for row in grid.itertuples():
        estimator, settings = AUTHORS[row.regressor]
        settings = settings | REPEATABLE.get(row.regressor, {})
        settings = {name: value for name, value in settings.items() if name not in THREAD_SETTINGS}
        features = encode(problem.features, row.interactions)
        target = problem.targets[row.measure].to_numpy()
        predicted = np.zeros(len(target))
        for number in np.unique(fold):
            is_test = fold == number
            model = estimator(**settings).fit(features[~is_test], target[~is_test])
            predicted[is_test] = model.predict(features[is_test]).ravel()
        errors.append(score(target, predicted, fold)["mae"])
    return errors
