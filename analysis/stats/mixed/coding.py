"""The columns of a model matrix, by R's rules."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.errors import GazeError
from analysis.formula import INTERCEPT, Term, Variable

# A number is a series. A factor is a frame with each level's share of each row: 0 or 1 in the data,
# and equal shares in a mean over its levels.
Values = Mapping[Variable, pd.Series | pd.DataFrame]
Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Predictors:
    """The values of some variables in so many rows.

    In a random term, a sum-coded factor is its centred columns whatever stands beside it. Dropping
    one slope then leaves the others as they were.
    """

    values: Values
    rows: int
    is_random: bool = False

    def by_term(self, terms: Sequence[Term], sum_coded: Collection[str]) -> dict[Term, Columns]:
        """Each term's columns: `Intercept`, `x`, `a[level]`, and products such as `a[level]:x`."""
        in_full = _factors_in_full(self.values, terms)
        by_term = {}
        for term in terms:
            products: Columns = {"": np.ones(self.rows)}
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
        matrix: Columns = {}
        for columns in self.by_term(terms, sum_coded).values():
            for name in matrix.keys() & columns.keys():
                raise GazeError(f"Two terms of the model are called {name!r}. Rename that column.")
            matrix |= columns
        return pd.DataFrame(matrix)


def _coded(
    variable: Variable, values: pd.Series | pd.DataFrame, in_full: bool, is_centred: bool
) -> Columns:
    """Centred or not, a level's coefficient is that level minus the first."""
    if isinstance(values, pd.Series):
        return {str(variable): values.to_numpy(float)}
    names = [f"{variable}[{level}]" for level in values]
    shares = values.to_numpy(float).T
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
            if isinstance(values[variable], pd.Series):
                continue
            remainder = set(term) - {variable}
            is_covered = any(remainder <= set(earlier) for earlier in [(), *terms[:place]])
            if not is_covered or not has_intercept:
                in_full.add((term, variable))
            has_intercept = True  # Without one, the first factor stands in for it.
    return in_full
