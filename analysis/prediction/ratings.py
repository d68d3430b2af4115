"""Predicting a reader's rating of a text from the text, from the reader's gaze, and from both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd

from analysis.cache import map_cached
from analysis.errors import GazeError
from analysis.prediction.bootstrap import over_sentences
from analysis.prediction.learners import (
    CONSTANT,
    FOREST,
    NETWORK,
    held_out_ratings,
    shuffling_losses,
)

FOLDS = 4
SPLIT_ORDER = ["readers", "texts", "both", "all"]

# The columns that each run uses, by the name of that set of features and the model.
Runs = Mapping[tuple[str, str], Sequence[str]]


@dataclass(frozen=True)
class Ratings:
    """Readers' ratings of texts, with the features and folds on which they are predicted.

    `table` has `participant`, `text`, `rating`, perhaps `comprehension`, and the features that
    `text_groups` and `gaze_groups` name. `folds` has `fold`, the table's `row`, and its `split`:
    `train`, or which of `readers`, `texts` or `both` are new. `benchmark` has published scores.
    """

    table: pd.DataFrame
    text_groups: dict[str, list[str]]
    gaze_groups: dict[str, list[str]]
    folds: pd.DataFrame
    benchmark: pd.DataFrame | None = None

    @property
    def feature_sets(self) -> dict[str, list[str]]:
        """The columns of the `text`, of the `gaze`, and of `both`."""
        text = list(chain.from_iterable(self.text_groups.values()))
        gaze = list(chain.from_iterable(self.gaze_groups.values()))
        return {"text": text, "gaze": gaze, "both": text + gaze}


def crossed_folds(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """In each fold a quarter of the readers and of the items are new, and training has neither.

    Returns `fold`, `row` and `split`, as `Ratings` needs them.
    """
    rng = np.random.default_rng(seed)
    reader = _number_at_random(table, "participant", rng)
    item = _number_at_random(table, "item", rng)
    count = min(FOLDS, reader.max() + 1, item.max() + 1)

    folds = []
    for fold in range(count):
        is_new_reader = reader % count == fold
        is_new_item = item % count == fold
        split = np.full(len(table), "train", dtype=object)
        split[is_new_reader] = "readers"
        split[is_new_item] = "texts"
        split[is_new_reader & is_new_item] = "both"
        folds.append(pd.DataFrame({"fold": fold, "row": table.index, "split": split}))
    return pd.concat(folds)


def predict_ratings(ratings: Ratings, runs: Runs | None = None) -> pd.DataFrame:
    """A row per held-out rating and run. By default, every model runs on each set of features.

    Returns `features`, `model`, `fold`, `row`, `split`, `predicted`, the training mean
    (`constant`), `participant`, `rating`, and `comprehension` if the table has it.
    """
    runs = runs or _default_runs(ratings)
    calls = []
    for (_, model), columns in runs.items():
        calls.append(_arguments(ratings, columns, ratings.folds) | {"model": model})
    results = map_cached(held_out_ratings, calls, "ratings")

    labels = ["features", "model"]
    held_out = pd.concat(results, keys=list(runs), names=labels).reset_index(labels)
    observed = ratings.table.filter(["participant", "rating", "comprehension"])
    return held_out.join(observed, on="row").reset_index(drop=True)


def score_ratings(held_out: pd.DataFrame) -> pd.DataFrame:
    """The scores of each run of `predict_ratings`, on each split and on `all` three together.

    Returns `split`, `features`, `model`; `accuracy`, `qwk` and `rmse` as means over folds; and the
    `gain` in squared error over the constant, with `gain_low` and `gain_high` from resampling
    readers.
    """
    with_all = pd.concat([held_out, held_out.assign(split="all")])
    runs = with_all.groupby(["split", "features", "model"], sort=False)
    rows = []
    for (split, features, model), run in runs:
        labels = {"split": split, "features": features, "model": model}
        rows.append(labels | _mean_over_folds(run) | _gain_over_constant(run))
    scores = pd.DataFrame(rows)
    return scores.sort_values("split", key=lambda name: name.map(SPLIT_ORDER.index), kind="stable")


def metrics(rating: pd.Series, predicted: pd.Series) -> dict[str, float]:
    """`accuracy` and Cohen's quadratic weighted kappa, `qwk`, after rounding; `rmse` without."""
    true = rating.round()
    guess = predicted.round()
    disagreement = ((true - guess) ** 2).mean()
    by_chance = true.var(ddof=0) + guess.var(ddof=0) + (true.mean() - guess.mean()) ** 2
    return {
        "accuracy": (true == guess).mean(),
        "qwk": 1 - disagreement / by_chance if by_chance else np.nan,
        "rmse": np.sqrt(((rating - predicted) ** 2).mean()),
    }


