"""Fixations -> reading measures. docs/measures.md has the same definitions for readers."""

import numpy as np
import pandas as pd

from analysis.schema import DURATIONS


def measures_from_hits(hits: pd.DataFrame, words: int) -> pd.DataFrame:
    """The measures of words numbered 0 to `words` - 1, trial after trial and in reading order within each.

    `hits` has a row for each area that a fixation lies in, in order of time: `fixation` (a running number, in
    which fixations outside every area leave gaps), `word`, `duration`, and whether the area is
    `listed_first`. Durations, counts and runs use every area; the order of reading uses only the first.
    """
    path = hits[hits["listed_first"]]
    found = pd.concat([_durations(hits), _order_of_reading(path)], axis="columns").reindex(
        range(words)
    )
    return add_first_pass(found.fillna({"fixation_count": 0, "skipped": 1}))


def add_first_pass(readings: pd.DataFrame) -> pd.DataFrame:
    """Add what the table allows of the measures below, and empty those that a skipped word cannot have.

    `gaze`: the first run. `go_past`: the regression path. `single_fixation`: the first run, if it is one fixation.
    `regression_out`: as given. All four are empty for a word that was skipped in first pass.
    `rereading`: all time on the word after first pass; 0 if there was none, and empty if it was never fixated.
    """
    table = readings.copy()
    for name, source in {"gaze": "first_run", "go_past": "regression_path"}.items():
        if name not in table and source in table:
            table[name] = table[source]
    if "single_fixation" not in table and {"ffd", "gaze"} <= set(table):
        table["single_fixation"] = table["ffd"].where(table["ffd"] == table["gaze"])
    first_pass = list(table.filter(["gaze", "go_past", "single_fixation", "regression_out"]))
    table[first_pass] = table[first_pass].mask(table["skipped"] == 1, axis="index")
    if "rereading" not in table and {"tfd", "gaze"} <= set(table):
        table["rereading"] = table["tfd"] - table["gaze"].fillna(0)
    return table


def is_fixated(readings: pd.DataFrame) -> pd.Series:
    fixated = (readings.filter([*DURATIONS, "fixation_count"]) > 0).any(axis="columns")
    return fixated | (readings["skipped"] == 0) if "skipped" in readings else fixated


def _durations(hits: pd.DataFrame) -> pd.DataFrame:
    """`ffd`, `sfd`, `last_fixation`: the word's first, second and last fixation, however it was reached.
    `tfd`, `fixation_count`: all of them. `first_run`, `second_run`: its first two unbroken series of fixations.
    """
    hits = hits.iloc[np.argsort(hits["word"].to_numpy(), kind="stable")]
    word, duration = hits["word"].to_numpy(), hits["duration"].to_numpy(dtype=float)
    opens_word = np.diff(word, prepend=-1) != 0
    opens_run = opens_word | (np.diff(hits["fixation"].to_numpy(), prepend=0) != 1)
    first = np.flatnonzero(opens_word)
    count = np.diff(first, append=len(word))
    runs = np.bincount(np.cumsum(opens_run) - 1, duration)
    first_run = np.flatnonzero(opens_word[opens_run])
    run_count = np.diff(first_run, append=len(runs))
    columns = {
        "ffd": duration[first],
        "sfd": np.where(count > 1, duration[first + (count > 1)], np.nan),
        "tfd": np.bincount(np.cumsum(opens_word) - 1, duration),
        "fixation_count": count,
        "first_run": runs[first_run],
        "second_run": np.where(run_count > 1, runs[first_run + (run_count > 1)], np.nan),
        "last_fixation": duration[first + count - 1],
    }
    return pd.DataFrame(columns, word[first])


def _order_of_reading(path: pd.DataFrame) -> pd.DataFrame:
    """`skipped`: a later word was fixated first. `regression_path`: from the word's first fixation until a later
    word is entered. `regression_in`: the word was at some time entered from a later one. `regression_out`: the
    first other word fixated after it is an earlier one.
    """
    word = path["word"].to_numpy()
    elapsed = np.cumsum(np.r_[0, path["duration"].to_numpy(dtype=float)])
    words, first = np.unique(word, return_index=True)
    steps = np.diff(
        word, prepend=-1, append=np.iinfo(word.dtype).max // 2
    )  # Into each fixation, and past the last.
    moves = np.flatnonzero(steps)
    columns = {
        "skipped": np.maximum.accumulate(word)[first] > words,
        "regression_path": (elapsed[_next_later_word(word)[first]] - elapsed[first]).round(4),
        "regression_in": np.isin(words, word[steps[:-1] < 0]),
        "regression_out": steps[moves[np.searchsorted(moves, first, side="right")]] < 0,
    }
    return pd.DataFrame(columns, words, dtype=float)


def _next_later_word(word: np.ndarray) -> np.ndarray:
    """For each fixation, the index of the next one on a later word. The next trial's words all count as later."""
    padded, pointer = np.append(word, np.iinfo(word.dtype).max), np.arange(1, len(word) + 1)
    searching = np.arange(len(word))
    while len(searching := searching[padded[pointer[searching]] <= word[searching]]):
        pointer[searching] = pointer[
            pointer[searching]
        ]  # What that fixation has passed over is no later either.
    return pointer
