"""Measure how the prediction error depends on the type of fold, on embeddings and on features."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from analysis.cache import stored
from analysis.prediction.cross_validation import Trial, assess, over_sentences, run_trials
from analysis.prediction.problem import Folds, Problem, Split
from analysis.prediction.regressors import BASELINE, settings_name

REFERENCE = "lr"
SPLITS: tuple[Split, ...] = ("rows", "sentences")


@stored
def compare_splits(
    problems: Sequence[Problem],
    measures: Sequence[str],
    regressors: Sequence[str],
    folds: Folds,
    exact: bool = False,
    exact_unseen: Collection[str] = (),
) -> pd.DataFrame:
    """Score each regressor twice: with single rows held out, and with whole sentences held out.

    The training mean and linear regression are always included. No model has interactions. When
    sentences are held out, the regressors named in `exact_unseen` use the settings of Li et al.
    (2023) even if `exact` is false.

    Returns the columns `group`, `measure`, `split` and `regressor`, the scores from `assess`, and
    `settings`. The `gain` is relative to linear regression on the same folds.
    """
    regressors = list(dict.fromkeys([BASELINE, REFERENCE, *regressors]))
    trials = _on_both_splits(problems, measures, regressors, folds, exact)
    for number, trial in enumerate(trials):
        if trial.regressor in exact_unseen and trial.folds.split == "sentences":
            trials[number] = replace(trial, exact=True)
    references = [replace(trial, regressor=REFERENCE) for trial in trials]
    predictions = run_trials(trials, "regressors")
    # The trials above include linear regression, so these predictions come from the cache.
    reference_predictions = run_trials(references, "linear regression")

    rows = []
    for trial, predicted, reference in zip(trials, predictions, reference_predictions, strict=True):
        labels = _labels(trial, of_problem=["group"])
        scores = assess(trial.target, predicted, reference, trial.sentences)
        rows.append(labels | scores | {"settings": settings_name(trial.exact)})
    return pd.DataFrame(rows)


def embedding_gains(
    problems: Sequence[Problem],
    measures: Sequence[str],
    regressors: Sequence[str],
    folds: Folds,
    exact: bool = False,
) -> pd.DataFrame:
    """Measure how much embeddings lower the error, for each problem that has embeddings.

    Each model is compared with the same model without embeddings, once with rows held out and once
    with sentences held out. No model has interactions.

    Returns the columns `group`, `embedding`, `measure`, `split` and `regressor`, and the scores
    from `assess`.
    """
    embedded = [problem for problem in problems if problem.embeddings is not None]
    trials = _on_both_splits(embedded, measures, regressors, folds, exact)
    references = [_without_embeddings(trial) for trial in trials]
    predictions = run_trials(trials, "with embeddings")
    reference_predictions = run_trials(references, "without")

    rows = []
    for trial, predicted, reference in zip(trials, predictions, reference_predictions, strict=True):
        labels = _labels(trial, of_problem=["group", "embedding"])
        rows.append(labels | assess(trial.target, predicted, reference, trial.sentences))
    return pd.DataFrame(rows)


@stored
def ablate(
    problems: Sequence[Problem],
    features: Collection[str],
    measures: Sequence[str],
    folds: Folds,
    exact: bool = False,
) -> pd.DataFrame:
    """Measure how much CatBoost's error increases when each feature is left out in turn.

    No model has interactions. If two features carry the same information, both will look useless,
    because each can replace the other.

    Returns the problem's labels, `measure`, `feature`, the `increase` in mean absolute error, and
    `settings`. The columns `se`, `low` and `high` give the standard error and the 95% confidence
    interval of the increase, from resampling sentences.
    """
    features = list(features)
    # Each key is the problem's number, the measure, and the omitted feature (None for no omission).
    trials: dict[tuple[int, str, str | None], Trial] = {}
    for (number, problem), measure in product(enumerate(problems), measures):
        whole = Trial(problem, measure, "gbdt", folds, exact=exact)
        trials[number, measure, None] = whole
        for name in problem.features.filter(features):
            trials[number, measure, name] = replace(whole, without=[name])
    results = run_trials(list(trials.values()), "ablation")
    predictions = dict(zip(trials, results, strict=True))

    rows = []
    for (number, measure, feature), trial in trials.items():
        if feature is None:
            continue
        error_with = np.abs(trial.target - predictions[number, measure, None])
        error_without = np.abs(trial.target - predictions[number, measure, feature])
        increase = error_without - error_with
        labels = trial.problem.labels | {"measure": measure, "feature": feature}
        uncertainty = over_sentences(increase, trial.sentences)
        rows.append(labels | {"increase": increase.mean()} | uncertainty)
    return pd.DataFrame(rows).assign(settings=settings_name(exact))


def _on_both_splits(
    problems: Sequence[Problem],
    measures: Sequence[str],
    regressors: Sequence[str],
    folds: Folds,
    exact: bool,
) -> list[Trial]:
    return [
        Trial(problem, measure, regressor, replace(folds, split=split), exact=exact)
        for problem, measure, split, regressor in product(problems, measures, SPLITS, regressors)
    ]


def _without_embeddings(trial: Trial) -> Trial:
    return replace(trial, problem=replace(trial.problem, embeddings=None))


def _labels(trial: Trial, of_problem: Sequence[str]) -> dict[str, str]:
    labels = {name: trial.problem.labels[name] for name in of_problem}
    labels["measure"] = trial.measure
    labels["split"] = trial.folds.split
    labels["regressor"] = trial.regressor
    return labels
