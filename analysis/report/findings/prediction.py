"""What the prediction experiments show."""

from collections.abc import Sequence

import pandas as pd

from analysis.features.predictors import FEATURES
from analysis.prediction.problem import Folds
from analysis.report.labels import listed, row_label, span

TARGET = ["group", "measure"]


def design(folds: Folds, exact: bool) -> str:
    if exact:
        settings = "The exact settings ran."
    else:
        settings = "The fast settings ran; the option --exact runs the original ones, which take longer."
    leak = " A word read in several conditions can then be in training and test at once, which flatters trees."
    return f"{settings} Errors are means over {folds.count} folds of {folds.split}." + leak * (folds.split == "rows")


def best_models(best: pd.DataFrame, measures: Sequence[str], folds: Folds) -> str:
    plain = best[~best["with_embedding"]]
    wins = plain["regressor"].value_counts()
    means = plain[plain["measure"].isin(measures)]
    top = means.loc[means["r2"].idxmax()]
    return (
        f"On folds of {folds.split}, {wins.index[0]} is the best regressor for {wins.iloc[0]} of {len(plain)} "
        f"targets. R² for word means is {span(means['r2'], '.2f')}, and highest for {row_label(top, TARGET)}."
    )


def useful_features(ablation: pd.DataFrame) -> str:
    leaders = ablation.loc[ablation.groupby(TARGET)["increase"].idxmax(), "feature"].value_counts()
    named = listed(f"{FEATURES[name]} for {count} of {leaders.sum()} targets" for name, count in leaders.items())
    return f"The most useful feature is {named}."


def leak(splits: pd.DataFrame, regressor: str = "gbdt") -> str:
    own = splits[splits["regressor"] == regressor]
    if own.empty:
        return ""
    gains = (own["gain"] / (own["mae"] + own["gain"])).groupby(own["split"]).agg(span, ".1%")
    unseen = own[own["split"] == "sentences"]
    return (
        f"CatBoost's error is {gains['rows']} below linear regression's on folds of rows, and "
        f"{gains['sentences']} below it on unseen sentences, where it is clearly better for "
        f"{(unseen['gain_low'] > 0).sum()} of {len(unseen)} targets and clearly worse for "
        f"{(unseen['gain_high'] < 0).sum()}."
    )


def ceiling(splits: pd.DataFrame, ceilings: pd.DataFrame) -> str:
    best = splits[splits["split"] == "sentences"].groupby(TARGET)["r2"].max()
    return (
        f"On unseen sentences the best R² for each target is {span(best, '.2f')}, against a noise ceiling of "
        f"{span(ceilings['ceiling'], '.2f')}."
    )


def features_beyond_noise(ablation: pd.DataFrame) -> str:
    helps = ablation[ablation["low"] > 0]["feature"].value_counts()
    named = listed(f"{FEATURES[name]} ({count})" for name, count in helps.items())
    return (
        f"On unseen sentences, {helps.sum()} of {len(ablation)} ablation values lie clearly above zero: {named}. "
        "The rest cannot be told from noise."
    )


def embeddings(gains: pd.DataFrame) -> list[str]:
    sentences = []
    for regressor, rows in gains.groupby("regressor", sort=False):
        shares = (rows["gain"] / (rows["mae"] + rows["gain"])).groupby(rows["split"]).agg(span, ".1%")
        unseen = rows[rows["split"] == "sentences"]
        sentences.append(
            f"Embeddings lower the error of {regressor} by {shares['rows']} on folds of rows, and by "
            f"{shares['sentences']} on unseen sentences, where they clearly help for "
            f"{(unseen['gain_low'] > 0).sum()} of {len(unseen)} targets and clearly hurt for "
            f"{(unseen['gain_high'] < 0).sum()}."
        )
    return sentences
