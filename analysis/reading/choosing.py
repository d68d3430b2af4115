"""Which readers and trials a study wants. The others go before anything in them can be refused."""

from collections.abc import Mapping, Sequence

import pandas as pd

from analysis.errors import GazeError, did_you_mean, name_row, require
from analysis.io.identities import spelt_as
from analysis.log import Log
from analysis.schema import trial_ids

Levels = Mapping[str, list[str]]


def without_readers(
    rows: pd.DataFrame, excluded: Sequence[str], log: Log, participant: str = "participant"
) -> pd.DataFrame:
    """The other readers' rows."""
    if not excluded:
        return rows
    require(rows, [participant])
    readers = rows[participant].astype(str)
    present = set(readers.unique())
    excluded = list(spelt_as(pd.Series(excluded), list(present)))
    for reader in excluded:
        if reader not in present:
            advice = did_you_mean(reader, sorted(present))
            raise GazeError(f"There is no reader {reader!r} to exclude. {advice}")
    if present <= set(excluded):
        raise GazeError("Every reader is excluded.")
    return log.drop(rows, readers.isin(excluded), f"the excluded readers are {', '.join(excluded)}")


def listed_levels_only(rows: pd.DataFrame, factors: Levels, log: Log) -> pd.DataFrame:
    """Leave out whole trials, or texts, at no level that the study lists, like fillers."""
    for factor in rows.filter(factors):
        levels = factors[factor]
        present = sorted(map(str, rows[factor].dropna().unique()))
        if not levels:
            continue
        if not set(levels) <= set(present):
            raise GazeError(
                f"The study gives {factor!r} the levels {levels}, but the data has {present}."
            )
        rows = trials_with(rows, rows[factor], levels, log)
    return rows


def trials_with(rows: pd.DataFrame, labels: pd.Series, wanted: list[str], log: Log) -> pd.DataFrame:
    """The trials in which some row's label is a wanted one. The others' labels are logged."""
    is_out = ~labels.isin(wanted).groupby(trial_ids(rows)).transform("any")
    others = labels[is_out].astype(str).fillna("(empty)").unique()
    return log.drop(rows, is_out, f"{labels.name} is {' or '.join(sorted(others))}")


def require_ids(rows: pd.DataFrame, names: Sequence[str]) -> None:
    """Refuse rows that lack one of these ids."""
    for name in rows.filter(names):
        lacking = rows[rows[name].isna()]
        if len(lacking):
            place = name_row(lacking.drop(columns=name), ["file", "participant", "trial"])
            raise GazeError(
                f"{name} is empty in {len(lacking):,} rows, first at {place}. Fill it in, or leave "
                "such trials out by listing a factor's levels in a study file."
            )
