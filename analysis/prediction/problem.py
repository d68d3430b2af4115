"""One prediction problem: features, targets, and the ways to split its rows into folds."""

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
    """Aligned rows of `features`, `targets`, `sentences` and perhaps `embeddings`.

    `labels` name the problem in tables of results. `conditions` names the features that describe
    the experiment, such as its task, and not the word.
    """

    features: pd.DataFrame
    targets: pd.DataFrame
    sentences: pd.Series
    labels: dict[str, str] = field(default_factory=dict)
    embeddings: np.ndarray | None = None
    conditions: Sequence[str] = ()

    def without_conditions(self) -> "Problem":
        """The same problem with only the features of the word."""
        return replace(self, features=self.features.drop(columns=self.conditions), conditions=())


@dataclass(frozen=True)
class Folds:
    """How rows are held out: as shuffled `sentences`, shuffled `rows`, or contiguous `passages`.

    Folds of rows leak when a word has several rows.
    """

    split: Split = "sentences"
    count: int = 5
    seed: int = 42

    def assign(self, sentences: pd.Series) -> np.ndarray:
        """The fold in which each row is held out, given the row's sentence."""
        units = np.arange(len(sentences)) if self.split == "rows" else pd.factorize(sentences)[0]
        unit_count = units.max() + 1
        if unit_count < self.count:
            raise GazeError(
                f"{self.count} folds need as many {self.split}; the data has {unit_count}."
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
    """A row for each problem.

    Returns its labels, its kinds of `features`, its numbers of `rows` and
    `linguistic_features`, and the `conditions` that are features too.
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
    """Those of the features that the table has, with the named column as `surprisal`.

    Frequency becomes log(1 + f). The previous word's becomes log(2 + f), which leaves 0 for "no
    previous word". Any other empty value becomes its column's median.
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
    """Each condition that varies: as 0 or 1 if it has two levels, and otherwise as text."""
    columns = {}
    for name, levels in conditions.astype(str).items():
        if levels.nunique() == 2:
            columns[name] = levels == levels.max()
        elif levels.nunique() > 2:
            columns[name] = levels
    return pd.DataFrame(columns, index=conditions.index)
