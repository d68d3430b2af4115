"""Public data files, checksummed: from the downloads, a mirror, or their pinned commit."""

import csv
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import pooch

from analysis.core.errors import DataUnavailable, GazeError, did_you_mean, listed
from analysis.paths import bundled, downloads_folder, mirror_folder

PUBLIC = "public:"
GITHUB = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class PublicFile:
    """A file by its path in a mirror, and where it comes from."""

    file: str
    url: str
    sha256: str


def locate(name: str, folder: Path) -> Path:
    """The path that a study file means. `public:NAME` is a public file or folder."""
    if name.startswith(PUBLIC):
        return _public(name.removeprefix(PUBLIC))
    return folder / Path(name).expanduser()


def source(file: str) -> PublicFile:
    """The entry of `data/sources.csv` for a file, named by its path in a mirror."""
    rows = _registry()
    if file not in rows:
        raise GazeError(f"{file!r} is not a registered data file. {did_you_mean(file, rows)}")
    row = rows[file]
    url = f"{GITHUB}/{row['repository']}/{row['commit']}/{quote(row['path'])}"
    return PublicFile(file, url, row["sha256"])


def fetch_folder(folder: str) -> dict[str, Path]:
    """Every registered file under it.

    Local copies are checked first, so that a missing file hides no damaged one.
    """
    files = [file for file in _registry() if file.startswith(f"{folder}/")]
    local_first = sorted(files, key=lambda file: _local_copy(file) is None)
    paths = {file: fetch(source(file)) for file in local_first}
    return {file: paths[file] for file in files}


def fetch(wanted: PublicFile) -> Path:
    """A local copy of the file whose SHA-256 is the registered one."""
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
        raise GazeError(f"The files of {name} are divided between {listed(sorted(folders))}.")
    return folders.pop()


def _local_copy(file: str) -> Path | None:
    places = [downloads_folder() / file, mirror_folder() / file]
    return next(filter(Path.is_file, places), None)


def _registry() -> dict[str, dict[str, str]]:
    with bundled("data", "sources.csv").open(encoding="utf-8") as registry:
        return {row["file"]: row for row in csv.DictReader(registry)}


def _download(wanted: PublicFile) -> Path:
    path = downloads_folder() / wanted.file
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(wanted.url, wanted.sha256, path.name, path.parent, downloader=downloader)
    except ValueError as error:
        raise GazeError(
            f"{wanted.url} has the wrong SHA-256 checksum, so it was not kept."
        ) from error
    except OSError as error:
        raise DataUnavailable(
            f"{wanted.file} could not be downloaded from {wanted.url} ({type(error).__name__}). "
            "Connect to the internet, or pass --mirror with a folder that holds it."
        ) from error
    return path
