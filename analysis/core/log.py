"""Record what was left out of the data, keep notes for the user, and print progress."""

import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from analysis.core.errors import listed
from analysis.core.schema import (
    trial_ids,
)

EVERYTHING = "all analyses"

SECONDS_BETWEEN_LINES = 15


@dataclass(frozen=True)
class Exclusion:
    """The record of data that was left out for one `reason`.

    `counts` gives, for each unit such as "trial", the number left out and the total. `of` names the
    analyses to which the exclusion applies. `by_condition` gives the number left out in each
    condition, for some of the units.
    """

    counts: dict[str, tuple[int, int]]
    reason: str
    of: str = EVERYTHING
    by_condition: dict[str, dict[str, int]] = field(default_factory=dict)

    def __str__(self) -> str:
        shares = [
            f"{count:,} of {total:,} {unit if total == 1 else f'{unit}s'}"
            for unit, (count, total) in self.counts.items()
        ]
        is_single = [count for count, _ in self.counts.values()] == [1]
        scope = "" if self.of == EVERYTHING else f" of {self.of}"
        return f"{listed(shares)} {'was' if is_single else 'were'} left out{scope}: {self.reason}."


class Log:
    """An ordered record of exclusions and remarks.

    Every row of the input is either used or counted here exactly once. If `factors` are given,
    exclusions are also counted by condition. With `echo`, each entry is printed when it is added.

    >>> log = Log()
    >>> log.exclude(2, of=36, unit="file", reason="not tables")
    >>> log.sentences
    ['2 of 36 files were left out: not tables.']
    >>> log.left_out
       unit  count  total      reason   left_out_of
    0  file      2     36  not tables  all analyses
    """

    def __init__(self, echo: bool = False, factors: Mapping[str, list[str]] | None = None) -> None:
        self.echo = echo
        self.factors = factors or {}
        self.entries: list[Exclusion | str] = []
        self.asides: list[str] = []

    def exclude(
        self, count: int, *, of: int, unit: str, reason: str, scope: str = EVERYTHING
    ) -> None:
        """Record that `count` out `of` so many units were left out of the analyses in `scope`."""
        self._add(Exclusion({unit: (int(count), int(of))}, reason, scope))

    def count(
        self, rows: pd.DataFrame, is_out: pd.Series, unit: str, reason: str, of: str = EVERYTHING
    ) -> None:
        """Record the number of rows for which `is_out` is true, even if that number is zero."""
        counts = {unit: (int(is_out.sum()), len(rows))}
        by_trial = is_out.groupby(trial_ids(rows)).sum()
        self._add(Exclusion(counts, reason, of, {unit: self.by_condition(rows, by_trial)}))

    def drop(
        self, rows: pd.DataFrame, is_out: pd.Series, reason: str, of: str = EVERYTHING
    ) -> pd.DataFrame:
        """Return the rows for which `is_out` is false, and record the other rows as left out.

        The record also counts the trials and readers that lose all of their rows.
        """
        if not is_out.any():
            return rows
        trial = trial_ids(rows)
        wholes = {}
        if "participant" in rows:
            wholes = {"reader": rows["participant"], "trial": trial}
        counts = {}
        for unit, ids in wholes.items():
            is_gone = is_out.groupby(ids, observed=True).all()
            if is_gone.any():
                counts[unit] = (int(is_gone.sum()), len(is_gone))
        counts[_unit_of(rows)] = (int(is_out.sum()), len(rows))
        by_trial = is_out.groupby(trial)
        # A trial that loses all of its rows is counted as a trial, and its rows are not counted.
        by_condition = {
            "trial": self.by_condition(rows, by_trial.all()),
            _unit_of(rows): self.by_condition(rows, by_trial.sum().mask(by_trial.all(), 0)),
        }
        self._add(Exclusion(counts, reason, of, by_condition))
        return rows[~is_out]

    def by_condition(self, rows: pd.DataFrame, by_trial: pd.Series) -> dict[str, int]:
        """Sum the counts in `by_trial` by condition. `by_trial` is indexed by `trial_ids(rows)`."""
        if not by_trial.any():
            return {}
        levels = pd.DataFrame(index=by_trial.index)
        for factor, its_levels in self.factors.items():
            levels[factor] = _level_of_each_trial(rows, factor, its_levels)
        sums = by_trial.groupby(condition_labels(levels, list(self.factors))).sum()
        return {condition: int(count) for condition, count in sums.items() if count}

    def note(self, remark: str) -> None:
        """Add a remark, unless the log already has the same remark."""
        if remark not in self.entries:
            self._add(remark)

    def aside(self, remark: str) -> None:
        """Add a remark that the user should see, but that is kept out of the methods section."""
        self.note(remark)
        self.asides.append(remark)

    @property
    def exclusions(self) -> list[Exclusion]:
        """The exclusions, in the order in which they were added."""
        return [entry for entry in self.entries if isinstance(entry, Exclusion)]

    @property
    def left_out(self) -> pd.DataFrame:
        """The exclusions as a table, with one row per exclusion and unit.

        The columns are `unit`, `count`, `total`, `reason` and `left_out_of`.
        """
        rows = [
            (unit, count, total, exclusion.reason, exclusion.of)
            for exclusion in self.exclusions
            for unit, (count, total) in exclusion.counts.items()
        ]
        return pd.DataFrame(rows, columns=["unit", "count", "total", "reason", "left_out_of"])

    @property
    def remarks(self) -> list[str]:
        """The remarks, in the order in which they were added."""
        return [entry for entry in self.entries if isinstance(entry, str)]

    @property
    def sentences(self) -> list[str]:
        """All exclusions and remarks as sentences, in the order in which they were added."""
        return [str(entry) for entry in self.entries]

    def _add(self, entry: Exclusion | str) -> None:
        if isinstance(entry, Exclusion) and not any(total for _, total in entry.counts.values()):
            return  # There was no data to which the exclusion rule could apply.
        self.entries.append(entry)
        if self.echo:
            print(f"Note: {entry}", file=sys.stderr)


def condition_labels(table: pd.DataFrame, factors: list[str]) -> pd.Series:
    """Return each row's condition, such as "low, quiet". With no factors, the label is "all"."""
    if not factors:
        return pd.Series("all", table.index)
    first, *others = (table[name].astype(str) for name in factors)
    return first.str.cat(others, sep=", ") if others else first


def tell(line: str) -> None:
    """Print a line to standard error in one write, so that lines from two threads do not mix."""
    print(f"{line}\n", end="", file=sys.stderr, flush=True)


class Progress:
    """A counter that prints the number of finished steps now and then, with any known `total`."""

    def __init__(self, label: str, total: int | None = None) -> None:
        self.label = label
        self.of_total = "so far" if total is None else f"of {total}"
        self.done = 0
        self.last_line = time.monotonic()

    def advance(self, steps: int = 1) -> None:
        """Count more finished steps, and print the count if enough time has passed."""
        self.done += steps
        if time.monotonic() - self.last_line > SECONDS_BETWEEN_LINES:
            tell(f"    {self.label}: {self.done} {self.of_total}")
            self.last_line = time.monotonic()


def _level_of_each_trial(rows: pd.DataFrame, factor: str, levels: list[str]) -> pd.Series | str:
    if factor not in rows:
        return "unknown"
    given = rows[factor].where(rows[factor].isin(levels)) if levels else rows[factor]
    trials = given.groupby(trial_ids(rows))
    return trials.first().astype(str).fillna("other").mask(trials.nunique() > 1, "several")


def _unit_of(rows: pd.DataFrame) -> str:
    if "areas" in rows:
        return "fixation"
    return "reading" if "participant" in rows else "row"
