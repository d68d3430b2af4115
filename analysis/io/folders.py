"""Which files a user's paths stand for."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from analysis.errors import GazeError
from analysis.io.columns import KNOWN
from analysis.io.formats import FORMATS
from analysis.io.formats.interface import ROWS_ABOVE_HEADER, Request
from analysis.labels import listed
from analysis.sources import fetch, fetch_folder, source

LARGEST_INPUT = 2 * 10**9
PUBLIC = "public:"
SUFFIXES = [suffix for table_format in FORMATS for suffix in table_format.suffixes]
# In the head of every page that we write.
OUR_MARK = '<meta name="generator" content="gaze-analysis">'


def locate(names: Sequence[str], folder: Path) -> list[Path]:
    """Files and folders, relative to `folder`. `public:NAME` is a public file or folder."""
    paths = []
    for name in names:
        if name.startswith(PUBLIC):
            paths.append(_public(name.removeprefix(PUBLIC)))
        else:
            paths.append(folder / Path(name).expanduser())
    return paths


def table_files(paths: Iterable[Path]) -> list[Path]:
    """The files, and those in each folder that may be tables. Too much input is refused unread."""
    files = [file for path in paths for file in _tables_at(path)]
    seen = set()
    for file in files:
        if file.resolve() in seen:
            raise GazeError(f"{file} is given twice.")
        seen.add(file.resolve())
    size = sum(file.stat().st_size for file in files)
    if size > LARGEST_INPUT:
        raise GazeError(
            f"The input is {size / 1e9:.1f} GB, and the limit is {LARGEST_INPUT / 1e9:g} GB. "
            "Export fewer columns."
        )
    return files


def files_at(path: Path) -> list[Path]:
    """The file, or all those below the folder but for hidden ones and our own reports."""
    if not path.is_dir():
        return [path]
    entries = [entry for entry in sorted(path.iterdir()) if not entry.name.startswith((".", "~$"))]
    entries = [entry for entry in entries if not is_our_page(entry / "index.html")]
    return [file for entry in entries for file in files_at(entry)]


def is_our_page(path: Path) -> bool:
    """Whether there is a page that we wrote."""
    return path.is_file() and OUR_MARK.encode() in _opening(path)


def _public(name: str) -> Path:
    files = fetch_folder(name)
    if not files:
        return fetch(source(name))
    folders = {path.parent for path in files.values()}
    if len(folders) > 1:
        raise GazeError(f"The files of {name} are divided between {listed(sorted(folders))}.")
    return folders.pop()


def _tables_at(path: Path) -> list[Path]:
    if not path.exists():
        raise GazeError(f"{path} does not exist.")
    if not path.is_dir():
        return [path]
    tables = [file for file in files_at(path) if _may_be_table(file)]
    if not tables:
        raise GazeError(f"{path} holds no tables.")
    return tables


def _may_be_table(path: Path) -> bool:
    """Recordings and pictures can be large, so only their opening is searched for a header."""
    if path.suffix.lower() in SUFFIXES:
        return True
    if not path.is_file():
        return False
    # The names that we know are ASCII, which UTF-16 only pads with zeros.
    lines = _opening(path).replace(b"\0", b"").decode("ascii", "ignore").splitlines()
    rows = [re.split("[\t,;|]", line) for line in lines[:ROWS_ABOVE_HEADER]]
    return any(Request(KNOWN).header_rank(row)[0] >= 3 for row in rows)


def _opening(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(100_000)
