"""Time the whole effects page for four duration measures and skipping.

The simulated data has random effects by reader, item and word.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.designs import latin_square, simulate
from benchmarks.timing import command

DURATIONS = ["ffd", "gaze", "go_past", "tfd"]
# Each design gives the number of readers, the number of items (of ten words each) and the factors.
DESIGNS = [(100, 100, ["a"]), (100, 100, ["a", "b"]), (400, 250, ["a"])]
STUDY = """
title: Scale
data: {{files: readings.parquet}}
factors: {factors}
measures: [ffd, gaze, go_past, tfd, skipped]
notebooks: [11_effects]
"""


def run(folder: Path) -> None:
    """Print the time and memory that the effects page needs for each design."""
    for readers, items, factors in DESIGNS:
        readings(readers, items).to_parquet(folder / "readings.parquet")
        (folder / "effects.yaml").write_text(STUDY.format(factors=factors))
        cost = command("run", folder / "effects.yaml", "--out", folder)
        print(f"effects, {readers * items * 10:,} readings, {factors}: {cost}", flush=True)


def readings(readers: int, items: int, words: int = 10) -> pd.DataFrame:
    """Return a simulated 2 × 2 Latin square. Each duration measure is drawn independently."""
    sizes = {"readers": readers, "items": items, "words": words}
    rows = simulate(latin_square, 0, **sizes)
    for seed, measure in enumerate(DURATIONS):
        log_durations = simulate(latin_square, seed, **sizes)["y"]
        rows[measure] = np.exp(log_durations).round().mask(rows["skipped"] == 1)
    rows["word"] = "w" + rows["token"].astype(str)
    return rows.drop(columns=["y", "token"]).assign(trial=rows["item"])
