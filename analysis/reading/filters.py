"""The rules under `keep`: which trials and words a study wants, by the files' own columns."""

from collections.abc import Mapping

import pandas as pd

from analysis.checks import require_numbers
from analysis.errors import GazeError
from analysis.io.exports import COPY, Copy
from analysis.io.identities import NO_VALUE, plain
from analysis.log import Log
from analysis.schema import trial_ids
from analysis.settings import Rule

RULED = f"{COPY}keep:"
# Opens the name of a column that marks words whose values are to go. The rest is the reason.
UNWANTED = "unwanted:"


def rule_copies(rules: Mapping[str, Rule]) -> dict[str, Copy]:
    """What to read from the files."""
    return {RULED + name: Copy([name], is_number=not rule.values) for name, rule in rules.items()}


def kept(rows: pd.DataFrame, rules: Mapping[str, Rule], log: Log) -> pd.DataFrame:
    """Apply each rule whose column the rows have.

    A trial that fails whole is left out. Single words are only marked, so that texts stay whole.
    """
    for name, rule in rules.items():
        if RULED + name not in rows:
            continue
        column = rows[RULED + name].rename(name)
        fails = ~_passes(column, rule)
        if fails.all():
            raise GazeError(f"keep leaves nothing: {name} is never {rule}. {_examples(column)}")
        trial = trial_ids(rows)
        is_out = fails.groupby(trial).transform("all")
        is_empty = column.isna().groupby(trial).transform("all")
        rows = rows.drop(columns=RULED + name)
        rows = log.drop(rows, is_out & is_empty, f"{name} is empty")
        rows = log.drop(rows, is_out[rows.index], f"{name} is not {rule}")
        if fails[rows.index].any():
            rows[f"{UNWANTED}{name} is not {rule}"] = fails
    return rows


def marks_in(rows: pd.DataFrame) -> list[str]:
    """The columns that mark unwanted words."""
    return [name for name in rows if str(name).startswith(UNWANTED)]


def without_marked(rows: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Leave out the marked rows altogether."""
    for mark in marks_in(rows):
        rows = log.drop(rows.drop(columns=mark), rows[mark], mark.removeprefix(UNWANTED))
    return rows


def _passes(column: pd.Series, rule: Rule) -> pd.Series:
    if rule.values:
        return _is_among(column, rule.values)
    require_numbers(column.to_frame(), [column.name])
    passes = column.notna()
    if rule.above is not None:
        passes &= column > rule.above
    if rule.below is not None:
        passes &= column < rule.below
    return passes


def _is_among(column: pd.Series, values: list[str]) -> pd.Series:
    """NA stands for an empty cell too."""
    spellings = {label: plain(str(label)) for label in column.dropna().unique()}
    for value in values:
        if value not in NO_VALUE and plain(value) not in spellings.values():
            raise GazeError(f"keep: {column.name} is never {value!r}. {_examples(column)}")
    wanted = set(map(plain, values))
    is_among = column.isin([label for label in spellings if spellings[label] in wanted])
    if set(values) & set(NO_VALUE):
        return is_among | column.isna()
    return is_among


def _examples(column: pd.Series) -> str:
    return f"Its values include {', '.join(map(str, column.dropna().unique()[:8]))}."
