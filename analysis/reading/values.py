"""Convert each standard column to its type, and check its values. Times must be in milliseconds.

This module also computes fixation durations from start and end times.
"""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError, listed
from analysis.core.log import Log
from analysis.core.schema import BINARY, DURATIONS, MEASURES, trial_ids
from analysis.reading.cells import Cells, recode
from analysis.reading.columns import BOUNDS, KEYS, USUAL_FACTORS, Kind

AREA_LIST = r"\d*|\[\s*(\d+(\s*,\s*\d+)*)?\s*\]"
# The sampling intervals in milliseconds at 500 Hz and 250 Hz.
SLOWER_CLOCKS = (2, 4)
# The range of plausible median durations, in milliseconds.
SHORTEST = 10
LONGEST = 100_000
# A reader's own median is checked only if it is based on at least this many durations.
FEWEST_TIMES = 5
MOST_KINDS_OF_EVENT = 20
SUMMARY = "(grand )?(total|mean|average)s?|summary"

# Numbers that often stand for a missing value.
CODES = [*(10**digits - 1 for digits in range(2, 8)), *(1 - 10**digits for digits in range(1, 8))]
NEIGHBOURS = 20
PILE = 3  # A code is a pile if it is this many times as frequent as each of its neighbours.


def typed_column(cells: Cells, ours: str, theirs: list[str], kind: Kind) -> pd.Series:
    """Convert the file's columns `theirs` to the standard column `ours`, and check its values."""
    column = theirs[0]
    if ours == "participant":
        # Practice trials may lack the other ids, so those are checked after trials are excluded.
        for name in theirs:
            _refuse_other_than_readers(cells, name)
    if len(theirs) > 1 or ours in [*KEYS, "sentence"]:
        return cells.joined(theirs, is_id=ours not in USUAL_FACTORS)
    if ours in ("pos", "eye"):
        return cells.levels(column)
    if ours in ("word", "label"):
        return _words(cells, column, is_needed=ours == "word", is_of_means=kind == "words")
    if ours == "areas":
        return _areas(cells, column)
    if ours in ("position", "fixation"):
        return cells.numbers(column, least=0, whole=True, required=True).astype("int64")
    if ours == "duration":
        return cells.numbers(column, least=0, required=True)
    if ours in ("start", "end"):
        return cells.numbers(column, required=True)
    if ours in [*BINARY, "progressive"] and kind == "readings":
        return cells.yes_or_no(column)
    if ours in MEASURES and MEASURES[ours].kind == "number":
        return cells.numbers(column)
    if ours in [*MEASURES, "length", "trial_fixations"]:
        return cells.numbers(column, least=0)
    if ours.removesuffix("_sd") in DURATIONS:
        return cells.numbers(column, least=0)
    # If most cells are numbers, a mistyped one is an error, and does not turn the column into text.
    if ours in [*BOUNDS, "x", "y"] or cells.holds_numbers(column):
        return cells.numbers(column)
    return cells.levels(column)


def durations_between(fixations: pd.DataFrame, log: Log) -> pd.Series:
    """Return each fixation's duration as `end` minus `start` plus one sample, as Data Viewer does.

    A reader's sampling interval is taken to be 2 or 4 ms if that is the greatest common divisor of
    the reader's times, counted from each trial's first fixation. Otherwise it is taken to be 1 ms.
    """
    first = fixations["start"].groupby(trial_ids(fixations)).transform("min")
    times = fixations[["start", "end"]].sub(first, axis="index")
    sample = pd.Series(1, fixations.index)
    for _, of_reader in times.groupby(fixations["participant"], observed=True):
        is_whole = (of_reader % 1 == 0).all(axis=None)
        divisor = np.gcd.reduce(of_reader.to_numpy(dtype="int64"), axis=None)
        if is_whole and divisor in SLOWER_CLOCKS:
            sample[of_reader.index] = divisor
    lengths = fixations["end"] - fixations["start"]
    refuse_other_units(
        {"duration": lengths, "participant": fixations["participant"]},
        "The fixations' start and end",
    )
    log.note(f"Durations are end − start + one sample of {listed(sorted(sample.unique()))} ms.")
    return lengths + sample


def refuse_other_units(
    columns: Mapping[str, pd.Series], source: str, names: Collection[str] = ("duration", *DURATIONS)
) -> None:
    """Refuse durations that look like seconds, logs or microseconds."""
    for name in sorted(columns.keys() & set(names)):
        times = columns[name].where(columns[name] > 0)
        medians = {f"The median {name}": times.median()}
        if "participant" in columns:
            readers = times.groupby(columns["participant"], observed=True).agg(["median", "count"])
            for reader, median in readers.loc[readers["count"] >= FEWEST_TIMES, "median"].items():
                medians[f"Reader {reader}'s median {name}"] = median
        for whose, median in medians.items():
            if median < SHORTEST or median > LONGEST:
                mistake = "seconds or logs" if median < SHORTEST else "microseconds"
                raise GazeError(
                    f"{source}: the times must be in milliseconds, not {mistake}. {whose} is "
                    f"{median:g}. Convert the times to milliseconds, without thousands separators."
                )


