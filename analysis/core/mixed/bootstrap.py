"""Compute confidence limits by refitting a model to responses that are simulated from it."""

from contextlib import suppress

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError
from analysis.core.frames import ALPHA, one_thread
from analysis.core.log import Progress
from analysis.core.mixed.estimation import near_minimum_of
from analysis.core.mixed.population import (
    FEWEST_REPEATS,
    MOST_REPEATS,
    Population,
    generator,
    require_count,
)


def bootstrap_intervals(population: Population, repeats: int, seed: int) -> pd.DataFrame:
    """Return `se`, `low`, `high` and `repeats` for the coefficients, and then for the SDs."""
    require_count("repeats", repeats, FEWEST_REPEATS, MOST_REPEATS)
    design = population.design
    rng = generator(seed)
    to_coefficients = np.linalg.inv(design.kept)
    progress = Progress("bootstrap samples", repeats)
    samples = []
    with one_thread():
        model = population.criterion()
        for _ in range(repeats):
            with suppress(GazeError):
                point = near_minimum_of(model.with_response(population.draw(rng)))
                factors = model.parameters.by_name(point.factors)
                sds = [
                    np.linalg.norm(one.rescaling @ factors[one.name], axis=1)
                    for one in design.units
                ]
                residual = [] if population.method == "logistic" else [1]
                samples.append(
                    [*to_coefficients @ point.beta, *point.sigma * np.hstack([*sds, residual])]
                )
            progress.advance()
    if len(samples) < repeats / 2:
        raise GazeError("Most simulated samples could not be fitted. Use fewer random effects.")
    low, high = np.quantile(samples, [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    se = np.std(samples, axis=0, ddof=1)
    return pd.DataFrame({"se": se, "low": low, "high": high, "repeats": len(samples)})
