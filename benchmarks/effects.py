"""The whole effects page, for four durations and skipping, with slopes by reader, item and word."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.designs import latin_square, simulate
from benchmarks.timing import command

DURATIONS = ["ffd", "gaze", "go_past", "tfd"]
# Readers, items of ten words, and factors.
DESIGNS = [(100, 100, ["a"]), (100, 100, ["a", "b"]), (400, 250, ["a"])]
STUDY = """
title: Scale
data: {{files: readings.parquet}}
factors: {factors}
measures: [ffd, gaze, go_past, tfd, skipped]
notebooks: [11_effects]
"""


def run(folder: Path) -> None:
    for readers, items, factors in DESIGNS:
        readings(readers, items).to_parquet(folder / "readings.parquet")
        (folder / "effects.yaml").write_text(STUDY.format(factors=factors))
        cost = command("run", folder / "effects.yaml", "--out", folder)
        print(f"effects, {readers * items * 10:,} readings, {factors}: {cost}", flush=True)


def readings(readers: int, items: int, words: int = 10) -> pd.DataFrame:
    """A 2 × 2 Latin square, with each duration drawn afresh."""
    sizes = {"readers": readers, "items": items, "words": words}
    rows = simulate(latin_square, 0, **sizes)
    for seed, measure in enumerate(DURATIONS):
        log_durations = simulate(latin_square, seed, **sizes)["y"]
        rows[measure] = np.exp(log_durations).round().mask(rows["skipped"] == 1)
    rows["word"] = "w" + rows["token"].astype(str)
    return rows.drop(columns=["y", "token"]).assign(trial=rows["item"])
