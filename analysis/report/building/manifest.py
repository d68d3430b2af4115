"""The record of what a build wrote, by which the next one replaces those files and no others."""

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
    """A hash of the page's `inputs`, and what its `outputs` say about themselves."""

    inputs: str
    exact: bool
    outputs: list[dict[str, Any]]

    @property
    def files(self) -> list[str]:
        return [file for output in self.outputs for file in output.get("files", [])]


class Manifest(BaseModel):
    """The pages of a report folder, every file that the build wrote, and some checksums.

    `source` tells study files of one name apart. Older manifests lack it.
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
        """The summary of a study that rebuilds a paper, by heading."""
        outputs = [output for page in self.pages.values() for output in page.outputs]
        return next((output["answer"] for output in outputs if output["kind"] == "overview"), {})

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


def new_manifest(study: Study, folder: Path) -> Manifest:
    """The record of a study that is about to be built into the folder."""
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
    """Record a finished build."""
    files = sorted({*files_in(folder), FILE})
    checksums = {file: _checksum(folder / file) for file in files if file.endswith(EDITABLE)}
    manifest = manifest.model_copy(update={"pages": pages, "files": files, "checksums": checksums})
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


def refuse_other_study(folder: Path, new: Manifest) -> None:
    """Refuse if the folder holds the reports of another study file of the same name."""
    old = read_manifest(folder)
    is_same = old.source == new.source if old.source else old.title in ("", new.title)
    if not is_same:
        raise GazeError(
            f"{folder} holds the reports of another study file with the same name, titled "
            f"{old.title!r}. Rename this study file, or choose another --out. If the study file "
            "has only moved, move or delete that folder."
        )


def edited_files(folder: Path) -> list[str]:
    """Those of a build's files that the user has changed, or may have."""
    manifest = read_manifest(folder)
    # A manifest may have no checksums, and then cannot vouch for the text that most invites edits.
    unknown = {file: "" for file in manifest.files if file.endswith(".txt")}
    return [
        file
        for file, checksum in (unknown | manifest.checksums).items()
        if file in manifest.files
        and (folder / file).is_file()
        and _checksum(folder / file) != checksum
    ]


def _source(study: Study, folder: Path) -> str:
    """A hash of the way from the folder to the study file, which stays if both move together."""
    if study.is_bundled:
        return "bundled"
    shared = len(set(folder.parents) & set(study.path.parents))
    way = "../" * (len(folder.parts) - shared) + "/".join(study.path.parts[shared:])
    return sha256(way.encode()).hexdigest()[:16]


def _checksum(path: Path) -> str:
    """Git may change the ends of lines, which is no edit."""
    return sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]
