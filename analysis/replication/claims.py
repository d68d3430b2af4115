"""A paper's claims as checks on result tables, and the rules that turn checks into verdicts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import norm

from analysis.labels import in_words, listed
from analysis.replication.published import CLOSE_SHARE
from analysis.stats.frames import ALPHA

Tables = Mapping[str, pd.DataFrame]
Test = Callable[[Tables], pd.Series]

NO_MARKS = "_no_marks"  # Ends the name of a table that was made again without the words beside punctuation.
MEANINGS = {
    "holds": "A stricter analysis shows it in most of the comparisons that it covers, and the opposite in none.",
    "confounded": (
        "The stricter analysis decides it on all words, but not without the words beside a punctuation mark. "
        "It may come from how the text was divided into areas. It is not refuted."
    ),
    "fails": "A stricter analysis shows the opposite in most of the comparisons, and the claim in none.",
    "inconclusive": "A stricter analysis shows neither the claim nor its opposite. It is not refuted.",
    "not tested": "No stricter analysis was run, for the reason given.",
}


class NotRun(Exception):
    """What a claim looks at was not computed. The message says why."""


class BuiltTables(dict[str, pd.DataFrame]):
    def __missing__(self, name: str) -> pd.DataFrame:
        raise NotRun("This study does not build the tables that it needs.")

    def without_marks(self) -> "BuiltTables":
        """The same tables, each replaced by its twin from the words with no mark beside them, if it has one."""
        twins = {
            name.removesuffix(NO_MARKS): table
            for name, table in self.items()
            if name.endswith(NO_MARKS)
        }
        return BuiltTables(self | twins)


@dataclass(frozen=True)
class Claim:
    """A claim covers one or more comparisons, such as one for each task and measure.

    `check` says of each whether it comes out so by the paper's own method, and `cause` what is known of why one
    may not. `retest` grades each by the stricter analysis that `stricter` describes: 1 if shown, -1 if the opposite
    is shown, 0 if neither. `aside` adds what else a fair reader should know. `item` is the paper's table or
    figure behind the claim, and `topic` names it in the summary.
    """

    section: str
    item: str
    text: str
    check: Test
    retest: Test
    stricter: str = ""
    cause: str = "The cause is unknown."
    aside: Callable[[Tables], str] | None = None
    topic: str = ""

    def reproduction(self, tables: BuiltTables) -> dict[str, str]:
        try:
            checks = self.check(tables)
        except NotRun as reason:
            return {"rebuilt": "", "verdict": "not run", "note": str(reason)}
        rebuilt = f"{checks.sum()} of {len(checks)} checks"
        if checks.all():
            return {"rebuilt": rebuilt, "verdict": "exact", "note": ""}
        verdict = "close" if checks.mean() >= CLOSE_SHARE else "differs"
        return {
            "rebuilt": rebuilt,
            "verdict": verdict,
            "note": f"Not so for {_names(checks[~checks])}. {self.cause}",
        }

    def robustness(self, tables: BuiltTables) -> dict[str, str]:
        try:
            grades = self.retest(tables)
        except NotRun as reason:
            return {"robustness": "not tested", "evidence": str(reason)}
        verdict = verdict_on(grades)
        sentences = [f"{self.stricter}: {_tally(grades)}."]
        away_from_marks = self.retest(tables.without_marks())
        if not away_from_marks.equals(grades):
            sentences.append(f"Without the words beside punctuation: {_tally(away_from_marks)}.")
        if verdict != "inconclusive" and verdict_on(away_from_marks) != verdict:
            verdict = "confounded"
        if self.aside:
            sentences.append(self.aside(tables))
        return {"robustness": verdict, "evidence": " ".join(sentences).strip()}


def verdict_on(grades: pd.Series) -> str:
    """The one rule for every claim. Half is no majority.

    >>> [verdict_on(pd.Series(grades)) for grades in ([1, 1, 0], [1, 1, -1], [-1, 0], [-1, -1, 0])]
    ['holds', 'inconclusive', 'inconclusive', 'fails']
    """
    shown = (grades > 0).sum()
    opposite = (grades < 0).sum()
    if 2 * shown > len(grades) and not opposite:
        return "holds"
    if 2 * opposite > len(grades) and not shown:
        return "fails"
    return "inconclusive"


def impossible(reason: str) -> Test:
    """A test that cannot be run."""

    def test(_: Tables) -> pd.Series:
        raise NotRun(reason)

    return test


def side_of_zero(rows: pd.DataFrame) -> pd.Series:
    """1 where the interval from `low` to `high` lies above zero, -1 where below, and else 0."""
    return (rows["low"] > 0).astype(int) - (rows["high"] < 0).astype(int)


def some_difference(rows: pd.DataFrame, negligible: float | pd.Series) -> pd.Series:
    """1 where the interval leaves out zero; else -1 where all of it is `negligible`; else 0."""
    is_negligible = (rows["low"] > -negligible) & (rows["high"] < negligible)
    return side_of_zero(rows).abs().where(side_of_zero(rows) != 0, -is_negligible.astype(int))


def gap(larger: pd.DataFrame, smaller: pd.DataFrame) -> pd.DataFrame:
    """The difference in `value` with its `se`, taking the two as independent. Rows match by index."""
    difference = larger["value"] - smaller["value"]
    return pd.DataFrame({"value": difference, "se": np.hypot(larger["se"], smaller["se"])}).dropna()


def beyond_noise(rows: pd.DataFrame) -> pd.Series:
    """`side_of_zero` for a `value` and its `se`, corrected for the `family` that it was picked from, if any."""
    margin = norm.isf(ALPHA / 2 / rows.get("family", 1)) * rows["se"]
    return side_of_zero(
        pd.DataFrame({"low": rows["value"] - margin, "high": rows["value"] + margin})
    )


def _tally(grades: pd.Series) -> str:
    noun = "comparison" if len(grades) == 1 else "comparisons"
    text = f"shown in {(grades > 0).sum()} of {len(grades)} {noun}"
    if (grades < 0).any():
        text += f", and the opposite in {(grades < 0).sum()} ({_names(grades[grades < 0])})"
    return text


def _names(checks: pd.Series) -> str:
    labels = [label if isinstance(label, tuple) else (label,) for label in checks.index]
    names = [" ".join(map(in_words, label)) for label in labels]
    return listed(names if len(names) <= 6 else [*names[:5], f"{len(names) - 5} more"])
