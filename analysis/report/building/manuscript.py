"""Collect the results text and tables of a study's executed notebooks in one Word document."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
import nbformat
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Mm, Pt, RGBColor

from analysis.report.building.archive import about_output
from analysis.report.printing import FONT_POINTS, GAP, Part, PlainTable

WORD_FILE = "results.docx"
MOST_ROWS = 1000
TEXT_STYLE = "Table Text"
NUMBER_STYLE = "Table Number"
TABLE_STYLE = "Results Table"
# Tables have three horizontal rules, as in journals. Margins are in twentieths of a point.
RULE = 'w:val="single" w:sz="6" w:space="0" w:color="000000"'
MARGIN = f'w:w="{round(10 * GAP * FONT_POINTS)}" w:type="dxa"'
TABLE_LOOK = f"""
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ResultsTable">
  <w:name w:val="{TABLE_STYLE}"/>
  <w:tblPr>
    <w:tblBorders><w:top {RULE}/><w:bottom {RULE}/></w:tblBorders>
    <w:tblCellMar><w:left {MARGIN}/><w:right {MARGIN}/></w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:tcPr><w:tcBorders><w:bottom {RULE}/></w:tcBorders></w:tcPr>
  </w:tblStylePr>
</w:style>
"""


def write_manuscript(
    folder: Path, title: str, opening: Sequence[str], pages: Mapping[str, str]
) -> None:
    """Write the Word file: the `opening` paragraphs, then each page's title, text and tables."""
    document = _blank_document(title)
    for paragraph in filter(None, opening):
        document.add_paragraph(_printable(paragraph))
    for name, page_title in pages.items():
        headings = {1: page_title}
        for section, about in _results(folder / "notebooks" / f"{name}.ipynb"):
            headings |= section
            for level, heading in headings.items():
                document.add_heading(_printable(heading), level)
            headings = {}
            if about["kind"] == "table":
                _add_table(document, PlainTable(**json.loads(about["plain"])), about["files"])
            else:
                for line in about["text"].splitlines():
                    document.add_paragraph(_printable(line))
    _save(document, folder / WORD_FILE)


def _results(path: Path) -> Iterator[tuple[dict[int, str], dict[str, Any]]]:
    """Yield the metadata of each paragraph and table in a notebook.

    Each comes with its section's heading by level, which is empty after the section's first item.
    """
    section = {}
    for cell in nbformat.reads(path.read_text(encoding="utf-8"), as_version=4).cells:
        if cell.cell_type == "markdown" and (heading := re.match("## +(.+)", cell.source)):
            section = {2: heading[1]}
        for about in map(about_output, cell.get("outputs", [])):
            if about.get("kind") in ("text", "finding", "table"):
                yield section, about
                section = {}


def _blank_document(title: str) -> Document:
    document = docx.Document()
    document.core_properties.title = _printable(title)[:255]
    document.core_properties.author = ""
    document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width = Mm(210)
    page.page_height = Mm(297)
    page.left_margin = page.right_margin = Inches(1)

    document.styles.element.append(parse_xml(TABLE_LOOK))
    caption = document.styles["Caption"]
    caption.font.bold = False
    caption.font.color.rgb = RGBColor(0, 0, 0)
    caption.paragraph_format.keep_with_next = True
    caption.paragraph_format.space_before = Pt(12)
    for name in (TEXT_STYLE, NUMBER_STYLE):
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.name = "Times New Roman"
        style.font.size = Pt(FONT_POINTS)
        style.paragraph_format.space_after = Pt(1)
    document.styles[NUMBER_STYLE].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    document.add_heading(_printable(title), 0)
    return document


def _add_table(document: Document, table: PlainTable, files: list[str]) -> None:
    document.add_paragraph(_printable(table.caption), "Caption")
    if len(table.rows) > MOST_ROWS:
        document.add_paragraph(f"Its {len(table.rows):,} rows are in {files[0]}.")
        return
    for number, part in enumerate(table.parts()):
        if number:
            document.add_paragraph("Further columns of the same table.", "Caption")
        _add_part(document, table, part)
    document.add_paragraph(style=TEXT_STYLE)


def _add_part(document: Document, table: PlainTable, part: Part) -> None:
    grid = document.add_table(rows=0, cols=len(part), style=TABLE_STYLE)
    grid.autofit = False
    for column, width in zip(grid.columns, part.values(), strict=True):
        column.width = Pt((width + GAP) * FONT_POINTS)

    # Copying one formatted row is much faster than making each row with python-docx.
    blank = grid.add_row()
    blank._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))  # Keep the row on one page.
    for cell, column in zip(blank.cells, part, strict=True):
        cell.paragraphs[0].style = NUMBER_STYLE if table.is_number[column] else TEXT_STYLE
        cell.paragraphs[0].add_run()
    grid._tbl.remove(blank._tr)
    for row in [table.headings, *table.rows]:
        line = deepcopy(blank._tr)
        for run, column in zip(line.xpath(".//w:r"), part, strict=True):
            run.text = _printable(row[column])
        grid._tbl.append(line)
    grid.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # Repeat on every page.


def _printable(text: str) -> str:
    """Replace control characters with spaces, because Word's XML does not allow them."""
    return re.sub("[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", text)


def _save(document: Document, path: Path) -> None:
    """Save the document without timestamps, so that the same results give an identical file."""
    saved = BytesIO()
    document.save(saved)
    with ZipFile(saved) as dated, ZipFile(path, "w") as timeless:
        for name in dated.namelist():
            timeless.writestr(ZipInfo(name), dated.read(name), ZIP_DEFLATED)
