"""Likelihood-ratio tests, for effects that are infinite because a condition has no events."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.linalg import null_space

from analysis.errors import GazeError
from analysis.stats.mixed import MixedFit, fit_mixed


def sound_logistic_fit(data: pd.DataFrame, formula: str) -> MixedFit:
    """A logistic fit, or a `GazeError` if it diverges."""
    fit = fit_mixed(data, formula, "logistic")
    if fit.diverged:
        raise GazeError(
            "its random effects became implausibly large, as they do if the event is rare or "
            "almost certain for most readers or items"
        )
    return fit


class Ratios:
    """Tests on one model's `data`, all with the same `random` effects."""

    def __init__(self, data: pd.DataFrame, random: str) -> None:
        self.data = data
        self.random = random
        self._larger: dict[tuple[str, ...], MixedFit] = {}

    def test(self, constraints: pd.DataFrame) -> tuple[float, int, float]:
        """χ², its df and p, that each row's weighted sum of the coefficients is zero.

        The larger model has a coefficient for each column. If one of them is infinite, χ² gets one
        more df. Otherwise 0 against 3 events would give p = .04, where the exact mid-p is .125.
        """
        names = tuple(constraints)
        matrix = np.column_stack([self._column(name) for name in names])
        if names not in self._larger:
            self._larger[names] = self._fit(matrix)
        larger = self._larger[names]
        smaller = self._fit(matrix @ null_space(constraints))
        chi2 = larger.likelihood_ratio(smaller)["chi2"].item()
        df = len(constraints) + larger.separated
        return chi2, df, stats.chi2.sf(chi2, df)

    def _column(self, coefficient: str) -> np.ndarray:
        factors = [] if coefficient == "Intercept" else coefficient.split(":")
        return self.data[factors].to_numpy(float).prod(axis=1)

    def _fit(self, matrix: np.ndarray) -> MixedFit:
        columns = {f"fixed{place}": column for place, column in enumerate(matrix.T)}
        formula = f"y ~ 0 + {' + '.join(columns)} + {self.random}"
        fit = sound_logistic_fit(self.data.assign(**columns), formula)
        if not fit.converged:
            raise GazeError("a model of its likelihood-ratio tests did not converge")
        return fit
