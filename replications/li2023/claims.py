"""Express a paper's claims as checks on result tables, and turn the checks into verdicts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from analysis.core.errors import listed
from analysis.core.frames import ALPHA
from analysis.report.labels import count_label, in_words
from replications.li2023.paper import CLOSE_SHARE, UNKNOWN_CAUSE

Tables = Mapping[str, pd.DataFrame]
Test = Callable[[Tables], pd.Series]

# The suffix of a table that was recomputed without the words next to punctuation.
NO_MARKS = "_no_marks"
MOST_NAMES = 6
WITHIN_NOISE = (
    "Our difference is too small to tell from noise, so other regressor settings can reverse it."
)
MEANINGS = {
    "holds": (
        "The stricter test supports the claim in most of its comparisons, and contradicts it in "
        "none."
    ),
    "confounded": (
        "The stricter test supports or contradicts the claim on all words, but not without the "
        "words next to punctuation. The result may come from how the text was divided into "
        "interest areas. The claim is not refuted."
    ),
    "fails": (
        "The stricter test contradicts the claim in most of its comparisons, and supports it in "
        "none."
    ),
    "inconclusive": "The stricter test gives no clear result. The claim is not refuted.",
    "not tested": "We ran no stricter test, for the reason given.",
}


class NotRun(Exception):
    """Raised when the results that a claim needs were not computed. The message says why."""


class BuiltTables(dict[str, pd.DataFrame]):
    """A study's result tables by name. Asking for one that was not built raises `NotRun`."""

    def __missing__(self, name: str) -> pd.DataFrame:
        raise NotRun("This study does not build the tables that it needs.")

    def without_marks(self) -> "BuiltTables":
        """Return the tables, using the version without words next to punctuation if any exists."""
        twins = {
            name.removesuffix(NO_MARKS): table
            for name, table in self.items()
            if name.endswith(NO_MARKS)
        }
        return BuiltTables(self | twins)


@dataclass(frozen=True)
class Claim:
    """One claim of the paper, with the functions that test it.

    A claim covers one or more comparisons, such as one for each task and measure.

    - `check` returns whether the paper's own method gives the stated result in each comparison.
    - `cause` returns the reason when the paper's method does not give the stated result.
    - `retest` grades each comparison by a stricter test. The grade is 1 if the test supports the
      claim, -1 if it contradicts the claim, and 0 otherwise.
    - `stricter` is a sentence that describes the stricter test.
    - `aside` returns any further results that a reader needs to judge the claim fairly.
    - `item` is the paper's table or figure on which the claim rests.
    - `topic` is the wording of the claim in the summary.
    """

    section: str
    item: str
    text: str
    check: Test
    retest: Test
    stricter: str = ""
    cause: Callable[[Tables], str] = lambda _: UNKNOWN_CAUSE
    aside: Callable[[Tables], str] | None = None
    topic: str = ""

    def reproduction(self, tables: BuiltTables) -> dict[str, str]:
        """Check the claim by the paper's method, and return `rebuilt`, `verdict` and `note`."""
        try:
            checks = self.check(tables)
        except NotRun as reason:
            return {"rebuilt": "", "verdict": "not run", "note": str(reason)}
        if checks.all():
            return {"rebuilt": "as stated", "verdict": "exact", "note": ""}
        if not checks.any():
            return {"rebuilt": "not as stated", "verdict": "differs", "note": self.cause(tables)}
        rebuilt = f"as stated in {checks.sum()} of {len(checks)} comparisons"
        verdict = "close" if checks.mean() >= CLOSE_SHARE else "differs"
        note = f"The result is not as stated for {_names(checks[~checks])}. {self.cause(tables)}"
        return {"rebuilt": rebuilt, "verdict": verdict, "note": note}

    def robustness(self, tables: BuiltTables) -> dict[str, str]:
        """Run the stricter test, and return `robustness` (a key of `MEANINGS`) and `evidence`."""
        try:
            grades = self.retest(tables)
        except NotRun as reason:
            return {"robustness": "not tested", "evidence": str(reason)}
        away_from_marks = self.retest(tables.without_marks())
        verdict = verdict_on(grades)
        if verdict != "inconclusive" and verdict_on(away_from_marks) != verdict:
            verdict = "confounded"

        sentences = [self.stricter, f"The result {_support(grades)}."]
        if not away_from_marks.equals(grades):
            sentences.append(
                f"Without the words next to punctuation, it {_support(away_from_marks)}."
            )
        if self.aside:
            sentences.append(self.aside(tables))
        return {"robustness": verdict, "evidence": " ".join(sentences).strip()}


