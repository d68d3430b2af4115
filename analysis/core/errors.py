"""Errors that the user can put right. The command prints their message without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

MOST_CHOICES = 20


class GazeError(Exception):
    """Bad input or a failed build, described in a sentence that names the cause.

    Examples
    --------
    >>> import analysis
    >>> try:
    ...     analysis.load_study("mcfx")
    ... except analysis.GazeError as error:
    ...     print(error)
    'mcfx' is neither a study file nor a bundled study. Did you mean 'mcfix'?
    """


class DataUnavailable(GazeError):
    """A study's data is in no local folder and could not be downloaded."""


def require(columns: Iterable[str], wanted: Iterable[str]) -> None:
    """Refuse a table that lacks one of the wanted columns."""
    present = list(columns)
    for name in wanted:
        if name not in present:
            advice = did_you_mean(str(name), map(str, present))
            raise GazeError(f"The data has no column {name!r}. {advice}")


def require_covariates(covariates: Iterable[str], wanted: Iterable[str], argument: str) -> None:
    """Refuse an argument that names anything but covariates."""
    for name in set(wanted) - set(covariates):
        raise GazeError(f"`{argument}` names {name!r}. Add that column to `covariates`.")


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """The nearest choice as a question, or else the list of choices.

    >>> did_you_mean("mesures", ["measures", "title"])
    "Did you mean 'measures'?"
    """
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1)
    if nearest:
        return f"Did you mean {by_lower_case[nearest[0]]!r}?"
    names = list(by_lower_case.values())
    if len(names) > MOST_CHOICES:
        names = [*names[:MOST_CHOICES], "…"]
    return f"Choose from: {', '.join(names)}."


def name_row(table: Any, columns: Iterable[str]) -> str:
    """A frame's first row in words, by those of the columns that it has."""
    return ", ".join(f"{name} {table[name].iloc[0]}" for name in columns if name in table)


def listed(names: Iterable[Any]) -> str:
    """Names as a list in a sentence.

    >>> listed(["a", "b", "c"]), listed([])
    ('a, b and c', 'none')
    """
    texts = [str(name) for name in names]
    if not texts:
        return "none"
    if len(texts) == 1:
        return texts[0]
    return ", ".join(texts[:-1]) + " and " + texts[-1]
