"""Fit a mixed model from a formula."""

from collections.abc import Sequence
from typing import get_args

import pandas as pd

from analysis.checks import as_list
from analysis.errors import GazeError
from analysis.formula import parse
from analysis.stats.mixed.design import make_design
from analysis.stats.mixed.result import Method, MixedFit


def fit_mixed(
    data: pd.DataFrame, formula: str, method: Method = "reml", sum_coded: str | Sequence[str] = ()
) -> MixedFit:
    """Fit a linear or logistic mixed model with crossed or nested random effects.

    Parameters
    ----------
    data : DataFrame
        A row for each observation. Rows with an empty value in a column that the formula names are
        left out, and counted. A numeric column is a number, as in R. Any other is a factor, and
        each of its levels is set against the first: the first category, or else the first when
        sorted.
    formula : str
        In lme4's notation, such as `log(gaze) ~ sound * zipf + (sound | subject) + (1 | item)`.
        It may have `+ - * : / ^`, `0` and `1`, `|`, `||` and `diag()`, and `log`, `log2`, `log10`,
        `log1p` or `sqrt` of a column. Put backticks around an odd name. It is never evaluated.
    method : {"reml", "ml", "logistic"}
        A linear model by REML or by maximum likelihood, or a logistic model of 0 and 1.
    sum_coded : str or list of str, optional
        Columns to code as centred factors (±0.5 for two levels), even if they hold numbers. The
        other terms are then averages over their levels, and not effects at the first level. In a
        random term they act as those numbers would.

    Returns
    -------
    MixedFit
        - `coefficients`: a frame of each `term`, its `estimate`, `se`, `df`, `t`, `p`, and its 95%
          limits `low` and `high`. The term `a[x]` is level x of `a` minus the first level.
        - `status`: "ok", or what is wrong: singular, not converged, not identified, separated,
          diverged, or terms dropped as collinear
        - `variances` and `correlations` of the random effects
        - `f_tests()`, `contrasts()`, `f_test()`, `means()`, `differences()` and
          `likelihood_ratio()`, each with its own help
        - `deviance`: −2 log-likelihood, or the REML criterion
        - `n` rows used and `left_out`; `parameters`; `fitted` and `residuals`, indexed as the data.
          A logistic model's are probabilities, and the response less those.

    Notes
    -----
    Tests and limits use Satterthwaite's t, or z for the logistic model, which needs many units;
    with few, use `with_small_sample_tests()`. The model is fitted as given. Its p-values may be too
    small if it lacks the slope of an effect that differs among readers or items, or if `status` is
    neither "ok" nor "singular". As in lme4, `||` does not part the columns of a factor;
    `diag(1 + sound | subject)` does.

    Examples
    --------
    >>> import analysis
    >>> import pandas as pd
    >>> data = pd.DataFrame({"subject": [1, 1, 2, 2, 3, 3, 4, 4], "sound": ["off", "on"] * 4})
    >>> data["gaze"] = [200, 225, 260, 275, 180, 205, 240, 255]
    >>> fit = analysis.fit_mixed(data, "gaze ~ sound + (1 | subject)")
    >>> fit.coefficients[["term", "estimate", "se", "df"]].round(1)
            term  estimate    se   df
    0  Intercept     220.0  17.0  3.0
    1  sound[on]      20.0   2.9  3.0
    >>> fit.status
    'ok'
    """
    if method not in get_args(Method):
        raise GazeError(f"The method must be 'reml', 'ml' or 'logistic', not {method!r}.")
    return MixedFit(make_design(data, parse(formula), as_list(sum_coded or ())), method)
