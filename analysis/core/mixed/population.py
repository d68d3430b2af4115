"""Simulate experiments from a mixed model whose parameters are known."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.core.errors import GazeError
from analysis.core.mixed.criteria import Criterion, Method, criterion_of
from analysis.core.mixed.design import Design

FEWEST_REPEATS = 20
MOST_REPEATS = 100_000


@dataclass(frozen=True)
class Population:
    """A design, and the true values of its model's parameters.

    Attributes
    ----------
    method : how a sample is fitted.
    coefficients : the value of each fixed effect, by name.
    factors : the matrix L of each unit, by name.
    sigma : the residual SD. It is 1 in a logistic model.
    has_small_sample_tests : whether a logistic sample gets the tests for few readers or items.
    origin : where the values come from, in words.
    """

    design: Design
    method: Method
    coefficients: pd.Series
    factors: dict[str, np.ndarray]
    sigma: float
    has_small_sample_tests: bool
    origin: str

    def __repr__(self) -> str:
        return f"{self.design.formula.text}\nIt assumes {self.origin}."

    @cached_property
    def fixed(self) -> np.ndarray:
        """Each row's expected value on the model's scale, without the random effects."""
        matrix = self.design.matrix[self.coefficients.index].to_numpy()
        return self.design.offset + matrix @ self.coefficients.to_numpy()

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """Return a new response, with new random effects for every reader and item."""
        expected = self.fixed.copy()
        for unit in self.design.units:
            root = self.sigma * self.factors[unit.name]
            effects = rng.standard_normal((unit.levels, len(root))) @ root.T
            expected += np.einsum("re,re->r", unit.columns, effects.take(unit.level, axis=0))
        if self.method == "logistic":
            return (rng.random(len(expected)) < expit(expected)).astype(float)
        return expected + self.sigma * rng.standard_normal(len(expected))

    def criterion(self) -> Criterion:
        """Return the design's criterion, with its start at the true values."""
        model = criterion_of(self.design, self.method)
        model.start_at(self.factors, self.design.basis.T @ (self.fixed - self.design.offset))
        return model


def require_count(name: str, count: object, least: int, most: int) -> None:
    """Raise a `GazeError` unless the argument `name` is a whole number in this range."""
    if not isinstance(count, Integral) or not least <= int(count) <= most:
        raise GazeError(f"`{name}` is {count!r}. Give a whole number from {least:,} to {most:,}.")


def generator(seed: int, *streams: int) -> np.random.Generator:
    """Return the random generator of a user's seed. Each stream has different numbers."""
    require_count("seed", seed, 0, 2**32 - 1)
    return np.random.default_rng([seed, *streams])
