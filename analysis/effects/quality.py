"""Checks on single readers' data. None of them removes anything."""

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation, pearsonr

from analysis.core.frames import Columns, as_list
from analysis.core.schema import trial_ids

SPLITS = 50
UNUSUAL = 3.5  # Robust SDs from the median (Iglewicz and Hoaglin's rule).
FEWEST_READERS = 5
FEWEST_MEANS = 5


def once_per_trial(readings: pd.DataFrame, outcomes: Columns) -> pd.DataFrame:
    """With only the first value in each trial of these outcomes, so that it counts once.

    >>> readings = pd.DataFrame({"participant": 1, "trial": [1, 1, 2, 2], "rt": [9, 9, None, 7]})
    >>> once_per_trial(readings, "rt")["rt"].tolist()
    [9.0, nan, nan, 7.0]
    """
    values = readings[as_list(outcomes)]
    is_repeat = values.notna().groupby(trial_ids(readings)).cumsum() > 1
    return readings.assign(**values.mask(is_repeat))


def per_reader(readings: pd.DataFrame, measures: Columns) -> pd.DataFrame:
    """A summary of each reader.

    Returns `participant`, `trials`, `words`, `skip_rate`, each measure's mean, the number of
    `outliers`, and on which means the reader is `unusual`, which takes at least five readers.
    """
    readers = readings.groupby("participant")
    trials = trial_ids(readings).groupby(readings["participant"]).nunique()
    counts = pd.DataFrame({"trials": trials, "words": readers.size()})
    means = readers[["skipped", *as_list(measures)]].mean().rename(columns={"skipped": "skip_rate"})
    table = counts.join(means).assign(outliers=0, unusual="not checked")
    for measure in as_list(measures):
        table["outliers"] += is_outlier(readings, measure).groupby(readings["participant"]).sum()
    if len(means) >= FEWEST_READERS:
        flags = means.apply(is_unusual).to_numpy(dtype=bool)
        table["unusual"] = [", ".join(means.columns[its_flags]) for its_flags in flags]
    return table.reset_index()


def extremes(readings: pd.DataFrame, measures: Columns) -> pd.DataFrame:
    """The range of each measure's values above zero.

    Returns `measure`, `n`, `lowest`, `median`, `highest`, and the number and `share` of `outliers`
    among the logs of each reader's own values.
    """
    summaries = []
    for measure in as_list(measures):
        values = readings.loc[readings[measure] > 0, measure]
        outliers = is_outlier(readings, measure)[values.index]
        summaries.append(
            {
                "measure": measure,
                "n": len(values),
                "lowest": values.min(),
                "median": values.median(),
                "highest": values.max(),
                "outliers": outliers.sum(),
                "share": outliers.mean(),
            }
        )
    return pd.DataFrame(summaries)


def split_half(readings: pd.DataFrame, measures: Columns, seed: int) -> pd.DataFrame:
    """The mean correlation over random halvings, stepped up by Spearman and Brown's formula.

    Returns `measure`, and the reliability of `word_means` (over halves of the readers) and of
    `reader_means` (over halves of the texts).
    """
    rng = np.random.default_rng(seed)
    word = pd.factorize(readings["token"], sort=True)[0]
    reader = pd.factorize(readings["participant"], sort=True)[0]
    text = pd.factorize(readings["text"], sort=True)[0]
    reliabilities = []
    for measure in as_list(measures):
        values = readings[measure].to_numpy()
        reliabilities.append(
            {
                "measure": measure,
                "word_means": _reliability(values, unit=word, halved=reader, rng=rng),
                "reader_means": _reliability(values, unit=reader, halved=text, rng=rng),
            }
        )
    return pd.DataFrame(reliabilities)


def is_outlier(readings: pd.DataFrame, measure: str, sds: float = UNUSUAL) -> pd.Series:
    """Whether each value above zero is unusual among the logs of its reader's."""
    logs = np.log(readings[measure].where(readings[measure] > 0))
    return logs.groupby(readings["participant"]).transform(is_unusual, sds).astype(bool)


def is_unusual(values: pd.Series, sds: float = UNUSUAL) -> pd.Series:
    """Whether each lies over so many robust SDs from their median."""
    spread = 0
    if values.count() > 1:
        spread = median_abs_deviation(values.dropna(), scale="normal")
    if spread > 0:
        return (values - values.median()).abs() > sds * spread
    return pd.Series(False, values.index)


def _reliability(
    values: np.ndarray, unit: np.ndarray, halved: np.ndarray, rng: np.random.Generator
) -> float:
    """Of each unit's mean, from random halves of the readers or texts that `halved` numbers."""
    correlations = []
    for _ in range(SPLITS):
        half = rng.permutation(halved.max() + 1)[halved] % 2
        means = _means_by_half(values, unit, half)
        both_vary = len(means) >= FEWEST_MEANS and np.ptp(means, axis=0).all()
        if both_vary:
            correlations.append(pearsonr(means[:, 0], means[:, 1]).statistic)
    if not correlations:
        return np.nan
    r = np.mean(correlations)
    return 2 * r / (1 + abs(r))


def _means_by_half(values: np.ndarray, unit: np.ndarray, half: np.ndarray) -> np.ndarray:
    """A row for each unit that has values in both halves, and a column for each half."""
    known = ~np.isnan(values)
    cell = (2 * unit + half)[known]
    cell_count = 2 * (unit.max() + 1)
    totals = np.bincount(cell, values[known], minlength=cell_count).reshape(-1, 2)
    counts = np.bincount(cell, minlength=cell_count).reshape(-1, 2)
    in_both = counts.all(axis=1)
    return totals[in_both] / counts[in_both]
