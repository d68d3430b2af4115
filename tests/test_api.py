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


def test_the_manuals_example_runs(capsys):
    manual = bundled("docs", "api.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert "hard: 1 − 0" in capsys.readouterr().out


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
    assert "3 of 9 readings were left out" in capsys.readouterr().err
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
