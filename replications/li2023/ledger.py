"""Compare each of the paper's printed values and claims with our result, and give a verdict."""

from typing import Any

import pandas as pd

from analysis.core.errors import listed
from analysis.report.labels import decimals, in_words, model_label
from replications.li2023 import section4, section6
from replications.li2023.claims import BuiltTables, Tables
from replications.li2023.paper import (
    CLOSE_SHARE,
    RULES,
    VERDICTS,
    Item,
    Paper,
    rank_agreements,
)

CLAIMS = [*section4.CLAIMS, *section6.CLAIMS]
QUANTITIES = {
    "exact": "setting",
    "increase": "usefulness",
    "mae": "MAE",
    "r2": "R²",
    "sd": "SD",
    "pearson": "Pearson's correlation",
    "spearman": "Spearman's correlation",
    "p": "p-value",
}
CLAIM = "Claim"  # The value of the ledger's `item` column in a row that is a claim.

# The verdicts on a whole table or figure.
EXACTLY = "reproduces exactly"
CLOSELY = "reproduces"
PARTLY = "in part"
DIFFERS = "differs"
NOT_RUN = "not run"


def build_ledger(paper: Paper, tables: Tables) -> pd.DataFrame:
    """Return the ledger, which has a row for each printed value and then for each claim.

    The columns are `item`, `cell`, `published`, `rebuilt`, `verdict` and `note`.
    """
    entries = []
    for item in paper.items:
        if item.keys:
            compared = paper.compare(item, tables.get(item.output))
            entries += [_value_entry(item, cell) for cell in compared.to_dict("records")]
    built = BuiltTables(tables)
    for claim in CLAIMS:
        entry = {"item": CLAIM, "cell": f"{claim.text} ({claim.section})", "published": "stated"}
        entries.append(entry | claim.reproduction(built))
    return pd.DataFrame(entries)


def judge_claims(tables: Tables) -> pd.DataFrame:
    """Return a row for each claim, with verdicts by the paper's method and by a stricter test.

    `section`, `item`, `claim` and `topic` identify the claim. `reproduces` is the verdict by the
    paper's method, `checks` says how many comparisons are as stated, and `note` explains any
    difference. `robustness` is the verdict by the stricter test, and `evidence` explains it.
    """
    built = BuiltTables(tables)
    rows = []
    for claim in CLAIMS:
        reproduction = claim.reproduction(built)
        row = {
            "section": claim.section,
            "item": claim.item,
            "claim": claim.text,
            "topic": claim.topic,
            "reproduces": reproduction["verdict"],
            "checks": reproduction["rebuilt"],
            "note": reproduction["note"],
        }
        rows.append(row | claim.robustness(built))
    return pd.DataFrame(rows)


def judge_items(
    paper: Paper, tables: Tables, ledger: pd.DataFrame, claims: pd.DataFrame
) -> pd.DataFrame:
    """Return a row with a verdict for each of the paper's tables, and then for each figure.

    The columns are `item`, `title`, `verdict`, `evidence` and `given`, which states any steps that
    we had to infer. `values` counts the item's printed values, `rebuilt` counts those that we
    rebuilt, and `differing` counts the rebuilt values that differ. A figure without printed values
    is judged by the claims that describe it.
    """
    tables_first = sorted(paper.items, key=lambda item: (item.item.startswith("Figure"), item.item))
    rows = []
    for item in tables_first:
        if item.keys:
            verdict, evidence = _judge_by_values(paper, item, tables, ledger)
        else:
            verdict, evidence = _judge_by_claims(item, claims)
        verdicts = ledger.loc[ledger["item"] == item.item, "verdict"]
        row = {
            "item": item.item,
            "title": item.title,
            "verdict": verdict,
            "evidence": evidence,
            "given": "" if verdict in (DIFFERS, NOT_RUN) else item.given,
            "values": len(verdicts),
            "rebuilt": (verdicts != NOT_RUN).sum(),
            "differing": (verdicts == DIFFERS).sum(),
        }
        rows.append(row)
    return pd.DataFrame(rows)


