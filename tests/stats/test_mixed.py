"""Against lmerTest 3.2.1 (reference/mixed.R) and statsmodels."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import mixedlm

from analysis.errors import GazeError
from analysis.stats import mixed
from analysis.stats.mixed import fit_mixed, likelihood_ratio

CROSSED = {"reader": [], "item": []}
SLOPES = {"reader": ["a"], "item": ["a"]}
MODELS = {
    "intercepts": ("y", ["a", "pos", "x"], CROSSED, "reml"),
    "slopes": ("y", ["a"], SLOPES, "reml", ["a"]),
    "uncorrelated": ("y", ["a"], SLOPES, "reml", ["a"], False),
    "interaction": ("y", ["a", "b", ("a", "b")], {"reader": ["a"], "item": []}, "reml", ["a", "b"]),
    "singular": ("flat", ["a"], {"reader": [], "block": []}, "reml"),
    "missing": ("gappy", ["a", "x"], CROSSED, "reml"),
    "ml": ("y", ["a", "b"], CROSSED, "ml"),
    "ml_without_b": ("y", ["a"], CROSSED, "ml"),
    "logistic": ("skipped", ["a", "pos"], CROSSED, "logistic"),
}


@pytest.fixture
def data(reference):
    order = {"a": ["low", "high"], "b": ["old", "new"], "pos": ["VERB", "ADJ", "NOUN"]}
    dtypes = {name: pd.CategoricalDtype(levels) for name, levels in order.items()}
    return reference("mixed_data").astype(dtypes)


@pytest.mark.parametrize("name", MODELS)
def test_agrees_with_lmertest(data, reference, name):
    theirs = reference("mixed_fits").query("model == @name")
    fit = fit_mixed(data, *MODELS[name])
    ours = fit.coefficients
    is_logistic = name == "logistic"
    tolerance = 1e-3 if is_logistic else 1e-5
    np.testing.assert_allclose(ours["estimate"], theirs["estimate"], atol=tolerance)
    np.testing.assert_allclose(ours["se"], theirs["se"], rtol=0.01 if is_logistic else 1e-3)
    np.testing.assert_allclose(ours["df"], theirs["df"], rtol=0.01)
    np.testing.assert_allclose(ours["low"], theirs["low"], atol=2e-3 if is_logistic else 1e-4)
    np.testing.assert_allclose(ours["p"], theirs["p"], atol=5e-3 if is_logistic else 1e-4)
    first = theirs.iloc[0]
    assert fit.n == first["n"]
    assert fit.status == ("singular" if first["singular"] else "ok")
    assert fit.deviance == pytest.approx(first["deviance"], abs=1e-2 if is_logistic else 1e-4)
    assert fit.sds["reader"] == pytest.approx(first["sd_reader"], abs=1e-3)


def test_likelihood_ratio(data, reference):
    smaller = fit_mixed(data, *MODELS["ml_without_b"])
    larger = fit_mixed(data, *MODELS["ml"])
    test = likelihood_ratio(smaller, larger)
    assert test["df"] == 1
    assert test["p"] == pytest.approx(reference("mixed_fits")["lrt_p"][0], rel=1e-3)
    with pytest.raises(GazeError, match="maximum likelihood"):
        likelihood_ratio(fit_mixed(data, "y", [], CROSSED), fit_mixed(data, "y", ["a"], CROSSED))


def test_one_factor_agrees_with_statsmodels(data):
    theirs = mixedlm("y ~ a", data, groups="reader").fit()
    ours = fit_mixed(data, "y", ["a"], {"reader": []})
    np.testing.assert_allclose(ours.coefficients["estimate"], theirs.fe_params, atol=1e-6)
    np.testing.assert_allclose(ours.coefficients["se"], theirs.bse_fe, rtol=1e-3)


def test_terms_carry_their_levels_whatever_the_column_is_called(data):
    renamed = data.rename(columns={"pos": "a b)", "reader": "1|x"})
    fit = fit_mixed(renamed, "y", ["a b)"], {"1|x": []})
    assert fit.coefficients["term"].tolist() == ["Intercept", "a b)[ADJ]", "a b)[NOUN]"]


def test_a_collinear_column_is_reported(data):
    fit = fit_mixed(data.assign(twice=2 * data["x"]), "y", ["x", "twice"], CROSSED)
    assert fit.status == "dropped as collinear: twice"


def test_an_unconverged_fit_is_reported(data, monkeypatch):
    two_steps = mixed.mixedlm.LmerControl(optimizer="Nelder-Mead", maxiter=2)
    monkeypatch.setattr(mixed.mixedlm, "lmer", partial(mixed.mixedlm.lmer, control=two_steps))
    assert "not converged" in fit_mixed(data, *MODELS["slopes"]).status
