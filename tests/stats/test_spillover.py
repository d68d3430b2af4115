"""Lags of covariates, and the corpus regression against lmerTest (reference/spillover.R)."""

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis import GazeError, corpus_regression
from analysis.effects.spillover import with_lags


def assert_as_in_r(table, in_r):
    columns = ["n", "ms", "ms_per_sd", "t", "df"]
    assert table["lag"].tolist() == in_r["term"].str[-1].astype(int).tolist()
    np.testing.assert_allclose(table[columns], in_r[columns], rtol=1e-4)


def test_word_means_of_a_study_agree_with_r(public_file, reference):
    public_file("ucl/all_measures.csv")
    study = analysis.load_study("ucl").model_copy(update={"annotate": None})
    experiment = analysis.Experiment(study)
    table = corpus_regression(
        experiment.words, "gaze", experiment.predictors, logged=experiment.logged
    )
    assert_as_in_r(table, reference("spillover").query("corpus == 'ucl'"))


def test_readers_rows_of_a_frame_agree_with_r(public_file, reference):
    rows = pd.read_csv(public_file("onestop/ia.csv")).sample(frac=1, random_state=0)
    table = corpus_regression(
        rows.assign(
            word=rows["IA_LABEL"],
            tfd=rows["IA_DWELL_TIME"],
            item=rows["article_id"].astype(str) + rows["paragraph_id"].astype(str),
        ),
        "tfd",
        ["word_length_no_punctuation", "wordfreq_frequency", "gpt2_surprisal"],
        spillover=2,
        participant="participant_id",
        text="unique_paragraph_id",
        position="IA_ID",
        logged=[],
        random="(1 | participant_id) + (1 | item)",
    )
    assert_as_in_r(table, reference("spillover").query("corpus == 'onestop'"))


def test_a_lag_never_crosses_a_text_or_a_gap():
    rows = pd.DataFrame(
        [
            ["p", 1, 1, 3, 0.1],
            ["p", 1, 2, 4, 0.2],
            ["p", 1, 4, 5, 0.3],
            ["p", 2, 5, 6, 0.4],
            ["q", 1, 2, 4, 0.5],
        ],
        columns=["participant", "text", "position", "length", "launch"],
    ).assign(age=20)
    lagged, origins = with_lags(rows, ["length", "launch", "age"], 2, [], ["participant"])
    assert list(origins) == ["lag1_length", "lag2_length", "lag1_launch", "lag2_launch"]
    # Reader q has no row for the first word. Its length is known from p, but its launch is not.
    assert lagged[list(origins)].fillna(0).T.to_numpy().tolist() == [
        [0, 3, 0, 0, 3],
        [0, 0, 4, 0, 0],
        [0, 0.1, 0, 0, 0],
        [0, 0, 0.2, 0, 0],
    ]
    with pytest.raises(GazeError, match="Several rows have text 1, position 2"):
        with_lags(rows, ["length"], 1, [])


@pytest.fixture
def study(tmp_path):
    """Each unit of log frequency saves 10 ms on its own word, and 5 ms on the next."""
    rng = np.random.default_rng(0)
    frequency = np.exp(rng.uniform(0, 9, (10, 8)))
    reader, text, place = np.indices((6, 10, 8)).reshape(3, -1)
    logs = np.log1p(frequency)
    tfd = 400 - 10 * logs[text, place] - 5 * logs[text, place - 1] + 10 * reader
    columns = {"participant": reader, "trial": text, "text": text, "position": place + 1}
    rows = pd.DataFrame(columns).assign(word="w", frequency=frequency[text, place])
    rows = rows.assign(
        tfd=(tfd + rng.normal(0, 4, len(rows))).round(), target=1 * (place // 2 == 2)
    )
    rows.to_csv(tmp_path / "rows.csv", index=False)
    data = {"files": str(tmp_path / "rows.csv")}
    return {
        "title": "t",
        "data": data,
        "measures": "tfd",
        "covariates": "frequency",
        "spillover": 1,
    }


@pytest.mark.parametrize("fixed", [None, "frequency", "log1p(frequency)"])
def test_a_study_finds_a_planted_spillover_on_the_covariates_scale(study, fixed):
    experiment = analysis.Experiment(study | {"model": {"fixed": fixed, "transform": "none"}})
    table = corpus_regression(experiment.regions(), "tfd", **experiment.design)
    assert table["ms"].tolist() == pytest.approx([-10, -5], abs=0.3)
    assert table["lag"].tolist() == [0, 1]
    rows = pd.read_csv(study["data"]["files"])
    from_frame = corpus_regression(rows, "tfd", "frequency", 1, fixed=fixed, transform="none")
    assert from_frame["ms"].tolist() == pytest.approx([-10, -5], abs=0.3)
    assert "60 of 480" in " ".join(experiment.log.sentences)


def test_a_region_takes_its_lag_from_the_word_before_it(study):
    experiment = analysis.Experiment(study | {"regions": {"target": {"column": "target"}}})
    before = experiment.readings.query("position == 4")["frequency"]
    assert experiment.regions()["lag1_frequency"].tolist() == before.tolist()


def test_spillover_without_a_covariate_is_refused(study):
    with pytest.raises(GazeError, match="needs a covariate"):
        analysis.Experiment(study | {"covariates": []})
