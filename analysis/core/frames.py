"""Steps that the analyses share: check a data frame, split it, take logs and stack the results."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype
from threadpoolctl import ThreadpoolController

from analysis.core.errors import GazeError, require, require_covariates
from analysis.core.log import Log

Columns = str | Sequence[str]
Labels = dict[str, Any]  # The columns and values that identify one part of a result.
ALPHA = 0.05
# By default, a covariate is logged if its 95th percentile is at least this many times its 5th.
# Percentages and durations stay below this ratio.
WIDE_RANGE = 100


def checked(data: pd.DataFrame, measures: Columns, *others: Columns) -> pd.DataFrame:
    """Return the data with a new index, or raise a `GazeError` if a needed column is unusable.

    The index is reset because the analyses match rows by index, so it must be unique.
    """
    other_names = [name for columns in others for name in as_list(columns)]
    require_frame(data, [*as_list(measures), *other_names])
    require_numbers(data, as_list(measures))
    if "measure" in other_names:
        raise GazeError(
            "The name 'measure' is reserved for a column of the results. Rename the column "
            "'measure' in your data."
        )
    return data.reset_index(drop=True)


def as_categories(data: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """Return the data with those `columns` that hold numbers or booleans made categorical."""
    numeric = [name for name in as_list(columns) if is_numeric_dtype(data[name])]
    return data.astype(dict.fromkeys(numeric, "category"))


def split(data: pd.DataFrame, by: Columns) -> Iterator[tuple[Labels, pd.DataFrame]]:
    """Yield the labels and rows of each combination of `by`, or all rows if `by` is empty."""
    columns = as_list(by)
    if not columns:
        yield {}, data
        return
    for values, rows in data.groupby(columns, observed=True, sort=False):
        yield dict(zip(columns, values, strict=True)), rows


def copies_of_text(rows: pd.DataFrame, conditions: Sequence[str], key: list[str]) -> list[str]:
    """Return the conditions that are needed, beside the `key`, to tell the rows apart.

    A factor that only varies between the words of a text is not among them.
    """
    needed = list(conditions)
    for name in conditions:
        others = [other for other in needed if other != name]
        if not rows.duplicated([*others, *key]).any():
            needed = others
    return needed


def stack(parts: Sequence[tuple[Labels, pd.DataFrame]]) -> pd.DataFrame:
    """Concatenate the tables, after adding each table's labels as its first columns."""
    frames = []
    for labels, frame in parts:
        if len(frame):
            frames.append(pd.DataFrame(labels, index=frame.index).join(frame))
    if not frames:
        return pd.DataFrame()
    return pd.concat(frames, ignore_index=True)


def per_measure(
    data: pd.DataFrame,
    measures: Columns,
    by: Columns,
    analyse: Callable[[pd.DataFrame, pd.Series], pd.DataFrame],
) -> pd.DataFrame:
    """Call `analyse(rows, log(1 + measure))` for each measure and each combination of `by`.

    The results are stacked into one table. Rows in which the measure is empty are left out.
    """
    parts = []
    with one_thread():
        for labels, rows in split(data, by):
            for measure in as_list(measures):
                known = rows.dropna(subset=measure)
                if len(known):
                    table = analyse(known, logged(known[measure]))
                    parts.append((labels | {"measure": measure}, table))
    return stack(parts)


def levels(column: pd.Series) -> list[Any]:
    """Return the levels that occur, sorted unless the column is a `Categorical` with its own order.

    The first level is the reference level.
    """
    return list(column.astype("category").cat.remove_unused_categories().cat.categories)


def logs_to_take(
    data: pd.DataFrame, covariates: Columns, stated: Columns | None, log: Log
) -> list[str]:
    """Return the covariates that enter the model as log(1 + value).

    These are the `stated` covariates. If `stated` is None, they are the covariates that span orders
    of magnitude, and each gets a note in the log.
    """
    if stated is not None:
        require_covariates(as_list(covariates), as_list(stated), "logged")
        require_numbers(data, as_list(stated))
        return as_list(stated)
    wide = wide_ranging_among(data, as_list(covariates))
    for name in wide:
        log.note(
            f"{name} spans orders of magnitude, so it enters as log(1 + {name}). To choose "
            "yourself, list the covariates to log in `logged`."
        )
    return wide


