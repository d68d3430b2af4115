"""How much surprisal says about reading times.

A sentence's last word is left out. Readers linger there, and a model that scores the full stop
with it would gain.
"""

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.preprocessing import PolynomialFeatures
from statsmodels.regression.linear_model import OLS

from analysis.cache import stored
from analysis.core.frames import Columns, split, stack
from analysis.core.matrix import model_matrix
from replications.kuribayashi2021.likelihood import (
    LEXICAL,
    Cell,
    cells_of,
    held_out_log_likelihood,
    is_enough,
    sign_flip_p,
    with_earlier,
)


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
    cells = cells_of(words, measures, group)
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
    return stack([(cell.labels, _fitted_gains(cell)) for cell in cells_of(words, measures, group)])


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
    for cell in cells_of(words, measure, group):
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


def _held_out_gains(cell: Cell, conditions: Columns, seed: int) -> pd.DataFrame:
    lexical = with_earlier(cell.rows, LEXICAL, conditions)
    surprisals = {
        model: with_earlier(cell.rows, [column], conditions)
        for model, column in cell.surprisals.items()
    }
    needed = pd.concat([cell.rows[cell.measure], lexical, *surprisals.values()], axis="columns")
    usable = needed.notna().all(axis="columns") & (cell.rows["relative_position"] < 1)
    rows = cell.rows[usable]
    if not is_enough(rows):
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


def _fitted_gains(cell: Cell) -> pd.DataFrame:
    controls = [*LEXICAL, "position"]
    is_not_first = cell.rows["sentence_id"].diff() == 0
    is_not_last = cell.rows["relative_position"] < 1
    inner = cell.rows[is_not_first & is_not_last]
    rows = inner.dropna(subset=[cell.measure, *controls, *cell.surprisals.values()])
    if not is_enough(rows):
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
