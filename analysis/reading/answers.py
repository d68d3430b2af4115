"""How well each reader answered the questions."""

import pandas as pd

from analysis.errors import GazeError
from analysis.io.cells import MISSING, TRUTH
from analysis.io.exports import COPY, Copy
from analysis.io.identities import plain
from analysis.labels import listed
from analysis.log import Log
from analysis.reading.sides import ids_of
from analysis.recordings import Answers
from analysis.schema import trial_ids

ANSWER = f"{COPY}answer"
USUAL_NAMES = ["accuracy", "acc", "correct", "is_correct"]


def answer_copy(column: str | None) -> dict[str, Copy]:
    """What to read from the files: the named column, or else one of a usual name."""
    return {ANSWER: Copy([column] if column else USUAL_NAMES)}


def answers_in(reports: list[pd.DataFrame], sides: dict[str, pd.DataFrame]) -> Answers:
    """From the tables as they came in, so that fillers and wrong answers count.

    Side tables are taken together. Without those, the first of the `reports` with answers is used.
    """
    main = reports[0]
    reports = list(filter(_has_answers, reports))
    sides = {name: table for name, table in sides.items() if _has_answers(table)}
    if not (reports or sides) or "participant" not in main:
        return Answers()
    if len({tuple(ids_of(table)) for table in sides.values()}) > 1:
        return Answers(unknown=f"{listed(sides)} score answers under different ids; keep one")
    rows = pd.concat(sides, ignore_index=True) if sides else _once_a_trial(reports[0])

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


def _has_answers(table: pd.DataFrame) -> bool:
    return {ANSWER, "participant"} <= set(table)


def _once_a_trial(report: pd.DataFrame) -> pd.DataFrame:
    """Each of a trial's rows repeats its answer."""
    return report[~pd.DataFrame({0: trial_ids(report), 1: report[ANSWER]}).duplicated()]


def _ids(readers: pd.Series) -> pd.Series:
    return readers.astype(str).map(plain)
