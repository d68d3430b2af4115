"""Cubic curves of log duration over a word's place in its sentence."""

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

from analysis.stats.frames import Columns, as_list, per_measure, split, stack

GRID = np.arange(1, 101) / 100


def cubic_basis(position: pd.Series | np.ndarray) -> np.ndarray:
    return np.vander(np.asarray(position) - 0.5, 4, increasing=True)


def cubic_fits(
    words: pd.DataFrame, measures: Columns, by: Columns = (), group: Columns = "group"
) -> pd.DataFrame:
    """Fit log(1 + measure) by a cubic in `relative_position`, for each group apart.

    Returns `by`, `measure`, `group`, `position` (in steps of 0.01 over the range observed), `fit`, and the
    pointwise 95% band `low` and `high`. The band treats words as independent.
    """

    def curve(position: pd.Series, y: pd.Series) -> pd.DataFrame:
        if position.nunique() < 5:
            return pd.DataFrame()
        grid = GRID[position.min() - 1e-9 <= GRID]
        band = OLS(y.to_numpy(), cubic_basis(position)).fit().get_prediction(cubic_basis(grid))
        low, high = band.conf_int().T
        return pd.DataFrame(
            {"position": grid, "fit": band.predicted_mean, "low": low, "high": high}
        )

    def analyse(rows: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        groups = split(rows, group)
        return stack(
            [(labels, curve(own["relative_position"], y[own.index])) for labels, own in groups]
        )

    return per_measure(words, measures, by, analyse)


def where_bands_part(curves: pd.DataFrame, by: Columns = (), group: str = "group") -> pd.DataFrame:
    """The stretches of position over which one group's band lies wholly above another's.

    Returns `by`, `measure`, `higher`, `lower`, `start` and `end`. Bands that do not touch are no formal test.
    """
    keys = [*as_list(by), "measure"]
    pairs = curves.rename(columns={group: "higher"}).merge(
        curves.rename(columns={group: "lower"}), on=[*keys, "position"], suffixes=("", "_below")
    )
    apart = pairs[pairs["low"] > pairs["high_below"]]
    keys += ["higher", "lower"]
    is_new = ~(apart.groupby(keys, sort=False)["position"].diff() < 0.015)
    stretch = is_new.groupby([apart[key] for key in keys]).cumsum().rename("stretch")
    spans = apart.groupby([*keys, stretch], sort=False)["position"].agg(start="min", end="max")
    return spans.reset_index().drop(columns="stretch")
