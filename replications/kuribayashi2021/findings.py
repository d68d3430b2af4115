"""Write the sentences that report how well surprisal predicts reading times."""

import pandas as pd

from analysis.core.errors import listed
from analysis.core.frames import ALPHA
from analysis.report.labels import (
    measure_label,
    span,
    target_labels,
    telling,
)

CELL = ["group", "measure"]
SOURCES_OF_VARIANCE = {"by_position": "Position in the sentence", "by_pos": "part of speech"}


def predictive_power(power: pd.DataFrame, ranks: pd.DataFrame) -> str:
    """Describe how much surprisal improves prediction, and whether better models help more."""
    sound = power.dropna(subset="p")
    if sound.empty:
        return broken_fits(power)
    significant = (sound["p"] < ALPHA).sum()
    crossed = listed(telling(power, [*CELL, "model"]))
    gain = span(sound["delta_loglik"], ".3f")
    text = (
        "Beyond frequency and length, surprisal improves the prediction of held-out reading times "
        f"significantly in {significant} of {len(sound)} combinations of {crossed}. "
        f"The gain in log-likelihood is {gain} per word, where 0.01 makes each observed time 1% "
        "more likely."
    )
    if len(ranks):
        same_leader = (ranks["lowest_perplexity"] == ranks["most_power"]).sum()
        same_trend = (ranks["rho"] < 0).sum()
        text += (
            f" The model with the lowest perplexity is the most predictive in {same_leader} of "
            f"{len(ranks)} cases; lower perplexity goes with more power in {same_trend}."
        )
    return f"{text} {broken_fits(power)}".strip()


def unevenness(table: pd.DataFrame, measure: str) -> str:
    """Describe how much variance is explained by position and by part of speech.

    The sentence gives the shares both for the reading measure and for surprisal.
    """
    is_measure = table["variable"] == measure
    clauses = []
    for column, source in SOURCES_OF_VARIANCE.items():
        if column not in table:
            continue
        in_measure = span(table.loc[is_measure, column], ".1%")
        in_surprisal = span(table.loc[~is_measure, column], ".1%")
        clauses.append(
            f"{source} accounts for {in_measure} of the variance in {measure_label(measure)} "
            f"and {in_surprisal} of that in surprisal"
        )
    return "; ".join(clauses) + "."


def broken_fits(tests: pd.DataFrame) -> str:
    """Return a sentence that names the fits that failed on held-out sentences, or "" if none."""
    broken = tests[tests["p"].isna()].drop_duplicates(CELL)
    if broken.empty:
        return ""
    cells = listed(target_labels(broken, tests))
    return f"A fit broke down on held-out sentences, and is not counted, for {cells}."
