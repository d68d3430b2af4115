"""What averaging readers away does to a test between groups, and how many readers one needs."""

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
    """Experiments in which two groups of readers read the same words and do not truly differ.

    A log duration is the sum of normal `reader`, `word` and `residual` parts with the given SDs.
    Each experiment is tested on word means, and by a mixed model of the readings. The word-level
    model is also run on `more_words`. Returns `model`, `readers` per group, `words`, and each
    experiment's `estimate`, `se` and `df`.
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
    """How often each design of `simulate_null` finds a significant difference.

    Returns `model`, `words`, `readers`, the number of `experiments`, and the `rate` with its 95%
    limits `low` and `high`.
    """
    tested = experiments.assign(significant=_is_significant(experiments, effect=0))
    designs = tested.groupby(["model", "words", "readers"], sort=False)["significant"]
    table = designs.agg(experiments="size", rate="mean")
    limits = [stats.binomtest(int(hits.sum()), len(hits)).proportion_ci() for _, hits in designs]
    table["low"] = [limit.low for limit in limits]
    table["high"] = [limit.high for limit in limits]
    return table.reset_index()


def power_to_find(experiments: pd.DataFrame, effects: Sequence[float]) -> pd.DataFrame:
    """Returns `effect`, `readers` and the mixed model's `power`.

    Adding an effect to one group moves the estimate by that much and changes nothing else, so the
    null experiments serve for every effect.
    """
    mixed = experiments[experiments["model"] == READER_LEVEL]
    parts = []
    for effect in effects:
        share_significant = _is_significant(mixed, effect).groupby(mixed["readers"]).mean()
        parts.append(({"effect": effect}, share_significant.reset_index(name="power")))
    return stack(parts)


def difference_between_groups(y: np.ndarray, model: str) -> list[float]:
    """The estimate, SE and df of the model. The axes of `y` are group, reader and word.

    Both models reduce to a t-test. The word-level model compares the word means. When every reader
    reads every word, the mixed model with intercepts for readers and words compares the readers'
    means, as long as it does not estimate the readers' variance at zero.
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
