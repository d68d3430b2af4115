"""The noisy-channel model of a reader who is uncertain about the words (Levy, 2008).

In this module, a *reading* is a sequence of words that the text may really have contained. The
weight of a reading is its probability under the grammar times exp(−distance / noise). The distance
between the reading and the words that were seen is counted in letters. Mistaking one word for
another costs their edit distance. Missing a word, or seeing a word that is not there, costs the
length of that word.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
from nltk import edit_distance
from scipy.stats import entropy

from analysis.text.grammars.chart import Chart
from analysis.text.grammars.grammar import Grammar

Reading = tuple[str, ...]
Belief = dict[Reading, float]  # The probability of each reading of the words so far.


class NoisyReader:
    """A simulated reader with a grammar and one level of `noise`.

    The reader keeps only the most probable readings, and `beam` is their number. The reader may
    miss one word after each word that it sees. With high noise, the probability is spread over many
    readings, so check that a wider beam gives the same result.
    """

    def __init__(self, grammar: Grammar, noise: float, beam: int = 200) -> None:
        self.grammar = grammar
        self.noise = noise
        self.beam = beam
        self.vocabulary = list(grammar.words)
        self._is_real = np.array([word not in grammar.unlisted for word in self.vocabulary])
        self._charts: dict[Reading, Chart] = {(): Chart.at_start(grammar)}

    def read(self, seen: Sequence[str]) -> Belief:
        """Return the probability of each reading after the reader has seen these words."""
        belief: Belief = {(): 1.0}
        for word in seen:
            belief = self._extended(belief, self._confusion(word), unchanged=self._imagined(word))
            belief = self._extended(belief, self._confusion(""), unchanged=1)
        return belief

    def revise(self, belief: Belief, word: str) -> pd.DataFrame:
        """Return how seeing one more word changes the belief about the earlier words.

        The table has each `reading`, with its probability `before` and `after` the word is seen.
        """
        confusion = self._confusion(word)
        foreseen = [self._chart(reading).next_words() @ confusion for reading in belief]
        before = np.array(list(belief.values()))
        after = before * (np.array(foreseen) + self._imagined(word))
        readings = [" ".join(reading) for reading in belief]
        return pd.DataFrame({"reading": readings, "before": before, "after": after / after.sum()})

    def _confusion(self, seen: str) -> np.ndarray:
        """For each word of the grammar, return the weight of perceiving that word as `seen`."""
        distances = np.array([_distance(word, seen) for word in self.vocabulary])
        return np.exp(-distances / self.noise) * self._is_real

    def _imagined(self, seen: str) -> float:
        return np.exp(-len(seen) / self.noise)

    def _extended(self, belief: Belief, confusion: np.ndarray, unchanged: float) -> Belief:
        """Extend each reading by one word or leave it unchanged, and keep the likeliest results."""
        readings = list(belief)
        next_words = np.array([self._chart(reading).next_words() for reading in readings])
        longer = next_words * confusion * np.array(list(belief.values()))[:, None]

        weights: dict[Reading, float] = defaultdict(float)
        for reading, probability in belief.items():
            weights[reading] += probability * unchanged
        best = np.argpartition(-longer, min(self.beam, longer.size - 1), axis=None)[: self.beam]
        for row, word in zip(*np.unravel_index(np.sort(best), longer.shape), strict=True):
            weights[(*readings[row], self.vocabulary[word])] += longer[row, word]

        ranked = sorted(weights, key=weights.__getitem__, reverse=True)[: self.beam]
        total = sum(weights[reading] for reading in ranked)
        return {reading: weights[reading] / total for reading in ranked if weights[reading]}

    def _chart(self, reading: Reading) -> Chart:
        if reading not in self._charts:
            emission = self.grammar.emission(reading[-1])
            _, self._charts[reading] = self._chart(reading[:-1]).read(emission)
        return self._charts[reading]


def error_signal(revision: pd.DataFrame) -> float:
    """Return how much a word changes the belief about the earlier words.

    The value is the Kullback–Leibler divergence in bits, computed from the table of `revise`.
    """
    return float(entropy(revision["after"], revision["before"], base=2))


_distance = cache(edit_distance)
