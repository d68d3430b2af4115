"""Measures from fixations: against Data Viewer, by eye, and against a plain loop."""

from itertools import groupby, pairwise, takewhile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.core.errors import GazeError
from analysis.core.log import Log
from analysis.core.schema import MEASURES
from analysis.reading.assignment import Measuring, readings_from_fixations
from analysis.reading.columns import OF_WORDS
from analysis.reading.fixations import in_time_order

DATA_VIEWER = {
    name: columns[0] for name, columns in OF_WORDS.items() if name in MEASURES and columns
}
AREAS = "participant,trial,position,word\n" + "".join(
    f"p,1,{n},{w}\n" for n, w in enumerate("abc", start=1)
)


def fixations(*areas, labels=None):
    header = "participant,trial,fixation,duration,area"
    rows = [f"p,1,{n},{100 * n},{area}" for n, area in enumerate(areas, 1)]
    if labels:
        header += ",label"
        rows = [f"{row},{label}" for row, label in zip(rows, labels, strict=True)]
    return "\n".join([header, *rows])


@pytest.mark.parametrize(
    ("fixation_file", "area_file", "fixated", "remainder"),
    [
        ("onestop/fixations.csv", "onestop/ia.csv", 1780, 3),
        ("copco/FIX_report_P09.txt", "copco/IA_report_P09.txt", 1015, 4),
        ("dataviewer_regions/fixations.xls", "dataviewer_regions/interest_areas.xls", 848, 2),
    ],
)
def test_equal_to_data_viewer(read, public_file, fixation_file, area_file, fixated, remainder):
    ours = read(
        public_file(fixation_file), areas=public_file(area_file), clean={"keep_strays": True}
    )
    ours = ours.table.astype({"participant": str})
    separator = "," if area_file.endswith("csv") else "\t"
    theirs = pd.read_csv(public_file(area_file), sep=separator, na_values=".")
    keys = [theirs.columns[0], "TRIAL_INDEX", "IA_ID"]
    both = ours.merge(theirs, left_on=["participant", "trial", "position"], right_on=keys).query(
        "IA_FIXATION_COUNT > 0"
    )
    assert len(both) == fixated == (ours["fixation_count"] > 0).sum()
    is_first_pass = both["skipped"] == 0
    differs = both["regression_out"] != both["IA_REGRESSION_OUT"]
    assert differs[is_first_pass].sum() == remainder
    for name, column in DATA_VIEWER.items():
        if column in both and name != "regression_out":
            counts = both[name].fillna(0) if name == "regression_in" else both[name]
            np.testing.assert_array_equal(counts, both[column], err_msg=name)


def by_definition(path, word):
    """`path` is a list of (areas, duration)."""
    durations = [duration for areas, duration in path if word in areas]
    stretches = groupby(path, lambda fixation: word in fixation[0])
    runs = [[duration for _, duration in run] for is_on_word, run in stretches if is_on_word]
    measures = {"fixation_count": len(durations), "skipped": 1}
    if durations:
        measures["ffd"] = durations[0]
        measures["last_fixation"] = durations[-1]
        measures["first_run"] = sum(runs[0])
        measures["tfd"] = sum(durations)
        measures["rereading"] = sum(durations)
    if len(durations) > 1:
        measures["sfd"] = durations[1]
    if len(runs) > 1:
        measures["second_run"] = sum(runs[1])

    on_text = [(areas[0], duration) for areas, duration in path if areas]
    order = [area for area, _ in on_text]
    if word not in order:
        return measures
    first = order.index(word)
    until_passed = takewhile(lambda fixation: fixation[0] <= word, on_text[first:])
    measures["regression_path"] = sum(duration for _, duration in until_passed)
    stops = [areas[0] if areas else np.nan for areas, _ in path]
    measures["regression_in"] = any(start > end == word for start, end in pairwise(stops))
    if any(area > word for area in order[:first]):
        return measures

    first_pass = takewhile(lambda area: not area > word, stops)
    measures["skipped"] = 0
    measures["gaze"] = sum(runs[0])
    measures["go_past"] = measures["regression_path"]
    measures["regression_out"] = any(end < start == word for start, end in pairwise(first_pass))
    measures["rereading"] -= measures["gaze"]
    if len(runs[0]) == 1:
        measures["single_fixation"] = runs[0][0]
    return measures


FIXATION = st.tuples(st.lists(st.integers(0, 5), max_size=2, unique=True), st.integers(1, 900))


