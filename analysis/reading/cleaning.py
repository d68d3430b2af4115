"""Leaving out readers, trials and values, as the user asks. Each step is logged."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.checks import require_frame, require_numbers
from analysis.errors import GazeError, require
from analysis.log import Log
from analysis.reading.choosing import without_readers
from analysis.reading.measures import is_fixated
from analysis.reading.normalization import EMPTIED
from analysis.reading.screening import Limits, with_blinks_marked, within_limits
from analysis.reading.tidying import ALL_FIXATED, has_gaps, with_plain_text, without_lost_trials
from analysis.recordings import Recordings
from analysis.schema import MEASURES
from analysis.settings import Data

NO_FIRST_PASS = (
    "The data does not say what was skipped in first pass (IA_SKIP), so only words that were never "
    "fixated count as skipped, and first fixations include those reached by a regression."
)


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
    limits : for each column, the lowest and highest value to keep. A 0 stays only in `rereading`;
        to keep it in a duration of your own, give 0 as the lowest value.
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
    kept = without_readers(readings, names, log, participant)
    cleaned = within_limits(kept, limits, log).copy()
    emptied = [name for name in limits if cleaned[name].count() < kept[name].count()]
    if emptied:
        cleaned.attrs[EMPTIED] = [*readings.attrs.get(EMPTIED, []), *emptied]
    return cleaned


def ready_for_analysis(recordings: Recordings, data: Data, log: Log) -> pd.DataFrame:
    """The readings without lost trials, and with the words that blinks spoil marked."""
    readings = recordings.table
    lacks_rows = recordings.skipping_doubt == ALL_FIXATED and has_gaps(readings)
    lacks_areas = recordings.fixations is not None and not (data.areas or data.texts)
    if lacks_areas or (lacks_rows and (data.unfixated == "zero" or (readings["text"] == "").any())):
        raise GazeError(
            "Only the fixated words are listed. Give fixation reports with their interest areas "
            "(--areas, or data.areas in the study file), or a table with a row for every word."
        )
    if readings.filter(MEASURES).columns.empty:  # It has only the user's own outcomes.
        readings = readings.assign(skipped=np.nan)
    else:
        readings = without_lost_trials(readings, log)
    if "skipped" not in readings:
        readings = readings.assign(skipped=(~is_fixated(readings)).astype(float))
        log.note(NO_FIRST_PASS)
    if recordings.skipping_doubt:
        log.aside(recordings.skipping_doubt)
    if data.clean.blinks:
        readings = with_blinks_marked(readings, data.clean.blinks)
    return with_plain_text(readings).reset_index(drop=True)
