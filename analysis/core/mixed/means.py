"""Estimate marginal means and their differences, by the rules of R's emmeans."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like, is_number
from scipy import stats
from scipy.special import expit

from analysis.core.errors import GazeError, did_you_mean
from analysis.core.formula import variables_of
from analysis.core.frames import levels
from analysis.core.matrix import Predictors, Shares, is_factor, shares_of
from analysis.core.mixed.design import Design
from analysis.core.mixed.inference import Estimates, SmallSampleEstimates, corrected_p, in_basis
from analysis.core.variables import Variable, numbers_of, undone

MOST_VALUES = 20  # A numeric predictor with more distinct values needs its values given in `at`.
SMALL_STEP = 1e-6

PairAdjustment = Literal["tukey", "holm", "bonferroni", "none"]


@dataclass(frozen=True)
class MarginalMeans:
    """The marginal means of a fit. `MixedFit.means` and `MixedFit.differences` describe them."""

    design: Design
    estimates: Estimates | SmallSampleEstimates
    is_logistic: bool

    def means(self, factors: list[str], at: Mapping[str, Any], back: bool) -> pd.DataFrame:
        """Return the mean in each cell."""
        cells = cells_of(self.design, factors, at)
        table = self._tests(weights_of(self.design, cells)).drop(columns=["t", "p"])
        columns = ["estimate", "low", "high"]
        table[columns] += self._offsets(cells)[:, None]
        if back:
            table["se"] *= abs(self._slope(table["estimate"].to_numpy()))
            table[columns] = back_transformed(self.design, self.is_logistic, table[columns].values)
            table[["low", "high"]] = np.sort(table[["low", "high"]])  # 1 / gaze reverses the order.
        return _beside(cells, table)

    def differences(
        self,
        factor: str,
        by: list[str],
        at: Mapping[str, Any],
        adjust: PairAdjustment | None,
        back: bool,
    ) -> pd.DataFrame:
        """Return the difference between each pair of the factor's levels."""
        if factor in by:
            raise GazeError(f"{factor} is given as both `factor` and `by`. Remove it from `by`.")
        cells = cells_of(self.design, [*by, factor], at)
        count = cells[factor].nunique()
        if count < 2:
            raise GazeError(
                f"A difference needs two levels of {factor}. Include another level in the data or "
                "in `at`."
            )
        # The factor varies fastest, so each run of `count` cells shares its other columns' values.
        runs = np.arange(len(cells)).reshape(-1, count)
        earlier, later = (runs[:, places].ravel() for places in np.triu_indices(count, 1))
        means = weights_of(self.design, cells)
        tests = self._tests(means.iloc[later] - means.iloc[earlier].to_numpy())
        if adjust:
            tests["p_adjusted"] = _corrected(tests, later // count, count, adjust)
        if back:
            tests = tests.join(self._in_own_unit(means, self._offsets(cells), earlier, later))
            if self.is_logistic or _is_log_of_column(self.design.formula.response):
                ratios = self._ratios(tests[["estimate", "low", "high"]].to_numpy())
                tests[["ratio", "ratio_low", "ratio_high"]] = ratios
        pairs = {"level": cells[factor].array[later], "against": cells[factor].array[earlier]}
        labels = cells.drop(columns=factor).iloc[later].reset_index(drop=True)
        return _beside(labels, pd.DataFrame(pairs).join(tests))

    def _in_own_unit(
        self, means: pd.DataFrame, offsets: np.ndarray, earlier: np.ndarray, later: np.ndarray
    ) -> pd.DataFrame:
        """Return differences of back-transformed means, with limits by the delta method."""
        estimates = self._tests(means)["estimate"].to_numpy() + offsets
        values = back_transformed(self.design, self.is_logistic, estimates)
        gradients = means.mul(self._slope(estimates), axis="index")
        tests = self._tests(gradients.iloc[later] - gradients.iloc[earlier].to_numpy())
        margins = np.outer(tests["high"] - tests["estimate"], [0, -1, 1])
        names = ["difference", "difference_low", "difference_high"]
        return pd.DataFrame((values[later] - values[earlier])[:, None] + margins, columns=names)

    def _ratios(self, differences: np.ndarray) -> np.ndarray:
        if self.is_logistic:
            return np.exp(differences)
        return undone(self.design.formula.response, differences)

    def _tests(self, sums: pd.DataFrame) -> pd.DataFrame:
        return self.estimates.t_tests(in_basis(sums, self.design.columns))

    def _offsets(self, cells: pd.DataFrame) -> np.ndarray:
        offsets = [_numbers(self.design.rows, one, cells) for one in self.design.formula.offsets]
        return sum(offsets, np.zeros(len(cells)))

    def _slope(self, values: np.ndarray) -> np.ndarray:
        """Return the derivative of the back-transformation."""
        step = SMALL_STEP * self.design.y.std()
        above, below = back_transformed(
            self.design, self.is_logistic, values + np.array([[step], [-step]])
        )
        return (above - below) / (2 * step)


def back_transformed(design: Design, is_logistic: bool, values: np.ndarray) -> np.ndarray:
    """Convert values on the model's scale to probabilities, or to the response's own unit."""
    return expit(values) if is_logistic else undone(design.formula.response, values)


def cells_of(design: Design, names: Sequence[str], at: Mapping[str, Any]) -> pd.DataFrame:
    """Return every combination of the values in `at` and the levels of the predictors in `names`.

    The last column varies fastest.
    """
    predictors = design.formula.predictors
    choices = {}
    for name in [*(name for name in at if name not in names), *names]:
        if name not in predictors:
            advice = did_you_mean(str(name), predictors)
            raise GazeError(f"{name!r} is not among the fixed effects. {advice}")
        choices[name] = _choices(design.rows[name], at.get(name))
    return pd.DataFrame(product(*choices.values()), columns=list(choices))


def weights_of(design: Design, cells: pd.DataFrame) -> pd.DataFrame:
    """Return the model matrix's row for each cell, averaged over predictors that `cells` lacks."""
    values: dict[Variable, np.ndarray | Shares] = {}
    for variable in variables_of(design.formula.fixed):
        if is_factor(design.rows, variable):
            values[variable] = _shares(design.rows[variable.column], cells)
        else:
            values[variable] = _numbers(design.rows, variable, cells)
    return Predictors(values, len(cells)).matrix(design.formula.fixed, design.sum_coded)


def _corrected(
    tests: pd.DataFrame, run: np.ndarray, count: int, adjust: PairAdjustment
) -> pd.Series:
    """Correct the p-values within each run, which compares `count` means."""
    if adjust not in get_args(PairAdjustment):
        advice = did_you_mean(str(adjust), get_args(PairAdjustment))
        raise GazeError(f"{adjust!r} is not a method of correction. {advice}")
    if adjust != "tukey":
        return corrected_p(tests["p"], pd.Series(run), adjust)
    return pd.Series(stats.studentized_range.sf(np.sqrt(2) * abs(tests["t"]), count, tests["df"]))


def _is_log_of_column(response: Variable) -> bool:
    return response.function in ("log", "log2", "log10") and not response.arguments[0].function


def _beside(labels: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Join the labels and the results. A label with the name of a result becomes `NAME_given`."""
    return labels.rename(columns={name: f"{name}_given" for name in results}).join(results)


def _choices(column: pd.Series, given: Any) -> list[Any]:
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    if given is None:
        if not is_category and column.nunique() > MOST_VALUES:
            raise GazeError(
                f"{column.name} is numeric and has many values. Choose some values in `at`."
            )
        return levels(column)
    choices = list(given) if is_list_like(given) else [given]
    for choice in choices:
        if is_category and choice not in levels(column):
            raise GazeError(f"{column.name} has no level {choice!r}. Choose from {levels(column)}.")
        if not is_category and not is_number(choice):
            raise GazeError(
                f"{column.name} is numeric, but {choice!r} is not. Give a number in `at`."
            )
    return choices


def _shares(column: pd.Series, cells: pd.DataFrame) -> Shares:
    """Return the share of each level of a factor in each cell.

    If `cells` has no column for the factor, all levels get equal shares, however many rows each
    level has.
    """
    its_levels = levels(column)
    if column.name in cells:
        return shares_of(cells[column.name], its_levels)
    return dict.fromkeys(its_levels, np.full(len(cells), 1 / len(its_levels)))


def _numbers(rows: pd.DataFrame, variable: Variable, cells: pd.DataFrame) -> np.ndarray:
    """Return the value of a numeric variable in each cell.

    If `cells` lacks one of the variable's columns, the column's mean is used. A column with only
    two values is treated as a factor, so its two values count equally.
    """
    lacking = rows[[name for name in variable.columns if name not in cells]].astype(float)
    typical = [own.unique() if own.nunique() == 2 else [own.mean()] for _, own in lacking.items()]
    filled = [
        cells.assign(**dict(zip(lacking, values, strict=True))) for values in product(*typical)
    ]
    return np.mean([numbers_of(one, variable) for one in filled], axis=0)
