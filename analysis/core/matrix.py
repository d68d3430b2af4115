"""The model matrix of every linear and mixed model, coded by R's rules."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from analysis.core.errors import GazeError
from analysis.core.formula import FUNCTIONS, INTERCEPT, Term, Variable, variables_of
from analysis.core.frames import Columns, as_list, require_numbers

# The share of each row that belongs to each level of a factor. It is 0 or 1 in the data, and equal
# for all levels in a mean over the factor.
Shares = dict[Any, np.ndarray]
Values = Mapping[Variable, np.ndarray | Shares]
NamedColumns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Predictors:
    """The values of some variables in so many rows.

    In a random term, a sum-coded factor is its centred columns whatever stands beside it. Dropping
    one slope then leaves the others as they were.
    """

    values: Values
    rows: int
    is_random: bool = False

    def by_term(
        self, terms: Sequence[Term], sum_coded: Collection[str]
    ) -> dict[Term, NamedColumns]:
        """Each term's columns: `Intercept`, `x`, `a[level]`, and products such as `a[level]:x`."""
        in_full = _factors_in_full(self.values, terms)
        by_term = {}
        for term in terms:
            products: NamedColumns = {"": np.ones(self.rows)}
            for variable in term:
                is_centred = variable.column in sum_coded
                is_full = (term, variable) in in_full and not (is_centred and self.is_random)
                coded = _coded(variable, self.values[variable], is_full, is_centred)
                products = {
                    f"{earlier}:{name}" if earlier else name: product * column
                    for name, column in coded.items()
                    for earlier, product in products.items()
                }
            by_term[term] = {name or "Intercept": column for name, column in products.items()}
        return by_term

    def matrix(self, terms: Sequence[Term], sum_coded: Collection[str]) -> pd.DataFrame:
        """All the terms' columns, side by side."""
        matrix: NamedColumns = {}
        for columns in self.by_term(terms, sum_coded).values():
            for name in matrix.keys() & columns.keys():
                raise GazeError(f"Two terms of the model are called {name!r}. Rename that column.")
            matrix |= columns
        return pd.DataFrame(matrix)


def model_matrix(data: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """The matrix of a model that has an intercept and a main effect of each column.

    >>> list(model_matrix(pd.DataFrame({"x": [1, 2, 3], "a": ["u", "v", "w"]}), ["x", "a"]))
    ['Intercept', 'x', 'a[v]', 'a[w]']
    """
    terms = [INTERCEPT, *((Variable(name),) for name in dict.fromkeys(as_list(columns)))]
    return predictors_of(data, terms).matrix(terms, sum_coded=()).set_axis(data.index)


def predictors_of(rows: pd.DataFrame, terms: Sequence[Term], is_random: bool = False) -> Predictors:
    """The values in these rows of each variable that the terms use."""
    values: dict[Variable, np.ndarray | Shares] = {}
    for variable in variables_of(terms):
        if is_factor(rows, variable):
            factor = rows[variable.column].astype("category").cat.remove_unused_categories().cat
            codes = factor.codes.to_numpy()
            values[variable] = {level: codes == n for n, level in enumerate(factor.categories)}
        else:
            values[variable] = numbers_of(rows, variable).to_numpy()
    return Predictors(values, len(rows), is_random)


def is_factor(rows: pd.DataFrame, variable: Variable) -> bool:
    """Whether the variable has levels instead of numbers."""
    return not is_numeric_dtype(rows[variable.column]) and not variable.function


def numbers_of(rows: pd.DataFrame, variable: Variable) -> pd.Series:
    """The variable's numbers, after its function is applied."""
    require_numbers(rows, [variable.column])
    numbers = rows[variable.column].astype(float)
    if not variable.function:
        return numbers
    with np.errstate(all="ignore"):
        results = FUNCTIONS[variable.function](numbers)
    undefined = ~np.isfinite(results)
    if undefined.any():
        raise GazeError(
            f"{variable} is undefined in {undefined.sum():,} rows, where {variable.column} is "
            f"{numbers[undefined].max():g} or less. Leave those rows out, or make them empty."
        )
    return results


def drop_collinear(matrix: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The matrix without the columns that earlier ones determine, and those columns' names."""
    basis = np.empty((len(matrix), 0))
    dropped = []
    for name, column in zip(matrix, matrix.to_numpy().T, strict=True):
        unexplained = column - basis @ (basis.T @ column)
        if np.linalg.norm(unexplained) <= 1e-7 * np.linalg.norm(column):
            dropped.append(name)
        else:
            basis = np.column_stack([basis, unexplained / np.linalg.norm(unexplained)])
    return matrix.drop(columns=dropped), dropped


def _coded(
    variable: Variable, values: np.ndarray | Shares, in_full: bool, is_centred: bool
) -> NamedColumns:
    """Centred or not, a level's coefficient is that level minus the first."""
    if isinstance(values, np.ndarray):
        return {str(variable): values}
    names = [f"{variable}[{level}]" for level in values]
    shares = np.array(list(values.values()), dtype=float)
    # A lone level keeps its column, so that it is reported as collinear and does not just vanish.
    if in_full or len(names) == 1:
        return dict(zip(names, shares, strict=True))
    centre = 1 / len(names) if is_centred else 0
    return dict(zip(names[1:], shares[1:] - centre, strict=True))


def _factors_in_full(values: Values, terms: Sequence[Term]) -> set[tuple[Term, Variable]]:
    """Where a factor keeps its first level: in a term whose remainder no earlier term covers."""
    in_full = set()
    has_intercept = INTERCEPT in terms
    for place, term in enumerate(terms):
        for variable in term:
            if isinstance(values[variable], np.ndarray):
                continue
            remainder = set(term) - {variable}
            is_covered = any(remainder <= set(earlier) for earlier in [(), *terms[:place]])
            if not is_covered or not has_intercept:
                in_full.add((term, variable))
            has_intercept = True  # Without one, the first factor stands in for it.
    return in_full
