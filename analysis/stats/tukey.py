"""Tukey's honestly significant differences."""

import warnings
from itertools import combinations

import numpy as np
import pandas as pd
from pingouin import compute_effsize
from scipy.integrate import IntegrationWarning
from scipy.stats import studentized_range

from analysis.stats.frames import ALPHA, Columns, levels, per_measure


def tukey_within(
    words: pd.DataFrame,
    measures: Columns,
    within: str = "pos",
    by: Columns = (),
    group: str = "group",
) -> pd.DataFrame:
    """Compare the groups on log(1 + measure) within each level of `within`.

    The family is every pair of group × `within` cells, as in R's `TukeyHSD`, although only the pairs that
    share a level are computed. Returns `by`, `measure`, `within`, `contrast`, `n`, `difference` (the later
    group minus the earlier), its simultaneous 95% limits `low` and `high`, `p`, `hedges_g` and the number of
    `cells` in the family. It assumes independent words with one variance, and adjusts for nothing.
    """

    def analyse(rows: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        grouped = y.groupby([rows[within], rows[group]], observed=True)
        cells = dict(iter(grouped))
        df = len(y) - len(cells)
        if df < 2 or len(cells) < 2:
            return pd.DataFrame()
        variance = ((y - grouped.transform("mean")) ** 2).sum() / df
        critical = studentized_range.ppf(1 - ALPHA, len(cells), df)
        found = []
        for level in levels(rows[within]):
            for first, second in combinations(
                [g for g in levels(rows[group]) if (level, g) in cells], 2
            ):
                a, b = cells[level, second], cells[level, first]
                difference = a.mean() - b.mean()
                scale = np.sqrt(variance / 2 * (1 / len(a) + 1 / len(b)))
                has_spread = min(len(a), len(b)) > 1 and a.std() + b.std() > 0
                found.append(
                    {
                        within: level,
                        "contrast": f"{second} − {first}",
                        "n": len(a) + len(b),
                        "difference": difference,
                        "low": difference - critical * scale,
                        "high": difference + critical * scale,
                        "p": studentized_range.sf(abs(difference) / scale, len(cells), df),
                        "hedges_g": compute_effsize(a, b, eftype="hedges")
                        if has_spread
                        else np.nan,
                        "cells": len(cells),
                    }
                )
        return pd.DataFrame(found)

    # SciPy doubts its last digits when p is all but 1.
    with warnings.catch_warnings(action="ignore", category=IntegrationWarning):
        return per_measure(words.dropna(subset=within), measures, by, analyse)
