"""Load MCFIX (Li et al., 2023), which has the word means of Mandarin and Cantonese readers.

docs/mcfix.md describes the corpus and its two versions.
"""

import csv
from difflib import SequenceMatcher
from typing import Literal

import numpy as np
import pandas as pd

from analysis.core.schema import bare
from analysis.sources import fetch, source
from analysis.study.plugins import Corpus

Version = Literal["release", "features"]
Sentence = dict[int, str]  # Maps each row's index to its word, without punctuation.

SCRIPTS = {"Mandarin": "simp", "Cantonese": "trad"}
TASKS = ("NR", "TSR")
SURPRISALS = ["surprisal_clue", "surprisal_jed351"]
COLUMNS = {
    "SENTENCE": "sentence",
    "IA_LABEL": "word",
    "pure_token": "word_type",
    "upos*": "pos",
    "Freq": "frequency",
    "N_SYL": "length",
    "LD2ROOT": "root_distance",
    "LD2HEAD": "head_distance",
    "DEPTH2ROOT": "depth",
    "Neighbors_Num": "neighbourhood",
    "Sp_clue": "surprisal_clue",
    "Sp_jed351": "surprisal_jed351",
    "Pre_Punct": "punctuation_before",
    "Post_Punct": "punctuation_after",
    "IA_FIRST_FIXATION_DURATION": "ffd",
    "STD_IA_FIRST_FIXATION_DURATION": "ffd_sd",
    "IA_SECOND_FIXATION_DURATION": "sfd",
    "STD_IA_SECOND_FIXATION_DURATION": "sfd_sd",
    "TOTAL_DURATION": "tfd",
    "STD_TOTAL_DURATION": "tfd_sd",
}


def load_release() -> pd.DataFrame:
    """Return the words of the May 2023 release.

    Surprisal is copied from the February 2023 files. The number of readers, `n_readers`, is
    inferred from the means.
    """
    words = _read("release")
    scored = _read("features")
    for group, rows in words.groupby("group"):
        words.loc[rows.index, SURPRISALS] = _carry_surprisal(scored[scored["group"] == group], rows)
    return words.assign(n_readers=_count_readers(words))


def load_features() -> pd.DataFrame:
    """Return the words of the February 2023 files, which the paper used for prediction.

    `file_row` records the order of the rows, because the authors' folds depend on that order.
    """
    words = _read("features")
    return words.assign(file_row=words.index)


def _read(version: Version) -> pd.DataFrame:
    files = [_read_file(version, group, task) for group in SCRIPTS for task in TASKS]
    return pd.concat(files, ignore_index=True)


def _read_file(version: Version, group: str, task: str) -> pd.DataFrame:
    path = fetch(source(f"mcfix/{version}/{SCRIPTS[group]}_{task}_first.csv"))
    table = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
    words = table.filter(COLUMNS).rename(columns=COLUMNS).replace({"pos": {"V": "VERB"}})
    position = words.groupby("sentence").cumcount() + 1
    keys = {"group": group, "task": task, "text": words["sentence"], "position": position}
    return pd.DataFrame(keys).join(words)


def _carry_surprisal(scored: pd.DataFrame, words: pd.DataFrame) -> pd.DataFrame:
    """Return the surprisals in `scored` for the matching rows of `words`.

    The two versions are aligned sentence by sentence, ignoring punctuation. A match in the same
    task is preferred to a match in the other task.
    """
    copies = _sentences(scored)
    scored_row: dict[int, int] = {}
    for (task, text), sentence in _sentences(words).items():
        for other_task in sorted(TASKS, key=lambda name: name != task):
            for row, match in _align(sentence, copies.get((other_task, text), {})):
                scored_row.setdefault(row, match)
    surprisals = scored.loc[list(scored_row.values()), SURPRISALS]
    return surprisals.set_axis(list(scored_row)).reindex(words.index)


def _sentences(words: pd.DataFrame) -> dict[tuple[str, int], Sentence]:
    spellings = {word: bare(word) for word in words["word"].unique()}
    sentences: dict[tuple[str, int], Sentence] = {}
    for row, task, text, word in words[["task", "text", "word"]].itertuples():
        sentences.setdefault((task, text), {})[row] = spellings[word]
    return sentences


def _align(first: Sentence, second: Sentence) -> list[tuple[int, int]]:
    """Return the pairs of rows that hold the same word in the two versions of a sentence."""
    matcher = SequenceMatcher(None, list(first.values()), list(second.values()), autojunk=False)
    first_rows = list(first)
    second_rows = list(second)
    return [
        (first_rows[block.a + step], second_rows[block.b + step])
        for block in matcher.get_matching_blocks()
        for step in range(block.size)
    ]


def _count_readers(words: pd.DataFrame) -> pd.Series:
    """Infer whether each sentence had 14 or 15 readers.

    A mean times the true number of readers is a whole number of milliseconds. We choose the number
    for which this is true of more of the sentence's means.
    """
    means = words[["ffd", "sfd", "tfd"]].to_numpy()
    whole = pd.DataFrame(index=words.index)
    for readers in (14, 15):
        totals = means * readers
        whole[readers] = np.isclose(totals, totals.round(), rtol=0, atol=1e-6).sum(axis=1)
    sentences = whole.groupby([words["group"], words["task"], words["text"]])
    return sentences.transform("sum").idxmax(axis="columns")


RELEASE = Corpus(load_release, folder="mcfix")
FEATURES = Corpus(load_features, folder="mcfix")
