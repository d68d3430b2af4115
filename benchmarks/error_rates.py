"""How often the reader-level models find an effect that is not there, in the usual designs.

Usage: python -m benchmarks.error_rates [REPEATS [CASE...]]
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import binomtest

from analysis.settings import Model
from analysis.stats.effects.families import adjusted_p
from analysis.stats.effects.plan import make_plan
from analysis.stats.effects.single import RESPONSE, model_effects
from analysis.stats.frames import ALPHA
from analysis.stats.mixed import fit_mixed

DESIGNS = ["between readers", "between texts", "Latin square"]
READER_SD = 0.135
ITEM_SD = 0.08
WORD_SD = 0.1
SLOPE_SD = 0.1
RESIDUAL_SD = 0.3


def simulate(
    design: str, seed: int | list[int], readers: int = 24, items: int = 24, words: int = 1
) -> pd.DataFrame:
    """Log durations `y` and skips, with no true effect of the factors `a` and `b`.

    Readers and items differ in level, and in their response to each factor. Only the Latin square
    has `b`.
    """
    rng = np.random.default_rng(seed)
    reader, item, word = np.indices((readers, items, words)).reshape(3, -1)
    token = item * words + word
    conditions = {
        "between readers": reader % 2,
        "between texts": item % 2,
        "Latin square": (reader + item) % 4,
    }
    a = conditions[design] % 2
    b = conditions[design] // 2

    y = 5.4 + rng.normal(0, WORD_SD, items * words)[token]
    y += rng.normal(0, RESIDUAL_SD, len(y))
    y += random_part(rng, reader, READER_SD, a - 0.5, b - 0.5)
    y += random_part(rng, item, ITEM_SD, a - 0.5, b - 0.5)

    rows = pd.DataFrame(
        {"participant": reader, "item": item, "token": token, "position": word + 1, "y": y}
    )
    rows["a"] = np.where(a == 0, "a1", "a2")
    if b.any():
        rows["b"] = np.where(b == 0, "b1", "b2")
    chance_of_skip = 1 / (1 + np.exp(2 * (y - 5)))
    rows["skipped"] = rng.binomial(1, chance_of_skip)
    return rows


def random_part(
    rng: np.random.Generator, unit: np.ndarray, level_sd: float, a: np.ndarray, b: np.ndarray
) -> np.ndarray:
    """What each row's reader or item adds: a level, and slopes for the centred factors."""
    draws = rng.normal(0, [level_sd, SLOPE_SD, SLOPE_SD, SLOPE_SD], (unit.max() + 1, 4))
    level, slope_a, slope_b, slope_ab = draws[unit].T
    return level + slope_a * a + slope_b * b + slope_ab * a * b


def fitted(
    rows: pd.DataFrame, factors: list[str], covariates: Sequence[str] = (), measure: str = "y"
) -> dict[str, pd.DataFrame]:
    """The tables of the model that a study would get, without the cache."""
    plan = make_plan(factors, list(covariates), Model(), {})
    modelled = rows.astype(dict.fromkeys(factors, "category")).assign(**{RESPONSE: rows[measure]})
    return model_effects(modelled, plan, "log odds" if measure == "skipped" else "number").tables


def between(design: str, seed: int) -> dict[str, float]:
    rows = simulate(design, seed)
    return {
        "durations": fitted(rows, ["a"])["effects"]["p"][0],
        "skipping": fitted(rows, ["a"], measure="skipped")["effects"]["p"][0],
    }


def latin_square(seed: int) -> dict[str, float]:
    rows = simulate("Latin square", seed)
    main_effect, _, interaction = fitted(rows, ["a", "b"])["effects"]["p"][:3]
    intercepts = fit_mixed(rows, "y ~ a + b + (1 | participant) + (1 | item)")
    return {
        "a main effect": main_effect,
        "the interaction": interaction,
        "a main effect with intercepts only": intercepts.coefficients["p"][1],
    }


def three_levels(seed: int) -> dict[str, float]:
    """Each reader and item responds to each level in its own way."""
    rng = np.random.default_rng(seed)
    reader, item = np.indices((24, 24)).reshape(2, -1)
    level = (reader + item) % 3
    y = rng.normal(0, RESIDUAL_SD, len(level))
    for unit, sd in [(reader, READER_SD), (item, ITEM_SD)]:
        y += rng.normal(0, sd, 24)[unit] + rng.normal(0, SLOPE_SD / 2**0.5, (24, 3))[unit, level]
    rows = pd.DataFrame({"participant": reader, "item": item, "a": level, "y": y})
    return {"the omnibus test": fitted(rows, ["a"])["omnibus"]["p"].item()}


def covariate(seed: int) -> dict[str, float]:
    """A covariate of single trials beside a factor. Sixteen readers differ in their slopes."""
    rng = np.random.default_rng([seed, 1])
    rows = simulate("Latin square", seed, readers=16, items=48)
    rows["x"] = rng.normal(size=len(rows))
    rows["y"] += rng.normal(0, 0.05, 16)[rows["participant"]] * rows["x"]
    return {"the covariate": fitted(rows, ["a"], ["x"])["effects"]["p"][1]}


def family(seed: int) -> dict[str, float]:
    """Four measures of one factor within readers and items, which share half of their variance."""
    rows = simulate("Latin square", seed)
    p = []
    for measure in range(1, 5):
        own = simulate("Latin square", [seed, measure])["y"]
        p.append(fitted(rows.assign(y=rows["y"] + own), ["a"])["effects"]["p"][0])
    return {"any of four": adjusted_p(pd.Series(p), "holm").min(), "any, uncorrected": min(p)}


CASES: dict[str, Callable[[int], dict[str, float]]] = {
    "Latin square": latin_square,
    "three levels": three_levels,
    "covariate": covariate,
    "between readers": partial(between, "between readers"),
    "between texts": partial(between, "between texts"),
    "family": family,
}


def main(repeats: int, cases: Sequence[str]) -> None:
    """Print each test's rate of false positives, with its 95% limits."""
    for case in cases:
        p = pd.DataFrame(Parallel(n_jobs=-1)(map(delayed(CASES[case]), range(repeats))))
        for test, hits in (p < ALPHA).sum().items():
            low, high = binomtest(hits, repeats).proportion_ci()
            rate = f"{hits / repeats:.1%} ({low:.1%} to {high:.1%})"
            print(f"{case}, {test}: {rate} of {repeats}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000, sys.argv[2:] or list(CASES))
