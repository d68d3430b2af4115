"""Each reading measure as one function. docs/measures.md has the same definitions for readers.

A measure `from_fixations` takes the hits: a row for each word that a fixation lies on, in order of
time. `word` numbers the words of all trials in reading order. `nth` counts the fixations on that
word, and `run` its unbroken series of them. A fixation on two words counts for the durations of
both, but the order of reading follows the one that is `listed_first`.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis.errors import GazeError
from analysis.labels import listed
from analysis.schema import COUNTS, DECLARED, DURATIONS, MEASURES

Definition = Callable[[pd.DataFrame], pd.Series]

FROM_FIXATIONS: list[Definition] = []
FROM_MEASURES: dict[Definition, tuple[str, ...]] = {}


def from_fixations(definition: Definition) -> Definition:
    """Register a function of the hits that gives a value for each `word`."""
    FROM_FIXATIONS.append(definition)
    return definition


def from_measures(*needed: str) -> Callable[[Definition], Definition]:
    """Register a function of the readings table, for tables that have the needed measures."""

    def register(definition: Definition) -> Definition:
        FROM_MEASURES[definition] = needed
        return definition

    return register


@from_fixations
def ffd(hits: pd.DataFrame) -> pd.Series:
    """The first fixation on the word, even if a regression reached it."""
    return _total(hits[hits["nth"] == 1])


@from_fixations
def sfd(hits: pd.DataFrame) -> pd.Series:
    """The second fixation on the word, in whichever run."""
    return _total(hits[hits["nth"] == 2])


@from_fixations
def last_fixation(hits: pd.DataFrame) -> pd.Series:
    """The last fixation on the word."""
    return hits.groupby("word")["duration"].last()


@from_fixations
def tfd(hits: pd.DataFrame) -> pd.Series:
    """All fixations on the word."""
    return _total(hits)


@from_fixations
def fixation_count(hits: pd.DataFrame) -> pd.Series:
    """The number of fixations on the word."""
    return hits.groupby("word").size()


@from_fixations
def first_run(hits: pd.DataFrame) -> pd.Series:
    """The first unbroken series of fixations on the word, even if not in first pass."""
    return _total(hits[hits["run"] == 1])


@from_fixations
def second_run(hits: pd.DataFrame) -> pd.Series:
    """The second unbroken series of fixations on the word."""
    return _total(hits[hits["run"] == 2])


@from_fixations
def regression_path(hits: pd.DataFrame) -> pd.Series:
    """From the word's first fixation until a later word is entered."""
    path = hits[hits["listed_first"]]
    elapsed = np.append(0, path["duration"].cumsum())
    words, entered = np.unique(path["word"], return_index=True)
    passed = _next_on_later_word(path["word"].to_numpy())[entered]
    return pd.Series(elapsed[passed] - elapsed[entered], words).round(4)


@from_fixations
def skipped(hits: pd.DataFrame) -> pd.Series:
    """A later word was fixated first."""
    visits = _visits(hits)
    return (visits.cummax() > visits).groupby(visits).first()


@from_fixations
def regression_in(hits: pd.DataFrame) -> pd.Series:
    """The word was at some time entered straight from a later one."""
    moves = _moves(hits)
    return (moves["origin"] > moves["word"]).groupby(moves["word"]).any()


@from_fixations
def regression_out(hits: pd.DataFrame) -> pd.Series:
    """The word was left straight for an earlier one, before any later word was fixated."""
    moves = _moves(hits)
    is_furthest = moves["word"] == moves["word"].cummax()
    return (is_furthest & (moves["goal"] < moves["word"])).groupby(moves["word"]).any()


@from_measures("first_run")
def gaze(readings: pd.DataFrame) -> pd.Series:
    """The first run, in first pass."""
    return readings["first_run"]


@from_measures("regression_path")
def go_past(readings: pd.DataFrame) -> pd.Series:
    """The regression path, in first pass."""
    return readings["regression_path"]


@from_measures("ffd", "gaze")
def single_fixation(readings: pd.DataFrame) -> pd.Series:
    """Gaze duration, if it is one fixation."""
    return readings["ffd"].where(readings["ffd"] == readings["gaze"])


@from_measures("tfd", "gaze")
def rereading(readings: pd.DataFrame) -> pd.Series:
    """All time on the word after first pass."""
    return readings["tfd"] - readings["gaze"].fillna(0)


