"""Turn column names, coded values and numbers into the text that reports show."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import regex

from analysis.core.errors import listed
from analysis.core.frames import ALPHA
from analysis.core.schema import (
    DECLARED,
    FEATURES,
    MEASURES,
    ONLY_GROUP,
    REREADING,
    UNITS,
    lag_name,
)

# The display name of each of the study's columns. Creating a `Report` sets these names globally.
_display_names: dict[str, str] = {}
# A duration with true zeros is modelled in two parts. These are the labels of the parts.
PARTS = {"probability": "{} probability", "duration": "{} if above zero"}
HELD_OUT = {"rows": "random words", "sentences": "whole sentences", "passages": "whole passages"}
VARIANTS = {"paper": "reference, refitted", "loss only": "reference on square roots"}
PLACES = {
    "no mark beside": "away from punctuation",
    "before a mark": "before punctuation",
    "after a mark": "after punctuation",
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


def use_display_names(columns: Iterable[str], given: Mapping[str, str], lags: int = 0) -> None:
    """Set the display names for all later labels.

    A column in `given` gets the name given there. Any other column keeps its own name, with spaces
    for underscores, except that `pos` becomes "part of speech". Each column also gets names for
    its `lags`, such as "length of word n − 1".
    """
    _display_names.clear()
    for column in columns:
        _display_names[column] = "part of speech" if column == "pos" else column.replace("_", " ")
    _display_names.update(given)
    for column, lag in product([*_display_names, "log_frequency"], range(1, lags + 1)):
        name = _display_names.get(column, "log frequency")
        _display_names[lag_name(column, lag)] = f"{name} of word n − {lag}"


def display_name(column: str) -> str:
    """Return the name under which reports show a factor, a covariate or an outcome."""
    return _display_names.get(column, column)


def effect_label(effect: str) -> str:
    """Return an effect or a term with display names for its predictors. Levels are unchanged.

    >>> use_display_names(["word_class"], {"noise": "sound"})
    >>> effect_label("(noise: noise − quiet) × (word_class: b − a)")
    '(sound: noise − quiet) × (word class: b − a)'
    >>> effect_label("word_class: b − a, at noise noise")
    'word class: b − a, at sound noise'
    >>> use_display_names([], {})
    """
    predictor = r"(?<=^\(?|× \(?|, at (.*, )?)\L<names>(?=[:), ]|$)"
    if not _display_names:
        return effect
    return regex.sub(predictor, lambda name: display_name(name[0]), effect, names=_display_names)


def formula_label(text: str) -> str:
    """Return a formula, or a remark about its terms, with display names for the predictors.

    Levels, which are in square brackets, are unchanged.
    """
    if not _display_names:
        return text
    return regex.sub(
        r"(?<!\[)\b\L<names>\b", lambda name: display_name(name[0]), text, names=_display_names
    )


def measure_label(name: str) -> str:
    """Return a measure's abbreviation, or its full name if it has no abbreviation.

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
    """Return a measure's full name. For the user's own outcome, return its display name."""
    labels = {measure.name: measure.label for measure in [*DECLARED, *REREADING]}
    column, _, part = name.rpartition("_")
    if (
        part in PARTS
        and column in [*_display_names, *MEASURES]
        and name not in [*_display_names, *labels]
    ):
        return PARTS[part].format(labels.get(column) or display_name(column))
    return labels.get(name) or display_name(name)


def units_of(table: pd.DataFrame, outcomes: Mapping[str, str] = {}) -> pd.Series:
    """Return the unit of each row's `measure`. `outcomes` maps the user's measures to their kinds.

    >>> list(units_of(pd.DataFrame({"measure": ["tfd_sd", "fixation_count", "skipped"]})))
    ['ms', 'count', 'share']
    """
    kinds = {measure.name: measure.kind for measure in [*DECLARED, *REREADING]} | dict(outcomes)
    measures = table["measure"] if len(table) else pd.Series(dtype=str)
    return measures.map(lambda name: UNITS[kinds.get(name) or kinds[name.removesuffix("_sd")]])


def class_label(pos: str) -> str:
    """Return a part-of-speech tag as a plural noun. An unknown tag is returned unchanged."""
    return CLASSES.get(pos, pos)


