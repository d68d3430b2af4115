"""A finding's sentence goes the way of the effect that was planted, and turns round with it.

Levels are out of alphabetical order, so that sorting them by mistake would flip a sign.

The tests check the `gist` of a sentence: its numbers, names and words of direction, in their order.
The rest of its wording is free.
"""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

from analysis.core.describe import share_of_shortest
from analysis.core.linear import group_effect
from analysis.core.polynomial import cubic_fits, where_bands_part
from analysis.core.tukey import tukey_within
from analysis.effects.reader_effects import reader_effects
from analysis.prediction.problem import Folds
from analysis.report import labels
from analysis.report.findings import accuracy, comparison, robustness
from analysis.report.findings import effects as prose
from analysis.robustness.adjusted import class_differences, compare_curves, shift_by_length
from analysis.robustness.punctuation import (
    is_beside_mark,
    means_around_marks,
    with_and_without_marks,
)
from analysis.robustness.specifications import (
    along_text,
    count_support,
    mixed_effect,
    specification_curve,
)
from replications.kuribayashi2021 import findings as of_power
from replications.kuribayashi2021 import predictive_power as predictive
from replications.levy2011.findings import shapes
from replications.levy2011.shape import shape
from replications.li2023 import findings as of_model
from replications.li2023.set_ups import describe_set_ups
from replications.mathias2018 import findings as companions

GROUPS = ["young", "old"]
OTHER = {"young": "old", "old": "young"}
CONTRAST = "old − young"
SIGN = {"young": -1, "old": 1}  # Of that contrast, when the group is slower.
SENTENCES = 24
WORDS_PER_SENTENCE = 10
EFFECT = 0.3  # In log duration.
NOISE = 0.03
WAYS = ["higher", "lower", "longer", "shorter", "rises", "falls", "better", "worse"]
NEGATIONS = ["no", "not", "cannot"]
FATES = ["survives", "reverses", "depends", "only"]  # Of a difference, away from punctuation.
NUMBER = r"[+−]?\d+(?:\.\d+)?"

each_group_slower = pytest.mark.parametrize("slower", GROUPS)
each_sign = pytest.mark.parametrize("sign", [1, -1])


def grid(**columns):
    """A row for each combination of the columns' values."""
    return pd.DataFrame(product(*columns.values()), columns=list(columns))


def gist(sentence, *words):
    """The sentence's numbers, and those of the words that it has, in their order.

    “None” is 0. A p-value has no leading zero, and is left out.

    >>> gist("In none of 2 tests is Old higher (−0.5, p = .012).", "old", "higher", "lower")
    [0.0, 2.0, 'old', 'higher', -0.5]
    """
    meanings = {"none": 0.0} | {word.lower(): word for word in words}
    fact = "|".join([*map(re.escape, meanings), NUMBER])
    found = re.findall(rf"(?<![\w.])(?:{fact})(?!\w)", sentence.lower())
    return [meanings[text] if text in meanings else float(text.replace("−", "-")) for text in found]


def words_in(sentence, *words):
    """The `gist` without its numbers."""
    return [fact for fact in gist(sentence, *words) if fact in words]


def roughly(value):
    return pytest.approx(value, rel=0.15, abs=0.03)


# Word means of two groups


@pytest.fixture
def words():
    """Both groups read the same sentences, which have a comma after the fourth word."""
    rng = np.random.default_rng(0)
    text = grid(sentence_id=range(SENTENCES), position=range(1, WORDS_PER_SENTENCE + 1))
    text["type_id"] = rng.integers(40, size=len(text))
    text["pos"] = rng.choice(["VERB", "NOUN"], size=len(text))
    text["length"] = rng.integers(1, 4, size=len(text))
    text["relative_position"] = text["position"] / WORDS_PER_SENTENCE
    text["opens_sentence"] = text["position"] == 1
    text["precedes_mark"] = text["position"] == 4
    text["follows_mark"] = text["position"] == 5
    groups = pd.DataFrame({"group": pd.Categorical(GROUPS, categories=GROUPS)})
    return groups.merge(text, how="cross")


