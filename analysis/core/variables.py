"""Compute the variables of a formula, such as log(gaze + 1) or poly(length, 2), from columns."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError
from analysis.core.frames import require_numbers

# Each function that keeps the order of its values, with its inverse.
FUNCTIONS: dict[str, tuple[Callable, Callable]] = {
    "log": (np.log, np.exp),
    "log2": (np.log2, np.exp2),
    "log10": (np.log10, lambda y: 10**y),
    "log1p": (np.log1p, np.expm1),
    "exp": (np.exp, np.log),
    "sqrt": (np.sqrt, np.square),
    "I": (np.positive, np.positive),
    "offset": (np.positive, np.positive),
}
# Each operator, and the functions that give its left and its right operand from the result y.
OPERATORS: dict[str, tuple[Callable, Callable, Callable]] = {
    "+": (np.add, lambda y, right: y - right, lambda y, left: y - left),
    "-": (np.subtract, lambda y, right: y + right, lambda y, left: left - y),
    "*": (np.multiply, lambda y, right: y / right, lambda y, left: y / left),
    "/": (np.divide, lambda y, right: y * right, lambda y, left: left / y),
    "^": (np.power, lambda y, right: y ** (1 / right), lambda y, left: np.log(y) / np.log(left)),
}
# The further arguments of a function, with R's defaults.
OPTIONS: dict[str, dict[str, float]] = {
    **{name: {} for name in [*FUNCTIONS, "factor"]},
    "scale": {"center": True, "scale": True},
    "poly": {"degree": 1.0, "raw": False},
}
HIGHEST_DEGREE = 10


@dataclass(frozen=True)
class Variable:
    """A column of the data, or a `function` or operator with its `arguments`.

    `name` is the column's name, or the text of the expression. A number has the function "number".
    The last three fields are for `scale` and `poly`, and `calibrated` sets them.
    """

    name: str
    function: str = ""
    arguments: tuple["Variable", ...] = ()
    options: tuple[float, ...] = ()
    centre: float = 0
    spread: float = 1
    weights: tuple[tuple[float, ...], ...] = ()  # Each power's weight in each polynomial.

    def __str__(self) -> str:
        return self.name

    @property
    def columns(self) -> list[str]:
        """The columns from which the variable is computed."""
        if not self.function:
            return [self.name]
        return list(dict.fromkeys(name for one in self.arguments for name in one.columns))

    @property
    def column(self) -> str:
        """The first of the `columns`. A factor has only one."""
        return self.columns[0]


def calibrated(variable: Variable, data: pd.DataFrame) -> Variable:
    """Return the variable with the constants that `scale` and `poly` take from the data.

    The variable can then be computed for other rows, such as those of a prediction.
    """
    variable = replace(variable, arguments=tuple(calibrated(a, data) for a in variable.arguments))
    if variable.function not in ("scale", "poly"):
        return variable
    sample = _computed(variable.arguments[0], data)
    sample = sample[np.isfinite(sample)]
    if len(np.unique(sample)) < 2:
        raise GazeError(f"{variable} needs at least two different values. Remove that term.")
    if variable.function == "poly":
        return _with_polynomials(variable, sample)
    centres, scales = variable.options
    centre = sample.mean() if centres else 0
    spread = np.sqrt(((sample - centre) ** 2).sum() / (len(sample) - 1)) if scales else 1
    return replace(variable, centre=centre, spread=spread)


def numbers_of(rows: pd.DataFrame, variable: Variable) -> np.ndarray:
    """Return the value of a `calibrated` variable in each row. `poly` gives several columns."""
    numbers = _computed(variable, rows)
    undefined = ~np.isfinite(numbers).reshape(len(rows), -1).all(axis=1)
    if undefined.any():
        example = rows[undefined].iloc[0]
        where = " and ".join(f"{name} is {example[name]:g}" for name in variable.columns)
        raise GazeError(
            f"{variable} is undefined in {undefined.sum():,} rows, for example where {where}. "
            "Leave those rows out, or make them empty."
        )
    return numbers


def undone(variable: Variable, values: np.ndarray) -> np.ndarray:
    """Return the values of the variable's column at which the variable has these `values`."""
    if not variable.function:
        return values
    inner, *others = [one for one in variable.arguments if one.columns]
    if others:
        raise GazeError(
            f"{variable} combines several columns, so it cannot be transformed back. Compute it "
            "in a new column, and use that column as the response."
        )
    if variable.function in OPERATORS:
        side = variable.arguments.index(inner)
        constant = _computed(variable.arguments[1 - side], pd.DataFrame())
        return undone(inner, OPERATORS[variable.function][1 + side](values, constant))
    if variable.function in FUNCTIONS:
        return undone(inner, FUNCTIONS[variable.function][1](values))
    return undone(inner, variable.centre + variable.spread * values)


@np.errstate(all="ignore")
def _computed(variable: Variable, rows: pd.DataFrame) -> np.ndarray:
    if not variable.function:
        require_numbers(rows, [variable.name])
        return rows[variable.name].to_numpy(float, na_value=np.nan)
    if variable.function == "number":
        return np.array(float(variable.name))
    values = [_computed(one, rows) for one in variable.arguments]
    if variable.function in FUNCTIONS | OPERATORS:
        return (FUNCTIONS | OPERATORS)[variable.function][0](*values)
    scaled = (values[0] - variable.centre) / variable.spread
    if variable.function == "scale":
        return scaled
    return np.vander(scaled, len(variable.weights), increasing=True) @ variable.weights


def _with_polynomials(variable: Variable, sample: np.ndarray) -> Variable:
    """Choose the plain powers, or R's polynomials that are orthonormal over the sample."""
    degree, is_raw = variable.options
    highest = min(HIGHEST_DEGREE, len(np.unique(sample)) - 1)
    if degree not in range(1, highest + 1):
        raise GazeError(f"In {variable}, the degree must be a whole number from 1 to {highest}.")
    weights = np.eye(int(degree) + 1)
    if not is_raw:
        variable = replace(variable, centre=sample.mean(), spread=sample.std())
        scaled = (sample - variable.centre) / variable.spread
        root = np.linalg.qr(np.vander(scaled, len(weights), increasing=True), mode="r")
        weights = np.linalg.inv(root) * np.sign(np.diagonal(root))
    return replace(variable, weights=tuple(map(tuple, weights[:, 1:])))
