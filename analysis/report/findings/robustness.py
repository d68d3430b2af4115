"""What the stricter analyses show."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.labels import class_label, listed, row_label, signed, span
from analysis.report.findings.comparison import group_effects
from analysis.stats.frames import ALPHA, split


def mixed_effects(mixed: pd.DataFrame, by: Sequence[str], published: pd.DataFrame | None) -> str:
    if mixed.empty:
        return ""
    text = group_effects(mixed, by, "a mixed model with intercepts for sentences and words")
    if published is not None:
        both = mixed.merge(
            published[published["with_length"]], on=[*by, "measure"], suffixes=("", "_published")
        )
        inside = both["estimate_published"].astype(float).between(both["low"], both["high"]).sum()
        text += f" The published estimate lies inside {inside} of its {len(both)} intervals."
    return f"{text} {faults(mixed)}".strip()


def faults(fits: pd.DataFrame) -> str:
    count = (fits["status"] != "ok").sum()
    return (
        f"{count} of {len(fits)} estimates come from a fit with a fault; see Status."
        if count
        else ""
    )


def support(counts: pd.DataFrame) -> list[str]:
    """From the counts for each kind of error."""
    sentences = []
    for contrast, rows in counts.groupby("contrast", sort=False) if len(counts) else ():
        higher, _, lower = contrast.partition(" − ")
        sentences += [
            f"Of {row.specifications} models with {row.errors} errors, {row.above_zero or 'none'} find {higher} "
            f"significantly higher and {row.below_zero or 'none'} {lower}."
            for row in rows.itertuples()
        ]
    return sentences


def flips(counts: pd.DataFrame, by: Sequence[str]) -> str:
    both_ways = (
        counts.query("above_zero > 0 and below_zero > 0").to_dict("records") if len(counts) else []
    )
    if not both_ways:
        return ""
    cells = listed(row_label(row, [*by, "measure"]) for row in both_ways)
    return f"For {cells}, the choice of model decides which way the difference is significant."


def reversals(halves: pd.DataFrame, by: Sequence[str]) -> str:
    if halves.empty:
        return ""
    cells = list(split(halves, ["contrast", *by, "measure"]))
    reversed_in = [
        f"{row_label(labels, [*by, 'measure'])} ({' then '.join(signed(e) for e in rows['estimate'])})"
        for labels, rows in cells
        if (rows["p"] < ALPHA).all() and np.sign(rows["estimate"]).nunique() == 2
    ]
    if not reversed_in:
        return "No difference reverses significantly between the two halves of the text."
    return (
        f"The difference reverses halfway through the text, significantly in both halves, in {len(reversed_in)} "
        f"of {len(cells)} comparisons: {listed(reversed_in)}. An average over the whole text hides that."
    )


def length_explains(adjusted: pd.DataFrame, shifts: pd.DataFrame, pos: str = "NOUN") -> str:
    if (
        adjusted.empty
        or shifts.empty
        or pos not in set(shifts["pos"])
        or adjusted["contrast"].nunique() > 1
    ):
        return ""
    rows = adjusted[adjusted["pos"] == pos]
    before, after = rows[~rows["with_length"]], rows[rows["with_length"]]
    paired = before.merge(shifts, on=list(shifts.loc[:, :"pos"]), suffixes=("_before", ""))
    shrinks = (paired["p"] < ALPHA) & (paired["shift"] * paired["difference"] > 0)
    return (
        f"For {class_label(pos)}, {rows['contrast'].iloc[0]} is {span(before['difference'], '.3f', '+')} "
        f"without length and {span(after['difference'], '.3f', '+')} with it. Length accounts for a "
        f"significant part in {shrinks.sum()} of {len(paired)} comparisons, and a significant difference "
        f"remains in {(after['p'] < ALPHA).sum()}."
    )


def curves(tests: pd.DataFrame, by: Sequence[str]) -> str:
    if tests.empty:
        return ""
    found = [
        row_label(row, [*by, "measure"]) for row in tests[tests["p"] < ALPHA].to_dict("records")
    ]
    count = (
        f"{len(found) or 'none'} of {len(tests)} comparisons{': ' + listed(found) if found else ''}"
    )
    return (
        f"By a joint test on all words, the curves over word position differ in shape in {count}."
    )


def false_positives(rates: pd.DataFrame, readers: int, words: int) -> str:
    """At the simulated size that is nearest to the study's own."""
    nearest = min(rates["readers"], key=lambda size: abs(size - readers))
    at_size = rates[rates["readers"] == nearest]
    word_level = at_size[(at_size["model"] == "word-level") & (at_size["words"] == words)].iloc[0]
    mixed = at_size[at_size["model"] != "word-level"].iloc[0]
    return (
        f"With {nearest} simulated readers a group and no true difference, a test on the means of {words:,} words "
        f"finds one in {word_level['rate']:.1%} of experiments. A mixed model of single readings, on "
        f"{mixed['words']} words, does in {mixed['rate']:.1%}. No test on word means says anything about new readers."
    )


def readers_needed(power: pd.DataFrame) -> str:
    needs = []
    for labels, rows in split(power, "effect"):
        enough = rows.loc[rows["power"] >= 0.8, "readers"]
        number = enough.min() if len(enough) else f"more than {rows['readers'].max()}"
        needs.append(f"{number} for an effect of {labels['effect']:g}")
    return f"Of the sizes tried, 80% power takes this many readers per group: {listed(needs)}."


def simulation(sds: dict[str, float], repeats: int) -> str:
    parts = listed(f"{sd:g} ({name})" for name, sd in sds.items())
    return f"Each design is simulated {repeats} times, with these SDs of log duration: {parts}."
