"""Errors that the user can put right. The command prints their message without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class GazeError(Exception):
    """Bad input or a failed build, described in a sentence."""


class DataUnavailable(GazeError):
    """A study's data is in no local folder and could not be downloaded."""


def require(columns: Iterable[str], wanted: Iterable[str]) -> None:
    """Refuse a table that lacks one of the wanted columns."""
    present = list(columns)
    for name in wanted:
        if name not in present:
            advice = did_you_mean(str(name), map(str, present))
            raise GazeError(f"The data has no column {name!r}. {advice}")


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """The nearest choice as a question, or else the list of choices.

    >>> did_you_mean("mesures", ["measures", "title"])
    "Did you mean 'measures'?"
    """
    by_lower_case = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(name.lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[nearest[0]]!r}?"
    names = list(by_lower_case.values())
    return f"Choose from: {', '.join(names[:20])}{', …' if len(names) > 20 else ''}."
