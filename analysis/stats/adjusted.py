"""Group differences by word class and by position, adjusted for covariates, with errors clustered by sentence.

Each contrast is a group minus the first. Frequency enters as log(1 + f).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.stats.clustered import FEWEST_SENTENCES, Design, between_designs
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
from analysis.stats.polynomial import GRID, cubic_basis

BAND_DRAWS = 20_000
OVERALL = "all"
FINAL_QUARTER = "final quarter"
GAP = [
    f"gap {power}" for power in range(4)
]  # The coefficients of the second group's cubic minus the first's.
BASE = [f"base {power}" for power in range(4)]


@dataclass(frozen=True)
class Pair:
    """The words of the first group and of one other, with their log durations."""

    rows: pd.DataFrame
    y: pd.Series
    is_other: pd.Series
    first: str
    other: str

    @property
    def contrast(self) -> str:
        return f"{self.other} − {self.first}"

    @property
    def sentences(self) -> pd.Series:
        return self.rows["sentence_id"]

    def where(self, keep: pd.Series) -> "Pair":
        return Pair(self.rows[keep], self.y[keep], self.is_other[keep], self.first, self.other)


class Curves(NamedTuple):
    """The tables of `compare_curves`."""

    band: pd.DataFrame
    tests: pd.DataFrame
    changes: pd.DataFrame


def per_pair(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns,
    by: Columns,
    group: str,
    analyse: Callable[[Pair], pd.DataFrame],
) -> pd.DataFrame:
    """Stack `analyse` over `by`, the measures, and each group's `contrast` with the first."""

    def each_pair(rows: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        first, *others = levels(rows[group])
        everyone = [Pair(rows, y, rows[group] == other, first, other) for other in others]
        pairs = [pair.where(rows[group].isin([first, pair.other])) for pair in everyone]
        return stack([({"contrast": pair.contrast}, analyse(pair)) for pair in pairs])

    return per_measure(logged(words).dropna(subset=as_list(covariates)), measures, by, each_pair)


def class_differences(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns = (),
    by: Columns = (),
    group: str = "group",
) -> pd.DataFrame:
    """The difference within each part of speech that both groups use in enough sentences.

    Returns `by`, `measure`, `contrast`, `with_length`, `pos`, `difference`, `se`, and `low`, `high` and `p`,
    which are Bonferroni-corrected for the classes of one measure and condition.
    """
    names = as_list(covariates)
    models = {"length" in names: names, False: _without_length(names)}

    def analyse(pair: Pair) -> pd.DataFrame:
        parts = []
        for with_length, terms in models.items():
            table = class_design(pair, terms).test(pair.y, pair.sentences, corrected=True)
            parts.append(({"with_length": with_length}, _by_class(table, "difference")))
        return stack(parts)

    return per_pair(words, measures, ["pos", *names], by, group, analyse)


def shift_by_length(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns,
    by: Columns = (),
    group: str = "group",
) -> pd.DataFrame:
    """How much of the difference goes when length is held equal, in `all` words and in each class.

    Returns `by`, `measure`, `contrast`, `pos`, the `shift` (the difference without length minus that with it),
    and its `se`, `low`, `high` and `p`.
    """
    names = as_list(covariates)

    def analyse(pair: Pair) -> pd.DataFrame:
        tables = []
        for design in (overall_design, class_design):
            without_length = design(pair, _without_length(names))
            tables.append(
                between_designs(without_length, design(pair, names), pair.y, pair.sentences)
            )
        return _by_class(pd.concat(tables), "shift")

    return per_pair(words, measures, ["pos", *names], by, group, analyse)


def compare_curves(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns = (),
    by: Columns = (),
    group: str = "group",
) -> Curves:
    """Cubics in `relative_position` for two groups in one model. Each table has `by`, `measure` and `contrast`.

    - `band`: the `difference` between the curves at each `position`, and `low` and `high`, a 95% band that covers
      the whole curve at once;
    - `tests`: the joint test that the curves are parallel, with `f`, `df` and `p`;
    - `changes`: the `change` from position 0.75 to 1 for each `group` and for their contrast, with `se`, `low`,
      `high` and `p`.
    """

    def analyse(pair: Pair) -> pd.DataFrame:
        design = curve_design(pair, as_list(covariates))
        if design.contrasts.empty:
            return pd.DataFrame()
        fit = design.fit(pair.y, pair.sentences)
        gap = Design.picking(design.matrix, GAP).contrasts.to_numpy()
        parallel = fit.f_test(gap[1:])
        tables = {
            "band": _band(fit, gap, pair.rows["relative_position"].min()),
            "tests": pd.DataFrame(
                {"f": [parallel.fvalue], "df": parallel.df_denom, "p": parallel.pvalue}
            ),
            "changes": _changes(pair, design),
        }
        return stack([({"table": name}, table) for name, table in tables.items()])

    stacked = per_pair(words, measures, covariates, by, group, analyse)

    def table(name: str, columns: list[str]) -> pd.DataFrame:
        if stacked.empty:
            return stacked
        return stacked.loc[
            stacked["table"] == name, [*as_list(by), "measure", "contrast", *columns]
        ]

    return Curves(
        band=table("band", ["position", "difference", "low", "high"]),
        tests=table("tests", ["f", "df", "p"]),
        changes=table("changes", ["group", "change", "se", "low", "high", "p"]),
    )


def overall_design(pair: Pair, covariates: list[str]) -> Design:
    """One difference for all words, with the part of speech held equal where it is known."""
    return _differences_within(pair, pd.Series(OVERALL, pair.rows.index), covariates)


def class_design(pair: Pair, covariates: list[str]) -> Design:
    """A difference for each part of speech."""
    return _differences_within(pair, pair.rows["pos"], covariates)


def curve_design(pair: Pair, covariates: list[str]) -> Design:
    """A cubic for each group. The contrast is the difference in their change over the sentence's last quarter."""
    basis = cubic_basis(pair.rows["relative_position"])
    columns = np.hstack([basis * pair.is_other.to_numpy()[:, None], basis])
    curves = pd.DataFrame(columns, pair.rows.index, [*GAP, *BASE])
    matrix, dropped = drop_collinear(curves.join(model_matrix(pair.rows, covariates)))
    if set(dropped) & set(curves) or pair.sentences.nunique() < FEWEST_SENTENCES:
        return Design.picking(matrix, [])
    return Design(matrix, _last_quarter(matrix, GAP).to_frame(FINAL_QUARTER).T)


def _differences_within(pair: Pair, classes: pd.Series, covariates: list[str]) -> Design:
    terms = list(dict.fromkeys([*pair.rows.filter(["pos"]), *covariates]))
    differences = pd.get_dummies(classes, dtype=float).mul(pair.is_other, axis="index")
    matrix, dropped = drop_collinear(model_matrix(pair.rows, terms).join(differences))
    sentences = pair.sentences.groupby([classes, pair.is_other]).nunique().unstack(fill_value=0)
    enough = sentences.index[sentences.min(axis="columns") >= FEWEST_SENTENCES]
    return Design.picking(matrix, [name for name in enough if name not in dropped])


def _without_length(covariates: list[str]) -> list[str]:
    return [name for name in covariates if name != "length"]


def _by_class(table: pd.DataFrame, value: str) -> pd.DataFrame:
    return table.reset_index(names="pos").rename(columns={"estimate": value})


def _last_quarter(matrix: pd.DataFrame, cubic: list[str]) -> pd.Series:
    """The weights that give a cubic's change from position 0.75 to 1."""
    start, end = cubic_basis(np.array([0.75, 1]))
    return pd.Series(end - start, cubic).reindex(matrix.columns, fill_value=0)


def _changes(pair: Pair, design: Design) -> pd.DataFrame:
    base = _last_quarter(design.matrix, BASE)
    gap = _last_quarter(design.matrix, GAP)
    weights = pd.DataFrame({pair.first: base, pair.other: base + gap, pair.contrast: gap}).T
    table = Design(design.matrix, weights).test(pair.y, pair.sentences)
    return table.reset_index(names="group").rename(columns={"estimate": "change"})


def _band(fit: Any, picks: np.ndarray, start: float) -> pd.DataFrame:
    """The sup-t band: wide enough that 95% of curves drawn from the estimates' distribution stay inside."""
    grid = GRID[start - 1e-9 <= GRID]
    basis = cubic_basis(grid)
    covariance = picks @ fit.cov_params() @ picks.T
    difference = basis @ picks @ fit.params
    se = np.sqrt(((basis @ covariance) * basis).sum(axis=1))

    rng = np.random.default_rng(0)
    df = fit.df_resid_inference
    draws = rng.multivariate_normal(np.zeros(4), covariance, BAND_DRAWS, method="cholesky")
    largest = np.abs(draws @ basis.T / se).max(axis=1) / np.sqrt(rng.chisquare(df, BAND_DRAWS) / df)
    margin = np.quantile(largest, 1 - ALPHA) * se
    return pd.DataFrame(
        {
            "position": grid,
            "difference": difference,
            "low": difference - margin,
            "high": difference + margin,
        }
    )
