"""Summarise what reproduces, what holds under stricter tests, and what we did not run."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader

from analysis import Report, Study
from analysis.core.errors import listed
from analysis.report.labels import capitalised, count_label
from replications.li2023.claims import MEANINGS
from replications.li2023.ledger import CLAIM, CLOSELY, DIFFERS, EXACTLY, NOT_RUN, PARTLY
from replications.li2023.paper import UNKNOWN_CAUSE, Paper


def answer(paper: Paper, items: pd.DataFrame, claims: pd.DataFrame) -> dict[str, str]:
    """Return the summary's paragraphs by heading. Headings without any text are left out."""
    topics = _topics_by_verdict(claims)
    paragraphs = {
        "What reproduces": _what_reproduces(items),
        "What does not reproduce": _what_does_not_reproduce(items, claims),
        "What holds under stricter tests": _what_holds(topics, claims),
        "What is in doubt": _what_is_in_doubt(topics),
        "What we did not run": _what_was_not_run(paper, items, claims),
    }
    return {heading: " ".join(sentences) for heading, sentences in paragraphs.items() if sentences}


def show_on_index(
    report: Report, study: Study, paper: Paper, items: pd.DataFrame, claims: pd.DataFrame
) -> None:
    """Put the summary at the top of the study's index page, and a verdict beside each item."""
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True)
    verdicts: Any = templates.get_template("verdicts.html").module
    rows = items.to_dict("records")
    notes = {}
    for row in rows:
        its_claims = claims[claims["item"] == row["item"]]
        notes[row["item"]] = verdicts.beside(row, its_claims.to_dict("records"))
    report.overview(
        introduction=verdicts.introduction(study.description),
        answer=answer(paper, items, claims),
        details=verdicts.each_item(rows, paper),
        notes=notes,
    )


def what_differs(ledger: pd.DataFrame) -> str:
    """Say how many rebuilt values differ, where they are, and how many have a known reason."""
    values = ledger[(ledger["item"] != CLAIM) & (ledger["verdict"] != NOT_RUN)]
    differing = values[values["verdict"] == DIFFERS]
    if differing.empty:
        return f"We rebuilt {len(values)} of the paper's values, and none of them differs."
    places = listed(
        f"{len(rows)} in {item}" for item, rows in differing.groupby("item", sort=False)
    )
    known = count_label((~differing["note"].str.contains(UNKNOWN_CAUSE, regex=False)).sum())
    return (
        f"We rebuilt {len(values)} of the paper's values. Our value differs for {len(differing)}: "
        f"{places}. We found a reason for {known} of these differences."
    )


def claim_counts(claims: pd.DataFrame) -> str:
    """Say how many claims get each verdict, by the paper's methods and by stricter tests."""
    own = claims["reproduces"].replace("exact", "close").value_counts()
    stricter = claims["robustness"].value_counts()
    by_own_method = {"close": "reproduce", DIFFERS: "do not reproduce", NOT_RUN: "were not run"}
    by_stricter_test = {
        "holds": "hold",
        "confounded": "are confounded with punctuation",
        "fails": "fail",
        "inconclusive": "are inconclusive",
        "not tested": "were not tested",
    }
    return (
        f"We count {len(claims)} claims in the paper. "
        f"By the paper's own method, {_counted(own, by_own_method)}. "
        f"Under stricter tests, {_counted(stricter, by_stricter_test)}."
    )


def ranks(agreement: pd.DataFrame) -> str:
    """Describe the table of `rank_agreements` in words."""
    overall, without_leader = agreement.itertuples()
    return (
        f"Our ranking of the features in Figure 4 correlates {overall.rho:.2f} with the paper's, "
        f"and {without_leader.rho:.2f} {without_leader.values}. "
        "Giving every cell the same value would score 0."
    )


def _what_reproduces(items: pd.DataFrame) -> list[str]:
    reproduced = items[items["verdict"].isin([EXACTLY, CLOSELY])]
    if reproduced.empty:
        return ["No table or figure reproduces."]
    is_partial = _is_half_run(reproduced)
    subjects = []
    if not is_partial.all():
        subjects.append(_listed_by_kind(reproduced.loc[~is_partial, "item"]))
    if is_partial.any():
        subjects.append(
            f"the parts of {_listed_by_kind(reproduced.loc[is_partial, 'item'])} that we ran"
        )
    sentences = [f"We reproduce {', and '.join(subjects)}."]

    if rebuilt := items["rebuilt"].sum():
        matching = rebuilt - items["differing"].sum()
        sentences.append(f"Of the {rebuilt} values that we rebuilt, {matching} are exact or close.")
    for steps, rows in items[items["given"] != ""].groupby("given", sort=False):
        sentences.append(f"For {_listed_by_kind(rows['item'])}, we had to infer {steps}.")
    return sentences


