"""How much each feature lowers the prediction error."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from analysis.cache import stored
from analysis.prediction.bootstrap import over_sentences
from analysis.prediction.evaluation import Trial, run_trials
from analysis.prediction.problem import Folds, Problem
from analysis.prediction.regressors import settings_name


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
