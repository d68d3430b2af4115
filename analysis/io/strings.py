"""Bytes -> text, and two things that every reader does to text."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import chardet
import pandas as pd

from analysis.errors import GazeError


def read_text(path: Path, encoding: str | None = None) -> tuple[str, str]:
    """The file's text, and the encoding in which it was read."""
    content = path.read_bytes()
    if not encoding:
        guess = chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)
        encoding = guess["encoding"] or "utf-8"
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except (UnicodeError, LookupError) as error:
        raise GazeError(f"{path} cannot be read as {encoding}. Name its encoding.") from error


def recode(column: pd.Series, change: Callable[[Any], Any]) -> pd.Series:
    """Apply a function once to each different value of a column without gaps, as categories."""
    categories = column.astype("category").cat
    changed = pd.Series([change(value) for value in categories.categories.tolist()])
    codes, values = pd.factorize(changed, sort=True)
    recoded = pd.Categorical.from_codes(codes[categories.codes], values)
    return pd.Series(recoded, column.index, name=column.name)


def squash(name: str) -> str:
    """A column's name without what people change in it: case, spaces and underscores."""
    return re.sub(r"[\W_]", "", name.casefold())
