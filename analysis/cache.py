"""Slow calls, run in parallel and stored under a hash of their arguments, code and libraries."""

import os
import pickle
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, wraps
from hashlib import sha256
from importlib.metadata import version
from importlib.util import find_spec
from inspect import signature
from pathlib import Path
from typing import Any, ParamSpec, TypeVar
from uuid import uuid4

import joblib
from filelock import FileLock
from threadpoolctl import threadpool_limits

from analysis.errors import GazeError
from analysis.fingerprint import fingerprint
from analysis.paths import cache_folder
from analysis.progress import Progress

P = ParamSpec("P")
T = TypeVar("T")

LIBRARIES = [
    "numpy",
    "pandas",
    "scipy",
    "statsmodels",
    "scikit-learn",
    "catboost",
    "lightgbm",
    "rjieba",
    "pycantonese",
    "textblob",
    "wordfreq",
]
SECONDS_TO_CONNECT = 10
CHECKSUM_BYTES = 32


def cached(function: Callable[..., T], /, **arguments: Any) -> T:
    """`function(**arguments)`, computed once."""
    (path,) = _paths_of(function, [arguments])
    results = _load([path])
    if not results:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Two pages may need the same language model at once. The second waits for the first.
        with FileLock(path.with_suffix(".lock")):
            results = _load([path]) or {path: _store(path, function(**arguments))}
    return results[path]


def stored(function: Callable[P, T]) -> Callable[P, T]:
    """Make every call of the function `cached`. It suits a table that sums up many cached fits."""

    @wraps(function)
    def call(*arguments: P.args, **named: P.kwargs) -> T:
        return cached(function, **signature(function).bind(*arguments, **named).arguments)

    return call


def map_cached(
    function: Callable[..., T], calls: Sequence[Mapping[str, Any]], label: str
) -> list[T]:
    """The results of many calls, in order. Each is stored as it ends, so a stopped run resumes."""
    paths = _paths_of(function, calls)
    results = _load(paths)
    missing = {path: call for path, call in zip(paths, calls, strict=True) if path not in results}
    if missing:
        progress = Progress(label, len(missing))
        tasks = (
            joblib.delayed(_on_one_thread)(path, function, call) for path, call in missing.items()
        )
        with workers():
            for path, result in joblib.Parallel(return_as="generator_unordered")(tasks):
                results[path] = _store(path, result)
                progress.advance()
    return [results[path] for path in paths]


def code_key(function: Callable[..., Any]) -> str:
    """A hash of the function, all that it needs, and the versions of Python and the libraries."""
    return joblib.hash((fingerprint(function), sys.version_info[:2], library_versions()))


@contextmanager
def workers() -> Iterator[None]:
    """Within this, joblib uses the Dask cluster if one is named, and else this machine's cores."""
    address = os.environ.get("GAZE_ANALYSIS_SCHEDULER")
    if not address:
        with joblib.parallel_config(n_jobs=local_jobs(), max_nbytes=None):
            yield
        return
    if not find_spec("distributed"):
        raise GazeError(
            "--scheduler needs the extra `dask`. In the project's folder: pip install '.[dask]'"
        )
    from distributed import Client

    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise GazeError(f"No Dask scheduler answers at {address}.") from error
    with client, joblib.parallel_config(backend="dask", n_jobs=-1):
        yield


def local_jobs() -> int:
    """How many of this machine's cores to use."""
    return int(os.environ.get("GAZE_ANALYSIS_JOBS") or joblib.cpu_count())


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def _on_one_thread(
    path: Path, function: Callable[..., T], call: Mapping[str, Any]
) -> tuple[Path, T]:
    # Sums over several threads round differently, which would make results depend on --jobs.
    with threadpool_limits(1), joblib.parallel_config(backend="sequential", n_jobs=1):
        return path, function(**call)


def _paths_of(function: Callable[..., Any], calls: Sequence[Mapping[str, Any]]) -> list[Path]:
    folder = cache_folder() / getattr(function, "__name__", "function").strip("_<>")
    code = code_key(function)
    return [folder / f"{fingerprint([code, sorted(call.items())])}.pickle" for call in calls]


def _load(paths: Sequence[Path]) -> dict[Path, Any]:
    """The results that are stored whole, and whose classes still exist."""
    results = {}
    for path in filter(Path.is_file, paths):
        content = path.read_bytes()
        checksum = content[:CHECKSUM_BYTES]
        pickled = content[CHECKSUM_BYTES:]
        if sha256(pickled).digest() == checksum:
            with suppress(ImportError, AttributeError):
                results[path] = pickle.loads(pickled)
    return results


def _store(path: Path, result: T) -> T:
    """The result comes back as a later run will load it, so that the two cannot differ."""
    pickled = pickle.dumps(result)
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{uuid4().hex}")
    unfinished.write_bytes(sha256(pickled).digest() + pickled)
    unfinished.replace(path)
    return pickle.loads(pickled)
