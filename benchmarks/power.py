"""Compare the CPU time of one simulated experiment with that of lme4's `refit`.

Our time includes drawing the response and testing the effect. lme4's includes only the fit.
"""

import os
import shutil
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analysis import fit_mixed
from analysis.core.mixed.criteria import Method
from analysis.core.mixed.estimation import near_minimum_of
from analysis.core.mixed.fit import MixedFit
from analysis.core.mixed.population import Population
from analysis.effects.power import REPEATS_AT_ONCE
from analysis.effects.quick_test import QuickTest, simulated_tests
from benchmarks.designs import latin_square, simulate
from benchmarks.lmertest import ONE_THREAD

# Each model has a formula, a method, and the number of responses that R fits in a round.
MODELS: dict[str, tuple[str, Method, int]] = {
    "intercepts": ("y ~ a * b + (1 | participant) + (1 | item)", "reml", 100),
    "uncorrelated": ("y ~ a * b + (a * b || participant) + (a * b || item)", "reml", 10),
    "maximal": ("y ~ a * b + (a * b | participant) + (a * b | item)", "reml", 4),
    "logistic": ("skipped ~ a * b + (a || participant) + (a || item)", "logistic", 4),
}
ROUNDS = 3
CHECKED = 200
WEIGHTS = pd.Series({"a": 1.0})
SES_FOR_80_PER_CENT = 2.8


def run(folder: Path) -> None:
    """Print both programs' time for each model, and how our quick fits differ from full fits."""
    if not shutil.which("Rscript"):
        print("power: skipped, since it needs R on PATH")
        return
    rows = simulate(latin_square, 0, readers=48, items=48)
    rows = rows.assign(a=(rows["a"] == "a2") - 0.5, b=(rows["b"] == "b2") - 0.5)
    rows.to_csv(folder / "rows.csv")
    for name, (formula, method, count) in MODELS.items():
        fit = fit_mixed(rows, formula, method)
        coefficients = fit.population.coefficients
        coefficients["a"] = SES_FOR_80_PER_CENT * fit.coefficients["se"][1]
        population = replace(fit.population, coefficients=coefficients)
        times = []
        with threadpool_limits(1):
            # The programs take turns, so that a busy spell of the machine slows both.
            for seed in range(ROUNDS):
                fit.simulate(count, seed).to_csv(folder / "responses.csv", index=False)
                times.append([_ours(population, seed), _theirs(folder, formula, method)])
            ours, theirs = 1000 * np.mean(times, axis=0)
            print(f"power, {name}: {ours:.1f} ms, lme4 {theirs:.0f} ms: {theirs / ours:.1f} times")
            print(f"  {_agreement(fit, population)}", flush=True)


def _ours(population: Population, seed: int) -> float:
    started = time.process_time()
    simulated_tests(population, WEIGHTS, 0.05, seed, 0, REPEATS_AT_ONCE)
    return (time.process_time() - started) / REPEATS_AT_ONCE


def _theirs(folder: Path, formula: str, method: Method) -> float:
    command = ["Rscript", str(Path(__file__).with_suffix(".R")), str(folder), formula, method]
    return float(subprocess.check_output(command, env=os.environ | ONE_THREAD))


def _agreement(fit: MixedFit, population: Population) -> str:
    test = QuickTest(population, WEIGHTS, 0.05)
    rng = np.random.default_rng(0)
    gaps, changed = [], 0
    for _ in range(CHECKED):
        y = population.draw(rng)
        full = fit.refit(y)
        gaps.append(near_minimum_of(test.model.with_response(y)).criterion - full.deviance)
        changed += test.is_significant(y) != (full.coefficients["p"][1] < 0.05)
    return (
        f"in {CHECKED} experiments, the criterion was {min(gaps):.5f} to {max(gaps):.5f} above a "
        f"full fit's, and {changed} verdicts differed"
    )
