"""Fit the mixed model of one measure, and compute its tests and tables."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.linalg import null_space
from scipy.special import ndtri

from analysis.core.errors import GazeError
from analysis.core.formula import parse
from analysis.core.frames import Labels
from analysis.core.mixed.design import Design, make_design
from analysis.core.mixed.fit import MixedFit, fit_mixed
from analysis.core.mixed.means import weights_of
from analysis.core.mixed.population import Population
from analysis.effects.centring import UNITS, Centring, Point, Product
from analysis.effects.hypotheses import Hypothesis, hypotheses, omnibus
from analysis.effects.plan import SCALES, Plan, Scale
from analysis.effects.random_effects import Structure, confounded_unit, structures

FEWEST_ROWS = 12
FEWEST_EVENTS = 5
# An effect counts as infinite if its standard error is above this many log odds, for a weight of 1.
# For comparison, a condition with a single event has a standard error of about 1.
INFINITE_SE = 20
RESIDUALS_KEPT = 2000
ROUNDING = 1e-9
NO_INFORMATION = 1e-4  # A smaller χ² counts as zero.
RESPONSE = "response:"  # The response's column. The colon avoids a clash with a predictor's name.


@dataclass(frozen=True)
class Recipe:
    """The information that is needed to fit a model again, here or in lme4.

    `tests` holds the weights of each effect on the coefficients. Effects that need a
    likelihood-ratio test are in `ratios` instead. `columns` are those of the model's rows, and
    `estimates` are the fitted values of the parameters of `Population`.
    """

    plan: Plan
    scale: str
    columns: list[str]
    centring: Centring
    formula: str
    random: str
    random_in_names: str
    tests: dict[str, dict[str, float]]
    ratios: dict[str, dict[str, float]]
    estimates: dict[str, Any]

    @property
    def is_logistic(self) -> bool:
        """Whether the model is logistic."""
        return SCALES[self.scale].is_logistic

    def in_names(self, measure: str) -> str:
        """Return the formula with the user's names, in place of the centred columns."""
        response = SCALES[self.scale].response.replace("y", measure)
        fixed = [":".join(term) for term in self.plan.terms]
        return f"{response} ~ {' + '.join([*fixed, self.random_in_names])}"

    def population(self, rows: pd.DataFrame) -> Population:
        """Return the model of its own `rows`, with its estimates, without fitting it again."""
        data = self.centring.frame(rows).assign(y=rows[RESPONSE])
        return Population(make_design(data, parse(self.formula), []), **self.estimates)


@dataclass(frozen=True)
class ModelRows:
    """A fitted model's `rows`, with the `labels` that its tables have."""

    labels: Labels
    recipe: Recipe
    rows: pd.DataFrame


@dataclass(frozen=True)
class ModelTables:
    """The rows that one model adds to each table of `Effects`, and the model's `recipe`."""

    tables: dict[str, pd.DataFrame]
    recipe: Recipe | None = None


def model_effects(rows: pd.DataFrame, plan: Plan, scale: str) -> ModelTables:
    """Fit and test a model of the column RESPONSE, and return the model's tables.

    The rows must have the column `participant`, and may have `item` and `token`. If no model can be
    fitted, only the table `models` is returned, and its `status` gives the reason.
    """
    size = {
        "n": len(rows),
        "readers": rows["participant"].nunique(),
        "items": rows["item"].nunique() if "item" in rows else 0,
    }
    try:
        return _fullest_model(rows, plan, SCALES[scale], size)
    except GazeError as reason:
        summary = size | {"random": "", "simplified": "", "status": f"not fitted: {reason}"}
        return ModelTables({"models": pd.DataFrame([summary | {"scale": scale}])})


