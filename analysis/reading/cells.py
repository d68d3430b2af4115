"""Decode files as text, and convert cells to numbers, ids and words.

A cell that cannot be read raises an error that names its row and column. It is never silently
treated as missing.
"""

import re
import unicodedata
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import chardet
import numpy as np
import pandas as pd

from analysis.core.errors import GazeError
from analysis.reading.columns import find_column
from analysis.reading.ids import as_label, plain

MISSING = {"", ".", "na", "n/a", "nan", "null", "none", "undefined", "undefinednull", "#null!"}
EMPTY = ["", ".", "UNDEFINED", "UNDEFINEDnull", "#NULL!"]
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

IF_A_CODE = "If it means no value, list it under data.missing or with --missing"
NO_VALUE = ["NA", "N/A", "n/a", "NaN", "nan", "#N/A", "#REF!", "#VALUE!", "#DIV/0!"]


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

    def labels(self, column: str) -> pd.Series:
        """Return the column as factor levels.

        12, 12.0 and １２ become the same label. Programs' codes for no value become missing.
        """
        labels = recode(self.words(column), as_label)
        return labels.mask(labels.isin(EMPTY)).cat.remove_unused_categories()

    def levels(self, column: str) -> pd.Series:
        """Return the column as labels, and also treat NA, NaN and spreadsheets' errors as missing.

        `labels` keeps these codes, because a factor level NA could mean North America.
        """
        labels = self.labels(column)
        return labels.mask(labels.isin(NO_VALUE)).cat.remove_unused_categories()

    def joined(self, columns: list[str], is_id: bool = False) -> pd.Series:
        """Combine several columns into one label, which is missing if any of its parts is."""
        first, *rest = map(self.levels if is_id else self.labels, columns)
        if not rest:
            return first
        parts = [part.astype(str) for part in rest]
        return first.astype(str).str.cat(parts, sep="_").astype("category")

    def numbers(
        self, column: str, least: float = -np.inf, whole: bool = False, required: bool = False
    ) -> pd.Series:
        """Return the column as floats. The decimal sign may be a point or a comma."""
        spellings, codes = self._spellings(column)
        is_no_number = spellings.notna() & ~spellings.str.fullmatch(NUMBER)
        self.refuse(column, is_no_number.to_numpy()[codes], "it is not a number. Correct the cell")
        values = spellings.str.replace(",", ".").astype(float)
        self._refuse_thousands(column, spellings, values, codes)

        numbers = pd.Series(values.to_numpy()[codes], self.table.index)
        self.refuse(column, np.isinf(numbers), "it is not a finite number. Correct the cell")
        too_low = "it cannot be negative" if least == 0 else f"it is below {least:g}"
        self.refuse(column, numbers < least, f"{too_low}. Correct the cell. {IF_A_CODE}")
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
        if "none" in self.table[column].cat.categories or self._holds_ids(column):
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
        self.refuse(column, numbers > 1, f"it must be 0 or 1. Correct the cell. {IF_A_CODE}")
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
            place = int(np.argmax(is_bad))
            row, cell = self.table.index[place], self.table[column].iloc[place][:60]
            raise GazeError(f"{self.source}, row {row}, column {column}: {cell!r}: {reason}.")

    def _spellings(self, column: str) -> tuple[pd.Series, np.ndarray]:
        """Return the column's distinct values in normalised form, and each row's index in them."""
        cells = self.table[column].cat
        spellings = [_plain_spelling(cell) for cell in cells.categories.tolist()]
        return pd.Series(spellings, dtype=str), cells.codes.to_numpy()

    def _holds_ids(self, column: str) -> bool:
        """Return whether reading the cells as numbers would lose something, as in 007 or 1.10."""
        cells = self.table[column].cat.categories.to_series()
        if cells.str.fullmatch(r"0\d+").any():
            return True
        decimals = cells[cells.str.fullmatch(r"\d+\.\d*[1-9]0*")]
        return bool(decimals.str.rstrip("0").duplicated().any())

    def _refuse_thousands(
        self, column: str, spellings: pd.Series, values: pd.Series, codes: np.ndarray
    ) -> None:
        """Refuse numbers such as 1,234 or 1.234 if the sign could mark thousands.

        A comma is doubtful unless the column shows that it is a decimal sign, and so is a point in
        a file with semicolons. In other files, a point is doubtful if the numbers that have one are
        far smaller than the whole numbers, as in 498, 1.372 and 610.
        """
        has_point = spellings.str.contains(".", regex=False).any()
        for mark in ",.":
            has_mark = spellings.str.contains(mark, regex=False)
            if not has_mark.any():
                continue
            in_thousands = spellings[has_mark].str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}")
            if mark == ",":
                is_doubtful = in_thousands.all() or has_point
            elif self.table.attrs.get("separator") == ";" and in_thousands.all():
                is_doubtful = True
            else:
                # A spreadsheet shortens 1.370 to 1.37, so some numbers have fewer digits.
                small, whole = values[has_mark], values[~has_mark & (values > 0)]
                is_apart = 10 * small.median() < whole.median() and whole.max() < 1000
                is_doubtful = in_thousands.mean() > 0.5 and small.min() >= 1 and is_apart
            if is_doubtful:
                reason = (
                    f"“{mark}” may be a decimal sign or may mark thousands. Save the file without "
                    "thousands separators. If it is a decimal sign, save the column with four "
                    "decimals"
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


def _unescaped(cell: str) -> str:
    return cell[1:] if re.fullmatch(f"'{FORMULA}", cell) else cell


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
