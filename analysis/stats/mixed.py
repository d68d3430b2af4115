"""Mixed models with crossed random effects. The only module that knows the `mixedlm` package."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import mixedlm
import numpy as np
import pandas as pd
from mixedlm.estimation.joint_glmm import JointGLMMObjective
from mixedlm.inference.ddf import satterthwaite_df
from scipy import stats
from statsmodels.tools.numdiff import approx_hess3

from analysis.checks import require_frame, require_numbers
from analysis.errors import GazeError
from analysis.stats.frames import (
    ALPHA,
    Term,
    as_categories,
    columns_of,
    drop_collinear,
    model_matrix,
)

Method = Literal["reml", "ml", "logistic"]


@dataclass(frozen=True)
class MixedFit:
    """A fitted mixed model. `fit_mixed` describes its parts."""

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

    def __repr__(self) -> str:
        return f"{self.n:,} rows; status: {self.status}\n\n{self.coefficients.to_string()}"

    @property
    def n(self) -> int:
        """The number of rows in the model."""
        return len(self.fitted)

    @property
    def status(self) -> str:
        """What is wrong with the fit, or "ok"."""
        faults = []
        if self.singular:
            faults.append("singular")
        if not self.converged:
            faults.append("not converged")
        if self.dropped:
            faults.append(f"dropped as collinear: {', '.join(self.dropped)}")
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
    """Fit a linear or logistic mixed model with crossed random effects.

    lme4's `y ~ a * b + (1 + a | reader) + (1 | item)` is `fixed=["a", "b", ("a", "b")]` and
    `random={"reader": ["a"], "item": []}`.

    Parameters
    ----------
    data : DataFrame
        A row for each observation. Rows with an empty value in a column that the model uses are
        left out.
    response : str
        The column to model, as it is: take its log yourself.
    fixed : list of str or tuple
        The fixed effects besides the intercept. A tuple is the interaction of its columns. A
        numeric column is a number, as in R. Any other is a factor, and each of its levels is set
        against the first: the first category, or else the first when sorted.
    random : dict
        For each column of units, such as readers, the terms that get a random slope. Every unit
        gets a random intercept.
    method : {"reml", "ml", "logistic"}
        A linear model by REML or by maximum likelihood, or a logistic model of 0 and 1.
    sum_coded : list of str, optional
        Columns to code as centred factors (±0.5 for two levels), even if they hold numbers. The
        other terms are then averages over their levels, and not effects at the first level.
    correlated : bool
        Whether a unit's random effects may correlate. False is lme4's `||`.

    Returns
    -------
    MixedFit
        - `coefficients`: a frame of each `term`, its `estimate`, `se`, `df`, `t`, `p`, and its 95%
          limits `low` and `high`. The term `a[x]` is level x of `a` minus the first level.
        - `sds`: the SD of each random effect, as `unit` or `unit: slope`, and of the `residual`
        - `status`: "ok", or what is wrong, from `singular`, `converged`, and the terms `dropped`
          as collinear
        - `deviance`: −2 log-likelihood, or the REML criterion
        - `n`, `parameters`, `method`
        - `fitted`, `residuals`: a value for each row that was used, in order

    Notes
    -----
    Tests and limits use Satterthwaite's t, or z for the logistic model, which needs many units.
    The model is fitted as given. Its p-values may be too small if `status` is not "ok", or if it
    lacks the slope of an effect that differs among readers or items.

    Examples
    --------
    >>> import analysis
    >>> import pandas as pd
    >>> data = pd.DataFrame({"subject": [1, 1, 2, 2, 3, 3, 4, 4], "sound": ["off", "on"] * 4})
    >>> data["gaze"] = [200, 225, 260, 275, 180, 205, 240, 255]
    >>> fit = analysis.fit_mixed(data, "gaze", fixed=["sound"], random={"subject": []})
    >>> fit.coefficients[["term", "estimate", "se"]].round(1)
            term  estimate    se
    0  Intercept     220.0  17.0
    1  sound[on]      20.0   2.9
    >>> fit.status
    'ok'
    """
    if method not in get_args(Method):
        raise GazeError(f"The method must be 'reml', 'ml' or 'logistic', not {method!r}.")
    if not isinstance(random, Mapping) or not random:
        raise GazeError('Give `random` as a dict of units and their slopes: {"subject": []}.')
    slopes = [term for terms in random.values() for term in terms]
    columns = [response, *random, *columns_of([*fixed, *slopes])]
    require_frame(data, [*columns, *sum_coded])
    require_numbers(data, [response])
    data = as_categories(data.reset_index(drop=True).dropna(subset=columns), sum_coded)
    y = data[response].astype(float)
    if method == "logistic" and not y.isin([0, 1]).all():
        raise GazeError(f"For a logistic model, {response!r} must hold only 0 and 1.")
    matrix, dropped = drop_collinear(model_matrix(data, fixed, sum_coded))
    if len(data) <= matrix.shape[1] or y.nunique() < 2:
        raise GazeError(f"{response} has too few different values for a mixed model.")

    scale = np.sqrt((matrix**2).mean())  # Columns of like size help the optimizer.
    slope_matrices = {
        unit: model_matrix(data, terms, sum_coded).drop(columns="Intercept")
        for unit, terms in random.items()
    }
    formula, frame = _encode(data, matrix / scale, slope_matrices, correlated)
    result, covariance, df = _fit(formula, frame.assign(y=y), method)

    sds = _random_sds(result, slope_matrices)
    if method != "logistic":
        sds["residual"] = result.sigma
    likelihood = result.logLik()
    deviance = -2 * likelihood.value
    if method == "reml":  # Unlike the likelihood, its criterion depends on the columns' scale.
        deviance += 2 * np.log(scale).sum()
    fitted = np.asarray(result.fitted())
    return MixedFit(
        coefficients=_tests(result.beta / scale, np.sqrt(np.diag(covariance)) / scale, df),
        sds=sds,
        method=method,
        deviance=deviance,
        parameters=likelihood.df,
        singular=bool(result.isSingular()),
        converged=bool(result.converged),
        dropped=dropped,
        fitted=fitted,
        residuals=y.to_numpy() - fitted,
    )


def likelihood_ratio(smaller: MixedFit, larger: MixedFit) -> dict[str, float]:
    """`chi2`, `df` and `p` for two nested models of the same rows."""
    same_fixed = list(smaller.coefficients["term"]) == list(larger.coefficients["term"])
    if smaller.method != larger.method or (smaller.method == "reml" and not same_fixed):
        raise GazeError(
            "A likelihood-ratio test of fixed effects needs both models fitted by maximum "
            "likelihood."
        )
    if smaller.n != larger.n or smaller.parameters >= larger.parameters:
        raise GazeError(
            "A likelihood-ratio test needs the same rows, and fewer parameters in the first model."
        )
    chi2 = max(smaller.deviance - larger.deviance, 0)
    df = larger.parameters - smaller.parameters
    return {"chi2": chi2, "df": df, "p": stats.chi2.sf(chi2, df)}


def _encode(
    data: pd.DataFrame,
    fixed_matrix: pd.DataFrame,
    slope_matrices: dict[str, pd.DataFrame],
    correlated: bool,
) -> tuple[str, pd.DataFrame]:
    """The formula and the frame for the package.

    It sees only numbers under names of our making, so that no label can be read as a formula:
    `x0` is a fixed effect, `u0` a unit, and `u0s0` one of that unit's slopes.
    """
    columns = {f"x{number}": fixed_matrix[name] for number, name in enumerate(fixed_matrix)}
    terms = list(columns)
    for number, (unit, slopes) in enumerate(slope_matrices.items()):
        unit_code = f"u{number}"
        slope_columns = {f"{unit_code}s{place}": slopes[name] for place, name in enumerate(slopes)}
        columns[unit_code] = pd.Series(pd.factorize(data[unit])[0], data.index)
        columns |= slope_columns
        effects = " + ".join(["1", *slope_columns])
        bar = "||" if slope_columns and not correlated else "|"
        terms.append(f"({effects} {bar} {unit_code})")
    return "y ~ 0 + " + " + ".join(terms), pd.DataFrame(columns)


def _random_sds(result: Any, slope_matrices: dict[str, pd.DataFrame]) -> dict[str, float]:
    """The SD of each random effect, under the names that `_encode` hid."""
    groups = result.VarCorr().groups
    sds: dict[str, float] = {}
    for number, (unit, slopes) in enumerate(slope_matrices.items()):
        names = [unit, *(f"{unit}: {slope}" for slope in slopes)]
        sds.update(zip(names, groups[f"u{number}"].stddev.values(), strict=True))
    return sds


def _fit(formula: str, frame: pd.DataFrame, method: Method) -> tuple[Any, np.ndarray, np.ndarray]:
    """The package's result, and the covariance and degrees of freedom of the fixed effects."""
    # What the package warns of is read from the result and put in `status`.
    with warnings.catch_warnings(action="ignore"):
        if method == "logistic":
            logistic = mixedlm.glmer(formula, frame, family=mixedlm.families.Binomial())
            return logistic, _logistic_covariance(logistic), np.full(len(logistic.beta), np.inf)
        linear = mixedlm.lmer(formula, frame, REML=method == "reml")
        return linear, linear.vcov(), satterthwaite_df(linear).df


def _logistic_covariance(result: Any) -> np.ndarray:
    """From the curvature of the likelihood, as in lme4. The package's SEs are up to 2% too low."""
    deviance = JointGLMMObjective(result.matrices, result.family, pirls_tol=1e-10)
    curvature = approx_hess3(np.r_[result.theta, result.beta], deviance, epsilon=1e-3) / 2
    is_optimum = np.isfinite(curvature).all() and np.linalg.eigvalsh(curvature).min() > 0
    if not is_optimum:
        return result.vcov()
    first_fixed = len(result.theta)
    return np.linalg.inv(curvature)[first_fixed:, first_fixed:]


def _tests(estimate: pd.Series, se: pd.Series, df: np.ndarray) -> pd.DataFrame:
    t = estimate / se
    margin = stats.t.ppf(1 - ALPHA / 2, df) * se
    table = {
        "estimate": estimate,
        "se": se,
        "df": df,
        "t": t,
        "p": 2 * stats.t.sf(t.abs(), df),
        "low": estimate - margin,
        "high": estimate + margin,
    }
    return pd.DataFrame(table).reset_index(names="term")
