"""What becomes of the differences between groups without the words beside punctuation."""

from collections.abc import Sequence

import pandas as pd

from analysis.labels import listed, p_label, row_label, signed, span, value_label
from analysis.stats.adjusted import FINAL_QUARTER, OVERALL
from analysis.stats.frames import ALPHA
from analysis.stats.punctuation import AFTER, BEFORE, NO_MARK


def notable(tests: pd.DataFrame) -> pd.DataFrame:
    """The overall difference, the classes that differ in some comparison, and the final quarter, in that order."""
    differs = tests[["p", "p_no_marks"]].min(axis="columns") < ALPHA
    order = [
        OVERALL,
        *sorted(set(tests.loc[differs, "test"]) - {OVERALL, FINAL_QUARTER}),
        FINAL_QUARTER,
    ]
    return tests[tests["test"].isin(order)].sort_values(
        "test", key=lambda test: test.map(order.index), kind="stable"
    )


def around_marks(means: pd.DataFrame, by: Sequence[str]) -> str:
    """The first panel's means in words."""
    keys = [*by, "measure"]
    panel = means.merge(means[keys].head(1))
    places = [
        f"{listed(f'{row.mean:.1f} in {row.group}' for row in rows.itertuples())} {phrase}"
        for place, phrase in {
            NO_MARK: "with no mark beside",
            BEFORE: "before a mark",
            AFTER: "after one",
        }.items()
        if len(rows := panel[panel["place"] == place])
    ]
    return f"For an average word, {row_label(panel.iloc[0], keys)} is {'; '.join(places)}."


def with_and_without(tests: pd.DataFrame, by: Sequence[str]) -> list[str]:
    """A sentence for each test: whether its difference is there with all words, and without those beside a mark."""
    sentences = []
    for (test, contrast), rows in tests.groupby(["test", "contrast"], sort=False):
        before = rows["p"] < ALPHA
        after = rows["p_no_marks"] < ALPHA
        text = (
            f"{value_label('test', test)}: {_fate(rows, before, after)}. {contrast} is "
            f"{span(rows['estimate'], '.3f', '+')} with all words, significant in {before.sum() or 'none'} of "
            f"{len(rows)} comparisons, and {span(rows['estimate_no_marks'], '.3f', '+')} away from marks, "
            f"significant in {after.sum() or 'none'}{_which(rows[after & ~before], by) if not before.any() else ''}. "
            f"The estimate itself changes significantly in {(rows['p_change'] < ALPHA).sum() or 'none'}."
        )
        sentences.append(text)
    return sentences


def curves(tests: pd.DataFrame) -> str:
    if tests.empty:
        return ""
    return (
        f"The curves over word position differ in shape in {(tests['p'] < ALPHA).sum()} of {len(tests)} comparisons "
        f"with all words, and in {(tests['p_no_marks'] < ALPHA).sum() or 'none'} away from marks, where p is "
        f"{span(tests['p_no_marks'], '.3f')}."
    )


def line_edges(changes: pd.DataFrame, away: pd.DataFrame) -> str:
    """Where each group's durations, and their difference, rise or fall over the sentence's last quarter."""
    if changes.empty or away.empty:
        return ""
    everywhere, unmarked = (
        "; ".join(
            f"{group} {_rises_and_falls(rows)}"
            for group, rows in table.groupby("group", sort=False)
        )
        for table in (changes, away)
    )
    return f"Over the final quarter, with line edges held equal: {everywhere}. Away from marks: {unmarked}."


def _fate(rows: pd.DataFrame, before: pd.Series, after: pd.Series) -> str:
    if not before.any():
        return (
            "a difference shows only away from marks"
            if after.any()
            else "no difference shows either way"
        )
    stays = before & after & (rows["estimate"] * rows["estimate_no_marks"] > 0)
    if 2 * stays.sum() > before.sum():
        return "the difference survives away from marks"
    if 2 * (before & (rows["p_change"] < ALPHA)).sum() > before.sum():
        return "the difference lies in the words beside a mark"
    return "the difference is not confirmed away from marks, perhaps for want of words"


def _which(rows: pd.DataFrame, by: Sequence[str]) -> str:
    results = [
        f"{row_label(row, [*by, 'measure'])} ({signed(row['estimate_no_marks'])}, {p_label(row['p_no_marks'])})"
        for row in rows.to_dict("records")
    ]
    return f": {listed(results)}" if results else ""


def _rises_and_falls(rows: pd.DataFrame) -> str:
    counts = {"rises": (rows["low"] > 0).sum(), "falls": (rows["high"] < 0).sum()}
    moves = [
        f"{verb} significantly in {count} of {len(rows)}" for verb, count in counts.items() if count
    ]
    return " and ".join(moves) or "shows no significant change"
