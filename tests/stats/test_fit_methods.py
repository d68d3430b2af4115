"""What an lme4 user reaches for, against lme4 2.0.6 and emmeans (reference/lme4_user.R)."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from analysis import GazeError, fit_mixed, reader_effects

MODELS = {
    "scaled": ("gappy ~ a * scale(x) + scale(trial, scale = FALSE) + (a | reader) + (1 | item)",),
    "curved": (
        "log(rt + 1) ~ poly(x, 3) + factor(block) + I(x * trial / 1000) + offset(trial / 100)"
        " + (trial || reader)",
    ),
    "nested": ("log(rt) ~ sound + (1 | reader) + (1 | reader:sound) + (1 | text / line)", "ml"),
    "binary": ("skipped ~ sound + offset(x / 1000) + (a | reader) + (1 | item)", "logistic"),
}
NEW = pd.DataFrame(
    [
        [3, 1, "high", 100, 2, 1, 0, 3, "noise"],
        [24, 2, "high", 500, 6, 2, 4, 0, "none"],
        [7, 20, "high", 1200, 1, 3, 2, 1, "tone"],
    ],
    columns=["reader", "item", "a", "x", "block", "trial", "text", "line", "sound"],
)
CROSSED = "(1 | reader) + (1 | item)"


@pytest.fixture
def data(reference):
    levels = {"a": ["low", "high"], "sound": ["none", "tone", "noise"]}
    return reference("mixed_data").astype(
        {n: pd.CategoricalDtype(its) for n, its in levels.items()}
    )


@pytest.fixture
def agrees(reference):
    values = reference("lme4_user").groupby("name")["value"]

    def check(ours, name, rtol=2e-4, atol=2e-6):
        assert_allclose(np.ravel(ours, order="F"), values.get_group(name), rtol, atol)

    return check


@pytest.mark.parametrize(
    ("formula", "criterion"),
    [
        ("gaze ~ scale(x) + (1|s)", 3061.7628),
        ("gaze ~ x + I(x^2) + (1|s)", 3056.9060),
        ("gaze ~ poly(x, 2) + (1|s)", 3045.0994),
        ("gaze ~ poly(x, 2, raw = TRUE) + (1|s)", 3056.9060),
        ("gaze ~ factor(n) + (1|s)", 3052.1076),
        ("log(gaze + 1) ~ x + (1|s)", 205.5941),
        ("-1000/gaze ~ x + (1|s)", 1000.7343),
        ("gaze ~ x + offset(z) + (1|s)", 3062.4017),
        ("gaze ~ a + b %in% a + (1|s)", 3041.8336),
        ("gaze ~ 0 + (1|s)", 3125.6777),
        ("gaze ~ a + (x|s) + (z|s)", 3055.3322),  # By default, lme4 stops at 3055.3381.
    ],
)
def test_the_criterion_is_that_of_lme4(case, formula, criterion):
    fit = fit_mixed(case("refused_formulas"), formula)
    assert fit.deviance == pytest.approx(criterion, abs=1e-3)
    assert "residual" in repr(fit)


@pytest.mark.parametrize("name", MODELS)
def test_a_fit_gives_what_lme4_gives(data, agrees, name):
    fit = fit_mixed(data, *MODELS[name])
    agrees(fit.coefficients["estimate"], f"{name} estimates")
    agrees(fit.covariance, f"{name} covariance", rtol=2e-3)
    agrees([fit.aic, fit.bic], f"{name} criteria", rtol=1e-7)
    agrees(fit.random_effects.query("unit == 'reader'")["estimate"], f"{name} readers", atol=2e-5)
    agrees(fit.predict(NEW), f"{name} predictions")
    agrees(fit.predict(NEW.drop(columns="reader"), random=False), f"{name} typical")
    is_logistic = fit.method == "logistic"
    assert_allclose(fit.predict(data, back_transform=is_logistic)[fit.fitted.index], fit.fitted)


def test_a_polynomial_is_tested_as_one_term(data, agrees):
    agrees(fit_mixed(data, *MODELS["curved"]).f_tests()["f"], "curved f")


def test_differences_are_corrected_and_transformed_back_as_in_emmeans(data, agrees):
    fit = fit_mixed(data, "log(rt) ~ sound * a + (1 | reader) + (1 | reader:sound) + (1 | item)")
    for method in ("tukey", "holm"):
        agrees(fit.differences("sound", "a", adjust=method)["p_adjusted"], method, rtol=1e-3)
    means = fit.means(["a", "sound"], back_transform=True)
    agrees(means[["estimate", "se", "low", "high"]], "ms means")
    gaps = fit.differences("sound", "a", back_transform=True)
    agrees(gaps[["ratio", "ratio_low", "ratio_high"]], "ms ratios")
    # After `regrid`, emmeans takes the df of the means, and we take those of their difference.
    agrees(gaps.filter(like="difference"), "ms differences", atol=0.3)

    fit = fit_mixed(data, *MODELS["binary"])
    agrees(fit.means("sound", back_transform=True)["estimate"], "binary means")
    gaps = fit.differences("sound", back_transform=True)
    agrees(gaps.filter(like="difference"), "binary differences", atol=1e-4)


@pytest.mark.parametrize(
    ("response", "back"),
    [
        ("-1000/rt", lambda y: -1000 / y),
        ("1000/rt", lambda y: 1000 / y),
        ("log10(rt - 20)", lambda y: 10**y + 20),
        ("(rt^0.5 - 1) / 0.5", lambda y: (y / 2 + 1) ** 2),
    ],
)
def test_any_response_of_one_column_is_transformed_back(data, response, back):
    fit = fit_mixed(data, f"{response} ~ a + {CROSSED}")
    means = fit.means("a", back_transform=True)
    assert_allclose(means["estimate"], back(fit.means("a")["estimate"]))
    assert ((means["low"] < means["estimate"]) & (means["estimate"] < means["high"])).all()


def test_yes_and_no_are_one_and_zero(data):
    answers = data.assign(skipped=data["skipped"].map({1: "Yes", 0: "no "}))
    formula = f"skipped ~ a + {CROSSED}"
    in_words, in_numbers = (fit_mixed(rows, formula, "logistic") for rows in (answers, data))
    pd.testing.assert_frame_equal(in_words.coefficients, in_numbers.coefficients)


def test_simulated_responses_have_the_models_mean_and_covariance(data):
    fit = fit_mixed(data, "gappy ~ A + (A | reader)")
    simulated = fit.simulate(20_000, seed=3)
    rows = data.loc[simulated.index].query("reader <= 2").head(8)
    z = np.column_stack([np.ones(8), rows["A"]])
    sd, correlation = fit.variances["sd"].to_numpy(), fit.correlations["correlation"].item()
    by_reader = np.outer(sd[:2], sd[:2]) * [[1, correlation], [correlation, 1]]
    is_same_reader = np.equal.outer(*[rows["reader"].to_numpy()] * 2)
    expected = is_same_reader * (z @ by_reader @ z.T) + sd[2] ** 2 * np.eye(8)
    assert_allclose(np.cov(simulated.loc[rows.index]), expected, atol=0.005)
    assert_allclose(
        simulated.loc[rows.index].mean(axis=1), z @ fit.coefficients["estimate"], atol=0.01
    )
    assert fit.simulate(2, seed=3).equals(simulated[[0, 1]])


@pytest.mark.parametrize(("response", "method"), [("gappy", "reml"), ("skipped", "logistic")])
def test_a_refit_equals_a_new_fit(data, response, method):
    formula = f"{response} ~ a + (a | reader) + (1 | item)"
    fit = fit_mixed(data, formula, method)
    simulated = fit.simulate()[0]
    new = fit_mixed(data.assign(**{response: simulated}), formula, method)
    for given in (simulated, simulated.to_numpy(), simulated.iloc[::-1]):
        pd.testing.assert_frame_equal(fit.refit(given).coefficients, new.coefficients)


def test_bootstrap_limits_are_those_of_confint(data, agrees):
    limits = fit_mixed(data, f"y ~ a + {CROSSED}").bootstrap(1500)
    assert limits["unit"].tolist() == ["fixed", "fixed", "reader", "item", "residual"]
    agrees(limits[["low", "high"]], "bootstrap", rtol=0, atol=0.012)


def test_an_experiments_formula_may_have_functions(data):
    settings = {"participant": "reader", "outcomes": {"y": "number"}, "random": CROSSED}
    effects = reader_effects(data, "y", fixed="scale(x) + I(trial^2) + factor(A)", **settings)
    fit = fit_mixed(data, f"y ~ scale(x) + I(trial^2) + factor(A) + {CROSSED}")
    assert_allclose(effects.tested()["estimate"], fit.coefficients["estimate"][1:], rtol=1e-5)
    with pytest.raises(GazeError, match=r"I\(x\^2\)"):
        reader_effects(data, "y", fixed="poly(x, 2)", **settings)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: fit.predict(NEW.assign(reader=99)), "reader 99.*random=False"),
        (lambda fit: fit.predict(NEW.assign(a="medium")), "no level 'medium'"),
        (lambda fit: fit.predict(NEW.drop(columns="a")), "no column 'a'"),
        (lambda fit: fit.predict(NEW, random="readers"), "Did you mean 'reader'"),
        (lambda fit: fit.refit([1, 2, 3]), "each of the 480 fitted rows"),
        (lambda fit: fit.refit(fit.fitted.shift()), "not be empty"),
        (lambda fit: fit.simulate(10**9), "from 1 to 100,000"),
        (lambda fit: fit.simulate(seed=-1), "`seed` is -1"),
        (lambda fit: fit.bootstrap(3), "from 20 to"),
        (lambda fit: fit.differences("a", adjust="tuckey"), "Did you mean 'tukey'"),
        (lambda fit: fit.means("a", back_transform=True), "several columns"),
    ],
)
def test_a_bad_argument_is_refused_with_the_cause(data, call, message):
    with pytest.raises(GazeError, match=message):
        call(fit_mixed(data, f"rt / trial ~ a + {CROSSED}"))
