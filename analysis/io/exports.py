"""Fixation reports, interest-area reports and other tables -> typed columns under our names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import pandas as pd
from pandas.api.types import union_categoricals

from analysis.errors import GazeError
from analysis.io.cells import Cells
from analysis.io.columns import (
    BOUNDS,
    KEYS,
    KNOWN,
    Kind,
    Mapped,
    free_name,
    is_data_viewers,
    match_columns,
)
from analysis.io.files import read_table
from analysis.io.strings import recode, squash
from analysis.log import Log
from analysis.schema import BINARY, DURATIONS, MEASURES, NUMERIC_PREDICTORS

AREA_LIST = r"\d*|\[\s*(\d+(\s*,\s*\d+)*)?\s*\]"
IDS = ["participant", "trial", "text", "item", "sentence"]
# Read to tidy the measures, and then dropped.
SCAFFOLDING = ["progressive", "trial_fixations"]
# Opens the name of a column that only comes along, so that no stage takes it for one of ours.
PASSENGER = "given:"

Others = Literal["none", "experimenter's", "all"]


@dataclass(frozen=True)
class Instructions:
    """How to read files: the user's `mapped` columns, the `factors`, and which `others` to keep.

    The experimenter's columns are kept as text. With `all`, each other column is a PASSENGER.
    """

    mapped: Mapped = field(default_factory=dict)
    factors: Sequence[str] = ()
    encoding: str | None = None
    others: Others = "none"


@dataclass(frozen=True)
class Export:
    """A `table` under our names, and the file's `columns` that each came from."""

    kind: Kind
    table: pd.DataFrame
    columns: dict[str, list[str]]
    names_in_file: list[str]


def read_files(files: Sequence[Path], instructions: Instructions, log: Log) -> Export:
    """Files of one kind as one table."""
    exports = [_read_file(path, instructions, log) for path in files]
    first = exports[0]
    for path, export in zip(files, exports, strict=True):
        if export.kind != first.kind:
            raise GazeError(
                f"{files[0]} holds {first.kind} and {path} holds {export.kind}. Give files of one "
                "kind; with fixation reports, give the interest-area reports as --areas."
            )
        differing = sorted(export.columns.keys() ^ first.columns.keys())
        if differing:
            raise GazeError(f"Only one of {files[0]} and {path} has a column for {differing[0]}.")
    return replace(first, table=_concat([export.table for export in exports]))


def with_own_names(table: pd.DataFrame) -> pd.DataFrame:
    """Each PASSENGER under its name in the file, or as `NAME_given` if we use that name."""
    names = {}
    for column in table.columns[table.columns.str.startswith(PASSENGER)]:
        name = column.removeprefix(PASSENGER)
        names[column] = f"{name}_given" if name in table else name
    return table.rename(columns=names)


def _read_file(path: Path, instructions: Instructions, log: Log) -> Export:
    table = _read_wanted(path, instructions)
    read_as = table.attrs.get("encoding", "utf-8")
    if not instructions.encoding and not read_as.lower().startswith("utf"):
        log.note(f"{path.name} was read as {read_as}. If its words look wrong, name its encoding.")

    kind, columns = match_columns(path, list(table), instructions.mapped)
    cells = Cells(table, path)
    for name in sorted(columns.keys() & NUMERIC_PREDICTORS):
        is_factor = name not in instructions.mapped and not cells.holds_numbers(columns[name][0])
        if is_factor:
            columns[free_name(name)] = columns.pop(name)

    typed = {
        ours: _typed(cells, ours, theirs, kind, instructions.factors)
        for ours, theirs in columns.items()
    }
    if instructions.others == "experimenter's":
        typed |= _experimenters_columns(cells, columns)
    if instructions.others == "all":
        typed |= _passengers(cells, columns)
    if kind == "fixations" and "duration" not in typed:
        typed["duration"] = typed["end"] - typed["start"] + 1
        cells.refuse(columns["end"][0], typed["duration"] < 1, "it is before the fixation's start")
    for name in ("ffd", "tfd", "gaze", "duration"):
        if name in typed and 0 < typed[name].max() < 10:
            raise GazeError(f"{path}: its times ({name}) must be in milliseconds, not seconds.")
    typed["file"] = pd.Categorical([path.name]).repeat(len(table))
    return Export(kind, pd.DataFrame(typed), columns, list(table))


