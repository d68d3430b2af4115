"""Load the paper's printed values, and judge our rebuilt values against them."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import yaml
from pydantic import BaseModel

from analysis.core.frames import ALPHA, Columns, as_list
from analysis.report.labels import decimals

Row = Mapping[str, Any]

PUBLISHED = Path(__file__).with_name("published")
VERDICTS = ["exact", "close", "differs", "not run"]
CLOSE_SHARE = 0.75
RANDOMISED = ("gbdt", "rf", "mlp")
UNKNOWN_CAUSE = "The reason is unknown."
RANKS_DISAGREE = (
    "The two sets of values do not agree in rank beyond chance, so none counts as reproduced."
)

SHUFFLES = 9999


class Tolerance(NamedTuple):
    """The rule for when one kind of number counts as `close` to the printed value.

    `is_close` takes our value, the printed value, and the row of our table that holds our value.
    """

    description: str
    is_close: Callable[[float, float, Row], bool]


def _p_is_close(ours: float, theirs: float, row: Row) -> bool:
    is_on_same_side = (ours < 0.05) == (theirs < 0.05)
    ratio = ours / max(theirs, 0.0005)
    return is_on_same_side and 0.5 <= ratio <= 2


def _mae_is_close(ours: float, theirs: float, row: Row) -> bool:
    tolerance = 0.05 if row.get("regressor") in RANDOMISED else 0.02
    return abs(ours / theirs - 1) <= tolerance


RULES = {
    "count": Tolerance("Counts: never.", lambda ours, theirs, row: False),
    "moment": Tolerance(
        "Means and SDs: within 1%.",
        lambda ours, theirs, row: abs(ours - theirs) <= 0.01 * theirs,
    ),
    "estimate": Tolerance(
        "Effects on log duration: the same sign, and within 0.01.",
        lambda ours, theirs, row: ours * theirs > 0 and abs(ours - theirs) <= 0.01,
    ),
    "p": Tolerance(
        "p-values: on the same side of .05, and within a factor of 2 "
        "(a printed 0.000 counts as 0.0005).",
        _p_is_close,
    ),
    "mae": Tolerance("MAE: within 2%, or 5% for CatBoost, the forest and the MLP.", _mae_is_close),
    "fit": Tolerance(
        "R² and correlations: within 0.03.",
        lambda ours, theirs, row: abs(ours - theirs) <= 0.03,
    ),
    "noisy": Tolerance(
        "A feature's usefulness: the published value lies within our 95% interval, and the two "
        "sets of values agree in rank beyond chance, leaving aside the feature that leads.",
        lambda ours, theirs, row: row["low"] <= theirs <= row["high"],
    ),
}


class Cause(BaseModel):
    """A `note` on why values differ. It applies to the rows whose keys match `where`."""

    note: str
    where: dict[str, list[Any]] = {}


class Item(BaseModel):
    """A table or figure of the paper. published/items.yaml explains the fields."""

    item: str
    output: str
    title: str
    remark: str = ""
    given: str = ""
    needs: str = ""
    keys: list[str] = []
    rules: dict[str, str] = {}
    only: dict[str, list[str]] = {}
    ranked: str = ""
    not_run: str = "This study does not compute it."
    causes: list[Cause] = []


class Paper(BaseModel):
    """A published paper, with the tables and figures that a study may rebuild."""

    citation: str
    confounds: str
    terms: str
    items: list[Item]

    def item(self, output: str) -> Item | None:
        """Return the item that our table or figure named `output` rebuilds, or None."""
        return next((item for item in self.items if item.output == output), None)

    def printed(self, item: Item) -> pd.DataFrame:
        """Return the item's printed values. They are kept as text to preserve their decimals."""
        path = PUBLISHED / f"{item.output}.csv"
        return pd.read_csv(path, dtype=dict.fromkeys(item.rules, str))

    def compare(self, item: Item, rebuilt: pd.DataFrame | None) -> pd.DataFrame:
        """Judge each printed value against the rebuilt table.

        Returns the item's keys, `column`, `published`, `rebuilt`, `verdict` and `note`.
        """
        ours_by_key = {_key(item, row): row for row in _comparable(item, rebuilt)}
        cells = []
        for printed in self.printed(item).to_dict("records"):
            ours = ours_by_key.get(_key(item, printed), {})
            cells += _compare_row(item, printed, ours)
        compared = pd.DataFrame(cells)
        if item.ranked and ours_by_key and not _ranks_agree(item, compared):
            was_run = compared["verdict"] != "not run"
            compared.loc[was_run, "verdict"] = "differs"
            compared.loc[was_run, "note"] = RANKS_DISAGREE
        return compared


def load_paper() -> Paper:
    """Return the paper as published/items.yaml describes it."""
    return Paper(**yaml.safe_load((PUBLISHED / "items.yaml").read_bytes()))


