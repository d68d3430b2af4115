"""A paper's printed values, and the rules by which a rebuilt value is judged against them."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import yaml
from pydantic import BaseModel

from analysis.paths import bundled

VERDICTS = ["exact", "close", "differs", "not run"]
RANDOMISED = ("gbdt", "rf", "mlp")

# What `close` means for each kind of number: a description, and a test of (rebuilt, printed, model's name).
RULES: dict[str, tuple[str, Callable[[float, float, str], bool]]] = {
    "count": ("Counts: never.", lambda ours, theirs, model: False),
    "moment": ("Means and SDs: within 1%.", lambda ours, theirs, model: abs(ours - theirs) <= 0.01 * theirs),
    "estimate": (
        "Effects on log duration: the same sign, and within 0.01.",
        lambda ours, theirs, model: ours * theirs > 0 and abs(ours - theirs) <= 0.01,
    ),
    "p": (
        "p-values: on the same side of .05, and within a factor of 2 (a printed 0.000 counts as 0.0005).",
        lambda ours, theirs, model: (ours < 0.05) == (theirs < 0.05) and 0.5 <= ours / max(theirs, 5e-4) <= 2,
    ),
    "mae": (
        "MAE: within 2%, or 5% for CatBoost, the forest and the MLP.",
        lambda ours, theirs, model: abs(ours / theirs - 1) <= (0.05 if model in RANDOMISED else 0.02),
    ),
    "fit": ("R² and correlations: within 0.03.", lambda ours, theirs, model: abs(ours - theirs) <= 0.03),
    "increase": (
        "Ablation: within 0.1 ms or a quarter of the printed value, whichever is more.",
        lambda ours, theirs, model: abs(ours - theirs) <= max(0.1, abs(theirs) / 4),
    ),
}


class Cause(BaseModel):
    note: str
    where: dict[str, list[Any]] = {}


class Item(BaseModel):
    item: str
    output: str
    title: str
    remark: str = ""
    keys: list[str] = []
    rules: dict[str, str] = {}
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
        records = [] if rebuilt is None else rebuilt.to_dict("records")
        found = {tuple(row[key] for key in item.keys): row for row in records}
        cells = []
        for row in self.printed(item).to_dict("records"):
            keys = {key: row[key] for key in item.keys}
            model = row.get("regressor") or row.get("model", "").rstrip("+-")
            for column, rule in item.rules.items():
                if pd.notna(row[column]):
                    ours = found.get(tuple(keys.values()), {}).get(column)
                    verdict = judge(ours, row[column], rule, model)
                    values = {"column": column, "published": row[column], "rebuilt": ours, "verdict": verdict}
                    cells.append(keys | values | {"note": _cause(item, keys, verdict)})
        return pd.DataFrame(cells)


def load_paper(name: str) -> Paper:
    return Paper(name=name, **yaml.safe_load(bundled("data", "published", f"{name}.yaml").read_bytes()))


def judge(rebuilt: Any, printed: str, rule: str, model: str = "") -> str:
    """`exact` if equal at the printed precision, `close` by the rule, else `differs`; `not run` if absent.

    A model's name is close if only its sign for interactions differs.

    >>> judge(0.0599, "+0.060", "estimate"), judge(36.0, "36.5", "mae"), judge(35.0, "36.5", "mae")
    ('exact', 'close', 'differs')
    """
    if pd.isna(rebuilt):
        return "not run"
    if rule in ("label", "model"):
        is_close = rule == "model" and rebuilt.rstrip("+-") == printed.rstrip("+-")
        return "exact" if rebuilt == printed else "close" if is_close else "differs"
    if round(float(rebuilt), decimals(printed)) == float(printed):
        return "exact"
    return "close" if RULES[rule][1](rebuilt, float(printed), model) else "differs"


def decimals(printed: str) -> int:
    return len(printed.partition(".")[2])


def _cause(item: Item, keys: dict[str, Any], verdict: str) -> str:
    if verdict in ("exact", "not run"):
        return item.not_run if verdict == "not run" else ""
    fitting = (c.note for c in item.causes if all(keys[key] in values for key, values in c.where.items()))
    return next(fitting, "Cause unknown.")
