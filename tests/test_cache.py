import pytest

from analysis import cache

calls = []


def square(x):
    calls.append(x)
    if x == "fails":
        raise ValueError(x)
    return x * x


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GAZE_ANALYSIS_CACHE", str(tmp_path))
    calls.clear()


def test_an_interrupted_grid_resumes_from_its_finished_fits():
    with pytest.raises(ValueError, match="fails"):
        cache.map_cached(square, [{"x": 2}, {"x": 3}, {"x": "fails"}], "test")
    assert cache.map_cached(square, [{"x": 4}, {"x": 3}, {"x": 2}], "test") == [16, 9, 4]
    assert calls == [2, 3, "fails", 4]


def test_a_change_in_an_imported_module_changes_the_key(tmp_path, monkeypatch):
    package = tmp_path / "analysis"
    package.mkdir()
    (package / "outer.py").write_text("from analysis.inner import f")
    monkeypatch.setattr(cache, "PACKAGE", package)
    keys = set()
    for source in ("f = 1", "f = 2"):
        (package / "inner.py").write_text(source)
        keys.add(cache.fingerprint.__wrapped__("analysis.outer"))
    assert len(keys) == 2
