"""How column names and coded values read on a page."""

from typing import Any

import numpy as np

from analysis.corpus.schema import MEASURES
from analysis.features.predictors import FEATURES

HEADINGS = FEATURES | {
    "n": "n",
    "p": "p",
    "t": "t",
    "df": "df",
    "sd": "SD",
    "se": "SE",
    "mae": "MAE",
    "mse": "MSE",
    "r2": "R²",
    "low": "95% low",
    "high": "95% high",
    "f": "F",
    "qwk": "QWK",
    "rmse": "RMSE",
    "change_in_qwk": "Change in QWK",
    "change_in_rmse": "Change in RMSE",
    "ac2": "AC2",
    "cv": "CV",
    "by_pos": "By POS",
    "delta_loglik": "Gain in log-likelihood",
    "percent": "Change (%)",
    "with_pos": "With POS",
    "hedges_g": "Hedges' g",
    "ffd_zero": "FFD = 0",
    "sfd_zero": "SFD = 0",
    "tfd_zero": "TFD = 0",
    "tfd_too_small": "TFD < FFD + SFD",
}


def heading(column: str) -> str:
    plain = column.replace("_", " ")
    return HEADINGS.get(column) or (measure_label(column) if column in MEASURES else plain[:1].upper() + plain[1:])


def measure_label(name: str) -> str:
    """
    >>> measure_label("ffd"), measure_label("tfd_sd"), measure_label("go_past")
    ('FFD', 'SD of TFD', 'go-past time')
    """
    if name.endswith("_sd"):
        return f"SD of {measure_label(name.removesuffix('_sd'))}"
    return name.upper() if name in ("ffd", "sfd", "tfd") else MEASURES.get(name, name)


def value_label(column: str, value: Any) -> str:
    if column == "measure":
        return measure_label(value)
    if column == "feature":
        return FEATURES.get(value, value)
    return ("yes" if value else "no") if isinstance(value, bool | np.bool_) else str(value)


def row_label(row: Any, columns: list[str]) -> str:
    return " ".join(value_label(column, row[column]) for column in columns)


def listed(names: Any) -> str:
    """
    >>> listed(["a", "b", "c"]), listed([])
    ('a, b and c', 'none')
    """
    *rest, last = [str(name) for name in names] or ["none"]
    return f"{', '.join(rest)} and {last}" if rest else last


def p_label(p: float) -> str:
    return "p < .001" if p < 0.001 else f"p = {p:.3f}".replace("0.", ".", 1)


def signed(number: float, style: str = ".3f") -> str:
    return f"{number:+z{style}}".replace("-", "−")


def span(values: Any, style: str, sign: str = "") -> str:
    """
    >>> span([0.5, -0.25], ".0%"), span([1.01, 1.02], ".1f")
    ('−25% to 50%', '1.0')
    """
    ends = dict.fromkeys(f"{end:{sign}z{style}}".replace("-", "−") for end in (min(values), max(values)))
    return " to ".join(ends)
