"""What a reader of one format is given, and what it gives back."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.io.strings import squash

ROWS_ABOVE_HEADER = 30


@dataclass(frozen=True)
class Request:
    """The `known` column names, by which a header is recognised, and the file's `encoding`.

    `long` has the columns of names and of values, for a table in long form.
    """

    known: Collection[str]
    encoding: str | None = None
    long: tuple[str, str] | None = None

    def header_rank(self, cells: Sequence[str]) -> tuple[int, int]:
        """The likeliest header has the most known names, and then the most cells."""
        known = {squash(name) for name in self.known}
        filled = [cell for cell in cells if cell.strip()]
        return len(known & set(map(squash, cells))), len(filled)


@dataclass(frozen=True)
class Sheet:
    """One table of a file, by its `header` and the number of rows with text `above` that.

    `read` takes the places of some columns, and returns their cells as text, with the empty string
    for no value, indexed by the row numbers that the user would see. A file of several sheets
    gives each a `title`.
    """

    path: Path
    header: list[str]
    read: Callable[[list[int]], pd.DataFrame]
    above: int = 0
    title: str = ""

    def __str__(self) -> str:
        return self.called(str(self.path))

    @property
    def names(self) -> list[str]:
        """The columns that have a name."""
        return [name for name in self.header if name]

    def called(self, file: str) -> str:
        return f"{file} (sheet {self.title})" if self.title else file


@dataclass(frozen=True)
class Format:
    """A file that starts with one of the `signatures` is in this format, whatever it is called.

    `suffixes` mark its files in a folder. `sheets` lists a file's tables that are not empty.
    """

    suffixes: tuple[str, ...]
    signatures: tuple[bytes, ...]
    sheets: Callable[[Path, Request], list[Sheet]]


def as_text(cell: Any) -> str:
    """A typed cell as its program shows it."""
    if cell is None:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell)
