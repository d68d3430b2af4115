import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr, spearmanr
from sklearn.cross_decomposition import PLSRegression
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import make_scorer
from sklearn.model_selection import GroupKFold, KFold, cross_validate

from analysis.core.errors import GazeError
from analysis.prediction.best_regressor import compare_regressors
from analysis.prediction.comparisons import ablate, compare_splits
from analysis.prediction.cross_validation import encode, over_sentences, score_regressors
from analysis.prediction.problem import Folds, Problem
from analysis.study.experiment import Experiment
from analysis.study.features import plain_problems
from analysis.study.sections import REGRESSORS

ERRORS = {"mae": "neg_mean_absolute_error", "mse": "neg_mean_squared_error", "r2": "r2"}
CORRELATIONS = {
    "pearson": make_scorer(lambda observed, predicted: pearsonr(observed, predicted).statistic),
    "spearman": make_scorer(lambda observed, predicted: spearmanr(observed, predicted).statistic),
}


@pytest.fixture
def problem():
    """Each word has two rows. Their target is 30 × length, plus a part that no feature explains."""
    rng = np.random.default_rng(0)
    features = pd.DataFrame(rng.normal(size=(200, 3)), columns=["length", "depth", "surprisal"])
    words = features.assign(
        tfd=30 * features["length"] + rng.normal(0, 20, 200),
        sentence=np.arange(200) // 5,
    )
    rows = pd.concat([words, words], ignore_index=True)
    return Problem(rows[list(features)], rows[["tfd"]], rows["sentence"], {"group": "g"})


