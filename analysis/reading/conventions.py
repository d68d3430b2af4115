"""Tidy the measures that another program computed, and tell skipped words from lost data."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError
from analysis.core.log import Log
from analysis.core.schema import (
    BINARY,
    COUNTS,
    DURATIONS,
    MEASURES,
    NEVER_ZERO,
    is_fixated,
    trial_ids,
)
from analysis.reading.columns import USUAL_FACTORS
from analysis.reading.measures import add_first_pass
from analysis.reading.observations import has_gaps

SMALL_TABLE = 30  # In a table of this size, every word may be fixated by chance.
NO_FIXATION = "no fixation on any word, which is missing data"
ALL_FIXATED = "Every word that is analysed was fixated, so how often words are skipped is unknown."
BLANKS = (
    "Some trials have none of the measures that were read, and may be skipped words or lost data, "
    "so skipping is unknown. To analyse it, give an unfixated word 0 ms, or add a column `skipped`."
)
LOST_OR_SKIPPED = (
    "A missing value looks the same as a skipped word here, so skipping is unknown. To analyse it, "
    "give a skipped word 0 ms, or add a column `skipped`."
)

FEWEST_HOLES = 5  # A smaller number of missing rows may be lost data.


def tidy_measures(
    rows: pd.DataFrame, factors: Sequence[str], coded: Collection[str], log: Log
) -> tuple[pd.DataFrame, str]:
    """Bring another program's measures to our conventions.

    `coded` lists the columns in which the user's codes for a missing value were emptied.

    Returns the rows, and the reason why skipping is unknown. That reason is empty if it is known.
    """
    recorded = rows.filter([*DURATIONS, *COUNTS, "skipped"])
    if recorded.columns.empty:
        raise GazeError(
            "The table has no reading measure. Name one, such as --column tfd=COLUMN, or list "
            "your own under `outcomes` in a study file."
        )
    is_blank = recorded.isna().all(axis="columns")
    marks_skipping = "skipped" in rows or (~is_fixated(rows) & ~is_blank).any()
    refuse_flags_without_zeros(rows)
    groupings = list(rows.filter(["participant", *USUAL_FACTORS, *factors]))
    refuse_two_conventions(rows, is_blank, marks_skipping, groupings)
    # If a column has no 0 for a skip, an emptied code looks like a skip.
    unclear = [name for name in recorded if name in coded and not (rows[name] == 0).any()]
    hides_skips = "skipped" not in rows and rows[unclear].isna().any(axis=None)
    if marks_skipping or hides_skips:
        rows = log.drop(rows, is_blank, "nothing recorded, which is missing data")
    rows = without_lost_trials(_by_our_conventions(rows.copy(), coded), log)
    if hides_skips:
        return rows, LOST_OR_SKIPPED

    is_unfixated = ~is_fixated(rows)
    is_in_blank_trial = is_unfixated.groupby(trial_ids(rows)).transform("all")
    if not marks_skipping and is_in_blank_trial.any():
        return rows.assign(**rows.filter(["skipped"]).mask(is_in_blank_trial, axis="index")), BLANKS
    if not is_unfixated.any() and (len(rows) > SMALL_TABLE or has_gaps(rows)):
        return rows, ALL_FIXATED
    return rows, _level_without_unfixated(rows, is_unfixated, factors)


def without_lost_trials(rows: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Leave out trials with no fixation on any word.

    Where only a few words from the middle of a text are listed, such a trial is a reader who
    skipped them, unless Data Viewer's count of the trial's fixations is 0.
    """
    trial_id = trial_ids(rows)
    positions = rows["position"].groupby(trial_id)
    size = positions.transform("size")
    is_whole_text = (size > 3) | ((size > 1) & (positions.transform("min") <= 1))
    has_fixation = is_fixated(rows).groupby(trial_id).transform("any")
    is_lost = ~has_fixation & (is_whole_text | (rows.get("trial_fixations", 1) == 0))
    if is_lost.all():
        raise GazeError(
            "No word was fixated in any trial. Check which columns are read as measures."
        )
    return log.drop(rows, is_lost, NO_FIXATION)


def has_single_as_second(rows: pd.DataFrame) -> bool:
    """Whether `sfd` holds single fixation durations, as SFD does in most papers."""
    if "sfd" not in rows or (rows["sfd"] > 0).sum() <= 2:
        return False
    single = rows[rows["sfd"] > 0]
    gaps = single.filter(["ffd", "gaze"]).sub(single["sfd"], axis="index")
    # A second fixation is never the whole of the total time, but a single fixation often is.
    is_total = single["sfd"] == single.get("tfd", np.nan)
    return bool((gaps.abs().max() == 0).any() or is_total.mean() > 0.25)


