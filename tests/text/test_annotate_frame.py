"""`analysis.annotate`, on frames and strings that a user could have made."""

import numpy as np
import pandas as pd
import pytest

from analysis.cli import main
from analysis.core.errors import GazeError
from analysis.study.annotation import annotate


@pytest.fixture
def items():
    """One item in two versions, coded 1 and 2, and a second item. No sentence ends in a stop."""
    return pd.DataFrame(
        {
            "story": [7, 7, 7, 7, 7, 3, 3],
            "version": [1, 1, 1, 2, 2, 1, 1],
            "shown": ["The", "cat", "sat", "A", "cut", "cats,", "too"],
        }
    )


def annotate_items(items, **options):
    defaults = {"word": "shown", "text": "story", "by": ["version"], "parser": "none"}
    return annotate(items, "en", **(defaults | options))


def test_values_by_hand(items, tmp_path, capsys):
    lexicon = tmp_path / "list.csv"
    lexicon.write_text("word,count\nthe,4\ncat,3\ncut,2\nsat,1\n")
    words = annotate_items(items, lexicon=lexicon)
    assert words["frequency"].tolist() == [4e5, 3e5, 1e5, 0, 2e5, 0, 0]
    assert words["neighbourhood"].tolist() == [0, 2, 1, 0, 1, 0, 0]
    assert words["length"].tolist() == [3, 3, 3, 1, 3, 4, 3]
    assert words["relative_position"].tolist() == [1 / 3, 2 / 3, 1, 0.5, 1, 0.5, 1]
    np.testing.assert_equal(words["next_length"].to_numpy(), [3, 3, np.nan, 3, np.nan, 3, np.nan])
    assert "Note: list.csv has 57.1% of the 7 words" in capsys.readouterr().err


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([5, 2, 6, 0, 3, 1, 4]),
        pd.Index(list("aabbaab"), name="word"),
        pd.MultiIndex.from_arrays([[1] * 7, [2, 1, 0, 2, 1, 0, 0]]),
    ],
)
def test_the_index_is_kept_and_changes_no_value(items, index):
    given = items.astype({"shown": "category"}).set_axis(index)
    before = given.copy()
    words = annotate_items(given)
    pd.testing.assert_frame_equal(given, before)
    pd.testing.assert_frame_equal(words[list(given)], given)
    expected = annotate_items(items).set_axis(index)
    pd.testing.assert_frame_equal(words.drop(columns="shown"), expected.drop(columns="shown"))


def test_texts_whose_rows_alternate_are_kept_apart(items):
    alternating = items.loc[[0, 3, 5, 1, 6, 4, 2]]
    expected = annotate_items(items).loc[alternating.index]
    pd.testing.assert_frame_equal(annotate_items(alternating), expected)


def test_a_missing_label_is_a_label(items):
    unlabelled = items.assign(
        story=items["story"].replace(3, np.nan), version=items["version"].replace(2, np.nan)
    )
    expected = annotate_items(items)["relative_position"]
    assert annotate_items(unlabelled)["relative_position"].equals(expected)


def test_a_factor_named_like_a_predictor_is_kept_as_given(items):
    words = annotate_items(items.rename(columns={"version": "frequency"}), by="frequency")
    assert words["frequency_given"].tolist() == items["version"].tolist()
    assert words["frequency"].equals(annotate_items(items)["frequency"])


def test_words_in_a_column_called_text_are_one_text():
    table = pd.DataFrame({"text": ["It", "rained.", "We", "left."], 0: "a column with no name"})
    words = annotate(table, "en", word="text", parser="none")
    assert words["sentence"].tolist() == [1, 1, 2, 2]


def test_given_sentences_tags_and_trees_are_used():
    table = pd.DataFrame(
        {
            "word": ["Dogs", "bark", "Go", "home"],
            "unit": ["b", "b", "a", "a"],
            "pos": "X",
            "head": [2.0, 0.0, 0.0, 1.0],
        }
    )
    words = annotate(table, "en", sentence="unit")
    assert words["depth"].tolist() == [1, 0, 0, 1]
    assert words["pos"].tolist() == ["X"] * 4


def test_a_frame_and_a_string_get_the_commands_values(items, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = ["--language", "en", "--parser", "none", "-o", "out.csv"]

    items = items.assign(Length=9)
    items.to_csv("t.csv", index=False)
    columns = ["--column", "word=shown", "--column", "text=story", "--factor", "version"]
    assert main(["annotate", "t.csv", *columns, *options]) == 0
    pd.testing.assert_frame_equal(annotate_items(items), pd.read_csv("out.csv"))

    text = "Dr. Li fed the\ncat. It slept.\n\nThe end."
    (tmp_path / "t.txt").write_text(text)
    assert main(["annotate", "t.txt", *options]) == 0
    pd.testing.assert_frame_equal(annotate(text, "en", parser="none"), pd.read_csv("out.csv"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"word": "word"}, "no column 'word'"),
        ({"text": "storey"}, "Did you mean 'story'"),
        ({"sentence": "unit"}, "no column 'unit'"),
        ({"by": "reader"}, "no column 'reader'"),
        ({"context": "text"}, "'sentence' or 'passage'"),
        ({"lexicon": "absent.csv"}, "not a file"),
    ],
)
def test_a_wrong_argument_is_refused(items, options, message):
    with pytest.raises(GazeError, match=message):
        annotate_items(items, **options)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"shown": None}, "missing words"),
        ({"head": "cat"}, "number of each word's head"),
        ({"length": 1, "length_given": 2}, "both 'length' and 'length_given'"),
    ],
)
def test_a_faulty_column_is_refused(items, columns, message):
    with pytest.raises(GazeError, match=message):
        annotate_items(items.assign(**columns))


def test_an_empty_frame_is_refused(items):
    with pytest.raises(GazeError, match="no rows"):
        annotate_items(items.head(0))


def test_rows_out_of_their_positions_order_are_refused():
    words = pd.DataFrame({"position": [2, 1, 3], "word": ["cat", "The", "slept."]})
    with pytest.raises(GazeError, match="order of `position`"):
        annotate(words, "en", parser="none")
