"""A paper's printed values, and the rules by which a rebuilt value is judged against them."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import yaml
from pydantic import BaseModel

from analysis.paths import bundled
from analysis.stats.frames import ALPHA
from analysis.stats.ranks import rank_agreement

Row = Mapping[str, Any]

VERDICTS = ["exact", "close", "differs", "not run"]
CLOSE_SHARE = 0.75
RANDOMISED = ("gbdt", "rf", "mlp")
FAST = "Ours is from the fast settings, not the authors'."
RANKS_DISAGREE = (
    "The two sets of values do not agree in rank beyond chance, so none counts as reproduced."
)

# What `close` means for each kind of number: a description, and a test of (rebuilt, printed, the rebuilt row).
RULES: dict[str, tuple[str, Callable[[float, float, Row], bool]]] = {
    "count": ("Counts: never.", lambda ours, theirs, row: False),
    "moment": (
        "Means and SDs: within 1%.",
        lambda ours, theirs, row: abs(ours - theirs) <= 0.01 * theirs,
    ),
    "estimate": (
        "Effects on log duration: the same sign, and within 0.01.",
        lambda ours, theirs, row: ours * theirs > 0 and abs(ours - theirs) <= 0.01,
    ),
    "p": (
        "p-values: on the same side of .05, and within a factor of 2 (a printed 0.000 counts as 0.0005).",
        lambda ours, theirs, row: (
            (ours < 0.05) == (theirs < 0.05) and 0.5 <= ours / max(theirs, 5e-4) <= 2
        ),
    ),
    "mae": (
        "MAE: within 2%, or 5% for CatBoost, the forest and the MLP.",
        lambda ours, theirs, row: (
            abs(ours / theirs - 1) <= (0.05 if row.get("regressor") in RANDOMISED else 0.02)
        ),
    ),
    "fit": (
        "R² and correlations: within 0.03.",
        lambda ours, theirs, row: abs(ours - theirs) <= 0.03,
    ),
    "noisy": (
        "A feature's usefulness: the published value lies within our 95% interval, and the two sets of values "
        "agree in rank beyond chance, leaving aside the feature that leads.",
        lambda ours, theirs, row: row["low"] <= theirs <= row["high"],
    ),
}


class Cause(BaseModel):
    note: str
    where: dict[str, list[Any]] = {}


class Item(BaseModel):
    """A table or figure of the paper. data/published/li2023.yaml explains the fields."""

    item: str
    output: str
    title: str
    remark: str = ""
    given: str = ""
    keys: list[str] = []
    rules: dict[str, str] = {}
    only: dict[str, list[str]] = {}
    ranked: str = ""
    not_run: str = "This study does not compute it."
    causes: list[Cause] = []


class Paper(BaseModel):
    name: str
    citation: str
    confounds: str
    items: list[Item]

    def item(self, output: str) -> Item | None:
        return next((item for item in self.items if item.output == output), None)

    def printed(self, item: Item) -> pd.DataFrame:
        """The item's values as text, which keeps their precision."""
        path = bundled("data", "published", f"{self.name}_{item.output}.csv")
        return pd.read_csv(path, dtype=dict.fromkeys(item.rules, str))

    def compare(self, item: Item, rebuilt: pd.DataFrame | None) -> pd.DataFrame:
        """A row per printed value: the item's keys, `column`, `published`, `rebuilt`, `verdict` and `note`."""
        ours_by_key = {
            tuple(row[key] for key in item.keys): row for row in _comparable(item, rebuilt)
        }
        cells = []
        for printed in self.printed(item).to_dict("records"):
            keys = {key: printed[key] for key in item.keys}
            ours = ours_by_key.get(tuple(keys.values()), {})
            for column, rule in item.rules.items():
                if pd.notna(printed[column]):
                    verdict = judge(ours.get(column), printed[column], rule, ours)
                    values = {
                        "column": column,
                        "published": printed[column],
                        "rebuilt": ours.get(column),
                    }
                    cells.append(
                        keys
                        | values
                        | {"verdict": verdict, "note": _note(item, keys, verdict, ours)}
                    )
        compared = pd.DataFrame(cells)
        if (
            item.ranked
            and ours_by_key
            and not rank_agreements(item, compared)["p"].iloc[-1] < ALPHA
        ):
            compared.loc[compared["verdict"] != "not run", ["verdict", "note"]] = [
                "differs",
                RANKS_DISAGREE,
            ]
        return compared


def load_paper(name: str) -> Paper:
    return Paper(
        name=name, **yaml.safe_load(bundled("data", "published", f"{name}.yaml").read_bytes())
    )


def judge(rebuilt: Any, printed: str, rule: str, row: Row) -> str:
    """`exact` if equal at the printed precision, `close` by the rule, else `differs`; `not run` if absent.

    A model's name is close if only its sign for interactions differs.

    >>> judge(0.0599, "+0.060", "estimate", {}), judge(36.0, "36.5", "mae", {}), judge(35.0, "36.5", "mae", {})
    ('exact', 'close', 'differs')
    """
    if pd.isna(rebuilt):
        return "not run"
    if rule in ("label", "model"):
        is_close = rule == "model" and rebuilt.rstrip("+-") == printed.rstrip("+-")
        return "exact" if rebuilt == printed else "close" if is_close else "differs"
    if round(float(rebuilt), decimals(printed)) == float(printed):
        return "exact"
    return "close" if RULES[rule][1](rebuilt, float(printed), row) else "differs"


def rank_agreements(item: Item, compared: pd.DataFrame) -> pd.DataFrame:
    """Whether we rank each row of the item as the paper does: over all its `values`, then without its leader.

    Anyone might guess the leader, so the second is the test. Returns `values`, `n`, `rho` and `p`.
    """
    cells = compared.dropna(subset="rebuilt").astype({"published": float, "rebuilt": float})
    rows = [key for key in item.keys if key != item.ranked]
    others = cells.drop(cells.groupby(rows)["published"].idxmax())
    return pd.DataFrame(
        {"values": name} | rank_agreement(chosen, "rebuilt", "published", within=rows)
        for name, chosen in {"all": cells, f"without the leading {item.ranked}": others}.items()
    )


def decimals(printed: str) -> int:
    return len(printed.partition(".")[2])


def _comparable(item: Item, rebuilt: pd.DataFrame | None) -> list[dict[str, Any]]:
    records = [] if rebuilt is None else rebuilt.to_dict("records")
    return [
        row for row in records if all(row[column] in values for column, values in item.only.items())
    ]


def _note(item: Item, keys: Row, verdict: str, ours: Row) -> str:
    if verdict == "not run":
        return item.not_run
    notes = []
    if verdict != "exact":
        fitting = (
            c.note
            for c in item.causes
            if all(keys[key] in values for key, values in c.where.items())
        )
        notes.append(next(fitting, "The cause is unknown."))
    if ours.get("settings") == "fast":
        notes.append(FAST)
    return " ".join(notes)
