"""A paper's claims as checks on result tables, and the rules that turn checks into verdicts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.corpus.schema import MEASURES
from analysis.report.labels import listed

Tables = Mapping[str, pd.DataFrame]
CLOSE_SHARE = 0.75
RULE = "Claims: exact if every check of the claim comes out as stated, close if three in four do."


@dataclass(frozen=True)
class Claim:
    """`check` says of each comparison that the claim covers whether it comes out so in the rebuilt tables.

    `retest` grades the same comparisons under the stricter analysis: 1 if shown, -1 if the opposite is
    shown, 0 if neither. Either may find nothing to look at, and the claim is then not run or not tested.
    A claim `about_most` of its comparisons is decided by their majority, and any other by every one.
    """

    section: str
    text: str
    check: Callable[[Tables], pd.Series] | None = None
    retest: Callable[[Tables], pd.Series] | None = None
    cause: str = "Cause unknown."
    caveat: str = ""
    about_most: bool = False

    def reproduction(self, tables: Tables) -> dict[str, str]:
        checks = _apply(self.check, tables)
        if checks.empty:
            return {"rebuilt": "", "verdict": "not run", "note": self.cause}
        verdict = "exact" if checks.all() else "close" if checks.mean() >= CLOSE_SHARE else "differs"
        note = "" if checks.all() else f"Not so for {_names(checks[~checks])}. {self.cause}"
        return {"rebuilt": f"{checks.sum()} of {len(checks)} checks", "verdict": verdict, "note": note}

    def robustness(self, tables: Tables) -> dict[str, str]:
        grades = _apply(self.retest, tables)
        if grades.empty:
            return {
                "robustness": "not tested",
                "evidence": self.caveat or self.cause * _apply(self.check, tables).empty,
            }
        verdict = "fails" if (grades < 0).any() else "holds" if (grades > 0).all() else "inconclusive"
        if self.about_most:
            verdict = (
                "holds" if (grades > 0).mean() > 0.5 else "fails" if (grades < 0).mean() >= 0.5 else "inconclusive"
            )
        evidence = f"Shown in {(grades > 0).sum()} of {len(grades)} comparisons"
        if (grades < 0).any():
            evidence += f"; the opposite for {_names(grades[grades < 0])}"
        return {"robustness": verdict, "evidence": f"{evidence}. {self.caveat}".strip()}


def side_of_zero(rows: pd.DataFrame) -> pd.Series:
    """1 where the interval from `low` to `high` lies above zero, -1 where below, and else 0."""
    return (rows["low"] > 0).astype(int) - (rows["high"] < 0).astype(int)


def gap(larger: pd.DataFrame, smaller: pd.DataFrame) -> pd.DataFrame:
    """The difference in `value` with its `se`, taking the two as independent. Rows match by index."""
    difference = larger["value"] - smaller["value"]
    return pd.DataFrame({"value": difference, "se": np.hypot(larger["se"], smaller["se"])}).dropna()


def beyond_noise(rows: pd.DataFrame) -> pd.Series:
    margin = 1.96 * rows["se"]
    return side_of_zero(pd.DataFrame({"low": rows["value"] - margin, "high": rows["value"] + margin}))


def _apply(test: Callable[[Tables], pd.Series] | None, tables: Tables) -> pd.Series:
    try:
        return test(tables) if test else pd.Series()
    except MissingTable:
        return pd.Series()


def _names(checks: pd.Series) -> str:
    labels = [label if isinstance(label, tuple) else (label,) for label in checks.index]
    names = [" ".join(part.upper() if part in MEASURES else str(part) for part in label) for label in labels]
    return listed(names if len(names) <= 5 else [*names[:4], f"{len(names) - 4} more"])


class MissingTable(KeyError):
    """The study did not build a table that a claim looks at."""


class BuiltTables(dict[str, pd.DataFrame]):
    def __missing__(self, name: str) -> pd.DataFrame:
        raise MissingTable(name)
