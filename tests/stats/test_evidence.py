"""Primary tests, the evidence for nulls, and influence, against independent calculations."""

import numpy as np
import pandas as pd
import pingouin
import pytest
from scipy import integrate, stats
from statsmodels.stats.multitest import multipletests

from analysis import GazeError, reader_effects
from analysis.report.findings import effects as prose
from analysis.report.findings import evidence


def latin_square(effect=0.0, readers=12, items=12, seed=0):
    rng = np.random.default_rng(seed)
    reader, item = np.indices((readers, items)).reshape(2, -1)
    rows = pd.DataFrame({"participant": reader + 1, "item": item + 1, "a": (reader + item) % 2})
    pace = rng.normal(5.5, 0.1, readers)[reader] + rng.normal(0, 0.1, items)[item]
    for name in ("gaze", "tfd"):
        rows[name] = np.exp(pace + effect * rows["a"] + rng.normal(0, 0.15, len(rows)))
    return rows


@pytest.fixture
def paired():
    """With one value for each reader and condition, the mixed model is a paired t-test."""
    rng = np.random.default_rng(1)
    times = rng.normal(250, 40, (9, 1)) + rng.normal([0, 4], 8, (9, 2))
    rows = pd.DataFrame({"participant": np.repeat(range(9), 2), "a": [0, 1] * 9})
    settings = {"random": "(1 | participant)", "transform": "none"}
    return times, reader_effects(rows.assign(gaze=times.ravel()), "gaze", "a", **settings)


@pytest.mark.parametrize("bound", [5, 20])
def test_the_equivalence_test_is_a_paired_tost(paired, bound):
    times, results = paired
    nulls = results.nulls({"gaze": bound})
    p = pingouin.tost(times[:, 1], times[:, 0], bound, paired=True)["pval"].item()
    assert nulls["p_equivalence"].tolist() == pytest.approx([p] * 3, rel=1e-3)
    (text,) = evidence.nulls(nulls, [])
    assert ("reliably smaller" in text) == (p < 0.05) == (bound == 20)
    limits = stats.ttest_rel(times[:, 1], times[:, 0]).confidence_interval()
    assert all(f"{abs(limit):.1f}" in text for limit in limits)


def test_the_bayes_factor_equals_an_integral_over_the_effect_and_the_sd(paired):
    times, results = paired
    gaps = times[:, 1] - times[:, 0]
    effects, sds = np.linspace(-150, 150, 3001), np.geomspace(1, 500, 400)
    densities = stats.norm.pdf(gaps[:, None, None], effects[:, None], sds).prod(axis=0)
    likelihood = integrate.trapezoid(densities, np.log(sds))  # Jeffreys's prior on the SD.
    for row in results.nulls(priors=[2, 10, 40]).itertuples():
        prior = stats.norm.pdf(effects, scale=row.prior_sd)
        expected = likelihood[1500] / integrate.trapezoid(likelihood * prior, effects)
        assert row.bf01 == pytest.approx(expected, rel=2e-3)


def test_a_covariates_null_does_not_depend_on_its_unit():
    rows = latin_square().assign(x=np.random.default_rng(5).normal(size=144))
    small, large = (
        reader_effects(rows.assign(x=rows["x"] * unit), "gaze", covariates="x").nulls({"gaze": 10})
        for unit in (1, 1000)
    )
    assert small["is_per_sd"].all()
    pd.testing.assert_frame_equal(small, large, rtol=1e-4)


