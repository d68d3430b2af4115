"""Estimates whose errors may go together within a sentence, or within readers and texts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.stats import t

from analysis.stats.linear import clustered_fit, linear_combinations

FEWEST_SENTENCES = 10  # Below this, clustered errors are too small.
ROUNDING_ERROR = 1e-10


@dataclass(frozen=True)
class Design:
    """A model `matrix` for some rows, and `contrasts`: named rows of weights on its columns."""

    matrix: pd.DataFrame
    contrasts: pd.DataFrame

    @classmethod
    def picking(cls, matrix: pd.DataFrame, names: list[str]) -> "Design":
        """The design whose contrasts are the coefficients of those columns."""
        identity = pd.DataFrame(np.eye(matrix.shape[1]), matrix.columns, matrix.columns)
        return cls(matrix, identity.loc[names])

    def fit(self, y: pd.Series, sentences: pd.Series) -> Any:
        """The least-squares fit, with errors clustered by sentence."""
        rows = self.matrix.index
        return clustered_fit(y[rows], self.matrix, sentences[rows])

    def test(self, y: pd.Series, sentences: pd.Series, corrected: bool = False) -> pd.DataFrame:
        """Each contrast's `estimate`, `se`, `low`, `high` and `p`.

        If `corrected`, the limits and p are Bonferroni-corrected for the number of contrasts.
        """
        if self.contrasts.empty:
            return pd.DataFrame()
        family = len(self.contrasts) if corrected else 1
        table = linear_combinations(self.fit(y, sentences), self.contrasts.to_numpy(), family)
        return table.set_axis(self.contrasts.index)


def between_designs(
    first: Design, second: Design, y: pd.Series, sentences: pd.Series
) -> pd.DataFrame:
    """Each shared contrast in the first design minus the same in the second.

    Returns the columns of `Design.test`. The two designs are fitted as one model, which gives the
    covariance of their estimates.
    """
    shared = first.contrasts.index.intersection(second.contrasts.index, sort=False)
    if shared.empty:
        return pd.DataFrame()
    rows = first.matrix.index.append(second.matrix.index)
    fit = clustered_fit(y[rows], block_diag(first.matrix, second.matrix), sentences[rows])
    weights = np.hstack([first.contrasts.loc[shared], -second.contrasts.loc[shared]])
    with np.errstate(invalid="ignore", divide="ignore"):
        differences = linear_combinations(fit, weights).set_axis(shared)
    # Two designs can give the same estimate whatever the data. Their test is then rounding error.
    is_same = differences["estimate"].abs() < ROUNDING_ERROR
    differences.loc[is_same, ["estimate", "se", "low", "high"]] = 0
    differences.loc[is_same, "p"] = 1
    return differences


def crossed_interval(values: pd.Series, first: pd.Series, second: pd.Series) -> tuple[float, float]:
    """The 95% limits of a mean, if the values go together within each of two crossed units.

    The variance is clustered both ways (Cameron, Gelbach and Miller, 2011), and is never less than
    either way alone. The degrees of freedom are those of the unit that has fewer members.
    """
    fewest = min(first.nunique(), second.nunique())
    if fewest < 2:
        return np.nan, np.nan
    deviations = (values - values.mean()) / len(values)

    def variance(*units: pd.Series) -> float:
        sums = deviations.groupby([unit.to_numpy() for unit in units]).sum()
        return (sums**2).sum() * len(sums) / (len(sums) - 1)

    apart = [variance(first), variance(second)]
    together = sum(apart) - variance(first, second)
    margin = t.ppf(0.975, fewest - 1) * np.sqrt(max(together, *apart))
    return values.mean() - margin, values.mean() + margin
