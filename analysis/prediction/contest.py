"""Our predictor beside the CatBoost of Li et al. (2023), on the same rows and folds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from analysis.cache import map_cached
from analysis.prediction.evaluation import assess
from analysis.prediction.fitting import held_out_predictions
from analysis.prediction.holdout import predict_held_out
from analysis.prediction.problem import Contest, Folds, Split

REFERENCE, LOSS_ONLY = "paper", "loss only"
SHIFT = 25  # In ms, added before the root is taken, as our model adds about as much.
# Each of our variants, and the splits on which it runs.
VARIANTS: dict[str, list[Split]] = {
    "text only": ["sentences", "passages"],
    "text, task and place": ["sentences"],
    "ours": ["rows", "sentences", "passages"],
}

Cell = tuple[int, Split, str]  # A contest's number, a split and a target.
FoldsOfRows = dict[tuple[int, Split], np.ndarray]
Predictions = dict[tuple[str, Cell], np.ndarray]


def compare_models(
    contests: Sequence[Contest], measures: Sequence[str], folds: Folds
) -> pd.DataFrame:
    """Returns `group`, `measure`, `split`, `model` and the columns of `assess`, whose `gain` is over `paper`.

    The SDs are scored on folds of rows only, where there are published values to set them beside.
    """
    splits = list(product(range(len(contests)), VARIANTS["ours"]))
    fold_of = {
        (number, split): contests[number].fold_of_row(replace(folds, split=split))
        for number, split in splits
    }
    cells = [
        (n, split, name)
        for n, split in splits
        for name in (contests[n].problem.targets if split == "rows" else measures)
    ]
    predictions = _reference_predictions(contests, cells, fold_of) | _our_predictions(
        contests, fold_of, folds.count
    )
    rows = []
    for (number, split, measure), model in product(cells, [REFERENCE, LOSS_ONLY, *VARIANTS]):
        if (predicted := predictions.get((model, (number, split, measure)))) is not None:
            problem, reference = (
                contests[number].problem,
                predictions[REFERENCE, (number, split, measure)],
            )
            known = problem.targets[measure].dropna()
            labels = {
                "group": problem.labels["group"],
                "measure": measure,
                "split": split,
                "model": model,
            }
            rows.append(
                labels
                | assess(known.to_numpy(), predicted, reference, problem.sentences[known.index])
            )
    return pd.DataFrame(rows)


def _our_predictions(contests: Sequence[Contest], fold_of: FoldsOfRows, count: int) -> Predictions:
    # The slowest variant goes first, so that no core waits long at the end.
    runs = [
        (variant, number, split)
        for variant in reversed(VARIANTS)
        for number, split in fold_of
        if split in VARIANTS[variant]
    ]
    calls = [
        inputs(contests[number], variant)
        | {"targets": contests[number].problem.targets, "held_out": fold_of[number, split] == fold}
        for (variant, number, split), fold in product(runs, range(count))
    ]
    results, predictions = map_cached(predict_held_out, calls, "our model"), {}
    for place, (variant, number, split) in enumerate(runs):
        table = pd.concat(results[place * count :][:count])
        for name, target in contests[number].problem.targets.items():
            predictions[variant, (number, split, name)] = table.loc[
                target.dropna().index, name
            ].to_numpy()
    return predictions


def _reference_predictions(
    contests: Sequence[Contest], cells: list[Cell], fold_of: FoldsOfRows
) -> Predictions:
    """The authors' CatBoost. For `loss only` nothing changes but that its squared error is of the target's root."""
    runs = [(REFERENCE, cell) for cell in cells] + [
        (LOSS_ONLY, cell) for cell in cells if cell[1] == "sentences"
    ]
    calls = []
    for model, (number, split, measure) in runs:
        problem = contests[number].problem
        known, target = (
            problem.targets[measure].notna().to_numpy(),
            problem.targets[measure].dropna().to_numpy(),
        )
        calls.append(
            {"regressor": "gbdt", "exact": True, "interactions": False, "embeddings": None}
            | {"features": problem.features[known], "folds": fold_of[number, split][known]}
            | {"target": np.sqrt(target + SHIFT) if model == LOSS_ONLY else target}
        )
    results = map_cached(held_out_predictions, calls, "the reference model")
    return {
        run: own**2 - SHIFT if run[0] == LOSS_ONLY else own
        for run, own in zip(runs, results, strict=True)
    }


def inputs(contest: Contest, variant: str) -> dict[str, pd.DataFrame | None]:
    features = contest.text if variant == "text only" else contest.text.join(contest.setting)
    return {"features": features, "places": contest.places if variant == "ours" else None}
