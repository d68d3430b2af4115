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

LARGEST_LOGISTIC_SD = 7  # Of all random effects together. Sound fits stay below 5, others pass 10.
SMALLEST_CHANCE = 1e-6  # A condition without events needs some weight in the working model.


class MixedFit:
    """`fit_mixed` describes its parts. Effects are on the model's scale, such as log odds."""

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
        """What is wrong with the fit, or "ok"."""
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
        """Each `term` with its `estimate`, `se`, `df`, `t`, `p`, `low` and `high`."""
        terms = self.contrasts({name: {name: 1} for name in self.design.kept})
        return terms.rename(columns={"contrast": "term"})

    @cached_property
    def variances(self) -> pd.DataFrame:
        """The `variance` and `sd` of each `unit` and `term`, and of a linear model's residual."""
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
        """Each `correlation` of a `unit`'s `term` with an `other`. It is empty if an SD is zero."""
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

        Returns each `contrast`, with the other columns of `coefficients`.
        """
        tests = self._estimates.t_tests(self._weights(contrasts))
        return pd.DataFrame({"contrast": list(contrasts)}).join(tests)

    def f_test(self, contrasts: Contrasts) -> pd.DataFrame:
        """Test that all these contrasts are zero. Returns one row: `f`, `df1`, `df2` and `p`."""
        return pd.DataFrame([self._estimates.f_test(self._weights(contrasts))])

    def f_tests(self) -> pd.DataFrame:
        """Each `term` as a whole, as in lmerTest's `anova`: `f`, `df1`, `df2` and `p`.

        These are of Type III. A term is averaged over the levels of the factors that it interacts
        with, however they are coded, and taken where such numbers are zero. A test that empty
        cells or collinear columns leave undefined is empty. In a logistic model, `df2` is infinite
        and `f` is Wald's χ² over `df1`.
        """
        design = self.design
        terms = design.formula.fixed
        predictors = predictors_of(design.rows, terms)
        centred = predictors.matrix(terms, sum_coded=design.rows.columns)
        if not _spans(design.basis, centred.to_numpy()):
            raise GazeError("F tests need the main effects of this model's interactions.")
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
        """The marginal mean at each combination of the `factors`, as in R's emmeans.

        Other factors are averaged with equal weights, and so are numbers that have two values.
        Other numbers are at their means, unless `at` gives a value or a list: `{"zipf": [3, 5]}`.
        Returns those columns, `estimate`, `se`, `df`, `low` and `high`. A mean that the data cannot
        determine, as of an empty cell, is empty. A factor called `df`, say, becomes `df_given`.
        """
        cells = cells_of(self.design, as_list(factors), at or {})
        weights = in_basis(weights_of(self.design, cells), self.design.columns)
        return _beside(cells, self._estimates.t_tests(weights).drop(columns=["t", "p"]))

    def differences(
        self, factor: str, by: str | Sequence[str] = (), at: Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        """Each level's marginal mean minus each earlier level's, in each combination of `by`.

        Returns the columns of `by` and `at`, the `level`, the one that it is set `against`, and the
        tests of `coefficients`. The p-values are not corrected for their number.
        """
        if factor in as_list(by):
            raise GazeError(f"{factor} cannot differ within its own levels. Take it out of `by`.")
        cells = cells_of(self.design, [*as_list(by), factor], at or {})
        count = cells[factor].nunique()
        if count < 2:
            raise GazeError(f"A difference needs two levels of {factor}.")
        # The factor varies fastest, so each run of `count` cells is one combination of the rest.
        runs = np.arange(len(cells)).reshape(-1, count)
        earlier, later = (runs[:, places].ravel() for places in np.triu_indices(count, 1))
        means = weights_of(self.design, cells)
        gaps = means.iloc[later] - means.iloc[earlier].to_numpy()
        tests = self._estimates.t_tests(in_basis(gaps, self.design.columns))
        pairs = {"level": cells[factor].array[later], "against": cells[factor].array[earlier]}
        labels = cells.drop(columns=factor).iloc[later].reset_index(drop=True)
        return _beside(labels, pd.DataFrame(pairs).join(tests))

    def likelihood_ratio(self, smaller: "MixedFit") -> pd.DataFrame:
        """Test this model against one nested in it. Returns one row: `chi2`, `df` and `p`.

        As in R's `anova`, REML fits are first refitted by maximum likelihood. For a variance, whose
        null value is at a boundary, p is too large.
        """
        if self.n != smaller.n:
            raise GazeError(
                "A likelihood-ratio test needs the same rows, but these models have "
                f"{self.n:,} and {smaller.n:,}. Leave out the incomplete rows first."
            )
        if not np.array_equal(self.design.y, smaller.design.y):
            raise GazeError("A likelihood-ratio test needs the same response, in the same order.")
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
        """This logistic fit, with t and F tests that hold with few readers or items.

        The model is linearised at its fitted values, and that working model is fitted by REML. A
        test has its Satterthwaite's df, and the larger of the two models' standard errors.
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
        vars(fit).pop("coefficients", None)  # It is cached.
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
        """Each unit's effects, and a root of their covariance in the formula's own units."""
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
        A row for each observation. Rows with an empty value in a column that the formula names are
        left out, and counted. A numeric column is a number, as in R. Any other is a factor, and
        each of its levels is set against the first: the first category, or else the first when
        sorted.
    formula : str
        In lme4's notation, such as `log(gaze) ~ sound * zipf + (sound | subject) + (1 | item)`.
        It may have `+ - * : / ^`, `0` and `1`, `|`, `||` and `diag()`, and `log`, `log2`, `log10`,
        `log1p` or `sqrt` of a column. Put backticks around an odd name. It is never evaluated.
    method : {"reml", "ml", "logistic"}
        A linear model by REML or by maximum likelihood, or a logistic model of 0 and 1.
    sum_coded : str or list of str, optional
        Columns to code as centred factors (±0.5 for two levels), even if they hold numbers. The
        other terms are then averages over their levels, and not effects at the first level. In a
        random term they act as those numbers would.

    Returns
    -------
    MixedFit
        - `coefficients`: a frame of each `term`, its `estimate`, `se`, `df`, `t`, `p`, and its 95%
          limits `low` and `high`. The term `a[x]` is level x of `a` minus the first level.
        - `status`: "ok", or what is wrong: singular, not converged, not identified, separated,
          diverged, or terms dropped as collinear
        - `variances` and `correlations` of the random effects
        - `f_tests()`, `contrasts()`, `f_test()`, `means()`, `differences()` and
          `likelihood_ratio()`, each with its own help
        - `deviance`: −2 log-likelihood, or the REML criterion
        - `n` rows used and `left_out`; `parameters`; `fitted` and `residuals`, indexed as the data.
          A logistic model's are probabilities, and the response less those.

    Notes
    -----
    Tests and limits use Satterthwaite's t, or z for the logistic model, which needs many units;
    with few, use `with_small_sample_tests()`. The model is fitted as given. Its p-values may be too
    small if it lacks the slope of an effect that differs among readers or items, or if `status` is
    neither "ok" nor "singular". As in lme4, `||` does not part the columns of a factor;
    `diag(1 + sound | subject)` does.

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
    """A factor that has the name of a result's column becomes `NAME_given`."""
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
