"""Executed notebooks -> self-contained HTML pages and their index."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from markupsafe import Markup
from nbconvert.filters import markdown2html_mistune
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from analysis.building.provenance import Provenance
from analysis.paths import bundled
from analysis.replication.published import load_paper
from analysis.report.notebook import METADATA_KEY
from analysis.report.templating import macros, render
from analysis.study import Study

Output = dict[str, Any]
CODE_STYLE = Markup("\n".join(HtmlFormatter().get_token_style_defs(".highlight")))


@dataclass(frozen=True)
class Site:
    """The pages of one study in one folder."""

    study: Study
    folder: Path
    notebooks: list[str]
    provenance: Provenance

    def write_page(self, name: str, executed: Any) -> list[Output]:
        """Write the notebook's page, and return what its outputs say about themselves."""
        blocks = [
            block for section in _sections(executed.cells) for block in _render_section(section)
        ]
        self._write(name, "page.html", blocks=blocks)
        return [about for cell in executed.cells for about, _ in _outputs(cell) if about]

    def write_index(self, outputs: dict[str, list[Output]], outdated: list[str]) -> None:
        in_order = [(page, output) for page in self.notebooks for output in outputs[page]]
        overviews = [
            output | {"page": page} for page, output in in_order if output["kind"] == "overview"
        ]
        overview = overviews[0] if overviews else None
        for page in self.notebooks:
            _add_verdicts(self.folder / f"{page}.html", overview)
        self._write(
            "index",
            "index.html",
            findings=[
                output | {"page": page} for page, output in in_order if output["kind"] == "finding"
            ],
            outputs=[(page, output) for page, output in in_order if "anchor" in output],
            overview=overview,
            paper=self.study.published and load_paper(self.study.published),
            outdated=[_title(name) for name in outdated],
        )

    def _write(self, name: str, template: str, **values: Any) -> None:
        titles = {notebook: _title(notebook) for notebook in self.notebooks}
        shared = {"study": self.study, "provenance": self.provenance, "code_style": CODE_STYLE}
        html = render(template, current=name, titles=titles, **shared, **values)
        (self.folder / f"{name}.html").write_text(f"{html}\n", encoding="utf-8")


def _add_verdicts(page: Path, overview: Output | None) -> None:
    """The verdicts come last in a build, and go back into the places that earlier pages keep for them."""

    def verdicts_on(place: re.Match[str]) -> str:
        html = ""
        if overview:
            item = next(item for item in overview["items"] if item["item"] == place["item"])
            claims = [claim for claim in overview["claims"] if claim["item"] == place["item"]]
            html = macros("verdicts.html").beside(item, claims)
        return f"<!--verdicts on {place['item']}-->{html}<!--/verdicts-->"

    places = re.compile("<!--verdicts on (?P<item>.*?)-->.*?<!--/verdicts-->", re.DOTALL)
    page.write_text(places.sub(verdicts_on, page.read_text(encoding="utf-8")), encoding="utf-8")


def _title(notebook: str) -> str:
    opening = nbformat.read(bundled("notebooks", f"{notebook}.ipynb"), as_version=4).cells[0].source
    return opening.splitlines()[0].lstrip("# ")


def _sections(cells: list[Any]) -> list[list[Any]]:
    sections: list[list[Any]] = []
    for cell in cells:
        if cell.cell_type == "markdown" and cell.source.startswith("#"):
            sections.append([])
        # The parameters hold paths of the machine that built the page; the footer gives the settings.
        if not {"parameters", "injected-parameters"} & set(cell.metadata.get("tags", [])):
            sections[-1].append(cell)
    return sections


def _render_section(cells: list[Any]) -> list[Markup]:
    left_out = [
        html for cell in cells for about, html in _outputs(cell) if about.get("kind") == "left_out"
    ]
    if left_out:
        return [Markup(markdown2html_mistune(cells[0].source.splitlines()[0])), left_out[0]]
    blocks = []
    for cell in cells:
        if cell.cell_type == "markdown":
            blocks.append(Markup(markdown2html_mistune(cell.source)))
            continue
        code = Markup(highlight(cell.source, PythonLexer(), HtmlFormatter()))
        blocks.append(
            Markup('<details class="code"><summary>Code</summary>{}</details>').format(code)
        )
        for about, html in _outputs(cell):
            if about.get("kind") == "figure":
                blocks.append(render("captioned.html", **about, source=about["files"][0]))
            elif about.get("kind") != "banner":
                blocks.append(html)
    return blocks


def _outputs(cell: Any) -> list[tuple[Output, Markup]]:
    """What each HTML output is, and its HTML. Streams are progress, and stay off the page."""
    shown = [output for output in cell.get("outputs", []) if "text/html" in output.get("data", {})]
    return [
        (dict(out.metadata.get(METADATA_KEY, {})), Markup(out.data["text/html"])) for out in shown
    ]
