"""Predict a reader's rating of a text from the text, from the reader's gaze, and from both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import t

from analysis.cache import map_cached
from analysis.core.errors import GazeError
from replications.mathias2018.learners import (
    CONSTANT,
    FOREST,
    NETWORK,
    held_out_ratings,
    shuffling_losses,
)

FOLDS = 4
MOST_CLASSES = 7
SPLIT_ORDER = ["readers", "texts", "both", "all"]

# A run is one model on one set of features. This maps (name of the set, model) to the columns used.
Runs = Mapping[tuple[str, str], Sequence[str]]


@dataclass(frozen=True)
class Ratings:
    """Readers' ratings of texts, with the features and folds that are used to predict them.

    - `table` has `participant`, `text`, `rating`, optionally `comprehension`, and the features.
    - `text_groups` and `gaze_groups` list the feature columns in each group of features.
    - `folds` has `fold`, `row` (a row of `table`) and `split`. The split is `train` for a training
      row. For a held-out row it says what is new to the model: `readers`, `texts` or `both`.
    - `benchmark` has published scores, if there are any.
    """

    table: pd.DataFrame
    text_groups: dict[str, list[str]]
    gaze_groups: dict[str, list[str]]
    folds: pd.DataFrame
    benchmark: pd.DataFrame | None = None

    @property
    def feature_sets(self) -> dict[str, list[str]]:
        """The feature columns of each of the three sets: `text`, `gaze` and `both`."""
        text = list(chain.from_iterable(self.text_groups.values()))
        gaze = list(chain.from_iterable(self.gaze_groups.values()))
        return {"text": text, "gaze": gaze, "both": text + gaze}


def crossed_folds(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Return folds that each hold out a quarter of the readers and a quarter of the items.

    A fold's training rows include none of its held-out readers or items. With only three readers or
    items, there are three folds. The columns are `fold`, `row` and `split`, as in `Ratings`.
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


def predict_ratings(
    ratings: Ratings, runs: Runs | None = None, classify: bool = False
) -> pd.DataFrame:
    """Return the predictions, with a row for each held-out rating in each run.

    By default, every model is run on each set of features. If `classify` is true, each step of the
    rating scale is a class. A scale with more than seven steps is divided into thirds instead.

    The columns are `features`, `model`, `fold`, `row`, `split`, `predicted`, `constant` (the
    baseline prediction), `participant`, `text` and `rating`, with `item` and `comprehension` if the
    data has them. `loss` is the squared error, or in classification 1 for a wrong class and 0
    otherwise. `constant_loss` is the loss of the baseline.
    """
    if classify:
        classes = _classes(ratings.table["rating"])
        ratings = replace(ratings, table=ratings.table.assign(rating=classes))
    runs = runs or _default_runs(ratings)
    calls = []
    for (_, model), columns in runs.items():
        arguments = _arguments(ratings, columns, ratings.folds)
        calls.append(arguments | {"model": model, "classify": classify})
    results = map_cached(held_out_ratings, calls, "ratings")

    labels = ["features", "model"]
    held_out = pd.concat(results, keys=list(runs), names=labels).reset_index(labels)
    observed = ratings.table.filter(["participant", "text", "item", "rating", "comprehension"])
    held_out = held_out.join(observed, on="row").reset_index(drop=True)
    errors = held_out[["predicted", "constant"]].sub(held_out["rating"], axis="index")
    losses = (errors != 0).astype(float) if classify else errors**2
    return held_out.assign(loss=losses["predicted"], constant_loss=losses["constant"])


def score_ratings(held_out: pd.DataFrame) -> pd.DataFrame:
    """Score each run of `predict_ratings` on each split, and on `all` three splits together.

    Returns `split`, `features`, `model`, and the means over folds of `accuracy`, `qwk` and `rmse`.
    `gain` is the reduction in loss compared with the constant baseline. Its 95% limits, `gain_low`
    and `gain_high`, allow for variation between both readers and texts.
    """
    runs = _with_all_splits(held_out).groupby(["split", "features", "model"], sort=False)
    rows = []
    for (split, features, model), run in runs:
        labels = {"split": split, "features": features, "model": model}
        rows.append(labels | _mean_over_folds(run) | _gain(run, run["constant_loss"]))
    return _in_order_of_splits(rows)


def gaze_beyond_text(held_out: pd.DataFrame) -> pd.DataFrame:
    """Return how much each model gains when gaze features are added to the text features.

    The columns are `split`, `model`, `gain` with its limits (as in `score_ratings`), and
    `gaze_adds`. If the text features mislead a model, any extra columns improve it. `gaze_adds` is
    therefore true only if the model with gaze clearly beats both the text model and the constant
    baseline.
    """
    run = ["model", "fold", "row"]
    text_loss = held_out[held_out["features"] == "text"].set_index(run)["loss"].rename("text_loss")
    both = held_out[held_out["features"] == "both"].join(text_loss, on=run)
    rows = []
    for (split, model), paired in _with_all_splits(both).groupby(["split", "model"], sort=False):
        gain = _gain(paired, paired["text_loss"])
        beats_constant = _gain(paired, paired["constant_loss"])["gain_low"] > 0
        verdict = {"gaze_adds": bool(gain["gain_low"] > 0 and beats_constant)}
        rows.append({"split": split, "model": model} | gain | verdict)
    return _in_order_of_splits(rows)


def metrics(rating: pd.Series, predicted: pd.Series) -> dict[str, float]:
    """Return `accuracy`, Cohen's quadratic weighted kappa (`qwk`) and `rmse`.

    The ratings and predictions are rounded for `accuracy` and `qwk`, but not for `rmse`.
    """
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
    """Return the scores over all splits, separately for `full` and `partial` comprehension.

    Comprehension is full if it is at or above the threshold. `n` is the number of rated trials.
    """
    known = held_out.dropna(subset="comprehension")
    levels = np.where(known["comprehension"] >= threshold, "full", "partial")
    parts = []
    for level, readings in known.groupby(levels):
        scores = _scores_over_all_splits(readings)
        parts.append(scores.assign(comprehension=level, n=readings["row"].nunique()))
    return pd.concat(parts)[["comprehension", "n", "features", "model", "accuracy", "qwk", "rmse"]]


def ablate_groups(ratings: Ratings) -> pd.DataFrame:
    """Return how the forest's scores change when each group of features is left out.

    The full model has both text and gaze features. The columns are `left_out`, `change_in_qwk` and
    `change_in_rmse`.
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
    """Return the permutation importance of each feature in the forest with all features.

    The columns are `feature`, `importance` (the rise in held-out RMSE when the feature's values are
    shuffled) and `kind` (`gaze` or `text`).
    """
    columns = ratings.feature_sets["both"]
    calls = [_arguments(ratings, columns, fold) for _, fold in ratings.folds.groupby("fold")]
    losses = map_cached(shuffling_losses, calls, "importance")
    table = pd.DataFrame({"feature": columns, "importance": np.mean(losses, axis=0)})
    is_gaze = table["feature"].isin(ratings.feature_sets["gaze"])
    return table.assign(kind=np.where(is_gaze, "gaze", "text"))


