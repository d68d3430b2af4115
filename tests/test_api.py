"""The public API, on frames that a user could have made."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis.paths import bundled

SIMULATION = {"corpus": "simulation", "readers": 3}


@pytest.mark.parametrize("name", analysis.__all__)
def test_each_name_has_an_example_and_is_in_the_manual(name):
    docstring = getattr(analysis, name).__doc__
    assert f"analysis.{name}" in docstring.partition("Examples")[2]
    assert "Parameters" in docstring or name == "GazeError"
    assert f"`{name}" in bundled("docs", "api.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("api.md", "hard: 1 − 0"),
        ("power.md", "48 participants and 48 items"),
        ("mixed-models.md", "Cantonese"),
        ("measures.md", "250.0"),
    ],
)
def test_the_manuals_example_runs(capsys, page, printed):
    manual = bundled("docs", page).read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert printed in capsys.readouterr().out


def test_importing_is_light_and_leaves_matplotlib_alone():
    program = """
import sys
import analysis
assert "pandas" not in sys.modules
import matplotlib, matplotlib.pyplot, seaborn
before = dict(matplotlib.rcParams.copy())
for name in analysis.__all__:
    getattr(analysis, name)
import analysis.report.plots, analysis.report.screens
assert dict(matplotlib.rcParams.copy()) == before
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_measures_from_a_frame_with_its_own_names():
    fixations = pd.DataFrame(
        {
            "who": "a",
            "page": 7,
            "aoi": [3, 1, np.nan, 1, 2],
            "ms": [250, 100, 900, 50, 30],
            "t": [40, 10, 20, 30, 50],
        },
        index=[5, 5, 1, 0, 2],
    )
    words = pd.DataFrame({"who": "a", "page": 7, "aoi": [4, 3, 2, 1], "token": list("dcba")})
    readings = analysis.compute_measures(
        fixations, words, participant="who", trial="page", position="aoi", duration="ms", start="t"
    )
    assert readings["token"].tolist() == list("abcd")
    assert readings["tfd"].fillna(0).tolist() == [150, 30, 250, 0]
    assert readings["gaze"].fillna(0).tolist() == [100, 0, 250, 0]
    assert readings["skipped"].tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("column", "values", "message"),
    [
        ("duration", [-1, 2], "negative"),
        ("duration", [None, 2], "empty in 1 rows"),
        ("position", [1.5, 2], "number the words"),
        ("position", ["a", "b"], "must hold numbers"),
    ],
)
def test_bad_fixations_are_named(column, values, message):
    fixations = pd.DataFrame({"participant": 1, "trial": 1, "position": [1, 2], "duration": 200})
    with pytest.raises(analysis.GazeError, match=message):
        analysis.compute_measures(fixations.assign(**{column: values}))


def test_cleaning_regions_and_means_on_a_frame_with_its_own_names(capsys):
    rows = pd.DataFrame(
        [(who, 1, roi, 100 * who + roi) for who in (1, 2, 3) for roi in (1, 2, 3)],
        columns=["who", "item", "roi", "rt"],
    )
    kept = analysis.clean(rows, readers=[3], limits={"rt": (102, 999)}, participant="who")
    assert "3 of 9 rows were left out" in capsys.readouterr().err
    regions = analysis.select_regions(
        kept.assign(is_target=kept["roi"] == 1),
        {
            "before": {"column": "roi", "value": 2, "offset": -1},
            "end": {"column": "roi", "value": 3},
        },
        participant="who",
        trial="item",
        position="roi",
    )
    means = analysis.normalize(
        regions, "region", measures="rt", participant="who", text="item", position="roi"
    )
    assert means[["region", "rt", "rt_n"]].to_numpy().tolist() == [
        ["before", 201, 1],
        ["end", 153, 2],
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"data": {"corpus": "mcfx"}}, "Did you mean 'mcfix'"),
        ({"data": SIMULATION, "mesures": "ffd"}, "Did you mean 'measures'"),
        ({"data": SIMULATION, "notebooks": ["01_data", "mine/01_data.py"]}, "Two pages"),
    ],
)
def test_a_mistake_in_a_study_made_in_python_is_named(settings, message):
    with pytest.raises(analysis.GazeError, match=message):
        analysis.Study(title="t", **settings)


def test_a_study_made_or_changed_in_python_is_the_one_that_is_built(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "w.csv").write_text("text,position,word,ffd,tfd\n1,1,a,90,100\n1,2,b,150,200\n")
    (tmp_path / "s.yaml").write_text("title: t\ndata: {files: w.csv}\nmeasures: ffd")
    changed = analysis.load_study("s.yaml").model_copy(update={"measures": ["tfd"]})
    assert analysis.load_study(changed.as_parameter()) == changed

    study = analysis.Study(
        title="My words", data={"files": "w.csv"}, measures="tfd", notebooks="01_data"
    )
    index = analysis.build(study)
    assert pd.read_csv(index.parent / "tables" / "descriptives.csv")["mean"].tolist() == [150]
    assert index.parent.name == "my-words"
    assert str(tmp_path) not in index.read_text(encoding="utf-8")


