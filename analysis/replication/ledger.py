"""Every printed value and claim of a paper beside ours, with a verdict."""

from typing import Any

import pandas as pd

from analysis.labels import in_words, model_label
from analysis.replication import li2023
from analysis.replication.claims import BuiltTables, Tables
from analysis.replication.published import (
    CLOSE_SHARE,
    RULES,
    VERDICTS,
    Paper,
    decimals,
    rank_agreements,
)

CLAIMS = {"li2023": li2023.CLAIMS}
COLUMNS = ["item", "cell", "published", "rebuilt", "verdict", "note"]
QUANTITIES = {"exact": "setting", "increase": "usefulness", "mae": "MAE", "r2": "R²", "sd": "SD"}
QUANTITIES |= {
    "pearson": "Pearson's correlation",
    "spearman": "Spearman's correlation",
    "p": "p-value",
}
CLAIM = "Claim"
EXACTLY, CLOSELY, PARTLY, DIFFERS, NOT_RUN = (
    "reproduces exactly",
    "reproduces",
    "in part",
    "differs",
    "not run",
)


def build_ledger(paper: Paper, tables: Tables) -> pd.DataFrame:
    """Returns `item`, `cell`, `published`, `rebuilt`, `verdict` and `note`."""
    rows = [
        cell | {"item": item.item, "cell": _name(cell, item.keys)} | _values(cell)
        for item in paper.items
        if item.keys
        for cell in paper.compare(item, tables.get(item.output)).to_dict("records")
    ]
    rows += [
        {"item": CLAIM, "cell": f"{claim.text} ({claim.section})", "published": "stated"}
        | claim.reproduction(BuiltTables(tables))
        for claim in CLAIMS[paper.name]
    ]
    return pd.DataFrame(rows)[COLUMNS]


def judge_claims(paper: Paper, tables: Tables) -> pd.DataFrame:
    """Returns `section`, `item`, `claim` and its `topic`; whether it `reproduces`, in how many `checks`, and a
    `note` on that; its `robustness`, and the `evidence` for that.
    """
    built = BuiltTables(tables)
    rows = []
    for claim in CLAIMS[paper.name]:
        again = claim.reproduction(built)
        rows.append(
            {
                "section": claim.section,
                "item": claim.item,
                "claim": claim.text,
                "topic": claim.topic,
            }
            | {"reproduces": again["verdict"], "checks": again["rebuilt"], "note": again["note"]}
            | claim.robustness(built)
        )
    return pd.DataFrame(rows)


def judge_items(
    paper: Paper, tables: Tables, ledger: pd.DataFrame, claims: pd.DataFrame
) -> pd.DataFrame:
    """Returns each `item` with its `title`, a plain `verdict`, the `evidence`, and what that is `given`.

    A figure with no printed values goes by the claims that describe it. One that is ranked does no better
    than its rank correlation.
    """
    rows = []
    for item in sorted(paper.items, key=lambda item: (item.item.startswith("Figure"), item.item)):
        agreement = 1.0
        if item.keys:
            entries = ledger[ledger["item"] == item.item]
            verdicts = entries["verdict"]
            evidence = _count_values(entries)
            if item.ranked and item.output in tables:
                everything, others = rank_agreements(
                    item, paper.compare(item, tables[item.output])
                ).itertuples()
                agreement = everything.rho
                evidence += (
                    f" The ranks correlate {agreement:.2f}, and {others.rho:.2f} {others.values}."
                )
        else:
            verdicts = claims.loc[
                (claims["item"] == item.item) & (claims["reproduces"] != NOT_RUN), "reproduces"
            ]
            verdicts = verdicts.replace(
                "exact", "close"
            )  # Only printed values can be matched exactly.
            again = (verdicts == "close").sum()
            evidence = (
                f"{again} of the {len(verdicts)} claims about it come out."
                if len(verdicts)
                else item.not_run
            )
        verdict = _item_verdict(verdicts, agreement)
        given = item.given if verdict in (EXACTLY, CLOSELY) else ""
        rows.append(
            {
                "item": item.item,
                "title": item.title,
                "verdict": verdict,
                "evidence": evidence,
                "given": given,
            }
        )
    return pd.DataFrame(rows)


def count_verdicts(ledger: pd.DataFrame) -> pd.DataFrame:
    counts = pd.crosstab(ledger["item"], ledger["verdict"]).reindex(
        ledger["item"].unique(), columns=VERDICTS
    )
    return counts.fillna(0).astype(int).rename_axis(index="item", columns=None).reset_index()


def not_run(ledger: pd.DataFrame) -> pd.DataFrame:
    """Returns each `reason` why something was not run, and the numbers of printed `values` and `claims`."""
    missing = ledger[ledger["verdict"] == NOT_RUN]
    is_claim = missing["item"] == CLAIM
    counts = (
        pd.DataFrame({"values": ~is_claim, "claims": is_claim})
        .groupby(missing["note"].rename("reason"))
        .sum()
    )
    return counts.sort_values(["values", "claims"], ascending=False).reset_index()


def rules() -> pd.DataFrame:
    others = [
        "Names of models: if only the use of interactions differs. Other labels and settings: never.",
        "Claims: if three in four of their checks come out as stated, and exact if all do.",
    ]
    return pd.DataFrame({"when_close": [*(text for text, _ in RULES.values()), *others]})


def _item_verdict(verdicts: pd.Series, agreement: float) -> str:
    ran = verdicts[verdicts != NOT_RUN]
    if ran.empty:
        return NOT_RUN
    if (ran == "exact").all():
        return EXACTLY
    share = min((ran != "differs").mean(), agreement)
    if share >= CLOSE_SHARE:
        return CLOSELY
    return PARTLY if share > 0.5 else DIFFERS


def _count_values(entries: pd.DataFrame) -> str:
    counts = entries["verdict"].value_counts().reindex(VERDICTS, fill_value=0)
    ran = len(entries) - counts[NOT_RUN]
    sentences = []
    if ran:
        parts = {"exact": counts["exact"], "close": counts["close"], "different": counts["differs"]}
        sentences.append(
            f"Of {ran} values, {', '.join(f'{n} {name}' for name, n in parts.items() if n)}."
        )
    if entries["note"].str.contains("fast settings").any():
        sentences.append("Ours are from the fast settings.")
    if counts[NOT_RUN]:
        sentences.append(
            f"{counts[NOT_RUN]} more were not run." if ran else entries["note"].iloc[0]
        )
    return " ".join(sentences)


def _name(cell: dict[str, Any], keys: list[str]) -> str:
    parts = []
    for key in keys:
        if isinstance(cell[key], bool):
            parts.append(key.replace("with_", "with " if cell[key] else "without "))
        elif key in ("embedding", "surprisal", "position"):
            parts.append(f"no {key}" if cell[key] == "none" else f"{key} {cell[key]}")
        else:
            parts.append(in_words(cell[key]))
    return f"{', '.join(parts)}: {QUANTITIES.get(cell['column']) or in_words(cell['column'])}"


def _values(cell: dict[str, Any]) -> dict[str, str]:
    """Both as text, ours to two more places than were printed."""
    published, rebuilt = cell["published"], cell["rebuilt"]
    if cell["column"] == "model":
        return {
            "published": model_label(published),
            "rebuilt": "" if pd.isna(rebuilt) else model_label(rebuilt),
        }
    if pd.isna(rebuilt) or isinstance(rebuilt, str):
        return {"published": published, "rebuilt": "" if pd.isna(rebuilt) else rebuilt}
    places = decimals(published) + 2 if rebuilt % 1 else 0
    return {"published": published, "rebuilt": f"{rebuilt:z.{places}f}"}
