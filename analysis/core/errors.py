"""Errors that the user can correct, and functions that help to write their messages.

The command line prints the message of such an error without a traceback.
"""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

MOST_CHOICES = 20


class GazeError(Exception):
    """The error that is raised for bad input or a failed build. Its message names the cause.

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
    """The error that is raised when data or a model is not on disk and cannot be downloaded."""


def require(columns: Iterable[str], wanted: Iterable[str]) -> None:
    """Raise a `GazeError` if a `wanted` name is not among the `columns`."""
    present = list(columns)
    for name in wanted:
        if name not in present:
            advice = did_you_mean(str(name), map(str, present))
            raise GazeError(f"The data has no column {name!r}. {advice}")


def require_covariates(covariates: Iterable[str], wanted: Iterable[str], argument: str) -> None:
    """Raise a `GazeError` if a `wanted` name, given in `argument`, is not a covariate."""
    for name in set(wanted) - set(covariates):
        raise GazeError(f"`{argument}` names {name!r}. Add that column to `covariates`.")


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """Return a question that suggests the closest choice. If none is close, list the choices.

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
    """Describe the first row of a table by its values in `columns`. Absent columns are skipped."""
    return ", ".join(f"{name} {table[name].iloc[0]}" for name in columns if name in table)


def listed(names: Iterable[Any]) -> str:
    """Join the names with commas and "and", for use in a sentence.

    >>> listed(["a", "b", "c"]), listed([])
    ('a, b and c', 'none')
    """
    texts = [str(name) for name in names]
    if not texts:
        return "none"
    if len(texts) == 1:
        return texts[0]
    return ", ".join(texts[:-1]) + " and " + texts[-1]
