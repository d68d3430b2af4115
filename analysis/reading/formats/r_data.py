"""Read R's .rda and .rds files. Only their data is read, and no code in them is run."""

import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.core.errors import GazeError
from analysis.reading.formats import Request, Sheet

SUFFIXES = (".rda", ".rdata", ".rds")
# The file is compressed by gzip, bzip2 or xz, or is not compressed.
SIGNATURES = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"RDX2\n", b"RDX3\n", b"X\n\0")
LARGEST_FILE = 10**8


def read(path: Path, request: Request) -> list[Sheet]:
    """Return a sheet for each object in the file. Only data frames give sheets with columns."""
    if path.stat().st_size > LARGEST_FILE:
        limit = f"{LARGEST_FILE / 1e6:g} MB"
        raise GazeError(f"{path} is above the limit of {limit} for R's files. Save it as CSV.")
    content = _content(path, request.encoding or "utf-8")
    objects = content if isinstance(content, dict) else {"": content}
    found = []
    for name, value in objects.items():
        frame = value if isinstance(value, pd.DataFrame) else pd.DataFrame()
        title = str(name) if len(objects) > 1 else ""
        found.append(Sheet.of(path, frame, title))
    return found


def _content(path: Path, encoding: str) -> Any:
    import rdata  # This import takes half a second.

    with warnings.catch_warnings():
        # Hide harmless warnings, for example that a tibble is read as a plain data frame.
        warnings.simplefilter("ignore")
        try:
            return rdata.read_rds(path, default_encoding=encoding)
        except Exception as error:  # The parser has no error class of its own.
            raise GazeError(
                f"{path} is not an R data file that can be read. If it is a compressed table, "
                "unpack it; otherwise save it as CSV."
            ) from error
