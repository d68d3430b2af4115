"""Draft a study file from the contents of the user's files.

Each guess is written into the study file, where the user can check it.
"""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from analysis.core.errors import GazeError
from analysis.core.log import Log
from analysis.core.schema import BINARY, MEASURES, TRIAL, WORD_KEY
from analysis.reading.cells import EMPTY, NO_VALUE, Cells
from analysis.reading.columns import (
    ALIASES,
    USUAL_FACTORS,
    Kind,
    find_column,
    find_columns,
    is_data_viewers,
)
from analysis.reading.conventions import has_single_as_second
from analysis.reading.files import files_at, log_unread, sheets_of, table_files
from analysis.reading.ids import twins
from analysis.reading.loader import load
from analysis.reading.naming import FileReader, Wanted
from analysis.reading.options import Long
from analysis.report.templating import render
from analysis.study.sections import Data

USUAL_MEASURES = ["ffd", "gaze", "go_past", "tfd"]
USUAL_CONDITIONS = ["group", "condition", "cond"]
MOST_LEVELS = 16
UNITS = {"readers": ["participant"], "texts": ["text"], "trials": TRIAL}

# The levels of a column that could be a factor, and the unit that it varies between (as "readers").
Candidate = tuple[list[str], str]

VALUE_NAMES = ["value", "values", "time", "ms"]
TIME_NAMES = ["rt", "rt_ms", "reading_time", "response_time", "reaction_time"]
MOST_MEASURES = 30


def draft_study(data: Data, target: Path, factors: Sequence[str], log: Log) -> str:
    """Return the text of a study file that will be saved at `target`.

    The paths in `data` are relative to the working folder. In the text, they are relative to the
    study file.
    """
    data = _sort_files(data, log)
    data, outcomes = with_layout(data)
    wanted = Wanted({name: [] for name in factors}, outcomes, others="experimenter's")
    recording = load(data, wanted, log)
    table = recording.all_columns
    has_readers = recording.has_readers
    candidates = _candidates(table, has_readers)
    chosen = list(factors) or [name for name in USUAL_CONDITIONS if name in candidates]
    if not has_readers:
        chosen = _with_what_repeats_words(table, chosen, list(candidates))
    by = ["task"] if "task" in candidates and "task" not in chosen else []
    has_words = "word" not in recording.made_up
    covariates = []
    if has_words and not chosen:
        covariates = ["length", *table.filter(["frequency", "surprisal"])]

    text = render(
        "study.yaml",
        title=target.stem,
        data=data,
        path=lambda name: _from_folder(target.resolve().parent, name),
        quoted=lambda value: json.dumps(value, ensure_ascii=False),
        has_readers=has_readers,
        has_fixations=recording.fixations is not None,
        keys=[name for name in ("text", "item") if name not in data.columns],
        factors={name: _levels(table[name]) for name in chosen},
        doubts={name: _doubt(table[name]) for name in chosen},
        candidates={name: candidates[name] for name in candidates if name not in [*chosen, "task"]},
        by=by,
        measures=[] if outcomes else _measures(table, has_readers),
        outcomes=outcomes,
        has_words=has_words,
        others=[name for name in table if name not in [*ALIASES, *candidates, *outcomes]],
        available=list(table.filter(MEASURES)),
        covariates=covariates,
    )
    return f"{text}\n"


def with_layout(data: Data) -> tuple[Data, list[str]]:
    """Guess the layout of the data, and return the updated `data` and any outcome columns.

    The guesses cover long format, the item column, and whether `sfd` means single fixation
    duration. If the data has no known reading measure, its response time columns are the outcomes.
    """
    cells, found = _first_table(data)
    if "participant" not in found or "duration" in found:
        return data, []
    if found.keys().isdisjoint(MEASURES) and (long := _long_form(cells)):
        data = data.model_copy(update={"long": long})
        cells, found = _first_table(data)

    columns = dict(data.columns)
    times = {
        name: cells.numbers(found[name][0])
        for name in ("sfd", "ffd", "gaze", "tfd")
        if name in found
    }
    if has_single_as_second(pd.DataFrame(times)):
        columns["single_fixation"] = found["sfd"]
    if found.keys().isdisjoint(["trial", "text", "item"]) and (item := _item(cells.table, found)):
        columns["item"] = [item]
    outcomes = []
    if found.keys().isdisjoint(MEASURES):
        outcomes = [find_column(cells.source, list(cells.table), name) for name in TIME_NAMES]
    return data.model_copy(update={"columns": columns}), list(filter(None, outcomes))


