"""Dependency trees over given words, from spaCy where a model is installed."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import regex

from analysis.errors import GazeError
from analysis.spelling import MARK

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