def refuse_missing_codes(values: pd.Series, column: str) -> None:
    """Refuse values such as 9999 and −99 if they seem to be codes for a missing value."""
    if not values.isin(CODES).any():
        return
    counts = values.value_counts()
    others = counts.drop(CODES, errors="ignore")
    present = counts.index.intersection(CODES)
    codes = [int(code) for code in present if _is_code(code, counts.loc[code], others)]
    if not codes:
        return
    remedy = (
        f"give `{column}: {codes}` under data.missing in the study file, or --missing "
        f"{column}={','.join(map(str, codes))}"
    )
    if values.name == "duration":  # Without all of its durations, a trial's measures are unknown.
        remedy = "remove the trials of those fixations from the file"
    raise GazeError(
        f"{column} is {' or '.join(map(str, codes))} in {counts.loc[codes].sum():,} of "
        f"{len(values):,} rows, which looks like a code for a missing value. If it is, {remedy}. "
        f"If these are true values, give `{column}: []` under data.missing, or --missing {column}=."
    )


def refuse_other_events(cells: Cells) -> None:
    """Refuse a table in which a column labels some rows as fixations and others as other events.

    The other events that are recognised are saccades and blinks.
    """
    for name in cells.table:
        labels = cells.table[name].cat.categories
        if len(labels) <= MOST_KINDS_OF_EVENT and "fixation" in labels.str.lower():
            is_other = cells.table[name].str.lower().isin(["saccade", "blink"])
            cells.refuse(
                name, is_other, "this row is not a fixation. Keep only the rows of fixations"
            )


def _refuse_other_than_readers(cells: Cells, column: str) -> None:
    readers = cells.levels(column)
    reason = "the reader's id is missing. Fill in an id other than NA, or remove the row"
    cells.refuse(column, readers.isna(), reason)
    summaries = [name for name in readers.cat.categories if re.fullmatch(SUMMARY, name.lower())]
    reason = "this is a summary, and not a reader. Remove it from the data"
    cells.refuse(column, readers.isin(summaries), reason)


def _is_code(code: float, count: int, others: pd.Series) -> bool:
    """Whether the value lies beyond all others, or is a pile. `others` counts each other value."""
    size = abs(code)
    farthest = np.max(np.sign(code) * others.index.to_numpy(), initial=0)
    if size <= 99:  # These are usual values of a duration, a percentage or a difference.
        is_beyond = size >= 2 * farthest
    elif code == 999 and count == 1:  # This may well be the longest true duration.
        is_beyond = size >= 5 * farthest
    else:
        is_beyond = size > farthest
    nearest = others.iloc[np.argsort(np.abs(others.index - code))[:NEIGHBOURS]]
    return is_beyond or (code != 99 and count >= PILE * nearest.max())


def _areas(cells: Cells, column: str) -> pd.Series:
    """Return the numbers of the interest areas that contain each fixation, separated by spaces."""
    areas = cells.labels(column).cat.add_categories("").fillna("")
    areas = recode(areas, lambda cell: "" if cell.lower() in ("na", "nan") else cell)
    is_bad = recode(areas, lambda cell: not re.fullmatch(AREA_LIST, cell)).astype(bool)
    cells.refuse(
        column,
        is_bad,
        "it is not the number of an interest area, or a list such as [3, 4]. For a fixation "
        f"outside all areas, leave the cell empty, or give its code with --missing {column}=CODE",
    )
    return recode(areas, lambda cell: " ".join(dict.fromkeys(re.findall(r"\d+", cell))))


def _words(cells: Cells, column: str, is_needed: bool, is_of_means: bool) -> pd.Series:
    words = cells.words(column)
    is_blank = words == ""
    if is_needed and is_blank.all():
        cells.refuse(
            column,
            is_blank,
            "every cell of this column is empty. Fill in the words, or name the column that has "
            "them",
        )
    if is_of_means:
        is_last = words.index == words.index[-1]
        reason = "the last row has no word. Delete any row of totals"
        cells.refuse(column, is_blank & is_last, reason)
    spans_rows = recode(words, lambda word: bool(re.search(r"(?s)[,;|].*\n.*[,;|]", word)))
    reason = "a quotation mark has joined several rows. Save the file with tabs as separators"
    cells.refuse(column, spans_rows.astype(bool), reason)
    return words