def _from_folder(folder: Path, name: str) -> str:
    """Return the path from the folder to a file, or the full path if they are on two drives."""
    path = Path(name).absolute()
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def _sort_files(data: Data, log: Log) -> Data:
    """Decide the role of each file, if there are both fixation reports and other tables.

    Usually the fixation reports are the data, and the other tables give the interest areas. If the
    other tables have measures for more trials, those tables are the data, and the fixation reports
    are used only to draw scanpaths.
    """
    reader = FileReader(data.without_rules)
    paths = [Path(name) for name in data.files]
    files_of: dict[Kind | None, list[str]] = defaultdict(list)
    has_areas = bool(data.areas or data.texts)
    for file in table_files(paths):
        if sheets := sheets_of(file, reader.request):
            files_of[reader.kind_of(max(sheets, key=reader.fitness))].append(str(file))
            has_areas |= any(sheet.role == "areas" for sheet in sheets)
    fixations = files_of["fixations"]
    others = files_of["readings"] or files_of["words"]
    if fixations and not others and not has_areas:
        raise GazeError(
            "Fixation reports do not list the unfixated words. Add the interest-area reports too, "
            "or give the texts with --texts."
        )
    if not fixations or not others:
        return data

    _log_other_files(paths, [*fixations, *others], log)
    of_fixations, of_others = (
        reader.read_files(names)["data"].table for names in (fixations, others)
    )
    measured = of_others[of_others["tfd"] > 0] if "tfd" in of_others else of_others.head(0)
    if _trials(measured) > _trials(of_fixations) and not data.segmentation:
        return data.model_copy(update={"files": others, "scanpaths": fixations})
    return data.model_copy(update={"files": fixations, "areas": [*data.areas, *others]})


def _log_other_files(paths: list[Path], used: list[str], log: Log) -> None:
    files = [str(file) for path in paths for file in files_at(path)]
    log_unread([file for file in files if file not in used], len(used), "file", log)


def _trials(table: pd.DataFrame) -> int:
    return len(table.filter(TRIAL).drop_duplicates())


def _candidates(table: pd.DataFrame, has_readers: bool) -> dict[str, Candidate]:
    candidates = {}
    for name in table:
        if name in ALIASES and name not in USUAL_FACTORS:
            continue
        levels = _levels(table[name])
        if len(levels) < 2 or (len(levels) > MOST_LEVELS and name not in USUAL_FACTORS):
            continue
        unit = _varies_between(table[table[name].astype(str).isin(levels)], name)
        if unit != "words" or not has_readers or name in USUAL_FACTORS:
            candidates[name] = (levels, unit)
    return candidates


def _levels(column: pd.Series) -> list[str]:
    """Return the column's sorted levels, without the missing-value codes of filler trials."""
    labels = column.dropna().astype(str).unique()
    return sorted(set(labels) - {*EMPTY, *NO_VALUE})


def _doubt(column: pd.Series) -> str:
    """Return a comment for the study file if some trials have no level of this factor.

    Raise an error if two levels look like different spellings of the same level.
    """
    if pair := twins(_levels(column)):
        raise GazeError(
            f"{column.name} is both {pair[0]!r} and {pair[1]!r}. "
            "Spell each level the same way in every row."
        )
    if column.isin(NO_VALUE).any():
        return "Trials with NA are left out. If it is a level, list it."
    return "Trials with none of these are left out." if column.isna().any() else ""


def _varies_between(table: pd.DataFrame, name: str) -> str:
    for unit, key in UNITS.items():
        if set(key) <= set(table) and table.groupby(key, observed=True)[name].nunique().max() == 1:
            return unit
    return "words"


def _with_what_repeats_words(
    words: pd.DataFrame, factors: list[str], candidates: list[str]
) -> list[str]:
    """Return the factors, plus the candidates that explain why a word has several rows.

    A table of word means lists each word once for each level of its factors.
    """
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


def _first_table(data: Data) -> tuple[Cells, dict[str, list[str]]]:
    """Return the table most likely to hold the data, and its columns for each standard name.

    Both are empty if there is no table, or if the table is a Data Viewer export.
    """
    reader = FileReader(data)
    request = reader.request
    files = table_files(map(Path, data.files))
    sheets = [sheet for file in files for sheet in sheets_of(file, request)]
    sheet = max(sheets, key=lambda one: request.header_rank(one.names), default=None)
    if sheet is None or any(map(is_data_viewers, sheet.names)):
        return Cells(pd.DataFrame(), ""), {}
    found = find_columns(str(sheet), sheet.names, reader.mapped)
    return reader.cells_of(sheet, sheet.path.name), found


def _long_form(cells: Cells) -> Long | None:
    """Return the long-format layout of the table, or None if the table is not in long format.

    A table is in long format if one column holds the names of at least two known measures, and
    another column has a name such as `value`.
    """
    table = cells.table
    values = next(filter(None, (find_column("", list(table), name) for name in VALUE_NAMES)), None)
    for name in table.columns[table.nunique() <= MOST_MEASURES]:
        labels = list(table[name].unique())
        if values and len(find_columns(cells.source, labels, {}).keys() & MEASURES) >= 2:
            return Long(names=name, values=values)
    return None


def _item(table: pd.DataFrame, found: dict[str, list[str]]) -> str | None:
    """Guess the item column, or return None unless exactly one column qualifies.

    A column qualifies if each value occurs once for each reader (and position), and readers share
    values.
    """
    key = [*found["participant"], *found.get("position", [])]
    used = [name for names in found.values() for name in names]
    items = [
        name
        for name in table.columns.difference(used)
        if not table.duplicated([*key, name]).any() and 2 * table[name].nunique() <= len(table)
    ]
    return items[0] if len(items) == 1 else None
