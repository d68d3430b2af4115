"""Rows of readers and words, from any source -> the readings table."""

from hashlib import sha256

import numpy as np
import pandas as pd

from analysis.errors import GazeError, name_row
from analysis.io.exports import SCAFFOLDING
from analysis.log import Log
from analysis.reading.measures import add_first_pass, is_fixated
from analysis.schema import BINARY, COUNTS, DURATIONS, MEASURES, TRIAL

FIRST_COLUMNS = [*TRIAL, "text", "position", "word", "sentence", "item", "group", "task"]


def tidy_measures(rows: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Measures that another program computed, by our conventions."""
    if rows.filter([*DURATIONS, *COUNTS, "skipped"]).columns.empty:
        raise GazeError("The table has no reading measure. Name one, such as --column tfd=COLUMN.")
    rows = _with_trials(rows).copy()
    for name in rows.filter(DURATIONS).columns.drop("rereading", errors="ignore"):
        rows[name] = rows[name].mask(rows[name] == 0)
    unfixated = ~is_fixated(rows) | (rows.get("fixation_count", np.nan) == 0)
    rows.loc[unfixated, list(rows.filter(COUNTS))] = 0
    rows.loc[unfixated, list(rows.filter([*DURATIONS, "regression_in", "regression_out"]))] = np.nan
    _refuse_single_as_second(rows)

    if "progressive" in rows:
        if "skipped" not in rows:
            rows["skipped"] = 1 - rows["progressive"]
        rows["skipped"] = rows["skipped"].mask(rows["progressive"] == 0, 1)
    if "skipped" not in rows and "gaze" in rows:
        rows["skipped"] = rows["gaze"].isna().astype(float)
    if "skipped" in rows:
        rows["skipped"] = rows["skipped"].mask(unfixated, 1)
        rows = add_first_pass(rows)
    return without_lost_trials(rows, log)


def without_lost_trials(rows: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Leave out trials with no fixation on any word.

    Where only a few words from the middle of a text are listed, such a trial is a reader who
    skipped them, unless Data Viewer's count of the trial's fixations is 0.
    """
    trial_id = _trial_ids(rows)
    positions = rows["position"].groupby(trial_id)
    size = positions.transform("size")
    is_whole_text = (size > 3) | ((size > 1) & (positions.transform("min") <= 1))
    has_fixation = is_fixated(rows).groupby(trial_id).transform("any")
    is_lost = ~has_fixation & (is_whole_text | (rows.get("trial_fixations", 1) == 0))
    if is_lost.all():
        raise GazeError("No word was fixated in any trial.")
    if is_lost.any():
        reason = "they have no fixation on any word, and are missing data"
        log.exclude(trial_id[is_lost].nunique(), of=trial_id.nunique(), unit="trial", reason=reason)
    return rows[~is_lost]


def finish_readings(rows: pd.DataFrame, is_whole: bool = True) -> pd.DataFrame:
    """Sort, refuse repeats, and name each text. Only a whole trial shows which text it is."""
    rows = with_natural_ids(rows)
    trial_id = _trial_ids(rows).to_numpy()
    order = np.lexsort([rows["position"].to_numpy(), trial_id])
    rows = rows.iloc[order].reset_index(drop=True)
    opens_trial = np.diff(trial_id[order], prepend=-1) != 0

    repeated = rows[~opens_trial & (rows["position"].diff() == 0)]
    if len(repeated):
        place = name_row(repeated, ["file", *TRIAL, "task", "position", "word"])
        raise GazeError(f"A reading occurs twice: {place}.")
    if "text" not in rows:
        rows["text"] = _name_texts(rows, opens_trial) if is_whole else ""

    others = rows.columns.drop([*FIRST_COLUMNS, *MEASURES, *SCAFFOLDING, "file"], errors="ignore")
    rows = rows.filter([*FIRST_COLUMNS, *others, *MEASURES])
    return rows.astype(dict.fromkeys(rows.filter([*BINARY, *COUNTS]), float))


def with_natural_ids(rows: pd.DataFrame) -> pd.DataFrame:
    """Ids that are all plain whole numbers become numbers, so that 10 sorts after 9."""
    numbered = {}
    for name in rows.filter([*TRIAL, "text", "item", "sentence"]).select_dtypes("category"):
        ids = rows[name].cat
        if ids.categories.astype(str).str.fullmatch(r"0|-?[1-9]\d{0,17}").all():
            numbered[name] = ids.categories.astype("int64").to_numpy()[ids.codes]
    return rows.assign(**numbered)


def with_plain_text(table: pd.DataFrame) -> pd.DataFrame:
    """Categories, which only kept the table small, as strings."""
    return table.astype(dict.fromkeys(table.select_dtypes("category"), str))


def _with_trials(rows: pd.DataFrame) -> pd.DataFrame:
    if "trial" in rows:
        return rows
    if "text" not in rows and "item" not in rows:
        raise GazeError(
            "The table needs a column for trial, text or item. Name it with --column trial=COLUMN."
        )
    stimuli = rows.groupby(list(rows.filter(["task", "text", "item"])), observed=True)
    return rows.assign(trial=stimuli.ngroup() + 1)


def _refuse_single_as_second(rows: pd.DataFrame) -> None:
    if not {"ffd", "sfd"} <= set(rows) or rows["sfd"].count() <= 2:
        return
    if (rows["sfd"] - rows["ffd"]).abs().max() == 0:
        raise GazeError(
            "The column read as sfd, the second fixation, always equals the first. "
            "If it is single fixation duration, say so with --column single_fixation=COLUMN."
        )


def _trial_ids(rows: pd.DataFrame) -> pd.Series:
    return rows.groupby(list(rows.filter([*TRIAL, "task"])), observed=True, dropna=False).ngroup()


def _name_texts(rows: pd.DataFrame, opens_trial: np.ndarray) -> pd.Categorical:
    """A name that depends on the trial's item and words alone, and so is the same in every file."""
    words = rows["word"].astype("category").cat
    hashes = [sha256(word.encode()).digest()[:8] for word in words.categories.tolist()]
    first_rows = np.flatnonzero(opens_trial)
    sequences = np.split(np.array(hashes, dtype="S8")[words.codes], first_rows[1:])
    items = rows["item"].iloc[first_rows] if "item" in rows else [""] * len(first_rows)
    names = []
    for item, sequence in zip(items, sequences, strict=True):
        content = str(item).encode() + sequence.tobytes()
        names.append(f"text-{sha256(content).hexdigest()[:12]}")
    return pd.Categorical(names)[np.cumsum(opens_trial) - 1]
