"""The record of what was left out of the data, and of what else its owner should know."""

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
    """For each unit, such as a trial, how many of how many were left out `of` some analyses."""

    counts: dict[str, tuple[int, int]]
    reason: str
    of: str = EVERYTHING
    by_condition: dict[str, dict[str, int]] = field(default_factory=dict)  # For some of the units.

    def __str__(self) -> str:
        shares = [
            f"{count:,} of {total:,} {unit if total == 1 else f'{unit}s'}"
            for unit, (count, total) in self.counts.items()
        ]
        is_single = [count for count, _ in self.counts.values()] == [1]
        scope = "" if self.of == EVERYTHING else f" of {self.of}"
        return f"{listed(shares)} {'was' if is_single else 'were'} left out{scope}: {self.reason}."


class Log:
    """Collects exclusions and remarks in order. With `echo` it also prints each as it comes.

    Whatever comes in is used, or is counted here once: by condition too, given the `factors`.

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
        self._add(Exclusion({unit: (int(count), int(of))}, reason, scope))

    def count(
        self, rows: pd.DataFrame, is_out: pd.Series, unit: str, reason: str, of: str = EVERYTHING
    ) -> None:
        """Record that these rows go, even if none do."""
        counts = {unit: (int(is_out.sum()), len(rows))}
        by_trial = is_out.groupby(trial_ids(rows)).sum()
        self._add(Exclusion(counts, reason, of, {unit: self.by_condition(rows, by_trial)}))

    def drop(
        self, rows: pd.DataFrame, is_out: pd.Series, reason: str, of: str = EVERYTHING
    ) -> pd.DataFrame:
        """The other rows. Those that go are counted, with the trials and readers that go whole."""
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
        # Rows that go with their trials are counted as those.
        by_condition = {
            "trial": self.by_condition(rows, by_trial.all()),
            _unit_of(rows): self.by_condition(rows, by_trial.sum().mask(by_trial.all(), 0)),
        }
        self._add(Exclusion(counts, reason, of, by_condition))
        return rows[~is_out]

    def by_condition(self, rows: pd.DataFrame, by_trial: pd.Series) -> dict[str, int]:
        """A count for each of `trial_ids(rows)`, added up over each condition's trials."""
        if not by_trial.any():
            return {}
        levels = pd.DataFrame(index=by_trial.index)
        for factor, its_levels in self.factors.items():
            levels[factor] = _level_of_each_trial(rows, factor, its_levels)
        sums = by_trial.groupby(condition_labels(levels, list(self.factors))).sum()
        return {condition: int(count) for condition, count in sums.items() if count}

    def note(self, remark: str) -> None:
        if remark not in self.entries:
            self._add(remark)

    def aside(self, remark: str) -> None:
        """A note for the data's owner, which has no place in a methods section."""
        self.note(remark)
        self.asides.append(remark)

    @property
    def exclusions(self) -> list[Exclusion]:
        return [entry for entry in self.entries if isinstance(entry, Exclusion)]

    @property
    def left_out(self) -> pd.DataFrame:
        """A row per exclusion and `unit`: `count`, `total`, `reason` and `left_out_of`."""
        rows = [
            (unit, count, total, exclusion.reason, exclusion.of)
            for exclusion in self.exclusions
            for unit, (count, total) in exclusion.counts.items()
        ]
        return pd.DataFrame(rows, columns=["unit", "count", "total", "reason", "left_out_of"])

    @property
    def remarks(self) -> list[str]:
        return [entry for entry in self.entries if isinstance(entry, str)]

    @property
    def sentences(self) -> list[str]:
        """Exclusions and remarks alike."""
        return [str(entry) for entry in self.entries]

    def _add(self, entry: Exclusion | str) -> None:
        if isinstance(entry, Exclusion) and not any(total for _, total in entry.counts.values()):
            return  # The rule had nothing to apply to.
        self.entries.append(entry)
        if self.echo:
            print(f"Note: {entry}", file=sys.stderr)


def condition_labels(table: pd.DataFrame, factors: list[str]) -> pd.Series:
    """Each row's levels, such as “low, quiet”; with no factors, “all”."""
    if not factors:
        return pd.Series("all", table.index)
    first, *others = (table[name].astype(str) for name in factors)
    return first.str.cat(others, sep=", ") if others else first


def tell(line: str) -> None:
    """In one write, so that the lines of two threads do not mix."""
    print(f"{line}\n", end="", file=sys.stderr, flush=True)


class Progress:
    """Prints how many steps are done, now and then, and of what `total` if that is known."""

    def __init__(self, label: str, total: int | None = None) -> None:
        self.label = label
        self.of_total = "so far" if total is None else f"of {total}"
        self.done = 0
        self.last_line = time.monotonic()

    def advance(self, steps: int = 1) -> None:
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
