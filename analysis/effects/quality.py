"""Check the quality of each reader's data, and list suspect readers and trials.

This module also computes ranges and split-half reliabilities. It does not exclude any data.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation, pearsonr

from analysis.core.frames import Columns, as_list
from analysis.core.schema import DURATIONS, Answers, is_fixated, trial_ids

SPLITS = 50
UNUSUAL = 3.5  # An outlier lies over this many robust SDs from the median (Iglewicz and Hoaglin).
FEWEST_READERS = 5
FEWEST_MEANS = 5


Label = Callable[[str], str]

LOWEST_ACCURACY = 0.75
FEWEST_WORDS = 8  # Skipping is not checked in a trial with fewer words.
MOST_SKIPPED_IN_TRIAL = 0.8
MOST_OUTLIERS_IN_TRIAL = 0.1
EXTREME = 5  # An extreme outlier lies over this many robust SDs from the median.
PLAUSIBLE_SKIPPING = (0.02, 0.6)
MOST_FIXATED_LATE = 0.4  # The highest plausible share of fixated words skipped in first pass.


def once_per_trial(readings: pd.DataFrame, outcomes: Columns) -> pd.DataFrame:
    """Keep only the first value of each outcome in each trial, so that the trial counts once.

    >>> readings = pd.DataFrame({"participant": 1, "trial": [1, 1, 2, 2], "rt": [9, 9, None, 7]})
    >>> once_per_trial(readings, "rt")["rt"].tolist()
    [9.0, nan, nan, 7.0]
    """
    values = readings[as_list(outcomes)]
    is_repeat = values.notna().groupby(trial_ids(readings)).cumsum() > 1
    return readings.assign(**values.mask(is_repeat))


def per_reader(readings: pd.DataFrame, measures: Columns) -> pd.DataFrame:
    """Summarise each reader's data in one row.

    The result has `participant`, the numbers of `trials` and `words`, `skip_rate`, each measure's
    mean, and the number of `outliers`. The column `unusual` lists the means on which the reader is
    far from the other readers. That check needs at least five readers.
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
    """Describe the range of each measure's values above zero.

    The result has `measure`, `n`, `lowest`, `median`, `highest`, the number of `outliers` and their
    `share`. Outliers are found within each reader, on the log scale.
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
    """Estimate the split-half reliability of each measure.

    The reliability is the mean correlation over random splits, corrected by the Spearman–Brown
    formula. The result has `measure`, the reliability of `word_means` (from splitting the readers),
    and the reliability of `reader_means` (from splitting the texts).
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
    """Return whether each value is an outlier among its reader's values, on the log scale.

    Values of zero or less are ignored.
    """
    logs = np.log(readings[measure].where(readings[measure] > 0))
    return logs.groupby(readings["participant"]).transform(is_unusual, sds).astype(bool)


def is_unusual(values: pd.Series, sds: float = UNUSUAL) -> pd.Series:
    """Return whether each value lies more than `sds` robust SDs from the median."""
    spread = 0
    if values.count() > 1:
        spread = median_abs_deviation(values.dropna(), scale="normal")
    if spread > 0:
        return (values - values.median()).abs() > sds * spread
    return pd.Series(False, values.index)


@dataclass(frozen=True)
class Check:
    """The result of one check.

    `found` has a reason for each suspect reader or trial. If the check could not be made,
    `not_made` says why. If `is_partial` is true, the check was made, and `not_made` names any
    readers that it could not cover.
    """

    name: str
    found: pd.Series = field(default_factory=lambda: pd.Series(dtype=str))
    not_made: str = ""
    is_partial: bool = False


@dataclass(frozen=True)
class Suspects:
    """The results of all the checks.

    `readers` and `trials` list the suspect readers and trials, each with a `reason`. `outliers` has
    the number of outliers on each measure, for every trial that has any. `checks` has the `result`
    of each check. `warning` is empty unless the overall skipping rate is implausible.
    """

    readers: pd.DataFrame
    trials: pd.DataFrame
    outliers: pd.DataFrame
    checks: pd.DataFrame
    warning: str


