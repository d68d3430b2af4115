"""Rebuild a study and compare its tables with those on disk."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from analysis.building.kernel import environment
from analysis.building.manifest import read_manifest
from analysis.building.runner import build
from analysis.errors import GazeError
from analysis.study import Study

RELATIVE_TOLERANCE = 1e-5
ABSOLUTE_TOLERANCE = 1e-7


@dataclass(frozen=True)
class Verification:
    tables: int
    differences: list[str]
    ledger: pd.DataFrame | None


def verify(study: Study, out: Path, cold: bool) -> Verification:
    folder = out / study.name
    pages = read_manifest(folder).pages
    if not pages:
        raise GazeError(f"{folder} holds no reports to check. Build them with `gaze-analysis run`.")
    with TemporaryDirectory() as temporary:
        with environment(GAZE_ANALYSIS_CACHE=str(Path(temporary, "cache")) if cold else None):
            exact = any(page.exact for page in pages.values())
            rebuilt = build(study, Path(temporary, "reports"), exact=exact).parent / "tables"
        ledger = pd.read_csv(rebuilt / "ledger.csv") if (rebuilt / "ledger.csv").exists() else None
        recorded = {
            Path(file).name
            for page in pages.values()
            for file in page.files
            if file.endswith(".csv")
        }
        names = sorted(recorded | {path.name for path in rebuilt.glob("*.csv")})
        found = {name: difference(folder / "tables" / name, rebuilt / name) for name in names}
    return Verification(
        len(names), [f"{name}: {text}" for name, text in found.items() if text], ledger
    )


def difference(stored: Path, rebuilt: Path) -> str:
    """How two CSV files differ beyond the tolerance, or the empty string. Text must be equal."""
    if not (stored.exists() and rebuilt.exists()):
        return "missing from the reports" if rebuilt.exists() else "no longer built"
    try:
        old, new = (
            pd.read_csv(path, dtype=str, keep_default_na=False) for path in (stored, rebuilt)
        )
    except ValueError as error:
        return f"unreadable ({error})"
    if old.shape != new.shape or list(old) != list(new):
        return "its rows or columns differ"
    old_numbers, new_numbers = (table.apply(pd.to_numeric, errors="coerce") for table in (old, new))
    agree = (old == new) | np.isclose(
        old_numbers, new_numbers, RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE
    )
    if not len(cells := np.argwhere(~agree.to_numpy())):
        return ""
    row, column = cells[0]
    return (
        f"{len(cells)} of {old.size} values differ, first `{old.columns[column]}` on line {row + 2}: "
        f"stored {old.iat[row, column]}, rebuilt {new.iat[row, column]}"
    )
