"""The observed means in each condition, with intervals for comparing them within readers."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import stats

from analysis.core.frames import ALPHA, Columns, as_list, split, stack
from analysis.core.log import Log
from analysis.core.responses import Response, responses_of, values_of
from analysis.core.schema import UNITS, MeasureKind


def cell_means(
    readings: pd.DataFrame,
    measures: Columns,
    by: Columns = (),
    factors: Columns = (),
    outcomes: Mapping[str, MeasureKind] | None = None,
) -> pd.DataFrame:
    """The mean of the readers' own means, of the values that the models get.

    A duration that is modelled in two parts also gets its mean over all values, zeros included.

    Returns `by`, `factors`, `measure`, the numbers of rows `n` and of `readers`, the `mean` with
    its `se` over readers, the 95% limits `low` and `high`, and the measure's `unit`. If readers are
    in several conditions, the limits leave out how they differ overall (Cousineau, 2005; Morey,
    2008), and so show differences within readers.
    """
    responses = []
    for one in responses_of(readings, as_list(measures), outcomes or {}, Log()):
        if one.is_part and one.kind == "binary":
            responses.append(Response(one.column, one.column, "duration", is_positive=False))
        responses.append(one)
    conditions = as_list(factors)
    readings = readings.reset_index(drop=True)
    values = values_of(readings, responses, Log())
    parts = []
    for labels, rows in split(readings, by):
        keys = [rows[name] for name in [*conditions, "participant"]]
        of_readers = values.loc[rows.index].groupby(keys, observed=True).agg(["mean", "count"])
        for response in responses:
            known = of_readers[response.name].query("count > 0")
            if len(known):
                table = _summary(known, conditions)
                table.insert(len(conditions), "measure", response.name)
                parts.append((labels, table.assign(unit=UNITS[response.kind])))
    return stack(parts)


def _summary(readers: pd.DataFrame, conditions: list[str]) -> pd.DataFrame:
    """From each reader's `mean` and `count` in each condition."""
    cells = conditions or np.zeros(len(readers))
    means = readers["mean"].groupby(cells, observed=True)
    spread = _within_readers(readers["mean"] - means.transform("mean")).groupby(
        cells, observed=True
    )
    margin = stats.t.ppf(1 - ALPHA / 2, spread.count() - 1) * spread.sem()
    table = {
        "n": readers["count"].groupby(cells, observed=True).sum(),
        "readers": means.count(),
        "mean": means.mean(),
        "se": means.sem(),
        "low": means.mean() - margin,
        "high": means.mean() + margin,
    }
    return pd.DataFrame(table).reset_index(drop=not conditions)


def _within_readers(deviations: pd.Series) -> pd.Series:
    """Each deviation less its reader's mean one, and stretched by Morey's correction."""
    readers = deviations.groupby("participant", observed=True)
    conditions = readers.transform("size")
    if conditions.median() == 1:
        return deviations
    stretch = np.sqrt(conditions / (conditions - 1).replace(0, np.nan))
    return (deviations - readers.transform("mean")) * stretch
