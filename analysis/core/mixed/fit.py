"""Fit a mixed model from a formula, and test its coefficients and means."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import logit

from analysis.core.errors import GazeError, did_you_mean
from analysis.core.formula import INTERCEPT, name_of, parse
from analysis.core.frames import as_list, one_thread
from analysis.core.matrix import predictors_of
from analysis.core.mixed.criteria import LinearModel, LogisticModel
from analysis.core.mixed.design import Design, make_design
from analysis.core.mixed.inference import (
    Estimates,
    SmallSampleEstimates,
    cells_of,
    in_basis,
    weights_of,
)
from analysis.core.mixed.search import Minimum, minimise
from analysis.core.mixed.units import NO_VARIANCE

Method = Literal["reml", "ml", "logistic"]
Contrasts = Mapping[str, Mapping[str, float]]

# A logistic fit counts as diverged if the total SD of its random effects is above this limit.
# Sound fits stay below 5, and diverged fits exceed 10.
LARGEST_LOGISTIC_SD = 7
# Probabilities stay this far from 0 and 1, so that a condition without events keeps some weight in
# the working model.
SMALLEST_CHANCE = 1e-6


class MixedFit:
    """A fitted mixed model. `fit_mixed` describes the attributes.

    All effects are on the scale of the model, such as log odds.
    """

    def __init__(self, design: Design, method: Method) -> None:
        with one_thread():
            if method == "logistic":
                model: LinearModel | LogisticModel = LogisticModel(design)
            else:
                model = LinearModel(design, reml=method == "reml")
            minimum = _minimum_of(model, design)
        estimates = model.estimates(minimum)
        self.design = design
        self._estimates: Estimates | SmallSampleEstimates = estimates
        self._sigma = minimum.point.sigma
        self._factors = model.parameters.by_name(minimum.point.factors)

        self.method = method
        self.n = len(design.y)
        self.left_out = design.left_out
        self.dropped = design.dropped
        self.parameters = len(minimum.point.x)
        if method != "logistic":
            self.parameters += design.basis.shape[1] + 1
        self.deviance = float(minimum.point.criterion)
        self.unidentified = [unit.name for unit in design.units if not unit.is_identified()]
        self.converged = minimum.converged
        self.separated = not estimates.is_finite
        self.singular = minimum.point.singular
        total_sd = np.sqrt(sum((factor**2).sum() for factor in self._factors.values()))
        self.diverged = method == "logistic" and bool(total_sd > LARGEST_LOGISTIC_SD)
        self.fitted = pd.Series(model.fitted(minimum.point), design.rows.index, name="fitted")
        self.residuals = (design.y - self.fitted).rename("residual")

    def __repr__(self) -> str:
        rows = f"{self.n:,} rows ({self.left_out:,} left out for empty values)"
        heading = f"Method: {self.method}; {rows}; status: {self.status}"
        return f"{heading}\n\n{self.coefficients.to_string()}\n\n{self.variances.to_string()}"

    @property
    def status(self) -> str:
        """A description of the problems with the fit, or "ok" if there are none."""
        faults = []
        if self.singular:
            faults.append("singular")
        if not self.converged:
            faults.append("not converged")
        if self.unidentified:
            faults.append(f"not identified: the variances by {', '.join(self.unidentified)}")
        if self.separated:
            faults.append("separated: an effect is infinite")
        if self.diverged:
            faults.append("diverged: the random effects are implausibly large")
        if self.dropped:
            faults.append(f"dropped as collinear: {', '.join(self.dropped)}")
        return "; ".join(faults) or "ok"

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """A table of each `term` with its `estimate`, `se`, `df`, `t`, `p`, `low` and `high`."""
        terms = self.contrasts({name: {name: 1} for name in self.design.kept})
        return terms.rename(columns={"contrast": "term"})

    @cached_property
    def variances(self) -> pd.DataFrame:
        """A table of the `variance` and `sd` of each random effect, by `unit` and `term`.

        A linear model also has a row for the residual.
        """
        rows = []
        for unit, (effects, root) in self._roots().items():
            for effect, loadings in zip(effects, root, strict=True):
                rows.append([unit, effect, loadings @ loadings])
        if self.method != "logistic":
            rows.append(["residual", "", self._sigma**2])
        table = pd.DataFrame(rows, columns=["unit", "term", "variance"])
        return table.assign(sd=np.sqrt(table["variance"]))

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """A table of the `correlation` of each pair of a `unit`'s effects, `term` and `other`.

        A correlation is empty if either effect has an SD of zero.
        """
        rows = []
        for unit, (effects, root) in zip(self.design.units, self._roots().values(), strict=True):
            with np.errstate(invalid="ignore"):
                root = root / np.linalg.norm(root, axis=1, keepdims=True)
            for one, other in combinations(range(len(effects)), 2):
                if unit.is_free[other, one]:
                    rows.append([unit.name, effects[one], effects[other], root[one] @ root[other]])
        return pd.DataFrame(rows, columns=["unit", "term", "other", "correlation"])

    def contrasts(self, contrasts: Contrasts) -> pd.DataFrame:
        """Test weighted sums of coefficients, given as `{"on − off": {"sound[on]": 1}}`.

        The result has the columns of `coefficients`, with `contrast` in place of `term`.
        """
        tests = self._estimates.t_tests(self._weights(contrasts))
        return pd.DataFrame({"contrast": list(contrasts)}).join(tests)

    def f_test(self, contrasts: Contrasts) -> pd.DataFrame:
        """Test whether all the contrasts are zero. Return one row of `f`, `df1`, `df2` and `p`."""
        return pd.DataFrame([self._estimates.f_test(self._weights(contrasts))])

    def f_tests(self) -> pd.DataFrame:
        """Test each fixed term as a whole, as lmerTest's `anova` does.

        The result has `term`, `f`, `df1`, `df2` and `p`. The tests are of Type III. If a term
        interacts with factors, it is averaged over their levels, however they are coded. If it
        interacts with numeric predictors, it is tested where they are zero. A test is empty if
        empty cells or collinear columns leave it undefined. In a logistic model, `df2` is infinite
        and `f` is Wald's χ² divided by `df1`.
        """
        design = self.design
        terms = design.formula.fixed
        predictors = predictors_of(design.rows, terms)
        centred = predictors.matrix(terms, sum_coded=design.rows.columns)
        if not _spans(design.basis, centred.to_numpy()):
            raise GazeError(
                "This model has an interaction without its main effects, so it has no Type III "
                "F tests. Add the main effects to the formula."
            )
        columns = pd.DataFrame(design.basis.T @ centred.to_numpy(), columns=centred.columns)
        each_alone = pd.DataFrame(np.eye(centred.shape[1]), centred.columns, centred.columns)
        weights = pd.DataFrame(in_basis(each_alone, columns), centred.columns)
        rows = []
        for term, its_columns in predictors.by_term(terms, sum_coded=()).items():
            if term != INTERCEPT:
                test = self._estimates.f_test(weights.loc[list(its_columns)].to_numpy())
                rows.append({"term": name_of(term)} | test)
        return pd.DataFrame(rows, columns=["term", "f", "df1", "df2", "p"])

    def means(
        self, factors: str | Sequence[str] = (), at: Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        """Estimate the marginal mean at each combination of the `factors`, as R's emmeans does.

        Other factors are averaged over their levels with equal weights, and so are numeric
        predictors that have only two values. Other numeric predictors are set to their means,
        unless `at` gives a value or a list of values, as in `{"zipf": [3, 5]}`.

        The result has the columns of `at` and `factors`, and `estimate`, `se`, `df`, `low` and
        `high`. A mean is empty if the data cannot determine it, as for an empty cell. A factor that
        has the name of a result column is renamed, so a factor `df` becomes `df_given`.
        """
        cells = cells_of(self.design, as_list(factors), at or {})
        weights = in_basis(weights_of(self.design, cells), self.design.columns)
        return _beside(cells, self._estimates.t_tests(weights).drop(columns=["t", "p"]))

    def differences(
        self, factor: str, by: str | Sequence[str] = (), at: Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        """Test the pairwise differences between the marginal means of a factor's levels.

        Each difference is a later `level` minus an earlier level (`against`), within one
        combination of `by`. The result also has the columns of `by` and `at`, and the statistics of
        `coefficients`. The p-values are not corrected for the number of tests.
        """
        if factor in as_list(by):
            raise GazeError(f"{factor} is given as both `factor` and `by`. Remove it from `by`.")
        cells = cells_of(self.design, [*as_list(by), factor], at or {})
        count = cells[factor].nunique()
        if count < 2:
            raise GazeError(
                f"A difference needs two levels of {factor}. Include another level in the data or "
                "in `at`."
            )
        # The factor varies fastest, so each run of `count` cells shares its other columns' values.
        runs = np.arange(len(cells)).reshape(-1, count)
        earlier, later = (runs[:, places].ravel() for places in np.triu_indices(count, 1))
        means = weights_of(self.design, cells)
        gaps = means.iloc[later] - means.iloc[earlier].to_numpy()
        tests = self._estimates.t_tests(in_basis(gaps, self.design.columns))
        pairs = {"level": cells[factor].array[later], "against": cells[factor].array[earlier]}
        labels = cells.drop(columns=factor).iloc[later].reset_index(drop=True)
        return _beside(labels, pd.DataFrame(pairs).join(tests))

    def likelihood_ratio(self, smaller: "MixedFit") -> pd.DataFrame:
        """Test this model against a `smaller` model that is nested in it.

        The result is one row of `chi2`, `df` and `p`. As in R's `anova`, REML fits are first
        refitted by maximum likelihood. In a test of a variance, the p-value is too large, because a
        variance of zero lies on the boundary of the possible values.
        """
        if self.n != smaller.n:
            raise GazeError(
                "A likelihood-ratio test needs the same rows, but these models have "
                f"{self.n:,} and {smaller.n:,}. Leave out the incomplete rows first."
            )
        if not np.array_equal(self.design.y, smaller.design.y):
            raise GazeError(
                "A likelihood-ratio test needs the same response, in the same order. Fit both "
                "models to the same data frame and the same response."
            )
        is_same_kind = (self.method == "logistic") == (smaller.method == "logistic")
        df = self.parameters - smaller.parameters
        if df < 1 or not is_same_kind or not _is_nested(smaller.design, self.design):
            raise GazeError(
                "In larger.likelihood_ratio(smaller), the larger model must have all the terms of "
                "the smaller, and more."
            )
        chi2 = max(smaller._likelihood_deviance() - self._likelihood_deviance(), 0)
        return pd.DataFrame([{"chi2": chi2, "df": df, "p": stats.chi2.sf(chi2, df)}])

    def with_small_sample_tests(self) -> "MixedFit":
        """Return a copy of a logistic fit whose t and F tests are valid with few readers or items.

        The model is linearised at its fitted values, and this working model is fitted by REML. Each
        test uses Satterthwaite's degrees of freedom from the working model, and the larger of the
        two models' standard errors. A linear fit is returned unchanged.
        """
        if self.method != "logistic" or not isinstance(self._estimates, Estimates):
            return self
        chances = self.fitted.clip(SMALLEST_CHANCE, 1 - SMALLEST_CHANCE).to_numpy()
        weights = chances * (1 - chances)
        design = replace(self.design, y=logit(chances) + self.residuals.to_numpy() / weights)
        with one_thread():
            working = LinearModel(design, reml=True, weights=weights)
            minimum = _minimum_of(working, design)
        fit = copy(self)
        vars(fit).pop("coefficients", None)  # The cached table has the old tests.
        fit._estimates = SmallSampleEstimates(self._estimates, working.estimates(minimum))
        fit.converged &= minimum.converged
        return fit

    def _likelihood_deviance(self) -> float:
        return MixedFit(self.design, "ml").deviance if self.method == "reml" else self.deviance

    def _weights(self, contrasts: Contrasts) -> np.ndarray:
        kept = self.design.kept
        given = contrasts.values() if isinstance(contrasts, Mapping) else []
        if not given or not all(isinstance(one, Mapping) and any(one.values()) for one in given):
            raise GazeError('Give contrasts as names and weights: {"name": {"term": 1}}.')
        for term in {term for weights in given for term in weights} - set(kept):
            raise GazeError(f"The model has no term {term!r}. {did_you_mean(str(term), kept)}")
        sums = [[weights.get(term, 0) for term in kept] for weights in given]
        return in_basis(pd.DataFrame(sums, columns=kept.columns, dtype=float), kept)

    def _roots(self) -> dict[str, tuple[list[str], np.ndarray]]:
        """Return each unit's effects, and a square root of their covariance before rescaling."""
        roots = {}
        for unit in self.design.units:
            root = unit.rescaling @ self._factors[unit.name]
            sizes = np.linalg.norm(np.linalg.inv(unit.rescaling), axis=0)
            root[np.linalg.norm(root, axis=1) * sizes < NO_VARIANCE] = 0
            roots[unit.name] = (unit.effects, self._sigma * root)
        return roots