def with_ffd(words, shift):
    """The words with first fixations of about 200 ms, whose logs are moved by `shift`."""
    noise = np.random.default_rng(1).normal(0, NOISE, len(words))
    return words.assign(ffd=200 * np.exp(shift + noise))


def slowed(words, group, where=True):
    """The words with first fixations that are longer by `EFFECT` in that group, where stated."""
    is_slowed = (words["group"] == group) & where
    return with_ffd(words, np.where(is_slowed, EFFECT, 0))


def with_changing_end(words, group, sign):
    """That group's fixations rise or fall towards the sentence's end, and the other's stay."""
    change = sign * EFFECT * words["relative_position"] ** 3
    return with_ffd(words, change.where(words["group"] == group, 0))


def with_longer_nouns(words, group):
    """That group's nouns are longer by 2, and its verbs by 1."""
    extra = words["pos"].map({"NOUN": 2, "VERB": 1}).where(words["group"] == group, 0)
    return words.assign(length=words["length"] + extra)


@pytest.mark.parametrize("group", GROUPS)
def test_the_share_of_short_words_goes_with_its_group(words, group):
    words["length"] = np.where(words["group"] == group, 1, 2)
    sentence = comparison.shortest_words(share_of_shortest(words, by=["group"]), by=["group"])
    percent = {group: 100, OTHER[group]: 0}
    assert gist(sentence, *GROUPS) == [1, percent["young"], "young", percent["old"], "old"]


@each_group_slower
def test_the_linear_effect_has_the_sign_of_its_contrast(words, slower):
    effects = group_effect(slowed(words, slower), ["ffd"])
    sentence = comparison.group_effects(effects, by=[])
    estimate = roughly(SIGN[slower] * EFFECT)
    assert gist(sentence, CONTRAST, "FFD") == [CONTRAST, 1, 1, "FFD", estimate]


@each_sign
def test_of_three_groups_the_one_that_differs_is_named(words, sign):
    three = pd.concat([words, words.query("group == 'old'").assign(group="middle")])
    three = three.reset_index(drop=True)
    three["group"] = pd.Categorical(three["group"], categories=[*GROUPS, "middle"])
    shift = np.where(three["group"] == "middle", sign * EFFECT, 0)
    sentence = comparison.group_effects(group_effect(with_ffd(three, shift), ["ffd"]), by=[])
    contrast = "middle − young"
    assert gist(sentence, CONTRAST, contrast, "FFD") == [
        1,
        2,
        contrast,
        "FFD",
        roughly(sign * EFFECT),
    ]


@each_group_slower
def test_the_effects_with_and_without_length_are_not_swapped(words, slower):
    """The slower group has such short words that it looks faster until length is held equal."""
    is_slower = words["group"] == slower
    words.loc[~is_slower, "length"] += 2
    words = with_ffd(words, EFFECT * (words["length"] + is_slower))
    sentence = comparison.linear_effects(
        group_effect(words, ["ffd"], ["length"], length="length"), by=[]
    )
    with_length = [1, 1, "FFD", roughly(SIGN[slower] * EFFECT)]
    without_length = [1, 1, "FFD", roughly(-SIGN[slower] * EFFECT)]
    assert gist(sentence, "FFD", "without") == [*with_length, "without", *without_length]


@each_group_slower
@pytest.mark.parametrize("compare", [tukey_within, class_differences])
def test_each_word_class_is_higher_in_the_group_that_is_slower_on_it(words, compare, slower):
    slower_on_word = np.where(words["pos"] == "NOUN", slower, OTHER[slower])
    contrasts = compare(slowed(words, slower_on_word), ["ffd"])
    sentence = comparison.word_classes(contrasts, by=[])
    nouns = ["nouns", "higher", slower, "FFD"]
    verbs = ["verbs", "higher", OTHER[slower], "FFD"]
    assert gist(sentence, "nouns", "verbs", "FFD", *GROUPS, *WAYS) == nouns + verbs


@each_group_slower
def test_the_higher_band_is_the_one_at_the_sentences_end(words, slower):
    """The other group is higher at the start."""
    slower_on_word = np.where(words["relative_position"] > 0.5, slower, OTHER[slower])
    curves = cubic_fits(slowed(words, slower_on_word), ["ffd"])
    sentence = comparison.bands(where_bands_part(curves), curves, by=[])
    assert gist(sentence, "end", *GROUPS, *WAYS) == [1, 1, "end", slower, "higher", 1]


