"""The corpora and papers that a study file can name. Other packages provide them.

A package lists its corpora and papers as entry points. See pyproject.toml for ours.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Any, Protocol

import pandas as pd


@dataclass(frozen=True)
class Corpus:
    """Public or simulated data.

    `load` returns a row for each reader and word, or word means if the table has no `participant`.
    It takes no arguments, unless the corpus is `simulated` from a `seed` and a number of `readers`.
    The files of a public corpus are those under `folder` in data/sources.csv. A corpus that has
    only the words of its texts sets `has_measures` to false.
    """

    load: Callable[..., pd.DataFrame]
    folder: str = ""
    simulated: bool = False
    has_measures: bool = True


class PublishedValues(Protocol):
    """The values that a paper prints, which a report shows beside ours."""

    def item(self, output: str) -> Any:
        """The paper's table or figure that our output of this name rebuilds, or None.

        The result has the label `item`, a `remark`, and the `keys` of any printed values.
        """

    def printed(self, item: Any) -> pd.DataFrame:
        """The item's printed values."""

    def compare(self, item: Any, rebuilt: pd.DataFrame) -> pd.DataFrame:
        """A row for each printed value: the keys, `column`, `published`, `rebuilt`, `verdict`."""


def corpus_names() -> list[str]:
    """The values that `data.corpus` can have."""
    return sorted(_plugins("corpora").names)


def find_corpus(name: str) -> Corpus:
    """The corpus of that name."""
    return _plugins("corpora")[name].load()


def paper_names() -> list[str]:
    """The values that `published` can have."""
    return sorted(_plugins("papers").names)


def find_paper(name: str) -> PublishedValues:
    """The paper of that name."""
    load_paper = _plugins("papers")[name].load()
    return load_paper()


def plugin_packages() -> list[str]:
    """The packages that provide a corpus or a paper."""
    plugins = [*_plugins("corpora"), *_plugins("papers")]
    return sorted({plugin.module.partition(".")[0] for plugin in plugins})


@cache
def _plugins(kind: str) -> EntryPoints:
    return entry_points(group=f"gaze_analysis.{kind}")
