"""Estimate a group difference in word means under other reasonable models.

This module has a mixed model, a specification curve over many analysis choices, the difference
between unadjusted means, and the difference within successive parts of the text.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from analysis.cache import map_cached, stored
from analysis.core.formula import quoted
from analysis.core.frames import (
    ALPHA,
    Columns,
    Labels,
    as_categories,
    as_list,
    levels,
    per_measure,
    split,
    stack,
    with_logs,
    within_fences,
)
from analysis.core.linear import FEWEST_SENTENCES, group_contrasts, pick_group_contrasts
from analysis.core.mixed.fit import fit_mixed

CHOICES = ["zeros", "trimmed", "frequency", "with_length", "with_pos", "errors"]
# The columns that get random intercepts, and their names in tables of results.
INTERCEPTS = {"sentence_id": "sentence", "type_id": "word"}


@dataclass(frozen=True)
class Specification:
    """The analysis choices for one model of the group difference.

    `labels` holds the columns that identify this model in the table of results.
    """

    labels: Labels
    covariates: list[str]
    drop_zeros: bool
    trim: bool
    logged: list[str]
    errors: str


def mixed_effect(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns = (),
    by: Columns = (),
    group: str = "group",
    trim: bool = False,
) -> pd.DataFrame:
    """Estimate the group difference in log(1 + measure) with a linear mixed model.

    The model has random intercepts for sentence and word type. The result generalises to other
    sentences, but not to other readers.

    Returns the `by` columns, `measure`, `contrast`, `n`, `estimate`, `se`, `df`, `t`, `p`, `low`,
    `high`, `sd_sentence`, `sd_word`, `sd_residual`, `reml` and `status`.
    """
    specification = Specification(
        labels={},
        covariates=as_list(covariates),
        drop_zeros=False,
        trim=trim,
        logged=[],
        errors="mixed",
    )
    return _fit_all(words, measures, by, group, [specification])


def specification_curve(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns = (),
    by: Columns = (),
    group: str = "group",
    logged: Columns = (),
    length: str | None = None,
) -> pd.DataFrame:
    """Estimate the group difference under every applicable combination of analysis choices.

    Returns the `by` columns, `measure`, a column for each choice, and then `contrast`, `n`,
    `estimate`, `se`, `low`, `high`, `p` and `status`. The choices are:

    - `zeros`: whether values of 0 are "kept" or "dropped".
    - `trimmed`: whether log values more than 1.5 interquartile ranges beyond the quartiles are
      removed.
    - `frequency`: whether the covariates in `logged` are "raw" or "log" ("none" if there are no
      such covariates).
    - `with_length`: whether the model includes the covariate that `length` names.
    - `with_pos`: whether the model includes the part of speech.
    - `errors`: "plain" standard errors, errors "clustered" by sentence, or a "mixed" model.

    All models use the same data, so the number of significant models is not a statistical test.
    """
    names = as_list(covariates)
    has_zeros = (words[as_list(measures)] == 0).any(axis=None)
    specifications = _all_specifications(names, has_zeros, as_list(logged), length)
    table = _fit_all(words.dropna(subset=names), measures, by, group, specifications)
    results = ["contrast", "n", "estimate", "se", "low", "high", "p", "status"]
    return table.filter([*as_list(by), "measure", *CHOICES, *results])


def count_support(curve: pd.DataFrame, per: Columns = "measure") -> pd.DataFrame:
    """Count the models in a specification curve that find a difference in each direction.

    Returns the `per` columns, `contrast`, the number of `specifications`, the numbers of estimates
    that are significantly `above_zero` and `below_zero`, and the `lowest`, `median` and `highest`
    estimate.
    """
    is_significant = curve["p"] < ALPHA
    judged = curve.assign(
        is_above=is_significant & (curve["estimate"] > 0),
        is_below=is_significant & (curve["estimate"] < 0),
    )
    support = judged.groupby([*as_list(per), "contrast"], sort=False).agg(
        specifications=("estimate", "count"),
        above_zero=("is_above", "sum"),
        below_zero=("is_below", "sum"),
        lowest=("estimate", "min"),
        median=("estimate", "median"),
        highest=("estimate", "max"),
    )
    return support.reset_index()


def raw_differences(
    words: pd.DataFrame, measures: Columns, by: Columns = (), group: str = "group"
) -> pd.DataFrame:
    """Estimate the difference between the groups' means, without logs or covariates.

    Standard errors are clustered by sentence. Returns the `by` columns, `measure`, `reference_mean`
    (the mean of the first group), and the columns of `group_contrasts`.
    """
    parts = []
    for cell, rows in split(words, by):
        for measure in as_list(measures):
            known = rows.dropna(subset=measure)
            if known["sentence_id"].nunique() < FEWEST_SENTENCES:
                continue
            first_group = levels(known[group])[0]
            reference_mean = known.loc[known[group] == first_group, measure].mean()
            table = group_contrasts(known, known[measure], group, cluster="sentence_id")
            parts.append((cell | {"measure": measure, "reference_mean": reference_mean}, table))
    return stack(parts)


def along_text(
    words: pd.DataFrame, measures: Columns, covariates: Columns, by: Columns, group: str, parts: int
) -> pd.DataFrame:
    """Divide the text into `parts` equal parts, and estimate the group difference in each part.

    Each part has its own linear model of log(1 + measure), with standard errors clustered by
    sentence. Returns the `by` columns, `measure`, `part`, and the columns of `group_contrasts`.
    """

    def analyse(rows: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        rows = rows.assign(part=_part_of_text(rows, group, parts))
        tables = []
        for labels, stretch in split(rows.sort_values("part", kind="stable"), "part"):
            sentences = stretch.groupby(group, observed=False)["sentence_id"].nunique()
            if sentences.min() > 1:
                table = group_contrasts(stretch, y[stretch.index], group, covariates, "sentence_id")
                tables.append((labels, table))
        return stack(tables)

    return per_measure(words.dropna(subset=as_list(covariates)), measures, by, analyse)


def _part_of_text(rows: pd.DataFrame, group: str, parts: int) -> pd.Series:
    """Return the part of its group's text that each word is in, counted from 1.

    A whole sentence belongs to the part in which it starts.
    """
    sentences = rows.groupby(group, observed=True)["sentence_id"]
    words_before = sentences.rank(method="min") - 1
    text_length = sentences.transform("size")
    return (words_before * parts // text_length).astype(int) + 1


def _all_specifications(
    covariates: list[str], has_zeros: bool, logged: list[str], length: str | None
) -> list[Specification]:
    options: dict[str, list[Any]] = {
        "zeros": ["kept", "dropped"] if has_zeros else ["kept"],
        "trimmed": [False, True],
        "frequency": ["raw", "log"] if logged else ["none"],
        "with_length": [True, False] if length else [False],
        "with_pos": [True, False] if "pos" in covariates else [False],
        "errors": ["plain", "clustered", "mixed"],
    }
    specifications = []
    for values in product(*options.values()):
        choices = dict(zip(options, values, strict=True))
        is_kept = {length: choices["with_length"], "pos": choices["with_pos"]}
        kept = [name for name in covariates if is_kept.get(name, True)]
        specifications.append(
            Specification(
                labels=choices,
                covariates=kept,
                drop_zeros=choices["zeros"] == "dropped",
                trim=choices["trimmed"],
                logged=[name for name in logged if name in kept and choices["frequency"] == "log"],
                errors=choices["errors"],
            )
        )
    return specifications


@stored
def _fit_all(
    words: pd.DataFrame,
    measures: Columns,
    by: Columns,
    group: str,
    specifications: list[Specification],
) -> pd.DataFrame:
    labels = []
    calls = []
    for cell, rows in split(words, by):
        for measure, specification in product(as_list(measures), specifications):
            modelled = _model_rows(rows, measure, group, specification)
            if modelled[group].nunique() < 2:
                continue
            labels.append(cell | {"measure": measure} | specification.labels)
            calls.append(
                {
                    "rows": modelled,
                    "group": group,
                    "covariates": specification.covariates,
                    "errors": specification.errors,
                }
            )
    tables = map_cached(_group_difference, calls, "models")
    return stack(list(zip(labels, tables, strict=True)))


def _model_rows(
    words: pd.DataFrame, measure: str, group: str, specification: Specification
) -> pd.DataFrame:
    """Return the rows and columns that the model uses, with log(1 + measure) in the column `y`."""
    rows = words[[group, *specification.covariates, *INTERCEPTS]]
    rows = rows.assign(y=np.log1p(words[measure])).dropna()
    if specification.drop_zeros:
        rows = rows[rows["y"] > 0]
    if specification.trim:
        rows = rows[within_fences(rows["y"])]
    return with_logs(rows, specification.logged)


def _group_difference(
    rows: pd.DataFrame, group: str, covariates: list[str], errors: str
) -> pd.DataFrame:
    if errors == "mixed":
        return _mixed_difference(rows, group, covariates)
    cluster = "sentence_id" if errors == "clustered" else None
    return group_contrasts(rows, rows["y"], group, covariates, cluster).assign(status="ok")


def _mixed_difference(rows: pd.DataFrame, group: str, covariates: list[str]) -> pd.DataFrame:
    rows = as_categories(rows, group)
    units = [unit for unit in INTERCEPTS if 1 < rows[unit].nunique() < len(rows)]
    # Estimate the number of coefficients generously, as one per value of each covariate, up to 20.
    coefficient_count = rows[covariates].nunique().clip(upper=20).sum() + rows[group].nunique()
    if not units or len(rows) <= coefficient_count:
        return pd.DataFrame()
    terms = [*map(quoted, [*covariates, group]), *(f"(1 | {unit})" for unit in units)]
    fit = fit_mixed(rows, f"y ~ {' + '.join(terms)}")
    table = pick_group_contrasts(fit.coefficients.set_index("term"), rows, group, fit.dropped)
    sds = fit.variances.set_index("unit")["sd"].rename(INTERCEPTS).add_prefix("sd_")
    return table.assign(**sds, reml=fit.deviance, status=fit.status)
