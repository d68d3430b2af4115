"""Regions, side tables and exclusions, on data small enough to work out by hand."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata

from analysis import Experiment, GazeError, Study, clean, read_exports, select_regions
from analysis.core.schema import Answers
from analysis.effects.quality import find_suspects, per_reader
from analysis.report.labels import measure_name
from analysis.report.methods import methods_paragraph
from replications.mathias2018.features import gaze_from_readings

NAN = np.nan
SENTENCE = "The old dog ran home today"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def from_fixations(path, data=(), columns=(), **keys):
    """One trial, from each fixation's word and duration."""
    fixations = pd.DataFrame(path, columns=["area", "duration"])
    fixations.assign(participant="p", trial=1, item=1, **dict(columns)).to_csv("f.csv", index=False)
    Path("texts.txt").write_text(SENTENCE)
    data = {"files": "f.csv", "texts": "texts.txt", **dict(data)}
    return Experiment(Study(title="t", data=data, **{"measures": "gaze"} | keys))


def from_table(table, data=(), **keys):
    table.to_csv("t.csv", index=False)
    return Experiment(Study(title="t", data={"files": "t.csv", **dict(data)}, **keys))


def words(readers=4):
    """Four items of four words, in two conditions. The region is words 2 and 3."""
    reader, item, position = np.indices((readers, 4, 4)).reshape(3, -1) + 1
    table = pd.DataFrame({"subj": reader, "item": item, "position": position, "word": "w"})
    table["cond"] = np.where((reader + item) % 2, "b", "a")
    table["roi"] = np.where(np.isin(position, [2, 3]), "critical", "other")
    return table.assign(GD=100 * position, TFT=100 * position + reader)


def same(values, expected):
    np.testing.assert_array_equal(np.ravel(values).astype(float), expected)


# Regions

PATH = [(1, 200), (3, 210), (2, 220), (1, 230), (3, 240), (5, 250), (2, 260), (6, 270)]
CRITICAL = {"critical": {"column": "roi", "value": "critical"}}


def test_a_region_has_its_own_first_pass():
    (region,) = (
        from_fixations(PATH, regions={"r": {"from": 2, "to": 3}}).regions().to_dict("records")
    )
    assert (region["word"], region["position"], region["length"]) == ("old dog", 2, 6)
    measures = ["ffd", "gaze", "go_past", "tfd", "rereading", "regression_out", "skipped"]
    assert [region[name] for name in measures] == [210, 430, 900, 930, 500, 1, 0]


def test_by_word_keeps_them_apart_and_the_ends_may_be_columns():
    regions = {"r": {"from": "opens", "to": 3, "by_word": True}}
    same(from_fixations(PATH, columns={"opens": 2}, regions=regions).regions()["gaze"], [NAN, 210])


def test_limits_apply_to_the_regions_own_values():
    clean = {"clean": {"limits": {"tfd": [460, 2000]}}}
    experiment = from_fixations(PATH, clean, regions={"r": {"from": 2, "to": 3}})
    assert experiment.regions()["tfd"].item() == 930


def test_from_word_measures_only_totals_are_given():
    table = words()
    table.loc[1, ["GD", "TFT"]] = 0
    table = table.drop(index=[6])  # Lost data, which must not shorten its region.
    experiment = from_table(table, factors="cond", regions=CRITICAL, measures=["gaze", "tfd"])
    rows = experiment.regions()
    same(rows["tfd"][:3], [301, NAN, 502])
    assert len(rows) == 16
    assert rows["gaze"].isna().all()
    assert "need fixations" in " ".join(experiment.log.remarks)


def test_select_regions_sums_what_it_is_told_to():
    table = words().rename(columns={"subj": "participant", "item": "trial"})
    rows = select_regions(table, CRITICAL, summed="TFT")
    same(rows.loc[0, ["position", "TFT", "GD"]], [2, 502, NAN])


