"""Where bundled files, downloads and cached results live, in a checkout and once installed."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = not (PACKAGE / "bundled").is_dir()


def bundled(*parts: str) -> Path:
    """A file or folder that ships with the project, by its path in the repository."""
    return (PACKAGE.parent if IN_CHECKOUT else PACKAGE / "bundled").joinpath(*parts)


def downloads_folder() -> Path:
    """Where public data is kept once it is fetched."""
    default = bundled("data", "raw") if IN_CHECKOUT else _users_cache() / "data"
    return Path(os.environ.get("GAZE_ANALYSIS_DATA") or default).resolve()


def cache_folder() -> Path:
    """Where fits and trained models are kept."""
    default = bundled(".cache") if IN_CHECKOUT else _users_cache() / "results"
    return Path(os.environ.get("GAZE_ANALYSIS_CACHE") or default).resolve()


def private_folder(report: Path) -> Path:
    """Where participants' rows go: beside the report folder, which can then be published."""
    report = report.resolve()
    return report.with_name(f"{report.name}.private")


def mirror_folder() -> Path:
    """A folder that may hold public data already."""
    default = (bundled() if IN_CHECKOUT else Path.cwd()).parent / "shared" / "data"
    return Path(os.environ.get("GAZE_ANALYSIS_MIRROR") or default).resolve()


def _users_cache() -> Path:
    from pooch import os_cache  # This import is slow, and a checkout does not need it.

    return os_cache("gaze-analysis")
