"""Dependency trees from spaCy or from CoNLL-U, and the distances between words in a tree."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import conllu
import numpy as np
import pandas as pd
import regex
from conllu.exceptions import ParseException

from analysis.core.errors import GazeError
from analysis.text.spelling import MARK

# Cantonese has none: the Mandarin parser gives nonsense on it.
MODELS = {
    "cmn": ["zh_core_web_sm", "zh_core_web_md", "zh_core_web_lg"],
    "en": ["en_core_web_sm", "en_core_web_md", "en_core_web_lg"],
}


def find_parser(language: str, choice: str) -> str | None:
    """The model to use, given `auto`, `none` or a model's name."""
    if choice == "none" or language == "yue":
        return None
    if choice == "auto":
        installed = [model for model in MODELS.get(language, []) if _is_installed(model)]
        return installed[0] if installed else None

    spacy_language = "zh" if language == "cmn" else language
    if choice.partition("_")[0] != spacy_language:
        raise GazeError(f"The parser {choice} is for another language than {language}.")
    if not _is_installed(choice):
        raise GazeError(
            f"The parser {choice} is not installed. conda-forge has it as spacy-model-{choice}."
        )
    return choice


def parse(sentences: Sequence[Sequence[str]], model: str) -> list[list[int]]:
    """Each word's head in its sentence, counted from 1, and 0 for the root."""
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.load(model, exclude=["ner", "lemmatizer"])
    docs = []
    word_numbers = []
    for sentence in sentences:
        tokens, word_of_token = _tokens(sentence, nlp)
        is_first = [place == 0 for place in range(len(tokens))]
        docs.append(Doc(nlp.vocab, tokens, sent_starts=is_first))
        word_numbers.append(word_of_token)
    parsed = zip(nlp.pipe(docs), word_numbers, strict=True)
    return [_heads_of_words(doc, word_of_token) for doc, word_of_token in parsed]


def tree_distances(heads: Sequence[int]) -> pd.DataFrame:
    """`depth` below the root, and `head_distance` and `root_distance` in words, for one sentence.

    `heads` gives each word's head, counted from 1, and 0 for a root.

    >>> tree_distances([2, 0, 4, 2]).to_dict("list")
    {'depth': [1, 0, 2, 1], 'head_distance': [1, 0, 1, 2], 'root_distance': [1, 0, 1, 2]}
    """
    rows = []
    for word, head in enumerate(heads, start=1):
        root, depth = _climb(word, heads)
        head_distance = abs(word - head) if head else 0
        rows.append((depth, head_distance, abs(word - root)))
    return pd.DataFrame(rows, columns=["depth", "head_distance", "root_distance"])


def add_tree_distances(words: pd.DataFrame, sentence: Sequence[str]) -> pd.DataFrame:
    """Add the distances from the column `head`. `sentence` identifies one copy of a sentence."""
    distances = []
    for _, heads in words.groupby(list(sentence), observed=True)["head"]:
        # A missing head becomes one that no tree can have.
        numbers = heads.fillna(-1).astype(int).tolist()
        distances.append(tree_distances(numbers).set_axis(heads.index))
    return words.join(pd.concat(distances))


def read_conllu(content: str) -> pd.DataFrame:
    """A row per token, punctuation too.

    The columns are `text` (a new one at each `newdoc` or `newpar`), `position`, `sentence`, `word`,
    its `surface` in the text, `space_after`, and `pos` and `head` if the file has them.
    """
    try:
        sentences = conllu.parse(content.replace("\r\n", "\n"))
    except ParseException as error:
        raise GazeError(f"This is not valid CoNLL-U: {error}") from error

    rows = []
    text = 0
    for number, sentence in enumerate(sentences, start=1):
        if number == 1 or any(key.startswith(("newdoc", "newpar")) for key in sentence.metadata):
            text += 1
        rows += [{"text": text, "sentence": number, **word} for word in _words(sentence)]
    if not rows:
        raise GazeError("The CoNLL-U file has no words.")

    words = pd.DataFrame(rows)
    words.insert(1, "position", words.groupby("text").cumcount() + 1)
    _refuse_gaps(words, "pos")
    _refuse_gaps(words, "head")
    return words.dropna(axis="columns")


def _is_installed(model: str) -> bool:
    return bool(find_spec("spacy") and find_spec(model))


def _tokens(sentence: Sequence[str], nlp: Any) -> tuple[list[str], list[int]]:
    """The sentence as spaCy's tokens, at least one to a word, and the number of each one's word."""
    tokens = []
    word_of_token = []
    for number, word in enumerate(sentence, start=1):
        if nlp.lang == "zh":
            pieces = [piece for piece in regex.split(f"({MARK})", word) if piece]
        else:
            pieces = [token.text for token in nlp.tokenizer(word)]
        for piece in pieces or ["_"]:
            tokens.append(piece)
            word_of_token.append(number)
    return tokens, word_of_token


def _heads_of_words(doc: Any, word_of_token: list[int]) -> list[int]:
    """A word of several tokens depends on whatever its highest token does."""
    deepest_first = sorted(doc, key=lambda token: -len(list(token.ancestors)))
    heads = {}
    for token in deepest_first:
        is_root = token.head.i == token.i
        heads[word_of_token[token.i]] = 0 if is_root else word_of_token[token.head.i]
    return [heads[word] for word in sorted(heads)]


def _climb(word: int, heads: Sequence[int]) -> tuple[int, int]:
    """The root above the word, and the number of steps up to it."""
    steps = 0
    while heads[word - 1] != 0:
        word = heads[word - 1]
        steps += 1
        if not 0 < word <= len(heads) or steps > len(heads):
            raise GazeError(f"The heads {list(heads)} do not form a tree.")
    return word, steps


def _words(sentence: conllu.TokenList) -> list[dict[str, Any]]:
    """A range such as 1-2 spells a contraction, whose letters its words share. 1.1 is not shown."""
    words = [token for token in sentence if not isinstance(token["id"], tuple)]
    ranges = [token for token in sentence if isinstance(token["id"], tuple) and "-" in token["id"]]
    unspaced = {word["id"] for word in words if not _has_space_after(word)}

    surfaces: dict[int, str] = {}
    for contraction in ranges:
        first, _, last = contraction["id"]
        parts = range(first, last + 1)
        unspaced.update(parts[:-1])
        if not _has_space_after(contraction):
            unspaced.add(last)
        spelt_out = "".join(word["form"] for word in words if word["id"] in parts)
        if contraction["form"] != spelt_out:
            letters = np.array_split(list(contraction["form"]), len(parts))
            surfaces.update(zip(parts, map("".join, letters), strict=True))

    return [
        {
            "word": word["form"],
            "surface": surfaces.get(word["id"], word["form"]),
            "space_after": word["id"] not in unspaced,
            "pos": None if word.get("upos") == "_" else word.get("upos"),
            "head": word.get("head"),
        }
        for word in words
    ]


def _has_space_after(token: conllu.Token) -> bool:
    remarks = token.get("misc") or {}
    return remarks.get("SpaceAfter") != "No"


def _refuse_gaps(words: pd.DataFrame, column: str) -> None:
    is_missing = words[column].isna()
    if is_missing.any() and not is_missing.all():
        gap = words[is_missing].iloc[0]
        raise GazeError(
            f"In sentence {gap['sentence']}, {gap['word']!r} has no {column}, "
            "although other words do."
        )