def judge(rebuilt: Any, printed: str, rule: str, row: Row) -> str:
    """Return the verdict on one rebuilt value.

    The verdict is `exact` if the value equals the printed value at the printed precision, `close`
    if it meets the rule, and `differs` otherwise. A missing value is `not run`. A model's name is
    close if it differs only in the + or - that shows the use of interactions.

    >>> judge(0.0599, "+0.060", "estimate", {})
    'exact'
    >>> judge(36.0, "36.5", "mae", {}), judge(35.0, "36.5", "mae", {})
    ('close', 'differs')
    """
    if pd.isna(rebuilt):
        return "not run"
    if rule in ("label", "model"):
        if rebuilt == printed:
            return "exact"
        is_close = rule == "model" and rebuilt.rstrip("+-") == printed.rstrip("+-")
    else:
        if round(float(rebuilt), decimals(printed)) == float(printed):
            return "exact"
        is_close = RULES[rule].is_close(rebuilt, float(printed), row)
    return "close" if is_close else "differs"


def rank_agreements(item: Item, compared: pd.DataFrame) -> pd.DataFrame:
    """Return how well our ranking of the item's values agrees with the paper's ranking.

    The first row uses all values. The second row leaves out the highest published value of each
    ranking. That value is easy to guess, so the second row is the one that decides the verdict. The
    columns are `values` (which values were ranked), `n`, `rho` and `p`.
    """
    cells = compared.dropna(subset="rebuilt").astype({"published": float, "rebuilt": float})
    row_keys = [key for key in item.keys if key != item.ranked]
    leaders = cells.groupby(row_keys)["published"].idxmax()
    selections = {"all": cells, f"without the leading {item.ranked}": cells.drop(leaders)}
    return pd.DataFrame(
        {"values": name} | rank_agreement(chosen, "rebuilt", "published", within=row_keys)
        for name, chosen in selections.items()
    )


def rank_agreement(
    data: pd.DataFrame, first: str, second: str, within: Columns
) -> dict[str, float]:
    """Return Spearman's correlation between two columns, averaged over the groups in `within`.

    The result has the number of values `n`, the mean correlation `rho`, and a one-sided `p` from a
    permutation test. Values are shuffled only within their group, so differences between groups do
    not count as agreement. A group whose values are all equal has a correlation of 0.
    """
    rng = np.random.default_rng(0)
    correlations = []
    for _, rows in data.groupby(as_list(within)):
        ranks = _standard_ranks(rows[first])
        shuffled = rng.permuted(np.tile(ranks, (SHUFFLES, 1)), axis=1)
        correlations.append(np.vstack([ranks, shuffled]) @ _standard_ranks(rows[second]))
    mean_correlations = np.mean(correlations, axis=0)
    observed = mean_correlations[0]
    p = (mean_correlations >= observed - 1e-12).mean()
    return {"n": len(data), "rho": observed, "p": p}


def _key(item: Item, row: Row) -> tuple[Any, ...]:
    return tuple(row[key] for key in item.keys)


def _matches(row: Row, allowed: Mapping[str, list[Any]]) -> bool:
    return all(row[column] in values for column, values in allowed.items())


def _comparable(item: Item, rebuilt: pd.DataFrame | None) -> list[dict[str, Any]]:
    if rebuilt is None:
        return []
    return [row for row in rebuilt.to_dict("records") if _matches(row, item.only)]


def _compare_row(item: Item, printed: Row, ours: Row) -> list[dict[str, Any]]:
    keys = {key: printed[key] for key in item.keys}
    cells = []
    for column, rule in item.rules.items():
        if pd.isna(printed[column]):
            continue
        verdict = judge(ours.get(column), printed[column], rule, ours)
        cell = {
            **keys,
            "column": column,
            "published": printed[column],
            "rebuilt": ours.get(column),
            "verdict": verdict,
            "note": _note(item, keys, verdict),
        }
        cells.append(cell)
    return cells


def _ranks_agree(item: Item, compared: pd.DataFrame) -> bool:
    without_leader = rank_agreements(item, compared).iloc[-1]
    return without_leader["p"] < ALPHA


def _note(item: Item, keys: Row, verdict: str) -> str:
    if verdict == "not run":
        return (
            f"It needs {item.needs}, which this study does not load."
            if item.needs
            else item.not_run
        )
    if verdict != "differs":
        return ""
    causes = [cause.note for cause in item.causes if _matches(keys, cause.where)]
    return causes[0] if causes else UNKNOWN_CAUSE


def _standard_ranks(values: pd.Series) -> np.ndarray:
    """Return centred ranks with a norm of 1, so that a dot product gives a rank correlation."""
    ranks = values.rank()
    centred = (ranks - ranks.mean()).to_numpy()
    length = np.linalg.norm(centred)
    return centred / length if length else centred
