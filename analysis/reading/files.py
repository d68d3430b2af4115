"""Find and read the tables in the user's files and folders, and log what was not read."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import pandas as pd

from analysis.core.errors import GazeError, listed
from analysis.core.frames import squash
from analysis.core.log import Log
from analysis.reading.cells import recode
from analysis.reading.columns import KNOWN
from analysis.reading.formats import (
    ROWS_ABOVE_HEADER,
    Request,
    Sheet,
    format_of,
    table_suffixes,
)
from analysis.reading.layouts import in_usual_layout

LARGEST_INPUT = 2 * 10**9
# Every report page has this tag, so that reports are not mistaken for input.
OUR_MARK = '<meta name="generator" content="gaze-analysis">'

MOST_NAMES = 12

# A function that scores how well a sheet's header suits the purpose. 0 means not at all.
Fitness = Callable[[Sheet], int]


def table_files(paths: Iterable[Path]) -> list[Path]:
    """Return the given files, and the files in the given folders that may be tables.

    If their total size is above the limit, an error is raised before any table is read.
    """
    files = [file for path in paths for file in _tables_at(path)]
    seen = set()
    for file in files:
        if file.resolve() in seen:
            raise GazeError(f"{file} is given twice. List it only once.")
        seen.add(file.resolve())
    size = sum(file.stat().st_size for file in files)
    if size > LARGEST_INPUT:
        raise GazeError(
            f"The input is {size / 1e9:.1f} GB, and the limit is {LARGEST_INPUT / 1e9:g} GB. "
            "Export fewer columns."
        )
    return files


def files_at(path: Path) -> list[Path]:
    """Return a list of the file itself, or of all files in the folder and its subfolders.

    Hidden files, Office lock files and this package's report folders are skipped.
    """
    if not path.is_dir():
        return [path]
    entries = [entry for entry in sorted(path.iterdir()) if not entry.name.startswith((".", "~$"))]
    entries = [entry for entry in entries if not is_our_page(entry / "index.html")]
    return [file for entry in entries for file in files_at(entry)]


def is_our_page(path: Path) -> bool:
    """Return whether the path is a report page that this package wrote."""
    return path.is_file() and OUR_MARK.encode() in _opening(path)


def data_sheets(path: Path, request: Request, fitness: Fitness, log: Log) -> dict[str, Sheet]:
    """Return the sheets of a file or folder that score best on `fitness`, by name.

    A sheet that has most of the best sheet's columns is included too, so that a later error can
    name the columns that it lacks. A recording's sheets of interest areas and of trials are also
    included.
    """
    files = table_files([path])
    found = [sheet for file in files for sheet in sheets_of(file, request)]
    sheets = {one.called(_name(one.path, path)): one for one in found if one.role == "data"}
    if not any(sheet.names for sheet in sheets.values()):
        raise GazeError(f"{path} is empty or has no table. Give a file with a header and rows.")
    best = max(sheets.values(), key=lambda one: (fitness(one), request.header_rank(one.names)))
    if not request.header_rank(best.names)[0] and _has_numbers(best.names):
        raise GazeError(f"{best} has no header. Add a first row with the names of the columns.")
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
        if sheet.note:
            log.aside(sheet.note)
    beside = [one for one in found if one.role != "data" and one.path in used]
    return chosen | {f"the {one.role} of {_name(one.path, path)}": one for one in beside}


def sheets_of(file: Path, request: Request) -> list[Sheet]:
    """Return the tables in a file of any supported format."""
    return [in_usual_layout(sheet, request) for sheet in format_of(file).read(file, request)]


def read_sheet(sheet: Sheet, wanted: Callable[[str], bool] = lambda _: True) -> pd.DataFrame:
    """Return the wanted columns as categorical columns of trimmed text.

    The index holds the row numbers in the file. Empty rows are dropped.
    """
    places = [place for place, name in enumerate(sheet.header) if name and wanted(name)]
    names = pd.Index([sheet.header[place] for place in places])
    if names.has_duplicates:
        raise GazeError(
            f"{sheet} has two columns called {names[names.duplicated()][0]!r}. Rename or remove "
            "one."
        )
    table = sheet.read(places).set_axis(names, axis="columns")
    for name in table:
        table[name] = recode(table[name], _trimmed)
    table = table[(table != "").any(axis="columns")]
    if table.empty:
        raise GazeError(f"{sheet} has no rows of data. Export it again, or leave it out.")
    return table


def only_sheet(path: Path, request: Request, log: Log) -> Sheet:
    """Return the sheet whose header has the most known names. Refuse if several sheets qualify."""
    sheets = data_sheets(path, request, lambda sheet: request.header_rank(sheet.names)[0], log)
    first, *others = (sheet for sheet in sheets.values() if sheet.role == "data")
    if others:
        raise GazeError(f"Both {first} and {others[0]} hold data. Save each as a file of its own.")
    return first


def read_table(
    path: Path, known: Collection[str], log: Log, encoding: str | None = None
) -> pd.DataFrame:
    """Return the cells of a file that holds one table."""
    table = read_sheet(only_sheet(path, Request(known, encoding), log))
    note_encoding(path.name, table.attrs.get("encoding"), encoding, log)
    return table


def note_encoding(name: str, read_as: str | None, given: str | None, log: Log) -> None:
    """Log which encoding was guessed for a file, unless it is a Unicode encoding."""
    if read_as and not given and not read_as.lower().startswith("utf"):
        log.aside(f"{name} was read as {read_as}. If its words look wrong, name its encoding.")


def log_unread(names: list[str], read: int, unit: str, log: Log) -> None:
    """Log the names of the files or sheets that were skipped. `read` is the number that were read.

    `unit` is "file" or "sheet".
    """
    if not names:
        return
    shown = names[:MOST_NAMES]
    if len(names) > MOST_NAMES:
        shown.append(f"{len(names) - MOST_NAMES:,} more")
    reason = f"no table with the data's columns was found in {listed(shown)}"
    log.exclude(len(names), of=len(names) + read, unit=unit, reason=reason)


def _tables_at(path: Path) -> list[Path]:
    if not path.exists():
        raise GazeError(f"{path} does not exist. Check the path.")
    if not path.is_dir():
        return [path]
    tables = [file for file in files_at(path) if _may_be_table(file)]
    if not tables:
        raise GazeError(
            f"{path} holds no tables. Give the folder that has the exported data files."
        )
    return tables


def _may_be_table(path: Path) -> bool:
    """Return whether the file has a table's suffix, or starts with a recognisable header.

    Only the start of the file is searched, because recordings and pictures can be large.
    """
    if path.suffix.lower() in table_suffixes():
        return True
    if not path.is_file():
        return False
    # The known names are ASCII, so removing zero bytes also makes them readable in UTF-16.
    lines = _opening(path).replace(b"\0", b"").decode("ascii", "ignore").splitlines()
    rows = [re.split("[\t,;|]", line) for line in lines[:ROWS_ABOVE_HEADER]]
    return any(Request(KNOWN).header_rank(row)[0] >= 3 for row in rows)


def _opening(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(100_000)


def _name(file: Path, given: Path) -> str:
    """Return the file's path within the given folder, so that reports do not show full paths."""
    return file.name if file == given else file.relative_to(given).as_posix()


def _shares_columns(sheet: Sheet, data: Sheet) -> bool:
    columns = set(map(squash, data.names))
    return 3 * len(columns & set(map(squash, sheet.names))) > 2 * len(columns)


def _refuse_headless(sheet: Sheet, data: Sheet, request: Request) -> None:
    """Refuse a sheet that seems to continue the data without a header.

    Such a sheet has nearly as many columns as the data, and has numbers in its first row.
    """
    known, width = request.header_rank(sheet.names)
    if known < 2 and _has_numbers(sheet.names) and 3 * width > 2 * len(data.names):
        raise GazeError(
            f"{sheet} looks like data without a header. Give it the header of {data}, or remove it "
            "from the input."
        )


def _has_numbers(names: list[str]) -> bool:
    return any(re.fullmatch(r"[\d.,]*\d", name) for name in names)


def _trimmed(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip().strip("\0"))
