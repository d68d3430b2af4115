"""Lay out a data frame as a readable table, with any published values under the rebuilt values."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from math import floor, log10
from typing import Any

import pandas as pd
from markupsafe import Markup

from analysis.report.labels import QUANTITIES, decimals, heading, telling, value_label
from analysis.report.printing import PlainTable
from analysis.report.templating import render

Record = dict[str, Any]

IDENTIFIERS = ("participant", "trial", "item", "text", "position", "part")
VERDICT_COLUMNS = ("verdict", "reproduces", "robustness")
SIGNS = {"exact": "=", "close": "≈", "differs": "≠", "not run": ""}

LEGEND = "Under each rebuilt value is the published one: = exact, ≈ close, ≠ differs."
LONGEST_PHRASE = 40  # In characters. A column with a longer entry is laid out as prose.
VALUES_AS_TEXT = ("published", "rebuilt")
# A formatted number, which may be followed by its confidence limits in parentheses.
NUMBER = re.compile(r"[−+<-]?[\d.,]*\d((%| ms| pp)? \(.*\))?")


@dataclass(frozen=True)
class Entry:
    """One cell of a table: its `text`, any `published` value, and the `verdict` on their match."""

    text: str
    is_number: bool = False
    published: str = ""
    verdict: str = ""

    @property
    def beneath(self) -> str:
        """The line shown under the value: the verdict's sign, followed by the published value."""
        return f"{SIGNS[self.verdict]}\N{NBSP}{self.published}".strip() if self.published else ""


class Formatter:
    """Formats the values of one column as table entries."""

    def __init__(self, column: pd.Series) -> None:
        self.name = str(column.name)
        is_numeric = pd.api.types.is_numeric_dtype(column)
        self.is_number = is_numeric and not pd.api.types.is_bool_dtype(column)
        self.places = _places(column) if self.is_number else 0

    def entry(self, value: Any, printed: Record | None = None) -> Entry:
        """Return the entry for a value. `printed` is the value's row from `Paper.compare`."""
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
            # A predictor with a small unit has a tiny slope. Show two significant digits.
            places = 1 - floor(log10(abs(value)))
        thousands = "" if self.name in IDENTIFIERS else ","
        return f"{value:z{thousands}.{places}f}".replace("-", "−")


def is_comparable(rebuilt: Any, verdict: str) -> bool:
    """Return whether the published value should be shown with the rebuilt value.

    A rebuilt value with the verdict "not run" comes from a different model than the published
    value, so the two cannot be compared.
    """
    return pd.isna(rebuilt) or verdict != "not run"


@dataclass(frozen=True)
class Column:
    """A heading and its entries.

    `is_label` marks a column that helps to name the rows. `is_value` marks a column that holds
    results even though its entries are text.
    """

    heading: str
    entries: list[Entry]
    is_label: bool = False
    is_value: bool = False

    @cached_property
    def is_number(self) -> bool:
        """Whether the column holds numbers and is not a label column."""
        texts = [entry.text for entry in self.entries if entry.text]
        is_numeric = any(entry.is_number for entry in self.entries)
        return not self.is_label and (is_numeric or all(map(NUMBER.fullmatch, texts)))

    @cached_property
    def is_prose(self) -> bool:
        """Whether any entry is longer than a short phrase."""
        return any(len(entry.text) > LONGEST_PHRASE for entry in self.entries)

    @property
    def is_result(self) -> bool:
        """Whether the column holds values, numbers or verdicts."""
        return self.is_value or self.is_number or any(entry.verdict for entry in self.entries)

    @property
    def is_constant(self) -> bool:
        """Whether the column has the same entry in all of its several rows, and is not a result."""
        return len(self.entries) > 1 and len(set(self.entries)) == 1 and not self.is_result

    def label(self, row: int) -> str:
        """Return an entry as part of a row's label. Numbers, "yes" and "no" get the heading too."""
        entry = self.entries[row]
        if entry.text in ("yes", "no") or NUMBER.fullmatch(entry.text):
            return f"{self.heading}: {entry.text}"
        return entry.text


@dataclass(frozen=True)
class Table:
    """A table's `columns`, and the `notes` to add to its caption."""

    columns: list[Column]
    notes: list[str]

    @cached_property
    def labels(self) -> list[Column]:
        """The columns that name the rows.

        These are the columns before the first result. If there is no result, or the table starts
        with one, they are the first column and any label columns directly after it.
        """
        leading = list(takewhile(lambda column: not column.is_result, self.columns))
        if 0 < len(leading) < len(self.columns):
            return leading
        first, *others = self.columns
        return [first, *takewhile(lambda column: column.is_label, others[:-1])] if others else []

    @property
    def values(self) -> list[Column]:
        """The columns after the label columns."""
        return self.columns[len(self.labels) :]

    @property
    def rows(self) -> list[tuple[Entry, ...]]:
        """The entries, row by row."""
        return list(zip(*(column.entries for column in self.columns), strict=True))

    @property
    def is_wordy(self) -> bool:
        """Whether the table is mostly text, so that a narrow screen should show rows as cards."""
        has_prose = any(column.is_prose for column in self.values)
        return has_prose or not any(column.is_number for column in self.values)

    def row_label(self, row: int) -> str:
        """Return all the labels of a row, joined into one string."""
        return " · ".join(filter(None, (column.label(row) for column in self.labels)))

    def html(self) -> Markup:
        """Return the table as HTML. The label columns stay in view while the table scrolls."""
        return render("table.html", table=self)

    def plain(self, caption: str) -> PlainTable:
        """Return the table as plain text, for LaTeX and Word."""
        return PlainTable(
            caption=" ".join([*caption.split(), *self.notes]),
            headings=[column.heading for column in self.columns],
            rows=[[_as_text(entry) for entry in row] for row in self.rows],
            is_number=[column.is_number for column in self.columns],
            labels=len(self.labels),
        )


