"""CSV files that a spreadsheet opens as data, never as formulas."""

import csv
import re
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd

# Text that a spreadsheet would evaluate, after any apostrophes; signed numbers and a lone sign are harmless.
FORMULA = r"'*(?![+-]?[\d.]*(?:e[+-]?\d+)?$)[=+\-@\t\r].*"
ROWS_AT_ONCE = 200_000


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write the whole file or none of it. Text that looks like a formula gains a leading apostrophe."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{uuid4().hex}.csv")
    try:
        with unfinished.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(map(_as_text, table.columns))
            for start in range(0, len(table), ROWS_AT_ONCE):
                part = table.iloc[start : start + ROWS_AT_ONCE]
                writer.writerows(zip(*(_cells(column) for _, column in part.items()), strict=True))
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _cells(column: pd.Series) -> list[str]:
    """Each different value is formatted once, which is several times faster than `to_csv`."""
    codes, values = pd.factorize(column)
    return np.array([*map(_as_text, values.tolist()), ""], dtype=object)[codes].tolist()


def _as_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    return (
        f"'{value}"
        if isinstance(value, str) and re.fullmatch(FORMULA, value, re.DOTALL)
        else str(value)
    )
