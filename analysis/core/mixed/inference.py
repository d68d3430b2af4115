"""Test weighted sums of coefficients.

The degrees of freedom are Satterthwaite's, as in lmerTest (Kuznetsova et al.).
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import stdtr, stdtrit

from analysis.core.frames import ALPHA
from analysis.core.matrix import drop_collinear

ROUNDING = 1e-7


@dataclass(frozen=True)
class Estimates:
    """The estimate of β, its covariance, and the uncertainty of that covariance.

    In the methods, each row of `weights` defines one weighted sum of β.
    """

    beta: np.ndarray
    covariance: np.ndarray
    covariance_slopes: np.ndarray  # The derivative of `covariance` for each covariance parameter.
    parameter_covariance: np.ndarray
    residual_df: float
    is_finite: bool = True

    def t_tests(self, weights: np.ndarray) -> pd.DataFrame:
        """Return the `estimate`, `se`, `df`, `t`, `p`, `low` and `high` of each weighted sum."""
        return _t_tests(weights @ self.beta, np.sqrt(self._variances(weights)), self._df(weights))

    def f_test(self, weights: np.ndarray) -> dict[str, float]:
        """Test whether all the weighted sums are zero, and return `f`, `df1`, `df2` and `p`.

        The sums are rotated into independent sums, and F is the mean of their t².
        """
        if np.isnan(weights).any():
            return {"f": np.nan, "df1": len(weights), "df2": np.nan, "p": np.nan}
        # A sum that is a linear combination of the other sums adds no degree of freedom.
        rank = drop_collinear(pd.DataFrame(weights.T))[0].shape[1]
        directions = np.linalg.eigh(weights @ self.covariance @ weights.T).eigenvectors[:, -rank:]
        independent = directions.T @ weights
        f = np.mean((independent @ self.beta) ** 2 / self._variances(independent))
        return _f_test(f, rank, _pooled(self._df(independent)))

    def _variances(self, weights: np.ndarray) -> np.ndarray:
        return (weights @ self.covariance * weights).sum(axis=1)

    def _df(self, weights: np.ndarray) -> np.ndarray:
        """Return Satterthwaite's degrees of freedom for each weighted sum.

        They are 2 / Var(log v), where v is the estimated variance of the sum. Var(log v) comes from
        the delta method. Because σ is profiled out, its contribution is independent of the other
        parameters' contribution, and the two are added.
        """
        slopes = (weights @ self.covariance_slopes * weights).sum(axis=2) / self._variances(weights)
        of_parameters = (self.parameter_covariance @ slopes * slopes).sum(axis=0)
        with np.errstate(divide="ignore"):
            return 2 / (of_parameters + 2 / self.residual_df)


@dataclass(frozen=True)
class SmallSampleEstimates:
    """A logistic model's `wald` estimates, with the estimates of its `working` linear model.

    With few readers or items, maximum likelihood underestimates the variances, and it gives no
    degrees of freedom. A REML fit of the working model solves both problems. The working model's
    standard errors can be too small for rare events, so each test uses the larger standard error.
    """

    wald: Estimates
    working: Estimates

    @property
    def beta(self) -> np.ndarray:
        """The logistic model's estimate of β."""
        return self.wald.beta

    @property
    def covariance(self) -> np.ndarray:
        """The logistic model's covariance of β."""
        return self.wald.covariance

    def t_tests(self, weights: np.ndarray) -> pd.DataFrame:
        """Return t-tests with the larger standard error and the working model's df."""
        wald = self.wald.t_tests(weights)
        working = self.working.t_tests(weights)
        return _t_tests(wald["estimate"], np.maximum(wald["se"], working["se"]), working["df"])

    def f_test(self, weights: np.ndarray) -> dict[str, float]:
        """Return an F test with the smaller of the two models' F, and the working model's df."""
        working = replace(self.working, beta=self.wald.beta).f_test(weights)
        f = min(self.wald.f_test(weights)["f"], working["f"])
        return _f_test(f, working["df1"], working["df2"])


def in_basis(sums: pd.DataFrame, columns: pd.DataFrame) -> np.ndarray:
    """Convert weights on the coefficients of a model matrix into weights on β.

    `columns` is the model matrix, expressed in the basis of the fit. If some columns are collinear,
    a sum that the data cannot determine gets weights of NaN.
    """
    kept, _ = drop_collinear(columns)
    weights = np.linalg.solve(kept.T, sums[kept.columns].T).T
    misses = np.abs(weights @ columns.to_numpy() - sums[columns.columns].to_numpy())
    sizes = np.outer(np.linalg.norm(weights, axis=1), np.linalg.norm(columns, axis=0))
    weights[(misses > ROUNDING * sizes).any(axis=1)] = np.nan
    return weights


def _t_tests(estimate: np.ndarray, se: np.ndarray, df: np.ndarray) -> pd.DataFrame:
    t = estimate / se
    margin = stdtrit(df, 1 - ALPHA / 2) * se
    tests = {"estimate": estimate, "se": se, "df": df, "t": t, "p": 2 * stdtr(df, -abs(t))}
    return pd.DataFrame(tests | {"low": estimate - margin, "high": estimate + margin})


def _f_test(f: float, df1: float, df2: float) -> dict[str, float]:
    p = stats.f.sf(f, df1, df2) if np.isfinite(df2) else stats.chi2.sf(df1 * f, df1)
    return {"f": f, "df1": df1, "df2": df2, "p": p}


def _pooled(df: np.ndarray) -> float:
    """Return the denominator df of an F test, from the `df` of its independent t-tests.

    The result gives F the same expected value as the mean of the t² (Fai and Cornelius, 1996).
    """
    if len(df) == 1 or np.isinf(df).all():
        return df[0]
    if df.min() <= 2:
        return 2.0
    mean = np.mean(df / (df - 2))
    return 2 * mean / (mean - 1)


def corrected_p(p: pd.Series, families: pd.Series, method: str) -> pd.Series:
    """Correct the p-values within each family, by "holm", "bonferroni" or "none".

    Bonferroni's method multiplies each p-value by the number of tests. Holm's method multiplies the
    smallest p-value by that number, the next smallest by one less, and so on. Empty p-values are
    not counted. `multipletests` in statsmodels gives the same values, but takes 0.1 s a family.
    """
    if method == "none":
        return p
    rising = p.dropna().sort_values()
    by_family = rising.groupby(families)
    times = by_family.transform("size") - (by_family.cumcount() if method == "holm" else 0)
    return (rising * times).groupby(families).cummax().clip(upper=1).reindex(p.index)
