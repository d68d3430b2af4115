"""Areas of one character -> areas of one word."""

import unicodedata

import numpy as np
import pandas as pd

from analysis.errors import GazeError
from analysis.reading.normalization import name_row

EDGES = {"left": "min", "top": "min", "right": "max", "bottom": "max"}


def parse_segmentation(text: str) -> list[list[str]]:
    """A line for each trial's text, with spaces between its words."""
    return [
        line.split() for line in unicodedata.normalize("NFC", text).splitlines() if line.strip()
    ]


def merge_areas(
    areas: pd.DataFrame, segmentation: list[list[str]], trials: pd.DataFrame
) -> tuple[pd.DataFrame, np.ndarray]:
    """The words, numbered from 1 in each trial, and each area's row among them. A blank area joins the next word."""
    lines: dict[str, list[str]] = {}
    for words in segmentation:
        if lines.setdefault("".join(words), words) != words:
            raise GazeError(
                f"The segmentation divides one text in two ways: {' '.join(words)[:60]!r}."
            )
    labels = areas["word"].astype(str).str.replace(r"\s", "", regex=True)
    spelt: list[str] = []
    word_of_area = []
    for trial, own in labels.groupby(areas["trial_id"]):
        characters = own.tolist()
        text, place = "".join(characters), name_row(trials.iloc[[trial]], ["participant", "trial"])
        if (line := lines.get(text)) is None:
            raise GazeError(f"The segmentation has no line for the text of {place}: {text[:60]!r}.")
        area_ends, word_ends = (
            np.cumsum([len(piece) for piece in pieces]) for pieces in (characters, line)
        )
        if not np.isin(word_ends, area_ends).all():
            raise GazeError(f"The segmentation splits an area of {place} between two words.")
        word = np.searchsorted(word_ends, np.r_[0, area_ends[:-1]], side="right").clip(
            max=len(line) - 1
        )
        word_of_area.append(word + len(spelt))
        spelt += line
    rows = np.concatenate(word_of_area)
    merged = areas.groupby(rows).agg({name: EDGES.get(name, "first") for name in areas})
    return merged.assign(word=spelt, position=merged.groupby("trial_id").cumcount() + 1), rows
