"""The linguistic features of Li et al. (2023), on the scales that their regressors saw."""

import numpy as np
import pandas as pd

from analysis.schema import FEATURES

PUNCTUATION = ["punctuation_before", "punctuation_after"]


def predictor_table(words: pd.DataFrame, surprisal: str = "surprisal") -> pd.DataFrame:
    """Those of the features that the table has, with the named column as `surprisal`.

    Frequency becomes log(1 + f). The previous word's becomes log(2 + f), which leaves 0 for "no
    previous word". Any other empty value becomes its column's median.
    """
    table = words.assign(surprisal=words.get(surprisal)).filter([*FEATURES, *PUNCTUATION])
    table = table.dropna(axis="columns", how="all")
    if "frequency" in table:
        table["frequency"] = np.log1p(table["frequency"])
    elif "log_frequency" in words:
        table["frequency"] = words["log_frequency"]
    if "previous_frequency" in table:
        table["previous_frequency"] = np.log(2 + table["previous_frequency"])
    table = table.fillna({"previous_frequency": 0, "previous_length": 0})
    return table.fillna(table.median(numeric_only=True))


def condition_table(conditions: pd.DataFrame) -> pd.DataFrame:
    """Each condition that varies: as 0 or 1 if it has two levels, and otherwise as text."""
    columns = {}
    for name, levels in conditions.astype(str).items():
        if levels.nunique() == 2:
            columns[name] = levels == levels.max()
        elif levels.nunique() > 2:
            columns[name] = levels
    return pd.DataFrame(columns, index=conditions.index)
