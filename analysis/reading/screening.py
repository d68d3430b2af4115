"""Emptying the values that a study does not want: by `keep`, blinks, limits and SDs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.errors import GazeError, require
from analysis.io.cells import MISSING
from analysis.io.exports import COPY
from analysis.io.identities import plain
from analysis.log import EVERYTHING, Log
from analysis.reading.filters import UNWANTED, marks_in
from analysis.schema import COUNTS, MEASURES, trial_ids
from analysis.settings import Blinks, Clean

BLINK = f"{COPY}blink"
NO_BLINK = {*MISSING, "0", "false", "no"}

Limits = Mapping[str, tuple[float, float]]


@dataclass(frozen=True)
class Screen:
    """A study's rules, with its own `outcomes` and the `durations` that it analyses."""

    clean: Clean
    outcomes: Sequence[str] = ()
    durations: Sequence[str] = ()

    def apply(self, rows: pd.DataFrame, log: Log, of: str = EVERYTHING) -> pd.DataFrame:
        """The same rows, without the unwanted values."""
        for _, screened in self.steps(rows, log, of):
            rows = screened
        return rows.drop(columns=marks_in(rows))

    def steps(
        self, rows: pd.DataFrame, log: Log, of: str = EVERYTHING
    ) -> Iterator[tuple[str, pd.DataFrame]]:
        """Each rule's name, and the rows after it."""
        for mark in marks_in(rows):
            reason = mark.removeprefix(UNWANTED)
            values = rows.filter([*MEASURES, *self.outcomes])
            had_values = values.notna().any(axis="columns")
            log.count(rows[had_values], rows[mark][had_values], "reading", reason, of)
            rows = rows.assign(**values.mask(rows[mark], axis="index"))
            yield reason, rows
        if self.clean.limits:
            rows = within_limits(rows, self.clean.limits, log, of, self.outcomes)
            yield "beyond the limits", rows
        if self.clean.sds:
            for measure in self.durations:
                rows = _within_sds(rows, measure, self.clean.sds, log, of)
            yield f"over {self.clean.sds:g} SDs from the reader's mean", rows


def is_blink(cells: pd.Series) -> pd.Series:
    """Anything but 0, NONE, false, no or nothing."""
    return cells.isin(
        [cell for cell in cells.dropna().unique() if plain(str(cell)) not in NO_BLINK]
    )


def with_blinks_marked(readings: pd.DataFrame, blinks: Blinks) -> pd.DataFrame:
    """Mark each word that has a blink on it, or within so many words of it."""
    stride = readings["position"].max() + 2 * blinks.within + 1
    place = trial_ids(readings) * stride + readings["position"]
    blinked = place[is_blink(readings[BLINK])].to_numpy()
    near = np.add.outer(blinked, np.arange(-blinks.within, blinks.within + 1))
    mark = f"{UNWANTED}a blink {blinks.nearness}"
    return readings.drop(columns=BLINK).assign(**{mark: place.isin(near.ravel())})


def within_limits(
    rows: pd.DataFrame,
    limits: Limits,
    log: Log,
    of: str = EVERYTHING,
    own: Sequence[str] = (),
) -> pd.DataFrame:
    """The rows with the values beyond each measure's limits emptied.

    In re-reading time and the user's `own` durations, 0 says that there was none, and stays.
    """
    require(rows, limits)
    for measure, pair in limits.items():
        if np.shape(pair) != (2,) or None in pair or not pair[0] < pair[1]:
            raise GazeError(f"For {measure}, give the lowest value, then the highest.")
        lowest, highest = pair
        values = rows[measure]
        if measure in ["rereading", *own]:
            values = values.where(values > 0)
        is_outside = (values < lowest) | (values > highest)
        unit = "" if measure in COUNTS else " ms"
        reason = f"{measure} lay outside {lowest:g}–{highest:g}{unit}"
        log.exclude(is_outside.sum(), of=values.count(), unit="value", reason=reason, scope=of)
        rows = rows.assign(**{measure: rows[measure].mask(is_outside)})
    return rows


def _within_sds(rows: pd.DataFrame, measure: str, sds: float, log: Log, of: str) -> pd.DataFrame:
    """The conditions are pooled, since trimming each by itself makes false differences."""
    values = rows[measure].where(rows[measure] > 0)
    readers = values.groupby(rows["participant"])
    is_outside = (values - readers.transform("mean")).abs() > sds * readers.transform("std")
    reason = f"{measure} lay over {sds:g} SDs from the reader's mean"
    log.exclude(is_outside.sum(), of=values.count(), unit="value", reason=reason, scope=of)
    return rows.assign(**{measure: rows[measure].mask(is_outside)})
