"""What becomes of the differences between groups without the words next to punctuation."""

from collections.abc import Sequence

import pandas as pd

from analysis.core.errors import listed
from analysis.core.frames import ALPHA
from analysis.report.labels import (
    class_label,
    count_label,
    estimate_labels,
    p_label,
    row_label,
    span,
    units_of,
    value_label,
)
from analysis.robustness.adjusted import FINAL_QUARTER, OVERALL
from analysis.robustness.punctuation import AFTER, BEFORE, FIRST, LAST, NO_MARK

INNER_PLACES = {NO_MARK: "away from punctuation", BEFORE: "before it", AFTER: "after it"}
OUTER_PLACES = {
    NO_MARK: "away from punctuation",
    LAST: "at a sentence's end",
    FIRST: "at its start",
}


def notable(tests: pd.DataFrame) -> pd.DataFrame:
    """The overall test, the classes that differ somewhere, and the final quarter, in that order."""
    differs = (tests["p"] < ALPHA) | (tests["p_no_marks"] < ALPHA)
    classes = set(tests.loc[differs, "test"]) - {OVERALL, FINAL_QUARTER}
    order = [OVERALL, *sorted(classes), FINAL_QUARTER]
    shown = tests[tests["test"].isin(order)]
    return shown.sort_values("test", key=lambda names: names.map(order.index), kind="stable")


def unchecked_classes(classes: pd.DataFrame, tests: pd.DataFrame) -> str:
    """The word classes that differ, but are too rare away from punctuation to be tested there."""
    differing = classes.loc[classes["p"] < ALPHA, "pos"]
    unchecked = sorted(set(differing) - set(tests["test"]))
    if not unchecked:
        return ""
    names = listed(class_label(name) for name in unchecked)
    return f"The difference for {names} cannot be checked: too few stand away from punctuation."


def around_marks(means: pd.DataFrame, by: Sequence[str]) -> str:
    """The first panel's means in words."""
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
    """For each test, whether its difference is there with all words, and away from punctuation."""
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


def curves(tests: pd.DataFrame) -> str:
    """How often the groups' curves differ in shape, with all words and away from punctuation."""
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
    """Whether each group's durations, and their difference, rise or fall in the final quarter."""
    if changes.empty or away.empty:
        return ""
    return (
        f"Over the final quarter, adjusted for line edges: {_changes_by_group(changes)}. "
        f"Away from punctuation: {_changes_by_group(away)}."
    )


def _fate(rows: pd.DataFrame) -> str:
    """What becomes of most of the significant differences without the words next to punctuation."""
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
    """The significant comparisons are named if none was significant with all words."""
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
