"""Test one effect in many simulated experiments, each with the verdict of a full analysis."""

from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from analysis.core.errors import GazeError
from analysis.core.mixed.criteria import Criterion
from analysis.core.mixed.estimation import near_minimum_of, small_sample_estimates
from analysis.core.mixed.inference import Estimates, SmallSampleEstimates
from analysis.core.mixed.population import Population, generator
from analysis.core.mixed.search import Minimum

# The full test costs more than the fit, so it is run only if t is near its critical value. That
# value lies between z and the t that has this many degrees of freedom for each reader or item.
LEAST_DF_PER_LEVEL = 1 / 5
# A logistic model's full standard error lies within these multiples of the rough one.
LOGISTIC_ERRORS = np.array([0.97, 1.1])


def simulated_tests(
    population: Population, weights: pd.Series, alpha: float, seed: int, start: int, repeats: int
) -> tuple[int, int]:
    """Simulate experiments, and return how many were significant and how many could be fitted."""
    test = QuickTest(population, weights, alpha)
    rng = generator(seed, len(population.design.y), start)
    verdicts = []
    for _ in range(repeats):
        with suppress(GazeError):
            verdicts.append(test.is_significant(population.draw(rng)))
    return sum(verdicts), len(verdicts)


class QuickTest:
    """The test of one weighted sum of coefficients, for many responses of one design."""

    def __init__(self, population: Population, weights: pd.Series, alpha: float) -> None:
        self.population = population
        self.alpha = alpha
        self.model = population.criterion()
        self.weights = population.design.weights_on_basis({"": weights.to_dict()})
        least_df = LEAST_DF_PER_LEVEL * min(unit.levels for unit in population.design.units)
        limits = stdtrit([np.inf, least_df], 1 - alpha / 2)
        if population.method == "logistic":
            limits *= LOGISTIC_ERRORS
        self.too_small, self.large_enough = limits

    def is_significant(self, y: np.ndarray) -> bool:
        """Fit the response, and return whether the sum differs significantly from zero."""
        model = self.model.with_response(y)
        point = near_minimum_of(model)
        (weights,) = self.weights
        t = abs(weights @ point.beta) / np.sqrt(weights @ point.covariance @ weights)
        if not self.too_small < t < self.large_enough:
            return bool(t >= self.large_enough)
        return bool(
            self._estimates(model, point.x, y).t_tests(self.weights)["p"].item() < self.alpha
        )

    def _estimates(
        self, model: Criterion, x: np.ndarray, y: np.ndarray
    ) -> Estimates | SmallSampleEstimates:
        minimum = Minimum.around(model.at, x)
        estimates = model.estimates(minimum)
        if not self.population.has_small_sample_tests:
            return estimates
        return small_sample_estimates(model.design, y, model.fitted(minimum.point), estimates)[0]
