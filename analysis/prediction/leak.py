"""The same regressors on folds of rows and on folds of whole sentences."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from analysis.prediction.evaluation import Trial, assess, run_trials
from analysis.prediction.problem import Folds, Problem, Split
from analysis.prediction.regressors import BASELINE

REFERENCE = "lr"
SPLITS: tuple[Split, ...] = ("rows", "sentences")


def compare_splits(
    problems: Sequence[Problem],
    measures: Sequence[str],
    regressors: Sequence[str],
    folds: Folds,
    exact: bool = False,
) -> pd.DataFrame:
    """Each regressor and the training mean, without interactions, on both kinds of fold.

    Returns `group`, `measure`, `split`, `regressor` and the columns of `assess`, whose `gain` is over linear
    regression on the same folds; and the `settings` that ran.
    """
    names = list(dict.fromkeys([BASELINE, REFERENCE, *regressors]))
    keys = list(product(range(len(problems)), measures, SPLITS, names))
    trials = [
        Trial(problems[n], measure, name, replace(folds, split=split))
        for n, measure, split, name in keys
    ]
    predicted: dict[tuple, np.ndarray] = dict(
        zip(keys, run_trials(trials, exact, "regressors"), strict=True)
    )
    return pd.DataFrame(
        {
            "group": trial.problem.labels["group"],
            "measure": key[1],
            "split": key[2],
            "regressor": key[3],
        }
        | assess(trial.target, predicted[key], predicted[(*key[:3], REFERENCE)], trial.sentences)
        | {"settings": "exact" if exact else "fast"}
        for key, trial in zip(keys, trials, strict=True)
    )


def embedding_gains(
    problems: Sequence[Problem],
    measures: Sequence[str],
    regressors: Sequence[str],
    folds: Folds,
    exact: bool = False,
) -> pd.DataFrame:
    """Each problem that has embeddings against itself without them, with no interactions, on both kinds of fold.

    Returns `group`, `embedding`, `measure`, `split`, `regressor` and the columns of `assess`.
    """
    embedded = [problem for problem in problems if problem.embeddings is not None]
    trials = [
        Trial(problem, measure, name, replace(folds, split=split))
        for problem, measure, split, name in product(embedded, measures, SPLITS, regressors)
    ]
    plain = [replace(trial, problem=replace(trial.problem, embeddings=None)) for trial in trials]
    return pd.DataFrame(
        {name: trial.problem.labels[name] for name in ("group", "embedding")}
        | {"measure": trial.measure, "split": trial.folds.split, "regressor": trial.regressor}
        | assess(trial.target, predicted, reference, trial.sentences)
        for trial, predicted, reference in zip(
            trials,
            run_trials(trials, exact, "with embeddings"),
            run_trials(plain, exact, "without"),
            strict=True,
        )
    )
