"""What the stricter analyses show."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.report.findings.comparison import group_effects
from analysis.report.labels import listed, row_label, signed, span
from analysis.stats.frames import ALPHA, split


def mixed_effects(mixed: pd.DataFrame, by: Sequence[str], published: pd.DataFrame | None) -> str:
    if mixed.empty:
        return ""
    text = group_effects(mixed, by, "a mixed model with intercepts for sentences and words")
    if published is not None:
        both = mixed.merge(published[published["with_length"]], on=[*by, "measure"], suffixes=("", "_published"))
        inside = both["estimate_published"].astype(float).between(both["low"], both["high"]).sum()
        text += f" The published estimate lies inside {inside} of its {len(both)} intervals."
    return f"{text} {faults(mixed)}".strip()


def faults(fits: pd.DataFrame) -> str:
    count = (fits["status"] != "ok").sum()
    return f"{count} of {len(fits)} estimates come from a fit with a fault; see Status." if count else ""


def support(counts: pd.DataFrame, by: Sequence[str]) -> str:
    if counts.empty:
        return ""
    flips = counts[(counts["above_zero"] > 0) & (counts["below_zero"] > 0)]
    text = (
        f"Over {counts['specifications'].max()} specifications, the difference is significantly positive in "
        f"{span(counts['above_zero'], '.0f')} of them and significantly negative in "
        f"{span(counts['below_zero'], '.0f')}, depending on the measure and condition."
    )
    cells = listed(row_label(row, [*by, "measure"]) for row in flips.to_dict("records"))
    return text + f" It is significant in both directions for {cells}." * bool(len(flips))


def reversals(halves: pd.DataFrame, by: Sequence[str]) -> str:
    if halves.empty:
        return ""
    cells = list(split(halves, ["contrast", *by, "measure"]))
    reversed_in = [
        f"{row_label(labels, [*by, 'measure'])} ({' then '.join(signed(e, '.2f') for e in rows['estimate'])})"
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
    if adjusted.empty or shifts.empty or pos not in set(shifts["pos"]):
        return ""
    own, shift = adjusted[adjusted["pos"] == pos], shifts[shifts["pos"] == pos]
    before, after = own[~own["with_length"]], own[own["with_length"]]
    return (
        f"For {pos}, {own['contrast'].iloc[0]} is {span(before['difference'], '.2f', '+')} without length and "
        f"{span(after['difference'], '.2f', '+')} with it. Length accounts for a significant part in "
        f"{(shift['low'] > 0).sum()} of {len(shift)} comparisons, and a significant difference remains in "
        f"{(after['p'] < ALPHA).sum()}."
    )


def curves(tests: pd.DataFrame, by: Sequence[str]) -> str:
    if tests.empty:
        return ""
    found = [row_label(row, [*by, "measure"]) for row in tests[tests["p"] < ALPHA].to_dict("records")]
    count = f"{len(found) or 'none'} of {len(tests)} comparisons{': ' + listed(found) if found else ''}"
    return f"By a joint test, the curves over word position differ in shape in {count}."


def false_positives(rates: pd.DataFrame) -> str:
    pooled = rates.groupby(["model", "words"], sort=False)["rate"].mean()
    word_level = listed(f"{rate:.0%} with {words:,} words" for words, rate in pooled["word-level"].items())
    return (
        f"In simulated experiments with no true difference between groups of readers, a word-level test finds "
        f"one in {word_level}; the reader-level mixed model does in {pooled['reader-level mixed'].iloc[0]:.1%}. "
        "No test on word means says anything about new readers."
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
