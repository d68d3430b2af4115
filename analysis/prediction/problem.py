"""Define a prediction problem, prepare its features, and split its rows into folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, KFold

from analysis.core.errors import GazeError
from analysis.core.schema import FEATURES

Split = Literal["rows", "sentences", "passages"]

PUNCTUATION = ["punctuation_before", "punctuation_after"]


@dataclass(frozen=True)
class Problem:
    """The data for one prediction problem.

    `features`, `targets`, `sentences` and the optional `embeddings` have the same rows in the same
    order. `labels` identifies the problem in tables of results. `conditions` names the features
    that describe the experiment, such as the task, rather than the word.
    """

    features: pd.DataFrame
    targets: pd.DataFrame
    sentences: pd.Series
    labels: dict[str, str] = field(default_factory=dict)
    embeddings: np.ndarray | None = None
    conditions: Sequence[str] = ()

    def without_conditions(self) -> "Problem":
        """Return the same problem without the features that describe the experiment."""
        return replace(self, features=self.features.drop(columns=self.conditions), conditions=())


@dataclass(frozen=True)
class Folds:
    """How rows are divided into `count` folds for cross-validation.

    With the split "sentences", whole sentences are assigned to folds at random. With "rows", single
    rows are assigned at random. With "passages", each fold is a run of consecutive sentences.

    If a word has several rows, the split "rows" leaks information, because the same word can be in
    both the training rows and the held-out rows.
    """

    split: Split = "sentences"
    count: int = 5
    seed: int = 42

    def assign(self, sentences: pd.Series) -> np.ndarray:
        """Return the fold in which each row is held out, given the sentence of each row."""
        units = np.arange(len(sentences)) if self.split == "rows" else pd.factorize(sentences)[0]
        unit_count = units.max() + 1
        if unit_count < self.count:
            raise GazeError(
                f"{self.count} folds need as many {self.split}; the data has {unit_count}. "
                "Use fewer folds."
            )
        if self.split == "passages":
            return units * self.count // unit_count

        if self.split == "sentences":
            splitter = GroupKFold(self.count, shuffle=True, random_state=self.seed)
            splits = splitter.split(units, groups=units)
        else:
            splits = KFold(self.count, shuffle=True, random_state=self.seed).split(units)
        fold_of_row = np.empty(len(units), dtype=int)
        for fold, (_, held_out) in enumerate(splits):
            fold_of_row[held_out] = fold
        return fold_of_row


def feature_sets(problems: Sequence[Problem]) -> pd.DataFrame:
    """Return a table that describes the features of each problem, with one row per problem.

    The columns are the problem's labels, `features` (whether embeddings are included), the number
    of `rows`, the number of `linguistic_features`, and the `conditions` that are used as features.
    """
    rows = []
    for problem in problems:
        kinds = "linguistic" if problem.embeddings is None else "linguistic + embedding"
        description = {
            "features": kinds,
            "rows": len(problem.features),
            "linguistic_features": len(problem.features.columns) - len(problem.conditions),
            "conditions": ", ".join(problem.conditions),
        }
        rows.append(problem.labels | description)
    return pd.DataFrame(rows)


def predictor_table(words: pd.DataFrame, surprisal: str = "surprisal") -> pd.DataFrame:
    """Return the standard linguistic features that are present in `words`, ready for fitting.

    The argument `surprisal` names the column to use as surprisal. Frequency is transformed to log(1
    + frequency). The previous word's frequency is transformed to log(2 + frequency), so that 0 can
    mean "no previous word". A missing previous length also becomes 0. Any other missing number is
    replaced by the median of its column.
    """
    table = words.assign(surprisal=words.get(surprisal)).filter([*FEATURES, *PUNCTUATION])
    table = table.dropna(axis="columns", how="all")
    if "frequency" in table:
        table["frequency"] = np.log1p(table["frequency"])
    elif "log_frequency" in words:
        table["frequency"] = words["log_frequency"]
    if "previous_frequency" in table:
        table["previous_frequency"] = np.log(2 + table["previous_frequency"])
    table = table.fillna({"previous_frequency": 0, "previous_length": 0})
    return table.fillna(table.median(numeric_only=True))


def condition_table(conditions: pd.DataFrame) -> pd.DataFrame:
    """Return the conditions as features, leaving out any condition that has only one level.

    A condition with two levels becomes True or False. A condition with more levels becomes text.
    """
    columns = {}
    for name, levels in conditions.astype(str).items():
        if levels.nunique() == 2:
            columns[name] = levels == levels.max()
        elif levels.nunique() > 2:
            columns[name] = levels
    return pd.DataFrame(columns, index=conditions.index)
