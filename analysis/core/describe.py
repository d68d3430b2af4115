"""Counts, means and spreads."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import stats

from analysis.core.frames import ALPHA, Columns, as_list, checked, split, stack
from analysis.core.log import Log
from analysis.core.normalize import Response, Unfixated, require_rule, responses_of, values_of
from analysis.core.schema import COUNTS, NEVER_ZERO, UNITS, MeasureKind


def describe(
    data: pd.DataFrame, measures: Columns, by: Columns = (), unfixated: Unfixated | None = None
) -> pd.DataFrame:
    """The count, mean and standard deviation of each measure.

    Parameters
    ----------
    data : DataFrame
        Any rows, such as word means or single readings.
    measures : str or list of str
        The numeric columns to describe. Empty values are left out.
    by : str or list of str, optional
        Describe each combination of these columns apart, in the order in which they first occur.
    unfixated : {"drop", "zero"}, optional
        What to do with a 0 in one of our measures, such as `gaze`, where it means a skip. "drop"
        leaves it out and prints the count, as `reader_effects` does. "zero" counts it. The default
        is "zero" for word means, which have a column `n_readers` or `type_id` and no `participant`,
        and otherwise "drop". Zeros always count in `rereading` and in a measure of your own.

    Returns
    -------
    DataFrame
        A row for each measure in each combination of `by`.

        - the `by` columns, and `measure`
        - `n`: the number of rows that have a value
        - `mean`: their mean
        - `sd`: their sample standard deviation, with n − 1

    Notes
    -----
    Every row has the same weight, so a reader with more rows counts for more. A reader's rows are
    not independent, so `sd` and `n` give no valid standard error for single readings.

    Examples
    --------
    >>> import analysis
    >>> import pandas as pd
    >>> words = pd.DataFrame({"task": ["read"] * 3 + ["scan"] * 3})
    >>> words["gaze"] = [200, 240, 280, 150, 170, 190]
    >>> analysis.describe(words, "gaze", by="task")
       task measure  n   mean    sd
    0  read    gaze  3  240.0  40.0
    1  scan    gaze  3  170.0  20.0
    """
    data = checked(data, measures, by)
    if unfixated is None:
        is_of_means = "participant" not in data and ("n_readers" in data or "type_id" in data)
        unfixated = "zero" if is_of_means else "drop"
    require_rule(unfixated)
    if unfixated == "drop":
        log = Log(echo=True)
        ours = [name for name in as_list(measures) if name in [*NEVER_ZERO, *COUNTS]]
        data = data.assign(**values_of(data, responses_of(data, ours, {}, log), log))

    parts = []
    for labels, rows in split(data, by):
        values = rows[as_list(measures)]
        summary = pd.DataFrame({"n": values.count(), "mean": values.mean(), "sd": values.std()})
        parts.append((labels, summary.reset_index(names="measure")))
    return stack(parts)


def length_by_pos(words: pd.DataFrame, by: Columns = (), longest: int = 4) -> pd.DataFrame:
    """How long the words of each part of speech are.

    Returns `by`, `pos`, `length` (capped at `longest`), the `n` of words, and their `share` of the
    class.
    """
    classes = [*as_list(by), "pos"]
    capped = words.assign(length=words["length"].clip(upper=longest))
    counts = capped.groupby([*classes, "length"], observed=True).size().reset_index(name="n")
    class_size = counts.groupby(classes, observed=True)["n"].transform("sum")
    return counts.assign(share=counts["n"] / class_size)


def share_of_shortest(words: pd.DataFrame, by: Columns = ()) -> pd.DataFrame:
    """Returns `by`, the number of `words`, and `percent_length_1`."""
    shares = []
    for labels, rows in split(words, by):
        percent = 100 * (rows["length"] == 1).mean()
        shares.append(labels | {"words": len(rows), "percent_length_1": percent})
    return pd.DataFrame(shares)


def data_checks(words: pd.DataFrame, measures: Columns, by: Columns = ()) -> pd.DataFrame:
    """Counts that show whether word means are what they should be.

    Returns `by`, the numbers of `words` and `sentences`, the range of readers per word where
    known, the share of means that are zero, and how often `tfd` is below `ffd` + `sfd`, which
    zero-filled means rule out.
    """
    parts = []
    for labels, rows in split(words, by):
        checks = {"words": len(rows), "sentences": rows["sentence_id"].nunique()}
        if "n_readers" in rows:
            checks["fewest_readers"] = rows["n_readers"].min()
            checks["most_readers"] = rows["n_readers"].max()
        for measure in as_list(measures):
            checks[f"{measure}_zero"] = (rows[measure] == 0).mean()
        is_zero_filled = "ffd_n" not in rows
        if is_zero_filled and {"ffd", "sfd", "tfd"} <= set(rows):
            checks["tfd_too_small"] = (rows["tfd"] < rows["ffd"] + rows["sfd"] - 0.01).sum()
        parts.append((labels, pd.DataFrame([checks])))
    return stack(parts)


def noise_ceiling(words: pd.DataFrame, measures: Columns, by: Columns = ()) -> pd.DataFrame:
    """The highest R² that a model of word means could reach, since each mean is of few readers.

    Returns `by`, `measure` and `ceiling`: 1 - mean(SD² / (readers - 1)) / variance of the means.
    It is rough, and a little low, since it counts a reader's overall pace as noise although that
    moves all words alike.
    """
    parts = []
    for labels, rows in split(words, by):
        for measure in as_list(measures):
            readers = rows.get(f"{measure}_n", rows["n_readers"])
            sampling_variance = rows[f"{measure}_sd"] ** 2 / (readers - 1)
            noise = sampling_variance[readers > 1].mean()
            ceiling = 1 - noise / rows[measure].var()
            parts.append((labels, pd.DataFrame([{"measure": measure, "ceiling": ceiling}])))
    return stack(parts)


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
