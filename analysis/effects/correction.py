"""Correct p-values within families of tests, and keep primary and exploratory tests apart."""

from collections.abc import Mapping, Sequence

import pandas as pd

from analysis.core.errors import GazeError, did_you_mean
from analysis.core.frames import Columns, as_list
from analysis.core.mixed.inference import corrected_p
from analysis.core.normalize import Response
from analysis.core.schema import Adjustment

# The values that a primary test has in the columns `measure` and `region`.
Chosen = dict[str, list[str]]


def primary_of(
    primary: Mapping[str, Columns] | None, responses: Sequence[Response], cells: pd.DataFrame
) -> Chosen:
    """Check the user's `primary`. `cells` has the columns by which the models are split."""
    known = {
        "measures": [name for one in responses for name in (one.column, one.name)],
        "regions": list(cells["region"].unique()) if "region" in cells else [],
    }
    if not isinstance(primary, Mapping | None):
        raise GazeError('Give `primary` as {"measures": [...], "regions": [...]}.')
    chosen = {}
    for key, given in (primary or {}).items():
        if key not in known:
            raise GazeError(f"`primary` cannot have {key!r}. {did_you_mean(str(key), known)}")
        if not known[key]:
            raise GazeError('`primary` names regions. Give by="region" too.')
        names = as_list(given)
        for name in set(names or [""]) - set(known[key]):
            advice = did_you_mean(str(name), map(str, known[key]))
            raise GazeError(f"{name!r} in `primary` is not among the {key}. {advice}")
        parts = [one.name for one in responses if key == "measures" and one.column in names]
        chosen[key.removesuffix("s")] = [*names, *parts]
    return chosen


def corrected(
    tests: pd.DataFrame, family: list[str], chosen: Chosen, adjust: Adjustment
) -> tuple[pd.DataFrame, pd.Series]:
    """Add `p_adjusted`, `corrected_over` and any `is_primary`. Also number each test's family.

    A family is a combination of the columns in `family`.
    """
    if tests.empty:
        return tests, pd.Series(dtype=int)
    if chosen:
        tests = tests.assign(is_primary=tests[list(chosen)].isin(chosen).all(axis="columns"))
        family = [*family, "is_primary"]
    families = tests.groupby(family, observed=True).ngroup()
    last = tests.columns.get_loc("status" if "status" in tests else "p")
    tests.insert(last + 1, "p_adjusted", corrected_p(tests["p"], families, adjust))
    sizes = tests["p"].dropna().groupby(families).transform("size")
    tests["corrected_over"] = 1 if adjust == "none" else sizes
    return tests.drop(columns="family", errors="ignore"), families
