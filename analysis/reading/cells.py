"""Decode files as text, convert cells to numbers, ids and words, and compare labels' spellings.

A cell that cannot be read raises an error that names its row and column. It is never silently
treated as missing.
"""

import re
import unicodedata
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Sequence
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import chardet
import numpy as np
import pandas as pd

from analysis.core.errors import GazeError
from analysis.reading.columns import find_column

MISSING = {"", ".", "na", "n/a", "nan", "null", "none", "undefined", "undefinednull"}
EMPTY = ["", ".", "UNDEFINED", "UNDEFINEDnull"]
NUMBER = r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?"
TRUTH = {"true": "1", "false": "0", "yes": "1", "no": "0"}

# This matches text that a spreadsheet would evaluate as a formula, after any leading apostrophes.
# It does not match a signed number or a sign alone, which are harmless.
FORMULA = r"'*(?![+-]?[\d.]*(?:e[+-]?\d+)?$)[=+\-@\t\r].*"


# The encodings that Excel, R and Data Viewer use in various countries.
ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *("gb18030", "big5hkscs", "cp932", "cp949", "cp874"),
    *(f"cp125{number}" for number in range(8)),
]
TELLING_LINES = 2000

NO_VALUE = ["NA", "N/A", "NaN", "nan"]


class Cells:
    """Converts the columns of a table from `read_sheet`. Errors name the table by its `source`."""

    def __init__(self, table: pd.DataFrame, source: str) -> None:
        self.table = table
        self.source = source

    def find(self, name: str) -> str | None:
        """Return the column with this name, ignoring case, spaces and underscores, or None."""
        return find_column(self.source, list(self.table), name)

    def words(self, column: str) -> pd.Series:
        """Return the column's text, without any apostrophe that escapes a spreadsheet formula."""
        return recode(self.table[column], _unescaped)

    def labels(self, column: str, required: bool = False) -> pd.Series:
        """Return the column as ids or factor levels.

        12 and 12.0 become the same label. Data Viewer's codes for no value become missing.
        """
        labels = recode(self.words(column), _without_zero_decimals)
        labels = labels.mask(labels.isin(EMPTY))
        if required:
            self.refuse(
                column, labels.isna(), "a value is needed. Fill in the cell, or remove the row"
            )
        return labels.cat.remove_unused_categories()

    def levels(self, column: str) -> pd.Series:
        """Return the column as labels, and also treat NA, N/A and NaN as missing.

        `labels` keeps these codes, because an id or a factor level NA could be someone's initials,
        or North America.
        """
        labels = self.labels(column)
        return labels.mask(labels.isin(NO_VALUE)).cat.remove_unused_categories()

    def joined(self, columns: list[str], required: bool = False) -> pd.Series:
        """Combine several columns into one label, which is missing if any of its parts is."""
        if len(columns) == 1:
            return self.labels(columns[0], required)
        first, *rest = [self.labels(name, required).astype(str) for name in columns]
        return first.str.cat(rest, sep="_").astype("category")

    def numbers(
        self, column: str, least: float = -np.inf, whole: bool = False, required: bool = False
    ) -> pd.Series:
        """Return the column as floats. The decimal sign may be a point or a comma."""
        spellings, codes = self._spellings(column)
        is_no_number = spellings.notna() & ~spellings.str.fullmatch(NUMBER)
        self.refuse(column, is_no_number.to_numpy()[codes], "it is not a number. Correct the cell")
        self._refuse_thousands(column, spellings, codes)

        values = spellings.str.replace(",", ".").astype(float)
        numbers = pd.Series(values.to_numpy()[codes], self.table.index)
        self.refuse(column, np.isinf(numbers), "it is not a finite number. Correct the cell")
        too_low = "it cannot be negative" if least == 0 else f"it is below {least:g}"
        self.refuse(column, numbers < least, f"{too_low}. Correct the cell")
        if whole:
            self.refuse(column, numbers % 1 > 0, "it is not a whole number. Correct the cell")
        if required:
            self.refuse(
                column, numbers.isna(), "a number is needed. Fill in the cell, or remove the row"
            )
        return numbers

    def as_it_seems(self, column: str) -> pd.Series:
        """Return the column as booleans or numbers if every filled cell is one, or else as text."""
        # Lower-case "none" is a level, for example of a dose. Python writes a missing value as
        # "None".
        if "none" in self.table[column].cat.categories:
            return self.words(column)
        spellings, codes = self._spellings(column)
        given = spellings.dropna()
        is_whole = spellings.notna().all() and given.str.fullmatch(r"-?\d{1,18}").all()
        if is_whole:
            values = spellings.astype("int64")
        elif len(given) and given.isin(["true", "false"]).all():
            values = spellings.map({"true": True, "false": False}).astype("boolean")
        elif given.str.fullmatch(r"[+-]?(inf|\d+\.?\d*)").all() and given.str.contains("inf").any():
            values = spellings.astype(float)
        else:
            try:
                return self.numbers(column)
            except GazeError:
                return self.words(column)
        return values.take(codes).set_axis(self.table.index)

    def empty(self, column: str, codes: list[str]) -> None:
        """Replace these codes in the column by empty cells, for all later conversions."""
        unwanted = set(map(plain, codes))
        cells = recode(self.table[column], lambda cell: "" if plain(cell) in unwanted else cell)
        self.table = self.table.assign(**{column: cells})

    def scores(self, column: str, least: float = -np.inf, whole: bool = False) -> pd.Series:
        """Return the column as numbers. True and yes become 1, and false and no become 0."""
        as_digits = recode(self.table[column], lambda cell: TRUTH.get(cell.lower(), cell))
        self.table = self.table.assign(**{column: as_digits})
        return self.numbers(column, least, whole)

    def yes_or_no(self, column: str) -> pd.Series:
        """Return the column as scores, and refuse any score other than 0 or 1."""
        numbers = self.scores(column, least=0, whole=True)
        self.refuse(column, numbers > 1, "it must be 0 or 1. Correct the cell")
        return numbers

    def holds_numbers(self, column: str) -> bool:
        """Return whether at least half of the filled cells are numbers."""
        spellings, codes = self._spellings(column)
        numbers = spellings.str.fullmatch(NUMBER).to_numpy()[codes].sum()
        values = spellings.notna().to_numpy()[codes].sum()
        return 2 * numbers >= values

    def refuse(self, column: str, is_bad: pd.Series | np.ndarray, reason: str) -> None:
        """Raise an error that names the first bad cell, if any cell is bad."""
        if is_bad.any():
            row = self.table.index[np.argmax(is_bad)]
            cell = self.table.at[row, column][:60]
            raise GazeError(f"{self.source}, row {row}, column {column}: {cell!r}: {reason}.")

    def _spellings(self, column: str) -> tuple[pd.Series, np.ndarray]:
        """Return the column's distinct values in normalised form, and each row's index in them."""
        cells = self.table[column].cat
        spellings = [_plain_spelling(cell) for cell in cells.categories.tolist()]
        return pd.Series(spellings, dtype=str), cells.codes.to_numpy()

    def _refuse_thousands(self, column: str, spellings: pd.Series, codes: np.ndarray) -> None:
        """Refuse numbers such as 1,234, unless the column shows that the comma is a decimal sign.

        In files separated by semicolons, the same check applies to the point.
        """
        has_point = spellings.str.contains(".", regex=False).any()
        doubtful_marks = ",." if self.table.attrs.get("separator") == ";" else ","
        for mark in doubtful_marks:
            has_mark = spellings.str.contains(mark, regex=False)
            in_thousands = spellings[has_mark].str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}")
            if in_thousands.all() or (mark == "," and has_point):
                reason = (
                    f"“{mark}” may be a decimal sign or may mark thousands. Save the file without "
                    "thousands separators"
                )
                self.refuse(column, has_mark.to_numpy()[codes], reason)


