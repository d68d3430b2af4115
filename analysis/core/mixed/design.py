"""Build the rows and matrices of a mixed model from a data frame and a formula."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_bool_dtype, is_numeric_dtype

from analysis.core.errors import GazeError, require
from analysis.core.formula import Formula, Term, name_of, variables_of
from analysis.core.frames import require_frame
from analysis.core.matrix import drop_collinear, is_factor, numbers_of, predictors_of
from analysis.core.mixed.units import Unit, make_unit

SHARE_OF_MEMORY = 0.5
MEMORY_ON_WINDOWS = 32e9  # This many bytes are assumed, because Windows has no `os.sysconf`.
COPIES = 8  # A fit holds about this many copies of a large matrix at one time.


@dataclass(frozen=True)
class Design:
    """The data of a model. The fixed effects are fitted in an orthonormal `basis` of X."""

    formula: Formula
    sum_coded: list[str]
    rows: pd.DataFrame  # The complete rows of the columns used, with factors as categories.
    left_out: int
    y: np.ndarray
    basis: np.ndarray
    columns: pd.DataFrame  # X expressed in the basis, so that X = basis @ columns.
    dropped: list[str]  # The columns of X that are collinear with earlier columns.
    units: list[Unit]

    @property
    def kept(self) -> pd.DataFrame:
        """The `columns` that were not dropped as collinear, and so have coefficients."""
        return self.columns.drop(columns=self.dropped)


def make_design(data: pd.DataFrame, formula: Formula, sum_coded: Sequence[str]) -> Design:
    """Return the design of a model, or raise a `GazeError` if the data cannot support the model."""
    if not formula.random:
        raise GazeError("A mixed model needs a random term, such as (1 | subject).")
    if not formula.fixed:
        raise GazeError("A mixed model needs an intercept or another fixed effect.")
    rows = _complete_rows(data, formula, sum_coded)
    _refuse_too_many_columns(rows, formula)
    y = numbers_of(rows, formula.response).to_numpy()

    matrix = predictors_of(rows, formula.fixed).matrix(formula.fixed, sum_coded)
    kept, dropped = drop_collinear(matrix)
    if len(rows) <= kept.shape[1] or kept.empty or np.ptp(y) == 0:
        raise GazeError(f"{formula.response} has too few different values for this model.")
    basis = np.linalg.qr(kept)[0]
    return Design(
        formula=formula,
        sum_coded=list(sum_coded),
        rows=rows,
        left_out=len(data) - len(rows),
        y=y,
        basis=basis,
        columns=pd.DataFrame(basis.T @ matrix.to_numpy(), columns=matrix.columns),
        dropped=dropped,
        units=_units(rows, formula, sum_coded),
    )


def refuse_beyond_memory(cells: float, cause: str) -> None:
    """Raise a `GazeError` if matrices with this many cells would need too much memory."""
    needed = COPIES * 8 * cells
    allowed = SHARE_OF_MEMORY * _memory()
    if needed > allowed:
        raise GazeError(
            f"This model needs about {needed / 1e9:,.0f} GB, which is over half of this "
            f"computer's memory. {cause}"
        )


def _memory() -> float:
    """Return the size of this computer's memory in bytes."""
    if not hasattr(os, "sysconf"):
        return MEMORY_ON_WINDOWS
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _complete_rows(data: pd.DataFrame, formula: Formula, sum_coded: Sequence[str]) -> pd.DataFrame:
    require_frame(data)
    data = data.rename(columns=str)
    names = list(dict.fromkeys(variable.column for variable in formula.variables))
    for name in data.columns[data.columns.duplicated()].intersection(names):
        raise GazeError(f"The data has two columns called {name!r}. Rename or remove one of them.")
    require(data.columns, sum_coded)
    require_frame(data, names)
    rows = data[names].dropna().infer_objects()
    if rows.empty:
        raise GazeError(
            f"Every row is empty in at least one of these columns: {', '.join(names)}. Check the "
            "columns for missing values."
        )
    for name in names:
        if infer_dtype(rows[name]).startswith("mixed"):
            raise GazeError(
                f"The column {name!r} mixes numbers and text. Make it one or the other."
            )

    effects = [effect for term in formula.random for effect in term.effects]
    for variable in variables_of([*formula.fixed, *effects]):
        if variable == formula.response:
            raise GazeError(
                f"{variable} is on both sides of the formula. Remove it from the right side."
            )
        column = rows[variable.column]
        if column.dtype.kind in "mM":
            raise GazeError(f"{column.name} holds dates or times. Convert it to numbers or text.")
        if variable.column in sum_coded or is_bool_dtype(column) or not is_numeric_dtype(column):
            rows[variable.column] = column.astype("category").cat.remove_unused_categories()
    return rows


def _refuse_too_many_columns(rows: pd.DataFrame, formula: Formula) -> None:
    def width(term: Term) -> int:
        return prod(rows[part.column].nunique() for part in term if is_factor(rows, part))

    terms = [*formula.fixed, *(effect for term in formula.random for effect in term.effects)]
    widest = max(terms, key=width)
    # A factor's first level has no column, so the sum is too high. Halving compensates for that.
    columns = sum(map(width, terms)) / 2
    refuse_beyond_memory(
        cells=columns * (len(rows) + columns),
        cause=(
            f"The term {name_of(widest)} has {width(widest):,} levels. If it holds numbers, make "
            "it numeric; if it is a sample, make it a random intercept."
        ),
    )


def _units(rows: pd.DataFrame, formula: Formula, sum_coded: Sequence[str]) -> list[Unit]:
    """Return the units in the order of the formula. Each unit combines all of its random terms."""
    units = []
    for variables in dict.fromkeys(frozenset(term.unit) for term in formula.random):
        terms = [term for term in formula.random if set(term.unit) == variables]
        level = rows.groupby([rows[part.column] for part in terms[0].unit], observed=True).ngroup()
        matrices = [
            predictors_of(rows, term.effects, is_random=True).matrix(term.effects, sum_coded)
            for term in terms
        ]
        correlated = [term.correlated for term in terms]
        units.append(make_unit(name_of(terms[0].unit), level.to_numpy(), matrices, correlated))
    return units