def with_logs(data: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """Return the data with each value in `columns` replaced by log(1 + value)."""
    return data.assign(**{name: logged(data[name]) for name in as_list(columns)})


def length_variants(covariates: Columns, length: str | None) -> dict[bool, list[str]]:
    """Return the covariates of each model to fit. The key says whether `length` is among them.

    >>> length_variants(["pos", "len"], "len")
    {True: ['pos', 'len'], False: ['pos']}
    >>> length_variants("pos", "len")
    {False: ['pos']}
    """
    names = as_list(covariates)
    others = [name for name in names if name != length]
    return {True: names, False: others} if length in names else {False: names}


def within_fences(values: pd.Series) -> pd.Series:
    """Return whether each value lies within the fences of a box plot.

    The fences are 1.5 interquartile ranges beyond the quartiles.

    >>> within_fences(pd.Series([0, 10, 11, 12, 15])).tolist()
    [False, True, True, True, True]
    """
    lower, upper = values.quantile([0.25, 0.75])
    reach = 1.5 * (upper - lower)
    return values.between(lower - reach, upper + reach)


def as_list(names: str | Sequence[str]) -> list[str]:
    """Return one name or several names as a list."""
    return [names] if isinstance(names, str) else list(names)


@lru_cache(maxsize=4096)  # Reading a folder compares the same few names many thousand times.
def squash(name: str) -> str:
    """Return a name in lower case with only its letters and digits, for loose matching."""
    return re.sub(r"[\W_]", "", name.casefold())


def require_frame(data: pd.DataFrame, columns: Iterable[str] = ()) -> None:
    """Raise a `GazeError` unless the data is a DataFrame that has rows and the `columns`.

    The `columns` must not hold infinite values.
    """
    if not isinstance(data, pd.DataFrame):
        raise GazeError(f"The data must be a pandas DataFrame, not a {type(data).__name__}.")
    if len(data) == 0:
        raise GazeError("The data has no rows.")
    for name in columns:
        require(data.columns, [name])
        infinite = data[name].isin([np.inf, -np.inf]).sum() if is_float_dtype(data[name]) else 0
        if infinite:
            raise GazeError(
                f"The column {name!r} is infinite in {infinite:,} rows. Remove those rows, or make "
                "the values empty."
            )


def require_numbers(data: pd.DataFrame, columns: Iterable[str]) -> None:
    """Raise a `GazeError` if one of the `columns` holds anything but numbers or booleans."""
    for name in columns:
        holds_numbers = is_numeric_dtype(data[name]) or is_bool_dtype(data[name])
        if not holds_numbers and data[name].notna().any():
            raise GazeError(
                f"The column {name!r} must hold numbers, not {data[name].dtype}. Convert the "
                "column to numbers, and leave missing values empty."
            )


def logged(values: pd.Series) -> pd.Series:
    """Return log(1 + value), or raise a `GazeError` if a value is negative."""
    negative = (values < 0).sum()
    if negative:
        raise GazeError(
            f"The column {values.name!r} is negative in {negative:,} rows, but this analysis takes "
            "its log. If the values are already logged or centred, give the original values."
        )
    return np.log1p(values.astype(float))


def wide_ranging_among(rows: pd.DataFrame, covariates: Sequence[str]) -> list[str]:
    """Return the covariates that span orders of magnitude, such as word frequencies.

    These covariates are logged by default.

    >>> rows = pd.DataFrame({"rate": [0, 2, 40, 900], "zipf": [2, 3.3, 4.6, 6]})
    >>> wide_ranging_among(rows, ["rate", "zipf"])
    ['rate']
    """
    wide = []
    for name, values in rows.filter(covariates).select_dtypes("number").astype(float).items():
        low, high = 1 + values[values > 0].quantile([0.05, 0.95])
        if values.min() >= 0 and high >= WIDE_RANGE * low:
            wide.append(str(name))
    return wide


def one_thread() -> AbstractContextManager:
    """Return a context in which the numerical libraries use a single thread.

    With more threads, small matrices are slower and the results are rounded differently.
    """
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> ThreadpoolController:
    """Find the thread pools. This is cached, because it takes as long as a small fit."""
    return ThreadpoolController()
