"""Reshape a sheet so that it has one row for each observation, and ids that tell the rows apart."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError, did_you_mean
from analysis.reading.columns import find_column
from analysis.reading.formats import Request, Sheet
from analysis.reading.ids import as_label

# The user can name these two as ids, as if each sheet had columns with its file and row numbers.
FILE = "FILE"
ROW = "ROW"
EYEDRY_IDS = {"seq", "subj", "item", "cond"}


def in_usual_layout(sheet: Sheet, request: Request) -> Sheet:
    """Return the sheet with a column for each measure, and a row for each word or region."""
    if request.long:
        return _widened(sheet, *request.long)
    regions = [name for name in sheet.names if re.fullmatch(r"[Rr]\d+", name)]
    is_eyedrys = regions and {name.lower() for name in sheet.names} >= EYEDRY_IDS
    # If the user has named a region's column, that column is a measure of its own.
    if is_eyedrys and not any(map(request.knows, regions)):
        return _by_region(sheet, regions)
    return sheet


def file_names(sheets: Sequence[Sheet]) -> list[str]:
    """Return the name of each sheet or its file, with the file's folder if the names repeat."""
    names = [sheet.title or sheet.path.stem for sheet in sheets]
    if len(set(names)) == len(names):
        return names
    return [sheet.called(f"{sheet.path.parent.name}/{sheet.path.stem}") for sheet in sheets]


def with_file_names(sheets: Sequence[Sheet], column: str) -> list[Sheet]:
    """Add a column that holds each sheet's name from `file_names`."""
    named = zip(sheets, file_names(sheets), strict=True)
    return [_with_id(sheet, column, name) for sheet, name in named]


def with_row_numbers(sheet: Sheet) -> Sheet:
    """Add the column ROW, with each row's number in its file."""
    return _with_id(sheet, ROW, None)


def _with_id(sheet: Sheet, column: str, label: str | None) -> Sheet:
    """Add a last column that holds the `label`, or else the row numbers. Empty rows stay empty."""

    def read(places: list[int]) -> pd.DataFrame:
        table = sheet.read([place for place in places if place < len(sheet.header)])
        if len(sheet.header) in places:
            is_filled = (table != "").any(axis="columns")
            table[column] = np.where(is_filled, label or table.index.astype(str), "")
        return table

    return replace(sheet, header=[*sheet.header, column], read=read)


def _by_region(sheet: Sheet, regions: list[str]) -> Sheet:
    """Turn EyeDry's column for each region into a row for each region.

    EyeDry does not write which measure the table holds, so the file's name becomes the name of the
    column. It pads the table with rows of zeros, for the conditions that a reader did not see.
    """
    wide = _all_cells(sheet).rename(columns=lambda name: "trial" if name.lower() == "seq" else name)
    is_padding = (wide[["trial", *regions]].map(as_label) == "0").all(axis="columns")
    ids = list(wide.columns.drop(regions))
    long = wide[~is_padding].melt(ids, regions, "position", " ", ignore_index=False)
    measure = sheet.title or sheet.path.stem
    long = long.assign(position=long["position"].str[1:]).sort_index(kind="stable")
    note = (
        f"{sheet.called(sheet.path.name)} is a table from EyeDry. Its regions were read as "
        f"positions, and its values as the column {measure!r}. {is_padding.sum():,} of its "
        f"{len(wide):,} rows are padding, and were left out."
    )
    header = [*long.columns[:-1], measure]
    return replace(sheet, header=header, read=partial(long.take, axis="columns"), note=note)


def _widened(sheet: Sheet, names: str, values: str) -> Sheet:
    """Convert a sheet from long to wide form, with a column for each value in the column `names`.

    A sheet without the column `names` is returned unchanged.
    """
    name_column = find_column(str(sheet), sheet.names, names)
    value_column = find_column(str(sheet), sheet.names, values)
    if not name_column:
        return sheet
    if not value_column:
        raise GazeError(f"{sheet} has no column {values!r}. {did_you_mean(values, sheet.names)}")

    long = _all_cells(sheet)
    others = long.drop(columns=[name_column, value_column])
    # Ignore columns that differ in every row, such as row numbers, or no rows would be grouped.
    others = others.loc[:, others.nunique() < len(others)]
    # Each wide row takes the row number of its first long row.
    first_row = long.index.to_series().groupby([others[name] for name in others]).transform("min")
    keys = pd.MultiIndex.from_arrays([first_row, long[name_column]])
    is_bad = keys.duplicated() | (long[name_column] == "")
    if is_bad.any():
        raise GazeError(
            f"{sheet}, row {long.index[np.argmax(is_bad)]}: {name_column} is empty, or the same as "
            "in an earlier row that is identical in every other column. Fill in the cell, or add a "
            "column that distinguishes the rows, such as the trial."
        )

    measures = long[value_column].set_axis(keys).unstack(fill_value="")
    wide = pd.concat([others.loc[measures.index], measures], axis="columns")
    wide.attrs = long.attrs
    return replace(sheet, header=list(wide), read=partial(wide.take, axis="columns"))


def _all_cells(sheet: Sheet) -> pd.DataFrame:
    """Return the named columns as trimmed text, without the empty rows."""
    cells = sheet.read([place for place, name in enumerate(sheet.header) if name])
    table = cells.set_axis(sheet.names, axis="columns").astype(str)
    table = table.apply(lambda column: column.str.strip())
    table.attrs = cells.attrs
    return table[(table != "").any(axis="columns")]