def model_label(model: str) -> str:
    """Return the name for a regressor's code. A final + means with interactions, and - without.

    >>> model_label("gbdt+"), model_label("rf-")
    ('CatBoost with interactions', 'random forest')
    """
    name = REGRESSORS[model.rstrip("+-")]
    return f"{name} with interactions" if model.endswith("+") else name


def in_words(code: Any) -> str:
    """Return the readable name for the code of a measure, feature, word class or regressor.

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
    """Return the text that a table or a sentence shows for a value of the column."""
    if column == "measure" or (column == "variable" and value in MEASURES):
        return measure_label(value)
    if column == "test":
        return "Overall" if value == "all" else capitalised(class_label(value))
    if column == "feature":
        return FEATURES.get(value, value)
    if column in ("effect", "term"):
        return effect_label(str(value))
    if column in ("random", "simplified", "part"):
        return formula_label(str(value))
    if column == "regressor" and value in REGRESSORS:
        return f"{REGRESSORS[value]} ({value})"
    if column == "place":
        return PLACES.get(value, str(value))
    if column == "split":
        return HELD_OUT.get(value, value)
    if column == "model":
        return VARIANTS.get(value, value)
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return str(value)


def row_label(row: Any, columns: list[str]) -> str:
    """Return a row's label, made of its values in the columns, such as “NR FFD”."""
    return " ".join(value_label(column, row[column]) for column in columns)


def telling(table: pd.DataFrame, columns: Iterable[str]) -> list[str]:
    """Return the columns, leaving out `group` if the table holds only the placeholder group."""
    has_no_groups = "group" in table and (table["group"] == ONLY_GROUP).all()
    return [name for name in columns if not (name == "group" and has_no_groups)]


def target_labels(rows: pd.DataFrame, table: pd.DataFrame) -> list[str]:
    """Return a label for each of the `rows`: its group, if `table` has groups, and its measure."""
    return row_labels(rows, telling(table, ["group", "measure"]))


def row_labels(table: pd.DataFrame, columns: list[str]) -> list[str]:
    """Return the `row_label` of each row of a table."""
    return [row_label(row, columns) for row in table.to_dict("records")]


def estimate_labels(
    table: pd.DataFrame, columns: list[str], estimate: str = "estimate", p: str = "p"
) -> list[str]:
    """Return each row's label, estimate and p-value, such as “NR FFD (+0.050, p = .012)”."""
    return [
        f"{row_label(row, columns)} ({signed(row[estimate])}, {p_label(row[p])})"
        for row in table.to_dict("records")
    ]


def capitalised(text: str) -> str:
    """Return the text with a capital first letter. Unlike `str.capitalize`, keep other capitals."""
    return text[:1].upper() + text[1:]


def covariate_label(name: str, is_logged: bool) -> str:
    """Return a covariate's display name, written as log(1 + name) if the covariate is logged."""
    return f"log(1 + {display_name(name)})" if is_logged else effect_label(name)


def adjusted_for(covariates: Iterable[str]) -> str:
    """Return the phrase "adjusted for ..." for the covariates, or "" if there are none.

    >>> adjusted_for(["length", "pos"]), adjusted_for([])
    ('adjusted for length and part of speech', '')
    """
    names = ["part of speech" if name == "pos" else display_name(name) for name in covariates]
    return f"adjusted for {listed(names)}" if names else ""


def count_label(count: int) -> str:
    """Return a count as text, with zero written as “none”."""
    return str(count) if count else "none"


def how_many_and_which(names: Sequence[str], total: int, noun: str) -> str:
    """Return a phrase that counts the names out of a total, and then lists the names.

    >>> how_many_and_which(["FFD", "TFD"], 3, "models"), how_many_and_which([], 3, "models")
    ('2 of 3 models: FFD and TFD', 'none of 3 models')
    """
    if not names:
        return f"none of {total} {noun}"
    return f"{len(names)} of {total} {noun}: {listed(names)}"


def decimals(printed: str) -> int:
    """Return the number of decimal places in a printed number."""
    return len(printed.partition(".")[2])


