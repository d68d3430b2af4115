"""Excel and OpenDocument workbooks."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError

from analysis.errors import GazeError
from analysis.io.formats.interface import ROWS_ABOVE_HEADER, Format, Request, as_text

LARGEST_WORKBOOK = 10**8

Rows = list[list[Any]]


def read(path: Path, request: Request) -> pd.DataFrame:
    """The one sheet that holds the data, from its header down."""
    sheets = _read_sheets(path)
    sheet, rows_above = _find_header(path, sheets, request)
    header, *rows = [list(map(_cell_as_text, row)) for row in sheets[sheet][rows_above:]]
    numbers = np.arange(len(rows)) + rows_above + 2
    table = pd.DataFrame(rows, numbers, [name.strip() for name in header], dtype=str)
    return table.loc[:, [bool(name) and request.wanted(name) for name in table]]


def _read_sheets(path: Path) -> dict[str, Rows]:
    if path.stat().st_size > LARGEST_WORKBOOK:
        limit = f"{LARGEST_WORKBOOK / 1e6:g} MB"
        raise GazeError(f"{path} is above the limit of {limit} for workbooks. Save it as CSV.")
    sheets = {}
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            sheets[name] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except CalamineError as error:
        raise GazeError(f"{path} is not a workbook that can be read: {error}") from error
    return sheets


def _find_header(path: Path, sheets: dict[str, Rows], request: Request) -> tuple[str, int]:
    ranks = {
        (name, number): request.header_rank([str(cell) for cell in row])
        for name, rows in sheets.items()
        for number, row in enumerate(rows[:ROWS_ABOVE_HEADER])
    }
    if not ranks:
        raise GazeError(f"{path} is empty.")
    sheet, rows_above = max(ranks, key=ranks.__getitem__)
    most_known = ranks[sheet, rows_above][0]
    for (other, _), (known, _) in ranks.items():
        if other != sheet and known == most_known > 1:
            raise GazeError(
                f"{path} has data on the sheets {sheet!r} and {other!r}. "
                "Save each as a file of its own."
            )
    return sheet, rows_above


def _cell_as_text(cell: Any) -> str:
    return cell.value if isinstance(cell, CellError) else as_text(cell)


FORMAT = Format(
    suffixes=(".xls", ".xlsx", ".ods"),
    signatures=(b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    read=read,
)
