"""Distances in a dependency tree."""

from collections.abc import Sequence

import pandas as pd

from analysis.errors import GazeError


def tree_distances(heads: Sequence[int]) -> pd.DataFrame:
    """`depth` below the root, and `head_distance` and `root_distance` in words, for one sentence.

    `heads` gives each word's head, counted from 1, and 0 for a root.

    >>> tree_distances([2, 0, 4, 2]).to_dict("list")
    {'depth': [1, 0, 2, 1], 'head_distance': [1, 0, 1, 2], 'root_distance': [1, 0, 1, 2]}
    """
    rows = []
    for word, head in enumerate(heads, start=1):
        ancestor, depth = word, 0
        while parent := heads[ancestor - 1]:
            ancestor, depth = parent, depth + 1
            if not 0 < parent <= len(heads) or depth > len(heads):
                raise GazeError(f"The heads {list(heads)} do not form a tree.")
        rows.append((depth, abs(word - head) if head else 0, abs(word - ancestor)))
    return pd.DataFrame(rows, columns=["depth", "head_distance", "root_distance"])


def add_tree_distances(words: pd.DataFrame, sentence: Sequence[str]) -> pd.DataFrame:
    """Add the distances from the column `head`. The `sentence` columns identify one copy of a sentence."""
    trees = words.groupby(list(sentence), observed=True)["head"]
    return words.join(
        pd.concat(
            tree_distances(heads.fillna(-1).astype(int).tolist()).set_axis(heads.index)
            for _, heads in trees
        )
    )
