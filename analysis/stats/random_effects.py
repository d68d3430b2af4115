"""The random effects that a design calls for, and the order in which they are given up."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import pandas as pd
from pandas.api.types import is_numeric_dtype

from analysis.checks import as_list
from analysis.stats.frames import levels
from analysis.stats.mixed import Method, MixedFit, fit_mixed, quoted

# The column of each unit that an experiment samples, and what a report calls it.
UNITS = {"participant": "reader", "item": "item", "token": "word"}
SHARE_THAT_VARIES = 0.2

Term = str | tuple[str, ...]  # A column, or the interaction of several.
Slopes = dict[str, list[Term]]  # Each unit that has an intercept, and the terms of its slopes.


@dataclass(frozen=True)
class SimplifiedModel:
    """A fit with the random effects that it ended on, and the steps that led there."""

    fit: MixedFit
    random: str  # In lme4's notation, with the units as a report calls them.
    steps: list[str]


def factorial(factors: Sequence[str]) -> list[Term]:
    """The factors and all their interactions.

    >>> factorial(["a", "b"])
    ['a', 'b', ('a', 'b')]
    """
    terms: list[Term] = list(factors)
    for size in range(2, len(factors) + 1):
        terms.extend(combinations(factors, size))
    return terms


def random_structure(rows: pd.DataFrame, terms: Sequence[Term]) -> Slopes:
    """An intercept for each unit that recurs, and a slope for each term that varies within it."""
    units = [unit for unit in UNITS if unit in rows and 1 < rows[unit].nunique() < len(rows)]
    if "item" in units and "token" in units and _each_item_is_one_word(rows):
        units.remove("token")
    return {unit: [term for term in terms if _varies_within(rows, unit, term)] for unit in units}


def confounded_unit(rows: pd.DataFrame, factors: Sequence[str]) -> str | None:
    """The unit, if any, of which each condition has just one, so that the two are confounded."""
    for unit in ("participant", "item"):
        if unit not in rows:
            continue
        between = [name for name in factors if rows.groupby(unit)[name].nunique().max() == 1]
        if between and rows[unit].nunique() == len(rows.drop_duplicates(between)):
            return UNITS[unit]
    return None


def fit_simplifying(
    rows: pd.DataFrame,
    fixed: Sequence[Term],
    random: Slopes,
    method: Method,
    factors: Sequence[str],
    correlated: bool,
) -> SimplifiedModel:
    """Fit `y`, and simplify the random effects while the fit is singular or unconverged.

    First the correlations go, and then slopes without variance. A slope that has variance is never
    dropped, and nor is an intercept; the fit's status then says what is wrong.
    """
    steps = []
    while True:
        terms = ["1", *map(_in_formula, fixed)]
        terms += [_random_term(unit, slopes, correlated) for unit, slopes in random.items()]
        fit = fit_mixed(rows, f"y ~ {' + '.join(terms)}", method, sum_coded=factors)
        if fit.converged and not fit.singular:
            break
        if correlated and any(random.values()):
            correlated = False
            steps.append("correlations dropped")
            continue
        flat_slopes = _slopes_without_variance(rows, fit, random)
        if not flat_slopes:
            break
        random = {
            unit: [term for term in terms if (unit, term) not in flat_slopes]
            for unit, terms in random.items()
        }
        steps += [f"{_term_name(term)} by {UNITS[unit]} dropped" for unit, term in flat_slopes]
    reported = [_random_term(UNITS[unit], slopes, correlated) for unit, slopes in random.items()]
    return SimplifiedModel(fit, " + ".join(reported), steps)


def coefficients_of(rows: pd.DataFrame, term: Term) -> dict[str, list[str]]:
    """The name of each of a term's coefficients, and the contrast or number of each of its parts.

    >>> coefficients_of(pd.DataFrame({"a": ["old", "new"], "x": [1, 2]}), ("a", "x"))
    {'a[old]:x': ['a: old − new', 'x']}
    """
    parts = []
    for name in as_list(term):
        if is_numeric_dtype(rows[name]):
            parts.append({name: name})
        else:
            first, *others = levels(rows[name])
            parts.append({f"{name}[{level}]": f"{name}: {level} − {first}" for level in others})
    return {
        ":".join(names): [part[name] for part, name in zip(parts, names, strict=True)]
        for names in product(*parts)
    }


def _in_formula(term: Term) -> str:
    return ":".join(map(quoted, as_list(term)))


def _random_term(unit: str, slopes: list[Term], correlated: bool) -> str:
    """Without correlations it is `diag`, since `||` leaves those between a factor's columns."""
    term = f"({' + '.join(['1', *map(_in_formula, slopes)])} | {unit})"
    return term if correlated or not slopes else f"diag{term}"


def _term_name(term: Term) -> str:
    return " × ".join(as_list(term))


def _each_item_is_one_word(rows: pd.DataFrame) -> bool:
    pairs = rows.drop_duplicates(["item", "token"])
    return pairs["item"].is_unique and pairs["token"].is_unique


def _varies_within(rows: pd.DataFrame, unit: str, term: Term) -> bool:
    columns = as_list(term)
    cells = rows.drop_duplicates([unit, *columns]).groupby(unit)
    each_factor_varies = (cells[columns].nunique() > 1).all(axis="columns")
    is_crossed = cells.size() >= 2 ** len(columns)
    share_that_varies = (each_factor_varies & is_crossed).mean()
    # With a single row in each of a unit's cells, its slope would be the residual over again.
    has_repeats = cells.size().sum() < len(rows)
    return share_that_varies >= SHARE_THAT_VARIES and has_repeats


def _slopes_without_variance(
    rows: pd.DataFrame, fit: MixedFit, random: Slopes
) -> list[tuple[str, Term]]:
    sds = fit.variances.set_index(["unit", "term"])["sd"]
    return [
        (unit, term)
        for unit, terms in random.items()
        for term in terms
        if all(sds[unit, name] == 0 for name in coefficients_of(rows, term))
    ]
