"""Compute descriptive statistics, such as counts, means, standard deviations and noise ceilings."""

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
    """Compute the count, mean and standard deviation of each measure.

    Parameters
    ----------
    data : DataFrame
        Any table, such as word means or individual observations.
    measures : str or list of str
        The numeric columns to describe. Empty values are left out.
    by : str or list of str, optional
        Each combination of these columns is described separately, in order of first appearance.
    unfixated : {"drop", "zero"}, optional
        How to treat a 0 in a standard measure such as `gaze`, where 0 means that the word was
        skipped. "drop" leaves the zeros out and prints their number, as `reader_effects` does.
        "zero" includes them. The default is "zero" for word means, and "drop" for other data. Word
        means are recognised by having a column `n_readers` or `type_id`, and no column
        `participant`. Zeros are always included in `rereading` and in your own measures.

    Returns
    -------
    DataFrame
        One row for each measure in each combination of `by`.

        - the `by` columns, and `measure`
        - `n`: the number of rows that have a value
        - `mean`: the mean of those values
        - `sd`: their sample standard deviation, with n − 1 in the denominator

    Notes
    -----
    Every row has the same weight, so a reader with more rows has more influence. Observations from
    the same reader are not independent, so do not compute a standard error from their `sd` and `n`.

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
    """Count the words of each length within each part of speech.

    The result has the `by` columns, `pos`, `length` (capped at `longest`), the number of words `n`,
    and their `share` of the words with that part of speech.
    """
    classes = [*as_list(by), "pos"]
    capped = words.assign(length=words["length"].clip(upper=longest))
    counts = capped.groupby([*classes, "length"], observed=True).size().reset_index(name="n")
    class_size = counts.groupby(classes, observed=True)["n"].transform("sum")
    return counts.assign(share=counts["n"] / class_size)


def share_of_shortest(words: pd.DataFrame, by: Columns = ()) -> pd.DataFrame:
    """Compute the percentage of words that have a length of 1.

    The result has the `by` columns, the number of `words`, and `percent_length_1`.
    """
    shares = []
    for labels, rows in split(words, by):
        percent = 100 * (rows["length"] == 1).mean()
        shares.append(labels | {"words": len(rows), "percent_length_1": percent})
    return pd.DataFrame(shares)


def data_checks(words: pd.DataFrame, measures: Columns, by: Columns = ()) -> pd.DataFrame:
    """Compute counts that help to check a table of word means.

    The result has the `by` columns, the numbers of `words` and `sentences`, the `fewest_readers`
    and `most_readers` of a word if known, and each measure's share of means that are zero
    (`NAME_zero`). If unfixated words count as 0 ms, `tfd` can never be below `ffd` + `sfd`. In that
    case `tfd_too_small` counts the words that break this rule.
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
    """Estimate the highest R² that a model of word means could reach, given their sampling noise.

    The result has the `by` columns, `measure` and `ceiling`. The ceiling is 1 - mean(SD² / (readers
    - 1)) / variance of the means. This estimate is rough and a little too low. It counts
    differences in the readers' overall speed as noise, although such differences shift all words
    equally.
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
    """Compute each condition's mean of the readers' means, from the values that the models use.

    A duration that is modelled in two parts also gets a mean over all its values, including zeros.

    The result has the `by` and `factors` columns, `measure`, the numbers of rows `n` and of
    `readers`, the `mean` and its `se` over readers, the 95% confidence limits `low` and `high`, and
    the measure's `unit`. If readers take part in several conditions, the limits are within-reader
    limits, which exclude overall differences between readers (Cousineau, 2005; Morey, 2008).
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
    """Summarise each condition, given each reader's `mean` and `count` in that condition."""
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
    """Subtract each reader's mean deviation, and scale the results by Morey's correction."""
    readers = deviations.groupby("participant", observed=True)
    conditions = readers.transform("size")
    if conditions.median() == 1:
        return deviations
    stretch = np.sqrt(conditions / (conditions - 1).replace(0, np.nan))
    return (deviations - readers.transform("mean")) * stretch
