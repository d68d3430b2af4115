"""Build a study's reports: run its notebooks in a temporary folder, then publish the pages."""

import shutil
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from functools import partial
from pathlib import Path

from nbformat import NotebookNode

from analysis.cache import local_jobs
from analysis.core.errors import GazeError, did_you_mean
from analysis.core.log import tell
from analysis.report.building.archive import for_publication
from analysis.report.building.kernel import Kernels, is_users, read_notebook
from analysis.report.building.manifest import (
    Page,
    edited_files,
    files_in,
    new_manifest,
    read_manifest,
    refuse_other_study,
    refuse_to_overwrite,
    write_manifest,
)
from analysis.report.building.manuscript import WORD_FILE
from analysis.report.building.pages import Site, list_studies, title_of
from analysis.report.building.provenance import provenance_of
from analysis.report.building.publishing import folder_aside, publish
from analysis.report.fonts import write_web_font
from analysis.study.study_file import AnyStudy, Study, load_study

# A page spends much of its time on one core, so two pages run at once. Running more would only use
# more memory, because model fits already use every core.
PAGES_AT_ONCE = 2

Finished = tuple[str, NotebookNode, float]  # A page's name, its notebook, and the seconds it took.


def build(
    study: AnyStudy, out: str | Path = "reports", only: Sequence[str] = (), exact: bool = False
) -> Path:
    """Run a study's notebooks into a folder of HTML pages, tables, figures and notebooks.

    Parameters
    ----------
    study : Study, str, Path or dict
        A `Study`, the name of a bundled study, the path of a study file, or a dict with the keys
        of a study file.
    out : str or Path
        The parent folder. The reports are written to `out/NAME`, where NAME is the study's name.
        Tables of individual participants' data are written to `out/NAME.private`.
    only : list of str
        The notebooks to rebuild, such as "02" or "comparison". By default, all are built. A page
        from an earlier build is also rebuilt if its data, settings, code or files have changed.
    exact : bool
        Whether to use the slower regressor settings of Li et al. (2023) on every page.

    Returns
    -------
    Path
        The path of the study's index page.

    Notes
    -----
    If the build fails, the earlier reports are left unchanged. If you have edited a text, table,
    script, notebook or Word file of an earlier build, your version is kept under a name such as
    `methods.edited-1.txt`. Pages and figures are always replaced.

    Examples
    --------
    >>> import analysis, tempfile
    >>> index = analysis.build("example", out=tempfile.mkdtemp(), only=["01_data"])
    >>> (index.parent / "tables" / "descriptives.csv").exists()
    True
    """
    with Kernels() as kernels:
        return build_with(kernels, load_study(study), Path(out), only, exact)


def build_with(kernels: Kernels, study: Study, out: Path, only: Sequence[str], exact: bool) -> Path:
    """Run `build` with kernels that several builds can share, and return the index's path."""
    folder = Path(out, study.name)
    wanted = _wanted_pages(study, [only] if isinstance(only, str) else only)
    manifest = new_manifest(study, folder)
    refuse_other_study(folder, manifest)
    refuse_to_overwrite(folder, [f"{name}.html" for name in ["index", *wanted]] + [WORD_FILE])
    kernels.prepare(pages_at_once(study, wanted))
    titles = {name: title_of(read_notebook(path)) or name for name, path in study.pages.items()}
    provenance = provenance_of(study, exact)
    inputs = {name: provenance.key(notebook) for name, notebook in study.pages.items()}
    pages, stale = _earlier_pages(folder, inputs, wanted)
    if stale:
        tell(f"{study.name}: also rebuilding what is out of date: {', '.join(stale)}")
    wanted = [name for name in study.pages if name in [*wanted, *stale]]
    titles = {name: titles[name] for name in titles if name in [*pages, *wanted]}

    with folder_aside(folder) as aside:
        for name, page in pages.items():
            _copy([f"{name}.html", *page.files], folder, aside)
        site = Site(study, aside, titles, provenance)
        run = partial(run_page, study=study, folder=aside, kernels=kernels, exact=exact)
        with closing(run_pages(study, wanted, run, kernels)) as finished:
            for name, notebook, seconds in finished:
                outputs = site.write_page(name, notebook)
                pages[name] = Page(inputs=inputs[name], exact=exact, outputs=outputs)
                tell(f"    ready in {seconds:.0f} s: {aside / name}.html")

        site.write_index({name: page.outputs for name, page in pages.items()})
        write_web_font(aside)
        write_manifest(aside, manifest, {name: pages[name] for name in titles})
        publish(aside, folder)
    list_studies(folder.parent)
    return folder / "index.html"


