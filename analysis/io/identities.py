"""Labels that may or may not be one and the same: p01 and P1, or 2.0 and 2."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from analysis.errors import GazeError

NO_VALUE = ["NA", "N/A", "NaN", "nan"]


def plain(label: str) -> str:
    """A label without what programs and typists change: case, spacing and padding zeros.

    >>> plain("P01"), plain("2,50"), plain("2.0"), plain("1.01")
    ('p1', '2.5', '2', '1.01')
    """
    label = " ".join(label.casefold().split())
    if re.fullmatch(r"-?\d+[.,]\d+", label):
        label = label.replace(",", ".").rstrip("0").rstrip(".")
    return re.sub(r"(?<![\d.])0+(?=\d)", "", label)


def spelt_as(labels: pd.Series, levels: Sequence[str]) -> pd.Series:
    """The labels, each in the spelling of the one level that it stands for, if there is one."""

    def level_of(label: str) -> str:
        alike = [level for level in levels if plain(level) == plain(label)]
        return alike[0] if len(alike) == 1 else label

    return labels.map(level_of, na_action="ignore").astype("category")


def twins(labels: Iterable[str]) -> list[str]:
    """The first two labels that differ in spelling only; none if there are none."""
    seen: dict[str, str] = {}
    for label in labels:
        if seen.setdefault(plain(label), label) != label:
            return [seen[plain(label)], label]
    return []


def refuse_twins(labels: pd.Series, remedy: str) -> None:
    """`remedy` says how to keep them apart."""
    if pair := twins(map(str, labels.dropna().unique())):
        raise GazeError(
            f"{labels.name} is both {pair[0]!r} and {pair[1]!r}. "
            f"If they are the same, spell them alike. If not, {remedy}."
        )


def refuse_sessions_as_readers(readers: pd.Series, taken: str, rivals: pd.DataFrame) -> None:
    """Refuse if another column that could name the reader puts several of ours together."""
    for name, rival in rivals.items():
        pairs = pd.DataFrame({"ours": readers, "theirs": rival}).dropna().drop_duplicates()
        if pairs["ours"].is_unique and not pairs["theirs"].is_unique:
            raise GazeError(
                f"By {taken} there are {len(pairs)} readers, and by {name} "
                f"{pairs['theirs'].nunique()}. Name the reader's column with --column "
                f"participant={name}, or under data.columns in the study file. If each session "
                f"numbers its trials anew, also give trial={taken}+COLUMN."
            )
