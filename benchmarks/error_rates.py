"""How often the reader-level models find an effect that is not there, in the usual designs."""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import binomtest

from analysis.stats.effects import analyse
from analysis.stats.mixed import fit_mixed

DESIGNS = ["between readers", "between texts", "Latin square"]


def simulate(
    design: str, seed: int, readers: int = 24, items: int = 24, words: int = 1
) -> pd.DataFrame:
    """Log durations `y` with no true effect. Readers and items differ in level, and in response to each factor."""
    rng = np.random.default_rng(seed)
    reader, item, word = np.indices((readers, items, words)).reshape(3, -1)
    cell = {
        "between readers": reader % 2,
        "between texts": item % 2,
        "Latin square": (reader + item) % 4,
    }[design]
    a, b, token = cell % 2, cell // 2, item * words + word
    y = 5.4 + rng.normal(0, 0.1, items * words)[token] + rng.normal(0, 0.3, len(cell))
    for unit, level in [(reader, 0.135), (item, 0.08)]:
        own = rng.normal(0, [level, 0.1, 0.1, 0.1], (unit.max() + 1, 4))[unit]
        y += (
            own[:, 0]
            + own[:, 1] * (a - 0.5)
            + own[:, 2] * (b - 0.5)
            + own[:, 3] * (a - 0.5) * (b - 0.5)
        )
    table = {"participant": reader, "item": item, "token": token, "position": word + 1, "y": y}
    factors = {"a": np.array(["a1", "a2"])[a]} | (
        {"b": np.array(["b1", "b2"])[b]} if b.any() else {}
    )
    return pd.DataFrame(table | factors).assign(
        skipped=rng.binomial(1, 1 / (1 + np.exp(2 * (y - 5))))
    )


def p_values(design: str, seed: int, words: int = 1) -> dict[str, float]:
    """For the first factor: ours, ours for skipping, and that of a model with intercepts only."""
    rows = simulate(design, seed, words=words)
    factors = list(rows.filter(["a", "b"]))
    found = {"ours": analyse(rows, factors, [], "reml").effects["p"][0]}
    if len(factors) == 1:
        found["ours, skipping"] = analyse(
            rows.assign(y=rows["skipped"]), factors, [], "logistic"
        ).effects["p"][0]
    plain = fit_mixed(rows, "y", factors, {"participant": [], "item": []}, sum_coded=factors)
    return found | {"intercepts only": plain.coefficients["p"][1]}


def main(repeats: int) -> None:
    for design in DESIGNS:
        found = pd.DataFrame(
            Parallel(-1)(delayed(p_values)(design, seed) for seed in range(repeats))
        )
        for model, hits in (found < 0.05).sum().items():
            low, high = binomtest(hits, repeats).proportion_ci()
            print(
                f"{design}, {model}: {hits / repeats:.1%} ({low:.1%} to {high:.1%}) of {repeats}",
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300)