def test_primary_tests_are_corrected_apart_from_the_others():
    regions = {
        name: latin_square(0.08, seed=seed) for seed, name in enumerate(["before", "target"])
    }
    rows = pd.concat(regions, names=["region"]).reset_index(level=0)
    primary = {"regions": "target"}
    tests = reader_effects(rows, ["gaze", "tfd"], "a", by="region", primary=primary).tested()
    assert tests["is_primary"].tolist() == [False, False, True, True]
    for _, family in tests.groupby("region"):
        holm = multipletests(family["p"], method="holm")[1]
        assert family["p_adjusted"].tolist() == pytest.approx(holm)
    paragraphs = prose.results_section(tests, pd.DataFrame(), ["region"])
    assert ["exploratory" in text for text in paragraphs] == [True, True, False, False]

    alone = reader_effects(
        rows, ["gaze", "tfd"], "a", by="region", primary=primary | {"measures": "tfd"}
    )
    assert alone.tested()["corrected_over"].tolist() == [3, 3, 3, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rows: reader_effects(rows, "gaze", "a", primary={"measures": "ffd"}), "'ffd' in"),
        (lambda rows: reader_effects(rows, "gaze", "a", primary={"regions": "x"}), 'by="region"'),
        (lambda rows: reader_effects(rows, "gaze", "a", primary={"measure": "gaze"}), "'measures'"),
        (lambda rows: reader_effects(rows, "gaze", "a").nulls({"tfd": 10}), "not among"),
        (lambda rows: reader_effects(rows, "gaze", "a").nulls({"gaze": -1}), "above 0"),
        (lambda rows: reader_effects(rows, "gaze", "a").nulls(priors=10), "a list"),
        (lambda rows: reader_effects(rows, "gaze", "a").power("b", "gaze", ms=5), "effect 'b'"),
    ],
)
def test_a_bad_argument_is_refused_with_the_cause(call, message):
    with pytest.raises(GazeError, match=message):
        call(latin_square())


def test_a_finding_that_rests_on_one_reader_is_named():
    rows = latin_square(seed=2)
    rows.loc[(rows["participant"] == 7) & (rows["a"] == 1), ["gaze", "tfd"]] *= 3
    settings = {"factors": "a", "random": "(1 | participant) + (1 | item)"}
    results = reader_effects(rows, ["gaze", "tfd"], **settings)
    tested, refits = results.tested(), results.influence()
    assert (tested["p_adjusted"] < 0.05).all()
    assert len(refits) == 2 * 24

    planted = refits.query("unit == 'reader' and left_out == 7")
    without = reader_effects(rows.query("participant != 7"), ["gaze", "tfd"], **settings).tested()
    assert planted[["changes_verdict", "is_exact"]].all(axis=None)
    columns = ["estimate", "ms", "p", "p_adjusted"]
    np.testing.assert_allclose(planted[columns], without[columns])
    _, *paragraphs = evidence.influence(tested, refits, [])
    assert ["without reader 7" in text for text in paragraphs] == [True, True]
    assert "Reader 7" in evidence.extreme_readers(results.by_reader(), [])


@pytest.mark.parametrize(("measure", "error"), [("gaze", 0.03), ("skipped", 0.12)])
def test_quick_refits_are_close_to_the_whole_analysis(measure, error):
    rows = latin_square(0.04, readers=32, items=32)
    rows["skipped"] = (rows["tfd"] < 240).astype(int) if measure == "skipped" else 0
    refits = reader_effects(rows, measure, "a").influence()
    for row in refits[~refits["is_exact"]].iloc[::12].itertuples():
        column = "participant" if row.unit == "reader" else "item"
        (whole,) = (
            reader_effects(rows[rows[column] != row.left_out], measure, "a").tested().itertuples()
        )
        assert row.estimate == pytest.approx(whole.estimate, abs=0.02 * whole.se)
        assert stats.norm.isf(row.p / 2) == pytest.approx(stats.norm.isf(whole.p / 2), rel=error)


def test_a_readers_own_effect_is_a_difference_of_means():
    rows = latin_square().assign(x=np.arange(144) % 5, old=lambda r: r["participant"] > 6)
    own = reader_effects(rows, "gaze", ["a", "old"], "x").by_reader()
    means = rows.pivot_table("gaze", "participant", "a")
    of_a = own.query("effect == 'a: 1 − 0'")
    assert set(own["effect"]) == {"a: 1 − 0"}
    assert of_a["size"].tolist() == pytest.approx((means[1] - means[0]).tolist())


def test_effects_that_differ_only_in_a_sign_are_not_confused():
    rows = latin_square()
    codes = (rows["participant"] + rows["item"]) % 3
    rows["a"] = pd.Categorical.from_codes(codes, ["none", "+wh", "-wh"])
    results = reader_effects(rows, "gaze", "a", random="(1 | participant)")
    for name in results.tested()["effect"]:
        assert results.power(name, "gaze", ms=20, repeats=20)["term"].item() == name
    with pytest.raises(GazeError, match="Copy one name exactly"):
        results.power("a: +wh - none", "gaze", ms=20)
