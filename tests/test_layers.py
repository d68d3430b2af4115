"""What each part of the package may import. docs/developing.md explains the layout."""

import ast
import os
import re
import subprocess
import sys
from collections import Counter

import pytest

from analysis.paths import PACKAGE

STAGES = ["reading", "text", "effects", "robustness", "prediction"]
SHARED = {"core", "cache", "paths", "sources"}
MAY_IMPORT = {
    "core": set(),
    "paths": set(),
    "cache": {"core", "paths"},
    "sources": {"core", "paths"},
    **{stage: {"core", "cache"} for stage in STAGES},
    "study": {*SHARED, *STAGES},
    "report": {*SHARED, *STAGES, "study"},
    "cli": {*SHARED, *STAGES, "study", "report", "replications"},
}
# threadpoolctl comes with pingouin, through scikit-learn.
LIBRARIES_OF_CORE = {"numpy", "scipy", "pandas", "statsmodels", "pingouin", "threadpoolctl"}
MODULES = [path for path in sorted(PACKAGE.rglob("*.py")) if path != PACKAGE / "__init__.py"]

USE_THE_CORE = """
import sys
sys.modules.update(dict.fromkeys(["catboost", "lightgbm", "pydantic", "regex"]))
import numpy as np, pandas as pd, analysis

rows = pd.DataFrame({"participant": np.repeat(range(6), 24), "position": np.tile(range(24), 6)})
rows = rows.assign(text=1, group=rows["participant"] % 2, pos=rows["position"] % 2)
rows["tfd"] = np.random.default_rng(0).lognormal(5.5, 0.2, len(rows))
words = analysis.normalize(rows, "group").assign(relative_position=lambda w: w["position"] / 24)
for function in ("describe", "group_effect", "tukey_within", "cubic_fits"):
    assert len(getattr(analysis, function)(words, "tfd"))
analysis.fit_mixed(rows, "tfd ~ pos + (1 | participant)")
print(*{name.split(".")[1] for name in sys.modules if name.startswith("analysis.")})
"""


def nodes_of(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imports_of(path):
    """Each library that the module imports, and each part of our package."""
    names = []
    for node in nodes_of(path):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import."
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    parts = [name.split(".") for name in names]
    ours = {part[1] if len(part) > 1 else "analysis" for part in parts if part[0] == "analysis"}
    libraries = {part[0] for part in parts} - {"analysis", *sys.stdlib_module_names}
    return ours | (libraries & {"replications"}), libraries


def part_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def modules_of(*parts):
    return [path for path in MODULES if part_of(path) in parts]


@pytest.mark.parametrize("part", sorted(set(map(part_of, MODULES))))
def test_each_part_imports_only_what_it_may(part):
    for path in modules_of(part):
        ours, _ = imports_of(path)
        assert ours <= {part, *MAY_IMPORT[part]}, path


def test_the_core_imports_only_the_scientific_libraries():
    for path in modules_of("core"):
        _, libraries = imports_of(path)
        assert libraries <= LIBRARIES_OF_CORE, path


def test_the_core_runs_without_the_rest_and_writes_no_file(tmp_path):
    variables = os.environ | {"GAZE_ANALYSIS_CACHE": str(tmp_path / "cache")}
    program = [sys.executable, "-c", USE_THE_CORE]
    imported = subprocess.check_output(program, cwd=tmp_path, env=variables, text=True)
    assert imported.split() == ["core"]
    assert list(tmp_path.iterdir()) == []


def test_the_analyses_read_no_table_and_draw_nothing():
    for path in modules_of("core", "effects", "robustness", "prediction"):
        code = path.read_text(encoding="utf-8")
        assert not re.search(r"matplotlib|seaborn|pd\.read_|\.to_csv|\bopen\(", code), path


def test_no_code_of_the_package_names_a_corpus_a_paper_or_a_ledger():
    """Docstrings may, in their examples. The commands may too, for their defaults."""
    for path in set(MODULES) - set(modules_of("cli")):
        nodes = list(nodes_of(path))
        docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
        texts = [n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
        names = [node.id for node in nodes if isinstance(node, ast.Name)]
        found = re.findall(r"(?i)mcfix|\bmeco\b|\bucl\b|sbsat|li2023|ledger", str(texts + names))
        assert found == [], path


def test_no_two_classes_have_one_name():
    classes = [node for path in MODULES for node in nodes_of(path) if type(node) is ast.ClassDef]
    counts = Counter(node.name.lstrip("_") for node in classes)
    assert [name for name, count in counts.items() if count > 1] == []
