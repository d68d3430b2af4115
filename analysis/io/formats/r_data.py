"""R's .rda and .rds files. Their data is read, and no code in them is run."""

import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import GazeError
from analysis.io.formats.interface import Format, Request, Sheet, as_text

LARGEST_FILE = 10**8


def sheets(path: Path, request: Request) -> list[Sheet]:
    """Each object in the file. One that is no data frame has no columns."""
    if path.stat().st_size > LARGEST_FILE:
        limit = f"{LARGEST_FILE / 1e6:g} MB"
        raise GazeError(f"{path} is above the limit of {limit} for R's files. Save it as CSV.")
    content = _content(path, request.encoding or "utf-8")
    objects = content if isinstance(content, dict) else {"": content}
    found = []
    for name, value in objects.items():
        frame = value if isinstance(value, pd.DataFrame) else pd.DataFrame()
        header = [str(column).strip() for column in frame.columns]
        title = str(name) if len(objects) > 1 else ""
        found.append(Sheet(path, header, partial(_read, frame), title=title))
    return found


def _content(path: Path, encoding: str) -> Any:
    import rdata  # It takes half a second.

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That a tibble is read as a plain data frame, and such.
        try:
            return rdata.read_rds(path, default_encoding=encoding)
        except Exception as error:  # The parser has no error class of its own.
            raise GazeError(
                f"{path} is not an R data file that can be read. If it is a compressed table, "
                "unpack it; otherwise save it as CSV."
            ) from error


def _read(frame: pd.DataFrame, places: list[int]) -> pd.DataFrame:
    table = pd.DataFrame({place: _column_as_text(frame.iloc[:, place]) for place in places})
    return table.set_axis(np.arange(len(frame)) + 1)


def _column_as_text(column: pd.Series) -> np.ndarray:
    codes, values = pd.factorize(column)
    texts = [*map(as_text, values.tolist()), ""]  # A missing value has the code -1.
    return np.array(texts, dtype=object)[codes]


FORMAT = Format(
    suffixes=(".rda", ".rdata", ".rds"),
    # Compressed by gzip, bzip2 or xz, or not at all.
    signatures=(b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"RDX2\n", b"RDX3\n", b"X\n\0"),
    sheets=sheets,
)
