import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

from analysis import GazeError
from analysis.core.describe import cell_means
from analysis.core.mixed.fit import fit_mixed
from analysis.core.mixed.inference import corrected_p
from analysis.effects.quality import per_reader, split_half
from analysis.effects.random_effects import factorial, random_structure
from analysis.effects.reader_effects import reader_effects
from benchmarks.designs import between_readers, between_texts, latin_square, simulate

NUMBER = {"outcomes": {"y": "number"}}


@pytest.mark.parametrize(
    ("design", "words", "expected"),
    [
        (between_readers, 2, {"participant": [], "item": [("a",)], "token": [("a",)]}),
        (between_texts, 2, {"participant": [("a",)], "item": [], "token": []}),
        (latin_square, 1, {unit: [("a",), ("b",), ("a", "b")] for unit in ["participant", "item"]}),
    ],
)
def test_each_factor_gets_a_slope_over_each_unit_that_it_varies_within(design, words, expected):
    rows = simulate(design, 0, words=words)
    factors = [name for name in ("a", "b") if name in rows]
    assert random_structure(rows, factorial(factors), factors) == expected


def test_a_two_by_two_gives_the_contrasts_of_its_cell_means():
    rows = simulate(latin_square, 1).astype({"a": pd.CategoricalDtype(["a2", "a1"])})
    rows.loc[(rows["a"] == "a1") & (rows["b"] == "b2"), "y"] += 0.4
    means = rows.groupby(["a", "b"])["y"].mean()
    at_b1, at_b2 = means["a1"] - means["a2"]
    expected = {
        "a: a1 − a2": (at_b1 + at_b2) / 2,
        "(a: a1 − a2) × (b: b2 − b1)": at_b2 - at_b1,
        "a: a1 − a2, at b b1": at_b1,
        "a: a1 − a2, at b b2": at_b2,
    }
    effects = reader_effects(rows, "y", ["a", "b"], **NUMBER).effects.set_index("effect")
    of_a = effects.loc[list(expected)]
    assert of_a["estimate"].tolist() == pytest.approx(list(expected.values()), abs=1e-4)
    assert (of_a["p"] < 0.01).tolist() == [True, True, False, True]
    assert (effects["df"] < 60).all()


def test_with_no_factor_a_covariate_is_tested_in_its_own_units():
    rows = simulate(between_texts, 3, words=5)
    rows["length"] = np.random.default_rng(0).integers(1, 12, 120)[rows["token"]]
    rows["gaze"] = np.exp(rows["y"] + 0.03 * rows["length"])
    effect = reader_effects(rows, "gaze", covariates="length").tested().iloc[0]
    assert 0.015 < effect["low"] < 0.03 < effect["high"] < 0.045


def test_one_reader_in_each_group_is_no_experiment():
    results = reader_effects(simulate(between_readers, 0, sizes=(1, 1)), "y", "a", **NUMBER)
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


def three_levels(seed=0):
    """Balanced, with 250, 270 and 330 ms at the levels a, b and c."""
    rng = np.random.default_rng(seed)
    reader, item = np.indices((18, 18)).reshape(2, -1)
    level = (reader + item) % 3
    rt = np.array([250, 270, 330])[level] + rng.normal(0, 25, len(level))
    rt += rng.normal(0, 20, 18)[reader] + rng.normal(0, 12, (18, 3))[reader, level]
    return pd.DataFrame(
        {"participant": reader, "item": item, "f": np.array(list("abc"))[level], "rt": rt}
    )


@pytest.mark.parametrize(
    ("planned", "weights"),
    [
        ("first", {"f: b − a": [-1, 1, 0], "f: c − a": [-1, 0, 1]}),
        ("successive", {"f: b − a": [-1, 1, 0], "f: c − b": [0, -1, 1]}),
        ("helmert", {"f: b − a": [-1, 1, 0], "f: c − the mean of a and b": [-0.5, -0.5, 1]}),
        ("pairwise", {"f: b − a": [-1, 1, 0], "f: c − a": [-1, 0, 1], "f: c − b": [0, -1, 1]}),
        ({"bend": {"a": 1, "b": -2, "c": 1}}, {"f: bend": [1, -2, 1]}),
    ],
)
def test_contrasts_of_raw_times_are_those_of_the_means(planned, weights):
    rows = three_levels()
    effects = reader_effects(rows, "rt", "f", contrasts={"f": planned}, transform="none").tested()
    assert effects["effect"].tolist() == list(weights)
    expected = np.array(list(weights.values())) @ rows.groupby("f")["rt"].mean()
    np.testing.assert_allclose(effects[["estimate", "ms"]].T, [expected, expected], rtol=1e-6)
    assert set(effects["corrected_over"]) == {3 if planned == "pairwise" else 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"contrasts": {"f": {"x": {"a": 1, "b": 1}}}}, "must add up to 0"),
        ({"contrasts": {"f": {"x": {"a": 1, "d": -1}}}}, "has no level 'd'"),
        ({"contrasts": {"f": "sucessive"}}, "Did you mean 'successive'"),
        ({"contrasts": {"g": "first"}}, "no factor of the model"),
        ({"fixed": "f * zipf"}, "no column 'zipf'"),
        ({"fixed": "f + (1 | item)"}, "belong under `random`"),
        ({"random": "item"}, "needs a bar"),
        ({"adjust": "fdr"}, "Choose from"),
        ({"outcomes": {"rt": "binary"}}, "must be 0 or 1"),
    ],
)
def test_a_faulty_hypothesis_is_refused(options, message):
    with pytest.raises(GazeError, match=message):
        reader_effects(three_levels(), "rt", "f", **options)


