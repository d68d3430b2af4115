"""One prediction problem: features, targets, and the ways to split its rows into folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, KFold

from analysis.errors import GazeError

Split = Literal["rows", "sentences", "passages"]


@dataclass(frozen=True)
class Problem:
    """Aligned rows of `features`, `targets` and `sentences`. `labels` name the problem in result tables."""

    features: pd.DataFrame
    targets: pd.DataFrame
    sentences: pd.Series
    labels: dict[str, str] = field(default_factory=dict)
    embeddings: np.ndarray | None = None


@dataclass(frozen=True)
class Folds:
    """Shuffled folds of whole sentences; of rows, which leaks when a word has several; or contiguous passages."""

    split: Split = "sentences"
    count: int = 5
    seed: int = 42

    def assign(self, sentences: pd.Series) -> np.ndarray:
        """The fold in which each row is held out."""
        units = np.arange(len(sentences)) if self.split == "rows" else pd.factorize(sentences)[0]
        if units.max() + 1 < self.count:
            raise GazeError(
                f"{self.count} folds need as many {self.split}; the data has {units.max() + 1}."
            )
        if self.split == "passages":
            return units * self.count // (units.max() + 1)
        splitter = GroupKFold if self.split == "sentences" else KFold
        splits = splitter(self.count, shuffle=True, random_state=self.seed)
        folds = np.empty(len(units), dtype=int)
        for fold, (_, held_out) in enumerate(
            splits.split(units, groups=units if splitter is GroupKFold else None)
        ):
            folds[held_out] = fold
        return folds


def feature_sets(problems: Sequence[Problem]) -> pd.DataFrame:
    """Returns the problems' labels, the kinds of `features`, and the numbers of `rows` and `linguistic_features`."""
    return pd.DataFrame(
        problem.labels
        | {"features": "linguistic" + " + embedding" * (problem.embeddings is not None)}
        | {"rows": len(problem.features), "linguistic_features": problem.features.shape[1]}
        for problem in problems
    )


@dataclass(frozen=True)
class Contest:
    """A problem with more features of the same rows: those of the `text`, those of the experiment's `setting`,
    and the `places` from which the layout is inferred. A row with no targets only holds its place in the text.
    """

    problem: Problem
    text: pd.DataFrame
    setting: pd.DataFrame
    places: pd.DataFrame | None

    def fold_of_row(self, folds: Folds) -> np.ndarray:
        known = self.problem.targets.notna().any(axis="columns").to_numpy()
        fold = np.full(len(known), -1)
        fold[known] = folds.assign(self.problem.sentences[known])
        return fold