def read_text(path: Path, encoding: str | None = None) -> tuple[str, str]:
    """Return the file's text and its encoding. The encoding is guessed if it is not given."""
    content = path.read_bytes()
    if not encoding:
        guess = chardet.detect(_telling_words(content), include_encodings=ENCODINGS)
        encoding = guess["encoding"] or "utf-8"
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except (UnicodeError, LookupError) as error:
        raise GazeError(
            f"{path} cannot be read as {encoding}. Name its encoding, or save it as UTF-8."
        ) from error


def recode(column: pd.Series, change: Callable[[Any], Any]) -> pd.Series:
    """Apply a function once to each distinct value, and return a categorical column.

    The column must have no missing values.
    """
    categories = column.astype("category").cat
    changed = pd.Series([change(value) for value in categories.categories.tolist()])
    codes, values = pd.factorize(changed, sort=True)
    recoded = pd.Categorical.from_codes(codes[categories.codes], values)
    return pd.Series(recoded, column.index, name=column.name)


def plain(label: str) -> str:
    """Return a label in a form that ignores case, extra spaces and padding zeros.

    >>> plain("P01"), plain("2,50"), plain("2.0"), plain("1.01")
    ('p1', '2.5', '2', '1.01')
    """
    label = " ".join(label.casefold().split())
    if re.fullmatch(r"-?\d+[.,]\d+", label):
        label = label.replace(",", ".").rstrip("0").rstrip(".")
    return re.sub(r"(?<![\d.])0+(?=\d)", "", label)


