"""Turn executed notebooks into HTML pages, and write the study's index and the list of studies."""

import re
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markupsafe import Markup
from nbconvert.filters import markdown2html_mistune, strip_ansi
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from analysis.core.errors import GazeError
from analysis.reading.files import is_our_page
from analysis.report.building.archive import about_output, save_notebook
from analysis.report.building.manifest import FILE, Manifest, read_manifest
from analysis.report.building.manuscript import WORD_FILE, write_manuscript
from analysis.report.building.provenance import Provenance
from analysis.report.templating import render
from analysis.study.study_file import Study

Output = dict[str, Any]

CODE_STYLE = Markup("\n".join(HtmlFormatter().get_token_style_defs(".highlight")))
NOTE = re.compile("<!--note on (?P<item>.*?)-->.*?<!--/note-->", re.DOTALL)
ANCHOR_LINK = re.compile('<a href="#(?P<anchor>[^"]*)">(?P<text>.*?)</a>', re.DOTALL)
SECTION = re.compile('<h2 id="(?P<anchor>[^"]*)">(?P<title>.*?)(<a class="anchor-link".*?)?</h2>')
NOTEBOOK_LINK = re.compile(r'<a href="(?P<name>[\w-]+)\.ipynb">(?P<text>.*?)</a>', re.DOTALL)
FEWEST_SECTIONS = 3  # A page with fewer sections has no table of contents.
GLOSSARY = "FFD, SFD and TFD are first, second and total fixation duration."
SIMULATED = "These data are simulated. Nothing here is a finding about real readers."

IMAGES = ("image/png", "image/jpeg", "image/svg+xml")
# Pages omit these outputs. A page has its own notice of simulated data, and links to saved figures.
NOT_ON_THE_PAGE = ("banner", "saved_image")


@dataclass(frozen=True)
class Site:
    """Writes the pages of one study to one folder. `titles` gives each page's title, in order."""

    study: Study
    folder: Path
    titles: dict[str, str]
    provenance: Provenance

    @property
    def notices(self) -> list[str]:
        """The warnings to show above the results, such as that the data are simulated."""
        simulated = SIMULATED if self.study.simulated else ""
        return [notice for notice in (simulated, self.provenance.caution) if notice]

    def write_page(self, name: str, notebook: NotebookNode) -> list[Output]:
        """Save the notebook and its HTML page, and return the metadata of the outputs."""
        file = f"notebooks/{name}.ipynb"
        save_notebook(notebook, self.folder / file)
        has_title = title_of(notebook) is not None
        blocks = [self._with_links_to_pages(block) for block in blocks_of(notebook)]
        self._write(name, "page.html", blocks=blocks, has_title=has_title, file=file)
        outputs = [about_output(one) for cell in notebook.cells for one in cell.get("outputs", [])]
        ours = [about for about in outputs if about and about["kind"] not in NOT_ON_THE_PAGE]
        for about in ours:
            about.pop("plain", None)  # The notebook has the table's text, so the manifest omits it.
        return [*ours, {"kind": "notebook", "files": [file]}]

    def write_index(self, outputs: dict[str, list[Output]]) -> None:
        """Write the index and the Word file, and add the overview's notes to the pages."""
        in_order = [output | {"page": page} for page in self.titles for output in outputs[page]]
        overview = _overview_among(in_order)
        for page in self.titles:
            _add_notes(self.folder / f"{page}.html", overview["notes"] if overview else {})
        self._write(
            "index",
            "index.html",
            findings=[output for output in in_order if output["kind"] == "finding"],
            figures=[output for output in in_order if output["kind"] == "figure"],
            overview=overview,
            word_file=WORD_FILE,
            glossary=GLOSSARY,
        )
        answer: Any = overview["answer"] if overview else {}
        opening = [*self.notices, self.study.description, GLOSSARY]
        opening += [f"{heading}. {text}" for heading, text in answer.items()]
        write_manuscript(self.folder, self.study.title, opening, self.titles)

    def _with_links_to_pages(self, block: Markup) -> Markup:
        """Point links to notebooks at their pages. A link with no such page becomes plain text."""

        def to_page(link: re.Match[str]) -> str:
            if link["name"] not in self.titles:
                return link["text"]
            return f'<a href="{link["name"]}.html">{link["text"]}</a>'

        return Markup(NOTEBOOK_LINK.sub(to_page, str(block)))

    def _write(self, name: str, template: str, **values: Any) -> None:
        html = render(
            template,
            current=name,
            titles=self.titles,
            study=self.study,
            provenance=self.provenance,
            notices=self.notices,
            code_style=CODE_STYLE,
            **values,
        )
        page = _with_contents(str(html))
        (self.folder / f"{name}.html").write_text(f"{page}\n", encoding="utf-8")


def list_studies(out: Path) -> None:
    """Write `out/index.html`, which lists the studies built in `out`.

    If the user has their own file of that name, nothing is written.
    """
    index = out / "index.html"
    if index.exists() and not is_our_page(index):
        return
    studies = {}
    for manifest in sorted(out.glob(f"[!.]*/{FILE}"), key=lambda path: path.parent):
        with suppress(GazeError):  # Skip a folder whose manifest was not written by a build.
            studies[manifest.parent.name] = read_manifest(manifest.parent)
    in_order = sorted(studies.items(), key=lambda study: _rank(study[1]))
    html = render("studies.html", studies=dict(in_order))
    index.write_text(f"{html}\n", encoding="utf-8")


