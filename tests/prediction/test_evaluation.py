import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_validate

from analysis.prediction.ablation import ablate
from analysis.prediction.bootstrap import over_sentences
from analysis.prediction.evaluation import compare_regressors
from analysis.prediction.fitting import encode
from analysis.prediction.leak import compare_splits
from analysis.prediction.problem import Folds, Problem
from analysis.settings import REGRESSORS


@pytest.fixture
def problem():
    """Each word has two rows, whose target is 30 × length plus a part of its own that no feature explains."""
    rng = np.random.default_rng(0)
    features = pd.DataFrame(rng.normal(size=(200, 3)), columns=["length", "depth", "surprisal"])
    words = features.assign(
        tfd=30 * features["length"] + rng.normal(0, 20, 200), sentence=np.arange(200) // 5
    )
    rows = pd.concat([words, words], ignore_index=True)
    return Problem(rows[list(features)], rows[["tfd"]], rows["sentence"], {"group": "g"})


def test_interactions_are_products_of_different_features():
    features = pd.DataFrame({"x": [2, 3], "pos": ["a", "b"]})
    assert encode(features, interactions=True).tolist() == [[2, 1, 0, 2, 0], [3, 0, 1, 0, 3]]


def test_scores_equal_scikit_learns(problem):
    ours = compare_regressors([problem], ["lr"], Folds("rows")).iloc[0]
    metrics = {"mae": "neg_mean_absolute_error", "mse": "neg_mean_squared_error", "r2": "r2"}
    folds = KFold(5, shuffle=True, random_state=42)
    theirs = cross_validate(
        LinearRegression(), problem.features, problem.targets, cv=folds, scoring=metrics
    )
    assert ours[list(metrics)].tolist() == pytest.approx(
        [abs(theirs[f"test_{name}"].mean()) for name in metrics]
    )


def test_every_regressor_beats_the_mean_and_only_row_folds_leak(problem):
    table = compare_splits([problem], ["tfd"], REGRESSORS, Folds(count=3)).set_index(
        ["split", "regressor"]
    )
    unseen = table.loc["sentences"]
    assert (unseen["mae"].drop("mean") < unseen.loc["mean", "low"]).all()
    assert table.loc[("rows", "gbdt"), "gain_low"] > 0 > unseen.loc["gbdt", "gain"]


def test_sentence_folds_keep_a_sentence_together(problem):
    assert (
        pd.Series(Folds().assign(problem.sentences)).groupby(problem.sentences).nunique() == 1
    ).all()


def test_ablation_finds_the_one_useful_feature(problem):
    table = ablate([problem], ["length", "depth", "absent"], ["tfd"], Folds(count=3))
    assert dict(zip(table["feature"], table["low"] > 0, strict=True)) == {
        "length": True,
        "depth": False,
    }


def test_the_bootstrap_counts_sentences_not_rows():
    values = np.random.default_rng(0).normal(size=100)
    found = over_sentences(np.repeat(values, 25), pd.Series(np.repeat(range(100), 25)))
    assert found["se"] == pytest.approx(values.std() / 10, rel=0.06)
