"""What every analysis does to its long frame: check it, split it, and make a model matrix."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from threadpoolctl import threadpool_limits

from analysis.checks import as_list, logged, require_frame, require_numbers
from analysis.errors import GazeError, require_covariates
from analysis.log import Log
from analysis.reading.covariates import wide_ranging_among

Columns = str | Sequence[str]
Labels = dict[str, Any]  # The columns that say what a table is of, and their values.
ALPHA = 0.05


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
    with threadpool_limits(1):  # Threads slow down matrices as small as these.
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


def model_matrix(data: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """`Intercept`, numbers as they are, and a 0/1 `name[level]` for each level but the first."""
    matrix = {"Intercept": np.ones(len(data))}
    for name in as_list(columns):
        if is_numeric_dtype(data[name]):
            matrix[name] = data[name].to_numpy(float)
        else:
            for level in levels(data[name])[1:]:
                matrix[f"{name}[{level}]"] = (data[name] == level).to_numpy(float)
    return pd.DataFrame(matrix, data.index)


def drop_collinear(matrix: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The matrix without the columns that earlier ones determine, and those columns' names."""
    basis = np.empty((len(matrix), 0))
    dropped = []
    for name, column in zip(matrix, matrix.to_numpy().T, strict=True):
        unexplained = column - basis @ (basis.T @ column)
        if np.linalg.norm(unexplained) <= 1e-7 * np.linalg.norm(column):
            dropped.append(name)
        else:
            basis = np.column_stack([basis, unexplained / np.linalg.norm(unexplained)])
    return matrix.drop(columns=dropped), dropped