def _read_wanted(path: Path, instructions: Instructions) -> pd.DataFrame:
    """Data Viewer writes hundreds of columns, and reading only those that we use is far faster."""
    named = [*KNOWN, *(name for theirs in instructions.mapped.values() for name in theirs)]
    squashed = {squash(name) for name in named}

    def is_wanted(name: str) -> bool:
        return instructions.others == "all" or squash(name) in squashed or not is_data_viewers(name)

    return read_table(path, named, is_wanted, instructions.encoding)


def _experimenters_columns(cells: Cells, columns: Mapped) -> dict[str, pd.Series]:
    used = {squash(theirs[0]) for theirs in columns.values() if len(theirs) == 1}
    others = [name for name in cells.table if squash(name) not in used]
    others = [name for name in others if not is_data_viewers(name)]
    return {free_name(name): cells.words(name) for name in others if free_name(name) not in columns}


def _passengers(cells: Cells, columns: Mapped) -> dict[str, pd.Series]:
    used = [theirs for ours, theirs in columns.items() if ours not in SCAFFOLDING]
    others = [name for name in cells.table if [name] not in used]
    return {f"{PASSENGER}{name}": cells.as_it_seems(name) for name in others}


def _typed(
    cells: Cells, ours: str, theirs: list[str], kind: Kind, factors: Sequence[str]
) -> pd.Series:
    column = theirs[0]
    if len(theirs) > 1 or ours in IDS:
        return cells.joined(theirs, required=True)
    if ours in [*KEYS, *factors, "pos"]:
        return cells.levels(column)
    if ours in ("word", "label"):
        return _words(cells, column, is_needed=ours == "word", is_of_means=kind == "words")
    if ours == "areas":
        return _areas(cells, column)
    if ours in ("position", "fixation"):
        return cells.numbers(column, least=0, whole=True, required=True).astype("int64")
    if ours == "duration":
        return cells.numbers(column, least=0, required=True)
    if ours in ("start", "end"):
        return cells.numbers(column, required=True)
    if ours in [*BINARY, "progressive"] and kind == "readings":
        return cells.yes_or_no(column)
    if ours in [*MEASURES, "frequency", "length", "trial_fixations"]:
        return cells.numbers(column, least=0)
    if ours.removesuffix("_sd") in DURATIONS:
        return cells.numbers(column, least=0)
    # If most cells are numbers, a mistyped one is an error, and does not turn the column into text.
    if ours in [*BOUNDS, "x", "y"] or cells.holds_numbers(column):
        return cells.numbers(column)
    return cells.levels(column)


def _areas(cells: Cells, column: str) -> pd.Series:
    """The numbers of the areas that each fixation lies in, with spaces between them."""
    areas = cells.labels(column).cat.add_categories("").fillna("")
    areas = recode(areas, lambda cell: "" if cell.lower() in ("na", "nan") else cell)
    is_bad = recode(areas, lambda cell: not re.fullmatch(AREA_LIST, cell)).astype(bool)
    cells.refuse(column, is_bad, "it is not an area's number, or a list of them")
    return recode(areas, lambda cell: " ".join(dict.fromkeys(re.findall(r"\d+", cell))))


def _words(cells: Cells, column: str, is_needed: bool, is_of_means: bool) -> pd.Series:
    words = cells.words(column)
    is_blank = words == ""
    if is_needed and is_blank.all():
        cells.refuse(column, is_blank, "the words are needed")
    if is_of_means:
        is_last = words.index == words.index[-1]
        reason = "the last row has no word; delete any row of totals"
        cells.refuse(column, is_blank & is_last, reason)
    spans_rows = recode(words, lambda word: bool(re.search(r"(?s)[,;|].*\n.*[,;|]", word)))
    reason = "a quotation mark has joined several rows; save the file with tabs"
    cells.refuse(column, spans_rows.astype(bool), reason)
    return words


def _concat(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """One below the other, with categories still categories, which keeps large inputs small."""
    if len(tables) > 1:
        for name in set.intersection(*(set(table.select_dtypes("category")) for table in tables)):
            empty = [pd.Categorical([], table[name].cat.categories.astype(str)) for table in tables]
            categories = union_categoricals(empty, sort_categories=True).categories
            for table in tables:
                table[name] = table[name].cat.set_categories(categories)
    return pd.concat(tables, ignore_index=True)
