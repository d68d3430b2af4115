"""Files as people save them -> their cells, as text. Each file and sheet is read or logged."""

import re
import unicodedata
from collections.abc import Callable, Collection
from pathlib import Path

import pandas as pd

from analysis.errors import GazeError
from analysis.io.folders import files_at, table_files
from analysis.io.formats import FORMATS
from analysis.io.formats.interface import Request, Sheet
from analysis.io.long_form import widened
from analysis.io.strings import recode, squash
from analysis.labels import listed
from analysis.log import Log

MOST_NAMES = 12

# How well a sheet's header suits the purpose; 0 if not at all.
Fitness = Callable[[Sheet], int]


def data_sheets(path: Path, request: Request, fitness: Fitness, log: Log) -> dict[str, Sheet]:
    """The fittest sheets of a file or folder, under the names by which a report calls them.

    A sheet that has most of their columns comes too, so that what it lacks is named.
    """
    files = table_files([path])
    sheets = {
        sheet.called(_name(file, path)): sheet
        for file in files
        for sheet in sheets_of(file, request)
    }
    if not sheets:
        raise GazeError(f"{path} is empty.")
    best = max(sheets.values(), key=lambda one: (fitness(one), request.header_rank(one.names)))
    chosen = {
        name: sheet
        for name, sheet in sheets.items()
        if fitness(sheet) == fitness(best) > 0 or _shares_columns(sheet, best)
    }
    others = {name: sheet for name, sheet in sheets.items() if name not in chosen}
    for sheet in others.values():
        _refuse_headless(sheet, best, request)

    used = {sheet.path for sheet in chosen.values()}
    unused = [file for file in files_at(path) if file not in used]
    likeliest_first = sorted(unused, key=lambda file: file not in files)
    log_unread([_name(file, path) for file in likeliest_first], len(used), "file", log)
    unused_sheets = [name for name, sheet in others.items() if sheet.path in used]
    log_unread(unused_sheets, len(chosen), "sheet", log)
    for name, sheet in chosen.items():
        if sheet.above:
            log.aside(f"Lines above the header were not read: {sheet.above} in {name}.")
    return chosen


def sheets_of(file: Path, request: Request) -> list[Sheet]:
    """The file's tables, whichever its format."""
    with file.open("rb") as opened:
        opening = opened.read(16)
    table_format = next(one for one in FORMATS if opening.startswith(one.signatures))
    sheets = table_format.sheets(file, request)
    return [widened(sheet, *request.long) for sheet in sheets] if request.long else sheets


def read_sheet(sheet: Sheet, wanted: Callable[[str], bool] = lambda _: True) -> pd.DataFrame:
    """The wanted columns as categories of trimmed text, by row number, without empty rows."""
    places = [place for place, name in enumerate(sheet.header) if name and wanted(name)]
    names = pd.Index([sheet.header[place] for place in places])
    if names.has_duplicates:
        raise GazeError(f"{sheet} has two columns called {names[names.duplicated()][0]!r}.")
    table = sheet.read(places).set_axis(names, axis="columns")
    for name in table:
        table[name] = recode(table[name], _trimmed)
    table = table[(table != "").any(axis="columns")]
    if table.empty:
        raise GazeError(f"{sheet} has no rows of data.")
    return table


def only_sheet(path: Path, request: Request, log: Log) -> Sheet:
    """A file's one table: that whose header has the most known names."""
    sheets = data_sheets(path, request, lambda sheet: request.header_rank(sheet.names)[0], log)
    first, *others = sheets.values()
    if others:
        raise GazeError(f"Both {first} and {others[0]} hold data. Save each as a file of its own.")
    return first


def read_table(
    path: Path, known: Collection[str], log: Log, encoding: str | None = None
) -> pd.DataFrame:
    """The cells of a file's one table."""
    table = read_sheet(only_sheet(path, Request(known, encoding), log))
    note_encoding(path.name, table.attrs.get("encoding"), encoding, log)
    return table


def note_encoding(name: str, read_as: str | None, given: str | None, log: Log) -> None:
    """Say which encoding was guessed, unless it is Unicode."""
    if read_as and not given and not read_as.lower().startswith("utf"):
        log.aside(f"{name} was read as {read_as}. If its words look wrong, name its encoding.")


def _name(file: Path, given: Path) -> str:
    """What says nothing of this machine: the file's place in the folder that was given."""
    return file.name if file == given else file.relative_to(given).as_posix()


def _shares_columns(sheet: Sheet, data: Sheet) -> bool:
    columns = set(map(squash, data.names))
    return 3 * len(columns & set(map(squash, sheet.names))) > 2 * len(columns)


def _refuse_headless(sheet: Sheet, data: Sheet, request: Request) -> None:
    """Rows that go on from another sheet are as wide as it is, and open with numbers."""
    known, width = request.header_rank(sheet.names)
    has_numbers = any(re.fullmatch(r"[\d.,]*\d", name) for name in sheet.names)
    if known < 2 and has_numbers and 3 * width > 2 * len(data.names):
        raise GazeError(
            f"{sheet} looks like data without a header. Give it the header of {data}, "
            "or move it away."
        )


def log_unread(names: list[str], read: int, unit: str, log: Log) -> None:
    """Name the files or sheets that were passed over, beside the number that were `read`."""
    if not names:
        return
    shown = names[:MOST_NAMES]
    if len(names) > MOST_NAMES:
        shown.append(f"{len(names) - MOST_NAMES:,} more")
    reason = f"no table with the data's columns was found in {listed(shown)}"
    log.exclude(len(names), of=len(names) + read, unit=unit, reason=reason)


def _trimmed(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip().strip("\0"))
