"""Small made-up experiments that invite a wrong conclusion. The right values are R's."""

import numpy as np
import pytest
from scipy import stats

from analysis import fit_mixed, reader_effects
from analysis.core.mixed import search
from analysis.effects import random_effects as structure
from analysis.report.findings import effects as prose
from benchmarks.designs import between_readers, latin_square, simulate
from benchmarks.error_rates import CASES

INTERCEPTS = "(1 | participant) + (1 | item)"


def effects_of(*arguments, **options):
    return reader_effects(*arguments, **options).effects.set_index("effect")


def test_a_condition_that_varies_more_keeps_its_own_variance(case):
    rows = case("one_variable_level")
    results = reader_effects(rows, "gaze", "cond")
    model = results.models.iloc[0]
    assert model["random"] == "(1 + cond | reader) + (1 + cond | item)"
    assert (model["status"], model["simplified"]) == ("singular", "")

    # With its bounds, lmer stops at the criterion 914.42, with SE 0.0460. These are without them.
    direct = fit_mixed(rows, "log(gaze) ~ cond + (cond | participant) + (cond | item)")
    assert direct.deviance == pytest.approx(899.7532, abs=1e-3)
    found = results.effects.iloc[2][["estimate", "se", "df", "p"]].tolist()
    assert found == pytest.approx([0.08747, 0.04527, 38.87, 0.0606], rel=2e-3)


def test_simple_effects_have_their_own_errors(case):
    effects = effects_of(case("simple_effect"), "gaze", ["a", "b"])
    found = effects.loc[["a: a2 − a1, at b b1", "a: a2 − a1, at b b2"], ["se", "p"]]
    np.testing.assert_allclose(found, [[0.02326, 0.2751], [0.04532, 0.05279]], rtol=1e-3)


def test_a_small_variable_group_has_its_own_variance(case):
    results = reader_effects(case("unequal_groups"), "gaze", "group")
    found = results.effects.iloc[0][["se", "df", "p"]].tolist()
    assert found == pytest.approx([0.0648, 12.6, 0.073], rel=0.01)
    assert results.models["random"][0] == "(1 | reader) for each group + (1 + group | item)"


def test_own_variances_give_welchs_test():
    rows = simulate(between_readers, 0, sizes=(20, 6), last_sd=0.4)
    rows["item"] = rows.index  # No item occurs twice.
    effect = effects_of(
        rows.drop(columns=["token", "position"]), "y", "a", outcomes={"y": "number"}
    )
    means = rows.groupby(["a", "participant"])["y"].mean()
    welch = stats.ttest_ind(means["a2"], means["a1"], equal_var=False)
    expected = [welch.statistic, welch.df, welch.pvalue]
    assert effect.iloc[0][["t", "df", "p"]].tolist() == pytest.approx(expected, rel=1e-3)


def test_groups_of_two_share_a_variance():
    rows = simulate(between_readers, 0, sizes=(10, 2))
    model = reader_effects(rows, "skipped", "a").models.iloc[0]
    assert "for each" not in model["random"]
    assert model["simplified"].startswith("the groups of readers share their variances")


def test_six_texts_give_a_logistic_test_few_df(case):
    rows = case("logistic_few_texts")
    logits = np.log(rows.groupby(["genre", "item"])["skipped"].mean().pipe(lambda p: p / (1 - p)))
    by_hand = stats.ttest_ind(logits["story"], logits["news"], equal_var=False)
    effect = effects_of(rows, "skipped", "genre").iloc[0]
    assert effect["p"] == pytest.approx(by_hand.pvalue, abs=0.03)
    assert effect["p"] > 0.09
    assert 2 < effect["df"] < 4


def test_a_condition_without_events_leaves_the_other_effects(case):
    rows = case("one_cell_at_floor")
    results = reader_effects(rows, "regression_out", ["a", "b"], random=INTERCEPTS)
    a, b, interaction, at_b1, at_b2 = results.effects[:5].to_dict("records")
    assert [a["chi2"], b["chi2"]] == pytest.approx([38.6, 99.4], abs=0.05)
    assert [row["df"] for row in (a, b, interaction, at_b1)] == [1, 1, 2, 2]
    assert np.isnan([a["estimate"], at_b1["se"], at_b2["chi2"]]).all()
    assert at_b2["estimate"] == pytest.approx(1.455, abs=0.01)
    assert a["points"] == pytest.approx((at_b1["points"] + at_b2["points"]) / 2)
    assert "0% or 100%" in prose.caveats(results.models, by=[])
    assert prose.sentence(a, [], []).endswith("likelihood ratio χ²(1) = 38.56, p < .001).")
    assert " higher when a was a2 " in prose.sentence(a, [], [])

    automatic = reader_effects(rows, "regression_out", ["a", "b"]).tested()
    assert (automatic["p"] < 0.001).tolist() == [True, True, False]


@pytest.mark.parametrize("events", [5, 9])
def test_no_events_against_a_few_is_the_exact_mid_p(events):
    rows = simulate(latin_square, 0).assign(skipped=0)
    apart = rows.query("a == 'a2' and item == (participant + 1) % 24").index[:events]
    rows.loc[apart, "skipped"] = 1
    assert effects_of(rows, "skipped", "a")["p"].item() == pytest.approx(0.5**events, rel=0.1)