def test_every_column_of_the_files_can_be_reached_and_changes_nothing(tmp_path):
    header = "participant,trial,IA_ID,IA_LABEL,IA_DWELL_TIME,IA_PUPIL,mood,sentence_id"
    rows = [f"p{reader},1,{n},w{n},{100 + n},3.5,glad,x" for reader in (1, 2) for n in (1, 2)]
    (tmp_path / "data.csv").write_text("\n".join([header, *rows]))
    study = analysis.Study(title="t", data={"files": tmp_path / "data.csv"}, measures="tfd")
    everything = analysis.Experiment(study).readings
    lean = analysis.Experiment(study, all_columns=False).readings
    extra = everything[["IA_PUPIL", "mood", "sentence_id_given"]]
    assert extra.iloc[0].tolist() == [3.5, "glad", "x"]
    pd.testing.assert_frame_equal(everything[list(lean)], lean)


def test_other_columns_keep_their_type(tmp_path):
    (tmp_path / "a.csv").write_text(
        "subject,trial,position,word,tfd,correct,checked,code,ratio,dose\n"
        "p,1,1,a,200,False,TRUE,9007199254740993,inf,none\n"
        "p,1,2,b,300,True,,7,1.5,2\n"
    )
    readings = analysis.read_exports(tmp_path / "a.csv")
    assert readings["correct"].tolist() == [False, True]
    assert readings["checked"].tolist() == [True, pd.NA]
    assert readings["code"].tolist() == [9007199254740993, 7]
    assert readings["ratio"].tolist() == [np.inf, 1.5]
    assert readings["dose"].tolist() == ["none", "2"]
    for column, word in {"correct": "b", "checked": "a"}.items():
        region = analysis.select_regions(readings, {"r": {"column": column, "value": True}})
        assert region["word"].tolist() == [word]


def test_neither_an_unfixated_zero_nor_an_outlier_lowers_a_mean():
    readings = pd.DataFrame({"participant": [1, 2, 3], "text": 1, "position": 1})
    readings = readings.assign(tfd=[300, 3000, 0], correct=[1, 1, 0])
    words = analysis.normalize(readings, measures=["tfd", "correct"])
    assert words[["tfd", "correct"]].iloc[0].tolist() == pytest.approx([1650, 2 / 3])

    cleaned = analysis.clean(readings, limits={"tfd": (0, 1200)})
    assert analysis.normalize(cleaned)["tfd"].item() == 300
    with pytest.raises(analysis.GazeError, match="would count as 0 ms"):
        analysis.normalize(cleaned, unfixated="zero")


def test_exports_and_an_experiment_give_the_same_model(public_file):
    path = public_file("onestop/ia.csv")
    study = analysis.Study(
        title="t", data={"files": path}, factors="difficulty_level", measures="ffd"
    )
    direct, through_study = (
        analysis.reader_effects(readings, "ffd", "difficulty_level")
        for readings in (analysis.read_exports(path), analysis.Experiment(study).readings)
    )
    pd.testing.assert_frame_equal(direct.models, through_study.models)
    assert direct.effects["se"].item() == pytest.approx(through_study.effects["se"].item(), 1e-3)


def small_frame():
    subject, group = np.indices((6, 4)).reshape(2, -1)
    data = pd.DataFrame({"participant": subject, "group": group % 2, "label": "x"})
    return data.assign(rt=np.random.default_rng(0).lognormal(5, 0.2, 24), frequency=group - 2)


def test_an_unused_category_is_no_level_and_one_level_is_no_factor():
    data = small_frame().astype({"group": pd.CategoricalDtype([0, 1, 2])})
    assert analysis.reader_effects(data, "rt", "group").effects["effect"].item() == "group: 1 − 0"
    assert "label has only one level" in repr(analysis.reader_effects(data, "rt", "label"))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda data: analysis.describe(data, "label"), "must hold numbers"),
        (lambda data: analysis.describe(data[:0], "rt"), "no rows"),
        (lambda data: analysis.describe(data.assign(measure=1), "rt", "measure"), "Rename"),
        (lambda data: analysis.group_effect(data.assign(rt=-5), "rt"), "negative in 24 rows"),
        (
            lambda data: analysis.reader_effects(
                data, "rt", "group", "frequency", logged="frequency"
            ),
            "negative",
        ),
        (lambda data: analysis.fit_mixed(data, ["rt", "participant"]), "must be text"),
        (lambda data: analysis.fit_mixed(data, "rt ~ (1 | group)", "logistic"), "0 and 1"),
        (lambda data: analysis.describe(data.assign(rt=-np.inf), "rt"), "infinite"),
        (lambda data: analysis.clean(data, limits={"rt": 80}), "lowest value"),
        (lambda data: analysis.clean(data, readers=12), "no reader '12'"),
        (lambda data: analysis.clean("a.csv"), "must be a pandas DataFrame"),
        (analysis.Experiment, "A DataFrame cannot be loaded"),
        (lambda data: analysis.Study(title="t", data=data), "data: "),
    ],
)
def test_an_ordinary_mistake_is_named(mistake, message):
    with pytest.raises(analysis.GazeError, match=message):
        mistake(small_frame())
