"""Slow calls, run in parallel and stored on disk.

A result is stored under a hash of the call's arguments, the source files that the function can
use, and the versions of the libraries. Files that the function opens are not part of that hash, so
pass their content as an argument.
"""

import os
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, wraps
from hashlib import sha256
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from inspect import signature
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar
from uuid import uuid4

import joblib
from filelock import FileLock
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from analysis.core.errors import GazeError
from analysis.core.log import Progress
from analysis.paths import PACKAGE, cache_folder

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
# Each of these imports only `core` and this module, so a change elsewhere leaves its results valid.
STAGES = ["effects", "prediction", "robustness", "text"]
SECONDS_TO_CONNECT = 10
CHECKSUM_BYTES = 32


def cached(function: Callable[..., T], /, **arguments: Any) -> T:
    """Return `function(**arguments)`. Only the first such call is computed."""
    (path,) = _paths_of(function, [arguments])
    results = _load([path])
    if not results:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Two pages may need the same language model at once. The second waits for the first.
        with FileLock(path.with_suffix(".lock")):
            results = _load([path]) or {path: _store(path, function(**arguments))}
    return results[path]


def stored(function: Callable[P, T]) -> Callable[P, T]:
    """Make every call of the function `cached`. Use it for a table that sums up many fits."""

    @wraps(function)
    def call(*arguments: P.args, **named: P.kwargs) -> T:
        return cached(function, **signature(function).bind(*arguments, **named).arguments)

    return call


def map_cached(
    function: Callable[..., T], calls: Sequence[Mapping[str, Any]], label: str, bar: bool = False
) -> list[T]:
    """Run many calls in parallel. Each result is stored at once, so a stopped run can resume.

    A long run prints its progress now and then, or draws a progress `bar`.
    """
    paths = _paths_of(function, calls)
    results = _load(paths)
    missing = {path: call for path, call in zip(paths, calls, strict=True) if path not in results}
    if missing:
        tasks = (
            joblib.delayed(_on_one_thread)(path, function, call) for path, call in missing.items()
        )
        with workers():
            finished = joblib.Parallel(return_as="generator_unordered")(tasks)
            for path, result in (_with_bar if bar else _with_lines)(finished, label, len(missing)):
                results[path] = _store(path, result)
    return [results[path] for path in paths]


def code_key(function: Callable[..., Any]) -> str:
    """A hash of the function's name, the source files that it can use, and library versions."""
    package, stage, *_ = [*function.__module__.split("."), ""]
    if "<" in function.__qualname__ or package == "__main__":
        raise GazeError(f"To cache {function.__name__}, define it at the top level of a module.")
    if package == "analysis" and stage in STAGES:
        sources = [_OWN_SOURCES["core"], _OWN_SOURCES[stage]]
    else:
        sources = [_OWN_SOURCES["."], package_hash(package)]
    name = f"{function.__module__}.{function.__qualname__}"
    return _hash([name, sources, sys.version_info[:2], library_versions()])


@cache
def package_hash(name: str) -> str:
    """A hash of the source files of a package, or of a module that is in no package."""
    module = import_module(name)
    places = getattr(module, "__path__", None) or [str(module.__file__)]
    return _hash([_source_hash(Path(place)) for place in places])


@contextmanager
def workers() -> Iterator[None]:
    """Make joblib use the Dask cluster if one is named, or else this machine's cores."""
    address = os.environ.get("GAZE_ANALYSIS_SCHEDULER")
    if not address:
        with joblib.parallel_config(n_jobs=local_jobs(), max_nbytes=None):
            yield
        return
    if not find_spec("distributed"):
        raise GazeError(
            "--scheduler needs the extra `dask`. In the project's folder: pip install -e '.[dask]'"
        )
    from distributed import Client

    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise GazeError(
            f"No Dask scheduler answers at {address}. Start one, or check the address."
        ) from error
    with client, joblib.parallel_config(backend="dask", n_jobs=-1):
        yield


def local_jobs() -> int:
    """How many of this machine's cores to use."""
    return int(os.environ.get("GAZE_ANALYSIS_JOBS") or joblib.cpu_count())


@cache
def library_versions() -> dict[str, str]:
    """The version of each of the LIBRARIES that is installed."""
    versions = {}
    for name in LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


def _with_bar(steps: Iterable[T], label: str, total: int) -> Iterable[T]:
    layout = "{l_bar}{bar:30}| {remaining} left"
    return tqdm(steps, label, total, leave=False, delay=1, mininterval=1, bar_format=layout)


def _with_lines(steps: Iterable[T], label: str, total: int) -> Iterator[T]:
    progress = Progress(label, total)
    for step in steps:
        yield step
        progress.advance()


def _on_one_thread(
    path: Path, function: Callable[..., T], call: Mapping[str, Any]
) -> tuple[Path, T]:
    # Sums over several threads round differently, which would make results depend on --jobs.
    with threadpool_limits(1), joblib.parallel_config(backend="sequential", n_jobs=1):
        return path, function(**call)


def _paths_of(function: Callable[..., Any], calls: Sequence[Mapping[str, Any]]) -> list[Path]:
    folder = cache_folder() / function.__name__.strip("_")
    code = code_key(function)
    return [folder / f"{_hash([code, sorted(call.items())])}.pickle" for call in calls]


def _hash(value: Any) -> str:
    """`joblib.hash` would ignore the order of a dict, which can decide the order of a result."""
    digest = sha256()
    pickler = pickle.Pickler(SimpleNamespace(write=digest.update), protocol=4)
    pickler.fast = True  # Equal values then give the same bytes, whether or not they are shared.
    pickler.dump(value)
    return digest.hexdigest()[:32]


def _source_hash(path: Path) -> str:
    files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
    return _hash([file.read_bytes() for file in files])


def _load(paths: Sequence[Path]) -> dict[Path, Any]:
    """Load the stored results. A damaged file, or one whose classes have gone, is ignored."""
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
    """Store the result, and return it as a later run will load it, so that both runs agree."""
    pickled = pickle.dumps(result)
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{uuid4().hex}")
    unfinished.write_bytes(sha256(pickled).digest() + pickled)
    unfinished.replace(path)
    return pickle.loads(pickled)


# The files are read on import. If they are edited later, a running notebook still has the old code.
_OWN_SOURCES = {folder: _source_hash(PACKAGE / folder) for folder in [".", "core", *STAGES]}
