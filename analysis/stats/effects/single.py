"""One measure's mixed model, and its tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtri

from analysis.errors import GazeError
from analysis.stats.effects.centring import UNITS, Centring, Term
from analysis.stats.effects.hypotheses import Hypothesis, hypotheses, omnibus
from analysis.stats.effects.plan import Plan
from analysis.stats.effects.scales import SCALES
from analysis.stats.effects.structure import (
    Block,
    Fitted,
    confounded_unit,
    fit_simplifying,
    random_structure,
)
from analysis.stats.mixed import MixedFit, fit_mixed

FEWEST_ROWS = 12
RESIDUALS_KEPT = 2000
ROUNDING = 1e-9
RESPONSE = "response:"  # Its column among the rows, which no predictor's name can be.


@dataclass(frozen=True)
class Recipe:
    """All that another program needs to fit a model again: each effect's weights are in `tests`."""

    centring: Centring
    formula: str
    is_logistic: bool
    tests: dict[str, dict[str, float]]


@dataclass(frozen=True)
class Outcome:
    """A model's part of each table of `Effects`."""

    tables: dict[str, pd.DataFrame]
    recipe: Recipe | None = None


def model_effects(rows: pd.DataFrame, plan: Plan, scale: str) -> Outcome:
    """The model of RESPONSE, from rows that have `participant` and perhaps `item` and `token`.

    Where none can be fitted, the table `models` says why.
    """
    size = {
        "n": len(rows),
        "readers": rows["participant"].nunique(),
        "items": rows["item"].nunique() if "item" in rows else 0,
    }
    try:
        model = _Model(rows, plan, scale)
    except GazeError as reason:
        summary = size | {"random": "", "simplified": "", "status": f"not fitted: {reason}"}
        return Outcome({"models": pd.DataFrame([summary | {"scale": scale}])})

    fit = model.fitted.fit
    summary = size | {
        "random": plan.random_as_stated or " + ".join(map(str, model.fitted.blocks)),
        "simplified": "; ".join(model.fitted.steps),
        "status": fit.status,
        "scale": scale,
    }
    tested = hypotheses(plan.terms, model.centring, plan.factors, plan.contrasts)
    tables = {
        "effects": model.effects(tested),
        "omnibus": model.omnibus_tests(),
        "means": model.means(),
        "models": pd.DataFrame([summary]),
        "variances": model.variances(),
        "residuals": _residuals(fit),
    }
    return Outcome(tables, model.recipe(tested))


