"""A table with a row for each value -> one with a column for each measure."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from analysis.errors import GazeError, did_you_mean
from analysis.io.columns import find_column
from analysis.io.formats.interface import Sheet


def widened(sheet: Sheet, names: str, values: str) -> Sheet:
    """The sheet with a column for each of its `names`. A sheet without that column stays."""
    name_column = find_column(str(sheet), sheet.names, names)
    value_column = find_column(str(sheet), sheet.names, values)
    if not name_column:
        return sheet
    if not value_column:
        raise GazeError(f"{sheet} has no column {values!r}. {did_you_mean(values, sheet.names)}")

    cells = sheet.read([place for place, name in enumerate(sheet.header) if name])
    long = cells.set_axis(sheet.names, axis="columns").astype(str).apply(_trimmed)
    long = long[(long != "").any(axis="columns")]
    others = long.drop(columns=[name_column, value_column])
    others = others.loc[:, others.nunique() < len(others)]  # A row's own number joins nothing.
    # Each wide row goes by the number of its first long one.
    first_row = long.index.to_series().groupby([others[name] for name in others]).transform("min")
    keys = pd.MultiIndex.from_arrays([first_row, long[name_column]])
    is_bad = keys.duplicated() | (long[name_column] == "")
    if is_bad.any():
        raise GazeError(
            f"{sheet}, row {long.index[np.argmax(is_bad)]}: {name_column} is empty, or the same "
            "as in an earlier row that is alike in every other column."
        )

    measures = long[value_column].set_axis(keys).unstack(fill_value="")
    wide = pd.concat([others.loc[measures.index], measures], axis="columns")
    wide.attrs = cells.attrs
    return replace(sheet, header=list(wide), read=partial(wide.take, axis="columns"))


def _trimmed(cells: pd.Series) -> pd.Series:
    return cells.str.strip()
