"""The files that say what the words were: plain texts, and a segmentation of characters."""

from pathlib import Path

import pandas as pd

from analysis.errors import GazeError
from analysis.io.exports import Copy, Instructions, read_side_table
from analysis.io.files import note_encoding, sheets_of
from analysis.io.folders import locate, table_files
from analysis.io.strings import read_text
from analysis.labels import listed
from analysis.log import Log
from analysis.reading.merging import WORD_NUMBER, WORD_NUMBERS, Segmentation, parse_segmentation
from analysis.settings import Data


def read_texts(data: Data, folder: Path, key: str, log: Log) -> pd.DataFrame:
    """The `position` and `word` of each line's words. The lines with words are numbered from 1."""
    path = _file(str(data.texts), folder)
    content, encoding = read_text(path, data.encoding)
    if not content.isascii():
        note_encoding(path.name, encoding, data.encoding, log)
    rows = [
        (str(number), position, word)
        for number, words in enumerate(parse_segmentation(content), start=1)
        for position, word in enumerate(words, start=1)
    ]
    if not rows:
        raise GazeError(f"{path} is empty.")
    table = pd.DataFrame(rows, columns=[key, "position", "word"])
    return table.astype({key: "category", "word": "category"})


def read_segmentation(data: Data, folder: Path, log: Log) -> Segmentation | None:
    """A table of each area's word, if the file has a header; and else a line for each text."""
    if not data.segmentation:
        return None
    path = _file(data.segmentation, folder)
    columns = dict(data.columns)
    numbers = columns.pop("word_number", WORD_NUMBERS)
    instructions = Instructions(
        columns, encoding=data.encoding, copies={WORD_NUMBER: Copy(numbers, True)}
    )
    request = instructions.request
    if not any(request.header_rank(sheet.names)[0] >= 2 for sheet in sheets_of(path, request)):
        return parse_segmentation(read_text(path)[0])

    table = read_side_table(path, instructions, log).table
    if not {"position", WORD_NUMBER} <= set(table):
        raise GazeError(
            f"{path} needs a column for each area's position, and one for its word's number, such "
            f"as {listed(numbers)}. Name them as position and word_number, with --column or under "
            "data.columns in the study file."
        )
    return table


def _file(name: str, folder: Path) -> Path:
    (path,) = locate([name], folder)
    if table_files([path]) != [path]:
        raise GazeError(f"{path} is a folder, but one file is needed.")
    return path
