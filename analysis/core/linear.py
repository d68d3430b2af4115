"""Fit linear models of log durations, with ordinary or sentence-clustered standard errors."""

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

FEWEST_SENTENCES = 10  # With fewer sentences, clustered standard errors are too small.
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
    """Estimate how each group differs from the first group in log(1 + measure), by least squares.

    Parameters
    ----------
    words : DataFrame
        A table with one row per word and group, usually with means over readers. Rows with an empty
        value in a column that the model uses are left out.
    measures : str or list of str
        The columns to model, whose values must be zero or more. Each measure gets its own model.
    covariates : str or list of str, optional
        The columns to adjust for. Numeric columns enter the model unchanged, and text columns enter
        as categories.
    by : str or list of str, optional
        Each combination of these columns gets its own model.
    group : str
        The column of groups, which is treated as categorical even if it holds numbers. The groups
        are sorted, unless the column is a `Categorical` with its own order.
    trim : bool
        Whether to leave out outliers before fitting. An outlier is a log value more than 1.5
        interquartile ranges beyond the quartiles of all groups together.
    length : str, optional
        The covariate that holds word length. If it is given, the model is fitted both with and
        without this covariate.

    Returns
    -------
    DataFrame
        One row for each contrast in each model.

        - the `by` columns, and `measure`
        - `with_length`: whether the model adjusts for word length (only if `length` is given)
        - `contrast`: the group minus the first group, as in "B − A"
        - `n`: the number of words in the model
        - `estimate`, `se`: the difference in log units, and its standard error. Both are empty if
          the group is collinear with the covariates.
        - `low`, `high`: the 95% confidence limits
        - `p`: the two-sided p-value, not corrected for the number of tests

    Notes
    -----
    The model assumes that words are independent, so the p-values are too small if words from the
    same sentence are correlated. A test on word means does not generalise to other readers. To
    generalise over readers, give the individual observations to `reader_effects`.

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
    """Estimate how each group differs from the first group, in one linear model of `y`.

    The result has `contrast`, `n`, `estimate`, `se`, the 95% confidence limits `low` and `high`,
    and `p`. If `cluster` names a column, the standard errors are clustered by that column.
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
    """Return the groups' rows of a table of coefficients, with `contrast` and `n` added in front.

    `coefficients` must be indexed by term. If any group's term was `dropped` as collinear, all
    estimates are empty, because the remaining terms no longer have the first group as their
    reference.
    """
    first, *others = levels(rows[group])
    terms = [f"{group}[{level}]" for level in others]
    table = coefficients.reindex(terms).reset_index(drop=True)
    if any(term in dropped for term in terms):
        table[:] = np.nan
    contrasts = [f"{level} − {first}" for level in others]
    return pd.DataFrame({"contrast": contrasts, "n": len(rows)}).join(table)


def clustered_fit(y: pd.Series, matrix: Any, clusters: pd.Series) -> Any:
    """Fit by least squares, with cluster-robust (CR1) standard errors.

    The degrees of freedom of the t-tests are the number of clusters minus one.
    """
    model = OLS(y.to_numpy(), np.asarray(matrix))
    cluster_numbers = pd.factorize(clusters)[0]
    return model.fit(cov_type="cluster", cov_kwds={"groups": cluster_numbers}, use_t=True)


def linear_combinations(fit: Any, weights: np.ndarray, family: int = 1) -> pd.DataFrame:
    """Test the weighted sum of the coefficients that each row of `weights` defines.

    The result has `estimate`, `se`, `low`, `high` and `p`. The confidence limits and p-values are
    Bonferroni-corrected for `family` tests.
    """
    test = fit.t_test(weights)
    low, high = test.conf_int(ALPHA / family).T
    p = np.minimum(np.ravel(test.pvalue) * family, 1)
    return pd.DataFrame(
        {"estimate": test.effect, "se": np.ravel(test.sd), "low": low, "high": high, "p": p}
    )


@dataclass(frozen=True)
class Comparison:
    """A model `matrix`, and the `contrasts` to test in that model.

    Each row of `contrasts` is a named set of weights on the columns of the matrix.
    """

    matrix: pd.DataFrame
    contrasts: pd.DataFrame

    @classmethod
    def picking(cls, matrix: pd.DataFrame, names: list[str]) -> "Comparison":
        """Return a comparison that tests the coefficient of each column in `names`."""
        identity = pd.DataFrame(np.eye(matrix.shape[1]), matrix.columns, matrix.columns)
        return cls(matrix, identity.loc[names])

    def fit(self, y: pd.Series, sentences: pd.Series) -> Any:
        """Return the least-squares fit, with standard errors clustered by sentence."""
        rows = self.matrix.index
        return clustered_fit(y[rows], self.matrix, sentences[rows])

    def test(self, y: pd.Series, sentences: pd.Series, corrected: bool = False) -> pd.DataFrame:
        """Return the `estimate`, `se`, `low`, `high` and `p` of each contrast.

        If `corrected` is true, the confidence limits and p-values are Bonferroni-corrected for the
        number of contrasts.
        """
        if self.contrasts.empty:
            return pd.DataFrame()
        family = len(self.contrasts) if corrected else 1
        table = linear_combinations(self.fit(y, sentences), self.contrasts.to_numpy(), family)
        return table.set_axis(self.contrasts.index)


def between_designs(
    first: Comparison, second: Comparison, y: pd.Series, sentences: pd.Series
) -> pd.DataFrame:
    """For each contrast that both designs have, test its value in `first` minus that in `second`.

    The result has the same columns as `Comparison.test`. The two designs are fitted as one model,
    which gives the covariance between their estimates.
    """
    shared = first.contrasts.index.intersection(second.contrasts.index, sort=False)
    if shared.empty:
        return pd.DataFrame()
    rows = first.matrix.index.append(second.matrix.index)
    fit = clustered_fit(y[rows], block_diag(first.matrix, second.matrix), sentences[rows])
    weights = np.hstack([first.contrasts.loc[shared], -second.contrasts.loc[shared]])
    with np.errstate(invalid="ignore", divide="ignore"):
        differences = linear_combinations(fit, weights).set_axis(shared)
    # Two designs can give the same estimate for any data. A test of their difference would then
    # only test rounding error, so the difference is set to 0 and p to 1.
    is_same = differences["estimate"].abs() < ROUNDING_ERROR
    differences.loc[is_same, ["estimate", "se", "low", "high"]] = 0
    differences.loc[is_same, "p"] = 1
    return differences
