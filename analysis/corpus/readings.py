"""Rows of readers and words, from any source -> the readings table."""

from hashlib import sha256

import numpy as np
import pandas as pd

from analysis.corpus.measures import add_first_pass, is_fixated
from analysis.corpus.normalization import name_row
from analysis.corpus.schema import BINARY, DURATIONS, MEASURES
from analysis.errors import GazeError

TRIAL = ["participant", "trial"]
FIRST_COLUMNS = [*TRIAL, "text", "position", "word", "sentence", "item", "group", "task"]
INTERNAL = ["file", "progressive", "trial_fixations"]


def tidy_measures(rows: pd.DataFrame, is_export: bool) -> tuple[pd.DataFrame, list[str]]:
    """Measures that another program computed, by our conventions, and what the user should know."""
    if not len(rows.filter([*DURATIONS, "fixation_count", "skipped"]).columns):
        raise GazeError("The table has no reading measure. Name one, such as --column tfd=COLUMN.")
    if "trial" not in rows:
        if "text" not in rows:
            raise GazeError("The table needs a column for trial or for text. Name it with --column trial=COLUMN.")
        rows = rows.assign(trial=rows.groupby(list(rows.filter(["task", "text"])), observed=True).ngroup() + 1)
    rows, notes = rows.copy(), []
    for name in rows.filter(DURATIONS.keys() - {"rereading"}):
        rows[name] = rows[name].mask(rows[name] == 0)
    unfixated = rows["fixation_count"] == 0 if "fixation_count" in rows else ~is_fixated(rows)
    rows.loc[unfixated, list(rows.filter([*DURATIONS, "regression_in", "regression_out"]))] = np.nan
    if {"ffd", "sfd"} <= set(rows) and rows["sfd"].count() > 2 and not (rows["sfd"] - rows["ffd"]).abs().max():
        raise GazeError(
            "The column read as sfd, the second fixation, always equals the first. "
            "If it is single fixation duration, say so with --column single_fixation=COLUMN."
        )
    if "progressive" in rows:
        rows["skipped"] = rows.get("skipped", 0 * rows["progressive"]).mask(rows["progressive"] == 0, 1)
    if "skipped" not in rows and "gaze" in rows:
        rows["skipped"] = rows["gaze"].isna().astype(float)
    if "skipped" in rows:
        rows = add_first_pass(rows.assign(skipped=rows["skipped"].mask(unfixated, 1)))
    else:
        rows["skipped"] = unfixated.astype(float)
        notes.append(
            "The data does not say what was skipped in first pass (IA_SKIP), so only words that were never "
            "fixated count as skipped, and first fixations include those reached by a regression."
        )
    if is_export or "trial_fixations" in rows:
        has_fixations = rows["trial_fixations"] != 0 if "trial_fixations" in rows else ~unfixated
        rows, dropped = keep_trials(rows, has_fixations)
        notes += [f"Trials with no fixations were left out as missing data ({dropped})."] * bool(dropped)
    return rows, notes


def keep_trials(rows: pd.DataFrame, is_evidence: pd.Series) -> tuple[pd.DataFrame, int]:
    """The trials in which some row is evidence of reading, and the number of the others."""
    keep = is_evidence.groupby([rows[name] for name in rows.filter(["task", *TRIAL])], observed=True).transform("any")
    if not keep.any():
        raise GazeError("No word was fixated in any trial.")
    return rows[keep], len(rows[~keep].filter(["task", *TRIAL]).drop_duplicates())


def finish_readings(rows: pd.DataFrame, is_whole: bool = True) -> pd.DataFrame:
    """Sort, refuse repeats, and name each text. Only a trial with all of its words shows which text it is."""
    rows = rows.assign(**{name: natural(rows[name]) for name in rows.filter([*TRIAL, "text", "item", "sentence"])})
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
    """A name that depends on the trial's words alone, and so is the same in every file."""
    words = rows["word"].astype("category").cat
    hashes = np.array([sha256(word.encode()).digest()[:8] for word in words.categories.tolist()], dtype="S8")
    sequences = np.split(hashes[words.codes], np.flatnonzero(np.diff(trial)) + 1)
    names = pd.Categorical([f"text-{sha256(sequence.tobytes()).hexdigest()[:12]}" for sequence in sequences])
    return names[trial]
