"""Find or download the public data files, and verify their checksums.

data/sources.csv lists the files. Each file is looked for in the downloads folder and then in the
mirror folder. If neither has it, it is downloaded from a fixed commit on GitHub.
"""

import csv
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote
from uuid import uuid4

import pooch
import requests
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from analysis.core.errors import DataUnavailable, GazeError, did_you_mean, listed
from analysis.paths import bundled, downloads_folder, mirror_folder

PUBLIC = "public:"
GITHUB = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 20
ATTEMPTS = 4
BUSY = (408, 429, 500, 502, 503, 504)  # The HTTP statuses of faults that usually pass.
USE_A_MIRROR = "name a folder that holds a good copy with --mirror or GAZE_ANALYSIS_MIRROR"


@dataclass(frozen=True)
class PublicFile:
    """A public file's path within the mirror folder, its download address and its checksum."""

    file: str
    url: str
    sha256: str


def locate(name: str, folder: Path) -> Path:
    """Return the full path for a file name in a study file.

    A relative path starts from `folder`. `public:NAME` names a public file or folder, which is
    downloaded if necessary.
    """
    if name.startswith(PUBLIC):
        return _public(name.removeprefix(PUBLIC))
    return folder / Path(name).expanduser()


def source(file: str) -> PublicFile:
    """Return the entry of data/sources.csv for a file, given its path within the mirror folder."""
    rows = _registry()
    if file not in rows:
        raise GazeError(f"{file!r} is not a registered data file. {did_you_mean(file, rows)}")
    row = rows[file]
    url = f"{GITHUB}/{row['repository']}/{row['commit']}/{quote(row['path'])}"
    return PublicFile(file, url, row["sha256"])


def fetch_folder(folder: str) -> dict[str, Path]:
    """Return the local path of each registered file in a folder, downloading any missing files.

    Local copies are checked first, so that a damaged file is reported even if a download fails.
    """
    files = [file for file in _registry() if file.startswith(f"{folder}/")]
    local_first = sorted(files, key=lambda file: _local_copy(file) is None)
    paths = {file: fetch(source(file)) for file in local_first}
    return {file: paths[file] for file in files}


def fetch(wanted: PublicFile) -> Path:
    """Return the path of a local copy with the right checksum, downloading it if there is none."""
    path = _local_copy(wanted.file)
    if path is None:
        return _download(wanted)
    if pooch.file_hash(str(path)) != wanted.sha256:
        raise GazeError(
            f"{path} is damaged: its SHA-256 checksum is not {wanted.sha256[:12]}…. "
            "Delete it, or replace it with a good copy."
        )
    return path


def _public(name: str) -> Path:
    files = fetch_folder(name)
    if not files:
        return fetch(source(name))
    folders = {path.parent for path in files.values()}
    if len(folders) > 1:
        raise GazeError(
            f"The files of {name} are in several folders: {listed(sorted(folders))}. Move them "
            "into one folder, or name a single file."
        )
    return folders.pop()


def _local_copy(file: str) -> Path | None:
    places = [downloads_folder() / file, mirror_folder() / file]
    return next(filter(Path.is_file, places), None)


def _registry() -> dict[str, dict[str, str]]:
    with bundled("data", "sources.csv").open(encoding="utf-8") as registry:
        return {row["file"]: row for row in csv.DictReader(registry)}


def _download(wanted: PublicFile) -> Path:
    path = downloads_folder() / wanted.file
    unfinished = path.with_name(f".{uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _transfer(wanted.url, unfinished)
        if pooch.file_hash(str(unfinished)) != wanted.sha256:
            raise GazeError(
                f"{wanted.url} has the wrong SHA-256 checksum, so the download was discarded. Try "
                f"again, or {USE_A_MIRROR}."
            )
        return unfinished.replace(path)
    except requests.RequestException as error:
        raise DataUnavailable(
            f"{wanted.file} could not be downloaded from {wanted.url}. {_advice(error)}, or "
            f"{USE_A_MIRROR}."
        ) from error
    except OSError as error:
        raise GazeError(
            f"{wanted.file} cannot be saved in {path.parent} ({error.strerror}). Set "
            "GAZE_ANALYSIS_DATA to a folder that you can write to."
        ) from error
    finally:
        with suppress(OSError):
            unfinished.unlink()


def _status(error: BaseException) -> int | None:
    """Return the HTTP status with which the server refused, if it did."""
    return getattr(getattr(error, "response", None), "status_code", None)


def _may_pass(error: BaseException) -> bool:
    """Return whether another attempt could succeed."""
    return isinstance(error, requests.RequestException) and _status(error) in (None, *BUSY)


@retry(
    retry=retry_if_exception(_may_pass),
    stop=stop_after_attempt(ATTEMPTS),
    wait=wait_exponential(),  # 1, 2 and 4 seconds.
    reraise=True,
)
def _transfer(url: str, path: Path) -> None:
    pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, str(path), None)


def _advice(error: requests.RequestException) -> str:
    status = _status(error)
    if status in BUSY:
        return f"The server is busy or limits downloads (HTTP {status}). Try again later"
    if status:
        return f"The server does not offer this file (HTTP {status}). Update this package"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "The transfer was cut off. Try again"
    return "The server could not be reached. Connect to the internet"
