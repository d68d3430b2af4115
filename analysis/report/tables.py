"""A tidy frame as a table to read: HTML with any published values beside ours, and LaTeX."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from markupsafe import Markup

from analysis.labels import heading, value_label
from analysis.replication.published import decimals
from analysis.report.templating import render

VERDICT_COLUMNS = ("verdict", "reproduces", "robustness")
LATEX_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
    }
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " "}
    | {"−": "$-$", "×": r"$\times$", "²": "$^2$", "∞": r"$\infty$"}
)


@dataclass(frozen=True)
class Cell:
    text: str
    is_number: bool = False
    published: str = ""
    verdict: str = ""


@dataclass(frozen=True)
class Table:
    headings: list[str]
    rows: list[list[Cell]]

    def html(self) -> Markup:
        return render("table.html", table=self)

    def latex(self, caption: str) -> str:
        """A `table` environment for the booktabs package."""
        alignment = (
            "".join("r" if cell.is_number else "l" for cell in self.rows[0]) if self.rows else "l"
        )
        lines = [self.headings, *([cell.text for cell in row] for row in self.rows)]
        head, *body = (
            " & ".join(text.translate(LATEX_ESCAPES) for text in line) + r" \\" for line in lines
        )
        opening = [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{caption.translate(LATEX_ESCAPES)}}}",
        ]
        tabular = [
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            head,
            r"\midrule",
            *body,
            r"\bottomrule",
        ]
        return "\n".join([*opening, *tabular, r"\end{tabular}", r"\end{table}", ""])


def lay_out(
    frame: pd.DataFrame,
    show: Sequence[str],
    across: str | None = None,
    compared: pd.DataFrame | None = None,
) -> Table:
    """The columns in `show`. With `across`, the last of them is spread over that column's values.

    `compared`, from `Paper.compare`, adds the printed values, and rows for those that were not rebuilt.
    """
    records = frame.to_dict("records")
    keys: list[str] = []
    printed = {}
    if compared is not None:
        keys = list(compared.loc[:, :"column"].columns[:-1])
        printed = {
            (*(cell[key] for key in keys), cell["column"]): cell
            for cell in compared.to_dict("records")
        }
        rebuilt = {tuple(record[key] for key in keys) for record in records}
        absent = dict.fromkeys(place[:-1] for place in printed if place[:-1] not in rebuilt)
        records += [dict(zip(keys, place, strict=True)) for place in absent]

    def cell(record: dict[str, Any], column: str) -> Cell:
        return _cell(
            frame[column], record.get(column), printed.get((*(record[key] for key in keys), column))
        )

    if across is None:
        return Table(
            [heading(name) for name in show],
            [[cell(row, name) for name in show] for row in records],
        )
    *stub, value = show
    spread = list(dict.fromkeys(record[across] for record in records))
    lines: dict[tuple[Cell, ...], dict[Any, Cell]] = {}
    for record in records:
        lines.setdefault(tuple(cell(record, name) for name in stub), {})[record[across]] = cell(
            record, value
        )
    return Table(
        [*map(heading, stub), *(value_label(across, name) for name in spread)],
        [
            [*labels, *(cells.get(name, Cell("")) for name in spread)]
            for labels, cells in lines.items()
        ],
    )


def _cell(column: pd.Series, value: Any, printed: dict[str, Any] | None) -> Cell:
    name = str(column.name)
    is_number = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
    if pd.isna(value):
        text = "not run" if printed else ""
    elif not is_number:
        text = value_label(name, value)
    elif name.startswith("percent_"):
        text = f"{value:z.1f}".replace("-", "−")
    elif value == float("inf"):
        text = "∞"
    elif name == "p" or name.startswith("p_"):
        text = "<0.001" if value < 0.001 else f"{value:.3f}"
    else:
        places = decimals(printed["published"]) if printed else _places(column)
        if printed and printed["verdict"] == "differs":
            places = max(places, _places(column))
        text = f"{value:z,.{places}f}".replace("-", "−")
    # A value that was rebuilt yet not compared comes from another model than the published one.
    if printed and (pd.isna(value) or printed["verdict"] != "not run"):
        shown = printed["published"].replace("-", "−") if is_number else printed["published"]
        return Cell(text, is_number, shown, printed["verdict"])
    return Cell(text, is_number, verdict=text if name in VERDICT_COLUMNS else "")


def _places(column: pd.Series) -> int:
    if (column.dropna() % 1 == 0).all():
        return 0
    return 1 if column.name == "df" else 2 if column.abs().max() >= 10 else 3
