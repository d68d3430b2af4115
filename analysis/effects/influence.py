"""Find the readers and items on which a finding depends, by leaving out each of them in turn.

Each first gets a rough refit. Where a verdict is at stake, the whole analysis is then repeated.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from analysis.cache import map_cached
from analysis.core.errors import GazeError
from analysis.core.frames import ALPHA, stack
from analysis.core.mixed.estimation import near_minimum_of
from analysis.core.mixed.inference import corrected_p, in_basis
from analysis.core.mixed.population import Population
from analysis.core.schema import Adjustment
from analysis.effects.centring import UNITS
from analysis.effects.model import ModelRows, Recipe, model_effects

SAMPLED = ["participant", "item"]
SIZE_AND_TEST = ["estimate", "ms", "points", "p"]
REFITS_AT_ONCE = 24
MOST_EXACT = 3
FEW_LEVELS = 20  # With so few readers or items, each of them can change the degrees of freedom.
MOST_REFITTED_ROWS = 50_000_000  # The rows of all refits together.


def refitted_rows(models: pd.DataFrame) -> int:
    """Return the number of rows in all the refits, given the table `models`."""
    return int(models["n"] @ (models["readers"] + models["items"]))


def influence_of(
    tested: pd.DataFrame, models: Sequence[ModelRows], families: pd.Series, adjust: Adjustment
) -> pd.DataFrame:
    """Return the table of `Effects.influence`."""
    if tested.empty:
        return pd.DataFrame()
    keys = list(tested.loc[:, :"effect"])
    full = tested[[*keys, "estimate", "se", "df", "p", "p_adjusted"]].assign(family=families)
    tests = _rough_tests(full, models)
    tests = _judged(tests.assign(is_exact=False, ms=np.nan, points=np.nan), adjust)

    worst = _worth_repeating(tests, keys)
    # All models in a test's family are needed for its corrected p-value.
    needed = tests.merge(worst[["unit", "left_out", "family"]].drop_duplicates())
    index = [*keys, "unit", "left_out"]
    tests = tests.set_index(index)
    if len(needed):
        exact = _exact_tests(needed.drop_duplicates([*keys[:-1], "unit", "left_out"]), models)
        # If the whole analysis gives no test, the rough test is emptied too.
        exact = exact.reindex(columns=[*index, *SIZE_AND_TEST]).set_index(index)
        exact = exact.reindex(needed.set_index(index).index).assign(is_exact=True)
        tests.loc[exact.index, list(exact)] = exact
    tests = _judged(tests.reset_index(), adjust)
    tests["unit"] = tests["unit"].map(UNITS)
    results = [*SIZE_AND_TEST, "p_adjusted", "shift", "changes_verdict", "is_exact"]
    is_checked = tests["estimate_full"].notna()
    return tests.loc[is_checked, [*keys, "unit", "left_out", *results]].reset_index(drop=True)


def refits_without(recipe: Recipe, rows: pd.DataFrame, unit: str, ids: list[Any]) -> pd.DataFrame:
    """Fit the model without each of the `ids`.

    Return each effect's `estimate`, and the factor by which its standard error has `grown`.
    """
    population = recipe.population(rows)
    _, errors = _rough_estimates(population, recipe)
    parts = []
    for left_out in ids:
        design = population.design.take(np.flatnonzero(rows[unit] != left_out))
        table = pd.DataFrame({"effect": list(recipe.tests), "estimate": np.nan, "grown": np.nan})
        # If the rest of the data cannot be fitted, the effects stay empty.
        with suppress(GazeError):
            table["estimate"], new = _rough_estimates(replace(population, design=design), recipe)
            table["grown"] = new / errors
        parts.append(({"unit": unit, "left_out": left_out}, table))
    return stack(parts)


def _rough_estimates(population: Population, recipe: Recipe) -> tuple[np.ndarray, np.ndarray]:
    design = population.design
    if min(unit.levels for unit in design.units) < 2:
        raise GazeError("Only one reader or item is left.")
    sums = pd.DataFrame(list(recipe.tests.values()), columns=design.matrix.columns, dtype=float)
    weights = in_basis(sums.fillna(0), design.columns)
    point = near_minimum_of(population.criterion())
    return weights @ point.beta, np.sqrt((weights @ point.covariance * weights).sum(axis=1))


def _rough_tests(full: pd.DataFrame, models: Sequence[ModelRows]) -> pd.DataFrame:
    """Return a test of each effect for each reader and item. The full results end in `_full`."""
    labels, calls = [], []
    for model in models:
        for unit in model.rows.filter(SAMPLED):
            ids = model.rows[unit].drop_duplicates().sort_values().tolist()
            for start in range(0, len(ids), REFITS_AT_ONCE):
                labels.append(model.labels)
                some = ids[start : start + REFITS_AT_ONCE]
                calls.append(
                    {"recipe": model.recipe, "rows": model.rows, "unit": unit, "ids": some}
                )
    results = map_cached(refits_without, calls, "Leaving out readers and items", bar=True)
    refits = stack(list(zip(labels, results, strict=True)))

    full = full.rename(columns={name: f"{name}_full" for name in ("estimate", "p", "p_adjusted")})
    every = full.merge(refits[["unit", "left_out"]].drop_duplicates(), how="cross")
    tests = every.merge(refits, how="left", indicator=True)
    t = tests["estimate"] / (tests["se"] * tests["grown"])
    # The correction needs every test of a family. So a model that never had this reader or item
    # keeps its result, and so does a likelihood-ratio test.
    is_same = (tests["_merge"] == "left_only") | tests["estimate_full"].isna()
    return tests.assign(
        estimate=tests["estimate"].mask(is_same, tests["estimate_full"]),
        p=np.where(is_same, tests["p_full"], 2 * stdtr(tests["df"], -abs(t))),
    )


def _worth_repeating(tests: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Return the refits that harm a verdict most, and the one that shrinks each finding most."""
    p = tests["p_adjusted"].fillna(1)
    is_finding = tests["p_adjusted_full"] < ALPHA
    # The rough p-values are approximate, so a finding's near misses are repeated too.
    is_doubtful = tests["changes_verdict"] | (is_finding & (p > ALPHA / 5))
    changed = tests.assign(order=p.mask(is_finding, -p))[is_doubtful]
    towards_zero = tests["shift"] * np.sign(tests["estimate_full"])
    shrunk = tests.assign(order=towards_zero)[is_finding]
    worst = [
        rows.sort_values("order", kind="stable").groupby(keys, observed=True).head(count)
        for rows, count in [(changed, MOST_EXACT), (shrunk, 1)]
    ]
    is_of_few = tests.groupby("unit")["left_out"].transform("nunique") <= FEW_LEVELS
    return pd.concat([*worst, tests[is_of_few]])


