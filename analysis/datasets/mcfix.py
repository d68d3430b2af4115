"""MCFIX (Li et al., 2023): word means of Mandarin and Cantonese readers. See docs/mcfix.md."""

import csv
from difflib import SequenceMatcher
from typing import Literal

import numpy as np
import pandas as pd

from analysis.sources import fetch, source
from analysis.spelling import bare

Version = Literal["release", "features"]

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


def read_release() -> pd.DataFrame:
    """The May 2023 release, with the surprisal of the earlier files and the inferred number of readers."""
    words, scored = _read("release"), read_features()
    for group, target in words.groupby("group"):
        words.loc[target.index, SURPRISALS] = _carry_surprisal(
            scored[scored["group"] == group], target
        )
    return words.assign(n_readers=_count_readers(words))


def read_features() -> pd.DataFrame:
    """The February 2023 files, on which the prediction experiment ran."""
    return _read("features")


def _read(version: Version) -> pd.DataFrame:
    files = [_read_file(version, group, task) for group in SCRIPTS for task in TASKS]
    return pd.concat(files, ignore_index=True)


def _read_file(version: Version, group: str, task: str) -> pd.DataFrame:
    path = fetch(source(f"mcfix/{version}/{SCRIPTS[group]}_{task}_first.csv"))
    table = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
    words = table.filter(COLUMNS).rename(columns=COLUMNS).replace({"pos": {"V": "VERB"}})
    words = words.sort_values("sentence", kind="stable")  # Two files start mid-text.
    position = words.groupby("sentence").cumcount() + 1
    keys = pd.DataFrame(
        {"group": group, "task": task, "text": words["sentence"], "position": position}
    )
    return keys.join(words)


def _carry_surprisal(scored: pd.DataFrame, words: pd.DataFrame) -> pd.DataFrame:
    """Align the two versions sentence by sentence, punctuation aside, trying the same task first."""
    copies = _sentences(scored)
    origin: dict[int, int] = {}
    for (task, text), sentence in _sentences(words).items():
        for other_task in sorted(TASKS, key=lambda name: name != task):
            copy = copies.get((other_task, text), {})
            matcher = SequenceMatcher(
                None, list(sentence.values()), list(copy.values()), autojunk=False
            )
            for ours, theirs, size in matcher.get_matching_blocks():
                pairs = zip(list(sentence)[ours:][:size], list(copy)[theirs:][:size], strict=True)
                origin.update((row, match) for row, match in pairs if row not in origin)
    return scored.loc[list(origin.values()), SURPRISALS].set_axis(list(origin)).reindex(words.index)


def _sentences(words: pd.DataFrame) -> dict[tuple[str, int], dict[int, str]]:
    """For each task and text, its rows' words without punctuation."""
    spellings = {word: bare(word) for word in words["word"].unique()}
    sentences: dict[tuple[str, int], dict[int, str]] = {}
    for row, task, text, word in zip(
        words.index, *(words[name].tolist() for name in ("task", "text", "word")), strict=True
    ):
        sentences.setdefault((task, text), {})[row] = spellings[word]
    return sentences


def _count_readers(words: pd.DataFrame) -> pd.Series:
    """14 or 15 for each sentence: whichever turns more of its means back into whole milliseconds."""
    means = words[["ffd", "sfd", "tfd"]].to_numpy()
    whole = {
        n: np.isclose(means * n, np.round(means * n), rtol=0, atol=1e-6).sum(axis=1)
        for n in (14, 15)
    }
    by_sentence = (
        pd.DataFrame(whole).groupby([words["group"], words["task"], words["text"]]).transform("sum")
    )
    return by_sentence.idxmax(axis=1)
