"""Against lmerTest 3.2.1 and emmeans (reference/mixed.R), statsmodels, and plain algebra."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal
from statsmodels.formula.api import mixedlm

from analysis import GazeError, fit_mixed, reader_effects
from analysis.core import log as progress
from analysis.core.formula import parse
from analysis.core.mixed import products, search
from analysis.core.mixed import units as nesting
from analysis.core.mixed.criteria import LinearModel, LogisticModel
from analysis.core.mixed.design import make_design

MODELS = pd.read_csv(Path(__file__).parents[1] / "reference/mixed_models.csv", index_col="model")
LEVELS = {
    "a": ["low", "high"],
    "b": ["old", "new"],
    "pos": ["VERB", "ADJ", "NOUN"],
    "sound": ["none", "tone", "noise"],
}
CROSSED = "(1 | reader) + (1 | item)"


@pytest.fixture
def data(reference):
    dtypes = {name: pd.CategoricalDtype(levels) for name, levels in LEVELS.items()}
    return reference("mixed_data").astype(dtypes)


def fitted(data, name):
    return fit_mixed(data, MODELS.loc[name, "formula"], MODELS.loc[name, "method"])


def as_in_r(terms):
    return terms.str.replace(r"[][]", "", regex=True).replace("Intercept", "(Intercept)").tolist()


def assert_close(ours, theirs, **tolerances):
    for column, tolerance in tolerances.items():
        np.testing.assert_allclose(ours[column], theirs[column], rtol=tolerance, atol=1e-6)


@pytest.mark.parametrize("name", MODELS.index)
def test_agrees_with_lmertest(data, reference, name):
    model = MODELS.loc[name]
    theirs = reference("mixed_coefficients").query("model == @name")
    fit = fitted(data, name)
    assert as_in_r(fit.coefficients["term"]) == theirs["term"].tolist()
    assert_close(fit.coefficients, theirs, estimate=1e-5, se=1e-4, df=1e-3, p=1e-2)
    assert fit.deviance == pytest.approx(model["deviance"], abs=1e-5)
    assert (fit.n, fit.left_out) == (model["n"], len(data) - model["n"])
    assert fit.parameters == model["parameters"]
    if name == "factor_bars":  # It has a parameter to spare, so chance decides where that ends.
        assert "not identified: the variances by reader" in fit.status
    else:
        assert fit.status == ("singular" if model["singular"] else "ok")


def test_sds_and_correlations(data, reference):
    for name, theirs in reference("mixed_variances").groupby("model"):
        fit = fitted(data, name)
        sds = theirs[theirs["other"].isna()]
        correlations = theirs[theirs["other"].notna()]
        assert fit.variances["unit"].tolist() == sds["unit"].str.lower().str.rstrip(".1").tolist()
        np.testing.assert_allclose(fit.variances["sd"], sds["value"], atol=1e-4)
        np.testing.assert_allclose(
            fit.correlations["correlation"], correlations["value"], atol=1e-3
        )


@pytest.mark.parametrize("sum_coded", [[], ["a", "sound"]])
def test_f_tests_whatever_the_coding(data, reference, sum_coded):
    for name, theirs in reference("mixed_f_tests").groupby("model"):
        ours = fit_mixed(data, MODELS.loc[name, "formula"], sum_coded=sum_coded).f_tests()
        assert ours["term"].tolist() == theirs["term"].tolist()
        assert_close(ours, theirs, f=1e-4, df1=0, df2=1e-3, p=1e-2)


def test_a_factor_is_averaged_over_one_that_is_nested_in_it(data):
    nested = fit_mixed(data, f"log(uneven) ~ sound / a + {CROSSED}").f_tests()
    crossed = fit_mixed(data, f"log(uneven) ~ sound * a + {CROSSED}").f_tests()
    assert_close(nested[:1], crossed[:1], f=1e-5, df2=1e-3)


def test_marginal_means_and_their_differences(data, reference):
    ours = {
        "means": fitted(data, "unbalanced").means("sound"),
        "means_at": fitted(data, "one_unit").means("a", at={"trial": [2, 10]}),
        "means_of_a_log": fitted(data, "one_unit").means("a"),
        "means_of_numbers": fitted(data, "interaction").means("A"),
        "differences": fitted(data, "unbalanced").differences("sound", by="a"),
        "logistic_means": fitted(data, "logistic").means("pos"),
    }
    for question, theirs in reference("mixed_means").groupby("question"):
        assert_close(ours[question], theirs, estimate=1e-5, se=1e-4, df=1e-3)
    last = ours["differences"].iloc[-1]
    assert last[["a", "level", "against"]].tolist() == ["high", "noise", "tone"]


def test_a_contrast_is_a_coefficient_of_another_coding(data):
    formula = "log(uneven) ~ sound + (sound | reader) + (1 | item)"
    fit = fit_mixed(data, formula)
    contrast = {"noise − tone": {"sound[noise]": 1, "sound[tone]": -1}}
    from_tone = data["sound"].cat.reorder_categories(["tone", "noise", "none"])
    other = fit_mixed(data.assign(sound=from_tone), formula).coefficients.iloc[[1]]
    assert_close(fit.contrasts(contrast), other, estimate=1e-5, se=1e-4, df=1e-3)

    all_pairs = contrast | {"tone": {"sound[tone]": 1}, "noise": {"sound[noise]": 1}}
    assert_close(fit.f_test(all_pairs), fit.f_tests(), f=1e-6, df1=0)


def test_likelihood_ratios(data, reference):
    for theirs in reference("mixed_ratios").to_dict("records"):
        larger = fitted(data, theirs["model"])
        smaller = fit_mixed(data, theirs["smaller"], larger.method)
        assert_close(larger.likelihood_ratio(smaller), theirs, chi2=1e-4, df=0, p=1e-4)


@pytest.mark.parametrize(
    ("smaller", "message"),
    [
        (f"gappy ~ a + {CROSSED}", "same rows"),
        (f"y ~ b + {CROSSED}", "all the terms"),
        ("y ~ a + (1 | block)", "all the terms"),
        (f"y ~ a + pos + x + b + {CROSSED}", "all the terms"),
    ],
)
def test_models_that_are_not_nested_are_not_compared(data, smaller, message):
    with pytest.raises(GazeError, match=message):
        fitted(data, "intercepts").likelihood_ratio(fit_mixed(data, smaller))


def test_one_unit_agrees_with_statsmodels(data):
    theirs = mixedlm("y ~ a", data, groups="reader").fit()
    ours = fit_mixed(data.sample(frac=1, random_state=0), "y ~ a + (1 | reader)")
    np.testing.assert_allclose(ours.coefficients["estimate"], theirs.fe_params, atol=1e-6)
    np.testing.assert_allclose(ours.coefficients["se"], theirs.bse_fe, rtol=1e-3)
    np.testing.assert_allclose(ours.fitted.sort_index(), theirs.fittedvalues, atol=1e-3)


def test_the_deviance_is_that_of_a_multivariate_normal(data):
    fit = fit_mixed(data, f"y ~ A + {CROSSED}", "ml")
    reader, item, residual = fit.variances["variance"]
    covariance = residual * np.eye(len(data))
    for unit, variance in {"reader": reader, "item": item}.items():
        covariance += variance * np.equal.outer(*[data[unit].to_numpy()] * 2)
    intercept, slope = fit.coefficients["estimate"]
    density = multivariate_normal(intercept + slope * data["A"], covariance).logpdf(data["y"])
    assert fit.deviance == pytest.approx(-2 * density)


@pytest.mark.parametrize("method", ["reml", "ml", "logistic"])
@pytest.mark.parametrize("panel_height", [10, 512])
def test_the_gradient_equals_differences(data, monkeypatch, method, panel_height):
    monkeypatch.setattr(products, "PANEL_HEIGHT", panel_height)
    formula = "skipped ~ a + x + (a + x | reader) + (A || item) + (1 | text) + (b | block)"
    design = make_design(data.sample(300, random_state=0), parse(formula), [])
    model = LogisticModel(design) if method == "logistic" else LinearModel(design, method == "reml")
    x = model.start + np.random.default_rng(0).normal(size=len(model.start))

    def criterion(x):
        return model.at(x).criterion

    central = (approx_fprime(x, criterion, 1e-4) + approx_fprime(x, criterion, -1e-4)) / 2
    np.testing.assert_allclose(model.at(x).gradient, central, atol=1e-6)


@pytest.mark.parametrize("name", ["nested_units", "logistic_slope"])
def test_panels_change_nothing(data, monkeypatch, name):
    monkeypatch.setattr(products, "PANEL_HEIGHT", 7)
    assert fitted(data, name).deviance == pytest.approx(MODELS.loc[name, "deviance"], abs=1e-5)


@pytest.mark.parametrize(("response", "method"), [("y", "reml"), ("skipped", "logistic")])
def test_joining_nested_units_changes_nothing(data, monkeypatch, response, method):
    formula = f"{response} ~ sound + (x | reader) + (1 | reader:sound) + (1 | item)"
    fits = []
    for cost, units in [(0, 2), (1e9, 3)]:
        monkeypatch.setattr(nesting, "COST_OF_A_ROW", cost)
        assert len(nesting.arranged(make_design(data, parse(formula), []).units)) == units
        fits.append(fit_mixed(data, formula, method))
    assert_close(*(fit.coefficients for fit in fits), estimate=1e-4, se=1e-4, df=1e-3)
    np.testing.assert_allclose(*(fit.variances["sd"] for fit in fits), atol=1e-4)


def test_a_search_that_starts_at_zero_does_not_stay_there(data):
    model = LinearModel(make_design(data, parse(MODELS.loc["slopes", "formula"]), []), reml=True)
    zero = np.zeros_like(model.start)
    assert not model.at(zero).gradient.any()
    minimum = search.minimise(model.at, zero)
    assert minimum.point.criterion == pytest.approx(MODELS.loc["slopes", "deviance"], abs=1e-5)


def test_the_units_of_a_column_change_no_test(data):
    formula = "y ~ a + x + (x | reader) + (1 | item)"
    plain = fit_mixed(data, formula).coefficients[1:]
    moved = data.assign(y=1e6 + 1e3 * data["y"], x=1e9 + 1e4 * data["x"])
    assert_close(fit_mixed(moved, formula).coefficients[1:], plain, t=1e-4, df=1e-3)


@pytest.mark.parametrize("random", ["diag(b + a:b | item)", "(a:b | item)", "(a * b || item)"])
def test_a_sum_coded_slope_is_that_of_its_numbers(data, random):
    formula = f"y ~ a * b + (1 | reader) + {random}"
    factors = fit_mixed(data, formula, sum_coded=["a", "b"])
    numbers = fit_mixed(data.assign(a=data["A"], b=data["B"]), formula)
    assert_close(factors.coefficients, numbers.coefficients, estimate=1e-6, se=1e-6)


def test_a_slope_of_what_is_constant_within_the_unit_is_reported(data):
    fit = fit_mixed(data.assign(group=data["reader"] % 2), "y ~ group + (group | reader)")
    assert fit.unidentified == ["reader"]


@pytest.mark.parametrize(
    "changed",
    [
        lambda data: data.convert_dtypes(dtype_backend="pyarrow"),
        lambda data: data.convert_dtypes(),
        lambda data: data.astype(object),
        lambda data: data.set_index("reader", drop=False),
    ],
)
def test_any_kind_of_frame_gives_the_same_fit(data, changed):
    data = data.astype({"a": str, "skipped": bool}).assign(b=data["b"] == "new")
    model = ("skipped ~ a + b + gappy + (1 | reader)", "logistic")
    assert fit_mixed(changed(data), *model).deviance == pytest.approx(
        fit_mixed(data, *model).deviance
    )


def test_ids_of_two_types_are_refused(data):
    ids = [*data["reader"][:100], *data["reader"][100:].astype(str)]
    with pytest.raises(GazeError, match="mixes numbers and text"):
        fit_mixed(data.assign(reader=ids), "y ~ a + (1 | reader)")


def test_a_collinear_column_is_reported(data):
    fit = fit_mixed(data.assign(twice=2 * data["x"]), f"y ~ x + twice + {CROSSED}")
    assert fit.status == "dropped as collinear: twice"


def test_an_empty_cell_has_no_mean_and_no_main_effect(data):
    fit = fit_mixed(data.query("a == 'low' or b == 'old'"), f"y ~ a * b + pos + {CROSSED}")
    assert fit.means(["a", "b"])["estimate"].isna().tolist() == [False, False, False, True]
    assert fit.f_tests().dropna()["term"].tolist() == ["pos"]


def test_an_outcome_that_never_happens_in_one_condition_is_reported(data):
    data.loc[data["pos"] == "ADJ", "skipped"] = 0
    fit = fitted(data, "logistic")
    without = fitted(data.query("pos != 'ADJ'"), "logistic")
    assert "separated" in fit.status
    assert fit.coefficients["p"][2] > 0.9
    assert_close(fit.coefficients.drop(2), without.coefficients, estimate=1e-3, se=1e-3)


def test_a_dozen_events_with_many_slopes_give_no_precise_null():
    rows = pd.DataFrame(product(range(28), range(24)), columns=["participant", "item"])
    cell = (rows["participant"] + rows["item"]) % 4
    rows = rows.assign(a=cell % 2 - 0.5, b=cell // 2 - 0.5, skipped=0)
    rows.loc[rows.groupby(cell).sample(3, random_state=0).index, "skipped"] = 1
    random = "(a * b || participant) + (a * b || item)"

    fit = fit_mixed(rows, f"skipped ~ a * b + {random}", "logistic")
    assert fit.coefficients["estimate"][0] < -15  # The events' own log odds are −4.
    assert "diverged" in fit.status
    assert "diverged" not in fit_mixed(rows, "skipped ~ a * b + (1 | item)", "logistic").status

    results = reader_effects(rows, "skipped", factors=["a", "b"], random=random)
    assert results.models["status"].item().startswith("not fitted: its random effects became")
    assert results.effects.empty


def test_an_unconverged_fit_is_reported(data, monkeypatch):
    monkeypatch.setitem(search.LBFGS, "maxfun", 1)
    assert "not converged" in fitted(data, "slopes").status


def test_a_long_fit_shows_progress(data, monkeypatch, capsys):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    fitted(data, "slopes")
    assert "steps of a mixed model: 2 so far" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("y ~ x + (x | reader) + (x | item)", "item has 150,000 × 2"),
        ("y ~ label + (1 | reader)", "label has 150,000 levels"),
    ],
)
def test_a_model_beyond_memory_is_refused(formula, advice):
    rng = np.random.default_rng(0)
    row = np.arange(450_000)
    data = pd.DataFrame({"reader": row // 3, "item": row % 150_000})
    data = data.assign(x=rng.normal(size=len(row)), y=rng.normal(size=len(row)))
    with pytest.raises(GazeError, match=advice):
        fit_mixed(data.assign(label=data["item"].astype("category")), formula)
