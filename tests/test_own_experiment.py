"""From a researcher's files to reports, by the commands alone."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analysis.cli import main
from analysis.core.errors import GazeError
from analysis.reading.exports import read_exports
from analysis.report.screens import excerpt_scanpath
from analysis.study.experiment import Experiment
from analysis.study.study_file import load_study
from benchmarks.designs import latin_square, simulate


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A 2 × 2 Latin square in two files. Only low-frequency targets in 粵語 take 50% longer."""
    monkeypatch.chdir(tmp_path)
    rows = simulate(latin_square, 0, readers=12, items=12, words=4)
    is_target, is_low = rows["position"] == 2, rows["a"] == "a2"
    time = (np.exp(rows["y"]) * (1 + 0.5 * (is_target & is_low & (rows["b"] == "b2")))).round() * (
        1 - rows["skipped"]
    )
    export = pd.DataFrame(
        {
            "RECORDING_SESSION_LABEL": "r" + rows["participant"].astype(str),
            "TRIAL_INDEX": (rows["item"] + rows["participant"]) % 12,
            "IA_ID": rows["position"],
            "IA_LABEL": np.where(is_target & is_low, "<b>", "w") + rows["token"].astype(str),
            "IA_FIRST_RUN_DWELL_TIME": time,
            "IA_SKIP": rows["skipped"],
            "item": rows["item"],
            "frequency": np.where(is_low, "low", "high"),
            "a b)": np.where(rows["b"] == "b2", "粵語", "普通话"),
            "target": 2,
        }
    )
    Path("data").mkdir()
    for name, half in export.groupby(rows["participant"] < 6):
        half.to_csv(f"data/{name}.xls", sep="\t", encoding="utf-16", index=False)
    return tmp_path


def start(*changes):
    assert (
        main(["init", "data", "--factor", "frequency", "--factor", "a b)", "-o", "study.yaml"]) == 0
    )
    text = Path("study.yaml").read_text(encoding="utf-8")
    for old, new in changes:
        text = text.replace(old, new)
    Path("study.yaml").write_text(text, encoding="utf-8")
    return load_study("study.yaml")


REGIONS = (
    "regions:",
    "regions:\n  target: {column: target}\n  spillover: {column: target, offset: 1}",
)


def test_a_latin_square_goes_from_init_to_reports(folder, page_faults):
    start(REGIONS, ("01_data, ", ""))
    assert main(["run", "study.yaml"]) == 0
    reports = folder / "reports" / "study"
    simple = pd.read_csv(reports / "tables" / "simple_effects.csv").query(
        "measure == 'gaze' and p < 0.005"
    )
    assert set(simple["region"]) == {"target"}
    assert simple.set_index("effect").loc[
        "Frequency: low − high, at a b) 粵語", "percent"
    ] == pytest.approx(50, abs=25)
    assert "trials from 12 readers" in (reports / "methods.txt").read_text(encoding="utf-8")
    pages = "".join(path.read_text(encoding="utf-8") for path in reports.glob("*.html"))
    assert not re.search("Mandarin|Cantonese|the paper|demonstration|<b>", pages)
    assert "Left out: this section needs fixations with x and y" in pages
    assert {"effects.pdf", "effects.png", "effects.tex"} <= {
        path.name for path in reports.rglob("*")
    }
    assert page_faults(reports.parent) == []
    (reports.with_suffix(".private") / "refit_rows.csv").unlink()  # As in a clone.
    assert main(["verify", "study.yaml"]) == 0


def test_only_rebuilds_what_is_stale_and_skipping_alone_builds(folder):
    start(("11_effects, 10_quality, 01_data", "10_quality, 01_data"), ('["gaze"]', "[skipped]"))
    assert main(["run", "study.yaml"]) == 0
    Path("data/False.xls").unlink()
    assert main(["run", "study.yaml", "--only", "methods"]) == 0
    assert len(pd.read_csv("reports/study/tables/readers.csv")) == 6
    assert "from 6 readers" in Path("reports/study/methods.txt").read_text(encoding="utf-8")
    assert not list(folder.rglob("*.edited*"))


def test_regions_and_items(folder):
    experiment = Experiment(start(REGIONS))
    regions = experiment.regions()
    assert regions.groupby("region")["position"].unique().to_dict() == {
        "target": [2],
        "spillover": [3],
    }
    assert (regions["item"].nunique(), regions["text"].nunique()) == (12, 24)
    assert experiment.words["sentence_id"].nunique() == 12  # Versions are held out together.


def test_cleaning_says_what_it_removed(folder):
    study = start(
        ("# readers: [NAME]", "readers: r3"), ("# limits: {ffd: [80, 800], ", "limits: {")
    )
    experiment = Experiment(study)
    left_out = experiment.log.left_out
    assert left_out[["unit", "count", "total"]].to_numpy().tolist()[:5] == [
        ["reader", 1, 12],
        ["trial", 12, 144],
        ["reading", 48, 576],
        ["trial", 2, 132],
        ["reading", 8, 528],
    ]
    *_, values = left_out.itertuples()
    assert values.reason == "gaze lay outside 80–1200 ms"
    assert experiment.readings["gaze"].count() == values.total - values.count
    assert experiment.readings["gaze"].min() >= 80


def test_normalize_gives_a_words_table_that_is_a_study_in_turn(folder):
    assert (
        main(["normalize", "data", "--factor", "a b)", "--unfixated", "zero", "-o", "w.csv"]) == 0
    )
    assert main(["init", "w.csv", "-o", "means/study.yaml"]) == 0
    words = Experiment("means/study.yaml").words
    assert (len(words), words["n_readers"].max()) == (12 * 4 * 4, 3)


@pytest.mark.parametrize("command", ["init", "measures", "normalize"])
def test_no_command_overwrites_an_input(folder, command):
    before = Path("data/True.xls").read_bytes()
    assert main([command, "data", "-o", "data/../data/True.xls"]) == 2
    assert Path("data/True.xls").read_bytes() == before


def test_a_misspelt_column_is_named(folder):
    with pytest.raises(GazeError, match="Did you mean 'target'"):
        Experiment(start(("covariates: []", "covariates: [targte]")))


def test_onestop_has_the_known_means_and_a_scanpath(public_file):
    as_exported = read_exports(public_file("onestop/ia.csv"))["ffd"]
    experiment = Experiment("onestop")
    means = [as_exported.fillna(0).mean(), as_exported.mean(), experiment.readings["ffd"].mean()]
    assert np.round(means).tolist() == [137, 196, 209]
    assert len(excerpt_scanpath(experiment).words) == 50