def crossed_interval(values: pd.Series, first: pd.Series, second: pd.Series) -> tuple[float, float]:
    """Return the 95% limits of a mean whose values are clustered by two crossed units.

    The variance uses two-way clustering (Cameron, Gelbach and Miller, 2011), but is never smaller
    than the variance clustered by either unit alone. The degrees of freedom come from the unit with
    fewer members.
    """
    fewest = min(first.nunique(), second.nunique())
    if fewest < 2:
        return np.nan, np.nan
    deviations = (values - values.mean()) / len(values)

    def variance(*units: pd.Series) -> float:
        sums = deviations.groupby([unit.to_numpy() for unit in units]).sum()
        return (sums**2).sum() * len(sums) / (len(sums) - 1)

    apart = [variance(first), variance(second)]
    together = sum(apart) - variance(first, second)
    margin = t.ppf(0.975, fewest - 1) * np.sqrt(max(together, *apart))
    return values.mean() - margin, values.mean() + margin


def _number_at_random(table: pd.DataFrame, unit: str, rng: np.random.Generator) -> np.ndarray:
    """Number the participants or items in random order, and return each row's number."""
    codes, units = pd.factorize(table[unit], sort=True)
    if len(units) < 3:
        raise GazeError(
            f"Predicting ratings needs at least three of each {unit}; the data has {len(units)}. "
            f"Use data with more {unit}s."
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


def _gain(run: pd.DataFrame, reference_loss: pd.Series) -> dict[str, float]:
    """Return the mean reduction in loss compared with the reference, with its 95% limits.

    All versions of an item form one cluster, because their ratings are correlated.
    """
    gain = reference_loss - run["loss"]
    low, high = crossed_interval(gain, run["participant"], run.get("item", run["text"]))
    return {"gain": gain.mean(), "gain_low": low, "gain_high": high}


def _classes(rating: pd.Series) -> pd.Series:
    if rating.nunique() > MOST_CLASSES:
        return pd.qcut(rating, 3, labels=False, duplicates="drop")
    return rating.rank(method="dense").astype(int)


def _with_all_splits(held_out: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([held_out, held_out.assign(split="all")])


def _in_order_of_splits(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    return table.sort_values("split", key=lambda name: name.map(SPLIT_ORDER.index), kind="stable")


def _scores_over_all_splits(held_out: pd.DataFrame) -> pd.DataFrame:
    scores = score_ratings(held_out)
    return scores[scores["split"] == "all"]
