"""Measure how well surprisal predicts reading times.

The regressions leave out the last word of each sentence. Readers look longer at that word, so a
language model that adds the full stop's surprisal to it would have an unfair advantage.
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
    """Return the gain in held-out log-likelihood per word from each model's surprisal.

    The baseline has the log frequency and length of the word and of the two preceding words, with
    the `conditions` as covariates. The full model adds the surprisal of the same three words. The
    `seed` decides the folds.

    The columns are `group`, `measure`, `model`, `n`, `perplexity`, `delta_loglik` (in nats) and a
    one-sided `p`. Within a group, all models are tested on the same words. The perplexity is per
    word, and is computed on those words.
    """
    cells = cells_of(words, measures, group)
    return stack([(cell.labels, _held_out_gains(cell, conditions, seed)) for cell in cells])


def perplexity_against_power(power: pd.DataFrame) -> pd.DataFrame:
    """Summarise whether language models with lower perplexity predict reading times better.

    Returns `group`, `measure`, the model with the `lowest_perplexity`, the model with the
    `most_power`, and `rho`. `rho` is Spearman's correlation between perplexity and predictive power
    across the models. It is negative if models with lower perplexity predict reading times better.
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
    """Return the gain in total log-likelihood from a word's own surprisal, with no held-out data.

    The baseline has log frequency, length, position and their pairwise products. The first and last
    words of each sentence are left out.

    The columns are `group`, `measure`, `model`, `n`, `baseline` and `gain`. An in-sample gain is
    never negative, so a positive gain alone is not evidence of an effect.
    """
    return stack([(cell.labels, _fitted_gains(cell)) for cell in cells_of(words, measures, group)])


def unevenness(
    words: pd.DataFrame, measure: str, group: Columns = ()
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Describe how the measure and each model's surprisal vary from word to word.

    Only words that have all of these values are used. Position is grouped into fifths of the
    sentence. Returns two tables, both with `group` and `variable`:

    - The first has `cv` (the SD divided by the mean), and the shares of variance explained by
      position (`by_position`) and by part of speech (`by_pos`).
    - The second has a row for each fifth of the sentence (`part`). `relative` is the mean in that
      part divided by the overall mean.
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