def test_an_outcome_of_whole_trials_is_modelled_once_for_each():
    table = words().eval("correct = (subj + item) % 3 > 0").rename(columns={"TFT": "rt"})
    outcomes = {"rt": "duration", "correct": "binary"}
    experiment = from_table(table.drop(columns="GD"), regions=CRITICAL, outcomes=outcomes)
    counts = experiment.regions().groupby("region")[["rt", "correct"]].count()
    same(counts, [16, 0, 0, 16])
    assert experiment.regions()["rt"][0] == 502


@pytest.mark.parametrize("emptied", ["subj + item + position == 3", "position < 4"])
def test_an_answer_is_of_the_trial_though_some_of_its_cells_are_empty(emptied):
    table = words().assign(answer_time=1000)
    table["answer_time"] = table["answer_time"].mask(table.eval(emptied))
    rows = from_table(table, regions=CRITICAL, outcomes={"answer_time": "duration"}).regions()
    same(rows["answer_time"].dropna(), [1000] * 16)


def test_an_own_duration_in_seconds_is_refused():
    with pytest.raises(GazeError, match="not seconds"):
        from_table(words().assign(rt=0.4), outcomes={"rt": "duration"})


def test_a_side_table_may_go_by_the_code_that_is_recoded():
    norms = words()[["item", "cond"]].drop_duplicates()
    norms.assign(cloze=norms["item"] + 0.5 * (norms["cond"] == "b")).to_csv("n.csv", index=False)
    data = {"join": "n.csv", "recode": {"cond": {"a": {"f": "x"}, "b": {"f": "y"}}}}
    rows = from_table(words(), data, factors="f", covariates="cloze", measures="gaze").readings
    same(rows["cloze"], rows["item"] + 0.5 * (rows["f"] == "y"))


def test_the_methods_give_weights_and_readers_but_no_advice():
    Path("side.csv").write_text("subj,age\n1,20\n")
    keys = {"factors": "cond", "contrasts": {"cond": {"cost": {"a": "-1/2", "b": "1/2"}}}}
    experiment = from_table(words(), {"join": "side.csv"}, measures="gaze", **keys)
    model = {"measure": "gaze", "readers": 3, "scale": "log ms", "status": "ok", "random": "r"}
    text = methods_paragraph(experiment, {"models": pd.DataFrame([model | {"simplified": None}])})
    assert "cost (a −0.5, b +0.5)" in text
    assert "which had 3 readers" in text
    assert "side.csv" not in text


def test_a_row_for_each_region_needs_no_position_but_an_offset_does():
    table = words().query("position < 3").drop(columns=["position", "word"])
    assert from_table(table, regions=CRITICAL, measures="gaze").regions()["gaze"].eq(200).all()
    same(
        from_table(table, {"keep": {"roi": "critical"}}, measures="gaze").readings["gaze"],
        [200] * 16,
    )
    with pytest.raises(GazeError, match="goes by positions"):
        from_table(table, regions={"r": CRITICAL["critical"] | {"offset": -1}}, measures="gaze")
    with pytest.raises(GazeError, match=r"occurs twice.*position=COLUMN"):
        from_table(table, measures="gaze")


def test_a_covariate_may_be_called_as_a_fixations_column_is():
    words().assign(x=0.5).to_csv("t.csv", index=False)
    study = Study(title="t", data={"files": "t.csv"}, measures="gaze", covariates="x")
    assert Experiment(study, all_columns=False).readings["x"].eq(0.5).all()


def test_trial_order_is_never_made_up():
    with pytest.raises(GazeError, match="The models need trial"):
        from_table(words(), factors="cond", measures="gaze", model={"fixed": "cond + trial"})


# Fixations


def test_reading_starts_after_a_stray_fixation():
    path = [(6, 90), (1, 200), (2, 210), (3, 220), (5, 230)]
    experiment = from_fixations(path)
    same(experiment.readings["skipped"], [0, 0, 0, 1, 0, 1])
    assert "1 of 5 fixations was left out: far ahead" in experiment.log.sentences[0]
    same(from_fixations(path, {"clean": {"keep_strays": True}}).readings["skipped"], [1] * 5 + [0])
    same(read_exports("f.csv", keep_strays=True)["skipped"], [1, 1, 1, 1, 0])


