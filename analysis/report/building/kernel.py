"""Run notebooks with papermill, in Jupyter kernels that use the current Python interpreter."""

import logging
import os
import re
import signal
import sys
from collections.abc import Mapping
from contextlib import ExitStack, closing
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
    # Collect garbage less often, because imports and figures create many long-lived objects.
    "--IPKernelApp.exec_lines=__import__('gc').set_threshold(100_000)",
]
CHINESE_FONT = "__import__('pkgutil').resolve_name('analysis.report.plots:use_chinese_font')()"
# A kernel runs this line while the build is still reading the data. BLAS gets one thread, because
# the bundled notebooks use only small matrices and more threads would compete with the workers.
PREPARE = "from analysis import Report; __import__('threadpoolctl').threadpool_limits(1, 'blas')"
# Each kernel has a worker for each core. With equal priority they would keep displacing each other,
# which costs about 6%. So a later kernel uses only the time that the first one leaves free.
GIVE_WAY = "__import__('os').nice(15)" if hasattr(os, "nice") else "pass"
# This code clears the previous notebook's variables, figures and style when a kernel is reused.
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
    """A kernel manager that always uses the current Python interpreter.

    It searches no kernel folders, so the user's own kernel called `python3` is never chosen.
    """

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        self.client_factory = AsyncKernelClient


class Kernel(ThisInterpreter):
    """A running kernel. Its working folder is `folder`, or by default an empty temporary folder."""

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
        """Run the notebook with these parameters, and return the executed notebook."""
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
            message = (
                f"{path.stem} failed: its kernel died, perhaps for lack of memory. "
                "Close other programs, or try again with --jobs 1."
            )
            raise GazeError(message) from error
        finally:
            self.connection.stop_channels()

    def client(self, **_: Any) -> Any:
        """Return the connection that `run` opens and closes. Papermill would leave its own open."""
        return self.connection

    def kill(self) -> None:
        """Kill the kernel, so that any running notebook fails. Another thread may call this."""
        if self.has_kernel:
            self.signal_kernel(getattr(signal, "SIGKILL", signal.SIGTERM))

    def close(self) -> None:
        """Shut down the kernel and its workers, and delete its temporary folder."""
        if self.has_kernel:
            self.shutdown_kernel(now=True)
        self.scratch.cleanup()

    def _forget(self, **_: Any) -> None:
        if self.is_used:
            self.connection.execute(FORGET, silent=True)
        self.is_used = True


class Kernels(ExitStack):
    """A pool of kernels that runs notebooks for several threads, until it is stopped or closed.

    Starting a kernel and importing the libraries takes longer than running most pages, so the
    bundled notebooks share kernels. A user's notebook gets a new kernel, which runs in the
    notebook's folder.
    """

    def __init__(self) -> None:
        super().__init__()
        self.started: list[Kernel] = []
        self.idle: SimpleQueue[Kernel] = SimpleQueue()

    def prepare(self, count: int) -> None:
        """Start kernels for the bundled notebooks until `count` kernels are idle."""
        while self.idle.qsize() < count:
            first_line = f"{PREPARE}; {GIVE_WAY}" if self.started else PREPARE
            self.idle.put(self.enter_context(self._start(first_line)))

    def run(self, path: Path, parameters: Mapping[str, Any]) -> NotebookNode:
        """Run a notebook and return the executed notebook.

        A bundled notebook waits for an idle kernel, so call `prepare` first.
        """
        if is_users(path):
            with self._start(CHINESE_FONT, path.parent) as kernel:
                return kernel.run(path, parameters)
        kernel = self.idle.get()
        try:
            return kernel.run(path, parameters)
        finally:
            self.idle.put(kernel)

    def stop(self) -> None:
        """Kill all kernels, so that the running notebooks fail."""
        for kernel in self.started:
            kernel.kill()

    def _start(self, first_line: str, folder: Path | None = None) -> closing[Kernel]:
        self.started.append(kernel := Kernel(first_line, folder))
        return closing(kernel)


def read_notebook(path: Path) -> NotebookNode:
    """Return the notebook in an .ipynb file, or in a script in one of Jupytext's formats."""
    if not path.is_file():
        raise GazeError(f"The notebook {path} does not exist. Check `notebooks` in the study file.")
    try:
        notebook = jupytext.read(path)
    except (ValueError, AttributeError) as error:
        raise GazeError(
            f"{path} is not a notebook that can be read ({error}). "
            "Use a valid .ipynb file or Jupytext script."
        ) from error
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata["kernelspec"] = kernel
    return notebook


def is_users(notebook: Path) -> bool:
    """Return whether the notebook is the user's own, and not one of the bundled notebooks."""
    return notebook.parent != bundled("notebooks")


def _where_and_why(error: papermill.PapermillExecutionError) -> str:
    opening = error.source.strip().splitlines()[0][:60]
    place = f"in the cell `{opening}…`"
    failing_line = re.search(r"(?m)^-+> *\d+ +(.+)", strip_ansi("\n".join(error.traceback)))
    if failing_line:
        place += f", at `{failing_line[1]}`"
    cause = error.evalue if error.ename == "GazeError" else f"{error.ename}: {error.evalue}"
    return f"{place}: {cause}"


def _variables(scratch: Path) -> dict[str, str]:
    # The kernel has a different working folder, so relative paths are resolved here.
    return os.environ | {
        "GAZE_ANALYSIS_MIRROR": str(mirror_folder()),
        "GAZE_ANALYSIS_CACHE": str(cache_folder()),
        "GAZE_ANALYSIS_DATA": str(downloads_folder()),
        "IPYTHONDIR": str(scratch / ".ipython"),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        # On Linux, keep the memory of freed arrays for reuse. Otherwise, fitting a mixed model
        # spends a quarter of its time requesting that memory again.
        "MALLOC_MMAP_THRESHOLD_": str(2**25),
        "MALLOC_TRIM_THRESHOLD_": str(2**26),
    }
