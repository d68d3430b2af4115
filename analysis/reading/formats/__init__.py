"""The file formats. Each module in this folder reads one format, and needs no registration.

A module has these three names:

SUFFIXES : the suffixes of its files, in lower case.
SIGNATURES : the bytes with which its files can start. If there are none, the suffix decides.
read(path, request) : returns a list with a `Sheet` for each table in the file.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType
from typing import Any, Literal

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError
from analysis.core.frames import squash

ROWS_ABOVE_HEADER = 30
LARGEST_FILE = 10**8

# The data is fixations or measures. A recording may also list its areas and describe its trials.
Role = Literal["data", "areas", "trials"]


@dataclass(frozen=True)
class Request:
    """The `known` column names, by which a header is recognised, and the file's `encoding`.

    `long` has the columns of names and of values, for a table in long form.
    """

    known: Collection[str]
    encoding: str | None = None
    long: tuple[str, str] | None = None

    def knows(self, name: str) -> bool:
        """Whether the name is that of a standard column, or of one that the user has named."""
        return self.header_rank([name])[0] > 0

    def header_rank(self, cells: Sequence[str]) -> tuple[int, int]:
        """The likeliest header has the most known names, and then the most cells."""
        known = {squash(name) for name in self.known}
        filled = [cell for cell in cells if cell.strip()]
        return len(known & set(map(squash, cells))), len(filled)


@dataclass(frozen=True)
class Sheet:
    """One table of a file. Make it with `Sheet.of`, unless reading every column would be slow.

    Attributes
    ----------
    header : the names of the columns.
    read : takes the places of some columns, and returns their cells as text. An empty string means
        no value, and the index has the row numbers that the user would see.
    above : the number of rows with text above the header.
    title : the table's name, if the file has several.
    note : a sentence on what the file holds that is not read, if there is any such part.
    """

    path: Path
    header: list[str]
    read: Callable[[list[int]], pd.DataFrame]
    above: int = 0
    title: str = ""
    role: Role = "data"
    note: str = ""

    @classmethod
    def of(cls, path: Path, frame: pd.DataFrame, title: str = "", role: Role = "data") -> "Sheet":
        """The sheet of a data frame. Its columns are recognised as those of a CSV file are."""
        header = [str(column).strip() for column in frame.columns]
        return cls(path, header, partial(_cells_of, frame), title=title, role=role)

    def __str__(self) -> str:
        return self.called(str(self.path))

    @property
    def names(self) -> list[str]:
        """The columns that have a name."""
        return [name for name in self.header if name]

    def called(self, file: str) -> str:
        """The sheet's name in a message, given the name of its file."""
        return f"{file} (sheet {self.title})" if self.title else file


@cache
def all_formats() -> dict[str, ModuleType]:
    """The modules of this folder, by name."""
    return {one.name: import_module(f"{__name__}.{one.name}") for one in iter_modules(__path__)}


def table_suffixes() -> list[str]:
    """The suffixes of all formats."""
    return [suffix for module in all_formats().values() for suffix in module.SUFFIXES]


def format_of(path: Path) -> ModuleType:
    """The format that the content shows, or else the suffix. The default is delimited text."""
    with path.open("rb") as file:
        opening = file.read(100)
    formats = all_formats()
    by_content = [one for one in formats.values() if opening.startswith(one.SIGNATURES)]
    without_signature = [one for one in formats.values() if not one.SIGNATURES]
    by_suffix = [one for one in without_signature if path.suffix.lower() in one.SUFFIXES]
    return [*by_content, *by_suffix, formats["delimited"]][0]


def refuse_large(path: Path, files: str) -> None:
    """Refuse a file that is too large for a format whose library reads it whole."""
    if path.stat().st_size > LARGEST_FILE:
        limit = f"{LARGEST_FILE / 1e6:g} MB"
        raise GazeError(f"{path} is above the limit of {limit} for {files}. Save it as CSV.")


def as_text(cell: Any) -> str:
    """A typed cell as its program shows it."""
    if cell is None:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell)


def _cells_of(frame: pd.DataFrame, places: list[int]) -> pd.DataFrame:
    table = pd.DataFrame({place: _column_as_text(frame.iloc[:, place]) for place in places})
    return table.set_axis(np.arange(len(frame)) + 1)


def _column_as_text(column: pd.Series) -> np.ndarray:
    codes, values = pd.factorize(column)
    texts = [*map(as_text, values.tolist()), ""]  # A missing value has the code -1.
    return np.array(texts, dtype=object)[codes]
