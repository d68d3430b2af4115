"""Tables whose empty cells or absent rows could be read in two ways."""

import pandas as pd

from analysis.errors import GazeError
from analysis.reading.measures import is_fixated
from analysis.schema import BINARY, trial_ids

FEWEST_HOLES = 5  # Fewer may well be lost values.


def refuse_flags_without_zeros(rows: pd.DataFrame) -> None:
    """In a column of 1 or nothing, an empty cell may mean no, or may mean unknown."""
    fixated = is_fixated(rows)
    for name in rows.filter(BINARY):
        has_ones = name == "skipped" or (rows[name] == 1).any()
        if has_ones and not (rows[name] == 0).any() and rows.loc[fixated, name].isna().any():
            raise GazeError(
                f"{name} is never 0, and is empty for some fixated words. If that means no, write "
                "0 there."
            )


def refuse_two_conventions(rows: pd.DataFrame, is_blank: pd.Series, marks_skipping: bool) -> None:
    """Some readers have skips and no holes, and the others have holes and no skips.

    A hole is a missing row or, where skips are marked, an empty one.
    """
    reader = rows["participant"]
    fixated = is_fixated(rows)
    is_empty = is_blank & marks_skipping
    is_skip = (~fixated | (rows.get("skipped", 0) == 1)) & ~is_empty
    positions = rows["position"].groupby(trial_ids(rows))
    absent = (
        positions.transform("max") - positions.transform("min") + 1 - positions.transform("size")
    )
    holes = is_empty + absent.clip(lower=0) / positions.transform("size")

    counts = pd.DataFrame({"fixated": fixated, "skips": is_skip, "holes": holes})
    readers = counts.groupby(reader, observed=True).sum().query("fixated > 0")
    skipping = readers.query("skips > 0")
    others = readers.query("skips == 0")
    if len(skipping) and not skipping["holes"].any() and others["holes"].sum() >= FEWEST_HOLES:
        raise GazeError(
            f"Reader {skipping.index[0]} has skipped words, while {others['holes'].idxmax()} has "
            "none, but empty or missing rows. Give every reader's unfixated words a row with 0 ms, "
            "and delete the rows of lost data."
        )
