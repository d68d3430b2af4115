"""Compare groups within word classes by Tukey's test of honestly significant differences."""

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

    A cell is one group in one word class. As in R's `TukeyHSD`, the tests are corrected for a
    family of all pairs of cells. Only pairs from the same class are returned.

    Parameters
    ----------
    words : DataFrame
        A table with one row per word and group, usually with means over readers. Rows with an empty
        value in a column that the test uses are left out.
    measures : str or list of str
        The columns to test, whose values must be zero or more. Each measure is a separate family.
    within : str
        The column of word classes, such as parts of speech.
    by : str or list of str, optional
        Each combination of these columns is tested separately, and is a separate family.
    group : str
        The column of groups, which is treated as categorical even if it holds numbers. The groups
        are sorted, unless the column is a `Categorical` with its own order.

    Returns
    -------
    DataFrame
        One row for each pair of groups in each class.

        - the `by` columns, `measure`, and the `within` column
        - `contrast`: the later group minus the earlier group, as in "B − A"
        - `n`: the number of words in the two cells
        - `difference`: the difference between the two means, in log units
        - `low`, `high`, `p`: the 95% confidence limits and p-value, corrected for the family
        - `hedges_g`: the standardised difference, computed from the two cells only
        - `cells`: the number of cells in the family

    Notes
    -----
    The test assumes that words are independent and that all cells have the same variance. It does
    not adjust for covariates, so two groups may differ in a class only because one group has longer
    words. A test on word means does not generalise to other readers.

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

    # When p is very close to 1, SciPy warns that the last digits may be inexact.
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
    """Return the critical value of the studentised range.

    The value is cached, because it takes longer to compute than all the p-values of a family, and
    the measures usually share it.
    """
    return stats.studentized_range.ppf(1 - ALPHA, cells, df)


def _hedges_g(later: pd.Series, earlier: pd.Series) -> float:
    has_spread = min(len(later), len(earlier)) > 1 and later.std() + earlier.std() > 0
    if not has_spread:
        return np.nan
    return compute_effsize(later, earlier, eftype="hedges")
