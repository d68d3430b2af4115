"""Compute each reader's own effects, from that reader's rows alone."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from analysis.core.mixed.inference import ROUNDING
from analysis.effects.model import RESPONSE, ModelRows
from analysis.effects.plan import SCALES


def own_effects(model: ModelRows, effects: Collection[str]) -> pd.DataFrame:
    """Return the rows of `Effects.by_reader` for one model."""
    recipe, rows = model.recipe, model.rows
    plan = recipe.plan
    matrix = recipe.population(rows).design.matrix
    y = rows[RESPONSE].to_numpy() * (100 if recipe.is_logistic else 1)
    by_reader = rows.groupby("participant", observed=True)
    within = [name for name in plan.predictors if by_reader[name].nunique().max() > 1]
    plain, whole = (
        pd.Index(recipe.centring.products([(), *filter(names.issuperset, plan.terms)]))
        for names in (set(within) & set(plan.factors), set(within))
    )
    sums = {name: pd.Series(weights) for name, weights in recipe.tests.items() if name in effects}
    parts = []
    for name, weights in sums.items():
        if not weights.index.isin(whole).all():
            continue
        # One reader has too few rows to adjust the effect of a factor for the covariates.
        columns = matrix[plain if weights.index.isin(plain).all() else whole]
        x, w = columns.to_numpy(), weights.reindex(columns.columns, fill_value=0).to_numpy()
        for reader, own in by_reader.indices.items():
            on_rows = w @ np.linalg.pinv(x[own], rcond=ROUNDING)
            if np.allclose(on_rows @ x[own], w, atol=ROUNDING):
                parts.append([name, reader, on_rows @ y[own]])
    unit = SCALES[recipe.scale].unit or recipe.scale.removeprefix("log ")
    return pd.DataFrame(parts, columns=["effect", "participant", "size"]).assign(unit=unit)
