"""The claims of sections 3 and 4: how the two varieties differ. Every contrast is Cantonese minus Mandarin."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis.labels import class_label, listed, p_label, row_label, signed
from analysis.replication.claims import (
    NO_MARKS,
    Claim,
    NotRun,
    Tables,
    impossible,
    side_of_zero,
    some_difference,
)
from analysis.stats.frames import ALPHA

CELL = ["task", "measure"]
CONTRAST = "Cantonese − Mandarin"
STARRED = [("TSR", "ffd"), ("TSR", "tfd"), ("NR", "ffd")]  # The significant cells of Table 3.
NEGLIGIBLE = 0.03  # In log duration, or 3%: just below the smallest difference that the paper finds significant.
EDGES = "_edges"  # Ends the name of a table that was made again with line edges held equal.

ADJUSTED = "With length and frequency held equal and errors clustered by sentence"
ALSO_EDGES = f"{ADJUSTED}, both with and without line edges"
MIXED = "In a mixed model of sentences and words"
COUNTED = "Counted in these translations, which needs no test"
A_GUESS = impossible("The paper offers this as a guess, and does not test it.")
NO_READERS = impossible("The files hold nothing on readers. Each mean is over 14 or 15 of them.")


def cells(tables: Tables, name: str, query: str = "") -> pd.DataFrame:
    """A table's rows by task and measure."""
    rows = tables[name].query(query) if query else tables[name]
    if rows.empty:
        raise NotRun("This study's tables lack the rows that it needs.")
    return rows.set_index(CELL).sort_index()


def both(first: pd.Series, second: pd.Series) -> pd.Series:
    """The grade of a claim in two parts: shown if both are, and the opposite if that is shown for either."""
    return np.minimum(first, second)


def whatever_the_edges(tables: Tables, grade: Callable[[str], pd.Series]) -> pd.Series:
    """A grade that changes when line edges are held equal counts as neither."""
    plain = grade("")
    if f"final_quarter{EDGES}" not in tables:
        return plain
    return plain.where(plain == grade(EDGES), 0)


def more_monosyllables(tables: Tables) -> pd.Series:
    counts = tables["length_by_pos"]
    counts = pd.concat([counts.assign(pos="all"), counts.query("pos in ['NOUN', 'VERB']")])
    totals = counts.pivot_table("n", "pos", "group", aggfunc="sum")
    shares = counts.query("length == 1").pivot_table("n", "pos", "group", aggfunc="sum") / totals
    return np.sign(shares["Cantonese"] - shares["Mandarin"])


def more_disyllabic_nouns(tables: Tables) -> pd.Series:
    counts = (
        tables["length_by_pos"]
        .query("group == 'Mandarin' and pos == 'NOUN'")
        .set_index("length")["n"]
    )
    return pd.Series({"Mandarin nouns": np.sign(counts[2] - counts[1])})


def longer_in_table_3(tables: Tables, with_length: bool = True) -> pd.Series:
    return side_of_zero(cells(tables, "linear", f"with_length == {with_length}")) > 0


def longer_in_mixed_model(tables: Tables) -> pd.Series:
    return side_of_zero(cells(tables, "mixed"))


def length_raises_estimate(tables: Tables) -> pd.Series:
    estimates = tables["linear"].pivot_table("estimate", CELL, "with_length")
    return estimates[True] > estimates[False]


def significance_removed(tables: Tables) -> pd.Series:
    return (longer_in_table_3(tables) & ~longer_in_table_3(tables, with_length=False)).loc[STARRED]


def significance_removed_again(tables: Tables) -> pd.Series:
    """The opposite is that Cantonese is still significantly longer without length."""
    model = "errors == 'mixed' and zeros == 'kept' and trimmed and frequency == 'log' and with_pos"
    with_length = side_of_zero(cells(tables, "specifications", f"{model} and with_length")) > 0
    without_length = (
        side_of_zero(cells(tables, "specifications", f"{model} and not with_length")) > 0
    )
    return with_length.astype(int).mask(without_length, -1).loc[STARRED]


