"""Turn predictors into centred numeric columns, which `fit_mixed` and lme4 treat identically."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from analysis.core.frames import levels

# For each unit that an experiment samples, the name of its column and the name that reports use.
UNITS = {"participant": "reader", "item": "item", "token": "word"}

Product = tuple[str, ...]  # The predictors that a term multiplies. The intercept has none.
Point = Mapping[str, Any]  # Values of some predictors. All other predictors are at their centres.


@dataclass(frozen=True)
class CentredColumn:
    """One column of a model, computed as (value − centre) / scale.

    For a numeric predictor, the value is the number itself. For a categorical predictor, the value
    is 1 in rows that have the `level`, and 0 in other rows.
    """

    name: str
    predictor: str
    centre: float
    scale: float = 1
    level: Any = None

    @property
    def label(self) -> str:
        """The name that a report shows, such as "zipf" or "sound[on]"."""
        return self.predictor if self.level is None else f"{self.predictor}[{self.level}]"

    def of(self, values: Any) -> Any:
        """Return this column's values for the given values of the predictor."""
        return ((values if self.level is None else values == self.level) - self.centre) / self.scale


class Centring:
    """The centred `columns` of each predictor, and a formula-safe name for each of the `groups`.

    A factor is centred so that its levels count equally. A categorical covariate is centred so that
    its levels count in proportion to their numbers of rows. A factor also has `indicators`, with
    one column of 0 and 1 for each level. These columns let each group of readers or items have its
    own variance.

    For a binary measure, pass its values as `events`. A covariate's level then gets no weight if
    its probability is 0 or 1, because its infinite log odds would make every mean infinite.
    """

    def __init__(
        self,
        rows: pd.DataFrame,
        predictors: Sequence[str],
        factors: Collection[str],
        units: Sequence[str],
        events: pd.Series | None = None,
    ) -> None:
        self._names: set[str] = set()
        self.levels = {
            name: levels(rows[name]) for name in predictors if not is_numeric_dtype(rows[name])
        }
        self.columns = {
            name: self._columns(rows[name], name in factors, events) for name in predictors
        }
        self.indicators = {
            name: [
                CentredColumn(self._free_name(name, f"is_{level}"), name, centre=0, level=level)
                for level in self.levels[name]
            ]
            for name in factors
        }
        many = [name for name in self.levels if len(self.levels[name]) > 2]
        self.groups = {
            name: UNITS.get(name) or self._free_name(name, "group")
            for name in dict.fromkeys([*units, *many])
        }

    @property
    def all_columns(self) -> list[CentredColumn]:
        """The centred columns of all predictors, followed by the indicators."""
        return [one for its in [*self.columns.values(), *self.indicators.values()] for one in its]

    def spread(self, term: Sequence[str]) -> float:
        """Return the product of the SDs of a term's numeric predictors, or 1 if it has none."""
        return float(np.prod([self.columns[name][0].scale for name in term]))

    def frame(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return the model's data, with the grouping columns, centred columns and indicators."""
        groups = {name: rows[given] for given, name in self.groups.items()}
        numbers = {column.name: column.of(rows[column.predictor]) for column in self.all_columns}
        return pd.DataFrame(groups | numbers)

    def products(self, terms: Sequence[Product]) -> dict[str, tuple[CentredColumn, ...]]:
        """Map the name of each coefficient of the terms to the columns that it multiplies."""
        products = (
            columns for term in terms for columns in product(*(self.columns[name] for name in term))
        )
        return {
            ":".join(one.name for one in columns) or "Intercept": columns for columns in products
        }

    def cells(self, points: Sequence[Point]) -> pd.DataFrame:
        """Return the centred columns at each point. A predictor that a point omits is set to 0."""
        columns = [column for its in self.columns.values() for column in its]
        values = [
            [one.of(point[one.predictor]) if one.predictor in point else 0 for one in columns]
            for point in points
        ]
        return pd.DataFrame(np.array(values, dtype=float), columns=[one.name for one in columns])

    def _columns(
        self, values: pd.Series, is_factor: bool, events: pd.Series | None
    ) -> list[CentredColumn]:
        name = str(values.name)
        if name not in self.levels:
            spread = values.std() if values.nunique() > 1 else 1
            return [CentredColumn(self._free_name(name, "z"), name, values.mean(), spread)]
        if events is not None:
            varies = events.groupby(values, observed=True).transform("nunique") > 1
            values = values[varies] if varies.any() else values
        first, *others = self.levels[name]
        return [
            CentredColumn(
                name=self._free_name(name, level),
                predictor=name,
                centre=1 / len(self.levels[name]) if is_factor else (values == level).mean(),
                level=level,
            )
            # A predictor with only one level keeps a column, which is reported as collinear.
            for level in others or [first]
        ]

    def _free_name(self, name: str, suffix: Any) -> str:
        """Return an unused column name that needs no quoting, either here or in an R formula."""
        stem = re.sub(r"\W+", "_", f"{name}_{suffix}", flags=re.ASCII)
        free = stem if stem[0].isalpha() and stem[:3] != "NA_" else f"x{stem}"
        while free in self._names:
            free += "_"
        self._names.add(free)
        return free
