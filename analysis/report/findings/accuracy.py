"""Write sentences about how accurately the regressors predict reading measures.

A target is one measure in one group.
"""

from collections.abc import Sequence

import pandas as pd

from analysis.core.errors import listed
from analysis.core.schema import FEATURES, ONLY_GROUP
from analysis.prediction.problem import Folds
from analysis.report.labels import (
    HELD_OUT,
    in_words,
    span,
    target_labels,
)

TARGET = ["group", "measure"]


def design(folds: Folds, exact: bool) -> str:
    """Return sentences on the regressors' settings and on the cross-validation."""
    settings = "The regressors have the settings of Li et al. (2023)."
    if not exact:
        settings = (
            "The regressors have our fast settings. On the data of Li et al. (2023), these give "
            "nearly the same errors as the authors' settings, which the option --exact runs."
        )
    text = (
        f"{settings} Each of {folds.count} folds holds out {HELD_OUT[folds.split]}, which a model "
        "fitted to the rest must predict."
    )
    if folds.split == "rows":
        text += (
            " A word read in several conditions can then be in training and test at once, "
            "which makes the tree models look better than they are on new text."
        )
    return text


def best_models(best: pd.DataFrame, measures: Sequence[str], folds: Folds) -> list[str]:
    """Return text on the best regressors: one item without embeddings, and one with embeddings."""
    sentences = []
    for with_embedding, rows in best.groupby("with_embedding"):
        settings = rows["settings"].iloc[0]
        if with_embedding:
            embedded = "embeddings from " + listed(rows["embedding"].unique())
        else:
            embedded = "no embeddings"
        means = rows[rows["measure"].isin(measures)]
        r2 = span(means["r2"], ".2f")
        best_predicted = listed(target_labels(means.nlargest(1, "r2"), means))
        sentences.append(
            f"With {HELD_OUT[folds.split]} held out, the {settings} settings and {embedded}, "
            f"{_most_wins(rows)}. R² for word means is {r2}, and highest for {best_predicted}."
        )
    return sentences


def with_percent_gain(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the scores with `percent_gain`, the gain as a percentage of the reference's error."""
    reference_error = scores["mae"] + scores["gain"]
    return scores.assign(percent_gain=100 * scores["gain"] / reference_error)


def useful_features(ablation: pd.DataFrame) -> str:
    """Return a sentence on which feature's removal raises the error most, counted over targets."""
    largest_increases = ablation.loc[ablation.groupby(TARGET)["increase"].idxmax()]
    wins = largest_increases.loc[largest_increases["increase"] > 0, "feature"].value_counts()
    if wins.empty:
        return "No feature lowers the error."
    targets = len(largest_increases)
    leaders = listed(
        f"{FEATURES[name]} for {count} of {targets} targets" for name, count in wins.items()
    )
    return f"The most useful linguistic feature is {leaders}."


def leak(catboost: pd.DataFrame) -> str:
    """Return sentences that compare CatBoost with linear regression under both kinds of split.

    One split holds out random words, and the other holds out whole sentences.
    """
    if catboost.empty:
        return ""
    return f"Against linear regression, CatBoost's {_gains_by_split(catboost)}."


def beside_best(ceilings: pd.DataFrame, splits: pd.DataFrame) -> pd.DataFrame:
    """Return the noise ceilings with `best_r2`, each target's best R² on unseen sentences."""
    unseen = splits[splits["split"] == "sentences"]
    best = unseen.groupby(TARGET, sort=False)["r2"].max()
    return by_target(ceilings).join(best.rename("best_r2"), on=TARGET)


def ceiling(table: pd.DataFrame) -> str:
    """Return sentences that compare the best R² with the noise ceiling, from `beside_best`."""
    best = span(table["best_r2"], ".2f")
    ceilings = span(table["ceiling"], ".2f")
    text = (
        f"On unseen sentences the best R² for each target is {best}, "
        f"against a noise ceiling of {ceilings}."
    )
    above = (table["best_r2"] > table["ceiling"]).sum()
    if above:
        text += f" That ceiling is rough, and is exceeded for {above} of {len(table)} targets."
    return text


def features_beyond_noise(ablation: pd.DataFrame) -> str:
    """Return sentences on the features whose removal clearly raises the error.

    Each feature is listed with the number of targets for which its interval lies above zero.
    """
    helps = ablation.loc[ablation["low"] > 0, "feature"].value_counts()
    named = listed(f"{FEATURES[name]} ({count})" for name, count in helps.items())
    hurts = (ablation["high"] < 0).sum()
    below = f" It clearly lowers it in {hurts}." if hurts else ""
    return (
        f"On unseen sentences, leaving a feature out clearly raises the error in {helps.sum()} of "
        f"{len(ablation)} cases: {named}.{below} The rest cannot be told from noise."
    )


def embeddings(gains: pd.DataFrame) -> list[str]:
    """Return, for each regressor, sentences on how embeddings change its error."""
    return [
        f"With embeddings, {in_words(regressor)}'s {_gains_by_split(rows)}."
        for regressor, rows in gains.groupby("regressor", sort=False)
    ]


def _most_wins(best: pd.DataFrame) -> str:
    wins = best["regressor"].value_counts()
    leaders = [in_words(name) for name in wins.index[wins == wins.max()]]
    verb = "is" if len(leaders) == 1 else "are each"
    return f"{listed(leaders)} {verb} the best regressor for {wins.max()} of {len(best)} targets"


def by_target(ceilings: pd.DataFrame) -> pd.DataFrame:
    """Return the noise ceilings with the columns `group` and `measure`, as in prediction tables."""
    group_columns = ceilings.columns.drop(["measure", "ceiling"])
    group = ceilings[group_columns[0]].astype(str) if len(group_columns) else ONLY_GROUP
    return ceilings.assign(group=group)[[*TARGET, "ceiling"]]


def _gains_by_split(rows: pd.DataFrame) -> str:
    gains = rows.groupby("split")["percent_gain"].agg(change_in_error)
    unseen = rows[rows["split"] == "sentences"]
    better = (unseen["gain_low"] > 0).sum()
    worse = (unseen["gain_high"] < 0).sum()
    return (
        f"error is {gains['rows']} on words held out at random, and {gains['sentences']} on unseen "
        f"sentences. There it is clearly better for {better} of {len(unseen)} targets and clearly "
        f"worse for {worse}"
    )


def change_in_error(percent_gains: pd.Series) -> str:
    """Return a phrase for the range of percentage gains. A positive gain is a lower error.

    >>> change_in_error(pd.Series([2, 5])), change_in_error(pd.Series([-1.6, 1.5]))
    ('2.0% to 5.0% lower', 'between 1.6% higher and 1.5% lower')
    """
    gains = percent_gains / 100
    if gains.min() >= 0:
        return f"{span(gains, '.1%')} lower"
    if gains.max() <= 0:
        return f"{span(-gains, '.1%')} higher"
    return f"between {-gains.min():.1%} higher and {gains.max():.1%} lower"