@pytest.fixture
def words():
    """A user's table, with a shuffled index that repeats. Every seventh word lacks `go_past`."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "item": np.arange(300) // 6,
            "size": rng.normal(5, 2, 300),
            "kind": rng.choice(["noun", "verb", "other"], 300),
        }
    )
    is_noun = table["kind"] == "noun"
    table["gaze"] = 200 + 20 * table["size"] + 40 * is_noun + rng.normal(0, 15, 300)
    table["go_past"] = 300 + 30 * (table["size"] - 5) * is_noun + rng.normal(0, 5, 300)
    table.loc[::7, "go_past"] = np.nan
    return table.set_axis(rng.permutation(300) // 2)


def scikit_learn_scores(regressor, features, target, scoring, **folds):
    results = cross_validate(regressor, features, target, scoring=scoring, **folds)
    scores = {name: results[f"test_{name}"].mean() for name in scoring}
    scores["mae"] = -scores["mae"]
    scores["mse"] = -scores["mse"]
    return scores


def test_interactions_are_products_of_different_features():
    features = pd.DataFrame({"x": [2, 3], "pos": ["a", "b"]})
    assert encode(features, interactions=True).tolist() == [[2, 1, 0, 2, 0], [3, 0, 1, 0, 3]]


def test_scores_equal_scikit_learns(problem):
    ours = score_regressors([problem], ["lr"], Folds("rows")).iloc[0]
    folds = KFold(5, shuffle=True, random_state=42)
    theirs = scikit_learn_scores(
        LinearRegression(), problem.features, problem.targets, ERRORS, cv=folds
    )
    assert ours[list(theirs)].to_dict() == pytest.approx(theirs)


def test_every_regressor_beats_the_mean_and_only_row_folds_leak(problem):
    table = compare_splits([problem], ["tfd"], REGRESSORS, Folds(count=3))
    table = table.set_index(["split", "regressor"])
    unseen = table.loc["sentences"]
    assert (unseen["mae"].drop("mean") < unseen.loc["mean", "low"]).all()
    assert table.loc[("rows", "gbdt"), "gain_low"] > 0
    assert unseen.loc["gbdt", "gain"] < 0


def test_sentence_folds_keep_a_sentence_together(problem):
    folds = pd.Series(Folds().assign(problem.sentences))
    assert (folds.groupby(problem.sentences).nunique() == 1).all()


def test_ablation_finds_the_one_useful_feature(problem):
    table = ablate([problem], ["length", "depth", "absent"], ["tfd"], Folds(count=3))
    is_useful = table.set_index("feature")["low"] > 0
    assert is_useful.to_dict() == {"length": True, "depth": False}


def test_the_bootstrap_counts_sentences_not_rows():
    values = np.random.default_rng(0).normal(size=100)
    sentences = pd.Series(np.repeat(range(100), 25))
    uncertainty = over_sentences(np.repeat(values, 25), sentences)
    assert uncertainty["se"] == pytest.approx(values.std() / 10, rel=0.06)


@pytest.mark.parametrize("split", ["sentences", "rows"])
@pytest.mark.parametrize("measure", ["gaze", "go_past"])
def test_a_users_table_scores_as_in_scikit_learn(words, measure, split):
    table = compare_regressors(
        words,
        ["gaze", "go_past"],
        ["size", "kind"],
        sentence="item",
        regressors=["lr", "rr"],
        folds=4,
        split=split,
        seed=7,
    )
    ours = table[table["measure"] == measure].set_index("regressor")

    known = words.dropna(subset=measure)
    features = pd.get_dummies(known[["size", "kind"]])
    if split == "sentences":
        folds = {"cv": GroupKFold(4, shuffle=True, random_state=7), "groups": known["item"]}
    else:
        folds = {"cv": KFold(4, shuffle=True, random_state=7)}
    for name, regressor, scoring in [
        ("mean", DummyRegressor(), ERRORS),
        ("lr", LinearRegression(), ERRORS | CORRELATIONS),
        ("rr", Ridge(), ERRORS | CORRELATIONS),
    ]:
        theirs = scikit_learn_scores(regressor, features, known[measure], scoring, **folds)
        assert ours.loc[name, list(theirs)].to_dict() == pytest.approx(theirs)
    assert (ours["n"] == len(known)).all()


def test_all_nine_run_by_default_and_leave_the_table_as_it_was(words):
    before = words.copy()
    table = compare_regressors(words, "gaze", ["size", "kind"], sentence="item", folds=2)
    assert list(table) == ["measure", "regressor", "n", "mae", "mse", "r2", "pearson", "spearman"]
    assert table["regressor"].tolist() == ["mean", *REGRESSORS]
    mae = table.set_index("regressor")["mae"]
    assert (mae.drop(["mean", "mlp"]) < 0.7 * mae["mean"]).all()
    pd.testing.assert_frame_equal(words, before)


@pytest.mark.parametrize(("extra_features", "components"), [(0, 3), (1, 4), (2, 5), (4, 5)])
def test_partial_least_squares_has_no_more_components_than_the_rank(
    words, extra_features, components
):
    """`size` and the three levels of `kind` make four columns, but only three dimensions."""
    rng = np.random.default_rng(1)
    features = ["size", "kind"]
    for number in range(extra_features):
        words[f"extra_{number}"] = words["size"] + rng.normal(size=len(words))
        features.append(f"extra_{number}")
    ours = compare_regressors(words, "gaze", features, regressors="plsr", split="rows").iloc[1]
    theirs = scikit_learn_scores(
        PLSRegression(components),
        pd.get_dummies(words[features]),
        words["gaze"],
        ERRORS,
        cv=KFold(5, shuffle=True, random_state=42),
    )
    assert ours["regressor"] == "plsr"
    assert ours[list(theirs)].to_dict() == pytest.approx(theirs)


def test_a_planted_interaction_is_found_only_with_interactions(words):
    def explained(interactions):
        table = compare_regressors(
            words,
            "go_past",
            ["size", "kind"],
            regressors="lr",
            split="rows",
            interactions=interactions,
        )
        return table.set_index("regressor").loc["lr", "r2"]

    assert explained(interactions=False) < 0.5
    assert explained(interactions=True) > 0.95


def test_other_types_of_column_and_gaps_in_unused_rows_change_nothing(words):
    def compare(table):
        features = ["size", "kind"]
        return compare_regressors(table, "go_past", features, sentence="item", regressors="rr")

    changed = words.convert_dtypes().astype({"kind": "category", "item": str})
    changed.loc[changed["go_past"].isna().to_numpy(), "size"] = pd.NA
    pd.testing.assert_frame_equal(compare(changed), compare(words))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"measures": "gase"}, "no column 'gase'. Did you mean 'gaze'"),
        ({"measures": "kind"}, "'kind' has values that are not finite numbers"),
        ({"measures": "blank"}, "'blank' is empty or constant"),
        ({"features": "sise"}, "no column 'sise'"),
        ({"features": "go_past"}, "'go_past' is empty or infinite in 43 of 300 rows"),
        ({"features": "endless"}, "'endless' is empty or infinite"),
        ({"features": "one"}, "Every feature is constant"),
        ({"features": ["size", "gaze"]}, "both a measure and a feature"),
        ({"features": []}, "at least one"),
        ({"sentence": "sentence_id"}, "no column 'sentence_id'"),
        ({"sentence": "go_past"}, "each row needs a sentence"),
        ({"regressors": ["lgbm"]}, "no regressor 'lgbm'. Did you mean 'lgb'"),
        ({"split": "words"}, "must be 'sentences' or 'rows'"),
        ({"folds": 1}, "at least 2 folds"),
        ({"folds": 51}, "51 folds need as many sentences; the data has 50"),
    ],
)
def test_bad_input_is_explained(words, changes, message):
    words = words.assign(blank=np.nan, endless=np.inf, one=1)
    arguments = {"measures": "gaze", "features": "size", "sentence": "item"}
    with pytest.raises(GazeError, match=message):
        compare_regressors(words, **arguments | changes)


def test_a_studys_conditions_are_features():
    """The example plants shorter fixations in one task, which no feature of a word can predict."""
    problem = plain_problems(Experiment("example"))[0]
    assert problem.conditions == ["task"]
    grid = score_regressors([problem, problem.without_conditions()], ["lr"], Folds())
    with_task, without_task = grid.query("measure == 'tfd' and not interactions")["mae"]
    assert with_task < 0.99 * without_task
