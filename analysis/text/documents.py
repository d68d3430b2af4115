"""Features of a whole text, and of one reader's gaze on it (Chen et al., 2015; Mathias et al., 2018)."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.stats import entropy
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from analysis.schema import TRIAL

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


def text_features(
    words: pd.DataFrame, language: str = "", embeddings: np.ndarray | None = None
) -> dict[str, float]:
    """Those features of one text that its columns allow. English syllables are counted from the spelling."""
    types, sentence = words["word_type"], words["sentence"]
    found = {
        "word_length": words["length"].mean(),
        "sentence_length": len(words) / sentence.nunique(),
        "words": len(words),
        "vocabulary": types.nunique(),
        "long_words": (words["length"] > 5).mean(),
        "sentence_overlap": _carried_over(types, sentence),
    }
    if language == "en":
        syllables = (
            types.str.replace(r"([^aeioul])e$", r"\1", regex=True)
            .str.count("[aeiouy]+")
            .clip(lower=1)
        )
        found |= {"syllables": syllables.mean(), "complex_words": (syllables >= 3).mean()}
        found["reading_ease"] = 206.835 - 1.015 * found["sentence_length"] - 84.6 * syllables.mean()
        found["stop_words"] = types.isin(ENGLISH_STOP_WORDS).mean()
    if "pos" in words:
        tags = words["pos"]
        found.setdefault("stop_words", tags.isin(FUNCTION_TAGS).mean())
        found |= {f"share_{tag.lower()}": (tags == tag).mean() for tag in STYLE_TAGS}
        found["tag_pair_entropy"] = entropy((tags + " " + tags.shift()).value_counts(), base=2)
        found["entity_continuity"] = _carried_over(
            types.where(tags.isin(["NOUN", "PROPN"])), sentence
        )
    if "depth" in words:
        found["tree_depth"] = words["depth"].groupby(sentence).max().mean()
    if "frequency" in words:
        found |= {
            "log_frequency": np.log1p(words["frequency"]).mean(),
            "unknown_words": (words["frequency"] == 0).mean(),
        }
    if "surprisal" in words:
        found["surprisal"] = words["surprisal"].mean()
    if embeddings is not None and sentence.nunique() > 1:
        means = pd.DataFrame(embeddings).groupby(sentence.to_numpy(), sort=False).mean().to_numpy()
        unit = means / np.linalg.norm(means, axis=1, keepdims=True)
        found["sentence_similarity"] = (unit[1:] * unit[:-1]).sum(axis=1).mean()
    return found


def gaze_from_readings(readings: pd.DataFrame, key: Sequence[str] = TRIAL) -> pd.DataFrame:
    """A row for each reading of a text. Durations are means over the words that have them."""
    absent = [
        "tfd",
        "fixation_count",
        "ffd",
        "sfd",
        "last_fixation",
        "gaze",
        "go_past",
        "regression_in",
    ]
    rows = readings.assign(**{name: np.nan for name in absent if name not in readings})
    has_dwell = rows["tfd"].notna().any()
    texts = rows.assign(
        dwell=rows["tfd"].fillna(0) if has_dwell else np.nan,
        is_unfixated=rows["tfd"].isna() if has_dwell else np.nan,
        regressing=rows["go_past"] - rows["gaze"],
    ).groupby(list(key), observed=True)
    means = {
        "gaze_per_word": "dwell",
        "fixations_per_word": "fixation_count",
        "skimming_ratio": "is_unfixated",
    }
    means |= {
        "skip_rate": "skipped",
        "regressed_words": "regression_in",
        "regression_time": "regressing",
    }
    means |= {name: name for name in ("ffd", "sfd", "last_fixation")}
    table = texts.agg(**{name: (column, "mean") for name, column in means.items()})
    table["gaze_per_document"] = table["gaze_per_word"] * texts.size()
    table["fixation_duration"] = table["gaze_per_word"] / table["fixations_per_word"]
    return table.dropna(axis="columns", how="all")


def gaze_from_fixations(fixations: pd.DataFrame, words: pd.Series) -> pd.DataFrame:
    """What only the order of fixations tells. `words` gives each reading's number of words."""
    inside = fixations[fixations["areas"] != ""]
    area = inside["areas"].astype(str).str.split().str[0].astype(int)
    step = area.groupby([inside[name] for name in TRIAL], observed=True).diff()
    moves = inside.assign(runs_per_word=step != 0, regressions_per_word=step < 0).groupby(
        TRIAL, observed=True
    )
    table = (
        moves[["runs_per_word", "regressions_per_word"]]
        .sum()
        .reindex(words.index)
        .div(words, axis="index")
    )
    columns = {}
    if "start" in fixations:
        following = fixations.groupby(TRIAL, observed=True)["start"].shift(-1)
        gap = following - fixations["start"] - fixations["duration"]
        columns["saccade_duration"] = gap.where(gap < 150)  # A longer gap holds a blink.
    if "pupil" in fixations:
        eye = (
            fixations["eye"].astype(str).str.lower()
            if "eye" in fixations
            else pd.Series("", fixations.index)
        )
        columns |= {
            f"pupil_{side}".rstrip("_"): fixations["pupil"].where(eye == side)
            for side in ("left", "right", "")
        }
    means = fixations[TRIAL].assign(**columns).groupby(TRIAL, observed=True).mean()
    return table.join(means).dropna(axis="columns", how="all")


def gaze_from_pages(visits: pd.DataFrame) -> pd.DataFrame:
    """A row per `participant` and `text`. A revisited page adds its time but not its words; a page with no
    record counts for neither, and its time is taken to be like the others'.
    """
    key, weighted = ["participant", "text"], ["pupil", "saccade_amplitude"]
    visits = visits.assign(**visits[weighted].mul(visits["fixations"], axis="index"))
    pages = visits.groupby([*key, "page"]).agg(
        {"words": "first", "visited": "max"}
        | dict.fromkeys(["fixations", "dwell", *weighted], "sum")
    )
    total = pages.groupby(key).sum()
    length = pages.groupby(["text", "page"])["words"].first().groupby("text").sum()
    return (
        total[weighted]
        .div(total["fixations"], axis="index")
        .assign(
            gaze_per_word=total["dwell"] / total["words"],
            gaze_per_document=(total["dwell"] / total["words"]).mul(length, level="text"),
            fixation_duration=total["dwell"] / total["fixations"],
            fixations_per_word=total["fixations"] / total["words"],
            skimming_ratio=1 - total["visited"] / total["words"],
        )
    )


def _carried_over(types: pd.Series, sentence: pd.Series) -> float:
    """The mean share of a sentence's types that were in the sentence before."""
    sets = [set(own.dropna()) for _, own in types.groupby(sentence, sort=False)]
    shares = [len(before & after) / len(after) for before, after in pairwise(sets) if after]
    return float(np.mean(shares)) if shares else np.nan
