"""CSV files that a spreadsheet opens as data, never as formulas."""

import csv
import re
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd

# Text that a spreadsheet would evaluate, after any apostrophes.
# Signed numbers and a lone sign are harmless.
FORMULA = r"'*(?![+-]?[\d.]*(?:e[+-]?\d+)?$)[=+\-@\t\r].*"
ROWS_AT_ONCE = 200_000


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write the whole file or none of it. Text like a formula gains a leading apostrophe."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{uuid4().hex}.csv")
    try:
        with unfinished.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(map(_as_text, table.columns))
            for start in range(0, len(table), ROWS_AT_ONCE):
                part = table.iloc[start : start + ROWS_AT_ONCE]
                columns = [_cells(column) for _, column in part.items()]
                writer.writerows(zip(*columns, strict=True))
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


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