def find_suspects(
    readings: pd.DataFrame, measures: Columns, answers: Answers, label: Label = str
) -> Suspects:
    """Run every check that the data allows, and return the suspect readers and trials.

    `label` converts the column name of a measure into the name that the reasons use.
    """
    trial = trial_ids(readings)
    outliers = pd.DataFrame(
        {name: is_outlier(readings, name) for name in as_list(measures)}, readings.index
    )
    has_texts = trial.value_counts().median() >= FEWEST_WORDS
    no_skipping = ""
    if not has_texts:
        no_skipping = f"most trials have under {FEWEST_WORDS} words"
    elif readings["skipped"].isna().all():
        no_skipping = "the data does not show skipping"

    of_readers = [
        *_reader_checks(readings, as_list(measures), outliers, label),
        _skimming_readers(readings, no_skipping),
        _accuracy(readings, answers),
    ]
    of_trials = [
        _outlying_trials(readings, outliers, trial, label),
        _unread_trials(readings, trial, no_skipping),
    ]
    warning = "" if no_skipping else _skipping_warning(readings)
    results = {check.name: _result(check, "reader") for check in of_readers}
    results |= {check.name: _result(check, "trial") for check in of_trials}
    results["Skipping overall"] = (
        f"not checked: {no_skipping}" if no_skipping else warning or "plausible"
    )
    places = readings.filter(["participant", "trial", "task", "item"]).groupby(trial).first()
    counts = outliers.groupby(trial).sum()
    return Suspects(
        readers=_reasons(of_readers).rename_axis("participant").reset_index(),
        trials=places.join(_reasons(of_trials), how="inner").reset_index(drop=True),
        outliers=places.join(counts[counts.any(axis="columns")], how="inner"),
        checks=pd.DataFrame({"check": list(results), "result": list(results.values())}),
        warning=warning,
    )


def _reliability(
    values: np.ndarray, unit: np.ndarray, halved: np.ndarray, rng: np.random.Generator
) -> float:
    """Return the split-half reliability of the means of `unit`.

    `halved` gives the number of each row's reader or text. These readers or texts are split at
    random.
    """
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
    """Return the mean in each half (columns) of each unit that has values in both halves (rows)."""
    known = ~np.isnan(values)
    cell = (2 * unit + half)[known]
    cell_count = 2 * (unit.max() + 1)
    totals = np.bincount(cell, values[known], minlength=cell_count).reshape(-1, 2)
    counts = np.bincount(cell, minlength=cell_count).reshape(-1, 2)
    in_both = counts.all(axis=1)
    return totals[in_both] / counts[in_both]


def _reader_checks(
    readings: pd.DataFrame, measures: list[str], outliers: pd.DataFrame, label: Label
) -> Iterator[Check]:
    reader = readings["participant"]
    names = ["Readers' means and skipping", "Readers' numbers of trials", "Readers' outliers"]
    if reader.nunique() < FEWEST_READERS:
        yield from (Check(name, not_made=f"it takes {FEWEST_READERS} readers") for name in names)
        return

    found = []
    for measure, means in readings[[*measures, "skipped"]].groupby(reader).mean().items():
        style = ".0%" if measure == "skipped" else ",.0f" if means.median() >= 100 else ".2f"
        values = means.map(f"{{:{style}}}".format) + (" ms" if measure in DURATIONS else "")
        usual = f", against the median reader's {means.median():{style}}"
        reason = f"mean {label(measure)} is " + values + usual
        found.append(reason[is_unusual(means)])
    yield Check(names[0], pd.concat(found))

    trials = trial_ids(readings).groupby(reader).nunique()
    few = trials[2 * trials < trials.median()]
    yield Check(
        names[1],
        few.map(f"only {{}} trials, where most have {trials.median():g}".format).astype(str),
    )

    if outliers.columns.empty:
        yield Check(names[2], not_made="no measure is a duration or a count")
        return
    counts = outliers.sum(axis="columns").groupby(reader).sum()
    expected = counts.sum() * reader.value_counts() / len(reader)
    many = counts[counts > np.maximum(3 * expected[counts.index], 5)]
    yield Check(names[2], many.map(f"{{}} of all {counts.sum()} outliers".format).astype(str))


