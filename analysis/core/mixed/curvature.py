"""Approximate a criterion's second derivatives by the average information (Gilmour et al., 1995).

The exact curvature needs an evaluation of the criterion for each parameter. This approximation
needs one more solution with a factorisation that is already known.
"""

from collections.abc import Sequence

import numpy as np

from analysis.core.mixed.cholesky import Factorisation
from analysis.core.mixed.products import by_unit
from analysis.core.mixed.units import Parameters


def average_information(
    factorisation: Factorisation,
    parameters: Parameters,
    x: np.ndarray,
    sums: np.ndarray,
    outers: Sequence[np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    """Return the curvature in the covariance parameters `x`, as if β and σ were known.

    `sums` is Z'V⁻¹ times the residuals, divided by σ. For each unit, the criterion's gradient with
    respect to LL' must be `factorisation.information` minus its matrix in `outers`.

    The second result has a column for each parameter, with the derivative of ΛΛ' @ sums. The
    caller needs these columns to allow for β and σ.
    """
    units = factorisation.z.units
    factors = [factorisation.first, *factorisation.others]
    moves = np.zeros((len(sums), len(x)))
    # LL' is quadratic in L, so its gradient adds a curvature of its own. At a variance of zero,
    # this part is all that remains, and its sign says whether the variance should grow.
    bending = np.zeros((len(x), len(x)))
    for unit, (move, own) in enumerate(
        zip(by_unit(moves, units), by_unit(sums, units), strict=True)
    ):
        patterns, places = parameters.patterns[unit], parameters.places[unit]
        half = patterns @ factors[unit].T
        move[:, :, places] = ((half + half.mT) @ own[:, :, 0].T).T
        gradient = factorisation.information[unit] - outers[unit]
        flat = patterns.reshape(len(patterns), -1)
        bending[places, places] = 2 * flat @ (gradient @ patterns).reshape(flat.shape).T
    slopes = parameters.slopes(x)
    moves *= slopes
    curvature = moves.T @ factorisation.information_times(moves)
    return curvature + slopes[:, None] * bending * slopes, moves
