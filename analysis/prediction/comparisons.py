"""How the prediction error depends on the kind of fold, on embeddings, and on each feature."""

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
    """Each regressor and the training mean, without interactions, on both kinds of fold.

    The regressors named in `exact_unseen` have the authors' settings on held-out sentences, even if
    the others are not `exact`.

    Returns `group`, `measure`, `split`, `regressor`, the columns of `assess`, and the `settings`
    that ran. The `gain` is over linear regression on the same folds.
    """
    regressors = list(dict.fromkeys([BASELINE, REFERENCE, *regressors]))
    trials = _on_both_splits(problems, measures, regressors, folds, exact)
    for number, trial in enumerate(trials):
        if trial.regressor in exact_unseen and trial.folds.split == "sentences":
            trials[number] = replace(trial, exact=True)
    references = [replace(trial, regressor=REFERENCE) for trial in trials]
    predictions = run_trials(trials, "regressors")
    # The references are among the trials, so these come from the cache.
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
    """Each problem that has embeddings against itself without them, on both kinds of fold.

    Returns `group`, `embedding`, `measure`, `split`, `regressor` and the columns of `assess`. No
    model has interactions.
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
    """Refit CatBoost, with no interactions, without each of the features in turn.

    Returns the problems' labels, `measure`, `feature`, the `increase` in MAE with its `se`, `low`
    and `high` from resampling sentences, and the `settings` that ran. Features that stand in for
    each other all look useless.
    """
    features = list(features)
    # By the problem's number, the measure, and the feature that is left out, if any.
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
