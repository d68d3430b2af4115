"""Fixation reports, interest-area reports and other tables -> typed columns under our names."""

import re
from collections.abc import Mapping, Sequence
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
    OF_FIXATIONS,
    Kind,
    Mapped,
    find_column,
    find_columns,
    free_name,
    is_data_viewers,
    match_columns,
    rival_columns,
)
from analysis.io.files import data_sheets, note_encoding, only_sheet, read_sheet
from analysis.io.folders import table_files
from analysis.io.formats.interface import Request, Sheet
from analysis.io.identities import refuse_sessions_as_readers, refuse_twins, spelt_as
from analysis.io.strings import recode, squash
from analysis.io.times import durations_between, refuse_other_units
from analysis.log import Log
from analysis.schema import BINARY, DURATIONS, MEASURES, NUMERIC_PREDICTORS

AREA_LIST = r"\d*|\[\s*(\d+(\s*,\s*\d+)*)?\s*\]"
# Read to tidy the measures, and then dropped.
SCAFFOLDING = ["progressive", "trial_fixations"]
# Opens the name of a column that only comes along, so that no stage takes it for one of ours.
PASSENGER = "given:"
# Opens the name of a column that is read a second time, as it stands, for one step to use up.
COPY = "copy:"
# Opens the name of another column that might be the reader's, until that is settled.
RIVAL = "rival:"
MOST_KINDS_OF_EVENT = 20

Others = Literal["none", "experimenter's", "all"]


@dataclass(frozen=True)
class Copy:
    """The first of these `columns` that a file has, as labels or as numbers."""

    columns: Sequence[str]
    is_number: bool = False


@dataclass(frozen=True)
class Instructions:
    """How to read files: the user's `mapped` columns, each factor's levels, and the `others`.

    The experimenter's columns are kept as text. With `all`, each other column is a PASSENGER.
    `missing` has codes for no value, and `long` the columns of names and values in long form.
    """

    mapped: Mapped = field(default_factory=dict)
    factors: Mapping[str, list[str]] = field(default_factory=dict)
    encoding: str | None = None
    others: Others = "none"
    outcomes: Sequence[str] = ()
    needed: Sequence[str] = ()
    copies: Mapping[str, Copy] = field(default_factory=dict)
    missing: Mapping[str, list[str]] = field(default_factory=dict)
    long: tuple[str, str] | None = None

    @property
    def request(self) -> Request:
        mapped = [name for theirs in self.mapped.values() for name in theirs]
        copied = [name for copy in self.copies.values() for name in copy.columns]
        return Request([*KNOWN, *mapped, *copied], self.encoding, self.long)

    def kind_of(self, sheet: Sheet) -> Kind | None:
        """The kind of table for which the sheet has the columns, if any."""
        try:
            kind, columns = match_columns(str(sheet), sheet.names, self.mapped)
        except GazeError:
            return None
        has_words = {"position", "word"} <= columns.keys()
        has_values = not columns.keys().isdisjoint([*MEASURES, *self.outcomes])
        if kind == "fixations" or has_words or (kind == "readings" and has_values):
            return kind
        return None

    def fitness(self, sheet: Sheet) -> int:
        """Beside readers' own rows, a list of words is not the data."""
        return {None: 0, "words": 1, "readings": 2, "fixations": 2}[self.kind_of(sheet)]


@dataclass(frozen=True)
class Export:
    """A `table` under our names, and the file's `columns` that each came from."""

    kind: Kind
    table: pd.DataFrame
    columns: dict[str, list[str]]
    names_in_file: list[str]


def read_files(paths: Sequence[Path], instructions: Instructions, log: Log) -> Export:
    """Files and folders of one kind as one table, with the `file` that each row is from."""
    table_files(paths)
    sheets: list[Sheet] = []
    exports = []
    for path in paths:
        found = data_sheets(path, instructions.request, instructions.fitness, log)
        sheets += found.values()
        for name, sheet in found.items():
            kind, columns = match_columns(str(sheet), sheet.names, instructions.mapped)
            exports.append(_read_sheet(sheet, name, kind, columns, instructions, log))

    first = exports[0]
    for sheet, export in zip(sheets, exports, strict=True):
        if export.kind != first.kind:
            raise GazeError(
                f"{sheets[0]} holds {first.kind} and {sheet} holds {export.kind}. Give files of "
                "one kind; with fixation reports, give the interest-area reports as --areas."
            )
        if differing := sorted(export.columns.keys() ^ first.columns.keys()):
            raise GazeError(
                f"Only one of {sheets[0]} and {sheet} has a column for {differing[0]}. "
                "Give them the same columns."
            )
    table = _concat([export.table for export in exports])
    return replace(first, table=_with_clear_ids(table, first.columns, instructions))


def read_side_table(path: Path, instructions: Instructions, log: Log) -> Export:
    """A table of no fixed kind. It may name an id as the data does, or in a usual way."""
    sheet = only_sheet(path, replace(instructions.request, long=None), log)
    mapped = {
        ours: theirs
        for ours, theirs in instructions.mapped.items()
        if all(find_column(str(sheet), sheet.names, name) for name in theirs)
    }
    if "areas" in mapped:
        mapped.setdefault("position", mapped["areas"])
    mapped = {ours: theirs for ours, theirs in mapped.items() if ours not in OF_FIXATIONS}
    found = find_columns(str(sheet), sheet.names, mapped)
    columns = {ours: theirs for ours, theirs in found.items() if ours not in OF_FIXATIONS}
    export = _read_sheet(sheet, path.name, "readings", columns, instructions, log)
    return replace(export, table=export.table.loc[:, ~export.table.columns.str.startswith(RIVAL)])