def fit_mixed(
    data: pd.DataFrame, formula: str, method: Method = "reml", sum_coded: str | Sequence[str] = ()
) -> MixedFit:
    """Fit a linear or logistic mixed model with crossed or nested random effects.

    Parameters
    ----------
    data : DataFrame
        A table with one row per observation. Rows with an empty value in a column that the formula
        names are left out and counted. As in R, a numeric column is a numeric predictor. Any other
        column is a factor, and each of its levels is compared with the first level. The levels are
        sorted, unless the column is a `Categorical` with its own order.
    formula : str
        The model in lme4's notation, such as
        `log(gaze) ~ sound * zipf + (sound | subject) + (1 | item)`.
        The formula may use `+ - * : / ^`, `0`, `1`, `|`, `||` and `diag()`, and the `log`, `log2`,
        `log10`, `log1p` or `sqrt` of a column. Put backticks around a name that contains spaces or
        symbols. The formula is never run as Python code.
    method : {"reml", "ml", "logistic"}
        "reml" and "ml" fit a linear model by REML or by maximum likelihood. "logistic" fits a
        logistic model to a response of 0 and 1.
    sum_coded : str or list of str, optional
        The columns to code as centred factors (±0.5 for two levels), even if they hold numbers. The
        other terms are then averaged over the levels of these factors, instead of being effects at
        the first level. In a random term, such a factor acts as its centred numeric columns would.

    Returns
    -------
    MixedFit
        The fitted model, with these attributes and methods.

        - `coefficients`: a table of each `term` with its `estimate`, `se`, `df`, `t`, `p`, and 95%
          confidence limits `low` and `high`. The term `a[x]` is level x of `a` minus the first
          level.
        - `status`: "ok", or the problems with the fit, which are singular, not converged, not
          identified, separated, diverged, or terms dropped as collinear
        - `variances`, `correlations`: tables that describe the random effects
        - `f_tests()`, `contrasts()`, `f_test()`, `means()`, `differences()` and
          `likelihood_ratio()`: further tests and estimates, each described in its own help
        - `deviance`: −2 log-likelihood, or the REML criterion
        - `n`, `left_out`: the numbers of rows that were used and left out
        - `parameters`: the number of parameters
        - `fitted`, `residuals`: series with the same index as the rows used. In a logistic model,
          the fitted values are probabilities, and a residual is the response minus the probability.

    Notes
    -----
    A linear model's tests and confidence limits use t with Satterthwaite's degrees of freedom. A
    logistic model's use z, which needs many readers and items. With few readers or items, call
    `with_small_sample_tests()`.

    The model is fitted as given, and is never simplified. The p-values may be too small if the
    model lacks the random slope of an effect that varies over readers or items, or if `status` is
    neither "ok" nor "singular". As in lme4, `||` leaves the columns of one factor correlated. To
    remove those correlations too, write `diag(1 + sound | subject)`.

    Examples
    --------
    >>> import analysis
    >>> import pandas as pd
    >>> data = pd.DataFrame({"subject": [1, 1, 2, 2, 3, 3, 4, 4], "sound": ["off", "on"] * 4})
    >>> data["gaze"] = [200, 225, 260, 275, 180, 205, 240, 255]
    >>> fit = analysis.fit_mixed(data, "gaze ~ sound + (1 | subject)")
    >>> fit.coefficients[["term", "estimate", "se", "df"]].round(1)
            term  estimate    se   df
    0  Intercept     220.0  17.0  3.0
    1  sound[on]      20.0   2.9  3.0
    >>> fit.status
    'ok'
    """
    if method not in get_args(Method):
        raise GazeError(f"The method must be 'reml', 'ml' or 'logistic', not {method!r}.")
    return MixedFit(make_design(data, parse(formula), as_list(sum_coded or ())), method)


def _minimum_of(model: LinearModel | LogisticModel, design: Design) -> Minimum:
    try:
        return minimise(model.at, model.start, model.parameters.effects)
    except np.linalg.LinAlgError as error:
        raise GazeError(
            f"The model cannot be fitted: {design.formula.response} hardly varies once its units "
            "and predictors are known. Give it fewer random effects."
        ) from error


def _beside(labels: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Join the labels and the results. A label with the name of a result becomes `NAME_given`."""
    return labels.rename(columns={name: f"{name}_given" for name in results}).join(results)


def _is_nested(smaller: Design, larger: Design) -> bool:
    units = {unit.name: unit for unit in larger.units}
    return _spans(larger.basis, smaller.basis) and all(
        unit.name in units and _spans(units[unit.name].columns, unit.columns)
        for unit in smaller.units
    )


def _spans(matrix: np.ndarray, columns: np.ndarray) -> bool:
    unexplained = columns - matrix @ np.linalg.lstsq(matrix, columns)[0]
    return bool(
        np.all(np.linalg.norm(unexplained, axis=0) <= 1e-6 * np.linalg.norm(columns, axis=0))
    )
