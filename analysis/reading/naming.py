"""Read the user's files, and give their columns our names and types."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from analysis.core.errors import GazeError, listed
from analysis.core.frames import squash
from analysis.core.log import Log
from analysis.core.schema import MEASURES, NUMERIC_PREDICTORS
from analysis.reading.cells import Cells
from analysis.reading.columns import (
    ALIASES,
    BOUNDS,
    HELPING,
    KEYS,
    KNOWN,
    OF_FIXATIONS,
    OF_MEANS,
    OF_OTHER_KINDS,
    Kind,
    Mapped,
    find_column,
    find_columns,
    free_name,
    is_data_viewers,
    match_columns,
    rival_columns,
)
from analysis.reading.files import data_sheets, note_encoding, only_sheet, read_sheet, table_files
from analysis.reading.formats import Request, Sheet
from analysis.reading.ids import (
    check_readers_of_groups,
    plain_id,
    refuse_sessions_as_readers,
    refuse_twins,
    spelt_as,
)
from analysis.reading.layouts import FILE, ROW, file_names, with_file_names, with_row_numbers
from analysis.reading.options import Source, factors_made
from analysis.reading.values import (
    durations_between,
    refuse_missing_codes,
    refuse_other_events,
    refuse_other_units,
    typed_column,
)

FILES_TO_COMPARE = 20  # Among this many readers, some have read the same text.
USUAL_ANSWERS = ["accuracy", "acc", "correct", "is_correct"]


@dataclass(frozen=True)
class Wanted:
    """The variables that the caller needs, in addition to the columns that we recognise.

    Attributes
    ----------
    factors : each factor, with its levels if the study lists them.
    outcomes : the user's own measures.
    regions : the columns that mark regions, or whose levels are analysed separately.
    ids : further columns that group the rows, such as the units of random effects.
    needed : any further columns, such as covariates.
    others : which of the remaining columns to keep. The experimenter's columns are those that Data
        Viewer did not compute, and they stay text.
    """

    factors: Mapping[str, list[str]] = field(default_factory=dict)
    outcomes: Sequence[str] = ()
    regions: Sequence[str] = ()
    ids: Sequence[str] = ()
    needed: Sequence[str] = ()
    others: Literal["none", "experimenter's", "all"] = "none"

    @property
    def columns(self) -> list[str]:
        return [*self.factors, *self.outcomes, *self.regions, *self.ids, *self.needed]


@dataclass(frozen=True)
class Rows:
    """One table of the data, as three frames whose rows match by their index.

    A stage that leaves rows out changes only `table`.

    Attributes
    ----------
    table : our variables, under our names, with the `file` that each row comes from.
    given : the columns that a setting such as `keep` refers to, with the values of the file.
    others : the remaining columns that the caller wants. No stage looks at them.
    header : the names of all columns in the file.
    """

    table: pd.DataFrame
    given: pd.DataFrame = field(default_factory=pd.DataFrame)
    others: pd.DataFrame = field(default_factory=pd.DataFrame)
    kind: Kind = "readings"
    header: Sequence[str] = ()

    @property
    def ids(self) -> list[str]:
        """The columns that can say which reader, trial or word a row is about."""
        return list(self.table.filter([*KEYS, "position", "word"]))

    def as_given(self, name: str) -> pd.Series:
        """A column of `given`, for the rows that `table` still has."""
        return self.given[name].loc[self.table.index]

    def with_table(self, table: pd.DataFrame) -> "Rows":
        return replace(self, table=table)


@dataclass(frozen=True)
class FileReader:
    """Reads files with the settings of a `source`, and the variables that are `wanted`."""

    source: Source
    wanted: Wanted = field(default_factory=Wanted)
    log: Log = field(default_factory=Log)

    @property
    def mapped(self) -> Mapped:
        """The file's columns for each variable that the user has named."""
        ours = [*ALIASES, *factors_made(self.source.recode)]
        own = {name: [name] for name in self.wanted.columns if name not in ours}
        columns = self.source.columns
        return own | {name: columns[name] for name in columns if name != "word_number"}

    @property
    def factors(self) -> dict[str, list[str]]:
        """The factors that the files must have, because `recode` does not make them."""
        made = factors_made(self.source.recode)
        return {name: levels for name, levels in self.wanted.factors.items() if name not in made}

    @property
    def given(self) -> dict[str, list[str]]:
        """Each column of `Rows.given`, with the names that it may have in a file."""
        given = {name: [name] for name in self.source.columns_named}
        if self.source.accuracy:
            given[self.source.accuracy] = [self.source.accuracy]
        elif self.wanted.others != "experimenter's":
            given["accuracy"] = USUAL_ANSWERS
        return given

    @property
    def request(self) -> Request:
        """What a format needs to know."""
        named = [name for names in [*self.mapped.values(), *self.given.values()] for name in names]
        long = (self.source.long.names, self.source.long.values) if self.source.long else None
        return Request([*KNOWN, *named], self.source.encoding, long)

    def read_files(self, names: Sequence[str], data: Rows | None = None) -> dict[str, Rows]:
        """Read files and folders of one kind.

        Returns one table for each role that their sheets have: always the `data`, and for some
        recording the `areas` and the `trials`. Give the `data` if these files only accompany it.
        """
        paths = [Path(name).expanduser() for name in names]
        table_files(paths)  # This refuses too much input before any is read.
        by_role: dict[str, list[tuple[str, Sheet]]] = {}
        for path in paths:
            for name, sheet in data_sheets(path, self.request, self.fitness, self.log).items():
                by_role.setdefault(sheet.role, []).append((name, sheet))
        if data:
            return {
                role: self._read_together(self._of_readers(by_role[role], data)) for role in by_role
            }
        return {role: self._read_together(self._with_ids(by_role[role])) for role in by_role}

    def read_side_tables(self, paths: Sequence[Path], data: Rows | None = None) -> dict[str, Rows]:
        """Read tables of no fixed kind, such as the ages of the readers, and return them by name.

        Files that have the same columns are parts of one table.
        """
        by_header: dict[frozenset[str], list[tuple[str, Sheet]]] = {}
        for path in paths:
            sheet = only_sheet(path, replace(self.request, long=None), self.log)
            by_header.setdefault(frozenset(sheet.names), []).append((path.name, sheet))
        tables = {}
        for named in by_header.values():
            named = self._of_readers(named, data) if data else named
            columns = self._side_columns(named[0][1])
            rows = _stacked([self._read(sheet, name, "readings", columns) for name, sheet in named])
            self._refuse_missing_codes(rows.table, columns)
            name = named[0][0] + (f" (with {len(named) - 1} more like it)" if named[1:] else "")
            if name in tables:
                raise GazeError(f"Two side tables are called {name}. Rename one, or merge them.")
            tables[name] = rows
        return tables

    def kind_of(self, sheet: Sheet) -> Kind | None:
        """The kind of table for which the sheet has the columns, if there is one."""
        try:
            kind, columns = match_columns(str(sheet), sheet.names, self.mapped)
        except GazeError:
            return None
        has_words = {"position", "word"} <= columns.keys()
        has_values = not columns.keys().isdisjoint([*MEASURES, *self.wanted.outcomes])
        if kind == "fixations" or has_words or (kind == "readings" and has_values):
            return kind
        return None

    def fitness(self, sheet: Sheet) -> int:
        """How likely the sheet is to be the data. Single readers' rows beat a list of words."""
        return {None: 0, "words": 1, "readings": 2, "fixations": 2}[self.kind_of(sheet)]

    def cells_of(self, sheet: Sheet, name: str) -> Cells:
        """Read the columns that we may use. Data Viewer writes hundreds of others."""
        known = {squash(name) for name in self.request.known}

        def is_wanted(column: str) -> bool:
            is_known = squash(column) in known
            return is_known or self.wanted.others == "all" or not is_data_viewers(column)

        cells = Cells(read_sheet(sheet, is_wanted), str(sheet))
        note_encoding(name, cells.table.attrs.get("encoding"), self.source.encoding, self.log)
        for given, codes in self.source.missing.items():
            if codes and (column := cells.find(given)):
                cells.empty(column, codes)
                self.log.note(f"In {given}, {' or '.join(codes)} was taken to mean no value.")
        return cells

    def _with_ids(self, named: list[tuple[str, Sheet]]) -> list[tuple[str, Sheet]]:
        """Add the ids that come from the names of the files, or from the numbers of the rows."""
        sheets = [sheet for _, sheet in named]
        asked = {name for names in self.mapped.values() for name in names} - set(sheets[0].names)
        if ROW in asked:
            sheets = list(map(with_row_numbers, sheets))
        if FILE in asked:
            sheets = with_file_names(sheets, FILE)
        elif self._is_file_per_reader(named):
            sheets = with_file_names(sheets, "participant")
            self.log.aside(
                f"No column names the reader, so each of the {len(sheets):,} files or sheets was "
                f"taken to be one reader: {listed(file_names(sheets))}."
            )
        return [(name, sheet) for (name, _), sheet in zip(named, sheets, strict=True)]

    def _of_readers(self, named: list[tuple[str, Sheet]], data: Rows) -> list[tuple[str, Sheet]]:
        """Add the reader to sheets without such a column, if they are named after the readers."""
        names, sheets = zip(*named, strict=True)
        if "participant" not in data.table or "participant" in self._side_columns(sheets[0]):
            return named
        readers = set(map(plain_id, data.table["participant"].unique()))
        if readers != set(map(plain_id, file_names(sheets))):
            return named
        column = FILE if self.mapped.get("participant") == [FILE] else "participant"
        return list(zip(names, with_file_names(sheets, column), strict=True))

    def _is_file_per_reader(self, named: list[tuple[str, Sheet]]) -> bool:
        """Whether there are several sheets without a column for the reader, and not of means."""
        first = named[0][1]
        found = find_columns(str(first), first.names, self.mapped)
        if len(named) == 1 or "participant" in [*found, *self.mapped]:
            return False
        if self.kind_of(first) != "words":
            return not found.keys().isdisjoint(
                [*MEASURES, *self.wanted.outcomes, "duration", "end"]
            )
        if not found.keys().isdisjoint(OF_MEANS):
            return False
        # Word means list a word once for each condition, and have decimals.
        words = replace(self, log=Log())._read_together(named[:FILES_TO_COMPARE]).table
        values = words.filter([*MEASURES, *self.wanted.outcomes])
        places = words.filter([*KEYS, *self.wanted.factors, "sentence", "position"])
        is_whole = not values.empty and not (values % 1 > 0).any(axis=None)
        return is_whole and places.duplicated().any()

    def _read_together(self, sheets: list[tuple[str, Sheet]]) -> Rows:
        first = sheets[0][1]
        kind, columns = self._columns(first)
        parts = []
        for name, sheet in sheets:
            its_kind, its_columns = self._columns(sheet)
            if its_kind != kind:
                raise GazeError(
                    f"{first} holds {kind} and {sheet} holds {its_kind}. Give files of one kind; "
                    "with fixation reports, give the interest-area reports as --areas."
                )
            parts.append(self._read(sheet, name, kind, its_columns))
            if differing := sorted(set(parts[-1].table) ^ set(parts[0].table)):
                raise GazeError(
                    f"Only one of {first} and {sheet} has a column for {differing[0]}. "
                    "If they are parts of one table, give them the same columns. Otherwise give "
                    "one as the data, in a file of its own, and add any others with --join."
                )
        rows = _stacked(parts)
        self._refuse_unclear_ids(rows, columns)
        self._refuse_missing_codes(rows.table, columns)
        return rows

    def _columns(self, sheet: Sheet) -> tuple[Kind, dict[str, list[str]]]:
        if sheet.role == "trials":
            return "readings", self._side_columns(sheet)
        return match_columns(str(sheet), sheet.names, self.mapped)

    def _side_columns(self, sheet: Sheet) -> dict[str, list[str]]:
        """A side table may name an id as the data does, or in one of the usual ways."""
        mapped = {
            ours: theirs
            for ours, theirs in self.mapped.items()
            if all(find_column(str(sheet), sheet.names, name) for name in theirs)
        }
        if "areas" in mapped:
            mapped.setdefault("position", mapped["areas"])
        mapped = {ours: theirs for ours, theirs in mapped.items() if ours not in OF_FIXATIONS}
        found = find_columns(str(sheet), sheet.names, mapped)
        return {ours: theirs for ours, theirs in found.items() if ours not in OF_FIXATIONS}

    def _read(self, sheet: Sheet, name: str, kind: Kind, columns: Mapped) -> Rows:
        cells = self.cells_of(sheet, name)
        given = self._given_columns(cells, columns)
        if kind == "fixations":
            refuse_other_events(cells)
        columns = self._checked_against_values(cells, kind, columns)
        table = self._typed(cells, kind, columns)
        table["file"] = pd.Categorical([str(sheet)]).repeat(len(table))
        return Rows(table, given, self._other_columns(cells, columns), kind, sheet.names)

    def _checked_against_values(self, cells: Cells, kind: Kind, columns: Mapped) -> Mapped:
        """Correct the cases in which a familiar name does not mean what it usually does."""
        columns = dict(columns)
        # `measures` writes an empty column for the words of data that has none.
        if (
            "text" in columns
            and columns.get("word") == ["word"]
            and (cells.table["word"] == "").all()
        ):
            cells.table = cells.table.drop(columns=columns.pop("word"))
        if kind != "fixations":  # A covariate may then be called x, for example.
            for name in sorted(OF_OTHER_KINDS[kind].keys() & self.wanted.columns):
                if column := cells.find(name):
                    columns[name] = [column]
        for name in sorted(columns.keys() & [*NUMERIC_PREDICTORS, *BOUNDS]):
            is_factor = name not in self.mapped and not cells.holds_numbers(columns[name][0])
            if is_factor:
                columns[free_name(name)] = columns.pop(name)
        return columns

    def _typed(self, cells: Cells, kind: Kind, columns: Mapped) -> pd.DataFrame:
        factors = self.factors
        typed = {}
        for ours, theirs in columns.items():
            if ours in factors:
                typed[ours] = spelt_as(cells.joined(theirs), factors[ours])
            elif ours in self.wanted.ids and ours not in ALIASES:
                typed[ours] = cells.joined(theirs, is_id=True)
            elif ours in self.wanted.outcomes:
                typed[ours] = cells.scores(theirs[0])
            else:
                typed[ours] = typed_column(cells, ours, theirs, kind)
        if kind == "fixations" and "duration" not in typed:
            is_backwards = typed["end"] < typed["start"]
            cells.refuse(columns["end"][0], is_backwards, "it is before the fixation's start")
            typed["duration"] = durations_between(pd.DataFrame(typed), self.log)
        refuse_other_units(typed, cells.source)

        table = pd.DataFrame(typed, cells.table.index)
        if self.source.surprisal_unit == "nats":
            in_nats = table.filter(regex="^(surprisal|entropy)").select_dtypes("number")
            table = table.assign(**in_nats / np.log(2))
        return table

    def _given_columns(self, cells: Cells, columns: Mapped) -> pd.DataFrame:
        given = {name: cells.levels(name) for name in self._rivals(list(cells.table), columns)}
        for name, spellings in self.given.items():
            rule = self.source.keep.get(name)
            if column := next(filter(None, map(cells.find, spellings)), None):
                is_number = rule and not rule.values
                given[name] = cells.numbers(column) if is_number else cells.labels(column)
        return pd.DataFrame(given, cells.table.index)

    def _other_columns(self, cells: Cells, columns: Mapped) -> pd.DataFrame:
        others = {}
        if self.wanted.others == "all":
            used = [theirs for ours, theirs in columns.items() if ours not in HELPING]
            others = {name: cells.as_it_seems(name) for name in cells.table if [name] not in used}
        if self.wanted.others == "experimenter's":
            taken = {squash(theirs[0]) for theirs in columns.values() if len(theirs) == 1}
            for name in cells.table:
                is_free = squash(name) not in taken and free_name(name) not in columns
                if is_free and not is_data_viewers(name):
                    others[free_name(name)] = cells.words(name)
        return pd.DataFrame(others, cells.table.index)

    def _rivals(self, names: Sequence[str], columns: Mapped) -> list[str]:
        """The other columns that might name the reader, if the user has not chosen one."""
        if "participant" not in columns or "participant" in self.mapped:
            return []
        return rival_columns(names, "participant", columns["participant"][0])

    def _refuse_unclear_ids(self, rows: Rows, columns: Mapped) -> None:
        """Refuse labels that leave it open how many readers, items or levels there are."""
        table = rows.table
        for name in table.filter(["participant", "item" if "item" in table else "text"]):
            refuse_twins(table[name], "give them more different names", plain_id)
        for name, levels in self.factors.items():
            if name in table and not levels:
                refuse_twins(table[name], "list the factor's levels in a study file")
        if rivals := self._rivals(list(rows.given), columns):
            taken = columns["participant"][0]
            refuse_sessions_as_readers(table["participant"], taken, rows.given[rivals])
        if "participant" in columns and "participant" not in self.mapped:
            check_readers_of_groups(table, list(self.factors), columns["participant"][0], self.log)

    def _refuse_missing_codes(self, table: pd.DataFrame, columns: Mapped) -> None:
        """Check the measures and covariates, except those that are declared to have no codes."""
        has_none = [squash(name) for name, codes in self.source.missing.items() if not codes]
        variables = ["duration", *MEASURES, *NUMERIC_PREDICTORS]
        variables += [*self.wanted.outcomes, *self.wanted.needed]
        for name in table.filter(variables).select_dtypes("float"):
            if name in columns and squash(columns[name][0]) not in has_none:
                refuse_missing_codes(table[name], columns[name][0])


def _stacked(parts: list[Rows]) -> Rows:
    return replace(
        parts[0],
        table=_concat([part.table for part in parts]),
        given=_concat([part.given for part in parts]),
        others=_concat([part.others for part in parts]),
    )


def _concat(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """One below the other, with categories still categories, which keeps large inputs small."""
    if len(tables) > 1:
        for name in set.intersection(*(set(table.select_dtypes("category")) for table in tables)):
            empty = [pd.Categorical([], table[name].cat.categories.astype(str)) for table in tables]
            categories = union_categoricals(empty, sort_categories=True).categories
            for table in tables:
                table[name] = table[name].cat.set_categories(categories)
    return pd.concat(tables, ignore_index=True)
