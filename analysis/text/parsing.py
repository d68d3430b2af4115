"""Dependency trees over given words, from spaCy where a model is installed."""

from importlib.util import find_spec
from typing import Any

import regex

from analysis.errors import GazeError
from analysis.spelling import MARK

# Cantonese has none: the Mandarin parser gives nonsense on it.
MODELS = {"cmn": "zh_core_web", "en": "en_core_web"}


def find_parser(language: str, choice: str) -> str | None:
    """The model to use, given `auto`, `none` or a model's name."""
    if choice == "none" or language == "yue":
        return None
    if choice == "auto":
        names = (
            [f"{MODELS[language]}_{size}" for size in ("sm", "md", "lg")]
            if language in MODELS
            else []
        )
        return next((name for name in names if find_spec("spacy") and find_spec(name)), None)
    if choice.partition("_")[0] != {"cmn": "zh"}.get(language, language):
        raise GazeError(f"The parser {choice} is for another language than {language}.")
    if not (find_spec("spacy") and find_spec(choice)):
        raise GazeError(
            f"The parser {choice} is not installed. conda-forge has it as spacy-model-{choice}."
        )
    return choice


def parse(sentences: list[list[str]], model: str) -> list[list[int]]:
    """Each word's head in its sentence, counted from 1, and 0 for the root."""
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.load(model, exclude=["ner", "lemmatizer"])
    docs, owners = [], []
    for words in sentences:
        pieces = [_tokens(word, nlp) for word in words]
        tokens = [token for own in pieces for token in own]
        docs.append(
            Doc(nlp.vocab, tokens, sent_starts=[place == 0 for place in range(len(tokens))])
        )
        owners.append([number for number, own in enumerate(pieces, start=1) for _ in own])
    return [heads_of_words(doc, owner) for doc, owner in zip(nlp.pipe(docs), owners, strict=True)]


def heads_of_words(doc: Any, owner: list[int]) -> list[int]:
    """A word of several tokens depends on whatever its highest token does. `owner` gives each token's word."""
    heads = {}
    for token in sorted(doc, key=lambda token: -len(list(token.ancestors))):
        heads[owner[token.i]] = 0 if token.head.i == token.i else owner[token.head.i]
    return [heads[word] for word in sorted(heads)]


def _tokens(word: str, nlp: Any) -> list[str]:
    if nlp.lang == "zh":
        return [piece for piece in regex.split(f"({MARK})", word) if piece] or ["_"]
    return [token.text for token in nlp.tokenizer(word)] or ["_"]
