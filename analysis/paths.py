"""Locate bundled files, downloads and cached results, in a checkout or an installed package."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = not (PACKAGE / "bundled").is_dir()


def bundled(*parts: str) -> Path:
    """Return the path of a file or folder that ships with the project.

    `parts` is the path from the root of the repository.
    """
    return (PACKAGE.parent if IN_CHECKOUT else PACKAGE / "bundled").joinpath(*parts)


def downloads_folder() -> Path:
    """Return the folder in which downloaded public data is kept."""
    default = bundled("data", "raw") if IN_CHECKOUT else _users_cache() / "data"
    return Path(os.environ.get("GAZE_ANALYSIS_DATA") or default).resolve()


def cache_folder() -> Path:
    """Return the folder in which fitted and trained models are cached."""
    default = bundled(".cache") if IN_CHECKOUT else _users_cache() / "results"
    return Path(os.environ.get("GAZE_ANALYSIS_CACHE") or default).resolve()


def private_folder(report: Path) -> Path:
    """Return the folder for participants' own rows.

    It is beside the report folder and not inside it, so that the report can be published.
    """
    report = report.resolve()
    return report.with_name(f"{report.name}.private")


def mirror_folder() -> Path:
    """Return the folder that is searched for a public file before the file is downloaded."""
    default = (bundled() if IN_CHECKOUT else Path.cwd()).parent / "shared" / "data"
    return Path(os.environ.get("GAZE_ANALYSIS_MIRROR") or default).resolve()


@contextmanager
def environment(**variables: str | None) -> Iterator[None]:
    """Set environment variables temporarily, for this process and the kernels that it starts.

    A variable whose value is None is left unchanged.
    """
    before = dict(os.environ)
    os.environ.update({name: value for name, value in variables.items() if value is not None})
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _users_cache() -> Path:
    from pooch import os_cache  # This import is slow, and a checkout does not need it.

    return os_cache("gaze-analysis")
