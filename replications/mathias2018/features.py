"""Compute features of a whole text, and of one reader's gaze on that text.

The features follow Chen et al. (2015) and Mathias et al. (2018).
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.stats import entropy
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from analysis.core.schema import TRIAL, is_fixated

FUNCTION_TAGS = ["ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"]
STYLE_TAGS = ["ADJ", "ADP", "NOUN", "VERB"]
TEXT_GROUPS = {
    "length": ["word_length", "sentence_length", "words", "vocabulary"],
    "complexity": ["syllables", "complex_words", "long_words", "reading_ease", "tree_depth"],
    "style": ["stop_words", *(f"share_{tag.lower()}" for tag in STYLE_TAGS)],
    "embeddings": ["sentence_similarity"],
    "language model": ["log_frequency", "unknown_words", "surprisal"],
    "sequence": ["tag_pair_entropy", "sentence_overlap"],
    "entity grid": ["entity_continuity"],
}
GAZE_GROUPS = {
    "fixation": [
        "gaze_per_word",
        "gaze_per_document",
        "fixation_duration",
        "fixations_per_word",
        "ffd",
        "sfd",
        "last_fixation",
    ],
    "regression": ["regressed_words", "regressions_per_word", "regression_time"],
    "interest area": ["skimming_ratio", "skip_rate", "runs_per_word"],
    "pupil and saccade": [
        "pupil",
        "pupil_left",
        "pupil_right",
        "saccade_duration",
        "saccade_amplitude",
    ],
}
OPTIONAL_MEASURES = [
    "tfd",
    "fixation_count",
    "ffd",
    "sfd",
    "last_fixation",
    "gaze",
    "go_past",
    "regression_in",
]
LONGEST_SACCADE = 150  # In ms. A longer gap between fixations is assumed to include a blink.


def text_features(
    words: pd.DataFrame, language: str = "", embeddings: np.ndarray | None = None
) -> dict[str, float]:
    """Return the features of one text, leaving out those whose input columns are missing."""
    types = words["word_type"]
    sentence = words["sentence"]
    features = {
        "word_length": words["length"].mean(),
        "sentence_length": len(words) / sentence.nunique(),
        "words": len(words),
        "vocabulary": types.nunique(),
        "long_words": (words["length"] > 5).mean(),
        "sentence_overlap": _carried_over(types, sentence),
    }
    if language == "en":
        features |= _readability(types, features["sentence_length"])
        features["stop_words"] = types.isin(ENGLISH_STOP_WORDS).mean()
    elif "pos" in words:
        features["stop_words"] = words["pos"].isin(FUNCTION_TAGS).mean()
    if "pos" in words:
        features |= _tag_features(words)
    if "depth" in words:
        features["tree_depth"] = words["depth"].groupby(sentence).max().mean()
    if "frequency" in words:
        features["log_frequency"] = np.log1p(words["frequency"]).mean()
        features["unknown_words"] = (words["frequency"] == 0).mean()
    if "surprisal" in words:
        features["surprisal"] = words["surprisal"].mean()
    if embeddings is not None and sentence.nunique() > 1:
        features["sentence_similarity"] = _sentence_similarity(embeddings, sentence)
    return features


def gaze_from_readings(readings: pd.DataFrame, key: Sequence[str] = TRIAL) -> pd.DataFrame:
    """Return gaze features from word-level measures, with a row for each trial.

    Each duration is a mean over the words that have a value. In `gaze_per_word`, a word that was
    not fixated counts as 0 ms.
    """
    rows = readings.assign(**{name: np.nan for name in OPTIONAL_MEASURES if name not in readings})
    if rows["tfd"].notna().any():
        # A time can also be empty because cleaning removed it. Such a time must not count as 0 ms.
        was_kept = rows["skipped"].notna() | rows["skipped"].isna().all()
        is_unfixated = (~is_fixated(rows)).astype(float).where(was_kept)
        rows = rows.assign(dwell=rows["tfd"].mask(is_unfixated == 1, 0), is_unfixated=is_unfixated)
    else:
        rows = rows.assign(dwell=np.nan, is_unfixated=np.nan)
    rows["regressing"] = rows["go_past"] - rows["gaze"]

    texts = rows.groupby(list(key), observed=True)
    table = texts.agg(
        gaze_per_word=("dwell", "mean"),
        fixations_per_word=("fixation_count", "mean"),
        skimming_ratio=("is_unfixated", "mean"),
        skip_rate=("skipped", "mean"),
        regressed_words=("regression_in", "mean"),
        regression_time=("regressing", "mean"),
        ffd=("ffd", "mean"),
        sfd=("sfd", "mean"),
        last_fixation=("last_fixation", "mean"),
    )
    table["gaze_per_document"] = table["gaze_per_word"] * texts.size()
    table["fixation_duration"] = table["gaze_per_word"] / table["fixations_per_word"]
    return table.dropna(axis="columns", how="all")


def gaze_from_fixations(fixations: pd.DataFrame, words: pd.Series) -> pd.DataFrame:
    """Return the gaze features that need individual fixations, with a row for each trial.

    These are runs, regressions, saccade durations and pupil sizes. `words` gives the number of
    words in each trial.
    """
    on_words = fixations[fixations["areas"] != ""]
    area = on_words["areas"].astype(str).str.split().str[0].astype(int)
    step = area.groupby([on_words[name] for name in TRIAL], observed=True).diff()
    moves = on_words[TRIAL].assign(runs_per_word=step != 0, regressions_per_word=step < 0)
    counts = moves.groupby(TRIAL, observed=True).sum()
    per_word = counts.reindex(words.index).div(words, axis="index")

    means = _saccades_and_pupils(fixations).groupby(TRIAL, observed=True).mean()
    return per_word.join(means).dropna(axis="columns", how="all")


def gaze_from_pages(visits: pd.DataFrame) -> pd.DataFrame:
    """Return gaze features from page visits, with a row for each `participant` and `text`.

    If a page is visited again, the time is added but the words are counted only once. A page
    without a record adds neither time nor words. For `gaze_per_document`, such a page is assumed to
    take the same time per word as the recorded pages.
    """
    key = ["participant", "text"]
    # These columns are means over a visit's fixations. Convert them to sums before pooling visits.
    per_fixation = ["pupil", "saccade_amplitude"]
    visits = visits.assign(**visits[per_fixation].mul(visits["fixations"], axis="index"))
    pages = visits.groupby([*key, "page"]).agg(
        words=("words", "first"),
        visited=("visited", "max"),
        fixations=("fixations", "sum"),
        dwell=("dwell", "sum"),
        pupil=("pupil", "sum"),
        saccade_amplitude=("saccade_amplitude", "sum"),
    )
    total = pages.groupby(key).sum()
    page_length = pages.groupby(["text", "page"])["words"].first()
    text_length = page_length.groupby("text").sum()

    table = total[per_fixation].div(total["fixations"], axis="index")
    table["gaze_per_word"] = total["dwell"] / total["words"]
    table["gaze_per_document"] = table["gaze_per_word"].mul(text_length, level="text")
    table["fixation_duration"] = total["dwell"] / total["fixations"]
    table["fixations_per_word"] = total["fixations"] / total["words"]
    table["skimming_ratio"] = 1 - total["visited"] / total["words"]
    return table


def _readability(types: pd.Series, sentence_length: float) -> dict[str, float]:
    """Return Flesch's reading ease and syllable counts, estimated from English spelling."""
    without_silent_e = types.str.replace(r"([^aeioul])e$", r"\1", regex=True)
    syllables = without_silent_e.str.count("[aeiouy]+").clip(lower=1)
    return {
        "syllables": syllables.mean(),
        "complex_words": (syllables >= 3).mean(),
        "reading_ease": 206.835 - 1.015 * sentence_length - 84.6 * syllables.mean(),
    }


