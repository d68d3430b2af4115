"""Power by simulation, against a closed form, a plain lme4 loop and full fits."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import analysis
from analysis import GazeError, fit_mixed, planned_design, power
from analysis.core.mixed.estimation import near_minimum_of
from analysis.effects.planned import ASSUMED
from analysis.effects.quick_test import QuickTest
from analysis.effects.resizing import resized

SLOPES = "A + (A | reader) + (A | item)"
TWO = ["x", "y"]


@pytest.fixture
def data(reference):
    return reference("mixed_data")


@pytest.fixture
def pilot(data):
    return fit_mixed(data, f"log(rt) ~ {SLOPES}")


def assert_near(curve, expected, other_repeats=np.inf):
    """Within three standard errors of the simulation."""
    se = np.sqrt(expected * (1 - expected) * (1 / curve["repeats"] + 1 / other_repeats))
    assert (abs(curve["power"] - expected) < 3 * se).all(), (curve["power"], expected)


def test_two_groups_have_the_power_of_a_t_test(data):
    fit = fit_mixed(data.assign(old=data["reader"] > 16), "y ~ old + (1 | reader)")
    curve = power(fit, "old", effect=0.25, sizes={"reader": [8, 30]}, repeats=1000)
    between, residual = fit.variances["variance"]
    n = curve["reader"]
    shift = 0.25 / np.sqrt((between + residual / 20) * 4 / n)
    assert_near(curve, stats.nct.sf(stats.t.ppf(0.975, n - 2), n - 2, shift))
    assert curve["observations"].tolist() == [160, 600]


def test_a_stated_design_has_the_power_that_its_variances_imply():
    sds = {"participant_slope": 0.15, "item_slope": 0.1, "residual": 0.3}
    design = planned_design({"a": TWO}, mean=200, missing=0, sds=sds)
    curve = power(design, "a", ms=20, sizes={"participant": 30, "item": 20}, repeats=700)
    assert curve["effect"].item() == pytest.approx(2 * np.arcsinh(20 / 400))
    of_readers, of_items, of_trials = 0.15**2 / 30, 0.1**2 / 20, 0.3**2 * 4 / 600
    variance = of_readers + of_items + of_trials
    df = variance**2 / ((of_readers + of_trials) ** 2 / 29 + (of_items + of_trials) ** 2 / 19)
    assert_near(curve, stats.nct.sf(stats.t.ppf(0.975, df), df, curve["effect"] / variance**0.5))


def test_power_equals_that_of_a_plain_lme4_loop(data, reference):
    in_r = reference("lme4_user").set_index("name")["value"]
    linear = fit_mixed(data, f"y ~ {SLOPES}")
    sizes = {"reader": [16], "item": [30]}
    assert_near(power(linear, "A", effect=0.15, sizes=sizes), in_r["linear power"], 3000)
    logistic = fit_mixed(data, f"skipped ~ {SLOPES}", "logistic")
    curve = power(logistic, "A", effect=0.6, sizes={"reader": [30], "item": [16]}, repeats=300)
    assert_near(curve, in_r["logistic power"], 1000)


def test_no_effect_is_significant_in_five_per_cent(pilot):
    curve = power(pilot, "A", ms=0, repeats=1500)
    assert_near(curve, 0.05)
    assert "false-positive rate" in analysis.preregistration(curve)


@pytest.mark.parametrize(
    ("formula", "method", "effect"),
    [
        ("y ~ A + (1 | reader) + (1 | item)", "reml", 0.06),
        ("y ~ A * B + (A * B || reader) + (A | item)", "reml", 0.15),
        ("y ~ A * B + (A * B | reader) + (1 | reader:sound) + (A | item)", "ml", 0.15),
        (f"skipped ~ {SLOPES}", "logistic", 0.55),
    ],
)
def test_quick_fits_have_the_criterion_and_the_verdict_of_full_fits(data, formula, method, effect):
    fit = fit_mixed(data, formula, method).with_small_sample_tests()
    coefficients = fit.population.coefficients
    coefficients["A"] = effect
    population = replace(fit.population, coefficients=coefficients)
    test = QuickTest(population, pd.Series({"A": 1}), 0.05)
    rng = np.random.default_rng(0)
    for y in (population.draw(rng) for _ in range(20)):
        full = fit.refit(y)
        assert near_minimum_of(test.model.with_response(y)).criterion < full.deviance + 1e-3
        assert test.is_significant(y) == (full.coefficients["p"][1] < 0.05)


def test_an_untidy_pilot_gives_a_balanced_design():
    """The lists and groups are unequal and in no order, and each item has three words."""
    rng = np.random.default_rng(0)
    reader, item, word = np.indices((19, 12, 3)).reshape(3, -1)
    lists = rng.permutation(np.repeat([0, 1, 2, 0, 1, 2], [6, 4, 2, 1, 3, 3]))
    rows = pd.DataFrame({"reader": reader, "item": item, "word": 3 * item + word})
    rows = rows.assign(a=((lists[reader] + item // 4) % 3).astype(str), old=reader < 8)
    rows["y"] = rng.normal(size=len(rows))
    formula = "y ~ a * old + (1 | reader) + (1 | item) + (1 | word)"
    new = resized(fit_mixed(rows, formula).design, {"reader": 30, "item": 18}, seed=1)
    assert [unit.levels for unit in new.units] == [30, 18, 54]
    assert set(new.rows.groupby(["word", "old", "a"]).size()) == {5}
    assert set(new.rows.groupby(["reader", "a"]).size()) == {18}

    gappy = fit_mixed(rows.sample(frac=0.7, random_state=0), formula).design
    trials = resized(gappy, {"reader": 120, "item": 36}, seed=1).rows
    assert len(trials) == pytest.approx(0.7 * 120 * 36 * 3, rel=0.03)
    assert trials.groupby("old")["reader"].nunique().tolist() == [60, 60]


def test_each_difference_between_three_levels_varies_by_the_stated_sd():
    sds = {"participant_slope": 0.2, "item_slope": 0, "item": 0, "residual": 0.001}
    design = planned_design({"a": ["x", "y", "z"]}, missing=0, sds=sds)
    rng = np.random.default_rng(0)
    rows = design.design.rows
    draws = [
        rows.assign(y=design.draw(rng)).pivot_table("y", "participant", "a") for _ in range(40)
    ]
    means = pd.concat(draws)
    spreads = [(means[one] - means[other]).std() for one, other in ["xy", "xz", "yz"]]
    assert spreads == pytest.approx([0.2] * 3, rel=0.06)


@cache
def regions_of(study):
    return analysis.Experiment(study).regions()


@pytest.mark.xdist_group("defaults")
@pytest.mark.parametrize("measure", ASSUMED)
def test_the_defaults_are_those_of_the_bundled_experiments(public_file, measure):
    if np.isnan(ASSUMED[measure]["residual"]):
        public_file("lingpsych/df_dillonrep.rda")
        rows = regions_of("jaeger").query("dependency == 'agreement'")
        formula = f"{measure} ~ grammar + (grammar | participant) + (grammar | item)"
        fit, trials = fit_mixed(rows, formula, "logistic", sum_coded="grammar"), len(rows)
    else:
        public_file("devs/raw_fix.Rda")
        formula = f"log({measure}) ~ sound + (sound | participant) + (sound | token)"
        fit, trials = fit_mixed(regions_of("devs"), formula, sum_coded="sound"), 48 * 120
    is_slope = fit.variances["term"].str.endswith("]")
    sds = fit.variances.groupby(["unit", is_slope], sort=False)["variance"].mean() ** 0.5
    mean, *others = ASSUMED[measure].dropna()
    assert [1 - fit.n / trials, *sds] == pytest.approx(others, abs=0.006)
    assert fit.means(back_transform=True)["estimate"].item() == pytest.approx(mean, 0.003, 0.005)


def test_the_text_names_the_smallest_sample_that_is_enough(pilot):
    sizes = {"reader": [8, 40], "item": [8, 40]}
    curve = power(pilot, "A", ms=35, sizes=sizes, repeats=60)
    assert curve.equals(power(pilot, "A", ms=35, sizes=sizes, repeats=60))
    (row,) = analysis.smallest_sample(curve).itertuples()
    assert (row.reader, row.item) == (40, 8)
    text = analysis.preregistration(curve)
    assert "40 participants and 8 items" in text
    assert all(f"{share:.1%}" in text for share in (row.power, row.low, row.high))
    assert "None of the samples" in analysis.preregistration(curve.query("reader == 8"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"term": "B"}, "no term 'B'"),
        ({"ms": None}, "smallest effect that would matter"),
        ({"effect": 0.1}, "either as `ms` or as `effect`"),
        ({"ms": None, "points": 5}, "either as `ms`"),
        ({"ms": np.nan}, "Give one number"),
        ({"repeats": 10**9}, "from 20 to 100,000"),
        ({"repeats": 0}, "from 20 to 100,000"),
        ({"alpha": 5}, "between 0 and 1"),
        ({"sizes": {"readers": [20]}}, "Did you mean 'reader'"),
        ({"sizes": {"reader": [20.5]}}, "whole number"),
        ({"sizes": {"reader": []}}, "whole number"),
        ({"sizes": {"reader": [2]}}, "at least 4 for reader"),
        ({"sizes": {"reader": [5000], "item": [5000]}}, "the limit is 2,000,000"),
        ({"sizes": {"reader": range(10, 200)}}, "over 100 combinations"),
    ],
)
def test_a_bad_request_is_refused_with_the_cause(pilot, arguments, message):
    with pytest.raises(GazeError, match=message):
        power(pilot, **{"term": "A", "ms": 10} | arguments)


def test_the_power_of_the_observed_effect_is_refused(pilot):
    with pytest.raises(GazeError, match="pilot's own estimate"):
        power(pilot, "A", effect=pilot.coefficients["estimate"][1])


def test_a_sample_too_small_for_its_conditions_is_refused():
    design = planned_design({"a": TWO, "b": TWO, "c": TWO})
    with pytest.raises(GazeError, match="too small for this design"):
        power(design, "b:a", ms=10, sizes={"participant": [40], "item": [6]})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"factors": {"a": ["x"]}}, "two or more"),
        ({"factors": ["a"]}, "with their levels"),
        ({"measure": "gase"}, "Did you mean 'gaze'"),
        ({"between_readers": "b"}, "not among the factors"),
        ({"sds": {"residual": 80}}, "log ms"),
        ({"sds": {"reader": 0.1}}, "cannot have 'reader'"),
        ({"measure": "skipped", "mean": 30}, "from 0.001 to 0.999"),
    ],
)
def test_a_bad_design_is_refused_with_the_cause(arguments, message):
    with pytest.raises(GazeError, match=message):
        planned_design(**{"factors": {"a": TWO}} | arguments)


def test_groups_get_equal_sizes_whether_or_not_their_unit_is_named(data):
    fit = fit_mixed(data.assign(rare=data["item"] <= 3), "y ~ rare + (1 | reader) + (1 | item)")
    rows = resized(fit.design, {"reader": 8}, seed=1).rows
    assert rows.groupby("rare")["item"].nunique().tolist() == [10, 10]
    text = analysis.preregistration(power(fit, "rare", effect=0.1, repeats=20))
    assert "24 participants and 20 items" in text


def test_a_size_in_another_unit_is_refused(data, pilot):
    logs = fit_mixed(data, "y ~ x + (1 | reader)")
    with pytest.raises(GazeError, match="does not seem to be in ms"):
        power(logs, "x", ms=20)
    with pytest.raises(GazeError, match="implausibly large"):
        power(pilot, "A", effect=20)
    with pytest.raises(GazeError, match="percentage points"):
        power(planned_design({"a": TWO}, "skipped"), "a", points=0.05)
    assert "b = 0.001 per unit" in analysis.preregistration(
        power(logs, "x", effect=0.001, repeats=20)
    )