def by_comprehension(held_out: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """The scores over all splits, apart for readings with `full` and `partial` comprehension.

    Comprehension is full from the threshold up. `n` counts the readings.
    """
    known = held_out.dropna(subset="comprehension")
    levels = np.where(known["comprehension"] >= threshold, "full", "partial")
    parts = []
    for level, readings in known.groupby(levels):
        scores = _scores_over_all_splits(readings)
        parts.append(scores.assign(comprehension=level, n=readings["row"].nunique()))
    return pd.concat(parts)[["comprehension", "n", "features", "model", "accuracy", "qwk", "rmse"]]


def ablate_groups(ratings: Ratings) -> pd.DataFrame:
    """The forest on both kinds of feature, without each group of features in turn.

    Returns `left_out`, `change_in_qwk` and `change_in_rmse`.
    """
    columns = ratings.feature_sets["both"]
    runs = {("nothing", FOREST): columns}
    for group, members in (ratings.gaze_groups | ratings.text_groups).items():
        runs[group, FOREST] = [column for column in columns if column not in members]

    scores = _scores_over_all_splits(predict_ratings(ratings, runs))
    scores = scores.set_index("features")[["qwk", "rmse"]]
    changes = scores.drop("nothing") - scores.loc["nothing"]
    return changes.add_prefix("change_in_").reset_index(names="left_out")


def importances(ratings: Ratings) -> pd.DataFrame:
    """How much the forest on both kinds of feature relies on each.

    Returns `feature`, its `importance` (the rise in held-out RMSE when its values are shuffled),
    and its `kind`: `gaze` or `text`.
    """
    columns = ratings.feature_sets["both"]
    calls = [_arguments(ratings, columns, fold) for _, fold in ratings.folds.groupby("fold")]
    losses = map_cached(shuffling_losses, calls, "importance")
    table = pd.DataFrame({"feature": columns, "importance": np.mean(losses, axis=0)})
    is_gaze = table["feature"].isin(ratings.feature_sets["gaze"])
    return table.assign(kind=np.where(is_gaze, "gaze", "text"))


def _number_at_random(table: pd.DataFrame, unit: str, rng: np.random.Generator) -> np.ndarray:
    """For each row, the number of its participant or item, once those are put in random order."""
    codes, units = pd.factorize(table[unit], sort=True)
    if len(units) < 3:
        raise GazeError(
            f"Predicting ratings needs at least three of each {unit}; the data has {len(units)}."
        )
    return rng.permutation(len(units))[codes]


def _default_runs(ratings: Ratings) -> Runs:
    feature_sets = ratings.feature_sets
    runs = {("none", CONSTANT): feature_sets["both"]}
    for name, model in product(feature_sets, [FOREST, NETWORK]):
        runs[name, model] = feature_sets[name]
    return runs


def _arguments(ratings: Ratings, columns: Sequence[str], folds: pd.DataFrame) -> dict[str, Any]:
    return {
        "features": ratings.table[list(columns)],
        "rating": ratings.table["rating"],
        "folds": folds,
    }


def _mean_over_folds(run: pd.DataFrame) -> dict[str, float]:
    by_fold = [metrics(fold["rating"], fold["predicted"]) for _, fold in run.groupby("fold")]
    return pd.DataFrame(by_fold).mean().to_dict()


def _gain_over_constant(run: pd.DataFrame) -> dict[str, float]:
    constant_error = (run["rating"] - run["constant"]) ** 2
    model_error = (run["rating"] - run["predicted"]) ** 2
    gain = constant_error - model_error
    # Here readers are the units that are resampled.
    limits = over_sentences(gain.to_numpy(), run["participant"])
    return {"gain": gain.mean(), "gain_low": limits["low"], "gain_high": limits["high"]}


def _scores_over_all_splits(held_out: pd.DataFrame) -> pd.DataFrame:
    scores = score_ratings(held_out)
    return scores[scores["split"] == "all"]
