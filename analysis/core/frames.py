"""What every analysis does to its data frame: check it, split it, and stack the results."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype
from threadpoolctl import ThreadpoolController

from analysis.core.errors import GazeError, require, require_covariates
from analysis.core.log import Log

Columns = str | Sequence[str]
Labels = dict[str, Any]  # The columns that say what a table is of, and their values.
ALPHA = 0.05
WIDE_RANGE = 100  # The 95th percentile over the 5th. Percentages and durations stay below it.


def checked(data: pd.DataFrame, measures: Columns, *others: Columns) -> pd.DataFrame:
    """The frame with its rows numbered afresh, or a `GazeError` if a needed column is unfit.

    The analyses match rows by their index, which must therefore be unique.
    """
    other_names = [name for columns in others for name in as_list(columns)]
    require_frame(data, [*as_list(measures), *other_names])
    require_numbers(data, as_list(measures))
    if "measure" in other_names:
        raise GazeError("The results have a column 'measure' of their own. Rename yours.")
    return data.reset_index(drop=True)


def as_categories(data: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """The frame with those columns made categorical, where they hold numbers or booleans."""
    numeric = [name for name in as_list(columns) if is_numeric_dtype(data[name])]
    return data.astype(dict.fromkeys(numeric, "category"))


def split(data: pd.DataFrame, by: Columns) -> Iterator[tuple[Labels, pd.DataFrame]]:
    """The labels and rows of each combination of `by`; with no columns, the whole frame."""
    columns = as_list(by)
    if not columns:
        yield {}, data
        return
    for values, rows in data.groupby(columns, observed=True, sort=False):
        yield dict(zip(columns, values, strict=True)), rows


def stack(parts: Sequence[tuple[Labels, pd.DataFrame]]) -> pd.DataFrame:
    """Frames one below the other, each behind its labels."""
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
    """Stack `analyse(rows, log(1 + measure))` over `by` and the measures.

    Rows that lack a value of the measure are left out.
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
    """The levels that occur, in the order of the categories, or else sorted.

    The first is the reference.
    """
    return list(column.astype("category").cat.remove_unused_categories().cat.categories)


def logs_to_take(
    data: pd.DataFrame, covariates: Columns, stated: Columns | None, log: Log
) -> list[str]:
    """The covariates that enter as log(1 + value): those stated, or those with a wide range."""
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
    """The frame with log(1 + value) in those columns."""
    return data.assign(**{name: logged(data[name]) for name in as_list(columns)})


def length_variants(covariates: Columns, length: str | None) -> dict[bool, list[str]]:
    """The covariates of each model to fit, by whether it has the column of `length`.

    >>> length_variants(["pos", "len"], "len")
    {True: ['pos', 'len'], False: ['pos']}
    >>> length_variants("pos", "len")
    {False: ['pos']}
    """
    names = as_list(covariates)
    others = [name for name in names if name != length]
    return {True: names, False: others} if length in names else {False: names}


def within_fences(values: pd.Series) -> pd.Series:
    """Whether each value lies within a box plot's fences.

    The fences are 1.5 interquartile ranges beyond the quartiles.

    >>> within_fences(pd.Series([0, 10, 11, 12, 15])).tolist()
    [False, True, True, True, True]
    """
    lower, upper = values.quantile([0.25, 0.75])
    reach = 1.5 * (upper - lower)
    return values.between(lower - reach, upper + reach)


def as_list(names: str | Sequence[str]) -> list[str]:
    """One name or several, as a list."""
    return [names] if isinstance(names, str) else list(names)


def squash(name: str) -> str:
    """A column's name without what people change in it: case, spaces and underscores."""
    return re.sub(r"[\W_]", "", name.casefold())


def require_frame(data: pd.DataFrame, columns: Iterable[str] = ()) -> None:
    """Refuse anything but a frame with rows, and with those columns free of infinities."""
    if not isinstance(data, pd.DataFrame):
        raise GazeError(f"The data must be a pandas DataFrame, not a {type(data).__name__}.")
    if len(data) == 0:
        raise GazeError("The data has no rows.")
    for name in columns:
        require(data.columns, [name])
        infinite = data[name].isin([np.inf, -np.inf]).sum() if is_float_dtype(data[name]) else 0
        if infinite:
            raise GazeError(f"The column {name!r} is infinite in {infinite:,} rows.")


def require_numbers(data: pd.DataFrame, columns: Iterable[str]) -> None:
    """Refuse a column that holds text."""
    for name in columns:
        holds_numbers = is_numeric_dtype(data[name]) or is_bool_dtype(data[name])
        if not holds_numbers and data[name].notna().any():
            raise GazeError(f"The column {name!r} must hold numbers, not {data[name].dtype}.")


def logged(values: pd.Series) -> pd.Series:
    """log(1 + value). A negative value is refused, and not lost."""
    negative = (values < 0).sum()
    if negative:
        raise GazeError(
            f"The column {values.name!r} is logged here, but is negative in {negative:,} rows."
        )
    return np.log1p(values.astype(float))


def wide_ranging_among(rows: pd.DataFrame, covariates: Sequence[str]) -> list[str]:
    """The covariates that are logged by default: those that span orders of magnitude, as rates do.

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
    """More threads slow down small matrices, and round differently."""
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding them takes as long as a small fit."""
    return ThreadpoolController()