def measures_from_hits(hits: pd.DataFrame, words: int) -> pd.DataFrame:
    """Every measure of the words numbered 0 to `words` - 1.

    Besides `word`, `duration` and `listed_first`, the hits need `fixation`: a running number, in
    which fixations outside every area leave gaps. Some may be marked as `removed` by cleaning.
    """
    if "removed" in hits and hits["removed"].any():
        return _without_removed(hits, words)
    hits = hits[["word", "fixation", "duration", "listed_first"]]
    on_word = hits.groupby("word")
    opens_run = on_word["fixation"].diff() != 1
    hits = hits.assign(nth=on_word.cumcount() + 1, run=opens_run.groupby(hits["word"]).cumsum())

    table = pd.DataFrame(index=range(words))
    for definition in FROM_FIXATIONS:
        table[definition.__name__] = definition(hits).astype(float)
    never_fixated = dict.fromkeys(COUNTS, 0) | {"skipped": 1}
    return add_first_pass(table.fillna(never_fixated))


def add_first_pass(readings: pd.DataFrame) -> pd.DataFrame:
    """Add the measures that follow from others, and empty those that a skipped word cannot have."""
    table = _without_skipped(readings)
    for definition, needed in FROM_MEASURES.items():
        if definition.__name__ not in table and set(needed) <= set(table):
            table = _without_skipped(table.assign(**{definition.__name__: definition(table)}))
    return table


def require_measures(readings: pd.DataFrame, names: list[str]) -> None:
    """Refuse a measure that the readings lack, and name the columns that would give it."""
    for name in names:
        if name not in readings:
            exported = listed(dict.fromkeys(_columns_lacking(readings, name)))
            raise GazeError(
                f"The data does not give {name}: it lacks {exported}. Export that too, or name "
                f"your own column for {name} under data.columns."
            )


def is_fixated(readings: pd.DataFrame) -> pd.Series:
    """Whether any measure shows a fixation on the word."""
    fixated = (readings.filter([*DURATIONS, *COUNTS]) > 0).any(axis="columns")
    if "skipped" in readings:
        return fixated | (readings["skipped"] == 0)
    return fixated


def _without_removed(hits: pd.DataFrame, words: int) -> pd.DataFrame:
    """A word that lost its whole first pass was not skipped, though it has no first-pass times."""
    removed_so_far = (hits["removed"] & hits["listed_first"]).cumsum()
    left = hits.assign(fixation=hits["fixation"] - removed_so_far)[~hits["removed"]]
    table = measures_from_hits(left, words)
    is_lost = table["skipped"].eq(1) & ~skipped(hits).reindex(table.index, fill_value=True)
    table.loc[is_lost, "skipped"] = 0
    table.loc[is_lost, ["ffd", "first_run", "regression_path"]] = np.nan
    table.loc[is_lost & table["tfd"].isna(), COUNTS] = np.nan
    return table


def _columns_lacking(readings: pd.DataFrame, name: str) -> list[str]:
    """Data Viewer's columns that the measure follows from, and that the readings lack."""
    sources = {definition.__name__: needed for definition, needed in FROM_MEASURES.items()}
    if name not in sources:
        return [] if name in readings else list(MEASURES[name].other_names[:1])
    lacking = [column for source in sources[name] for column in _columns_lacking(readings, source)]
    # With all else at hand, only first pass can be unknown.
    return lacking or list(MEASURES["skipped"].other_names)


def _without_skipped(readings: pd.DataFrame) -> pd.DataFrame:
    first_pass = readings.filter([measure.name for measure in DECLARED if measure.of_first_pass])
    return readings.assign(**first_pass.mask(readings["skipped"] == 1, axis="index"))


def _total(hits: pd.DataFrame) -> pd.Series:
    return hits.groupby("word")["duration"].sum()


def _visits(hits: pd.DataFrame) -> pd.Series:
    """The words in the order of reading, with each series of fixations on one word as one."""
    words = hits.loc[hits["listed_first"], "word"]
    return words[words != words.shift()]


def _moves(hits: pd.DataFrame) -> pd.DataFrame:
    """Each fixation's `word`, and the words just before and after it: its `origin` and `goal`."""
    path = hits[hits["listed_first"]]
    follows_last = path["fixation"].diff() == 1
    return path[["word"]].assign(
        origin=path["word"].shift().where(follows_last),
        goal=path["word"].where(follows_last).shift(-1),
    )


def _next_on_later_word(word: np.ndarray) -> np.ndarray:
    """For each fixation, the index of the next on a later word, or in a later trial."""
    padded = np.append(word, np.iinfo(word.dtype).max)
    candidate = np.arange(1, len(word) + 1)
    searching = np.flatnonzero(padded[candidate] <= word)
    while len(searching):
        # What the candidate has itself passed over is no later either.
        candidate[searching] = candidate[candidate[searching]]
        searching = searching[padded[candidate[searching]] <= word[searching]]
    return candidate
