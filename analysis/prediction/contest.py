"""Our predictor beside the CatBoost of Li et al. (2023), on the same rows and folds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.cache import map_cached
from analysis.prediction.fitting import held_out_predictions
from analysis.prediction.holdout import predict_held_out
from analysis.prediction.problem import Contest, Folds, Split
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
FoldsOfRows = dict[tuple[int, Split], np.ndarray]
# Held-out predictions, for the rows where the entry's target is known.
Predictions = dict[Entry, np.ndarray]


def compare_models(
    contests: Sequence[Contest], measures: Sequence[str], folds: Folds
) -> pd.DataFrame:
    """The held-out error of the authors' model and of ours, in each variant and on each split.

    Returns `group`, `measure`, `split`, `model` and the columns of `assess`, whose `gain` is over
    the model `paper`.
    """
    fold_of_row: FoldsOfRows = {}
    for number, contest in enumerate(contests):
        for split in SPLITS:
            fold_of_row[number, split] = contest.fold_of_row(replace(folds, split=split))

    entries = _entries(contests, measures)
    predictions = _their_predictions(contests, entries, fold_of_row)
    predictions |= _our_predictions(contests, fold_of_row, folds.count)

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
        rows.append(labels | scores)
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


def _their_predictions(
    contests: Sequence[Contest], entries: Sequence[Entry], fold_of_row: FoldsOfRows
) -> Predictions:
    """The authors' CatBoost, which is fitted to one target at a time."""
    theirs = [entry for entry in entries if entry.model in THEIR_VARIANTS]
    calls = [_their_arguments(contests[entry.contest], entry, fold_of_row) for entry in theirs]
    results = map_cached(held_out_predictions, calls, "the reference model")

    predictions = {}
    for entry, predicted in zip(theirs, results, strict=True):
        if entry.model == LOSS_ONLY:
            predicted = predicted**2 - SHIFT
        predictions[entry] = predicted
    return predictions


def _their_arguments(contest: Contest, entry: Entry, fold_of_row: FoldsOfRows) -> dict[str, Any]:
    observed = contest.problem.targets[entry.measure]
    is_known = observed.notna().to_numpy()
    target = observed.dropna().to_numpy()
    if entry.model == LOSS_ONLY:
        target = np.sqrt(target + SHIFT)
    return {
        "regressor": "gbdt",
        "exact": True,
        "features": contest.problem.features[is_known],
        "interactions": False,
        "embeddings": None,
        "target": target,
        "folds": fold_of_row[entry.contest, entry.split][is_known],
    }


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
        arguments = inputs(contest, variant) | {"targets": contest.problem.targets}
        for fold in range(fold_count):
            calls.append(arguments | {"held_out": fold_of_row[number, split] == fold})
    results = iter(map_cached(predict_held_out, calls, "our model"))

    predictions = {}
    for variant, number, split in runs:
        all_folds = pd.concat([next(results) for _ in range(fold_count)])
        for measure, target in contests[number].problem.targets.items():
            predicted = all_folds.loc[target.dropna().index, measure]
            predictions[Entry(number, split, measure, variant)] = predicted.to_numpy()
    return predictions
