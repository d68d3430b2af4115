"""Slow calls, run in parallel and stored under a hash of their arguments, code and library versions."""

import ast
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import joblib
from threadpoolctl import threadpool_limits

from analysis.errors import GazeError
from analysis.paths import PACKAGE, cache_folder

T = TypeVar("T")

LIBRARIES = ["numpy", "pandas", "scipy", "statsmodels", "mixedlm", "scikit-learn", "catboost", "lightgbm"]
LIBRARIES += ["rjieba", "pycantonese", "textblob", "wordfreq"]
SECONDS_BETWEEN_PROGRESS_LINES = 15
SECONDS_TO_CONNECT = 10


def cached(function: Callable[..., T], **arguments: Any) -> T:
    """`function(**arguments)`, computed once."""
    path = _path_of(function, arguments)
    if not path.exists():
        _store(path, function(**arguments))
    return joblib.load(path)


def map_cached(function: Callable[..., T], calls: Sequence[Mapping[str, Any]], label: str) -> list[T]:
    """The results of many calls, in order. Each is stored as it finishes, so an interrupted run resumes."""
    paths = [_path_of(function, call) for call in calls]
    missing = {path: call for path, call in zip(paths, calls, strict=True) if not path.exists()}
    if missing:
        tasks = (joblib.delayed(_on_one_thread)(path, function, call) for path, call in missing.items())
        last_line = time.monotonic()
        with workers():
            for done, (path, result) in enumerate(joblib.Parallel(return_as="generator_unordered")(tasks), start=1):
                _store(path, result)
                if time.monotonic() - last_line > SECONDS_BETWEEN_PROGRESS_LINES:
                    print(f"    {label}: {done} of {len(missing)}", file=sys.stderr, flush=True)
                    last_line = time.monotonic()
    return [joblib.load(path) for path in paths]


@contextmanager
def workers() -> Iterator[None]:
    """Within this, joblib uses the Dask cluster if one is named, and else this machine's cores."""
    if not (address := os.environ.get("GAZE_ANALYSIS_SCHEDULER")):
        with joblib.parallel_config(n_jobs=int(os.environ.get("GAZE_ANALYSIS_JOBS") or -1), max_nbytes=None):
            yield
        return
    if not find_spec("distributed"):
        raise GazeError("--scheduler needs the extra `dask`. In the project's folder: pip install '.[dask]'")
    from distributed import Client

    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise GazeError(f"No Dask scheduler answers at {address}.") from error
    with client, joblib.parallel_config(backend="dask", n_jobs=-1):
        yield


def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def _on_one_thread(path: Path, function: Callable[..., T], call: Mapping[str, Any]) -> tuple[Path, T]:
    # Sums over several threads round differently, which would make results depend on --jobs.
    with threadpool_limits(1), joblib.parallel_config(backend="sequential", n_jobs=1):
        return path, function(**call)


def _path_of(function: Callable[..., Any], arguments: Mapping[str, Any]) -> Path:
    key = joblib.hash((fingerprint(function.__module__), dict(arguments)))
    return cache_folder() / function.__name__.strip("_") / f"{key}.joblib"


@cache
def fingerprint(module: str) -> str:
    """A hash of the libraries, the module's code, and every module of ours that it imports in turn."""
    sources: dict[str, str] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        file = PACKAGE.parent.joinpath(*name.split(".")).with_suffix(".py")
        if name not in sources and file.is_file():
            tree = ast.parse(file.read_text(encoding="utf-8"))
            sources[name] = ast.dump(tree)
            pending += [node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    return joblib.hash((sources, library_versions()))


def _store(path: Path, result: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{uuid4().hex}")
    joblib.dump(result, unfinished)
    unfinished.replace(path)
