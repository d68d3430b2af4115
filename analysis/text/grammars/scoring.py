"""Compute each word's surprisal, in bits, under a probabilistic context-free grammar.

docs/annotation.md explains how unknown words and sentences without a parse are treated.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from nltk import Tree

from analysis.cache import cached
from analysis.core.log import Log, Progress
from analysis.text.grammars.chart import word_probabilities
from analysis.text.grammars.grammar import Grammar
from analysis.text.grammars.induction import (
    UNKNOWN,
    holds_trees,
    induce,
    parse_trees,
    tokens_of,
    unknown_class,
)

Sentence = tuple[str, ...]
MOST_TOKENS = 120  # The limit per sentence. Parsing time grows with the cube of the length.
PARSED = ""
TOO_LONG = f"have more than {MOST_TOKENS} tokens, and so no surprisal from the grammar"
STUCK = "reach a word that the grammar does not allow, and have no surprisal from there on"
UNFINISHED = "end before the grammar allows, and keep their surprisal"


@dataclass(frozen=True)
class Scores:
    """The result of scoring one sentence.

    `surprisal` and `is_unknown` have one value per word. `fault` says why the sentence could not be
    parsed completely, and is empty if there was no problem.
    """

    surprisal: list[float]
    is_unknown: list[bool]
    fault: str


def grammar_surprisal(
    sentences: Sequence[Sentence], files: Mapping[str, str], log: Log
) -> pd.DataFrame:
    """Return one row per word, with the columns `surprisal_grammar` and `unknown_to_grammar`.

    `files` maps the name of each grammar file to its content. A sentence that occurs several times
    is scored only once. The log reports how many sentences could not be parsed, and why.
    """
    distinct = sorted(set(sentences))
    scored = cached(_load_and_score, sentences=distinct, files=files)
    source, *_ = next(iter(files)).split("/")
    by_sentence = dict(zip(distinct, scored, strict=True))
    scores = [by_sentence[sentence] for sentence in sentences]
    words = pd.DataFrame(
        {
            "surprisal_grammar": [bits for one in scores for bits in one.surprisal],
            "unknown_to_grammar": [flag for one in scores for flag in one.is_unknown],
        }
    )
    unknown = words["unknown_to_grammar"].sum()
    empty = words["surprisal_grammar"].isna().sum()
    log.note(
        f"surprisal_grammar is in bits, from {source}. Of {len(words):,} words, {unknown:,} are "
        f"unknown to that grammar, and {empty:,} have no surprisal."
    )
    for fault, count in Counter(one.fault for one in scores if one.fault).items():
        log.note(f"Sentences that {fault}: {count:,} of {len(scores):,}.")
    return words


def trees_in(files: Mapping[str, str]) -> list[Tree]:
    """Return the trees from all the files. Files that do not contain trees are skipped."""
    of_trees = {name: text for name, text in files.items() if holds_trees(text)}
    return [tree for name, text in of_trees.items() for tree in parse_trees(text, name)]


def score_sentence(grammar: Grammar, words: Sequence[str]) -> Scores:
    """Return the surprisal of each word in one sentence.

    A word's surprisal is the sum over its tokens. It is missing if any token's value is missing.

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


def _load_and_score(sentences: list[Sentence], files: dict[str, str]) -> list[Scores]:
    trees = trees_in(files)
    grammar = induce(trees) if trees else Grammar.from_text("\n".join(files.values()))
    progress = Progress("grammar", len(sentences))
    scores = []
    for sentence in sentences:
        scores.append(score_sentence(grammar, sentence))
        progress.advance()
    return scores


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
    """Return the token's emission probabilities, and the factor for the token's own probability.

    A known token has the factor 1. An unknown token uses the placeholder for its class of rare
    words, and gets an equal share of that placeholder's probability. If the grammar has no
    placeholder, the token may be any word. Its factor is then NaN, so its surprisal is missing.
    """
    if token in grammar.words:
        return grammar.emission(token), 1
    for stand_in in (unknown_class(token), UNKNOWN):
        if stand_in in grammar.unlisted:
            return grammar.emission(stand_in), 1 / grammar.unlisted[stand_in]
    return grammar.emissions.sum(axis=0), np.nan
