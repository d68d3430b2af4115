"""Whether a difference between groups lies in the words beside a punctuation mark.

Errors are clustered by sentence.
"""

import pandas as pd
from pandas.api.types import is_numeric_dtype

from analysis.cache import stored
from analysis.core.errors import GazeError, require
from analysis.core.frames import (
    Columns,
    as_categories,
    as_list,
    checked,
    logs_to_take,
    split,
    stack,
    with_logs,
)
from analysis.core.linear import FEWEST_SENTENCES, Comparison, between_designs
from analysis.core.log import Log
from analysis.core.matrix import drop_collinear, model_matrix
from analysis.core.polynomial import require_relative
from analysis.core.schema import add_marks
from analysis.robustness.adjusted import Pair, class_design, curve_design, overall_design, per_pair

NO_MARK = "no mark beside"
BEFORE = "before a mark"
AFTER = "after a mark"
LAST = "last in sentence"
FIRST = "first in sentence"
MARKS = ["follows_mark", "precedes_mark"]


def is_beside_mark(words: pd.DataFrame) -> pd.Series:
    """Whether each word has a mark on either side, from the columns of `add_marks`."""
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
    word: str = "word",
    sentence: str = "sentence_id",
    logged: Columns | None = None,
) -> pd.DataFrame:
    """Each group's mean before and after a punctuation mark, and with no mark beside the word.

    Parameters
    ----------
    words : DataFrame
        A row for each word in each group, usually its mean over readers. The columns
        `follows_mark`, `precedes_mark`, `opens_sentence` and `relative_position` are used if
        present. Otherwise they are derived, and every word must be there, in reading order within
        each group and `by` level. Rows with an empty value are left out after that.
    measures : str or list of str
        The columns to average. They are not logged.
    covariates : str or list of str, optional
        Numeric columns. The means are for a word that has their average over all rows.
    by : str or list of str, optional
        Give separate means for each combination of these columns.
    group : str
        The column of groups, which are categories even if they are numbers.
    word : str
        The column of words as they were shown, with their punctuation.
    sentence : str
        The column that identifies a sentence, with different values in different texts.
    logged : str or list of str, optional
        The covariates that enter as log(1 + value), as in `reader_effects`.

    Returns
    -------
    DataFrame
        A row for each place beside a mark that a group has in at least ten sentences, and one for
        the words with no mark beside them. A group with no such place has no rows.

        - the `by` columns, `measure`, and `group` (under that name)
        - `place`: "no mark beside"; "before a mark" or "after a mark" within a sentence; or "last
          in sentence" or "first in sentence" beside a mark
        - `n`: the number of words there. A word between two marks counts towards both places.
        - `mean`, `se`: in the measure's units, with errors clustered by sentence
        - `low`, `high`: the 95% limits

    Notes
    -----
    The effects of a mark before and a mark after are taken to add up. The limits say nothing about
    other readers.

    Examples
    --------
    >>> import analysis
    >>> import pandas as pd
    >>> shown = ["Well", "now,", "here", "we", "are."]
    >>> words = pd.DataFrame({"group": "A", "word": shown * 10})
    >>> words["sentence_id"] = words.index // 5
    >>> words["gaze"] = [210, 260, 190, 200, 300] * 5 + [230, 280, 210, 220, 320] * 5
    >>> analysis.means_around_marks(words, "gaze")[["place", "n", "mean"]].round()
                   place   n   mean
    0     no mark beside  10  210.0
    1      before a mark  10  270.0
    2       after a mark  10  200.0
    3   last in sentence  10  310.0
    4  first in sentence  10  220.0
    """
    names = as_list(covariates)
    words = checked(words, measures, covariates, by, group, sentence)
    for name in names:
        if not is_numeric_dtype(words[name]):
            raise GazeError(f"The covariate {name!r} has no average, since it is not numeric.")
    words = _with_places(words, [*MARKS, "opens_sentence"], by, group, word, sentence)
    words = with_logs(words, logs_to_take(words, names, logged, Log(echo=True))).dropna(
        subset=names
    )
    centred = words[names] - words[names].mean()

    parts = []
    for cell, rows in split(words.assign(**centred), by):
        for measure in as_list(measures):
            for labels, group_rows in split(rows.dropna(subset=measure), group):
                means = _means(group_rows, measure, names, sentence)
                parts.append((cell | {"measure": measure, "group": labels[group]}, means))
    return stack(parts)