def _what_does_not_reproduce(items: pd.DataFrame, claims: pd.DataFrame) -> list[str]:
    sentences = []
    for verdict, opening in {
        PARTLY: "We reproduce only part of",
        DIFFERS: "We do not reproduce",
    }.items():
        names = items.loc[items["verdict"] == verdict, "item"]
        if len(names):
            sentences.append(f"{opening} {_listed_by_kind(names)}.")

    failing = claims[claims["reproduces"] == DIFFERS]
    if len(failing):
        sentences.append(
            f"The paper's own method does not give {len(failing)} of its {len(claims)} claims."
        )
    in_abstract = failing.loc[failing["section"].str.contains("Abstract"), "claim"]
    if len(in_abstract):
        named = listed(f"that {claim[0].lower()}{claim[1:-1]}" for claim in in_abstract)
        sentences.append(f"The abstract makes {len(in_abstract)} of them: {named}.")
    return sentences


def _what_holds(topics: dict[str, list[str]], claims: pd.DataFrame) -> list[str]:
    holding = count_label((claims["robustness"] == "holds").sum())
    failing = count_label((claims["robustness"] == "fails").sum())
    count = f"Of the {len(claims)} claims, these tests confirm {holding} and refute {failing}."
    return [count, *(f"{capitalised(topic)}." for topic in topics["holds"])]


def _what_is_in_doubt(topics: dict[str, list[str]]) -> list[str]:
    sentences = []
    if topics["confounded"]:
        sentences.append(
            f"The findings that {_joined(topics['confounded'])} are confounded with punctuation. "
            "Without the words next to punctuation, the tests no longer confirm them, "
            "but a real difference is not ruled out."
        )
    if topics["fails"]:
        refuted = listed(f"that {topic}" for topic in topics["fails"])
        sentences.append(f"The tests contradict the findings {refuted}.")
    if topics["inconclusive"]:
        undecided = listed(f"whether {topic}" for topic in topics["inconclusive"])
        sentences.append(f"The tests cannot decide {undecided}.")
    return sentences


def _what_was_not_run(paper: Paper, items: pd.DataFrame, claims: pd.DataFrame) -> list[str]:
    sentences = []
    is_run = items["verdict"] != NOT_RUN
    if not is_run.all():
        sentences.append(f"We did not rebuild {_listed_by_kind(items.loc[~is_run, 'item'])}.")
    partial = items[is_run & _is_half_run(items)]
    needs = partial["item"].map({item.item: item.needs for item in paper.items})
    for need, rows in partial.groupby(needs):
        missing = (rows["values"] - rows["rebuilt"]).sum()
        sentences.append(
            f"We did not run {missing} of the {rows['values'].sum()} values in "
            f"{_listed_by_kind(rows['item'])}{f', which need {need}' if need else ''}."
        )
    if unchecked := (claims["reproduces"] == NOT_RUN).sum():
        sentences.append(f"We could not check {unchecked} claims by the paper's own method.")
    return sentences


def _is_half_run(items: pd.DataFrame) -> pd.Series:
    """Return, for each item, whether half or more of its printed values were not run."""
    return (items["values"] > 0) & (items["rebuilt"] <= items["values"] / 2)


def _topics_by_verdict(claims: pd.DataFrame) -> dict[str, list[str]]:
    """Return the topics for each verdict. A topic whose claims disagree is inconclusive."""
    topics: dict[str, list[str]] = {verdict: [] for verdict in MEANINGS}
    for topic, rows in claims[claims["topic"] != ""].groupby("topic", sort=False):
        verdicts = rows["robustness"].unique()
        verdict = verdicts[0] if len(verdicts) == 1 else "inconclusive"
        topics[verdict].append(topic)
    return topics


def _counted(counts: pd.Series, phrases: dict[str, str]) -> str:
    return listed(f"{counts[name]} {phrase}" for name, phrase in phrases.items() if name in counts)


def _listed_by_kind(names: Iterable[str]) -> str:
    """List tables and figures, using each of the words "Table" and "Figure" only once.

    >>> _listed_by_kind(["Table 1", "Table 2", "Figure 3"])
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


def _joined(clauses: list[str]) -> str:
    """Join different clauses into a list, and write their shared opening words only once.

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
