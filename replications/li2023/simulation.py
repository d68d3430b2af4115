"""Simulate readers of a short parallel Mandarin and Cantonese text, with known effects."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.core.schema import bare
from analysis.study.plugins import Corpus
from analysis.text.spelling import syllables


@dataclass(frozen=True)
class Planted:
    """The true effects and SDs of the simulation, on the scale of log fixation duration."""

    cantonese: float = 0.30
    task_specific: float = -0.08
    per_syllable: float = 0.12
    per_bit: float = 0.015
    mandarin_noun: float = 0.40
    # This effect grows from 0 at three quarters of the sentence to its full size at the last word.
    cantonese_sentence_end: float = -0.40
    reader_sd: float = 0.08
    word_sd: float = 0.04
    fixation_sd: float = 0.25


PLANTED = Planted()
TASKS = ["NR", "TSR"]


def simulate_readings(seed: int, readers: int = 24) -> pd.DataFrame:
    """Return simulated observations, with a row for each reader, task and word.

    `readers` is the number of readers of each variety. Each reader reads every sentence in both
    tasks. Short words are skipped more often and refixated less often. No other variable affects
    these two probabilities.
    """
    rng = np.random.default_rng(seed)
    words = _text(seed)
    words["log_duration"] = _planted(words) + rng.normal(0, PLANTED.word_sd, len(words))
    sittings = pd.DataFrame(product(range(1, readers + 1), TASKS), columns=["reader", "task"])
    rows = words.merge(sittings, how="cross")
    participant = rows["group"].str[0] + rows.pop("reader").astype(str).str.zfill(2)
    is_second_task = rows["task"] == "TSR"

    pace = rng.normal(0, PLANTED.reader_sd, 2 * readers)[pd.factorize(participant)[0]]
    log_mean = rows.pop("log_duration") + pace + PLANTED.task_specific * is_second_task
    first, second, third = _fixations(log_mean, rows["length"], rng)
    readings = rows.assign(
        participant=participant,
        trial=rows["text"] + rows["text"].max() * is_second_task,
        ffd=first,
        sfd=second,
        tfd=first + np.nan_to_num(second) + np.nan_to_num(third),
        skipped=np.isnan(first).astype(int),
    )
    return readings.join(_judgements(readings, rng), on=["participant", "trial"])


def _text(seed: int) -> pd.DataFrame:
    """Return a row for each word, with made-up frequency, neighbourhood and surprisal.

    These values are derived from the text itself.
    """
    sentences = pd.read_csv(Path(__file__).with_suffix(".csv"))
    sentences["words"] = sentences["words"].str.split()
    words = sentences.explode("words", ignore_index=True)
    words[["word", "pos", "head"]] = words.pop("words").str.split("/", expand=True)

    types = words["word"].map(bare)
    occurrences = types.groupby([words["group"], types]).transform("size")
    share = occurrences / words.groupby("group").transform("size")
    noise = np.random.default_rng([seed, 1]).normal(0, 2, len(words))
    vocabulary = set(types)
    return words.assign(
        text=words["sentence"],
        position=words.groupby(["group", "sentence"]).cumcount() + 1,
        head=words["head"].astype(int),
        length=words["word"].map(syllables),
        frequency=(1e6 * share).round(),
        neighbourhood=[_neighbours(word, vocabulary) for word in types],
        surprisal=(noise - np.log2(share)).clip(lower=0.1),
    )


def _neighbours(word: str, vocabulary: set[str]) -> int:
    return sum(character in other for character in word for other in vocabulary)


def _planted(words: pd.DataFrame) -> pd.Series:
    is_cantonese = words["group"] == "Cantonese"
    place = words["position"] / words.groupby(["group", "text"]).transform("size")
    return (
        np.log(200)
        + PLANTED.cantonese * is_cantonese
        + PLANTED.per_syllable * (words["length"] - 1)
        + PLANTED.per_bit * (words["surprisal"] - words["surprisal"].mean())
        + PLANTED.mandarin_noun * (~is_cantonese & (words["pos"] == "NOUN"))
        + PLANTED.cantonese_sentence_end * is_cantonese * (4 * place - 3).clip(lower=0)
    )


def _fixations(log_mean: pd.Series, length: pd.Series, rng: np.random.Generator) -> np.ndarray:
    """Return the durations of the first three fixations on each row's word, or NaN if absent."""
    extra_syllables = length - 1
    chances = [expit(0.6 + 0.9 * extra_syllables), expit(-1 + 0.7 * extra_syllables), 0.25]
    would_happen = [rng.random(len(length)) < chance for chance in chances]
    happened = np.logical_and.accumulate(would_happen, axis=0)
    durations = np.exp(rng.normal(log_mean, PLANTED.fixation_sd, happened.shape)).round()
    return np.where(happened, durations, np.nan)


def _judgements(readings: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Return each trial's difficulty rating (1 to 5) and comprehension score.

    Trials with a longer time per word are rated as harder. Comprehension is random.
    """
    time = readings["tfd"].fillna(0).groupby([readings["participant"], readings["trial"]]).mean()
    felt = 3 + (time - time.mean()) / time.std() + rng.normal(0, 0.5, len(time))
    comprehension = rng.binomial(2, 0.7, len(time)) / 2
    return pd.DataFrame({"rating": felt.round().clip(1, 5), "comprehension": comprehension})


SIMULATION = Corpus(simulate_readings, simulated=True)
