"""Words in reading order -> their predictors."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.errors import GazeError
from analysis.settings import Annotate
from analysis.spelling import CHINESE, bare
from analysis.text import tagging
from analysis.text.context import add_context, add_sentences
from analysis.text.lexicon import default_lexicon, neighbourhoods, read_lexicon, strokes
from analysis.text.parsing import find_parser, parse
from analysis.text.script import language_doubts
from analysis.text.surprisal import word_surprisal
from analysis.text.syntactic import add_tree_distances
from analysis.text.transformer import Passage


def annotate(
    words: pd.DataFrame,
    conditions: Sequence[str],
    language: str,
    settings: Annotate,
    folder: Path = Path(),
) -> tuple[pd.DataFrame, list[str]]:
    """The table with each predictor that it lacks and that can be computed, and what the user should know.

    `conditions` and `text` identify one copy of a text. A model's surprisal replaces any that the table has.
    """
    words = add_sentences(words, conditions)
    sentence_key = [*conditions, "text", "sentence"]
    sentences = words.groupby(sentence_key, observed=True, sort=False)["word"]
    spellings = words["word"].drop_duplicates()
    types = words["word"].map(dict(zip(spellings, spellings.map(bare).str.lower(), strict=True)))
    notes, added = language_doubts("".join(words["word"]), language), {}

    if "pos" not in words and language in tagging.LANGUAGES:
        tags = {
            key: tagging.tag(list(key), language) for key in {tuple(own) for _, own in sentences}
        }
        added["pos"] = sentences.transform(lambda own: tags[tuple(own)])
    lexicon = (
        read_lexicon(folder / settings.lexicon) if settings.lexicon else default_lexicon(language)
    )
    if "frequency" not in words:
        added["frequency"] = types.map({word: lexicon.frequency(word) for word in types.unique()})
        known = (added["frequency"] > 0)[types != ""]
        notes.append(
            f"{lexicon.name} has {known.mean():.1%} of the {len(known):,} words; the rest have frequency 0."
        )
    added["neighbourhood"] = types.map(neighbourhoods(types.unique(), lexicon))
    if language in CHINESE:
        added["strokes"] = types.map({word: strokes(word) for word in types.unique()})
    words = words.assign(**{name: column for name, column in added.items() if name not in words})

    if "head" not in words and "depth" not in words:
        if parser := find_parser(language, settings.parser):
            distinct = sorted({tuple(own) for _, own in sentences})
            trees = dict(zip(distinct, parse([list(own) for own in distinct], parser), strict=True))
            words = words.assign(
                head=sentences.transform(lambda own: trees[tuple(own)]).astype(int)
            )
            notes.append(f"The dependency trees are from spaCy's {parser}.")
        elif settings.parser != "none":
            remedy = (
                "give CoNLL-U"
                if language not in ("cmn", "en")
                else "install a spaCy model, or give CoNLL-U"
            )
            notes.append(
                f"No parser ran, so depth and the distances to head and root are absent. For them, {remedy}."
            )
    if "head" in words and "depth" not in words:
        words = add_tree_distances(words, sentence_key)
    if settings.model:
        words = _add_surprisal(words, conditions, language, settings, folder, notes)
    return add_context(words, conditions), notes


def passages(
    words: pd.DataFrame, key: Sequence[str], language: str
) -> tuple[list[Passage], pd.Index]:
    """The words of each sentence or text as a model should see them, and their rows in that order.

    Chinese words are never spaced, except that one Latin word is kept apart from the next.
    """
    found, rows = [], []
    for _, own in words.groupby(list(key), observed=True, sort=False):
        shown = own.get("surface", own["word"]).tolist()
        if language in CHINESE:
            spaces = [
                (a[-1:] + b[:1]).isascii() and (a[-1:] + b[:1]).isalnum()
                for a, b in pairwise(shown)
            ]
        else:
            spaces = own["space_after"].tolist() if "space_after" in own else [True] * len(own)
        found.append(
            tuple(" " * space + word for space, word in zip([False, *spaces], shown, strict=False))
        )
        rows.append(own.index)
    return found, pd.Index(np.concatenate(rows))


def locate_model(model: str, folder: Path) -> str:
    return str((folder / model).resolve()) if (folder / model).is_dir() else model


def _add_surprisal(
    words: pd.DataFrame,
    conditions: Sequence[str],
    language: str,
    settings: Annotate,
    folder: Path,
    notes: list[str],
) -> pd.DataFrame:
    if settings.boundary_correction and language in CHINESE:
        raise GazeError(
            "The word-boundary correction is for languages that are written with spaces."
        )
    model = locate_model(settings.model or "", folder)
    texts, rows = passages(
        words, [*conditions, "text", *["sentence"] * (settings.context == "sentence")], language
    )
    scores = word_surprisal(texts, model, settings.boundary_correction).set_axis(rows)
    correction = "with" if settings.boundary_correction else "without"
    method = f"{Path(model).name}, {settings.context} context, {correction} boundary correction"
    notes.append(f"Surprisal and entropy are in bits, from {method}.")
    if unknown := scores["unknown_token"].sum():
        notes.append(
            f"{unknown:,} words have characters unknown to the model, and no true surprisal: see unknown_token."
        )
    return words.assign(**scores, surprisal_method=method)
