"""How much surprisal says about reading times, and in what shape.

A sentence's last word is left out. Readers linger there, and a model that scores the full stop with it would gain.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer
from statsmodels.regression.linear_model import OLS

from analysis.schema import surprisal_columns
from analysis.stats.frames import Columns, as_list, model_matrix, split, stack
from analysis.stats.likelihood import FOLDS, held_out_log_likelihood, sign_flip_p

FEWEST_WORDS = 100
SPILLOVER = 2
KNOTS = 5
BAND_DRAWS = 300


def predictive_power(
    words: pd.DataFrame, measures: Columns, group: Columns = (), conditions: Columns = ()
) -> pd.DataFrame:
    """The gain in held-out log-likelihood per word when the surprisal of a word and the two before it joins their
    log frequency and length. The other `conditions` are covariates.

    Returns `group`, `measure`, `model`, `n`, `perplexity`, `delta_loglik` in nats, and a one-sided `p`. Within a group
    every model is judged on the same words, and its perplexity is per word, over those.
    """
    parts = []
    for labels, rows, models in _cells(words, measures, group):
        lexical = _with_earlier(rows, ["log_frequency", "length"], conditions)
        scores = {
            name: _with_earlier(rows, [column], conditions) for name, column in models.items()
        }
        known = (
            pd.concat([rows[labels["measure"]], lexical, *scores.values()], axis="columns")
            .notna()
            .all(axis="columns")
        )
        known &= rows["relative_position"] < 1
        if not _is_enough(rows := rows[known]):
            continue
        baseline = np.hstack([lexical[known], model_matrix(rows, conditions).iloc[:, 1:]])
        y, sentences = rows[labels["measure"]].to_numpy(), rows["sentence_id"]
        without = held_out_log_likelihood(baseline, y, sentences)
        for name, own in scores.items():
            gain = (
                held_out_log_likelihood(np.hstack([baseline, own[known]]), y, sentences) - without
            )
            found = {"model": name, "n": len(y), "perplexity": 2 ** rows[models[name]].mean()}
            parts.append(
                (
                    labels,
                    pd.DataFrame(
                        [found | {"delta_loglik": gain.mean(), "p": sign_flip_p(gain, sentences)}]
                    ),
                )
            )
    return stack(parts)


def perplexity_against_power(power: pd.DataFrame) -> pd.DataFrame:
    """For each group and measure: the model with the `lowest_perplexity`, the one with the `most_power`, and
    Spearman's `rho` between the two over the models, which is negative if better models are more human-like.
    """
    return stack(
        [
            (labels, pd.DataFrame([{
                "lowest_perplexity": rows.loc[rows["perplexity"].idxmin(), "model"],
                "most_power": rows.loc[rows["delta_loglik"].idxmax(), "model"],
                "rho": spearmanr(rows["perplexity"], rows["delta_loglik"]).statistic,
            }]))
            for labels, rows in split(power.dropna(subset="delta_loglik"), ["group", "measure"])
            if len(rows) > 1
        ]
    )  # fmt: skip


def in_sample_gain(words: pd.DataFrame, measures: Columns, group: Columns = ()) -> pd.DataFrame:
    """The whole log-likelihood of a model of log frequency, length, position and their pairwise products, and what
    the word's own surprisal adds, without a sentence's first and last word.

    Returns `group`, `measure`, `model`, `n`, `baseline` and `gain`. A fitted gain is never negative, so it is no test.
    """
    parts = []
    for labels, rows, models in _cells(words, measures, group):
        inner = rows[(rows["sentence_id"].diff() == 0) & (rows["relative_position"] < 1)]
        controls = ["log_frequency", "length", "position"]
        if _is_enough(
            rows := inner.dropna(subset=[labels["measure"], *controls, *models.values()])
        ):
            baseline, y = (
                PolynomialFeatures(interaction_only=True).fit_transform(rows[controls]),
                rows[labels["measure"]],
            )
            without = OLS(y, baseline).fit().llf
            gains = [
                OLS(y, np.column_stack([baseline, rows[column]])).fit().llf - without
                for column in models.values()
            ]
            parts.append(
                (
                    labels,
                    pd.DataFrame(
                        {"model": list(models), "n": len(y), "baseline": without, "gain": gains}
                    ),
                )
            )
    return stack(parts)


def unevenness(
    words: pd.DataFrame, measure: str, group: Columns = ()
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """How the measure and each surprisal vary, on the words that have them all. Returns, by `group` and `variable`:

    - `cv` (SD over mean), and the shares of variance due to the fifth of the sentence and to part of speech;
    - for each `part` of the sentence, the `relative` mean: that part's over the whole's.
    """
    summaries, profiles = [], []
    for labels, rows, models in _cells(words, measure, group):
        names = {measure: measure} | {column: name for name, column in models.items()}
        values = rows[list(names)].dropna().rename(columns=names)
        classes = {
            "by_position": np.ceil(5 * rows["relative_position"] - 1e-9).astype(int).rename("part")
        }
        classes |= {"by_pos": rows["pos"]} if "pos" in rows else {}
        shares = {
            name: values.groupby(own).transform("mean").var() / values.var()
            for name, own in classes.items()
        }
        summary = pd.DataFrame({"cv": values.std() / values.mean()} | shares).reset_index(
            names="variable"
        )
        profile = (values.groupby(classes["by_position"]).mean() / values.mean()).reset_index()
        summaries.append(({"group": labels["group"]}, summary))
        profiles.append(
            (
                {"group": labels["group"]},
                profile.melt("part", var_name="variable", value_name="relative"),
            )
        )
    return stack(summaries), stack(profiles)


def shape(
    words: pd.DataFrame, measures: Columns, group: Columns = (), conditions: Columns = ()
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each measure on a cubic spline in surprisal, and on a straight line, for the model of lowest perplexity.

    The controls are splines in log frequency and length, and the word before's three values. The highest 1% of
    surprisals are left out. Returns, by `group` and `measure`:

    - `model`, `n`, the line's `slope` per bit, the spline's held-out gain `delta_loglik`, and its one-sided `p`,
      both empty if a held-out fit broke down;
    - over `surprisal`: the spline's `effect` from the median, its pointwise 95% band from resampling sentences,
      and the `line`.
    """
    tests, curves = [], []
    for labels, rows, models in _cells(words, measures, group):
        model = min(
            models, key=lambda name: rows[list(models.values())].dropna()[models[name]].mean()
        )
        before = _with_earlier(
            rows, ["log_frequency", "length", models[model]], conditions, reach=1
        )
        rows = rows[
            before.notna().all(axis="columns")
            & rows[labels["measure"]].notna()
            & (rows["relative_position"] < 1)
        ]
        if not _is_enough(rows := rows[rows[models[model]] <= rows[models[model]].quantile(0.99)]):
            continue
        x, y, sentences = (
            rows[[models[model]]].to_numpy(),
            rows[labels["measure"]].to_numpy(),
            rows["sentence_id"],
        )
        lexical = _lexical_splines(rows[["log_frequency", "length"]])
        controls = np.hstack(
            [lexical, before.loc[rows.index].iloc[:, 3:], model_matrix(rows, conditions)]
        )
        spline = SplineTransformer(KNOTS - 1, knots="quantile", include_bias=False).fit(x)
        straight, curved = np.hstack([x, controls]), np.hstack([spline.transform(x), controls])
        gain = held_out_log_likelihood(curved, y, sentences) - held_out_log_likelihood(
            straight, y, sentences
        )
        slope = np.linalg.lstsq(straight, y)[0][0]
        found = {
            "model": model,
            "n": len(y),
            "slope": slope,
            "delta_loglik": gain.mean(),
            "p": sign_flip_p(gain, sentences),
        }
        tests.append((labels, pd.DataFrame([found])))

        grid, median = np.linspace(x.min(), x.max(), 40), np.median(x)
        basis = spline.transform(grid[:, None]) - spline.transform([[median]])
        effect, *draws = _resampled_fits(curved, y, sentences)[:, : basis.shape[1]] @ basis.T
        low, high = np.quantile(draws, [0.025, 0.975], axis=0)
        curve = {
            "surprisal": grid,
            "effect": effect,
            "low": low,
            "high": high,
            "line": slope * (grid - median),
        }
        curves.append((labels, pd.DataFrame(curve)))
    return stack(tests), stack(curves)


