"""Mixed models with crossed random effects. The only module that knows the `mixedlm` package."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import mixedlm
import numpy as np
import pandas as pd
from mixedlm.estimation.joint_glmm import JointGLMMObjective
from mixedlm.inference.ddf import satterthwaite_df
from scipy import stats
from statsmodels.tools.numdiff import approx_hess3

from analysis.errors import GazeError
from analysis.stats.frames import ALPHA, Term, columns_of, drop_collinear, model_matrix

Method = Literal["reml", "ml", "logistic"]


@dataclass(frozen=True)
class MixedFit:
    """`coefficients` has `term`, `estimate`, `se`, `df`, `t`, `p`, `low` and `high`.

    `sds` holds the SD of each random effect, by unit or as `unit: slope`, and of the `residual`.
    `deviance` is -2 log-likelihood, or the REML criterion.
    """

    coefficients: pd.DataFrame
    sds: dict[str, float]
    method: Method
    deviance: float
    parameters: int
    singular: bool
    converged: bool
    dropped: list[str]
    fitted: np.ndarray
    residuals: np.ndarray

    @property
    def n(self) -> int:
        return len(self.fitted)

    @property
    def status(self) -> str:
        faults = ["singular"] * self.singular + ["not converged"] * (not self.converged)
        faults += [f"dropped as collinear: {', '.join(self.dropped)}"] * bool(self.dropped)
        return "; ".join(faults) or "ok"


def fit_mixed(
    data: pd.DataFrame,
    response: str,
    fixed: Sequence[Term],
    random: Mapping[str, Sequence[Term]],
    method: Method = "reml",
    sum_coded: Sequence[str] = (),
    correlated: bool = True,
) -> MixedFit:
    """Fit the model with an intercept and the given slopes for each unit in `random`.

    lme4's `y ~ a * b + (1 + a | reader) + (1 | item)` is `fixed=["a", "b", ("a", "b")]` and
    `random={"reader": ["a"], "item": []}`; `correlated=False` is its `||`. Rows with an empty value are left
    out. Tests and intervals use Satterthwaite's t, or z for the logistic model, which needs many units.
    """
    slopes = [term for terms in random.values() for term in terms]
    data = data.dropna(subset=[response, *random, *columns_of([*fixed, *slopes])])
    matrix, dropped = drop_collinear(model_matrix(data, fixed, sum_coded))
    if len(data) <= matrix.shape[1] or data[response].nunique() < 2:
        raise GazeError(f"{response} has too few different values for a mixed model.")
    scale = np.sqrt((matrix**2).mean())  # Columns of like size help the optimizer.

    # The package sees only numbers under names of our making, so no label can be read as a formula.
    frame = {f"x{number}": matrix[name] / scale[name] for number, name in enumerate(matrix)}
    formula = "y ~ 0 + " + " + ".join(frame)
    names = {}
    for number, (unit, terms) in enumerate(random.items()):
        frame[f"u{number}"] = pd.Series(pd.factorize(data[unit])[0], data.index)
        own = model_matrix(data, terms, sum_coded).iloc[:, 1:]
        frame |= {f"u{number}s{place}": own[name] for place, name in enumerate(own)}
        effects = ["1", *(f"u{number}s{place}" for place in range(own.shape[1]))]
        formula += (
            f" + ({' + '.join(effects)} {'|' if correlated or own.empty else '||'} u{number})"
        )
        names[f"u{number}"] = [unit, *(f"{unit}: {name}" for name in own)]
    result, covariance, df = _fit(
        formula, pd.DataFrame(frame).assign(y=data[response].astype(float)), method
    )

    groups = result.VarCorr().groups
    sds = {
        name: sd
        for key in names
        for name, sd in zip(names[key], groups[key].stddev.values(), strict=True)
    }
    likelihood = result.logLik()
    return MixedFit(
        coefficients=_tests(result.beta / scale, np.sqrt(np.diag(covariance)) / scale, df),
        sds=sds if method == "logistic" else sds | {"residual": result.sigma},
        method=method,
        deviance=-2 * likelihood.value + 2 * np.log(scale).sum() * (method == "reml"),
        parameters=likelihood.df,
        singular=bool(result.isSingular()),
        converged=bool(result.converged),
        dropped=dropped,
        fitted=np.asarray(result.fitted()),
        residuals=data[response].to_numpy() - np.asarray(result.fitted()),
    )


def likelihood_ratio(smaller: MixedFit, larger: MixedFit) -> dict[str, float]:
    """`chi2`, `df` and `p` for two nested models of the same rows."""
    same_fixed = list(smaller.coefficients["term"]) == list(larger.coefficients["term"])
    if smaller.method != larger.method or (smaller.method == "reml" and not same_fixed):
        raise GazeError(
            "A likelihood-ratio test of fixed effects needs both models fitted by maximum likelihood."
        )
    if smaller.n != larger.n or smaller.parameters >= larger.parameters:
        raise GazeError(
            "A likelihood-ratio test needs the same rows, and fewer parameters in the first model."
        )
    chi2, df = max(smaller.deviance - larger.deviance, 0), larger.parameters - smaller.parameters
    return {"chi2": chi2, "df": df, "p": stats.chi2.sf(chi2, df)}


def _fit(formula: str, frame: pd.DataFrame, method: Method) -> tuple[Any, np.ndarray, np.ndarray]:
    # What the package warns of is read from the result and put in `status`.
    with warnings.catch_warnings(action="ignore"):
        if method == "logistic":
            logistic = mixedlm.glmer(formula, frame, family=mixedlm.families.Binomial())
            return logistic, _logistic_covariance(logistic), np.full(len(logistic.beta), np.inf)
        result = mixedlm.lmer(formula, frame, REML=method == "reml")
        return result, result.vcov(), satterthwaite_df(result).df


def _logistic_covariance(result: Any) -> np.ndarray:
    """From the curvature of the likelihood, as in lme4. The package's own SEs are up to 2% too small."""
    deviance = JointGLMMObjective(result.matrices, result.family, pirls_tol=1e-10)
    curvature = approx_hess3(np.r_[result.theta, result.beta], deviance, epsilon=1e-3) / 2
    if not (np.isfinite(curvature).all() and np.linalg.eigvalsh(curvature).min() > 0):
        return result.vcov()
    return np.linalg.inv(curvature)[len(result.theta) :, len(result.theta) :]


def _tests(estimate: pd.Series, se: pd.Series, df: np.ndarray) -> pd.DataFrame:
    t, margin = estimate / se, stats.t.ppf(1 - ALPHA / 2, df) * se
    table = {"estimate": estimate, "se": se, "df": df, "t": t, "p": 2 * stats.t.sf(t.abs(), df)}
    return pd.DataFrame(table | {"low": estimate - margin, "high": estimate + margin}).reset_index(
        names="term"
    )