# Stricter analyses


@each_group_slower
def test_the_mixed_effect_has_the_sign_of_its_contrast(words, slower):
    mixed = mixed_effect(slowed(words, slower), measures=["ffd"])
    sentence = robustness.mixed_effects(mixed, by=[], published=None)
    estimate = roughly(SIGN[slower] * EFFECT)
    assert gist(sentence, CONTRAST, "FFD")[:5] == [CONTRAST, 1, 1, "FFD", estimate]

    agreeing = mixed[["measure", "estimate"]].assign(with_length=True)
    opposite = agreeing.assign(estimate=-agreeing["estimate"])
    for published, inside in [(agreeing, 1), (opposite, 0)]:
        sentence = robustness.mixed_effects(mixed, by=[], published=published)
        assert gist(sentence, "inside", "outside")[:6] == [1, 1, estimate, "inside", inside, 1]


@pytest.mark.parametrize(("slower", "for_old", "for_young"), [("old", 2, 0), ("young", 0, 2)])
def test_the_models_support_the_slower_group(words, slower, for_old, for_young):
    curve = specification_curve(slowed(words, slower), measures=["ffd"])
    sentences = robustness.support(count_support(curve, per="errors"))
    kinds = ["plain", "clustered", "mixed"]
    assert [gist(sentence, *kinds, *GROUPS, *WAYS) for sentence in sentences] == [
        [2, errors, for_old, "old", "higher", for_young, "young"] for errors in kinds
    ]
    assert robustness.flips(count_support(curve, per="measure"), by=[]) == ""


def test_models_that_are_significant_both_ways_are_a_flip():
    curve = pd.DataFrame({"measure": "ffd", "contrast": "old − young", "estimate": [0.1, -0.1]})
    both_ways = count_support(curve.assign(p=[0.01, 0.01]), per="measure")
    one_way = count_support(curve.assign(p=[0.01, 0.5]), per="measure")
    assert gist(robustness.flips(both_ways, by=[]), "FFD", *NEGATIONS) == ["FFD"]
    assert robustness.flips(one_way, by=[]) == ""


def reversal_in(words):
    halves = along_text(words, measures=["ffd"], covariates=[], by=[], group="group", parts=2)
    return robustness.reversals(halves, by=[])


@each_group_slower
def test_a_reversal_gives_the_first_half_first(words, slower):
    slower_on_word = np.where(words["sentence_id"] < SENTENCES / 2, slower, OTHER[slower])
    last_word_first = slowed(words, slower_on_word).iloc[::-1]
    in_first_half = SIGN[slower] * EFFECT
    halves = [roughly(in_first_half), roughly(-in_first_half)]
    assert gist(reversal_in(last_word_first), "FFD", *NEGATIONS) == [1, 1, "FFD", *halves]


@each_group_slower
def test_a_steady_difference_is_no_reversal(words, slower):
    assert gist(reversal_in(slowed(words, slower)), "FFD", *NEGATIONS) == ["no"]


def length_in_nouns(words):
    """The difference without length and with it, and the counts of comparisons that follow."""
    classes = class_differences(words, measures=["ffd"], covariates=["length"])
    shifts = shift_by_length(words, measures=["ffd"], covariates=["length"])
    sentence = robustness.length_explains(classes, shifts)
    assert words_in(sentence, "nouns", "verbs", CONTRAST) == ["nouns", CONTRAST]
    return gist(sentence, "without", "remains")


@each_group_slower
def test_length_accounts_for_a_difference_that_longer_nouns_make(words, slower):
    words = with_longer_nouns(words, slower)
    facts = length_in_nouns(with_ffd(words, 0.1 * words["length"]))
    assert facts == [roughly(SIGN[slower] * 0.2), "without", roughly(0), 1, 1, "remains", 0]


