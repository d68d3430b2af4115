"""Measure the fixed cost of building a page.

This times a tiny study with a full cache, and one effects page with an empty cache.
"""

import os
from pathlib import Path

from benchmarks.effects import readings
from benchmarks.timing import command

TINY = """
title: Tiny
data: {files: tiny.csv}
factors: [a]
measures: [gaze]
notebooks: [11_effects, 10_quality, 12_methods]
"""
REGIONS = """
title: Four regions
data: {files: regions.csv}
factors: [a, b]
measures: [ffd, gaze, go_past, tfd, skipped]
regions:
  first: {column: position, value: 1}
  second: {column: position, value: 2}
  third: {column: position, value: 3}
  last: {column: position, value: 4}
notebooks: [11_effects]
"""


def run(folder: Path) -> None:
    """Print the time and memory of each build."""
    readings(12, 12, words=1).to_csv(folder / "tiny.csv", index=False)
    (folder / "tiny.yaml").write_text(TINY)
    command("run", folder / "tiny.yaml", "--out", folder)
    cost = command("run", folder / "tiny.yaml", "--out", folder)
    print(f"three pages of 144 rows, warm: {cost}")

    readings(48, 48, words=4).to_csv(folder / "regions.csv", index=False)
    (folder / "regions.yaml").write_text(REGIONS)
    for jobs in ("1", str(os.cpu_count())):
        os.environ["GAZE_ANALYSIS_CACHE"] = str(folder / f"cache {jobs}")
        cost = command("run", folder / "regions.yaml", "--out", folder, "--jobs", jobs)
        print(f"effects of 48 readers, 48 items and four regions, cold, {jobs} jobs: {cost}")
