"""Checks on single readers' data. None of them removes anything."""

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation, pearsonr

from analysis.stats.frames import Columns, as_list

SPLITS = 50
UNUSUAL = 3.5  # Robust SDs from the median (Iglewicz and Hoaglin's rule).


def per_reader(readings: pd.DataFrame, measures: Columns) -> pd.DataFrame:
    """Returns `participant`, `trials`, `words`, `skip_rate`, each measure's mean, and on which of these the
    reader is `unusual` among the others, which takes at least five readers.
    """
    readers = readings.groupby("participant")
    means = readers[["skipped", *as_list(measures)]].mean().rename(columns={"skipped": "skip_rate"})
    is_unusual = means.apply(_is_unusual) & (len(means) >= 5)
    unusual = [", ".join(means.columns[row]) for row in is_unusual.to_numpy(dtype=bool)]
    counts = pd.DataFrame({"trials": readers["trial"].nunique(), "words": readers.size()})
    return counts.join(means).assign(unusual=unusual).reset_index()


def extremes(readings: pd.DataFrame, measures: Columns) -> pd.DataFrame:
    """Returns `measure`, `n`, `lowest`, `median`, `highest`, and the number and `share` of `outliers` among the
    logs of each reader's own values above zero.
    """
    rows = []
    for measure in as_list(measures):
        values = readings.loc[readings[measure] > 0, measure]
        outliers = (
            np.log(values).groupby(readings["participant"]).transform(_is_unusual).astype(bool)
        )
        spread = {
            "n": len(values),
            "lowest": values.min(),
            "median": values.median(),
            "highest": values.max(),
        }
        rows.append(
            {"measure": measure} | spread | {"outliers": outliers.sum(), "share": outliers.mean()}
        )
    return pd.DataFrame(rows)


def split_half(readings: pd.DataFrame, measures: Columns, seed: int) -> pd.DataFrame:
    """Returns `measure`, and the reliability of `word_means` (over halves of the readers) and of `reader_means`
    (over halves of the texts): the mean correlation over random halvings, stepped up by Spearman and Brown.
    """
    rng = np.random.default_rng(seed)
    word, reader, text = (
        pd.factorize(readings[name], sort=True)[0] for name in ("token", "participant", "text")
    )
    return pd.DataFrame(
        {"measure": measure}
        | {"word_means": _reliability(readings[measure].to_numpy(), word, reader, rng)}
        | {"reader_means": _reliability(readings[measure].to_numpy(), reader, text, rng)}
        for measure in as_list(measures)
    )


def _is_unusual(values: pd.Series) -> pd.Series:
    spread = median_abs_deviation(values.dropna(), scale="normal") if values.count() > 1 else 0
    return ((values - values.median()).abs() > UNUSUAL * spread) & (spread > 0)


def _reliability(
    values: np.ndarray, unit: np.ndarray, source: np.ndarray, rng: np.random.Generator
) -> float:
    known, correlations = ~np.isnan(values), []
    for _ in range(SPLITS):
        cell, size = (
            (2 * unit + rng.permutation(source.max() + 1)[source] % 2)[known],
            2 * unit.max() + 2,
        )
        totals, counts = (
            np.bincount(cell, weights, size).reshape(-1, 2) for weights in (values[known], None)
        )
        means = totals[counts.all(axis=1)] / counts[counts.all(axis=1)]
        if len(means) >= 5 and np.ptp(means, axis=0).all():
            correlations.append(pearsonr(*means.T).statistic)
    r = np.mean(correlations) if correlations else np.nan
    return 2 * r / (1 + abs(r))
