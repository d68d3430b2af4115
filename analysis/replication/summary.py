"""The answer in a minute: what reproduces, what holds and what does not."""

import pandas as pd

from analysis.labels import listed
from analysis.replication.claims import MEANINGS
from analysis.replication.ledger import CLAIM, CLOSELY, DIFFERS, EXACTLY, NOT_RUN, PARTLY


def answer(items: pd.DataFrame, claims: pd.DataFrame, not_run: pd.DataFrame) -> dict[str, str]:
    """Three short paragraphs under their headings. A topic whose claims disagree is inconclusive."""
    verdicts = claims[claims["topic"] != ""].groupby("topic", sort=False)["robustness"]
    topics = verdicts.first().where(verdicts.nunique() == 1, "inconclusive")

    def those(verdict: str) -> list[str]:
        return list(topics.index[topics == verdict])

    doubts = []
    if those("confounded"):
        doubts.append(
            f"The findings that {_joined(those('confounded'))} are confounded with punctuation."
        )
        doubts.append("They go away without the words beside a mark.")
    if those("fails"):
        doubts.append(f"It is not so {listed(f'that {topic}' for topic in those('fails'))}.")
    if those("inconclusive"):
        doubts.append(
            f"It is inconclusive {listed(f'whether {topic}' for topic in those('inconclusive'))}."
        )
    holds = [f"{topic[:1].upper()}{topic[1:]}." for topic in those("holds")]
    return {
        "What reproduces": _reproduces(items, not_run["values"].sum()),
        "What holds": " ".join(holds) or "None of the main claims was shown to.",
        "What does not": " ".join(doubts) or "None of the main claims was put in doubt.",
    }


def claim_counts(claims: pd.DataFrame) -> str:
    again = claims["reproduces"].value_counts()
    stricter = claims["robustness"].value_counts()
    verdicts = ", ".join(f"{name} {stricter.get(name, 0)}" for name in MEANINGS)
    return (
        f"We count {len(claims)} claims. By the paper's methods {again.get('exact', 0) + again.get('close', 0)} "
        f"come out again, {again.get('differs', 0)} do not, and {again.get(NOT_RUN, 0)} were not run. "
        f"The verdicts on the same {len(claims)} under a stricter analysis: {verdicts}."
    )


def what_differs(ledger: pd.DataFrame) -> list[str]:
    """For each item with values that differ: how many, and what is known of why."""
    sentences = []
    for item, entries in ledger.query(f"item != '{CLAIM}' and verdict != '{NOT_RUN}'").groupby(
        "item", sort=False
    ):
        differing = entries[entries["verdict"] == "differs"]
        if len(differing):
            causes = dict.fromkeys(
                part for note in differing["note"] for part in note.removesuffix(".").split(". ")
            )
            verb = "differs" if len(differing) == 1 else "differ"
            sentences.append(
                f"{item}: {len(differing)} of {len(entries)} values {verb}. {'. '.join(causes)}."
            )
    return sentences or ["No printed value that was rebuilt differs."]


def ranks(agreement: pd.DataFrame) -> str:
    everything, others = agreement.itertuples()
    return (
        f"Within a target, our ranking of the features correlates {everything.rho:.2f} with the paper's, and "
        f"{others.rho:.2f} {others.values}. Giving every cell the same value would score 0."
    )


def _reproduces(items: pd.DataFrame, values_not_run: int) -> str:
    plain = items[items["given"] == ""]
    sentences = []
    for verdict, phrase in {EXACTLY: "exactly", CLOSELY: "closely"}.items():
        if len(names := plain.loc[plain["verdict"] == verdict, "item"]):
            sentences.append(f"{_items(names)} {phrase}.")
    sentences += [f"{row.item} {row.given}." for row in items[items["given"] != ""].itertuples()]
    for verdict, phrase in {PARTLY: "only in part", DIFFERS: "not"}.items():
        if len(names := items.loc[items["verdict"] == verdict, "item"]):
            sentences.append(f"{_items(names)} {phrase}.")
    missing = list(items.loc[items["verdict"] == NOT_RUN, "item"])
    if values_not_run:
        missing.append(f"{values_not_run} printed values")
    if missing:
        sentences.append(f"Not run: {listed(missing)}.")
    return " ".join(sentences)


def _items(names: pd.Series) -> str:
    """
    >>> _items(pd.Series(["Table 1", "Table 2", "Figure 3"]))
    'Tables 1 and 2 and Figure 3'
    """
    parts = names.str.split(expand=True)
    kinds = parts.groupby(0, sort=False)[1]
    return " and ".join(
        f"{kind}{'s' if len(numbers) > 1 else ''} {listed(numbers)}" for kind, numbers in kinds
    )


def _joined(clauses: list[str]) -> str:
    """Clauses that start alike share their opening words.

    >>> _joined(["they differ on nouns", "they differ at ends"])
    'they differ on nouns and at ends'
    """
    words = [clause.split() for clause in clauses]
    shared = 0
    while len(clauses) > 1 and len({tuple(clause[: shared + 1]) for clause in words}) == 1:
        shared += 1
    return " ".join([*words[0][:shared], listed(" ".join(clause[shared:]) for clause in words)])
