"""Where bundled files, downloads and cached results live, in a checkout and in an installed wheel."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = not (PACKAGE / "bundled").is_dir()


def bundled(*parts: str) -> Path:
    """A file or folder that ships with the project, by its path in the repository."""
    return (PACKAGE.parent if IN_CHECKOUT else PACKAGE / "bundled").joinpath(*parts)


def downloads_folder() -> Path:
    default = bundled("data", "raw") if IN_CHECKOUT else user_cache_path("gaze-analysis") / "data"
    return Path(os.environ.get("GAZE_ANALYSIS_DATA") or default).resolve()


def cache_folder() -> Path:
    default = bundled(".cache") if IN_CHECKOUT else user_cache_path("gaze-analysis") / "results"
    return Path(os.environ.get("GAZE_ANALYSIS_CACHE") or default).resolve()


def mirror_folder() -> Path:
    default = (bundled() if IN_CHECKOUT else Path.cwd()).parent / "shared" / "data"
    return Path(os.environ.get("GAZE_ANALYSIS_MIRROR") or default).resolve()
