"""Cells of text -> numbers, ids and words. A cell that cannot be read is named, never emptied."""

import re
import unicodedata
from pathlib import Path
from typing import NoReturn

import numpy as np
import pandas as pd

from analysis.errors import GazeError
from analysis.io.files import recode
from analysis.io.writing import FORMULA

MISSING = {"", ".", "na", "n/a", "nan", "null", "none", "undefined", "undefinednull"}
NUMBER = r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?"
TRUTH = {"true": "1", "false": "0", "yes": "1", "no": "0"}


class Cells:
    """A table from `read_table`, column by column."""

    def __init__(self, table: pd.DataFrame, path: Path) -> None:
        self.table, self.path = table, path

    def words(self, column: str) -> pd.Series:
        """The text as it stands, less the apostrophe that keeps a spreadsheet from evaluating it."""
        return recode(
            self.table[column], lambda cell: cell[1:] if re.fullmatch(f"'{FORMULA}", cell) else cell
        )

    def labels(self, column: str, required: bool = False) -> pd.Series:
        """Ids and levels: 12 and 12.0 are the same, and Data Viewer's marks for no value are empty."""
        labels = recode(
            self.words(column), lambda cell: re.sub(r"^(-?\d+)(\.0+|,00?)$", r"\1", cell)
        )
        labels = labels.mask(labels.isin(["", ".", "UNDEFINED", "UNDEFINEDnull"]))
        if required:
            self.refuse(column, labels.isna(), "a value is needed")
        return labels.cat.remove_unused_categories()

    def levels(self, column: str) -> pd.Series:
        """Labels among which R's and pandas' marks for no value are empty too. As an id, NA may be initials."""
        labels = self.labels(column)
        return labels.mask(labels.isin(["NA", "N/A", "NaN", "nan"])).cat.remove_unused_categories()

    def joined(self, columns: list[str], required: bool = False) -> pd.Series:
        """One label from those of several columns."""
        if len(columns) == 1:
            return self.labels(columns[0], required)
        first, *rest = (self.labels(name, required=True).astype(str) for name in columns)
        return first.str.cat(rest, sep="_").astype("category")

    def numbers(
        self, column: str, least: float = -np.inf, whole: bool = False, required: bool = False
    ) -> pd.Series:
        spelt, codes = self._spellings(column)
        self.refuse(
            column,
            (spelt.notna() & ~spelt.str.fullmatch(NUMBER)).to_numpy()[codes],
            "it is not a number",
        )
        self._refuse_thousands(column, spelt, codes)
        numbers = pd.Series(
            spelt.str.replace(",", ".").astype(float).to_numpy()[codes], self.table.index
        )
        self.refuse(column, np.isinf(numbers), "it is not a finite number")
        self.refuse(
            column,
            numbers < least,
            "it cannot be negative" if least == 0 else f"it is below {least:g}",
        )
        if whole:
            self.refuse(column, numbers % 1 > 0, "it is not a whole number")
        if required:
            self.refuse(column, numbers.isna(), "a number is needed")
        return numbers

    def yes_or_no(self, column: str) -> pd.Series:
        self.table = self.table.assign(
            **{column: recode(self.table[column], lambda c: TRUTH.get(c.lower(), c))}
        )
        numbers = self.numbers(column, least=0, whole=True)
        self.refuse(column, numbers > 1, "it must be 0 or 1")
        return numbers

    def holds_numbers(self, column: str) -> bool:
        """Whether most of the cells with a value are numbers."""
        spelt, codes = self._spellings(column)
        return (
            2 * spelt.str.fullmatch(NUMBER).to_numpy()[codes].sum()
            >= spelt.notna().to_numpy()[codes].sum()
        )

    def refuse(self, column: str, is_bad: pd.Series | np.ndarray, reason: str) -> None:
        if is_bad.any():
            self._fail(column, self.table.index[np.argmax(is_bad)], reason)

    def _fail(self, column: str, row: int, reason: str) -> NoReturn:
        raise GazeError(
            f"{self.path}, row {row}, column {column}: {self.table.at[row, column][:60]!r}: {reason}."
        )

    def _spellings(self, column: str) -> tuple[pd.Series, np.ndarray]:
        cells = self.table[column].cat
        plain = [
            unicodedata.normalize("NFKC", cell).lower().replace("−", "-")
            for cell in cells.categories.tolist()
        ]
        return pd.Series(
            [None if cell in MISSING else cell for cell in plain], dtype=str
        ), cells.codes.to_numpy()

    def _refuse_thousands(self, column: str, spelt: pd.Series, codes: np.ndarray) -> None:
        """A mark is a decimal sign only if some number in the column shows that it is."""
        marked = {mark: spelt.str.contains(mark, regex=False) for mark in ",."}
        for mark in ",." if self.table.attrs.get("separator") == ";" else ",":
            in_thousands = spelt[marked[mark]].str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}")
            if in_thousands.all() or (mark == "," and marked["."].any()):
                reason = f"“{mark}” may be a decimal sign or may mark thousands; save it without thousands marks"
                self.refuse(column, marked[mark].to_numpy()[codes], reason)
