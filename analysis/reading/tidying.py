"""Rows of readers and words, from any source -> the readings table."""

from hashlib import sha256

import numpy as np
import pandas as pd

from analysis.errors import GazeError
from analysis.reading.measures import add_first_pass, is_fixated
from analysis.reading.normalization import name_row
from analysis.schema import BINARY, DURATIONS, MEASURES, TRIAL

FIRST_COLUMNS = [*TRIAL, "text", "position", "word", "sentence", "item", "group", "task"]
INTERNAL = ["file", "progressive", "trial_fixations"]


def tidy_measures(rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Measures that another program computed, by our conventions, and what the user should know."""
    if not len(rows.filter([*DURATIONS, "fixation_count", "skipped"]).columns):
        raise GazeError("The table has no reading measure. Name one, such as --column tfd=COLUMN.")
    if "trial" not in rows:
        if not (stimulus := list(rows.filter(["text", "item"]))):
            raise GazeError(
                "The table needs a column for trial, text or item. Name it with --column trial=COLUMN."
            )
        rows = rows.assign(
            trial=rows.groupby([*rows.filter(["task"]), *stimulus], observed=True).ngroup() + 1
        )
    rows = rows.copy()
    for name in rows.filter(set(DURATIONS) - {"rereading"}):
        rows[name] = rows[name].mask(rows[name] == 0)
    unfixated = ~is_fixated(rows) | (rows.get("fixation_count", np.nan) == 0)
    rows.loc[unfixated, list(rows.filter(["fixation_count"]))] = 0
    rows.loc[unfixated, list(rows.filter([*DURATIONS, "regression_in", "regression_out"]))] = np.nan
    if (
        {"ffd", "sfd"} <= set(rows)
        and rows["sfd"].count() > 2
        and not (rows["sfd"] - rows["ffd"]).abs().max()
    ):
        raise GazeError(
            "The column read as sfd, the second fixation, always equals the first. "
            "If it is single fixation duration, say so with --column single_fixation=COLUMN."
        )
    if "progressive" in rows:
        rows["skipped"] = rows.get("skipped", 0 * rows["progressive"]).mask(
            rows["progressive"] == 0, 1
        )
    if "skipped" not in rows and "gaze" in rows:
        rows["skipped"] = rows["gaze"].isna().astype(float)
    if "skipped" in rows:
        rows = add_first_pass(rows.assign(skipped=rows["skipped"].mask(unfixated, 1)))
    return without_lost_trials(rows)


def without_lost_trials(rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Leave out trials with no fixation on any word, and say so.

    Where only a few words from the middle of a text are listed, such a trial is a reader who skipped them, unless
    Data Viewer's count of the trial's fixations is 0.
    """
    trial = rows.groupby(list(rows.filter(["task", *TRIAL])), observed=True, dropna=False).ngroup()
    positions = rows["position"].groupby(trial)
    size = positions.transform("size")
    is_whole = (size > 3) | ((size > 1) & (positions.transform("min") <= 1))
    lost = ~is_fixated(rows).groupby(trial).transform("any") & (
        is_whole | (rows.get("trial_fixations", 1) == 0)
    )
    if lost.all():
        raise GazeError("No word was fixated in any trial.")
    count = trial[lost].nunique()
    return rows[~lost], [
        f"Trials with no fixation on any word were left out as missing data ({count})."
    ] * bool(count)


def finish_readings(rows: pd.DataFrame, is_whole: bool = True) -> pd.DataFrame:
    """Sort, refuse repeats, and name each text. Only a trial with all of its words shows which text it is."""
    rows = rows.assign(
        **{name: natural(rows[name]) for name in rows.filter([*TRIAL, "text", "item", "sentence"])}
    )
    trial_key = [*TRIAL, *rows.filter(["task"])]
    trial = rows.groupby(trial_key, observed=True, dropna=False).ngroup().to_numpy()
    order = np.lexsort([rows["position"].to_numpy(), trial])
    rows, trial = rows.iloc[order].reset_index(drop=True), trial[order]
    if len(twice := rows[(np.diff(trial, prepend=-1) == 0) & (rows["position"].diff() == 0)]):
        place = name_row(twice, list(rows.filter(["file", *trial_key, "position", "word"])))
        raise GazeError(f"A reading occurs twice: {place}.")
    if "text" not in rows:
        rows["text"] = _texts(rows, trial) if is_whole else ""
    counts = list(rows.filter([*BINARY, "fixation_count"]))
    others = [name for name in rows if name not in [*FIRST_COLUMNS, *MEASURES, *INTERNAL]]
    return rows.filter([*FIRST_COLUMNS, *others, *MEASURES]).astype(dict.fromkeys(counts, float))


def natural(ids: pd.Series) -> pd.Series:
    """Ids that are all plain whole numbers become numbers, so that 10 sorts after 9."""
    if (
        not isinstance(ids.dtype, pd.CategoricalDtype)
        or not ids.cat.categories.str.fullmatch(r"0|-?[1-9]\d{0,17}").all()
    ):
        return ids
    return pd.Series(ids.cat.categories.astype("int64").to_numpy()[ids.cat.codes], ids.index)


def _texts(rows: pd.DataFrame, trial: np.ndarray) -> pd.Categorical:
    """A name that depends on the trial's item and words alone, and so is the same in every file."""
    words = rows["word"].astype("category").cat
    hashes = np.array(
        [sha256(word.encode()).digest()[:8] for word in words.categories.tolist()], dtype="S8"
    )
    sequences = np.split(hashes[words.codes], np.flatnonzero(np.diff(trial)) + 1)
    items = rows.get("item", pd.Series("", rows.index)).iloc[
        np.flatnonzero(np.diff(trial, prepend=-1))
    ]
    contents = (
        str(item).encode() + sequence.tobytes()
        for item, sequence in zip(items, sequences, strict=True)
    )
    names = pd.Categorical([f"text-{sha256(content).hexdigest()[:12]}" for content in contents])
    return names[trial]