def test_an_early_regression_is_no_stray():
    experiment = from_fixations([(2, 200), (3, 200), (5, 200), (1, 200), (2, 200), (6, 200)])
    assert experiment.log.left_out.empty


def test_a_removed_fixation_makes_no_skip():
    path = [(1, 200), (2, 40), (3, 900), (4, 200), (6, 50), (5, 200), (3, 150)]
    readings = from_fixations(path, {"clean": {"fixations": [80, 800]}}).readings
    same(readings["skipped"], [0] * 6)
    same(readings["ffd"], [200, NAN, NAN, 200, 200, NAN])
    same(readings["tfd"], [200, NAN, 150, 200, 200, NAN])


@pytest.mark.parametrize(
    ("merge", "expected"), [({}, [200, 250, 60, 200]), ({"pixels": 12}, [250, 200, NAN, 260])]
)
def test_short_fixations_join_a_near_neighbour(merge, expected):
    path = [(1, 200), (2, 50), (2, 200), (3, 60), (4, 200)]
    experiment = from_fixations(path, {"clean": {"merge": merge}}, {"x": [45, 55, 80, 145, 155]})
    same(experiment.readings["ffd"][:4], expected)


@pytest.mark.parametrize(("within", "lost"), [(0, [3]), (1, [2, 3, 4])])
def test_a_blink_spoils_its_word_and_the_neighbours(within, lost):
    path = [(word, 200) for word in range(1, 7)]
    blinks = {"CURRENT_FIX_BLINK_AROUND": ["NONE", "NONE", "AFTER", "NONE", "NONE", "NONE"]}
    readings = from_fixations(path, {"clean": {"blinks": {"within": within}}}, blinks).readings
    assert readings.loc[readings["gaze"].isna(), "position"].tolist() == lost
    assert readings["skipped"].sum() == 0


def test_a_merged_fixation_brings_its_blink():
    rules = {"clean": {"blinks": {"within": 0}, "merge": {"below": 80}}}
    blinks = {"CURRENT_FIX_BLINK_AROUND": ["NONE", "NONE", "AFTER", "NONE"]}
    readings = from_fixations([(1, 200), (2, 220), (2, 50), (3, 200)], rules, blinks).readings
    assert readings["gaze"][:3].isna().tolist() == [False, True, False]


def test_a_cleaned_value_never_counts_as_no_time():
    table = pd.DataFrame({"position": [1, 2, 3, 4], "tfd": [3000, 300, 0, 300]})
    table = table.assign(participant="p", trial=1, item=1, word="a")
    rules = {"clean": {"limits": {"tfd": [80, 2000]}}}
    features = gaze_from_readings(from_table(table, rules, measures="tfd").readings).iloc[0]
    assert features[["gaze_per_word", "skimming_ratio"]].tolist() == [200, 0.25]

    with pytest.raises(GazeError, match="Select the regions first"):
        select_regions(clean(table, limits={"tfd": (80, 2000)}), {"r": {"from": 1, "to": 2}})


def test_answers_are_found_in_the_interest_area_reports():
    from_fixations([(1, 200), (2, 200)])
    areas = pd.DataFrame({"position": [1, 2], "word": ["a", "b"]})
    areas.assign(participant="p", trial=1, accuracy=1).to_csv("ia.csv", index=False)
    experiment = Experiment(Study(title="t", data={"files": "f.csv", "areas": "ia.csv"}))
    assert experiment.answers.readers.to_numpy().tolist() == [[1, 1]]


def test_a_covariate_cannot_be_called_region():
    with pytest.raises(GazeError, match="home_region"):
        Study(title="t", data={"files": "f.csv"}, covariates="region")


