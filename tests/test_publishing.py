"""A report folder can be published as it is, and belongs to one study file."""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest

from analysis.cli import main
from analysis.report.refit import ROWS_FILE

PRIVATE = ["full_name", "email", "birth_date", "diagnosis", "task"]


def all_text(folder):
    parts = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    with ZipFile(folder / "results.docx") as word:
        parts += map(word.read, word.namelist())
    return b" ".join(parts).decode(errors="ignore")


def test_a_built_report_is_fit_to_publish(each_report, unpublishable):
    assert unpublishable(each_report) == []


@pytest.mark.xdist_group("small_report")
def test_the_participants_rows_lie_beside_the_report_and_would_be_noticed_in_it(
    small_report, unpublishable, tmp_path
):
    copy = shutil.copytree(small_report, tmp_path / "copy")
    shutil.copy(small_report.with_suffix(".private") / ROWS_FILE, copy)
    (copy / "methods.txt").write_text(f"The data is in {tmp_path / 'data.csv'}.")
    assert {path.name for path in unpublishable(copy)} == {ROWS_FILE, "methods.txt"}


def test_no_value_of_an_unused_column_is_published(cases, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = pd.read_csv(cases / "private_columns" / "data.csv")
    rows["diagnosis"] = "diagnosed as " + rows["diagnosis"]
    rows.to_csv("data.csv", index=False)
    assert main(["init", "data.csv", "-o", "study.yaml"]) == 0
    rows["task"] = "the task of " + rows["subject"]  # A name of ours, which suspect trials show.
    rows.loc[0, "gaze"] = 9000
    rows.to_csv("data.csv", index=False)
    secrets = set(rows[PRIVATE].to_numpy().ravel())
    draft = Path("study.yaml").read_text(encoding="utf-8")
    assert [secret for secret in secrets if secret in draft] == []

    # An earlier `init` wrote such comments, and so may a user.
    Path("study.yaml").write_text(f"{draft}# {secrets}\n", encoding="utf-8")
    assert main(["run", "study.yaml"]) == 0
    published = all_text(Path("reports/study"))
    assert "cond: [easy, hard]" in published
    assert [secret for secret in secrets if secret in published] == []

    tables = Path("reports/study").rglob("*.csv")
    assert max(len(pd.read_csv(table)) for table in tables) < len(rows) / 2
    beside = pd.read_csv("reports/study.private/refit_rows.csv")
    assert sorted(beside["gaze"]) == sorted(rows["gaze"])
    assert set(beside).isdisjoint(PRIVATE)


def test_a_study_does_not_replace_the_reports_of_its_namesake(cases, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(cases / "same_stem", tmp_path / "project"))
    for study in Path().glob("*/study.yaml"):
        study.write_text(study.read_text().replace("11_effects", "12_methods"))
    manifest = Path("reports/study/manifest.json")
    assert main(["run", "exp1/study.yaml"]) == 0
    first = manifest.read_text(encoding="utf-8")
    assert main(["run", "exp2/study.yaml"]) == 2
    assert "another study" in capsys.readouterr().err
    assert manifest.read_text(encoding="utf-8") == first

    # The project moves as a whole, and its study gets a new title.
    monkeypatch.chdir(shutil.copytree(".", tmp_path / "moved"))
    study = Path("exp1/study.yaml")
    study.write_text(study.read_text().replace("Experiment 1", "Study 1"))
    assert main(["run", str(study)]) == 0

    # An earlier release recorded no source, and kept the participants' rows in the folder.
    record = json.loads(manifest.read_text(encoding="utf-8"))
    del record["source"]
    record["files"].append("refit_rows.csv")
    manifest.write_text(json.dumps(record), encoding="utf-8")
    manifest.with_name("refit_rows.csv").write_text("participant,gaze")
    assert main(["run", "exp2/study.yaml"]) == 2
    assert main(["run", str(study)]) == 0
    assert not manifest.with_name("refit_rows.csv").exists()