def run_page(name: str, study: Study, folder: Path, kernels: Kernels, exact: bool) -> NotebookNode:
    """Run one of the study's notebooks, and return the executed notebook, ready to publish.

    The notebook saves its tables and figures in `folder`.
    """
    settings = "exact" if exact else "fast"
    parameters = {"study": study.as_parameter(), "out": str(folder.resolve()), "settings": settings}
    return for_publication(kernels.run(study.pages[name], parameters), study, folder, settings)


def pages_at_once(study: Study, names: Sequence[str]) -> int:
    """Return the largest number of the named pages that will run at the same time."""
    widest_stage = max(map(len, _stages(study, names)))
    return min(PAGES_AT_ONCE, local_jobs(), widest_stage)


def run_pages(
    study: Study, names: Sequence[str], run: Callable[[str], NotebookNode], kernels: Kernels
) -> Generator[Finished, None, None]:
    """Run the named pages, and yield each page when it finishes.

    If a page fails, or the generator is closed early, the kernels are stopped.
    """

    def timed_run(name: str) -> Finished:
        tell(f"{study.name}: {name} ({names.index(name) + 1} of {len(names)})")
        started = time.monotonic()
        return name, run(name), time.monotonic() - started

    threads = ThreadPoolExecutor(pages_at_once(study, names))
    try:
        for stage in _stages(study, names):
            for page in as_completed([threads.submit(timed_run, name) for name in stage]):
                yield page.result()
    except BaseException:
        kernels.stop()
        raise
    finally:
        threads.shutdown(cancel_futures=True)


def _wanted_pages(study: Study, only: Sequence[str]) -> list[str]:
    if not study.pages:
        raise GazeError(
            f"The study {study.name} lists no `notebooks` to build. "
            "Add at least one to the study file."
        )
    named = [_page_named(name, study) for name in only]
    return [name for name in study.pages if name in named or not only]


def _earlier_pages(
    folder: Path, inputs: dict[str, str], wanted: list[str]
) -> tuple[dict[str, Page], list[str]]:
    """Check the pages of the previous build that are not in `wanted`.

    Return the pages that are still up to date, and the names of the pages that must be rebuilt.
    """
    intact = set(files_in(folder)) - set(edited_files(folder))
    current = {}
    stale = []
    for name, page in read_manifest(folder).pages.items():
        if name not in inputs or name in wanted:
            continue
        if page.inputs == inputs[name] and intact >= {f"{name}.html", *page.files}:
            current[name] = page
        else:
            stale.append(name)
    return current, stale


def _page_named(name: str, study: Study) -> str:
    """Return a page's full name, given as `02_comparison`, `02`, `comparison` or a path."""
    if name in study.pages:
        return name
    for page in study.pages:
        if Path(name).stem in (page, *page.split("_", 1)):
            return page
    raise GazeError(f"{study.name} has no notebook {name!r}. {did_you_mean(name, study.pages)}")


def _copy(files: Sequence[str], source: Path, target: Path) -> None:
    for file in files:
        (target / file).parent.mkdir(exist_ok=True)
        shutil.copy2(source / file, target / file)


def _stages(study: Study, names: Sequence[str]) -> list[list[str]]:
    """Split the pages into consecutive stages. The pages of one stage can run at the same time."""
    stages: list[list[str]] = [[]]
    for name in names:
        if _may_need_earlier_pages(study.pages[name]):
            stages += [[name], []]
        else:
            stages[-1].append(name)
    return stages


def _may_need_earlier_pages(notebook: Path) -> bool:
    return is_users(notebook) or "tables_before" in notebook.read_text(encoding="utf-8")