def refuse_flags_without_zeros(rows: pd.DataFrame) -> None:
    """Refuse a column that has only 1 and empty cells, which may mean no or may mean unknown."""
    fixated = is_fixated(rows)
    for name in rows.filter(BINARY):
        has_ones = name == "skipped" or (rows[name] == 1).any()
        if has_ones and not (rows[name] == 0).any() and rows.loc[fixated, name].isna().any():
            raise GazeError(
                f"{name} is never 0, and is empty for some fixated words. If that means no, write "
                "0 there."
            )


def refuse_two_conventions(
    rows: pd.DataFrame, is_blank: pd.Series, marks_skipping: bool, groupings: Sequence[str]
) -> None:
    """Refuse a table that records unfixated words in two ways.

    In such a table, some readers or conditions have unfixated words and no holes, and the others
    have holes and no unfixated words. A hole is a missing row. If the table marks skips, an empty
    row is a hole too. `groupings` are the columns of the readers and the conditions.
    """
    fixated = is_fixated(rows)
    is_empty = is_blank & marks_skipping
    positions = rows["position"].groupby(trial_ids(rows))
    absent = (
        positions.transform("max") - positions.transform("min") + 1 - positions.transform("size")
    )
    holes = is_empty + absent.clip(lower=0) / positions.transform("size")

    counts = pd.DataFrame({"fixated": fixated, "unfixated": ~fixated & ~is_empty, "holes": holes})
    for name in groupings:
        levels = counts.groupby(rows[name], observed=True).sum().query("fixated > 0")
        whole = levels.query("unfixated > 0")
        others = levels.query("unfixated == 0")
        if len(whole) and not whole["holes"].any() and others["holes"].sum() >= FEWEST_HOLES:
            unit = "reader" if name == "participant" else name
            raise GazeError(
                f"The {unit} {whole.index[0]} has skipped words, while {others['holes'].idxmax()} "
                "has none, but empty or missing rows. Give every unfixated word a row with 0 ms, "
                "and delete the rows of lost data."
            )


def _level_without_unfixated(
    rows: pd.DataFrame, is_unfixated: pd.Series, factors: Sequence[str]
) -> str:
    """Return a doubt if one level has fewer rows, perhaps because its skips were deleted.

    This finds what `refuse_two_conventions` cannot see in a table with one row for each trial.
    """
    for name in rows.filter(factors):
        levels = is_unfixated.groupby(rows[name], observed=True).agg(["sum", "size"])
        unfixated, size = levels.loc[levels["sum"].idxmax()]
        shortfall = size - levels.query("sum == 0")["size"]
        is_alike = shortfall.between(max(FEWEST_HOLES, unfixated / 2), 2 * unfixated)
        if is_alike.any():
            return (
                f"The {name} {is_alike.idxmax()} has no unfixated words, and fewer rows than "
                f"{levels['sum'].idxmax()}. Its skipped words may have been deleted, so how often "
                "words are skipped is unknown."
            )
    return ""


def _by_our_conventions(rows: pd.DataFrame, coded: Collection[str]) -> pd.DataFrame:
    """Give unfixated words each measure's declared value, and empty skipped words' first pass."""
    # If the file writes 0 for a skipped word, an empty gaze duration must be a lost value. If it
    # had codes for lost values, an empty gaze duration may be one.
    is_gaze_lost = "gaze" in rows and ((rows["gaze"] == 0).any() or "gaze" in coded)
    is_gaze_lost = is_gaze_lost and rows["gaze"].isna()
    for name in rows.filter(NEVER_ZERO):
        rows[name] = rows[name].mask(rows[name] == 0)
    unfixated = ~is_fixated(rows) | (rows.get("fixation_count", np.nan) == 0)
    for name in rows.filter(MEASURES):
        rows[name] = rows[name].mask(unfixated, MEASURES[name].if_unfixated)
    _refuse_single_as_second(rows)

    if {"rereading", "tfd", "gaze"} <= set(rows):  # Some programs write nothing for 0.
        rows["rereading"] = rows["rereading"].mask(rows["tfd"] == rows["gaze"], 0)
    if "progressive" in rows:
        if "skipped" not in rows:
            rows["skipped"] = 1 - rows["progressive"]
        rows["skipped"] = rows["skipped"].mask(rows["progressive"] == 0, 1)
    if "skipped" not in rows and "gaze" in rows:
        rows["skipped"] = np.where(is_gaze_lost, np.nan, rows["gaze"].isna())
    if "skipped" not in rows:
        return rows
    return add_first_pass(rows.assign(skipped=rows["skipped"].mask(unfixated, 1)))


def _refuse_single_as_second(rows: pd.DataFrame) -> None:
    if has_single_as_second(rows):
        raise GazeError(
            "The column read as sfd, the second fixation, equals the first fixation, the gaze "
            "duration or the total. If it is single fixation duration, say so with --column "
            "single_fixation=COLUMN, or under data.columns in the study file."
        )
