"""Compare the speed of `fit_mixed` with lmerTest at its default settings.

The times are CPU times on one core, and include the tests of the coefficients.
"""

import shutil
import time
from pathlib import Path

import numpy as np
import pandas as pd
import rdata
from threadpoolctl import threadpool_limits

from analysis import fit_mixed
from analysis.sources import fetch, source
from benchmarks.designs import between_texts, simulate
from benchmarks.lmertest import Model, fit_in_r

LONGEST_WAIT = 15 * 60
# For each factor of Jäger et al. (2020), the conditions that have the factor's second level.
FACTORS = {"dependency": "efgh", "grammar": "cdgh", "attractor": "bcfg"}


def run(folder: Path) -> None:
    """Print both programs' time for each model, and the largest differences in their results."""
    if not shutil.which("Rscript"):
        print("mixed: skipped, since it needs R on PATH")
        return
    for name, model in models().items():
        started = time.process_time()
        with threadpool_limits(1):
            fit = fit_mixed(model.rows, model.formula, model.method)
            ours = fit.coefficients
        our_time = time.process_time() - started
        print(f"mixed, {name}: {our_time:.2f} s, criterion {fit.deviance:.4f}", flush=True)

        (theirs,) = fit_in_r([model], cpu_seconds=LONGEST_WAIT)
        if theirs is None:
            print(
                f"  R had no result in {LONGEST_WAIT} s: over {LONGEST_WAIT / our_time:.0f} times"
            )
            continue
        their_time, criterion = theirs.loc[0, ["seconds", "deviance"]]
        gaps = (ours[["estimate", "se"]] - theirs[["estimate", "se"]]).abs().max()
        print(
            f"  R: {their_time:.1f} s, criterion {criterion:.4f}: {their_time / our_time:.1f} times"
        )
        print(f"  estimates within {gaps['estimate']:.0e}, SEs within {gaps['se']:.0e}", flush=True)


def models() -> dict[str, Model]:
    """Return the models to fit, by name. They use simulated data or Jäger et al.'s data."""
    simulated = simulate(between_texts, 0, readers=85, sizes=(50, 50), words=10)
    words = "(1 | item) + (1 | token)"
    trials = jaeger()
    times = trials.query("TFT > 0")
    full = " * ".join(FACTORS)
    return {
        "85,000 rows, intercepts": Model(simulated, f"y ~ a + (1 | participant) + {words}"),
        "85,000 rows, a slope": Model(simulated, f"y ~ a + (a | participant) + {words}"),
        "Jäger, regressions": Model(
            trials.query("FPRT > 0"),
            f"FPR ~ {full} + (grammar | subj) + (grammar | item)",
            "logistic",
        ),
        "Jäger, uncorrelated": Model(
            times, f"log(TFT) ~ {full} + ({full} || subj) + ({full} || item)"
        ),
        "Jäger, correlated": Model(times, f"log(TFT) ~ {full} + ({full} | subj) + ({full} | item)"),
    }


def jaeger() -> pd.DataFrame:
    """Return the trials of Jäger et al. (2020), with each factor coded as −0.5 or 0.5."""
    trials = rdata.read_rda(fetch(source("lingpsych/df_dillonrep.rda")))["df_dillonrep"]
    for factor, conditions in FACTORS.items():
        trials[factor] = np.where(trials["cond"].isin(list(conditions)), 0.5, -0.5)
    return trials
