"""Check the claims of the paper's sections 3 and 4 on how Mandarin and Cantonese differ.

Every contrast is Cantonese minus Mandarin. A check returns True for each comparison that is as the
paper claims. A stricter test returns a *grade* for each comparison. The grade is 1 if the result
supports the claim, -1 if it contradicts the claim, and 0 otherwise. An *aside* is a sentence with
further results, and is empty if there is nothing to add.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis.core.errors import listed
from analysis.core.frames import ALPHA
from analysis.report.labels import class_label, estimate_labels
from replications.li2023.claims import (
    NO_MARKS,
    Claim,
    NotRun,
    Tables,
    impossible,
    side_of_zero,
    some_difference,
)

CELL = ["task", "measure"]
CONTRAST = "Cantonese − Mandarin"
STARRED = [("TSR", "ffd"), ("TSR", "tfd"), ("NR", "ffd")]  # The significant cells of Table 3.
# A difference in log duration of 0.03 is about 3%. This is just below the smallest difference that
# the paper finds significant.
NEGLIGIBLE = 0.03
EDGES = "_edges"  # The suffix of a table that was recomputed with adjustment for line edges.

ADJUSTED = "We adjusted for length and frequency, and clustered the errors by sentence."
ALSO_EDGES = f"{ADJUSTED} A result counts only if it stays when we also adjust for line edges."
MIXED = "We fitted a mixed model with random intercepts for sentences and words."
COUNTED = "This is a direct count in the two translations, so it needs no test."
A_GUESS = impossible("The paper offers this as a guess, and does not test it.")
NO_READERS = impossible("The files do not describe the readers. Each mean is over 14 or 15.")


def cells(tables: Tables, name: str, query: str = "") -> pd.DataFrame:
    """Return the named table's rows that match the query, indexed by task and measure."""
    rows = tables[name].query(query) if query else tables[name]
    if rows.empty:
        raise NotRun("This study's tables lack the rows that it needs.")
    return rows.set_index(CELL).sort_index()


def both(first: pd.Series, second: pd.Series) -> pd.Series:
    """Combine the grades of a claim's two parts by taking the lower grade.

    The claim is supported only if both parts are supported, and is contradicted if either part is
    contradicted.
    """
    return np.minimum(first, second)


def whatever_the_edges(tables: Tables, grade: Callable[[str], pd.Series]) -> pd.Series:
    """Return the grades, with 0 for any grade that changes after adjusting for line edges.

    `grade` is a function that takes the suffix of the tables to use.
    """
    plain = grade("")
    if f"final_quarter{EDGES}" not in tables:
        return plain
    return plain.where(plain == grade(EDGES), 0)