def count_verdicts(ledger: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each `item`, with the number of its entries that got each verdict."""
    counts = pd.crosstab(ledger["item"], ledger["verdict"])
    counts = counts.reindex(index=ledger["item"].unique(), columns=VERDICTS, fill_value=0)
    return counts.rename_axis(index="item", columns=None).reset_index()


def not_run(ledger: pd.DataFrame) -> pd.DataFrame:
    """Return each `reason` for not running something, with counts of `values` and `claims`."""
    missing = ledger[ledger["verdict"] == NOT_RUN]
    is_claim = missing["item"] == CLAIM
    kinds = pd.DataFrame({"reason": missing["note"], "values": ~is_claim, "claims": is_claim})
    counts = kinds.groupby("reason").sum()
    return counts.sort_values(["values", "claims"], ascending=False).reset_index()


def rules() -> pd.DataFrame:
    """Return a table whose column `when_close` says when each kind of entry counts as close."""
    for_numbers = [rule.description for rule in RULES.values()]
    for_others = [
        "Names of models: if only the use of interactions differs. "
        "Other labels and settings: never.",
        "Claims: if three in four of their comparisons are as stated, and exact if all are.",
    ]
    return pd.DataFrame({"when_close": for_numbers + for_others})


def _judge_by_values(
    paper: Paper, item: Item, tables: Tables, ledger: pd.DataFrame
) -> tuple[str, str]:
    """Return the verdict and its evidence for an item that has printed values.

    For a ranked item, the verdict uses the rank correlation if that is lower than the share of
    values that match.
    """
    entries = ledger[ledger["item"] == item.item]
    evidence = _count_values(entries)
    if "fast" in set(tables.get(item.output, pd.DataFrame()).get("settings", [])):
        evidence += " Our regressors had faster settings than the authors'."
    if not item.ranked or item.output not in tables:
        return _item_verdict(entries["verdict"]), evidence
    compared = paper.compare(item, tables[item.output])
    overall, without_leader = rank_agreements(item, compared).itertuples()
    evidence += (
        f" Our ranking correlates {overall.rho:.2f} with the paper's, "
        f"and {without_leader.rho:.2f} {without_leader.values}."
    )
    return _item_verdict(entries["verdict"], agreement=overall.rho), evidence


def _judge_by_claims(item: Item, claims: pd.DataFrame) -> tuple[str, str]:
    """Return the verdict and its evidence for an item that has no printed values."""
    verdicts = claims.loc[claims["item"] == item.item, "reproduces"]
    verdicts = verdicts[verdicts != NOT_RUN]
    if verdicts.empty:
        return NOT_RUN, item.not_run
    verdicts = verdicts.replace("exact", "close")  # Only printed values can be matched exactly.
    reproduced = (verdicts == "close").sum()
    evidence = (
        "The figure prints no values. "
        f"We reproduce {reproduced} of the {len(verdicts)} claims that rest on it."
    )
    return _item_verdict(verdicts), evidence


def _item_verdict(verdicts: pd.Series, agreement: float = 1.0) -> str:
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
    ran = entries[entries["verdict"] != NOT_RUN]
    if ran.empty:
        return entries["note"].iloc[0]
    counts = ran["verdict"].value_counts()
    names = {"exact": "exact", "close": "close", DIFFERS: "different"}
    tally = listed(
        f"{counts[verdict]} {'is' if counts[verdict] == 1 else 'are'} {name}"
        for verdict, name in names.items()
        if verdict in counts
    )
    if len(counts) == 1:
        tally = f"all are {names[counts.index[0]]}"
    share = "all" if len(ran) == len(entries) else f"{len(ran)} of its"
    return f"We rebuilt {share} {len(entries)} values: {tally}."


def _value_entry(item: Item, cell: dict[str, Any]) -> dict[str, str]:
    """Convert a row of `Paper.compare` to a row of the ledger."""
    where = ", ".join(_key_in_words(key, cell[key]) for key in item.keys)
    quantity = QUANTITIES.get(cell["column"]) or in_words(cell["column"])
    is_model = cell["column"] == "model"
    return {
        "item": item.item,
        "cell": f"{where}: {quantity}",
        "published": model_label(cell["published"]) if is_model else cell["published"],
        "rebuilt": _rebuilt_as_text(cell),
        "verdict": cell["verdict"],
        "note": cell["note"],
    }


def _key_in_words(key: str, value: Any) -> str:
    if isinstance(value, bool):
        return key.replace("with_", "with " if value else "without ")
    if key in ("embedding", "surprisal", "position"):
        return f"no {key}" if value == "none" else f"{key} {value}"
    return in_words(value)


def _rebuilt_as_text(cell: dict[str, Any]) -> str:
    """Format our value. Unless it is whole, it gets two more decimals than the paper prints."""
    rebuilt = cell["rebuilt"]
    if pd.isna(rebuilt):
        return ""
    if cell["column"] == "model":
        return model_label(rebuilt)
    if isinstance(rebuilt, str):
        return rebuilt
    is_whole = rebuilt % 1 == 0
    places = 0 if is_whole else decimals(cell["published"]) + 2
    return f"{rebuilt:z.{places}f}"
