"""Estimate group differences by word class and by position in the sentence.

The outcome is log(1 + measure), and each contrast is a group minus the first group. The models are
adjusted for covariates, which are not transformed. Standard errors are clustered by sentence.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.cache import stored
from analysis.core.frames import (
    ALPHA,
    Columns,
    as_list,
    length_variants,
    levels,
    per_measure,
    stack,
)
from analysis.core.linear import FEWEST_SENTENCES, Comparison, between_designs
from analysis.core.matrix import drop_collinear, model_matrix
from analysis.core.polynomial import cubic_basis, grid_from

BAND_DRAWS = 20_000
OVERALL = "all"
FINAL_QUARTER = "final quarter"
# BASE names the coefficients of the first group's cubic. GAP names the coefficients of the
# difference between the other group's cubic and the first group's cubic.
BASE = [f"base {power}" for power in range(4)]
GAP = [f"gap {power}" for power in range(4)]


@dataclass(frozen=True)
class Pair:
    """The words of two groups, `first` and `other`, with their log durations in `y`.

    `group`, `sentence` and `word_class` are names of columns in `rows`. The word class column may
    be missing from `rows`.
    """

    rows: pd.DataFrame
    y: pd.Series
    first: Any
    other: Any
    group: str
    sentence: str
    word_class: str

    @property
    def contrast(self) -> str:
        """The label of the difference between the two groups."""
        return f"{self.other} − {self.first}"

    @property
    def is_other(self) -> pd.Series:
        """Whether each word belongs to the group `other`."""
        return (self.rows[self.group] == self.other).astype(bool)

    @property
    def sentences(self) -> pd.Series:
        """Each word's sentence."""
        return self.rows[self.sentence]

    def where(self, keep: pd.Series) -> "Pair":
        """Return the same pair of groups with only the words for which `keep` is true."""
        return replace(self, rows=self.rows[keep], y=self.y[keep])


