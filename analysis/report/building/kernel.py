"""Run notebooks with papermill, in kernels of this very interpreter."""

import logging
import os
import re
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

import jupytext
import papermill
from jupyter_client import AsyncKernelClient, KernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from analysis.core.errors import GazeError
from analysis.paths import bundled, cache_folder, downloads_folder, mirror_folder

# The working folder is searched last, so that a notebook called analysis.py does not import itself.
KERNEL_OPTIONS = [
    "--IPKernelApp.log_level=CRITICAL",
    "--HistoryManager.hist_file=:memory:",
    "--IPKernelApp.ignore_cwd=True",
    "--IPKernelApp.exec_lines=__import__('sys').path.append('')",
    # Imports and figures make many lasting objects, and Python would keep searching them.
    "--IPKernelApp.exec_lines=__import__('gc').set_threshold(100_000)",
]
CHINESE_FONT = "__import__('pkgutil').resolve_name('analysis.report.plots:use_chinese_font')()"
# A kernel runs this while the build still reads the data. Our pages have only small matrices, on
# which BLAS's threads would compete with the workers.
PREPARE = "from analysis import Report; __import__('threadpoolctl').threadpool_limits(1, 'blas')"
# The next notebook must find no variable, figure or style of the one before it.
FORGET = """
import matplotlib.pyplot
import seaborn
from matplotlib_inline.config import InlineBackend

matplotlib.pyplot.close("all")
matplotlib.rc_file_defaults()
matplotlib.rcParams.update(InlineBackend.instance().rc)
seaborn.set_color_codes("reset")
get_ipython().reset()
"""


class ThisInterpreter(KernelManager):
    """With no folders to search, `python3` is this interpreter, whatever kernels the user has."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        self.client_factory = AsyncKernelClient


class Kernel(ThisInterpreter):
    """A running kernel, in an empty folder unless one is given."""

    def __init__(self, first_line: str, folder: Path | None = None) -> None:
        super().__init__()
        self.is_used = False
        self.scratch = TemporaryDirectory()
        self.start_kernel(
            extra_arguments=[*KERNEL_OPTIONS, f"--IPKernelApp.exec_lines={first_line}"],
            cwd=str(folder or self.scratch.name),
            env=_variables(Path(self.scratch.name)),
        )

    def run(self, path: Path, parameters: Mapping[str, Any]) -> NotebookNode:
        """The executed notebook."""
        logging.getLogger("papermill").setLevel(logging.CRITICAL)
        self.connection = super().client()
        try:
            return papermill.execute_notebook(
                read_notebook(path),
                None,
                parameters=dict(parameters),
                progress_bar=False,
                stderr_file=sys.stderr,
                km=self,
                on_notebook_start=self._forget,
            )
        except papermill.PapermillExecutionError as error:
            raise GazeError(f"{path.stem} failed {_where_and_why(error)}") from error
        except RuntimeError as error:
            if self.is_alive():
                raise
            message = f"{path.stem} failed: its kernel died, perhaps for lack of memory."
            raise GazeError(message) from error
        finally:
            self.connection.stop_channels()

    def client(self, **_: Any) -> Any:
        """Papermill would leave a connection of its own open, so it gets that of `run`."""
        return self.connection

    def kill(self) -> None:
        """Make any running notebook fail. Another thread may call this."""
        if self.has_kernel:
            self.signal_kernel(getattr(signal, "SIGKILL", signal.SIGTERM))

    def close(self) -> None:
        """End the kernel and its workers."""
        if self.has_kernel:
            self.shutdown_kernel(now=True)
        self.scratch.cleanup()

    def _forget(self, **_: Any) -> None:
        if self.is_used:
            self.connection.execute(FORGET, silent=True)
        self.is_used = True


class Kernels(ExitStack):
    """Runs notebooks for several threads at once, until it is stopped or closed.

    Starting a kernel and importing the libraries takes longer than most pages do, so our notebooks
    share kernels. A user's notebook gets a new kernel, in its own folder.
    """

    def __init__(self) -> None:
        super().__init__()
        self.started: list[Kernel] = []
        self.idle: SimpleQueue[Kernel] = SimpleQueue()

    def prepare(self, count: int) -> None:
        """Start kernels for our notebooks, until that many are idle."""
        while self.idle.qsize() < count:
            self.idle.put(self.enter_context(self._start(PREPARE)))

    def run(self, path: Path, parameters: Mapping[str, Any]) -> NotebookNode:
        """The executed notebook. One of ours waits for a kernel that was prepared."""
        if is_users(path):
            with self._start(CHINESE_FONT, path.parent) as kernel:
                return kernel.run(path, parameters)
        kernel = self.idle.get()
        try:
            return kernel.run(path, parameters)
        finally:
            self.idle.put(kernel)

    def stop(self) -> None:
        """Make the running notebooks fail."""
        for kernel in self.started:
            kernel.kill()

    def _start(self, first_line: str, folder: Path | None = None) -> closing[Kernel]:
        self.started.append(kernel := Kernel(first_line, folder))
        return closing(kernel)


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


def _variables(scratch: Path) -> dict[str, str]:
    # The kernel starts elsewhere, so relative folders are resolved here.
    return os.environ | {
        "GAZE_ANALYSIS_MIRROR": str(mirror_folder()),
        "GAZE_ANALYSIS_CACHE": str(cache_folder()),
        "GAZE_ANALYSIS_DATA": str(downloads_folder()),
        "IPYTHONDIR": str(scratch / ".ipython"),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        # On Linux, keep freed arrays' memory for reuse. A mixed model spends a quarter of its time
        # on asking for that memory again.
        "MALLOC_MMAP_THRESHOLD_": str(2**25),
        "MALLOC_TRIM_THRESHOLD_": str(2**26),
    }
