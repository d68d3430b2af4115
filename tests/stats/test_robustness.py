"""Planted effects, and error rates where there is none."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols
from statsmodels.stats.power import TTestIndPower

from analysis.core.linear import group_effect
from analysis.core.mixed.fit import fit_mixed
from analysis.robustness.adjusted import class_differences, compare_curves, shift_by_length
from analysis.robustness.false_positives import (
    READER_LEVEL,
    difference_between_groups,
    false_positives,
    power_to_find,
    simulate_null,
)
from analysis.robustness.specifications import count_support, specification_curve


def corpus(seed, effect=lambda words: 0, sentences=60):
    """Group z reads longer nouns than group a, and length costs 0.2.

    Sentences differ in level and in slope.
    """
    rng = np.random.default_rng(seed)
    sentence, position = np.indices((2 * sentences, 10)).reshape(2, -1)
    words = pd.DataFrame({"sentence_id": sentence, "relative_position": (position + 1) / 10})
    words["group"] = pd.Categorical(np.where(sentence < sentences, "z", "a"), ["z", "a"])
    words["pos"] = rng.choice(["NOUN", "VERB"], len(words))
    words["type_id"] = rng.integers(50, size=len(words))
    words["length"] = rng.integers(1, 3, len(words))
    words.loc[(words["group"] == "z") & (words["pos"] == "NOUN"), "length"] += 1
    level, slope = rng.normal(0, 0.1, (2, 2 * sentences))[:, sentence]
    noise = level + slope * words["relative_position"] + rng.normal(0, 0.1, len(words))
    return words.assign(tfd=np.expm1(5 + 0.2 * words["length"] + effect(words) + noise))


def slower_in_a(words):
    return np.where(words["group"] == "a", 0.5, 0)


def slower_verbs_in_z(words):
    return np.where((words["group"] == "z") & (words["pos"] == "VERB"), 0.3, 0)


def falling_in_a(words):
    return np.where(words["group"] == "a", -0.4 * words["relative_position"] ** 3, 0)


def test_a_contrasts_label_and_sign_follow_the_order_of_the_levels():
    effect = group_effect(corpus(0, slower_in_a), "tfd", "length").iloc[0]
    assert effect["contrast"] == "a − z"
    assert effect["estimate"] == pytest.approx(0.5, abs=0.06)


def test_a_noun_effect_that_is_due_to_length_goes_when_length_is_held_equal():
    words = corpus(1, slower_verbs_in_z)
    classes = class_differences(words, "tfd", "length").set_index(["pos", "with_length"])
    planted = {("NOUN", False): -0.2, ("NOUN", True): 0, ("VERB", True): -0.3}
    for key, difference in planted.items():
        assert classes.loc[key, "low"] < difference < classes.loc[key, "high"]

    without_length = classes.loc[("NOUN", False), "difference"]
    with_length = classes.loc[("NOUN", True), "difference"]
    shifts = shift_by_length(words, "tfd", "length").set_index("pos")
    assert shifts.loc["NOUN", "shift"] == pytest.approx(without_length - with_length)
    assert shifts.loc["NOUN", "high"] < -0.1
    assert shifts.loc["VERB", "p"] > 0.05


def test_length_shifts_nothing_if_both_groups_read_one_text():
    first = corpus(0).query("group == 'a'")
    second = first.assign(group="z", tfd=first["tfd"].to_numpy()[::-1])
    shifts = shift_by_length(pd.concat([first, second], ignore_index=True), "tfd", "length")
    assert shifts[["shift", "p"]].drop_duplicates().to_numpy().tolist() == [[0, 1]]


def test_the_band_and_the_joint_test_keep_their_error_rate():
    band_misses_zero = []
    is_significant = []
    for seed in range(100):
        band, test, _ = compare_curves(corpus(seed, sentences=40), "tfd", "length")
        band_misses_zero.append(((band["low"] > 0) | (band["high"] < 0)).any())
        is_significant.append(test["p"].item() < 0.05)
    assert 0.01 <= np.mean(band_misses_zero) <= 0.11
    assert 0.01 <= np.mean(is_significant) <= 0.11


def test_a_planted_curve_is_found():
    words = corpus(2, falling_in_a)
    band, test, change = compare_curves(words, "tfd", "length")
    assert (-0.4 * band["position"] ** 3).between(band["low"], band["high"]).all()
    assert test["p"].item() < 1e-6
    fall = -0.4 * (1 - 0.75**3)
    assert change["group"].tolist() == ["z", "a", "a − z"]
    assert change["change"].tolist() == pytest.approx([0, fall, fall], abs=0.04)


def test_each_specification_is_the_model_that_it_names():
    words = corpus(3, slower_in_a)
    words["frequency"] = words["type_id"] ** 2
    words.loc[::50, "tfd"] = 0
    curve = specification_curve(
        words, "tfd", ["frequency", "pos", "length"], logged="frequency", length="length"
    )
    ours = curve.query(
        "zeros == 'dropped' and not trimmed and frequency == 'log' and with_length and not with_pos"
    )
    rows = words.query("tfd > 0")
    model = ols("np.log1p(tfd) ~ group + np.log1p(frequency) + length", rows)
    plain = model.fit()
    clustered = model.fit(cov_type="cluster", cov_kwds={"groups": rows["sentence_id"]})
    theirs = [plain.bse["group[T.a]"], clustered.bse["group[T.a]"]]
    assert ours["se"].tolist()[:2] == pytest.approx(theirs)
    trimmed = curve.query("zeros == 'kept' and trimmed")
    y = np.log1p(words["tfd"])
    lower, upper = np.percentile(y, [25, 75])
    reach = 1.5 * (upper - lower)
    assert set(trimmed["n"]) == {y.between(lower - reach, upper + reach).sum()}
    support = count_support(curve)[["specifications", "above_zero", "below_zero"]]
    assert support.to_numpy().tolist() == [[96, 96, 0]]


def test_only_the_reader_level_model_keeps_to_five_per_cent_and_its_power_is_the_t_tests():
    sds = {"reader": 0.135, "word": 0.1, "residual": 0.35}
    experiments = simulate_null([15], 20, 2000, sds, repeats=300, seed=0)
    mixed, _, many_words = false_positives(experiments).itertuples()
    assert mixed.low < 0.05 < mixed.high
    assert many_words.rate > 0.8
    sd_of_reader_means = np.sqrt(0.135**2 + 0.35**2 / 20)
    expected = TTestIndPower().power(0.15 / sd_of_reader_means, 15, 0.05)
    assert power_to_find(experiments, [0.15])["power"].item() == pytest.approx(expected, abs=0.07)


def test_the_simulated_t_test_is_the_mixed_models_test():
    rng = np.random.default_rng(0)
    y = rng.normal(0, 0.2, (2, 6, 1)) + rng.normal(0, 0.1, 20) + rng.normal(0, 0.3, (2, 6, 20))
    group, reader, word = np.indices(y.shape).reshape(3, -1)
    rows = pd.DataFrame(
        {"y": y.ravel(), "group": group, "reader": 6 * group + reader, "word": word}
    )
    fit = fit_mixed(rows, "y ~ group + (1 | reader) + (1 | word)")
    expected = fit.coefficients.set_index("term").loc["group", ["estimate", "se", "df"]].tolist()
    assert difference_between_groups(y, READER_LEVEL) == pytest.approx(expected, rel=1e-3)
