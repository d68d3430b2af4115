"""A researcher's own files, or frames of fixations -> readings."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.checks import require_frame
from analysis.errors import GazeError
from analysis.io.exports import with_own_names
from analysis.log import Log
from analysis.reading.gathering import Wanted, read_recordings
from analysis.reading.joining import Measuring, readings_from_fixations
from analysis.reading.matching import fixated_lists
from analysis.reading.tidying import with_plain_text
from analysis.reading.timeline import in_time_order
from analysis.settings import Data

Files = str | Path | Sequence[str | Path]


def read_exports(
    files: Files,
    *,
    areas: Files = (),
    segmentation: str | Path | None = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read Data Viewer's exports or other tables. What is left out is printed.

    Fixations before reading starts are kept, as in Data Viewer. A study removes them.

    Parameters
    ----------
    files : files or folders of one kind: fixation reports, interest-area reports or word means.
    areas : for fixation reports, the interest-area reports that list the words.
    segmentation : a file with a line of words for each text, to merge areas of one character.
    columns : your column, or columns, for each of our names that is not recognised.
    encoding : such as gbk or big5. By default it is detected.

    Returns
    -------
    A row per reader and word: `participant`, `trial`, `text`, `position`, `word`, the files' other
    columns, and each measure that they allow. Word means come back as a row per word. A column
    that docs/input.md lists has our name: `IA_DWELL_TIME` is `tfd`.

    Examples
    --------
    >>> import analysis, tempfile
    >>> path = Path(tempfile.mkdtemp(), "export.csv")
    >>> _ = path.write_text("subject,trial,IA_ID,IA_LABEL,time\\np1,1,1,The,0\\np1,1,2,cat,210")
    >>> analysis.read_exports(path, columns={"tfd": "time"})[["participant", "word", "tfd"]]
      participant word    tfd
    0          p1  The    NaN
    1          p1  cat  210.0
    """
    given = {"files": files, "areas": areas, "segmentation": segmentation, "encoding": encoding}
    data = Data.of(given | {"columns": columns or {}})
    recordings = read_recordings(data, Path(), Log(echo=True), Wanted(others="all"))
    return with_own_names(with_plain_text(recordings.table))


def compute_measures(
    fixations: pd.DataFrame,
    words: pd.DataFrame | None = None,
    *,
    participant: str = "participant",
    trial: str = "trial",
    position: str = "position",
    duration: str = "duration",
    start: str | None = None,
) -> pd.DataFrame:
    """Compute every reading measure from fixations.

    The words must be numbered in reading order, or skipping and regressions are wrong. Fixations
    before reading starts are kept, whereas a study removes them.

    Parameters
    ----------
    fixations : a row per fixation.
    words : a row per word of each trial, with the same `participant`, `trial` and `position`
        columns. Without it, words that nobody fixated have no rows.
    participant, trial : the columns that identify a trial.
    position : the number of the fixated word, or empty for a fixation on none.
    duration : in milliseconds.
    start : the column that gives the fixations' order. By default they are in order already.

    Returns
    -------
    A row per trial and word: those three columns, any others of `words`, and the measures of
    docs/measures.md, such as `ffd`, `gaze`, `go_past`, `tfd` and `skipped`.

    Examples
    --------
    >>> import analysis
    >>> fixations = pd.DataFrame({"id": 1, "trial": 1, "aoi": [1, 3, 2], "ms": [200, 180, 150]})
    >>> readings = analysis.compute_measures(
    ...     fixations, participant="id", position="aoi", duration="ms"
    ... )
    >>> readings[["aoi", "gaze", "go_past", "tfd", "skipped"]]
       aoi   gaze  go_past    tfd  skipped
    0    1  200.0    200.0  200.0      0.0
    1    2    NaN      NaN  150.0      1.0
    2    3  180.0    330.0  180.0      0.0
    """
    names = {"participant": participant, "trial": trial, "position": position}
    timing = {"duration": duration} | ({"start": start} if start else {})
    rows = _under_our_names(fixations, names | timing, may_be_empty="position")
    if (rows["duration"] < 0).any():
        raise GazeError(f"The column {duration!r} has a negative duration.")
    rows["areas"] = rows.pop("position").astype("Int64").astype(str).fillna("").astype("category")

    log = Log(echo=True)
    areas = None
    if words is not None:
        areas = _under_our_names(words, names).astype({"position": "int64"})
        areas = areas.assign(row=np.arange(len(areas)), word="")
        areas = fixated_lists(areas, rows, log)
    readings, _ = readings_from_fixations(in_time_order(rows), areas, log, Measuring())
    measures = readings.drop(columns=[*names, "row", "word"], errors="ignore")
    if words is None:
        described = readings[list(names)].rename(columns=names)
    else:
        described = words.iloc[readings["row"]].reset_index(drop=True)
    replaced = {name: f"{name}_given" for name in measures}
    return described.rename(columns=replaced).join(measures)


def _under_our_names(
    table: pd.DataFrame, names: dict[str, str], may_be_empty: str = ""
) -> pd.DataFrame:
    """Only the named columns, checked."""
    require_frame(table, names.values())
    for ours, theirs in names.items():
        values = table[theirs]
        if ours != may_be_empty and values.isna().any():
            raise GazeError(f"The column {theirs!r} is empty in {values.isna().sum():,} rows.")
        if ours not in ("participant", "trial") and not pd.api.types.is_numeric_dtype(values):
            raise GazeError(f"The column {theirs!r} must hold numbers.")
        if ours == "position" and ((values % 1 > 0) | (values < 0)).any():
            raise GazeError(f"The column {theirs!r} must number the words from 0 or 1.")
    return table[list(names.values())].set_axis(list(names), axis="columns").reset_index(drop=True)
