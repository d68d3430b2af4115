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
    """Aligned rows of `features`, `targets`, `sentences` and perhaps `embeddings`.

    `labels` name the problem in tables of results.
    """

    features: pd.DataFrame
    targets: pd.DataFrame
    sentences: pd.Series
    labels: dict[str, str] = field(default_factory=dict)
    embeddings: np.ndarray | None = None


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

    Returns its labels, its kinds of `features`, and its numbers of `rows` and
    `linguistic_features`.
    """
    rows = []
    for problem in problems:
        kinds = "linguistic" if problem.embeddings is None else "linguistic + embedding"
        row_count, feature_count = problem.features.shape
        description = {"features": kinds, "rows": row_count, "linguistic_features": feature_count}
        rows.append(problem.labels | description)
    return pd.DataFrame(rows)


@dataclass(frozen=True)
class Contest:
    """A problem, with the further features of the same rows that our predictor uses.

    They are those of the `text`, those of the experiment's `setting`, and the `places` from which
    the layout is inferred. A row with no targets only holds its place in the text.
    """

    problem: Problem
    text: pd.DataFrame
    setting: pd.DataFrame
    places: pd.DataFrame | None

    def fold_of_row(self, folds: Folds) -> np.ndarray:
        """The fold in which each row is held out, or -1 for a row with no targets."""
        has_target = self.problem.targets.notna().any(axis="columns").to_numpy()
        fold = np.full(len(has_target), -1)
        fold[has_target] = folds.assign(self.problem.sentences[has_target])
        return fold
