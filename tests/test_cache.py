import functools
import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import numpy as np
import pytest

from analysis import cache
from analysis.core.errors import GazeError
from analysis.paths import PACKAGE


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GAZE_ANALYSIS_CACHE", str(tmp_path / "cache"))


def square(x, log):
    with log.open("a") as file:
        file.write(f"{x} ")
    if x == "fails":
        raise ValueError(x)
    return np.full(100, x * x)


def test_an_interrupted_grid_resumes_from_its_finished_fits(tmp_path):
    def squares(*values):
        return cache.map_cached(square, [{"x": x, "log": tmp_path / "log"} for x in values], "test")

    with pytest.raises(ValueError, match="fails"):
        squares(2, 3, "fails")
    assert [result[0] for result in squares(4, 3, 2)] == [16, 9, 4]
    assert (tmp_path / "log").read_text() == "2 3 fails 4 "


@pytest.mark.parametrize(
    "damage", [lambda old: b"", lambda old: old[:200], lambda old: old.replace(b"\x09", b"\x08")]
)
def test_a_damaged_entry_is_recomputed(tmp_path, damage):
    cache.cached(square, x=3, log=tmp_path / "log")
    (entry,) = (tmp_path / "cache" / "square").glob("*.pickle")
    entry.write_bytes(damage(entry.read_bytes()))
    for _ in range(2):
        assert set(cache.cached(square, x=3, log=tmp_path / "log")) == {9}
    assert (tmp_path / "log").read_text() == "3 3 "


KEYS = """
from analysis import cache
from analysis.effects.model import model_effects
from analysis.study.predictor import _train
from mine.outer import result
print(*map(cache.code_key, [model_effects, _train, result]))
"""


@pytest.fixture(scope="module")
def keys_after(tmp_path_factory):
    """The keys of three functions, in a copy of the code on PYTHONPATH with one file edited."""

    @functools.cache
    def keys(edited):
        folder = tmp_path_factory.mktemp("code")
        shutil.copytree(PACKAGE, folder / "analysis")
        (folder / "mine").mkdir()
        for name, code in {"__init__": "", "inner": "", "outer": "def result(): pass"}.items():
            (folder / "mine" / f"{name}.py").write_text(code)
        if edited:
            with (folder / edited).open("a") as file:
                file.write("\nCHANGED = True\n")
        printed = subprocess.check_output([sys.executable, "-c", KEYS], cwd=folder, text=True)
        return dict(zip(["effects", "predictor", "mine"], printed.split(), strict=True))

    return keys


@pytest.mark.xdist_group("keys")
@pytest.mark.parametrize(
    ("edited", "changed"),
    [
        ("analysis/core/matrix.py", ["effects", "predictor", "mine"]),
        ("analysis/text/tagging.py", ["predictor", "mine"]),
        ("mine/inner.py", ["mine"]),
    ],
)
def test_a_key_changes_with_the_files_that_the_function_can_use(keys_after, edited, changed):
    before, after = keys_after(""), keys_after(edited)
    assert [name for name in before if before[name] != after[name]] == changed


def names_in(table):
    return list(table)


def test_the_order_of_a_dict_is_part_of_the_key():
    tables = [{"a": 1, "b": 2}, {"b": 2, "a": 1}]
    assert [cache.cached(names_in, table=table) for table in tables] == [["a", "b"], ["b", "a"]]


def test_a_function_without_a_source_file_of_its_own_is_refused():
    with pytest.raises(GazeError, match="top level of a module"):
        cache.cached(lambda: 1)


def test_a_fit_works_with_the_libraries_on_pythonpath(tmp_path):
    """A cluster often provides them so, as does `pip install --user`."""
    venv.create(tmp_path / "bare", symlinks=True)
    folders = [str(PACKAGE.parent), sysconfig.get_path("purelib")]
    program = (
        "import analysis, pandas as pd\n"
        "rows = pd.DataFrame({'participant': [1, 2, 3] * 8, 'a': [0, 1] * 12})\n"
        "rows['gaze'] = 200 + 100 * rows['a'] + rows.index\n"
        "print(analysis.reader_effects(rows, 'gaze', 'a').effects['ms'].item())"
    )
    printed = subprocess.check_output(
        [tmp_path / "bare" / "bin" / "python", "-c", program],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(folders)},
    )
    assert float(printed) == pytest.approx(101, abs=1)