def test_a_table_maps_characters_to_words():
    from_fixations([(1, 200), (2, 100), (4, 150)])
    Path("texts.txt").write_text("我 们 喜 欢", encoding="utf-8")
    Path("map.csv").write_text("item,IA_ID,w\n1,1,1\n1,2,1\n1,3,2\n1,4,2\n")
    data = {"files": "f.csv", "texts": "texts.txt", "segmentation": "map.csv"}
    with pytest.raises(GazeError, match="word_number"):
        Experiment(Study(title="t", data=data))
    readings = Experiment(Study(title="t", data=data | {"columns": {"word_number": "w"}})).readings
    assert readings[["word", "gaze"]].to_numpy().tolist() == [["我们", 300], ["喜欢", 150]]


# Side tables and exclusions


def test_side_tables_give_factors_and_accuracy():
    Path("readers.csv").write_text("Subject;group\n01;old\n02;old\n03;young\n04;young\n09;old\n")
    Path("answers.csv").write_text("subj,item,acc\n1,1,1\n1,1,0\n1,99,0\n2,1,TRUE\n3,1,1\n")
    data = {"join": ["readers.csv", "answers.csv"], "clean": {"accuracy": 0.5}}
    experiment = from_table(words(), data, factors="group", measures="gaze")
    assert experiment.readings.groupby("participant")["group"].first().to_dict() == {
        2: "old",
        3: "young",
        4: "young",
    }
    same(experiment.answers.readers["accuracy"], [1 / 3, 1, 1, NAN])
    assert "accuracy not checked: 4." in " ".join(experiment.log.remarks)
    fillers = experiment.log.left_out.query("reason.str.contains('answers.csv')")
    assert fillers[["count", "left_out_of"]].to_numpy().tolist() == [[1, "the joined table"]]


def test_the_answers_of_several_side_tables_count_together():
    Path("early.csv").write_text("subj,item,acc\n1,1,1\n2,1,0\n")
    Path("late.csv").write_text("subj,item,acc\n1,2,0\n1,3,0\n3,2,1\n")
    experiment = from_table(words(), {"join": ["early.csv", "late.csv"]}, measures="gaze")
    same(experiment.answers.readers["accuracy"], [1 / 3, 0, 1, NAN])

    Path("means.csv").write_text("subj,acc\n1,0.9\n")
    data = {"join": ["early.csv", "means.csv"], "clean": {"accuracy": 0.5}}
    with pytest.raises(GazeError, match="score answers under different ids"):
        from_table(words(), data, measures="gaze")


@pytest.mark.parametrize(
    ("side", "message"),
    [
        ("name,age\n1,20\n", "shares no id"),
        ("subj,age\nx,20\n", "No row of side.csv matches"),
        ("subj,age\n1,20\n1,21\n", "different rows for participant 1"),
        ("subj,age,GD\n1,20,200\n", "Both side.csv and the data have a column for gaze"),
    ],
)
def test_a_doubtful_join_is_refused(side, message):
    Path("side.csv").write_text(side)
    with pytest.raises(GazeError, match=message):
        from_table(words(), {"join": "side.csv"}, covariates="age", measures="gaze")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"keep": {"cond": "c"}}, "cond is never 'c'"),
        ({"keep": {"cnod": "a"}}, "Did you mean 'cond'"),
        ({"keep": {"roi": {"below": 2}}}, "not a number"),
        ({"keep": {"GD": {"over": 2}}}, "Unknown key 'over'"),
        ({"recode": {"cond": {"a": {"f": "x"}, "z": {"f": "y"}}}}, "the code 'z'"),
        ({"recode": {"cond": {"a": {"f": "x"}, "b": {"g": "y"}}}}, "the same factors"),
        ({"clean": {"accuracy": 0.8}}, "no column for accuracy"),
        ({"clean": {"blinks": {}}}, "no column 'CURRENT_FIX_BLINK_AROUND'"),
        ({"missing": {"GT": 0}}, "no column"),
    ],
)
def test_a_rule_that_cannot_be_meant_is_refused(data, message):
    with pytest.raises(GazeError, match=message):
        from_table(words(), data, measures="gaze")


def test_no_side_table_hides_another_of_its_name():
    for folder, column in [("a", "age"), ("b", "span")]:
        Path(folder).mkdir()
        Path(folder, "side.csv").write_text(f"subj,{column}\n1,20\n")
    with pytest.raises(GazeError, match="Two side tables are called side"):
        from_table(words(), {"join": ["a/side.csv", "b/side.csv"]}, measures="gaze")


