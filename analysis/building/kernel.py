"""Run one notebook with papermill, in this very interpreter."""

import logging
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import jupytext
import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient.exceptions import DeadKernelError
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from analysis.errors import GazeError
from analysis.paths import bundled, cache_folder, downloads_folder, mirror_folder

# The working folder is searched last, so that a notebook called analysis.py does not import itself.
KERNEL_OPTIONS = [
    "--IPKernelApp.log_level=CRITICAL",
    "--IPKernelApp.ignore_cwd=True",
    "--IPKernelApp.exec_lines=__import__('sys').path.append('')",
    # Imports and figures make many lasting objects, and Python would keep searching them.
    "--IPKernelApp.exec_lines=__import__('gc').set_threshold(100_000)",
]
CHINESE_FONT = "__import__('pkgutil').resolve_name('analysis.report.style:use_chinese_font')()"


class ThisInterpreter(AsyncKernelManager):
    """With no folders to search, `python3` is this interpreter, whatever kernels the user has."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))


def read_notebook(path: Path) -> NotebookNode:
    """An .ipynb, or a script in one of Jupytext's formats."""
    if not path.is_file():
        raise GazeError(f"The notebook {path} does not exist.")
    try:
        notebook = jupytext.read(path)
    except (ValueError, AttributeError) as error:
        raise GazeError(f"{path} is not a notebook that can be read: {error}") from error
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata["kernelspec"] = kernel
    return notebook


def execute(path: Path, parameters: Mapping[str, Any], stop: Event | None = None) -> NotebookNode:
    """The executed notebook. The user's own runs in its folder, and ours in an empty one.

    Several threads may call this at once. Setting `stop` kills the kernel.
    """
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    options = list(KERNEL_OPTIONS)
    if is_users(path):
        options.append(f"--IPKernelApp.exec_lines={CHINESE_FONT}")
    with TemporaryDirectory() as empty:
        folder = path.parent if is_users(path) else Path(empty)
        try:
            return papermill.execute_notebook(
                read_notebook(path),
                None,
                parameters=dict(parameters),
                progress_bar=False,
                stderr_file=sys.stderr,
                kernel_manager_class=_kernel_in(folder, _variables(Path(empty)), stop or Event()),
                shutdown_kernel="immediate",
                extra_arguments=options,
            )
        except papermill.PapermillExecutionError as error:
            raise GazeError(f"{path.stem} failed {_where_and_why(error)}") from error
        except DeadKernelError as error:
            message = f"{path.stem} failed: its kernel died, perhaps for lack of memory."
            raise GazeError(message) from error


def is_users(notebook: Path) -> bool:
    return notebook.parent != bundled("notebooks")


@contextmanager
def environment(**variables: str | None) -> Iterator[None]:
    """Set the variables that have a value, for this process and the kernels that it starts."""
    before = dict(os.environ)
    os.environ.update({name: value for name, value in variables.items() if value is not None})
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _where_and_why(error: papermill.PapermillExecutionError) -> str:
    opening = error.source.strip().splitlines()[0][:60]
    place = f"in the cell `{opening}…`"
    failing_line = re.search(r"(?m)^-+> *\d+ +(.+)", strip_ansi("\n".join(error.traceback)))
    if failing_line:
        place += f", at `{failing_line[1]}`"
    cause = error.evalue if error.ename == "GazeError" else f"{error.ename}: {error.evalue}"
    return f"{place}: {cause}"


def _kernel_in(folder: Path, variables: dict[str, str], stop: Event) -> type[ThisInterpreter]:
    """Papermill's own way to set the folder would change it for every thread."""

    class Kernel(ThisInterpreter):
        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(**options | {"cwd": str(folder), "env": variables})

        async def is_alive(self) -> bool:  # type: ignore[override]
            """This is asked every second."""
            if stop.is_set() and self.provisioner and await super().is_alive():
                await self.provisioner.kill()
            return await super().is_alive()

    return Kernel


def _variables(scratch: Path) -> dict[str, str]:
    # The kernel starts elsewhere, so relative folders are resolved here.
    return os.environ | {
        "GAZE_ANALYSIS_MIRROR": str(mirror_folder()),
        "GAZE_ANALYSIS_CACHE": str(cache_folder()),
        "GAZE_ANALYSIS_DATA": str(downloads_folder()),
        "IPYTHONDIR": str(scratch / ".ipython"),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    }
