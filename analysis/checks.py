"""What every function asks of the frame that a user hands it."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype

from analysis.errors import GazeError, require


def as_list(names: str | Sequence[str]) -> list[str]:
    """One name or several, as a list."""
    return [names] if isinstance(names, str) else list(names)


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
