"""Test whether reading time is a linear function of surprisal.

The last word of each sentence is left out, because readers look longer there for other reasons.
"""

import numpy as np
import pandas as pd
from sklearn.preprocessing import SplineTransformer

from analysis.cache import stored
from analysis.core.frames import ALPHA, Columns, stack
from analysis.core.matrix import model_matrix
from analysis.prediction.cross_validation import resample_sentences
from replications.kuribayashi2021.likelihood import (
    LEXICAL,
    Cell,
    cells_of,
    held_out_log_likelihood,
    is_enough,
    sign_flip_p,
    with_earlier,
)

KNOTS = 4
BAND_DRAWS = 300
POWER_DRAWS = 200
CURVE_POINTS = 40


@stored
def shape(
    words: pd.DataFrame,
    measures: Columns,
    group: Columns = (),
    conditions: Columns = (),
    seed: int = 42,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Compare a cubic spline in surprisal with a straight line, for each measure.

    The surprisal comes from the language model with the lowest perplexity, and its highest 1% of
    values are left out. Both fits are adjusted for splines in log frequency and length, for the
    previous word's log frequency, length and surprisal, and for the `conditions`. The `seed`
    decides the folds and the simulation of power.

    Returns two tables, both with `group` and `measure`:

    - The tests have `model`, `n`, the line's `slope` per bit, the spline's held-out gain
      `delta_loglik`, and a one-sided `p`. The last two are empty if a held-out fit failed. `power`
      is the test's power to detect a time that rises with the square of surprisal, at the same
      overall slope.
    - The curves have a row for each value of `surprisal` on a grid. `effect` is the spline and
      `line` is the straight line, both relative to the median surprisal. `low` and `high` give the
      spline's pointwise 95% band, from resampling sentences.
    """
    tests = []
    curves = []
    for cell in cells_of(words, measures, group):
        test, curve = _spline_against_line(cell, conditions, seed)
        tests.append((cell.labels, test))
        curves.append((cell.labels, curve))
    return stack(tests), stack(curves)


def _spline_against_line(
    cell: Cell, conditions: Columns, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the two tables of `shape` for one cell. They are empty if it has too few words."""
    model = _lowest_perplexity(cell)
    column = cell.surprisals[model]
    predictors = [*LEXICAL, column]
    with_previous = with_earlier(cell.rows, predictors, conditions, reach=1)
    is_known = with_previous.notna().all(axis="columns") & cell.rows[cell.measure].notna()
    rows = cell.rows[is_known & (cell.rows["relative_position"] < 1)]
    rows = rows[rows[column] <= rows[column].quantile(0.99)]
    if not is_enough(rows):
        return pd.DataFrame(), pd.DataFrame()

    surprisal = rows[[column]].to_numpy()
    y = rows[cell.measure].to_numpy()
    sentences = rows["sentence_id"]
    previous = with_previous.loc[rows.index].iloc[:, len(predictors) :]
    lexical = _lexical_splines(rows[LEXICAL])
    controls = np.hstack([lexical, previous, model_matrix(rows, conditions)])
    spline = SplineTransformer(KNOTS, knots="quantile", include_bias=False).fit(surprisal)
    straight = np.hstack([surprisal, controls])
    curved = np.hstack([spline.transform(surprisal), controls])

    curved_likelihood = held_out_log_likelihood(curved, y, sentences, seed)
    gain = curved_likelihood - held_out_log_likelihood(straight, y, sentences, seed)
    line_coefficients = np.linalg.lstsq(straight, y)[0]
    slope = line_coefficients[0]
    test = {
        "model": model,
        "n": len(y),
        "slope": slope,
        "delta_loglik": gain.mean(),
        "p": sign_flip_p(gain, sentences),
        "power": _power_against_square(straight, curved, y, sentences, seed),
    }
    curve = _spline_curve(surprisal, spline, _products_by_sentence(curved, y, sentences), slope)
    return pd.DataFrame([test]), curve


def _power_against_square(
    straight: np.ndarray, curved: np.ndarray, y: np.ndarray, sentences: pd.Series, seed: int
) -> float:
    """Return the share of simulations in which the test detects a quadratic effect.

    Surprisal is the first column of `straight`. The simulations replace its linear term by a
    squared term with the same overall slope. The noise is the data's own residuals, and each
    simulation flips their signs at random for whole sentences.
    """
    square = straight[:, 0] ** 2
    coefficients, of_square = np.linalg.lstsq(straight, np.column_stack([y, square]))[0].T
    bend = (square - straight @ of_square) * coefficients[0] / of_square[0]
    residuals = y - curved @ np.linalg.lstsq(curved, y)[0]

    numbers = pd.factorize(sentences, sort=True)[0]
    signs = np.random.default_rng(seed).choice([-1.0, 1.0], (numbers.max() + 1, POWER_DRAWS))
    planted = (straight @ coefficients + bend)[:, None] + residuals[:, None] * signs[numbers]
    curved_likelihood = held_out_log_likelihood(curved, planted, sentences, seed)
    gains = curved_likelihood - held_out_log_likelihood(straight, planted, sentences, seed)
    return np.mean(sign_flip_p(gains, sentences) < ALPHA)


def _lowest_perplexity(cell: Cell) -> str:
    """Return the model with the lowest mean surprisal on the words that all models score."""
    shared = cell.rows[list(cell.surprisals.values())].dropna()
    return min(cell.surprisals, key=lambda model: shared[cell.surprisals[model]].mean())


def _spline_curve(
    surprisal: np.ndarray, spline: SplineTransformer, products: np.ndarray, slope: float
) -> pd.DataFrame:
    """Return the spline, its band and the line, relative to their values at median surprisal."""
    grid = np.linspace(surprisal.min(), surprisal.max(), CURVE_POINTS)
    median = np.median(surprisal)
    basis = spline.transform(grid[:, None]) - spline.transform([[median]])

    def curve(sentences: np.ndarray) -> np.ndarray:
        sums = products[sentences].sum(axis=0)
        coefficients = np.linalg.pinv(sums[:, :-1], hermitian=True, rtol=1e-11) @ sums[:, -1]
        return basis @ coefficients[: basis.shape[1]]

    band = resample_sentences(curve, len(products), BAND_DRAWS)
    return pd.DataFrame(
        {
            "surprisal": grid,
            "effect": curve(np.arange(len(products))),
            "low": band["low"],
            "high": band["high"],
            "line": slope * (grid - median),
        }
    )


def _lexical_splines(values: pd.DataFrame) -> np.ndarray:
    """Return spline columns that are curved from the 1st to the 99th percentile.

    Outside that range the fit is linear, because a curve there could depend on a single word.
    """
    lowest, highest = values.quantile([0.01, 0.99]).to_numpy()
    bulk = values.clip(lowest, highest, axis="columns")
    return np.hstack([SplineTransformer(3, include_bias=False).fit_transform(bulk), values])


def _products_by_sentence(matrix: np.ndarray, y: np.ndarray, sentences: pd.Series) -> np.ndarray:
    """Return X'[X y] for each sentence. A fit to any sample of sentences needs only their sum."""
    both = np.column_stack([matrix, y])
    rows_of_sentences = sentences.groupby(sentences.to_numpy()).indices.values()
    return np.array([matrix[rows].T @ both[rows] for rows in rows_of_sentences])
