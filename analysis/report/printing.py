"""Fit a table to an A4 page with margins of one inch, and format the table as LaTeX."""

import re
from dataclasses import dataclass
from itertools import zip_longest
from math import ceil
from unicodedata import east_asian_width, normalize

FONT_POINTS = 8
# Widths are in ems. One em is FONT_POINTS points.
PAGE_WIDTH = 451 / FONT_POINTS
GAP = 6 / FONT_POINTS
NARROWEST_PROSE = 9
LONGEST_WORD = 18  # In characters. A longer word may be broken across lines.
# Character widths in TeX's Computer Modern, rounded up. Most other text fonts are narrower.
CHARACTER_WIDTHS = {
    **dict.fromkeys("0123456789aceforstgvxyz/", 0.54),
    **dict.fromkeys("bdhknpqu", 0.6),
    **dict.fromkeys(" \N{NBSP}.,:;'ilj", 0.36),
    **dict.fromkeys("()", 0.42),
    **dict.fromkeys("MW—", 1.1),
}
OTHER_WIDTH = 0.9

# A set of columns that are printed together. It maps each column's index to the column's width.
Part = dict[int, float]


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
# The characters that pdfLaTeX can typeset without an extra package.
WESTERN = re.compile(
    "[AEIOUaeiou][\u0300-\u0302\u0308]|[ANOano]\u0303|[Cc]\u0327|[Aa]\u030a|[ -~\nßæÆøØœŒ]"
)


@dataclass(frozen=True)
class PlainTable:
    """A table of plain text, ready for printing.

    The first `labels` columns name the rows. If a cell has a second line, that line is the
    published value.
    """

    caption: str
    headings: list[str]
    rows: list[list[str]]
    is_number: list[bool]
    labels: int

    def parts(self) -> list[Part]:
        """Return the columns in sets that each fit the width of the page.

        There is one set if all columns fit with their text wrapped. Otherwise there are several,
        and each repeats as many of the label columns as fit.
        """
        columns = range(len(self.headings))
        least = [self._least_width(column, NARROWEST_PROSE) for column in columns]
        if sum(least) + GAP * len(least) > PAGE_WIDTH:
            least = [self._least_width(column, NARROWEST_PROSE / 2) for column in columns]

        def needed(columns: list[int]) -> float:
            return sum(least[column] + GAP for column in columns)

        def fit_beside(labels: list[int], run: list[int]) -> bool:
            return needed([*labels, *run]) <= PAGE_WIDTH

        labels = list(range(self.labels))
        while labels and not all(fit_beside(labels, run) for run in self._runs(len(labels))):
            labels.pop()
        sets: list[list[int]] = [[]]
        for run in self._runs(len(labels)):
            if sets[-1] and not fit_beside(labels, sets[-1] + run):
                sets.append([])
            sets[-1] += run
        return [self._widened({column: least[column] for column in labels + own}) for own in sets]

    def full_width(self, column: int) -> float:
        """Return the width that the column needs if no text is wrapped."""
        return max(map(width_of, [self.headings[column], *self._lines(column)]))

    def height(self, part: Part) -> int:
        """Return the approximate number of printed lines in one part of the table."""
        return sum(
            max(_lines_taken(row[column], width) for column, width in part.items())
            for row in [self.headings, *self.rows]
        )

    def _lines(self, column: int) -> list[str]:
        return [line for row in self.rows for line in row[column].split("\n")]

    def _runs(self, start: int) -> list[list[int]]:
        """Group the columns from `start` on into runs that must be printed together.

        An estimate stays with its standard error and confidence limits, and a p-value stays with
        the corrected p-value.
        """
        runs: list[list[int]] = []
        for column in range(start, len(self.headings)):
            belongs_to_last = self.headings[column].startswith(("SE", "95%", "Corrected"))
            if runs and belongs_to_last and self.is_number[column] and len(runs[-1]) < 4:
                runs[-1].append(column)
            else:
                runs.append([column])
        return runs

    def _least_width(self, column: int, for_prose: float) -> float:
        lines = self._lines(column)
        words = [word for line in [self.headings[column], *lines] for word in line.split(" ")]
        widest_piece = max(width_of(piece) for word in words for piece in pieces_of(word))
        return max(widest_piece, min(max(map(width_of, lines)), for_prose), 1)

    def _widened(self, least: Part) -> Part:
        """Share the spare width among the columns, in proportion to how much more each needs."""
        spare = PAGE_WIDTH - sum(least.values()) - GAP * len(least)
        wanted = {column: max(self.full_width(column) - least[column], 0) for column in least}
        share = min(spare / (sum(wanted.values()) or 1), 1)
        return {column: least[column] + share * wanted[column] for column in least}


def width_of(text: str) -> float:
    """Return the approximate printed width of the text, in ems.

    >>> round(width_of("3.14"), 2), width_of("粵語")
    (1.98, 2.2)
    """
    return sum(
        1.1 if east_asian_width(letter) in "WF" else CHARACTER_WIDTHS.get(letter, OTHER_WIDTH)
        for letter in text
    )


def pieces_of(word: str) -> list[str]:
    """Split a word into pieces that must each stay on one line. Only long words are split."""
    return re.findall(".{1,6}", word) if len(word) > LONGEST_WORD else [word]


def latex(table: PlainTable, name: str) -> str:
    """Return the table as LaTeX.

    Each part of the table becomes a `table` float, or a `longtable` if the part is too tall.
    """
    label = re.sub(r"[^A-Za-z0-9]+", "-", name)
    caption = rf"\caption{{{_escaped(table.caption)}}}\label{{tab:{label}}}"
    blocks = []
    for part in table.parts():
        is_long = table.height(part) > MOST_LINES_IN_A_FLOAT
        blocks.append((_long_table if is_long else _float)(table, part, caption))
        caption = rf"\caption{{Further columns of Table~\ref{{tab:{label}}}.}}"
    body = "\n\n".join("\n".join(lines) for lines in blocks)
    return f"{_needs(body)}\n{body}\n"


def _lines_taken(cell: str, width: float) -> int:
    return sum(ceil(width_of(line) / width) or 1 for line in cell.split("\n"))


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
    """Return the LaTeX rows of the table's body.

    Published values get a separate row, which stays on the same page as the rebuilt values above.
    """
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
