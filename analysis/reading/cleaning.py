"""Leaving out readers, trials and values, as the user asks. Each step is logged."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.checks import require_frame, require_numbers
from analysis.errors import GazeError, did_you_mean, require
from analysis.log import Log
from analysis.reading.joining import in_time_order
from analysis.reading.measures import is_fixated
from analysis.reading.normalization import EMPTIED
from analysis.reading.tidying import with_plain_text, without_lost_trials
from analysis.recordings import Recordings
from analysis.schema import TRIAL
from analysis.settings import Data

NO_FIRST_PASS = (
    "The data does not say what was skipped in first pass (IA_SKIP), so only words that were never "
    "fixated count as skipped, and first fixations include those reached by a regression."
)

Limits = Mapping[str, tuple[float, float]]


def clean(
    readings: pd.DataFrame,
    *,
    readers: Sequence[Any] = (),
    limits: Limits | None = None,
    participant: str = "participant",
) -> pd.DataFrame:
    """Leave out readers, and empty the values that lie beyond limits. What goes is printed.

    Limits that are chosen after the results are known make any later test invalid.

    Parameters
    ----------
    readings : a row per reader and word.
    readers : the readers to leave out.
    limits : for each column, the lowest and highest value to keep.
    participant : the column that names the reader.

    Returns
    -------
    The other readers' rows, with the same columns and index.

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
    kept = _without_readers(readings, names, participant, log)
    cleaned = _within_limits(kept, limits, log).copy()
    emptied = [name for name in limits if cleaned[name].count() < kept[name].count()]
    if emptied:
        cleaned.attrs[EMPTIED] = [*readings.attrs.get(EMPTIED, []), *emptied]
    return cleaned


def ready_for_analysis(recordings: Recordings, data: Data, log: Log) -> pd.DataFrame:
    """The readings without excluded readers, lost trials, and values beyond the limits."""
    readings = recordings.table
    lacks_areas = recordings.fixations is not None and not data.areas
    if lacks_areas or _lists_fixated_words_only(readings):
        raise GazeError(
            "Only the fixated words are listed, so skipping is unknown. Give fixation reports with "
            "their interest areas (--areas, or data.areas in the study file), or a table with a "
            "row for every word."
        )
    readings = _without_readers(readings, data.clean.readers, "participant", log)
    readings = without_lost_trials(readings, log)
    if "skipped" not in readings:
        readings = readings.assign(skipped=(~is_fixated(readings)).astype(float))
        log.note(NO_FIRST_PASS)
    readings = _within_limits(readings, data.clean.limits, log)
    return with_plain_text(readings).reset_index(drop=True)


def listed_levels_only(
    table: pd.DataFrame, factors: Mapping[str, list[str]], log: Log
) -> pd.DataFrame:
    """Leave out whole trials, or texts, at a level that the study does not list, like fillers."""
    is_readings = "participant" in table
    for factor, levels in factors.items():
        values = table[factor].fillna("(empty)")
        is_listed = values.str.casefold().isin([level.casefold() for level in levels])
        wholes = [table[name] for name in (TRIAL if is_readings else ["text"])]
        keep = is_listed.groupby(wholes).transform("any")
        if set(levels) <= set(values) and keep.any() and not keep.all():
            unit = "reading" if is_readings else "word"
            reason = f"{factor} is {' or '.join(sorted(set(values[~keep])))}"
            log.exclude((~keep).sum(), of=len(table), unit=unit, reason=reason)
            table = table[keep].reset_index(drop=True)
    return table


def fixations_within(
    fixations: pd.DataFrame, limits: tuple[float, float], log: Log
) -> pd.DataFrame:
    """The fixations whose duration lies within the limits, numbered afresh."""
    is_inside = fixations["duration"].between(*limits)
    reason = f"they lay outside {limits[0]:g}–{limits[1]:g} ms"
    log.exclude((~is_inside).sum(), of=len(fixations), unit="fixation", reason=reason)
    return in_time_order(fixations[is_inside])


def _without_readers(
    readings: pd.DataFrame, excluded: Sequence[str], participant: str, log: Log
) -> pd.DataFrame:
    if not excluded:
        return readings
    require(readings, [participant])
    readers = readings[participant].astype(str)
    present = set(readers.unique())
    for reader in excluded:
        if reader not in present:
            advice = did_you_mean(reader, sorted(present))
            raise GazeError(f"There is no reader {reader!r} to exclude. {advice}")
    is_excluded = readers.isin(excluded)
    if is_excluded.all():
        raise GazeError("Every reader is excluded.")
    reason = f"the excluded readers are {', '.join(excluded)}"
    log.exclude(is_excluded.sum(), of=len(readings), unit="reading", reason=reason)
    return readings[~is_excluded]


def _within_limits(readings: pd.DataFrame, limits: Limits, log: Log) -> pd.DataFrame:
    require(readings, limits)
    for measure, pair in limits.items():
        if np.shape(pair) != (2,) or None in pair or not pair[0] < pair[1]:
            raise GazeError(f"For {measure}, give the lowest value, then the highest.")
        lowest, highest = pair
        values = readings[measure]
        is_outside = (values < lowest) | (values > highest)
        reason = f"{measure} lay outside {lowest:g}–{highest:g} ms"
        log.exclude(is_outside.sum(), of=values.count(), unit="value", reason=reason)
        readings = readings.assign(**{measure: values.mask(is_outside)})
    return readings


def _lists_fixated_words_only(readings: pd.DataFrame) -> bool:
    spans = readings.groupby(TRIAL, observed=True)["position"].agg(["min", "max", "size"])
    has_gaps = (spans["max"] - spans["min"] >= spans["size"]).any()
    return has_gaps and is_fixated(readings).all()
