"""A tidy frame as a table to read: HTML with any published values beside ours, and LaTeX."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from markupsafe import Markup

from analysis.labels import heading, value_label
from analysis.replication.published import decimals
from analysis.report.templating import render

Record = dict[str, Any]

VERDICT_COLUMNS = ("verdict", "reproduces", "robustness")
LATEX_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "\n": " ",
        "−": "$-$",
        "×": r"$\times$",
        "²": "$^2$",
        "∞": r"$\infty$",
    }
)


@dataclass(frozen=True)
class Entry:
    """What one cell of a table shows."""

    text: str
    is_number: bool = False
    published: str = ""
    verdict: str = ""


@dataclass(frozen=True)
class Table:
    """Entries under their headings."""

    headings: list[str]
    rows: list[list[Entry]]

    def html(self) -> Markup:
        """A table that scrolls within its page."""
        return render("table.html", table=self)

    def latex(self, caption: str) -> str:
        """A `table` environment for the booktabs package."""
        alignment = "".join("r" if entry.is_number else "l" for entry in self.rows[0])
        lines = [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{caption.translate(LATEX_ESCAPES)}}}",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            _latex_row(self.headings),
            r"\midrule",
            *(_latex_row([entry.text for entry in row]) for row in self.rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


def lay_out(
    frame: pd.DataFrame,
    show: Sequence[str],
    across: str | None = None,
    compared: pd.DataFrame | None = None,
) -> Table:
    """The columns in `show`. With `across`, the last of them is spread over that column's values.

    `compared`, from `Paper.compare`, adds the printed values, and rows for those not rebuilt.
    """
    records = frame.to_dict("records")
    keys: list[str] = []
    printed = {}
    if compared is not None:
        keys = list(compared.columns[: compared.columns.get_loc("column")])
        printed = {(_key(cell, keys), cell["column"]): cell for cell in compared.to_dict("records")}
        rebuilt = {_key(record, keys) for record in records}
        absent = dict.fromkeys(key for key, _ in printed if key not in rebuilt)
        records += [dict(zip(keys, key, strict=True)) for key in absent]

    def entry(record: Record, column: str) -> Entry:
        return _entry(frame[column], record.get(column), printed.get((_key(record, keys), column)))

    if across is None:
        rows = [[entry(record, name) for name in show] for record in records]
        return Table([heading(name) for name in show], rows)

    *labels, value = show
    levels = list(dict.fromkeys(record[across] for record in records))
    lines: dict[tuple[Entry, ...], dict[Any, Entry]] = {}
    for record in records:
        stub = tuple(entry(record, name) for name in labels)
        lines.setdefault(stub, {})[record[across]] = entry(record, value)
    headings = [*map(heading, labels), *(value_label(across, level) for level in levels)]
    rows = [
        [*stub, *(entries.get(level, Entry("")) for level in levels)]
        for stub, entries in lines.items()
    ]
    return Table(headings, rows)


def _key(record: Record, keys: list[str]) -> tuple[Any, ...]:
    return tuple(record[key] for key in keys)


def _latex_row(texts: Sequence[str]) -> str:
    return " & ".join(text.translate(LATEX_ESCAPES) for text in texts) + r" \\"


def _entry(column: pd.Series, value: Any, printed: Record | None) -> Entry:
    is_number = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
    if pd.isna(value):
        text = "not run" if printed else ""
    elif is_number:
        text = _number(column, value, printed)
    else:
        text = value_label(str(column.name), value)

    # A value that was rebuilt yet not compared comes from another model than the published one.
    if printed and (pd.isna(value) or printed["verdict"] != "not run"):
        published = printed["published"].replace("-", "−") if is_number else printed["published"]
        return Entry(text, is_number, published, printed["verdict"])
    return Entry(text, is_number, verdict=text if column.name in VERDICT_COLUMNS else "")


def _number(column: pd.Series, value: float, printed: Record | None) -> str:
    name = str(column.name)
    if value == float("inf"):
        return "∞"
    if name == "p" or name.startswith("p_"):
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    places = _places(column)
    if printed and printed["verdict"] == "differs":
        places = max(places, decimals(printed["published"]))
    elif printed:
        places = decimals(printed["published"])
    return f"{value:z,.{places}f}".replace("-", "−")


def _places(column: pd.Series) -> int:
    name = str(column.name)
    if name.startswith("percent_"):
        return 1
    if (column.dropna() % 1 == 0).all():
        return 0
    if name in ("df", "df2") or name.split("_")[0] in ("ms", "points"):
        return 1
    return 2 if column.abs().max() >= 10 else 3
