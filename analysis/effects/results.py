"""Hold the results of an experiment's models, and offer the analyses that build on them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from analysis.core.errors import GazeError, did_you_mean, listed
from analysis.core.frames import Labels, squash, stack
from analysis.core.schema import Adjustment
from analysis.effects.influence import MOST_REFITTED_ROWS, influence_of, refitted_rows
from analysis.effects.model import RESPONSE, ModelRows, Recipe
from analysis.effects.nulls import bounds_by_measure, evidence_for_nulls, in_own_units
from analysis.effects.own_effects import own_effects
from analysis.effects.power import power

TABLES = ["effects", "omnibus", "means", "models", "variances", "residuals"]


@dataclass(frozen=True, repr=False)
class Effects:
    """The results of `reader_effects`. The help of that function describes the tables."""

    effects: pd.DataFrame
    omnibus: pd.DataFrame
    means: pd.DataFrame
    models: pd.DataFrame
    variances: pd.DataFrame
    residuals: pd.DataFrame
    rows: pd.DataFrame
    recipes: list[tuple[Labels, Recipe]]
    logged: list[str]
    families: pd.Series  # For each effect, the number of the family in which it was corrected.
    adjust: Adjustment

    def __repr__(self) -> str:
        return f"Effects\n{self.effects.to_string()}\n\nModels\n{self.models.to_string()}"

    def followed_by(self, other: "Effects") -> "Effects":
        """Append the results of `other` models of the same rows, without correcting p again."""
        tables = {
            name: pd.concat([getattr(self, name), getattr(other, name)], ignore_index=True)
            for name in TABLES
        }
        if "is_primary" in self.effects:
            tables["effects"]["is_primary"] = tables["effects"]["is_primary"].eq(True)
        return replace(
            self,
            **tables,
            rows=self.rows.join(other.rows.drop(columns=self.rows.columns, errors="ignore")),
            recipes=self.recipes + other.recipes,
            families=pd.concat(
                [self.families, other.families + len(self.families)], ignore_index=True
            ),
        )

    def of_kind(self, *kinds: str) -> pd.DataFrame:
        """Return the effects of the given kinds: "main", "interaction", "simple" or "covariate"."""
        if self.effects.empty:
            return self.effects
        return self.effects[self.effects["kind"].isin(kinds)].drop(columns="kind")

    def tested(self) -> pd.DataFrame:
        """Return the main effects and interactions.

        If the model has no main effects, the effects of the covariates take their place.
        """
        if self.of_kind("main").empty:
            return self.of_kind("covariate", "interaction")
        return self.of_kind("main", "interaction")

    def adjustments(self) -> pd.DataFrame:
        """Return the effects of the covariates, or an empty table if `tested` returns them."""
        if self.of_kind("main").empty:
            return pd.DataFrame()
        return self.of_kind("covariate")

    def nulls(
        self,
        smallest_effect: Mapping[str, float] | None = None,
        priors: Sequence[float] | None = None,
    ) -> pd.DataFrame:
        """Weigh the evidence that each non-significant effect is absent, or too small to matter.

        Parameters
        ----------
        smallest_effect : dict, optional
            For each measure, the smallest effect that would matter, as in `{"gaze": 10}`. It is in
            ms for a duration, and in percentage points for a probability.
        priors : list of float, optional
            The SDs of the normal priors on the effect. The default is 10, 20 and 40 ms, or 2.5, 5
            and 10 percentage points.

        Returns
        -------
        DataFrame
            A row for each non-significant effect of `tested()` and each prior. Only durations and
            probabilities are included. The effect of a numeric predictor `is_per_sd`.

            - `size`, `low`, `high`, `unit`: the effect and its 95% confidence limits. Effects
              outside the limits are ruled out.
            - `smallest_effect`, `p_equivalence`: two one-sided t-tests of whether the effect lies
              within ± that bound. They are significant if the 90% limits `low_90` and `high_90` do.
              The p-value is not corrected for the number of tests.
            - `prior_sd`, `bf01`: the Bayes factor for no effect, against that prior

        Notes
        -----
        The Bayes factor treats the estimate as the data, with a t likelihood that has the model's
        standard error and degrees of freedom (Dienes and McLatchie, 2018). It is not the Bayes
        factor of a full Bayesian mixed model.
        """
        return evidence_for_nulls(self.tested(), self._scales, smallest_effect or {}, priors)

    def influence(self) -> pd.DataFrame:
        """Fit every model again without each reader and each item, and repeat the tests.

        Returns
        -------
        DataFrame
            A row for each effect of `tested()`, and each reader or item that is left out.

            - `unit`, `left_out`: "reader" or "item", and its id
            - `estimate`, `p`, `p_adjusted`: the effect and its test without that reader or item
            - `shift`: the change in the estimate, in standard errors of the full model
            - `changes_verdict`: whether `p_adjusted` is now on the other side of .05
            - `is_exact`: whether the whole analysis was repeated. If so, `ms` or `points` is given.

        Notes
        -----
        Each refit estimates all variances again, but its test keeps the full model's degrees of
        freedom. For each effect, the whole analysis is then repeated for the three readers or items
        that come closest to changing its verdict, and for the one that shrinks a significant effect
        most. With 20 readers or fewer it is repeated for every reader, and likewise for items.
        Effects that have likelihood-ratio tests are not checked.

        A finding that depends on one reader is fragile. That is no reason to exclude the reader.
        """
        if (rows := refitted_rows(self.models)) > MOST_REFITTED_ROWS:
            raise GazeError(
                f"The refits would have {rows:,} rows in all, and the limit is "
                f"{MOST_REFITTED_ROWS:,}. Check fewer measures or regions at a time."
            )
        return influence_of(self.tested(), self._fitted(), self.families, self.adjust)

    def by_reader(self) -> pd.DataFrame:
        """Compute each effect of `tested()` from each reader's rows alone, by least squares.

        Returns
        -------
        DataFrame
            A row for each effect and `participant`, with its `size` and `unit`. The measure is not
            logged, so the effect of a factor is a difference of plain means. The effect of a
            covariate is per unit, and is adjusted for the other predictors. A reader whose rows
            cannot show the effect has no row.
        """
        tested = self.tested()
        names = set(tested.get("effect", []))
        own = stack([(model.labels, own_effects(model, names)) for model in self._fitted()])
        return (
            own.merge(tested[[*tested.loc[:, :"effect"], "term", "logged", "sd"]])
            if len(own)
            else own
        )

    def power(
        self, term: str, measure: str, at: Labels | None = None, **settings: Any
    ) -> pd.DataFrame:
        """Simulate the power of a new experiment, with one of these models as the pilot.

        `term` is a name from the column `effect`. If the models were split, `at` chooses one, as in
        `{"region": "target"}`. The `settings` and the result are those of `analysis.power`. The
        units in `sizes` are `participant` and `item`. The default `alpha` is .05, so give a lower
        one if the test will be corrected.
        """
        sizes = settings.pop("sizes", None) or {}
        if not isinstance(at, Mapping | None) or not isinstance(sizes, Mapping):
            raise GazeError('Give `at` and `sizes` as dicts, as in at={"region": "target"}.')
        model = self._model({"measure": measure} | (at or {}))
        name = _named(term, model.recipe.tests)
        units = model.recipe.centring.groups
        for unit in set(sizes) - set(units):
            raise GazeError(f"The model has no unit {unit!r}. {did_you_mean(str(unit), units)}")
        sizes = {units[unit]: its for unit, its in sizes.items()}
        population = model.recipe.population(model.rows)
        curve = power(population, model.recipe.tests[name], sizes=sizes, **settings)
        curve = curve.rename(columns={own: unit for unit, own in units.items()})
        return curve.assign(term=name, formula=model.recipe.in_names(measure))

    def to_plan(
        self, smallest_effect: Mapping[str, float], effects: Sequence[str] = ()
    ) -> pd.DataFrame:
        """Return the primary tests of the named `effects` whose measures have a smallest effect.

        The default is the first effect. Each test gets the model's number of `readers`, and the
        smallest effect as a `bound` in a `unit`. The bound of a numeric predictor is per SD.
        """
        tests = self.tested()
        if tests.empty:
            return tests
        names = [_named(name, tests["effect"]) for name in effects] or [tests["effect"].iloc[0]]
        bounds = tests["measure"].map(bounds_by_measure(smallest_effect, self._scales))
        tests = in_own_units(tests).assign(bound=bounds).dropna(subset=["bound", "t"])
        tests = tests[tests["effect"].isin(names) & tests.get("is_primary", True)]
        keys = list(tests.loc[:, :"measure"])
        return tests.astype({"corrected_over": int}).merge(self.models[[*keys, "readers"]])

    @property
    def _scales(self) -> pd.Series:
        return self.models.drop_duplicates("measure").set_index("measure")["scale"]

    def _model(self, labels: Labels) -> ModelRows:
        found = [model for model in self._fitted() if labels.items() <= model.labels.items()]
        if len(found) != 1:
            choices = listed(labels for labels, _ in self.recipes)
            raise GazeError(f"{len(found)} fitted models match {labels}. Choose one of {choices}.")
        return found[0]

    def _fitted(self) -> list[ModelRows]:
        models = []
        for labels, recipe in self.recipes:
            cell = pd.Series(labels).drop("measure")
            rows = self.rows[self.rows[cell.index].eq(cell).all(axis="columns")]
            rows = rows[recipe.columns].assign(**{RESPONSE: rows[labels["measure"]]})
            models.append(ModelRows(labels, recipe, rows.dropna().reset_index(drop=True)))
        return models


def _named(given: str, effects: Iterable[str]) -> str:
    """Return the effect with this name. A hyphen may stand for −, and x or * for ×."""
    names = list(dict.fromkeys(effects))
    spelling = squash(re.sub(r"\)\s*x\s*\(", "", str(given)))
    found = [given] if given in names else [name for name in names if squash(name) == spelling]
    if not found:
        advice = did_you_mean(given, names)
        raise GazeError(f"There is no estimate of the effect {given!r}. {advice}")
    if len(found) > 1:
        raise GazeError(f"{given!r} fits the effects {listed(found)}. Copy one name exactly.")
    return found[0]
