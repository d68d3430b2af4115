"""Executed notebooks -> self-contained HTML pages and their index."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markupsafe import Markup
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from analysis.building.archive import about_output, save_notebook
from analysis.building.blocks import NOT_ON_THE_PAGE, blocks_of, title_of
from analysis.building.manifest import FILE, Manifest, read_manifest
from analysis.building.manuscript import WORD_FILE, write_manuscript
from analysis.building.provenance import Provenance
from analysis.errors import GazeError
from analysis.io.folders import is_our_page
from analysis.replication.published import load_paper
from analysis.report.templating import macros, render
from analysis.study import Study

Output = dict[str, Any]

CODE_STYLE = Markup("\n".join(HtmlFormatter().get_token_style_defs(".highlight")))
VERDICTS = re.compile("<!--verdicts on (?P<item>.*?)-->.*?<!--/verdicts-->", re.DOTALL)
SECTION = re.compile('<h2 id="(?P<anchor>[^"]*)">(?P<title>.*?)(<a class="anchor-link".*?)?</h2>')
NOTEBOOK_LINK = re.compile(r'<a href="(?P<name>[\w-]+)\.ipynb">(?P<text>.*?)</a>', re.DOTALL)
FEWEST_SECTIONS = 3  # For a table of contents.
GLOSSARY = "FFD, SFD and TFD are first, second and total fixation duration."
SIMULATED = "These data are simulated. Nothing here is a finding about real readers."


@dataclass(frozen=True)
class Site:
    """The pages of one study in one folder, with their `titles` in order."""

    study: Study
    folder: Path
    titles: dict[str, str]
    provenance: Provenance

    @property
    def notices(self) -> list[str]:
        """What a reader must know before any result."""
        simulated = SIMULATED if self.study.simulated else ""
        return [notice for notice in (simulated, self.provenance.caution) if notice]

    def write_page(self, name: str, notebook: NotebookNode) -> list[Output]:
        """Write the notebook and its page, and return what its outputs say about themselves."""
        file = f"notebooks/{name}.ipynb"
        save_notebook(notebook, self.folder / file)
        has_title = title_of(notebook) is not None
        blocks = [self._with_links_to_pages(block) for block in blocks_of(notebook)]
        self._write(name, "page.html", blocks=blocks, has_title=has_title, file=file)
        outputs = [about_output(one) for cell in notebook.cells for one in cell.get("outputs", [])]
        ours = [about for about in outputs if about and about["kind"] not in NOT_ON_THE_PAGE]
        for about in ours:
            about.pop("plain", None)  # The notebook holds each table; the manifest need not.
        return [*ours, {"kind": "notebook", "files": [file]}]

    def write_index(self, outputs: dict[str, list[Output]]) -> None:
        """Write the index and the Word file, and put any verdicts beside the rebuilt items."""
        in_order = [output | {"page": page} for page in self.titles for output in outputs[page]]
        overview = next((output for output in in_order if output["kind"] == "overview"), None)
        for page in self.titles:
            _add_verdicts(self.folder / f"{page}.html", overview)
        self._write(
            "index",
            "index.html",
            findings=[output for output in in_order if output["kind"] == "finding"],
            outputs=[(output["page"], output) for output in in_order if "anchor" in output],
            overview=overview,
            paper=load_paper(self.study.published) if self.study.published else None,
            word_file=WORD_FILE,
            glossary=GLOSSARY,
        )
        answer: Any = overview["answer"] if overview else {}
        opening = [*self.notices, self.study.description, GLOSSARY]
        opening += [f"{heading}. {text}" for heading, text in answer.items()]
        write_manuscript(self.folder, self.study.title, opening, self.titles)

    def _with_links_to_pages(self, block: Markup) -> Markup:
        """A link to another notebook leads to its page. If there is none, only the text stays."""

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
    """Write `out/index.html`, a list of the studies built there, unless that file is the user's."""
    index = out / "index.html"
    if index.exists() and not is_our_page(index):
        return
    studies = {}
    for manifest in sorted(out.glob(f"[!.]*/{FILE}"), key=lambda path: path.parent):
        with suppress(GazeError):  # Someone else's folder.
            studies[manifest.parent.name] = read_manifest(manifest.parent)
    in_order = sorted(studies.items(), key=lambda study: _rank(study[1]))
    html = render("studies.html", studies=dict(in_order))
    index.write_text(f"{html}\n", encoding="utf-8")


def _rank(study: Manifest) -> tuple[bool, bool]:
    """Those that rebuild a paper come first, and simulations last."""
    return study.simulated, not study.published


def _with_contents(html: str) -> str:
    """A page of several sections lists them before the first."""
    sections = list(SECTION.finditer(html))
    if len(sections) < FEWEST_SECTIONS:
        return html
    headings = [(Markup(one["anchor"]), Markup(one["title"]).striptags()) for one in sections]
    start = sections[0].start()
    return f"{html[:start]}{render('contents.html', headings=headings)}\n{html[start:]}"


def _add_verdicts(page: Path, overview: Output | None) -> None:
    """The verdicts come last in a build, and fill the places that earlier pages keep for them."""

    def verdicts_on(place: re.Match[str]) -> str:
        name = place["item"]
        html = ""
        if overview:
            item = next(item for item in overview["items"] if item["item"] == name)
            claims = [claim for claim in overview["claims"] if claim["item"] == name]
            html = macros("verdicts.html").beside(item, claims, overview["page"])
        return f"<!--verdicts on {name}-->{html}<!--/verdicts-->"

    page.write_text(VERDICTS.sub(verdicts_on, page.read_text(encoding="utf-8")), encoding="utf-8")
