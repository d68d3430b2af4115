"""What the stricter analyses show."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.core.errors import listed
from analysis.core.frames import ALPHA, split
from analysis.report.findings.comparison import group_effects
from analysis.report.labels import (
    adjusted_for,
    class_label,
    count_label,
    how_many_and_which,
    row_label,
    row_labels,
    signed,
    span,
)

ENOUGH_POWER = 0.8


def mixed_effects(
    mixed: pd.DataFrame,
    by: Sequence[str],
    published: pd.DataFrame | None,
    covariates: Sequence[str] = (),
) -> str:
    """The mixed model's contrasts, and how many of its intervals hold the published estimate."""
    if mixed.empty:
        return ""
    text = group_effects(
        mixed, by, "a mixed model with intercepts for sentences and words", covariates
    )
    if published is not None:
        with_length = published[published["with_length"]]
        both = mixed.merge(with_length, on=[*by, "measure"], suffixes=("", "_published"))
        is_inside = both["estimate_published"].astype(float).between(both["low"], both["high"])
        text += (
            f" The published estimate lies inside {is_inside.sum()} of its {len(both)} intervals."
        )
    return f"{text} {faults(mixed)}".strip()


def adjusted(text: str, covariates: Sequence[str]) -> str:
    """A finding, with a sentence on what its estimates are adjusted for."""
    if not text or not covariates:
        return text
    return f"{text} These results are {adjusted_for(covariates)}."


def faults(fits: pd.DataFrame) -> str:
    """How many estimates come from a fit whose status is not “ok”, if any do."""
    count = (fits["status"] != "ok").sum()
    if not count:
        return ""
    return f"{count} of {len(fits)} estimates come from a fit with a fault; see Status."


def support(counts: pd.DataFrame) -> list[str]:
    """For each kind of error, how many models find each group significantly higher."""
    if counts.empty:
        return []
    sentences = []
    for contrast, rows in counts.groupby("contrast", sort=False):
        group, _, reference = contrast.partition(" − ")
        for row in rows.itertuples():
            sentences.append(
                f"Of {row.specifications} models with {row.errors} errors, "
                f"{count_label(row.above_zero)} find {group} significantly higher and "
                f"{count_label(row.below_zero)} {reference}."
            )
    return sentences


def flips(counts: pd.DataFrame, by: Sequence[str]) -> str:
    """The comparisons that some models find significant one way, and others the other way."""
    if counts.empty:
        return ""
    both_ways = counts.query("above_zero > 0 and below_zero > 0")
    if both_ways.empty:
        return ""
    cells = listed(row_labels(both_ways, [*by, "measure"]))
    return f"For {cells}, the choice of model decides which way the difference is significant."


def reversals(halves: pd.DataFrame, by: Sequence[str]) -> str:
    """The comparisons that are significant in both halves of the text, with opposite signs."""
    if halves.empty:
        return ""
    cells = list(split(halves, ["contrast", *by, "measure"]))
    reversed_in = []
    for labels, rows in cells:
        changes_sign = np.sign(rows["estimate"]).nunique() == 2
        if changes_sign and (rows["p"] < ALPHA).all():
            cell = row_label(labels, [*by, "measure"])
            estimates = " then ".join(signed(estimate) for estimate in rows["estimate"])
            reversed_in.append(f"{cell} ({estimates})")
    if not reversed_in:
        return "No difference reverses significantly between the two halves of the text."
    where = how_many_and_which(reversed_in, len(cells), "comparisons")
    return (
        "The difference reverses halfway through the text, significantly in both halves, "
        f"in {where}. An average over the whole text hides that."
    )


def stretches(tenths: pd.DataFrame, by: Sequence[str]) -> str:
    """For a caption: why some of the ten stretches have no point."""
    if tenths.groupby([*by, "measure"], observed=True)["part"].nunique().min() == 10:
        return ""
    return " A tenth is left out unless two sentences of each group start in it."


def length_explains(classes: pd.DataFrame, shifts: pd.DataFrame, pos: str = "NOUN") -> str:
    """How much of the difference between two groups in one word class is due to word length."""
    if classes.empty or shifts.empty:
        return ""
    if pos not in set(shifts["pos"]) or classes["contrast"].nunique() > 1:
        return ""
    rows = classes[classes["pos"] == pos]
    contrast = rows["contrast"].iloc[0]
    without_length = rows[~rows["with_length"]]
    with_length = rows[rows["with_length"]]
    size_without = span(without_length["difference"], ".3f", sign="+")
    size_with = span(with_length["difference"], ".3f", sign="+")

    keys = list(shifts.loc[:, :"pos"])  # The columns up to `pos` name a comparison.
    paired = without_length.merge(shifts, on=keys, suffixes=("_of_difference", ""))
    shrinks = (paired["p"] < ALPHA) & (paired["shift"] * paired["difference"] > 0)
    remains = with_length["p"] < ALPHA
    return (
        f"For {class_label(pos)}, {contrast} is {size_without} without length and {size_with} "
        f"with it. Length accounts for a significant part in {shrinks.sum()} of {len(paired)} "
        f"comparisons, and a significant difference remains in {remains.sum()}."
    )


def curves(tests: pd.DataFrame, by: Sequence[str]) -> str:
    """The comparisons in which the groups' curves over word position are not parallel."""
    if tests.empty:
        return ""
    significant = row_labels(tests[tests["p"] < ALPHA], [*by, "measure"])
    where = how_many_and_which(significant, len(tests), "comparisons")
    return (
        f"By a joint test on all words, the curves over word position differ in shape in {where}."
    )


def false_positives(rates: pd.DataFrame, readers: int, words: int) -> str:
    """Each model's rate of false positives, at the simulated size nearest to the study's."""
    nearest = min(rates["readers"], key=lambda size: abs(size - readers))
    at_size = rates[rates["readers"] == nearest]
    is_word_level = at_size["model"] == "word-level"
    word_level = at_size[is_word_level & (at_size["words"] == words)].iloc[0]
    mixed = at_size[~is_word_level].iloc[0]
    return (
        f"With {nearest} simulated readers a group and no true difference, a test on the means "
        f"of {words:,} words finds one in {word_level['rate']:.1%} of experiments. "
        f"A mixed model of single readings, on {mixed['words']} words, does in "
        f"{mixed['rate']:.1%}. No test on word means says anything about new readers."
    )


def readers_needed(power: pd.DataFrame) -> str:
    """For each effect, the fewest simulated readers that give enough power."""
    needs = []
    for labels, rows in split(power, "effect"):
        enough = rows.loc[rows["power"] >= ENOUGH_POWER, "readers"]
        number = enough.min() if len(enough) else f"more than {rows['readers'].max()}"
        needs.append(f"{number} for an effect of {labels['effect']:g}")
    return (
        f"Of the sizes tried, {ENOUGH_POWER:.0%} power takes this many readers per group: "
        f"{listed(needs)}."
    )


def simulation(sds: dict[str, float], repeats: int) -> str:
    """What the simulation of power assumes."""
    parts = listed(f"{sd:g} ({name})" for name, sd in sds.items())
    return f"Each design is simulated {repeats} times, with these SDs of log duration: {parts}."
