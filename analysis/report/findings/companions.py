"""What the analyses of surprisal and of ratings show."""

import pandas as pd

from analysis.labels import (
    how_many_and_which,
    listed,
    measure_label,
    signed,
    span,
    target_labels,
    telling,
    units_of,
)
from analysis.report.findings.readers import MOST_NAMED
from analysis.report.findings.robustness import ENOUGH_POWER
from analysis.stats.frames import ALPHA

CELL = ["group", "measure"]
SOURCES_OF_VARIANCE = {"by_position": "Position in the sentence", "by_pos": "part of speech"}
NEW_TO_THE_MODEL = {
    "readers": "new readers",
    "texts": "new texts",
    "both": "new readers of new texts",
}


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
        f"reading time by {span(rows['slope'], '.1f', sign='+')} ms"
        if measure_unit == "ms"
        else f"the fixation count by {span(rows['slope'], '.3f', sign='+')}"
        for measure_unit, rows in sound.groupby(units_of(sound), sort=False)
    ]
    curved = target_labels(sound[sound["p"] < ALPHA], tests)
    where = how_many_and_which(curved, len(sound), "comparisons")
    text = (
        f"For {unit}, adjusted for frequency, length and the word before, each bit of surprisal "
        f"changes {listed(slopes)}. "
        "A spline predicts held-out sentences significantly better than a straight line in "
        f"{where}."
    )
    return " ".join(filter(None, [text, _power_to_find_a_curve(sound), _broken_fits(tests)]))


def ratings(scores: pd.DataFrame) -> list[str]:
    """A sentence for each kind of fold: how well the models do against the training mean."""
    sentences = []
    for split, held_out in NEW_TO_THE_MODEL.items():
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


def classes(scores: pd.DataFrame) -> str:
    """The accuracy from each set of features, over all kinds of fold."""
    pooled = scores[scores["split"] == "all"].groupby("features")["accuracy"]
    accuracy = pooled.agg(lambda shares: span(shares, ".0%"))
    return (
        f"As classes, {accuracy['text']} of held-out ratings are right from the text, "
        f"{accuracy['gaze']} from gaze and {accuracy['both']} from both. Always guessing the "
        f"commonest gets {accuracy['none']}."
    )


def gaze_beyond_text(added: pd.DataFrame, rated: pd.DataFrame) -> str:
    """Where gaze clearly adds to the text, and how much it could have added if nowhere."""
    apart = added[added["split"] != "all"]
    clear = [
        f"{row.task} by the {row.model} for {NEW_TO_THE_MODEL[row.split]}"
        for row in apart[apart["gaze_adds"]].itertuples()
    ]
    where = how_many_and_which(clear, len(apart), "comparisons")
    if len(clear) > MOST_NAMED:
        where = f"{len(clear)} of {len(apart)} comparisons"
    in_accuracy = added[(added["split"] == "all") & (added["task"] == "classification")]
    changes = listed(
        f"{signed(100 * row.gain, '.1f')} points for the {row.model} (95% interval "
        f"{span(100 * pd.Series([row.gain_low, row.gain_high]), '.1f', sign='+')})"
        for row in in_accuracy.itertuples()
    )
    texts = rated.get("item", rated["text"]).nunique()
    return (
        f"Allowing for the sample of {rated['participant'].nunique()} readers and {texts} texts, "
        f"gaze clearly adds to the text in {where}. "
        f"Over all folds it changes accuracy by {changes}."
    )


def missing_features(present: list[str], groups: dict[str, list[str]]) -> str:
    """How many features the data gives, and which of those in `groups` it lacks."""
    wanted = [name for names in groups.values() for name in names]
    absent = [name.replace("_", " ") for name in wanted if name not in present]
    text = f"The data gives {len(present)} features."
    if absent:
        text += f" Not available, or the same throughout: {listed(absent)}."
    return text


def agreement(table: pd.DataFrame) -> str:
    """How well the raters agree: all of them, and at each level of comprehension."""
    sentences = []
    for row in table.itertuples():
        who = (
            "Raters"
            if row.comprehension == "any"
            else f"Those with {row.comprehension} comprehension"
        )
        sentences.append(
            f"{who} agree with an AC2 of {span([row.ac2], '.2f')} (95% interval "
            f"{span([row.low, row.high], '.2f')}) over {row.subjects:.0f} texts."
        )
    return " ".join(sentences)


def _power_to_find_a_curve(tests: pd.DataFrame) -> str:
    straight = tests[tests["p"] >= ALPHA]
    if straight.empty:
        return ""
    text = (
        "Where it finds no curve, the test would have caught a time that rises with the square of "
        f"surprisal in {span(straight['power'], '.0%')} of simulations."
    )
    strong = target_labels(straight[straight["power"] >= ENOUGH_POWER], tests)
    if not strong:
        return f"{text} That is too little power to say that the effect is linear."
    return (
        f"{text} The power is {ENOUGH_POWER:.0%} or more for {listed(strong)}, which speaks "
        "against so strong a curve there, but not against a slighter one."
    )


def _broken_fits(tests: pd.DataFrame) -> str:
    broken = tests[tests["p"].isna()].drop_duplicates(CELL)
    if broken.empty:
        return ""
    cells = listed(target_labels(broken, tests))
    return f"A fit broke down on held-out sentences, and is not counted, for {cells}."
