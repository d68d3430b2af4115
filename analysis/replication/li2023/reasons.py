"""Why one of our values differs from the printed one. A reason is given only if a check passes."""

import pandas as pd

from analysis.labels import model_label
from analysis.replication.claims import Tables
from analysis.replication.published import UNKNOWN_CAUSE, Row, judge

NEARLY_TIED = 0.01  # As a share of the lower MAE.
RULE_OF_SCORE = {"mae": "mae", "r2": "fit", "pearson": "fit", "spearman": "fit"}


def table_7(cell: Row, printed: pd.DataFrame, tables: Tables) -> str:
    """Check whether the value differs only because another model is best in our fits."""
    target = ["group", "measure", "with_embedding"]
    theirs = _rows_like(cell, printed, target).iloc[0]["model"]
    best = _rows_like(cell, tables["best_models"], target).iloc[0]
    if best["model"] == theirs or "regressor_grid" not in tables:
        return UNKNOWN_CAUSE
    grid = tables["regressor_grid"]
    grid = grid.assign(with_embedding=grid["embedding"] != "none")
    named = {"regressor": theirs[:-1], "interactions": theirs.endswith("+")}
    fits = _rows_like({**cell, **named}, grid, [*target, *named])
    if fits.empty:
        return UNKNOWN_CAUSE
    same_model = fits.loc[fits["mae"].idxmin()]

    column = cell["column"]
    if column == "model" and same_model["mae"] <= (1 + NEARLY_TIED) * best["mae"]:
        return (
            f"The two models are nearly tied. Our MAE is {best['mae']:.2f} ms for our best model, "
            f"and {same_model['mae']:.2f} ms for the paper's."
        )
    if column in RULE_OF_SCORE:
        value = same_model[column]
        if judge(value, cell["published"], RULE_OF_SCORE[column], same_model) != "differs":
            return (
                f"Our best model is {model_label(best['model'])}, and the paper's is "
                f"{model_label(theirs)}. With the paper's model we get {value:.2f}, which is close."
            )
    return UNKNOWN_CAUSE


def _rows_like(cell: Row, table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return table[(table[keys] == [cell[key] for key in keys]).all(axis="columns")]