def with_and_without_marks(
    words: pd.DataFrame,
    measures: Columns,
    covariates: Columns = (),
    by: Columns = (),
    group: str = "group",
    word: str = "word",
    sentence: str = "sentence_id",
    within: str = "pos",
    logged: Columns | None = None,
) -> pd.DataFrame:
    """Test group differences twice: on all words, and on those with no punctuation beside them.

    The differences are in log(1 + measure): overall, in each word class, and in the change over
    the sentence's final quarter, from a cubic for each group. Errors are clustered by sentence.

    Parameters
    ----------
    words : DataFrame
        A row for each word in each group, usually its mean over readers. The columns
        `follows_mark`, `precedes_mark` and `relative_position` are used if present. Otherwise they
        are derived, and every word must be there, in reading order within each group and `by`
        level. Rows with an empty value are left out after that.
    measures : str or list of str
        Columns of values that are zero or more. Each gets tests of its own.
    covariates : str or list of str, optional
        Columns to hold equal. Text enters as categories.
    by : str or list of str, optional
        Test each combination of these columns apart.
    group : str
        The column of groups, which are categories even if they are numbers. The first group is the
        first category, or else the first when sorted.
    word : str
        The column of words as they were shown, with their punctuation.
    sentence : str
        The column that identifies a sentence, with different values in different texts.
    within : str
        The column of word classes, which the overall test holds equal. If the default is absent,
        there are no tests by class.
    logged : str or list of str, optional
        The covariates that enter as log(1 + value), as in `reader_effects`.

    Returns
    -------
    DataFrame
        A row for each test that can be made both ways. A class needs ten sentences in each group.

        - the `by` columns, and `measure`
        - `contrast`: the group minus the first, as in "B − A"
        - `test`: "all", a word class, or "final quarter"
        - `estimate`, `low`, `high`, `p`: from all words, with 95% limits. The classes' limits and
          p are Bonferroni-corrected for their number.
        - `estimate_no_marks`, `low_no_marks`, `high_no_marks`, `p_no_marks`: the same from the
          words with no mark beside them
        - `p_change`: the uncorrected test of whether the two estimates differ

    Notes
    -----
    Fewer words alone would lose significance without changing the estimate, so judge by
    `p_change`. A sentence's last word is nearly always beside a mark, so without those the final
    quarter is partly an extrapolation. Word means say nothing about other readers.

    Examples
    --------
    Group B is slower only on words that end in a mark.

    >>> import analysis
    >>> import numpy as np
    >>> import pandas as pd
    >>> shown = ["Well", "now,", "here", "we", "all", "are."]
    >>> words = pd.DataFrame({"group": ["A"] * 120 + ["B"] * 120, "word": shown * 40})
    >>> words["sentence_id"] = words.index // 6
    >>> is_slow = (words["group"] == "B") & words["word"].isin(["now,", "are."])
    >>> words["gaze"] = np.random.default_rng(0).normal(200, 5, 240) + 160 * is_slow
    >>> tests = analysis.with_and_without_marks(words, "gaze")
    >>> tests[["contrast", "test", "estimate", "estimate_no_marks"]].round(1)
      contrast test  estimate  estimate_no_marks
    0    B − A  all       0.2                0.0
    """
    names = as_list(covariates)
    words = checked(words, measures, covariates, by, group, sentence)
    words = with_logs(words, logs_to_take(words, names, logged, Log(echo=True)))
    words = _with_places(words, MARKS, by, group, word, sentence)
    if within != "pos" or within in words:
        require(words.columns, [within])
        words = as_categories(words, within).dropna(subset=within)
    used = [*as_list(measures), *names, *as_list(by), group, sentence, within, *MARKS]
    words = words.filter(dict.fromkeys([*used, "relative_position"]))
    return _test_both_ways(words, measures, names, by, group, sentence, within)


