"""Tukey's honestly significant differences."""

import warnings
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from pingouin import compute_effsize
from scipy import stats
from scipy.integrate import IntegrationWarning

from analysis.core.frames import ALPHA, Columns, checked, levels, per_measure


def tukey_within(
    words: pd.DataFrame,
    measures: Columns,
    within: str = "pos",
    by: Columns = (),
    group: str = "group",
) -> pd.DataFrame:
    """Compare the groups on log(1 + measure) within each word class, by Tukey's test.

    The family is every pair of group × class cells, as in R's `TukeyHSD`, although only the pairs
    that share a class are computed.

    Parameters
    ----------
    words : DataFrame
        A row for each word in each group, usually its mean over readers. Rows with an empty value
        in a column that the test uses are left out.
    measures : str or list of str
        Columns of values that are zero or more. Each is a family of its own.
    within : str
        The column of classes, such as parts of speech.
    by : str or list of str, optional
        Test each combination of these columns apart, as a family of its own.
    group : str
        The column of groups, which are categories even if they are numbers. They are taken in the
        order of the categories, or else sorted.

    Returns
    -------
    DataFrame
        A row for each pair of groups in each class.

        - the `by` columns, `measure`, and the `within` column
        - `contrast`: the later group minus the earlier, as in "B − A"
        - `n`: the number of words in the two cells
        - `difference`: in log units
        - `low`, `high`, `p`: its 95% limits and p, which allow for the whole family
        - `hedges_g`: the standardised difference, from the two cells alone
        - `cells`: the number of cells in the family

    Notes
    -----
    The test assumes independent words with one variance in all cells. It adjusts for nothing, so a
    class may differ only because its words are longer in one group. Word means say nothing about
    other readers.

    Examples
    --------
    >>> import analysis
    >>> import pandas as pd
    >>> words = pd.DataFrame({"script": ["A"] * 6 + ["B"] * 6, "tag": ["noun", "verb"] * 6})
    >>> words["gaze"] = [200, 220, 210, 230, 190, 210, 260, 225, 250, 215, 270, 235]
    >>> pairs = analysis.tukey_within(words, "gaze", within="tag", group="script")
    >>> pairs[["tag", "contrast", "difference", "p"]].round(2)
        tag contrast  difference     p
    0  noun    B − A        0.26  0.00
    1  verb    B − A        0.02  0.92
    """
    words = checked(words, measures, within, by, group)

    def analyse(rows: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        return _comparisons(rows, y, within, group)

    # SciPy doubts its last digits when p is all but 1.
    with warnings.catch_warnings(action="ignore", category=IntegrationWarning):
        return per_measure(words.dropna(subset=[within, group]), measures, by, analyse)


def _comparisons(rows: pd.DataFrame, y: pd.Series, within: str, group: str) -> pd.DataFrame:
    by_cell = y.groupby([rows[within], rows[group]], observed=True)
    cells = dict(iter(by_cell))
    df = len(y) - len(cells)
    if df < 2 or len(cells) < 2:
        return pd.DataFrame()
    pooled_variance = ((y - by_cell.transform("mean")) ** 2).sum() / df
    critical_range = _critical_range(len(cells), df)

    comparisons = []
    for word_class in levels(rows[within]):
        groups = [name for name in levels(rows[group]) if (word_class, name) in cells]
        for earlier_name, later_name in combinations(groups, 2):
            earlier = cells[word_class, earlier_name]
            later = cells[word_class, later_name]
            difference = later.mean() - earlier.mean()
            scale = np.sqrt(pooled_variance / 2 * (1 / len(later) + 1 / len(earlier)))
            comparisons.append(
                {
                    within: word_class,
                    "contrast": f"{later_name} − {earlier_name}",
                    "n": len(later) + len(earlier),
                    "difference": difference,
                    "low": difference - critical_range * scale,
                    "high": difference + critical_range * scale,
                    "p": stats.studentized_range.sf(abs(difference) / scale, len(cells), df),
                    "hedges_g": _hedges_g(later, earlier),
                    "cells": len(cells),
                }
            )
    return pd.DataFrame(comparisons)


@cache
def _critical_range(cells: int, df: int) -> float:
    """This takes longer than all the p-values of a family, and the measures usually share it."""
    return stats.studentized_range.ppf(1 - ALPHA, cells, df)


def _hedges_g(later: pd.Series, earlier: pd.Series) -> float:
    has_spread = min(len(later), len(earlier)) > 1 and later.std() + earlier.std() > 0
    if not has_spread:
        return np.nan
    return compute_effsize(later, earlier, eftype="hedges")
