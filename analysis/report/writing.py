"""Tables -> files, which a spreadsheet opens as data and never as formulas."""

import csv
import re
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd

from analysis.reading.cells import FORMULA

ROWS_AT_ONCE = 200_000


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write the whole file or none of it, in the format that its suffix names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{uuid4().hex}")
    try:
        WRITERS[path.suffix.lower()](table, unfinished)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def name_for_edits(path: Path) -> Path:
    """A free name under which to keep the user's version of a file that we write anew."""
    names = (path.with_stem(f"{path.stem}.edited-{number}") for number in count(1))
    return next(name for name in names if not name.exists())


def _write_delimited(table: pd.DataFrame, path: Path, separator: str) -> None:
    """Text like a formula gains a leading apostrophe."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator="\n")
        writer.writerow(map(_as_text, table.columns))
        for start in range(0, len(table), ROWS_AT_ONCE):
            part = table.iloc[start : start + ROWS_AT_ONCE]
            columns = [_cells(column) for _, column in part.items()]
            writer.writerows(zip(*columns, strict=True))


def _write_parquet(table: pd.DataFrame, path: Path) -> None:
    mixed = [name for name, kind in table.dtypes.items() if kind.name in ("object", "category")]
    table.astype(dict.fromkeys(mixed, str)).to_parquet(path, index=False)


def _cells(column: pd.Series) -> list[str]:
    """Each different value is formatted once, which is several times faster than `to_csv`."""
    codes, values = pd.factorize(column)
    texts = [_as_text(value) for value in values.tolist()]
    texts.append("")  # A missing value has the code -1.
    return np.array(texts, dtype=object)[codes].tolist()


def _as_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, str) and re.fullmatch(FORMULA, value, re.DOTALL):
        return f"'{value}"
    return str(value)


WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".parquet": _write_parquet,
}
