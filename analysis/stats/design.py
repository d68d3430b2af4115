"""The random effects that a design calls for, and the order in which they are given up."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from analysis.stats.frames import Term, as_list, model_matrix
from analysis.stats.mixed import Method, MixedFit, fit_mixed

UNITS = {"participant": "reader", "item": "item", "token": "word"}
SHARE_THAT_VARIES = 0.2
NO_VARIANCE = 1e-3  # An SD this small, in units of the residual SD, is zero.

Structure = dict[str, list[Term]]


@dataclass(frozen=True)
class Model:
    """A fit with the random effects that it ended on, and the steps that led there."""

    fit: MixedFit
    random: Structure
    correlated: bool
    steps: list[str]

    def describe(self) -> str:
        """In lme4's notation."""
        parts = []
        for unit, slopes in self.random.items():
            bar = "|" if self.correlated or not slopes else "||"
            parts.append(f"({' + '.join(['1', *map(term_name, slopes)])} {bar} {UNITS[unit]})")
        return " + ".join(parts)


def term_name(term: Term) -> str:
    return " × ".join(as_list(term))


def factorial(factors: Sequence[str]) -> list[Term]:
    """
    >>> factorial(["a", "b"])
    ['a', 'b', ('a', 'b')]
    """
    return [
        *factors,
        *(term for size in range(2, len(factors) + 1) for term in combinations(factors, size)),
    ]


def random_structure(rows: pd.DataFrame, terms: Sequence[Term]) -> Structure:
    """An intercept for each unit that is sampled more than once, and a slope for each term that varies within it."""
    sizes = {unit: rows[unit].nunique() for unit in UNITS}
    if sizes["token"] == sizes["item"]:
        del sizes["token"]
    sampled = [unit for unit, size in sizes.items() if 1 < size < len(rows)]
    return {unit: [term for term in terms if _varies_within(rows, unit, term)] for unit in sampled}


def confounded_unit(rows: pd.DataFrame, factors: Sequence[str]) -> str | None:
    """The unit, if any, of which each level of the factors has just one, so that the two cannot be told apart."""
    for unit in ("participant", "item"):
        between = [name for name in factors if rows.groupby(unit)[name].nunique().max() == 1]
        if between and rows[unit].nunique() == len(rows.drop_duplicates(between)):
            return UNITS[unit]
    return None


def fit_simplifying(
    rows: pd.DataFrame,
    fixed: Sequence[Term],
    random: Structure,
    method: Method,
    factors: Sequence[str],
    correlated: bool,
) -> Model:
    """Fit `y`. While the fit is singular or unconverged, drop first the correlations, then slopes without variance.

    A slope that has variance is never dropped, and nor is an intercept; the fit's status then says what is wrong.
    """
    steps = []
    while True:
        fit = fit_mixed(rows, "y", fixed, random, method, factors, correlated)
        if fit.converged and not fit.singular:
            break
        if correlated and any(random.values()):
            correlated = False
            steps.append("correlations dropped")
        elif flat := _slopes_without_variance(rows, fit, random):
            random = {
                unit: [term for term in terms if (unit, term) not in flat]
                for unit, terms in random.items()
            }
            steps += [f"{term_name(term)} by {UNITS[unit]} dropped" for unit, term in flat]
        else:
            break
    return Model(fit, random, correlated, steps)


def _varies_within(rows: pd.DataFrame, unit: str, term: Term) -> bool:
    columns = as_list(term)
    cells = rows.drop_duplicates([unit, *columns]).groupby(unit)
    varies = (cells[columns].nunique() > 1).all(axis="columns") & (
        cells.size() >= 2 ** len(columns)
    )
    # With a single row in each of a unit's cells, its slope would be the residual over again.
    return varies.mean() >= SHARE_THAT_VARIES and cells.size().sum() < len(rows)


def _slopes_without_variance(
    rows: pd.DataFrame, fit: MixedFit, random: Structure
) -> list[tuple[str, Term]]:
    zero = NO_VARIANCE * fit.sds.get("residual", 1)
    return [
        (unit, term)
        for unit, terms in random.items()
        for term in terms
        if all(
            fit.sds[f"{unit}: {column}"] < zero for column in model_matrix(rows, [term]).columns[1:]
        )
    ]
