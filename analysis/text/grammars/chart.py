"""Exact probabilities of a sentence word by word, summed over all of its trees.

This is the algorithm of Jelinek and Lafferty (1991) and Stolcke (1995), on arrays. Every weight is
divided by the probability of the words so far, so that none becomes too small for a float.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import prod

import numpy as np

from analysis.text.grammars.grammar import Grammar


@dataclass(frozen=True)
class _ChartColumn:
    """What is known between two words.

    `waiting[i, s]` is the weight of a phrase that began at word i, has come this far, and would
    reach the later state s with one more child. `predicted` is that of each category opening here.
    """

    waiting: np.ndarray
    predicted: np.ndarray


@dataclass(frozen=True)
class Chart:
    """All analyses of the words so far. `end` is the probability that the sentence ends here.

    Reading a word gives a new chart and leaves this one as it is.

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
        waiting = np.zeros((0, len(grammar.later_states)))
        return cls(grammar, (_ChartColumn(waiting, grammar.corner_closure[0]),))

    def next_words(self) -> np.ndarray:
        """The probability that each of the grammar's words comes next. With `end`, they make 1."""
        return self.grammar.emissions @ self.columns[-1].predicted

    def read(self, emission: np.ndarray) -> tuple[float, "Chart"]:
        """The probability of a word with this `emission`, and unless that is 0 the next chart."""
        probability = float(self.columns[-1].predicted @ emission)
        if not probability:
            return 0.0, self
        reached, sentence = self._advance(emission / probability)
        return probability, Chart(self.grammar, (*self.columns, self._predict(reached)), sentence)

    def _advance(self, emission: np.ndarray) -> tuple[np.ndarray, float]:
        """The weight of each state after the word, by its beginning; and that of a sentence.

        A phrase that ends with the word is a child of those that began earlier, so we go backwards.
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
    """That of each word given those before, and then of the end. A zero ends the list."""
    chart = Chart.at_start(grammar)
    probabilities = []
    for emission in emissions:
        probability, chart = chart.read(emission)
        probabilities.append(probability)
        if not probability:
            return probabilities
    return [*probabilities, chart.end]


def prefix_probability(grammar: Grammar, words: list[str]) -> float:
    """The probability that a sentence begins with these words."""
    return prod(word_probabilities(grammar, map(grammar.emission, words))[: len(words)])


def string_probability(grammar: Grammar, words: list[str]) -> float:
    """The probability that a sentence is these words."""
    return prod(word_probabilities(grammar, map(grammar.emission, words)))
