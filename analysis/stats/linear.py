"""Linear models of log durations."""

from typing import Any

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

from analysis.stats.frames import (
    ALPHA,
    Columns,
    as_list,
    drop_collinear,
    levels,
    model_matrix,
    per_measure,
    stack,
    within_fences,
)


def group_effect(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns = (),
    by: Columns = (),
    group: str = "group",
    trim: bool = False,
) -> pd.DataFrame:
    """The difference of each group from the first in log(1 + measure), by least squares.

    With `trim`, log values beyond the box plot's fences are left out first, with the groups pooled.
    Returns `by`, `measure`, `with_length` (if length is a covariate, the model is also fitted without it),
    and the columns of `group_contrasts`. Words count as independent: the p-values are too small if words
    of a sentence go together, and say nothing about other readers.
    """
    adjusted = as_list(covariates)
    models = {
        "length" in adjusted: adjusted,
        False: [name for name in adjusted if name != "length"],
    }

    def analyse(rows: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        if trim:
            y = y[within_fences(y)]
            rows = rows.loc[y.index]
        return stack(
            [({"with_length": key}, group_contrasts(rows, y, group, models[key])) for key in models]
        )

    return per_measure(words.dropna(subset=adjusted), measures, by, analyse)


def group_contrasts(
    rows: pd.DataFrame,
    y: pd.Series,
    group: str,
    covariates: Columns = (),
    cluster: str | None = None,
) -> pd.DataFrame:
    """Returns `contrast`, `n`, `estimate`, `se`, the 95% limits `low` and `high`, and `p`.

    With `cluster`, errors may go together within its values.
    A contrast that the covariates determine has no estimate.
    """
    matrix, dropped = drop_collinear(model_matrix(rows, [*as_list(covariates), group]))
    if len(matrix) <= matrix.shape[1] or rows[group].nunique() < 2:
        return pd.DataFrame()
    fit = clustered_fit(y, matrix, rows[cluster]) if cluster else OLS(y, matrix).fit()
    table = linear_combinations(fit, np.eye(matrix.shape[1])).set_axis(matrix.columns)
    reference, *others = levels(rows[group])
    terms = [f"{group}[{level}]" for level in others]
    table = table.reindex(terms).reset_index(drop=True)
    if set(terms) & set(dropped):
        table[:] = (
            np.nan
        )  # The remaining contrasts no longer have the first group as their reference.
    labels = pd.DataFrame(
        {"contrast": [f"{level} − {reference}" for level in others], "n": len(rows)}
    )
    return labels.join(table)


def clustered_fit(y: pd.Series, matrix: Any, clusters: pd.Series) -> Any:
    """Least squares with CR1 errors, and t on one degree of freedom fewer than there are clusters."""
    model = OLS(y.to_numpy(), np.asarray(matrix))
    return model.fit(cov_type="cluster", cov_kwds={"groups": pd.factorize(clusters)[0]}, use_t=True)


def linear_combinations(fit: Any, weights: np.ndarray, family: int = 1) -> pd.DataFrame:
    """For each row of weights: `estimate`, `se`, and `low`, `high` and `p`, Bonferroni-corrected for `family`."""
    test = fit.t_test(weights)
    low, high = test.conf_int(ALPHA / family).T
    p = np.minimum(np.ravel(test.pvalue) * family, 1)
    return pd.DataFrame(
        {"estimate": test.effect, "se": np.ravel(test.sd), "low": low, "high": high, "p": p}
    )
