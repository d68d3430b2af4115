"""What every analysis does to its long frame: split it, and turn columns into a model matrix."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

Columns = str | Sequence[str]
Term = str | tuple[str, ...]  # A column, or the interaction of several.
ALPHA = 0.05


def as_list(columns: Columns) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns)


def split(data: pd.DataFrame, by: Columns) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """The labels and rows of each combination of `by`; with no columns, the whole frame."""
    if not (columns := as_list(by)):
        yield {}, data
        return
    for values, rows in data.groupby(columns, observed=True, sort=False):
        yield dict(zip(columns, values, strict=True)), rows


def stack(parts: Sequence[tuple[dict[str, Any], pd.DataFrame]]) -> pd.DataFrame:
    """Frames one below the other, each behind its labels."""
    frames = [
        pd.DataFrame(labels, index=frame.index).join(frame) for labels, frame in parts if len(frame)
    ]
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


def per_measure(
    data: pd.DataFrame,
    measures: Columns,
    by: Columns,
    analyse: Callable[[pd.DataFrame, pd.Series], pd.DataFrame],
) -> pd.DataFrame:
    """Stack `analyse(rows, log(1 + measure))` over `by` and the measures, without rows that lack a value."""
    parts = []
    with threadpool_limits(1):  # Threads slow matrices this small, tenfold on a busy machine.
        for (labels, rows), measure in product(split(data, by), as_list(measures)):
            if len(known := rows.dropna(subset=measure)):
                parts.append(
                    (labels | {"measure": measure}, analyse(known, np.log1p(known[measure])))
                )
    return stack(parts)


def levels(column: pd.Series) -> list[Any]:
    """The levels that occur, in the order of the categories, or else sorted. The first is the reference."""
    return list(column.astype("category").cat.remove_unused_categories().cat.categories)


def logged(data: pd.DataFrame) -> pd.DataFrame:
    """The frame with log(1 + f) for `frequency`, if it has that column."""
    return data.assign(**np.log1p(data.filter(["frequency"])))


def within_fences(values: pd.Series) -> pd.Series:
    """Whether each value lies within a box plot's fences: 1.5 interquartile ranges beyond the quartiles.

    >>> within_fences(pd.Series([0, 10, 11, 12, 15])).tolist()
    [False, True, True, True, True]
    """
    lower, upper = values.quantile([0.25, 0.75])
    reach = 1.5 * (upper - lower)
    return values.between(lower - reach, upper + reach)


def columns_of(terms: Sequence[Term]) -> list[str]:
    return list(dict.fromkeys(name for term in terms for name in as_list(term)))


def model_matrix(
    data: pd.DataFrame, terms: str | Sequence[Term], sum_coded: Sequence[str] = ()
) -> pd.DataFrame:
    """`Intercept`, numbers as they are, a column `name[level]` for each level but the first, and products.

    A level's column is 1 or 0. If `sum_coded` it is centred (±0.5 for two levels), so that the other terms
    are averages over its levels. Either way its coefficient is that level minus the first.
    """

    def coded(name: str) -> dict[str, pd.Series]:
        if pd.api.types.is_numeric_dtype(data[name]):
            return {name: data[name].astype(float)}
        found = levels(data[name])
        centre = 1 / len(found) if name in sum_coded else 0.0
        return {f"{name}[{level}]": (data[name] == level) - centre for level in found[1:]}

    matrix = {"Intercept": np.ones(len(data))}
    for term in [terms] if isinstance(terms, str) else terms:
        for parts in product(*(coded(name).items() for name in as_list(term))):
            matrix[" × ".join(name for name, _ in parts)] = np.prod(
                [values for _, values in parts], axis=0
            )
    return pd.DataFrame(matrix, data.index)


def drop_collinear(matrix: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The matrix without the columns that earlier ones determine, and the names of those columns."""
    basis = np.empty((len(matrix), 0))
    dropped = []
    for name, column in zip(matrix, matrix.to_numpy().T, strict=True):
        rest = column - basis @ (basis.T @ column)
        if np.linalg.norm(rest) <= 1e-7 * np.linalg.norm(column):
            dropped.append(name)
        else:
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
    return matrix.drop(columns=dropped), dropped
