"""The expected terms are those of R's `terms()`."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis import GazeError, fit_mixed
from analysis.core.formula import name_of, parse, quoted


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    reader, item = np.indices((6, 8)).reshape(2, -1)
    columns = {"reader": reader, "item": item, "a": np.where(item % 2, "on", "off"), "one": 1}
    return pd.DataFrame(columns).assign(y=rng.normal(reader), x=rng.normal(size=48), row=range(48))


@pytest.mark.parametrize(
    ("written", "terms"),
    [
        ("a*b*c", "Intercept a b c a:b a:c b:c a:b:c"),
        ("b:a + a + b", "Intercept a b b:a"),
        ("a * b - a:b", "Intercept a b"),
        ("(a + b) / c", "Intercept a b a:b:c"),
        ("a / b / c", "Intercept a a:b a:b:c"),
        ("a + b:c * d", "Intercept a d b:c b:c:d"),
        ("(a + b + c)^2", "Intercept a b c a:b a:c b:c"),
        ("a + b %in% a", "Intercept a a:b"),
        ("a * b %in% c", "Intercept a b:c a:b:c"),
        ("I(a^2) + offset(b) + I(-a/1e-3)", "Intercept I(a^2) I(-a/1e-3)"),
        ("-1 + a + a", "a"),
        ("a:a + 0 + log(a)", "a log(a)"),
        ("(1 | g) + 词.频", "Intercept 词.频"),
    ],
)
def test_terms(written, terms):
    assert [name_of(term) for term in parse(f"y ~ {written}").fixed] == terms.split()


@given(st.text(min_size=1))
def test_any_name_can_be_quoted(name):
    formula = parse(f"log({quoted(name)}) ~ 1 + (1 | {quoted(name)})")
    assert formula.response.column == formula.random[0].unit[0].column == name


def test_odd_names_give_the_plain_names_result(data):
    odd = data.rename(columns={"y": "gaze (ms)", "a": "a b)", "reader": "1|x", "x": "diag"})
    fit = fit_mixed(odd, "`gaze (ms)` ~ `a b)` * diag + (1 | `1|x`)").coefficients
    plain = fit_mixed(data, "y ~ a * x + (1 | reader)").coefficients
    assert fit["term"].tolist() == ["Intercept", "a b)[on]", "diag", "a b)[on]:diag"]
    assert fit["p"].tolist() == plain["p"].tolist()


def test_nothing_is_evaluated(data, tmp_path):
    with pytest.raises(GazeError, match=r"open\(\) is not one of"):
        fit_mixed(data, f"y ~ open('{tmp_path}/made', 'w') + (1 | reader)")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y a + (1 | reader)", "'a' where '~' should be"),
        ("y ~ a + (1 | reader", "its end where '\\)' should be"),
        ("y ~ word length + (1 | reader)", "backticks"),
        ("y ~ a + 1 | reader", "'|' where an operator"),
        ("y ~ x^2 + (1 | reader)", r"for a power, write I\(x\^2\)"),
        ("log(y, 2) ~ a + (1 | reader)", "takes one variable"),
        ("y ~ scale(x, center = 3) + (1 | reader)", "TRUE or FALSE"),
        ("y ~ poly(reader, 6) + (1 | item)", "from 1 to 5"),
        ("y ~ scale(one) + (1 | item)", "two different values"),
        ("y ~ log(poly(x, 2)) + (1 | item)", "can only be a term"),
        ("y ~ a:offset(x) + (1 | item)", "term of its own"),
        ("y ~ I(2) + (1 | item)", "needs a column"),
        ("3 ~ x + (1 | item)", "names no column"),
        ("y / reader ~ x + (1 | item)", "undefined in 8 rows.*reader is 0"),
        ("y ~ x + (1 | I(item + reader))", "must follow the bar"),
        ("y ~ (x - 1) + (1 | reader)", "outside any brackets"),
        ("y ~ a + (0 | reader)", "no effects"),
        ("y ~ " + "*".join("abcdefghijklmnopqrst"), "over 1,000 terms"),
        ("y ~ a", "needs a random term"),
        ("y ~ a + (1 | Reader)", "Did you mean 'reader'"),
        ("log(x) ~ a + (1 | reader)", r"log\(x\) is undefined in 2\d rows"),
        ("a ~ x + (1 | reader)", "must hold numbers"),
        ("y ~ log(a) + (1 | reader)", "must hold numbers"),
        ("y ~ y + (1 | reader)", "both sides"),
        ("y ~ a + (1 | one)", "one has one"),
        ("y ~ a + (1 | row)", "cannot be told from the residual"),
        ("y ~ a + (one | reader)", "one by reader is constant"),
        ("one ~ a + (1 | reader)", "too few different values"),
        ("row ~ reader + item + (1 | a)", "give row exactly"),
    ],
)
def test_a_bad_formula_is_refused_with_the_cause(data, formula, message):
    with pytest.raises(GazeError, match=message):
        fit_mixed(data, formula)
