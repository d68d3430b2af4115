"""No value is dropped or rescaled by its column's name, or in silence."""

import numpy as np
import pandas as pd
import pytest

from analysis import Experiment, GazeError, Study, describe, fit_mixed, group_effect, reader_effects
from analysis.core.describe import cell_means
from benchmarks.designs import latin_square, simulate

SECOND_PASS = {"outcomes": {"second_pass": "duration"}}


def test_the_zeros_of_an_own_duration_are_a_result(case):
    rows = case("own_duration_zeros")
    means = cell_means(rows, "second_pass", factors="cond", **SECOND_PASS)
    overall = means.query("measure == 'second_pass'").set_index("cond")["mean"]
    assert overall[["control", "ambiguous"]].round().tolist() == [47, 99]

    results = reader_effects(rows, "second_pass", "cond", **SECOND_PASS)
    assert results.models.set_index("measure")["n"].to_dict() == {
        "second_pass_probability": len(rows),
        "second_pass_duration": len(rows) - 720,
    }
    assert (results.tested()["p"] < 0.001).tolist() == [True, False]

    rows["any"] = results.rows["second_pass_probability"]
    fit = fit_mixed(rows, "any ~ cond + (1 | participant) + (1 | item)", "logistic")
    assert abs(fit.coefficients["t"][1]) == pytest.approx(7.410, abs=0.001)  # As in glmer.


def test_limits_keep_those_zeros_and_the_quality_page_counts_them(cases):
    data = {
        "files": cases / "own_duration_zeros" / "data.csv",
        "clean": {"limits": {"second_pass": [1, 5000]}},
    }
    experiment = Experiment(Study(title="t", data=data, factors="cond", **SECOND_PASS))
    counts = experiment.sample.values_left_out().groupby(["measure", "step"])["count"].sum()
    assert counts["second_pass_duration", "no value"] == 720
    assert counts["second_pass_probability", "modelled"] == len(experiment.readings)


def test_a_measure_of_doubtful_kind_is_refused(case):
    rows = case("own_measure_loses_zeros")
    with pytest.raises(GazeError, match="so it may not be a duration"):
        reader_effects(rows, "landing", factors="cond")
    results = reader_effects(rows, "landing", factors="cond", outcomes={"landing": "number"})
    assert results.models["n"].item() == 576
    assert results.effects["estimate"].item() == pytest.approx(-0.99, abs=0.005)


def test_a_declared_kind_beats_a_familiar_name(case):
    rows = case("own_measure_loses_zeros").rename(columns={"landing": "gaze"})
    results = reader_effects(rows, "gaze", factors="cond", outcomes={"gaze": "number"})
    assert results.models["n"].item() == 576


def test_describe_and_the_models_leave_out_the_same_skips(case, capsys):
    rows = case("describe_zeros")
    table = describe(rows, "gaze", by="cond")
    note = f"{(rows['gaze'] == 0).sum()} of {len(rows)} values were left out"
    assert table["mean"].round().tolist() == [257, 265]
    assert note in capsys.readouterr().err
    results = reader_effects(rows, "gaze", "cond", participant="subject")
    assert results.models["n"].item() == table["n"].sum()
    assert note in capsys.readouterr().err
    assert describe(rows, "gaze", "cond", unfixated="zero")["mean"].round().tolist() == [157, 258]


def test_a_neighbours_frequency_is_on_the_scale_of_frequency(cases):
    experiment = Experiment(cases / "previous_frequency_unlogged" / "study.yaml")
    assert experiment.logged == ["frequency", "previous_frequency"]
    results = reader_effects(
        experiment.regions(), "gaze", covariates=experiment.predictors, logged=experiment.logged
    )
    assert results.tested()["estimate"][1] == pytest.approx(-0.0297, abs=3e-4)


def test_a_study_may_state_what_is_logged(cases):
    keys = {
        "title": "t",
        "data": {"files": cases / "previous_frequency_unlogged" / "words.csv"},
        "annotate": {"language": "en"},
        "measures": "gaze",
        "covariates": ["frequency", "length"],
    }
    assert Experiment(Study(**keys, model={"logged": "length"})).logged == ["length"]
    assert Experiment(Study(**keys, model={"logged": []})).logged == []
    with pytest.raises(GazeError, match="Did you mean 'length'"):
        Study(**keys, model={"logged": "lenght"})


def test_a_stated_log_is_not_taken_again(cases):
    study = Study(
        title="t",
        data={"files": cases / "previous_frequency_unlogged" / "words.csv"},
        annotate={"language": "en"},
        measures="gaze",
        model={"fixed": "log1p(frequency) + previous_frequency"},
    )
    experiment = Experiment(study)
    assert experiment.logged == ["previous_frequency"]
    results = reader_effects(experiment.regions(), "gaze", **experiment.model.model_dump())
    assert results.effects["estimate"].tolist() == pytest.approx([-0.0303, -0.0297], abs=3e-4)


@pytest.mark.parametrize(("sd", "is_logged"), [(3, True), (0.2, False)])
def test_a_covariates_scale_goes_by_its_values(sd, is_logged, capsys):
    rows = simulate(latin_square, 0).assign(gaze=lambda rows: np.exp(rows["y"]))
    values = np.random.default_rng(0).lognormal(5, sd, 24)[rows["item"]]
    as_entered = rows.assign(x=np.log1p(values) if is_logged else values)
    expected = reader_effects(as_entered, "gaze", covariates="x", logged=[]).effects["estimate"]
    for name in ("frequency", "count"):
        effects = reader_effects(rows.assign(**{name: values}), "gaze", covariates=name).effects
        assert effects["estimate"].item() == pytest.approx(expected.item())
        assert (f"log(1 + {name})" in capsys.readouterr().err) == is_logged


def test_length_is_a_covariate_like_any_other(example):
    words = example.assign(len=example["length"])
    one, other = (group_effect(words, "ffd", name) for name in ("length", "len"))
    pd.testing.assert_frame_equal(one, other)
    both_ways = group_effect(words, "ffd", "len", length="len")
    assert both_ways["with_length"].tolist() == [True, False]
    assert both_ways["estimate"][0] == one["estimate"].item()


def test_a_regions_length_is_a_sum_under_any_name(tmp_path):
    rows = simulate(latin_square, 0, readers=4, items=4, words=3)
    rows["word"] = rows["position"].map({1: "a", 2: "long", 3: "sentence"})
    rows = rows.assign(len=rows["word"].str.len(), tfd=200).drop(columns=["skipped", "token"])
    rows.to_csv(tmp_path / "rows.csv", index=False)
    keys = {"measures": "tfd", "covariates": "len", "regions": {"end": {"from": 2, "to": 3}}}
    study = Study(title="t", data={"files": tmp_path / "rows.csv"}, **keys)
    assert set(Experiment(study).regions()["len"]) == {12}
