"""Whether a difference between groups lies in the words beside a punctuation mark.

The words need the columns of `add_marks`. Errors are clustered by sentence.
"""

from itertools import product

import pandas as pd

from analysis.stats.adjusted import Pair, class_design, curve_design, overall_design, per_pair
from analysis.stats.clustered import FEWEST_SENTENCES, Design, between_designs
from analysis.stats.frames import (
    Columns,
    as_list,
    drop_collinear,
    logged,
    model_matrix,
    split,
    stack,
)

NO_MARK = "no mark beside"
BEFORE = "before a mark"
AFTER = "after a mark"
PLACES = [NO_MARK, BEFORE, AFTER, "last in sentence", "first in sentence"]


def is_beside_mark(words: pd.DataFrame) -> pd.Series:
    return words["follows_mark"] | words["precedes_mark"]


def can_be_checked(words: pd.DataFrame) -> bool:
    """Whether enough sentences have words beside a mark, and enough have others."""
    sentences = words.groupby(is_beside_mark(words))["sentence_id"].nunique()
    return len(sentences) == 2 and sentences.min() >= FEWEST_SENTENCES


def means_around_marks(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns = (),
    by: Columns = (),
    group: str = "group",
) -> pd.DataFrame:
    """Each group's mean at each place, for a word whose numeric covariates are the average of all groups'.

    Returns `by`, `measure`, `group`, `place`, the `n` of words there, the `mean`, and its `se`, `low` and `high`.
    “Before” and “after” are of marks within a sentence. A word between two marks counts towards both.
    """
    names = as_list(covariates)
    words = logged(words).dropna(subset=names)
    centred = words.assign(**(words[names] - words[names].mean()))

    parts = []
    for (cell, rows), measure in product(split(centred, by), as_list(measures)):
        for labels, known in split(rows.dropna(subset=measure), group):
            parts.append(
                (
                    cell | {"measure": measure, "group": labels[group]},
                    _means(known, known[measure], names),
                )
            )
    return stack(parts)


def with_and_without_marks(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns = (),
    by: Columns = (),
    group: str = "group",
) -> pd.DataFrame:
    """The difference overall, in each part of speech and over the sentence's final quarter, tested twice.

    Returns `by`, `measure`, `contrast` and the `test`; the `estimate`, `low`, `high` and `p` from all words; the
    same ending in `_no_marks` from the words with no mark beside them; and `p_change`, which tests whether the
    two estimates differ. Fewer words alone would lose significance without changing the estimate.
    The classes' limits and p-values are Bonferroni-corrected, except `p_change`.
    """
    names = as_list(covariates)
    has_classes = "pos" in words
    designs = (
        [overall_design, class_design, curve_design]
        if has_classes
        else [overall_design, curve_design]
    )

    def analyse(pair: Pair) -> pd.DataFrame:
        away = pair.where(~is_beside_mark(pair.rows))
        if away.is_other.nunique() < 2:
            return pd.DataFrame()
        tables = [_both_ways(design(pair, names), design(away, names), pair) for design in designs]
        return pd.concat(tables).reset_index(names="test")

    return per_pair(words, measures, [*words.filter(["pos"]), *names], by, group, analyse)


def _both_ways(everywhere: Design, away: Design, pair: Pair) -> pd.DataFrame:
    change = between_designs(everywhere, away, pair.y, pair.sentences)
    if change.empty:
        return change
    first = everywhere.test(pair.y, pair.sentences, corrected=True).drop(columns="se")
    second = away.test(pair.y, pair.sentences, corrected=True).drop(columns="se")
    return first.join(second.add_suffix("_no_marks"), how="inner").assign(p_change=change["p"])


def _means(rows: pd.DataFrame, y: pd.Series, covariates: list[str]) -> pd.DataFrame:
    is_last = rows["relative_position"] == 1
    is_first = rows["opens_sentence"]
    indicators = [rows["precedes_mark"] & ~is_last, rows["follows_mark"] & ~is_first]
    indicators += [rows["precedes_mark"] & is_last, rows["follows_mark"] & is_first]
    places = pd.concat(indicators, axis="columns", keys=PLACES[1:]).astype(float)
    matrix, dropped = drop_collinear(model_matrix(rows, covariates).join(places))

    counts = places.sum().astype(int)
    counts[NO_MARK] = (~is_beside_mark(rows)).sum()
    sentences = places.groupby(rows["sentence_id"]).max().sum()
    known = [
        place for place in places if place not in dropped and sentences[place] >= FEWEST_SENTENCES
    ]
    if not known or not counts[NO_MARK]:
        return pd.DataFrame()
    weights = Design.picking(matrix, ["Intercept", *known]).contrasts.assign(Intercept=1.0)
    table = Design(matrix, weights.rename({"Intercept": NO_MARK})).test(y, rows["sentence_id"])
    table.insert(0, "n", counts)
    return table.drop(columns="p").reset_index(names="place").rename(columns={"estimate": "mean"})
