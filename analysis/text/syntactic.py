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
        root, depth = _climb(word, heads)
        head_distance = abs(word - head) if head else 0
        rows.append((depth, head_distance, abs(word - root)))
    return pd.DataFrame(rows, columns=["depth", "head_distance", "root_distance"])


def add_tree_distances(words: pd.DataFrame, sentence: Sequence[str]) -> pd.DataFrame:
    """Add the distances from the column `head`. `sentence` identifies one copy of a sentence."""
    distances = []
    for _, heads in words.groupby(list(sentence), observed=True)["head"]:
        # A missing head becomes one that no tree can have.
        numbers = heads.fillna(-1).astype(int).tolist()
        distances.append(tree_distances(numbers).set_axis(heads.index))
    return words.join(pd.concat(distances))


def _climb(word: int, heads: Sequence[int]) -> tuple[int, int]:
    """The root above the word, and the number of steps up to it."""
    steps = 0
    while heads[word - 1] != 0:
        word = heads[word - 1]
        steps += 1
        if not 0 < word <= len(heads) or steps > len(heads):
            raise GazeError(f"The heads {list(heads)} do not form a tree.")
    return word, steps