def spelt_as(labels: pd.Series, levels: Sequence[str]) -> pd.Series:
    """Respell each label as the level that it matches, if it matches exactly one level."""

    def level_of(label: str) -> str:
        alike = [level for level in levels if plain(level) == plain(label)]
        return alike[0] if len(alike) == 1 else label

    return labels.map(level_of, na_action="ignore").astype("category")


def twins(labels: Iterable[str]) -> list[str]:
    """Return the first two labels that differ only in spelling, or an empty list."""
    seen: dict[str, str] = {}
    for label in labels:
        if seen.setdefault(plain(label), label) != label:
            return [seen[plain(label)], label]
    return []


def refuse_twins(labels: pd.Series, remedy: str) -> None:
    """Refuse two labels that differ only in spelling, such as P01 and p1.

    `remedy` tells the user what to do if the labels are meant to be different.
    """
    if pair := twins(map(str, labels.dropna().unique())):
        raise GazeError(
            f"{labels.name} is both {pair[0]!r} and {pair[1]!r}. If these labels mean the same, "
            f"spell them the same way. If not, {remedy}."
        )


def refuse_sessions_as_readers(readers: pd.Series, taken: str, rivals: pd.DataFrame) -> None:
    """Refuse if the column `taken` for the participant seems to identify sessions.

    This is the case if one of the `rivals`, the other columns that could identify the participant,
    groups several of the `readers` together.
    """
    for name, rival in rivals.items():
        pairs = pd.DataFrame({"ours": readers, "theirs": rival}).dropna().drop_duplicates()
        if pairs["ours"].is_unique and not pairs["theirs"].is_unique:
            raise GazeError(
                f"By {taken} there are {len(pairs)} readers, and by {name} "
                f"{pairs['theirs'].nunique()}. Name the column that identifies readers with "
                f"--column participant={name}, or under data.columns in the study file. If trial "
                f"numbers restart in each session, also give trial={taken}+COLUMN."
            )


def _unescaped(cell: str) -> str:
    return cell[1:] if re.fullmatch(f"'{FORMULA}", cell) else cell


def _without_zero_decimals(cell: str) -> str:
    return re.sub(r"^(-?\d+)(\.0+|,00?)$", r"\1", cell)


def _plain_spelling(cell: str) -> str | None:
    spelling = unicodedata.normalize("NFKC", cell).lower().replace("−", "-")
    return None if spelling in MISSING else spelling


def _telling_words(content: bytes) -> bytes:
    """Return the bytes from which to guess the encoding: usually the distinct non-ASCII words.

    A table's numbers and repeated values would mislead the guess.
    """
    is_wide = content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or b"\0" in content[:1000]
    if is_wide or content.isascii():
        return content[:1000]
    lines = (line for line in BytesIO(content) if not line.isascii())
    words = re.split(rb'[\s,;"]+', b"".join(islice(lines, TELLING_LINES)))
    return b" ".join(word for word in dict.fromkeys(words) if not word.isascii())
