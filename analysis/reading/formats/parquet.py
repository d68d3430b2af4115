"""Read Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from analysis.core.errors import GazeError
from analysis.reading.formats import Request, Sheet, as_text

SUFFIXES = (".parquet", ".pq")
SIGNATURES = (b"PAR1",)


def read(path: Path, request: Request) -> list[Sheet]:
    """Return the file's table as a list of one sheet, without any unnamed index saved by pandas."""
    with _naming_faults(path):
        names = pyarrow.parquet.read_schema(path).names
    names = [name for name in names if not name.startswith("__")]
    return [Sheet(path, names, partial(_read_columns, path, names))]


def _read_columns(path: Path, names: list[str], places: list[int]) -> pd.DataFrame:
    with _naming_faults(path):
        cells = pyarrow.parquet.read_table(path, columns=[names[place] for place in places])
    table = pd.DataFrame({place: _column_as_text(cells[names[place]]) for place in places})
    return table.set_axis(np.arange(len(cells)) + 1)


@contextmanager
def _naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise GazeError(
            f"{path} is not a Parquet file that can be read ({error}). Save it again, or save it "
            "as CSV."
        ) from error


def _column_as_text(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_nested(column.type):
        return pd.Series([as_text(cell) for cell in column.to_pylist()])
    return column.cast(pa.string()).fill_null("").dictionary_encode().to_pandas()
