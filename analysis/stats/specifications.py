"""The difference between groups of word means under other defensible models."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from analysis.cache import map_cached
from analysis.stats.clustered import FEWEST_SENTENCES
from analysis.stats.frames import (
    ALPHA,
    Columns,
    as_list,
    levels,
    logged,
    per_measure,
    split,
    stack,
    within_fences,
)
from analysis.stats.linear import group_contrasts
from analysis.stats.mixed import fit_mixed

CHOICES = ["zeros", "trimmed", "frequency", "with_length", "with_pos", "errors"]
UNITS = {"sentence_id": "sentence", "type_id": "word"}


def mixed_effect(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns = (),
    by: Columns = (),
    group: str = "group",
    trim: bool = False,
) -> pd.DataFrame:
    """The group difference in log(1 + measure), with log frequency and intercepts for sentence and word type.

    Returns `by`, `measure`, `contrast`, `n`, `estimate`, `se`, `df`, `t`, `p`, `low`, `high`, `sd_sentence`,
    `sd_word`, `sd_residual`, `reml` and `status`. It generalises to other sentences, but not to other readers.
    """
    model = {"zeros": "kept", "trimmed": trim, "frequency": "log", "errors": "mixed"}
    return _fit_all(words, measures, by, group, [({}, model, as_list(covariates))])


def specification_curve(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns = (),
    by: Columns = (),
    group: str = "group",
) -> pd.DataFrame:
    """The group difference under every combination of the choices that the data and covariates allow.

    Returns `by`, `measure`, the choices `zeros` (kept or dropped), `trimmed` (at the box plot's fences),
    `frequency` (raw or log), `with_length`, `with_pos` and `errors` (plain, clustered by sentence, or mixed), then
    `contrast`, `n`, `estimate`, `se`, `low`, `high`, `p` and `status`.
    The models share their data, so counting them is no test.
    """
    adjusted = as_list(covariates)
    options: list[list[Any]] = [
        ["kept", "dropped"] if (words[as_list(measures)] == 0).any(axis=None) else ["kept"],
        [False, True],
        ["raw", "log"] if "frequency" in adjusted else ["none"],
        [True, False] if "length" in adjusted else [False],
        [True, False] if "pos" in adjusted else [False],
        ["plain", "clustered", "mixed"],
    ]
    models = []
    for values in product(*options):
        model = dict(zip(CHOICES, values, strict=True))
        models.append(
            (model, model, [name for name in adjusted if model.get(f"with_{name}", True)])
        )
    table = _fit_all(words.dropna(subset=adjusted), measures, by, group, models)
    results = ["contrast", "n", "estimate", "se", "low", "high", "p", "status"]
    return table.filter([*as_list(by), "measure", *CHOICES, *results])


def count_support(curve: pd.DataFrame, per: Columns = "measure") -> pd.DataFrame:
    """Returns `per`, `contrast`, the number of `specifications`, how many are significantly
    `above_zero` and `below_zero`, and the `lowest`, `median` and `highest` estimate.
    """
    sides = curve.assign(side=np.sign(curve["estimate"]) * (curve["p"] < ALPHA))
    return (
        sides.groupby([*as_list(per), "contrast"], sort=False)
        .agg(
            specifications=("side", "count"),
            above_zero=("side", lambda side: int((side > 0).sum())),
            below_zero=("side", lambda side: int((side < 0).sum())),
            lowest=("estimate", "min"),
            median=("estimate", "median"),
            highest=("estimate", "max"),
        )
        .reset_index()
    )


def raw_differences(
    words: pd.DataFrame, measures: Columns, by: Columns = (), group: str = "group"
) -> pd.DataFrame:
    """The difference between the groups' plain means, with errors clustered by sentence.

    Returns `by`, `measure`, the first group's `reference_mean`, and the columns of `group_contrasts`.
    """
    parts = []
    for (cell, rows), measure in product(split(words, by), as_list(measures)):
        known = rows.dropna(subset=measure)
        if known["sentence_id"].nunique() >= FEWEST_SENTENCES:
            reference_mean = known.loc[known[group] == levels(known[group])[0], measure].mean()
            table = group_contrasts(known, known[measure], group, cluster="sentence_id")
            parts.append((cell | {"measure": measure, "reference_mean": reference_mean}, table))
    return stack(parts)


def along_text(
    words: pd.DataFrame, measures: Columns, covariates: Columns, by: Columns, group: str, parts: int
) -> pd.DataFrame:
    """The linear model's group difference within each of that many equal stretches of each group's text.

    Returns `by`, `measure`, `part` and the columns of `group_contrasts`, with errors clustered by sentence.
    """

    def analyse(rows: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        # A sentence stays whole, in the stretch where it starts.
        order = rows.groupby(group, observed=True)["sentence_id"].rank(method="min") - 1
        part = (
            order * parts // rows.groupby(group, observed=True)[group].transform("size")
        ).astype(int) + 1
        found = [
            (labels, group_contrasts(own, y[own.index], group, covariates, cluster="sentence_id"))
            for labels, own in split(
                rows.assign(part=part).sort_values("part", kind="stable"), "part"
            )
            if own.groupby(group, observed=False)["sentence_id"].nunique().min() > 1
        ]
        return stack(found)

    return per_measure(words.dropna(subset=as_list(covariates)), measures, by, analyse)


def _fit_all(
    words: pd.DataFrame,
    measures: Columns,
    by: Columns,
    group: str,
    models: list[tuple[dict, dict, list[str]]],
) -> pd.DataFrame:
    """Each model is its labels, its choices and its covariates."""
    labels, calls = [], []
    for (cell, rows), measure, (name, model, covariates) in product(
        split(words, by), as_list(measures), models
    ):
        own = rows[[group, *covariates, *UNITS]].assign(y=np.log1p(rows[measure])).dropna()
        own = own[own["y"] > 0] if model["zeros"] == "dropped" else own
        own = own[within_fences(own["y"])] if model["trimmed"] else own
        own = logged(own) if model["frequency"] == "log" else own
        if own[group].nunique() > 1:
            labels.append(cell | {"measure": measure} | name)
            calls.append(
                {"rows": own, "group": group, "covariates": covariates, "errors": model["errors"]}
            )
    return stack(list(zip(labels, map_cached(_group_difference, calls, "models"), strict=True)))


def _group_difference(
    rows: pd.DataFrame, group: str, covariates: list[str], errors: str
) -> pd.DataFrame:
    if errors != "mixed":
        cluster = "sentence_id" if errors == "clustered" else None
        return group_contrasts(rows, rows["y"], group, covariates, cluster).assign(status="ok")
    units = [unit for unit in UNITS if 1 < rows[unit].nunique() < len(rows)]
    if (
        not units
        or len(rows) <= rows[covariates].nunique().clip(upper=20).sum() + rows[group].nunique()
    ):
        return pd.DataFrame()
    fit = fit_mixed(rows, "y", [*covariates, group], {unit: [] for unit in units})
    reference, *others = levels(rows[group])
    terms = [f"{group}[{level}]" for level in others]
    table = fit.coefficients.set_index("term").reindex(terms).reset_index(drop=True)
    if set(terms) & set(fit.dropped):
        table[:] = np.nan
    labels: dict[str, Any] = {
        "contrast": [f"{level} − {reference}" for level in others],
        "n": fit.n,
    }
    sds = {f"sd_{UNITS.get(name, name)}": sd for name, sd in fit.sds.items()}
    return pd.DataFrame(labels).join(table).assign(**sds, reml=fit.deviance, status=fit.status)
