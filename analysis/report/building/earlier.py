"""Read the tables of a study's earlier pages, for a page that summarises them."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from analysis.core.log import tell
from analysis.report.building.publishing import is_aside
from analysis.study.study_file import Study


def tables_before(page: str, study: Study, out: str, exact: bool) -> dict[str, pd.DataFrame]:
    """Return the tables of the study's pages that come before `page`, by name.

    During a build, the tables are read from the build's folder. Any earlier page that is not there
    is run in a temporary folder.
    """
    earlier = list(study.pages)
    if page in earlier:
        earlier = earlier[: earlier.index(page)]
    with TemporaryDirectory() as temporary:
        folders = [Path(out), Path(temporary)] if out and is_aside(Path(out)) else [Path(temporary)]
        missing = [name for name in earlier if not (folders[0] / f"{name}.html").exists()]
        if missing:
            _run(missing, study, Path(temporary), exact)
        return read_tables(*folders)


def read_tables(*folders: Path) -> dict[str, pd.DataFrame]:
    """Return the CSV tables in these report folders, by name."""
    return {
        path.stem: pd.read_csv(path, keep_default_na=False, na_values="")
        for folder in folders
        for path in sorted(folder.glob("tables/*.csv"))
    }


def _run(pages: list[str], study: Study, folder: Path, exact: bool) -> None:
    # These imports are slow, and are not needed when the build has already made the tables.
    from analysis.report.building.kernel import Kernels
    from analysis.report.building.runner import run_page

    with Kernels() as kernels:
        kernels.prepare(1)
        for name in pages:
            tell(f"Running {name} for its tables.")
            run_page(name, study, folder, kernels, exact)