class _TestedFit:
    """A fitted model, with methods that turn hypotheses into weights and test them."""

    def __init__(
        self, rows: pd.DataFrame, plan: Plan, scale: Scale, centring: Centring, structure: Structure
    ) -> None:
        self.plan = plan
        self.scale = scale
        self.centring = centring
        self.structure = structure
        self.columns = list(rows.columns.drop(RESPONSE))
        self.terms: list[Product] = [(), *plan.terms]
        self.names = list(centring.products(self.terms))
        self.data = centring.frame(rows).assign(y=rows[RESPONSE])
        self.random = " + ".join(block.in_columns(centring) for block in structure.blocks)
        self.random_in_names = plan.random_as_stated or str(structure)
        self.formula = f"{scale.response} ~ {' + '.join(['1', *self.names[1:], self.random])}"
        if scale.is_logistic:
            self.fit = sound_logistic_fit(self.data, self.formula).with_small_sample_tests()
        else:
            self.fit = fit_mixed(self.data, self.formula)
        coefficients = self.fit.coefficients.set_index("term")["estimate"]
        self.beta = coefficients.reindex(self.names, fill_value=0).to_numpy()
        self.ratios = Ratios(self.data, self.fit.design, self.random)

    def outcome(self, size: dict[str, int]) -> ModelTables:
        """Return this model's tables. `size` has the numbers of rows, readers and items."""
        plan = self.plan
        summary = size | {
            "random": self.random_in_names,
            "simplified": self.structure.simplified,
            "status": self.fit.status,
            "scale": self.scale.name,
        }
        tested = hypotheses(plan.terms, self.centring, plan.factors, plan.contrasts)
        tables = {
            "effects": self.effects(tested),
            "omnibus": self.omnibus_tests(),
            "means": self.means(),
            "models": pd.DataFrame([summary]),
            "variances": self.variances(),
            "residuals": _residuals(self.fit),
        }
        return ModelTables(tables, self.recipe(tested))

    def effects(self, tested: list[Hypothesis]) -> pd.DataFrame:
        """Return a table with the estimate and the test of each hypothesis."""
        if not tested:
            return pd.DataFrame()
        table = pd.DataFrame({"kind": [one.kind for one in tested]})
        table["effect"] = [one.name for one in tested]
        table = table.join(self._tests([self._weights(one) for one in tested]))
        chi2 = pd.Series(np.nan, table.index)
        for place, one in enumerate(tested):
            if self._is_infinite(one):
                chi2[place], df, p = self.ratios.test(self._constraints([one]))
                table.loc[place, ["estimate", "se", "t", "low", "high"]] = np.nan
                table.loc[place, ["df", "p"]] = df, p
        table["percent"] = 100 * np.expm1(table["estimate"]) if self.scale.is_logged else np.nan
        table["status"] = self.fit.status
        for unit in ("ms", "points"):
            table[[unit, f"{unit}_low", f"{unit}_high"]] = np.nan
        if unit := self.scale.unit:
            table[[unit, f"{unit}_low", f"{unit}_high"]] = self._in_own_unit(tested)
        if self.fit.separated:
            # A contrast between conditions that all lack events cannot be tested.
            is_void = (chi2 < NO_INFORMATION) & (table["df"] > 1)
            table.loc[is_void, ["df", "p", "points", "points_low", "points_high"]] = np.nan
            chi2 = chi2.mask(is_void)
        is_plain = [len(one.contrasts) == 1 for one in tested]
        return table.assign(
            scale=self.scale.name,
            term=[one.term for one in tested],
            level=np.where(is_plain, [one.contrasts[0].level for one in tested], ""),
            against=np.where(is_plain, [one.contrasts[0].against for one in tested], ""),
            weights=[
                "; ".join(filter(None, (c.own_weights for c in one.contrasts))) for one in tested
            ],
            family=[one.family for one in tested],
            chi2=chi2,
            sd=[self.centring.spread([c.predictor for c in one.contrasts]) for one in tested],
        )

    def omnibus_tests(self) -> pd.DataFrame:
        """Return a joint test of each term that includes a factor with three or more levels."""
        tests = []
        for term in self.plan.terms:
            factors = [name for name in term if name in self.plan.factors]
            if any(len(self.centring.levels[name]) > 2 for name in factors):
                parts = omnibus(term, self.centring)
                if all(self._named(self._weights(one)) for one in parts):
                    tests.append({"term": " × ".join(term)} | self._joint_test(parts))
        return pd.DataFrame(tests)

    def means(self) -> pd.DataFrame:
        """Return the model's prediction for a typical reader and item in each condition."""
        factors = self.plan.factors
        cells = product(*(self.centring.levels[name] for name in factors))
        points = [dict(zip(factors, cell, strict=True)) for cell in cells]
        tests = self._tests(self._matrix(points))
        if self.fit.separated:
            tests.loc[tests["se"] > INFINITE_SE, ["low", "high"]] = np.nan
        means = self.scale.back(tests[["estimate", "low", "high"]])
        return pd.concat([pd.DataFrame(points), means], axis="columns").assign(
            scale=self.scale.name
        )

    def variances(self) -> pd.DataFrame:
        """Return the SD of each random effect, labelled with the names that a report uses."""
        labels = {column.name: column.label for column in self.centring.all_columns}
        labels |= {name: UNITS.get(given, given) for given, name in self.centring.groups.items()}

        def labelled(name: str) -> str:
            return ":".join(labels.get(part, part) for part in name.split(":"))

        variances = self.fit.variances
        units = variances["unit"].map(labelled)
        terms = variances["term"].map(labelled)
        parts = units.where(variances["term"].isin(["Intercept", ""]), units + ": " + terms)
        return pd.DataFrame({"part": parts, "sd": variances["sd"]})

    def recipe(self, tested: list[Hypothesis]) -> Recipe:
        """Return the information that another program needs to repeat the fit and the tests."""
        tests = {}
        ratios = {}
        for one in tested:
            if self._is_infinite(one):
                ratios[one.name] = self._constraints([one]).iloc[0].to_dict()
            elif weights := self._named(self._weights(one)):
                tests[one.name] = weights
        estimates = vars(self.fit.population)
        del estimates["design"]  # It is large, and can be made again from the rows.
        return Recipe(
            plan=self.plan,
            scale=self.scale.name,
            columns=self.columns,
            centring=self.centring,
            formula=self.formula,
            random=self.random,
            random_in_names=self.random_in_names,
            tests=tests,
            ratios=ratios,
            estimates=estimates,
        )

    def _joint_test(self, parts: list[Hypothesis]) -> dict[str, float]:
        if any(map(self._is_infinite, parts)):
            chi2, df, p = self.ratios.test(self._constraints(parts))
            return {"f": np.nan, "df1": df, "df2": np.nan, "p": p, "chi2": chi2}
        sums = {str(place): self._named(self._weights(one)) for place, one in enumerate(parts)}
        return self.fit.f_test(sums).to_dict("records")[0] | {"chi2": np.nan}

    def _is_infinite(self, hypothesis: Hypothesis) -> bool:
        """Return whether the hypothesis involves a condition whose probability is 0 or 1."""
        if not self.fit.separated:
            return False
        weights = self._weights(hypothesis)
        return bool(self._tests([weights])["se"].item() > INFINITE_SE * np.linalg.norm(weights))

    def _constraints(self, tested: list[Hypothesis]) -> pd.DataFrame:
        """Return the weights of one term's hypotheses, for a likelihood-ratio test.

        Higher-order interactions that contain the term are left out of the model, unless the
        hypotheses are simple effects.
        """
        own = {contrast.predictor for contrast in tested[0].contrasts}
        terms = [term for term in self.terms if tested[0].at or not set(term) > own]
        weights = pd.DataFrame(map(self._weights, tested), columns=self.names)
        names = [name for name in self.centring.products(terms) if name not in self.fit.dropped]
        return weights[names]

    def _matrix(self, points: Sequence[Point]) -> np.ndarray:
        """Return, for each point, the weights on the coefficients that give its marginal mean."""
        return weights_of(self.fit.design, self.centring.cells(points))[self.names].to_numpy()

    def _weights(self, hypothesis: Hypothesis) -> np.ndarray:
        points, weights = hypothesis.points()
        return weights @ self._matrix(points)

    def _in_own_unit(self, tested: list[Hypothesis]) -> np.ndarray:
        """Return each effect in ms or percentage points, with its 95% confidence limits.

        The predictions are back-transformed before they are summed. The limits come from the delta
        method.
        """
        sizes = []
        gradients = []
        for hypothesis in tested:
            # An average of log odds would be infinite, so a separated fit averages probabilities.
            over = self.plan.factors if self.fit.separated else []
            points, weights = hypothesis.points({name: self.centring.levels[name] for name in over})
            matrix = self._matrix(points)
            sizes.append(weights @ self.scale.back(matrix @ self.beta))
            gradients.append(weights * self.scale.slope(matrix @ self.beta) @ matrix)
        tests = self._tests(gradients)
        margins = (tests["high"] - tests["estimate"]).to_numpy()
        return np.array(sizes)[:, None] + np.outer(margins, [0, -1, 1])

    def _tests(self, sums: Sequence[np.ndarray] | np.ndarray) -> pd.DataFrame:
        """Test each weighted sum. The row is empty for a sum that the model cannot estimate."""
        known = {str(place): self._named(weights) for place, weights in enumerate(sums)}
        given = {place: weights for place, weights in known.items() if weights}
        # If no sum can be estimated, test the intercept, only to get the table's columns.
        tests = self.fit.contrasts(given or {"": {"Intercept": 1}})
        return tests.set_index("contrast").reindex(list(known)).reset_index(drop=True)

    def _named(self, weights: np.ndarray) -> dict[str, float]:
        """Return the non-zero weights by coefficient name.

        The result is empty if any of those coefficients was dropped as collinear.
        """
        is_used = np.abs(weights) > ROUNDING * np.abs(weights).max()
        named = {name: weights[place] for place, name in enumerate(self.names) if is_used[place]}
        return named if named.keys().isdisjoint(self.fit.dropped) else {}


