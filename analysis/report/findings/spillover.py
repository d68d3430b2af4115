"""Write sentences on a regression of reading times on words' covariates and their lags."""

from collections.abc import Sequence

import pandas as pd

from analysis.core.errors import listed
from analysis.core.frames import ALPHA
from analysis.report.findings.effects import subject_of
from analysis.report.labels import capitalised, covariate_label, signed


def slopes(table: pd.DataFrame, by: Sequence[str]) -> list[str]:
    """Return a paragraph for each kind of data, with a line for each model's reliable slopes."""
    paragraphs = []
    for data, of_data in table.groupby("data", sort=False):
        lines = []
        keys = list(of_data.dropna(axis="columns", how="all").filter(by))
        for _, model in of_data.groupby([*keys, "measure"], sort=False, observed=True):
            subject = subject_of(model.to_dict("records")[0], keys)
            reliable = model[model["p_adjusted"] < ALPHA]
            text = f"In the {data}, {subject} " + _changes(reliable[reliable["lag"] == 0])
            if model["lag"].any():
                text += f" {capitalised(_spillover(reliable[reliable['lag'] > 0]))}"
            lines.append(text)
        paragraphs.append("\n".join(lines))
    return paragraphs


def _changes(own: pd.DataFrame) -> str:
    if own.empty:
        return "did not change reliably with any covariate of the word itself."
    return f"changed reliably with the word's {listed(map(_per_sd, own.to_dict('records')))}."


def _spillover(lags: pd.DataFrame) -> str:
    if lags.empty:
        return "no covariate of an earlier word had a reliable effect."
    parts = [
        f"the {listed(map(_per_sd, rows.to_dict('records')))} of word n − {lag}"
        for lag, rows in lags.groupby("lag")
    ]
    return f"there was spill-over from {', and from '.join(parts)}."


def _per_sd(row: dict) -> str:
    name = covariate_label(row["covariate"], row["logged"])
    return f"{name} ({signed(row['ms_per_sd'], '.1f')} ms per SD)"
