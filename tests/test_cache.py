import importlib
import subprocess
import sys
from functools import cached_property

import numpy as np
import pytest

from analysis import cache
from analysis.prediction.predictor import _train
from analysis.stats.effects.single import model_effects
from analysis.text import tagging

SOURCES = {
    "__init__": "",
    "outer": """
from mine import inner
from mine.inner import Scale

def result(x):
    from mine import late
    return Scale().of(inner.double(x)) + late.OFFSET

def caption():
    return "A caption"
""",
    "inner": """
FACTORS = {"double": 2}

def double(x, power=1):
    "A docstring."
    return FACTORS["double"] * x**power  # A comment.

def unused():
    return 7

class Scale:
    size = 10

    def of(self, x):
        return x * self.size
""",
    "late": "OFFSET = 100",
}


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


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ('"double": 2', '"double": 3', True),
        ("x**power", "x**power + 1", True),
        ("power=1", "power=2", True),
        ("size = 10", "size = 20", True),
        ("x * self.size", "x / self.size", True),
        ("OFFSET = 100", "OFFSET = 101", True),
        ("A caption", "Another caption", False),
        ("A docstring", "Another docstring", False),
        ("  # A comment.", "\n\n", False),
        ("return 7", "return 8", False),
    ],
)
def test_the_key_follows_what_the_function_needs_and_nothing_else(
    tmp_path, monkeypatch, old, new, changes
):
    keys = []
    for version, edit in {"before": (old, old), "after": (old, new)}.items():
        (tmp_path / version / "mine").mkdir(parents=True)
        for name, source in SOURCES.items():
            (tmp_path / version / "mine" / f"{name}.py").write_text(source.replace(*edit))
        monkeypatch.syspath_prepend(tmp_path / version)
        keys.append(cache.code_key(importlib.import_module("mine.outer").result))
        for name in [name for name in sys.modules if name.partition(".")[0] == "mine"]:
            del sys.modules[name]
    assert (keys[0] != keys[1]) == changes


def test_a_notebooks_function_is_recomputed_after_an_edit_to_it_or_to_what_it_uses():
    cells = {"__name__": "__main__"}
    results = []
    for cell in [
        "k = 1\ndef g(x): return x + k\ndef f(x): return g(x)",
        "def f(x): return -g(x)",
        "k = 5",
        "g = abs",
    ]:
        exec(cell, cells)
        results.append(cache.cached(cells["f"], x=1))
    assert results == [2, -2, -6, -1]


def test_a_function_given_as_an_argument_counts_by_its_code():
    def apply(function):
        return function()

    assert [cache.cached(apply, function=function) for function in (lambda: 1, lambda: 2)] == [1, 2]


@pytest.mark.parametrize("function", [_train, model_effects])
def test_a_key_is_the_same_in_another_process(function):
    program = (
        "from analysis import cache\n"
        f"from {function.__module__} import {function.__name__} as function\n"
        "print(cache.code_key(function))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.strip() == cache.code_key(function)


def test_the_predictors_key_has_the_tagger(monkeypatch):
    key = cache.code_key(_train)
    monkeypatch.setitem(tagging.JIEBA, "q", "DET")
    assert cache.code_key(_train) != key


def test_a_key_has_a_cached_property():
    class Small:
        size = cached_property(lambda _: 1)

    key = cache.code_key(Small)
    Small.size = cached_property(lambda _: 2)
    assert cache.code_key(Small) != key
