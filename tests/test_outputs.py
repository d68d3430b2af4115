"""No command or build destroys what is the user's."""

import io
import json
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from analysis import GazeError, Study
from analysis.cli import main
from analysis.report.building.manifest import new_manifest, write_manifest
from analysis.report.building.publishing import LOCK, folder_aside, publish

EXPORT = 'subject,trial,position,word,tfd\np,1,1,"a,",200\np,1,2,猫,0\n'
STUDY = Study(title="t", data={"corpus": "simulation"})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text(EXPORT, encoding="utf-8")


@pytest.mark.parametrize("command", ["measures", "normalize", "annotate"])
def test_a_command_replaces_its_own_table_and_no_other(command, capsys):
    line = [command, "data.csv", *(["--language", "en"] if command == "annotate" else [])]
    assert main([*line, "-o", "out.csv"]) == main([*line, "-o", "out.csv"]) == 0
    pd.read_csv("out.csv").assign(mine=1).to_csv("edited.csv", index=False)
    shutil.copy("data.csv", "raw.csv")
    Path("study.yaml").write_text("title: mine")
    for name in ["edited.csv", "raw.csv", "study.yaml"]:
        before = Path(name).read_bytes()
        assert main([*line, "-o", name]) == 2
        assert Path(name).read_bytes() == before
    assert f"does not look like what `{command}` writes" in capsys.readouterr().err


def test_a_column_added_by_hand_in_the_middle_is_not_lost(capsys):
    line = ["measures", "data.csv", "-o", "out.csv"]
    main(line)
    table = pd.read_csv("out.csv")
    table.insert(5, "notes", "mine")
    table.to_csv("out.csv", index=False)
    assert main(line) == 2
    assert "lacks: notes" in capsys.readouterr().err
    assert "notes" in pd.read_csv("out.csv")


def test_the_suffix_names_the_format(capsys):
    for name in ["out.tsv", "out.parquet"] * 2:
        assert main(["measures", "data.csv", "-o", name]) == 0
    assert pd.read_csv("out.tsv", sep="\t")["word"].tolist() == ["a,", "猫"]
    assert pd.read_parquet("out.parquet")["word"].tolist() == ["a,", "猫"]
    assert main(["measures", "data.csv", "-o", "out.xlsx"]) == 2
    assert ".csv, .tsv and .parquet" in capsys.readouterr().err


def test_a_chinese_path_can_be_named_on_a_latin_terminal(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    assert main(["measures", "data.csv", "-o", "数据.csv"]) == 0


def build_of(text, files=("index.html", "methods.txt", "tables/a.csv", "tables/b.csv")):
    with folder_aside(Path("reports/t")) as aside:
        (aside / "tables").mkdir()
        for file in files:
            (aside / file).write_text(text)
        write_manifest(aside, new_manifest(STUDY, Path("reports/t")), pages={})
        publish(aside, Path("reports/t"))


def contents():
    return {path: path.read_text() for path in Path("reports").rglob("*") if path.is_file()}


def test_a_file_that_cannot_be_replaced_leaves_the_old_report_whole(monkeypatch):
    build_of("old")
    Path("reports/t/methods.txt").write_text("edited")
    before = contents()
    replace = Path.replace
    for locked in ["b.csv", "c.csv", "manifest.json"]:

        def unless_locked(source, target, locked=locked):
            if target.name == locked:
                raise PermissionError(13, "Permission denied")
            return replace(source, target)

        monkeypatch.setattr(Path, "replace", unless_locked)
        with pytest.raises(GazeError, match=f"{locked} cannot be replaced"):
            build_of("new", ["index.html", "tables/b.csv", "tables/c.csv"])
        assert contents() == before


def test_edits_outlive_a_build_and_untouched_files_do_not():
    build_of("old")
    for edit in ["first", "second"]:
        Path("reports/t/methods.txt").write_text(edit)
        build_of("new")
    texts = {path.name: text for path, text in contents().items() if path.suffix == ".txt"}
    assert texts == {
        "methods.txt": "new",
        "methods.edited-1.txt": "first",
        "methods.edited-2.txt": "second",
    }
    assert len(contents()) == 7


def test_a_manifest_without_checksums_opens_and_its_text_is_kept():
    build_of("old")
    manifest = json.loads(Path("reports/t/manifest.json").read_bytes())
    del manifest["checksums"]
    Path("reports/t/manifest.json").write_text(json.dumps(manifest))
    build_of("new")
    assert Path("reports/t/methods.edited-1.txt").read_text() == "old"


def test_a_killed_builds_folder_is_cleared_and_a_living_ones_is_not():
    for name in [".t-killed", ".t-mine"]:
        Path("reports", name).mkdir(parents=True)
    Path("reports/.t-killed", LOCK).touch()
    with folder_aside(Path("reports/other")) as living:
        build_of("new")
        assert living.is_dir()
    assert sorted(path.name for path in Path("reports").iterdir()) == [".t-mine", "t"]
