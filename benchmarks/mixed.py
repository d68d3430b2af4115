"""A mixed model of 85,000 rows, beside R's lmerTest."""

import shutil
import subprocess
from pathlib import Path

from analysis import fit_mixed
from benchmarks.error_rates import simulate
from benchmarks.timing import timed

LMERTEST = """
suppressMessages(library(lmerTest))
rows <- read.csv('{path}')
formula <- y ~ a + ({by_reader} | participant) + (1 | item) + (1 | token)
seconds <- system.time(tests <- coef(summary(lmer(formula, rows))))[[3]]
cat(seconds, tests[2, 2])
"""


def run(folder: Path) -> None:
    if not shutil.which("Rscript"):
        print("mixed: skipped, since R is not on PATH")
        return
    rows = simulate("between texts", 0, readers=85, items=100, words=10)
    path = folder / "mixed.csv"
    rows.to_csv(path)
    # This loads the libraries, as R does outside its timer.
    fit_mixed(rows.head(3000), "y", ["a"], {"participant": []})

    for slopes in ([], ["a"]):
        random = {"participant": slopes, "item": [], "token": []}
        fit, our_time = timed(fit_mixed, rows, "y", ["a"], random)
        script = folder / "fit.R"
        script.write_text(LMERTEST.format(path=path, by_reader=" + ".join(["1", *slopes])))
        their_time, their_se = map(float, subprocess.check_output(["Rscript", script]).split())
        print(f"mixed, {len(rows):,} rows, slopes {slopes}:")
        print(f"  {our_time:.2f} s against {their_time:.2f} s: {their_time / our_time:.1f} times")
        print(f"  SEs {fit.coefficients['se'][1]:.5f} and {their_se:.5f}")
