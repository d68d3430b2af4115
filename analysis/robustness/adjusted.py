"""Group differences by word class and by position, adjusted for covariates.

Each contrast is a group minus the first. Covariates enter as they are, and errors are clustered by
sentence.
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
# The coefficients of the first group's cubic, and of the other group's minus the first's.
BASE = [f"base {power}" for power in range(4)]
GAP = [f"gap {power}" for power in range(4)]


@dataclass(frozen=True)
class Pair:
    """The words of the `first` group and of one `other`, with their log durations `y`.

    `group`, `sentence` and `word_class` name columns of `rows`. The last may be absent.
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
        """Whether each word is of the other group."""
        return (self.rows[self.group] == self.other).astype(bool)

    @property
    def sentences(self) -> pd.Series:
        """Each word's sentence."""
        return self.rows[self.sentence]

    def where(self, keep: pd.Series) -> "Pair":
        """The same pair of groups, with only some of their words."""
        return replace(self, rows=self.rows[keep], y=self.y[keep])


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
    sentence: str = "sentence_id",
    word_class: str = "pos",
) -> pd.DataFrame:
    """Stack `analyse` over `by`, the measures, and each group's `contrast` with the first."""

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
    """The difference within each part of speech that both groups use in enough sentences.

    Returns `by`, `measure`, `contrast`, `with_length`, `pos`, `difference`, `se`, and `low`,
    `high` and `p`, which are Bonferroni-corrected for the classes of one measure and condition.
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
    """How much of the difference goes when length is held equal, in `all` words and in each class.

    Returns `by`, `measure`, `contrast`, `pos`, the `shift` (the difference without length minus
    that with it), and its `se`, `low`, `high` and `p`.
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
    """Cubics in `relative_position` for two groups in one model.

    Each table has `by`, `measure` and `contrast`, and then:

    - `band`: the `difference` between the curves at each `position`, and `low` and `high`, a 95%
      band that covers the whole curve at once;
    - `tests`: the joint test that the curves are parallel, with `f`, `df` and `p`;
    - `changes`: the `change` from position 0.75 to 1 for each `group` and for their contrast, with
      `se`, `low`, `high` and `p`.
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
    """One difference for all words, with the word class held equal where it is known."""
    return _differences_within(pair, pd.Series(OVERALL, pair.rows.index), covariates)


def class_design(pair: Pair, covariates: list[str]) -> Comparison:
    """A difference for each word class."""
    return _differences_within(pair, pair.rows[pair.word_class], covariates)


def curve_design(pair: Pair, covariates: list[str]) -> Comparison:
    """A cubic for each group.

    The contrast is the difference in their change over the sentence's last quarter.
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
    """A contrast for each class that both groups use in enough sentences."""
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
    """The three tables of `Curves` for one pair, one below the other under the label `table`."""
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
    """The weights that give a cubic's change from position 0.75 to 1."""
    start, end = cubic_basis(np.array([0.75, 1]))
    return pd.Series(end - start, cubic).reindex(matrix.columns, fill_value=0)


def _changes(pair: Pair, design: Comparison) -> pd.DataFrame:
    base = _last_quarter(design.matrix, BASE)
    gap = _last_quarter(design.matrix, GAP)
    weights = pd.DataFrame({pair.first: base, pair.other: base + gap, pair.contrast: gap}).T
    table = Comparison(design.matrix, weights).test(pair.y, pair.sentences)
    return table.reset_index(names="group").rename(columns={"estimate": "change"})


def _band(fit: Any, gap_weights: np.ndarray, start: float) -> pd.DataFrame:
    """The sup-t band, which holds 95% of the curves drawn from the estimates' distribution."""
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
