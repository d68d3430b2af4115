"""A condition code, such as a to h -> the factors that it stands for."""

from collections.abc import Mapping

import pandas as pd

from analysis.errors import GazeError
from analysis.io.columns import free_name
from analysis.io.exports import COPY, Copy
from analysis.io.identities import spelt_as
from analysis.log import Log
from analysis.reading.choosing import trials_with

CODE = f"{COPY}code:"
# For each column, its codes, and for each code a level of each factor.
Recodes = Mapping[str, Mapping[str, Mapping[str, str]]]


def code_copies(recodes: Recodes) -> dict[str, Copy]:
    """What to read from the files."""
    return {CODE + column: Copy([column]) for column in recodes}


def factors_made(recodes: Recodes) -> list[str]:
    """The columns that recoding adds."""
    names = (name for codes in recodes.values() for levels in codes.values() for name in levels)
    return list(dict.fromkeys(map(free_name, names)))


def with_factors(rows: pd.DataFrame, recodes: Recodes) -> pd.DataFrame:
    """The rows with factors in place of each code that they have."""
    for column, levels in recodes.items():
        if CODE + column in rows:
            codes = spelt_as(rows[CODE + column], list(levels))
            rows = rows.drop(columns=CODE + column)
            for factor, level_of in pd.DataFrame(levels).T.items():
                rows[free_name(factor)] = codes.map(level_of).astype("category")
    return rows


def recoded(rows: pd.DataFrame, recodes: Recodes, log: Log) -> pd.DataFrame:
    """The same, without the trials of other codes."""
    for column, levels in recodes.items():
        if CODE + column not in rows:
            continue
        codes = spelt_as(rows[CODE + column], list(levels))
        present = sorted(codes.dropna().unique())
        for code in levels:
            if code not in present:
                raise GazeError(f"recode gives {column} the code {code!r}, but it has {present}.")
        rows = with_factors(rows, {column: levels})
        rows = trials_with(rows, codes.rename(column), list(levels), log)
    return rows
