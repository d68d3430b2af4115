"""What `init` can tell of a table that is not laid out as Data Viewer's are.

Each guess is written into the study file, where the user can check it.
"""

from pathlib import Path

import pandas as pd

from analysis.io.cells import Cells
from analysis.io.columns import find_column, find_columns, is_data_viewers
from analysis.io.files import read_sheet, sheets_of
from analysis.io.folders import locate, table_files
from analysis.reading.gathering import Wanted, instructions_for
from analysis.reading.tidying import has_single_as_second
from analysis.schema import MEASURES
from analysis.settings import Data, Long

VALUE_NAMES = ["value", "values", "time", "ms"]
TIME_NAMES = ["rt", "rt_ms", "reading_time", "response_time", "reaction_time"]
MOST_MEASURES = 30


def with_layout(data: Data) -> tuple[Data, list[str]]:
    """The data with any long form and further columns; and outcomes, if it has no measure."""
    cells, found = _first_table(data)
    if "participant" not in found or "duration" in found:
        return data, []
    if found.keys().isdisjoint(MEASURES) and (long := _long_form(cells)):
        data = data.model_copy(update={"long": long})
        cells, found = _first_table(data)

    columns = dict(data.columns)
    times = {
        name: cells.numbers(found[name][0]) for name in ("sfd", "ffd", "gaze") if name in found
    }
    if has_single_as_second(pd.DataFrame(times)):
        columns["single_fixation"] = found["sfd"]
    if found.keys().isdisjoint(["trial", "text", "item"]) and (item := _item(cells.table, found)):
        columns["item"] = [item]
    outcomes = []
    if found.keys().isdisjoint(MEASURES):
        outcomes = [find_column(cells.source, list(cells.table), name) for name in TIME_NAMES]
    return data.model_copy(update={"columns": columns}), list(filter(None, outcomes))


def _first_table(data: Data) -> tuple[Cells, dict[str, list[str]]]:
    """The likeliest table, and its columns for our names; nothing if Data Viewer wrote it."""
    instructions = instructions_for(data, Wanted())
    request = instructions.request
    files = table_files(locate(data.files, Path()))
    sheets = [sheet for file in files for sheet in sheets_of(file, request)]
    sheet = max(sheets, key=lambda one: request.header_rank(one.names), default=None)
    if sheet is None or any(map(is_data_viewers, sheet.names)):
        return Cells(pd.DataFrame(), ""), {}
    found = find_columns(str(sheet), sheet.names, instructions.mapped)
    return Cells(read_sheet(sheet), str(sheet)), found


def _long_form(cells: Cells) -> Long | None:
    """One column names measures that we know, and another is called something like `value`."""
    table = cells.table
    values = next(filter(None, (find_column("", list(table), name) for name in VALUE_NAMES)), None)
    for name in table.columns[table.nunique() <= MOST_MEASURES]:
        labels = list(table[name].unique())
        if values and len(find_columns(cells.source, labels, {}).keys() & MEASURES) >= 2:
            return Long(names=name, values=values)
    return None


def _item(table: pd.DataFrame, found: dict[str, list[str]]) -> str | None:
    """The only column of which each reader has each value once, and which readers share."""
    key = [*found["participant"], *found.get("position", [])]
    used = [name for names in found.values() for name in names]
    items = [
        name
        for name in table.columns.difference(used)
        if not table.duplicated([*key, name]).any() and 2 * table[name].nunique() <= len(table)
    ]
    return items[0] if len(items) == 1 else None
