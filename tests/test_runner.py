"""Builds, run as a user runs them."""

import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import psutil
import pytest

import analysis
from analysis.cli import main
from analysis.report.building.pages import SIMULATED


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture
def copy(small_report, tmp_path, monkeypatch):
    """The reports in a copy of the small study's project, which becomes the working folder."""
    monkeypatch.chdir(shutil.copytree(small_report.parents[1], tmp_path / "copy"))
    return Path("reports")


@pytest.mark.xdist_group("small_report")
def test_every_page_says_that_it_is_simulated(small_report):
    pages = [path.read_text(encoding="utf-8") for path in small_report.glob("*.html")]
    assert len(pages) > 5
    assert all(SIMULATED in page for page in pages)


def test_a_build_works_outside_the_main_thread(tmp_path):
    rows = tmp_path / "data.csv"
    rows.write_text("subject,text,position,word,tfd\np,1,1,the,200\np,1,2,cat,300\n")
    study = analysis.Study(title="t", data={"files": rows}, measures="tfd", notebooks=["01_data"])
    with ThreadPoolExecutor(1) as thread:
        index = thread.submit(analysis.build, study, tmp_path / "reports").result()
    assert pd.read_csv(index.parent / "tables" / "descriptives.csv")["mean"].tolist() == [250]


def test_verify_passes_on_a_cold_rebuild_and_finds_a_changed_value(
    write_study, small_settings, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    write_study(Path("one.yaml"), **small_settings, notebooks=["03_prediction"])
    assert main(["verify", "one.yaml"]) == 2
    assert main(["run", "one.yaml"]) == 0
    table = Path("reports/one/tables/feature_sets.csv")
    table.write_text(table.read_text().replace("linguistic,", "other,", 1))
    assert main(["verify", "one.yaml", "--cold"]) == 1
    printed = capsys.readouterr().out
    assert "feature_sets.csv: 1 of" in printed
    assert "4 of 5 tables" in printed


@pytest.mark.xdist_group("small_report")
def test_rebuilding_one_page_changes_nothing_and_spares_the_users_files(copy):
    (copy / "small" / "notes.txt").write_text("mine")
    before = contents(copy)
    assert main(["run", "small.yaml", "--only", "comparison"]) == 0
    after = contents(copy)
    assert [
        name for name in before if name.name != "manifest.json" and before[name] != after[name]
    ] == []


def test_a_file_that_no_build_wrote_is_not_replaced(tmp_path, capsys):
    (tmp_path / "example").mkdir()
    (tmp_path / "example" / "index.html").write_text("mine")
    assert main(["run", "example", "--out", str(tmp_path)]) == 2
    assert "index.html" in capsys.readouterr().err
    assert (tmp_path / "example" / "index.html").read_text() == "mine"


@pytest.mark.xdist_group("small_report")
def test_a_failing_cell_is_named_and_leaves_the_reports(copy, write_study, capsys):
    before = contents(copy)
    write_study(Path("small.yaml"), prediction={"folds": 50}, notebooks=["04_ablation"])
    assert main(["run", "small.yaml"]) == 2
    assert "04_ablation failed in the cell" in (error := capsys.readouterr().err)
    assert "…`, at `" in error
    assert "50 folds" in error
    assert contents(copy) == before


@pytest.mark.xdist_group("small_report")
def test_ctrl_c_stops_the_kernel_and_leaves_the_reports(copy, write_study, small_settings):
    before = contents(copy)
    write_study(Path("small.yaml"), **small_settings, notebooks=["04_ablation"])
    process = subprocess.Popen(
        [
            Path(sys.executable).with_name("gaze-analysis"),
            "run",
            "small.yaml",
            "--exact",
            "--jobs",
            "2",
        ],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while (
        len(children := psutil.Process(process.pid).children(recursive=True)) < 4
    ):  # A kernel and its workers.
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.2)
    process.send_signal(signal.SIGINT)
    assert "Interrupted" in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    _, alive = psutil.wait_procs(children, timeout=5)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    assert contents(copy) == before


@pytest.fixture
def offline(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("pooch.retrieve", refuse)
    monkeypatch.setenv("GAZE_ANALYSIS_DATA", str(tmp_path / "downloads"))
    return ["--mirror", str(tmp_path), "--out", str(tmp_path / "reports")]


def test_missing_data_is_an_error_by_name_and_otherwise_a_skip(offline, monkeypatch, capsys):
    assert main(["run", "mcfix", *offline]) == 2
    assert "--mirror" in capsys.readouterr().err
    monkeypatch.setattr("analysis.cli.studies.DEFAULT_STUDIES", ["mcfix"])
    assert main(["run", *offline]) == 0
    assert capsys.readouterr().out.splitlines()[-1].startswith("Skipped mcfix")


def test_a_damaged_file_is_always_an_error(offline, tmp_path, monkeypatch, capsys):
    (tmp_path / "mcfix" / "release").mkdir(parents=True)
    (tmp_path / "mcfix" / "release" / "simp_NR_first.csv").write_text("cut short")
    monkeypatch.setattr("analysis.cli.studies.DEFAULT_STUDIES", ["mcfix"])
    assert main(["run", *offline]) == 2
    assert "simp_NR_first.csv is damaged" in capsys.readouterr().err
