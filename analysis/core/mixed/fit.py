"""Fit a mixed model from a formula, and test its coefficients and means."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import combinations
from typing import Any, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from analysis.core.errors import GazeError, did_you_mean
from analysis.core.formula import INTERCEPT, name_of, parse
from analysis.core.frames import Columns, as_list, one_thread
from analysis.core.matrix import predictors_of
from analysis.core.mixed.bootstrap import bootstrap_intervals
from analysis.core.mixed.criteria import Method, criterion_of
from analysis.core.mixed.design import Contrasts, Design, make_design, refuse_beyond_memory
from analysis.core.mixed.estimation import minimum_of, small_sample_estimates
from analysis.core.mixed.inference import Estimates, SmallSampleEstimates, in_basis
from analysis.core.mixed.means import MarginalMeans, PairAdjustment, back_transformed
from analysis.core.mixed.population import MOST_REPEATS, Population, generator, require_count
from analysis.core.mixed.predictions import effects_table, predictions
from analysis.core.mixed.units import NO_VARIANCE

# A logistic fit counts as diverged if the total SD of its random effects is above this limit.
# Sound fits stay below 5, and diverged fits exceed 10.
LARGEST_LOGISTIC_SD = 7


class MixedFit:
    """A fitted mixed model. `fit_mixed` describes the attributes.

    All effects are on the scale of the model, such as log odds.
    """

    def __init__(self, design: Design, method: Method) -> None:
        with one_thread():
            model = criterion_of(design, method)
            minimum = minimum_of(model)
        estimates = model.estimates(minimum)
        self.design = design
        self._estimates: Estimates | SmallSampleEstimates = estimates
        self._sigma = minimum.point.sigma
        self._factors = model.parameters.by_name(minimum.point.factors)
        self._effects = model.z.by_name(minimum.point.effects)

        self.method = method
        self.n = len(design.y)
        self.left_out = design.left_out
        self.dropped = design.dropped
        self.parameters = len(minimum.point.x)
        if method != "logistic":
            self.parameters += design.basis.shape[1] + 1
        self.deviance = float(minimum.point.criterion)
        self.aic = self.deviance + 2 * self.parameters
        self.bic = self.deviance + float(np.log(self.n)) * self.parameters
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
        kept = self.design.kept
        return pd.DataFrame({"term": kept.columns}).join(
            self._estimates.t_tests(np.linalg.inv(kept))
        )

    @cached_property
    def covariance(self) -> pd.DataFrame:
        """The covariance matrix of the coefficients, with the terms as its index and columns."""
        kept = self.design.kept
        weights = np.linalg.inv(kept)
        return pd.DataFrame(
            weights @ self._estimates.covariance @ weights.T, kept.columns, kept.columns
        )

    @cached_property
    def random_effects(self) -> pd.DataFrame:
        """A table of the `estimate` of each random effect, by `unit`, `level` and `term`.

        Each estimate is the level's most probable difference from the fixed effect.
        """
        return effects_table(self.design, self._effects)

    @property
    def population(self) -> Population:
        """The fit's design and estimates, taken as the truth for simulations."""
        return Population(
            design=self.design,
            method=self.method,
            coefficients=self.coefficients.set_index("term")["estimate"],
            factors=self._factors,
            sigma=self._sigma,
            has_small_sample_tests=isinstance(self._estimates, SmallSampleEstimates),
            origin=f"the variances of a pilot study with {self.n:,} observations",
        )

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
        tests = self._estimates.t_tests(self.design.weights_on_basis(contrasts))
        return pd.DataFrame({"contrast": list(contrasts)}).join(tests)

    def f_test(self, contrasts: Contrasts) -> pd.DataFrame:
        """Test whether all the contrasts are zero. Return one row of `f`, `df1`, `df2` and `p`."""
        return pd.DataFrame([self._estimates.f_test(self.design.weights_on_basis(contrasts))])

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
        self,
        factors: Columns = (),
        at: Mapping[str, Any] | None = None,
        back_transform: bool = False,
    ) -> pd.DataFrame:
        """Estimate the marginal mean at each combination of the `factors`, as R's emmeans does.

        Other factors are averaged over their levels with equal weights, and so are numeric
        predictors that have only two values. Other numeric predictors are set to their means,
        unless `at` gives a value or a list of values, as in `{"zipf": [3, 5]}`.

        The result has the columns of `at` and `factors`, and `estimate`, `se`, `df`, `low` and
        `high`. A mean is empty if the data cannot determine it, as for an empty cell. A factor that
        has the name of a result column is renamed, so a factor `df` becomes `df_given`.

        With `back_transform`, the means and limits are probabilities, or are in the unit of the
        response's column. For `log(gaze)`, they are geometric means in ms.
        """
        return self._means().means(as_list(factors), at or {}, back_transform)

    def differences(
        self,
        factor: str,
        by: Columns = (),
        at: Mapping[str, Any] | None = None,
        adjust: PairAdjustment | None = None,
        back_transform: bool = False,
    ) -> pd.DataFrame:
        """Test the pairwise differences between the marginal means of a factor's levels.

        Each difference is a later `level` minus an earlier level (`against`), within one
        combination of `by`. The result also has the columns of `by` and `at`, and the statistics of
        `coefficients`.

        `adjust` is "tukey", "holm" or "bonferroni". It adds `p_adjusted`, which is corrected over
        the pairs within each combination of `by` and `at`. Confidence limits are not corrected.

        `back_transform` adds the `difference` between the back-transformed means, with
        `difference_low` and `difference_high` by the delta method. For the log of a column it also
        adds the means' `ratio`, and for a logistic model the odds `ratio`, with `ratio_low` and
        `ratio_high`. The test stays on the model's scale.
        """
        return self._means().differences(factor, as_list(by), at or {}, adjust, back_transform)

    def predict(
        self, rows: pd.DataFrame, random: bool | Columns = True, back_transform: bool = False
    ) -> pd.Series:
        """Predict the response for new rows, on the model's scale unless `back_transform` is true.

        `random` names the units whose random effects are added. True means all units. False gives
        the prediction for a typical reader and item, which is also the one for a new reader or
        item. The prediction is empty if a column that it needs is empty.
        """
        units = list(self._effects) if random is True else as_list(random or ())
        for name in set(units) - set(self._effects):
            raise GazeError(f"The model has no unit {name!r}. {did_you_mean(name, self._effects)}")
        effects = {name: self._effects[name] for name in units}
        values = predictions(self.design, self._estimates.beta, effects, rows)
        if back_transform:
            values = back_transformed(self.design, self.method == "logistic", values)
        return pd.Series(values, rows.index, name="prediction")

    def simulate(self, repeats: int = 1, seed: int = 1) -> pd.DataFrame:
        """Simulate new responses for the fitted rows, with new random effects each time.

        The result has a column for each repeat. As in lme4, the values are on the model's scale, so
        a model of `log(gaze)` gives logs. A logistic model gives 0 and 1.
        """
        require_count("repeats", repeats, 1, MOST_REPEATS)
        refuse_beyond_memory(self.n * repeats / 4, "Ask for fewer repeats.")
        population, rng = self.population, generator(seed)
        responses = np.transpose([population.draw(rng) for _ in range(repeats)])
        return pd.DataFrame(responses, self.design.rows.index)

    def refit(self, response: ArrayLike) -> "MixedFit":
        """Fit the same model to another response, such as a column of `simulate`.

        The response must be on the model's scale, and have a value for each fitted row.
        """
        fit = MixedFit(self.design.with_response(response), self.method)
        return fit.with_small_sample_tests() if self.population.has_small_sample_tests else fit

    def bootstrap(self, repeats: int = 1000, seed: int = 1) -> pd.DataFrame:
        """Give 95% percentile intervals from a parametric bootstrap, as lme4's `confint` can.

        The result has a row for each coefficient and each SD. The columns are `unit`, which is
        "fixed" for a coefficient, `term`, `estimate`, `se`, `low` and `high`. `repeats` is the
        number of simulated experiments that could be fitted.
        """
        fixed = self.coefficients[["term", "estimate"]].assign(unit="fixed")
        sds = self.variances.rename(columns={"sd": "estimate"})
        table = pd.concat([fixed, sds], ignore_index=True)[["unit", "term", "estimate"]]
        return table.join(bootstrap_intervals(self.population, repeats, seed))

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
        with one_thread():
            estimates, has_converged = small_sample_estimates(
                self.design, self.design.y, self.fitted.to_numpy(), self._estimates
            )
        fit = copy(self)
        vars(fit).pop("coefficients", None)  # The cached table has the old tests.
        fit._estimates = estimates
        fit.converged &= has_converged
        return fit

    def _means(self) -> MarginalMeans:
        return MarginalMeans(self.design, self._estimates, self.method == "logistic")

    def _likelihood_deviance(self) -> float:
        return MixedFit(self.design, "ml").deviance if self.method == "reml" else self.deviance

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
        The formula may use `+ - * : / ^ %in%`, `0`, `1`, `|`, `||` and `diag()`, and the functions
        `log`, `log2`, `log10`, `log1p`, `exp`, `sqrt`, `scale`, `poly`, `factor`, `offset` and `I`.
        The response and a function's argument may have arithmetic, as in `log(gaze + 1)`. Put
        backticks around a name that contains spaces or symbols. The formula is never run as code.
    method : {"reml", "ml", "logistic"}
        "reml" and "ml" fit a linear model by REML or by maximum likelihood. "logistic" fits a
        logistic model to a response of 0 and 1, or of yes and no.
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
        - `covariance`: the covariance matrix of the coefficients
        - `variances`, `correlations`, `random_effects`: tables that describe the random effects
        - `f_tests()`, `contrasts()`, `f_test()`, `means()`, `differences()` and
          `likelihood_ratio()`: further tests and estimates, each described in its own help
        - `predict()`, `simulate()`, `refit()` and `bootstrap()`, each described in its own help
        - `deviance`: −2 log-likelihood, or the REML criterion
        - `aic`, `bic`: computed from `deviance`. To compare fixed effects, fit with "ml".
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
