"""Compare our surprisal from a treebank grammar with genlm-grammar's Earley parser."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from nltk import Tree

from analysis.core.log import Log
from analysis.sources import locate
from analysis.study.annotation import read_sources
from analysis.text.grammars.chart import word_probabilities
from analysis.text.grammars.grammar import Grammar
from analysis.text.grammars.induction import induce, tokens_of, unknown_class
from analysis.text.grammars.scoring import trees_in
from benchmarks.timing import timed

TREES = 160  # genlm-grammar is too slow for a grammar from the whole treebank.
SENTENCES = 10


def run(folder: Path) -> None:
    """Print the speed of both parsers, and the largest difference between their surprisals."""
    if not find_spec("genlm"):
        print("grammar: skipped, since genlm-grammar is not installed")
        return
    trees = trees_in(read_sources(locate("public:gum", folder), Log()))
    grammar = induce(trees[:TREES])
    usual = [tree for tree in trees[:TREES] if 10 <= len(tree.leaves()) <= 25]
    sentences = [tokens_in(tree, grammar) for tree in usual[:SENTENCES]]
    words = sum(map(len, sentences))

    ours, our_time = timed(with_ours, grammar, sentences)
    peer, setup = timed(peer_of, grammar)
    theirs, their_time = timed(with_peer, peer, sentences)
    print(f"grammar, {len(grammar.probability):,} rules, {words} words:")
    print(f"  {words / our_time:.0f} words/s against {words / their_time:.1f}")
    print(f"  not counting the peer's {setup:.0f} s of setting up")
    print(f"  surprisals within {np.abs(np.log2(ours) - np.log2(theirs)).max():.1e} bits")

    whole = induce(trees)
    _, our_time = timed(with_ours, whole, [tokens_in(tree, whole) for tree in usual[:SENTENCES]])
    print(f"  with all {len(whole.probability):,} rules, {words / our_time:.0f} words/s")


def tokens_in(tree: Tree, grammar: Grammar) -> list[str]:
    """Return the tree's words. A word that the grammar lacks becomes an unknown-word class."""
    spelt = {word: tokens_of(word, grammar.words) for word in tree.leaves()}
    known = {word: one[0] for word, one in spelt.items() if len(one) == 1}
    return [
        known[word] if known.get(word) in grammar.words else unknown_class(word)
        for word in tree.leaves()
    ]


def with_ours(grammar: Grammar, sentences: list[list[str]]) -> list[float]:
    """Return each word's probability given the words before it, from our parser."""
    emissions = [[grammar.emission(word) for word in sentence] for sentence in sentences]
    return [p for one in emissions for p in word_probabilities(grammar, one)[: len(one)]]


def peer_of(grammar: Grammar) -> Any:
    """Return a genlm-grammar language model with the same rules as the grammar."""
    from genlm.grammar import CFG, EarleyLM, Float

    # genlm-grammar's default solver stops early on this grammar: the probabilities of all trees
    # sum to 0.85, and the word probabilities contradict the sentence probabilities. We use its
    # other solver, which converges.
    CFG.agenda = CFG.naive_bottom_up
    rules = CFG(Float, grammar.start, set(grammar.words))
    for rule, probability in grammar.probability.items():
        rules.add(probability, rule.lhs(), *rule.rhs())
    return EarleyLM(rules)


def with_peer(peer: Any, sentences: list[list[str]]) -> list[float]:
    """Return each word's probability given the words before it, from genlm-grammar."""
    return [
        peer.p_next(tuple(sentence[:place]))[word]
        for sentence in sentences
        for place, word in enumerate(sentence)
    ]