def _cells(
    words: pd.DataFrame, measures: Columns, group: Columns
) -> Iterator[tuple[dict[str, Any], pd.DataFrame, dict[str, str]]]:
    """The labels, rows and models of each group and measure. An unlisted word gets half the lowest frequency."""
    for labels, rows in split(words, group):
        frequency = rows["frequency"].clip(lower=rows["frequency"][rows["frequency"] > 0].min() / 2)
        for measure in as_list(measures) if (models := surprisal_columns(rows)) else ():
            name = " ".join(map(str, labels.values())) or "all"
            yield (
                {"group": name, "measure": measure},
                rows.assign(log_frequency=np.log(frequency)),
                models,
            )


def _with_earlier(
    rows: pd.DataFrame, columns: Sequence[str], conditions: Columns, reach: int = SPILLOVER
) -> pd.DataFrame:
    """The columns for each word, then for each of the words before it in its text."""
    texts = rows.groupby([*as_list(conditions), *rows.filter(["trial"]), "text"], observed=True)
    lags = [
        texts[list(columns)].shift(lag).where(texts["position"].diff(lag) == lag, axis="index")
        for lag in range(reach + 1)
    ]
    return pd.concat(lags, axis="columns")


def _lexical_splines(values: pd.DataFrame) -> np.ndarray:
    """Curved over the bulk of the words, and straight beyond it, where a curve would hang on a single word."""
    lowest, highest = values.quantile([0.01, 0.99]).to_numpy()
    bulk = values.clip(lowest, highest, axis="columns")
    return np.hstack([SplineTransformer(3, include_bias=False).fit_transform(bulk), values])


def _is_enough(rows: pd.DataFrame) -> bool:
    return len(rows) >= FEWEST_WORDS and rows["sentence_id"].nunique() >= FOLDS


def _resampled_fits(matrix: np.ndarray, y: np.ndarray, sentences: pd.Series) -> np.ndarray:
    """The coefficients on the data as it is, and then on each resample of its sentences."""
    groups = list(pd.Series(range(len(y))).groupby(sentences.to_numpy()).indices.values())
    products = np.array(
        [matrix[rows].T @ np.column_stack([matrix[rows], y[rows]]) for rows in groups]
    )
    draws = np.random.default_rng(0).multinomial(
        len(groups), np.ones(len(groups)) / len(groups), BAND_DRAWS
    )
    sums = np.tensordot(np.vstack([np.ones(len(groups)), draws]), products, axes=1)
    return (np.linalg.pinv(sums[..., :-1], hermitian=True, rtol=1e-11) @ sums[..., -1:])[..., 0]
