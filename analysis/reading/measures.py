"""Each reading measure as one function. docs/measures.md has the same definitions for users.

A function that is marked `from_fixations` gets the *hits* of all trials, and returns a Series with
a value for each fixated `word`. A hit is one fixation on one word. The hits are in time order, and
have these columns:

word : a number for each word of each trial, which rises in reading order.
duration : the fixation's duration in ms.
fixation : a running number. Fixations that lie on no word leave gaps in it.
nth, run : the number of this fixation on its word, and of its unbroken series of fixations there.
listed_first : false for the second word of a fixation that lies on two. That fixation counts for
    the durations of both words, but the order of reading follows the first.

A function also gets the OPTIONAL columns that it names, as in `@from_fixations("x", "left")`. It is
computed only if the data has those columns.
"""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError, did_you_mean, listed
from analysis.core.schema import COUNTS, DECLARED, MEASURES, READING_KEY
from analysis.reading.columns import BOUNDS

Definition = Callable[[pd.DataFrame], pd.Series]

BASIC = ["word", "duration", "fixation", "nth", "run", "listed_first"]
OPTIONAL = ["x", "y", "start", "pupil", *BOUNDS]

# Each definition, and the columns that it needs.
FROM_FIXATIONS: dict[Definition, tuple[str, ...]] = {}
FROM_MEASURES: dict[Definition, tuple[str, ...]] = {}


def from_fixations(*needed: str) -> Callable[[Definition], Definition]:
    """Register a function of the hits, for data that has the needed OPTIONAL columns."""
    return partial(_register, FROM_FIXATIONS, needed)


def from_measures(*needed: str) -> Callable[[Definition], Definition]:
    """Register a function of the table of measures, for tables that have the needed measures."""
    return partial(_register, FROM_MEASURES, needed)


def _register(
    registry: dict[Definition, tuple[str, ...]], needed: tuple[str, ...], definition: Definition
) -> Definition:
    name = definition.__name__
    if name not in MEASURES:
        raise GazeError(f"The measure {name} has a function. Add it to DECLARED in core/schema.py.")
    for column in set(needed) - {*OPTIONAL, *MEASURES}:
        advice = did_you_mean(column, [*OPTIONAL, *MEASURES])
        raise GazeError(f"The measure {name} needs the unknown column {column!r}. {advice}")
    registry[definition] = needed
    return definition


@from_fixations()
def ffd(hits: pd.DataFrame) -> pd.Series:
    """The first fixation on the word, even if a regression reached it."""
    return _total(hits, hits["nth"] == 1)


@from_fixations()
def sfd(hits: pd.DataFrame) -> pd.Series:
    """The second fixation on the word, in whichever run."""
    return _total(hits, hits["nth"] == 2)


@from_fixations()
def last_fixation(hits: pd.DataFrame) -> pd.Series:
    """The last fixation on the word."""
    return hits.groupby("word")["duration"].last()


@from_fixations()
def tfd(hits: pd.DataFrame) -> pd.Series:
    """The sum of all fixations on the word."""
    return hits.groupby("word")["duration"].sum()


@from_fixations()
def fixation_count(hits: pd.DataFrame) -> pd.Series:
    """The number of fixations on the word."""
    return hits.groupby("word").size()


@from_fixations()
def first_run(hits: pd.DataFrame) -> pd.Series:
    """The first unbroken series of fixations on the word, even if not in first pass."""
    return _total(hits, hits["run"] == 1)


@from_fixations()
def second_run(hits: pd.DataFrame) -> pd.Series:
    """The second unbroken series of fixations on the word."""
    return _total(hits, hits["run"] == 2)


@from_fixations()
def regression_path(hits: pd.DataFrame) -> pd.Series:
    """The time from the word's first fixation until a later word is fixated."""
    path = hits[hits["listed_first"]]
    elapsed = np.append(0, path["duration"].cumsum())
    words, entered = np.unique(path["word"], return_index=True)
    passed = _next_on_later_word(path["word"].to_numpy())[entered]
    return pd.Series(elapsed[passed] - elapsed[entered], pd.Index(words, name="word")).round(4)


@from_fixations()
def skipped(hits: pd.DataFrame) -> pd.Series:
    """Whether a later word was fixated before this word."""
    visits = _visits(hits)
    return (visits.cummax() > visits).groupby(visits).first()


@from_fixations()
def regression_in(hits: pd.DataFrame) -> pd.Series:
    """Whether the eye ever came to the word straight from a later word."""
    moves = _moves(hits)
    return (moves["origin"] > moves["word"]).groupby(moves["word"]).any()


@from_fixations()
def regression_out(hits: pd.DataFrame) -> pd.Series:
    """Whether the eye went from the word to an earlier word before any later word was fixated."""
    moves = _moves(hits)
    is_furthest = moves["word"] == moves["word"].cummax()
    return (is_furthest & (moves["goal"] < moves["word"])).groupby(moves["word"]).any()


@from_measures("first_run")
def gaze(readings: pd.DataFrame) -> pd.Series:
    """The first run, unless the word was skipped."""
    return readings["first_run"]


@from_measures("regression_path")
def go_past(readings: pd.DataFrame) -> pd.Series:
    """The regression path, unless the word was skipped."""
    return readings["regression_path"]


@from_measures("ffd", "gaze")
def single_fixation(readings: pd.DataFrame) -> pd.Series:
    """The gaze duration, if first pass had only one fixation."""
    return readings["ffd"].where(readings["ffd"] == readings["gaze"])


