"""Builds, run as a user runs them."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from analysis.cli import main

pytestmark = pytest.mark.xdist_group("build")

SMALL = {
    "measures": ["tfd"],
    "notebooks": ["01_data", "02_comparison", "04_ablation", "05_robustness", "06_unseen"],
    "covariates": ["pos", "length"],
    "prediction": {"regressors": ["lr", "gbdt"], "folds": 2},
    "power": {"readers": [5], "repeats": 10, "words": 10},
}


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture(scope="module")
def built(tmp_path_factory, write_study, command):
    """A small study and its reports, built beside a user's own analysis.py and kernel."""
    folder = tmp_path_factory.mktemp("built")
    (folder / "analysis.py").write_text("raise SystemExit('shadowed')")
    (folder / "kernels" / "python3").mkdir(parents=True)
    (folder / "kernels" / "python3" / "kernel.json").write_text(
        json.dumps({"argv": ["false"], "language": "python"})
    )
    write_study(folder / "small.yaml", **SMALL)
    result = command(
        "run", "small.yaml", cwd=folder, env=os.environ | {"JUPYTER_PATH": str(folder)}
    )
    assert result.returncode == 0, result.stderr
    assert "Warning" not in result.stderr
    return folder


@pytest.fixture
def copy(built, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(built, tmp_path / "copy"))
    return Path("reports")


def test_pages_work_in_a_browser(built, page_faults):
    assert page_faults(built / "reports") == []


def test_every_page_says_that_it_is_simulated_and_names_no_local_path(built):
    pages = [
        path.read_text(encoding="utf-8") for path in (built / "reports" / "small").glob("*.html")
    ]
    assert len(pages) > 5
    assert all("These data are simulated" in page and str(built) not in page for page in pages)


def test_verify_passes_on_a_cold_rebuild_and_finds_a_changed_value(
    write_study, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    write_study(Path("one.yaml"), **SMALL | {"notebooks": ["03_prediction"]})
    assert main(["verify", "one.yaml"]) == 2
    assert main(["run", "one.yaml"]) == 0
    table = Path("reports/one/tables/feature_sets.csv")
    table.write_text(table.read_text().replace("linguistic,", "other,", 1))
    assert main(["verify", "one.yaml", "--cold"]) == 1
    printed = capsys.readouterr().out
    assert "feature_sets.csv: 1 of" in printed
    assert "4 of 5 tables agree" in printed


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
    assert "was not written by a build" in capsys.readouterr().err
    assert (tmp_path / "example" / "index.html").read_text() == "mine"


def test_a_failing_cell_is_named_and_leaves_the_reports(copy, write_study, capsys):
    before = contents(copy)
    write_study(Path("small.yaml"), prediction={"folds": 50}, notebooks=["04_ablation"])
    assert main(["run", "small.yaml"]) == 2
    assert "04_ablation failed in the cell" in (error := capsys.readouterr().err)
    assert "…`, at `" in error
    assert "50 folds need as many sentences" in error
    assert contents(copy) == before


def test_ctrl_c_stops_the_kernel_and_leaves_the_reports(copy, write_study):
    before = contents(copy)
    write_study(Path("small.yaml"), **SMALL | {"notebooks": ["04_ablation"]})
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