class _Model:
    """A fit, and the ways from a hypothesis to weights on its coefficients."""

    def __init__(self, rows: pd.DataFrame, plan: Plan, scale: str) -> None:
        self.plan = plan
        self.scale = SCALES[scale]
        self.terms: list[Term] = [(), *plan.terms]
        _check_conditions(rows, plan, self.scale.is_logistic)
        units = plan.groups or list(rows.filter(UNITS))
        self.centring = Centring(rows, plan.predictors, plan.factors, units)
        self.names = list(self.centring.products(self.terms))
        self.data = self.centring.frame(rows).assign(y=rows[RESPONSE])
        self.fitted = self._fit(rows)
        if self.fitted.fit.diverged:
            raise GazeError(
                "it happens too seldom, or too nearly always, for its random effects, which came "
                "out implausibly large"
            )
        coefficients = self.fitted.fit.coefficients.set_index("term")["estimate"]
        self.beta = coefficients.reindex(self.names, fill_value=0).to_numpy()

    def effects(self, tested: list[Hypothesis]) -> pd.DataFrame:
        if not tested:
            return pd.DataFrame()
        table = pd.DataFrame({"kind": [one.kind for one in tested]})
        table["effect"] = [one.name for one in tested]
        table = table.join(self._tests([self._weights(one) for one in tested]))
        table["percent"] = 100 * np.expm1(table["estimate"]) if self.scale.is_logged else np.nan
        table["status"] = self.fitted.fit.status
        for unit in ("ms", "points"):
            table[[unit, f"{unit}_low", f"{unit}_high"]] = np.nan
        if unit := self.scale.unit:
            table[[unit, f"{unit}_low", f"{unit}_high"]] = self._in_own_unit(tested)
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
        )

    def omnibus_tests(self) -> pd.DataFrame:
        """For each term that has a factor of three or more levels."""
        tests = []
        for term in self.plan.terms:
            factors = [name for name in term if name in self.plan.factors]
            if any(len(self.centring.levels[name]) > 2 for name in factors):
                sums = [self._named(self._weights(one)) for one in omnibus(term, self.centring)]
                if all(sums):
                    test = self.fitted.fit.f_test({str(n): one for n, one in enumerate(sums)})
                    tests.append(pd.DataFrame({"term": [" × ".join(term)]}).join(test))
        return pd.concat(tests, ignore_index=True) if tests else pd.DataFrame()

    def means(self) -> pd.DataFrame:
        """What the model predicts for a typical reader and item in each condition."""
        factors = self.plan.factors
        cells = product(*(self.centring.levels[name] for name in factors))
        points = [dict(zip(factors, cell, strict=True)) for cell in cells]
        tests = self._tests(self.centring.matrix(self.terms, points))
        means = self.scale.back(tests[["estimate", "low", "high"]])
        return pd.concat([pd.DataFrame(points), means], axis="columns").assign(
            scale=self.scale.name
        )

    def variances(self) -> pd.DataFrame:
        labels = {
            column.name: column.label for its in self.centring.columns.values() for column in its
        }
        labels |= {name: UNITS.get(given, given) for given, name in self.centring.groups.items()}

        def labelled(name: str) -> str:
            return ":".join(labels.get(part, part) for part in name.split(":"))

        variances = self.fitted.fit.variances
        units = variances["unit"].map(labelled)
        terms = variances["term"].map(labelled)
        parts = units.where(variances["term"].isin(["Intercept", ""]), units + ": " + terms)
        return pd.DataFrame({"part": parts, "sd": variances["sd"]})

    def recipe(self, tested: list[Hypothesis]) -> Recipe:
        tests = {one.name: self._named(self._weights(one)) for one in tested}
        tests = {name: weights for name, weights in tests.items() if weights}
        return Recipe(
            self.centring, self._formula(self.fitted.blocks), self.scale.is_logistic, tests
        )

    def _fit(self, rows: pd.DataFrame) -> Fitted:
        plan = self.plan
        if plan.random is not None:
            return Fitted(self._fit_with(plan.random), plan.random, steps=[])
        slopes = random_structure(rows, list(plan.terms), plan.factors)
        if not slopes:
            raise GazeError("no reader, item or word occurs twice")
        of_factors = [term for term in plan.terms if set(term) <= set(plan.factors)]
        correlated = [] if self.scale.is_logistic else of_factors
        return fit_simplifying(self._fit_with, slopes, self.centring, correlated)

    def _fit_with(self, blocks: list[Block]) -> MixedFit:
        return fit_mixed(
            self.data, self._formula(blocks), "logistic" if self.scale.is_logistic else "reml"
        )

    def _formula(self, blocks: list[Block]) -> str:
        random = [block.in_columns(self.centring) for block in blocks]
        return f"{self.scale.response} ~ {' + '.join(['1', *self.names[1:], *random])}"

    def _weights(self, hypothesis: Hypothesis) -> np.ndarray:
        points, weights = hypothesis.points()
        return weights @ self.centring.matrix(self.terms, points)

    def _in_own_unit(self, tested: list[Hypothesis]) -> np.ndarray:
        """The same sums of the predictions taken back, with limits by the delta method."""
        sizes = []
        gradients = []
        for hypothesis in tested:
            points, weights = hypothesis.points()
            matrix = self.centring.matrix(self.terms, points)
            sizes.append(weights @ self.scale.back(matrix @ self.beta))
            gradients.append(weights * self.scale.slope(matrix @ self.beta) @ matrix)
        tests = self._tests(gradients)
        margins = (tests["high"] - tests["estimate"]).to_numpy()
        return np.array(sizes)[:, None] + np.outer(margins, [0, -1, 1])

    def _tests(self, sums: Sequence[np.ndarray] | np.ndarray) -> pd.DataFrame:
        """A row for each sum. It is empty if the model cannot give that sum."""
        known = {str(place): self._named(weights) for place, weights in enumerate(sums)}
        given = {place: weights for place, weights in known.items() if weights}
        tests = self.fitted.fit.contrasts(given or {"": {"Intercept": 1}})  # For the columns alone.
        return tests.set_index("contrast").reindex(list(known)).reset_index(drop=True)

    def _named(self, weights: np.ndarray) -> dict[str, float]:
        """The weights that are not zero, by coefficient; none if one of those was dropped."""
        is_used = np.abs(weights) > ROUNDING * np.abs(weights).max()
        named = {name: weights[place] for place, name in enumerate(self.names) if is_used[place]}
        return named if named.keys().isdisjoint(self.fitted.fit.dropped) else {}


def _check_conditions(rows: pd.DataFrame, plan: Plan, is_logistic: bool) -> None:
    """Refuse conditions whose effects cannot be estimated."""
    if rows.empty:
        raise GazeError("no reading has a value of it and of each predictor")
    if len(rows) < FEWEST_ROWS or rows[RESPONSE].nunique() < 2:
        raise GazeError("too few different values")
    for name in plan.factors:
        if rows[name].nunique() < 2:
            raise GazeError(f"{name} has only one level")
    for term in plan.terms:
        factors = [name for name in term if name in plan.factors]
        if not factors:
            continue
        cells = rows.groupby(factors, observed=False)[RESPONSE].nunique()
        if cells.min() == 0:
            raise GazeError("a combination of the factors has no values")
        if is_logistic and cells.min() < 2:
            raise GazeError("in one condition it always or never happens")
    if unit := confounded_unit(rows, plan.factors):
        raise GazeError(f"each condition has a single {unit} of its own")


def _residuals(fit: MixedFit) -> pd.DataFrame:
    """A sample of the residuals, at evenly spaced ranks."""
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
