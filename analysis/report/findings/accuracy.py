"""What the prediction experiments show."""

from collections.abc import Sequence

import pandas as pd

from analysis.labels import in_words, listed, row_label, span
from analysis.prediction.problem import Folds
from analysis.schema import FEATURES

TARGET = ["group", "measure"]


def design(folds: Folds, exact: bool) -> str:
    if exact:
        text = "The regressors have the settings of Li et al. (2023)."
    else:
        text = "The regressors have our fast settings; the option --exact runs those of Li et al. (2023)."
    text += f" They are cross-validated on {folds.count} folds of {folds.split}."
    if folds.split == "rows":
        text += " A word read in several conditions can then be in training and test at once, which flatters trees."
    return text


def best_models(best: pd.DataFrame, measures: Sequence[str], folds: Folds) -> list[str]:
    """A sentence for the models without embeddings, and one for those with them."""
    sentences = []
    for with_embedding, rows in best.groupby("with_embedding"):
        wins = rows["regressor"].value_counts()
        leaders = [in_words(name) for name in wins.index[wins == wins.max()]]
        verb = "is the best regressor" if len(leaders) == 1 else "are each the best regressor"
        means = rows[rows["measure"].isin(measures)]
        features = (
            f"embeddings from {listed(rows['embedding'].unique())}"
            if with_embedding
            else "no embeddings"
        )
        sentences.append(
            f"On folds of {folds.split}, with the {rows['settings'].iloc[0]} settings and {features}, "
            f"{listed(leaders)} {verb} for {wins.max()} of {len(rows)} targets. R² for word means is "
            f"{span(means['r2'], '.2f')}, and highest for {row_label(means.loc[means['r2'].idxmax()], TARGET)}."
        )
    return sentences


def with_percent_gain(scores: pd.DataFrame) -> pd.DataFrame:
    """Add the `gain` as a percentage of the reference's error."""
    return scores.assign(percent_gain=100 * scores["gain"] / (scores["mae"] + scores["gain"]))


def useful_features(ablation: pd.DataFrame) -> str:
    leaders = ablation.loc[ablation.groupby(TARGET)["increase"].idxmax(), "feature"].value_counts()
    named = listed(
        f"{FEATURES[name]} for {count} of {leaders.sum()} targets"
        for name, count in leaders.items()
    )
    return f"The most useful feature is {named}."


def leak(catboost: pd.DataFrame) -> str:
    if catboost.empty:
        return ""
    return f"Against linear regression, CatBoost {_gains_by_split(catboost)}."


def beside_best(ceilings: pd.DataFrame, splits: pd.DataFrame) -> pd.DataFrame:
    """The ceilings, with each target's `best_r2` on unseen sentences."""
    best = splits[splits["split"] == "sentences"].groupby(TARGET, sort=False)["r2"].max()
    return _by_target(ceilings).join(best.rename("best_r2"), on=TARGET)


def ceiling(table: pd.DataFrame) -> str:
    return (
        f"On unseen sentences the best R² for each target is {span(table['best_r2'], '.2f')}, against a noise "
        f"ceiling of {span(table['ceiling'], '.2f')}."
    )


def features_beyond_noise(ablation: pd.DataFrame) -> str:
    helps = ablation[ablation["low"] > 0]["feature"].value_counts()
    named = listed(f"{FEATURES[name]} ({count})" for name, count in helps.items())
    return (
        f"On unseen sentences, {helps.sum()} of {len(ablation)} ablation values lie clearly above zero: {named}. "
        "The rest cannot be told from noise."
    )


def embeddings(gains: pd.DataFrame) -> list[str]:
    return [
        f"With embeddings, {in_words(regressor)} {_gains_by_split(rows)}."
        for regressor, rows in gains.groupby("regressor", sort=False)
    ]


def our_model(unseen: pd.DataFrame) -> list[str]:
    gains = unseen.groupby(["split", "model"])["percent_gain"].agg(_percent)
    ours = unseen[(unseen["model"] == "ours") & (unseen["split"] == "sentences")]
    return [
        f"From the text alone, our model's error is {gains['sentences', 'text only']} below the reference CatBoost's "
        f"on unseen sentences, and {gains['passages', 'text only']} on unseen passages. Only this carries over to a "
        "new text.",
        f"Given also the task, the place and gaze on the neighbouring sentences, it is {gains['sentences', 'ours']} "
        f"below on unseen sentences, clearly so for {(ours['gain_low'] > 0).sum()} of {len(ours)} targets, and "
        f"{gains['passages', 'ours']} on unseen passages. Task and place without that gaze give "
        f"{gains['sentences', 'text, task and place']}, and the loss alone {gains['sentences', 'loss only']}.",
    ]


def beside_ceiling(unseen: pd.DataFrame, ceilings: pd.DataFrame) -> pd.DataFrame:
    shown = unseen[unseen["model"].isin(["paper", "text only", "ours"])]
    return (
        shown.pivot_table("r2", ["split", *TARGET], "model", sort=False)
        .reset_index()
        .merge(_by_target(ceilings))
    )


def beside_published(best: pd.DataFrame, printed: pd.DataFrame) -> pd.DataFrame:
    ours = best[best["split"] == "rows"].pivot_table("mae", TARGET, "model", sort=False)
    published = printed.astype({"mae": float}).pivot_table("mae", TARGET, "with_embedding")
    return ours.join(
        published.rename(columns={False: "published", True: "published_with_embeddings"})
    ).reset_index()


def against_published(beside: pd.DataFrame) -> str:
    wins = beside[["paper", "published_with_embeddings"]].gt(beside["ours"], axis="index").sum()
    return (
        f"On folds of rows, with no embeddings, our model beats the refitted reference on {wins['paper']} of "
        f"{len(beside)} targets, and the published best with embeddings on {wins['published_with_embeddings']}."
    )


def _by_target(ceilings: pd.DataFrame) -> pd.DataFrame:
    """With the group under the name that the prediction tables give it."""
    groups = ceilings.drop(columns=["measure", "ceiling"])
    group = groups.iloc[:, 0].astype(str) if groups.shape[1] else "all"
    return ceilings.assign(group=group)[[*TARGET, "ceiling"]]


def _percent(values: pd.Series) -> str:
    return span(values / 100, ".1%")


def _gains_by_split(rows: pd.DataFrame) -> str:
    gains = rows.groupby("split")["percent_gain"].agg(_percent)
    unseen = rows[rows["split"] == "sentences"]
    return (
        f"has {gains['rows']} less error on folds of rows, and {gains['sentences']} less on unseen sentences, where "
        f"it is clearly better for {(unseen['gain_low'] > 0).sum()} of {len(unseen)} targets and clearly worse for "
        f"{(unseen['gain_high'] < 0).sum()}"
    )
