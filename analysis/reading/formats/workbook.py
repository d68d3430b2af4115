"""Read Excel and OpenDocument workbooks."""

import fnmatch
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, is_zipfile

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from analysis.core.errors import GazeError, listed
from analysis.reading.formats import ROWS_ABOVE_HEADER, Request, Sheet, as_text, refuse_large

SUFFIXES = (".xls", ".xlsx", ".xlsm", ".xlsb", ".ods")
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# In an .xlsx file, a cell with a formula and no value. The value "" has the type "str".
UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(<v ?/>|<v></v>)?</c>'
)


def read(path: Path, request: Request) -> list[Sheet]:
    """Return each sheet of the workbook that is neither hidden nor empty."""
    refuse_large(path, "workbooks")
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        about = book.sheets_metadata
        hidden = [one.name for one in about if one.visible != SheetVisibleEnum.Visible]
        cells = {name: _cells(book, name) for name in book.sheet_names if name not in hidden}
        _refuse_uncalculated(path)
    except (CalamineError, BadZipFile) as error:
        raise GazeError(
            f"{path} is not a workbook that can be read ({error}). Save it again, or save it as "
            "CSV."
        ) from error

    note = f"The hidden sheets of {path.name} were not read: {listed(hidden)}." if hidden else ""
    filled = {name: table for name, table in cells.items() if not table.empty}
    return [
        replace(_sheet(path, table, request), title=name if len(filled) > 1 else "", note=note)
        for name, table in filled.items()
    ]


def _refuse_uncalculated(path: Path) -> None:
    """Refuse formulas that a script wrote and no spreadsheet calculated. They would be empty."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as archive:
        for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
            content = archive.read(name)
            if b"</f>" in content and (cell := UNCALCULATED.search(content)):
                raise GazeError(
                    f"{path} has formulas without saved values, such as in cell "
                    f"{cell[1].decode()}. Open the file in a spreadsheet program, and save it."
                )


def _cells(book: CalamineWorkbook, name: str) -> pd.DataFrame:
    """Return the sheet's non-empty rows as text, with their row numbers as the index."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    texts = [list(map(_cell_as_text, row)) for row in rows]
    table = pd.DataFrame(texts, index=np.arange(len(rows)) + 1, dtype=str)
    return table[(table != "").any(axis="columns")]


def _sheet(path: Path, cells: pd.DataFrame, request: Request) -> Sheet:
    top = cells.head(ROWS_ABOVE_HEADER).to_numpy().tolist()
    header = max(top, key=request.header_rank)
    above = top.index(header)
    read_columns = partial(cells.iloc[above + 1 :].take, axis="columns")
    return Sheet(path, [name.strip() for name in header], read_columns, above)


def _cell_as_text(cell: Any) -> str:
    return cell.value if isinstance(cell, CellError) else as_text(cell)