@from_measures("tfd", "gaze")
def rereading(readings: pd.DataFrame) -> pd.Series:
    """All time on the word after first pass. It is unknown if the gaze duration was lost."""
    return readings["tfd"] - readings["gaze"].mask(readings["skipped"] == 1, 0)


def measures_from_hits(
    hits: pd.DataFrame, words: pd.DataFrame, own: Mapping[str, Definition] = {}
) -> pd.DataFrame:
    """Every measure of the `words`, whose index has their numbers and whose columns any edges.

    The hits need `word`, `duration`, `fixation` and `listed_first`. Cleaning may have marked some
    hits as `removed`.
    """
    if "removed" in hits and hits["removed"].any():
        return _without_removed(hits, words, own)
    on_word = hits.groupby("word")
    opens_run = on_word["fixation"].diff() != 1
    hits = hits.assign(nth=on_word.cumcount() + 1, run=opens_run.groupby(hits["word"]).cumsum())
    for edge in words.filter(BOUNDS).filter(optional_columns(own)):
        hits[edge] = hits["word"].map(words[edge])

    table = pd.DataFrame(index=words.index)
    for definition, needed in FROM_FIXATIONS.items():
        if set(needed) <= set(hits):
            name = definition.__name__
            values = _for_each_word(name, definition(hits[[*BASIC, *needed]]))
            table[name] = values.reindex(words.index, fill_value=MEASURES[name].if_unfixated)
    table = add_first_pass(table)
    for name, definition in own.items():
        if name in [*MEASURES, *READING_KEY, "word"]:
            raise GazeError(f"We already have a column called {name!r}. Choose another name.")
        table[name] = _for_each_word(name, definition(hits.filter([*BASIC, *OPTIONAL])))
    return table


def optional_columns(own: Mapping[str, Definition] = {}) -> list[str]:
    """The OPTIONAL columns that some measure uses. A user's own measure may use any of them."""
    used = {name for needed in FROM_FIXATIONS.values() for name in needed}
    return [name for name in OPTIONAL if own or name in used]


def add_first_pass(readings: pd.DataFrame) -> pd.DataFrame:
    """Add the measures that follow from others, and empty those that a skipped word cannot have."""
    table = _without_skipped(readings)
    for definition, needed in FROM_MEASURES.items():
        if definition.__name__ not in table and set(needed) <= set(table):
            table = _without_skipped(table.assign(**{definition.__name__: definition(table)}))
    return table


def require_measures(readings: pd.DataFrame, names: list[str]) -> None:
    """Refuse a measure that the table lacks, and name the columns that would give it."""
    for name in names:
        if name not in readings:
            lacking = listed(dict.fromkeys(_columns_lacking(readings, name)))
            raise GazeError(
                f"The data does not give {name}: it lacks {lacking}. Export that too, or name "
                f"your own column for {name} under data.columns."
            )


def _without_removed(
    hits: pd.DataFrame, words: pd.DataFrame, own: Mapping[str, Definition]
) -> pd.DataFrame:
    """Measure without the removed hits. A word that lost its first pass is not called skipped."""
    removed_so_far = (hits["removed"] & hits["listed_first"]).cumsum()
    left = hits.assign(fixation=hits["fixation"] - removed_so_far)[~hits["removed"]]
    table = measures_from_hits(left, words, own)
    is_lost = table["skipped"].eq(1) & ~skipped(hits).reindex(table.index, fill_value=True)
    table.loc[is_lost, "skipped"] = 0
    first_visit = table.filter([measure.name for measure in DECLARED if measure.of_first_visit])
    table.loc[is_lost, list(first_visit)] = np.nan
    table.loc[is_lost & table["tfd"].isna(), list(table.filter(COUNTS))] = np.nan
    return table


def _columns_lacking(readings: pd.DataFrame, name: str) -> list[str]:
    """The columns that the measure needs and the table lacks, under Data Viewer's names."""
    sources = {definition.__name__: needed for definition, needed in FROM_MEASURES.items()}
    if name not in sources:
        return [] if name in readings else [MEASURES[name].data_viewer or _fixations_for(name)]
    lacking = [column for source in sources[name] for column in _columns_lacking(readings, source)]
    # If the table has every source, it can only lack the information on first pass.
    return lacking or [MEASURES["skipped"].data_viewer]


def _fixations_for(name: str) -> str:
    """What a measure needs if Data Viewer does not compute it."""
    needs = {definition.__name__: needed for definition, needed in FROM_FIXATIONS.items()}
    return f"fixation reports with {listed(needs[name])}" if needs.get(name) else "fixation reports"


def _for_each_word(name: str, values: pd.Series) -> pd.Series:
    """Refuse a function's result unless it is indexed by word. Other values would be misplaced."""
    is_by_word = isinstance(values, pd.Series) and values.index.name == "word"
    if not is_by_word or not values.index.is_unique:
        raise GazeError(
            f"The function for {name!r} must return a Series with one value for each `word`. "
            'End it with a call such as .groupby("word")["duration"].max().'
        )
    return values.astype(float)


def _without_skipped(readings: pd.DataFrame) -> pd.DataFrame:
    is_skipped = readings["skipped"] == 1
    first_pass = readings.filter([measure.name for measure in DECLARED if measure.of_first_pass])
    return readings.assign(**{name: first_pass[name].mask(is_skipped) for name in first_pass})


def _total(hits: pd.DataFrame, is_counted: pd.Series) -> pd.Series:
    return hits[["word", "duration"]][is_counted].groupby("word")["duration"].sum()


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
        # The fixations that the candidate has passed over cannot be on a later word either.
        candidate[searching] = candidate[candidate[searching]]
        searching = searching[padded[candidate[searching]] <= word[searching]]
    return candidate
