"""Side tables, such as readers' ages or words' frequencies, joined to the data."""

import pandas as pd

from analysis.errors import GazeError, name_row
from analysis.io.columns import KEYS
from analysis.io.exports import is_copy, is_passenger
from analysis.io.identities import plain
from analysis.labels import listed
from analysis.log import Log
from analysis.schema import trial_ids

IDS = [*KEYS, "position", "word"]


def ids_of(side: pd.DataFrame) -> list[str]:
    """Its columns that could say which rows it is about."""
    return list(side.filter(IDS))


def joined(
    rows: pd.DataFrame, side: pd.DataFrame, name: str, factors: list[str], log: Log
) -> pd.DataFrame:
    """The rows with the side table's columns, matched on the ids and factors that both have."""
    side = side.drop(columns="file")
    if {"position", "word"} <= set(rows) & set(side):
        side = side.drop(columns="word")  # The position says which word, however it is spelt.
    key = [
        column for column in dict.fromkeys([*IDS, *factors]) if column in rows and column in side
    ]
    if not key:
        raise GazeError(
            f"{name} shares no id with the data, such as participant or item. "
            "Name its columns under data.columns."
        )
    shared = [column for column in side.columns.drop(key) if column in rows]
    for column in shared:
        if not is_passenger(column) and not is_copy(column):
            raise GazeError(f"Both {name} and the data have a column for {column}. Rename one.")

    once = _once_each(side.drop(columns=shared), key, name)
    wanted = _keys(rows, key)
    places = _keys(once, key).get_indexer(wanted)
    is_found = places >= 0
    if not is_found.any():
        raise GazeError(
            f"No row of {name} matches the data on {listed(key)}. It opens with "
            f"{name_row(side, key)}, and the data with {name_row(rows, key)}."
        )
    if unused := (~_keys(side, key).isin(wanted)).sum():
        # Not out of everything: the answers to fillers still count for a reader's accuracy.
        reason = f"in {name}, but not in the data"
        log.exclude(unused, of=len(side), unit="row", reason=reason, scope="the joined table")
    log.aside(f"{name} was joined on {listed(key)}, to {_share(rows, is_found, key)}.")
    added = once.drop(columns=key).reset_index(drop=True).reindex(places)
    return rows.join(added.set_axis(rows.index))


def _once_each(side: pd.DataFrame, key: list[str], name: str) -> pd.DataFrame:
    """Rows may repeat their ids, as several answers to one text do, if nothing used differs."""
    side = side.dropna(subset=key)
    if not _keys(side, key).has_duplicates:
        return side
    used = side[[column for column in side if not is_passenger(column)]].drop_duplicates()
    repeated = used[_keys(used, key).duplicated()]
    if len(repeated):
        raise GazeError(
            f"{name} has different rows for {name_row(repeated, key)}. Keep one, or name the id "
            "that sets them apart under data.columns."
        )
    return used


def _keys(table: pd.DataFrame, key: list[str]) -> pd.MultiIndex:
    """Programs differ in how they write an id: 01 or 1, P1 or p1."""
    ids = [table[name].astype("category").map(lambda label: plain(str(label))) for name in key]
    return pd.MultiIndex.from_arrays(ids)


def _share(rows: pd.DataFrame, is_found: pd.Series, key: list[str]) -> str:
    if {"position", "word"} & set(key) or "participant" not in rows:
        return f"{is_found.sum():,} of {len(rows):,} words"
    trials = trial_ids(rows)
    return f"{trials[is_found].nunique():,} of {trials.nunique():,} trials"
