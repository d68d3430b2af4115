"""What a notebook calls to show its results and, in a build, to save them."""

import json
import warnings
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display
from markupsafe import Markup
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from analysis.core.errors import GazeError
from analysis.paths import private_folder
from analysis.report.labels import use_display_names
from analysis.report.plots import use_style
from analysis.report.printing import latex
from analysis.report.tables import lay_out, with_published
from analysis.report.templating import METADATA_KEY, render
from analysis.report.writing import name_for_edits, write_table
from analysis.study.plugins import PublishedValues, find_paper
from analysis.study.study_file import AnyStudy, load_study

DOTS_PER_INCH = 150
MARGIN = 0.1  # In inches.
PIXELS_PER_INCH = 100  # On a page, where 8-point text is then 11 pixels high.


class Report:
    """Shows text, tables and figures in a notebook. Given a folder, it also saves them there.

    Making one gives later figures our style, with a colour-blind-safe palette and a Chinese font.

    Parameters
    ----------
    study : the study, if there is one. Its `labels` then name its columns, and its published
        values are set beside the tables.
    out : the folder for tables (CSV and LaTeX) and figures (PNG and PDF). A build passes its own.
    settings : `fast` or `exact`, for the notebook's regressors.

    Examples
    --------
    >>> import analysis, tempfile
    >>> folder = tempfile.mkdtemp()
    >>> report = analysis.Report(out=folder)
    >>> report.table(pd.DataFrame({"mean": [210]}), "means", "Mean gaze.")  # doctest: +ELLIPSIS
    {'text/html': ...Mean gaze...}
    >>> sorted(path.name for path in Path(folder, "tables").iterdir())
    ['means.csv', 'means.tex']
    """

    def __init__(
        self, study: AnyStudy | None = None, out: str | Path = "", settings: str = "fast"
    ) -> None:
        if settings not in ("fast", "exact"):
            raise GazeError(f"settings must be 'fast' or 'exact', not {settings!r}.")
        self.settings = settings
        self.exact = settings == "exact"
        self.folder = Path(out) if out else None
        self.paper: PublishedValues | None = None
        self.conditions: list[str] = []
        use_style()
        use_display_names([], {})
        if study is not None:
            study = load_study(study)
            self.conditions = study.conditions
            use_display_names(study.named, study.display_names)
            if study.published:
                self.paper = find_paper(study.published)
            if study.simulated:
                _show(_paragraph("These data are simulated.", "notice"), kind="banner")

    def say(self, text: str) -> None:
        """Show a paragraph, unless it is empty."""
        if text:
            _show(_paragraph(text, ""), kind="text", text=text)

    def finding(self, text: str, leading: bool = False) -> None:
        """Say something that the index page repeats, at its top if `leading`."""
        if text:
            _show(_paragraph(text, "finding"), kind="finding", text=text, leading=leading)

    def require(self, is_met: Any, need: str) -> None:
        """End the notebook here, with a line on what it needs, unless that `is_met`."""
        if not is_met:
            _show(_paragraph(f"Left out: this page needs {need}.", "left-out"), kind="stop")
            warnings.filterwarnings("ignore", "To exit: use")
            raise SystemExit(0)  # Run All stops, and papermill counts the run a success.

    def has(self, is_met: Any, need: str) -> bool:
        """Whether the need `is_met`. If not, the section is replaced by a line on what it needs."""
        if not is_met:
            _show(_paragraph(f"Left out: this section needs {need}.", "left-out"), kind="left_out")
        return bool(is_met)

    def table(
        self,
        frame: pd.DataFrame,
        name: str,
        caption: str,
        show: Sequence[str] | None = None,
        across: str | None = None,
        folded: bool = False,
        optional: bool = False,
        *,
        unit: str | pd.Series = "",
        headings: Mapping[str, str] = {},
        labels: Sequence[str] = (),
    ) -> None:
        """Save the whole frame, and display some columns, beside any published values.

        Parameters
        ----------
        frame, name, caption : the table, the name of its files, and what it shows.
        show : the columns to display. One that is the same in every row goes into the caption.
        across : a column over whose values the last one in `show` is spread.
        folded : whether it is hidden until asked for.
        optional : whether an empty frame is passed over. If not, it gets a line that says so.
        unit : that of its means, estimates, errors and limits; or a series, with each row's.
        headings : for any column, a heading in place of its name.
        labels : columns of numbers that name the rows, and so stay in view.
        """
        if frame.empty:
            if not optional:
                self.say(f"{caption.split('. ')[0].rstrip('.')}: there is nothing to list.")
            return
        compared = self._compared(frame, name)
        shown = list(frame.filter(show) if show else frame)
        labels = [*labels, *self.conditions]
        table = lay_out(frame, shown, across, compared, unit=unit, headings=headings, labels=labels)
        files = [f"tables/{name}.csv", f"tables/{name}.tex"]
        about = self._about(name, caption, files, "Table")
        rebuilds = f"It rebuilds the paper's {about['item']}." if about["item"] else ""
        plain = table.plain(f"{caption} {rebuilds} {about['remark']}")
        if self.folder:
            write_table(with_published(frame, compared), self.folder / files[0])
            (self.folder / files[1]).write_text(latex(plain, name), encoding="utf-8")
        html = render("captioned.html", **about, table=table, folded=folded)
        _show(html, kind="table", **about, plain=json.dumps(asdict(plain), ensure_ascii=False))

    def figure(
        self, figure: Figure, name: str, caption: str, alt: str, leading: bool = False
    ) -> None:
        """Save and display a figure. A `leading` one also opens the index of a paper's study."""
        image = BytesIO()
        box = _lay_out_once(figure)
        figure.savefig(
            image, format="png", dpi=DOTS_PER_INCH, bbox_inches=box, metadata={"Software": None}
        )
        files = [f"figures/{name}.png", f"figures/{name}.pdf"]
        if self.folder:
            (self.folder / "figures").mkdir(exist_ok=True, parents=True)
            (self.folder / files[0]).write_bytes(image.getvalue())
            figure.savefig(self.folder / files[1], bbox_inches=box, metadata={"CreationDate": None})
        pyplot.close(figure)

        about = self._about(name, caption, files, "Figure")
        html = render("captioned.html", **about)
        width = int(box.width * PIXELS_PER_INCH)
        _show(html, kind="figure", **about, alt=alt, width=width, leading=leading)
        metadata: dict[str, Any] = {"image/png": {"alt": alt}}
        if self.folder:
            metadata[METADATA_KEY] = {"kind": "saved_image"}
        png = b64encode(image.getvalue()).decode()
        display({"image/png": png, "text/plain": alt}, metadata=metadata, raw=True)

    def private(self, frame: pd.DataFrame, file: str) -> None:
        """Save participants' rows beside the report folder, in `NAME.private`. Git ignores them."""
        if self.folder:
            folder = private_folder(self.folder)
            write_table(frame, folder / file)
            (folder / ".gitignore").write_text("*\n", encoding="utf-8")

    def download(self, frame: pd.DataFrame, name: str, title: str) -> None:
        """Save a table that is too long to read, and link to it."""
        if self.folder and len(frame):
            file = f"tables/{name}.csv"
            write_table(frame, self.folder / file)
            link = Markup('<p>{}: <a href="{}">CSV</a></p>').format(title, file)
            _show(link, kind="download", files=[file])

    def passage(self, text: str, name: str) -> None:
        """Show text that the user will want to copy, and save it. Each line is a paragraph."""
        for paragraph in text.splitlines():
            self.say(paragraph)
        self.editable(text, f"{name}.txt", "As plain text")

    def editable(self, text: str, file: str, title: str) -> None:
        """Save a file that invites editing, and link to it. Another version there is kept."""
        if self.folder:
            self.folder.mkdir(exist_ok=True, parents=True)
            path = self.folder / file
            content = f"{text}\n".encode()
            if path.exists() and path.read_bytes() != content:
                path.rename(name_for_edits(path))
            path.write_bytes(content)
            link = Markup('<p><a href="{}">{}</a></p>').format(file, title)
            _show(link, kind="download", files=[file])

    def printed(self, name: str) -> pd.DataFrame | None:
        """The published counterpart of a table, if there is one."""
        if self.paper and (item := self.paper.item(name)):
            return self.paper.printed(item)
        return None

    def overview(
        self, introduction: str, answer: Mapping[str, str], details: str, notes: Mapping[str, str]
    ) -> None:
        """Replace the list of findings on the study's index.

        Parameters
        ----------
        introduction, details : the HTML before and after the answer. A link to `#table-NAME` or
            `#figure-NAME` leads to that output on any page, and a link to `#` leads to this page.
        answer : short paragraphs by their headings. The list of studies repeats them.
        notes : HTML to put under rebuilt tables and figures, by their label in the paper.
        """
        parts = {"introduction": introduction, "answer": answer, "details": details, "notes": notes}
        _show(Markup(), kind="overview", **parts)

    def _compared(self, frame: pd.DataFrame, name: str) -> pd.DataFrame | None:
        if self.paper and (item := self.paper.item(name)) and item.keys:
            return self.paper.compare(item, frame)
        return None

    def _about(self, name: str, caption: str, files: list[str], noun: str) -> dict[str, Any]:
        about = {
            "anchor": f"{noun.lower()}-{name}",
            "caption": caption,
            "item": "",
            "remark": "",
            "files": files if self.folder else [],
        }
        item = self.paper.item(name) if self.paper else None
        if item and item.item.startswith(noun):
            about |= {"item": item.item, "remark": item.remark}
        return about


def _lay_out_once(figure: Figure) -> Bbox:
    """Fix the figure's layout, and return its bounds. Otherwise each save would do both again."""
    figure.set_dpi(DOTS_PER_INCH)
    FigureCanvasAgg(figure)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    return figure.get_tightbbox().padded(MARGIN)


def _paragraph(text: str, style: str) -> Markup:
    return render("paragraph.html", text=text, kind=style)


def _show(html: Markup, /, **about: Any) -> None:
    display({"text/html": str(html)}, metadata={METADATA_KEY: about}, raw=True)
