"""Write tables to CSV, TSV or Parquet files.

In CSV and TSV files, text that a spreadsheet would run as a formula is escaped.
"""

import re
from collections.abc import Callable
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd

from analysis.reading.cells import FORMULA

ROWS_AT_ONCE = 200_000


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write a table in the format that the path's suffix names.

    If writing fails, any existing file is left unchanged.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{uuid4().hex}")
    try:
        WRITERS[path.suffix.lower()](table, unfinished)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def name_for_edits(path: Path) -> Path:
    """Return an unused path for keeping the user's edited copy of a file that will be replaced."""
    names = (path.with_stem(f"{path.stem}.edited-{number}") for number in count(1))
    return next(name for name in names if not name.exists())


def _write_delimited(table: pd.DataFrame, path: Path, separator: str) -> None:
    """Write delimited text. Text that looks like a formula gets a leading apostrophe."""
    # Without a byte order mark, Excel does not read the file as UTF-8. R and pandas skip the mark.
    encoding = "utf-8" if _is_ascii(table) else "utf-8-sig"
    with path.open("w", encoding=encoding, newline="") as file:
        file.write(separator.join(_cell(name, separator) for name in table) + "\n")
        for start in range(0, len(table), ROWS_AT_ONCE):
            part = table.iloc[start : start + ROWS_AT_ONCE]
            columns = [_cells(column, separator) for _, column in part.items()]
            lines = map(separator.join, zip(*columns, strict=True))
            # In a table of one column, a reader would skip an empty line.
            file.writelines((line or '""') + "\n" for line in lines)


def _is_ascii(table: pd.DataFrame) -> bool:
    texts = [column.unique() for _, column in table.select_dtypes(exclude="number").items()]
    return all(str(text).isascii() for text in chain(table.columns, *texts))


def _write_parquet(table: pd.DataFrame, path: Path) -> None:
    mixed = [name for name, kind in table.dtypes.items() if kind.name in ("object", "category")]
    table.astype(dict.fromkeys(mixed, str)).to_parquet(path, index=False)


def _cells(column: pd.Series, separator: str) -> list[str]:
    """Return the column's values as text.

    Each distinct value is formatted only once, which is several times faster than `to_csv`.
    """
    codes, values = pd.factorize(column)
    texts = [_cell(value, separator) for value in values.tolist()]
    texts.append("")  # A missing value has the code -1.
    return np.array(texts, dtype=object)[codes].tolist()


def _cell(value: Any, separator: str) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    text = str(value)
    if isinstance(value, str) and re.fullmatch(FORMULA, text, re.DOTALL):
        text = f"'{text}"
    needs_quotes = any(character in text for character in (separator, '"', "\n", "\r"))
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".parquet": _write_parquet,
}
