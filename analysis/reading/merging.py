"""Areas of one character -> areas of one word."""

import unicodedata
from typing import TypeAlias

import numpy as np
import pandas as pd
import regex

from analysis.errors import GazeError, name_row
from analysis.io.columns import KEYS
from analysis.io.exports import COPY
from analysis.io.strings import recode
from analysis.log import Log
from analysis.reading.sides import joined
from analysis.schema import TRIAL

EDGES = {"left": "min", "top": "min", "right": "max", "bottom": "max"}
# A table's column that says which word each area is in, and what else it may be called.
WORD_NUMBER = f"{COPY}word_number"
WORD_NUMBERS = ["word_number", "word_id", "word_index", "word_nr", "word_position"]

# Each text's words, or a table of each area's WORD_NUMBER.
Segmentation: TypeAlias = list[list[str]] | pd.DataFrame


def parse_segmentation(text: str) -> list[list[str]]:
    """A line for each trial's text, with spaces between its words."""
    lines = unicodedata.normalize("NFC", text).splitlines()
    return [line.split() for line in lines if line.strip()]


def merge_areas(
    areas: pd.DataFrame, segmentation: Segmentation, trials: pd.DataFrame
) -> tuple[pd.DataFrame, np.ndarray]:
    """The words, numbered from 1 in each trial, and each area's row among them."""
    if isinstance(segmentation, pd.DataFrame):
        words, rows = _by_table(areas, segmentation, trials)
    else:
        words, rows = _by_lines(areas, segmentation, trials)
    merged = areas.groupby(rows).agg({name: EDGES.get(name, "first") for name in areas})
    return merged.assign(word=words, position=merged.groupby("trial_id").cumcount() + 1), rows


def _by_table(
    areas: pd.DataFrame, table: pd.DataFrame, trials: pd.DataFrame
) -> tuple[list[str], np.ndarray]:
    of_trial = trials.filter(KEYS).iloc[areas["trial_id"]].set_axis(areas.index)
    places = areas.filter([*KEYS, "position"]).assign(**of_trial)
    table = table.filter([*KEYS, "position", WORD_NUMBER, "file"])
    number = joined(places, table, "the segmentation", [], Log())[WORD_NUMBER]
    unlisted = places[number.isna() & (areas["word"] != "")]
    if len(unlisted):
        raise GazeError(f"The segmentation gives no word for {name_row(unlisted, list(places))}.")
    trial = areas["trial_id"]
    number = number.groupby(trial).bfill().groupby(trial).ffill()  # A blank joins the next word.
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
            raise GazeError(f"The segmentation has no line for the text of {trial}: {text[:60]!r}.")
        words = words_of_text[text]
        rows_by_trial.append(len(all_words) + _word_of_each_area(characters, words, trial))
        all_words += words
    return all_words, np.concatenate(rows_by_trial)


def _letters(text: str) -> str:
    """What is visible, with accents apart from their letters, since each may have its own area."""
    return regex.sub(r"[\s\p{Cf}]", "", unicodedata.normalize("NFD", text))


def _by_text(segmentation: list[list[str]]) -> dict[str, list[str]]:
    words_of_text: dict[str, list[str]] = {}
    for words in segmentation:
        if words_of_text.setdefault(_letters("".join(words)), words) != words:
            line = " ".join(words)
            raise GazeError(f"The segmentation divides one text in two ways: {line[:60]!r}.")
    return words_of_text


def _word_of_each_area(characters: list[str], words: list[str], trial: str) -> np.ndarray:
    """A blank area joins the next word."""
    area_ends = np.cumsum([len(label) for label in characters])
    word_ends = np.cumsum([len(_letters(word)) for word in words])
    if not np.isin(word_ends, area_ends).all():
        raise GazeError(f"The segmentation splits an area of {trial} between two words.")
    area_starts = np.append(0, area_ends[:-1])
    return np.searchsorted(word_ends, area_starts, side="right").clip(max=len(words) - 1)