def p_label(p: float) -> str:
    """Return a p-value as text with three decimals and no leading zero, such as “p = .012”."""
    if p < 0.001:
        return "p < .001"
    if p > 0.999:
        return "p > .999"
    # A significant p-value must not look like .050.
    text = f"{min(p, 0.0499):.4f}" if 0.0495 <= p < ALPHA else f"{p:.3f}"
    return f"p = {text.removeprefix('0')}"


def signed(number: float, style: str = ".3f") -> str:
    """Return a number with a plus or a true minus sign. A rounded zero gets a plus."""
    return f"{number:+z{style}}".replace("-", "−")


def span(values: Any, style: str, sign: str = "") -> str:
    """Return the range of the values as text, or one value if both ends round to the same text.

    With `sign="+"`, positive values get a plus.

    >>> span([0.5, -0.25], ".0%"), span([1.01, 1.02], ".1f")
    ('−25% to 50%', '1.0')
    """
    spec = f"{sign}z{style}"
    lowest = format(min(values), spec).replace("-", "−")
    highest = format(max(values), spec).replace("-", "−")
    return lowest if lowest == highest else f"{lowest} to {highest}"


HEADINGS = FEATURES | {
    "n": "n",
    "p": "p",
    "t": "t",
    "f": "F",
    "chi2": "χ²",
    "df": "df",
    "df1": "df1",
    "df2": "df2",
    "sd": "SD",
    "se": "SE",
    "low": "95% low",
    "high": "95% high",
    "p_adjusted": "Corrected p",
    "is_primary": "Primary",
    "low_90": "90% low",
    "high_90": "90% high",
    "p_equivalence": "Equivalence p",
    "corrected_over": "Tests in the correction",
    "percent": "Change (%)",
    "percent_beyond": "Beyond three SDs (%)",
    "skip_rate": "Skipped (share)",
    "accuracy": "Accuracy (share)",
    **{f"{name}_zero": f"{capitalised(measure_label(name))} = 0 (share)" for name in MEASURES},
    "tfd_too_small": "TFD < FFD + SFD (rows)",
    "percent_length_1": "Length 1 (%)",
    "with_pos": "With POS",
    "hedges_g": "Hedges' g",
    "specifications": "Models",
    "estimate_untrimmed": "Estimate, untrimmed",
    "p_untrimmed": "p, untrimmed",
    "estimate_no_marks": "Estimate away from punctuation",
    "f_no_marks": "F away from punctuation",
    "p_no_marks": "p away from punctuation",
    "p_change": "p that it changes",
    "split": "Held out",
    "mae": "MAE",
    "mse": "MSE",
    "r2": "R²",
    "best_r2": "Best R²",
    "percent_gain": "Fall in MAE (%)",
    "gain_low": "95% low",
    "gain_high": "95% high",
    "rho": "Rank correlation",
    "delta_loglik": "Gain in log-likelihood (per word)",
    "power": "Power (share)",
    "cv": "SD over mean",
    "by_position": "Due to position (share)",
    "by_pos": "Due to POS (share)",
    "qwk": "QWK",
    "rmse": "RMSE",
    "change_in_qwk": "Change in QWK",
    "change_in_rmse": "Change in RMSE",
    "ac2": "AC2",
}


# The columns whose headings get the table's unit.
QUANTITIES = {
    *("mean", "sd", "se", "low", "high", "lowest", "median", "highest", "reference_mean"),
    *("estimate", "estimate_untrimmed", "estimate_no_marks", "difference", "change", "shift"),
    *("mae", "gain", "gain_low", "gain_high", "increase", "slope", "rate"),
}


def heading(column: str, unit: str = "") -> str:
    """Return a column's heading. The `unit` is added if the column holds a quantity.

    >>> heading("low", "ms"), heading("n", "ms"), heading("go_past")
    ('95% low (ms)', 'n', 'Go-past time')
    """
    if display_name(column) != column and column != "pos":
        return capitalised(display_name(column))
    name = measure_label(column) if column in MEASURES else column.replace("_", " ")
    name = HEADINGS.get(column) or capitalised(name)
    if column == "mse" and unit:
        return f"{name} ({unit}²)"
    return f"{name} ({unit})" if unit and column in QUANTITIES else name
