"""Name a fit's random effects by their levels, and predict the response of new rows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError, name_row
from analysis.core.formula import RandomTerm, columns_of, variables_of
from analysis.core.frames import require_frame
from analysis.core.matrix import predictors_of
from analysis.core.mixed.design import Design, offset_of
from analysis.core.mixed.inference import in_basis
from analysis.core.mixed.units import Unit

# For each unit by name, its random effects, with the shape levels × effects.
RandomEffects = Mapping[str, np.ndarray]


def effects_table(design: Design, effects: RandomEffects) -> pd.DataFrame:
    """Return a row for each random effect. The level of a unit such as `a:b` is written `1:x`."""
    tables = []
    for unit, (term, *_) in zip(design.units, design.formula.by_unit, strict=True):
        ids = _ids(design, unit, term)
        names = ids.iloc[:, 0] if ids.shape[1] == 1 else ids.astype(str).agg(":".join, axis=1)
        wide = pd.DataFrame(effects[unit.name], pd.Index(names.tolist(), object), unit.effects)
        long = wide.rename_axis(index="level", columns="term").stack().reset_index(name="estimate")
        tables.append(long.assign(unit=unit.name))
    return pd.concat(tables, ignore_index=True)[["unit", "level", "term", "estimate"]]


def predictions(
    design: Design, beta: np.ndarray, effects: RandomEffects, rows: pd.DataFrame
) -> np.ndarray:
    """Return each row's expected value on the model's scale, with the given units' effects."""
    formula = design.formula
    pairs = zip(design.units, formula.by_unit, strict=True)
    units = [(unit, terms) for unit, terms in pairs if unit.name in effects]
    random = [part for _, terms in units for term in terms for part in [*term.effects, term.unit]]
    needed = [*formula.predictors, *columns_of(variables_of(random))]
    require_frame(rows, needed)
    is_complete = rows[needed].notna().all(axis="columns").to_numpy()
    values = np.full(len(rows), np.nan)
    if not is_complete.any():
        return values

    rows = rows[is_complete]
    fixed = predictors_of(rows, formula.fixed, fitted=design.rows)
    matrix = fixed.matrix(formula.fixed, design.sum_coded)
    values[is_complete] = in_basis(matrix, design.columns) @ beta + offset_of(rows, formula)
    for unit, terms in units:
        matrices = [
            predictors_of(rows, term.effects, True, design.rows).matrix(
                term.effects, design.sum_coded
            )
            for term in terms
        ]
        own = effects[unit.name][_levels_of(rows, _ids(design, unit, terms[0]))]
        values[is_complete] += (np.hstack(matrices) * own).sum(axis=1)
    return values


def _ids(design: Design, unit: Unit, term: RandomTerm) -> pd.DataFrame:
    """Return a row for each level of the unit, with the columns that identify the level."""
    return design.rows[columns_of(term.unit)].iloc[np.unique(unit.level, return_index=True)[1]]


def _levels_of(rows: pd.DataFrame, ids: pd.DataFrame) -> np.ndarray:
    given = pd.MultiIndex.from_frame(rows[list(ids)].astype(object))
    places = pd.MultiIndex.from_frame(ids.astype(object)).get_indexer(given)
    if (places < 0).any():
        raise GazeError(
            f"The fit has no random effects for {name_row(rows[places < 0], list(ids))}. For a new "
            "reader or item, give random=False, or name only the other units in `random`."
        )
    return places
