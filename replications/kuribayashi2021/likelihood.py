"""Compare linear models by their likelihood on held-out sentences.

This module also prepares the words and predictors that the analyses of surprisal share.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from analysis.core.frames import Columns, Labels, as_list, split
from analysis.core.schema import ONLY_GROUP, surprisal_columns
from analysis.prediction.problem import Folds

FOLDS = 10
FLIPS = 9999
FLIP_BATCHES = 9  # The sign flips are drawn in batches to save memory.
RESAMPLING_SEED = 0
# A fit has failed if a held-out error is more than this many times the range of the data.
WILDEST = 1.5

FEWEST_WORDS = 100
SPILLOVER = 2
LEXICAL = ["log_frequency", "length"]


def held_out_log_likelihood(
    matrix: np.ndarray, y: np.ndarray, sentences: pd.Series, seed: int
) -> np.ndarray:
    """Return each row's cross-validated normal log density, in nats.

    The folds consist of whole sentences. Both the coefficients and the residual SD are estimated on
    the other folds. If any held-out error is much larger than the range of `y`, the fit has failed
    and all densities are NaN. `y` may have several columns, one for each response.
    """
    folds = Folds("sentences", FOLDS, seed).assign(sentences)
    with_intercept = np.column_stack([np.ones(len(y)), matrix])
    density = np.empty(y.shape)
    for fold in np.unique(folds):
        held_out = folds == fold
        coefficients = np.linalg.lstsq(with_intercept[~held_out], y[~held_out])[0]
        residuals = y - with_intercept @ coefficients
        if np.abs(residuals[held_out]).max() > WILDEST * np.ptp(y):
            return np.full(y.shape, np.nan)
        sd = residuals[~held_out].std(axis=0)
        density[held_out] = stats.norm.logpdf(residuals[held_out], scale=sd)
    return density


def sign_flip_p(gain: np.ndarray, sentences: pd.Series) -> Any:
    """Return the one-sided p-value for a gain above zero, from a permutation test.

    The test flips the signs of whole sentences' gains. The p-value is NaN if any gain is NaN. If
    `gain` has several columns, the result has a p-value for each column. SciPy's
    `permutation_test` is 70 times slower for many columns, which the simulation of power needs.
    """
    if np.isnan(gain).any():
        return np.nan
    sentence_gains = pd.DataFrame(gain).groupby(sentences.to_numpy()).sum().to_numpy()
    rng = np.random.default_rng(RESAMPLING_SEED)
    as_large = np.zeros(sentence_gains.shape[1])
    for _ in range(FLIP_BATCHES):
        signs = rng.choice([-1.0, 1.0], (FLIPS // FLIP_BATCHES, len(sentence_gains)))
        as_large += (signs @ sentence_gains >= sentence_gains.sum(axis=0) - 1e-12).sum(axis=0)
    p = (1 + as_large) / (1 + FLIPS)
    return p if gain.ndim > 1 else p.item()


@dataclass(frozen=True)
class Cell:
    """One group's words, to be analysed on one measure.

    `surprisals` maps each language model's name to its column in `rows`.
    """

    group: str
    measure: str
    rows: pd.DataFrame
    surprisals: dict[str, str]

    @property
    def labels(self) -> Labels:
        """The group and measure, which identify this cell in a table of results."""
        return {"group": self.group, "measure": self.measure}


def cells_of(words: pd.DataFrame, measures: Columns, group: Columns) -> Iterator[Cell]:
    """Yield a `Cell` for each measure of each group. Groups without surprisal are skipped."""
    for labels, rows in split(words, group):
        surprisals = surprisal_columns(rows)
        if not surprisals:
            continue
        name = " ".join(map(str, labels.values())) or ONLY_GROUP
        if "log_frequency" not in rows:
            # A word with a frequency of 0 gets half the lowest positive frequency.
            lowest = rows.loc[rows["frequency"] > 0, "frequency"].min()
            rows = rows.assign(log_frequency=np.log(rows["frequency"].clip(lower=lowest / 2)))
        for measure in as_list(measures):
            yield Cell(name, measure, rows, surprisals)


def with_earlier(
    rows: pd.DataFrame, columns: Sequence[str], conditions: Columns, reach: int = SPILLOVER
) -> pd.DataFrame:
    """Return the columns for each word, followed by the same columns for the preceding words.

    `reach` is the number of preceding words. Their values are empty if they lie before the start of
    the text, or if the positions have a gap.
    """
    trial = ["trial"] if "trial" in rows else []
    texts = rows.groupby([*as_list(conditions), *trial, "text"], observed=True)
    lagged = []
    for lag in range(reach + 1):
        has_no_gap = texts["position"].diff(lag) == lag
        lagged.append(texts[list(columns)].shift(lag).where(has_no_gap, axis="index"))
    return pd.concat(lagged, axis="columns")


def is_enough(rows: pd.DataFrame) -> bool:
    """Return whether there are enough words and sentences for cross-validation."""
    return len(rows) >= FEWEST_WORDS and rows["sentence_id"].nunique() >= FOLDS
