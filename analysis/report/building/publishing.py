"""Make a build in a temporary folder, and then move it into place completely or not at all."""

import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import current_thread, main_thread

from filelock import FileLock, Timeout

from analysis.core.errors import GazeError
from analysis.paths import private_folder
from analysis.report.building.manifest import (
    FILE,
    edited_files,
    files_in,
    read_manifest,
    refuse_other_study,
    refuse_to_overwrite,
)
from analysis.report.writing import name_for_edits

# A build holds this lock while it runs.
LOCK = "gaze-analysis.lock"


@contextmanager
def folder_aside(folder: Path) -> Iterator[Path]:
    """Yield an empty temporary folder to build in, on the same disk as `folder`.

    Temporary folders that were left behind by killed builds are deleted first.
    """
    folder.parent.mkdir(parents=True, exist_ok=True)
    for lock in folder.parent.glob(f".*/{LOCK}"):
        with suppress(Timeout, OSError):
            FileLock(lock).acquire(blocking=False).lock.release()
            shutil.rmtree(lock.parent)
    with (
        TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as temporary,
        FileLock(Path(temporary, LOCK)),
    ):
        aside = Path(temporary, "new").resolve()
        aside.mkdir()
        yield aside


def is_aside(folder: Path) -> bool:
    """Return whether this is the temporary folder of a build."""
    return (folder.parent / LOCK).exists()


def publish(built: Path, folder: Path) -> None:
    """Move a finished build into the folder, replacing the previous build.

    A file that the user has edited is kept under another name. If a move fails, all moves are
    undone.
    """
    manifest = read_manifest(built)
    new = [file for file in manifest.files if file != FILE]
    old = [file for file in read_manifest(folder).files if file != FILE]
    refuse_other_study(folder, manifest)
    refuse_to_overwrite(folder, new)
    edits = {
        file: name_for_edits(folder / file)
        for file in edited_files(folder)
        if not (file in new and (built / file).read_bytes() == (folder / file).read_bytes())
    }
    away = [(folder / file, edits.get(file, built.with_name("old") / file)) for file in old]
    private = files_in(private_folder(built))
    away += [(private_folder(folder) / file, built.with_name("rows") / file) for file in private]
    moves = [(source, target) for source, target in away if source.is_file()]
    moves += [(private_folder(built) / file, private_folder(folder) / file) for file in private]
    moves += [(built / file, folder / file) for file in [*new, FILE]]

    with _uninterrupted(), ExitStack() as undo:
        for source, target in moves:
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                source.replace(target)
            except OSError as error:
                blocked = target if source.is_relative_to(built.parent) else source
                raise GazeError(
                    f"{blocked} cannot be replaced ({error.strerror}), so the report was not "
                    "changed. Close any program that has the file open, and check that its folder "
                    "is writable."
                ) from error
            undo.callback(target.replace, source)
        undo.pop_all()
    for file, kept in edits.items():
        print(f"Your edits to {file} are kept in {kept}.", file=sys.stderr)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ignore Ctrl-C and SIGTERM while files are moved. Only the main thread receives signals."""
    numbers = [signal.SIGINT, signal.SIGTERM] if current_thread() is main_thread() else []
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
