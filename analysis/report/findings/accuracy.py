"""What the prediction experiments show."""

from collections.abc import Sequence

import pandas as pd

from analysis.labels import (
    HELD_OUT,
    ONLY_GROUP,
    count_label,
    display_name,
    in_words,
    listed,
    span,
    target_labels,
)
from analysis.prediction.problem import Folds
from analysis.schema import FEATURES

TARGET = ["group", "measure"]
FOREST_MAE = "the forest's MAE (ms)"
CATBOOST_R2 = "CatBoost's R²"


def design(folds: Folds, exact: bool) -> str:
    """Which settings the regressors have, and how they are cross-validated."""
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
    """A sentence for the models without embeddings, and one for those with them."""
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


def set_ups_beside_published(
    scores: pd.DataFrame, table_6: pd.DataFrame, table_7: pd.DataFrame
) -> pd.DataFrame:
    """The forest's MAE and CatBoost's R² for each target: as `Published`, and in each set-up.

    Table 7 prints CatBoost's R² only for the targets that CatBoost predicts best.
    """

    def beside(printed: pd.DataFrame, regressor: str, score: str) -> pd.DataFrame:
        fits = scores[scores["regressor"] == regressor]
        ours = fits.pivot_table(score, TARGET, "set_up", sort=False)
        ours.insert(0, "Published", printed.set_index(TARGET)[score].astype(float))
        return ours.dropna()

    forest = table_6.query("regressor == 'rf' and embedding == 'none'")
    catboost = table_7[~table_7["with_embedding"] & table_7["model"].str.startswith("gbdt")]
    tables = {FOREST_MAE: beside(forest, "rf", "mae"), CATBOOST_R2: beside(catboost, "gbdt", "r2")}
    return pd.concat(tables, names=["score"]).rename_axis(columns=None).reset_index()


def set_ups(table: pd.DataFrame) -> list[str]:
    """For each other set-up, how its values move from those of the first set-up.

    The values are compared at the two decimals that the table shows.
    """
    values = table.set_index(["score", *TARGET]).round(2)
    published = values.pop("Published")
    first, *others = values
    gaps = values.sub(published, axis="index").abs().round(2)
    sentences = []
    for other in others:
        growth = gaps[other] - gaps[first]
        if not growth.any():
            continue
        largest = (values[other] - values[first]).abs().idxmax()
        score, group, measure = largest
        sentences.append(
            f"{other}, our value moves away from the published one in "
            f"{count_label((growth > 0).sum())} of {len(values)} rows, and towards it in "
            f"{count_label((growth < 0).sum())}. "
            f"The largest move is in {score} for {group} {in_words(measure)}, from "
            f"{values.loc[largest, first]:.2f} to {values.loc[largest, other]:.2f}. "
            f"The paper prints {published[largest]:.2f}."
        )
    return sentences


def with_percent_gain(scores: pd.DataFrame) -> pd.DataFrame:
    """Add the `gain` as a percentage of the reference's error."""
    reference_error = scores["mae"] + scores["gain"]
    return scores.assign(percent_gain=100 * scores["gain"] / reference_error)


def useful_features(ablation: pd.DataFrame) -> str:
    """Which feature's removal raises the error most, and for how many targets."""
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
    """CatBoost's gain over linear regression, on folds of rows and on unseen sentences."""
    if catboost.empty:
        return ""
    return f"Against linear regression, CatBoost's {_gains_by_split(catboost)}."


def beside_best(ceilings: pd.DataFrame, splits: pd.DataFrame) -> pd.DataFrame:
    """The ceilings, with each target's `best_r2` on unseen sentences."""
    unseen = splits[splits["split"] == "sentences"]
    best = unseen.groupby(TARGET, sort=False)["r2"].max()
    return _by_target(ceilings).join(best.rename("best_r2"), on=TARGET)


def ceiling(table: pd.DataFrame) -> str:
    """The table of `beside_best` in words."""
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
    """The features whose removal clearly raises the error, each with its number of targets."""
    helps = ablation.loc[ablation["low"] > 0, "feature"].value_counts()
    named = listed(f"{FEATURES[name]} ({count})" for name, count in helps.items())
    hurts = (ablation["high"] < 0).sum()
    below = f" It clearly lowers it in {hurts}." if hurts else ""
    return (
        f"On unseen sentences, leaving a feature out clearly raises the error in {helps.sum()} of "
        f"{len(ablation)} cases: {named}.{below} The rest cannot be told from noise."
    )


def embeddings(gains: pd.DataFrame) -> list[str]:
    """A sentence for each regressor on what it gains from embeddings."""
    return [
        f"With embeddings, {in_words(regressor)}'s {_gains_by_split(rows)}."
        for regressor, rows in gains.groupby("regressor", sort=False)
    ]


