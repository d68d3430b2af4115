"""Fixation reports, interest-area reports and other tables -> typed columns under our names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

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
from analysis.io.files import read_table, recode, squash
from analysis.schema import BINARY, DURATIONS, MEASURES, NUMERIC_PREDICTORS

AREA_LIST = r"\d*|\[\s*(\d+(\s*,\s*\d+)*)?\s*\]"


@dataclass(frozen=True)
class Export:
    kind: Kind
    table: pd.DataFrame
    columns: dict[str, list[str]]
    names_in_file: list[str]
    notes: list[str]


def read_exports(
    files: Sequence[Path],
    mapped: Mapped,
    factors: Sequence[str] = (),
    encoding: str | None = None,
    keep_others: bool = False,
) -> Export:
    """Files of one kind as one table. With `keep_others`, the experimenter's own columns come along as text."""
    exports = [_read_export(path, mapped, factors, encoding, keep_others) for path in files]
    first = exports[0]
    for path, export in zip(files, exports, strict=True):
        if export.kind != first.kind:
            raise GazeError(
                f"{files[0]} holds {first.kind} and {path} holds {export.kind}. Give files of one kind; "
                "with fixation reports, give the interest-area reports as --areas."
            )
        if differing := sorted(export.columns.keys() ^ first.columns.keys()):
            raise GazeError(f"Only one of {files[0]} and {path} has a column for {differing[0]}.")
    tables = [export.table for export in exports]
    notes = [note for export in exports for note in export.notes]
    return Export(first.kind, _concat(tables), first.columns, first.names_in_file, notes)


def _read_export(
    path: Path, mapped: Mapped, factors: Sequence[str], encoding: str | None, keep_others: bool
) -> Export:
    named = [*KNOWN, *(name for theirs in mapped.values() for name in theirs)]
    squashed = {squash(name) for name in named}
    table = read_table(
        path, named, lambda name: squash(name) in squashed or not is_data_viewers(name), encoding
    )
    kind, columns = match_columns(path, list(table), mapped)
    cells = Cells(table, path)
    for name in sorted(columns.keys() & NUMERIC_PREDICTORS):
        if name not in mapped and not cells.holds_numbers(columns[name][0]):
            columns[free_name(name)] = columns.pop(name)
    typed = {ours: _typed(cells, ours, theirs, kind, factors) for ours, theirs in columns.items()}
    if keep_others:
        used = {name for theirs in columns.values() if len(theirs) == 1 for name in theirs}
        others = [name for name in table if name not in used and not is_data_viewers(name)]
        typed |= {
            free_name(name): cells.words(name)
            for name in others
            if squash(name) not in map(squash, used) and free_name(name) not in typed
        }
    if "duration" not in typed and kind == "fixations":
        typed["duration"] = typed["end"] - typed["start"] + 1
        cells.refuse(columns["end"][0], typed["duration"] < 1, "it is before the fixation's start")
    for name in typed.keys() & {"ffd", "tfd", "gaze", "duration"}:
        if 0 < typed[name].max() < 10:
            raise GazeError(f"{path}: its times ({name}) must be in milliseconds, not seconds.")
    read_as = table.attrs.get("encoding", "utf-8")
    is_guess = not encoding and not read_as.lower().startswith("utf")
    notes = [
        f"{path.name} was read as {read_as}. If its words look wrong, name its encoding."
    ] * is_guess
    typed["file"] = pd.Categorical([path.name]).repeat(len(table))
    return Export(kind, pd.DataFrame(typed), columns, list(table), notes)


def _typed(
    cells: Cells, ours: str, theirs: list[str], kind: Kind, factors: Sequence[str]
) -> pd.Series:
    column = theirs[0]
    if len(theirs) > 1 or ours in ("participant", "trial", "text", "item", "sentence"):
        return cells.joined(theirs, required=True)
    if ours in [*KEYS, *factors, "pos"]:
        return cells.levels(column)
    if ours in ("word", "label"):
        return _words(cells, column, is_needed=ours == "word", is_of_means=kind == "words")
    if ours == "areas":
        areas = cells.labels(column).cat.add_categories("").fillna("")
        areas = recode(areas, lambda cell: "" if cell.lower() in ("na", "nan") else cell)
        is_bad = recode(areas, lambda cell: not re.fullmatch(AREA_LIST, cell)).astype(bool)
        cells.refuse(column, is_bad, "it is not an area's number, or a list of them")
        return recode(areas, lambda cell: " ".join(dict.fromkeys(re.findall(r"\d+", cell))))
    if ours in ("position", "fixation"):
        return cells.numbers(column, least=0, whole=True, required=True).astype("int64")
    if ours in ("duration", "start", "end"):
        return cells.numbers(
            column, least=0 if ours == "duration" else -float("inf"), required=True
        )
    if ours in [*BINARY, "progressive"] and kind == "readings":
        return cells.yes_or_no(column)
    if (
        ours in [*MEASURES, "frequency", "length", "trial_fixations"]
        or ours.removesuffix("_sd") in DURATIONS
    ):
        return cells.numbers(column, least=0)
    # If most cells are numbers, a mistyped one is an error, and does not turn the column into text.
    return (
        cells.numbers(column)
        if ours in [*BOUNDS, "x", "y"] or cells.holds_numbers(column)
        else cells.levels(column)
    )


def _words(cells: Cells, column: str, is_needed: bool, is_of_means: bool) -> pd.Series:
    words = cells.words(column)
    is_blank = words == ""
    cells.refuse(column, is_blank & (is_needed and is_blank.all()), "the words are needed")
    is_last = words.index == words.index[-1]
    cells.refuse(
        column,
        is_blank & is_last & is_of_means,
        "the last row has no word; delete any row of totals",
    )
    swallowed = recode(
        words, lambda word: bool(re.search(r"[,;|].*\n.*[,;|]", word, re.DOTALL))
    ).astype(bool)
    cells.refuse(
        column, swallowed, "a quotation mark has joined several rows; save the file with tabs"
    )
    return words


def _concat(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """One below the other, with categories still categories, which keeps large inputs small."""
    if len(tables) > 1:
        for name in set.intersection(*(set(table.select_dtypes("category")) for table in tables)):
            empty = [pd.Categorical([], table[name].cat.categories.astype(str)) for table in tables]
            categories = union_categoricals(empty, sort_categories=True).categories
            tables = [
                table.assign(**{name: table[name].cat.set_categories(categories)})
                for table in tables
            ]
    return pd.concat(tables, ignore_index=True)
