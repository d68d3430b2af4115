"""Fit cubic curves of log duration against the position of a word in its sentence."""

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

from analysis.core.errors import GazeError
from analysis.core.frames import Columns, as_list, checked, per_measure, split, stack

GRID = np.arange(1, 101) / 100
FEWEST_POSITIONS = 5


def cubic_basis(position: pd.Series | np.ndarray) -> np.ndarray:
    """Return the powers 0 to 3 of each relative position, after centring it at 0.5."""
    return np.vander(np.asarray(position, dtype=float) - 0.5, 4, increasing=True)


def grid_from(start: float) -> np.ndarray:
    """Return the positions from `start` to 1, in steps of 0.01."""
    return GRID[start - 1e-9 <= GRID]


def require_relative(words: pd.DataFrame, position: str) -> None:
    """Raise a `GazeError` if a position lies outside 0 to 1, as word numbers would."""
    if not words[position].dropna().between(0, 1).all():
        raise GazeError(
            f"{position!r} must lie between 0 and 1. Divide each word's number by the number of "
            "words in its sentence."
        )


def cubic_fits(
    words: pd.DataFrame,
    measures: Columns,
    by: Columns = (),
    group: Columns = "group",
    position: str = "relative_position",
) -> pd.DataFrame:
    """Fit a cubic curve of log(1 + measure) against position in the sentence, for each group.

    Parameters
    ----------
    words : DataFrame
        A table with one row per word and group, usually with means over readers. Rows with an empty
        value in a column that the curve uses are left out.
    measures : str or list of str
        The columns to fit, whose values must be zero or more. Each measure gets its own curves.
    by : str or list of str, optional
        Each combination of these columns gets its own curves.
    group : str or list of str
        The column or columns of groups, which are treated as categorical even if they hold numbers.
        With `[]`, one curve is fitted to all words.
    position : str
        The column of relative positions, from 0 to 1. A relative position is the word's number in
        its sentence, divided by the number of words in the sentence.

    Returns
    -------
    DataFrame
        One row for each point of each curve. A group with fewer than five different positions has
        no curve.

        - the `by` columns, `measure`, and the `group` columns
        - `position`: from the lowest observed position to 1, in steps of 0.01
        - `fit`: the fitted value, in log units
        - `low`, `high`: the limits of the pointwise 95% confidence band

    Notes
    -----
    The confidence band assumes that words are independent. Checking whether two bands overlap is
    not a formal test of a difference. If the last word of each sentence was left out, the end of
    the curve is an extrapolation.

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
    """Find the ranges of position in which one group's confidence band lies above another's.

    The result has the `by` columns, `measure`, the `higher` and `lower` group, and the `start` and
    `end` of the range. A gap between two bands is not a formal test of a difference.
    """
    panel = [*as_list(by), "measure"]
    above = curves.rename(columns={group: "higher"})
    below = curves.rename(columns={group: "lower"})
    pairs = above.merge(below, on=[*panel, "position"], suffixes=("", "_below"))
    apart = pairs[pairs["low"] > pairs["high_below"]]

    keys = [*panel, "higher", "lower"]
    step = apart.groupby(keys, sort=False)["position"].diff()
    starts_stretch = step.isna() | (step >= 0.015)  # The gap is more than one grid step.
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
