"""The public functions on frames that a user could have made, with columns of other names."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.stats import ttest_ind, tukey_hsd

from analysis.core.describe import describe
from analysis.core.errors import GazeError
from analysis.core.linear import group_effect
from analysis.core.mixed.fit import fit_mixed
from analysis.core.polynomial import cubic_fits
from analysis.core.tukey import tukey_within
from analysis.effects.reader_effects import reader_effects
from analysis.robustness.adjusted import class_differences, compare_curves, shift_by_length
from analysis.robustness.punctuation import means_around_marks, with_and_without_marks
from analysis.robustness.specifications import along_text, mixed_effect, raw_differences

SHOWN = ["So", "then,", "off", "we", "all", "went", "to", "the", "old", "mill."]
CODINGS = [(1, 2), (2, 10), (-0.5, 0.5), (False, True)]
TEXT_COLUMNS = {"group": "script", "word": "shown", "sentence": "line"}
CALLS = {
    "describe": partial(describe, by="script"),
    "group_effect": partial(group_effect, group="script", trim=True),
    "tukey_within": partial(tukey_within, within="tag", group="script"),
    "cubic_fits": partial(cubic_fits, group="script", position="place"),
    "means_around_marks": partial(means_around_marks, **TEXT_COLUMNS),
    "with_and_without_marks": partial(with_and_without_marks, within="tag", **TEXT_COLUMNS),
}


def word_means(codes=(1, 2)):
    """Two scripts of 30 sentences. The second is slower by 0.2, and a comma costs 0.3."""
    rng = np.random.default_rng(0)
    script, line, place = np.indices((2, 30, 10)).reshape(3, -1)
    words = pd.DataFrame({"script": np.array(codes)[script], "line": line})
    words["shown"] = np.array(SHOWN)[place]
    words["place"] = (place + 1) / 10
    words["tag"] = rng.choice(["noun", "verb"], len(words))
    comma_cost = np.where(words["shown"] == "then,", 0.3, 0)
    words["rt"] = np.expm1(5 + 0.2 * script + comma_cost + rng.normal(0, 0.03, len(words)))
    return words


def readings(codes=(1, 2)):
    """A 2 × 2 Latin square. Averaged over `font`, the second `sound` is slower by 0.18."""
    rng = np.random.default_rng(0)
    subject, passage, position = np.indices((12, 12, 2)).reshape(3, -1)
    font, sound = np.divmod((subject + passage) % 4, 2)
    rows = pd.DataFrame({"subject": subject, "passage": passage, "position": position})
    rows["sound"] = np.array(codes)[sound]
    rows["font"] = np.array(codes)[font]
    y = 5.4 + 0.18 * sound + 0.4 * (sound - 0.5) * (font - 0.5)
    y += rng.normal(0, 0.1, 12)[subject] + rng.normal(0, 0.1, 12)[passage]
    y += rng.normal(0, 0.1, (12, 2))[passage, position] + rng.normal(0, 0.05, len(rows))
    rows["rt"] = np.exp(y)
    rows["correct"] = rng.random(len(rows)) < np.where(sound == 1, 0.8, 0.4)
    return rows


def with_repeated_index(frame):
    return frame.set_axis(np.random.default_rng(0).integers(5, size=len(frame)))


def sound_effects(rows, measure="rt", factors="sound", **columns):
    return reader_effects(rows, measure, factors, participant="subject", **columns)


def units_of(results):
    return [part for part in results.variances["part"] if ":" not in part]


@pytest.mark.parametrize("name", CALLS)
def test_the_index_plays_no_part_and_the_input_is_unchanged(name):
    words = with_repeated_index(word_means())
    table = CALLS[name](words, "rt")
    assert len(table)
    assert_frame_equal(table, CALLS[name](word_means(), "rt"))
    assert_frame_equal(words, with_repeated_index(word_means()))


@pytest.mark.parametrize("name", CALLS)
def test_nullable_dtypes_give_the_same_numbers(name):
    table = CALLS[name](word_means().convert_dtypes(), "rt")
    assert_frame_equal(table, CALLS[name](word_means(), "rt"), check_dtype=False)


@pytest.mark.parametrize("name", CALLS)
def test_a_row_with_no_group_is_left_out(name):
    words = word_means(["a", "b"])
    stray = words.head(10).assign(script=None, rt=900.0)
    table = CALLS[name](pd.concat([words, stray]), "rt")
    assert_frame_equal(table, CALLS[name](words, "rt"))


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("describe", "rt"),
        ("group_effect", "script"),
        ("tukey_within", "tag"),
        ("cubic_fits", "place"),
        ("means_around_marks", "shown"),
        ("means_around_marks", "line"),
        ("with_and_without_marks", "tag"),
    ],
)
def test_a_missing_column_is_named(name, column):
    with pytest.raises(GazeError, match=f"no column '{column}'"):
        CALLS[name](word_means().drop(columns=column), "rt")


def test_describe_by_hand():
    rows = pd.DataFrame({"list": [2, 2, 2, 1, 1], "rt": [1, 3, None, 0, 4]})
    table = describe(rows, "rt", by="list")
    expected = [[2, 2, 2, np.sqrt(2)], [1, 2, 2, np.sqrt(8)]]
    np.testing.assert_allclose(table[["list", "n", "mean", "sd"]], expected)


@pytest.mark.parametrize("codes", CODINGS)
def test_group_effect_is_the_t_test(codes):
    words = word_means(codes)
    first, second = np.log1p(words["rt"]).to_numpy().reshape(2, -1)
    effect = group_effect(words, "rt", group="script").iloc[0]
    assert effect["contrast"] == f"{codes[1]} − {codes[0]}"
    assert effect["estimate"] == pytest.approx(second.mean() - first.mean())
    assert effect["estimate"] / effect["se"] == pytest.approx(ttest_ind(second, first).statistic)


@pytest.mark.parametrize("codes", CODINGS)
def test_tukey_agrees_with_scipy(codes):
    words = word_means(codes)
    cells = [np.log1p(rt) for _, rt in words.groupby(["tag", "script"])["rt"]]
    theirs = tukey_hsd(*cells)
    nouns = CALLS["tukey_within"](words, "rt").iloc[0]
    assert nouns["contrast"] == f"{codes[1]} − {codes[0]}"
    assert nouns["difference"] == pytest.approx(theirs.statistic[1, 0])
    assert nouns["low"] == pytest.approx(theirs.confidence_interval().low[1, 0])


@pytest.mark.parametrize("codes", CODINGS)
def test_each_cubic_agrees_with_numpy(codes):
    words = word_means(codes)
    curves = CALLS["cubic_fits"](words, "rt")
    for code in codes:
        rows = words[words["script"] == code]
        curve = curves[curves["script"] == code]
        cubic = np.polyfit(rows["place"], np.log1p(rows["rt"]), 3)
        assert len(curve) == 91
        np.testing.assert_allclose(curve["fit"], np.polyval(cubic, curve["position"]))


def test_word_numbers_are_no_relative_positions():
    with pytest.raises(GazeError, match="between 0 and 1"):
        cubic_fits(word_means(), "rt", group="script", position="line")


@pytest.mark.parametrize("codes", CODINGS)
def test_the_means_around_marks_are_those_of_the_words_there(codes):
    words = word_means(codes)
    means = CALLS["means_around_marks"](words, "rt")
    second = means[means["group"] == codes[1]].set_index("place")["mean"]
    by_word = words[words["script"] == codes[1]].groupby("shown")["rt"].mean()
    expected = {
        "no mark beside": by_word[SHOWN[3:-1]].mean(),
        "before a mark": by_word["then,"],
        "after a mark": by_word["off"],
        "last in sentence": by_word["mill."],
        "first in sentence": by_word["So"],
    }
    assert second.to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("codes", CODINGS)
def test_a_planted_difference_shows_with_and_without_marks(codes):
    words = word_means(codes)
    words["tag"] = np.where(words["tag"] == "noun", *codes)
    tests = CALLS["with_and_without_marks"](words, "rt")
    assert set(tests["contrast"]) == {f"{codes[1]} − {codes[0]}"}
    assert tests["test"].tolist() == ["all", str(codes[0]), str(codes[1]), "final quarter"]
    assert tests["estimate"].tolist() == pytest.approx([0.2, 0.2, 0.2, 0], abs=0.03)
    assert tests["estimate_no_marks"][:3].tolist() == pytest.approx([0.2] * 3, abs=0.01)


def test_without_word_classes_there_are_no_tests_by_class():
    tests = with_and_without_marks(word_means(), "rt", **TEXT_COLUMNS)
    assert tests["test"].tolist() == ["all", "final quarter"]


@pytest.mark.parametrize("function", [means_around_marks, with_and_without_marks])
def test_derived_places_are_those_that_a_study_has(example, function):
    places = ["follows_mark", "precedes_mark", "opens_sentence", "relative_position"]
    derived = function(example.drop(columns=places), "tfd", "length", by="task")
    assert len(derived)
    assert_frame_equal(derived, function(example, "tfd", "length", by="task"))


def test_the_frames_own_marks_are_used_in_any_order_and_need_no_words():
    words = word_means()
    words["precedes_mark"] = (words["shown"] == "all").astype(int)
    words["follows_mark"] = (words["shown"] == "went").astype(int)
    words["opens_sentence"] = (words["shown"] == "So").astype(int)
    words["relative_position"] = words["place"]
    shuffled = words.drop(columns="shown").sample(frac=1, random_state=0)
    means = means_around_marks(shuffled, "rt", group="script", sentence="line")
    before = means.query("group == 1 and place == 'before a mark'")["mean"].item()
    assert before == pytest.approx(words.query("script == 1 and shown == 'all'")["rt"].mean())


def test_places_are_not_derived_from_words_out_of_order():
    with pytest.raises(GazeError, match="reading order"):
        CALLS["means_around_marks"](word_means().sample(frac=1, random_state=0), "rt")


@pytest.mark.parametrize(
    "function",
    [
        class_differences,
        mixed_effect,
        raw_differences,
        partial(shift_by_length, covariates="length"),
        partial(along_text, covariates=(), by=(), parts=2),
        lambda words, measure, group: compare_curves(words, measure, group=group).band,
    ],
)
def test_the_other_analyses_take_numbers_for_groups_too(function):
    def analyse(codes):
        names = {"line": "sentence_id", "tag": "pos", "place": "relative_position"}
        words = word_means(codes).rename(columns=names)
        words["length"] = words["shown"].str.len()
        words["type_id"] = pd.factorize(words["shown"])[0]
        return function(words, "rt", group="script")

    assert len(analyse((1, 3)))
    assert_frame_equal(analyse((1, 3)), analyse(("1", "3")))


@pytest.mark.parametrize("codes", CODINGS)
def test_a_factor_of_numbers_has_the_right_sign_and_label(codes):
    rows = with_repeated_index(readings(codes))
    results = sound_effects(rows, factors=["sound", "font"], item="passage")
    sound, _, interaction = results.tested().itertuples()
    assert sound.effect == f"sound: {codes[1]} − {codes[0]}"
    assert sound.estimate == pytest.approx(0.18, abs=0.02)
    assert interaction.estimate == pytest.approx(0.4, abs=0.04)
    assert_frame_equal(rows, with_repeated_index(readings(codes)))


@pytest.mark.parametrize("codes", [(1, 2), ("high", "low")])
def test_a_factor_called_frequency_is_not_logged(codes):
    rows = readings(codes).rename(columns={"sound": "frequency"})
    effect = sound_effects(rows, factors="frequency").tested().iloc[0]
    assert effect["effect"] == f"frequency: {codes[1]} − {codes[0]}"


def test_the_item_and_the_word_are_optional():
    rows = readings()
    assert units_of(sound_effects(rows)) == ["reader", "residual"]
    items_only = sound_effects(rows.drop(columns="position"), item="passage")
    assert units_of(items_only) == ["reader", "item", "residual"]

    derived = sound_effects(rows, item="passage")
    rows["target"] = 2 * rows["passage"] + rows["position"]
    named = sound_effects(rows.drop(columns="position"), item="passage", word="target")
    assert units_of(derived) == ["reader", "item", "word", "residual"]
    assert_frame_equal(derived.effects, named.effects)


@pytest.mark.parametrize("unit", ["participant", "item", "word"])
def test_a_unit_that_is_named_must_be_there(unit):
    columns = {"participant": "subject", unit: "nobody"}
    with pytest.raises(GazeError, match="no column 'nobody'"):
        reader_effects(readings(), "rt", "sound", **columns)


def test_a_covariate_is_not_mistaken_for_the_response():
    rows = readings().assign(y=lambda rows: np.cos(rows.index))
    expected = sound_effects(rows.rename(columns={"y": "x"}), covariates="x").effects["p"]
    assert sound_effects(rows, covariates="y").effects["p"].tolist() == expected.tolist()


@pytest.mark.parametrize("dtype", [bool, int, float, "boolean"])
def test_a_measure_of_zeros_and_ones_is_logistic(dtype):
    rows = readings()
    shares = rows.groupby("sound")["correct"].mean()
    log_odds = np.log(shares / (1 - shares))
    effect = sound_effects(rows.astype({"correct": dtype}), "correct").tested().iloc[0]
    assert effect["scale"] == "log odds"
    assert effect["estimate"] == pytest.approx(log_odds[2] - log_odds[1], abs=0.1)


@pytest.mark.parametrize("codes", CODINGS)
def test_a_sum_coded_column_of_numbers_is_a_factor(codes):
    rows = with_repeated_index(readings(codes))
    rows["log_rt"] = np.log(rows["rt"])
    formula = "log(rt) ~ sound * font + (1 | subject) + (1 | passage)"
    fit = fit_mixed(rows, formula, sum_coded=["sound", "font"])
    first, second = rows.groupby("sound")["log_rt"].mean()
    sound = fit.coefficients.iloc[1]
    assert sound["term"] == f"sound[{codes[1]}]"
    assert sound["estimate"] == pytest.approx(second - first)


def test_fit_mixed_names_a_missing_column_and_an_unknown_method():
    with pytest.raises(GazeError, match="Did you mean 'sound'"):
        fit_mixed(readings(), "rt ~ font + (sounds | subject)")
    with pytest.raises(GazeError, match="not 'REML'"):
        fit_mixed(readings(), "rt ~ sound + (1 | subject)", method="REML")
