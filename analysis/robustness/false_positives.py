"""Simulate experiments that compare two groups of readers.

The simulations show how often a test on word means gives a false positive, and how many readers a
mixed model needs to detect an effect.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from analysis.cache import map_cached
from analysis.core.frames import ALPHA, stack

READER_LEVEL = "reader-level mixed"
WORD_LEVEL = "word-level"


def simulate_null(
    readers: Sequence[int],
    words: int,
    more_words: int,
    sds: dict[str, float],
    repeats: int,
    seed: int,
) -> pd.DataFrame:
    """Simulate experiments in which two groups read the same words and do not truly differ.

    Each log duration is the sum of three normal components, whose standard deviations are in `sds`
    under "reader", "word" and "residual". Two models are tested on texts of `words` words: a
    word-level model of the word means, and a mixed model of the individual observations. The
    word-level model is also tested on texts of `more_words` words.

    Returns one row per simulated experiment, with the columns `model`, `readers` (per group),
    `words`, `estimate`, `se` and `df`.
    """
    models = [(READER_LEVEL, words), (WORD_LEVEL, words)]
    if more_words != words:
        models.append((WORD_LEVEL, more_words))
    designs = []
    for model, text_length in models:
        for group_size in sorted(readers, reverse=True):
            designs.append({"model": model, "readers": group_size, "words": text_length})
    calls = [design | {"sds": sds, "repeats": repeats, "seed": seed} for design in designs]
    results = map_cached(_experiments, calls, "simulated designs")
    experiments = stack(list(zip(designs, results, strict=True)))
    return experiments.sort_values(["model", "words", "readers"], kind="stable")


def false_positives(experiments: pd.DataFrame) -> pd.DataFrame:
    """Return the false-positive rate of each design that `simulate_null` simulated.

    The columns are `model`, `words`, `readers`, the number of `experiments`, the `rate`, and the
    rate's 95% confidence interval from `low` to `high`.
    """
    tested = experiments.assign(significant=_is_significant(experiments, effect=0))
    designs = tested.groupby(["model", "words", "readers"], sort=False)["significant"]
    table = designs.agg(experiments="size", rate="mean")
    limits = [stats.binomtest(int(hits.sum()), len(hits)).proportion_ci() for _, hits in designs]
    table["low"] = [limit.low for limit in limits]
    table["high"] = [limit.high for limit in limits]
    return table.reset_index()


def power_to_find(experiments: pd.DataFrame, effects: Sequence[float]) -> pd.DataFrame:
    """Return the mixed model's `power` for each `effect` and each number of `readers`.

    Adding an effect to one group shifts the estimate by that amount, and changes nothing else. The
    null experiments from `simulate_null` can therefore be reused for every effect size.
    """
    mixed = experiments[experiments["model"] == READER_LEVEL]
    parts = []
    for effect in effects:
        share_significant = _is_significant(mixed, effect).groupby(mixed["readers"]).mean()
        parts.append(({"effect": effect}, share_significant.reset_index(name="power")))
    return stack(parts)


def difference_between_groups(y: np.ndarray, model: str) -> list[float]:
    """Return the estimated group difference, its standard error and its degrees of freedom.

    The axes of `y` are group, reader and word. Both models are computed as t-tests. The word-level
    model compares the word means. The mixed model, with random intercepts for readers and words, is
    equivalent to comparing the readers' means. This equivalence holds when every reader reads every
    word, and the variance between readers is not estimated as zero.
    """
    first, second = y.mean(axis=1 if model == WORD_LEVEL else 2)
    test = stats.ttest_ind(second, first)
    difference = second.mean() - first.mean()
    return [difference, difference / test.statistic, test.df]


def _is_significant(experiments: pd.DataFrame, effect: float) -> pd.Series:
    margin = stats.t.ppf(1 - ALPHA / 2, experiments["df"]) * experiments["se"]
    return (experiments["estimate"] + effect).abs() > margin


def _experiments(
    model: str, readers: int, words: int, sds: dict[str, float], repeats: int, seed: int
) -> pd.DataFrame:
    rng = np.random.default_rng([seed, readers, words])
    results = []
    for _ in range(repeats):
        reader_part = rng.normal(0, sds["reader"], (2, readers, 1))
        word_part = rng.normal(0, sds["word"], words)
        residual = rng.normal(0, sds["residual"], (2, readers, words))
        results.append(difference_between_groups(reader_part + word_part + residual, model))
    return pd.DataFrame(results, columns=["estimate", "se", "df"])
