"""Get dependency trees from spaCy or a CoNLL-U file, and measure distances in the trees."""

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

# No model is listed for Cantonese, because the Mandarin parser gives nonsense on Cantonese text.
MODELS = {
    "cmn": ["zh_core_web_sm", "zh_core_web_md", "zh_core_web_lg"],
    "en": ["en_core_web_sm", "en_core_web_md", "en_core_web_lg"],
}


def find_parser(language: str, choice: str) -> str | None:
    """Return the name of the spaCy model to use, or None if the text will not be parsed.

    `choice` is "auto", "none" or the name of a model. Cantonese is never parsed.
    """
    if choice == "none" or language == "yue":
        return None
    if choice == "auto":
        installed = [model for model in MODELS.get(language, []) if _is_installed(model)]
        return installed[0] if installed else None

    spacy_language = "zh" if language == "cmn" else language
    if choice.partition("_")[0] != spacy_language:
        raise GazeError(
            f"The parser {choice} is not for the language {language}. "
            f"Choose a spaCy model whose name starts with '{spacy_language}_'."
        )
    if not _is_installed(choice):
        raise GazeError(
            f"The parser {choice} is not installed. "
            f"Install the package spacy-model-{choice} from conda-forge."
        )
    return choice


def parse(sentences: Sequence[Sequence[str]], model: str) -> list[list[int]]:
    """Parse the sentences with a spaCy model, and return the head of each word.

    A head is given as its position in the sentence, counted from 1. The root has the head 0.
    """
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
    """Return `depth`, `head_distance` and `root_distance` for each word of one sentence.

    `heads` gives the position of each word's head, counted from 1, and 0 for a root. `depth` is the
    number of steps from the word up to the root. The two distances are in words.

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
    """Return the words with the columns of `tree_distances`, computed from the column `head`.

    `sentence` names the columns that together identify one copy of a sentence.
    """
    distances = []
    for _, heads in words.groupby(list(sentence), observed=True)["head"]:
        # A missing head becomes -1, which `tree_distances` rejects with an error.
        numbers = heads.fillna(-1).astype(int).tolist()
        distances.append(tree_distances(numbers).set_axis(heads.index))
    return words.join(pd.concat(distances))


def read_conllu(content: str) -> pd.DataFrame:
    """Read the content of a CoNLL-U file, and return one row per token, including punctuation.

    The columns are `text`, `position`, `sentence`, `word`, `surface` (the word as the text spells
    it) and `space_after`, plus `pos` and `head` if the file has them. A new text starts at each
    `newdoc` or `newpar` comment.
    """
    try:
        sentences = conllu.parse(content.replace("\r\n", "\n"))
    except ParseException as error:
        raise GazeError(
            f"The file is not valid CoNLL-U ({error}). Correct the file and try again."
        ) from error

    rows = []
    text = 0
    for number, sentence in enumerate(sentences, start=1):
        if number == 1 or any(key.startswith(("newdoc", "newpar")) for key in sentence.metadata):
            text += 1
        rows += [{"text": text, "sentence": number, **word} for word in _words(sentence)]
    if not rows:
        raise GazeError("The CoNLL-U file has no words. Check that you gave the right file.")

    words = pd.DataFrame(rows)
    words.insert(1, "position", words.groupby("text").cumcount() + 1)
    _refuse_gaps(words, "pos")
    _refuse_gaps(words, "head")
    return words.dropna(axis="columns")


def _is_installed(model: str) -> bool:
    return bool(find_spec("spacy") and find_spec(model))


def _tokens(sentence: Sequence[str], nlp: Any) -> tuple[list[str], list[int]]:
    """Split the sentence into tokens for spaCy. Return the tokens and each token's word number.

    Every word gets at least one token.
    """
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
    """Return each word's head. A word with several tokens takes the head of its highest token."""
    deepest_first = sorted(doc, key=lambda token: -len(list(token.ancestors)))
    heads = {}
    for token in deepest_first:
        is_root = token.head.i == token.i
        heads[word_of_token[token.i]] = 0 if is_root else word_of_token[token.head.i]
    return [heads[word] for word in sorted(heads)]


def _climb(word: int, heads: Sequence[int]) -> tuple[int, int]:
    """Return the position of the root above the word, and the number of steps up to that root."""
    steps = 0
    while heads[word - 1] != 0:
        word = heads[word - 1]
        steps += 1
        if not 0 < word <= len(heads) or steps > len(heads):
            raise GazeError(
                f"The heads {list(heads)} of one sentence do not form a tree. Give each word the "
                "position of its head in the sentence, or 0 for the root, and remove any cycle."
            )
    return word, steps


def _words(sentence: conllu.TokenList) -> list[dict[str, Any]]:
    """Return a row for each word of a CoNLL-U sentence.

    A token whose ID is a range, such as 1-2, gives the spelling of a contraction. The letters of
    the contraction are divided among its words. Empty nodes, with IDs such as 1.1, are skipped
    because readers do not see them.
    """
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
            f"although other words do. Give the {column} for every word or for none."
        )
