"""Compute the blocked Cholesky factorisation of H = Λ'Z'WZΛ + I, as MixedModels.jl does.

A, B and C are the blocks in products.py, and L is the first unit's factor. The method (Bates et
al.) has three steps:

1. For each level of the first unit, compute S = L (I + L'AL)⁻¹ L'.
2. Eliminate the first unit, by replacing C with C − Σ B'SB.
3. Factorise the remainder, Λ'CΛ + I for the other units, as one dense matrix.

The covariance of the random effects given the data is ΛH⁻¹Λ'. Its block for the other units is
called K. Only `leverages` takes longer when the data has more rows.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import linalg

from analysis.core.mixed.products import CrossProducts, RandomMatrix, SparseRows, by_unit
from analysis.core.mixed.units import Unit


class Factorisation:
    """The factorisation of H for given cross-products and a given L for each unit."""

    def __init__(
        self, z: RandomMatrix, products: CrossProducts, factors: Sequence[np.ndarray]
    ) -> None:
        self.z = z
        self.products = products
        self.a = products.a
        self.panels = list(zip(z.panels, products.b, strict=True))
        self.first, *self.others = factors

        roots = np.linalg.cholesky(np.eye(len(self.first)) + self.first.T @ self.a @ self.first)
        half_s = np.linalg.inv(roots) @ self.first.T
        self.s = half_s.mT @ half_s

        self.c = products.c.copy(order="C")
        for panel, b in self.panels:
            half = _stacked(half_s[panel.levels] @ b)
            _subtract_at(self.c, panel.columns, half.T @ half)

        self.c_lambda = self._lambda_times(self.c, transposed=True).T
        h = self._lambda_times(self.c_lambda, transposed=True)
        np.fill_diagonal(h, h.diagonal() + 1)
        # LAPACK is called directly, because SciPy's checks take longer than a small model's work.
        self.root, failure = linalg.lapack.dpotrf(h.T, lower=True, overwrite_a=True)
        if failure:
            raise np.linalg.LinAlgError("H is not positive definite.")
        diagonals = [np.diagonal(roots, axis1=1, axis2=2), np.diagonal(self.root)]
        self.log_determinant = 2 * sum(np.log(diagonal).sum() for diagonal in diagonals)

    def solve(self, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Given `sums` = Z'Wy, return the effects b = ΛH⁻¹Λ'Z'Wy and the sums Z'W(y − Zb)."""
        (first,) = by_unit(sums, self.z.units[:1])
        others = sums[self.z.first.width :].reshape(self.z.others.width, first.shape[2]).copy()
        shrunk = self.s @ first
        for panel, b in self.panels:
            others[panel.columns] -= _stacked(b).T @ _stacked(shrunk[panel.levels])

        scaled = self._lambda_times(others, transposed=True)
        solved = linalg.lapack.dpotrs(self.root, scaled, lower=True)[0] if self.others else scaled
        other_effects = self._lambda_times(solved)

        first = first.copy()
        for panel, b in self.panels:
            explained = _stacked(b) @ other_effects[panel.columns]
            first[panel.levels] -= explained.reshape(-1, *first.shape[1:])
        first_effects = self.s @ first

        effects = [_stacked(first_effects), other_effects]
        residuals = [_stacked(first - self.a @ first_effects), others - self.c @ other_effects]
        return np.concatenate(effects).reshape(sums.shape), np.concatenate(residuals).reshape(
            sums.shape
        )

    @cached_property
    def gradient(self) -> list[np.ndarray]:
        """The gradient of the log determinant with respect to each unit's L.

        For one unit, this is the sum over its levels of the diagonal blocks of 2 Z'WZΛH⁻¹.
        """
        gradient = [2 * self._first_information @ self.first]
        units = self.z.units[1:]
        pairs = zip(by_unit(self.c_lambda, units), by_unit(self._inverse, units), strict=True)
        return gradient + [2 * (left @ right.mT).sum(axis=0) for left, right in pairs]

    @cached_property
    def information(self) -> list[np.ndarray]:
        """The gradient of the log determinant with respect to each unit's LL'.

        For one unit, this is the sum over its levels of the diagonal blocks of Z'V⁻¹Z, where
        V = ZΛΛ'Z' + W⁻¹. It takes longer than `gradient`.
        """
        units = self.z.units[1:]
        wholes = sum_over_levels(units, self.c, np.eye(len(self.c)))
        explained = sum_over_levels(units, self.c_lambda @ self._inverse, self.c_lambda)
        return [self._first_information, *map(np.subtract, wholes, explained)]

    def information_times(self, effects: np.ndarray) -> np.ndarray:
        """Return Z'V⁻¹Z @ effects, where `effects` is a matrix."""
        (first,) = by_unit(effects, self.z.units[:1])
        others = effects[self.z.first.width :]
        of_first = self.a @ first
        of_others = self.products.c @ others
        for panel, b in self.panels:
            of_first[panel.levels] += b @ others[panel.columns]
            of_others[panel.columns] += _stacked(b).T @ _stacked(first[panel.levels])
        return self.solve(np.concatenate([_stacked(of_first), of_others]))[1]

    def leverages(self) -> np.ndarray:
        """Return the diagonal of ZΛH⁻¹Λ'Z', which is the gradient of log|H| in the weights."""
        first = self.z.units[0]
        within = (self.s + self.s @ self._bkb @ self.s)[first.level]
        leverages = np.einsum("ri,rij,rj->r", first.columns, within, first.columns)
        leverages += _between(self.z.others, self._k, self.z.others)
        for panel, bk in zip(self.z.panels, self._bk, strict=True):
            across = _stacked(self.s[panel.levels] @ bk)
            leverages[panel.rows] -= 2 * _between(panel.first, across, panel.others)
        return leverages

    @cached_property
    def _first_information(self) -> np.ndarray:
        unexplained = np.eye(len(self.first)) - self.a @ self.s
        return (unexplained @ self.a - unexplained @ self._bkb @ unexplained.mT).sum(axis=0)

    @cached_property
    def _inverse(self) -> np.ndarray:
        """The other units' block of H⁻¹."""
        if not self.others:
            return self.root
        triangle = linalg.lapack.dpotri(self.root, lower=True)[0]
        inverse = triangle + triangle.T
        np.fill_diagonal(inverse, triangle.diagonal())
        return inverse

    @cached_property
    def _k(self) -> np.ndarray:
        return self._lambda_times(self._lambda_times(self._inverse).T)

    @cached_property
    def _bk(self) -> list[np.ndarray]:
        """The product BK, stored in the same panels as B."""
        return [
            (_stacked(b) @ self._k[panel.columns].take(panel.columns, axis=1)).reshape(b.shape)
            for panel, b in self.panels
        ]

    @cached_property
    def _bkb(self) -> np.ndarray:
        """The product BKB' for each level of the first unit."""
        blocks = np.empty_like(self.a)
        for (panel, b), bk in zip(self.panels, self._bk, strict=True):
            blocks[panel.levels] = bk @ b.mT
        return blocks

    def _lambda_times(self, matrix: np.ndarray, transposed: bool = False) -> np.ndarray:
        """Return Λ @ matrix or Λ' @ matrix, where Λ covers all units except the first."""
        product = np.empty(matrix.shape)
        units = self.z.units[1:]
        parts = zip(self.others, by_unit(matrix, units), by_unit(product, units), strict=True)
        for factor, rows, result in parts:
            # For a single effect, elementwise multiplication is several times as fast.
            multiply = np.multiply if len(factor) == 1 else np.matmul
            multiply(factor.T if transposed else factor, rows, out=result)
        return product