def _accuracy(readings: pd.DataFrame, answers: Answers) -> Check:
    name = f"Readers whose accuracy is below {LOWEST_ACCURACY:.0%}"
    if answers.unknown:
        return Check(name, not_made=answers.unknown)
    readers = readings["participant"].drop_duplicates()
    accuracy = answers.readers["accuracy"].reindex(readers.astype(str)).set_axis(readers)
    found = accuracy[accuracy < LOWEST_ACCURACY].map("accuracy is {:.0%}".format).astype(str)
    unscored = accuracy.isna().sum()
    return Check(
        name,
        found,
        f"those without answers ({unscored})" if unscored else "",
        is_partial=True,
    )


def _outlying_trials(
    readings: pd.DataFrame, outliers: pd.DataFrame, trial: pd.Series, label: Label
) -> Check:
    """Find the trials that have several outliers, or one extreme outlier.

    A single ordinary outlier is not enough, because most long trials have one or two.
    """
    name = "Trials with several outliers, or an extreme one"
    if outliers.columns.empty:
        return Check(name, not_made="no measure is a duration or a count")
    found = []
    for measure, counts in outliers.groupby(trial).sum().items():
        share = counts / readings[measure].groupby(trial).count()
        has_extreme = is_outlier(readings, measure, EXTREME).groupby(trial).any()
        many = counts[has_extreme | ((counts > 1) & (share >= MOST_OUTLIERS_IN_TRIAL))]
        found.append(many.astype(str) + f" outlying {label(measure)}")
    return Check(name, pd.concat(found))


def _skimming_readers(readings: pd.DataFrame, no_skipping: str) -> Check:
    name = f"Readers who skipped over {PLAUSIBLE_SKIPPING[1]:.0%} of words"
    if no_skipping:
        return Check(name, not_made=no_skipping)
    rates = readings.groupby("participant")["skipped"].mean()
    high = rates[rates > PLAUSIBLE_SKIPPING[1]]
    return Check(name, high.map("{:.0%} of words skipped".format).astype(str))


def _unread_trials(readings: pd.DataFrame, trial: pd.Series, no_skipping: str) -> Check:
    name = f"Trials in which {MOST_SKIPPED_IN_TRIAL:.0%} of words were skipped"
    if no_skipping:
        return Check(name, not_made=no_skipping)
    skipping = readings["skipped"].groupby(trial).agg(["mean", "count"])
    is_unread = (skipping["mean"] >= MOST_SKIPPED_IN_TRIAL) & (skipping["count"] >= FEWEST_WORDS)
    return Check(
        name, skipping.loc[is_unread, "mean"].map("{:.0%} of words skipped".format).astype(str)
    )


def _skipping_warning(readings: pd.DataFrame) -> str:
    skipped = readings["skipped"].mean()
    late = readings.loc[is_fixated(readings), "skipped"].mean()
    lowest, highest = PLAUSIBLE_SKIPPING
    if late > MOST_FIXATED_LATE:
        return (
            f"Skipping is implausible: {late:.0%} of the words that were fixated count as skipped "
            "in first pass. If trials open with the eye far ahead in the text, give the "
            "study fixation reports, from which it removes those fixations."
        )
    if not lowest <= skipped <= highest:
        return (
            f"Skipping is implausible for words in ordinary reading: {skipped:.0%} were skipped. "
            "Check for lost data and drift, and whether each interest area is a word."
        )
    return ""


def _result(check: Check, unit: str) -> str:
    count = check.found.index.nunique()
    found = f"{count:,} suspect {unit}{'s' if count > 1 else ''}" if count else "no suspects"
    if check.not_made and not check.is_partial:
        return f"not checked: {check.not_made}"
    return f"{found}; not checked: {check.not_made}" if check.not_made else found


def _reasons(checks: list[Check]) -> pd.DataFrame:
    found = pd.concat([check.found.astype(str) for check in checks])
    return found.groupby(level=0).agg("; ".join).to_frame("reason")