def sound_logistic_fit(data: pd.DataFrame, formula: str) -> MixedFit:
    """Fit a logistic mixed model, and raise a `GazeError` if the fit diverges."""
    fit = fit_mixed(data, formula, "logistic")
    if fit.diverged:
        raise GazeError(
            "its random effects became implausibly large, as they do if the event is rare or "
            "almost certain for most readers or items"
        )
    return fit


class Ratios:
    """Likelihood-ratio tests, for effects that are infinite because a condition has no events.

    All tests use one model's `data` and `design`, and the same `random` effects.
    """

    def __init__(self, data: pd.DataFrame, design: Design, random: str) -> None:
        self.data = data
        self.design = design
        self.random = random
        self._larger: dict[tuple[str, ...], MixedFit] = {}

    def test(self, constraints: pd.DataFrame) -> tuple[float, int, float]:
        """Test whether each row's weighted sum of the coefficients is zero. Return χ², df and p.

        The larger model has one coefficient for each column of `constraints`. If any of those
        coefficients is infinite, the test gets one more degree of freedom. Without this correction,
        0 against 3 events would give p = .04, although the exact mid-p value is .125.
        """
        names = tuple(constraints)
        matrix = weights_of(self.design, self.data)[list(names)].to_numpy()
        if names not in self._larger:
            self._larger[names] = self._fit(matrix)
        larger = self._larger[names]
        smaller = self._fit(matrix @ null_space(constraints))
        chi2 = larger.likelihood_ratio(smaller)["chi2"].item()
        df = len(constraints) + larger.separated
        return chi2, df, stats.chi2.sf(chi2, df)

    def _fit(self, matrix: np.ndarray) -> MixedFit:
        columns = {f"fixed{place}": column for place, column in enumerate(matrix.T)}
        formula = f"y ~ 0 + {' + '.join(columns)} + {self.random}"
        fit = sound_logistic_fit(self.data.assign(**columns), formula)
        if not fit.converged:
            raise GazeError("a model of its likelihood-ratio tests did not converge")
        return fit


