"""Tests of linear combinations of β, with Satterthwaite's df as in lmerTest (Kuznetsova et al.)."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from analysis.core.frames import ALPHA
from analysis.core.matrix import drop_collinear

ROUNDING = 1e-7


@dataclass(frozen=True)
class Estimates:
    """β, its covariance, and how well that covariance is known. Weights have a row for each sum."""

    beta: np.ndarray
    covariance: np.ndarray
    covariance_slopes: np.ndarray  # Its derivative in each covariance parameter.
    parameter_covariance: np.ndarray
    residual_df: float
    is_finite: bool = True

    def t_tests(self, weights: np.ndarray) -> pd.DataFrame:
        return _t_tests(weights @ self.beta, np.sqrt(self._variances(weights)), self._df(weights))

    def f_test(self, weights: np.ndarray) -> dict[str, float]:
        """That all the sums are zero. They are turned into independent ones, whose t² add up."""
        if np.isnan(weights).any():
            return {"f": np.nan, "df1": len(weights), "df2": np.nan, "p": np.nan}
        # A sum that the others imply adds nothing, and has no variance of its own.
        rank = drop_collinear(pd.DataFrame(weights.T))[0].shape[1]
        directions = np.linalg.eigh(weights @ self.covariance @ weights.T).eigenvectors[:, -rank:]
        independent = directions.T @ weights
        f = np.mean((independent @ self.beta) ** 2 / self._variances(independent))
        return _f_test(f, rank, _pooled(self._df(independent)))

    def _variances(self, weights: np.ndarray) -> np.ndarray:
        return (weights @ self.covariance * weights).sum(axis=1)

    def _df(self, weights: np.ndarray) -> np.ndarray:
        """2 over the variance of the log of each sum's variance, by the delta method.

        σ is profiled out, so its share is independent of the other parameters' and adds to it.
        """
        slopes = (weights @ self.covariance_slopes * weights).sum(axis=2) / self._variances(weights)
        of_parameters = (self.parameter_covariance @ slopes * slopes).sum(axis=0)
        with np.errstate(divide="ignore"):
            return 2 / (of_parameters + 2 / self.residual_df)


@dataclass(frozen=True)
class SmallSampleEstimates:
    """A logistic model's `wald` estimates, beside its `working` linear model's covariance.

    Maximum likelihood gives too small variances from few readers or items, and no df. REML gives
    both for the working model. Its errors can be too small for rare events, so the larger is used.
    """

    wald: Estimates
    working: Estimates

    def t_tests(self, weights: np.ndarray) -> pd.DataFrame:
        wald = self.wald.t_tests(weights)
        working = self.working.t_tests(weights)
        return _t_tests(wald["estimate"], np.maximum(wald["se"], working["se"]), working["df"])

    def f_test(self, weights: np.ndarray) -> dict[str, float]:
        working = replace(self.working, beta=self.wald.beta).f_test(weights)
        f = min(self.wald.f_test(weights)["f"], working["f"])
        return _f_test(f, working["df1"], working["df2"])


def in_basis(sums: pd.DataFrame, columns: pd.DataFrame) -> np.ndarray:
    """Weights on a matrix's coefficients, as weights on β, given its `columns` in the fit's basis.

    If some columns are collinear, a sum that the data cannot determine gets weights of NaN.
    """
    kept, _ = drop_collinear(columns)
    weights = np.linalg.solve(kept.T, sums[kept.columns].T).T
    misses = np.abs(weights @ columns.to_numpy() - sums[columns.columns].to_numpy())
    sizes = np.outer(np.linalg.norm(weights, axis=1), np.linalg.norm(columns, axis=0))
    weights[(misses > ROUNDING * sizes).any(axis=1)] = np.nan
    return weights


def _t_tests(estimate: np.ndarray, se: np.ndarray, df: np.ndarray) -> pd.DataFrame:
    t = estimate / se
    margin = stats.t.ppf(1 - ALPHA / 2, df) * se
    tests = {"estimate": estimate, "se": se, "df": df, "t": t, "p": 2 * stats.t.sf(abs(t), df)}
    return pd.DataFrame(tests | {"low": estimate - margin, "high": estimate + margin})


def _f_test(f: float, df1: float, df2: float) -> dict[str, float]:
    p = stats.f.sf(f, df1, df2) if np.isfinite(df2) else stats.chi2.sf(df1 * f, df1)
    return {"f": f, "df1": df1, "df2": df2, "p": p}


def _pooled(df: np.ndarray) -> float:
    """The df of the F distribution that has the mean of these t², by Fai and Cornelius (1996)."""
    if len(df) == 1 or np.isinf(df).all():
        return df[0]
    if df.min() <= 2:
        return 2.0
    mean = np.mean(df / (df - 2))
    return 2 * mean / (mean - 1)