@each_group_slower
def test_length_does_not_account_for_a_difference_that_it_hides(words, slower):
    words = with_longer_nouns(words, OTHER[slower])
    shift = 0.1 * words["length"] + np.where(words["group"] == slower, 0.5, 0)
    without_length, with_length = roughly(SIGN[slower] * 0.3), roughly(SIGN[slower] * 0.5)
    facts = length_in_nouns(with_ffd(words, shift))
    assert facts == [without_length, "without", with_length, 0, 1, "remains", 1]


def test_curves_differ_in_shape_only_if_they_are_not_parallel(words):
    bent = compare_curves(with_changing_end(words, "old", sign=1), measures=["ffd"]).tests
    parallel = compare_curves(slowed(words, "old"), measures=["ffd"]).tests
    assert gist(robustness.curves(bent, by=[]), "FFD") == [1, 1, "FFD"]
    assert gist(robustness.curves(parallel, by=[]), "FFD") == [0, 1]

    only_with_all_words = robustness.curves_without_marks(
        bent.assign(p_no_marks=parallel["p"].item())
    )
    only_away = robustness.curves_without_marks(parallel.assign(p_no_marks=bent["p"].item()))
    assert gist(only_with_all_words, "all", "away") == [1, 1, "all", 0, "away"]
    assert gist(only_away, "all", "away") == [0, 1, "all", 1, "away"]


@pytest.mark.parametrize(("word_level", "mixed"), [(0.8, 0.05), (0.05, 0.8)])
def test_each_rate_of_false_positives_goes_with_its_model(word_level, mixed):
    rates = pd.DataFrame(
        [
            ("word-level", 500, 10, 0.5),
            ("word-level", 20, 30, 0.5),
            ("word-level", 500, 30, word_level),
            ("reader-level mixed", 20, 30, mixed),
        ],
        columns=["model", "words", "readers", "rate"],
    )
    sentence = robustness.false_positives(rates, readers=28, words=500)
    assert gist(sentence, "mixed") == [30, 500, 100 * word_level, "mixed", 20, 100 * mixed]


def test_the_readers_needed_are_the_fewest_with_enough_power():
    power = grid(effect=[0.2, 0.1], readers=[40, 20, 10])
    power["power"] = [0.99, 0.85, 0.5, 0.7, 0.4, 0.2]
    assert gist(robustness.readers_needed(power), "more", "fewer") == [80, 20, 0.2, "more", 40, 0.1]


# Punctuation


@each_group_slower
def test_the_means_around_marks_go_with_their_group_and_place(words, slower):
    """One group is slower before a mark, and the other after it."""
    slower_on_word = np.where(words["precedes_mark"], slower, OTHER[slower])
    words = slowed(words, slower_on_word, where=is_beside_mark(words))
    sentence = robustness.around_marks(means_around_marks(words, measures=["ffd"]), by=[])
    ms = {slower: roughly(200 * np.exp(EFFECT)), OTHER[slower]: roughly(200)}
    assert gist(sentence, "away", "before", "after", *GROUPS) == [
        *(roughly(200), "young", roughly(200), "old", "away"),
        *(ms["young"], "young", ms["old"], "old", "before"),
        *(ms["old"], "young", ms["young"], "old", "after"),
    ]


def overall_with_and_without_marks(words):
    """The difference's fate, its estimates with all words and away from marks, and the rest."""
    tests = with_and_without_marks(words.drop(columns="pos"), measures=["ffd"])
    sentence = robustness.with_and_without(robustness.notable(tests), by=[])[0]
    assert words_in(sentence, "overall", CONTRAST, "all") == ["overall", CONTRAST, "all"]
    fate, with_all_words, _, _, away, *rest = gist(sentence, *FATES, "FFD")
    return fate, [with_all_words, away], rest


@each_group_slower
def test_a_difference_in_every_word_survives_away_from_marks(words, slower):
    fate, estimates, _ = overall_with_and_without_marks(slowed(words, slower))
    assert fate == "survives"
    assert estimates == roughly([SIGN[slower] * EFFECT, SIGN[slower] * EFFECT])


@each_group_slower
def test_a_difference_beside_marks_is_said_to_lie_there(words, slower):
    is_beside = is_beside_mark(words)
    fate, estimates, _ = overall_with_and_without_marks(slowed(words, slower, where=is_beside))
    assert fate == "depends"
    assert estimates == roughly([SIGN[slower] * EFFECT * is_beside.mean(), 0])


