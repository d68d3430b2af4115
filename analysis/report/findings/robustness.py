"""Write sentences about the robustness checks, the punctuation analyses and simulated power."""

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
    estimate_labels,
    how_many_and_which,
    p_label,
    row_label,
    row_labels,
    signed,
    span,
    units_of,
    value_label,
)
from analysis.robustness.adjusted import FINAL_QUARTER, OVERALL
from analysis.robustness.punctuation import AFTER, BEFORE, FIRST, LAST, NO_MARK

ENOUGH_POWER = 0.8


INNER_PLACES = {NO_MARK: "away from punctuation", BEFORE: "before it", AFTER: "after it"}
OUTER_PLACES = {
    NO_MARK: "away from punctuation",
    LAST: "at a sentence's end",
    FIRST: "at its start",
}


def mixed_effects(
    mixed: pd.DataFrame,
    by: Sequence[str],
    published: pd.DataFrame | None,
    covariates: Sequence[str] = (),
) -> str:
    """Return sentences on the group contrasts in the mixed model.

    If there are `published` estimates, the text also says how many lie inside the model's
    intervals.
    """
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
    """Return the text, followed by a sentence that names any covariates that were adjusted for."""
    if not text or not covariates:
        return text
    return f"{text} These results are {adjusted_for(covariates)}."


def faults(fits: pd.DataFrame) -> str:
    """Return a sentence that counts the estimates whose status is not “ok”, or "" if all are."""
    count = (fits["status"] != "ok").sum()
    if not count:
        return ""
    return f"{count} of {len(fits)} estimates come from a fit with a fault; see Status."


def support(counts: pd.DataFrame) -> list[str]:
    """Return a sentence for each contrast and error structure in the specification curve.

    The sentence says how many models find each group significantly higher.
    """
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
    """Return a sentence naming the comparisons that models find significant in both directions."""
    if counts.empty:
        return ""
    both_ways = counts.query("above_zero > 0 and below_zero > 0")
    if both_ways.empty:
        return ""
    cells = listed(row_labels(both_ways, [*by, "measure"]))
    return f"For {cells}, the choice of model decides which way the difference is significant."


def reversals(halves: pd.DataFrame, by: Sequence[str]) -> str:
    """Return sentences on the comparisons that reverse between the two halves of the text.

    A comparison reverses if it is significant in both halves, with opposite signs.
    """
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
    """Return a sentence for a caption on why some tenths of the text are missing, if any are."""
    if tenths.groupby([*by, "measure"], observed=True)["part"].nunique().min() == 10:
        return ""
    return " A tenth is left out unless two sentences of each group start in it."


def length_explains(classes: pd.DataFrame, shifts: pd.DataFrame, pos: str = "NOUN") -> str:
    """Return sentences on how much of a group difference in one word class is due to length."""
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

    keys = list(shifts.loc[:, :"pos"])  # The columns up to `pos` identify a comparison.
    paired = without_length.merge(shifts, on=keys, suffixes=("_of_difference", ""))
    shrinks = (paired["p"] < ALPHA) & (paired["shift"] * paired["difference"] > 0)
    remains = with_length["p"] < ALPHA
    return (
        f"For {class_label(pos)}, {contrast} is {size_without} without length and {size_with} "
        f"with it. Length accounts for a significant part in {shrinks.sum()} of {len(paired)} "
        f"comparisons, and a significant difference remains in {remains.sum()}."
    )


def curves(tests: pd.DataFrame, by: Sequence[str]) -> str:
    """Return a sentence on where the groups' curves over word position differ in shape."""
    if tests.empty:
        return ""
    significant = row_labels(tests[tests["p"] < ALPHA], [*by, "measure"])
    where = how_many_and_which(significant, len(tests), "comparisons")
    return (
        f"By a joint test on all words, the curves over word position differ in shape in {where}."
    )


def false_positives(rates: pd.DataFrame, readers: int, words: int) -> str:
    """Return sentences on each model's false-positive rate.

    The rates are those for the simulated number of readers that is nearest to `readers`.
    """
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
    """Return a sentence with the fewest simulated readers that give 80% power for each effect."""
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
    """Return a sentence on the assumptions of the power simulation."""
    parts = listed(f"{sd:g} ({name})" for name, sd in sds.items())
    return f"Each design is simulated {repeats} times, with these SDs of log duration: {parts}."


