"""Rules of the repository as a whole."""

import ast
import re
import subprocess
import sys
import zipfile

import jupytext
import pytest

from analysis.paths import PACKAGE, bundled
from analysis.report.refit import ROWS_FILE

# Each module or package may import itself and those on earlier lines.
LAYERS = [
    "errors paths progress spelling schema recordings",
    "checks formula labels fingerprint sources",
    "log",
    "cache datasets",
    "settings io",
    "study reading",
    "text sample",
    "experiment inputs",
    "stats",
    "prediction replication",
    "report",
    "building",
    "cli",
]
LAYER_OF = {name: number for number, names in enumerate(LAYERS) for name in names.split()}
MODULES = [path for path in sorted(PACKAGE.rglob("*.py")) if path != PACKAGE / "__init__.py"]
SCRIPTS = sorted(bundled("notebooks").glob("*.py"))


def stages_imported_by(path):
    names = []
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        if isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return {name.split(".")[1] for name in names if name.startswith("analysis.")}


def test_no_module_imports_from_a_later_layer():
    for path in MODULES:
        stage = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for imported in stages_imported_by(path) - {stage}:
            assert LAYER_OF[imported] < LAYER_OF[stage], f"{path.name} imports {imported}"


@pytest.mark.parametrize("stage", ["stats", "prediction"])
def test_the_analyses_know_no_corpus_file_or_plot(stage):
    for path in (PACKAGE / stage).rglob("*.py"):
        assert stages_imported_by(path).isdisjoint({"io", "datasets", "sources"})
        code = path.read_text(encoding="utf-8")
        assert not re.search("Mandarin|Cantonese|matplotlib|read_csv", code)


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


def test_the_committed_reports_are_fit_to_publish():
    for path in bundled("reports").glob("*/notebooks/*.ipynb"):
        assert not re.search(r'[" ]/(home|root|tmp|work|Users)/', path.read_text(encoding="utf-8"))

    for manifest in bundled("reports").glob("*/manifest.json"):
        assert not manifest.with_name(ROWS_FILE).exists()

    index = bundled("reports", "mcfix", "index.html").read_text(encoding="utf-8")
    opening = index[index.index("<h1>") : index.index("<h2")]
    assert opening.count("<img") == 1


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
