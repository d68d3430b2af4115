"""Measure the false positive rate and the power of the tests on the effects page.

Usage: python -m benchmarks.error_rates [REPEATS [CASE...]]
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from analysis.core.formula import StatedTerms
from analysis.core.frames import ALPHA
from analysis.core.mixed.inference import corrected_p
from analysis.effects.model import RESPONSE, model_effects
from analysis.effects.plan import make_plan
from benchmarks import designs
from benchmarks.designs import SKIPPING

RARE = -3.7  # A rate of about 3%, in log odds.
REPEATS_PER_POWER_REPEAT = 4


@dataclass(frozen=True)
class Case:
    """A simulated design and the way in which it is analysed.

    Power is measured for the test named in `of`, with a true effect of size `effect` in log ms.

    If `log_odds` is given, the measure is binary, and is less often 1 where durations are longer.
    If there are several `measures`, they share half of their variance, and the smallest corrected
    p-value is used.
    """

    design: Callable[[np.random.Generator], pd.DataFrame]
    effect: float
    of: str = "a: a2 − a1"
    factors: Sequence[str] = ("a",)
    covariates: Sequence[str] = ()
    fixed: str | None = None
    log_odds: float | None = None
    measures: int = 1

    def p_values(self, seed: int, effect: float) -> pd.Series:
        """Simulate one experiment, and return the p-value of each test on the effects page."""
        rng = np.random.default_rng(seed)
        rows = self.design(rng)
        y = rows["y"] + effect * rows["treated"]
        if self.measures == 1:
            return self._tests(rows, y, rng)
        tests = [self._tests(rows, y + self.design(rng)["y"], rng) for _ in range(self.measures)]
        by_effect = pd.DataFrame(tests).reset_index(drop=True)
        return by_effect.apply(corrected_p, args=(pd.Series(0, by_effect.index), "holm")).min()

    def _tests(self, rows: pd.DataFrame, y: pd.Series, rng: np.random.Generator) -> pd.Series:
        scale = "number"
        if self.log_odds is not None:
            y = designs.with_skips(rng, rows.assign(y=y), self.log_odds)["skipped"]
            scale = "log odds"
        plan = make_plan(list(self.factors), list(self.covariates), StatedTerms(self.fixed), {})
        modelled = rows.astype(dict.fromkeys(self.factors, "category")).assign(**{RESPONSE: y})
        tables = model_effects(modelled.reset_index(drop=True), plan, scale).tables
        p = {row["effect"]: row["p"] for row in _records(tables, "effects")}
        p |= {f"{row['term']} as a whole": row["p"] for row in _records(tables, "omnibus")}
        return pd.Series(p, dtype=float)


def _records(tables: dict[str, pd.DataFrame], name: str) -> list[dict]:
    return tables.get(name, pd.DataFrame()).to_dict("records")


BOTH = ("a", "b")
AT_B2 = "a: a2 − a1, at b b2"
small_group = partial(designs.between_readers, sizes=(36, 12), last_sd=2 * designs.READER_SD)
three_groups = partial(designs.between_readers, sizes=(30, 15, 8), last_sd=2 * designs.READER_SD)
few_items = partial(designs.between_texts, sizes=(32, 8), last_sd=0.25)

CASES = {
    "between readers": Case(designs.between_readers, 0.17),
    "between readers, skipping": Case(designs.between_readers, 0.3, log_odds=SKIPPING),
    "between texts": Case(designs.between_texts, 0.16),
    "between texts, skipping": Case(designs.between_texts, 0.3, log_odds=SKIPPING),
    "Latin square": Case(designs.latin_square, 0.1, factors=BOTH),
    "three levels": Case(designs.three_levels, 0.12, "a: a3 − a1"),
    "trial covariate": Case(designs.trial_covariate, 0.045, "x", covariates=["x"]),
    "four measures": Case(designs.latin_square, 0.12, measures=4),
    "variable level": Case(designs.variable_level, 0.1, "a: a4 − a1"),
    "variable cell": Case(designs.variable_cell, 0.12, AT_B2, BOTH),
    "variable cell, skipping": Case(
        partial(designs.variable_cell, sd=0.45), 0.45, AT_B2, BOTH, log_odds=SKIPPING
    ),
    "variable slope": Case(designs.variable_slope, 0.11, "x, at a a2", fixed="a * x"),
    "small group": Case(small_group, 0.22),
    "small group, skipping": Case(small_group, 0.32, log_odds=SKIPPING),
    "six texts, skipping": Case(designs.six_texts, 0.5, log_odds=SKIPPING),
    "six texts": Case(designs.six_texts, 0.5),
    "four texts": Case(partial(designs.between_texts, sizes=(2, 2)), 0.8),
    "patients": Case(designs.patients, 0.25, AT_B2, BOTH),
    "three groups": Case(three_groups, 0.3, "a: a3 − a1"),
    "few items": Case(few_items, 0.28),
    "pilot": Case(designs.pilot, 0.2, factors=BOTH),
    "pilot, skipping": Case(partial(designs.pilot, sd=0.25), 0.6, factors=BOTH, log_odds=SKIPPING),
    "text covariate, skipping": Case(
        designs.text_covariate, 0.25, "x", factors=(), covariates=["x"], log_odds=SKIPPING
    ),
    "rare regressions": Case(designs.latin_square, -0.45, factors=BOTH, log_odds=RARE),
}


def rates(case: Case, seeds: range, effect: float) -> pd.DataFrame:
    """Return the share of simulations in which each test was `made` and was `significant`."""
    p = pd.DataFrame(Parallel(n_jobs=-1)(delayed(case.p_values)(seed, effect) for seed in seeds))
    return pd.DataFrame({"made": p.notna().mean(), "significant": (p < ALPHA).mean()})


def main(repeats: int, names: Sequence[str]) -> None:
    """For each case, print every test's false positive rate and the power of one test."""
    for name in names:
        case = CASES[name]
        for test, row in rates(case, range(repeats), effect=0).iterrows():
            print(f"{name} | {test} | {row['significant']:.1%} | tested in {row['made']:.1%}")
        seeds = range(repeats, repeats + repeats // REPEATS_PER_POWER_REPEAT)
        power = rates(case, seeds, case.effect).loc[case.of, "significant"]
        print(f"{name} | power of {case.of} | {power:.0%}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000, sys.argv[2:] or list(CASES))
