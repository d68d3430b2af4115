"""How column names and coded values read on a page."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import regex

from analysis.core.errors import listed
from analysis.core.schema import DECLARED, FEATURES, MEASURES, ONLY_GROUP, REREADING, UNITS

# What each of the study's columns is called. Like the style of figures, a `Report` sets it.
_display_names: dict[str, str] = {}
# The two models of a duration that has true zeros.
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


def use_display_names(columns: Iterable[str], given: Mapping[str, str]) -> None:
    """From now on, call the columns as `given`, or else by their own names in plain words."""
    _display_names.clear()
    for column in columns:
        _display_names[column] = "part of speech" if column == "pos" else column.replace("_", " ")
    _display_names.update(given)


def display_name(column: str) -> str:
    """What a factor, a covariate or an outcome is called in sentences, tables and figures."""
    return _display_names.get(column, column)


def effect_label(effect: str) -> str:
    """The name of an effect or a term, with display names for its predictors but not its levels.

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
    """A formula, or a remark on its terms, with display names. Levels are in square brackets."""
    if not _display_names:
        return text
    return regex.sub(
        r"(?<!\[)\b\L<names>\b", lambda name: display_name(name[0]), text, names=_display_names
    )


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
    """A measure in full. The user's own has its display name."""
    labels = {measure.name: measure.label for measure in [*DECLARED, *REREADING]}
    column, _, part = name.rpartition("_")
    if part in PARTS and column in _display_names and name not in _display_names:
        return PARTS[part].format(display_name(column))
    return labels.get(name) or display_name(name)


def units_of(table: pd.DataFrame, outcomes: Mapping[str, str] = {}) -> pd.Series:
    """The unit of each row's `measure`, which may be one of the user's own `outcomes`.

    >>> list(units_of(pd.DataFrame({"measure": ["tfd_sd", "fixation_count", "skipped"]})))
    ['ms', 'count', 'share']
    """
    kinds = {measure.name: measure.kind for measure in [*DECLARED, *REREADING]} | dict(outcomes)
    measures = table["measure"] if len(table) else pd.Series(dtype=str)
    return measures.map(lambda name: UNITS[kinds.get(name) or kinds[name.removesuffix("_sd")]])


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
    """A row named by its values in those columns, such as “NR FFD”."""
    return " ".join(value_label(column, row[column]) for column in columns)


def telling(table: pd.DataFrame, columns: Iterable[str]) -> list[str]:
    """The columns without `group`, if that only says that the study has no groups."""
    has_no_groups = "group" in table and (table["group"] == ONLY_GROUP).all()
    return [name for name in columns if not (name == "group" and has_no_groups)]


def target_labels(rows: pd.DataFrame, table: pd.DataFrame) -> list[str]:
    """Some rows of a table by their group, if the table has groups, and their measure."""
    return row_labels(rows, telling(table, ["group", "measure"]))


def row_labels(table: pd.DataFrame, columns: list[str]) -> list[str]:
    """The `row_label` of each row of a table."""
    return [row_label(row, columns) for row in table.to_dict("records")]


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


def covariate_label(name: str, is_logged: bool) -> str:
    """A covariate as it enters the models."""
    return f"log(1 + {display_name(name)})" if is_logged else effect_label(name)


def adjusted_for(covariates: Iterable[str]) -> str:
    """The words that say what an effect is adjusted for, if anything.

    >>> adjusted_for(["length", "pos"]), adjusted_for([])
    ('adjusted for length and part of speech', '')
    """
    names = ["part of speech" if name == "pos" else display_name(name) for name in covariates]
    return f"adjusted for {listed(names)}" if names else ""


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


def decimals(printed: str) -> int:
    """The number of decimal places that were printed."""
    return len(printed.partition(".")[2])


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


# The columns that are in whatever unit their table is.
QUANTITIES = {
    *("mean", "sd", "se", "low", "high", "lowest", "median", "highest", "reference_mean"),
    *("estimate", "estimate_untrimmed", "estimate_no_marks", "difference", "change", "shift"),
    *("mae", "gain", "gain_low", "gain_high", "increase", "slope", "rate"),
}


def heading(column: str, unit: str = "") -> str:
    """The column's name in words. A quantity gets the `unit`.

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
