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
    """The `known` column names, by which a header is recognised, and those that are `wanted`."""

    known: Collection[str]
    wanted: Callable[[str], bool]
    encoding: str | None

    def header_rank(self, cells: Sequence[str]) -> tuple[int, int]:
        """The likeliest header has the most known names, and then the most cells."""
        known = {squash(name) for name in self.known}
        filled = [cell for cell in cells if cell.strip()]
        return len(known & set(map(squash, cells))), len(filled)


@dataclass(frozen=True)
class Format:
    """A file that starts with one of the `signatures` is in this format, whatever it is called.

    `suffixes` pick the tables out of a folder. `read` returns the wanted columns as text, with the
    empty string for no value, indexed by the row numbers that the user would see.
    """

    suffixes: tuple[str, ...]
    signatures: tuple[bytes, ...]
    read: Callable[[Path, Request], pd.DataFrame]


def as_text(cell: Any) -> str:
    """A typed cell as its program shows it."""
    if cell is None:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell)
