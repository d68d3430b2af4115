"""Build the rows and matrices of a mixed model from a data frame and a formula."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import infer_dtype, is_bool_dtype, is_numeric_dtype

from analysis.core.errors import GazeError, did_you_mean, require
from analysis.core.formula import Formula, RandomTerm, Term, columns_of, name_of, variables_of
from analysis.core.frames import require_frame
from analysis.core.matrix import drop_collinear, is_factor, predictors_of
from analysis.core.mixed.inference import in_basis
from analysis.core.mixed.units import Unit, make_unit
from analysis.core.variables import numbers_of

SHARE_OF_MEMORY = 0.5
MEMORY_ON_WINDOWS = 32e9  # This many bytes are assumed, because Windows has no `os.sysconf`.
COPIES = 8  # A fit holds about this many copies of a large matrix at one time.
YES_OR_NO = {"yes": 1.0, "no": 0.0, "y": 1.0, "n": 0.0, "true": 1.0, "false": 0.0}

Contrasts = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Design:
    """The data of a model. The fixed effects are fitted in an orthonormal `basis` of X."""

    formula: Formula
    sum_coded: list[str]
    rows: pd.DataFrame  # The complete rows of the columns used, with factors as categories.
    left_out: int
    y: np.ndarray
    offset: np.ndarray
    matrix: pd.DataFrame  # X
    units: list[Unit]

    @cached_property
    def dropped(self) -> list[str]:
        """The columns of X that are collinear with earlier columns."""
        return drop_collinear(self.matrix)[1]

    @cached_property
    def basis(self) -> np.ndarray:
        """Orthonormal columns that span X."""
        return np.linalg.qr(self.matrix.drop(columns=self.dropped).to_numpy(float))[0]

    @cached_property
    def columns(self) -> pd.DataFrame:
        """X expressed in the basis, so that X = basis @ columns."""
        return pd.DataFrame(self.basis.T @ self.matrix.to_numpy(float), columns=self.matrix.columns)

    @cached_property
    def kept(self) -> pd.DataFrame:
        """The `columns` that were not dropped as collinear, and so have coefficients."""
        return self.columns.drop(columns=self.dropped)

    def weights_on_basis(self, contrasts: Contrasts) -> np.ndarray:
        """Convert named weights on the coefficients into a row of weights on β for each name."""
        kept = self.kept
        given = contrasts.values() if isinstance(contrasts, Mapping) else []
        if not given or not all(isinstance(one, Mapping) and any(one.values()) for one in given):
            raise GazeError('Give contrasts as names and weights: {"name": {"term": 1}}.')
        for term in {term for weights in given for term in weights} - set(kept):
            raise GazeError(f"The model has no term {term!r}. {did_you_mean(str(term), kept)}")
        sums = [[weights.get(term, 0) for term in kept] for weights in given]
        return in_basis(pd.DataFrame(sums, columns=kept.columns, dtype=float), kept)

    def with_response(self, response: ArrayLike) -> "Design":
        """Return the design with another y. A series is matched to the rows by its index."""
        index = self.rows.index
        if isinstance(response, pd.Series) and not response.index.equals(index):
            is_usable = response.index.is_unique and index.isin(response.index).all()
            if not is_usable:
                raise GazeError(
                    "The response's index differs from that of the fitted rows. Give it the same "
                    "index, or give an array in the order of `fitted`."
                )
            response = response[index]
        y = np.asarray(response)
        if y.shape == self.y.shape:
            y = pd.to_numeric(_as_zero_or_one(pd.Series(y)), errors="coerce").to_numpy(float)
        if y.shape != self.y.shape or not np.isfinite(y).all() or np.ptp(y) == 0:
            raise GazeError(
                f"Give one number for each of the {len(self.y):,} fitted rows. The numbers must "
                "not be empty, or all the same."
            )
        return replace(self, y=y)

    def take(self, places: np.ndarray, ids: Mapping[str, np.ndarray] = {}) -> "Design":
        """Return the design of the rows at these `places`, which may repeat.

        `ids` has new values for some columns of the units. The random effects keep their scaling,
        so the same matrices L describe the same variances in both designs.
        """
        rows = self.rows.iloc[places].assign(**ids)
        units = []
        for unit, (term, *_) in zip(self.units, self.formula.by_unit, strict=True):
            level = _level_of(rows, term.unit)
            units.append(replace(unit, level=level, columns=unit.columns[places]))
        matrix = self.matrix.iloc[places]
        y, offset = self.y[places], self.offset[places]
        return replace(self, rows=rows, y=y, offset=offset, matrix=matrix, units=units)


def make_design(data: pd.DataFrame, formula: Formula, sum_coded: Sequence[str]) -> Design:
    """Return the design of a model, or raise a `GazeError` if the data cannot support the model."""
    if not formula.random:
        raise GazeError("A mixed model needs a random term, such as (1 | subject).")
    data = _columns_used(data, formula, sum_coded)
    rows = _complete_rows(data, formula, sum_coded)
    formula = formula.calibrated(data)  # As in R, `scale` sees the incomplete rows too.
    _refuse_too_many_columns(rows, formula)
    design = Design(
        formula=formula,
        sum_coded=list(sum_coded),
        rows=rows,
        left_out=len(data) - len(rows),
        y=numbers_of(rows, formula.response),
        offset=offset_of(rows, formula),
        matrix=predictors_of(rows, formula.fixed).matrix(formula.fixed, sum_coded),
        units=[_unit(rows, terms, sum_coded) for terms in formula.by_unit],
    )
    if len(rows) <= design.basis.shape[1] or np.ptp(design.y) == 0:
        raise GazeError(f"{formula.response} has too few different values for this model.")
    return design


def offset_of(rows: pd.DataFrame, formula: Formula) -> np.ndarray:
    """Return the sum of the formula's offsets in each row."""
    return sum((numbers_of(rows, offset) for offset in formula.offsets), np.zeros(len(rows)))