def raw_means_alike(tables: Tables) -> pd.Series:
    rows = cells(tables, "raw_means")
    return -some_difference(rows, NEGLIGIBLE * rows["reference_mean"])


def tukey_side(tables: Tables, pos: str) -> pd.Series:
    return side_of_zero(cells(tables, "tukey", f"pos == '{pos}'"))


def adjusted(tables: Tables, pos: str, with_length: bool = True) -> pd.DataFrame:
    return cells(tables, "pos_adjusted", f"pos == '{pos}' and with_length == {with_length}")


def named_classes(of_class: Callable[[str], pd.Series]) -> pd.Series:
    """The comparisons that the paper names: nouns in both tasks, and pronouns in the search task."""
    return pd.concat({"NOUN": of_class("NOUN"), "PRON": of_class("PRON").loc[["TSR"]]})


def length_adds_to_nouns(tables: Tables) -> pd.Series:
    is_longer_in_mandarin = -side_of_zero(adjusted(tables, "NOUN", with_length=False))
    return both(
        is_longer_in_mandarin, -side_of_zero(cells(tables, "length_shift", "pos == 'NOUN'"))
    )


def length_explains_nouns(tables: Tables) -> pd.Series:
    is_longer_in_mandarin = -side_of_zero(adjusted(tables, "NOUN", with_length=False))
    return both(is_longer_in_mandarin, -some_difference(adjusted(tables, "NOUN"), NEGLIGIBLE))


def bands_part(tables: Tables, beyond: float) -> pd.Series:
    ends = (
        tables["cubic"]
        .query(f"position > {beyond}")
        .pivot_table(["low", "high"], [*CELL, "position"], "group")
    )
    return (ends["low"].max(axis="columns") > ends["high"].min(axis="columns")).groupby(CELL).any()


def curves_differ(tables: Tables) -> pd.Series:
    """The opposite is that the whole band of the difference is negligible."""
    band = tables["curve_difference"].groupby(CELL).agg({"low": "min", "high": "max"})
    is_negligible = some_difference(band, NEGLIGIBLE) < 0

    def grade(suffix: str) -> pd.Series:
        differs = cells(tables, f"curve_tests{suffix}")["p"] < ALPHA
        return differs.astype(int).mask(is_negligible & ~differs, -1)

    return whatever_the_edges(tables, grade)


def cubic_change(tables: Tables, group: str) -> pd.Series:
    fits = tables["cubic"].query(f"group == '{group}'").pivot_table("fit", CELL, "position")
    return fits[1.0] - fits[0.75]


def final_quarter(tables: Tables, group: str, suffix: str) -> pd.DataFrame:
    return cells(tables, f"final_quarter{suffix}", f"group == '{group}'")


def ends_differ(tables: Tables) -> pd.Series:
    def grade(suffix: str) -> pd.Series:
        return some_difference(final_quarter(tables, CONTRAST, suffix), NEGLIGIBLE)

    return whatever_the_edges(tables, grade)


def cantonese_falls_further(tables: Tables) -> pd.Series:
    def grade(suffix: str) -> pd.Series:
        falls = -side_of_zero(final_quarter(tables, "Cantonese", suffix))
        return both(falls, -side_of_zero(final_quarter(tables, CONTRAST, suffix)))

    return whatever_the_edges(tables, grade)


def mandarin_rises(tables: Tables) -> pd.Series:
    grades = whatever_the_edges(
        tables, lambda suffix: side_of_zero(final_quarter(tables, "Mandarin", suffix))
    )
    return grades.drop(("TSR", "ffd"))


