"""Read text files whose cells are separated by tabs, commas, semicolons, bars or spaces."""

import csv
import re
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from analysis.core.errors import GazeError
from analysis.reading.cells import read_text, recode
from analysis.reading.formats import ROWS_ABOVE_HEADER, Request, Sheet

SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".tab")
SIGNATURES = ()
SEPARATORS = "\t,;|"
# Spaces also divide the words of a sentence. They are separators only if the first line has quoted
# names, as R writes them, or has this many known names.
FEWEST_NAMES_WITH_SPACES = 3
QUOTED_NAMES = r'"[^"]*"( "[^"]*")+'


@dataclass(frozen=True)
class Header:
    """A `line` of the file that may be the header, with its `row` number counted from 1."""

    line: str
    row: int
    separator: str
    is_from_r: bool = False

    @property
    def is_quoted(self) -> bool:
        """Whether any name has quotation marks. The empty name of R's row names does not count."""
        return '"' in self.line.removeprefix('""')

    @property
    def names(self) -> list[str]:
        """The column names that the line gives when it is split at the separator."""
        cells = next(csv.reader([self.line], delimiter=self.separator, skipinitialspace=True), [])
        return [cell.strip() for cell in cells]


def read(path: Path, request: Request) -> list[Sheet]:
    """Return the file's table as a list of one sheet, or an empty list if there is no header.

    When the sheet is read, the frame's `attrs` hold the `separator` and the `encoding`.
    """
    text, encoding = read_text(path, request.encoding)
    lines = re.split(r"\r\n?|\n", text[:120_000], maxsplit=ROWS_ABOVE_HEADER)
    candidates = [
        Header(line, row, separator)
        for row, line in enumerate(lines[:ROWS_ABOVE_HEADER], start=1)
        for separator in SEPARATORS
    ]
    spaced = Header(lines[0], 1, " ", is_from_r=True)
    known, _ = request.header_rank(spaced.names)
    if known >= FEWEST_NAMES_WITH_SPACES or re.fullmatch(QUOTED_NAMES, spaced.line):
        candidates.append(spaced)
    header = max(candidates, key=lambda header: request.header_rank(header.names))
    if not any(header.names):
        return []
    if _has_row_names(header, lines[header.row : ROWS_ABOVE_HEADER]):
        header = replace(header, line=f'""{header.separator}{header.line}', is_from_r=True)
    above = [line for line in lines[: header.row - 1] if line.strip(f" {SEPARATORS}")]
    return [Sheet(path, header.names, partial(_read_columns, path, encoding, header), len(above))]


def _has_row_names(header: Header, lines: list[str]) -> bool:
    """Return whether each row starts with a name of its own, for which the header has no cell.

    R's `write.table` writes such files. Without quotation marks, a further cell could also come
    from a decimal comma, so a comma-separated file must have them.
    """
    lines = [line for line in lines if line]
    # A word's own quotation mark would upset the count of a row's cells.
    own_quote = '"' if header.separator.isspace() and not header.is_quoted else '\\"'
    rows = [replace(header, line=line.replace(own_quote, "")).names for line in lines]
    rows = [row for row in rows if len(row) == len(header.names) + 1]
    return (
        2 * len(rows) > len(lines)
        and len({row[0] for row in rows}) == len(rows)
        and any(row[-1] for row in rows)
        and (header.separator != "," or lines[0].startswith('"'))
    )


def _read_columns(path: Path, encoding: str, header: Header, places: list[int]) -> pd.DataFrame:
    text, _ = read_text(path, encoding)
    if f"{header.separator} " in header.line:
        text = text.replace(f'{header.separator} "', f'{header.separator}"')
    table = _parse(path, text, header, places)
    if header.separator == "\t":
        for place in table:
            table[place] = _unquoted(table[place], header.is_quoted)
    table.attrs["separator"] = header.separator
    table.attrs["encoding"] = "utf-8" if text.isascii() else encoding
    return table


def _parse(path: Path, text: str, header: Header, places: list[int]) -> pd.DataFrame:
    """Return the columns at the indices `places`, with the file's row numbers as the index."""
    blank_rows = []
    ragged_rows = []

    def on_wrong_length(row: Any) -> str:
        if row.text.strip(f" {SEPARATORS}"):
            ragged_rows.append(row)
            return "error"
        blank_rows.append(row.number)
        return "skip"

    columns = [str(place) for place in range(len(header.names))]
    reading = pyarrow.csv.ReadOptions(
        column_names=columns, skip_rows=header.row, use_threads=False, block_size=1 << 23
    )
    # Data Viewer does not escape the quotation mark in a word such as "Hello, so quoting is turned
    # off for tabs. R does not escape it either, if it writes its names without quotation marks.
    is_unquoted = header.separator == "\t" or (header.separator == " " and not header.is_quoted)
    parsing = pyarrow.csv.ParseOptions(
        delimiter=header.separator,
        quote_char=False if is_unquoted else '"',
        # R's `write.table` puts a backslash before a word's own quotation mark.
        escape_char="\\" if header.is_from_r and not is_unquoted else False,
        newlines_in_values=True,
        ignore_empty_lines=False,
        invalid_row_handler=on_wrong_length,
    )
    converting = pyarrow.csv.ConvertOptions(
        include_columns=[str(place) for place in places],
        column_types=dict.fromkeys(columns, pa.dictionary(pa.int32(), pa.string())),
    )
    try:
        cells = pyarrow.csv.read_csv(BytesIO(text.encode()), reading, parsing, converting)
    except pa.ArrowInvalid as error:
        if not ragged_rows:
            raise GazeError(
                f"{path} has no rows of data that can be read. Export it again, or leave it out."
            ) from error
        row = ragged_rows[0]
        raise GazeError(
            f"{path}, row {row.number}, has {row.actual_columns} cells, but the header in row "
            f"{header.row} has {len(columns)}: {row.text[:80]!r}. Correct the row, or export the "
            "file again."
        ) from error
    first_row = header.row + 1
    every_row = first_row + np.arange(len(cells) + len(blank_rows))
    return cells.to_pandas().set_axis(np.delete(every_row, np.array(blank_rows, int) - first_row))


def _unquoted(column: pd.Series, header_is_quoted: bool) -> pd.Series:
    """Remove quotation marks that the exporting program added, and keep those of the text itself.

    This is needed only for tab-separated files, which are parsed without quoting.
    """
    values = [value.strip() for value in column.cat.categories.tolist()]
    values = [value for value in values if value not in ("", ".")]
    quoted = [value for value in values if '"' in value]
    if not quoted or not all(re.fullmatch('".*"', value) for value in quoted):
        return column
    is_always_quoted = header_is_quoted or len(quoted) == len(values)
    if all(re.fullmatch(r'"([^"]|"")*"', value) for value in quoted):
        needed_quoting = all(re.search('[,;"]', value[1:-1]) for value in quoted)
        if is_always_quoted or needed_quoting:
            return recode(column, lambda value: _inside_quotes(value).replace('""', '"'))
    elif is_always_quoted:
        # Data Viewer does not double a word's own quotation marks, and R puts a backslash before
        # them.
        return recode(column, lambda value: _inside_quotes(value).replace('\\"', '"'))
    return column


def _inside_quotes(value: str) -> str:
    return value.strip()[1:-1] if '"' in value else value