def test_a_stated_nested_formula_is_rs_model():
    rows = three_levels().assign(x=np.random.default_rng(1).normal(size=324))
    random = "(0 + f | participant)"
    ours = reader_effects(rows, "rt", "f", fixed="f / x", random=random, transform="none")
    direct = fit_mixed(rows, f"rt ~ f / x + {random}").coefficients.set_index("term")
    slopes = ours.of_kind("simple").set_index("effect").loc[[f"x, at f {level}" for level in "abc"]]
    expected = direct.loc[[f"f[{level}]:x" for level in "abc"], ["estimate", "se"]]
    np.testing.assert_allclose(slopes[["estimate", "se"]], expected, rtol=1e-3)


def test_a_covariate_beside_a_factor_gets_its_slopes():
    rows = simulate(latin_square, 0).assign(x=np.random.default_rng(0).normal(size=576))
    rows["age"] = rows["participant"] * 1.5
    rows["of_version"] = np.random.default_rng(1).normal(size=(24, 2))[
        rows["item"], rows["a"].eq("a1") * 1
    ]
    slopes = random_structure(rows, [("a",), ("x",), ("age",), ("of_version",)], ["a"])
    assert slopes == {
        "participant": [("a",), ("x",), ("of_version",)],
        "item": [("a",), ("x",), ("age",)],
    }


def test_a_target_word_for_each_condition_is_not_modelled_twice():
    rows = simulate(latin_square, 0)
    rows["token"] = rows.groupby(["item", "a"]).ngroup()
    assert list(random_structure(rows, [("a",)], ["a"])) == ["participant", "item"]


@pytest.mark.parametrize("method", ["holm", "bonferroni"])
def test_corrections_equal_statsmodels(method):
    p = pd.Series([0.04, 0.001, 0.6, 0.02, 0.02, 0.011])
    np.testing.assert_allclose(corrected_p(p, p * 0, method), multipletests(p, method=method)[1])


def test_each_effect_is_corrected_over_measures_and_regions_but_not_over_tasks():
    parts = {
        (task, region): three_levels(seed).assign(other=three_levels(seed + 9)["rt"])
        for seed, (task, region) in enumerate([(1, "x"), (1, "y"), (2, "x")])
    }
    rows = pd.concat(parts, names=["task", "region"]).reset_index()
    options = {"by": ["task", "region"], "random": "(1 | participant)", "adjust": "bonferroni"}
    effects = reader_effects(rows, ["rt", "other"], "f", **options).effects
    np.testing.assert_allclose(
        effects["p_adjusted"], effects["p"] * effects["task"].map({1: 4, 2: 2})
    )


def test_rereading_is_more_often_and_yet_shorter():
    rng = np.random.default_rng(0)
    rows = simulate(latin_square, 0)
    is_second = rows["a"] == "a2"
    happens = rng.random(576) < np.where(is_second, 0.7, 0.2)
    rows["rereading"] = happens * np.where(is_second, 200, 400) * rng.lognormal(0, 0.2, 576)
    effects = reader_effects(rows, "rereading", "a").tested().set_index("measure")
    assert effects.loc["rereading_probability", "points"] == pytest.approx(50, abs=8)
    assert effects.loc["rereading_duration", "ms"] == pytest.approx(-200, abs=20)
    means = cell_means(rows, "rereading", factors="a")["mean"]
    assert means.tolist() == pytest.approx([82, 143, 0.2, 0.7, 408, 204], rel=0.2)


def test_an_own_count_keeps_its_zeros():
    rows = three_levels().assign(errors=lambda rows: (rows["rt"] // 100 - 2).clip(lower=0))
    results = reader_effects(rows, "errors", "f", outcomes={"errors": "count"})
    assert results.models["n"].item() == len(rows)
    np.testing.assert_allclose(results.means["estimate"], rows.groupby("f")["errors"].mean())


def test_within_reader_intervals_are_moreys():
    rows = three_levels()
    table = rows.pivot_table("rt", "participant", "f")
    normalised = table.sub(table.mean(axis="columns"), axis="index")
    margins = 2.1098 * normalised.sem() * (3 / 2) ** 0.5  # The t of 17 df.
    means = cell_means(rows, "rt", factors="f")
    np.testing.assert_allclose(means["high"] - means["mean"], margins, rtol=1e-4)

    between = cell_means(rows.assign(g=rows["participant"] % 2), "rt", factors="g")
    np.testing.assert_allclose(between["high"] - between["mean"], 2.306 * between["se"], rtol=1e-4)
