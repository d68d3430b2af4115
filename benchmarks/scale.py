"""Measure how the cost of a build grows from MCFIX to ten copies of MCFIX.

The build describes the data, compares the groups, and tests three regressors on unseen sentences.
"""

from pathlib import Path

import pandas as pd

from analysis import Experiment
from benchmarks.timing import command

STUDY = """
title: Scale
data: {files: words.parquet}
factors: [group]
by: task
measures: tfd
covariates: [frequency, pos, length]
prediction: {regressors: [lr, gbdt, lgb]}
notebooks: [01_data, 02_comparison, 03_prediction]
"""


def run(folder: Path) -> None:
    """Print the time and memory of the build for each size of the data."""
    words = Experiment("mcfix").words
    words = words.rename(columns={"surprisal_clue": "surprisal"}).drop(columns="surprisal_jed351")
    (folder / "scale.yaml").write_text(STUDY)
    for count in (1, 10):
        copies = [words.assign(text=words["text"] + 1000 * copy) for copy in range(count)]
        pd.concat(copies).to_parquet(folder / "words.parquet")
        cost = command("run", folder / "scale.yaml", "--out", folder)
        print(f"scale, {count * len(words):,} words: {cost}")
