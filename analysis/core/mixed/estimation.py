"""Go from a criterion to its estimates, either thoroughly or quickly."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import logit

from analysis.core.errors import GazeError
from analysis.core.mixed.criteria import Criterion, LinearModel
from analysis.core.mixed.design import Design
from analysis.core.mixed.inference import Estimates, SmallSampleEstimates
from analysis.core.mixed.search import Evaluation, Minimum, descend, minimise

# Probabilities stay this far from 0 and 1, so that a condition without events keeps some weight in
# the working model.
SMALLEST_CHANCE = 1e-6


def minimum_of(model: Criterion) -> Minimum:
    """Return the criterion's minimum, or raise a `GazeError` if the search breaks down."""
    try:
        return minimise(model.at, model.start, model.parameters.effects)
    except np.linalg.LinAlgError as error:
        raise GazeError(
            f"The model cannot be fitted: {model.design.formula.response} hardly varies once its "
            "units and predictors are known. Give it fewer random effects."
        ) from error


def near_minimum_of(model: Criterion) -> Evaluation:
    """Return a point whose criterion is within about 0.001 of the minimum.

    This is several times as fast as `minimum_of`, if the model's start is near the minimum.
    """
    rough_at = partial(model.at, is_rough=True)
    try:
        point = descend(rough_at, model.start)
    except np.linalg.LinAlgError:
        point = None
    return point or rough_at(minimum_of(model).point.x)


def small_sample_estimates(
    design: Design, y: np.ndarray, fitted: np.ndarray, wald: Estimates
) -> tuple[SmallSampleEstimates, bool]:
    """Linearise a logistic model at its `fitted` probabilities, and fit that model by REML.

    Return both models' estimates, and whether the new fit converged.
    """
    chances = fitted.clip(SMALLEST_CHANCE, 1 - SMALLEST_CHANCE)
    weights = chances * (1 - chances)
    linearised = replace(design, y=logit(chances) + (y - fitted) / weights)
    working = LinearModel(linearised, reml=True, weights=weights)
    minimum = minimum_of(working)
    return SmallSampleEstimates(wald, working.estimates(minimum)), minimum.converged
