"""Read R's .rda and .rds files. Only their data frames are read, and no code in them is run."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError, listed
from analysis.reading.formats import Request, Sheet, refuse_large

SUFFIXES = (".rda", ".rdata", ".rds")
# The file is compressed by gzip, bzip2 or xz, or is not compressed.
SIGNATURES = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"RDX2\n", b"RDX3\n", b"X\n\0")
# These warnings say that the suffix is unusual, or that a tibble is read as a plain data frame.
HARMLESS = "Unknown file type|Wrong extension|Missing constructor"
UNDECODABLE = "Exception while decoding"
POPEYE_WORDS = "reports$words"


def read(path: Path, request: Request) -> list[Sheet]:
    """Return a sheet for each data frame in the file, including those inside lists."""
    refuse_large(path, "R's files")
    frames = _data_frames(path, request.encoding)
    sheets = [Sheet.of(path, frames[name], name if len(frames) > 1 else "") for name in frames]
    # popEye reports the same fixations by word, by area, by sentence and by trial.
    for sheet in sheets:
        if sheet.title.endswith(POPEYE_WORDS):
            others = listed(name for name in frames if name != sheet.title)
            note = f"Of popEye's tables in {path.name}, these were not read: {others}."
            return [replace(sheet, note=note)]
    return sheets


def _data_frames(path: Path, encoding: str | None) -> dict[str, pd.DataFrame]:
    import rdata  # This import takes half a second.

    classes: dict[Any, Any] = {
        "data.frame": _data_frame,
        "Date": lambda days, _: pd.to_datetime(pd.Series(days), unit="D").dt.date.array,
        "POSIXct": lambda seconds, _: pd.to_datetime(pd.Series(seconds), unit="s", utc=True).array,
        "haven_labelled_spss": _without_declared_missing,
    }
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", HARMLESS)
        warnings.filterwarnings("error", UNDECODABLE)
        try:
            parsed = rdata.parser.parse_file(path)
            encoding = encoding or parsed.extra.encoding or "utf-8"
            convert = rdata.conversion.SimpleConverter(
                {**rdata.conversion.DEFAULT_CLASS_MAP, **classes}, default_encoding=encoding
            ).convert
            return {name: convert(frame) for name, frame in _frames_in(parsed.object, convert)}
        except (UserWarning, LookupError) as error:
            raise GazeError(
                f"{path} has text that cannot be read as {encoding}. Name its encoding with "
                "--encoding or data.encoding. R on Windows uses cp1252 in Western Europe and the "
                "Americas, and gbk in mainland China."
            ) from error
        except Exception as error:  # The parser has no error class of its own.
            raise GazeError(
                f"{path} is not an R data file that can be read. Models from glm and lmer "
                "cannot be read. If it holds one, save the table alone with saveRDS. If it is a "
                "compressed text file, unpack it."
            ) from error


def _frames_in(node: Any, convert: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Yield each data frame in a parsed R object, with a name such as `reports$words`.

    Other objects, such as functions and fitted models, are never converted.
    """
    if node.info.type.name == "LIST":  # The objects of a workspace.
        members = _pairs(node, convert)
    elif node.info.type.name == "VEC":
        attributes = _pairs(node.attributes, convert)
        if "class" in attributes:
            if "data.frame" in convert(attributes["class"]):
                yield "$".join(path), node
            return
        names = convert(attributes["names"]) if "names" in attributes else [""] * len(node.value)
        members = {
            str(name or number): member
            for number, (name, member) in enumerate(zip(names, node.value, strict=True), start=1)
        }
    else:
        return
    for name, member in members.items():
        yield from _frames_in(member, convert, (*path, name))


def _pairs(node: Any, convert: Any) -> dict[str, Any]:
    """Return the members of one of R's linked lists, by name."""
    members = {}
    while node is not None and node.info.type.name == "LIST":
        members[str(convert(node.tag))] = node.value[0]
        node = node.value[1]
    return members


def _data_frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    """Make a frame, also if a column is a list or a matrix, as the result of `scale` is."""
    from rdata.conversion import dataframe_constructor

    flat = {}
    for name, column in columns.items():
        if isinstance(column, list):
            flat[name] = np.array([str(cell) for cell in column])
        elif np.ndim(column) == 2:
            parts = np.asanyarray(column).T
            for number, part in enumerate(parts, start=1):
                flat[f"{name}.{number}" if len(parts) > 1 else name] = part
        else:
            flat[name] = column
    return dataframe_constructor(flat, attributes)


def _without_declared_missing(values: np.ndarray, attributes: Mapping[str, Any]) -> Any:
    """Empty the values that SPSS declared as missing, in a column that the package haven read."""
    column = pd.Series(values)
    is_missing = column.isin(attributes.get("na_values", []))
    if "na_range" in attributes:
        is_missing |= column.between(*attributes["na_range"])
    return column.mask(is_missing).array
