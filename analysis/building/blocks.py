"""A notebook's cells and outputs -> the blocks of HTML that make its page."""

import re
from base64 import b64encode

from markupsafe import Markup
from nbconvert.filters import markdown2html_mistune, strip_ansi
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from analysis.building.archive import about_output
from analysis.report.templating import render

IMAGES = ("image/png", "image/jpeg", "image/svg+xml")
# The page itself says that data is simulated, and links to each saved figure.
NOT_ON_THE_PAGE = ("banner", "saved_image")


def title_of(notebook: NotebookNode) -> str | None:
    """The first heading of the first level."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and (heading := re.match(r"\s*# +(.+)", cell.source)):
            return heading[1].strip()
    return None


def blocks_of(notebook: NotebookNode) -> list[Markup]:
    """A section that lacks what it needs keeps only its heading, and a line that says so."""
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
    # The footer gives the settings that the parameters stand for.
    is_parameters = {"parameters", "injected-parameters"} & set(cell.metadata.get("tags", []))
    if is_parameters or not cell.source.strip():
        return Markup()
    code = Markup(highlight(cell.source, PythonLexer(), HtmlFormatter()))
    title = "Code of this figure" if any(map(_is_figure, cell.outputs)) else "Code"
    return Markup('<details class="code"><summary>{}</summary>{}</details>').format(title, code)


def _is_figure(output: NotebookNode) -> bool:
    return any(kind in output.get("data", {}) for kind in IMAGES)


def _output(output: NotebookNode, alt: str, code: Markup) -> Markup:
    """A figure has its cell's `code` right under it."""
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
    """What Jupyter would show."""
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
