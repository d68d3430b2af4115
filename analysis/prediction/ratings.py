"""Predicting a reader's rating of a text from the text, from the reader's gaze, and from both."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from analysis.cache import map_cached
from analysis.errors import GazeError
from analysis.prediction.bootstrap import over_sentences

FOLDS = 4
SEED = 10
FOREST, NETWORK, CONSTANT = "random forest", "feed-forward network", "constant"


@dataclass(frozen=True)
class Ratings:
    """`table` has `participant`, `text`, `rating`, perhaps `comprehension`, and the features of both kinds of group.
    `folds` has `fold`, the table's `row`, and its `split`: `train`, or which of `readers`, `texts` or `both` are new.
    """

    table: pd.DataFrame
    text_groups: dict[str, list[str]]
    gaze_groups: dict[str, list[str]]
    folds: pd.DataFrame
    benchmark: pd.DataFrame | None = None

    @property
    def feature_sets(self) -> dict[str, list[str]]:
        text, gaze = (
            [name for own in groups.values() for name in own]
            for groups in (self.text_groups, self.gaze_groups)
        )
        return {"text": text, "gaze": gaze, "both": text + gaze}


def crossed_folds(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """In each fold a quarter of the readers and a quarter of the items are new, and training has neither."""
    rng, parts = np.random.default_rng(seed), []
    for unit in ("participant", "item"):
        codes, units = pd.factorize(table[unit], sort=True)
        if len(units) < 3:
            raise GazeError(
                f"Predicting ratings needs at least three of each {unit}; the data has {len(units)}."
            )
        parts.append(rng.permutation(len(units))[codes])
    count = min(FOLDS, *(part.max() + 1 for part in parts))
    names = np.array([["train", "texts"], ["readers", "both"]])
    return pd.concat(
        pd.DataFrame(
            {
                "fold": fold,
                "row": table.index,
                "split": names[tuple((p % count == fold) * 1 for p in parts)],
            }
        )
        for fold in range(count)
    )


def predict_ratings(
    ratings: Ratings, runs: Mapping[tuple[str, str], Sequence[str]] | None = None
) -> pd.DataFrame:
    """A row per held-out rating and run: `features`, `model`, `fold`, `split`, `row`, `participant`, `rating`,
    `predicted` and the training mean, `constant`. By default the runs are both models on each set of features.
    """
    sets = ratings.feature_sets
    runs = runs or {("none", CONSTANT): sets["both"]} | {
        key: sets[key[0]] for key in product(sets, [FOREST, NETWORK])
    }
    calls = [_call(ratings, columns) | {"model": model} for (_, model), columns in runs.items()]
    results = pd.concat(
        dict(zip(runs, map_cached(_held_out, calls, "ratings"), strict=True)),
        names=["features", "model"],
    )
    known = ratings.table.filter(["participant", "rating", "comprehension"])
    return results.reset_index(["features", "model"]).join(known, on="row").reset_index(drop=True)


def score_ratings(held_out: pd.DataFrame) -> pd.DataFrame:
    """Returns `split` (with `all` for the three together), `features`, `model`, and `accuracy`, `qwk` and `rmse` as
    means over folds; then the `gain` in squared error over the constant, with limits from resampling readers.
    """
    rows = []
    both = pd.concat([held_out, held_out.assign(split="all")])
    for (split, features, model), own in both.groupby(["split", "features", "model"], sort=False):
        gain = (own["rating"] - own["constant"]) ** 2 - (own["rating"] - own["predicted"]) ** 2
        limits = over_sentences(gain.to_numpy(), own["participant"])
        scores = pd.DataFrame(
            metrics(fold["rating"], fold["predicted"]) for _, fold in own.groupby("fold")
        ).mean()
        rows.append(
            {"split": split, "features": features, "model": model, **scores, "gain": gain.mean()}
            | {"gain_low": limits["low"], "gain_high": limits["high"]}
        )
    order = ["readers", "texts", "both", "all"]
    return pd.DataFrame(rows).sort_values(
        "split", key=lambda split: split.map(order.index), kind="stable"
    )


def metrics(rating: pd.Series, predicted: pd.Series) -> dict[str, float]:
    """Accuracy and Cohen's quadratic weighted kappa are of the rounded prediction; RMSE is not."""
    true, guess = rating.round(), predicted.round()
    by_chance = true.var(ddof=0) + guess.var(ddof=0) + (true.mean() - guess.mean()) ** 2
    kappa = 1 - ((true - guess) ** 2).mean() / by_chance if by_chance else np.nan
    return {
        "accuracy": (true == guess).mean(),
        "qwk": kappa,
        "rmse": np.sqrt(((rating - predicted) ** 2).mean()),
    }


