"""CSV files that a spreadsheet opens as data, never as formulas."""

import re
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd

# Text that a spreadsheet would evaluate, after any apostrophes; signed numbers and a lone sign are harmless.
FORMULA = r"'*(?![+-]?[\d.]*(?:e[+-]?\d+)?$)[=+\-@\t\r].*"


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write the whole file or none of it. Text that looks like a formula gains a leading apostrophe."""
    safe = table.rename(columns=_as_text)
    for name in safe.columns.difference(safe.select_dtypes(["number", "bool"]).columns):
        safe[name] = safe[name].map({value: _as_text(value) for value in safe[name].dropna().unique()})
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{uuid4().hex}.csv")
    try:
        safe.to_csv(unfinished, index=False, float_format="%.12g", lineterminator="\n")
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and re.fullmatch(FORMULA, value, re.DOTALL) else value
