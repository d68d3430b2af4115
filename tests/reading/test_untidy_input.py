"""Untidy files give the tidy file's result, or are refused with a remedy."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from analysis import Experiment, GazeError, Study, read_exports, reader_effects
from analysis.cli import main

AREAS = "participant,trial,position,word\np,1,1,a\np,1,2,b\np,1,3,c\n"


def tidy(readers=6, items=6):
    """A Latin square of five-word trials. The third word is the target; the second is skipped."""
    reader, item, place = np.indices((readers, items, 5)).reshape(3, -1) + 1
    gaze = np.where(place == 2, 0, np.random.default_rng(0).integers(150, 400, len(place)))
    return pd.DataFrame(
        {
            "participant": [f"p{number:02}" for number in reader],
            "trial": item,
            "item": item,
            "condition": np.where((reader + item) % 2, "high", "low"),
            "target": 3,
            "position": place,
            "word": [f"w{number}" for number in place],
            "gaze": gaze,
            "skipped": (gaze == 0).astype(int),
        }
    )


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(table=None, data=None, **keys):
        if table is not None:
            table.to_csv("data.csv", index=False)
        usual = {
            "factors": {"condition": ["high", "low"]},
            "regions": {"target": {"column": "target"}},
            "measures": "gaze",
        }
        return Experiment(
            Study(title="t", data={"files": "data.csv"} | (data or {}), **usual | keys)
        )

    return run


def changed(column, values, where=None):
    table = tidy().astype({column: object}) if column in tidy() else tidy()
    table.loc[table.eval(where) if where else slice(None), column] = values
    return table


def write_book(path, **sheets):
    with pd.ExcelWriter(path) as book:
        for name, (table, header) in sheets.items():
            table.to_excel(book, sheet_name=name, index=False, header=header)


def test_every_sheet_of_data_is_read_and_the_others_are_named(load):
    first, second = tidy()[:90], tidy()[90:]
    ages = pd.DataFrame({"participant": ["p01"], "group": ["a"], "age": [20]})
    write_book("data.xlsx", one=(first, True), ages=(ages, True), two=(second, True))
    experiment = load(data={"files": "data.xlsx"})
    assert len(experiment.readings) == 180
    assert "data.xlsx (sheet ages)" in experiment.log.sentences[0]

    write_book("data.xlsx", one=(first, True), two=(second, False))
    with pytest.raises(GazeError, match=r"\(sheet two\) looks like data without a header"):
        load(data={"files": "data.xlsx"})


def test_a_file_that_is_nearly_data_is_not_passed_over(load):
    Path("data").mkdir()
    tidy()[:90].to_csv("data/a.csv", index=False)
    tidy()[90:].rename(columns={"word": "wort"}).to_csv("data/b.csv", index=False)
    with pytest.raises(GazeError, match=r"b\.csv has a column for word"):
        load(data={"files": "data"})


REFUSED = {
    "two spellings of an item": (
        changed("item", "01", "item == 1 and participant == 'p02'"),
        {},
        "item is both",
    ),
    "of a reader": (
        changed("participant", "P1", "participant == 'p01' and item > 3"),
        {},
        "'p01' and 'P1'",
    ),
    "of a level": (
        changed("condition", "Low", "item == 1"),
        {"factors": ["condition"]},
        "condition is both",
    ),
    "sessions": (
        tidy().assign(subject=np.repeat([1, 2, 3], 60)),
        {},
        "6 readers, and by subject 3",
    ),
    "microseconds": (tidy().eval("gaze = gaze * 1000"), {}, "not microseconds"),
    "seconds": (tidy().eval("gaze = gaze / 1000"), {}, "not seconds"),
    "one reader's seconds": (changed("gaze", 0.2, "participant == 'p03'"), {}, "Reader p03's"),
    "skipped or nothing": (changed("skipped", None, "skipped == 0"), {}, "skipped is never 0"),
    "some readers' skips empty": (
        changed("gaze", None, "gaze == 0 and participant > 'p03'").drop(columns="skipped"),
        {},
        "p01 has skipped words, while p04 has none",
    ),
    "or absent": (tidy().query("gaze > 0 or participant < 'p04'"), {}, "while p04 has none"),
    "a code for no frequency": (
        tidy().assign(frequency=[-1, 20, 300, 4000, 5] * 36),
        {"covariates": "frequency"},
        "neither a rate nor a log",
    ),
    "an item missing": (changed("item", "", "trial == 2"), {}, "item is empty in 30 rows"),
    "NA unlisted": (
        changed("condition", "NA", "item == 1"),
        {"factors": ["condition"]},
        "with NA or without",
    ),
    "a unit": (
        tidy().assign(cloze=[f"{n % 7}%" for n in range(180)]),
        {"covariates": "cloze"},
        "'0%'",
    ),
    "a word among numbers": (
        tidy().assign(age=["unknown"] * 150 + [20, 30] * 15),
        {"covariates": "age"},
        "'unknown'",
    ),
    "Zipf or rate": (
        tidy().eval("frequency = position + 1"),
        {"covariates": "frequency"},
        "frequency_scale",
    ),
    "numbered regions": (tidy().eval("target = position // 2"), {}, "needs a `value`"),
    "a flag of trials": (tidy().eval("target = item % 2"), {}, "needs a `value`"),
    "no first pass": (
        tidy().drop(columns="skipped").rename(columns={"gaze": "first_run"}),
        {},
        "it lacks IA_SKIP",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_ambiguous_is_refused(load, name):
    table, keys, message = REFUSED[name]
    with pytest.raises(GazeError, match=message):
        load(table, **keys)


def read_fixations(folder, **columns):
    usual = {"participant": "p", "trial": 1, "duration": 200, "area": [1, 2, 3, 1, 2, 3]}
    pd.DataFrame(usual | columns).to_csv(folder / "fixations.csv", index=False)
    return read_exports(folder / "fixations.csv")


def test_other_events_and_a_later_session_are_refused(tmp_path):
    with pytest.raises(GazeError, match="only the rows of fixations"):
        read_fixations(tmp_path, name=["Fixation", "Saccade"] * 3)
    with pytest.raises(GazeError, match="after a long break"):
        read_fixations(tmp_path, start=[0, 230, 460, 9e6, 9e6 + 230, 9e6 + 460])


def test_an_eye_that_was_lost_is_not_used(tmp_path):
    assert read_fixations(tmp_path, eye=list("LLLLLR"))["tfd"].tolist() == [400, 400, 200]


def test_a_measure_with_negative_values_is_not_logged():
    rows = tidy().eval("centred = gaze - 250")
    with pytest.raises(GazeError, match="negative in"):
        reader_effects(rows, "centred", factors="condition", outcomes={"centred": "duration"})


def relabelled(high, low):
    return tidy().replace({"condition": {"high": high, "low": low}})


def with_practice():
    practice = tidy(items=1).assign(trial=None, item="UNDEFINEDnull", condition="practice")
    return pd.concat([practice, practice, tidy()])


ALIKE = {
    "a level called NA": (relabelled("NA", "EU"), {"factors": {"condition": ["NA", "EU"]}}),
    "decimal levels": (relabelled("1.50", "2.0"), {"factors": {"condition": ["1.5", "2.0"]}}),
    "a level in capitals": (changed("condition", "LOW", "condition == 'low' and item == 1"), {}),
    "practice without ids": (with_practice(), {}),
    "a flag": (tidy().eval("target = 1 * (position == 3)"), {}),
    "a flag among blanks": (tidy().assign(target=[None, None, 1, None, None] * 36), {}),
    "a factor on the target only": (changed("condition", "", "position != 3"), {}),
    "or dashes elsewhere": (changed("condition", "-", "position != 3"), {}),
    "a value in capitals": (
        tidy().assign(target=["", "", "Target", "", "", "", "", "target", "", ""] * 18),
        {"regions": {"target": {"column": "target", "value": "target"}}},
    ),
}


@pytest.mark.parametrize("name", ALIKE)
def test_the_same_experiment_gives_the_same_rows(load, name):
    table, keys = ALIKE[name]
    rows = load(table, **keys).regions()
    expected = tidy().query("position == 3")
    assert rows["gaze"].tolist() == expected["gaze"].tolist()
    assert rows["condition"].cat.codes.tolist() == (expected["condition"] == "low").tolist()


def test_another_level_inside_a_region_is_never_relabelled(load):
    table = changed("condition", "mid", "position == 4").assign(roi=[0, 0, 1, 1, 0] * 36)
    with pytest.raises(GazeError, match="'mid'"):
        load(table, regions={"both": {"column": "roi"}})


def test_trials_without_the_region_or_a_covariate_are_counted(load):
    table = changed("target", ".", "item == 1").assign(age=[None] * 60 + [20, 21] * 60)
    experiment = load(table, covariates="age")
    counts = experiment.log.left_out.set_index(["left_out_of", "unit"])["count"]
    assert counts["the region target", "trial"] == 6
    assert counts["the models", "reader"] == 2
    assert experiment.modelled_readers == 4


def test_a_padded_trial_number_is_a_number(load):
    table = tidy().assign(trial=lambda rows: rows["trial"].map("{:02}".format))
    assert load(table, covariates="trial").readings["trial"].max() == 6


@pytest.mark.parametrize(("shift", "scale"), [(0, "log"), (-4, None)])
def test_a_logged_frequency_is_not_logged_again(load, shift, scale):
    table = tidy().query("position == 3").eval(f"frequency = item + {shift}")
    table["gaze"] = np.exp(6 - 0.1 * table["item"] + table["gaze"] / 1e5)
    experiment = load(table, {"frequency_scale": scale}, covariates="frequency")
    results = reader_effects(experiment.regions(), "gaze", covariates=experiment.covariates)
    (effect,) = results.tested().itertuples()
    assert (effect.effect, effect.estimate) == ("log_frequency", pytest.approx(-0.1, abs=0.002))


def test_rows_with_nothing_recorded_are_missing_and_not_skipped(load):
    table = tidy().query("position == 3").astype({"gaze": object, "skipped": object})
    table.loc[table["item"] == 1, ["gaze", "skipped"]] = "NA"
    table.loc[table["item"] == 2, ["gaze", "skipped"]] = [0, 1]
    assert load(table).readings["skipped"].mean() == 1 / 5
    assert load(table.drop(columns="skipped")).readings["skipped"].mean() == 1 / 5


@pytest.mark.parametrize(
    "table",
    [
        tidy().query("skipped == 0"),
        changed("gaze", "", "item == 1").query("position == 3").drop(columns="skipped"),
    ],
    ids=["fixated words only", "blanks that may be either"],
)
def test_skipping_stays_unknown_where_the_table_cannot_show_it(load, table):
    experiment = load(table)
    assert experiment.readings["skipped"].isna().all()
    assert "skip_rate" not in experiment.words
    assert (
        experiment.regions()["gaze"].count() == (table["gaze"] != "")[table["position"] == 3].sum()
    )


def test_init_offers_a_factor_of_eight_levels_that_fillers_lack(load):
    table = tidy(items=10)
    table["kind"] = table["item"].map(dict(enumerate([*"abcdefgh", "", "NA"], start=1)))
    table.rename(columns={"condition": "list", "kind": "condition"}).to_csv("d.csv", index=False)
    assert main(["init", "d.csv", "-o", "s.yaml"]) == 0
    assert yaml.safe_load(Path("s.yaml").read_bytes())["factors"] == {"condition": [*"abcdefgh"]}
    assert len(Experiment("s.yaml").readings) == 6 * 8 * 5


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("didn’t", "cp1252"), ("Tür", "cp1252"), ("高低", "gbk"), ("高頻", "big5")],
)
def test_one_word_shows_the_encoding(tmp_path, word, encoding):
    table = tidy().replace({"word": {"w3": word}})
    table.to_csv(tmp_path / "data.csv", index=False, encoding=encoding)
    assert read_exports(tmp_path / "data.csv")["word"][2] == word


def test_of_two_eyes_one_is_used_and_other_overlaps_are_refused(read, log):
    rows = "p,1,0,200,1,L\np,1,2,204,1,R\np,1,300,200,2,L\np,1,300,208,2,R\n"
    words = read(f"participant,trial,start,duration,area,eye\n{rows}", areas=AREAS).table
    assert words["tfd"].tolist()[:2] == [204, 208]
    assert "2 of 4 fixations were left out" in log.sentences[0]
    assert "'r' was used" in log.sentences[0]
    with pytest.raises(GazeError, match="starts before the last has ended"):
        read(f"participant,trial,start,duration,area,session\n{rows[:-18]}", areas=AREAS)
    with pytest.raises(GazeError, match="rows lie in two places"):
        read("participant,trial,duration,area\np,1,200,1\np,2,200,1\np,1,200,1")


@pytest.mark.parametrize(
    ("words", "boxes", "is_in_order"),
    [
        ("abcd", [(2, 0), (0, 0), (1, 0), (3, 0)], False),
        ("abcd", [(0, 1), (1, 1), (0, 0), (1, 0)], False),
        ("abcd", [(3, 0), (2, 0), (3, 1), (2, 1)], True),
        ("אבxyג", [(4, 0), (3, 0), (1, 0), (2, 0), (0, 0)], True),
        ("abcd", [(0, 0), (0, 1), (5, 0), (5, 1)], True),
    ],
    ids=["swapped", "lines swapped", "right to left", "with Latin inside", "two columns"],
)
def test_areas_must_be_numbered_in_reading_order(read, words, boxes, is_in_order):
    areas = "participant,trial,position,word,left,right,top,bottom\n"
    for number, (word, (x, y)) in enumerate(zip(words, boxes, strict=True), start=1):
        areas += f"p,1,{number},{word},{100 * x},{100 * x + 100},{50 * y},{50 * y + 50}\n"
    fixations = "participant,trial,duration,area\np,1,200,1"
    if is_in_order:
        assert len(read(fixations, areas=areas).table) == len(words)
    else:
        with pytest.raises(GazeError, match="not numbered in reading order"):
            read(fixations, areas=areas)


@pytest.mark.parametrize(
    ("end", "durations"), [(196, [200, 240]), (198, [200, 238]), (199, [200, 237])]
)
def test_a_duration_includes_its_last_sample(read, end, durations):
    fixations = f"participant,trial,start,end,area\np,1,0,{end},1\np,1,240,476,2"
    assert read(fixations).table["tfd"].tolist() == durations


def test_other_columns_for_the_area(read):
    header = "participant,trial,duration,"
    by_index = read(f"{header}CURRENT_FIX_INTEREST_AREA_INDEX\np,1,200,2", areas=AREAS)
    by_word = read(f"{header}word\np,1,200,2", areas=AREAS, columns={"areas": "word"})
    for recordings in (by_index, by_word):
        assert recordings.table["fixation_count"].tolist() == [0, 1, 0]
    with pytest.raises(GazeError, match="duration, CURRENT_FIX_NEAREST"):
        read(f"{header}CURRENT_FIX_NEAREST\np,1,200,2")


def test_an_accent_may_have_an_area_of_its_own(read, tmp_path):
    (tmp_path / "words.txt").write_text("é c", encoding="utf-8")
    areas = AREAS.replace(",a\n", ",e\n").replace(",b\n", ",\u0301\n")
    fixations = "participant,trial,duration,area\np,1,200,2"
    words = read(fixations, areas=areas, segmentation="words.txt").table
    assert words[["word", "fixation_count"]].to_numpy().tolist() == [["é", 1], ["c", 0]]


def test_data_viewer_does_not_escape_a_labels_quotation_marks(read):
    labels = ["Mia", '"go', 'home."', '"yes"']
    rows = [f'"p"\t1\t{number}\t"{label}"\t200' for number, label in enumerate(labels)]
    table = "\n".join(['"participant"\t"trial"\t"IA_ID"\t"IA_LABEL"\t"tfd"', *rows])
    assert read(table).table["word"].tolist() == labels


FATES = st.lists(
    st.sampled_from(["read", "read", "filler", "blank", "unread"]), min_size=12, max_size=12
)
PLACES = st.lists(
    st.sampled_from(["a.csv", "b.dat", "in/a.tsv", "in/deep/c.out"]), min_size=4, max_size=4
)
STRAYS = st.sets(st.sampled_from(["README.txt", "in/p01.edf", "notes.csv"]))


@settings(max_examples=25, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(FATES, PLACES, STRAYS, st.sets(st.sampled_from(["p02", "p03"])), st.booleans())
def test_all_that_comes_in_is_used_or_counted(
    tmp_path_factory, fates, places, strays, excluded, from_fixations
):
    """The first reader is sound. Each trial of three more has a fate."""
    words = tidy(readers=4, items=4)
    fate = np.repeat(["read"] * 4 + fates, 5)
    words.loc[fate == "filler", "condition"] = ""
    words.loc[fate == "unread", ["gaze", "skipped"]] = [0, 1]
    words.loc[fate == "blank", ["gaze", "skipped"]] = np.nan
    folder = tmp_path_factory.mktemp("untidy")
    data = {"files": folder / "data", "clean": {"readers": sorted(excluded)}}
    rows = words
    if from_fixations:
        words.to_csv(folder / "areas.csv", index=False)
        data["areas"] = folder / "areas.csv"
        rows = words[fate != "blank"].drop(columns="skipped").rename(columns={"gaze": "duration"})
        rows = rows.assign(area=rows["position"].where(rows["duration"] > 0)).drop(
            columns=["position", "word"]
        )
        rows["duration"] = 200
        data["clean"]["readers"] = sorted(excluded & set(rows["participant"]))

    (folder / "data/in/deep").mkdir(parents=True)
    place_of_reader = dict(zip(words["participant"].unique(), places, strict=True))
    files = rows.groupby(rows["participant"].map(place_of_reader))
    for name, part in files:
        part.to_csv(folder / "data" / name, index=False)
    for name in strays:
        (folder / "data" / name).write_text("Made in May, with care.")

    experiment = Experiment(
        Study(title="t", data=data, factors={"condition": ["high", "low"]}, measures="gaze")
    )
    kept = experiment.readings
    lost = experiment.log.left_out.groupby("unit")["count"].sum()
    is_sound = (fate == "read") & ~words["participant"].isin(excluded)
    assert len(kept) == is_sound.sum()
    assert len(kept) / 5 + lost.get("trial", 0) == 16
    assert kept["participant"].nunique() + lost.get("reader", 0) == 4
    assert lost.get("file", 0) == len(strays)
    assert all(name in experiment.log.sentences[0] for name in strays)
    if from_fixations:
        assert kept["fixation_count"].sum() + lost["fixation"] == len(rows)
    else:
        assert len(kept) + lost.get("reading", 0) == len(rows)
