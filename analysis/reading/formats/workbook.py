"""Read Excel and OpenDocument workbooks."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError

from analysis.core.errors import GazeError
from analysis.reading.formats import ROWS_ABOVE_HEADER, Request, Sheet, as_text

SUFFIXES = (".xls", ".xlsx", ".xlsm", ".xlsb", ".ods")
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
LARGEST_WORKBOOK = 10**8


def read(path: Path, request: Request) -> list[Sheet]:
    """Return each sheet of the workbook that is not empty."""
    if path.stat().st_size > LARGEST_WORKBOOK:
        limit = f"{LARGEST_WORKBOOK / 1e6:g} MB"
        raise GazeError(f"{path} is above the limit of {limit} for workbooks. Save it as CSV.")
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        cells = {name: _cells(book, name) for name in book.sheet_names}
    except CalamineError as error:
        raise GazeError(
            f"{path} is not a workbook that can be read ({error}). Save it again, or save it as "
            "CSV."
        ) from error

    filled = {name: table for name, table in cells.items() if not table.empty}
    return [
        _sheet(path, table, request, title=name if len(filled) > 1 else "")
        for name, table in filled.items()
    ]


def _cells(book: CalamineWorkbook, name: str) -> pd.DataFrame:
    """Return the sheet's non-empty rows as text, with their row numbers as the index."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    texts = [list(map(_cell_as_text, row)) for row in rows]
    table = pd.DataFrame(texts, index=np.arange(len(rows)) + 1, dtype=str)
    return table[(table != "").any(axis="columns")]


def _sheet(path: Path, cells: pd.DataFrame, request: Request, title: str) -> Sheet:
    top = cells.head(ROWS_ABOVE_HEADER).to_numpy().tolist()
    header = max(top, key=request.header_rank)
    above = top.index(header)
    read_columns = partial(cells.iloc[above + 1 :].take, axis="columns")
    return Sheet(path, [name.strip() for name in header], read_columns, above, title)


def _cell_as_text(cell: Any) -> str:
    return cell.value if isinstance(cell, CellError) else as_text(cell)
