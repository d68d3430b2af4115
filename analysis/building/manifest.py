"""The record of what a build wrote, by which the next one replaces those files and no others."""

import signal
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, field_validator

from analysis.errors import GazeError
from analysis.study import Study

FILE = "manifest.json"
MOVE_IT = "Move it, or choose another --out."


class Page(BaseModel):
    """A hash of the page's `inputs`, and what its `outputs` say about themselves."""

    inputs: str
    exact: bool
    outputs: list[dict[str, Any]]

    @property
    def files(self) -> list[str]:
        return [file for output in self.outputs for file in output.get("files", [])]


class Manifest(BaseModel):
    """The pages of a report folder, and every file that the build wrote there."""

    format: Literal[1]
    title: str = ""
    description: str = ""
    pages: dict[str, Page]
    files: list[str]

    @field_validator("files")
    @classmethod
    def _stay_inside(cls, files: list[str]) -> list[str]:
        if any(Path(file).is_absolute() or ".." in Path(file).parts for file in files):
            raise ValueError("A file lies outside the folder.")
        return files


def read_manifest(folder: Path) -> Manifest:
    """The folder's manifest, which is empty if nothing was built there."""
    if not (folder / FILE).exists():
        return Manifest(format=1, pages={}, files=[])
    try:
        return Manifest.model_validate_json((folder / FILE).read_bytes())
    except ValidationError as error:
        raise GazeError(f"{folder / FILE} is not a build's record. {MOVE_IT}") from error


def write_manifest(folder: Path, study: Study, pages: dict[str, Page]) -> None:
    """Record a finished build."""
    files = sorted({*files_in(folder), FILE})
    manifest = Manifest(
        format=1, title=study.title, description=study.description, pages=pages, files=files
    )
    (folder / FILE).write_text(manifest.model_dump_json(indent=1) + "\n", encoding="utf-8")


def files_in(folder: Path) -> list[str]:
    """Every file below the folder, as a manifest names it."""
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


def refuse_to_overwrite(folder: Path, files: list[str]) -> None:
    """Refuse if one of the files exists and is the user's."""
    ours = set(read_manifest(folder).files)
    for file in files:
        if file not in ours and (folder / file).exists():
            raise GazeError(f"{folder / file} was not written by a build. {MOVE_IT}")


def publish(built: Path, folder: Path) -> None:
    """Move a finished build into the folder, and remove what is left of the previous one."""
    new = read_manifest(built).files
    old = read_manifest(folder).files
    refuse_to_overwrite(folder, new)
    for file in new:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
    # Stopping now would leave half of each build, and the moves take only a moment.
    handlers = {
        number: signal.signal(number, signal.SIG_IGN) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        for file in new:
            (built / file).replace(folder / file)
        for file in set(old) - set(new):
            (folder / file).unlink(missing_ok=True)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
