"""Each word's surprisal under a grammar, in bits. docs/annotation.md gives the rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from analysis.errors import GazeError
from analysis.io.strings import read_text
from analysis.text.grammars.chart import word_probabilities
from analysis.text.grammars.grammar import Grammar
from analysis.text.grammars.induction import induce, read_trees
from analysis.text.grammars.tokens import UNKNOWN, tokens_of, unknown_class

MOST_TOKENS = 120  # In a sentence. The time grows with their cube.
PARSED = ""
TOO_LONG = f"have more than {MOST_TOKENS} tokens, and no surprisal"
STUCK = "reach a word that no rule allows, and have no surprisal from there on"
UNFINISHED = "are only the beginning of a sentence for it, and keep their surprisal"


@dataclass(frozen=True)
class Scores:
    """For each word of a sentence, its `surprisal` and whether it `is_unknown`. And any `fault`."""

    surprisal: list[float]
    is_unknown: list[bool]
    fault: str


def load_grammar(files: Sequence[Path]) -> Grammar:
    """From one file of rules in NLTK's notation, or from files of Penn trees."""
    text, _ = read_text(files[0])
    lines = [line.strip() for line in text.splitlines()]
    opening = next((line for line in lines if line and not line.startswith("#")), "")
    if len(files) > 1 or opening.startswith("("):
        return induce([tree for file in files for tree in read_trees(file)])
    try:
        return Grammar.from_text("\n".join(lines))
    except GazeError as error:
        raise GazeError(f"{files[0]}: {error}") from None


def score_sentence(grammar: Grammar, words: Sequence[str]) -> Scores:
    """A word's surprisal is the sum over its tokens, and is empty if one of them has none.

    >>> grammar = Grammar.from_text("S -> N N [1.0] \\n N -> 'dog' [0.25] | 'food' [0.75]")
    >>> score_sentence(grammar, ["Cat", "dog."])
    Scores(surprisal=[nan, 2.0], is_unknown=[True, False], fault='')
    """
    parts = [tokens_of(word, grammar.words) for word in words]
    tokens = [token for part in parts for token in part]
    bits, fault = _token_surprisals(grammar, tokens)
    by_word = np.split(bits, np.cumsum([len(part) for part in parts])[:-1])
    return Scores(
        surprisal=[float(part.sum()) if len(part) else np.nan for part in by_word],
        is_unknown=[any(token not in grammar.words for token in part) for part in parts],
        fault=fault,
    )


def _token_surprisals(grammar: Grammar, tokens: list[str]) -> tuple[np.ndarray, str]:
    bits = np.full(len(tokens), np.nan)
    if len(tokens) > MOST_TOKENS:
        return bits, TOO_LONG
    looked_up = [_look_up(grammar, token) for token in tokens]
    probabilities = word_probabilities(grammar, [emission for emission, _ in looked_up])
    for place, probability in enumerate(probabilities[: len(tokens)]):
        if not probability:
            return bits, STUCK
        _, share = looked_up[place]
        bits[place] = np.abs(np.log2(probability * share))
    return bits, PARSED if probabilities[-1] else UNFINISHED


def _look_up(grammar: Grammar, token: str) -> tuple[np.ndarray, float]:
    """What the token may be, and its share of that.

    An unknown word is one of the rare words of its class, or else any word at all.
    """
    if token in grammar.words:
        return grammar.emission(token), 1
    for stand_in in (unknown_class(token), UNKNOWN):
        if stand_in in grammar.unlisted:
            return grammar.emission(stand_in), 1 / grammar.unlisted[stand_in]
    return grammar.emissions.sum(axis=0), np.nan
