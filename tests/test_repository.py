"""Rules of the repository as a whole."""

import re
import subprocess
import sys
import zipfile

import jupytext
import pandas as pd
import pytest

from analysis.paths import bundled

STAGES = {"corpus": 0, "features": 1, "stats": 2, "prediction": 2, "report": 3}


@pytest.mark.parametrize(
    "script", sorted(bundled("notebooks").glob("*.py")), ids=lambda path: path.stem
)
def test_each_notebook_pair_is_in_step_and_has_no_outputs(script):
    pair = [jupytext.read(path) for path in (script, script.with_suffix(".ipynb"))]
    first, second = (
        [(c.cell_type, c.source, c.metadata.get("tags")) for c in half.cells] for half in pair
    )
    assert first == second
    assert not any(cell.get("outputs") for cell in pair[1].cells)
    assert not re.search(r"^\s*(def|class) ", script.read_text(encoding="utf-8"), re.MULTILINE)


@pytest.mark.parametrize("stage", STAGES)
def test_no_stage_imports_a_later_one(stage):
    code = "".join(
        path.read_text(encoding="utf-8") for path in bundled("analysis", stage).rglob("*.py")
    )
    assert all(
        STAGES.get(name, 0) <= STAGES[stage] for name in re.findall(r"from analysis\.(\w+)", code)
    )
    if STAGES[stage] == 2:
        assert not re.search("Mandarin|Cantonese|matplotlib|read_csv", code)


def test_committed_reports_work_in_a_browser(page_faults):
    assert page_faults(bundled("reports")) == []


def test_committed_tables_of_the_paper_meet_the_published_values():
    ledger = pd.read_csv(bundled("reports", "mcfix", "tables", "ledger.csv"))
    assert ledger.query("item == 'Table 2'")["verdict"].tolist() == ["exact"] * 28
    assert ledger.query("item == 'Table 6'")["verdict"].isin(["exact", "close"]).sum() >= 48
    assert ledger.query("verdict in ['differs', 'not run']")["note"].notna().all()


def test_the_papers_index_opens_with_one_figure_and_150_words():
    page = bundled("reports", "mcfix", "index.html").read_text(encoding="utf-8")
    opening = page[page.index("<h1>") : page.index("<h2>")]
    assert opening.count("<img") == 1
    assert len(re.sub("<[^>]+>", " ", opening).split()) <= 150


def test_the_wheel_builds_reports_outside_the_checkout(tmp_path, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=bundled(), check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    program = (
        "from analysis import cli, paths; assert not paths.IN_CHECKOUT;"
        "raise SystemExit(cli.main(['run', 'example', '--only', 'data']))"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "reports" / "example" / "tables" / "descriptives.csv").is_file()
