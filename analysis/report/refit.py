"""Make an R script and a data table with which anyone can refit a report's models in lmerTest."""

import re
from typing import Any

import pandas as pd

from analysis.core.frames import Labels
from analysis.effects.centring import UNITS, CentredColumn
from analysis.effects.model import Recipe
from analysis.effects.results import Effects
from analysis.report.labels import row_label
from analysis.report.templating import render

ROWS_FILE = "refit_rows.csv"


def refit_rows(results: Effects) -> pd.DataFrame:
    """Return the rows that the models used, as the R script expects them.

    Factor levels become text, and each logged covariate is renamed to `log(1 + NAME)`.
    """
    categories = results.rows.select_dtypes(exclude="number")
    return results.rows.assign(**categories.astype(str)).rename(columns=_logs(results))


def refit_script(results: Effects) -> str:
    """Return the text of the R script. The user's names appear in it only as escaped strings."""
    models = [_model(labels, recipe, results) for labels, recipe in results.recipes]
    logs = {_string(name): _string(column) for name, column in _logs(results).items()}
    return str(render("refit.R", rows_file=ROWS_FILE, logs=logs, models=models))


def _logs(results: Effects) -> dict[str, str]:
    return {name: f"log(1 + {name})" for name in results.logged}


def _model(labels: Labels, recipe: Recipe, results: Effects) -> dict[str, Any]:
    centring = recipe.centring
    measure = labels["measure"]
    cell = {name: value for name, value in labels.items() if name != "measure"}
    needed = [
        name for name in results.rows if name in [*UNITS, *centring.groups, *centring.columns]
    ]
    columns = {"y": f"as.numeric({_column(measure)})"}
    columns |= {name: _column(given) for given, name in centring.groups.items()}
    in_formula = re.findall(r"\w+", recipe.formula)
    columns |= {one.name: _centred(one) for one in centring.all_columns if one.name in in_formula}
    return {
        "name": _string(row_label(labels, list(labels))),
        "needed": ", ".join(map(_string, [measure, *needed])),
        "filters": [f"{_column(name)} == {_string(value)}" for name, value in cell.items()],
        "columns": columns,
        "formula": recipe.formula,
        "random": recipe.random,
        "is_logistic": recipe.is_logistic,
        "tests": {_string(name): _weights(weights) for name, weights in recipe.tests.items()},
        "ratios": {_string(name): _weights(weights) for name, weights in recipe.ratios.items()},
    }


def _centred(column: CentredColumn) -> str:
    if column.level is None:
        number = f"as.numeric({_column(column.predictor)})"
        return f"({number} - {column.centre:.12g}) / {column.scale:.12g}"
    is_level = f"({_column(column.predictor)} == {_string(column.level)})"
    return f"{is_level} - {column.centre:.12g}" if column.centre else f"as.numeric{is_level}"


def _weights(weights: dict[str, float]) -> str:
    in_r = {name: "(Intercept)" if name == "Intercept" else name for name in weights}
    return ", ".join(f'"{in_r[name]}" = {weight:.9g}' for name, weight in weights.items())


def _column(name: str) -> str:
    return f"d[[{_string(name)}]]"


def _string(value: Any) -> str:
    """Return the value as an R string literal in ASCII, which R reads the same in every locale."""
    escaped = re.sub(r'[^ -~]|["\\]', lambda found: f"\\U{{{ord(found[0]):x}}}", str(value))
    return f'"{escaped}"'