def our_model(unseen: pd.DataFrame, conditions: Sequence[str], has_layout: bool) -> list[str]:
    """What each step of our model gains over the reference."""
    gains = unseen.groupby(["split", "model"])["percent_gain"].agg(_change_in_error)
    on_sentences = gains["sentences"]
    on_passages = gains["passages"]
    ours = unseen[(unseen["model"] == "ours") & (unseen["split"] == "sentences")]
    clearly_better = count_label((ours["gain_low"] > 0).sum())
    known = [f"the {display_name(name)}" for name in conditions]

    from_text = (
        "Compared with the reference CatBoost, our model's error from the text alone is "
        f"{on_sentences['text only']} on unseen sentences, and {on_passages['text only']} on "
        "unseen passages."
    )
    if known:
        from_text += f" The reference also knows {listed(known)}, which this version does not."
    known.append("the place in the text")
    if has_layout:
        known.append("the eye movements on the neighbouring sentences")
    from_everything = (
        f"When our model also knows {listed(known)}, its error is {on_sentences['ours']} on unseen "
        f"sentences, and {on_passages['ours']} on unseen passages. On sentences it is clearly "
        f"better for {clearly_better} of {len(ours)} targets."
    )
    if has_layout:
        from_everything += (
            f" Without those eye movements, which a new text does not have, its error is "
            f"{on_sentences['text, task and place']} on unseen sentences."
        )
    from_roots = (
        "When the reference is fitted to square roots, as our model is, its own error is "
        f"{on_sentences['loss only']}."
    )
    return [from_text, from_everything, from_roots]


def beside_ceiling(unseen: pd.DataFrame, ceilings: pd.DataFrame) -> pd.DataFrame:
    """For each split and target, the R² of the three main models and the noise `ceiling`."""
    shown = unseen[unseen["model"].isin(["paper", "text only", "ours"])]
    r2 = shown.pivot_table("r2", index=["split", *TARGET], columns="model", sort=False)
    return r2.reset_index().merge(_by_target(ceilings))


def beside_published(best: pd.DataFrame, printed: pd.DataFrame) -> pd.DataFrame:
    """For each target, each model's MAE on folds of rows, and the paper's best two."""
    on_rows = best[best["split"] == "rows"]
    ours = on_rows.pivot_table("mae", index=TARGET, columns="model", sort=False)
    printed = printed.astype({"mae": float})
    published = printed.pivot_table("mae", index=TARGET, columns="with_embedding")
    published = published.rename(columns={False: "published", True: "published_with_embeddings"})
    return ours.join(published).reset_index()


def against_published(beside: pd.DataFrame) -> str:
    """The table of `beside_published` in words: how often our model has the lower error."""
    beats_reference = (beside["ours"] < beside["paper"]).sum()
    beats_published = (beside["ours"] < beside["published_with_embeddings"]).sum()
    return (
        "With random words held out, and no embeddings, our model beats the refitted reference on "
        f"{beats_reference} of {len(beside)} targets, and the published best with embeddings on "
        f"{beats_published}. Ours may use gaze on nearby text, and the published values come from "
        "other files."
    )


def _most_wins(best: pd.DataFrame) -> str:
    wins = best["regressor"].value_counts()
    leaders = [in_words(name) for name in wins.index[wins == wins.max()]]
    verb = "is" if len(leaders) == 1 else "are each"
    return f"{listed(leaders)} {verb} the best regressor for {wins.max()} of {len(best)} targets"


def _by_target(ceilings: pd.DataFrame) -> pd.DataFrame:
    """With the group under the name that the prediction tables give it."""
    group_columns = ceilings.columns.drop(["measure", "ceiling"])
    group = ceilings[group_columns[0]].astype(str) if len(group_columns) else ONLY_GROUP
    return ceilings.assign(group=group)[[*TARGET, "ceiling"]]


def _change_in_error(percent_gains: pd.Series) -> str:
    """
    >>> _change_in_error(pd.Series([2, 5])), _change_in_error(pd.Series([-1.6, 1.5]))
    ('2.0% to 5.0% lower', 'between 1.6% higher and 1.5% lower')
    """
    gains = percent_gains / 100
    if gains.min() >= 0:
        return f"{span(gains, '.1%')} lower"
    if gains.max() <= 0:
        return f"{span(-gains, '.1%')} higher"
    return f"between {-gains.min():.1%} higher and {gains.max():.1%} lower"


def _gains_by_split(rows: pd.DataFrame) -> str:
    gains = rows.groupby("split")["percent_gain"].agg(_change_in_error)
    unseen = rows[rows["split"] == "sentences"]
    better = (unseen["gain_low"] > 0).sum()
    worse = (unseen["gain_high"] < 0).sum()
    return (
        f"error is {gains['rows']} on words held out at random, and {gains['sentences']} on unseen "
        f"sentences. There it is clearly better for {better} of {len(unseen)} targets and clearly "
        f"worse for {worse}"
    )