def lay_out(
    frame: pd.DataFrame,
    show: Sequence[str],
    across: str | None = None,
    compared: pd.DataFrame | None = None,
    *,
    unit: str | pd.Series = "",
    headings: Mapping[str, str] = {},
    labels: Collection[str] = (),
) -> Table:
    """Return a `Table` of the columns in `show`. See `Report.table` for the options.

    `compared` is the result of `Paper.compare`. It adds the published values, and a row for each
    published row that was not rebuilt.
    """
    show = telling(frame, show) or list(show)
    frame, show, shared_unit = _with_unit(frame, show, unit, across)
    records, printed = _beside_printed(frame, compared)

    def column(name: str, is_label: bool) -> Column:
        formatter = Formatter(frame[name])
        entries = [
            formatter.entry(record.get(name), cells.get(name))
            for record, cells in zip(records, printed, strict=True)
        ]
        title = headings.get(name) or heading(name, shared_unit)
        return Column(title, entries, is_label, is_value=name in VALUES_AS_TEXT)

    if across is None:
        columns = [column(name, name in {*IDENTIFIERS, *labels}) for name in show]
    else:
        levels = [record[across] for record in records]
        columns = [column(name, name != show[-1]) for name in show]
        columns = _spread(columns, [value_label(across, level) for level in levels])

    notes = [LEGEND] if any(printed) else []
    if across and shared_unit:
        notes.insert(0, f"Unit: {shared_unit}.")
    return _without_constants(Table(columns, notes))


def with_published(frame: pd.DataFrame, compared: pd.DataFrame | None) -> pd.DataFrame:
    """Return the frame with a column `NAME_published` for each column that the paper prints."""
    records, printed = _beside_printed(frame, compared)
    rows = [
        {
            f"{name}_published": cell["published"]
            for name, cell in cells.items()
            if is_comparable(record.get(name), cell["verdict"])
        }
        for record, cells in zip(records, printed, strict=True)
    ]
    return frame.assign(**pd.DataFrame(rows[: len(frame)], index=frame.index))


def _places(column: pd.Series) -> int:
    name = str(column.name)
    if name.startswith("percent_"):
        return 1
    if (column.dropna() % 1 == 0).all():
        return 0
    if name in ("df", "df2") or name.split("_")[0] in ("ms", "points"):
        return 1
    return 2 if column.abs().max() >= 10 else 3


def _with_unit(
    frame: pd.DataFrame, show: list[str], unit: str | pd.Series, across: str | None
) -> tuple[pd.DataFrame, list[str], str]:
    """Return the frame, the columns to show, and the unit to put in the headings.

    If the rows have different units, the headings get none. Instead, a `unit` column is inserted
    before the first column that the units apply to.
    """
    if isinstance(unit, str):
        return frame, show, unit
    if unit.nunique() == 1:
        return frame, show, unit.dropna().iloc[0]
    quantities = [] if across else [name for name in show if name in QUANTITIES]
    place = show.index([*quantities, show[-1]][0])
    return frame.assign(unit=unit), [*show[:place], "unit", *show[place:]], ""


def _beside_printed(
    frame: pd.DataFrame, compared: pd.DataFrame | None
) -> tuple[list[Record], list[dict[str, Record]]]:
    """Return the rows, and each row's published cells by column name.

    The frame's rows come first, followed by the rows that only the paper has.
    """
    records = frame.to_dict("records")
    if compared is None:
        return records, [{} for _ in records]
    keys = list(compared.columns[: compared.columns.get_loc("column")])

    def key(record: Record) -> tuple[Any, ...]:
        return tuple(record[name] for name in keys)

    printed: dict[tuple[Any, ...], dict[str, Record]] = {}
    for cell in compared.to_dict("records"):
        printed.setdefault(key(cell), {})[cell["column"]] = cell
    rebuilt = set(map(key, records))
    records += [dict(zip(keys, row, strict=True)) for row in printed if row not in rebuilt]
    return records, [printed.get(key(record), {}) for record in records]


def _spread(columns: list[Column], levels: list[str]) -> list[Column]:
    """Pivot the last column to one column per level, with a row per combination of labels."""
    *labels, values = columns
    lines: dict[tuple[Entry, ...], dict[str, Entry]] = {}
    for row, level in enumerate(levels):
        stub = tuple(column.entries[row] for column in labels)
        lines.setdefault(stub, {})[level] = values.entries[row]
    stubs = [
        replace(column, entries=[stub[place] for stub in lines])
        for place, column in enumerate(labels)
    ]
    spread = [
        Column(level, [entries.get(level, Entry("")) for entries in lines.values()])
        for level in dict.fromkeys(levels)
    ]
    return [*stubs, *spread]


def _without_constants(table: Table) -> Table:
    """Move columns that are the same in every row into the notes, and drop empty columns."""
    filled = [column for column in table.columns if any(entry.text for entry in column.entries)]
    varying = [column for column in filled if not column.is_constant]
    if not varying:
        return table
    constants = [
        f"{column.heading}: {column.entries[0].text.rstrip('.')}."
        for column in filled
        if column.is_constant
    ]
    return Table(varying, [*constants, *table.notes])


def _as_text(entry: Entry) -> str:
    text = re.sub(r"[\s\x00-\x1f]+", " ", entry.text).strip()
    return f"{text}\n{entry.beneath}" if entry.published else text
