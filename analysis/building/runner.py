"""Build a study's reports: run its notebooks aside, then put the finished pages in place."""

import shutil
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import pandas as pd
from markupsafe import Markup

from analysis.building.kernel import environment, execute
from analysis.building.manifest import (
    Page,
    files_in,
    publish,
    read_manifest,
    refuse_to_overwrite,
    write_manifest,
)
from analysis.building.pages import Site
from analysis.building.provenance import provenance_of
from analysis.errors import GazeError, did_you_mean
from analysis.experiment import checked_data, count_readers
from analysis.paths import bundled, cache_folder, downloads_folder, mirror_folder
from analysis.report.fonts import write_web_font
from analysis.report.templating import render
from analysis.study import Study


def build(study: Study, out: Path, only: Sequence[str] = (), exact: bool = False) -> Path:
    """Build the study, or only some of its notebooks, into `out/<study>/`, and return the index page."""
    folder = out / study.name
    wanted = [_notebook_named(name, study) for name in only] or study.notebooks
    refuse_to_overwrite(folder, [f"{name}.html" for name in ["index", *wanted]])
    checksums = checked_data(study)
    provenance = provenance_of(
        study, checksums, exact, count_readers(study)
    )  # Bad data fails here, in plain words.
    inputs = joblib.hash((provenance.study_file, provenance.checksums, exact))
    earlier = read_manifest(folder).pages
    pages = {
        name: earlier[name] for name in study.notebooks if name in earlier and name not in wanted
    }

    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{study.name}-", dir=out) as temporary:
        aside = Path(temporary)
        for name, page in pages.items():
            _copy([f"{name}.html", *page.files], folder, aside)
        site = Site(
            study,
            aside,
            [name for name in study.notebooks if name in [*pages, *wanted]],
            provenance,
        )
        for number, name in enumerate(sorted(wanted, key=study.notebooks.index), start=1):
            print(f"{study.name}: {name} ({number} of {len(wanted)})", file=sys.stderr, flush=True)
            started = time.monotonic()
            outputs = site.write_page(name, _run_notebook(name, study, aside, exact))
            pages[name] = Page(inputs=inputs, exact=exact, outputs=outputs)
            print(
                f"    ready in {time.monotonic() - started:.0f} s: {aside / name}.html",
                file=sys.stderr,
            )
        outdated = [name for name, page in pages.items() if page.inputs != inputs]
        site.write_index({name: page.outputs for name, page in pages.items()}, outdated)
        write_web_font(aside)
        write_manifest(aside, study, {name: pages[name] for name in site.notebooks})
        publish(aside, folder)
    list_studies(out)
    return folder / "index.html"


def list_studies(out: Path) -> None:
    """Write `out/index.html`, which lists every study built there, unless that file is the user's own."""
    index, mark = out / "index.html", Markup('<meta name="generator" content="gaze-analysis">')
    if not index.exists() or mark.encode() in index.read_bytes():
        studies = {}
        for folder in sorted(path.parent for path in out.glob("[!.]*/manifest.json")):
            with suppress(GazeError):  # Someone else's folder.
                studies[folder.name] = read_manifest(folder)
        index.write_text(
            f"{render('studies.html', mark=mark, studies=studies)}\n", encoding="utf-8"
        )


def tables_before(notebook: str, study: Study, out: str, exact: bool) -> dict[str, pd.DataFrame]:
    """The tables of the study's notebooks before this one: those of the build under way, or else rebuilt."""
    earlier = (
        study.notebooks[: study.notebooks.index(notebook)]
        if notebook in study.notebooks
        else study.notebooks
    )
    with TemporaryDirectory() as temporary:
        missing = [name for name in earlier if not (out and Path(out, f"{name}.html").exists())]
        for name in missing:
            _run_notebook(name, study, Path(temporary), exact)
        folders = [Path(folder, "tables") for folder in (out, temporary) if folder]
        return {
            path.stem: pd.read_csv(path, keep_default_na=False, na_values="")
            for folder in folders
            for path in sorted(folder.glob("*.csv"))
        }


def _run_notebook(name: str, study: Study, folder: Path, exact: bool) -> object:
    parameters = {
        "study": str(study.path),
        "out": str(folder.resolve()),
        "settings": "exact" if exact else "fast",
    }
    # The kernel starts elsewhere, so relative folders are resolved here.
    with environment(
        GAZE_ANALYSIS_MIRROR=str(mirror_folder()),
        GAZE_ANALYSIS_CACHE=str(cache_folder()),
        GAZE_ANALYSIS_DATA=str(downloads_folder()),
    ):
        return execute(bundled("notebooks", f"{name}.ipynb"), parameters)


def _notebook_named(name: str, study: Study) -> str:
    """The study's notebook, given as `02_comparison`, `02`, `comparison` or a path."""
    for notebook in study.notebooks:
        if Path(name).stem in (notebook, *notebook.split("_", 1)):
            return notebook
    raise GazeError(f"{study.name} has no notebook {name!r}. {did_you_mean(name, study.notebooks)}")


def _copy(files: Sequence[str], source: Path, target: Path) -> None:
    present = set(files_in(source))
    for file in files:
        if file not in present:
            raise GazeError(f"{source / file} is missing. Run the whole study, without --only.")
        (target / file).parent.mkdir(exist_ok=True)
        shutil.copy2(source / file, target / file)
