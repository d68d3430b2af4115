"""Test whether a difference between groups comes from the words next to punctuation.

All standard errors are clustered by sentence.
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
    """Return whether each word has punctuation before or after it.

    The table must have the columns that `add_marks` adds.
    """
    return words["follows_mark"] | words["precedes_mark"]


def can_be_checked(words: pd.DataFrame) -> bool:
    """Return whether words with and without adjacent punctuation each occur in enough sentences."""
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
    """Estimate each group's mean for words before, after and away from punctuation.

    Parameters
    ----------
    words : DataFrame
        One row per word and group, usually with the word's mean over readers. The columns
        `follows_mark`, `precedes_mark`, `opens_sentence` and `relative_position` are used if they
        are present. Otherwise they are derived from the words. In that case, the table must contain
        every word of the text, in reading order within each group and level of `by`. Rows with
        missing values are left out after these columns have been derived.
    measures : str or list of str
        The columns to average. They are not log-transformed.
    covariates : str or list of str, optional
        Numeric columns to adjust for. The means are estimated with each covariate at its average
        over all rows.
    by : str or list of str, optional
        Estimate separate means for each combination of these columns.
    group : str
        The column that defines the groups. Numbers are treated as categories.
    word : str
        The column that holds the words as they were shown, with their punctuation.
    sentence : str
        The column that identifies each sentence. Sentences in different texts must have different
        values.
    logged : str or list of str, optional
        The covariates to transform to log(1 + value). By default, these are the covariates that
        span orders of magnitude, as in `reader_effects`.

    Returns
    -------
    DataFrame
        For each group, one row for the words away from punctuation, and one row for each position
        next to punctuation that occurs in at least ten sentences. A group has no rows if no
        position occurs that often.

        - the `by` columns, and `measure`
        - `group`: the group. The column has this name whatever the input column is called.
        - `place`: the word's position. "no mark beside" is away from punctuation. "before a mark"
          and "after a mark" are next to punctuation within a sentence. "last in sentence" and
          "first in sentence" are next to punctuation at the edge of a sentence.
        - `n`: the number of words in that position. A word with punctuation on both sides is
          counted in two positions.
        - `mean`, `se`: the mean and its standard error, in the measure's unit. The standard error
          is clustered by sentence.
        - `low`, `high`: the 95% confidence interval

    Notes
    -----
    The model assumes that the effects of punctuation before and after a word are additive. The
    confidence intervals do not include variation between readers, so they do not generalise to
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
            raise GazeError(
                f"The covariate {name!r} is not numeric, so the means cannot be estimated at its "
                "average. Code it as numbers, or remove it from `covariates`."
            )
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
    """Test group differences twice: on all words, and without the words next to punctuation.

    The groups are compared on log(1 + measure) in three ways: overall, within each word class, and
    in how much the measure changes over the final quarter of the sentence. That change is estimated
    from a cubic curve for each group. Standard errors are clustered by sentence.

    Parameters
    ----------
    words : DataFrame
        One row per word and group, usually with the word's mean over readers. The columns
        `follows_mark`, `precedes_mark` and `relative_position` are used if they are present.
        Otherwise they are derived from the words. In that case, the table must contain every word
        of the text, in reading order within each group and level of `by`. Rows with missing values
        are left out after these columns have been derived.
    measures : str or list of str
        The columns to test, each separately. Their values must not be negative.
    covariates : str or list of str, optional
        The columns to adjust for. Text columns are treated as categories.
    by : str or list of str, optional
        Run separate tests for each combination of these columns.
    group : str
        The column that defines the groups. Numbers are treated as categories. The reference group
        is the first category of a categorical column, and otherwise the first value in sorted
        order.
    word : str
        The column that holds the words as they were shown, with their punctuation.
    sentence : str
        The column that identifies each sentence. Sentences in different texts must have different
        values.
    within : str
        The column of word classes. The overall test is adjusted for word class. If you keep the
        default and the table has no column `pos`, the tests by class are skipped.
    logged : str or list of str, optional
        The covariates to transform to log(1 + value). By default, these are the covariates that
        span orders of magnitude, as in `reader_effects`.

    Returns
    -------
    DataFrame
        One row for each test that is possible both with and without the words next to punctuation.
        A word class is tested only if it occurs in at least ten sentences in each group.

        - the `by` columns, and `measure`
        - `contrast`: a group minus the reference group, as in "B − A"
        - `test`: "all", the name of a word class, or "final quarter"
        - `estimate`, `low`, `high`, `p`: the difference, its 95% confidence interval and its
          p-value, from all words. For word classes, the interval and the p-value are
          Bonferroni-corrected for the number of classes.
        - `estimate_no_marks`, `low_no_marks`, `high_no_marks`, `p_no_marks`: the same statistics
          without the words next to punctuation
        - `p_change`: the uncorrected p-value for the difference between the two estimates

    Notes
    -----
    Use `p_change` to judge whether punctuation matters. A test on fewer words can lose significance
    even if the estimate stays the same.

    The last word of a sentence is nearly always next to punctuation. Without such words, the change
    over the final quarter is partly an extrapolation.

    Tests on word means do not generalise to other readers.

    Examples
    --------
    In this example, group B is slower only on words that end in punctuation.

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
    """Return the words with the `flags` columns and `relative_position`, derived if missing.

    `flags` names columns of `add_marks`. Rows with missing values in these columns are dropped.
    """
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
    """Return the columns of `add_marks`, and `relative_position`.

    The rows of each combination of `conditions` are treated as one continuous text.
    """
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
            f"Rows with the same value of {sentence!r} are not next to each other. Give each word "
            "one row in each group, in reading order, and give each sentence a different value."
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
    """Return an indicator column (1 or 0) for each position next to punctuation."""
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

    # The intercept is the mean away from punctuation. Each other position adds its coefficient.
    weights = Comparison.picking(matrix, ["Intercept", *estimable]).contrasts.assign(Intercept=1.0)
    design = Comparison(matrix, weights.rename(index={"Intercept": NO_MARK}))
    table = design.test(rows[measure].astype(float), rows[sentence])
    table.insert(0, "n", word_counts)
    return table.drop(columns="p").reset_index(names="place").rename(columns={"estimate": "mean"})