def test_every_step_is_counted_by_condition():
    table = words(readers=6).assign(phase="main")
    table.loc[table["item"] == 4, "phase"] = "practice"
    table.loc[0, "GD"] = 0  # Reader 1's item 1 is in a, and item 2 in b.
    table.loc[5, "GD"] = 1500
    table.loc[6, "GD"] = 50
    table.loc[7, "GD"] = 1190
    data = {
        "keep": {"phase": "main", "GD": {"below": 1500}},
        "clean": {"readers": [6], "limits": {"gaze": [80, 1200]}, "sds": 2.5},
    }
    sample = from_table(table, data, factors="cond", measures="gaze").sample
    trials = sample.trials_left_out().query("unit == 'trial'")
    same(trials["count"], [12, 12, 2, 2, 2, 3, 8, 7])
    values = sample.values_left_out()
    same(values["count"], [32, 28, 1, 0, 0, 1, 0, 1, 0, 1, 31, 25])
    same(sample.rows.groupby("cond")["gaze"].count(), [31, 25])


def test_long_form_is_the_wide_table():
    wide = words().drop(columns="roi")
    long = wide.melt(list(wide)[:5], var_name="what", value_name="ms").sample(
        frac=1, random_state=0
    )
    expected = from_table(wide, measures="gaze").readings
    data = {"long": {"names": "what", "values": "ms"}}
    found = from_table(long.reset_index(), data, measures="gaze").readings
    pd.testing.assert_frame_equal(found, expected)
    with pytest.raises(GazeError, match="the same as in an earlier row"):
        from_table(pd.concat([long, long[:1]]), data, measures="gaze")


def test_r_files():
    expected = from_table(words(), measures="gaze").readings
    table = words().astype(dict.fromkeys(["word", "cond", "roi"], object))
    rdata.write_rds("one.rds", table)
    rdata.write_rda("two.RData", {"notes": "text", "d": table}, compression="xz")
    for file in ["one.rds", "two.RData"]:
        experiment = Experiment(Study(title="t", data={"files": file}, measures="gaze"))
        pd.testing.assert_frame_equal(experiment.readings, expected)
    Path("cut.rds").write_bytes(Path("one.rds").read_bytes()[:40])
    with pytest.raises(GazeError, match="not an R data file"):
        read_exports("cut.rds")


# Suspects


def test_suspects_are_named_with_their_reasons():
    rng = np.random.default_rng(0)
    reader, trial, _ = np.indices((10, 20, 10)).reshape(3, -1)
    readings = pd.DataFrame({"participant": reader, "trial": trial, "item": trial})
    readings["tfd"] = rng.uniform(180, 320, 2000) * np.where(reader == 3, 2, 1)
    readings["skipped"] = (np.arange(2000) % 4 == 0) | ((reader == 5) & (trial == 7))
    readings.loc[readings["skipped"], "tfd"] = NAN
    readings.loc[1201, "tfd"] = 9000
    accuracy = pd.DataFrame({"accuracy": [0.5] + [0.9] * 8}, list("012345678"))

    found = find_suspects(
        readings.astype({"skipped": float}), "tfd", Answers(accuracy, ""), measure_name
    )
    reasons = found.readers.set_index("participant")["reason"]
    assert reasons[0] == "accuracy is 50%"
    assert reasons[3].startswith("mean total fixation duration is")
    assert found.trials[["participant", "trial", "reason"]].to_numpy().tolist() == [
        [5, 7, "100% of words skipped"],
        [6, 0, "1 outlying total fixation duration"],
    ]
    assert not found.warning

    few = readings.query("participant < 4").assign(skipped=1.0)
    found = find_suspects(few, "tfd", Answers())
    assert found.checks["result"].str.startswith("not checked").sum() == 4
    assert "implausible" in found.warning
    assert set(per_reader(few, "tfd")["unusual"]) == {"not checked"}
