"""Bytes -> text, and two things that every reader does to text."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Sequence
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import chardet
import pandas as pd

from analysis.core.errors import GazeError

# Those in which Excel, R and Data Viewer save, by country.
ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *("gb18030", "big5hkscs", "cp932", "cp949", "cp874"),
    *(f"cp125{number}" for number in range(8)),
]
TELLING_LINES = 2000

NO_VALUE = ["NA", "N/A", "NaN", "nan"]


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


def plain(label: str) -> str:
    """A label without what programs and typists change: case, spacing and padding zeros.

    >>> plain("P01"), plain("2,50"), plain("2.0"), plain("1.01")
    ('p1', '2.5', '2', '1.01')
    """
    label = " ".join(label.casefold().split())
    if re.fullmatch(r"-?\d+[.,]\d+", label):
        label = label.replace(",", ".").rstrip("0").rstrip(".")
    return re.sub(r"(?<![\d.])0+(?=\d)", "", label)


def spelt_as(labels: pd.Series, levels: Sequence[str]) -> pd.Series:
    """The labels, each in the spelling of the one level that it stands for, if there is one."""

    def level_of(label: str) -> str:
        alike = [level for level in levels if plain(level) == plain(label)]
        return alike[0] if len(alike) == 1 else label

    return labels.map(level_of, na_action="ignore").astype("category")


def twins(labels: Iterable[str]) -> list[str]:
    """The first two labels that differ in spelling only; none if there are none."""
    seen: dict[str, str] = {}
    for label in labels:
        if seen.setdefault(plain(label), label) != label:
            return [seen[plain(label)], label]
    return []


def refuse_twins(labels: pd.Series, remedy: str) -> None:
    """`remedy` says how to keep them apart."""
    if pair := twins(map(str, labels.dropna().unique())):
        raise GazeError(
            f"{labels.name} is both {pair[0]!r} and {pair[1]!r}. "
            f"If they are the same, spell them alike. If not, {remedy}."
        )


def refuse_sessions_as_readers(readers: pd.Series, taken: str, rivals: pd.DataFrame) -> None:
    """Refuse if another column that could name the reader puts several of ours together."""
    for name, rival in rivals.items():
        pairs = pd.DataFrame({"ours": readers, "theirs": rival}).dropna().drop_duplicates()
        if pairs["ours"].is_unique and not pairs["theirs"].is_unique:
            raise GazeError(
                f"By {taken} there are {len(pairs)} readers, and by {name} "
                f"{pairs['theirs'].nunique()}. Name the reader's column with --column "
                f"participant={name}, or under data.columns in the study file. If each session "
                f"numbers its trials anew, also give trial={taken}+COLUMN."
            )


def _telling_words(content: bytes) -> bytes:
    """The different words that are not ASCII. A table's repeats and numbers mislead the guess."""
    is_wide = content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or b"\0" in content[:1000]
    if is_wide or content.isascii():
        return content[:1000]
    lines = (line for line in BytesIO(content) if not line.isascii())
    words = re.split(rb'[\s,;"]+', b"".join(islice(lines, TELLING_LINES)))
    return b" ".join(word for word in dict.fromkeys(words) if not word.isascii())
