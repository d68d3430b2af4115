"""A criterion's minimum by L-BFGS, and its curvature there from differences of the gradient."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from scipy import optimize

from analysis.core.log import Progress
from analysis.core.mixed.units import NO_VARIANCE

# All of these are in the units of x, in which a standard error is near 1.
STEP = 1e-5
FLAT = 1e-5  # A smaller curvature is none.
SADDLE = -1e-3
LARGEST_SLOPE = 1e-2  # At a minimum.
ESCAPE = 0.5

CLEARLY_LOWER = 1e-4  # Of the criterion.
MOST_ESCAPES = 5
LBFGS = {"maxcor": 50, "gtol": 1e-5, "ftol": 1e-15, "maxfun": 3000, "maxls": 10}


@dataclass(frozen=True)
class Evaluation:
    """The model at the parameters x."""

    x: np.ndarray
    criterion: float
    gradient: np.ndarray
    factors: list[np.ndarray]  # Each unit's L.
    beta: np.ndarray
    effects: np.ndarray
    sigma: float = 1.0
    covariance: np.ndarray = field(default_factory=lambda: np.empty(0))  # Of β, if x is known.

    @property
    def singular(self) -> bool:
        """Whether some effect, or some combination of a unit's effects, has no variance."""
        return any(np.linalg.norm(factor, -2) < NO_VARIANCE for factor in self.factors)


@dataclass(frozen=True)
class Minimum:
    """A point, and its neighbours a small step along each parameter."""

    point: Evaluation
    neighbours: list[Evaluation]

    def slopes_of(self, quantity: Callable[[Evaluation], np.ndarray]) -> np.ndarray:
        """A quantity's derivative in each parameter."""
        return (
            np.array([quantity(near) for near in self.neighbours]) - quantity(self.point)
        ) / STEP

    @property
    def curvature(self) -> np.ndarray:
        slopes = self.slopes_of(lambda point: point.gradient)
        return (slopes + slopes.T) / 2

    def inverse_curvature(self) -> np.ndarray:
        return positive_inverse(self.curvature)

    @property
    def converged(self) -> bool:
        is_level = np.abs(self.point.gradient).max() < LARGEST_SLOPE
        return bool(is_level and np.linalg.eigvalsh(self.curvature).min() > SADDLE)


def minimise(
    model_at: Callable[[np.ndarray], Evaluation],
    start: np.ndarray,
    effects: Sequence[np.ndarray] = (),
) -> Minimum:
    """The lowest point that a descent from `start` reaches. Each of the `effects` is the places in
    x that give one random effect its variance.

    The gradient in an SD of zero is always zero, even if the criterion falls with the variance.
    The curvature in that SD is then negative, and the search goes on in its direction.

    A small sample can have a second minimum at an SD of zero. If that is lower, the search goes on
    from there.
    """
    progress = Progress("steps of a mixed model")

    @lru_cache(maxsize=1)  # The descent's last point is asked for again.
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
        minimum = Minimum(at(x), [at(x + step) for step in STEP * np.eye(len(x))])
        if not minimum.converged:
            start = x + ESCAPE * np.linalg.eigh(minimum.curvature).eigenvectors[:, 0]
            continue
        edges = (at(np.where(np.isin(range(len(x)), places), 0, x)) for places in effects)
        lowest = min(edges, key=lambda point: point.criterion, default=minimum.point)
        if lowest.criterion > minimum.point.criterion - CLEARLY_LOWER:
            break
        start = lowest.x
    return minimum


def positive_inverse(curvature: np.ndarray) -> np.ndarray:
    """The inverse, without the flat directions that a singular fit has."""
    values, vectors = np.linalg.eigh(curvature)
    is_curved = values > FLAT
    return vectors[:, is_curved] / values[is_curved] @ vectors[:, is_curved].T
