"""Cubic curves of log duration over a word's place in its sentence."""

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

from analysis.core.errors import GazeError
from analysis.core.frames import Columns, as_list, checked, per_measure, split, stack

GRID = np.arange(1, 101) / 100
FEWEST_POSITIONS = 5


def cubic_basis(position: pd.Series | np.ndarray) -> np.ndarray:
    """The powers 0 to 3 of each position's distance from the middle of the sentence."""
    return np.vander(np.asarray(position, dtype=float) - 0.5, 4, increasing=True)


def grid_from(start: float) -> np.ndarray:
    """The positions from `start` to 1, in steps of 0.01."""
    return GRID[start - 1e-9 <= GRID]


def require_relative(words: pd.DataFrame, position: str) -> None:
    """Refuse positions that are not shares of the sentence, such as word numbers."""
    if not words[position].dropna().between(0, 1).all():
        raise GazeError(
            f"{position!r} must lie between 0 and 1: a word's number over its sentence's length."
        )


def cubic_fits(
    words: pd.DataFrame,
    measures: Columns,
    by: Columns = (),
    group: Columns = "group",
    position: str = "relative_position",
) -> pd.DataFrame:
    """Fit log(1 + measure) by a cubic in the word's place in its sentence, for each group apart.

    Parameters
    ----------
    words : DataFrame
        A row for each word in each group, usually its mean over readers. Rows with an empty value
        in a column that the curve uses are left out.
    measures : str or list of str
        Columns of values that are zero or more. Each gets curves of its own.
    by : str or list of str, optional
        Fit separate curves for each combination of these columns.
    group : str or list of str
        The column or columns of groups, which are categories even if they are numbers. With `[]`
        all words make one curve.
    position : str
        The column of each word's number in its sentence over the sentence's length, from 0 to 1.

    Returns
    -------
    DataFrame
        A row for each point of each curve. A group with fewer than five positions has no curve.

        - the `by` columns, `measure`, and the `group` columns
        - `position`: in steps of 0.01, from the lowest observed to 1
        - `fit`: the curve, in log units
        - `low`, `high`: its pointwise 95% band

    Notes
    -----
    The band treats words as independent, and two bands that do not touch are no test of a
    difference. If the sentences' last words were left out, the curve's end is an extrapolation.

    Examples
    --------
    >>> import analysis
    >>> import pandas as pd
    >>> words = pd.DataFrame({"script": "A", "place": [0.125 * n for n in range(1, 9)]})
    >>> words["gaze"] = [250, 225, 215, 205, 210, 215, 240, 290]
    >>> curve = analysis.cubic_fits(words, "gaze", group="script", position="place")
    >>> curve[curve["position"].isin([0.5, 1])].round(2)
       measure script  position   fit   low  high
    37    gaze      A       0.5  5.33  5.31  5.35
    87    gaze      A       1.0  5.67  5.63  5.70
    """
    words = checked(words, measures, by, group, position)
    require_relative(words, position)

    def analyse(rows: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        parts = []
        for labels, group_rows in split(rows, group):
            parts.append((labels, _curve(group_rows[position], y[group_rows.index])))
        return stack(parts)

    return per_measure(words.dropna(subset=position), measures, by, analyse)


def where_bands_part(curves: pd.DataFrame, by: Columns = (), group: str = "group") -> pd.DataFrame:
    """The stretches of position over which one group's band lies wholly above another's.

    Returns `by`, `measure`, `higher`, `lower`, `start` and `end`. Bands that do not touch are no
    formal test.
    """
    panel = [*as_list(by), "measure"]
    above = curves.rename(columns={group: "higher"})
    below = curves.rename(columns={group: "lower"})
    pairs = above.merge(below, on=[*panel, "position"], suffixes=("", "_below"))
    apart = pairs[pairs["low"] > pairs["high_below"]]

    keys = [*panel, "higher", "lower"]
    step = apart.groupby(keys, sort=False)["position"].diff()
    starts_stretch = step.isna() | (step >= 0.015)  # More than one step of the grid.
    stretch = starts_stretch.groupby([apart[key] for key in keys]).cumsum().rename("stretch")
    spans = apart.groupby([*keys, stretch], sort=False)["position"].agg(start="min", end="max")
    return spans.reset_index().drop(columns="stretch")


def _curve(position: pd.Series, y: pd.Series) -> pd.DataFrame:
    if position.nunique() < FEWEST_POSITIONS:
        return pd.DataFrame()
    fit = OLS(y.to_numpy(), cubic_basis(position)).fit()
    grid = grid_from(position.min())
    band = fit.get_prediction(cubic_basis(grid))
    low, high = band.conf_int().T
    return pd.DataFrame({"position": grid, "fit": band.predicted_mean, "low": low, "high": high})
