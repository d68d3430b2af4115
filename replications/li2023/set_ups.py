"""Give the evidence for the two steps of the prediction experiment that we had to infer.

A *set-up* is one version of the prediction problems, with or without one of those steps.
"""

from collections.abc import Mapping, Sequence

import pandas as pd

from analysis.cache import stored
from analysis.prediction.cross_validation import (
    Job,
    score_jobs,
)
from analysis.prediction.problem import Folds, Problem
from analysis.report.findings.accuracy import TARGET
from analysis.report.labels import count_label, in_words

FOREST_MAE = "the forest's MAE (ms)"
CATBOOST_R2 = "CatBoost's R²"


@stored
def compare_set_ups(
    set_ups: Mapping[str, Sequence[Problem]], measures: Sequence[str], folds: Folds, exact: bool
) -> pd.DataFrame:
    """Score the random forest and CatBoost, without interactions, in each set-up.

    The forest predicts the `measures`, and CatBoost predicts every target.

    Returns the name of the `set_up`, and the columns of `score_regressors`.
    """
    tables = []
    for name, problems in set_ups.items():
        jobs = []
        for problem in problems:
            jobs += [Job(problem, one, "rf", folds, exact=exact) for one in measures]
            jobs += [Job(problem, one, "gbdt", folds, exact=exact) for one in problem.targets]
        tables.append(score_jobs(jobs).assign(set_up=name))
    return pd.concat(tables, ignore_index=True)


def set_ups_beside_published(
    scores: pd.DataFrame, table_6: pd.DataFrame, table_7: pd.DataFrame
) -> pd.DataFrame:
    """Return the forest's MAE and CatBoost's R² for each target, as published and by set-up.

    The paper's values are in the column `Published`. Table 7 prints CatBoost's R² only for the
    targets that CatBoost predicts best, so the other targets have no row for R².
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


def describe_set_ups(table: pd.DataFrame) -> list[str]:
    """Describe how the values of each later set-up differ from those of the first set-up.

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
