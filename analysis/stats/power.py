"""What averaging readers away does to a test between groups of readers, and how many readers one needs."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from analysis.cache import map_cached
from analysis.stats.frames import ALPHA, stack
from analysis.stats.mixed import fit_mixed


def simulate_null(
    readers: Sequence[int],
    words: int,
    more_words: int,
    sds: dict[str, float],
    repeats: int,
    seed: int,
) -> pd.DataFrame:
    """Experiments in which two groups of readers read the same words and do not truly differ.

    A log duration is the sum of normal `reader`, `word` and `residual` parts with the given SDs. Each
    experiment is tested on word means, and by a mixed model of the readings. The word-level model is also run
    on `more_words`. Returns `model`, `readers` per group, `words`, and each experiment's `estimate`, `se`, `df`.
    """
    designs = [("reader-level mixed", words), ("word-level", words), ("word-level", more_words)]
    calls = [
        {"model": model, "readers": size, "words": length}
        for (model, length), size in product(dict.fromkeys(designs), sorted(readers, reverse=True))
    ]
    shared = {"sds": sds, "repeats": repeats, "seed": seed}
    results = map_cached(_experiments, [call | shared for call in calls], "simulated designs")
    return stack(list(zip(calls, results, strict=True))).sort_values(
        ["model", "words", "readers"], kind="stable"
    )


def false_positives(experiments: pd.DataFrame) -> pd.DataFrame:
    """Returns `model`, `words`, `readers`, the number of `experiments`, and the `rate` with its 95% limits."""
    hits = experiments.assign(hit=_is_significant(experiments, 0))
    table = hits.groupby(["model", "words", "readers"], sort=False)["hit"].agg(
        experiments="size", rate="mean"
    )
    limits = [
        stats.binomtest(round(rate * n), int(n)).proportion_ci() for n, rate in table.to_numpy()
    ]
    return table.assign(
        low=[ci.low for ci in limits], high=[ci.high for ci in limits]
    ).reset_index()


def power(experiments: pd.DataFrame, effects: Sequence[float]) -> pd.DataFrame:
    """Returns `effect`, `readers` and the mixed model's `power`.

    Adding an effect to one group moves the estimate by that much and changes nothing else, so the null
    experiments serve for every effect.
    """
    mixed = experiments[experiments["model"] != "word-level"]
    parts = [
        (
            {"effect": effect},
            _is_significant(mixed, effect)
            .groupby(mixed["readers"])
            .mean()
            .reset_index(name="power"),
        )
        for effect in effects
    ]
    return stack(parts)


def _is_significant(experiments: pd.DataFrame, effect: float) -> pd.Series:
    return (experiments["estimate"] + effect).abs() > stats.t.ppf(
        1 - ALPHA / 2, experiments["df"]
    ) * experiments["se"]


def _experiments(
    model: str, readers: int, words: int, sds: dict[str, float], repeats: int, seed: int
) -> pd.DataFrame:
    rng = np.random.default_rng([seed, readers, words])
    found = []
    for _ in range(repeats):
        y = rng.normal(0, sds["reader"], (2, readers, 1)) + rng.normal(0, sds["word"], words)
        y = y + rng.normal(0, sds["residual"], y.shape)
        if model == "word-level":
            test = stats.ttest_ind(*y.mean(axis=1))  # The linear model with no covariate.
            difference = y[0].mean() - y[1].mean()
            found.append([difference, difference / test.statistic, test.df])
        else:
            reader, word = np.indices((2 * readers, words)).reshape(2, -1)
            readings = pd.DataFrame(
                {"y": y.ravel(), "group": reader // readers, "reader": reader, "word": word}
            )
            fit = fit_mixed(readings, "y", ["group"], {"reader": [], "word": []})
            found.append(fit.coefficients[["estimate", "se", "df"]].iloc[1].tolist())
    return pd.DataFrame(found, columns=["estimate", "se", "df"])
