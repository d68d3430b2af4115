"""Group differences by word class and by position, adjusted for covariates, with errors clustered by sentence.

Each group is set against the first. Frequency enters as log(1 + f).
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from analysis.stats.frames import (
    ALPHA,
    Columns,
    as_list,
    drop_collinear,
    levels,
    logged,
    model_matrix,
    per_measure,
    stack,
)
from analysis.stats.linear import clustered_fit, linear_combinations
from analysis.stats.polynomial import GRID, cubic_basis

FEWEST_SENTENCES = 10  # Below this, clustered errors are too small.
BAND_DRAWS = 20_000


def class_differences(
    words: pd.DataFrame, measures: Columns, covariates: Columns = (), by: Columns = (), group: str = "group"
) -> pd.DataFrame:
    """The first group minus another within each part of speech that both use in enough sentences.

    Returns `by`, `measure`, `contrast`, `with_length`, `pos`, `difference`, `se`, and `low`, `high` and `p`,
    which are Bonferroni-corrected for the classes of one measure and condition.
    """

    def analyse(rows: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        parts = []
        for labels, pair, is_first in _pairs(rows, group):
            for with_length, names in _with_and_without_length(covariates).items():
                matrix, classes = _class_matrix(pair, is_first, names)
                if classes:
                    fit = clustered_fit(y[pair.index], matrix, pair["sentence_id"])
                    table = linear_combinations(fit, _picks(matrix, classes), family=len(classes))
                    parts.append((labels | {"with_length": with_length}, _by_class(table, classes, "difference")))
        return stack(parts)

    return per_measure(logged(words).dropna(subset=["pos", *as_list(covariates)]), measures, by, analyse)


def shift_by_length(
    words: pd.DataFrame, measures: Columns, covariates: Columns, by: Columns = (), group: str = "group"
) -> pd.DataFrame:
    """How much of the first group's lead goes when length is held equal, in each class and in `all`.

    Returns `by`, `measure`, `contrast`, `pos`, the `shift` (the difference without length minus that with it),
    and its `se`, `low`, `high` and `p`. Both models are fitted as one, which gives their covariance.
    """

    def analyse(rows: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        parts = []
        for (labels, pair, is_first), overall in ((p, o) for p in _pairs(rows, group) for o in (True, False)):
            models = _with_and_without_length(covariates)
            (full, classes), (short, _) = (_class_matrix(pair, is_first, models[key], overall) for key in (True, False))
            if classes:
                twice = pd.concat([pair.assign(y=y)] * 2, ignore_index=True)
                fit = clustered_fit(twice["y"], block_diag(short, full), twice["sentence_id"])
                table = linear_combinations(fit, np.hstack([_picks(short, classes), -_picks(full, classes)]))
                parts.append((labels, _by_class(table, classes, "shift")))
        return stack(parts)

    return per_measure(logged(words).dropna(subset=["pos", *as_list(covariates)]), measures, by, analyse)


def compare_curves(
    words: pd.DataFrame, measures: Columns, covariates: Columns = (), by: Columns = (), group: str = "group"
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Cubics in `relative_position` for two groups in one model. Returns three tables, by `by` and `measure`:

    - a group's curve minus the first's: `contrast`, `position`, `difference`, and `low` and `high`, a 95% band
      that covers the whole curve at once;
    - the joint test that the curves are parallel: `contrast`, `f`, `df` and `p`;
    - each `group`'s `change` from position 0.75 to 1, with `se`, `low`, `high` and `p`.
    """

    def analyse(rows: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        parts: list[tuple[dict[str, Any], pd.DataFrame]] = []
        for number, (_, pair, is_first) in enumerate(_pairs(rows, group)):
            first, other = levels(pair[group])
            basis = cubic_basis(pair["relative_position"])
            curves = pd.DataFrame(np.hstack([basis * ~is_first.to_numpy()[:, None], basis]), pair.index)
            matrix, dropped = drop_collinear(curves.join(model_matrix(pair, covariates)))
            if set(dropped) & set(curves) or pair["sentence_id"].nunique() < FEWEST_SENTENCES:
                continue
            fit = clustered_fit(y[pair.index], matrix, pair["sentence_id"])
            gap, own = np.eye(matrix.shape[1])[:4], np.eye(matrix.shape[1])[4:8]
            test = fit.f_test(gap[1:])
            labels = {"contrast": f"{other} − {first}"}
            parts.append((labels | {"table": "band"}, _band(fit, gap, pair["relative_position"].min())))
            parts.append(
                (labels | {"table": "test"}, pd.DataFrame({"f": [test.fvalue], "df": test.df_denom, "p": test.pvalue}))
            )
            last_quarter = np.diff(cubic_basis(np.array([0.75, 1])), axis=0)
            for name, picks in [(first, own), (other, own + gap)][bool(number) :]:
                change = linear_combinations(fit, last_quarter @ picks).rename(columns={"estimate": "change"})
                parts.append(({"table": "change", "group": name}, change))
        return stack(parts)

    found = per_measure(logged(words).dropna(subset=as_list(covariates)), measures, by, analyse)
    columns = {
        "band": ["contrast", "position", "difference", "low", "high"],
        "test": ["contrast", "f", "df", "p"],
        "change": ["group", "change", "se", "low", "high", "p"],
    }
    band, test, change = (
        found.loc[found["table"] == kind, [*as_list(by), "measure", *names]] if len(found) else found
        for kind, names in columns.items()
    )
    return band, test, change


def _pairs(rows: pd.DataFrame, group: str) -> Iterator[tuple[dict[str, str], pd.DataFrame, pd.Series]]:
    first, *others = levels(rows[group])
    for other in others:
        pair = rows[rows[group].isin([first, other])]
        yield {"contrast": f"{first} − {other}"}, pair, pair[group] == first


def _with_and_without_length(covariates: Columns) -> dict[bool, list[str]]:
    names = [name for name in as_list(covariates) if name != "pos"]
    return {"length" in names: names, False: [name for name in names if name != "length"]}


def _class_matrix(
    pair: pd.DataFrame, is_first: pd.Series, covariates: list[str], overall: bool = False
) -> tuple[pd.DataFrame, list[str]]:
    """The model matrix, whose columns named after classes are the group differences, and the classes to test."""
    classes = pd.Series("all", pair.index) if overall else pair["pos"]
    leads = pd.get_dummies(classes, dtype=float).mul(is_first, axis="index")
    matrix, dropped = drop_collinear(model_matrix(pair, ["pos", *covariates]).join(leads))
    sentences = pair.groupby([classes, is_first])["sentence_id"].nunique().unstack(fill_value=0)
    enough = sentences.index[sentences.min(axis="columns") >= FEWEST_SENTENCES]
    return matrix, [name for name in enough if name not in dropped]


def _picks(matrix: pd.DataFrame, names: list[str]) -> np.ndarray:
    return np.eye(matrix.shape[1])[matrix.columns.get_indexer(names)]


def _by_class(table: pd.DataFrame, classes: list[str], value: str) -> pd.DataFrame:
    return table.set_axis(classes).reset_index(names="pos").rename(columns={"estimate": value})


def _band(fit: Any, picks: np.ndarray, start: float) -> pd.DataFrame:
    """The sup-t band: wide enough that 95% of curves drawn from the estimates' distribution stay inside."""
    grid = GRID[start - 1e-9 <= GRID]
    basis, covariance = cubic_basis(grid), picks @ fit.cov_params() @ picks.T
    difference, se = basis @ picks @ fit.params, np.sqrt(((basis @ covariance) * basis).sum(axis=1))
    rng, df = np.random.default_rng(0), fit.df_resid_inference
    draws = rng.multivariate_normal(np.zeros(4), covariance, BAND_DRAWS, method="cholesky")
    largest = np.abs(draws @ basis.T / se).max(axis=1) / np.sqrt(rng.chisquare(df, BAND_DRAWS) / df)
    margin = np.quantile(largest, 1 - ALPHA) * se
    return pd.DataFrame(
        {"position": grid, "difference": difference, "low": difference - margin, "high": difference + margin}
    )
