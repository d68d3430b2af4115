"""A researcher's own files, or frames of fixations -> readings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.checks import require_frame
from analysis.errors import GazeError
from analysis.io.columns import ALIASES, how_to_map
from analysis.io.exports import Export, Instructions, Others, read_files, with_own_names
from analysis.io.folders import locate, table_files
from analysis.io.strings import read_text
from analysis.log import Log
from analysis.reading.choosing import Levels, listed_levels_only, require_ids, without_readers
from analysis.reading.joining import readings_from_fixations
from analysis.reading.matching import fixated_lists
from analysis.reading.merging import parse_segmentation
from analysis.reading.tidying import (
    ALL_FIXATED,
    finish_readings,
    has_gaps,
    tidy_measures,
    with_natural_ids,
    with_plain_text,
)
from analysis.reading.timeline import in_time_order, of_one_eye
from analysis.recordings import Recordings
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
    recordings = read_recordings(data, Path(), Log(echo=True), others="all")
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

    The words must be numbered in reading order, or skipping and regressions are wrong.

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
        areas["row"] = np.arange(len(areas))
        areas = fixated_lists(areas, rows, log)
    readings = readings_from_fixations(in_time_order(rows), areas, log)
    measures = readings.drop(columns=[*names, "row", "word"], errors="ignore")
    if words is None:
        described = readings[list(names)].rename(columns=names)
    else:
        described = words.iloc[readings["row"]].reset_index(drop=True)
    replaced = {name: f"{name}_given" for name in measures}
    return described.rename(columns=replaced).join(measures)


def read_recordings(
    data: Data,
    folder: Path,
    log: Log,
    factors: Levels | None = None,
    needed: Sequence[str] = (),
    others: Others = "none",
) -> Recordings:
    """Read the files, with the columns that we know, the `factors`, and those that are `needed`.

    Excluded readers are left out, and so are trials at a level that a factor does not list.
    """
    factors = factors or {}
    table_files(locate([*data.files, *data.areas], folder))  # The limit on size is for both.
    mapped = {name: [name] for name in [*factors, *needed] if name not in ALIASES} | data.columns
    instructions = Instructions(mapped, factors, data.encoding, others)

    def read(names: Sequence[str]) -> Export:
        export = read_files(locate(names, folder), instructions, log)
        return _in_bits(export) if data.surprisal_unit == "nats" else export

    main = read(data.files)
    areas = read(data.areas) if data.areas else None
    for name in [*data.columns, *factors]:
        if name not in main.columns and not (areas and name in areas.columns):
            advice = how_to_map(name, main.names_in_file, mapped)
            raise GazeError(f"The data has no column for {name}. {advice}")

    if main.kind != "fixations" and (areas or data.segmentation or data.clean.fixations):
        raise GazeError(
            "Areas, a segmentation and limits on fixations need fixation reports, "
            f"but these are {main.kind}."
        )
    if main.kind == "words" and (data.clean.readers or data.clean.limits):
        raise GazeError("Cleaning needs readers' own rows, but this is a table of word means.")

    words = fixated_lists(areas.table, main.table, log) if areas else None
    rows = without_readers(main.table, data.clean.readers, log)
    rows = listed_levels_only(rows, factors, log)
    require_ids(rows, ["trial"])
    if main.kind == "words":
        recordings = Recordings(words=_word_means(rows))
    elif main.kind == "readings":
        recordings = _from_measures(rows, log)
    else:
        recordings = _from_fixations(rows, words, data, folder, factors, log)
    return replace(recordings, names_in_files=main.names_in_file)


def _from_measures(rows: pd.DataFrame, log: Log) -> Recordings:
    rows, doubt = tidy_measures(rows, log)
    is_whole = not (doubt == ALL_FIXATED and has_gaps(rows))
    if not is_whole and "text" not in rows and "item" in rows:
        rows = rows.assign(text=rows["item"])
    return Recordings(readings=finish_readings(rows, is_whole), skipping_doubt=doubt)


def _from_fixations(
    fixations: pd.DataFrame,
    areas: pd.DataFrame | None,
    data: Data,
    folder: Path,
    factors: Levels,
    log: Log,
) -> Recordings:
    fixations = in_time_order(of_one_eye(fixations, log))
    segmentation = None
    if data.segmentation:
        content, _ = read_text(folder / data.segmentation)
        segmentation = parse_segmentation(content)
    limits = data.clean.fixations
    rows = readings_from_fixations(fixations, areas, log, segmentation, list(factors), limits)
    rows = listed_levels_only(rows, factors, log)  # Only the areas may have had the factor.
    if limits:
        fixations = fixations[fixations["duration"].between(*limits)]
    return Recordings(readings=finish_readings(rows, areas is not None), fixations=fixations)


def _word_means(table: pd.DataFrame) -> pd.DataFrame:
    stimuli = list(table.filter(["text", "item", "sentence"]))
    if "position" not in table or not stimuli:
        raise GazeError(
            "A table with no column for participant is read as word means, and needs columns for "
            "text and position. Name what is missing with --column participant=COLUMN, or under "
            "data.columns in the study file."
        )
    require_ids(table, stimuli)
    table = table.assign(text=table[stimuli[0]]).drop(columns="file").reset_index(drop=True)
    return with_plain_text(with_natural_ids(table))


def _in_bits(export: Export) -> Export:
    in_nats = export.table.filter(regex="^(surprisal|entropy)").select_dtypes("number")
    return replace(export, table=export.table.assign(**in_nats / np.log(2)))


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
