"""Rules of the repository as a whole."""

import re
import subprocess
import sys
import zipfile

import jupytext
import pytest

from analysis.paths import bundled

SCRIPTS = sorted(bundled("notebooks").glob("*.py"))


def test_the_paper_notebook_needs_only_the_public_api():
    code = bundled("notebooks", "00_paper.py").read_text(encoding="utf-8")
    assert re.findall(r"(?m)^(?:import|from) (\S+)", code) == ["pandas", "seaborn", "analysis"]


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_each_notebook_pair_is_in_step_and_has_no_outputs(script):
    def content(notebook):
        return [(cell.cell_type, cell.source, cell.metadata.get("tags")) for cell in notebook.cells]

    notebook = jupytext.read(script.with_suffix(".ipynb"))
    assert content(jupytext.read(script)) == content(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells)


def test_the_committed_reports_are_fit_to_publish(unpublishable):
    """This guards the files in Git. Its twin in test_publishing.py guards the code."""
    folders = [manifest.parent for manifest in bundled("reports").glob("*/manifest.json")]
    assert folders
    assert [path for folder in folders for path in unpublishable(folder)] == []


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