def _fullest_model(
    rows: pd.DataFrame, plan: Plan, scale: Scale, size: dict[str, int]
) -> ModelTables:
    """Return the tables of the fullest random-effects structure that converges.

    A singular fit is kept, because it has converged. If no fuller structure converges, the simplest
    structure is used, whether or not it converges.
    """
    _check_conditions(rows, plan, scale.is_logistic)
    units = plan.groups or list(rows.filter(UNITS))
    events = rows[RESPONSE] if scale.is_logistic else None
    centring = Centring(rows, plan.predictors, plan.factors, units, events)
    if plan.random is None:
        count = None if events is None else events.value_counts().min()
        choices = structures(rows, list(plan.terms), plan.factors, centring, count)
    else:
        choices = [Structure(plan.random)]
    *fuller, simplest = choices
    for structure in fuller:
        with suppress(GazeError):
            model = _TestedFit(rows, plan, scale, centring, structure)
            if model.fit.converged:
                return model.outcome(size)
    return _TestedFit(rows, plan, scale, centring, simplest).outcome(size)


def _check_conditions(rows: pd.DataFrame, plan: Plan, is_logistic: bool) -> None:
    """Raise a `GazeError` if the rows do not allow the effects to be estimated."""
    if rows.empty:
        raise GazeError("no reading has a value of it and of each predictor")
    if len(rows) < FEWEST_ROWS or rows[RESPONSE].nunique() < 2:
        raise GazeError("too few different values")
    if is_logistic and rows[RESPONSE].value_counts().min() < FEWEST_EVENTS:
        events = f"{rows[RESPONSE].sum():,.0f} of {len(rows):,} observations"
        raise GazeError(f"the event occurs in {events}, which leaves too few cases to compare")
    for name in plan.factors:
        if rows[name].nunique() < 2:
            raise GazeError(f"{name} has only one level")
    for term in plan.terms:
        factors = [name for name in term if name in plan.factors]
        if factors and rows.groupby(factors, observed=False).size().min() == 0:
            raise GazeError("a combination of the factors has no values")
    if unit := confounded_unit(rows, plan.factors):
        raise GazeError(f"each condition has a single {unit} of its own")


def _residuals(fit: MixedFit) -> pd.DataFrame:
    """Return a sample of a linear model's standardised residuals, at evenly spaced ranks."""
    if fit.method == "logistic":
        return pd.DataFrame()
    ranks = np.unique(np.linspace(0, fit.n - 1, RESIDUALS_KEPT).round().astype(int))
    sample = np.argsort(fit.residuals.to_numpy())[ranks]
    return pd.DataFrame(
        {
            "fitted": fit.fitted.to_numpy()[sample],
            "residual": fit.residuals.to_numpy()[sample] / fit.residuals.std(ddof=0),
            "quantile": ndtri((ranks + 0.5) / fit.n),
        }
    )
