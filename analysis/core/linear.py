"""Linear models of log durations, with plain errors or errors clustered by sentence."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from statsmodels.regression.linear_model import OLS

from analysis.core.errors import require_covariates
from analysis.core.frames import (
    ALPHA,
    Columns,
    as_categories,
    as_list,
    checked,
    length_variants,
    levels,
    per_measure,
    stack,
    within_fences,
)
from analysis.core.matrix import drop_collinear, model_matrix

FEWEST_SENTENCES = 10  # Below this, clustered errors are too small.
ROUNDING_ERROR = 1e-10


def group_effect(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns = (),
    by: Columns = (),
    group: str = "group",
    trim: bool = False,
    length: str | None = None,
) -> pd.DataFrame:
    """The difference of each group from the first in log(1 + measure), by least squares.

    Parameters
    ----------
    words : DataFrame
        A row for each word in each group, usually its mean over readers. Rows with an empty value
        in a column that the model uses are left out.
    measures : str or list of str
        Columns of values that are zero or more. Each gets a model of its own.
    covariates : str or list of str, optional
        Columns to hold equal. Numbers enter as they are, and text as categories.
    by : str or list of str, optional
        Fit a separate model for each combination of these columns.
    group : str
        The column of groups, which are categories even if they are numbers. The first group is the
        first category, or else the first when sorted.
    trim : bool
        Whether first to leave out log values more than 1.5 interquartile ranges beyond the
        quartiles, with the groups pooled.
    length : str, optional
        The covariate that holds word length, to fit the model both with and without it.

    Returns
    -------
    DataFrame
        A row for each contrast in each model.

        - the `by` columns, and `measure`
        - `with_length`: whether the model has the covariate `length`, if that is given
        - `contrast`: the group minus the first, as in "B − A"
        - `n`: the number of words in the model
        - `estimate`, `se`: the difference in log units, empty if the covariates determine the group
        - `low`, `high`: its 95% limits
        - `p`: two-sided, and not corrected for the number of tests

    Notes
    -----
    Words count as independent, so the p-values are too small if the words of a sentence go
    together. Word means say nothing about other readers: to generalise to them, give single
    readings to `reader_effects`.

    Examples
    --------
    >>> import analysis
    >>> import pandas as pd
    >>> words = pd.DataFrame({"script": ["A"] * 4 + ["B"] * 4})
    >>> words["gaze"] = [200, 220, 210, 190, 250, 270, 240, 260]
    >>> effect = analysis.group_effect(words, "gaze", group="script")
    >>> effect[["contrast", "n", "estimate", "low", "high"]].round(2)
      contrast  n  estimate   low  high
    0    B − A  8      0.22  0.12  0.32
    """
    words = checked(words, measures, covariates, by, group)
    require_covariates(as_list(covariates), [length] if length else [], "length")

    def analyse(rows: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        if trim:
            y = y[within_fences(y)]
            rows = rows.loc[y.index]
        parts = []
        for with_length, terms in length_variants(covariates, length).items():
            labels = {"with_length": with_length} if length else {}
            parts.append((labels, group_contrasts(rows, y, group, terms)))
        return stack(parts)

    complete = words.dropna(subset=[group, *as_list(covariates)])
    return per_measure(complete, measures, by, analyse)


def group_contrasts(
    rows: pd.DataFrame,
    y: pd.Series,
    group: str,
    covariates: Columns = (),
    cluster: str | None = None,
) -> pd.DataFrame:
    """Each group's difference from the first in one linear model of `y`.

    Returns `contrast`, `n`, `estimate`, `se`, the 95% limits `low` and `high`, and `p`. With
    `cluster`, errors may go together within its values.
    """
    rows = as_categories(rows, group)
    matrix, dropped = drop_collinear(model_matrix(rows, [*as_list(covariates), group]))
    if len(matrix) <= matrix.shape[1] or rows[group].nunique() < 2:
        return pd.DataFrame()
    fit = clustered_fit(y, matrix, rows[cluster]) if cluster else OLS(y, matrix).fit()
    coefficients = linear_combinations(fit, np.eye(matrix.shape[1])).set_axis(matrix.columns)
    return pick_group_contrasts(coefficients, rows, group, dropped)


def pick_group_contrasts(
    coefficients: pd.DataFrame, rows: pd.DataFrame, group: str, dropped: list[str]
) -> pd.DataFrame:
    """The groups' lines of a table of coefficients indexed by term, behind `contrast` and `n`.

    If a group's term was `dropped` as collinear, no contrast has an estimate: the others no longer
    have the first group as their reference.
    """
    first, *others = levels(rows[group])
    terms = [f"{group}[{level}]" for level in others]
    table = coefficients.reindex(terms).reset_index(drop=True)
    if any(term in dropped for term in terms):
        table[:] = np.nan
    contrasts = [f"{level} − {first}" for level in others]
    return pd.DataFrame({"contrast": contrasts, "n": len(rows)}).join(table)


def clustered_fit(y: pd.Series, matrix: Any, clusters: pd.Series) -> Any:
    """Least squares with CR1 errors, and t on one degree of freedom fewer than the clusters."""
    model = OLS(y.to_numpy(), np.asarray(matrix))
    cluster_numbers = pd.factorize(clusters)[0]
    return model.fit(cov_type="cluster", cov_kwds={"groups": cluster_numbers}, use_t=True)


def linear_combinations(fit: Any, weights: np.ndarray, family: int = 1) -> pd.DataFrame:
    """For each row of weights: `estimate`, `se`, `low`, `high` and `p`.

    The limits and p are Bonferroni-corrected for a `family` of that many tests.
    """
    test = fit.t_test(weights)
    low, high = test.conf_int(ALPHA / family).T
    p = np.minimum(np.ravel(test.pvalue) * family, 1)
    return pd.DataFrame(
        {"estimate": test.effect, "se": np.ravel(test.sd), "low": low, "high": high, "p": p}
    )


@dataclass(frozen=True)
class Comparison:
    """A model `matrix` for some rows, and `contrasts`: named rows of weights on its columns."""

    matrix: pd.DataFrame
    contrasts: pd.DataFrame

    @classmethod
    def picking(cls, matrix: pd.DataFrame, names: list[str]) -> "Comparison":
        """The comparison whose contrasts are the coefficients of those columns."""
        identity = pd.DataFrame(np.eye(matrix.shape[1]), matrix.columns, matrix.columns)
        return cls(matrix, identity.loc[names])

    def fit(self, y: pd.Series, sentences: pd.Series) -> Any:
        """The least-squares fit, with errors clustered by sentence."""
        rows = self.matrix.index
        return clustered_fit(y[rows], self.matrix, sentences[rows])

    def test(self, y: pd.Series, sentences: pd.Series, corrected: bool = False) -> pd.DataFrame:
        """Each contrast's `estimate`, `se`, `low`, `high` and `p`.

        If `corrected`, the limits and p are Bonferroni-corrected for the number of contrasts.
        """
        if self.contrasts.empty:
            return pd.DataFrame()
        family = len(self.contrasts) if corrected else 1
        table = linear_combinations(self.fit(y, sentences), self.contrasts.to_numpy(), family)
        return table.set_axis(self.contrasts.index)


def between_designs(
    first: Comparison, second: Comparison, y: pd.Series, sentences: pd.Series
) -> pd.DataFrame:
    """Each shared contrast in the first design minus the same in the second.

    Returns the columns of `Comparison.test`. Both are fitted as one model, which gives the
    covariance of their estimates.
    """
    shared = first.contrasts.index.intersection(second.contrasts.index, sort=False)
    if shared.empty:
        return pd.DataFrame()
    rows = first.matrix.index.append(second.matrix.index)
    fit = clustered_fit(y[rows], block_diag(first.matrix, second.matrix), sentences[rows])
    weights = np.hstack([first.contrasts.loc[shared], -second.contrasts.loc[shared]])
    with np.errstate(invalid="ignore", divide="ignore"):
        differences = linear_combinations(fit, weights).set_axis(shared)
    # Two designs can give the same estimate whatever the data. Their test is then rounding error.
    is_same = differences["estimate"].abs() < ROUNDING_ERROR
    differences.loc[is_same, ["estimate", "se", "low", "high"]] = 0
    differences.loc[is_same, "p"] = 1
    return differences
