"""Papermill only warns of a parameter that a notebook does not have. Here that is an error."""

import ast
from itertools import pairwise

from IPython import get_ipython

from analysis.errors import GazeError, did_you_mean

INJECTED = "# Parameters\n"
# A build passes these to every notebook.
OURS = ["study", "out", "settings"]


def refuse_unknown_parameters() -> None:
    """Compare the cell that papermill put in with the parameters' cell, which ran just before."""
    shell = get_ipython()
    cells = shell.user_ns["In"][1:] if shell else []
    pairs = [pair for pair in pairwise(cells) if pair[1].startswith(INJECTED)]
    if not pairs:
        return
    known, given = map(_assigned, pairs[0])
    # A user's own cell may have that heading too, but then follows no cell like ours.
    if set(OURS) <= set(known):
        for name in given:
            if name not in known:
                advice = did_you_mean(name, known)
                raise GazeError(f"The notebook has no parameter {name!r}. {advice}")


def _assigned(cell: str) -> list[str]:
    names = [node for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name)]
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]
