"""Store the random-effects matrix Z, and compute Z'WZ for weights W in three blocks.

    Z'WZ = | A   B |    A belongs to the unit with the most columns, and is block-diagonal.
           | B'  C |    C belongs to all the other units, and is one dense matrix.

B is stored in panels. Each panel has a few hundred of A's rows, and only the columns in which those
rows are not zero. For example, the words of one text occur with every reader, but with no other
text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from analysis.core.mixed.design import refuse_beyond_memory
from analysis.core.mixed.units import Unit, arranged, effects_by_name

PANEL_HEIGHT = 256


@dataclass(frozen=True)
class SparseRows:
    """A sparse part of Z. Each row has equally many `values`, in the columns given by `places`."""

    places: np.ndarray
    values: np.ndarray
    width: int

    def weighted(self, weights: np.ndarray) -> csr_array:
        """Return the sparse matrix, with each row multiplied by its weight."""
        starts = np.arange(len(self.values) + 1, dtype=self.places.dtype) * self.values.shape[1]
        values = self.values * weights[:, None]
        shape = (len(self.values), self.width)
        return csr_array((values.ravel(), self.places.ravel(), starts), shape)

    @cached_property
    def transposed(self) -> csr_array:
        """The transpose, as a sparse matrix."""
        return self.weighted(np.ones(len(self.values))).T.tocsr()

    def times(self, vector: np.ndarray) -> np.ndarray:
        """Return this matrix times a vector."""
        return self.transposed.T @ vector

    def part(self, rows: np.ndarray) -> tuple[np.ndarray, "SparseRows"]:
        """Return the columns that `rows` use, and the submatrix of those rows and columns."""
        places = self.places[rows]
        is_touched = np.bincount(places.ravel(), minlength=self.width) > 0
        renumbered = np.cumsum(is_touched, dtype=places.dtype) - 1
        part = SparseRows(renumbered[places], self.values[rows], int(is_touched.sum()))
        return np.flatnonzero(is_touched), part


@dataclass(frozen=True)
class Panel:
    """Some `levels` of the first unit, their `rows`, and the other units' `columns` they use."""

    levels: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    first: SparseRows
    others: SparseRows


@dataclass(frozen=True)
class CrossProducts:
    """The blocks A, B and C of Z'WZ."""

    a: np.ndarray  # The shape is levels × effects × effects.
    b: list[np.ndarray]  # Each panel has an array of shape levels × effects × columns.
    c: np.ndarray


class RandomMatrix:
    """The matrix Z, with the largest unit first. Columns are ordered by unit, level and effect."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self.units = sorted(arranged(units), key=lambda unit: -unit.size)
        first, *others = self.units
        self.first = _rows_of([first], len(first.level))
        self.others = _rows_of(others, len(first.level))
        self.panels = [self._panel(rows) for rows in _rows_of_panels(first, others)]
        self._refuse_too_many_effects()

    def times(self, effects: np.ndarray) -> np.ndarray:
        """Return Z @ effects."""
        first, others = np.split(effects, [self.first.width])
        return self.first.times(first) + self.others.times(others)

    def transposed_times(self, values: np.ndarray) -> np.ndarray:
        """Return Z' @ values."""
        return np.concatenate([self.first.transposed @ values, self.others.transposed @ values])

    def by_name(self, effects: np.ndarray) -> dict[str, np.ndarray]:
        """Return the random effects of each of the formula's units, as levels × effects."""
        by_name: dict[str, np.ndarray] = {}
        for unit, own in zip(self.units, by_unit(effects, self.units), strict=True):
            by_name |= effects_by_name(unit, own[:, :, 0])
        return by_name

    def cross_products(self, weights: np.ndarray) -> CrossProducts:
        """Return the blocks of Z'WZ, where W is the diagonal matrix of the `weights`."""
        effects = len(self.units[0].effects)
        a = self.first.transposed @ (weights[:, None] * self.first.values)
        b = []
        for panel in self.panels:
            block = panel.first.transposed @ panel.others.weighted(weights[panel.rows])
            b.append(block.toarray().reshape(len(panel.levels), effects, len(panel.columns)))
        c = self.others.transposed @ self.others.weighted(weights)
        return CrossProducts(a.reshape(-1, effects, effects), b, c.toarray())

    def _panel(self, rows: np.ndarray) -> Panel:
        columns, others = self.others.part(rows)
        first = self.first.part(rows)[1]
        return Panel(np.unique(self.units[0].level[rows]), rows, columns, first, others)

    def _refuse_too_many_effects(self) -> None:
        cells_of_b = sum(panel.first.width * panel.others.width for panel in self.panels)
        sizes = [f"{unit.name} has {unit.levels:,} × {len(unit.effects)}" for unit in self.units]
        refuse_beyond_memory(
            cells=self.others.width**2 + cells_of_b / 2,  # B is copied less often than C.
            cause=(
                f"In levels × random effects, {', '.join(sizes)}. Drop slopes or a whole unit, "
                "above all from the second of these, or fit parts of the data apart."
            ),
        )


def by_unit(matrix: np.ndarray, units: Sequence[Unit]) -> list[np.ndarray]:
    """Split a matrix that has one row per column of Z into one array for each of the `units`.

    Each array has the shape levels × effects × columns of the matrix.
    """
    parts = []
    start = 0
    for unit in units:
        parts.append(matrix[start : start + unit.size].reshape(unit.levels, len(unit.effects), -1))
        start += unit.size
    return parts


def _rows_of(units: Sequence[Unit], rows: int) -> SparseRows:
    places = [np.empty((rows, 0))]
    values = [np.empty((rows, 0))]
    width = 0
    for unit in units:
        effects = len(unit.effects)
        places.append(width + effects * unit.level[:, None] + np.arange(effects))
        values.append(unit.columns)
        width += unit.size
    return SparseRows(np.hstack(places).astype(np.int32), np.hstack(values), width)


def _rows_of_panels(first: Unit, others: Sequence[Unit]) -> list[np.ndarray]:
    """Return the rows of the data that belong to each panel.

    The first unit's levels are sorted by the other unit in which they are most nearly nested, so
    that each panel needs few columns.
    """

    def pairs_with(other: Unit) -> int:
        return len(np.unique(first.level * other.levels + other.level))

    nest = min(others, key=pairs_with, default=first)
    mean_nest = np.bincount(first.level, nest.level) / np.bincount(first.level)
    rank = np.argsort(np.argsort(mean_nest, kind="stable"))
    panel = (rank * len(first.effects) // PANEL_HEIGHT)[first.level]
    return np.split(np.argsort(panel, kind="stable"), np.cumsum(np.bincount(panel))[:-1])