@each_group_slower
def test_a_difference_that_turns_round_away_from_marks_does_not_survive(words, slower):
    shift = np.where(is_beside_mark(words), 0.9, -0.1)
    words = with_ffd(words, np.where(words["group"] == slower, shift, 0))
    fate, estimates, _ = overall_with_and_without_marks(words)
    assert fate == "reverses"
    assert estimates == roughly([SIGN[slower] * 0.1, -SIGN[slower] * 0.1])


@each_group_slower
def test_a_difference_that_marks_hide_shows_only_away_from_them(words, slower):
    shift = np.where(is_beside_mark(words), -0.4, 0.1)
    words = with_ffd(words, np.where(words["group"] == slower, shift, 0))
    fate, _, significant = overall_with_and_without_marks(words)
    assert fate == "only"
    assert significant[:3] == [1, "FFD", roughly(SIGN[slower] * 0.1)]


@pytest.mark.parametrize(
    ("group", "with_all_words", "away_from_marks"),
    [
        (
            "old",
            ["young", "no", "old", "rises", 1, 1, CONTRAST, "rises", 1, 1],
            ["young", "no", "old", "falls", 1, 1, CONTRAST, "falls", 1, 1],
        ),
        (
            "young",
            ["young", "rises", 1, 1, "old", "no", CONTRAST, "falls", 1, 1],
            ["young", "falls", 1, 1, "old", "no", CONTRAST, "rises", 1, 1],
        ),
    ],
)
def test_the_final_quarter_rises_or_falls_in_the_group_that_changes(
    words, group, with_all_words, away_from_marks
):
    rising = compare_curves(with_changing_end(words, group, sign=1), measures=["ffd"])
    falling = compare_curves(with_changing_end(words, group, sign=-1), measures=["ffd"])
    sentence = robustness.line_edges(rising.changes, away=falling.changes)
    facts = gist(sentence, "away", CONTRAST, *GROUPS, *WAYS, *NEGATIONS)
    assert facts == [*with_all_words, "away", *away_from_marks]


# Single readers


@pytest.fixture
def readings():
    """Half of the readers read in quiet, and half in noise."""
    readings = grid(participant=range(10), item=range(18))
    sound = np.where(readings["participant"] % 2 == 0, "quiet", "noise")
    return readings.assign(
        token=readings["item"],
        sound=pd.Categorical(sound, categories=["quiet", "noise"]),
        frequency=np.expm1(readings["item"] % 3),
    )


@each_sign
def test_a_factors_effect_has_the_sign_of_its_contrast(readings, sign):
    """Noise that lengthens fixations makes skipping rarer, and the other way round."""
    in_noise = np.where(readings["sound"] == "noise", sign, -sign)
    readings = with_ffd(readings, EFFECT * in_noise / 2)
    readings["skipped"] = np.random.default_rng(2).binomial(1, 0.5 - 0.25 * in_noise)
    results = reader_effects(readings, ["ffd", "skipped"], ["sound"])
    duration, skipping = prose.results_section(results.tested(), results.omnibus, by=[])
    longer, lower = ("longer", "lower") if sign > 0 else ("shorter", "higher")
    means = np.exp(np.log(readings["ffd"].where(readings["skipped"] == 0)).groupby(in_noise).mean())
    ms, points = roughly(abs(means[1] - means[-1])), pytest.approx(50, abs=12)
    terms = ["first fixation duration", "skipping", "ms", "points", "noise", "quiet", *WAYS]
    assert gist(duration, *terms)[:6] == [
        "first fixation duration",
        ms,
        "ms",
        longer,
        "noise",
        "quiet",
    ]
    assert gist(skipping, *terms)[:6] == ["skipping", points, "points", lower, "noise", "quiet"]
    assert "corrected" in duration


@each_sign
def test_a_covariates_effect_is_the_change_per_unit(readings, sign):
    readings = with_ffd(readings, sign * EFFECT * np.log1p(readings["frequency"]))
    results = reader_effects(readings, ["ffd"], [], ["frequency"], logged="frequency")
    (sentence,) = prose.findings(results.tested(), by=[])
    direction = "longer" if sign > 0 else "shorter"
    unit = "log(1 + frequency)"
    assert words_in(sentence, "ms", unit, *WAYS) == ["ms", direction, unit]
    facts = gist(sentence, "b")
    assert facts[facts.index("b") + 1] == roughly(sign * EFFECT)


