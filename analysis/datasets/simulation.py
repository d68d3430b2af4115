"""Simulated readers of a short parallel Mandarin and Cantonese text, with known effects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.paths import bundled
from analysis.spelling import bare, syllables


@dataclass(frozen=True)
class Effects:
    """What is planted, on the log of every fixation's duration."""

    cantonese: float = 0.30
    task_specific: float = -0.08
    per_syllable: float = 0.12
    per_bit: float = 0.015
    mandarin_noun: float = 0.40
    cantonese_sentence_end: float = (
        -0.40
    )  # Reached at the last word, rising from 0 at three quarters.
    reader_sd: float = 0.08
    word_sd: float = 0.04
    fixation_sd: float = 0.25


PLANTED = Effects()


def example_text(seed: int) -> pd.DataFrame:
    """A row per word. Frequency, neighbourhood and surprisal are made up from counts in the text itself."""
    sentences = pd.read_csv(bundled("data", "example", "text.csv"))
    words = sentences.assign(words=sentences["words"].str.split()).explode(
        "words", ignore_index=True
    )
    words[["word", "pos", "head"]] = words.pop("words").str.split("/", expand=True)
    in_sentence = words.groupby(["group", "sentence"])["word"]
    types = words["word"].map(bare)
    share = types.groupby([words["group"], types]).transform("size") / words.groupby(
        "group"
    ).transform("size")
    noise = np.random.default_rng([seed, 1]).normal(0, 2, len(words))
    return words.assign(
        text=words["sentence"],
        position=in_sentence.cumcount() + 1,
        head=words["head"].astype(int),
        length=words["word"].map(syllables),
        frequency=(1e6 * share).round(),
        neighbourhood=[
            sum(char in other for char in word for other in set(types)) for word in types
        ],
        surprisal=(noise - np.log2(share)).clip(lower=0.1),
    )


def simulate_readings(seed: int, readers: int = 24, effects: Effects = PLANTED) -> pd.DataFrame:
    """The readings table of that many readers per variety, each reading every sentence in both tasks.

    Short words are skipped more and refixated less. Nothing else changes either probability.
    """
    rng = np.random.default_rng(seed)
    words = example_text(seed)
    words["log_duration"] = _planted(words, effects) + rng.normal(0, effects.word_sd, len(words))
    sittings = pd.MultiIndex.from_product(
        [range(1, readers + 1), ["NR", "TSR"]], names=["reader", "task"]
    )
    rows = words.merge(sittings.to_frame(index=False), how="cross")
    participant = rows["group"].str[0] + rows.pop("reader").astype(str).str.zfill(2)
    is_second_task = rows["task"] == "TSR"

    speed = rng.normal(0, effects.reader_sd, 2 * readers)[pd.factorize(participant)[0]]
    mean = rows.pop("log_duration") + speed + effects.task_specific * is_second_task
    extra_syllables = rows["length"] - 1
    chances = [expit(0.6 + 0.9 * extra_syllables), expit(-1 + 0.7 * extra_syllables), 0.25]
    happened = np.cumprod([rng.random(len(rows)) < chance for chance in chances], axis=0).astype(
        bool
    )
    drawn = np.exp(rng.normal(mean, effects.fixation_sd, happened.shape)).round()
    first, second, third = np.where(happened, drawn, np.nan)
    readings = rows.assign(
        participant=participant,
        trial=rows["text"] + rows["text"].max() * is_second_task,
        ffd=first,
        sfd=second,
        tfd=first + np.nan_to_num(second) + np.nan_to_num(third),
        skipped=(~happened[0]).astype(int),
    )
    return readings.join(_judgements(readings, rng), on=["participant", "trial"])


def _judgements(readings: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """A trial that took longer per word is rated harder, from 1 to 5. Comprehension is chance."""
    time = readings["tfd"].fillna(0).groupby([readings["participant"], readings["trial"]]).mean()
    felt = 3 + (time - time.mean()) / time.std() + rng.normal(0, 0.5, len(time))
    return pd.DataFrame(
        {"rating": felt.round().clip(1, 5), "comprehension": rng.binomial(2, 0.7, len(time)) / 2}
    )


def _planted(words: pd.DataFrame, effects: Effects) -> pd.Series:
    is_cantonese = words["group"] == "Cantonese"
    place = words["position"] / words.groupby(["group", "text"]).transform("size")
    return (
        np.log(200)
        + effects.cantonese * is_cantonese
        + effects.per_syllable * (words["length"] - 1)
        + effects.per_bit * (words["surprisal"] - words["surprisal"].mean())
        + effects.mandarin_noun * (~is_cantonese & (words["pos"] == "NOUN"))
        + effects.cantonese_sentence_end * is_cantonese * (4 * place - 3).clip(lower=0)
    )
