"""Describe each unit's random effects, and the parameters of their covariance.

A unit is a grouping factor, such as reader or item.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from analysis.core.errors import GazeError
from analysis.core.matrix import drop_collinear

NO_VARIANCE = 1e-3  # A smaller SD counts as zero. The scale is residual SDs, or log odds.
STARTING_SD = 0.5  # The search cannot start at an SD of zero, because the gradient is zero there.
LEAST_WARM_SD = 0.05  # The same holds for a search that starts from an earlier fit.
LARGEST_ANGLE = 12  # With a larger argument of sinh, the residual is lost in rounding error.

# One step of the search costs about the cube of the dense matrix's width, plus this amount for each
# row and each pair of effects.
COST_OF_A_ROW = 30


@dataclass(frozen=True)
class Unit:
    """A grouping factor, such as reader, with the columns of its random intercept and slopes.

    The columns are rescaled, and the columns of effects that may correlate are made orthogonal.
    This does not change the model, but makes it easier to fit.
    """

    name: str
    level: np.ndarray  # The level of each row, numbered from 0.
    columns: np.ndarray  # The shape is rows × effects.
    effects: list[str]
    rescaling: np.ndarray  # columns = the formula's columns @ rescaling
    is_free: np.ndarray  # True for the entries of L that are not fixed at zero.
    # If this unit joins several units, `nest` holds each of them with its number of copies.
    nest: tuple[tuple["Unit", int], ...] = ()

    @cached_property
    def levels(self) -> int:
        """The number of levels."""
        return int(self.level.max()) + 1

    @property
    def size(self) -> int:
        """The number of columns that this unit has in Z."""
        return self.levels * len(self.effects)

    @property
    def parts(self) -> list[tuple["Unit", list[slice]]]:
        """The formula's units that this unit represents, each with a slice of effects per copy."""
        parts = []
        start = 0
        for unit, copies in self.nest or [(self, 1)]:
            width = len(unit.effects)
            starts = range(start, start + copies * width, width)
            parts.append((unit, [slice(first, first + width) for first in starts]))
            start += copies * width
        return parts

    def is_identified(self) -> bool:
        """Return whether every change in the effects' covariance changes the rows' covariance.

        This is false, for example, for the slope of a predictor that is constant within each level.
        """
        count = len(self.effects)
        sums = [
            np.bincount(self.level, one * other) for one, other in product(self.columns.T, repeat=2)
        ]
        a = np.transpose(sums).reshape(self.levels, count, count)
        # For each pair of free entries E and F, sum tr(A E A F) over the levels.
        pairs = np.tensordot(a, a, axes=(0, 0))
        information = pairs.transpose(0, 2, 1, 3) + pairs.transpose(0, 2, 3, 1)
        values = np.linalg.eigvalsh(information[self.is_free][:, self.is_free])
        return bool(values.min() > 1e-12 * values.max())


def make_unit(
    name: str, level: np.ndarray, matrices: Sequence[pd.DataFrame], correlated: Sequence[bool]
) -> Unit:
    """Return a unit, given the model matrix of each of its random terms."""
    rows_by_level = np.bincount(level)
    if len(rows_by_level) < 2:
        raise GazeError(f"A random term needs at least two levels, but {name} has one.")
    effects: list[str] = []
    for effect in (effect for matrix in matrices for effect in matrix):
        # In (x | reader) + (z | reader), each term has an intercept. Only their sum is identified.
        copies = sum(name.partition(" (again")[0] == effect for name in effects)
        effects.append(effect + " (again)" * copies)
    if rows_by_level.max() <= max(matrix.shape[1] for matrix in matrices):
        raise GazeError(
            f"No {name} has more rows than random effects ({', '.join(effects)}), so these cannot "
            "be told from the residual."
        )

    rescalings = []
    free_entries = []
    for matrix, is_correlated in zip(matrices, correlated, strict=True):
        for effect in drop_collinear(matrix)[1]:
            raise GazeError(f"The slope of {effect} by {name} is constant, or repeats another.")
        ones = np.ones((matrix.shape[1], matrix.shape[1]))
        is_free = np.tril(ones) if is_correlated else np.eye(len(ones))
        mean_products = matrix.to_numpy().T @ matrix.to_numpy() / len(matrix)
        root = np.linalg.cholesky(mean_products * (is_free + is_free.T > 0))
        rescalings.append(np.linalg.inv(root).T)
        free_entries.append(is_free)
    rescaling = block_diag(*rescalings)
    return Unit(
        name=name,
        level=level,
        columns=np.hstack(matrices) @ rescaling,
        effects=effects,
        rescaling=rescaling,
        is_free=block_diag(*free_entries) > 0,
    )


