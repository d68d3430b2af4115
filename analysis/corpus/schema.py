"""The names of the columns in the readings table and the words table."""

import pandas as pd

DURATIONS = {
    "ffd": "first fixation duration",
    "sfd": "second fixation duration",
    "tfd": "total fixation duration",
    "gaze": "gaze duration",
    "go_past": "go-past time",
    "single_fixation": "single fixation duration",
    "first_run": "first run duration",
    "second_run": "second run duration",
    "regression_path": "regression path duration",
    "rereading": "re-reading time",
    "last_fixation": "last fixation duration",
}
BINARY = {"skipped": "skipping", "regression_in": "regression in", "regression_out": "regression out"}
MEASURES = DURATIONS | {"fixation_count": "fixation count"} | BINARY

TRIAL = ["participant", "trial"]
READING_KEY = [*TRIAL, "position"]
WORD_KEY = ["text", "position"]
WORD_COLUMNS = ["sentence", "word", "pos", "frequency", "length"]
NUMERIC_PREDICTORS = [
    "frequency", "length", "surprisal", "entropy", "neighbourhood", "strokes", "depth", "head_distance", "root_distance"
]  # fmt: skip


def surprisal_columns(words: pd.DataFrame) -> dict[str, str]:
    """Each model's name and its column: `surprisal`, or `surprisal_NAME`."""
    known = words.filter(regex="^surprisal(_|$)").select_dtypes("number").dropna(axis="columns", how="all")
    return {column.removeprefix("surprisal_"): column for column in known}
