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
        f"On folds of {folds.split}, {wins.index[0].replace('gbdt', 'CatBoost')} is the best "
        f"regressor for {wins.iloc[0]} of {len(plain)} "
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
    changes = (-own["gain"] / (own["mae"] + own["gain"])).groupby(own["split"]).agg(span, ".1%", "+")
    unseen = own[own["split"] == "sentences"]
    return (
        f"Against linear regression, CatBoost changes the error by {changes['rows']} on folds of rows, and by "
        f"{changes['sentences']} on unseen sentences, where it is clearly better for "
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


def our_model(unseen: pd.DataFrame) -> list[str]:
    gains = (
        (unseen["gain"] / (unseen["mae"] + unseen["gain"])).groupby([unseen["split"], unseen["model"]]).agg(span, ".0%")
    )
    ours = unseen[(unseen["model"] == "ours") & (unseen["split"] == "sentences")]
    return [
        f"On unseen sentences our model's error is {gains['sentences', 'ours']} below the reference CatBoost's, "
        f"clearly so for {(ours['gain_low'] > 0).sum()} of {len(ours)} targets. The loss alone gives "
        f"{gains['sentences', 'loss only']}; our model on the text alone, {gains['sentences', 'text only']}; with task "
        f"and place too, {gains['sentences', 'text, task and place']}.",
        f"With whole passages held out the gain is {gains['passages', 'ours']}, and from the text alone "
        f"{gains['passages', 'text only']}. Only the last carries over to a new text.",
    ]


def beside_ceiling(unseen: pd.DataFrame, ceilings: pd.DataFrame) -> pd.DataFrame:
    shown = unseen[unseen["model"].isin(["paper", "text only", "ours"])]
    r2 = shown.pivot_table("r2", ["split", *TARGET], "model", sort=False).reset_index()
    ceilings = ceilings.rename(columns=dict.fromkeys(ceilings.columns[:-2], "group"))
    return r2.merge(ceilings.astype(dict.fromkeys(ceilings.columns[:-1], str)))


def beside_published(best: pd.DataFrame, printed: pd.DataFrame) -> pd.DataFrame:
    ours = best[best["split"] == "rows"].pivot_table("mae", TARGET, "model", sort=False)
    published = printed.astype({"mae": float}).pivot_table("mae", TARGET, "with_embedding")
    return ours.join(published.rename(columns={False: "published", True: "published_with_embeddings"})).reset_index()


def against_published(beside: pd.DataFrame) -> str:
    wins = beside[["paper", "published_with_embeddings"]].gt(beside["ours"], axis="index").sum()
    return (
        f"On folds of rows, with no embeddings, our model beats the refitted reference on {wins['paper']} of "
        f"{len(beside)} targets, and the published best with embeddings on {wins['published_with_embeddings']}."
    )
