"""Minimise a criterion, and estimate its curvature by differences of the gradient.

`minimise` is thorough, and works from any start. `descend` is for the many refits of a simulation,
which start near their minimum.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

import numpy as np
from scipy import optimize

from analysis.core.log import Progress
from analysis.core.mixed.units import NO_VARIANCE

# These five constants are on the scale of the parameters x, on which a standard error is near 1.
STEP = 1e-5
FLAT = 1e-5  # A smaller curvature counts as zero.
SADDLE = -1e-3
LARGEST_SLOPE = 1e-2  # A point with a steeper gradient is not a minimum.
ESCAPE = 0.5

CLEARLY_LOWER = 1e-4  # A smaller decrease in the criterion is ignored.
MOST_ESCAPES = 5
LBFGS = {"maxcor": 50, "gtol": 1e-5, "ftol": 1e-15, "maxfun": 3000, "maxls": 10}

CLOSE_ENOUGH = 2e-4  # `descend` stops if it expects to lower the criterion by less than this.
LEAST_CURVATURE = 1e-2
LONGEST_STEP = 2.5
MOST_NEWTON_STEPS = 50
SHORTENINGS = 3.0 ** -np.arange(6)


@dataclass(frozen=True)
class Evaluation:
    """The criterion, its gradient and the model's estimates at the parameters `x`."""

    x: np.ndarray
    criterion: float
    gradient: np.ndarray
    factors: list[np.ndarray]  # The matrix L of each unit.
    beta: np.ndarray
    effects: np.ndarray
    sigma: float = 1.0
    # The covariance of β, when x is treated as known.
    covariance: np.ndarray = field(default_factory=lambda: np.empty(0))
    rough_curvature: Callable[[], np.ndarray] | None = None

    @property
    def singular(self) -> bool:
        """Whether a random effect, or a combination of one unit's effects, has zero variance."""
        return any(np.linalg.norm(factor, -2) < NO_VARIANCE for factor in self.factors)


@dataclass(frozen=True)
class Minimum:
    """The `point` at which a search ended, and a neighbour one small step along each parameter."""

    point: Evaluation
    neighbours: list[Evaluation]

    @classmethod
    def around(cls, model_at: Callable[[np.ndarray], Evaluation], x: np.ndarray) -> Self:
        """Evaluate the model at `x` and at its neighbours."""
        return cls(model_at(x), [model_at(x + step) for step in STEP * np.eye(len(x))])

    def slopes_of(self, quantity: Callable[[Evaluation], np.ndarray]) -> np.ndarray:
        """Return the derivative of a quantity with respect to each parameter."""
        return (
            np.array([quantity(near) for near in self.neighbours]) - quantity(self.point)
        ) / STEP

    @property
    def curvature(self) -> np.ndarray:
        """The matrix of the criterion's second derivatives (the Hessian)."""
        slopes = self.slopes_of(lambda point: point.gradient)
        return (slopes + slopes.T) / 2

    def inverse_curvature(self) -> np.ndarray:
        """Return the inverse of the curvature, ignoring flat directions."""
        return positive_inverse(self.curvature)

    @property
    def converged(self) -> bool:
        """Whether the gradient is close to zero and the point is not a saddle point."""
        is_level = np.abs(self.point.gradient).max() < LARGEST_SLOPE
        return bool(is_level and np.linalg.eigvalsh(self.curvature).min() > SADDLE)


def minimise(
    model_at: Callable[[np.ndarray], Evaluation],
    start: np.ndarray,
    effects: Sequence[np.ndarray] = (),
) -> Minimum:
    """Return the minimum that a descent from `start` reaches.

    Each array in `effects` holds the indices in x that determine the variance of one random effect.

    The gradient with respect to an SD is always zero when that SD is zero, even if a larger
    variance would lower the criterion. The curvature along that SD is then negative, and the search
    continues in that direction.

    In a small sample, the criterion can have a second minimum at an SD of zero. If the criterion is
    lower at that SD, the search continues from there.
    """
    progress = Progress("steps of a mixed model")

    @lru_cache(maxsize=1)  # The last point of the descent is needed a second time.
    def at_values(*x: float) -> Evaluation:
        progress.advance()
        return model_at(np.array(x))

    def at(x: np.ndarray) -> Evaluation:
        return at_values(*x)

    def criterion(x: np.ndarray) -> tuple[float, np.ndarray]:
        point = at(x)
        return point.criterion, point.gradient

    for _ in range(MOST_ESCAPES):
        x = optimize.minimize(criterion, start, jac=True, method="L-BFGS-B", options=LBFGS).x
        minimum = Minimum.around(at, x)
        if not minimum.converged:
            start = x + ESCAPE * np.linalg.eigh(minimum.curvature).eigenvectors[:, 0]
            continue
        edges = (at(np.where(np.isin(range(len(x)), places), 0, x)) for places in effects)
        lowest = min(edges, key=lambda point: point.criterion, default=minimum.point)
        if lowest.criterion > minimum.point.criterion - CLEARLY_LOWER:
            break
        start = lowest.x
    return minimum


def descend(model_at: Callable[[np.ndarray], Evaluation], start: np.ndarray) -> Evaluation | None:
    """Return a point close to a minimum, by Newton's method, or None if the method fails.

    The evaluations must have a `rough_curvature`.
    """
    point = model_at(start)
    for _ in range(MOST_NEWTON_STEPS):
        assert point.rough_curvature
        values, directions = np.linalg.eigh(point.rough_curvature())
        curvatures = np.maximum(abs(values), LEAST_CURVATURE)
        slopes = directions.T @ point.gradient
        steps = -slopes / curvatures
        is_saddle = values[0] < -LEAST_CURVATURE
        if -steps @ slopes / 2 < CLOSE_ENOUGH:
            if not is_saddle:
                return point
            steps[0] = np.copysign(ESCAPE, steps[0])
        step = directions @ steps.clip(-LONGEST_STEP, LONGEST_STEP)
        trials = (model_at(point.x + share * step) for share in SHORTENINGS)
        lower = next((trial for trial in trials if trial.criterion < point.criterion), None)
        if lower is None:
            return None
        point = lower
        # After a short step, the last curvature is good enough to show that the search is over.
        slopes = directions.T @ point.gradient
        if not is_saddle and step @ step < 1 and slopes**2 @ (0.5 / curvatures) < CLOSE_ENOUGH:
            return point
    return None


def positive_inverse(curvature: np.ndarray) -> np.ndarray:
    """Invert a curvature matrix, ignoring the flat directions that a singular fit has."""
    values, vectors = np.linalg.eigh(curvature)
    is_curved = values > FLAT
    return vectors[:, is_curved] / values[is_curved] @ vectors[:, is_curved].T
