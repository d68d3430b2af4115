"""Marginal means, as weights on the coefficients. The rules are those of R's emmeans."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like, is_number

from analysis.core.errors import GazeError, did_you_mean
from analysis.core.formula import Variable, variables_of
from analysis.core.frames import levels
from analysis.core.matrix import Predictors, Shares, is_factor, numbers_of
from analysis.core.mixed.design import Design

MOST_VALUES = 20  # Of a number that is to be taken value by value.


def cells_of(design: Design, names: Sequence[str], at: Mapping[str, Any]) -> pd.DataFrame:
    """Each combination of the levels of `names` and the values in `at`. The last varies fastest."""
    predictors = [variable.column for variable in variables_of(design.formula.fixed)]
    choices = {}
    for name in [*(name for name in at if name not in names), *names]:
        if name not in predictors:
            advice = did_you_mean(str(name), predictors)
            raise GazeError(f"{name!r} is not among the fixed effects. {advice}")
        choices[name] = _choices(design.rows[name], at.get(name))
    return pd.DataFrame(product(*choices.values()), columns=list(choices))


def weights_of(design: Design, cells: pd.DataFrame) -> pd.DataFrame:
    """The model matrix's row for each cell, averaged over what the cells leave open."""
    values: dict[Variable, np.ndarray | Shares] = {}
    for variable in variables_of(design.formula.fixed):
        if is_factor(design.rows, variable):
            values[variable] = _shares(design.rows[variable.column], cells)
        else:
            values[variable] = _numbers(design.rows, variable, cells)
    return Predictors(values, len(cells)).matrix(design.formula.fixed, design.sum_coded)


def _choices(column: pd.Series, given: Any) -> list[Any]:
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    if given is None:
        if not is_category and column.nunique() > MOST_VALUES:
            raise GazeError(f"{column.name} is a number. Give its values in `at`.")
        return levels(column)
    choices = list(given) if is_list_like(given) else [given]
    for choice in choices:
        if is_category and choice not in levels(column):
            raise GazeError(f"{column.name} has the levels {levels(column)}, but not {choice!r}.")
        if not is_category and not is_number(choice):
            raise GazeError(f"{column.name} is a number, so it cannot be at {choice!r}.")
    return choices


def _shares(column: pd.Series, cells: pd.DataFrame) -> Shares:
    """If the cells do not fix a factor, its levels count equally, however many rows each has."""
    its_levels = levels(column)
    if column.name in cells:
        return {level: (cells[column.name] == level).to_numpy() for level in its_levels}
    return dict.fromkeys(its_levels, np.full(len(cells), 1 / len(its_levels)))


def _numbers(rows: pd.DataFrame, variable: Variable, cells: pd.DataFrame) -> np.ndarray:
    """A number that is left open is at its mean. If it has two values it is taken for a factor."""
    if variable.column in cells:
        return numbers_of(cells, variable).to_numpy()
    column = rows[variable.column].astype(float)
    typical = column.unique() if column.nunique() == 2 else [column.mean()]
    results = numbers_of(pd.DataFrame({variable.column: typical}), variable)
    return np.full(len(cells), np.mean(results))
