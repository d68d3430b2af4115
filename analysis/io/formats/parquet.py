"""Parquet files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from analysis.errors import GazeError
from analysis.io.formats.interface import Format, Request, as_text


def read(path: Path, request: Request) -> pd.DataFrame:
    """The wanted columns, without any index that pandas saved."""
    try:
        names = pyarrow.parquet.read_schema(path).names
        names = [name for name in names if request.wanted(name) and not name.startswith("__")]
        cells = pyarrow.parquet.read_table(path, columns=names)
    except (pa.ArrowException, OSError) as error:
        raise GazeError(f"{path} is not a Parquet file that can be read: {error}") from error
    table = pd.DataFrame({name: _column_as_text(cells[name]) for name in names})
    return table.set_axis(np.arange(len(cells)) + 1)


def _column_as_text(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_nested(column.type):
        return pd.Series([as_text(cell) for cell in column.to_pylist()])
    return column.cast(pa.string()).fill_null("").dictionary_encode().to_pandas()


FORMAT = Format(suffixes=(".parquet",), signatures=(b"PAR1",), read=read)