class Curves(NamedTuple):
    """The three tables that `compare_curves` returns."""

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
    sentence: str = "sentence_id",
    word_class: str = "pos",
) -> pd.DataFrame:
    """Call `analyse` on each group paired with the first group, and return the stacked results.

    This is repeated for each measure and each combination of `by`. The results are labelled with
    the `by` columns, `measure` and `contrast`. Rows with a missing covariate are left out.
    """

    def each_pair(rows: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        first, *others = levels(rows[group])
        parts = []
        for other in others:
            in_pair = rows[group].isin([first, other])
            pair = Pair(rows[in_pair], y[in_pair], first, other, group, sentence, word_class)
            parts.append(({"contrast": pair.contrast}, analyse(pair)))
        return stack(parts)

    complete = words.dropna(subset=as_list(covariates))
    return per_measure(complete, measures, by, each_pair)


@stored
def class_differences(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns = (),
    by: Columns = (),
    group: str = "group",
) -> pd.DataFrame:
    """Estimate the group difference within each part of speech.

    A part of speech is included only if it occurs in enough sentences in both groups. Returns the
    `by` columns, `measure`, `contrast`, `with_length`, `pos`, `difference`, `se`, `low`, `high` and
    `p`. The confidence intervals and p-values are Bonferroni-corrected for the number of parts of
    speech in each model.
    """

    def analyse(pair: Pair) -> pd.DataFrame:
        parts = []
        for with_length, terms in length_variants(covariates, "length").items():
            table = class_design(pair, terms).test(pair.y, pair.sentences, corrected=True)
            parts.append(({"with_length": with_length}, _by_class(table, "difference")))
        return stack(parts)

    return per_pair(words, measures, ["pos", *as_list(covariates)], by, group, analyse)


@stored
def shift_by_length(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns,
    by: Columns = (),
    group: str = "group",
) -> pd.DataFrame:
    """Estimate how much the group difference shrinks when it is adjusted for word length.

    Returns the `by` columns, `measure`, `contrast`, `pos` (a part of speech, or "all" for all
    words), `shift`, `se`, `low`, `high` and `p`. The `shift` is the difference without the
    adjustment for length, minus the difference with that adjustment.
    """
    names = as_list(covariates)

    def analyse(pair: Pair) -> pd.DataFrame:
        tables = []
        for make_design in (overall_design, class_design):
            length_free = make_design(pair, [name for name in names if name != "length"])
            length_held = make_design(pair, names)
            tables.append(between_designs(length_free, length_held, pair.y, pair.sentences))
        return _by_class(pd.concat(tables), "shift")

    return per_pair(words, measures, ["pos", *names], by, group, analyse)


@stored
def compare_curves(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns = (),
    by: Columns = (),
    group: str = "group",
) -> Curves:
    """Fit a cubic curve over `relative_position` for each of two groups, and compare the curves.

    Both curves are fitted in one model. Returns three tables, which all start with the `by`
    columns, `measure` and `contrast`:

    - `band` has the `difference` between the curves at each `position`. `low` and `high` give a
      simultaneous 95% confidence band, which covers the whole curve at once.
    - `tests` has the joint test of whether the curves are parallel, with `f`, `df` and `p`.
    - `changes` has the `change` from position 0.75 to position 1, for each `group` and for the
      contrast between the groups, with `se`, `low`, `high` and `p`.
    """

    def analyse(pair: Pair) -> pd.DataFrame:
        return _curve_tables(pair, as_list(covariates))

    stacked = per_pair(words, measures, covariates, by, group, analyse)
    if stacked.empty:
        return Curves(stacked, stacked, stacked)

    def table(name: str, columns: list[str]) -> pd.DataFrame:
        keys = [*as_list(by), "measure", "contrast"]
        return stacked.loc[stacked["table"] == name, [*keys, *columns]]

    return Curves(
        band=table("band", ["position", "difference", "low", "high"]),
        tests=table("tests", ["f", "df", "p"]),
        changes=table("changes", ["group", "change", "se", "low", "high", "p"]),
    )


def overall_design(pair: Pair, covariates: list[str]) -> Comparison:
    """Return the design for one overall group difference, adjusted for word class if available."""
    return _differences_within(pair, pd.Series(OVERALL, pair.rows.index), covariates)


def class_design(pair: Pair, covariates: list[str]) -> Comparison:
    """Return the design that estimates a separate group difference for each word class."""
    return _differences_within(pair, pair.rows[pair.word_class], covariates)


def curve_design(pair: Pair, covariates: list[str]) -> Comparison:
    """Return the design that fits a cubic curve over sentence position for each group.

    The contrast is the difference between the groups in how much their curves change over the last
    quarter of the sentence.
    """
    base = cubic_basis(pair.rows["relative_position"])
    gap = base * pair.is_other.to_numpy()[:, None]
    curves = pd.DataFrame(np.hstack([gap, base]), pair.rows.index, [*GAP, *BASE])
    matrix, dropped = drop_collinear(curves.join(model_matrix(pair.rows, covariates)))
    lacks_a_curve = any(name in curves for name in dropped)
    if lacks_a_curve or pair.sentences.nunique() < FEWEST_SENTENCES:
        return Comparison.picking(matrix, [])
    return Comparison(matrix, _last_quarter(matrix, GAP).to_frame(FINAL_QUARTER).T)


def _differences_within(pair: Pair, classes: pd.Series, covariates: list[str]) -> Comparison:
    """Return a design with a contrast for each class that both groups use in enough sentences."""
    terms = covariates
    if pair.word_class in pair.rows:
        terms = list(dict.fromkeys([pair.word_class, *covariates]))
    in_class = pd.get_dummies(classes, dtype=float).rename(columns=str)
    differences = in_class.mul(pair.is_other, axis="index")
    matrix, dropped = drop_collinear(model_matrix(pair.rows, terms).join(differences))

    sentences = pair.sentences.groupby([classes, pair.is_other]).nunique().unstack(fill_value=0)
    has_enough = sentences.min(axis="columns") >= FEWEST_SENTENCES
    common_classes = [str(name) for name in sentences.index[has_enough]]
    return Comparison.picking(matrix, [name for name in common_classes if name not in dropped])


def _by_class(table: pd.DataFrame, value: str) -> pd.DataFrame:
    return table.reset_index(names="pos").rename(columns={"estimate": value})


def _curve_tables(pair: Pair, covariates: list[str]) -> pd.DataFrame:
    """Return the three tables of `Curves` for one pair, stacked and named in the column `table`."""
    design = curve_design(pair, covariates)
    if design.contrasts.empty:
        return pd.DataFrame()
    fit = design.fit(pair.y, pair.sentences)
    gap_weights = Comparison.picking(design.matrix, GAP).contrasts.to_numpy()
    parallel = fit.f_test(gap_weights[1:])  # Parallel curves differ only in the constant.
    tables = {
        "band": _band(fit, gap_weights, pair.rows["relative_position"].min()),
        "tests": pd.DataFrame(
            {"f": [parallel.fvalue], "df": parallel.df_denom, "p": parallel.pvalue}
        ),
        "changes": _changes(pair, design),
    }
    return stack([({"table": name}, table) for name, table in tables.items()])


def _last_quarter(matrix: pd.DataFrame, cubic: list[str]) -> pd.Series:
    """Return the coefficient weights that give a cubic's change from position 0.75 to 1."""
    start, end = cubic_basis(np.array([0.75, 1]))
    return pd.Series(end - start, cubic).reindex(matrix.columns, fill_value=0)


def _changes(pair: Pair, design: Comparison) -> pd.DataFrame:
    base = _last_quarter(design.matrix, BASE)
    gap = _last_quarter(design.matrix, GAP)
    weights = pd.DataFrame({pair.first: base, pair.other: base + gap, pair.contrast: gap}).T
    table = Comparison(design.matrix, weights).test(pair.y, pair.sentences)
    return table.reset_index(names="group").rename(columns={"estimate": "change"})


def _band(fit: Any, gap_weights: np.ndarray, start: float) -> pd.DataFrame:
    """Return the simultaneous (sup-t) 95% confidence band for the difference between the curves.

    The band is wide enough to contain 95% of the curves that are drawn from the sampling
    distribution of the estimates.
    """
    grid = grid_from(start)
    basis = cubic_basis(grid)
    covariance = gap_weights @ fit.cov_params() @ gap_weights.T
    difference = basis @ gap_weights @ fit.params
    se = np.sqrt(((basis @ covariance) * basis).sum(axis=1))

    rng = np.random.default_rng(0)
    df = fit.df_resid_inference
    draws = rng.multivariate_normal(np.zeros(4), covariance, BAND_DRAWS, method="cholesky")
    largest_z = np.abs(draws @ basis.T / se).max(axis=1)
    largest_t = largest_z / np.sqrt(rng.chisquare(df, BAND_DRAWS) / df)
    margin = np.quantile(largest_t, 1 - ALPHA) * se
    return pd.DataFrame(
        {
            "position": grid,
            "difference": difference,
            "low": difference - margin,
            "high": difference + margin,
        }
    )
