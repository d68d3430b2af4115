"""How much surprisal says about reading times, and in what shape.

A sentence's last word is left out. Readers linger there, and a model that scores the full stop
with it would gain.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer
from statsmodels.regression.linear_model import OLS

from analysis.cache import stored
from analysis.checks import as_list
from analysis.labels import ONLY_GROUP
from analysis.schema import surprisal_columns
from analysis.stats.frames import ALPHA, Columns, Labels, model_matrix, split, stack
from analysis.stats.likelihood import FOLDS, held_out_log_likelihood, sign_flip_p

FEWEST_WORDS = 100
SPILLOVER = 2
KNOTS = 4
BAND_DRAWS = 300
POWER_DRAWS = 200
CURVE_POINTS = 40
LEXICAL = ["log_frequency", "length"]


@dataclass(frozen=True)
class _Cell:
    """One group's words for one measure. `surprisals` gives each language model's column."""

    group: str
    measure: str
    rows: pd.DataFrame
    surprisals: dict[str, str]

    @property
    def labels(self) -> Labels:
        return {"group": self.group, "measure": self.measure}


@stored
def predictive_power(
    words: pd.DataFrame,
    measures: Columns,
    group: Columns = (),
    conditions: Columns = (),
    seed: int = 42,
) -> pd.DataFrame:
    """The gain in held-out log-likelihood per word that each model's surprisal brings.

    The surprisal of a word and of the two before it joins their log frequency and length. The
    other `conditions` are covariates. The `seed` decides the folds.

    Returns `group`, `measure`, `model`, `n`, `perplexity`, `delta_loglik` in nats, and a one-sided
    `p`. Within a group every model is judged on the same words, and its perplexity is per word,
    over those.
    """
    cells = _cells(words, measures, group)
    return stack([(cell.labels, _held_out_gains(cell, conditions, seed)) for cell in cells])


def perplexity_against_power(power: pd.DataFrame) -> pd.DataFrame:
    """Whether better language models predict reading times better.

    Returns `group`, `measure`, the model with the `lowest_perplexity`, the one with the
    `most_power`, and Spearman's `rho` between the two over the models, which is negative if better
    models are more human-like.
    """
    if power.empty:
        return power
    parts = []
    for labels, rows in split(power.dropna(subset="delta_loglik"), ["group", "measure"]):
        if len(rows) > 1:
            summary = {
                "lowest_perplexity": rows.loc[rows["perplexity"].idxmin(), "model"],
                "most_power": rows.loc[rows["delta_loglik"].idxmax(), "model"],
                "rho": spearmanr(rows["perplexity"], rows["delta_loglik"]).statistic,
            }
            parts.append((labels, pd.DataFrame([summary])))
    return stack(parts)


def in_sample_gain(words: pd.DataFrame, measures: Columns, group: Columns = ()) -> pd.DataFrame:
    """What a word's own surprisal adds to the whole log-likelihood of a fitted model.

    The baseline has log frequency, length, position and their pairwise products. A sentence's
    first and last word are left out.

    Returns `group`, `measure`, `model`, `n`, `baseline` and `gain`. A fitted gain is never
    negative, so it is no test.
    """
    return stack([(cell.labels, _fitted_gains(cell)) for cell in _cells(words, measures, group)])


def unevenness(
    words: pd.DataFrame, measure: str, group: Columns = ()
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """How the measure and each surprisal vary, on the words that have them all.

    Returns two tables, by `group` and `variable`:

    - `cv` (SD over mean), and the shares of variance due to the fifth of the sentence
      (`by_position`) and to part of speech (`by_pos`);
    - for each `part` of the sentence, the `relative` mean: that part's over the whole's.
    """
    summaries = []
    profiles = []
    for cell in _cells(words, measure, group):
        rows = cell.rows
        model_names = {column: model for model, column in cell.surprisals.items()}
        values = rows[[measure, *model_names]].dropna().rename(columns=model_names)
        fifth = np.ceil(5 * rows["relative_position"] - 1e-9).astype(int).rename("part")

        summary = pd.DataFrame({"cv": values.std() / values.mean()})
        summary["by_position"] = _share_of_variance(values, fifth)
        if "pos" in rows:
            summary["by_pos"] = _share_of_variance(values, rows["pos"])
        summaries.append(({"group": cell.group}, summary.reset_index(names="variable")))

        relative_means = values.groupby(fifth).mean() / values.mean()
        profile = relative_means.reset_index().melt(
            "part", var_name="variable", value_name="relative"
        )
        profiles.append(({"group": cell.group}, profile))
    return stack(summaries), stack(profiles)


@stored
def shape(
    words: pd.DataFrame,
    measures: Columns,
    group: Columns = (),
    conditions: Columns = (),
    seed: int = 42,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each measure on a cubic spline in surprisal, and on a straight line.

    The surprisal is that of the model with the lowest perplexity, without its highest 1%. The
    controls are splines in log frequency and length, and the word before's three values. The
    `seed` decides the folds and the simulation of power.

    Returns two tables, by `group` and `measure`:

    - `model`, `n`, the line's `slope` per bit, the spline's held-out gain `delta_loglik`, and its
      one-sided `p`, both empty if a held-out fit broke down; and the test's `power` against a time
      that rises with the square of surprisal, at the same overall slope;
    - over `surprisal`: the spline's `effect` from the median, its pointwise 95% band from
      resampling sentences, and the `line`.
    """
    tests = []
    curves = []
    for cell in _cells(words, measures, group):
        test, curve = _spline_against_line(cell, conditions, seed)
        tests.append((cell.labels, test))
        curves.append((cell.labels, curve))
    return stack(tests), stack(curves)


