"""An artefact of where a mark's room went, and real effects, planted in the same text."""

import numpy as np
import pandas as pd
import pytest

from analysis.core.linear import group_effect
from analysis.core.schema import add_marks
from analysis.report.findings.robustness import with_and_without
from analysis.robustness.punctuation import (
    can_be_checked,
    is_beside_mark,
    means_around_marks,
    with_and_without_marks,
)

ROOM = 0.3


def corpus(effect):
    """Twelve-word sentences with commas. Nouns tend to precede a mark, pronouns to follow one."""
    rng = np.random.default_rng(0)
    sentence, position = np.indices((600, 12)).reshape(2, -1)
    words = pd.DataFrame({"text": sentence, "sentence": 1, "sentence_id": sentence})
    words["relative_position"] = (position + 1) / 12
    words["group"] = np.where(sentence < 300, "a", "b")
    has_comma = (position == 11) | (rng.random(len(words)) < 0.12)
    words["word"] = np.where(has_comma, "w,", "w")
    words = add_marks(words, ["group"])
    typical = np.select([words["precedes_mark"], words["follows_mark"]], ["NOUN", "PRON"], "VERB")
    is_typical = rng.random(len(words)) < 0.6
    any_class = rng.choice(["NOUN", "PRON", "VERB"], len(words))
    words["pos"] = np.where(is_typical, typical, any_class)
    noise = rng.normal(0, 0.05, 600)[sentence] + rng.normal(0, 0.15, len(words))
    return words.assign(tfd=np.expm1(5 + effect(words) + noise))


def artefact(words):
    """A mark's room counts for the word before it in group a, and the word after it in group b."""
    return ROOM * np.where(words["group"] == "a", words["precedes_mark"], words["follows_mark"])


def fates(tests):
    return [sentence.split(". ")[0] for sentence in with_and_without(tests.reset_index(), [])]


def test_a_mark_lies_between_two_words_whichever_it_is_shown_with():
    shown = ["我", "們，", "好\u200b", "的", "「你", "來", "。", "走"]
    words = add_marks(pd.DataFrame({"word": shown, "text": 1, "sentence": 1}), [])
    assert words["precedes_mark"].astype(int).tolist() == [0, 1, 0, 1, 0, 1, 1, 1]
    assert words["follows_mark"].astype(int).tolist() == [1, 0, 1, 0, 1, 0, 1, 1]


def test_a_text_without_marks_is_not_checked():
    words = corpus(artefact)
    assert can_be_checked(words)
    assert not can_be_checked(add_marks(words.assign(word="w"), ["group"]))


def test_the_artefact_passes_for_word_class_and_position_and_goes_away_from_marks():
    tests = with_and_without_marks(corpus(artefact), "tfd").set_index("test")
    tests = tests.loc[["NOUN", "PRON", "final quarter"]]
    assert np.sign(tests["estimate"]).tolist() == [-1, 1, -1]
    assert tests[["p", "p_change"]].max(axis=None) < 0.001
    assert tests["p_no_marks"].min() > 0.05
    assert all(fate.endswith("depends on the words next to punctuation") for fate in fates(tests))


def test_a_real_effect_survives_beside_the_artefact():
    def with_faster_nouns(words):
        is_faster = (words["group"] == "b") & (words["pos"] == "NOUN")
        return artefact(words) - np.where(is_faster, 0.2, 0)

    words = corpus(with_faster_nouns)
    tests = with_and_without_marks(words, "tfd").set_index("test").loc[["NOUN", "PRON"]]
    assert tests.loc["NOUN", "low_no_marks"] < -0.2 < tests.loc["NOUN", "high_no_marks"] < 0
    assert fates(tests) == [
        "Nouns: the difference survives away from punctuation",
        "Pronouns: the difference depends on the words next to punctuation",
    ]


def test_the_means_show_the_mirror_image():
    means = means_around_marks(corpus(artefact), "tfd").pivot_table("mean", "group", "place")
    beside_marks = means[["before a mark", "after a mark"]]
    rises = np.log(beside_marks.div(means["no mark beside"], axis="index"))
    np.testing.assert_allclose(rises, [[ROOM, 0], [0, ROOM]], atol=0.03)


@pytest.mark.parametrize("away_from_marks", [False, True])
def test_the_nouns_of_mcfix_agree_with_r(mcfix, reference, away_from_marks):
    nouns = mcfix[mcfix["pos"] == "NOUN"]
    if away_from_marks:
        nouns = nouns[~is_beside_mark(nouns)]
    nouns = nouns.assign(frequency=np.log1p(nouns["frequency"]))
    ours = group_effect(nouns, ["ffd", "sfd", "tfd"], ["frequency", "length"], "task")
    theirs = reference("nouns_and_punctuation").query("away_from_marks == @away_from_marks")
    columns = ["n", "estimate", "se", "p"]
    np.testing.assert_allclose(ours[columns], theirs[columns], atol=1e-6)