def notable(tests: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the punctuation tests that are worth showing.

    In order, these are the overall test, the word classes with any significant difference, and the
    final quarter of the sentence.
    """
    differs = (tests["p"] < ALPHA) | (tests["p_no_marks"] < ALPHA)
    classes = set(tests.loc[differs, "test"]) - {OVERALL, FINAL_QUARTER}
    order = [OVERALL, *sorted(classes), FINAL_QUARTER]
    shown = tests[tests["test"].isin(order)]
    return shown.sort_values("test", key=lambda names: names.map(order.index), kind="stable")


def unchecked_classes(classes: pd.DataFrame, tests: pd.DataFrame) -> str:
    """Return a sentence naming the word classes that differ but cannot be checked.

    These classes have too few words away from punctuation to be tested there.
    """
    differing = classes.loc[classes["p"] < ALPHA, "pos"]
    unchecked = sorted(set(differing) - set(tests["test"]))
    if not unchecked:
        return ""
    names = listed(class_label(name) for name in unchecked)
    return f"The difference for {names} cannot be checked: too few stand away from punctuation."


def around_marks(means: pd.DataFrame, by: Sequence[str]) -> str:
    """Return a sentence that gives the group means around punctuation, for the first panel."""
    keys = [*by, "measure"]
    panel = means.merge(means[keys].head(1))
    has_inner_marks = panel["place"].isin([BEFORE, AFTER]).any()
    phrases = INNER_PLACES if has_inner_marks else OUTER_PLACES
    unit = " ms" if units_of(panel).iloc[0] == "ms" else ""
    clauses = []
    for place, phrase in phrases.items():
        rows = panel[panel["place"] == place]
        if len(rows):
            group_means = listed(
                f"{row.mean:.1f}{unit} in {row.group}" for row in rows.itertuples()
            )
            clauses.append(f"{group_means} {phrase}")
    measure = row_label(panel.iloc[0], keys)
    return f"For an average word, {measure} is {'; '.join(clauses)}."


def with_and_without(tests: pd.DataFrame, by: Sequence[str]) -> list[str]:
    """Return text for each test that compares all words with the words away from punctuation."""
    sentences = []
    for (test, contrast), rows in tests.groupby(["test", "contrast"], sort=False):
        name = value_label("test", test)
        changed = count_label((rows["p_change"] < ALPHA).sum())
        sentences.append(
            f"{name}: {_fate(rows)}. "
            f"{contrast} is {_with_all_words(rows)}, and {_away_from_marks(rows, by)}. "
            f"The estimate itself changes significantly in {changed}."
        )
    return sentences


def curves_without_marks(tests: pd.DataFrame) -> str:
    """Return a sentence on how often the groups' curves differ in shape.

    The sentence gives one count for all words, and one for the words away from punctuation.
    """
    if tests.empty:
        return ""
    with_all_words = (tests["p"] < ALPHA).sum()
    away_from_marks = count_label((tests["p_no_marks"] < ALPHA).sum())
    smallest_p = p_label(tests["p_no_marks"].min())
    return (
        f"The curves over word position differ in shape in {with_all_words} of {len(tests)} "
        f"comparisons with all words, and in {away_from_marks} away from punctuation, "
        f"where the smallest has {smallest_p}."
    )


def line_edges(changes: pd.DataFrame, away: pd.DataFrame) -> str:
    """Return sentences on whether durations rise or fall over the sentence's final quarter.

    They cover each group and the difference between groups, first adjusted for line edges and then
    away from punctuation.
    """
    if changes.empty or away.empty:
        return ""
    return (
        f"Over the final quarter, adjusted for line edges: {_changes_by_group(changes)}. "
        f"Away from punctuation: {_changes_by_group(away)}."
    )


def _fate(rows: pd.DataFrame) -> str:
    """Say what happens to most significant differences without the words next to punctuation."""
    differs = rows["p"] < ALPHA
    differs_away = rows["p_no_marks"] < ALPHA
    if not differs.any():
        if differs_away.any():
            return "a difference shows only away from punctuation"
        return "no significant difference shows either way"
    has_same_sign = rows["estimate"] * rows["estimate_no_marks"] > 0
    survives = differs & differs_away & has_same_sign
    if survives.sum() > differs.sum() / 2:
        return "the difference survives away from punctuation"
    if (differs & differs_away & ~has_same_sign).sum() > differs.sum() / 2:
        return "the difference reverses away from punctuation"
    changes = differs & (rows["p_change"] < ALPHA)
    if changes.sum() > differs.sum() / 2:
        return "the difference depends on the words next to punctuation"
    return "the difference is not confirmed away from punctuation, perhaps for want of words"


def _with_all_words(rows: pd.DataFrame) -> str:
    estimates = span(rows["estimate"], ".3f", sign="+")
    significant = count_label((rows["p"] < ALPHA).sum())
    return f"{estimates} with all words, significant in {significant} of {len(rows)} comparisons"


def _away_from_marks(rows: pd.DataFrame, by: Sequence[str]) -> str:
    """Describe the estimates away from punctuation.

    The significant comparisons are named only if no comparison was significant with all words.
    """
    estimates = span(rows["estimate_no_marks"], ".3f", sign="+")
    significant = rows[rows["p_no_marks"] < ALPHA]
    text = f"{estimates} away from punctuation, significant in {count_label(len(significant))}"
    differs_with_all_words = (rows["p"] < ALPHA).any()
    if len(significant) and not differs_with_all_words:
        results = estimate_labels(significant, [*by, "measure"], "estimate_no_marks", "p_no_marks")
        text += f": {listed(results)}"
    return text


def _changes_by_group(changes: pd.DataFrame) -> str:
    groups = changes.groupby("group", sort=False)
    return "; ".join(f"{group} {_rises_and_falls(rows)}" for group, rows in groups)


def _rises_and_falls(rows: pd.DataFrame) -> str:
    rises = (rows["low"] > 0).sum()
    falls = (rows["high"] < 0).sum()
    moves = []
    if rises:
        moves.append(f"rises significantly in {rises} of {len(rows)}")
    if falls:
        moves.append(f"falls significantly in {falls} of {len(rows)}")
    return " and ".join(moves) or "shows no significant change"
