"""What a notebook calls to show its results and, in a build, to save them."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display
from markupsafe import Markup
from matplotlib.figure import Figure

from analysis.errors import GazeError
from analysis.io.writing import write_csv
from analysis.paths import bundled
from analysis.replication.published import load_paper
from analysis.report.tables import lay_out
from analysis.report.templating import render
from analysis.schema import surprisal_columns
from analysis.study import Study

# The key, in an output's metadata, under which the page builder finds what the output is.
METADATA_KEY = "gaze_analysis"
NEEDS = {
    "group": "a factor to compare, under “factors” in the study file",
    "pos": "parts of speech, in a column “pos”",
}


class Report:
    """Shows text, tables and figures in a notebook. Given a folder, it also writes them there."""

    def __init__(self, study: Study, out: str = "", settings: str = "fast") -> None:
        if settings not in ("fast", "exact"):
            raise GazeError(f"settings must be 'fast' or 'exact', not {settings!r}.")
        self.study = study
        self.settings = settings
        self.exact = settings == "exact"
        self.folder = Path(out) if out else None
        self.paper = load_paper(study.published) if study.published else None
        if study.simulated:
            self._show(
                render("paragraph.html", text="These data are simulated.", kind="notice"),
                kind="banner",
            )

    def say(self, text: str) -> None:
        if text:
            self._show(render("paragraph.html", text=text, kind=""), kind="text")

    def finding(self, text: str, leading: bool = False) -> None:
        """Say something that the index page repeats, at its top if `leading`."""
        if text:
            html = render("paragraph.html", text=text, kind="finding")
            self._show(html, kind="finding", text=text, leading=leading)

    def has(self, table: pd.DataFrame | None, *needs: str) -> bool:
        """Whether the table has these columns. If not, the section is replaced by a line on what it needs."""
        for need in needs:
            if table is None or (self.study.group if need == "group" else need) not in table:
                return self.leave_out(NEEDS.get(need, f"a column “{need}”"))
        return True

    def has_readers(self, readings: pd.DataFrame | None) -> bool:
        return readings is not None or self.leave_out(
            "each reader's own rows, and this study has word means only"
        )

    def has_surprisal(self, words: pd.DataFrame) -> bool:
        has_both = bool(surprisal_columns(words)) and "frequency" in words
        return has_both or self.leave_out(
            "surprisal and frequency, which “annotate” in the study file can add"
        )

    def context(self, topic: str) -> None:
        """Show what other studies found, on other data."""
        table = (
            pd.read_csv(bundled("data", "published", "context.csv"))
            .query("topic == @topic")
            .drop(columns="topic")
        )
        self.table(
            table, f"context_{topic}", "Results on other data, which ours cannot confirm or refute."
        )

    def has_paper(self) -> bool:
        return bool(self.paper) or self.leave_out(
            "published values, named by “published” in the study file"
        )

    def printed(self, name: str) -> pd.DataFrame | None:
        """The published counterpart of a table, if there is one."""
        item = self.paper and self.paper.item(name)
        return self.paper.printed(item) if self.paper and item else None

    def leave_out(self, need: str) -> bool:
        text = f"Left out: this section needs {need}."
        self._show(render("paragraph.html", text=text, kind="left-out"), kind="left_out")
        return False

    def download(self, frame: pd.DataFrame, name: str, title: str) -> None:
        """Save a table that is too long to read, and link to it."""
        if self.folder and len(frame):
            file = f"tables/{name}.csv"
            write_csv(frame, self.folder / file)
            link = Markup('<p>{}: <a href="{}">CSV</a></p>').format(title, file)
            self._show(link, kind="download", files=[file])

    def passage(self, text: str, name: str) -> None:
        """Show text that the user will want to copy, and save it."""
        self.say(text)
        if self.folder:
            (self.folder / f"{name}.txt").write_text(f"{text}\n", encoding="utf-8")
            link = Markup('<p><a href="{}.txt">As plain text</a></p>').format(name)
            self._show(link, kind="download", files=[f"{name}.txt"])

    def table(
        self,
        frame: pd.DataFrame,
        name: str,
        caption: str,
        show: Sequence[str] | None = None,
        across: str | None = None,
        folded: bool = False,
        optional: bool = False,
    ) -> None:
        """Save the whole frame, and display the columns in `show` beside any published values."""
        if frame.empty:
            return self.say(
                ""
                if optional
                else f"{caption.split('. ')[0].rstrip('.')}: there is nothing to list."
            )
        item = self.paper.item(name) if self.paper else None
        compared = self.paper.compare(item, frame) if self.paper and item and item.keys else None
        table = lay_out(frame, list(frame.filter(show) if show else frame), across, compared)
        files = [f"tables/{name}.csv", f"tables/{name}.tex"]
        if self.folder:
            write_csv(frame, self.folder / files[0])
            (self.folder / files[1]).write_text(table.latex(caption), encoding="utf-8")
        about = self._about(name, caption, files, "Table")
        html = render(
            "captioned.html",
            **about,
            table=table.html(),
            folded=folded,
            compared=compared is not None,
        )
        return self._show(html, kind="table", **about)

    def figure(
        self, figure: Figure, name: str, caption: str, alt: str, leading: bool = False
    ) -> None:
        """Save and display a figure. A `leading` one also opens the index page of a paper's study."""
        image = BytesIO()
        figure.savefig(image, format="png", dpi=150, metadata={"Software": None})
        files = [f"figures/{name}.png", f"figures/{name}.pdf"]
        if self.folder:
            (self.folder / "figures").mkdir(exist_ok=True, parents=True)
            (self.folder / files[0]).write_bytes(image.getvalue())
            figure.savefig(self.folder / files[1], metadata={"CreationDate": None})
        about = self._about(name, caption, files, "Figure")
        source = f"data:image/png;base64,{b64encode(image.getvalue()).decode()}"
        html = render("captioned.html", **about, source=source, alt=alt)
        self._show(html, kind="figure", **about, alt=alt, leading=leading)

    def overview(self, **parts: Any) -> None:
        """Hand the verdicts on a paper to the index page, and to the pages that rebuild its items."""
        plain = {
            name: part.to_dict("records") if isinstance(part, pd.DataFrame) else part
            for name, part in parts.items()
        }
        self._show(Markup(), kind="overview", **plain)

    def _about(self, name: str, caption: str, files: list[str], noun: str) -> dict[str, Any]:
        item = self.paper.item(name) if self.paper else None
        is_the_item = item and item.item.startswith(noun)
        return {
            "anchor": f"{noun.lower()}-{name}",
            "caption": caption,
            "item": item.item if item and is_the_item else "",
            "remark": item.remark if item and is_the_item else "",
            "files": files if self.folder else [],
        }

    def _show(self, html: Markup, /, **about: Any) -> None:
        display({"text/html": str(html)}, metadata={METADATA_KEY: about}, raw=True)
