"""Our predictor beside the CatBoost of Li et al. (2023), on the same rows and folds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from analysis.cache import map_cached
from analysis.prediction.evaluation import assess
from analysis.prediction.fitting import encode, held_out_predictions
from analysis.prediction.holdout import predict_held_out
from analysis.prediction.problem import Contest, Folds, Problem, Split

REFERENCE = "paper"
# Each of our variants, and the splits on which it runs.
VARIANTS: dict[str, list[Split]] = {
    "loss only": ["sentences"],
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
        ours = _our_predictions(contest, fold_of)
        for (split, measure), reference in zip(cells, _reference_predictions(problem, cells, fold_of), strict=True):
            known = problem.targets[measure].dropna()
            predictions = {REFERENCE: reference} | {
                variant: table.loc[known.index, measure].to_numpy()
                for (variant, own), table in ours.items()
                if own == split
            }
            rows += [
                {"group": problem.labels["group"], "measure": measure, "split": split, "model": model}
                | assess(known.to_numpy(), predicted, reference, problem.sentences[known.index])
                for model, predicted in predictions.items()
            ]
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
    problem: Problem, cells: list[tuple[Split, str]], fold_of: dict[Split, np.ndarray]
) -> list[np.ndarray]:
    calls = []
    for split, measure in cells:
        known = problem.targets[measure].notna().to_numpy()
        calls.append(
            {"regressor": "gbdt", "exact": True, "interactions": False, "embeddings": None}
            | {"features": problem.features[known], "target": problem.targets[measure].to_numpy()[known]}
            | {"folds": fold_of[split][known]}
        )
    return map_cached(held_out_predictions, calls, f"the reference model, {problem.labels['group']}")


def inputs(contest: Contest, variant: str) -> dict[str, pd.DataFrame | None]:
    if variant == "loss only":
        return {"features": pd.DataFrame(encode(contest.problem.features), contest.text.index), "places": None}
    features = contest.text if variant == "text only" else contest.text.join(contest.setting)
    return {"features": features, "places": contest.places if variant == "ours" else None}