@stored
def _test_both_ways(
    words: pd.DataFrame,
    measures: Columns,
    names: list[str],
    by: Columns,
    group: str,
    sentence: str,
    within: str,
) -> pd.DataFrame:
    design_makers = [overall_design, class_design, curve_design]
    if within not in words:
        design_makers.remove(class_design)

    def analyse(pair: Pair) -> pd.DataFrame:
        away = pair.where(~is_beside_mark(pair.rows))
        if away.is_other.nunique() < 2:
            return pd.DataFrame()
        tables = []
        for make_design in design_makers:
            tables.append(_both_ways(make_design(pair, names), make_design(away, names), pair))
        return pd.concat(tables).reset_index(names="test")

    return per_pair(words, measures, names, by, group, analyse, sentence, word_class=within)


def _with_places(
    words: pd.DataFrame, flags: list[str], by: Columns, group: str, word: str, sentence: str
) -> pd.DataFrame:
    """The words with those `flags` of `add_marks` and `relative_position`, derived if absent."""
    needed = [*flags, "relative_position"]
    missing = [name for name in needed if name not in words]
    if word != "word" or any(name in missing for name in MARKS):
        require(words.columns, [word])
    words = words.dropna(subset=[group, *as_list(by), sentence])
    if missing:
        derived = _derive_places(words, [group, *as_list(by)], word, sentence)
        words = words.join(derived[missing])
    require_relative(words, "relative_position")
    return words.dropna(subset=needed).astype(dict.fromkeys(flags, bool))


def _derive_places(
    words: pd.DataFrame, conditions: list[str], word: str, sentence: str
) -> pd.DataFrame:
    """The columns of `add_marks` and `relative_position`, with one text in each condition."""
    running_text = pd.DataFrame(
        {
            "text": words.groupby(conditions, observed=True).ngroup(),
            "sentence": pd.factorize(words[sentence])[0],
            "word": words[word].astype(str).fillna("") if word in words else "",
        }
    )
    places = add_marks(running_text, ["text"])

    sentence_changes = places.groupby("text")["sentence"].diff() != 0
    if (sentence_changes & ~places["opens_sentence"]).any():
        raise GazeError(
            f"The words of one {sentence!r} are not together. Give each word one row in each "
            "group, in reading order, and give each sentence a value of its own."
        )
    sentences = places.groupby(["text", "sentence"])["word"]
    return places.assign(relative_position=(sentences.cumcount() + 1) / sentences.transform("size"))


def _both_ways(everywhere: Comparison, away: Comparison, pair: Pair) -> pd.DataFrame:
    change = between_designs(everywhere, away, pair.y, pair.sentences)
    if change.empty:
        return change
    all_words = everywhere.test(pair.y, pair.sentences, corrected=True).drop(columns="se")
    no_marks = away.test(pair.y, pair.sentences, corrected=True).drop(columns="se")
    both = all_words.join(no_marks.add_suffix("_no_marks"), how="inner")
    return both.assign(p_change=change["p"])


def _place_indicators(rows: pd.DataFrame) -> pd.DataFrame:
    """For each place beside a mark, 1 for the words there and 0 for the others."""
    is_last = rows["relative_position"] == 1
    is_first = rows["opens_sentence"]
    indicators = {
        BEFORE: rows["precedes_mark"] & ~is_last,
        AFTER: rows["follows_mark"] & ~is_first,
        LAST: rows["precedes_mark"] & is_last,
        FIRST: rows["follows_mark"] & is_first,
    }
    return pd.DataFrame(indicators).astype(float)


def _means(rows: pd.DataFrame, measure: str, covariates: list[str], sentence: str) -> pd.DataFrame:
    places = _place_indicators(rows)
    matrix, dropped = drop_collinear(model_matrix(rows, covariates).join(places))
    word_counts = places.sum().astype(int)
    word_counts[NO_MARK] = (~is_beside_mark(rows)).sum()
    sentence_counts = places.groupby(rows[sentence]).max().sum()
    common_places = sentence_counts.index[sentence_counts >= FEWEST_SENTENCES]
    estimable = [place for place in common_places if place not in dropped]
    if not estimable or word_counts[NO_MARK] == 0:
        return pd.DataFrame()

    # The intercept is the mean with no mark beside, and any other place adds its coefficient.
    weights = Comparison.picking(matrix, ["Intercept", *estimable]).contrasts.assign(Intercept=1.0)
    design = Comparison(matrix, weights.rename(index={"Intercept": NO_MARK}))
    table = design.test(rows[measure].astype(float), rows[sentence])
    table.insert(0, "n", word_counts)
    return table.drop(columns="p").reset_index(names="place").rename(columns={"estimate": "mean"})