def test_a_finding_goes_by_the_corrected_p_value(readings):
    effects = reader_effects(readings.pipe(with_ffd, 0), ["ffd"], ["sound"]).tested()
    effects = effects.assign(p=0.03, p_adjusted=0.09, corrected_over=3)
    terms = ["noise − quiet", "corrected", ".030", ".090", *NEGATIONS, *WAYS]
    (finding,) = prose.findings(effects, by=[])
    assert words_in(finding, *terms) == ["no", "noise − quiet", "corrected", ".090"]
    (sentence,) = prose.results_section(effects, pd.DataFrame(), by=[])
    assert words_in(sentence, *terms) == ["not", ".030", "corrected", ".090"]


def test_a_difference_that_cannot_be_estimated_is_not_called_insignificant():
    effects = pd.DataFrame({"contrast": "B − A", "measure": ["ffd", "tfd"], "estimate": [None, 1]})
    sentence = comparison.group_effects(effects.assign(p=[np.nan, 0.01]), by=[])
    assert gist(sentence, "FFD", "TFD", *NEGATIONS) == [1, 1, "TFD", 1, "cannot", "FFD"]


def test_each_sentence_says_what_it_is_adjusted_for_and_uses_display_names(readings):
    readings = with_ffd(readings, EFFECT * (readings["sound"] == "noise"))
    effects = reader_effects(readings, ["ffd"], ["sound"], fixed="sound * frequency").tested()
    labels.use_display_names([], {"sound": "the background"})
    sentences = [prose.sentence(row, [], ["frequency"]) for row in effects.to_dict("records")]
    labels.use_display_names([], {})
    terms = ["adjusted", "interaction", "frequency", "sound", "background", "noise", "quiet"]
    of_sound, of_frequency, of_both = (words_in(one, *terms, "not") for one in sentences)
    assert of_sound == ["adjusted", "frequency", "background", "noise", "quiet"]
    assert of_frequency == ["not", "frequency"]
    assert of_both == ["interaction", "background", "noise", "quiet", "frequency"]


# Surprisal and ratings


@pytest.fixture
def scored(words):
    """One group's words with two models' surprisal. The `wise` model has the lower perplexity."""
    rng = np.random.default_rng(3)
    scored = words.query("group == 'young'")
    return scored.assign(
        text=1,
        frequency=rng.integers(1, 1000, size=len(scored)),
        surprisal_wise=rng.uniform(0, 8, size=len(scored)),
        surprisal_dull=rng.uniform(4, 12, size=len(scored)),
    )


def with_cost(words, ms):
    """The words with first fixations of about 200 ms, and that many more."""
    words = with_ffd(words, shift=0)
    return words.assign(ffd=words["ffd"] + ms)


@pytest.mark.parametrize(("humanlike", "count"), [("wise", 1), ("dull", 0)])
def test_lower_perplexity_goes_with_more_power_only_if_it_does(scored, humanlike, count):
    scored = with_cost(scored, 10 * scored[f"surprisal_{humanlike}"])
    power = predictive.predictive_power(scored, ["ffd"])
    sentence = of_power.predictive_power(power, predictive.perplexity_against_power(power))
    assert gist(sentence)[:2] == [1, 2]
    facts = gist(sentence, "lowest", "highest", "most", "least", "more", "less", *WAYS)
    assert facts[facts.index("lowest") :] == ["lowest", "most", count, 1, "lower", "more", count]


@each_sign
def test_a_straight_cost_of_surprisal_has_its_sign_and_no_curve(scored, sign):
    tests, _ = shape(with_cost(scored, sign * 10 * scored["surprisal_wise"]), ["ffd"])
    sentence = shapes(tests, "word means")
    assert gist(sentence, "ms", *WAYS)[:5] == [roughly(sign * 10), "ms", "better", 0, 1]