def more_monosyllables(tables: Tables) -> pd.Series:
    """Grade the claim that monosyllables are more common in Cantonese than in Mandarin.

    There is one grade for all words, one for nouns and one for verbs.
    """
    by_class = tables["length_by_pos"]
    counts = pd.concat([by_class.assign(pos="all"), by_class.query("pos in ['NOUN', 'VERB']")])

    def total(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.pivot_table("n", index="pos", columns="group", aggfunc="sum")

    shares = total(counts.query("length == 1")) / total(counts)
    return np.sign(shares["Cantonese"] - shares["Mandarin"])


def more_disyllabic_nouns(tables: Tables) -> pd.Series:
    """Grade the claim that more Mandarin nouns have two syllables than one."""
    nouns = tables["length_by_pos"].query("group == 'Mandarin' and pos == 'NOUN'")
    by_length = nouns.set_index("length")["n"]
    return pd.Series({"Mandarin nouns": np.sign(by_length[2] - by_length[1])})


def longer_in_table_3(tables: Tables, with_length: bool = True) -> pd.Series:
    """Check whether Cantonese durations are significantly longer in the paper's linear model."""
    return side_of_zero(cells(tables, "linear", f"with_length == {with_length}")) > 0


def longer_in_mixed_model(tables: Tables) -> pd.Series:
    """Grade the claim that Cantonese durations are longer, using the mixed model."""
    return side_of_zero(cells(tables, "mixed"))


def length_raises_estimate(tables: Tables) -> pd.Series:
    """Check whether the linear model's estimate is higher when it is adjusted for length."""
    estimates = tables["linear"].pivot_table("estimate", index=CELL, columns="with_length")
    return estimates[True] > estimates[False]


def significance_removed(tables: Tables) -> pd.Series:
    """Check whether Table 3's significant cells are significant only when adjusted for length."""
    with_length = longer_in_table_3(tables)
    without_length = longer_in_table_3(tables, with_length=False)
    return (with_length & ~without_length).loc[STARRED]


def significance_removed_in_mixed_model(tables: Tables) -> pd.Series:
    """Grade the claim that the difference is significant only when adjusted for length.

    This uses the mixed model. The claim is contradicted if Cantonese durations are significantly
    longer without that adjustment.
    """
    model = "errors == 'mixed' and zeros == 'kept' and trimmed and frequency == 'log' and with_pos"
    with_length = cells(tables, "specifications", f"{model} and with_length")
    without_length = cells(tables, "specifications", f"{model} and not with_length")
    is_longer = side_of_zero(with_length) > 0
    is_still_longer = side_of_zero(without_length) > 0
    return is_longer.astype(int).mask(is_still_longer, -1).loc[STARRED]


def raw_means_alike(tables: Tables) -> pd.Series:
    """Grade the claim that the raw means differ by a negligible share of the Mandarin mean."""
    rows = cells(tables, "raw_means")
    return -some_difference(rows, NEGLIGIBLE * rows["reference_mean"])


def tukey_side(tables: Tables, pos: str) -> pd.Series:
    """Return the direction of Tukey's test for one part of speech.

    The value is 1 if Cantonese durations are significantly longer, -1 if Mandarin durations are
    significantly longer, and 0 otherwise.
    """
    return side_of_zero(cells(tables, "tukey", f"pos == '{pos}'"))


def adjusted(tables: Tables, pos: str, with_length: bool = True) -> pd.DataFrame:
    """Return the differences for one part of speech, adjusted for frequency.

    If `with_length` is true, the differences are also adjusted for length.
    """
    return cells(tables, "pos_adjusted", f"pos == '{pos}' and with_length == {with_length}")


def named_classes(nouns: pd.Series, pronouns: pd.Series) -> pd.Series:
    """Return the comparisons that the paper names: nouns in both tasks, and pronouns in TSR."""
    return pd.concat({"NOUN": nouns, "PRON": pronouns.loc[["TSR"]]})


def named_classes_differ(tables: Tables) -> pd.Series:
    """Check whether the varieties differ on nouns and pronouns by Tukey's test, either way."""
    return named_classes(tukey_side(tables, "NOUN"), tukey_side(tables, "PRON")) != 0


def named_classes_differ_adjusted(tables: Tables) -> pd.Series:
    """Grade the claim that the varieties differ on nouns and pronouns.

    The differences are adjusted for length and frequency. A negligible difference contradicts the
    claim.
    """
    nouns = some_difference(adjusted(tables, "NOUN"), NEGLIGIBLE)
    pronouns = some_difference(adjusted(tables, "PRON"), NEGLIGIBLE)
    return named_classes(nouns, pronouns)


def length_adds_to_nouns(tables: Tables) -> pd.Series:
    """Grade the claim that nouns take longer in Mandarin, partly because of their length.

    The difference must become smaller when it is adjusted for length.
    """
    longer_in_mandarin = -side_of_zero(adjusted(tables, "NOUN", with_length=False))
    shrinks = -side_of_zero(cells(tables, "length_shift", "pos == 'NOUN'"))
    return both(longer_in_mandarin, shrinks)


def length_explains_nouns(tables: Tables) -> pd.Series:
    """Grade the claim that nouns take longer in Mandarin only because of their length.

    The difference must become negligible when it is adjusted for length.
    """
    longer_in_mandarin = -side_of_zero(adjusted(tables, "NOUN", with_length=False))
    vanishes = -some_difference(adjusted(tables, "NOUN"), NEGLIGIBLE)
    return both(longer_in_mandarin, vanishes)


def bands_part(tables: Tables, beyond: float) -> pd.Series:
    """Check whether the varieties' confidence bands separate anywhere after position `beyond`."""
    curves = tables["cubic"].query(f"position > {beyond}")
    bands = curves.pivot_table(["low", "high"], index=[*CELL, "position"], columns="group")
    are_apart = bands["low"].max(axis="columns") > bands["high"].min(axis="columns")
    return are_apart.groupby(CELL).any()


def curves_differ(tables: Tables) -> pd.Series:
    """Grade the claim that the two varieties' curves over word position are not parallel.

    The claim is contradicted if the difference is negligible along the whole curve.
    """
    band = tables["curve_difference"].groupby(CELL).agg({"low": "min", "high": "max"})
    is_negligible = some_difference(band, NEGLIGIBLE) < 0

    def grade(suffix: str) -> pd.Series:
        differs = cells(tables, f"curve_tests{suffix}")["p"] < ALPHA
        return differs.astype(int).mask(is_negligible & ~differs, -1)

    return whatever_the_edges(tables, grade)


def cubic_change(tables: Tables, group: str) -> pd.Series:
    """Return the change in one variety's cubic fit over the final quarter of the sentence."""
    curves = tables["cubic"].query(f"group == '{group}'")
    fits = curves.pivot_table("fit", index=CELL, columns="position")
    return fits[1.0] - fits[0.75]


def cantonese_cubic_falls_further(tables: Tables) -> pd.Series:
    """Check whether the Cantonese fit falls in the final quarter, and more than Mandarin's."""
    cantonese = cubic_change(tables, "Cantonese")
    mandarin = cubic_change(tables, "Mandarin")
    return cantonese < mandarin.clip(upper=0)


def final_quarter(tables: Tables, group: str, suffix: str) -> pd.DataFrame:
    """Return the adjusted change over the final quarter, for a variety or for the contrast."""
    return cells(tables, f"final_quarter{suffix}", f"group == '{group}'")


def ends_differ(tables: Tables) -> pd.Series:
    """Grade the claim that the varieties change differently over the final quarter."""

    def grade(suffix: str) -> pd.Series:
        return some_difference(final_quarter(tables, CONTRAST, suffix), NEGLIGIBLE)

    return whatever_the_edges(tables, grade)


def cantonese_falls_further(tables: Tables) -> pd.Series:
    """Grade the claim that Cantonese durations fall in the final quarter, more than Mandarin's."""

    def grade(suffix: str) -> pd.Series:
        falls = -side_of_zero(final_quarter(tables, "Cantonese", suffix))
        falls_further = -side_of_zero(final_quarter(tables, CONTRAST, suffix))
        return both(falls, falls_further)

    return whatever_the_edges(tables, grade)


def mandarin_rises(tables: Tables) -> pd.Series:
    """Grade the claim that Mandarin durations rise over the final quarter.

    FFD in TSR is left out, because the paper names it as an exception.
    """

    def grade(suffix: str) -> pd.Series:
        return side_of_zero(final_quarter(tables, "Mandarin", suffix))

    return whatever_the_edges(tables, grade).drop(("TSR", "ffd"))


def for_the_paper(task: str) -> Callable[[Tables], str]:
    """Return a function that writes an aside on other analyses that support the paper.

    In these analyses, Cantonese durations are longer in the given task.
    """

    def aside(tables: Tables) -> str:
        return f"{table_3_clustered(tables, task)} {overall_away_from_marks(tables, task)}".strip()

    return aside


def table_3_clustered(tables: Tables, task: str) -> str:
    """Say where the paper's own model stays significant with errors clustered by sentence."""
    if "specifications" not in tables:
        return ""
    model = "zeros == 'kept' and trimmed and frequency == 'raw' and with_pos and with_length"
    rows = tables["specifications"].query(f"{model} and errors == 'clustered' and task == @task")
    longer = rows[rows["low"] > 0]
    if longer.empty:
        return ""
    results = listed(estimate_labels(longer, CELL, "estimate", "p"))
    return f"With errors clustered by sentence, the paper's model stays significant for {results}."


def overall_away_from_marks(tables: Tables, task: str) -> str:
    """Say where Cantonese durations are longer in a task, without words next to punctuation."""
    if "punctuation" not in tables:
        return ""
    overall = tables["punctuation"].query(f"test == 'all' and task == '{task}'")
    longer = overall[overall["low_no_marks"] > 0]
    if longer.empty:
        return ""
    results = listed(estimate_labels(longer, CELL, "estimate_no_marks", "p_no_marks"))
    return (
        "Without the words next to punctuation, a linear model with clustered errors supports the "
        f"claim for {results}."
    )


def other_classes(tables: Tables) -> str:
    """Return an aside on other parts of speech on which the varieties differ.

    A part of speech is named if most of its comparisons are significant without the words next to
    punctuation.
    """
    if "punctuation" not in tables:
        return ""
    others = tables["punctuation"].query("test not in ['all', 'final quarter', 'NOUN', 'PRON']")
    results = []
    for pos, rows in others.groupby("test"):
        significant = (rows["p_no_marks"] < ALPHA).sum()
        if significant > len(rows) / 2:
            results.append(f"{class_label(pos)} ({significant} of {len(rows)} comparisons)")
    if not results:
        return ""
    return (
        f"Without those words, the varieties do differ on {listed(results)}, which the paper does "
        "not name."
    )


def length_shift_away_from_marks(tables: Tables) -> str:
    """Return an aside on how adjusting for length changes the estimate for nouns.

    The words next to punctuation are left out. A change is counted even if the difference between
    the varieties is not significant.
    """
    if f"length_shift{NO_MARKS}" not in tables:
        return ""
    shifts = side_of_zero(cells(tables, f"length_shift{NO_MARKS}", "pos == 'NOUN'")) < 0
    return (
        "Without those words, adjusting for length still moves the estimate for nouns in the "
        f"paper's direction in {shifts.sum()} of {len(shifts)} comparisons."
    )


def ends_with_edges(tables: Tables) -> str:
    """Return an aside on how often Cantonese durations fall further in the final quarter.

    The analysis leaves out the words next to punctuation, and is adjusted for line edges.
    """
    suffix = EDGES + NO_MARKS
    if f"final_quarter{suffix}" not in tables:
        return ""
    falls_further = side_of_zero(final_quarter(tables, CONTRAST, suffix)) < 0
    if not falls_further.any():
        return ""
    return (
        "A real difference is not ruled out. Without those words and adjusted for line edges, "
        f"Cantonese falls further in {falls_further.sum()} of {len(falls_further)} comparisons."
    )


def cantonese_alone(tables: Tables) -> str:
    """Return an aside on how often the Cantonese curve falls without words next to punctuation."""
    if f"final_quarter{NO_MARKS}" not in tables:
        return ""
    falls = side_of_zero(final_quarter(tables, "Cantonese", NO_MARKS)) < 0
    return (
        "Without those words, the Cantonese curve itself still falls in "
        f"{falls.sum()} of {len(falls)} comparisons. {ends_with_edges(tables)}"
    )


CLAIMS = [
    Claim(
        section="Abstract",
        item="Figure 5",
        text="The varieties differ by word class, in nouns and pronouns.",
        check=named_classes_differ,
        retest=named_classes_differ_adjusted,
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
        text=(
            "Cantonese readers fixate significantly longer in the search task (TSR), "
            "on all three measures."
        ),
        check=lambda tables: longer_in_table_3(tables).loc[["TSR"]],
        retest=lambda tables: longer_in_mixed_model(tables).loc[["TSR"]],
        stricter=MIXED,
        cause=lambda _: "The paper's own table has p = .056 for SFD.",
        aside=for_the_paper("TSR"),
        topic="Cantonese fixations are longer overall",
    ),
    Claim(
        section="4.1",
        item="Table 3",
        text="Cantonese readers' first fixations are significantly longer in natural reading (NR).",
        check=lambda tables: longer_in_table_3(tables).loc[[("NR", "ffd")]],
        retest=lambda tables: longer_in_mixed_model(tables).loc[[("NR", "ffd")]],
        stricter=MIXED,
        aside=for_the_paper("NR"),
        topic="Cantonese fixations are longer overall",
    ),
    Claim(
        section="4.1",
        item="Table 3",
        text="The shorter words of Cantonese lower its fixation times against Mandarin's.",
        check=length_raises_estimate,
        retest=lambda tables: -side_of_zero(cells(tables, "length_shift", "pos == 'all'")),
        stricter="We compared the estimates with and without length, with clustered errors.",
        topic="the shorter words of Cantonese reduce its fixation times",
    ),
    Claim(
        section="4.1",
        item="Table 3",
        text="Leaving out syllables removes the significance.",
        check=significance_removed,
        retest=significance_removed_in_mixed_model,
        stricter=f"{MIXED} The claim needs a difference that is significant with length.",
    ),
    Claim(
        section="4.1",
        item="Table 2",
        text="The raw means do not differ significantly.",
        check=lambda tables: side_of_zero(cells(tables, "raw_means")) == 0,
        retest=raw_means_alike,
        stricter=(
            f"We tested whether the means lie within {NEGLIGIBLE:.0%} of each other, "
            "with errors clustered by sentence."
        ),
        cause=lambda _: "The paper names no test. Our test clusters the errors by sentence.",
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
        topic="Mandarin nouns more often have two syllables than one",
    ),
    Claim(
        section="4.2",
        item="Figure 5",
        text="Word length contributes to the noun difference.",
        check=A_GUESS,
        retest=length_adds_to_nouns,
        stricter="We tested whether nouns differ, and differ less when we adjust for length.",
        aside=length_shift_away_from_marks,
    ),
    Claim(
        section="4.2",
        item="Figure 5",
        text="Word length is what the noun difference arises from.",
        check=A_GUESS,
        retest=length_explains_nouns,
        stricter=(
            f"We tested whether nouns differ, and differ by less than {NEGLIGIBLE:.0%} "
            "when we adjust for length."
        ),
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
        check=cantonese_cubic_falls_further,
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
        cause=lambda _: "The paper says “almost the opposite” of a fall, which we read as a rise.",
    ),
]
