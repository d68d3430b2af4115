"""How column names and coded values read on a page."""

from typing import Any

import numpy as np

from analysis.schema import FEATURES, MEASURES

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
    "rho": "Rank correlation",
    "estimate_untrimmed": "Estimate, untrimmed",
    "p_untrimmed": "p, untrimmed",
    "estimate_no_marks": "Estimate away from marks",
    "f_no_marks": "F away from marks",
    "p_no_marks": "p away from marks",
    "p_change": "p that it changes",
    "percent_gain": "Fall in MAE (%)",
    "percent_length_1": "Length 1 (%)",
    "percent_beyond": "Beyond three SDs (%)",
    "best_r2": "Best R²",
}
CLASSES = {
    "ADJ": "adjectives",
    "ADP": "adpositions",
    "ADV": "adverbs",
    "AUX": "auxiliaries",
    "CCONJ": "conjunctions",
    "DET": "determiners",
    "INTJ": "interjections",
    "NOUN": "nouns",
    "NUM": "numerals",
    "PART": "particles",
    "PRON": "pronouns",
    "PROPN": "proper nouns",
    "VERB": "verbs",
}
REGRESSORS = {
    "brr": "Bayesian ridge",
    "elast": "elastic net",
    "gbdt": "CatBoost",
    "lgb": "LightGBM",
    "lr": "linear regression",
    "mlp": "MLP",
    "plsr": "partial least squares",
    "rf": "random forest",
    "rr": "ridge regression",
}


def heading(column: str) -> str:
    plain = column.replace("_", " ")
    return HEADINGS.get(column) or (
        measure_label(column) if column in MEASURES else plain[:1].upper() + plain[1:]
    )


def measure_label(name: str) -> str:
    """
    >>> measure_label("ffd"), measure_label("tfd_sd"), measure_label("go_past")
    ('FFD', 'SD of TFD', 'go-past time')
    """
    if name.endswith("_sd"):
        return f"SD of {measure_label(name.removesuffix('_sd'))}"
    if name not in MEASURES:
        return name
    return MEASURES[name].abbreviation or MEASURES[name].label


def class_label(pos: str) -> str:
    return CLASSES.get(pos, pos)


def model_label(model: str) -> str:
    """
    >>> model_label("gbdt+"), model_label("rf-")
    ('CatBoost with interactions', 'random forest')
    """
    name = REGRESSORS[model.rstrip("+-")]
    return f"{name} with interactions" if model.endswith("+") else name


def in_words(code: Any) -> str:
    """A measure, feature, word class or regressor by its name.

    >>> [in_words(code) for code in ("tfd_sd", "root_distance", "NOUN", "gbdt", "NR")]
    ['SD of TFD', 'distance to root', 'nouns', 'CatBoost', 'NR']
    """
    code = str(code)
    if code.removesuffix("_sd") in MEASURES:
        return measure_label(code)
    if code in FEATURES:
        return "part of speech" if code == "pos" else FEATURES[code].lower()
    return (CLASSES | REGRESSORS).get(code, code.replace("_", " "))


def value_label(column: str, value: Any) -> str:
    if column == "measure":
        return measure_label(value)
    if column == "test":
        name = "overall" if value == "all" else class_label(value)
        return name[:1].upper() + name[1:]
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
    ends = dict.fromkeys(
        f"{end:{sign}z{style}}".replace("-", "−") for end in (min(values), max(values))
    )
    return " to ".join(ends)
