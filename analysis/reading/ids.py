"""Compare the spellings of ids and levels, and refuse ids that leave it unclear who read what."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from analysis.core.errors import GazeError, name_row
from analysis.core.frames import squash
from analysis.core.log import Log

# A column with such a name usually divides the readers, so that each reader has one level.
GROUPS_OF_READERS = ".*group|population|cohort|l1"


def as_label(cell: str) -> str:
    """Return the cell with a whole number in one spelling: 12 for 12.0 and for １２."""
    if cell.isdecimal():
        return unicodedata.normalize("NFKC", cell)
    return re.sub(r"^(-?\d+)(\.0+|,00?)$", r"\1", cell)


def plain_id(label: str) -> str:
    """Return an id in a form that ignores case, extra spaces and leading zeros.

    >>> plain_id("P01"), plain_id("2.0"), plain_id("1.10")
    ('p1', '2', '1.10')
    """
    label = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return re.sub(r"(?<![\d.])0+(?=\d)", "", as_label(label))


def plain(label: str) -> str:
    """Return a level or value in the form of `plain_id`, and with decimals in their shortest form.

    >>> plain("P01"), plain("2,50"), plain("2.0"), plain("1.01")
    ('p1', '2.5', '2', '1.01')
    """
    if re.fullmatch(r"-?\d+[.,]\d+", label.strip()):
        label = label.strip().replace(",", ".").rstrip("0").rstrip(".")
    return plain_id(label)


def spelt_as(labels: pd.Series, levels: Sequence[str]) -> pd.Series:
    """Respell each label as the level that it matches, if it matches exactly one level."""

    def level_of(label: str) -> str:
        alike = [level for level in levels if plain(level) == plain(label)]
        return alike[0] if len(alike) == 1 else label

    return labels.map(level_of, na_action="ignore").astype("category")


def twins(labels: Iterable[str], simplify: Callable[[str], str] = plain) -> list[str]:
    """Return the first two labels that differ only in spelling, or an empty list."""
    seen: dict[str, str] = {}
    for label in labels:
        if seen.setdefault(simplify(label), label) != label:
            return [seen[simplify(label)], label]
    return []


def refuse_twins(labels: pd.Series, remedy: str, simplify: Callable[[str], str] = plain) -> None:
    """Refuse two labels that differ only in spelling, such as P01 and p1.

    `remedy` tells the user what to do if the labels are meant to be different.
    """
    if pair := twins(map(str, labels.dropna().unique()), simplify):
        raise GazeError(
            f"{labels.name} is both {pair[0]!r} and {pair[1]!r}. If these labels mean the same, "
            f"spell them the same way. If not, {remedy}."
        )


def refuse_sessions_as_readers(readers: pd.Series, taken: str, rivals: pd.DataFrame) -> None:
    """Refuse if the column `taken` for the participant seems to identify sessions.

    This is the case if one of the `rivals`, the other columns that could identify the participant,
    groups several of the `readers` together.
    """
    for name, rival in rivals.items():
        pairs = pd.DataFrame({"ours": readers, "theirs": rival}).dropna().drop_duplicates()
        if pairs["ours"].is_unique and not pairs["theirs"].is_unique:
            raise GazeError(
                f"By {taken} there are {len(pairs)} readers, and by {name} "
                f"{pairs['theirs'].nunique()}. Name the column that identifies readers with "
                f"--column participant={name}, or under data.columns in the study file. If trial "
                f"numbers restart in each session, also give trial={taken}+COLUMN."
            )


def check_readers_of_groups(
    rows: pd.DataFrame, factors: Sequence[str], taken: str, log: Log
) -> None:
    """Check for readers who are numbered within groups, so that two people have the same id.

    The sign is a reader who has the same item at two levels of a factor. That is refused if the
    factor's name suggests groups of readers. Otherwise it can be the design, and gets a note.
    """
    reading = ["participant", *rows.filter(["item", "text"])][:2]
    for name in rows.filter(["group", *factors]) if len(reading) == 2 else []:
        seen = rows[[*reading, name]].drop_duplicates().dropna()
        repeated = seen[seen.duplicated(reading)]
        if repeated.empty:
            continue
        advice = (
            f"If each level of {name} has its own readers, give --column participant={name}+"
            f"{taken}, or `participant: [{name}, {taken}]` under data.columns."
        )
        if re.fullmatch(GROUPS_OF_READERS, squash(name)):
            raise GazeError(
                f"Several levels of {name} have {name_row(repeated, reading)}. {advice} If the "
                f"same people took part at each level, give participant={taken}."
            )
        if repeated["participant"].nunique() == seen["participant"].nunique():
            log.aside(
                f"Every reader has the same {reading[1]} at several levels of {name}. {advice}"
            )