def title_of(notebook: NotebookNode) -> str | None:
    """Return the notebook's first top-level heading, or None if there is none."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and (heading := re.match(r"\s*# +(.+)", cell.source)):
            return heading[1].strip()
    return None


def blocks_of(notebook: NotebookNode) -> list[Markup]:
    """Return the notebook's content as blocks of HTML.

    If `Report.has` left a section out, only its heading and the reason are kept.
    """
    blocks = []
    for cells in _sections(notebook.cells):
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        left_out = [output for output in outputs if about_output(output).get("kind") == "left_out"]
        if left_out and _is_heading(cells[0]):
            blocks.append(_markdown(cells[0].source.splitlines()[0]))
            blocks.append(Markup(left_out[0].data["text/html"]))
        else:
            blocks += [block for cell in cells for block in _cell(cell)]
    return blocks


def _rank(study: Manifest) -> tuple[bool, bool]:
    """Return a sort key that puts replications of papers first and simulations last."""
    return study.simulated, not study.published


def _with_contents(html: str) -> str:
    """Insert a table of contents before the first section, if the page has enough sections."""
    sections = list(SECTION.finditer(html))
    if len(sections) < FEWEST_SECTIONS:
        return html
    headings = [(Markup(one["anchor"]), Markup(one["title"]).striptags()) for one in sections]
    start = sections[0].start()
    return f"{html[:start]}{render('contents.html', headings=headings)}\n{html[start:]}"


def _overview_among(outputs: list[Output]) -> Output | None:
    """Return the output of `Report.overview`, if any, with its links pointed at the right pages."""
    overview = next((output for output in outputs if output["kind"] == "overview"), None)
    if overview is None:
        return None
    targets = {"": f"{overview['page']}.html"}
    for output in outputs:
        if anchor := output.get("anchor"):
            targets[anchor] = f"{output['page']}.html#{anchor}"

    def to_page(link: re.Match[str]) -> str:
        if link["anchor"] not in targets:
            return link["text"]
        return f'<a href="{quote(targets[link["anchor"]], safe="#")}">{link["text"]}</a>'

    def linked(html: str) -> Markup:
        return Markup(ANCHOR_LINK.sub(to_page, html))

    return overview | {
        "introduction": linked(overview["introduction"]),
        "details": linked(overview["details"]),
        "notes": {item: linked(note) for item, note in overview["notes"].items()},
    }


def _add_notes(page: Path, notes: Mapping[str, str]) -> None:
    """Fill the page's placeholders with the overview's notes.

    This is a separate step because the overview is built after the pages that show its notes.
    """

    def note(place: re.Match[str]) -> str:
        return f"<!--note on {place['item']}-->{notes.get(place['item'], '')}<!--/note-->"

    page.write_text(NOTE.sub(note, page.read_text(encoding="utf-8")), encoding="utf-8")


def _sections(cells: list[NotebookNode]) -> list[list[NotebookNode]]:
    sections: list[list[NotebookNode]] = []
    for cell in cells:
        if _is_heading(cell) or not sections:
            sections.append([])
        sections[-1].append(cell)
    return sections


def _is_heading(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and cell.source.startswith("#")


def _cell(cell: NotebookNode) -> list[Markup]:
    if cell.cell_type == "markdown":
        return [_markdown(cell.source)]
    if cell.cell_type != "code":
        return []
    code = _code(cell)
    blocks = [_output(output, cell.metadata.get("alt", ""), code) for output in cell.outputs]
    if not any(map(_is_figure, cell.outputs)):
        blocks.insert(0, code)
    return [block for block in blocks if block]


def _code(cell: NotebookNode) -> Markup:
    # Parameter cells are hidden, because the page's footer already gives the settings.
    is_parameters = {"parameters", "injected-parameters"} & set(cell.metadata.get("tags", []))
    if is_parameters or not cell.source.strip():
        return Markup()
    code = Markup(highlight(cell.source, PythonLexer(), HtmlFormatter()))
    title = "Code of this figure" if any(map(_is_figure, cell.outputs)) else "Code"
    return Markup('<details class="code"><summary>{}</summary>{}</details>').format(title, code)


def _is_figure(output: NotebookNode) -> bool:
    return any(kind in output.get("data", {}) for kind in IMAGES)


def _output(output: NotebookNode, alt: str, code: Markup) -> Markup:
    """Return the HTML of one output. A figure gets its cell's `code` directly under it."""
    if output.output_type == "stream":
        return _printed(output.text)
    about = about_output(output)
    if about.get("kind") in NOT_ON_THE_PAGE:
        return Markup()
    if about.get("kind") == "figure" and about["files"]:
        return render("captioned.html", **about, source=about["files"][0], code=code)
    if about:
        return Markup(output.data["text/html"])
    return _ordinary(output, alt, code)


def _ordinary(output: NotebookNode, alt: str, code: Markup) -> Markup:
    """Return the HTML of an output that did not come from `Report`, as Jupyter would show it."""
    data = output.data
    for kind in IMAGES:
        if kind in data:
            encoded = b64encode(data[kind].encode()).decode() if "svg" in kind else data[kind]
            alt = output.metadata.get(kind, {}).get("alt") or alt or "A figure of this notebook."
            source = f"data:{kind};base64,{encoded.strip()}"
            image = render("image.html", source=source, alt=alt, width=None)
            return Markup("<figure>{}{}</figure>").format(image, code)
    if "text/html" in data:
        return Markup('<div class="scrolls frame" tabindex="0">{}</div>').format(
            Markup(data["text/html"])
        )
    if "text/markdown" in data:
        return _markdown(data["text/markdown"])
    return _printed(data.get("text/plain", ""))


def _printed(text: str) -> Markup:
    return Markup('<pre class="printed">{}</pre>').format(strip_ansi(text)) if text else Markup()


def _markdown(source: str) -> Markup:
    return Markup(markdown2html_mistune(source))