def test_a_spline_is_better_where_the_cost_is_curved(scored):
    tests, _ = shape(with_cost(scored, 3 * scored["surprisal_wise"] ** 2), ["ffd"])
    assert gist(shapes(tests, "word means"), *WAYS)[1:] == ["better", 1, 1]


@pytest.mark.parametrize(("by_position", "by_class"), [("ffd", "surprisal"), ("surprisal", "ffd")])
def test_each_share_of_variance_goes_with_its_source(words, by_position, by_class):
    words["frequency"] = 1
    words[by_position] = np.ceil(words["position"] / 2)
    words[by_class] = np.where(words["pos"] == "NOUN", 2, 1)
    table, _ = predictive.unevenness(words, "ffd")
    sentence = of_power.unevenness(table, "ffd")
    in_ffd, in_surprisal = (
        pytest.approx(100 * (name == by_position), abs=10) for name in ("ffd", "surprisal")
    )
    assert gist(sentence, "position", "part of speech", "FFD", "surprisal") == [
        *("position", in_ffd, "FFD", in_surprisal, "surprisal"),
        *("part of speech", in_surprisal, "FFD", in_ffd, "surprisal"),
    ]


@pytest.mark.parametrize(("gain", "better"), [(0.2, ["forest", "gaze"]), (-0.2, ["no"])])
def test_a_model_is_better_than_the_mean_only_with_less_error(gain, better):
    constant = {"model": "constant", "features": "none", "rmse": 1, "gain_low": 0}
    forest = {"model": "forest", "features": "gaze", "rmse": 1 - gain, "gain_low": gain - 0.1}
    scores = pd.DataFrame([constant, forest]).assign(split="texts", qwk=0.1)
    (sentence,) = companions.ratings(scores)
    facts = gist(sentence, "texts", "readers", "forest", "gaze", *WAYS, *NEGATIONS)
    assert facts == ["texts", 1 - gain, 1, 0.1, "better", *better]


# Prediction. The fits are slow, so these tables are made by hand.


def with_errors(rows, mae):
    """Scores for models with that error, against a reference whose error is 50 ms."""
    gain = 50 - np.array(mae)
    scores = rows.assign(mae=mae, gain=gain, gain_low=gain - 0.5, gain_high=gain + 0.5)
    return accuracy.with_percent_gain(scores)


@pytest.mark.parametrize(
    ("mae", "on_rows", "on_sentences", "better", "worse"),
    [
        ([45, 51], [10, "lower"], [2, "higher"], 0, 1),
        ([51, 45], [2, "higher"], [10, "lower"], 1, 0),
        ([45, 49.9], [10, "lower"], [0.2, "lower"], 0, 0),
    ],
)
def test_a_gain_is_less_error_on_its_own_split(mae, on_rows, on_sentences, better, worse):
    scores = with_errors(grid(split=["rows", "sentences"], regressor=["gbdt"]), mae)
    for sentence in [accuracy.leak(scores), *accuracy.embeddings(scores)]:
        assert gist(sentence, "random", "unseen", *WAYS) == [
            *(*on_rows, "random", *on_sentences, "unseen"),
            *("better", better, 1, "worse", worse),
        ]


@pytest.mark.parametrize(("sign", "way", "clearly_better"), [(1, "lower", 1), (-1, "higher", 0)])
def test_each_variant_of_our_model_has_its_own_gain(sign, way, clearly_better):
    models = ["text only", "ours", "text, task and place", "loss only"]
    variants = grid(split=["sentences", "passages"], model=models)
    scores = with_errors(variants, mae=50 - sign * np.arange(1, 9))
    terms = ["sentences", "passages", "font", "eye movements", *WAYS]
    sentences = of_model.our_model(scores, ["font"], has_layout=True)
    from_text, from_everything, from_roots = (gist(sentence, *terms) for sentence in sentences)
    assert from_text == [2, way, "sentences", 10, way, "passages", "font"]
    assert from_everything == [
        *("font", "eye movements", "sentences"),
        *(4, way, "sentences", 12, way, "passages"),
        *("sentences", "better", clearly_better, 1),
        *("eye movements", 6, way, "sentences"),
    ]
    assert from_roots == [8, way]

    from_text, from_everything, _ = of_model.our_model(scores, [], has_layout=False)
    assert gist(from_text, "knows") == [2, 10]
    assert gist(from_everything, "eye movements") == [4, 12, clearly_better, 1]


