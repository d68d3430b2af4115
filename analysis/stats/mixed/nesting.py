"""A unit and those nested in it, as one. That is the same model, and may be far faster to fit.

Only the largest unit is factorised level by level. Beside (1 | word:sound), (1 | word) would be a
large dense matrix. Joined, each word has four effects, of which three share one variance.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.stats.mixed.units import Unit

# A step costs about the cube of the dense matrix's width, plus this for each row and two effects.
COST_OF_A_ROW = 30


def arranged(units: Sequence[Unit]) -> list[Unit]:
    """The units, with one nest of them joined if that saves work."""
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
    """For each of the unit's levels, a level of the parent that it occurs with."""
    parents = np.empty(unit.levels, dtype=int)
    parents[unit.level] = parent.level
    return parents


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
    """Each nested unit has its columns once for its first level in a parent's, its second, …"""
    parent = nest[0][0]
    columns = []
    for unit, copies in nest:
        nth = pd.Series(range(unit.levels)).groupby(_parents(unit, parent)).cumcount().to_numpy()
        columns += [unit.columns * (nth[unit.level] == copy)[:, None] for copy in range(copies)]
    return Unit(
        name=parent.name,
        level=parent.level,
        levels=parent.levels,
        columns=np.hstack(columns),
        effects=[effect for unit, copies in nest for effect in unit.effects * copies],
        rescaling=np.empty(0),
        is_free=np.empty(0),
        nest=tuple(nest),
    )
