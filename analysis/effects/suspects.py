"""Readers and trials that deserve a look, each with the reason. Nothing is removed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from analysis.core.frames import Columns, as_list
from analysis.core.schema import DURATIONS, Answers, is_fixated, trial_ids
from analysis.effects.quality import FEWEST_READERS, is_outlier, is_unusual

Label = Callable[[str], str]

LOWEST_ACCURACY = 0.75
FEWEST_WORDS = 8  # In a trial whose skipping is judged.
MOST_SKIPPED_IN_TRIAL = 0.8
MOST_OUTLIERS_IN_TRIAL = 0.1
EXTREME = 5  # Robust SDs.
PLAUSIBLE_SKIPPING = (0.02, 0.6)
MOST_FIXATED_LATE = 0.4  # The share of fixated words that may have been skipped at first.


@dataclass(frozen=True)
class Check:
    """What one check `found`: a reason for each reader or trial; or why it was `not_made`."""

    name: str
    found: pd.Series = field(default_factory=lambda: pd.Series(dtype=str))
    not_made: str = ""
    is_partial: bool = False  # It was made for some.


@dataclass(frozen=True)
class Suspects:
    """`readers` and `trials` have each one's `reason`, and `checks` each one's `result`.

    `outliers` counts each measure's in every trial that has any.
    """

    readers: pd.DataFrame
    trials: pd.DataFrame
    outliers: pd.DataFrame
    checks: pd.DataFrame
    warning: str


def find_suspects(
    readings: pd.DataFrame, measures: Columns, answers: Answers, label: Label = str
) -> Suspects:
    """Make every check that the data allows. `label` gives a measure's name in the reasons."""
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
    """Most long trials have an outlier or two, so it takes several, or an extreme one."""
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
