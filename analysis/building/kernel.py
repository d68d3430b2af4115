"""Run one notebook with papermill, in this very interpreter and an empty folder."""

import logging
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient.exceptions import DeadKernelError

from analysis.errors import GazeError


class OwnKernel(AsyncKernelManager):
    """With no folders to search, `python3` is the running interpreter whatever kernels the user has."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))


def execute(notebook: Path, parameters: Mapping[str, str]) -> Any:
    """The executed notebook. A failing cell becomes a one-line error."""
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    with TemporaryDirectory() as folder, environment(IPYTHONDIR=str(Path(folder, ".ipython"))):
        try:
            return papermill.execute_notebook(
                str(notebook),
                None,
                parameters=dict(parameters),
                kernel_name="python3",
                language="python",
                cwd=folder,
                progress_bar=False,
                stderr_file=sys.stderr,
                kernel_manager_class=OwnKernel,
                shutdown_kernel="immediate",
                extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
            )
        except papermill.PapermillExecutionError as error:
            cause = error.evalue if error.ename == "GazeError" else f"{error.ename}: {error.evalue}"
            line = re.sub(r"\s+", " ", error.source)[:60]
            raise GazeError(f"{notebook.stem} failed in the cell `{line}…`: {cause}") from error
        except DeadKernelError as error:
            raise GazeError(
                f"{notebook.stem} failed: its kernel died, perhaps for lack of memory."
            ) from error


@contextmanager
def environment(**variables: str | None) -> Iterator[None]:
    """Set those of the variables that have a value, for this process and the kernels that it starts."""
    before = dict(os.environ)
    os.environ.update({name: value for name, value in variables.items() if value is not None})
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
