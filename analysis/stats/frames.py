"""What every analysis does to its long frame: split it, and turn columns into a model matrix."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

Columns = str | Sequence[str]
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
    frames = [pd.DataFrame(labels, index=frame.index).join(frame) for labels, frame in parts if len(frame)]
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


def per_measure(
    data: pd.DataFrame,
    measures: Columns,
    by: Columns,
    analyse: Callable[[pd.DataFrame, pd.Series], pd.DataFrame],
) -> pd.DataFrame:
    """Stack `analyse(rows, log(1 + measure))` over `by` and the measures, without rows that lack a value."""
    parts = []
    for labels, rows in split(data, by):
        for measure in as_list(measures):
            if len(known := rows.dropna(subset=measure)):
                parts.append((labels | {"measure": measure}, analyse(known, np.log1p(known[measure]))))
    return stack(parts)


def levels(column: pd.Series) -> list[Any]:
    """The levels that occur, in the order of the categories, or else sorted. The first is the reference."""
    return list(column.astype("category").cat.remove_unused_categories().cat.categories)


def model_matrix(data: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """`Intercept`, numbers as they are, and a column `name[level]` for each level but the first."""
    matrix = {"Intercept": pd.Series(1.0, index=data.index)}
    for name in as_list(columns):
        if pd.api.types.is_numeric_dtype(data[name]):
            matrix[name] = data[name]
        else:
            matrix |= {f"{name}[{level}]": data[name] == level for level in levels(data[name])[1:]}
    return pd.DataFrame(matrix).astype(float)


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
