"""Find the corpora and papers that a study file can name.

Other packages provide them, as entry points in the groups `gaze_analysis.corpora` and
`gaze_analysis.papers`. This project's pyproject.toml has examples.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Any, Protocol

import pandas as pd


@dataclass(frozen=True)
class Corpus:
    """A public or simulated data set that a study can name as `data.corpus`.

    Attributes
    ----------
    load : callable
        Returns a table with a row per reader and word. A table without the column `participant` is
        taken as word means.
    folder : str
        The folder in data/sources.csv that holds the files of a public corpus.
    simulated : bool
        If true, `load` takes a seed and a number of readers. Otherwise it takes no arguments.
    has_measures : bool
        False if the corpus has only the words of its texts, and no reading measures.
    """

    load: Callable[..., pd.DataFrame]
    folder: str = ""
    simulated: bool = False
    has_measures: bool = True


class PublishedValues(Protocol):
    """The values printed in a paper, which a report shows beside the reproduced values."""

    def item(self, output: str) -> Any:
        """Return the paper's table or figure that the named output reproduces, or None.

        The result has the attributes `item` (its label in the paper), `remark` and `keys` (the
        columns that identify its printed values, if it has any).
        """

    def printed(self, item: Any) -> pd.DataFrame:
        """Return the values that the paper prints in this table or figure."""

    def compare(self, item: Any, rebuilt: pd.DataFrame) -> pd.DataFrame:
        """Compare the printed values with the reproduced values in `rebuilt`.

        The result has a row per printed value, with the item's keys and the columns `column`,
        `published`, `rebuilt` and `verdict`.
        """


def corpus_names() -> list[str]:
    """Return the names that a study can give as `data.corpus`."""
    return sorted(_plugins("corpora").names)


def find_corpus(name: str) -> Corpus:
    """Return the corpus with this name."""
    return _plugins("corpora")[name].load()


def paper_names() -> list[str]:
    """Return the names that a study can give as `published`."""
    return sorted(_plugins("papers").names)


def find_paper(name: str) -> PublishedValues:
    """Return the published values of the paper with this name."""
    load_paper = _plugins("papers")[name].load()
    return load_paper()


def plugin_packages() -> list[str]:
    """Return the names of the packages that provide a corpus or a paper."""
    plugins = [*_plugins("corpora"), *_plugins("papers")]
    return sorted({plugin.module.partition(".")[0] for plugin in plugins})


@cache
def _plugins(kind: str) -> EntryPoints:
    return entry_points(group=f"gaze_analysis.{kind}")
