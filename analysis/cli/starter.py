"""A first study file, written from what the user's files hold."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from analysis.errors import GazeError
from analysis.io.columns import ALIASES, USUAL_FACTORS
from analysis.io.exports import Instructions, read_files
from analysis.io.files import table_files
from analysis.log import Log
from analysis.reading.loading import read_recordings
from analysis.report.templating import render
from analysis.schema import BINARY, MEASURES, TRIAL, WORD_KEY
from analysis.settings import Data

USUAL_MEASURES = ["ffd", "gaze", "go_past", "tfd"]
MOST_LEVELS = 6
UNITS = {"readers": ["participant"], "texts": ["text"], "trials": TRIAL}

# A column that could be a factor: its levels, and what it varies between.
Candidate = tuple[list[str], str]


def draft_study(data: Data, target: Path, factors: Sequence[str], log: Log) -> str:
    """The text of a study file at `target`. Paths in `data` start from the working folder."""
    data = _sort_files(data)
    recordings = read_recordings(data, Path(), log, factors, others="experimenter's")
    table = recordings.table
    has_readers = recordings.readings is not None
    candidates = _candidates(table, has_readers)
    chosen = list(factors) or [name for name in ("group", "condition") if name in candidates]
    if not has_readers:
        chosen = _with_what_repeats_words(table, chosen, list(candidates))
    by = ["task"] if "task" in candidates and "task" not in chosen else []
    covariates = [] if chosen else ["length", *table.filter(["frequency", "surprisal"])]

    text = render(
        "study.yaml",
        title=target.stem,
        data=data,
        path=lambda name: Path(os.path.relpath(name, target.resolve().parent)).as_posix(),
        quoted=lambda value: json.dumps(value, ensure_ascii=False),
        has_readers=has_readers,
        has_fixations=recordings.fixations is not None,
        keys=[name for name in ("text", "item") if name not in data.columns],
        factors={name: _levels(table[name]) for name in chosen},
        candidates={name: candidates[name] for name in candidates if name not in [*chosen, "task"]},
        by=by,
        measures=_measures(table, has_readers),
        available=list(table.filter(MEASURES)),
        covariates=covariates,
    )
    return f"{text}\n"


def _sort_files(data: Data) -> Data:
    """Fixation reports take the other files as areas, unless those have measures of more trials."""
    instructions = Instructions(data.columns, encoding=data.encoding)
    fixations = {}
    others = {}
    for path in table_files(map(Path, data.files)):
        export = read_files([path], instructions, Log())
        if export.kind == "fixations":
            fixations[str(path)] = export.table
        else:
            others[str(path)] = export.table
    if fixations and not others and not data.areas:
        raise GazeError(
            "Fixation reports need their interest-area reports too, which list the unfixated words."
        )
    if not fixations or not others:
        return data

    measured = [table[table["tfd"] > 0] for table in others.values() if "tfd" in table]
    have_more_trials = sum(map(_trials, measured)) > sum(map(_trials, fixations.values()))
    if have_more_trials and not data.segmentation:
        return data.model_copy(update={"files": list(others), "scanpaths": list(fixations)})
    return data.model_copy(update={"files": list(fixations), "areas": [*data.areas, *others]})


def _trials(table: pd.DataFrame) -> int:
    return len(table.filter(TRIAL).drop_duplicates())


def _candidates(table: pd.DataFrame, has_readers: bool) -> dict[str, Candidate]:
    candidates = {}
    for name in table:
        if name in ALIASES and name not in USUAL_FACTORS:
            continue
        levels = _levels(table[name])
        if not 2 <= len(levels) <= MOST_LEVELS or "" in levels or table[name].isna().any():
            continue
        unit = _varies_between(table, name)
        if unit != "words" or not has_readers or name in USUAL_FACTORS:
            candidates[name] = (levels, unit)
    return candidates


def _levels(column: pd.Series) -> list[str]:
    return sorted(column.dropna().astype(str).unique())


def _varies_between(table: pd.DataFrame, name: str) -> str:
    for unit, key in UNITS.items():
        if set(key) <= set(table) and table.groupby(key, observed=True)[name].nunique().max() == 1:
            return unit
    return "words"


def _with_what_repeats_words(
    words: pd.DataFrame, factors: list[str], candidates: list[str]
) -> list[str]:
    """A table of means lists a word once for each level of its factors."""
    for name in candidates:
        key = [*factors, *words.filter(["task"]), *WORD_KEY]
        if words.duplicated([*key, name]).sum() < words.duplicated(key).sum():
            factors = [*factors, name]
    return factors


def _measures(table: pd.DataFrame, has_readers: bool) -> list[str]:
    with_values = table.filter(MEASURES).dropna(axis="columns", how="all")
    present = [name for name in with_values if name not in BINARY]
    if not present:
        raise GazeError("The data has no reading measure. Name one, such as --column tfd=COLUMN.")
    usual = [name for name in USUAL_MEASURES if name in present]
    return usual if has_readers and usual else present
