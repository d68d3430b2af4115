"""Record the files that a build wrote, so that the next build replaces only those files."""

from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, field_validator

from analysis.core.errors import GazeError
from analysis.study.study_file import Study

FILE = "manifest.json"
EDITABLE = (".txt", ".tex", ".csv", ".ipynb", ".R", ".docx")
MOVE_IT = "Move it, or choose another --out."


class Page(BaseModel):
    """The record of one page: a hash of its `inputs`, and the metadata of its `outputs`."""

    inputs: str
    exact: bool
    outputs: list[dict[str, Any]]

    @property
    def files(self) -> list[str]:
        """The files that the page's outputs saved, relative to the report folder."""
        return [file for output in self.outputs for file in output.get("files", [])]


class Manifest(BaseModel):
    """The record of a report folder: its pages, its files, and checksums of the editable files.

    `source` distinguishes study files that have the same name. It is empty in older manifests.
    """

    format: Literal[1]
    source: str = ""
    title: str = ""
    description: str = ""
    published: bool = False
    simulated: bool = False
    pages: dict[str, Page]
    files: list[str]
    checksums: dict[str, str] = {}

    @property
    def answer(self) -> dict[str, str]:
        """The summary paragraphs of a study that replicates a paper, by heading."""
        outputs = [output for page in self.pages.values() for output in page.outputs]
        return next((output["answer"] for output in outputs if output["kind"] == "overview"), {})

    @field_validator("files")
    @classmethod
    def _stay_inside(cls, files: list[str]) -> list[str]:
        if any(Path(file).is_absolute() or ".." in Path(file).parts for file in files):
            raise ValueError("The manifest lists a file outside the report folder.")
        return files


def read_manifest(folder: Path) -> Manifest:
    """Return the folder's manifest, or an empty manifest if nothing was built there."""
    if not (folder / FILE).exists():
        return Manifest(format=1, pages={}, files=[])
    try:
        return Manifest.model_validate_json((folder / FILE).read_bytes())
    except ValidationError as error:
        raise GazeError(f"{folder / FILE} is not a valid record of a build. {MOVE_IT}") from error


def new_manifest(study: Study, folder: Path) -> Manifest:
    """Return a manifest without pages, for a study that is about to be built into the folder."""
    return Manifest(
        format=1,
        source=_source(study, folder.resolve()),
        title=study.title,
        description=study.description,
        published=bool(study.published),
        simulated=study.simulated,
        pages={},
        files=[],
    )


def write_manifest(folder: Path, manifest: Manifest, pages: dict[str, Page]) -> None:
    """Write the manifest of a finished build, with its pages, files and checksums."""
    files = sorted({*files_in(folder), FILE})
    checksums = {file: _checksum(folder / file) for file in files if file.endswith(EDITABLE)}
    manifest = manifest.model_copy(update={"pages": pages, "files": files, "checksums": checksums})
    (folder / FILE).write_text(manifest.model_dump_json(indent=1) + "\n", encoding="utf-8")


def files_in(folder: Path) -> list[str]:
    """Return the relative path of every file in the folder and its subfolders."""
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


def refuse_to_overwrite(folder: Path, files: list[str]) -> None:
    """Raise an error if one of the files exists and was not written by a build."""
    ours = set(read_manifest(folder).files)
    for file in files:
        if file not in ours and (folder / file).exists():
            raise GazeError(f"{folder / file} was not written by a build. {MOVE_IT}")


def refuse_other_study(folder: Path, new: Manifest) -> None:
    """Raise an error if the folder holds the reports of another study file with the same name."""
    old = read_manifest(folder)
    is_same = old.source == new.source if old.source else old.title in ("", new.title)
    if not is_same:
        raise GazeError(
            f"{folder} holds the reports of another study file with the same name, titled "
            f"{old.title!r}. Rename this study file, or choose another --out. If the study file "
            "has only moved, move or delete that folder."
        )


def edited_files(folder: Path) -> list[str]:
    """Return the files of a build that the user has changed, or may have changed."""
    manifest = read_manifest(folder)
    # Users are most likely to edit .txt files, so a .txt file with no checksum counts as edited.
    unknown = {file: "" for file in manifest.files if file.endswith(".txt")}
    return [
        file
        for file, checksum in (unknown | manifest.checksums).items()
        if file in manifest.files
        and (folder / file).is_file()
        and _checksum(folder / file) != checksum
    ]


def _source(study: Study, folder: Path) -> str:
    """Return a hash of the relative path from the report folder to the study file.

    The hash stays the same if the folder and the study file are moved together.
    """
    if study.is_bundled:
        return "bundled"
    shared = len(set(folder.parents) & set(study.path.parents))
    way = "../" * (len(folder.parts) - shared) + "/".join(study.path.parts[shared:])
    return sha256(way.encode()).hexdigest()[:16]


def _checksum(path: Path) -> str:
    """Return the file's checksum. Line endings are ignored, because Git may change them."""
    return sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]