@given(st.lists(st.lists(FIXATION, min_size=1, max_size=25), max_size=3), st.randoms())
def test_equal_to_a_plain_loop_whatever_the_order_of_rows(trials, random):
    trials = [*trials, [([0], 50)]]
    rows = [
        ("p", trial, number, " ".join(map(str, areas)), duration, "f")
        for trial, path in enumerate(trials)
        for number, (areas, duration) in enumerate(path)
    ]
    random.shuffle(rows)
    table = pd.DataFrame(
        rows, columns=["participant", "trial", "fixation", "areas", "duration", "file"]
    )
    places = [(trial, word) for trial in range(len(trials)) for word in range(6)]
    areas = pd.DataFrame(places, columns=["trial", "position"]).assign(participant="p", word="w")
    ours, _ = readings_from_fixations(
        in_time_order(table.astype({"areas": "category", "file": "category"})),
        areas,
        Log(),
        Measuring(keep_strays=True),
    )
    expected = pd.DataFrame(
        [by_definition(trials[trial], word) for trial, word in places], columns=list(MEASURES)
    )
    pd.testing.assert_frame_equal(ours[list(MEASURES)].astype(float), expected.astype(float))


def test_a_word_reached_by_a_regression_is_skipped_and_has_no_gaze(read):
    words = read(fixations(1, 3, 2), areas=AREAS).table
    assert words[["skipped", "ffd", "tfd", "regression_in"]].iloc[1].tolist() == [1, 300, 300, 1]
    assert words["gaze"].fillna(0).tolist() == [100, 0, 200]
    assert words[["go_past", "regression_out"]].iloc[2].tolist() == [500, 1]


def test_a_fixation_off_the_text_breaks_a_regression(read):
    words = read(fixations(1, 2, "", 1, 3), areas=AREAS).table
    assert words[["regression_in", "regression_out"]].to_numpy().sum() == 0


def test_an_id_with_a_decimal_comma_is_one_area(read):
    assert read(fixations('"2,0"'), areas=AREAS).table["fixation_count"].tolist() == [0, 1, 0]


def test_word_0_is_kept(read):
    words = read(fixations(0, 2), areas=AREAS.replace(",3,c", ",0,z")).table
    assert (words["position"].tolist(), words["tfd"].fillna(0).tolist()) == (
        [0, 1, 2],
        [100, 0, 200],
    )


def test_ids_that_are_one_out_are_matched_by_their_labels(read, log):
    recordings = read(fixations(0, 1, labels="ab"), areas=AREAS)
    assert recordings.table["tfd"].fillna(0).tolist() == [100, 200, 0]
    assert "matched by their labels" in log.remarks[0]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([fixations(1, 2, labels="ac")], "do not match the areas"),
        ([fixations(1, 4)], "on area 4"),
        ([fixations(1, 2), fixations(1, 2)], "A fixation occurs twice"),
        ([fixations(1).replace("p,1", "p,2")], "no rows for participant p, trial 2"),
        ([fixations(1), AREAS], "one kind"),
    ],
)
def test_what_cannot_be_joined_is_refused(read, files, message):
    with pytest.raises(GazeError, match=message):
        read(*files, areas=AREAS)


def test_a_trial_without_fixation_rows_is_missing_data(read, log):
    recordings = read(fixations(1), areas=AREAS + "p,2,1,d\n")
    assert set(recordings.table["trial"]) == {1}
    assert log.left_out[["unit", "count", "total"]].to_numpy().tolist() == [
        ["trial", 1, 2],
        ["reading", 1, 4],
    ]


def test_characters_are_merged_before_measures_are_computed(read, tmp_path):
    (tmp_path / "words.txt").write_text("別 的\n咖啡 好\n", encoding="utf-8")
    characters = AREAS.replace(",a\n", ",咖\n").replace(",b\n", ",啡\n").replace(",c\n", ",好\n")
    words = read(fixations(2, '"[1, 2]"', 3), areas=characters, segmentation="words.txt").table
    assert words[["word", "gaze", "fixation_count", "skipped"]].to_numpy().tolist() == [
        ["咖啡", 300, 2, 0],
        ["好", 300, 1, 0],
    ]
    with pytest.raises(GazeError, match="no line for the text"):
        read(fixations(1), areas=AREAS, segmentation="words.txt")


def test_short_fixations_are_removed_first_and_counted(read, log):
    recordings = read(fixations(3, 1, 2), areas=AREAS, clean={"fixations": [150, 800]})
    assert recordings.table["skipped"].tolist() == [0, 0, 0]
    assert log.sentences[0].startswith("1 of 3 fixations")