def overall_away_from_marks(task: str) -> Callable[[Tables], str]:
    def aside(tables: Tables) -> str:
        if "punctuation" not in tables:
            return ""
        rows = tables["punctuation"].query(
            f"test == 'all' and task == '{task}' and low_no_marks > 0"
        )
        results = [
            f"{row_label(row, CELL)} ({signed(row['estimate_no_marks'])}, {p_label(row['p_no_marks'])})"
            for row in rows.to_dict("records")
        ]
        if not results:
            return ""
        return f"Away from punctuation, with errors clustered by sentence, it goes the paper's way: {listed(results)}."

    return aside


def other_classes(tables: Tables) -> str:
    if "punctuation" not in tables:
        return ""
    others = tables["punctuation"].query("test not in ['all', 'final quarter', 'NOUN', 'PRON']")
    counts = (
        (others["p_no_marks"] < ALPHA)
        .groupby(others["test"])
        .agg(["sum", "size"])
        .query("sum > size / 2")
    )
    results = [
        f"{class_label(pos)} ({row['sum']} of {row['size']})" for pos, row in counts.iterrows()
    ]
    if not results:
        return ""
    return f"Away from punctuation the varieties do differ in a class that the paper does not name: {listed(results)}."


def ends_with_edges(tables: Tables) -> str:
    if f"final_quarter{EDGES}{NO_MARKS}" not in tables:
        return ""
    falls_further = side_of_zero(final_quarter(tables, CONTRAST, f"{EDGES}{NO_MARKS}")) < 0
    if not falls_further.any():
        return ""
    return (
        f"A real difference is not ruled out: away from punctuation and with line edges held equal, Cantonese falls "
        f"further in {falls_further.sum()} of {len(falls_further)}."
    )


def cantonese_alone(tables: Tables) -> str:
    if f"final_quarter{NO_MARKS}" not in tables:
        return ""
    falls = side_of_zero(final_quarter(tables, "Cantonese", NO_MARKS)) < 0
    return f"Taken alone, the Cantonese curve still falls without those words, in {falls.sum()} of {len(falls)}."


