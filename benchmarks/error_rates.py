"""How often the reader-level models find an effect that is not there, in the usual designs."""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import binomtest

from analysis.stats.effects import model_effects
from analysis.stats.frames import ALPHA
from analysis.stats.mixed import fit_mixed

DESIGNS = ["between readers", "between texts", "Latin square"]
READER_SD = 0.135
ITEM_SD = 0.08
WORD_SD = 0.1
SLOPE_SD = 0.1
RESIDUAL_SD = 0.3


def simulate(
    design: str, seed: int, readers: int = 24, items: int = 24, words: int = 1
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


def p_values(design: str, seed: int, words: int = 1) -> dict[str, float]:
    """For the first factor: ours, ours for skipping, and that of a model with intercepts only."""
    rows = simulate(design, seed, words=words)
    factors = [name for name in ("a", "b") if name in rows]
    durations = model_effects(rows, factors, [], "reml")
    p = {"ours": durations.effects["p"][0]}
    if len(factors) == 2:
        p["ours, the interaction"] = durations.of_kind("interaction")["p"].item()
    else:
        skipping = model_effects(rows.assign(y=rows["skipped"]), factors, [], "logistic")
        p["ours, skipping"] = skipping.effects["p"][0]
    intercepts = fit_mixed(rows, f"y ~ {' + '.join(factors)} + (1 | participant) + (1 | item)")
    p["intercepts only"] = intercepts.coefficients["p"][1]
    return p


def main(repeats: int) -> None:
    """Print each model's rate of false positives in each design, with its 95% limits."""
    for design in DESIGNS:
        experiments = (delayed(p_values)(design, seed) for seed in range(repeats))
        p = pd.DataFrame(Parallel(n_jobs=-1)(experiments))
        for model, hits in (p < ALPHA).sum().items():
            low, high = binomtest(hits, repeats).proportion_ci()
            rate = f"{hits / repeats:.1%} ({low:.1%} to {high:.1%})"
            print(f"{design}, {model}: {rate} of {repeats}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
