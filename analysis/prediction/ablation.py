"""How much each feature lowers the prediction error."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from analysis.prediction.bootstrap import over_sentences
from analysis.prediction.evaluation import Trial, run_trials
from analysis.prediction.problem import Folds, Problem


def ablate(
    problems: Sequence[Problem],
    features: Iterable[str],
    measures: Sequence[str],
    folds: Folds,
    exact: bool = False,
) -> pd.DataFrame:
    """Refit CatBoost, with no interactions, without each of the features in turn.

    Returns the problems' labels, `measure`, `feature`, the `increase` in MAE, and its `se`, `low` and `high`
    from resampling sentences, and the `settings` that ran.
    Features that stand in for each other all look useless.
    """
    names = list(features)
    trials = {
        (number, measure, feature): Trial(
            problem, measure, "gbdt", folds, without=[feature] if feature else []
        )
        for number, problem in enumerate(problems)
        for measure in measures
        for feature in ["", *problem.features.filter(names)]
    }
    predicted = dict(zip(trials, run_trials(list(trials.values()), exact, "ablation"), strict=True))
    rows = []
    for (number, measure, feature), trial in trials.items():
        if feature:
            with_all = np.abs(trial.target - predicted[number, measure, ""])
            loss = np.abs(trial.target - predicted[number, measure, feature]) - with_all
            labels = trial.problem.labels | {"measure": measure, "feature": feature}
            rows.append(labels | {"increase": loss.mean()} | over_sentences(loss, trial.sentences))
    return pd.DataFrame(rows).assign(settings="exact" if exact else "fast")
