"""What the analyses of surprisal and of ratings show."""

import pandas as pd

from analysis.labels import (
    how_many_and_which,
    listed,
    measure_label,
    span,
    target_labels,
    telling,
    units_of,
)
from analysis.stats.frames import ALPHA

CELL = ["group", "measure"]
SOURCES_OF_VARIANCE = {"by_position": "Position in the sentence", "by_pos": "part of speech"}
HELD_OUT = {"readers": "new readers", "texts": "new texts", "both": "new readers of new texts"}


def predictive_power(power: pd.DataFrame, ranks: pd.DataFrame) -> str:
    """How much surprisal helps to predict reading times, and whether better models help more."""
    sound = power.dropna(subset="p")
    if sound.empty:
        return _broken_fits(power)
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
    return f"{text} {_broken_fits(power)}".strip()


def unevenness(table: pd.DataFrame, measure: str) -> str:
    """The shares of variance in the measure and in surprisal due to position and word class."""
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


def shapes(tests: pd.DataFrame, unit: str) -> str:
    """The slope of reading time on surprisal, and where a curve fits better than a line."""
    sound = tests.dropna(subset="p")
    if sound.empty:
        return _broken_fits(tests)
    slopes = [
        span(rows["slope"], ".1f", sign="+") + " ms"
        if measure_unit == "ms"
        else span(rows["slope"], ".3f", sign="+") + " fixations"
        for measure_unit, rows in sound.groupby(units_of(sound), sort=False)
    ]
    curved = target_labels(sound[sound["p"] < ALPHA], tests)
    where = how_many_and_which(curved, len(sound), "comparisons")
    text = (
        f"For {unit}, adjusted for frequency, length and the word before, each bit of surprisal "
        f"changes reading by {listed(slopes)}. "
        "A spline predicts held-out sentences significantly better than a straight line in "
        f"{where}. Where it does not, a slight curve may still have been missed."
    )
    return f"{text} {_broken_fits(tests)}".strip()


def ratings(scores: pd.DataFrame) -> list[str]:
    """A sentence for each kind of fold: how well the models do against the training mean."""
    sentences = []
    for split, held_out in HELD_OUT.items():
        rows = scores[scores["split"] == split]
        models = rows[rows["model"] != "constant"]
        if models.empty:
            continue
        rmse = span(models["rmse"], ".2f")
        rmse_of_mean = rows.loc[rows["model"] == "constant", "rmse"].item()
        kappa = span(models["qwk"].fillna(0), ".2f")
        better = models[models["gain_low"] > 0]
        names = [f"the {row.model} on {row.features}" for row in better.itertuples()]
        winners = listed(names) if names else "no model"
        sentences.append(
            f"For {held_out}, RMSE is {rmse}, against {rmse_of_mean:.2f} for the training mean, "
            f"and kappa is {kappa}. Clearly better than the mean: {winners}."
        )
    return sentences


def missing_features(present: list[str], groups: dict[str, list[str]]) -> str:
    """How many features the data gives, and which of those in `groups` it lacks."""
    wanted = [name for names in groups.values() for name in names]
    absent = [name.replace("_", " ") for name in wanted if name not in present]
    text = f"The data gives {len(present)} features."
    if absent:
        text += f" Not available: {listed(absent)}."
    return text


def agreement(table: pd.DataFrame) -> str:
    """How well the raters agree, or nothing if the table is empty."""
    return "".join(
        f"Raters agree with an AC2 of {row.ac2:.2f} (95% interval {row.low:.2f} to {row.high:.2f}) "
        f"over {row.subjects} texts."
        for row in table.itertuples()
    )


def _broken_fits(tests: pd.DataFrame) -> str:
    broken = tests[tests["p"].isna()].drop_duplicates(CELL)
    if broken.empty:
        return ""
    cells = listed(target_labels(broken, tests))
    return f"A fit broke down on held-out sentences, and is not counted, for {cells}."
