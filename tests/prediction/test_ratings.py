import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from analysis.core.log import Log
from analysis.core.schema import TRIAL
from analysis.reading.loader import load
from analysis.reading.naming import Wanted
from analysis.study.annotation import load_tools
from analysis.study.experiment import Experiment
from analysis.study.sections import Annotate, Data
from analysis.text.predictors import add_predictors
from replications.mathias2018 import features as documents
from replications.mathias2018 import ratings as learning
from replications.mathias2018.loading import ratings_of
from replications.mathias2018.ratings import crossed_interval


def test_kappa_is_scikit_learns():
    rating, predicted = (
        pd.Series(values) for values in np.random.default_rng(0).uniform(0, 3, (2, 200))
    )
    predicted = (predicted + 2 * rating.round()) / 3
    expected = cohen_kappa_score(rating.round(), predicted.round(), weights="quadratic")
    assert learning.metrics(rating.round(), predicted)["qwk"] == pytest.approx(expected)


def test_ratings_planted_on_gaze_are_found_from_gaze_and_not_from_text(write_study, tmp_path):
    data = {
        "corpus": "simulation",
        "readers": 6,
        "languages": {"Mandarin": "cmn", "Cantonese": "yue"},
    }
    ratings = ratings_of(Experiment(write_study(tmp_path / "s.yaml", data=data)))
    for _, fold in ratings.folds.join(ratings.table, on="row").groupby("fold"):
        train = fold[fold["split"] == "train"]
        seen = fold["participant"].isin(train["participant"]).astype(str) + fold["item"].isin(
            train["item"]
        ).astype(str)
        assert dict(zip(fold["split"], seen, strict=True)) == {
            "train": "TrueTrue",
            "readers": "FalseTrue",
            "texts": "TrueFalse",
            "both": "FalseFalse",
        }
    scores = learning.score_ratings(learning.predict_ratings(ratings)).query("split == 'both'")
    kappa = scores.groupby("features")["qwk"]
    assert kappa.min()["gaze"] > 0.6 > 0.4 > kappa.max()["text"]


def test_sbsat_has_each_rating_once_and_the_known_baseline(public_file):
    public_file("sbsat/18sat_labels.csv")
    ratings = ratings_of(Experiment("sbsat"))
    assert (len(ratings.table), ratings.table["participant"].nunique(), len(ratings.folds)) == (
        380,
        95,
        4 * 380,
    )
    constant = learning.predict_ratings(ratings, {("none", learning.CONSTANT): ["pupil"]})
    assert learning.metrics(constant["rating"], constant["predicted"])["rmse"] == pytest.approx(
        0.72, abs=0.005
    )
    assert ratings.benchmark["all"].tolist() == [0.73, 0.77, 0.71]


def test_a_revisited_page_adds_time_but_no_words():
    visits = pd.DataFrame(
        {"participant": "p", "text": "t", "page": [1, 2, 1], "words": 50, "visited": [40, 30, 10]}
    )
    visits = visits.assign(
        fixations=[60, 30, 10], dwell=[12_000, 6000, 1000], pupil=[10, 20, 30], saccade_amplitude=1
    )
    features = documents.gaze_from_pages(visits).iloc[0]
    assert features[
        ["gaze_per_word", "fixation_duration", "skimming_ratio", "pupil"]
    ].tolist() == pytest.approx([190, 190, 0.3, 15])


def test_gaze_features_on_onestop_equal_data_viewers_own(public_file, tmp_path):
    files = {
        name: str(public_file(f"onestop/{file}.csv"))
        for name, file in [("files", "fixations"), ("areas", "ia")]
    }
    recordings = load(Data(**files), Wanted(), Log())
    key, theirs = ("l37_1129", 44), pd.read_csv(files["areas"], na_values=".").head(111)
    ours = documents.gaze_from_readings(recordings.table).loc[key]
    assert ours["gaze_per_document"] == pytest.approx(theirs["IA_DWELL_TIME"].sum())
    assert ours["skip_rate"] == pytest.approx(theirs["IA_SKIP"].mean())
    assert ours["regressed_words"] == pytest.approx(theirs["IA_REGRESSION_IN"].mean())
    sizes = recordings.table.groupby(TRIAL).size()
    order = documents.gaze_from_fixations(recordings.fixations.astype({"trial": int}), sizes).loc[
        key
    ]
    assert 111 * order["regressions_per_word"] == pytest.approx(
        theirs["IA_REGRESSION_IN_COUNT"].sum()
    )
    assert 15 < order["saccade_duration"] < 50


def test_text_features_by_hand():
    words = pd.DataFrame(
        {"text": 1, "word": ["The", "cat", "ate", "a", "banana.", "The", "cat", "smiled."]}
    )
    words = add_predictors(
        words.assign(head=[2, 3, 0, 5, 3, 2, 3, 0]), [], load_tools("en", Annotate(), Log()), Log()
    )
    features = documents.text_features(words, "en", embeddings=np.eye(2)[[0, 0, 0, 0, 0, 1, 1, 1]])
    expected = {
        "sentence_length": 4,
        "vocabulary": 6,
        "word_length": 28 / 8,
        "long_words": 2 / 8,
        "complex_words": 1 / 8,
    }
    expected |= {
        "stop_words": 3 / 8,
        "tree_depth": 2,
        "entity_continuity": 1,
        "sentence_similarity": 0,
    }
    assert {name: features[name] for name in expected} == pytest.approx(expected)


def made_up_ratings(through_gaze):
    """Each text has its own mean. A reader's deviation from it shows in gaze, or does not."""
    rng = np.random.default_rng(0)
    table = pd.MultiIndex.from_product([range(20), range(12)], names=["participant", "text"])
    table = table.to_frame(index=False).eval("item = text")
    deviation = rng.normal(size=len(table))
    table["length"] = rng.normal(size=12)[table["text"]]
    table["dwell"] = deviation if through_gaze else rng.normal(size=len(table))
    table["rating"] = (2 + 0.5 * table["length"] + deviation).round().clip(1, 3)
    groups = [{"length": ["length"]}, {"fixation": ["dwell"]}]
    return learning.Ratings(table, *groups, learning.crossed_folds(table, seed=0))


@pytest.mark.parametrize("classify", [False, True])
@pytest.mark.parametrize("through_gaze", [False, True])
def test_gaze_adds_to_the_text_only_where_it_was_planted(through_gaze, classify):
    ratings = made_up_ratings(through_gaze)
    runs = {(name, learning.NETWORK): ratings.feature_sets[name] for name in ("text", "both")}
    added = learning.gaze_beyond_text(learning.predict_ratings(ratings, runs, classify))
    assert added.query("split == 'all'")["gaze_adds"].item() == through_gaze


def test_the_interval_covers_a_mean_that_varies_by_reader_and_by_text():
    rng = np.random.default_rng(0)
    reader = pd.Series(np.repeat(range(30), 4))
    text = pd.Series(np.tile(range(4), 30))
    covered = []
    for _ in range(300):
        noise = rng.normal(size=30)[reader] + rng.normal(size=4)[text] + rng.normal(size=120)
        low, high = crossed_interval(pd.Series(noise), reader, text)
        covered.append(low < 0 < high)
    assert 0.92 < np.mean(covered) < 0.99
