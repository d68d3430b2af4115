"""Write the sentences that report how well ratings are predicted."""

import pandas as pd

from analysis.core.errors import listed
from analysis.report.findings.effects import MOST_NAMED
from analysis.report.labels import (
    how_many_and_which,
    signed,
    span,
)

NEW_TO_THE_MODEL = {
    "readers": "new readers",
    "texts": "new texts",
    "both": "new readers of new texts",
}


def ratings(scores: pd.DataFrame) -> list[str]:
    """Return a sentence for each split that compares the models with the training mean."""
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
    """Describe the classification accuracy of each set of features, over all splits."""
    pooled = scores[scores["split"] == "all"].groupby("features")["accuracy"]
    accuracy = pooled.agg(lambda shares: span(shares, ".0%"))
    return (
        f"As classes, {accuracy['text']} of held-out ratings are right from the text, "
        f"{accuracy['gaze']} from gaze and {accuracy['both']} from both. Always guessing the "
        f"commonest gets {accuracy['none']}."
    )


def gaze_beyond_text(added: pd.DataFrame, rated: pd.DataFrame) -> str:
    """Say where gaze clearly improves on the text features, and how much it changes accuracy."""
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
    """Say how many features the data provides, and which features in `groups` are missing."""
    wanted = [name for names in groups.values() for name in names]
    absent = [name.replace("_", " ") for name in wanted if name not in present]
    text = f"The data gives {len(present)} features."
    if absent:
        text += f" Not available, or the same throughout: {listed(absent)}."
    return text


def agreement(table: pd.DataFrame) -> str:
    """Describe how well the raters agree, overall and at each level of comprehension."""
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
