"""A table as LaTeX that fits the page, and says in a comment what it needs."""

import re
from itertools import zip_longest
from unicodedata import normalize

from analysis.report.printing import FONT_POINTS, GAP, Part, PlainTable, pieces_of

MOST_LINES_IN_A_FLOAT = 40
ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*`"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "\N{NBSP}": "~",
        "“": "{``}",
        "”": "{''}",
        "‘": "{`}",
        "’": "{'}",
        "–": r"\textendash{}",
        "—": r"\textemdash{}",
        "…": r"\dots{}",
        "−": "$-$",
        "±": r"$\pm$",
        "×": r"$\times$",
        "·": r"$\cdot$",
        "≈": r"$\approx$",
        "≠": r"$\neq$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "→": r"$\rightarrow$",
        "²": "$^2$",
        "∞": r"$\infty$",
    }
)
# Letters that pdfLaTeX sets with no further package.
WESTERN = re.compile(
    "[AEIOUaeiou][\u0300-\u0302\u0308]|[ANOano]\u0303|[Cc]\u0327|[Aa]\u030a|[ -~\nßæÆøØœŒ]"
)


def latex(table: PlainTable, name: str) -> str:
    """A `table` float, or a `longtable` if it is too tall, for each part of the table."""
    label = re.sub(r"[^A-Za-z0-9]+", "-", name)
    caption = rf"\caption{{{_escaped(table.caption)}}}\label{{tab:{label}}}"
    blocks = []
    for part in table.parts():
        is_long = table.height(part) > MOST_LINES_IN_A_FLOAT
        blocks.append((_long_table if is_long else _float)(table, part, caption))
        caption = rf"\caption{{Further columns of Table~\ref{{tab:{label}}}.}}"
    body = "\n\n".join("\n".join(lines) for lines in blocks)
    return f"{_needs(body)}\n{body}\n"


def _needs(body: str) -> str:
    packages = ["booktabs", "array"]
    if r"\begin{longtable}" in body:
        packages.append("longtable")
    comment = f"% Needs \\usepackage{{{','.join(packages)}}}"
    if WESTERN.sub("", normalize("NFD", body)):
        comment += "\n% Needs XeLaTeX or LuaLaTeX, and a font for its text (for Chinese, xeCJK)."
    return comment


def _float(table: PlainTable, part: Part, caption: str) -> list[str]:
    return [
        r"\begin{table}[htbp]",
        r"\centering",
        caption,
        _size(),
        rf"\begin{{tabular}}{{{_columns(table, part)}}}",
        *_head(table, part),
        *_body(table, part),
        r"\end{tabular}",
        r"\end{table}",
    ]


def _long_table(table: PlainTable, part: Part, caption: str) -> list[str]:
    return [
        r"\begingroup",
        _size(),
        rf"\begin{{longtable}}{{{_columns(table, part)}}}",
        rf"{caption} \\",
        *_head(table, part),
        r"\endfirsthead",
        *_head(table, part),
        r"\endhead",
        *_body(table, part),
        r"\end{longtable}",
        r"\endgroup",
    ]


def _size() -> str:
    font = rf"\fontsize{{{FONT_POINTS}}}{{{FONT_POINTS + 2}}}\selectfont"
    return rf"{font}\setlength{{\tabcolsep}}{{{GAP * FONT_POINTS / 2:g}pt}}"


def _columns(table: PlainTable, part: Part) -> str:
    columns = []
    for column, width in part.items():
        ragged = r"\raggedleft" if table.is_number[column] else r"\raggedright"
        columns.append(rf">{{{ragged}\arraybackslash}}p{{{width * FONT_POINTS:.1f}pt}}")
    return "".join(columns)


def _head(table: PlainTable, part: Part) -> list[str]:
    return [r"\toprule", _row([table.headings[column] for column in part]), r"\midrule"]


def _body(table: PlainTable, part: Part) -> list[str]:
    """Published values get a row of their own, which no page break parts from ours."""
    rows = []
    for row in table.rows:
        lines = zip_longest(*(row[column].split("\n") for column in part), fillvalue="")
        rows.append("*\n".join(_row(list(line)) for line in lines))
    return [*rows, r"\bottomrule"]


def _row(cells: list[str]) -> str:
    return " & ".join(map(_escaped, cells)) + r" \\"


def _escaped(text: str) -> str:
    words = [
        r"\allowbreak{}".join(piece.translate(ESCAPES) for piece in pieces_of(word))
        for word in text.replace("\n", " ").split(" ")
    ]
    return re.sub("-(?=-)", "-{}", " ".join(words))
