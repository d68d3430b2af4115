import numpy as np
import pandas as pd
import pytest
from analysis.stats.random_effects import factorial, random_structure

from analysis.stats.effects import model_effects, reader_effects
from analysis.stats.mixed import fit_mixed
from analysis.stats.quality import per_reader, split_half
from benchmarks.error_rates import DESIGNS, simulate


@pytest.mark.parametrize(
    ("design", "words", "expected"),
    [
        ("between readers", 2, {"participant": [], "item": ["a"], "token": ["a"]}),
        ("between texts", 2, {"participant": ["a"], "item": [], "token": []}),
        (
            "Latin square",
            1,
            {"participant": ["a", "b", ("a", "b")], "item": ["a", "b", ("a", "b")]},
        ),
    ],
)
def test_each_factor_gets_a_slope_over_each_unit_that_it_varies_within(design, words, expected):
    rows = simulate(design, 0, words=words)
    factors = [name for name in ("a", "b") if name in rows]
    assert random_structure(rows, factorial(factors)) == expected


@pytest.mark.parametrize("design", DESIGNS[:2])
def test_false_positives_stay_near_five_per_cent(design):
    p = []
    for seed in range(80):
        rows = simulate(design, seed, readers=12, items=12)
        p.append(model_effects(rows, ["a"], [], "reml").effects["p"][0])
    assert np.mean(np.array(p) < 0.05) <= 0.11
    assert 0.4 < np.mean(p) < 0.6


def test_a_two_by_two_gives_the_contrasts_of_its_cell_means():
    rows = simulate("Latin square", 1).astype({"a": pd.CategoricalDtype(["a2", "a1"])})
    rows.loc[(rows["a"] == "a1") & (rows["b"] == "b2"), "y"] += 0.4
    means = rows.groupby(["a", "b"])["y"].mean()
    at_b1, at_b2 = means["a1"] - means["a2"]
    expected = {
        "a: a1 − a2": (at_b1 + at_b2) / 2,
        "(a: a1 − a2) × (b: b2 − b1)": at_b2 - at_b1,
        "a: a1 − a2, at b b1": at_b1,
        "a: a1 − a2, at b b2": at_b2,
    }
    effects = model_effects(rows, ["a", "b"], [], "reml").effects.set_index("effect")
    of_a = effects.loc[list(expected)]
    assert of_a["estimate"].tolist() == pytest.approx(list(expected.values()), abs=1e-4)
    assert (of_a["p"] < 0.01).tolist() == [True, True, False, True]
    assert (effects["df"] < 60).all()


def test_a_singular_model_is_simplified_in_order():
    rows = simulate("between texts", 2)
    reader_mean = rows.groupby("participant")["y"].transform("mean")
    mean_in_condition = rows.groupby(["participant", "a"])["y"].transform("mean")
    rows["y"] += reader_mean - mean_in_condition  # No reader now responds to the factor.
    model = model_effects(rows, ["a"], [], "reml").models.iloc[0]
    assert model["simplified"] == "correlations dropped; a by reader dropped"
    assert model["random"] == "(1 | reader) + (1 | item)"
    assert model["status"] == "ok"


def test_dropping_main_slopes_leaves_the_interactions_slope_as_it_was():
    rng = np.random.default_rng(4)
    reader, item = np.indices((24, 24)).reshape(2, -1)
    a = (reader + item) % 2 - 0.5
    b = (reader + item) // 2 % 2 - 0.5
    y = rng.normal(0, 0.2, 24)[reader] + rng.normal(0, 0.15, 24)[item]
    y += rng.normal(0, 0.3, 24)[item] * a * b + rng.normal(0, 0.25, 576)
    rows = pd.DataFrame({"participant": reader, "item": item, "a": a, "b": b, "y": y})
    results = model_effects(rows, ["a", "b"], [], "reml")
    maximal = fit_mixed(rows, "y ~ a * b + (a * b || participant) + (a * b || item)")
    assert "diag(1 + a:b | item)" in results.models["random"][0]
    np.testing.assert_allclose(results.tested()["se"], maximal.coefficients["se"][1:], rtol=1e-4)


def test_with_no_factor_a_covariate_is_tested_in_its_own_units():
    rows = simulate("between texts", 3, words=5)
    rows["length"] = np.random.default_rng(0).integers(1, 12, 120)[rows["token"]]
    rows["gaze"] = np.exp(rows["y"] + 0.03 * rows["length"])
    effect = reader_effects(rows, "gaze", covariates="length").tested().iloc[0]
    assert 0.02 < effect["low"] < 0.03 < effect["high"] < 0.04


def test_one_reader_in_each_group_is_no_experiment():
    results = model_effects(simulate("between readers", 0, readers=2), ["a"], [], "reml")
    status = results.models["status"][0]
    assert results.effects.empty
    assert status == "not fitted: each condition has a single reader of its own"


def test_reliability_and_an_unusual_reader():
    rng = np.random.default_rng(0)
    reader, word = np.indices((20, 500)).reshape(2, -1)
    tfd = 300 + rng.normal(0, 10, 500)[word] + rng.normal(0, 30, len(word))
    tfd[reader == 7] += 100
    readings = pd.DataFrame(
        {"participant": reader, "trial": word // 50, "text": word // 50, "token": word, "tfd": tfd}
    )
    reliability = split_half(readings, "tfd", 0)["word_means"][0]
    assert reliability == pytest.approx(100 / (100 + 900 / 20), abs=0.04)
    readers = per_reader(readings.assign(skipped=0), "tfd")
    assert readers.query("unusual == 'tfd'")["participant"].tolist() == [7]
