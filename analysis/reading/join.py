"""Add side tables to the data, such as the readers' ages, and recode conditions into factors."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError, listed, name_row
from analysis.core.log import Log
from analysis.core.schema import bare, trial_ids
from analysis.reading.columns import free_name
from analysis.reading.formats import as_text
from analysis.reading.ids import plain_id, spelt_as
from analysis.reading.naming import Rows
from analysis.reading.options import Recodes, Source, factors_made
from analysis.reading.selection import trials_with


def join_and_recode(
    rows: Rows,
    sides: Mapping[str, Rows],
    source: Source,
    factors: Sequence[str],
    log: Log,
    done: Collection[str] = (),
) -> Rows:
    """Add the side tables, and turn condition codes into factors.

    `done` lists the columns that were recoded earlier. If the data and a side table both have a
    code, their rows are also matched on the factors of that code.
    """
    own = {name: codes for name, codes in source.recode.items() if name in [*rows.given, *done]}
    of_sides = {name: codes for name, codes in source.recode.items() if name not in own}
    rows = _recoded(rows, {name: own[name] for name in own if name not in done}, log)
    for name, side in sides.items():
        side = replace(_with_factors(side, own), given=side.given.filter(source.columns_named))
        rows = joined(rows, side, name, [*factors, *factors_made(own)], log)
    return _recoded(rows, of_sides, log)


def joined(rows: Rows, side: Rows, name: str, factors: Sequence[str], log: Log) -> Rows:
    """Add the side table's columns to the rows, matched on the ids and factors that both have."""
    table = rows.table
    added = side.table.drop(columns="file")
    if {"position", "word"} <= set(table) & set(added):
        added = added.drop(columns="word")  # The position identifies the word in any spelling.
    key = [one for one in dict.fromkeys([*side.ids, *factors]) if one in table and one in added]
    if not key:
        raise GazeError(
            f"{name} shares no id with the data, such as participant or item. "
            "Name its columns under data.columns."
        )
    for column in added.columns.drop(key).intersection(table.columns):
        raise GazeError(f"Both {name} and the data have a column for {column}. Rename one.")

    given = side.given.drop(columns=list(rows.given), errors="ignore")
    others = side.others.drop(columns=list(rows.others), errors="ignore")
    once = added.dropna(subset=key)
    if _keys(once, key).has_duplicates:
        once = _without_repeats(once, given, key, name)
        others = others[[]]
    wanted = _keys(_spelt_as_listed(table, once) if "word" in key else table, key)
    places = _keys(once, key).get_indexer(wanted)
    is_found = places >= 0
    if not is_found.any():
        raise GazeError(
            f"No row of {name} matches the data on {listed(key)}. The first row of that table has "
            f"{name_row(added, key)}, and the first row of the data has {name_row(table, key)}. "
            "Use the same ids in both."
        )
    if unused := (~_keys(added, key).isin(wanted)).sum():
        # The answers to fillers still count for a reader's accuracy, so the scope is limited.
        reason = f"in {name}, but not in the data"
        log.exclude(unused, of=len(added), unit="row", reason=reason, scope="the joined table")
    log.aside(f"{name} was joined on {listed(key)}, to {_share(table, is_found, key)}.")
    if lost := list(side.others.columns.difference(others.columns)):
        log.aside(
            f"These columns of {name} were not joined, because the data has them too or because "
            f"the table repeats its ids: {listed(lost)}."
        )

    def beside(frame: pd.DataFrame, of_side: pd.DataFrame) -> pd.DataFrame:
        matched = of_side.reindex(once.index).reset_index(drop=True).reindex(places)
        return frame.reindex(table.index).join(matched.set_axis(table.index))

    return replace(
        rows,
        table=beside(table, once.drop(columns=key)),
        given=beside(rows.given, given),
        others=beside(rows.others, others),
    )


def _without_repeats(
    side: pd.DataFrame, given: pd.DataFrame, key: list[str], name: str
) -> pd.DataFrame:
    """Keep one row for each id. Refuse repeated ids whose rows differ in a column that we use."""
    used = pd.concat([side, given.reindex(side.index)], axis="columns", ignore_index=True)
    once = side[~used.duplicated()]
    repeated = once[_keys(once, key).duplicated()]
    if len(repeated):
        raise GazeError(
            f"{name} has different rows for {name_row(repeated, key)}. Keep one, or name the id "
            "that sets them apart under data.columns."
        )
    return once


def _with_factors(rows: Rows, recodes: Recodes) -> Rows:
    """Add the factors of each code that the rows have."""
    factors = {}
    for column in rows.given.filter(recodes):
        codes = _codes(rows, column, recodes)
        for factor, level_of in pd.DataFrame(recodes[column]).T.items():
            factors[free_name(factor)] = codes.map(level_of).astype("category")
    return rows.with_table(rows.table.assign(**factors))


def _recoded(rows: Rows, recodes: Recodes, log: Log) -> Rows:
    """Add the factors, and leave out the trials whose code the study does not list."""
    for column in rows.given.filter(recodes):
        codes = _codes(rows, column, recodes)
        present = sorted(codes.dropna().unique())
        for code in recodes[column]:
            if code not in present:
                raise GazeError(
                    f"recode gives {column} the code {code!r}, but the data has only {present}. "
                    "Correct or remove that code."
                )
        rows = _with_factors(rows, {column: recodes[column]})
        rows = rows.with_table(trials_with(rows.table, codes, list(recodes[column]), log))
    return rows


def _codes(rows: Rows, column: str, recodes: Recodes) -> pd.Series:
    """The column's codes, spelt as in the study file."""
    codes = rows.as_given(column).astype("category").cat.rename_categories(as_text)
    return spelt_as(codes, list(recodes[column]))


def _spelt_as_listed(table: pd.DataFrame, side: pd.DataFrame) -> pd.DataFrame:
    """Respell each word as its nearest entry in the side table, ignoring punctuation and case."""

    def caseless(word: str) -> str:
        return plain_id(word).replace("’", "'")

    steps: list[Callable[[str], str]] = [str, bare, caseless, lambda word: caseless(bare(word))]
    # A later entry replaces an earlier one, so "Field." gets "field", and not "FIELD" or "field,".
    entries = sorted(side["word"].unique(), key=lambda entry: (-len(entry), entry))
    lookups = [(step, {step(entry): entry for entry in entries if step(entry)}) for step in steps]

    def as_listed(word: str) -> str:
        return next((found[step(word)] for step, found in lookups if step(word) in found), word)

    return table.assign(word=table["word"].astype("category").map(as_listed))


def _keys(table: pd.DataFrame, key: list[str]) -> pd.MultiIndex:
    """Each row's ids in a plain spelling, because programs write 01 or 1, and P1 or p1."""
    ids = []
    for name in key:
        labels = table[name].astype("category").map(str)
        ids.append(labels if name == "word" else labels.map(plain_id))
    return pd.MultiIndex.from_arrays(ids)


def _share(rows: pd.DataFrame, is_found: np.ndarray, key: list[str]) -> str:
    if {"position", "word"} & set(key) or "participant" not in rows:
        return f"{is_found.sum():,} of {len(rows):,} words"
    trials = trial_ids(rows)
    return f"{trials[is_found].nunique():,} of {trials.nunique():,} trials"
