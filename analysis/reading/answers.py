"""How well each reader answered the questions."""

import pandas as pd

from analysis.errors import GazeError
from analysis.io.cells import MISSING, TRUTH
from analysis.io.exports import COPY, Copy
from analysis.io.identities import plain
from analysis.labels import listed
from analysis.log import Log
from analysis.recordings import Answers
from analysis.schema import trial_ids

ANSWER = f"{COPY}answer"
USUAL_NAMES = ["accuracy", "acc", "correct", "is_correct"]


def answer_copy(column: str | None) -> dict[str, Copy]:
    """What to read from the files: the named column, or else one of a usual name."""
    return {ANSWER: Copy([column] if column else USUAL_NAMES)}


def answers_in(main: pd.DataFrame, sides: list[pd.DataFrame]) -> Answers:
    """From the tables as they came in, so that fillers and wrong answers count."""
    tables = [table for table in [*sides, main] if {ANSWER, "participant"} <= set(table)]
    if not tables or "participant" not in main:
        return Answers()
    rows = tables[0]
    if rows is main:  # Each of a trial's rows repeats its answer.
        rows = main[~pd.DataFrame({0: trial_ids(main), 1: main[ANSWER]}).duplicated()]

    cells = rows[ANSWER].astype(str).fillna("").str.lower()
    scores = pd.to_numeric(cells.replace(TRUTH).str.replace(",", "."), errors="coerce")
    odd = cells[~scores.between(0, 1) & ~cells.isin(MISSING)]
    if len(odd):
        return Answers(
            unknown=f"an answer is scored {odd.iloc[0]!r}, and not from 0 to 1; if that means "
            "that no question was asked, list it under data.missing"
        )
    table = scores.groupby(_ids(rows["participant"])).agg(questions="count", accuracy="mean")
    readers = pd.Series(main["participant"].unique()).astype(str)
    return Answers(table.reindex(_ids(readers)).set_axis(readers), unknown="")


def accurate_readers_only(
    rows: pd.DataFrame, answers: Answers, lowest: float, log: Log
) -> pd.DataFrame:
    """Without the readers below that accuracy. Those who have no answers stay."""
    if answers.unknown:
        raise GazeError(f"clean.accuracy cannot be applied: {answers.unknown}.")
    accuracy = rows["participant"].astype(str).map(answers.readers["accuracy"])
    is_below = accuracy < lowest - 1e-9  # A mean that is at the limit may be rounded down.
    if is_below.all():
        raise GazeError(f"Every reader's accuracy is below {lowest:.0%}.")
    if unscored := list(rows.loc[accuracy.isna(), "participant"].unique()):
        log.note(
            f"Readers without answers were kept, with accuracy not checked: {listed(unscored)}."
        )
    reason = f"accuracy was below {100 * lowest:g}%"
    if not is_below.any():
        log.note(f"No reader's {reason}.")
    names = listed(rows.loc[is_below, "participant"].unique())
    return log.drop(rows, is_below, f"{reason} for {names}")


def _ids(readers: pd.Series) -> pd.Series:
    return readers.astype(str).map(plain)
