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
from analysis.prediction.problem import Contest, Folds, Problem, Split

REFERENCE, LOSS_ONLY = "paper", "loss only"
SHIFT = 25  # In ms, added before the root is taken, as our model adds about as much.
# Each of our variants, and the splits on which it runs.
VARIANTS: dict[str, list[Split]] = {
    "text only": ["sentences", "passages"],
    "text, task and place": ["sentences"],
    "ours": ["rows", "sentences", "passages"],
}


def compare_models(contests: Sequence[Contest], measures: Sequence[str], folds: Folds) -> pd.DataFrame:
    """Returns `group`, `measure`, `split`, `model` and the columns of `assess`, whose `gain` is over `paper`.

    The SDs are scored on folds of rows only, where there are published values to set them beside.
    """
    rows = []
    for contest in contests:
        problem = contest.problem
        fold_of = {split: contest.fold_of_row(replace(folds, split=split)) for split in VARIANTS["ours"]}
        cells = [(split, name) for split in fold_of for name in (problem.targets if split == "rows" else measures)]
        theirs: list[tuple[str, Split, str]] = [(REFERENCE, *cell) for cell in cells]
        theirs += [(LOSS_ONLY, "sentences", name) for name in measures]
        predictions = dict(zip(theirs, _reference_predictions(problem, theirs, fold_of), strict=True))
        for (variant, split), table in _our_predictions(contest, fold_of).items():
            predictions |= {
                (variant, split, name): table[name][problem.targets[name].dropna().index].to_numpy() for name in table
            }
        for (split, measure), model in product(cells, [REFERENCE, LOSS_ONLY, *VARIANTS]):
            if (predicted := predictions.get((model, split, measure))) is not None:
                known, reference = problem.targets[measure].dropna(), predictions[REFERENCE, split, measure]
                labels = {"group": problem.labels["group"], "measure": measure, "split": split, "model": model}
                rows.append(labels | assess(known.to_numpy(), predicted, reference, problem.sentences[known.index]))
    return pd.DataFrame(rows)


def _our_predictions(contest: Contest, fold_of: dict[Split, np.ndarray]) -> dict[tuple[str, Split], pd.DataFrame]:
    runs = [(variant, split) for variant, splits in VARIANTS.items() for split in splits]
    count = fold_of["rows"].max() + 1
    calls = [
        inputs(contest, variant) | {"targets": contest.problem.targets, "held_out": fold_of[split] == fold}
        for (variant, split), fold in product(runs, range(count))
    ]
    results = map_cached(predict_held_out, calls, f"our model, {contest.problem.labels['group']}")
    return {run: pd.concat(results[number * count :][:count]) for number, run in enumerate(runs)}


def _reference_predictions(
    problem: Problem, runs: Sequence[tuple[str, Split, str]], fold_of: dict[Split, np.ndarray]
) -> list[np.ndarray]:
    """The authors' CatBoost. For `loss only` nothing changes but that its squared error is of the target's root."""
    calls = []
    for model, split, measure in runs:
        known, target = problem.targets[measure].notna().to_numpy(), problem.targets[measure].dropna().to_numpy()
        calls.append(
            {"regressor": "gbdt", "exact": True, "interactions": False, "embeddings": None}
            | {"features": problem.features[known], "folds": fold_of[split][known]}
            | {"target": np.sqrt(target + SHIFT) if model == LOSS_ONLY else target}
        )
    results = map_cached(held_out_predictions, calls, f"the reference model, {problem.labels['group']}")
    return [own**2 - SHIFT if model == LOSS_ONLY else own for (model, _, _), own in zip(runs, results, strict=True)]


def inputs(contest: Contest, variant: str) -> dict[str, pd.DataFrame | None]:
    features = contest.text if variant == "text only" else contest.text.join(contest.setting)
    return {"features": features, "places": contest.places if variant == "ours" else None}
