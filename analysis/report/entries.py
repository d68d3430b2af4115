"""What one cell of a table shows: a value at its column's precision, and any published one."""

from dataclasses import dataclass
from math import floor, log10
from typing import Any

import pandas as pd

from analysis.labels import value_label
from analysis.replication.published import decimals

Record = dict[str, Any]

IDENTIFIERS = ("participant", "trial", "item", "text", "position", "part")
VERDICT_COLUMNS = ("verdict", "reproduces", "robustness")
SIGNS = {"exact": "=", "close": "≈", "differs": "≠", "not run": ""}


@dataclass(frozen=True)
class Entry:
    """Our value as text, with any `published` one and the `verdict` on the two."""

    text: str
    is_number: bool = False
    published: str = ""
    verdict: str = ""

    @property
    def beneath(self) -> str:
        """The published value, behind the sign of its verdict."""
        return f"{SIGNS[self.verdict]}\N{NBSP}{self.published}".strip() if self.published else ""


class Formatter:
    """Makes the entries of one column."""

    def __init__(self, column: pd.Series) -> None:
        self.name = str(column.name)
        is_numeric = pd.api.types.is_numeric_dtype(column)
        self.is_number = is_numeric and not pd.api.types.is_bool_dtype(column)
        self.places = _places(column) if self.is_number else 0

    def entry(self, value: Any, printed: Record | None = None) -> Entry:
        """`printed` is the value's row of `Paper.compare`."""
        if pd.isna(value):
            text = "not run" if printed else ""
        elif self.is_number:
            text = self._number(value, printed)
        else:
            text = value_label(self.name, value)

        if printed and is_comparable(value, printed["verdict"]):
            published = printed["published"]
            published = published.replace("-", "−") if self.is_number else published
            return Entry(text, self.is_number, published, printed["verdict"])
        return Entry(text, self.is_number, verdict=text if self.name in VERDICT_COLUMNS else "")

    def _number(self, value: float, printed: Record | None) -> str:
        if value == float("inf"):
            return "∞"
        if self.name == "p" or self.name.startswith("p_"):
            return "<0.001" if value < 0.001 else f"{value:.3f}"
        places = self.places
        if printed and printed["verdict"] == "differs":
            places = max(places, decimals(printed["published"]))
        elif printed:
            places = decimals(printed["published"])
        elif self.name in ("estimate", "se") and 1e-6 < abs(value) < 0.005:
            places = 1 - floor(log10(abs(value)))  # Two digits of a slope for a small unit.
        thousands = "" if self.name in IDENTIFIERS else ","
        return f"{value:z{thousands}.{places}f}".replace("-", "−")


def is_comparable(rebuilt: Any, verdict: str) -> bool:
    """A value that was rebuilt yet not judged comes from another model than the published one."""
    return pd.isna(rebuilt) or verdict != "not run"


def _places(column: pd.Series) -> int:
    name = str(column.name)
    if name.startswith("percent_"):
        return 1
    if (column.dropna() % 1 == 0).all():
        return 0
    if name in ("df", "df2") or name.split("_")[0] in ("ms", "points"):
        return 1
    return 2 if column.abs().max() >= 10 else 3
