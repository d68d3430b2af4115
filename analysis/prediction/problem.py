"""One prediction problem: features, targets, and the ways to split its rows into folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, KFold

from analysis.errors import GazeError

Split = Literal["rows", "sentences", "passages"]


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


@dataclass(frozen=True)
class Contest:
    """A problem, with the further features that our predictor uses.

    They are those of the `text`, those of the experiment's `setting`, and the `places` from which
    the layout is inferred. These tables may have more rows than the problem: a word that is not
    predicted still holds its place in the text.
    """

    problem: Problem
    text: pd.DataFrame
    setting: pd.DataFrame
    places: pd.DataFrame | None

    @property
    def targets(self) -> pd.DataFrame:
        """The problem's targets, with a row for every word of the text."""
        return self.problem.targets.reindex(self.text.index)

    def fold_of_row(self, folds: Folds) -> pd.Series:
        """The fold in which each word of the text is held out, or -1 for a word with no targets."""
        has_target = self.problem.targets.notna().any(axis="columns")
        sentences = self.problem.sentences[has_target]
        fold = pd.Series(folds.assign(sentences), sentences.index)
        return fold.reindex(self.text.index, fill_value=-1)
