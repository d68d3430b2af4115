"""`read_exports` and `compute_measures`, which turn a user's files or fixations into measures."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.core.errors import GazeError
from analysis.core.frames import require_frame
from analysis.core.log import Log
from analysis.core.schema import MEASURES
from analysis.reading.areas import fixated_lists
from analysis.reading.assignment import Measuring, readings_from_fixations
from analysis.reading.columns import BOUNDS
from analysis.reading.conventions import without_lost_trials
from analysis.reading.fixations import in_time_order
from analysis.reading.loader import load
from analysis.reading.measures import Definition, optional_columns
from analysis.reading.naming import Wanted
from analysis.reading.observations import with_plain_text
from analysis.reading.options import Source

Files = str | Path | Sequence[str | Path]


def read_exports(
    files: Files,
    *,
    areas: Files = (),
    segmentation: str | Path | None = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    encoding: str | None = None,
    missing: Mapping[str, Any] | None = None,
    keep_strays: bool = False,
    measures: Mapping[str, Definition] = {},
) -> pd.DataFrame:
    """Read Data Viewer's exports or other tables, and print what is left out.

    Parameters
    ----------
    files : path or list of paths
        Files or folders of one kind: fixation reports, interest-area reports or word means.
    areas : path or list of paths, optional
        For fixation reports, the interest-area reports that list the words.
    segmentation : path, optional
        A file with a line of words for each text. Areas of one character are merged into these.
    columns : dict, optional
        For each of our names that is not recognised, your column or columns.
    encoding : str, optional
        For example gbk or big5. By default the encoding is detected.
    missing : dict, optional
        Each column's codes for a missing value, as in {"GD": [9999]}.
    keep_strays : bool
        Whether to keep the fixations that come before reading starts, as Data Viewer does. By
        default they are removed, as in a study.
    measures : dict, optional
        Your own measures to compute from fixation reports, as in `compute_measures`.

    Returns
    -------
    DataFrame
        A row for each reader and word, or for each word if the files hold word means.

        - `participant`, `trial`, `text`, `position` and `word`
        - the files' other columns
        - each measure that the files allow, under our name. For example, `IA_DWELL_TIME` becomes
          `tfd`. docs/input.md lists these names.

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
    rules = {"missing": missing or {}, "clean": {"keep_strays": keep_strays}}
    source = Source.of(given | rules | {"columns": columns or {}})
    if not source.files:
        raise GazeError("Give at least one file to read.")
    recording = load(source, Wanted(others="all"), Log(echo=True), measures)
    if measures and recording.fixations is None:
        raise GazeError("A measure function needs fixations, but these files hold measures.")
    return with_plain_text(recording.all_columns).reset_index(drop=True)


def compute_measures(
    fixations: pd.DataFrame,
    words: pd.DataFrame | None = None,
    *,
    participant: str = "participant",
    trial: str = "trial",
    position: str = "position",
    duration: str = "duration",
    start: str | None = None,
    keep_strays: bool = False,
    measures: Mapping[str, Definition] = {},
) -> pd.DataFrame:
    """Compute every reading measure from fixations.

    Parameters
    ----------
    fixations : DataFrame
        A row for each fixation.
    words : DataFrame, optional
        A row for each word of each trial, with the same `participant`, `trial` and `position`
        columns. Without this table, the result has only the fixated words.
    participant, trial : str
        The columns that identify a trial.
    position : str
        The column with the number of the fixated word. It is empty for a fixation on no word.
    duration : str
        The column of durations, in milliseconds.
    start : str, optional
        The column that gives the order of the fixations. By default the rows are in time order.
    keep_strays : bool
        Whether to keep the fixations that come before reading starts, as Data Viewer does. By
        default they are removed, as in a study.
    measures : dict, optional
        Your own measures, as names and functions. Each function gets one frame with
        all fixations on words, in time order, and returns a Series with a value for each `word`.
        The frame has `word` (a number for each word of each trial), `duration`, `nth` (1 for the
        first fixation on that word) and `run` (1 for the first unbroken series of them). It also
        has `x`, `y`, `start` and `pupil` if the fixations have columns of those names, and `left`,
        `top`, `right` and `bottom` if the words do.

    Returns
    -------
    DataFrame
        A row for each word of each trial.

        - the `participant`, `trial` and `position` columns, and any other columns of `words`
        - the measures of docs/measures.md, such as `ffd`, `gaze`, `go_past`, `tfd` and `skipped`
        - your own `measures`, which are empty for a word that the function gives no value

    Notes
    -----
    The words must be numbered in reading order. Otherwise skipping and regressions are wrong.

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

    The landing position is the distance of the first fixation from the word's left edge.

    >>> def landing(hits):
    ...     return (hits["x"] - hits["left"]).groupby(hits["word"]).first()
    >>> words = pd.DataFrame({"id": 1, "trial": 1, "aoi": [1, 2, 3], "left": [0, 50, 120]})
    >>> analysis.compute_measures(
    ...     fixations.assign(x=[20, 135, 90]),
    ...     words,
    ...     participant="id",
    ...     position="aoi",
    ...     duration="ms",
    ...     measures={"landing": landing},
    ... )["landing"].tolist()
    [20.0, 40.0, 15.0]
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
        areas = areas.assign(word="").join(words.filter(BOUNDS).set_axis(areas.index))
        areas = fixated_lists(areas, rows, log)
    # These columns are added after sorting, because only the argument `start` may set the order.
    optional = fixations.filter(optional_columns(measures)).set_axis(rows.index)
    rows = in_time_order(rows).join(optional.drop(columns=[*BOUNDS, *rows], errors="ignore"))
    readings, _ = readings_from_fixations(
        rows, areas, log, Measuring(keep_strays=keep_strays, own=measures)
    )
    readings = without_lost_trials(readings, log).reset_index(drop=True)
    computed = readings.filter([*MEASURES, *measures])
    if words is None:
        described = readings[list(names)].rename(columns=names)
    else:
        described = words.iloc[readings["area_row"]].reset_index(drop=True)
    replaced = {name: f"{name}_given" for name in computed}
    return described.rename(columns=replaced).join(computed)


def _under_our_names(
    table: pd.DataFrame, names: dict[str, str], may_be_empty: str = ""
) -> pd.DataFrame:
    """Check the named columns, and return them under our names."""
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