def by_comprehension(held_out: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """The scores over all splits, apart for readings with `full` comprehension (at the threshold) and `partial`."""
    known = held_out.dropna(subset="comprehension")
    parts = [
        score_ratings(own)
        .query("split == 'all'")
        .assign(comprehension=name, n=own["row"].nunique())
        for name, own in known.groupby(
            np.where(known["comprehension"] >= threshold, "full", "partial")
        )
    ]
    return pd.concat(parts)[["comprehension", "n", "features", "model", "accuracy", "qwk", "rmse"]]


def ablate_groups(ratings: Ratings) -> pd.DataFrame:
    """The forest on both kinds of feature, without each group: `left_out`, and the change in `qwk` and `rmse`."""
    columns = ratings.feature_sets["both"]
    groups: dict[str, list[str]] = {"nothing": []} | ratings.gaze_groups | ratings.text_groups
    runs = {
        (name, FOREST): [column for column in columns if column not in own]
        for name, own in groups.items()
    }
    scores = (
        score_ratings(predict_ratings(ratings, runs))
        .query("split == 'all'")
        .set_index("features")[["qwk", "rmse"]]
    )
    return (
        (scores - scores.loc["nothing"])
        .drop("nothing")
        .add_prefix("change_in_")
        .reset_index(names="left_out")
    )


def importances(ratings: Ratings) -> pd.DataFrame:
    """Each `feature`'s `importance` to that forest: the rise in held-out RMSE when its values are shuffled."""
    columns = ratings.feature_sets["both"]
    calls = [_call(ratings, columns) | {"folds": own} for _, own in ratings.folds.groupby("fold")]
    table = pd.DataFrame(
        {
            "feature": columns,
            "importance": np.mean(map_cached(_shuffled, calls, "importance"), axis=0),
        }
    )
    return table.assign(
        kind=np.where(table["feature"].isin(ratings.feature_sets["gaze"]), "gaze", "text")
    )


def _call(ratings: Ratings, columns: Sequence[str]) -> dict[str, Any]:
    return {
        "features": ratings.table[list(columns)],
        "rating": ratings.table["rating"],
        "folds": ratings.folds,
    }


def _fit(model: str, features: pd.DataFrame, rating: pd.Series) -> Any:
    learner = {
        CONSTANT: DummyRegressor(),
        FOREST: RandomForestRegressor(
            200, min_samples_leaf=5, max_features=1 / 3, random_state=SEED
        ),
        NETWORK: MLPRegressor(
            hidden_layer_sizes=16, activation="tanh", alpha=10, solver="lbfgs", random_state=SEED
        ),
    }[model]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return make_pipeline(
            SimpleImputer(keep_empty_features=True), StandardScaler(), learner
        ).fit(features, rating)


def _held_out(
    model: str, features: pd.DataFrame, rating: pd.Series, folds: pd.DataFrame
) -> pd.DataFrame:
    parts = []
    for _, own in folds.groupby("fold"):
        train, test = own.loc[own["split"] == "train", "row"], own[own["split"] != "train"]
        predicted = _fit(model, features.loc[train], rating[train]).predict(
            features.loc[test["row"]]
        )
        parts.append(
            test.assign(
                predicted=predicted.clip(rating[train].min(), rating[train].max()),
                constant=rating[train].mean(),
            )
        )
    return pd.concat(parts)


def _shuffled(features: pd.DataFrame, rating: pd.Series, folds: pd.DataFrame) -> np.ndarray:
    train, test = (
        folds.loc[(folds["split"] == "train") == wanted, "row"] for wanted in (True, False)
    )
    forest, metric = _fit(FOREST, features.loc[train], rating[train]), "neg_root_mean_squared_error"
    return permutation_importance(
        forest, features.loc[test], rating[test], scoring=metric, random_state=SEED
    ).importances_mean