def _as_zero_or_one(response: pd.Series) -> pd.Series:
    """Convert a response of yes and no to numbers. Any other response is returned unchanged."""
    if is_numeric_dtype(response):
        return response
    numbers = response.astype(str).str.strip().str.lower().map(YES_OR_NO).astype(float)
    return numbers if numbers.count() == response.count() else response


def refuse_beyond_memory(cells: float, cause: str) -> None:
    """Raise a `GazeError` if matrices with this many cells would need too much memory."""
    needed = COPIES * 8 * cells
    allowed = SHARE_OF_MEMORY * _memory()
    if needed > allowed:
        raise GazeError(
            f"This needs about {needed / 1e9:,.0f} GB, which is over half of this "
            f"computer's memory. {cause}"
        )


def _memory() -> float:
    """Return the size of this computer's memory in bytes."""
    if not hasattr(os, "sysconf"):
        return MEMORY_ON_WINDOWS
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _unit(rows: pd.DataFrame, terms: list[RandomTerm], sum_coded: Sequence[str]) -> Unit:
    matrices = [
        predictors_of(rows, term.effects, is_random=True).matrix(term.effects, sum_coded)
        for term in terms
    ]
    correlated = [term.correlated for term in terms]
    return make_unit(name_of(terms[0].unit), _level_of(rows, terms[0].unit), matrices, correlated)


def _level_of(rows: pd.DataFrame, unit: Term) -> np.ndarray:
    return (
        rows.groupby([rows[name] for name in columns_of(unit)], observed=True).ngroup().to_numpy()
    )


def _columns_used(data: pd.DataFrame, formula: Formula, sum_coded: Sequence[str]) -> pd.DataFrame:
    require_frame(data)
    data = data.rename(columns=str)
    names = columns_of(formula.variables)
    for name in data.columns[data.columns.duplicated()].intersection(names):
        raise GazeError(f"The data has two columns called {name!r}. Rename or remove one of them.")
    require(data.columns, sum_coded)
    require_frame(data, names)
    data = data[names].infer_objects()
    if not formula.response.function:
        name = formula.response.name
        data[name] = _as_zero_or_one(data[name])
        if not is_numeric_dtype(data[name]) and data[name].nunique() == 2:
            raise GazeError(
                f"The response {formula.response} must hold numbers, or yes and no. Give the "
                "outcome to model as 1, and the other outcome as 0."
            )
    return data


def _complete_rows(data: pd.DataFrame, formula: Formula, sum_coded: Sequence[str]) -> pd.DataFrame:
    names = list(data)
    rows = data.dropna().infer_objects()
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
        for name in variable.columns:
            if rows[name].dtype.kind in "mM":
                raise GazeError(f"{name} holds dates or times. Convert it to numbers or text.")
        column = rows[variable.column]
        is_coded = variable.column in sum_coded or (is_bool_dtype(column) and not variable.function)
        if is_coded or not is_numeric_dtype(column):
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
