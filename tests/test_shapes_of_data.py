"""Tables of unusual shapes give the right numbers, or are refused."""

from pathlib import Path

import pandas as pd
import pytest

from analysis.cli import main
from analysis.study.experiment import Experiment
from analysis.study.study_file import load_study

EXPORT = "RECORDING_SESSION_LABEL,TRIAL_INDEX,"
AREAS = EXPORT + "IA_ID,IA_LABEL,text / p,1,1,The,A / p,1,2,cat,A"
FIXATIONS = EXPORT + "CURRENT_FIX_INTEREST_AREA_ID,CURRENT_FIX_DURATION,"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The table that the command writes, or else its message. A slash starts a new line."""
    monkeypatch.chdir(tmp_path)

    def on(command, table, areas=""):
        Path("data.csv").write_text(table.replace(" / ", "\n"))
        Path("areas.csv").write_text(areas.replace(" / ", "\n"))
        arguments = [command, "data.csv", "-o", "out.csv"]
        if areas:
            arguments += ["--areas", "areas.csv"]
        failed = main(arguments)
        return capsys.readouterr().err if failed else pd.read_csv("out.csv")

    return on


def study_of(folder, table, settings):
    (folder / "data.csv").write_text(table.replace(" / ", "\n"))
    (folder / "s.yaml").write_text(
        f"title: t\ndata: {{files: data.csv}}\nmeasures: tfd\nnotebooks: 01_data\n{settings}"
    )
    return load_study(folder / "s.yaml")


def test_unknown_first_pass_stays_unknown_when_read_back(run):
    run("measures", EXPORT + "IA_ID,IA_LABEL,IA_FIRST_RUN_DWELL_TIME / p,1,1,a,200 / p,1,2,b,0")
    assert "gaze" not in run("measures", Path("out.csv").read_text())


def test_trial_variables_do_not_replace_data_viewers_columns(run):
    words = run("measures", FIXATIONS + "duration,word,position / p,1,2,200,5000,dog,7", AREAS)
    assert words[["position", "word", "tfd"]].fillna(0).to_numpy().tolist() == [
        [1, "The", 0],
        [2, "cat", 200],
    ]


@pytest.mark.parametrize(
    ("table", "areas", "message"),
    [
        (FIXATIONS + "text / p,1,1,200,B", AREAS, "disagree on text"),
        ("participant,trial,area,start,end / p,1,1,0.0,0.2", AREAS, "not seconds"),
        (FIXATIONS + "text / p,1,1,200,A", "", "Only the fixated words"),
    ],
)
def test_refusals(run, table, areas, message):
    assert message in run("normalize", table, areas)


@pytest.mark.parametrize(
    ("table", "skip_rates"),
    [
        (EXPORT + "IA_ID,IA_LABEL,IA_DWELL_TIME,IA_SKIP / p,1,4,cat,200,0 / q,1,4,cat,0,1", [0.5]),
        (
            "participant,text,position,word,tfd / p,1,1,a,200 / p,1,2,b,300 / q,1,1,a, / q,1,2,b,",
            [0, 0],
        ),
        ("participant,text,position,word,tfd,fixation_count / p,1,1,a,200,1 / p,1,2,b,0,.", [0, 1]),
        ("subject,item,position,word,gaze / p,1,4,bank,200 / p,2,4,bank,400", [0, 0]),
    ],
    ids=["a skipped target", "a lost trial", "an empty count", "two items with one word"],
)
def test_skipping(run, table, skip_rates):
    assert run("normalize", table)["skip_rate"].tolist() == skip_rates


def test_fillers_are_left_out_and_counted(tmp_path):
    table = (
        "participant,text,position,word,tfd,kind / "
        "p,1,1,a,200,hi / p,2,1,b,300,lo / p,3,1,c,99,filler / p,4,1,d,99,NA"
    )
    study = study_of(tmp_path, table, "factors: {kind: [hi, lo]}")
    experiment = Experiment(study)
    assert experiment.words["tfd"].tolist() == [200, 300]
    assert experiment.log.sentences[0] == (
        "2 of 4 trials and 2 of 4 readings were left out: Kind is NA or filler."
    )


def test_a_factor_of_words_leaves_the_text_in_order_and_each_target_has_a_spillover(tmp_path):
    rows = [f"p,1,{n},{'w' * n},200,{'target' if n in (2, 3, 6) else 'other'}" for n in range(1, 8)]
    settings = "factors: [role]\nregions: {after: {column: role, value: target, offset: 1}}"
    study = study_of(
        tmp_path, " / ".join(["participant,text,position,word,tfd,role", *rows]), settings
    )
    after = Experiment(study).regions()
    assert after[["position", "previous_length"]].to_numpy().tolist() == [[4, 3], [7, 6]]
