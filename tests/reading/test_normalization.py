import numpy as np
import pandas as pd
import pytest

from analysis.core.errors import GazeError
from analysis.core.normalize import normalize


@pytest.fixture
def readings():
    """One word: read by a, reached by a regression by b, and never fixated by c."""
    return pd.DataFrame(
        {
            "participant": list("abc"),
            "trial": [1, 2, 3],
            "text": "t",
            "position": 1,
            "word": "猫",
            "ffd": [200, 100, np.nan],
            "tfd": [500, 100, np.nan],
            "skipped": [0, 1, 1],
        }
    )


def test_the_papers_rule_counts_unfixated_as_zero(readings):
    word = normalize(readings, [], "zero").iloc[0]
    assert (word["ffd"], word["tfd"], word["n_readers"]) == (100, 200, 3)
    assert word["ffd_sd"] == pytest.approx((20_000 / 3) ** 0.5)


def test_dropping_takes_first_fixations_from_first_pass_and_gives_skipping_apart(readings):
    word = normalize(readings, [], "drop").iloc[0]
    assert (word["ffd"], word["ffd_n"], word["tfd"], word["tfd_sd"], word["tfd_n"]) == (
        200,
        1,
        300,
        200,
        2,
    )
    assert word["skip_rate"] == pytest.approx(2 / 3)


def test_means_are_per_text_whatever_the_order_of_trials_and_rows(readings):
    other = readings.assign(text="u", word="狗", trial=[2, 1, 1], tfd=30)
    both = pd.concat([readings, other], ignore_index=True)
    assert normalize(both, [], "zero")["tfd"].tolist() == [200, 30]
    pd.testing.assert_frame_equal(
        normalize(both.sample(frac=1, random_state=1), [], "zero"), normalize(both, [], "zero")
    )


def test_a_repeated_reading_is_refused_by_name(readings):
    with pytest.raises(GazeError, match="participant b, trial 2, position 1"):
        normalize(readings.iloc[[0, 1, 1]], [], "zero")


def test_readers_who_disagree_on_the_word_are_refused(readings):
    with pytest.raises(GazeError, match="'猫' or '狗'"):
        normalize(readings.assign(word=["猫", "猫", "狗"]), [], "zero")