def _exact_tests(needed: pd.DataFrame, models: Sequence[ModelRows]) -> pd.DataFrame:
    """Repeat the whole analysis of each row's model, without that row's reader or item."""
    labels, calls = [], []
    for row in needed.to_dict("records"):
        model = next(model for model in models if model.labels.items() <= row.items())
        rows = model.rows[model.rows[row["unit"]] != row["left_out"]].reset_index(drop=True)
        labels.append(model.labels | {"unit": row["unit"], "left_out": row["left_out"]})
        calls.append({"rows": rows, "plan": model.recipe.plan, "scale": model.recipe.scale})
    results = map_cached(model_effects, calls, "mixed models")
    tables = [result.tables.get("effects", pd.DataFrame()) for result in results]
    return stack(list(zip(labels, tables, strict=True)))


def _judged(tests: pd.DataFrame, adjust: Adjustment) -> pd.DataFrame:
    """Add `p_adjusted`, `shift` and `changes_verdict`. A lost test counts as not significant."""
    families = tests.groupby(["unit", "left_out", "family"], sort=False).ngroup()
    p = corrected_p(tests["p"], families, adjust)
    return tests.assign(
        p_adjusted=p,
        shift=(tests["estimate"] - tests["estimate_full"]) / tests["se"],
        changes_verdict=(p < ALPHA) != (tests["p_adjusted_full"] < ALPHA),
    )