CLAIMS = [
    Claim(
        section="Abstract",
        item="Figure 5",
        text="The varieties differ by word class, in nouns and pronouns.",
        check=lambda tables: named_classes(lambda pos: tukey_side(tables, pos) != 0),
        retest=lambda tables: named_classes(
            lambda pos: some_difference(adjusted(tables, pos), NEGLIGIBLE)
        ),
        stricter=ADJUSTED,
        aside=other_classes,
    ),
    Claim(
        section="Abstract",
        item="Figure 3",
        text="The varieties differ by word position.",
        check=lambda tables: bands_part(tables, beyond=0),
        retest=curves_differ,
        stricter=ALSO_EDGES,
    ),
    Claim(
        section="3.1",
        item="",
        text="Each corpus has 30 readers, of mean age 25.8 (Mandarin) and 21.7 (Cantonese).",
        check=NO_READERS,
        retest=NO_READERS,
    ),
    Claim(
        section="3.1",
        item="Figure 2",
        text="Monosyllables are more common in Cantonese, overall and among nouns and verbs.",
        check=lambda tables: more_monosyllables(tables) > 0,
        retest=more_monosyllables,
        stricter=COUNTED,
        topic="Cantonese has more one-syllable words",
    ),
    Claim(
        section="4.1",
        item="Table 3",
        text="Cantonese readers fixate significantly longer in the search task (TSR), on all three measures.",
        check=lambda tables: longer_in_table_3(tables).loc[["TSR"]],
        retest=lambda tables: longer_in_mixed_model(tables).loc[["TSR"]],
        stricter=MIXED,
        cause="The paper's own table has p = .056 for SFD.",
        aside=overall_away_from_marks("TSR"),
        topic="Cantonese fixations are longer overall",
    ),
    Claim(
        section="4.1",
        item="Table 3",
        text="Cantonese readers' first fixations are significantly longer in natural reading (NR).",
        check=lambda tables: longer_in_table_3(tables).loc[[("NR", "ffd")]],
        retest=lambda tables: longer_in_mixed_model(tables).loc[[("NR", "ffd")]],
        stricter=MIXED,
        aside=overall_away_from_marks("NR"),
        topic="Cantonese fixations are longer overall",
    ),
    Claim(
        section="4.1",
        item="Table 3",
        text="The shorter words of Cantonese lower its fixation times against Mandarin's.",
        check=length_raises_estimate,
        retest=lambda tables: -side_of_zero(cells(tables, "length_shift", "pos == 'all'")),
        stricter="With and without length in one model, and errors clustered by sentence",
        topic="shorter words lower Cantonese fixation times",
    ),
    Claim(
        section="4.1",
        item="Table 3",
        text="Leaving out syllables removes the significance.",
        check=significance_removed,
        retest=significance_removed_again,
        stricter=f"{MIXED}, where it needs a significant difference to remove",
    ),
    Claim(
        section="4.1",
        item="Table 2",
        text="The raw means do not differ significantly.",
        check=lambda tables: side_of_zero(cells(tables, "raw_means")) == 0,
        retest=raw_means_alike,
        stricter=f"Tested as lying within {NEGLIGIBLE:.0%} of each other, with errors clustered by sentence",
        cause="The paper names no test. Ours clusters errors by sentence.",
    ),
    Claim(
        section="4.2",
        item="Figure 5",
        text="Mandarin readers fixate longer on nouns, in both tasks.",
        check=lambda tables: tukey_side(tables, "NOUN") < 0,
        retest=lambda tables: -side_of_zero(adjusted(tables, "NOUN")),
        stricter=ADJUSTED,
        topic="the varieties differ on nouns",
    ),
    Claim(
        section="4.2",
        item="Figure 2",
        text="Mandarin nouns are more often disyllabic than monosyllabic.",
        check=lambda tables: more_disyllabic_nouns(tables) > 0,
        retest=more_disyllabic_nouns,
        stricter=COUNTED,
    ),
    Claim(
        section="4.2",
        item="Figure 5",
        text="Word length contributes to the noun difference.",
        check=A_GUESS,
        retest=length_adds_to_nouns,
        stricter="Tested as a difference that shrinks when length is held equal",
    ),
    Claim(
        section="4.2",
        item="Figure 5",
        text="Word length is what the noun difference arises from.",
        check=A_GUESS,
        retest=length_explains_nouns,
        stricter=f"Tested as a difference that falls below {NEGLIGIBLE:.0%} when length is held equal",
    ),
    Claim(
        section="4.2",
        item="Figure 5",
        text="Cantonese readers fixate longer on pronouns in the search task (TSR).",
        check=lambda tables: tukey_side(tables, "PRON").loc[["TSR"]] > 0,
        retest=lambda tables: side_of_zero(adjusted(tables, "PRON")).loc[["TSR"]],
        stricter=ADJUSTED,
        topic="the varieties differ on pronouns",
    ),
    Claim(
        section="4.2",
        item="Figure 3",
        text="The varieties differ in the final part of the sentence.",
        check=lambda tables: bands_part(tables, beyond=0.75),
        retest=ends_differ,
        stricter=ALSO_EDGES,
        aside=ends_with_edges,
        topic="the varieties differ at sentence ends",
    ),
    Claim(
        section="4.2",
        item="Figure 3",
        text="Cantonese durations fall in the final quarter of the sentence, unlike Mandarin's.",
        check=lambda tables: (
            cubic_change(tables, "Cantonese") < cubic_change(tables, "Mandarin").clip(upper=0)
        ),
        retest=cantonese_falls_further,
        stricter=ALSO_EDGES,
        aside=cantonese_alone,
    ),
    Claim(
        section="4.2",
        item="Figure 3",
        text="Mandarin durations rise in the final quarter, except for FFD in TSR.",
        check=lambda tables: cubic_change(tables, "Mandarin").drop(("TSR", "ffd")) > 0,
        retest=mandarin_rises,
        stricter=ALSO_EDGES,
        cause="The paper says “almost the opposite” of the Cantonese fall, which we read as a rise.",
    ),
]
