"""Linear models of log durations."""

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

from analysis.stats.frames import Columns, as_list, drop_collinear, levels, model_matrix, per_measure, stack


def group_effect(
    words: pd.DataFrame, measures: Columns, covariates: Columns = (), by: Columns = (), group: str = "group"
) -> pd.DataFrame:
    """The difference of each group from the first in log(1 + measure), by least squares.

    Returns `by`, `measure`, `with_length` (if length is a covariate, the model is also fitted without it),
    and the columns of `group_contrasts`. Words count as independent: the p-values are too small if words
    of a sentence go together, and say nothing about other readers.
    """
    adjusted = as_list(covariates)
    models = {"length" in adjusted: adjusted, False: [name for name in adjusted if name != "length"]}

    def analyse(rows: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        return stack([({"with_length": key}, group_contrasts(rows, y, group, models[key])) for key in models])

    return per_measure(words.dropna(subset=adjusted), measures, by, analyse)


def group_contrasts(
    rows: pd.DataFrame, y: pd.Series, group: str, covariates: Columns = (), cluster: str | None = None
) -> pd.DataFrame:
    """Returns `contrast`, `n`, `estimate`, `se`, the 95% limits `low` and `high`, and `p`.

    With `cluster`, errors may go together within its values (CR1, with t on clusters - 1 degrees of freedom).
    A contrast that the covariates determine has no estimate.
    """
    matrix, dropped = drop_collinear(model_matrix(rows, [*as_list(covariates), group]))
    if len(matrix) <= matrix.shape[1]:
        return pd.DataFrame()
    if cluster:
        groups = pd.factorize(rows[cluster])[0]
        fit = OLS(y, matrix).fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
    else:
        fit = OLS(y, matrix).fit()
    limits = fit.conf_int()
    table = pd.DataFrame(
        {"estimate": fit.params, "se": fit.bse, "low": limits[0], "high": limits[1], "p": fit.pvalues}
    )
    reference, *others = levels(rows[group])
    terms = [f"{group}[{level}]" for level in others]
    table = table.reindex(terms).reset_index(drop=True)
    if set(terms) & set(dropped):
        table[:] = np.nan  # The remaining contrasts no longer have the first group as their reference.
    labels = pd.DataFrame({"contrast": [f"{level} − {reference}" for level in others], "n": len(rows)})
    return labels.join(table)
