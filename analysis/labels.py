"""How column names and coded values read on a page."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.schema import DECLARED, FEATURES, MEASURES, REREADING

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
    "p_adjusted": "Corrected p",
    "df1": "df1",
    "df2": "df2",
    "ms": "ms",
    "ms_low": "ms, low",
    "ms_high": "ms, high",
    "points_low": "Points, low",
    "points_high": "Points, high",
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
    """A column's name as it stands at the top of a table."""
    if column in HEADINGS:
        return HEADINGS[column]
    if column in MEASURES:
        return measure_label(column)
    return capitalised(column.replace("_", " "))


def measure_label(name: str) -> str:
    """A measure by its abbreviation, or by its name if it has none.

    >>> measure_label("ffd"), measure_label("tfd_sd"), measure_label("go_past")
    ('FFD', 'SD of TFD', 'go-past time')
    """
    if name.endswith("_sd"):
        measure = measure_label(name.removesuffix("_sd"))
        return f"SD of {measure}"
    if name not in MEASURES:
        return measure_name(name)
    return MEASURES[name].abbreviation or MEASURES[name].label


def measure_name(name: str) -> str:
    """A measure in full. The user's own keeps its column's name."""
    labels = {measure.name: measure.label for measure in [*DECLARED, *REREADING]}
    return labels.get(name, name)


def class_label(pos: str) -> str:
    """A part-of-speech tag as a plural noun. An unknown tag stays as it is."""
    return CLASSES.get(pos, pos)


def model_label(model: str) -> str:
    """A regressor's code in words. A final + means with interactions, and - without.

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
    if code == "pos":
        return "part of speech"
    if code in FEATURES:
        return FEATURES[code].lower()
    return (CLASSES | REGRESSORS).get(code, code.replace("_", " "))


def value_label(column: str, value: Any) -> str:
    """A value of that column as it reads in a table or a sentence."""
    if column == "measure":
        return measure_label(value)
    if column == "test":
        return "Overall" if value == "all" else capitalised(class_label(value))
    if column == "feature":
        return FEATURES.get(value, value)
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return str(value)


def row_label(row: Any, columns: list[str]) -> str:
    """A row named by its values in those columns, such as “NR FFD”."""
    return " ".join(value_label(column, row[column]) for column in columns)


def row_labels(table: pd.DataFrame, columns: list[str]) -> list[str]:
    """The `row_label` of each row of a table."""
    return [row_label(row, columns) for row in table.to_dict("records")]


def condition_labels(table: pd.DataFrame, factors: list[str]) -> pd.Series:
    """Each row's levels, such as “low, quiet”; with no factors, “all”."""
    if not factors:
        return pd.Series("all", table.index)
    first, *others = (table[name].astype(str) for name in factors)
    return first.str.cat(others, sep=", ") if others else first


def estimate_labels(
    table: pd.DataFrame, columns: list[str], estimate: str = "estimate", p: str = "p"
) -> list[str]:
    """Each row's label with its estimate and p-value, such as “NR FFD (+0.050, p = .012)”."""
    return [
        f"{row_label(row, columns)} ({signed(row[estimate])}, {p_label(row[p])})"
        for row in table.to_dict("records")
    ]


def capitalised(text: str) -> str:
    """The text with a capital first letter. Unlike `str.capitalize`, it keeps other capitals."""
    return text[:1].upper() + text[1:]


def listed(names: Iterable[Any]) -> str:
    """Names as a list in a sentence.

    >>> listed(["a", "b", "c"]), listed([])
    ('a, b and c', 'none')
    """
    texts = [str(name) for name in names]
    if not texts:
        return "none"
    if len(texts) == 1:
        return texts[0]
    return ", ".join(texts[:-1]) + " and " + texts[-1]


def covariate_label(name: str) -> str:
    """A covariate as it enters the models of single readings."""
    scales = {"frequency": "log(1 + frequency)", "log_frequency": "log frequency as given"}
    return scales.get(name, name)


def count_label(count: int) -> str:
    """A count, with zero as “none”."""
    return str(count) if count else "none"


def how_many_and_which(names: Sequence[str], total: int, noun: str) -> str:
    """How many of a total the names are, and then the names.

    >>> how_many_and_which(["FFD", "TFD"], 3, "models"), how_many_and_which([], 3, "models")
    ('2 of 3 models: FFD and TFD', 'none of 3 models')
    """
    if not names:
        return f"none of {total} {noun}"
    return f"{len(names)} of {total} {noun}: {listed(names)}"


def p_label(p: float) -> str:
    """A p-value to three places, without its leading zero."""
    if p < 0.001:
        return "p < .001"
    if p > 0.999:
        return "p > .999"
    return f"p = {p:.3f}".replace("0.", ".", 1)


def signed(number: float, style: str = ".3f") -> str:
    """A number with a plus or a true minus sign. What rounds to zero gets a plus."""
    return f"{number:+z{style}}".replace("-", "−")


def weights_label(weights: Mapping[Any, float]) -> str:
    """A contrast's weights.

    >>> weights_label({"a": -1, "b": 0.5, "c": 0.5})
    'a −1, b +0.5, c +0.5'
    """
    return ", ".join(f"{level} {signed(weight, '.3g')}" for level, weight in weights.items())


def span(values: Any, style: str, sign: str = "") -> str:
    """The lowest to the highest value, or one of them if they read the same.

    With `sign="+"`, positive values get a plus.

    >>> span([0.5, -0.25], ".0%"), span([1.01, 1.02], ".1f")
    ('−25% to 50%', '1.0')
    """
    spec = f"{sign}z{style}"
    lowest = format(min(values), spec).replace("-", "−")
    highest = format(max(values), spec).replace("-", "−")
    return lowest if lowest == highest else f"{lowest} to {highest}"