def _tag_features(words: pd.DataFrame) -> dict[str, float]:
    tags = words["pos"]
    pairs = tags + " " + tags.shift()
    nouns = words["word_type"].where(tags.isin(["NOUN", "PROPN"]))
    features = {f"share_{tag.lower()}": (tags == tag).mean() for tag in STYLE_TAGS}
    features["tag_pair_entropy"] = entropy(pairs.value_counts(), base=2)
    features["entity_continuity"] = _carried_over(nouns, words["sentence"])
    return features


def _sentence_similarity(embeddings: np.ndarray, sentence: pd.Series) -> float:
    """Return the mean cosine similarity between the mean embeddings of adjacent sentences."""
    means = pd.DataFrame(embeddings).groupby(sentence.to_numpy(), sort=False).mean().to_numpy()
    directions = means / np.linalg.norm(means, axis=1, keepdims=True)
    return (directions[1:] * directions[:-1]).sum(axis=1).mean()


def _carried_over(types: pd.Series, sentence: pd.Series) -> float:
    """Return the mean share of a sentence's word types that occur in the previous sentence."""
    vocabularies = [set(words.dropna()) for _, words in types.groupby(sentence, sort=False)]
    shares = [len(before & after) / len(after) for before, after in pairwise(vocabularies) if after]
    return float(np.mean(shares)) if shares else np.nan


def _saccades_and_pupils(fixations: pd.DataFrame) -> pd.DataFrame:
    """Return each fixation's pupil size and the duration of the following saccade.

    The pupil size is in `pupil_left` or `pupil_right`, or in `pupil` if the data does not name the
    eye.
    """
    table = fixations[TRIAL]
    if "start" in fixations:
        next_start = fixations.groupby(TRIAL, observed=True)["start"].shift(-1)
        gap = next_start - fixations["start"] - fixations["duration"]
        table["saccade_duration"] = gap.where(gap < LONGEST_SACCADE)
    if "pupil" in fixations:
        eye = fixations.get("eye", pd.Series("", fixations.index)).astype(str).str.lower()
        table["pupil_left"] = fixations["pupil"].where(eye == "left")
        table["pupil_right"] = fixations["pupil"].where(eye == "right")
        table["pupil"] = fixations["pupil"].where(eye == "")
    return table
