"""Compute the exact probability of a sentence word by word, summed over all its possible trees.

This is the algorithm of Jelinek and Lafferty (1991) and Stolcke (1995), written with arrays. To
prevent numerical underflow, every weight is divided by the probability of the words so far. The
docstring of `Grammar` explains what a state is.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import prod

import numpy as np

from analysis.text.grammars.grammar import Grammar


@dataclass(frozen=True)
class _ChartColumn:
    """The incomplete phrases and the predicted categories at one position between two words.

    `waiting[i, s]` is the weight of a phrase that began at word i, extends to this position, and
    needs one more child to reach state s of `Grammar.later_states`. `predicted[c]` is the weight of
    a phrase of category c starting at this position.
    """

    waiting: np.ndarray
    predicted: np.ndarray


@dataclass(frozen=True)
class Chart:
    """All analyses of the words read so far.

    `end` is the probability that the sentence ends here. A chart never changes, so `read` returns a
    new chart.

    >>> grammar = Grammar.from_text("S -> S 'very' [0.25] | 'good' [0.75]")
    >>> probability, chart = Chart.at_start(grammar).read(grammar.emission("good"))
    >>> probability, chart.end, chart.next_words().round(2).tolist()
    (1.0, 0.75, [0.0, 0.25])
    """

    grammar: Grammar
    columns: tuple[_ChartColumn, ...]
    end: float = 0.0

    @classmethod
    def at_start(cls, grammar: Grammar) -> "Chart":
        """Return the chart before the first word of a sentence."""
        waiting = np.zeros((0, len(grammar.later_states)))
        return cls(grammar, (_ChartColumn(waiting, grammar.corner_closure[0]),))

    def next_words(self) -> np.ndarray:
        """Return the probability that each word of the grammar comes next.

        These probabilities and `end` add up to 1.
        """
        return self.grammar.emissions @ self.columns[-1].predicted

    def read(self, emission: np.ndarray) -> tuple[float, "Chart"]:
        """Return the probability of the next word, and the chart after reading that word.

        `emission` describes the word, as returned by `Grammar.emission`. If the probability is 0,
        the chart is returned unchanged.
        """
        probability = float(self.columns[-1].predicted @ emission)
        if not probability:
            return 0.0, self
        reached, sentence = self._advance(emission / probability)
        return probability, Chart(self.grammar, (*self.columns, self._predict(reached)), sentence)

    def _advance(self, emission: np.ndarray) -> tuple[np.ndarray, float]:
        """Return the weights of all states after the word, and the weight of a complete sentence.

        The state weights have one row for each position at which the phrase may have begun. A
        phrase that ends with this word can be a child of a phrase that began earlier, so the loop
        goes from the latest position to the earliest.
        """
        grammar = self.grammar
        first, later = grammar.first_states, grammar.later_states
        first_child, later_child = grammar.child[first], grammar.child[later]
        reached = np.zeros((len(self.columns), len(grammar.stop)))
        continued = np.zeros((len(self.columns), len(later)))
        for begin, column in reversed(list(enumerate(self.columns))):
            reached[begin, later] = continued[begin]
            is_word = begin == len(self.columns) - 1
            whole = emission if is_word else grammar.completions @ reached[begin]
            whole = grammar.unary_closure @ whole
            reached[begin, first] = grammar.step[first] * whole[first_child]
            continued[:begin] += column.waiting * whole[later_child]
        return reached, float(whole[0])

    def _predict(self, reached: np.ndarray) -> _ChartColumn:
        grammar = self.grammar
        later = grammar.later_states
        waiting = reached.take(grammar.before[later], axis=1) * grammar.step[later]
        predicted = np.array([column.predicted for column in self.columns])
        wanted = np.einsum("is,is->s", waiting, predicted.take(grammar.owner[later], axis=1))
        next_child = np.bincount(grammar.child[later], wanted, len(grammar.categories))
        return _ChartColumn(waiting, next_child @ grammar.corner_closure)


def word_probabilities(grammar: Grammar, emissions: Iterable[np.ndarray]) -> list[float]:
    """Return each word's probability given the earlier words, then the probability of ending.

    If a word has probability 0, the list stops with that word.
    """
    chart = Chart.at_start(grammar)
    probabilities = []
    for emission in emissions:
        probability, chart = chart.read(emission)
        probabilities.append(probability)
        if not probability:
            return probabilities
    return [*probabilities, chart.end]


def prefix_probability(grammar: Grammar, words: list[str]) -> float:
    """Return the probability that a sentence begins with these words."""
    return prod(word_probabilities(grammar, map(grammar.emission, words))[: len(words)])


def string_probability(grammar: Grammar, words: list[str]) -> float:
    """Return the probability that a sentence consists of exactly these words."""
    return prod(word_probabilities(grammar, map(grammar.emission, words)))
