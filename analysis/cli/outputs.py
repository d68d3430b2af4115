"""Which files a command may write, and which it may replace."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from analysis.core.errors import GazeError, listed
from analysis.core.schema import MEASURES
from analysis.reading.files import is_our_page, sheets_of
from analysis.reading.formats import Request
from analysis.report.writing import WRITERS, write_table

# The header by which each command knows its own table.
HEADERS = {
    "measures": f"participant,trial,text,position,word,(.*,)?({'|'.join(MEASURES)})",
    "normalize": "(.*,)?text,position,.*,n_readers",
    "annotate": r".*,relative_position,.*,(next_\w+|embedding_\d+)",
    "predict": rf".*,({'|'.join(MEASURES)})_low,\1_high",
}


def check_table(output: Path, command: str, inputs: Iterable[Path]) -> None:
    """Refuse to write the command's table there, unless nothing but an earlier one is lost."""
    _check_name(output, list(WRITERS), inputs)
    if not output.exists():
        return
    sheets = sheets_of(output, Request(known=()))
    if not all(re.fullmatch(HEADERS[command], ",".join(sheet.names)) for sheet in sheets):
        raise _not_ours(output, command)


def replace_table(table: pd.DataFrame, output: Path) -> None:
    """Write the table, unless the file has all its columns and more, as if added by hand."""
    if output.exists():
        names = [name for sheet in sheets_of(output, Request(known=())) for name in sheet.names]
        if set(names) > set(map(str, table.columns)):
            lost = listed([name for name in names if name not in table][:5])
            raise GazeError(
                f"{output} has columns that the new table lacks: {lost}. Choose another name, or "
                "delete it first."
            )
    write_table(table, output)


def check_page(output: Path, command: str) -> None:
    """The same for a page."""
    _check_name(output, [".html", ".htm"], inputs=())
    is_report = (output.parent / "manifest.json").exists() or output.name == "index.html"
    if output.exists() and output.stat().st_size and (is_report or not is_our_page(output)):
        raise _not_ours(output, command)


def check_study_file(output: Path) -> None:
    """A study file is there to be edited, so none is ever replaced."""
    _check_name(output, [".yaml", ".yml"], inputs=())
    if output.exists():
        raise GazeError(f"{output} exists already. Choose another name, or delete it first.")


def _check_name(output: Path, suffixes: Sequence[str], inputs: Iterable[Path]) -> None:
    if output.is_dir():
        raise GazeError(f"{output} is a folder. Name a file to write.")
    if output.exists() and any(path.samefile(output) for path in inputs):
        raise GazeError(f"{output} is one of the inputs. Choose another name for the output.")
    if output.suffix.lower() not in suffixes:
        raise GazeError(f"{output} cannot be written. The suffixes to use are {listed(suffixes)}.")


def _not_ours(output: Path, command: str) -> GazeError:
    return GazeError(
        f"{output} exists, and does not look like what `{command}` writes. "
        "Choose another name, or delete it first."
    )