def sum_over_levels(units: Sequence[Unit], left: np.ndarray, right: np.ndarray) -> list[np.ndarray]:
    """For each unit, sum the diagonal blocks of left @ right' over the unit's levels."""
    pairs = zip(by_unit(left, units), by_unit(right, units), strict=True)
    return [(one @ other.mT).sum(axis=0) for one, other in pairs]


def _stacked(blocks: np.ndarray) -> np.ndarray:
    """Stack the levels' blocks vertically into one matrix."""
    levels, effects, columns = blocks.shape
    return blocks.reshape(levels * effects, columns)


def _subtract_at(matrix: np.ndarray, places: np.ndarray, block: np.ndarray) -> None:
    """Do `matrix[np.ix_(places, places)] -= block`, but six times as fast."""
    cells = places[:, None] * len(matrix) + places
    np.subtract.at(matrix.reshape(-1), cells.ravel(), block.ravel())


def _between(left: SparseRows, matrix: np.ndarray, right: SparseRows) -> np.ndarray:
    """Return the diagonal of left @ matrix @ right'."""
    diagonal = np.zeros(len(left.values))
    for places, values in zip(left.places.T, left.values.T, strict=True):
        entries = matrix.take(places[:, None] * np.int64(right.width) + right.places)
        diagonal += values * np.einsum("ri,ri->r", entries, right.values)
    return diagonal
