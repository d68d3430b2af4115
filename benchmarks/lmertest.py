"""Fit mixed models with R's lmerTest on one core, for comparison with `fit_mixed`."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from analysis.core.mixed.criteria import Method

SCRIPT = Path(__file__).with_suffix(".R")
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Model:
    """The data, formula and estimation method of one mixed model."""

    rows: pd.DataFrame
    formula: str
    method: Method = "reml"


def fit_in_r(
    models: Sequence[Model], tight: bool = False, cpu_seconds: int | None = None
) -> list[pd.DataFrame | None]:
    """Fit the models in R, and return a table of coefficients for each model.

    Each table also has the model's `deviance` and the CPU `seconds` of the fit. If R gives no
    result for a model, the list has None in its place. With `tight`, R uses much smaller
    convergence tolerances than lme4's defaults.
    """
    with TemporaryDirectory() as name:
        folder = Path(name)
        listing = []
        for number, model in enumerate(models):
            model.rows.to_csv(folder / f"{number}.csv", index=False)
            listing.append([f"{number}.csv", model.formula, model.method, tight])
        columns = ["file", "formula", "method", "is_tight"]
        pd.DataFrame(listing, columns=columns).to_csv(folder / "models.csv")
        limited = ["sh", "-c", f'ulimit -t {cpu_seconds or "unlimited"}; exec Rscript "$@"', "sh"]
        subprocess.run([*limited, SCRIPT, folder], env=os.environ | ONE_THREAD, check=False)
        paths = [folder / f"results_{file}" for file, *_ in listing]
        return [pd.read_csv(path) if path.exists() else None for path in paths]