def _cells(words: pd.DataFrame, measures: Columns, group: Columns) -> Iterator[_Cell]:
    """Each measure of each group that has surprisals."""
    for labels, rows in split(words, group):
        surprisals = surprisal_columns(rows)
        if not surprisals:
            continue
        name = " ".join(map(str, labels.values())) or ONLY_GROUP
        if "log_frequency" not in rows:
            # An unlisted word gets half the lowest frequency.
            lowest = rows.loc[rows["frequency"] > 0, "frequency"].min()
            rows = rows.assign(log_frequency=np.log(rows["frequency"].clip(lower=lowest / 2)))
        for measure in as_list(measures):
            yield _Cell(name, measure, rows, surprisals)


def _held_out_gains(cell: _Cell, conditions: Columns, seed: int) -> pd.DataFrame:
    lexical = _with_earlier(cell.rows, LEXICAL, conditions)
    surprisals = {
        model: _with_earlier(cell.rows, [column], conditions)
        for model, column in cell.surprisals.items()
    }
    needed = pd.concat([cell.rows[cell.measure], lexical, *surprisals.values()], axis="columns")
    usable = needed.notna().all(axis="columns") & (cell.rows["relative_position"] < 1)
    rows = cell.rows[usable]
    if not _is_enough(rows):
        return pd.DataFrame()

    y = rows[cell.measure].to_numpy()
    sentences = rows["sentence_id"]
    baseline = np.hstack([lexical[usable], model_matrix(rows, conditions).iloc[:, 1:]])
    baseline_likelihood = held_out_log_likelihood(baseline, y, sentences, seed)
    results = []
    for model, column in cell.surprisals.items():
        with_surprisal = np.hstack([baseline, surprisals[model][usable]])
        gain = held_out_log_likelihood(with_surprisal, y, sentences, seed) - baseline_likelihood
        results.append(
            {
                "model": model,
                "n": len(y),
                "perplexity": 2 ** rows[column].mean(),
                "delta_loglik": gain.mean(),
                "p": sign_flip_p(gain, sentences),
            }
        )
    return pd.DataFrame(results)


def _fitted_gains(cell: _Cell) -> pd.DataFrame:
    controls = [*LEXICAL, "position"]
    is_not_first = cell.rows["sentence_id"].diff() == 0
    is_not_last = cell.rows["relative_position"] < 1
    inner = cell.rows[is_not_first & is_not_last]
    rows = inner.dropna(subset=[cell.measure, *controls, *cell.surprisals.values()])
    if not _is_enough(rows):
        return pd.DataFrame()

    y = rows[cell.measure]
    baseline = PolynomialFeatures(interaction_only=True).fit_transform(rows[controls])
    baseline_likelihood = OLS(y, baseline).fit().llf
    results = []
    for model, column in cell.surprisals.items():
        with_surprisal = np.column_stack([baseline, rows[column]])
        gain = OLS(y, with_surprisal).fit().llf - baseline_likelihood
        results.append({"model": model, "n": len(y), "baseline": baseline_likelihood, "gain": gain})
    return pd.DataFrame(results)


