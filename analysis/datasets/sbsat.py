"""SB-SAT (Ahn et al., 2020): 95 readers' gaze, page by page, on four passages whose difficulty they rated."""

import csv

import pandas as pd

from analysis.sources import fetch, source

FOLDS = 4
REGIMES = {
    "unseen_subject_seen_item": "readers",
    "seen_subject_unseen_item": "texts",
    "unseen_subject_unseen_item": "both",
}
SCORES = {
    "Unseen Reader": "readers",
    "Unseen Text": "texts",
    r"Unseen Text \& Reader": "both",
    "Average": "all",
}


def read_ratings() -> pd.DataFrame:
    """Returns `participant`, `text`, `rating` (0 to 3) and `comprehension`, the share of right answers."""
    names = {"subj": "participant", "book": "text", "difficulty": "rating", "acc": "comprehension"}
    return _read("18sat_labels.csv").rename(columns=names)[list(names.values())]


def read_words() -> pd.DataFrame:
    """Returns `text`, `page`, `position` and `word`."""
    lines = _read("texts_sb_sat.txt", sep="\t", quoting=csv.QUOTE_NONE)
    words = pd.DataFrame({"text": lines["title"].str.split("-").str[1], "page": lines["title"]})
    words = words.assign(word=lines["sentence"].str.split()).explode("word", ignore_index=True)
    return words.assign(position=words.groupby("text").cumcount() + 1)


def read_pages() -> pd.DataFrame:
    """A row per visit to a page of text: `participant`, `text`, `page`, its `words`, the words `visited`,
    `fixations`, `dwell` in ms, `pupil` and `saccade_amplitude`. The file's reading times are unused: some are negative.
    """
    names = {"RECORDING_SESSION_LABEL": "participant", "book_name": "text", "page_name": "page"}
    names |= {"VISITED_INTEREST_AREA_COUNT": "visited", "FIXATION_COUNT": "fixations"}
    names |= {"PUPIL_SIZE_MEAN": "pupil", "AVERAGE_SACCADE_AMPLITUDE": "saccade_amplitude"}
    visits = _read("18sat_trialfinal.csv", na_values=".").query("type == 'reading'")
    return (
        visits[list(names)]
        .rename(columns=names)
        .assign(
            dwell=visits["FIXATION_COUNT"] * visits["AVERAGE_FIXATION_DURATION"],
            words=visits["page_name"].map(read_words()["page"].value_counts()),
        )
    )


def read_folds() -> pd.DataFrame:
    """EyeBench's folds: `fold`, `participant`, `text` and `split`, in which validation rows count as `train`."""
    rows = pd.concat(
        _read(f"eyebench_fold_{fold}_trial_ids_by_regime.csv").assign(fold=fold)
        for fold in range(FOLDS)
    )
    split = (
        rows["regime"]
        .map({f"test_{regime}": name for regime, name in REGIMES.items()})
        .fillna("train")
    )
    rows = rows.rename(
        columns={"participant_id": "participant", "unique_paragraph_id": "text"}
    ).assign(split=split)
    return rows[["fold", "participant", "text", "split"]].drop_duplicates(
        ignore_index=True
    )  # Listed once per question.


def read_benchmark() -> pd.DataFrame:
    """EyeBench's RMSE on each split, for its constant baseline, its random forest and its best model."""
    table = _read("eyebench_SBSAT_STD_test.csv")
    scores = pd.DataFrame(
        {
            name: table[f"{column}_RMSE"].str.split().str[0].astype(float)
            for column, name in SCORES.items()
        }
    )
    scores.insert(0, "model", table["Model"].str.split("~").str[0])
    return scores[
        scores["model"].str.match("Majority|Random Forest")
        | (scores.index == scores["all"].idxmin())
    ]


def _read(name: str, **options: object) -> pd.DataFrame:
    return pd.read_csv(fetch(source(f"sbsat/{name}")), **options)
