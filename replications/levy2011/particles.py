"""A particle filter that parses with only a few analyses (Levy, Reali and Griffiths, 2009).

Each particle is one partial tree, built from the top down. At each word, the particles are
resampled in proportion to the probability that they gave to the word. Each particle is then
extended to include the word. The parser fails if no particle can be extended.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from random import Random

import numpy as np
import pandas as pd

from analysis.text.grammars.chart import word_probabilities
from analysis.text.grammars.grammar import Grammar

WORD = -1  # Used in place of a next state when the category produces the word directly.


@dataclass(frozen=True)
class Particle:
    """One partial tree.

    `stack` has the states of the open phrases, from the top down. `tags` has the category of each
    word so far.
    """

    stack: tuple[int, ...] = ()
    tags: tuple[int, ...] = ()


class _Word:
    """The ways in which a partial tree can be extended to include one word."""

    def __init__(self, grammar: Grammar, emission: np.ndarray) -> None:
        self.emission = emission
        # The probability that each category starts with this word.
        self.opens = grammar.corner_closure @ emission
        self.before = grammar.before
        self.onward = np.where(grammar.before >= 0, grammar.step * self.opens[grammar.child], 0)
        totals = np.bincount(grammar.before.clip(0), self.onward, len(grammar.before))
        # The probability that each state's next child starts with this word.
        self.continues = totals.tolist()
        self.stop = grammar.stop.tolist()
        self.child = grammar.child.tolist()
        self.successors = cache(self._successors)

    def by_depth(self, particle: Particle) -> list[float]:
        """Return the probability that the word comes next in each open phrase, lowest first."""
        if not particle.tags:
            return [self.opens[0]]
        closed = 1.0
        probabilities = []
        for state in reversed(particle.stack):
            probabilities.append(closed * self.continues[state])
            closed *= self.stop[state]
        return probabilities

    def extend(self, particle: Particle, random: Random) -> Particle:
        """Return the particle extended by this word.

        Some phrases are closed, and new phrases are opened down to the word. Each choice is drawn
        at random according to its probability.
        """
        stack = list(particle.stack)
        state = 0
        if particle.tags:
            (closing,) = random.choices(range(len(stack)), self.by_depth(particle))
            *stack, state = stack[: len(stack) - closing]
        while True:
            states, cumulative = self.successors(state)
            (successor,) = random.choices(states, cum_weights=cumulative)
            if successor == WORD:
                return Particle(tuple(stack), (*particle.tags, state))
            stack.append(successor)
            state = self.child[successor]

    def _successors(self, state: int) -> tuple[list[int], list[float]]:
        states = np.flatnonzero((self.before == state) & (self.onward > 0))
        as_word = self.emission[state] if state < len(self.emission) else 0
        return [WORD, *states.tolist()], list(accumulate([as_word, *self.onward[states]]))


def run_particles(
    grammar: Grammar,
    words: Sequence[str],
    ambiguous: int,
    tags: Collection[str],
    particles: int,
    runs: int,
    seed: int = 0,
) -> pd.DataFrame:
    """Parse a sentence many times, and track one analysis of an ambiguous word.

    `ambiguous` is the index of that word. The tracked analysis gives the word one of the `tags`.
    Returns a row for each `word` and a row for the end of the sentence, with these columns:

    - `exact` is the exact probability of the analysis.
    - `share` is the mean share of the particles that have the analysis.
    - `error` is the mean absolute difference between a run's share and the exact probability.
    - `survival` is the share of runs that have not failed by this word.

    `share` and `error` are means over the surviving runs. The first three columns are empty before
    the ambiguous word.
    """
    is_tagged = np.array([str(category) in tags for category in grammar.categories])
    steps = [_Word(grammar, grammar.emission(word)) for word in words]
    random = Random(seed)
    shares = np.full((runs, len(words) + 1), np.nan)
    survivors = np.zeros(len(words) + 1)
    for run in range(runs):
        for place, kept in enumerate(_parse(grammar, steps, particles, random)):
            survivors[place] += 1
            if place >= ambiguous:
                shares[run, place] = is_tagged[[one.tags[ambiguous] for one in kept]].mean()
    exact = _exact_shares(grammar, words, ambiguous, is_tagged)
    return pd.DataFrame(
        {
            "word": [*words, "(end)"],
            "exact": exact,
            "share": pd.DataFrame(shares).mean(),
            "error": (pd.DataFrame(shares) - exact).abs().mean(),
            "survival": survivors / runs,
        }
    )


def _parse(
    grammar: Grammar, steps: list[_Word], count: int, random: Random
) -> list[list[Particle]]:
    """Return the particles after each word and after the end. Stop early if the parser fails."""
    particles = [Particle()] * count
    history: list[list[Particle]] = []
    for word in steps:
        weights = [sum(word.by_depth(particle)) for particle in particles]
        if not any(weights):
            return history
        particles = [
            word.extend(one, random) for one in random.choices(particles, weights, k=count)
        ]
        history.append(particles)
    endings = [grammar.stop[list(particle.stack)].prod() for particle in particles]
    return [*history, random.choices(particles, endings, k=count)] if any(endings) else history


def _exact_shares(
    grammar: Grammar, words: Sequence[str], ambiguous: int, is_tagged: np.ndarray
) -> pd.Series:
    """Return the probability that the ambiguous word has one of the tags, after each word.

    This is the probability of the prefix with the word restricted to those tags, divided by the
    probability of the prefix without that restriction.
    """
    emissions = [grammar.emission(word) for word in words]
    free = pd.Series(word_probabilities(grammar, emissions)).cumprod()
    emissions[ambiguous] = emissions[ambiguous] * is_tagged
    held = pd.Series(word_probabilities(grammar, emissions)).cumprod()
    shares = held.reindex(free.index, fill_value=0) / free
    return shares[ambiguous:].reindex(range(len(words) + 1))