@pytest.mark.parametrize(
    ("reference", "published", "wins"), [(45, "35.0", [1, 0]), (35, "45.0", [0, 1])]
)
def test_our_model_beats_those_with_more_error(reference, published, wins):
    target = {"group": ["young"], "measure": ["ffd"]}
    best = grid(**target, split=["rows"], model=["paper", "ours"]).assign(mae=[reference, 40])
    printed = grid(**target, with_embedding=[True, False]).assign(mae=[published, "60.0"])
    sentence = of_model.against_published(of_model.beside_published(best, printed))
    assert gist(sentence, "reference", "published")[:5] == [
        "reference",
        wins[0],
        1,
        "published",
        wins[1],
    ]


@pytest.mark.parametrize(
    ("regressors", "r2", "winner", "best_predicted"),
    [
        (["rf", "rf", "gbdt"], [0.4, 0.3, 0.2], "random forest", "young TFD"),
        (["rf", "gbdt", "gbdt"], [0.2, 0.3, 0.4], "CatBoost", "young FFD"),
    ],
)
def test_the_best_regressor_wins_most_and_the_best_target_has_most_r2(
    regressors, r2, winner, best_predicted
):
    measures = ["tfd", "sfd", "ffd"]
    best = grid(group=["young"], measure=measures, with_embedding=[False], settings=["fast"])
    (sentence,) = accuracy.best_models(best.assign(regressor=regressors, r2=r2), measures, Folds())
    terms = ["random forest", "CatBoost", "young TFD", "young FFD", "highest", "lowest"]
    assert gist(sentence, *terms) == [winner, 2, 3, 0.2, 0.4, "highest", best_predicted]


def test_the_best_r2_is_the_highest_on_unseen_sentences():
    splits = grid(group=["all"], measure=["ffd"], split=["sentences", "rows"], regressor=["a", "b"])
    splits["r2"] = [0.2, 0.3, 0.5, 0.6]
    ceilings = pd.DataFrame({"measure": ["ffd"], "ceiling": [0.7]})
    sentence = accuracy.ceiling(accuracy.beside_best(ceilings, splits))
    assert gist(sentence, "ceiling") == [0.3, "ceiling", 0.7]


@pytest.mark.parametrize(("increase", "useful"), [([2, -3], "Surprisal"), ([-3, 2], "Length")])
def test_a_feature_is_useful_if_the_error_rises_without_it(increase, useful):
    ablation = grid(group=["young"], measure=["ffd"], feature=["surprisal", "length"])
    ablation["increase"] = increase
    ablation["low"] = ablation["increase"] - 1
    ablation["high"] = ablation["increase"] + 1
    terms = ["Surprisal", "Length", "most", "least", "raises", "lowers"]
    assert gist(accuracy.useful_features(ablation), *terms) == ["most", useful, 1, 1]
    facts = gist(accuracy.features_beyond_noise(ablation), *terms)
    assert facts == ["raises", 1, 2, useful, 1, "lowers", 1]


def test_a_class_that_occurs_only_beside_marks_is_not_passed_over():
    classes = pd.DataFrame({"pos": ["NOUN", "PRON", "VERB"], "p": [0.01, 0.01, 0.5]})
    sentence = robustness.unchecked_classes(classes, pd.DataFrame({"test": ["NOUN"]}))
    assert gist(sentence, "nouns", "pronouns", "verbs", *NEGATIONS) == ["pronouns", "cannot"]


def test_a_set_up_is_said_to_move_away_from_the_published_value_or_towards_it():
    table = grid(score=["MAE"], group=["young"], measure=["ffd", "sfd", "tfd"]).assign(
        Published=[30, 20, 70], First=[31, 22, 71], Other=[31.001, 21, 65], Same=[31, 22, 71]
    )
    (sentence,) = describe_set_ups(table)
    facts = gist(sentence, "away", "towards", "young TFD")
    assert facts == ["away", 1, 3, "towards", 1, "young TFD", 71, 65, 70]