def is_passenger(column: str) -> bool:
    return column.startswith(PASSENGER)


def is_copy(column: str) -> bool:
    return column.startswith(COPY)


def with_own_names(table: pd.DataFrame) -> pd.DataFrame:
    """Each PASSENGER under its name in the file, or as `NAME_given` if we use that name."""
    names = {}
    for column in table.columns[table.columns.str.startswith(PASSENGER)]:
        name = column.removeprefix(PASSENGER)
        names[column] = f"{name}_given" if name in table else name
    return table.rename(columns=names)


def _read_sheet(
    sheet: Sheet,
    name: str,
    kind: Kind,
    columns: dict[str, list[str]],
    instructions: Instructions,
    log: Log,
) -> Export:
    cells = Cells(_read_wanted(sheet, instructions), str(sheet))
    note_encoding(name, cells.table.attrs.get("encoding"), instructions.encoding, log)
    for given, codes in instructions.missing.items():
        if column := find_column(cells.source, list(cells.table), given):
            cells.empty(column, codes)
            log.note(f"In {given}, {' or '.join(codes)} was taken to mean no value.")
    copies = _copies(cells, instructions.copies)
    if kind == "fixations":
        _refuse_other_events(cells)
    else:  # Here a covariate may have a name, such as x, that is ours among fixations.
        for needed in OF_FIXATIONS.keys() & instructions.needed:
            if column := find_column(cells.source, list(cells.table), needed):
                columns[needed] = [column]
    for ours in sorted(columns.keys() & NUMERIC_PREDICTORS):
        is_factor = ours not in instructions.mapped and not cells.holds_numbers(columns[ours][0])
        if is_factor:
            columns[free_name(ours)] = columns.pop(ours)

    typed = {
        ours: _typed(cells, ours, theirs, kind, instructions) for ours, theirs in columns.items()
    }
    typed |= copies
    if "participant" in columns and "participant" not in instructions.mapped:
        for rival in rival_columns(sheet.names, "participant", columns["participant"][0]):
            typed[f"{RIVAL}{rival}"] = cells.levels(rival)
    if instructions.others == "experimenter's":
        typed |= _experimenters_columns(cells, columns)
    if instructions.others == "all":
        typed |= _passengers(cells, columns)
    if kind == "fixations" and "duration" not in typed:
        is_backwards = typed["end"] < typed["start"]
        cells.refuse(columns["end"][0], is_backwards, "it is before the fixation's start")
        typed["duration"] = durations_between(pd.DataFrame(typed), log)
    refuse_other_units(typed, cells.source)
    typed["file"] = pd.Categorical([str(sheet)]).repeat(len(cells.table))
    return Export(kind, pd.DataFrame(typed), columns, sheet.names)


def _read_wanted(sheet: Sheet, instructions: Instructions) -> pd.DataFrame:
    """Data Viewer writes hundreds of columns, and reading only those that we use is far faster."""
    known = {squash(name) for name in instructions.request.known}

    def is_wanted(name: str) -> bool:
        return instructions.others == "all" or squash(name) in known or not is_data_viewers(name)

    return read_sheet(sheet, is_wanted)


def _copies(cells: Cells, copies: Mapping[str, Copy]) -> dict[str, pd.Series]:
    found = {}
    for name, copy in copies.items():
        spellings = (find_column(cells.source, list(cells.table), one) for one in copy.columns)
        if column := next(filter(None, spellings), None):
            found[name] = cells.numbers(column) if copy.is_number else cells.labels(column)
    return found


def _refuse_other_events(cells: Cells) -> None:
    """A table of events has a column that says which rows are fixations."""
    for name in cells.table:
        labels = cells.table[name].cat.categories
        if len(labels) <= MOST_KINDS_OF_EVENT and "fixation" in labels.str.lower():
            is_other = cells.table[name].str.lower().isin(["saccade", "blink"])
            cells.refuse(name, is_other, "keep only the rows of fixations")


def _with_clear_ids(
    table: pd.DataFrame, columns: Mapped, instructions: Instructions
) -> pd.DataFrame:
    """Refuse labels that leave it open how many readers, items or levels there are."""
    for name in table.filter(["participant", "item" if "item" in table else "text"]):
        refuse_twins(table[name], "give them more different names")
    for name in table.filter(instructions.factors):
        if not instructions.factors[name]:
            refuse_twins(table[name], "list the factor's levels in a study file")
    rivals = table.filter(regex=f"^{RIVAL}")
    if len(rivals.columns):
        named = rivals.rename(columns=lambda name: name.removeprefix(RIVAL))
        refuse_sessions_as_readers(table["participant"], columns["participant"][0], named)
    return table.drop(columns=list(rivals))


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
    cells: Cells, ours: str, theirs: list[str], kind: Kind, instructions: Instructions
) -> pd.Series:
    column = theirs[0]
    if ours in instructions.factors:
        return spelt_as(cells.joined(theirs), instructions.factors[ours])
    if ours in instructions.outcomes:
        return cells.scores(column)
    if len(theirs) > 1 or ours in [*KEYS, "sentence"]:
        # Practice trials may lack the others, which a study checks once it has left those out.
        return cells.joined(theirs, required=ours == "participant")
    if ours in ("pos", "eye"):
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
    if ours in [*MEASURES, "length", "trial_fixations"]:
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