def verdict_on(grades: pd.Series) -> str:
    """Return the verdict on a claim from the grades of its comparisons.

    A claim holds if more than half of the grades support it and none contradicts it. It fails in
    the reverse case. Otherwise the result is inconclusive.

    >>> verdict_on(pd.Series([1, 1, 0])), verdict_on(pd.Series([-1, -1, 0]))
    ('holds', 'fails')
    >>> verdict_on(pd.Series([1, 1, -1])), verdict_on(pd.Series([-1, 0]))
    ('inconclusive', 'inconclusive')
    """
    shown = (grades > 0).sum()
    opposite = (grades < 0).sum()
    half = len(grades) / 2
    if shown > half and not opposite:
        return "holds"
    if opposite > half and not shown:
        return "fails"
    return "inconclusive"


def impossible(reason: str) -> Test:
    """Return a test that always raises `NotRun` with this reason."""

    def test(_: Tables) -> pd.Series:
        raise NotRun(reason)

    return test


def side_of_zero(rows: pd.DataFrame) -> pd.Series:
    """Return 1 where the interval from `low` to `high` is above zero, -1 where below, else 0."""
    return (rows["low"] > 0).astype(int) - (rows["high"] < 0).astype(int)


def some_difference(rows: pd.DataFrame, negligible: float | pd.Series) -> pd.Series:
    """Grade the claim that there is a difference in either direction.

    The grade is 1 where the interval excludes zero. It is -1 where the interval includes zero and
    lies within ±`negligible`, and 0 otherwise.
    """
    differs = side_of_zero(rows) != 0
    is_negligible = (rows["low"] > -negligible) & (rows["high"] < negligible)
    return differs.astype(int).mask(is_negligible & ~differs, -1)


def gap(larger: pd.DataFrame, smaller: pd.DataFrame) -> pd.DataFrame:
    """Return the difference in `value` between two tables, with its standard error `se`.

    Rows are matched by index, and the two values are assumed to be independent.
    """
    difference = larger["value"] - smaller["value"]
    se = np.hypot(larger["se"], smaller["se"])
    return pd.DataFrame({"value": difference, "se": se}).dropna()


def beyond_noise(rows: pd.DataFrame) -> pd.Series:
    """Return 1 where `value` is significantly above zero, -1 where below, and 0 otherwise.

    The test uses the standard error `se`. If a value was selected from several, the column `family`
    gives their number, and Bonferroni's correction is applied.
    """
    family = rows.get("family", 1)
    margin = -ndtri(ALPHA / 2 / family) * rows["se"]
    intervals = pd.DataFrame({"low": rows["value"] - margin, "high": rows["value"] + margin})
    return side_of_zero(intervals)


def _support(grades: pd.Series) -> str:
    """Say in words how many comparisons support the claim, and which contradict it.

    >>> _support(pd.Series({"ffd": 1, "sfd": 0, "tfd": -1}))
    'supports the claim in 1 of 3 comparisons, and contradicts it in 1 (TFD)'
    """
    if len(grades) == 1:
        verbs = {1: "supports", 0: "neither supports nor contradicts", -1: "contradicts"}
        return f"{verbs[grades.iloc[0]]} the claim"
    supporting = count_label((grades > 0).sum())
    text = f"supports the claim in {supporting} of {len(grades)} comparisons"
    opposite = grades[grades < 0]
    if len(opposite):
        text += f", and contradicts it in {len(opposite)} ({_names(opposite)})"
    return text


def _names(comparisons: pd.Series) -> str:
    """List the comparisons by their index labels. A long list is shortened."""
    names = []
    for label in comparisons.index:
        codes = label if isinstance(label, tuple) else (label,)
        names.append(" ".join(in_words(code) for code in codes))
    if len(names) <= MOST_NAMES:
        return listed(names)
    first = names[: MOST_NAMES - 1]
    return listed([*first, f"{len(names) - len(first)} more"])
