"""Our predictor beside the CatBoost of Li et al. (2023), on the same rows and folds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.cache import map_cached, stored
from analysis.prediction.evaluation import Trial, fitting_arguments
from analysis.prediction.fitting import held_out_predictions
from analysis.prediction.holdout import predict_held_out
from analysis.prediction.problem import Contest, Folds, Split
from analysis.prediction.regressors import settings_name
from analysis.prediction.scores import assess

REFERENCE = "paper"
# The authors' CatBoost with one change: its squared error is that of the target's root.
LOSS_ONLY = "loss only"
SHIFT = 25  # In ms, added before the root is taken, as our model adds about as much.

SPLITS: list[Split] = ["rows", "sentences", "passages"]
# Each model, and the splits on which it runs.
THEIR_VARIANTS: dict[str, list[Split]] = {REFERENCE: SPLITS, LOSS_ONLY: ["sentences"]}
OUR_VARIANTS: dict[str, list[Split]] = {
    "text only": ["sentences", "passages"],
    "text, task and place": ["sentences"],
    "ours": SPLITS,
}


class Entry(NamedTuple):
    """One model on one target of a contest, which is given by its number: a row of the results."""

    contest: int
    split: Split
    measure: str
    model: str


# The fold of each row, by the contest's number and the split.
FoldsOfRows = dict[tuple[int, Split], pd.Series]
# Held-out predictions, for the rows where the entry's target is known.
Predictions = dict[Entry, np.ndarray]


@stored
def compare_models(
    contests: Sequence[Contest], measures: Sequence[str], folds: Folds, exact: bool = False
) -> pd.DataFrame:
    """The held-out error of the authors' model and of ours, in each variant and on each split.

    The model `paper` has the authors' settings on held-out sentences, where the main comparison is
    made. The other fits of their model have the fast settings, unless `exact`.

    Returns `group`, `measure`, `split`, `model`, the columns of `assess`, whose `gain` is over the
    model `paper`, and the `settings` of the authors' model.
    """
    fold_of_row: FoldsOfRows = {}
    for number, contest in enumerate(contests):
        for split in SPLITS:
            fold_of_row[number, split] = contest.fold_of_row(replace(folds, split=split))

    entries = _entries(contests, measures)
    predictions = _our_predictions(contests, fold_of_row, folds.count)
    theirs = {
        entry: _their_trial(contests[entry.contest], entry, folds, exact)
        for entry in entries
        if entry.model in THEIR_VARIANTS
    }
    predictions |= _their_predictions(theirs, fold_of_row)

    rows = []
    for entry in entries:
        problem = contests[entry.contest].problem
        target = problem.targets[entry.measure].dropna()
        labels = {
            "group": problem.labels["group"],
            "measure": entry.measure,
            "split": entry.split,
            "model": entry.model,
        }
        scores = assess(
            target.to_numpy(),
            predicted=predictions[entry],
            reference=predictions[entry._replace(model=REFERENCE)],
            sentences=problem.sentences[target.index],
        )
        settings = settings_name(theirs[entry].exact) if entry in theirs else ""
        rows.append(labels | scores | {"settings": settings})
    return pd.DataFrame(rows)


def inputs(contest: Contest, variant: str) -> dict[str, pd.DataFrame | None]:
    """The `features` and `places` that one of our variants may see."""
    if variant == "text only":
        return {"features": contest.text, "places": None}
    features = contest.text.join(contest.setting)
    if variant == "ours":
        return {"features": features, "places": contest.places}
    return {"features": features, "places": None}


def _entries(contests: Sequence[Contest], measures: Sequence[str]) -> list[Entry]:
    """All that is scored, in the order of the results."""
    models = THEIR_VARIANTS | OUR_VARIANTS
    entries = []
    for number, split in product(range(len(contests)), SPLITS):
        targets = measures
        if split == "rows":
            # Only here are there published values to set the SDs beside.
            targets = list(contests[number].problem.targets)
        for measure, model in product(targets, models):
            if split in models[model]:
                entries.append(Entry(number, split, measure, model))
    return entries


def _their_trial(contest: Contest, entry: Entry, folds: Folds, exact: bool) -> Trial:
    problem = contest.problem
    if entry.model == LOSS_ONLY:
        problem = replace(problem, targets=np.sqrt(problem.targets + SHIFT))
    is_main_reference = entry.model == REFERENCE and entry.split == "sentences"
    folds = replace(folds, split=entry.split)
    return Trial(problem, entry.measure, "gbdt", folds, exact=exact or is_main_reference)


def _their_predictions(trials: dict[Entry, Trial], fold_of_row: FoldsOfRows) -> Predictions:
    """The authors' CatBoost, which is fitted to one target at a time, on the contest's folds."""
    calls = []
    for entry, trial in trials.items():
        folds = fold_of_row[entry.contest, entry.split].loc[trial.features.index]
        calls.append(fitting_arguments(trial) | {"folds": folds.to_numpy()})
    results = map_cached(held_out_predictions, calls, "the reference model")

    predictions = {}
    for entry, predicted in zip(trials, results, strict=True):
        if entry.model == LOSS_ONLY:
            predicted = predicted**2 - SHIFT
        predictions[entry] = predicted
    return predictions


def _our_predictions(
    contests: Sequence[Contest], fold_of_row: FoldsOfRows, fold_count: int
) -> Predictions:
    """Our model, which is fitted to all targets at once, and one fold at a time."""
    runs = []
    # The slowest variant goes first, so that no core waits long at the end.
    for variant in reversed(OUR_VARIANTS):
        for number, split in product(range(len(contests)), OUR_VARIANTS[variant]):
            runs.append((variant, number, split))

    calls = []
    for variant, number, split in runs:
        contest = contests[number]
        arguments = inputs(contest, variant) | {"targets": contest.targets}
        for fold in range(fold_count):
            held_out = fold_of_row[number, split].to_numpy() == fold
            calls.append(arguments | {"held_out": held_out})
    results = iter(map_cached(predict_held_out, calls, "our model"))

    predictions = {}
    for variant, number, split in runs:
        all_folds = pd.concat([next(results) for _ in range(fold_count)])
        for measure, target in contests[number].problem.targets.items():
            predicted = all_folds.loc[target.dropna().index, measure]
            predictions[Entry(number, split, measure, variant)] = predicted.to_numpy()
    return predictions
