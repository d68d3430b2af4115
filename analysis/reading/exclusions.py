"""Empty the values that a study does not want: by `keep`, blinks, limits and SDs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError, require
from analysis.core.frames import require_frame, require_numbers
from analysis.core.log import EVERYTHING, Log
from analysis.core.normalize import EMPTIED
from analysis.core.schema import CAN_BE_ZERO, COUNTS, MEASURES, trial_ids
from analysis.reading.cells import MISSING
from analysis.reading.fixations import BLINK
from analysis.reading.ids import plain
from analysis.reading.naming import Rows
from analysis.reading.options import Blinks, Clean
from analysis.reading.selection import LEFT_OUT, marked, reasons_in, without_readers

NO_BLINK = {*MISSING, "0", "false", "no"}

Limits = Mapping[str, tuple[float, float]]


def clean(
    readings: pd.DataFrame,
    *,
    readers: Sequence[Any] = (),
    limits: Limits | None = None,
    participant: str = "participant",
) -> pd.DataFrame:
    """Leave out readers, and empty the values that lie beyond limits. The counts are printed.

    Parameters
    ----------
    readings : DataFrame
        A row for each reader and word.
    readers : list, optional
        The readers to leave out.
    limits : dict, optional
        For each column, the lowest and the highest value to keep. A 0 is kept in `rereading`. To
        keep it in a duration of your own, give 0 as the lowest value.
    participant : str
        The column that identifies the reader.

    Returns
    -------
    DataFrame
        The rows of the other readers, with the same columns and index.

    Notes
    -----
    Choose the limits before you see the results. Otherwise any later test is invalid.

    Examples
    --------
    >>> import analysis
    >>> readings = pd.DataFrame({"subject": [1, 1, 2], "gaze": [40, 250, 300]})
    >>> analysis.clean(readings, readers=[2], limits={"gaze": (80, 1200)}, participant="subject")
       subject   gaze
    0        1    NaN
    1        1  250.0
    """
    limits = limits or {}
    require_frame(readings)
    require(readings, limits)
    require_numbers(readings, limits)
    log = Log(echo=True)
    names = [str(reader) for reader in np.atleast_1d(readers)]
    kept = without_readers(readings, names, log, participant)
    cleaned = within_limits(kept, limits, log).copy()
    emptied = [name for name in limits if cleaned[name].count() < kept[name].count()]
    if emptied:
        cleaned.attrs[EMPTIED] = [*readings.attrs.get(EMPTIED, []), *emptied]
    return cleaned


@dataclass(frozen=True)
class Screen:
    """A study's cleaning rules, with its own `outcomes` and the `durations` that it analyses."""

    clean: Clean
    outcomes: Sequence[str] = ()
    durations: Sequence[str] = ()

    def apply(self, rows: pd.DataFrame, log: Log, of: str = EVERYTHING) -> pd.DataFrame:
        """Apply every rule. All rows stay, and the unwanted values become empty."""
        for _, screened in self.steps(rows, log, of):
            rows = screened
        return rows.drop(columns=LEFT_OUT, errors="ignore")

    def steps(
        self, rows: pd.DataFrame, log: Log, of: str = EVERYTHING
    ) -> Iterator[tuple[str, pd.DataFrame]]:
        """Apply the rules in turn, and yield each rule's name with the rows after that rule."""
        for reason in reasons_in(rows):
            is_out = rows[LEFT_OUT] == reason
            values = rows.filter([*MEASURES, *self.outcomes])
            had_values = values.notna().any(axis="columns")
            log.count(rows[had_values], is_out[had_values], "reading", reason, of)
            rows = rows.assign(**values.mask(is_out, axis="index"))
            yield reason, rows
        if self.clean.limits:
            rows = within_limits(rows, self.clean.limits, log, of, self.outcomes)
            yield "beyond the limits", rows
        if self.clean.sds:
            for measure in self.durations:
                rows = _within_sds(rows, measure, self.clean.sds, log, of)
            yield f"over {self.clean.sds:g} SDs from the reader's mean", rows


def with_blink_column(rows: Rows, blinks: Blinks | None) -> Rows:
    """Add the column BLINK. Any value means a blink, except 0, NONE, false and no."""
    if not blinks or blinks.column not in rows.given or BLINK in rows.table:
        return rows
    cells = rows.as_given(blinks.column)
    of_blinks = [cell for cell in cells.dropna().unique() if plain(str(cell)) not in NO_BLINK]
    return rows.with_table(rows.table.assign(**{BLINK: cells.isin(of_blinks)}))


def with_blinks_marked(readings: pd.DataFrame, blinks: Blinks) -> pd.DataFrame:
    """Mark each word that has a blink on it, or within `blinks.within` words of it."""
    stride = readings["position"].max() + 2 * blinks.within + 1
    place = trial_ids(readings) * stride + readings["position"]
    blinked = place[readings[BLINK].eq(True)].to_numpy()
    near = np.add.outer(blinked, np.arange(-blinks.within, blinks.within + 1))
    return marked(
        readings.drop(columns=BLINK), place.isin(near.ravel()), f"a blink {blinks.nearness}"
    )


def within_limits(
    rows: pd.DataFrame,
    limits: Limits,
    log: Log,
    of: str = EVERYTHING,
    own: Sequence[str] = (),
) -> pd.DataFrame:
    """Empty the values that lie beyond each measure's limits.

    In re-reading time and in the user's `own` durations, 0 is a true value and is kept.
    """
    require(rows, limits)
    for measure, pair in limits.items():
        if np.shape(pair) != (2,) or None in pair or not pair[0] < pair[1]:
            raise GazeError(f"For {measure}, give the lowest value, then the highest.")
        lowest, highest = pair
        values = rows[measure]
        if measure in [*CAN_BE_ZERO, *own]:
            values = values.where(values > 0)
        is_outside = (values < lowest) | (values > highest)
        unit = "" if measure in COUNTS else " ms"
        reason = f"{measure} lay outside {lowest:g}–{highest:g}{unit}"
        log.exclude(is_outside.sum(), of=values.count(), unit="value", reason=reason, scope=of)
        rows = rows.assign(**{measure: rows[measure].mask(is_outside)})
    return rows


def _within_sds(rows: pd.DataFrame, measure: str, sds: float, log: Log, of: str) -> pd.DataFrame:
    """Empty each reader's outliers. Conditions are pooled, to avoid false differences."""
    values = rows[measure].where(rows[measure] > 0)
    readers = values.groupby(rows["participant"])
    is_outside = (values - readers.transform("mean")).abs() > sds * readers.transform("std")
    reason = f"{measure} lay over {sds:g} SDs from the reader's mean"
    log.exclude(is_outside.sum(), of=values.count(), unit="value", reason=reason, scope=of)
    return rows.assign(**{measure: rows[measure].mask(is_outside)})
