"""Load SB-SAT (Ahn et al., 2020), in which 95 readers read and rated four passages.

The gaze measures are available for each page, not for each word.
"""

import csv
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.sources import fetch, source
from analysis.study.plugins import Corpus

FOLDS = 4
RATING_COLUMNS = {
    "subj": "participant",
    "book": "text",
    "difficulty": "rating",
    "acc": "comprehension",
}
VISIT_COLUMNS = {
    "RECORDING_SESSION_LABEL": "participant",
    "book_name": "text",
    "page_name": "page",
    "VISITED_INTEREST_AREA_COUNT": "visited",
    "FIXATION_COUNT": "fixations",
    "PUPIL_SIZE_MEAN": "pupil",
    "AVERAGE_SACCADE_AMPLITUDE": "saccade_amplitude",
}
SPLITS = {
    "test_unseen_subject_seen_item": "readers",
    "test_seen_subject_unseen_item": "texts",
    "test_unseen_subject_unseen_item": "both",
}
SCORES = {
    "readers": "Unseen Reader_RMSE",
    "texts": "Unseen Text_RMSE",
    "both": r"Unseen Text \& Reader_RMSE",
    "all": "Average_RMSE",
}


@dataclass(frozen=True)
class RatedPages:
    """Ratings of texts for which gaze is known only for whole pages.

    - `ratings` has `participant`, `text`, `rating` and `comprehension`.
    - `visits` has a row for each visit to a page.
    - `folds` gives the `split` of each participant and text in each `fold`.
    - `benchmark` has the published scores on those folds.
    """

    ratings: pd.DataFrame
    visits: pd.DataFrame
    folds: pd.DataFrame
    benchmark: pd.DataFrame


def load_pages() -> RatedPages:
    """Return SB-SAT's ratings, page visits, folds and published scores.

    Ratings run from 0 to 3, and comprehension is the share of correct answers.
    """
    ratings = _read("18sat_labels.csv")[list(RATING_COLUMNS)].rename(columns=RATING_COLUMNS)
    return RatedPages(ratings, _visits(load_words()), _folds(), _benchmark())


def load_words() -> pd.DataFrame:
    """Return a row for each word of the four passages, with the word's page."""
    lines = _read("texts_sb_sat.txt", sep="\t", quoting=csv.QUOTE_NONE)
    pages = pd.DataFrame(
        {
            "text": lines["title"].str.split("-").str[1],
            "page": lines["title"],
            "word": lines["sentence"].str.split(),
        }
    )
    words = pages.explode("word", ignore_index=True)
    return words.assign(position=words.groupby("text").cumcount() + 1)


def _visits(words: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each visit to a page.

    Some of the file's reading times are negative, so `dwell` is computed from the fixations
    instead.
    """
    rows = _read("18sat_trialfinal.csv", na_values=".").query("type == 'reading'")
    visits = rows[list(VISIT_COLUMNS)].rename(columns=VISIT_COLUMNS)
    visits["dwell"] = rows["FIXATION_COUNT"] * rows["AVERAGE_FIXATION_DURATION"]
    visits["words"] = visits["page"].map(words["page"].value_counts())
    return visits


def _folds() -> pd.DataFrame:
    """Return EyeBench's folds. Its validation rows are used here as training rows."""
    rows = pd.concat(
        _read(f"eyebench_fold_{fold}_trial_ids_by_regime.csv").assign(fold=fold)
        for fold in range(FOLDS)
    )
    rows = rows.rename(columns={"participant_id": "participant", "unique_paragraph_id": "text"})
    rows["split"] = rows["regime"].map(SPLITS).fillna("train")
    once_per_question = rows[["fold", "participant", "text", "split"]]
    return once_per_question.drop_duplicates(ignore_index=True)


def _benchmark() -> pd.DataFrame:
    """Return EyeBench's RMSE on each split for its baseline, random forest and best model."""
    table = _read("eyebench_SBSAT_STD_test.csv")
    scores = pd.DataFrame({"model": table["Model"].str.split("~").str[0]})
    for split, column in SCORES.items():
        scores[split] = table[column].str.split().str[0].astype(float)
    is_best = scores.index == scores["all"].idxmin()
    return scores[scores["model"].str.match("Majority|Random Forest") | is_best]


def _read(name: str, **options: Any) -> pd.DataFrame:
    return pd.read_csv(fetch(source(f"sbsat/{name}")), **options)


SBSAT = Corpus(load_words, folder="sbsat", has_measures=False)