def test_a_level_without_events_has_an_omnibus_test():
    rows = simulate(latin_square, 0).assign(f=lambda rows: (rows["participant"] + rows["item"]) % 3)
    rows.loc[rows["f"] == 1, "skipped"] = 0
    results = reader_effects(rows, "skipped", "f", random=INTERCEPTS)
    larger, smaller = (
        fit_mixed(rows, f"skipped ~ {fixed} + {INTERCEPTS}", "logistic", sum_coded="f")
        for fixed in ("f", "1")
    )
    omnibus = results.omnibus.iloc[0]
    chi2 = smaller.deviance - larger.deviance
    assert omnibus["chi2"] == pytest.approx(chi2, rel=1e-4)
    assert results.effects["chi2"].notna().tolist() == [True, False]


def test_two_levels_without_events_are_not_compared():
    rows = simulate(latin_square, 0).assign(f=lambda rows: (rows["participant"] + rows["item"]) % 3)
    rows.loc[rows["f"] < 2, "skipped"] = 0
    effects = effects_of(rows, "skipped", "f", random=INTERCEPTS)
    assert effects.iloc[0][["p", "points", "chi2"]].isna().all()
    assert effects["p"].iloc[1] < 0.001


@pytest.mark.parametrize("level", ["first", "z"])
def test_a_covariates_level_without_events_leaves_the_factors_effect(level):
    rows = simulate(latin_square, 0)
    rows["c"] = np.where(rows["item"] < 2, level, np.where(rows["item"] % 2, "u", "v"))
    rows.loc[rows["c"] == level, "skipped"] = 0
    with_it, without = (
        effects_of(part, "skipped", "a", "c").iloc[0][["points", "points_low", "points_high"]]
        for part in (rows, rows[rows["c"] != level])
    )
    assert with_it.tolist() == pytest.approx(without.tolist(), abs=0.4)


def test_a_rare_event_gets_intercepts_only_and_says_so(case):
    results = reader_effects(case("rare_events_no_result"), "regression_out", ["a", "b"])
    # glmer gives SE 1.013 with the items' variance at zero, and 1.003 without that variance.
    found = results.effects.iloc[2][["estimate", "se"]].tolist()
    assert found == pytest.approx([1.2903, 1.0033], abs=1e-3)
    assert prose.caveats(results.models, by=[]) == (
        "The model of the probability of regression out was simplified: random intercepts only, "
        "because the rarer outcome occurs only 21 times."
    )


def test_four_events_get_no_test():
    rows = simulate(latin_square, 0).assign(skipped=lambda rows: rows.index < 4)
    assert "occurs in 4 of 576" in reader_effects(rows, "skipped", "a").models["status"][0]


def test_only_a_fit_that_does_not_converge_is_simplified(monkeypatch):
    rows = simulate(latin_square, 0)
    converged = search.Minimum.converged.fget
    is_small = property(lambda minimum: converged(minimum) and len(minimum.point.x) < 20)
    monkeypatch.setattr(search.Minimum, "converged", is_small)
    model = reader_effects(rows, "y", ["a", "b"], outcomes={"y": "number"}).models.iloc[0]
    assert model["random"] == "diag(1 + a + b + a:b | reader) + diag(1 + a + b + a:b | item)"
    assert model["simplified"].endswith("because a fuller model did not converge")


def test_a_covariates_slopes_are_correlated_over_the_conditions():
    rows = simulate(latin_square, 0).assign(x=np.random.default_rng(0).normal(size=576))
    results = reader_effects(rows, "y", "a", fixed="a * x", outcomes={"y": "number"})
    assert results.models["random"][0].startswith("(1 + a | reader) + (0 + x + a:x | reader)")


def test_a_bracket_that_is_too_wide_is_uncorrelated(monkeypatch, tmp_path):
    monkeypatch.setenv("GAZE_ANALYSIS_CACHE", str(tmp_path))  # The cache does not see the patch.
    monkeypatch.setattr(structure, "MOST_CORRELATED", 3)
    rows = simulate(latin_square, 0)
    model = reader_effects(rows, "y", ["a", "b"], outcomes={"y": "number"}).models.iloc[0]
    assert model["random"].startswith("diag(1 + a + b + a:b | reader)")
    assert model["simplified"] == "no correlations among more than 3 random effects"


def test_a_zero_variance_does_not_shrink_a_logistic_se(case):
    fit = fit_mixed(case("singular_logistic_se"), "y ~ c + (1 | s) + (1 | i)", "logistic")
    assert fit.status == "singular"
    assert fit.coefficients.loc[1, ["se", "p"]].tolist() == pytest.approx([0.3906, 0.063], abs=5e-4)


def test_the_lower_of_two_minima_is_found(case):
    fit = fit_mixed(case("local_minimum"), "y ~ x + (1 | g)")
    assert fit.deviance == pytest.approx(296.1236, abs=1e-4)
    assert (fit.variances["sd"][0], fit.status) == (0, "singular")


@pytest.mark.parametrize(
    ("name", "effect"), [("small group", "a: a2 − a1"), ("variable slope", "x, at a a2")]
)
def test_p_values_are_uniform_without_an_effect(name, effect):
    p = [CASES[name].p_values(seed, effect=0)[effect] for seed in range(60)]
    assert stats.kstest(p, "uniform").pvalue > 0.05
