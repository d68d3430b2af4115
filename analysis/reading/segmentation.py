"""Read the words of the texts, and merge one-character interest areas into words."""

import unicodedata
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import regex

from analysis.core.errors import GazeError, listed, name_row
from analysis.core.log import Log
from analysis.core.schema import TRIAL
from analysis.reading.cells import read_text, recode
from analysis.reading.columns import EDGES, KEYS, find_column
from analysis.reading.files import note_encoding, sheets_of, table_files
from analysis.reading.join import joined
from analysis.reading.naming import FileReader, Rows
from analysis.reading.options import Source

# In a segmentation table, this column gives the number of the word that each area belongs to.
# WORD_NUMBERS lists the usual names of that column in users' files.
WORD_NUMBER = "segment"
WORD_NUMBERS = ["word_number", "word_id", "word_index", "word_nr", "word_position"]

# A segmentation is either a list of each text's words, or a table of each area's WORD_NUMBER.
Segmentation: TypeAlias = list[list[str]] | pd.DataFrame


def parse_segmentation(text: str) -> list[list[str]]:
    """Return the words of each line. A line holds one text, with spaces between its words."""
    lines = unicodedata.normalize("NFC", text).splitlines()
    return [line.split() for line in lines if line.strip()]


def merge_areas(
    areas: pd.DataFrame, segmentation: Segmentation, trials: pd.DataFrame
) -> tuple[pd.DataFrame, np.ndarray]:
    """Merge the areas into words, and return the words and each area's row number among them.

    The words are numbered from 1 in each trial.
    """
    if isinstance(segmentation, pd.DataFrame):
        words, rows = _by_table(areas, segmentation, trials)
    else:
        words, rows = _by_lines(areas, segmentation, trials)
    merged = areas.groupby(rows).agg({name: EDGES.get(name, "first") for name in areas})
    return merged.assign(word=words, position=merged.groupby("trial_id").cumcount() + 1), rows


def read_texts(source: Source, key: str, log: Log) -> pd.DataFrame:
    """Read the file `source.texts`, and return a row per word with its `position` and `word`.

    Each line that is not blank is one text. The column `key` numbers these lines from 1.
    """
    path = _file(str(source.texts))
    content, encoding = read_text(path, source.encoding)
    if not content.isascii():
        note_encoding(path.name, encoding, source.encoding, log)
    rows = [
        (str(number), position, word)
        for number, words in enumerate(parse_segmentation(content), start=1)
        for position, word in enumerate(words, start=1)
    ]
    if not rows:
        raise GazeError(f"{path} is empty. Write each text on a line of its own.")
    table = pd.DataFrame(rows, columns=[key, "position", "word"])
    return table.astype({key: "category", "word": "category"})


def read_segmentation(source: Source, log: Log) -> Segmentation | None:
    """Read the file `source.segmentation`, or return None if there is none.

    A file with a header is read as a table of each area's word number. Any other file is read as
    one text per line.
    """
    if not source.segmentation:
        return None
    path = _file(source.segmentation)
    usual = source.columns.get("word_number", WORD_NUMBERS)
    plain = source.without_rules
    request = FileReader(plain).request
    request = replace(request, known=[*request.known, *usual])
    headers = [sheet.names for sheet in sheets_of(path, request)]
    if not any(request.header_rank(names)[0] >= 2 for names in headers):
        return parse_segmentation(read_text(path, source.encoding)[0])

    present = [
        name
        for name in usual
        if find_column(str(path), max(headers, key=request.header_rank), name)
    ]
    columns = source.columns | {WORD_NUMBER: [*present, *usual][:1]}
    reader = FileReader(plain.model_copy(update={"columns": columns}), log=log)
    table = reader.read_side_tables([path])[path.name].table
    if not {"position", WORD_NUMBER} <= set(table):
        raise GazeError(
            f"{path} needs a column for each area's position, and one for its word's number, such "
            f"as {listed(usual)}. Name them as position and word_number, with --column or under "
            "data.columns in the study file."
        )
    return table


def _by_table(
    areas: pd.DataFrame, table: pd.DataFrame, trials: pd.DataFrame
) -> tuple[list[str], np.ndarray]:
    of_trial = trials.filter(KEYS).iloc[areas["trial_id"]].set_axis(areas.index)
    places = areas.filter([*KEYS, "position"]).assign(**of_trial)
    table = table.filter([*KEYS, "position", WORD_NUMBER, "file"])
    number = joined(Rows(places), Rows(table), "the segmentation", [], Log()).table[WORD_NUMBER]
    unlisted = places[number.isna() & (areas["word"] != "")]
    if len(unlisted):
        raise GazeError(
            f"The segmentation gives no word for {name_row(unlisted, list(places))}. Add a row for "
            "this area."
        )
    trial = areas["trial_id"]
    # A blank area joins the next word.
    number = number.groupby(trial).bfill().groupby(trial).ffill()
    rows = (number != number.groupby(trial).shift()).cumsum().to_numpy() - 1
    return areas["word"].astype(str).groupby(rows).sum().tolist(), rows


def _by_lines(
    areas: pd.DataFrame, segmentation: list[list[str]], trials: pd.DataFrame
) -> tuple[list[str], np.ndarray]:
    words_of_text = _by_text(segmentation)
    labels = recode(areas["word"], _letters).astype(str)
    all_words: list[str] = []
    rows_by_trial = []
    for trial_id, trial_labels in labels.groupby(areas["trial_id"]):
        characters = trial_labels.tolist()
        text = "".join(characters)
        trial = name_row(trials.iloc[[trial_id]], TRIAL)
        if text not in words_of_text:
            raise GazeError(
                f"The segmentation has no line for the text of {trial}: {text[:60]!r}. Add this "
                "text, with spaces between its words."
            )
        words = words_of_text[text]
        rows_by_trial.append(len(all_words) + _word_of_each_area(characters, words, trial))
        all_words += words
    return all_words, np.concatenate(rows_by_trial)


def _letters(text: str) -> str:
    """Return the visible characters of the text.

    Accents are separated from their letters, because an accent may have its own interest area.
    """
    return regex.sub(r"[\s\p{Cf}]", "", unicodedata.normalize("NFD", text))


def _by_text(segmentation: list[list[str]]) -> dict[str, list[str]]:
    words_of_text: dict[str, list[str]] = {}
    for words in segmentation:
        if words_of_text.setdefault(_letters("".join(words)), words) != words:
            line = " ".join(words)
            raise GazeError(
                f"The segmentation divides one text in two ways: {line[:60]!r}. Keep only one of "
                "the lines."
            )
    return words_of_text


def _word_of_each_area(characters: list[str], words: list[str], trial: str) -> np.ndarray:
    """Return the index of the word that each area belongs to. A blank area joins the next word."""
    area_ends = np.cumsum([len(label) for label in characters])
    word_ends = np.cumsum([len(_letters(word)) for word in words])
    if not np.isin(word_ends, area_ends).all():
        raise GazeError(
            f"The segmentation splits an area of {trial} between two words. Put word boundaries "
            "only between areas."
        )
    area_starts = np.append(0, area_ends[:-1])
    return np.searchsorted(word_ends, area_starts, side="right").clip(max=len(words) - 1)


def _file(name: str) -> Path:
    path = Path(name).expanduser()
    if table_files([path]) != [path]:
        raise GazeError(f"{path} is a folder, but one file is needed. Give the path of the file.")
    return path
