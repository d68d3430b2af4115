"""Every printed value and claim of a paper beside ours, with a verdict."""

from typing import Any

import pandas as pd

from analysis.report import li2023
from analysis.report.claims import RULE, BuiltTables, Tables
from analysis.report.labels import listed
from analysis.report.published import RULES, VERDICTS, Paper, decimals

CLAIMS = {"li2023": li2023.CLAIMS}
COLUMNS = ["item", "cell", "published", "rebuilt", "verdict", "note"]


def build_ledger(paper: Paper, tables: Tables) -> pd.DataFrame:
    """Returns `item`, `cell`, `published`, `rebuilt`, `verdict` and `note`."""
    rows = [
        cell | {"item": item.item, "cell": _name(cell, item.keys), "rebuilt": _rounded(cell)}
        for item in paper.items
        if item.keys
        for cell in paper.compare(item, tables.get(item.output)).to_dict("records")
    ]
    rows += [
        {"item": "Claim", "cell": f"{claim.text} ({claim.section})", "published": "stated"}
        | claim.reproduction(BuiltTables(tables))
        for claim in CLAIMS[paper.name]
    ]
    return pd.DataFrame(rows)[COLUMNS]


def judge_claims(paper: Paper, tables: Tables) -> pd.DataFrame:
    """Returns `section`, `claim`, whether it `reproduces`, its `robustness`, and the `evidence` for that."""
    built = BuiltTables(tables)
    return pd.DataFrame(
        {"section": claim.section, "claim": claim.text, "reproduces": claim.reproduction(built)["verdict"]}
        | claim.robustness(built)
        for claim in CLAIMS[paper.name]
    )


def count_verdicts(ledger: pd.DataFrame) -> pd.DataFrame:
    counts = pd.crosstab(ledger["item"], ledger["verdict"]).reindex(ledger["item"].unique(), columns=VERDICTS)
    return counts.fillna(0).astype(int).rename_axis(index="item", columns=None).reset_index()


def rules() -> pd.DataFrame:
    models = "Names of models: close if only the sign for interactions differs. Other labels and settings: never."
    return pd.DataFrame({"when_close": [*(text for text, _ in RULES.values()), models, RULE]})


def summary(ledger: pd.DataFrame) -> str:
    """What reproduces, item by item."""
    counts = count_verdicts(ledger[ledger["item"] != "Claim"]).set_index("item")
    ran = counts.drop(columns="not run").sum(axis="columns")
    whole = counts.index[counts["exact"] == counts.sum(axis="columns")]
    parts = [
        f"{item}: {row['exact'] + row['close']} of {ran[item]}"
        for item, row in counts.drop(whole).iterrows()
        if ran[item]
    ]
    return (
        f"Reproduced exactly: {listed(whole)}. Values that are exact or close, of those rebuilt: {'; '.join(parts)}. "
        f"{counts['not run'].sum()} printed values were not run."
    )


def claims_summary(claims: pd.DataFrame) -> list[str]:
    """The verdicts on the claims, in the claims' own words."""
    checked = claims[claims["reproduces"] != "not run"]
    counts = claims["robustness"].value_counts()
    sentences = [
        f"Of the {len(checked)} claims that the paper's own methods can check here, "
        f"{(checked['reproduces'] != 'differs').sum()} come out again. "
        f"Under a stricter analysis {counts.get('holds', 0)} "
        f"claims hold, {counts.get('fails', 0)} fail and {counts.get('inconclusive', 0)} are inconclusive."
    ]
    for opening, chosen in {
        "These hold, for these readers and texts": claims["robustness"] == "holds",
        "These fail the stricter analysis": claims["robustness"] == "fails",
        "These do not come out again, though that does not refute them": claims["reproduces"] == "differs",
    }.items():
        sentences += [f"{opening}: {' '.join(claims.loc[chosen, 'claim'])}"] * bool(chosen.any())
    return sentences


def _name(cell: dict[str, Any], keys: list[str]) -> str:
    parts = [
        (key if cell[key] else key.replace("with", "without")) if isinstance(cell[key], bool) else str(cell[key])
        for key in keys
    ]
    return " ".join([*parts, cell["column"]])


def _rounded(cell: dict[str, Any]) -> str:
    """Ours, to two more places than were printed."""
    value = cell["rebuilt"]
    if pd.isna(value) or isinstance(value, str):
        return "" if pd.isna(value) else value
    return f"{value:z.{decimals(cell['published']) + 2}f}" if value % 1 else f"{value:z.0f}"
