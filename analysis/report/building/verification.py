"""Rebuild a study and compare the new tables with the stored tables."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError
from analysis.paths import environment
from analysis.report.building.earlier import read_tables
from analysis.report.building.manifest import read_manifest
from analysis.report.building.runner import build
from analysis.study.study_file import Study

RELATIVE_TOLERANCE = 1e-5
ABSOLUTE_TOLERANCE = 1e-7


@dataclass(frozen=True)
class Verification:
    """The result of `verify`.

    `tables` is the number of tables compared, `differences` has a line for each table that differs,
    and `rebuilt` holds the new tables by name.
    """

    tables: int
    differences: list[str]
    rebuilt: dict[str, pd.DataFrame]


def verify(study: Study, out: Path, cold: bool) -> Verification:
    """Rebuild the study with the settings of its stored reports, and return the comparison.

    If `cold` is true, no cached results are used.
    """
    folder = out / study.name
    pages = read_manifest(folder).pages.values()
    if not pages:
        raise GazeError(f"{folder} holds no reports to check. Build them with `gaze-analysis run`.")
    exact = any(page.exact for page in pages)
    recorded = {
        Path(file).name for page in pages for file in page.files if Path(file).match("tables/*.csv")
    }

    with TemporaryDirectory() as temporary:
        with environment(GAZE_ANALYSIS_CACHE=str(Path(temporary, "cache")) if cold else None):
            rebuilt = build(study, Path(temporary, "reports"), exact=exact).parent / "tables"
        names = sorted(recorded | {path.name for path in rebuilt.glob("*.csv")})
        faults = {name: _difference(folder / "tables" / name, rebuilt / name) for name in names}
        tables = read_tables(rebuilt.parent)
    differences = [f"{name}: {fault}" for name, fault in faults.items() if fault]
    return Verification(len(names), differences, tables)


def _difference(stored: Path, rebuilt: Path) -> str:
    """Describe how two CSV files differ, or return an empty string if they agree.

    Numbers must agree within the tolerance, and text must be identical.
    """
    if not rebuilt.exists():
        return "no longer built"
    if not stored.exists():
        return "missing from the reports"
    try:
        old = pd.read_csv(stored, dtype=str, keep_default_na=False)
        new = pd.read_csv(rebuilt, dtype=str, keep_default_na=False)
    except ValueError as error:
        return f"unreadable ({error})"
    if old.shape != new.shape or list(old) != list(new):
        return "its rows or columns differ"

    is_close = np.isclose(_numbers(old), _numbers(new), RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE)
    differing = np.argwhere((old != new).to_numpy() & ~is_close)
    if not len(differing):
        return ""
    row, column = differing[0]
    return (
        f"{len(differing)} of {old.size} values differ, first `{old.columns[column]}` on line "
        f"{row + 2}: stored {old.iat[row, column]}, rebuilt {new.iat[row, column]}"
    )


def _numbers(table: pd.DataFrame) -> pd.DataFrame:
    return table.apply(pd.to_numeric, errors="coerce")