def _share_of_variance(values: pd.DataFrame, classes: pd.Series) -> pd.Series:
    return values.groupby(classes).transform("mean").var() / values.var()


def _spline_against_line(
    cell: _Cell, conditions: Columns, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The two tables of `shape` for one cell. They are empty if it has too few words."""
    model = _lowest_perplexity(cell)
    column = cell.surprisals[model]
    predictors = [*LEXICAL, column]
    with_previous = _with_earlier(cell.rows, predictors, conditions, reach=1)
    is_known = with_previous.notna().all(axis="columns") & cell.rows[cell.measure].notna()
    rows = cell.rows[is_known & (cell.rows["relative_position"] < 1)]
    rows = rows[rows[column] <= rows[column].quantile(0.99)]
    if not _is_enough(rows):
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
    curve = _spline_curve(surprisal, spline, _resampled_fits(curved, y, sentences), slope)
    return pd.DataFrame([test]), curve


def _power_against_square(
    straight: np.ndarray, curved: np.ndarray, y: np.ndarray, sentences: pd.Series, seed: int
) -> float:
    """How often the test finds a planted square, amid the data's own noise.

    Surprisal is the first column of `straight`. Its term gives way to a square that has the same
    slope, and each simulation flips the signs of whole sentences' residuals.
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


def _lowest_perplexity(cell: _Cell) -> str:
    """The model with the lowest mean surprisal on the words that all models score."""
    shared = cell.rows[list(cell.surprisals.values())].dropna()
    return min(cell.surprisals, key=lambda model: shared[cell.surprisals[model]].mean())


def _spline_curve(
    surprisal: np.ndarray, spline: SplineTransformer, fits: np.ndarray, slope: float
) -> pd.DataFrame:
    """The spline with its band, and the line, as differences from the median surprisal."""
    grid = np.linspace(surprisal.min(), surprisal.max(), CURVE_POINTS)
    median = np.median(surprisal)
    basis = spline.transform(grid[:, None]) - spline.transform([[median]])
    spline_coefficients = fits[:, : basis.shape[1]]
    effect, *resampled = spline_coefficients @ basis.T
    low, high = np.quantile(resampled, [0.025, 0.975], axis=0)
    line = slope * (grid - median)
    return pd.DataFrame(
        {"surprisal": grid, "effect": effect, "low": low, "high": high, "line": line}
    )


def _with_earlier(
    rows: pd.DataFrame, columns: Sequence[str], conditions: Columns, reach: int = SPILLOVER
) -> pd.DataFrame:
    """The columns for each word, then for each of the words before it in its text."""
    trial = ["trial"] if "trial" in rows else []
    texts = rows.groupby([*as_list(conditions), *trial, "text"], observed=True)
    lagged = []
    for lag in range(reach + 1):
        has_no_gap = texts["position"].diff(lag) == lag
        lagged.append(texts[list(columns)].shift(lag).where(has_no_gap, axis="index"))
    return pd.concat(lagged, axis="columns")


def _lexical_splines(values: pd.DataFrame) -> np.ndarray:
    """Curved over the bulk of the words; straight beyond, where a curve would hang on one word."""
    lowest, highest = values.quantile([0.01, 0.99]).to_numpy()
    bulk = values.clip(lowest, highest, axis="columns")
    return np.hstack([SplineTransformer(3, include_bias=False).fit_transform(bulk), values])


def _is_enough(rows: pd.DataFrame) -> bool:
    return len(rows) >= FEWEST_WORDS and rows["sentence_id"].nunique() >= FOLDS


def _resampled_fits(matrix: np.ndarray, y: np.ndarray, sentences: pd.Series) -> np.ndarray:
    """The coefficients on the data as it is, and then on each resample of its sentences."""
    # A resample's X'X and X'y are weighted sums of its sentences', so each is computed only once.
    cross_products = []
    for rows in sentences.groupby(sentences.to_numpy()).indices.values():
        cross_products.append(matrix[rows].T @ np.column_stack([matrix[rows], y[rows]]))
    count = len(cross_products)
    times_drawn = np.random.default_rng(0).multinomial(count, np.ones(count) / count, BAND_DRAWS)
    weights = np.vstack([np.ones(count), times_drawn])
    sums = np.tensordot(weights, np.array(cross_products), axes=1)
    xtx = sums[..., :-1]
    xty = sums[..., -1:]
    coefficients = np.linalg.pinv(xtx, hermitian=True, rtol=1e-11) @ xty
    return coefficients[..., 0]
