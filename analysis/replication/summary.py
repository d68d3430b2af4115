"""The answer in a minute: what reproduces, what holds and what does not."""

import pandas as pd

from analysis.labels import capitalised, listed
from analysis.replication.claims import MEANINGS
from analysis.replication.ledger import CLAIM, CLOSELY, DIFFERS, EXACTLY, NOT_RUN, PARTLY


def answer(items: pd.DataFrame, claims: pd.DataFrame, not_run: pd.DataFrame) -> dict[str, str]:
    """Three short paragraphs under their headings."""
    topics = _topics_by_verdict(claims)
    return {
        "What reproduces": _what_reproduces(items, not_run["values"].sum()),
        "What holds": _what_holds(topics),
        "What does not": _what_does_not(topics),
    }


def claim_counts(claims: pd.DataFrame) -> str:
    """How many claims get each verdict, by the paper's methods and by stricter ones."""
    reproduced = claims["reproduces"].isin(["exact", "close"]).sum()
    differing = (claims["reproduces"] == "differs").sum()
    not_run = (claims["reproduces"] == NOT_RUN).sum()
    stricter = claims["robustness"].value_counts()
    verdicts = ", ".join(f"{name} {stricter.get(name, 0)}" for name in MEANINGS)
    return (
        f"We count {len(claims)} claims. By the paper's methods {reproduced} come out again, "
        f"{differing} do not, and {not_run} were not run. "
        f"The verdicts on the same {len(claims)} under a stricter analysis: {verdicts}."
    )


def what_differs(ledger: pd.DataFrame) -> list[str]:
    """For each item with values that differ: how many, and what is known of why."""
    values = ledger[(ledger["item"] != CLAIM) & (ledger["verdict"] != NOT_RUN)]
    if values.empty:
        return ["No printed value was rebuilt."]
    sentences = []
    for item, entries in values.groupby("item", sort=False):
        differing = entries[entries["verdict"] == "differs"]
        if differing.empty:
            continue
        verb = "differs" if len(differing) == 1 else "differ"
        causes = _each_sentence_once(differing["note"])
        sentences.append(f"{item}: {len(differing)} of {len(entries)} values {verb}. {causes}")
    return sentences or ["No printed value that was rebuilt differs."]


def ranks(agreement: pd.DataFrame) -> str:
    """The table of `rank_agreements` in words."""
    overall, without_leader = agreement.itertuples()
    return (
        f"Within a target, our ranking of the features correlates {overall.rho:.2f} with the "
        f"paper's, and {without_leader.rho:.2f} {without_leader.values}. "
        "Giving every cell the same value would score 0."
    )


def _topics_by_verdict(claims: pd.DataFrame) -> dict[str, list[str]]:
    """A topic whose claims disagree is inconclusive."""
    topics: dict[str, list[str]] = {verdict: [] for verdict in MEANINGS}
    for topic, rows in claims[claims["topic"] != ""].groupby("topic", sort=False):
        verdicts = rows["robustness"].unique()
        verdict = verdicts[0] if len(verdicts) == 1 else "inconclusive"
        topics[verdict].append(topic)
    return topics


def _what_reproduces(items: pd.DataFrame, values_not_run: int) -> str:
    has_condition = items["given"] != ""
    sentences = [
        _items_with_verdict(items[~has_condition], EXACTLY, "exactly"),
        _items_with_verdict(items[~has_condition], CLOSELY, "closely"),
        *(f"{row.item} {row.given}." for row in items[has_condition].itertuples()),
        _items_with_verdict(items, PARTLY, "only in part"),
        _items_with_verdict(items, DIFFERS, "not"),
    ]
    fast = items.loc[items["evidence"].str.contains("fast settings"), "item"]
    if len(fast):
        sentences.append(f"We ran {_listed_by_kind(fast)} with fast settings.")
    missing = list(items.loc[items["verdict"] == NOT_RUN, "item"])
    if values_not_run:
        missing.append(f"{values_not_run} printed values")
    if missing:
        sentences.append(f"Not run: {listed(missing)}.")
    return " ".join(sentence for sentence in sentences if sentence)


def _what_holds(topics: dict[str, list[str]]) -> str:
    sentences = [f"{capitalised(topic)}." for topic in topics["holds"]]
    return " ".join(sentences) or "None of the main claims was shown to."


def _what_does_not(topics: dict[str, list[str]]) -> str:
    sentences = []
    if topics["confounded"]:
        confounded = _joined(topics["confounded"])
        sentences.append(f"The findings that {confounded} are confounded with punctuation.")
        sentences.append("Away from marks they are neither confirmed nor refuted.")
    if topics["fails"]:
        refuted = listed(f"that {topic}" for topic in topics["fails"])
        sentences.append(f"It is not so {refuted}.")
    if topics["inconclusive"]:
        undecided = listed(f"whether {topic}" for topic in topics["inconclusive"])
        sentences.append(f"It is inconclusive {undecided}.")
    if topics["not tested"]:
        sentences.append(f"Main claims that were not tested: {len(topics['not tested'])}.")
    return " ".join(sentences) or "None of the main claims was put in doubt."


def _items_with_verdict(items: pd.DataFrame, verdict: str, phrase: str) -> str:
    names = items.loc[items["verdict"] == verdict, "item"]
    if names.empty:
        return ""
    return f"{_listed_by_kind(names)} {phrase}."


def _listed_by_kind(names: pd.Series) -> str:
    """Tables and figures, with each of those two words said once.

    >>> _listed_by_kind(pd.Series(["Table 1", "Table 2", "Figure 3"]))
    'Tables 1 and 2 and Figure 3'
    """
    numbers_by_kind: dict[str, list[str]] = {}
    for name in names:
        kind, _, number = name.partition(" ")
        numbers_by_kind.setdefault(kind, []).append(number)
    parts = []
    for kind, numbers in numbers_by_kind.items():
        noun = f"{kind}s" if len(numbers) > 1 else kind
        parts.append(f"{noun} {listed(numbers)}")
    return " and ".join(parts)


def _each_sentence_once(notes: pd.Series) -> str:
    sentences = []
    for note in notes:
        sentences += note.removesuffix(".").split(". ")
    return ". ".join(dict.fromkeys(sentences)) + "."


def _joined(clauses: list[str]) -> str:
    """Different clauses that start alike share their opening words.

    >>> _joined(["they differ on nouns", "they differ at ends"])
    'they differ on nouns and at ends'
    """
    if len(clauses) == 1:
        return clauses[0]
    split_clauses = [clause.split() for clause in clauses]
    opening = []
    for nth_words in zip(*split_clauses, strict=False):
        if len(set(nth_words)) > 1:
            break
        opening.append(nth_words[0])
    endings = [" ".join(words[len(opening) :]) for words in split_clauses]
    return " ".join([*opening, listed(endings)])