class Parameters:
    """The mapping between the free entries of every unit's L and one parameter vector x.

    The entries are transformed so that the criterion has about the same curvature in every
    direction. If each of J levels has the information a, the curvature with respect to an SD θ is
    about J (2aθ / (1 + aθ²))². With θ = sinh(x / √J) / √a, the curvature with respect to x is near
    4 for any SD that is clearly above zero. This halves the number of steps in the search. The
    signs in L do not matter, so x needs no bounds.
    """

    def __init__(self, units: Sequence[Unit], information: float) -> None:
        """`information` is the total over all rows. In a linear model, it is the number of rows."""
        self.parts = [(place, *part) for place, unit in enumerate(units) for part in unit.parts]
        counts = [unit.is_free.sum() for _, unit, _ in self.parts]
        self.root_levels = np.sqrt(np.repeat([unit.levels for _, unit, _ in self.parts], counts))
        self.root_information = np.sqrt(information) / self.root_levels
        # For each unit, a matrix for each of its parameters, with 1 where L has that parameter.
        self.patterns = [_patterns(unit) for unit in units]
        ends = np.cumsum([0, *map(len, self.patterns)])
        self.places = [slice(*pair) for pair in pairwise(ends)]
        self.start = self.of(
            {unit.name: STARTING_SD * np.eye(len(unit.effects)) for _, unit, _ in self.parts}
        )

    @property
    def effects(self) -> list[np.ndarray]:
        """For each random effect, the indices in x of that effect's row of L."""
        lengths = np.concatenate([unit.is_free.sum(axis=1) for _, unit, _ in self.parts])
        return np.split(np.arange(len(self.start)), np.cumsum(lengths)[:-1])

    def of(self, factors: Mapping[str, np.ndarray]) -> np.ndarray:
        """Return an x from which to start a search, given the matrix L of each unit by name."""
        entries = []
        for _, unit, _ in self.parts:
            factor = factors[unit.name].copy()
            diagonal = np.diagonal(factor)
            np.fill_diagonal(factor, np.copysign(np.fmax(abs(diagonal), LEAST_WARM_SD), diagonal))
            entries.append(factor[unit.is_free])
        return np.arcsinh(np.concatenate(entries) * self.root_information) * self.root_levels

    def factors(self, x: np.ndarray) -> list[np.ndarray]:
        """Return the matrix L of each unit at the parameters `x`."""
        entries = np.sinh(self._angles(x)) / self.root_information
        return [
            np.einsum("p,pij->ij", entries[places], patterns)
            for places, patterns in zip(self.places, self.patterns, strict=True)
        ]

    def by_name(self, factors: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
        """Return the matrix L of each unit of the formula, by the unit's name."""
        return {unit.name: factors[place][copy, copy] for place, unit, (copy, *_) in self.parts}

    def gradient(self, x: np.ndarray, by_factor: Sequence[np.ndarray]) -> np.ndarray:
        """Convert the gradient with respect to each L into the gradient with respect to x."""
        pairs = zip(self.patterns, by_factor, strict=True)
        by_entry = [np.einsum("pij,ij->p", patterns, gradient) for patterns, gradient in pairs]
        return np.concatenate(by_entry) * self.slopes(x)

    def slopes(self, x: np.ndarray) -> np.ndarray:
        """Return the derivative of each entry of L with respect to its parameter."""
        return np.cosh(self._angles(x)) / (self.root_information * self.root_levels)

    def _angles(self, x: np.ndarray) -> np.ndarray:
        return (x / self.root_levels).clip(-LARGEST_ANGLE, LARGEST_ANGLE)


def _patterns(unit: Unit) -> np.ndarray:
    patterns = []
    for part, copies in unit.parts:
        for row, column in np.argwhere(part.is_free):
            patterns.append(np.zeros((len(unit.effects), len(unit.effects))))
            for copy in copies:
                patterns[-1][copy, copy][row, column] = 1
    return np.array(patterns)


def effects_by_name(unit: Unit, effects: np.ndarray) -> dict[str, np.ndarray]:
    """Split an arranged unit's random effects into those of the formula's units.

    Each array has the shape levels × effects. The results are for the formula's own columns.
    """
    by_name = {}
    for part, copies in unit.parts:
        by_copy = np.array([effects[:, copy] for copy in copies])
        by_name[part.name] = by_copy[_nth(part, unit), _parents(part, unit)] @ part.rescaling.T
    return by_name


def arranged(units: Sequence[Unit]) -> list[Unit]:
    """Return the units, after joining one unit with the units nested in it if that is faster.

    Joining does not change the model. Only the largest unit is factorised level by level, so a
    model with both (1 | word) and (1 | word:sound) would need a large dense matrix. If sound has
    three levels, the joined unit has four effects for each word, and three of them share one
    variance.
    """
    largest = max(units, key=lambda unit: unit.size)
    best = [(largest, 1)]
    for parent in units:
        nest = [(unit, _most_within(unit, parent)) for unit in units if _is_within(unit, parent)]
        nest.sort(key=lambda part: part[0] is not parent)
        if parent.levels * _effects(nest) > largest.size and _cost(nest, units) < _cost(
            best, units
        ):
            best = nest
    if len(best) == 1:
        return list(units)
    names = [unit.name for unit, _ in best]
    return [_joined(best), *(unit for unit in units if unit.name not in names)]


def _parents(unit: Unit, parent: Unit) -> np.ndarray:
    """Return, for each level of the unit, one level of the parent that occurs with it."""
    parents = np.empty(unit.levels, dtype=int)
    parents[unit.level] = parent.level
    return parents


def _nth(unit: Unit, parent: Unit) -> np.ndarray:
    """Number the unit's levels from 0 within each level of the parent."""
    return pd.Series(range(unit.levels)).groupby(_parents(unit, parent)).cumcount().to_numpy()


def _is_within(unit: Unit, parent: Unit) -> bool:
    return np.array_equal(_parents(unit, parent)[unit.level], parent.level)


def _most_within(unit: Unit, parent: Unit) -> int:
    return int(np.bincount(_parents(unit, parent)).max())


def _effects(nest: list[tuple[Unit, int]]) -> int:
    return sum(len(unit.effects) * copies for unit, copies in nest)


def _cost(nest: list[tuple[Unit, int]], units: Sequence[Unit]) -> float:
    dense = sum(unit.size for unit in units) - sum(unit.size for unit, _ in nest)
    return float(dense) ** 3 + COST_OF_A_ROW * len(units[0].level) * _effects(nest) ** 2


def _joined(nest: list[tuple[Unit, int]]) -> Unit:
    """Join a parent and its nested units into one unit that has the levels of the parent.

    A nested unit gets one copy of its columns for its first level within each parent level, another
    copy for its second level, and so on.
    """
    parent = nest[0][0]
    columns = []
    for unit, copies in nest:
        nth = _nth(unit, parent)
        columns += [unit.columns * (nth[unit.level] == copy)[:, None] for copy in range(copies)]
    return Unit(
        name=parent.name,
        level=parent.level,
        columns=np.hstack(columns),
        effects=[effect for unit, copies in nest for effect in unit.effects * copies],
        rescaling=np.empty(0),
        is_free=np.empty(0),
        nest=tuple(nest),
    )
