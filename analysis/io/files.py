"""Files as people save them -> their cells, as text."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

import pandas as pd

from analysis.errors import GazeError
from analysis.io.formats import FORMATS
from analysis.io.formats.interface import Request
from analysis.io.strings import recode
from analysis.sources import fetch, source

LARGEST_INPUT = 2 * 10**9
PUBLIC = "public:"
SUFFIXES = [suffix for table_format in FORMATS for suffix in table_format.suffixes]


def locate(names: Sequence[str], folder: Path) -> list[Path]:
    """The tables of files and folders relative to `folder`. `public:NAME` is a public file."""
    paths = []
    for name in names:
        if name.startswith(PUBLIC):
            paths.append(fetch(source(name.removeprefix(PUBLIC))))
        else:
            paths.append(folder / Path(name).expanduser())
    return table_files(paths)


def table_files(paths: Iterable[Path]) -> list[Path]:
    """The files, and the tables in each folder. Too much input is refused before any is read."""
    files = [file for path in paths for file in _tables_at(path)]
    seen = set()
    for file in files:
        if file.resolve() in seen:
            raise GazeError(f"{file} is given twice.")
        seen.add(file.resolve())
    size = sum(file.stat().st_size for file in files)
    if size > LARGEST_INPUT:
        raise GazeError(
            f"The input is {size / 1e9:.1f} GB, and the limit is {LARGEST_INPUT / 1e9:g} GB. "
            "Export fewer columns."
        )
    return files


def read_table(
    path: Path,
    known: Collection[str],
    wanted: Callable[[str], bool] = lambda _: True,
    encoding: str | None = None,
) -> pd.DataFrame:
    """The wanted columns as categories of trimmed text, indexed by row number, without empty rows.

    The header is the row near the top with the most `known` names.
    """
    with path.open("rb") as file:
        opening = file.read(16)
    table_format = next(one for one in FORMATS if opening.startswith(one.signatures))
    table = table_format.read(path, Request(known, wanted, encoding))

    repeated = table.columns[table.columns.duplicated()]
    if len(repeated):
        raise GazeError(f"{path} has two columns called {repeated[0]!r}.")
    for name in table:
        table[name] = recode(table[name], _trimmed)
    table = table[(table != "").any(axis="columns")]
    if table.empty:
        raise GazeError(f"{path} has no rows of data.")
    return table


def _tables_at(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise GazeError(f"{path} does not exist.")
    tables = [file for file in sorted(path.glob("[!.~]*")) if file.suffix.lower() in SUFFIXES]
    if not tables:
        raise GazeError(f"{path} holds no tables.")
    return tables


def _trimmed(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip().strip("\0"))
