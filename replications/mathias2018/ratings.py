"""Predicting a reader's rating of a text from the text, from the reader's gaze, and from both."""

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


def predict_ratings(
    ratings: Ratings, runs: Runs | None = None, classify: bool = False
) -> pd.DataFrame:
    """A row per held-out rating and run. By default, every model runs on each set of features.

    To `classify`, each step of the scale is a class, or each third of the ratings if it has more
    than seven steps.

    Returns `features`, `model`, `fold`, `row`, `split`, `predicted`, the `constant` guess,
    `participant`, `text`, `rating`, and any `item` and `comprehension`. The `loss` is the squared
    error, or 1 for a wrong class, and `constant_loss` is that of the guess.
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
    """The scores of each run of `predict_ratings`, on each split and on `all` three together.

    Returns `split`, `features`, `model`; `accuracy`, `qwk` and `rmse` as means over folds; and the
    `gain` in loss over the constant, with 95% limits `gain_low` and `gain_high` that allow for
    both readers and texts.
    """
    runs = _with_all_splits(held_out).groupby(["split", "features", "model"], sort=False)
    rows = []
    for (split, features, model), run in runs:
        labels = {"split": split, "features": features, "model": model}
        rows.append(labels | _mean_over_folds(run) | _gain(run, run["constant_loss"]))
    return _in_order_of_splits(rows)


def gaze_beyond_text(held_out: pd.DataFrame) -> pd.DataFrame:
    """What each model gains from text and gaze over text alone, on the same ratings.

    Returns `split`, `model`, and the `gain` in loss with its limits, as in `score_ratings`. Any
    further columns help a model that the text misleads, so `gaze_adds` only if it also clearly
    beats the constant.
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


def crossed_interval(values: pd.Series, first: pd.Series, second: pd.Series) -> tuple[float, float]:
    """The 95% limits of a mean, if the values go together within each of two crossed units.

    The variance is clustered both ways (Cameron, Gelbach and Miller, 2011), and is never less than
    either way alone. The degrees of freedom are those of the unit that has fewer members.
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


def _gain(run: pd.DataFrame, reference_loss: pd.Series) -> dict[str, float]:
    """The versions of an item are one text here, since their ratings go together."""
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
