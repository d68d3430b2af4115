"""Provide `Report`, with which a notebook shows its results and saves them during a build."""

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
PIXELS_PER_INCH = 100  # On a web page. At this scale, 8-point text is 11 pixels high.


class Report:
    """Show text, tables and figures in a notebook, and optionally save them in a folder.

    Parameters
    ----------
    study : Study, str, Path or dict, optional
        The study, in any form that `load_study` accepts. Columns are then shown under the study's
        `labels`, and tables include any published values that the study is compared with.
    out : str or Path, optional
        The folder in which to save tables (CSV and LaTeX) and figures (PNG and PDF). By default,
        nothing is saved. A build passes its own folder.
    settings : {"fast", "exact"}
        The settings for the notebook's regressors. "exact" means those of Li et al. (2023).

    Attributes
    ----------
    folder : Path or None
        The folder given as `out`.
    exact : bool
        Whether `settings` is "exact".

    Notes
    -----
    Creating a `Report` changes Matplotlib's style for all later figures, which get a
    colour-blind-safe palette and a font with Chinese characters.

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
            use_display_names(study.named, study.display_names, study.spillover)
            if study.published:
                self.paper = find_paper(study.published)
            if study.simulated:
                _show(_paragraph("These data are simulated.", "notice"), kind="banner")

    def say(self, text: str) -> None:
        """Show a paragraph of text. Empty text shows nothing."""
        if text:
            _show(_paragraph(text, ""), kind="text", text=text)

    def finding(self, text: str, leading: bool = False) -> None:
        """Show a finding. The index page repeats it, and lists `leading` findings first."""
        if text:
            _show(_paragraph(text, "finding"), kind="finding", text=text, leading=leading)

    def require(self, is_met: Any, need: str) -> None:
        """Stop the notebook here unless `is_met` is true, and show what the page needs.

        `need` completes the sentence "Left out: this page needs ...".
        """
        if not is_met:
            _show(_paragraph(f"Left out: this page needs {need}.", "left-out"), kind="stop")
            warnings.filterwarnings("ignore", "To exit: use")
            raise SystemExit(0)  # Run All stops, and papermill counts the run a success.

    def has(self, is_met: Any, need: str) -> bool:
        """Return whether `is_met` is true. If not, the page leaves out the current section.

        `need` completes the sentence "Left out: this section needs ...", which is shown instead.
        """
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
        """Show a table with any published values, and save it if the report has a folder.

        Parameters
        ----------
        frame : DataFrame
            The table. The CSV file has all of its columns.
        name : str
            The name of the saved files, without a suffix.
        caption : str
            The caption, which says what the table shows.
        show : list of str, optional
            The columns to display. By default, all are displayed. A column of labels that is the
            same in every row is moved into the caption.
        across : str, optional
            A column to pivot on. Each of its levels becomes a column, which holds the values of
            the last column in `show`.
        folded : bool
            Whether the table is hidden until the reader clicks on it.
        optional : bool
            Whether to show nothing for an empty frame. By default, a line says that it is empty.
        unit : str or Series
            The unit of the means, estimates, errors and confidence limits. A series gives a unit
            for each row.
        headings : dict, optional
            Headings to use instead of the default headings, by column name.
        labels : list of str, optional
            Numeric columns that name the rows. They stay in view while the table scrolls.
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
        """Show a figure, and save it as PNG and PDF if the report has a folder.

        `alt` describes the figure for screen readers. If the study has an `overview`, a `leading`
        figure is also shown at the top of the index page.
        """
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
        """Save participant-level data in `NAME.private`, beside the report folder.

        Git ignores that folder. Nothing is saved if the report has no folder.
        """
        if self.folder:
            folder = private_folder(self.folder)
            write_table(frame, folder / file)
            (folder / ".gitignore").write_text("*\n", encoding="utf-8")

    def download(self, frame: pd.DataFrame, name: str, title: str) -> None:
        """Save a table that is too long to display as CSV, and show a link to the file."""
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
        """Save a text file that the user may want to edit, and show a link to the file.

        If a different version of the file already exists, that version is kept under another name.
        """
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
        """Return the paper's version of the named table, or None if the paper has none."""
        if self.paper and (item := self.paper.item(name)):
            return self.paper.printed(item)
        return None

    def overview(
        self, introduction: str, answer: Mapping[str, str], details: str, notes: Mapping[str, str]
    ) -> None:
        """Put an overview on the study's index page, in place of the list of findings.

        In the HTML, a link to `#table-NAME` or `#figure-NAME` leads to that table or figure on any
        page. A link to `#` leads to the current notebook's page.

        Parameters
        ----------
        introduction : str
            The HTML to show before the answer.
        answer : dict
            Short paragraphs, keyed by their headings. The list of studies repeats them.
        details : str
            The HTML to show after the answer.
        notes : dict
            HTML to show under rebuilt tables and figures, keyed by their labels in the paper.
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
    """Freeze the figure's layout and return its bounds, so that each save does not redo both."""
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
