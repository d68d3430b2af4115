"""Bytes -> text, and two things that every reader does to text."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import chardet
import pandas as pd

from analysis.errors import GazeError

# Those in which Excel, R and Data Viewer save, by country.
ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *("gb18030", "big5hkscs", "cp932", "cp949", "cp874"),
    *(f"cp125{number}" for number in range(8)),
]
TELLING_LINES = 2000


def read_text(path: Path, encoding: str | None = None) -> tuple[str, str]:
    """The file's text, and the encoding in which it was read."""
    content = path.read_bytes()
    if not encoding:
        guess = chardet.detect(_telling_words(content), include_encodings=ENCODINGS)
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


def _telling_words(content: bytes) -> bytes:
    """The different words that are not ASCII. A table's repeats and numbers mislead the guess."""
    is_wide = content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or b"\0" in content[:1000]
    if is_wide or content.isascii():
        return content[:1000]
    lines = (line for line in BytesIO(content) if not line.isascii())
    words = re.split(rb'[\s,;"]+', b"".join(islice(lines, TELLING_LINES)))
    return b" ".join(word for word in dict.fromkeys(words) if not word.isascii())
