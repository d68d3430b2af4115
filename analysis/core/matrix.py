"""Build the model matrices of the linear and mixed models. Factors are coded by R's rules."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from analysis.core.errors import GazeError
from analysis.core.formula import INTERCEPT, Term, variables_of
from analysis.core.frames import Columns, as_list, levels
from analysis.core.variables import Variable, numbers_of

# For each level of a factor, the share of each row that belongs to that level. In the data, a share
# is 0 or 1. In a row that averages over the factor, all levels have equal shares.
Shares = dict[Any, np.ndarray]
Values = Mapping[Variable, np.ndarray | Shares]
NamedColumns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Predictors:
    """The `values` of some variables, and the number of `rows`.

    In a random term, a sum-coded factor always gets its centred columns, whatever other effects the
    term has. Dropping one slope therefore does not change the other slopes.
    """

    values: Values
    rows: int
    is_random: bool = False

    def by_term(
        self, terms: Sequence[Term], sum_coded: Collection[str]
    ) -> dict[Term, NamedColumns]:
        """Return each term's columns, with names such as `Intercept`, `x` and `a[level]:x`."""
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
        """Return the model matrix, which has the columns of all the terms."""
        matrix: NamedColumns = {}
        for columns in self.by_term(terms, sum_coded).values():
            for name in matrix.keys() & columns.keys():
                raise GazeError(f"Two terms of the model are called {name!r}. Rename that column.")
            matrix |= columns
        return pd.DataFrame(matrix, index=range(self.rows))


def model_matrix(data: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """Return the matrix of a model that has an intercept and a main effect of each column.

    >>> list(model_matrix(pd.DataFrame({"x": [1, 2, 3], "a": ["u", "v", "w"]}), ["x", "a"]))
    ['Intercept', 'x', 'a[v]', 'a[w]']
    """
    terms = [INTERCEPT, *((Variable(name),) for name in dict.fromkeys(as_list(columns)))]
    return predictors_of(data, terms).matrix(terms, sum_coded=()).set_axis(data.index)


def predictors_of(
    rows: pd.DataFrame,
    terms: Sequence[Term],
    is_random: bool = False,
    fitted: pd.DataFrame | None = None,
) -> Predictors:
    """Return the values in `rows` of each variable that the terms use.

    For a prediction, give the `fitted` rows. They decide the factors and their levels.
    """
    fitted = rows if fitted is None else fitted
    values: dict[Variable, np.ndarray | Shares] = {}
    for variable in variables_of(terms):
        if is_factor(fitted, variable):
            values[variable] = shares_of(rows[variable.column], levels(fitted[variable.column]))
        else:
            values[variable] = numbers_of(rows, variable)
    return Predictors(values, len(rows), is_random)


def is_factor(rows: pd.DataFrame, variable: Variable) -> bool:
    """Return whether the variable is categorical rather than numeric."""
    if variable.function:
        return variable.function == "factor"
    return not is_numeric_dtype(rows[variable.name])


def shares_of(column: pd.Series, known: Sequence[Any]) -> Shares:
    """Return whether each value of the column is each of the `known` levels."""
    codes = pd.Index(known).get_indexer(pd.Index(column))
    for value in column[(codes < 0) & column.notna()].head(1).tolist():
        raise GazeError(f"{column.name} has no level {value!r}. Choose from {list(known)}.")
    return {level: codes == place for place, level in enumerate(known)}


def drop_collinear(matrix: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Drop each column that is a linear combination of earlier columns.

    Return the remaining matrix and the names of the dropped columns.
    """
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
    """Return the columns that code one variable.

    Unless a factor is coded `in_full`, a level's coefficient is that level minus the first level.
    Centring does not change this.
    """
    if isinstance(values, np.ndarray) and values.ndim == 1:
        return {str(variable): values}
    if isinstance(values, np.ndarray):
        return {f"{variable}{degree}": column for degree, column in enumerate(values.T, start=1)}
    names = [f"{variable}[{level}]" for level in values]
    shares = np.array(list(values.values()), dtype=float)
    # A factor with only one level keeps its column, so that the column is reported as collinear.
    if in_full or len(names) == 1:
        return dict(zip(names, shares, strict=True))
    centre = 1 / len(names) if is_centred else 0
    return dict(zip(names[1:], shares[1:] - centre, strict=True))


def _factors_in_full(values: Values, terms: Sequence[Term]) -> set[tuple[Term, Variable]]:
    """Return the (term, factor) pairs in which the factor keeps a column for its first level.

    A factor keeps that column if no earlier term contains all the other variables of the term.
    """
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
            has_intercept = True  # If there is no intercept, the first factor replaces it.
    return in_full
