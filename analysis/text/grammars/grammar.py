"""Check a probabilistic context-free grammar, and store its rules as arrays."""

import re
from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal
from math import prod
from typing import TypeAlias

import numpy as np
from nltk import PCFG, Nonterminal, Production, Tree
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from analysis.core.errors import GazeError, listed

MOST_CATEGORIES = 2000
MOST_STATES = 50_000

Symbol: TypeAlias = Nonterminal | str


class Grammar:
    """A probabilistic context-free grammar.

    The `weights` of each category's rules are rescaled to probabilities that add up to 1.

    A *state* is a category together with the children that it has so far. Rules of one category
    that begin with the same children share those states. The lowest state numbers are the
    categories themselves, without any children.

    Attributes
    ----------
    probability : dict
        The probability of each rule.
    categories, words : dict
        The index of each category and of each word. The start symbol is category 0.
    emissions : sparse array
        For each word and category, the probability that the category is rewritten as that word.
    owner, before, child : array
        For each state, its category, the previous state, and the category of its last child.
    step : array
        For each state, the probability of reaching it from the previous state.
    stop : array
        For each state, the probability that no more children follow.
    first_states, later_states : array
        The states that have exactly one child, and the states that have more than one child.
    completions : sparse array
        The values of `stop`, with one row per category and one column per state.
    unary_closure, corner_closure : array
        For categories X and Y, the summed probability of all derivations in which X consists only
        of a Y (unary), or in which X begins with a Y (corner). Both sums include cycles.
    unlisted : dict
        For each placeholder for unknown words, the number of words that it represents.
    """

    def __init__(
        self,
        start: Nonterminal,
        weights: Mapping[Production, float],
        unlisted: Mapping[str, int] = {},
    ) -> None:
        self.start = start
        self.unlisted = unlisted
        self.probability = _normalised(weights)
        rules = _reachable(start, self.probability)
        _refuse_unfinished(start, rules)
        self._lay_out(rules)
        self._refuse_endless_growth(rules)

        count = len(self.categories)
        first = np.flatnonzero((self.before >= 0) & (self.before < count))
        corners = np.zeros((count, count))
        corners[self.owner[first], self.child[first]] = self.step[first]
        unaries = np.zeros((count, count))
        unaries[self.owner[first], self.child[first]] = self.step[first] * self.stop[first]
        self.corner_closure = _closure(corners)
        self.unary_closure = _closure(unaries)

        self.first_states = first
        self.later_states = np.flatnonzero(self.before >= count)
        places = (self.owner, np.arange(len(self.stop)))
        self.completions = csr_array((self.stop, places), shape=(count, len(self.stop)))

    @classmethod
    def from_text(cls, text: str) -> "Grammar":
        """Read a grammar in NLTK's notation. The first rule's category is the start symbol.

        >>> grammar = Grammar.from_text("S -> S 'very' [0.25] | 'good' [0.75]")
        >>> grammar.tree_probability(Tree.fromstring("(S (S good) very)"))
        0.1875
        """
        # NLTK cannot read probabilities such as 1e-05, so rewrite them as plain decimals.
        text = re.sub(r"(?i)(?<=\[)[\d.]+e-\d{1,3}(?=\])", lambda p: f"{Decimal(p[0]):f}", text)
        try:
            parsed = PCFG.fromstring(text)
        except ValueError as error:
            raise GazeError(
                "The text contains no grammar that NLTK can read "
                f"({' '.join(str(error).split()).rstrip('.')}). "
                "Write each rule like this: NP -> Det N [0.7] | 'we' [0.3]."
            ) from error
        weights: dict[Production, float] = defaultdict(float)
        for rule in parsed.productions():
            if not rule.prob():
                raise GazeError(
                    f"The rule {Production(rule.lhs(), rule.rhs())} has no probability. "
                    "Add a probability above 0 in square brackets, such as [0.5]."
                )
            weights[Production(rule.lhs(), rule.rhs())] += rule.prob()
        return cls(parsed.start(), weights)

    def tree_probability(self, tree: Tree) -> float:
        """Return the tree's probability, which is the product of its rules' probabilities."""
        return prod(self.probability.get(rule, 0.0) for rule in tree.productions())

    def emission(self, word: str) -> np.ndarray:
        """Return, for each category, the probability that it is rewritten as this word alone."""
        row = np.zeros(len(self.categories))
        if word in self.words:
            start, end = self.emissions.indptr[self.words[word] : self.words[word] + 2]
            row[self.emissions.indices[start:end]] = self.emissions.data[start:end]
        return row

    def _lay_out(self, rules: Mapping[Production, float]) -> None:
        """Number the categories, words and states, and fill the arrays that describe them.

        If a rule has a word among several children, that word gets its own category, named after
        the word.
        """
        phrases = {rule: p for rule, p in rules.items() if not _is_one_word(rule)}
        symbols = [symbol for rule in phrases for symbol in rule.rhs()]
        names = dict.fromkeys([self.start, *(rule.lhs() for rule in rules), *symbols])
        self.categories: dict[Symbol, int] = {name: number for number, name in enumerate(names)}

        lexical = {(rule.rhs()[0], rule.lhs()): rules[rule] for rule in rules if _is_one_word(rule)}
        lexical |= {(word, word): 1.0 for word in names if isinstance(word, str)}
        vocabulary = dict.fromkeys(word for word, _ in lexical)
        self.words: dict[str, int] = {word: number for number, word in enumerate(vocabulary)}
        rows = [self.words[word] for word, _ in lexical]
        columns = [self.categories[category] for _, category in lexical]
        shape = (len(vocabulary), len(names))
        self.emissions = csr_array((list(lexical.values()), (rows, columns)), shape=shape)

        # The probability of passing through each state. A key is a category, then its children.
        through: dict[tuple[Symbol, ...], float] = {(name,): 1.0 for name in names}
        ending = {(rule.lhs(), *rule.rhs()): p for rule, p in phrases.items()}
        for path, p in ending.items():
            for length in range(2, len(path) + 1):
                through[path[:length]] = through.get(path[:length], 0) + p
        if len(names) > MOST_CATEGORIES or len(through) > MOST_STATES:
            raise GazeError(
                f"The grammar is too large. It has {len(names):,} categories (the limit is "
                f"{MOST_CATEGORIES:,}) and {len(through):,} different beginnings of rules (the "
                f"limit is {MOST_STATES:,}). Use fewer categories or fewer rules."
            )
        state = {path: number for number, path in enumerate(through)}
        self.owner = np.array([self.categories[path[0]] for path in through])
        self.before = np.array([state.get(path[:-1], -1) for path in through])
        self.child = np.array([self.categories[path[-1]] for path in through])
        self.step = np.array([p / through.get(path[:-1], 1) for path, p in through.items()])
        self.stop = np.array([ending.get(path, 0) / p for path, p in through.items()])

    def _refuse_endless_growth(self, rules: Mapping[Production, float]) -> None:
        """Raise an error if some derivations would never end.

        This happens when a category produces more than one copy of itself on average.
        """
        children = np.zeros((len(self.categories), len(self.categories)))
        for rule, p in rules.items():
            for symbol in () if _is_one_word(rule) else rule.rhs():
                children[self.categories[rule.lhs()], self.categories[symbol]] += p
        if np.abs(np.linalg.eigvals(children)).max() > 1 + 1e-6:
            raise GazeError(
                "The grammar's recursive rules are so likely that its sentences' probabilities add "
                "up to less than 1. Give more probability to the rules that end the recursion."
            )


def _is_one_word(rule: Production) -> bool:
    return len(rule) == 1 and rule.is_lexical()


def _normalised(weights: Mapping[Production, float]) -> dict[Production, float]:
    totals: dict[Nonterminal, float] = defaultdict(float)
    for rule, weight in weights.items():
        if not len(rule):
            raise GazeError(
                f"A rule for {rule.lhs()} is empty, which is not supported. Remove that rule, and "
                f"write each rule that uses {rule.lhs()} twice: with and without {rule.lhs()}."
            )
        totals[rule.lhs()] += weight
    return {rule: weight / totals[rule.lhs()] for rule, weight in weights.items() if weight > 0}


def _reachable(start: Nonterminal, rules: Mapping[Production, float]) -> dict[Production, float]:
    reached = {start}
    while new := {one for rule in rules if rule.lhs() in reached for one in rule.rhs()} - reached:
        reached |= new
    return {rule: p for rule, p in rules.items() if rule.lhs() in reached}


def _refuse_unfinished(start: Nonterminal, rules: Mapping[Production, float]) -> None:
    """Raise an error if a category has no rule, or can never be rewritten as words alone."""
    symbols = {start} | {symbol for rule in rules for symbol in rule.rhs()}
    finished = {symbol for symbol in symbols if isinstance(symbol, str)}
    if undefined := symbols - finished - {rule.lhs() for rule in rules}:
        names = listed(sorted(map(str, undefined))[:5])
        raise GazeError(
            f"The grammar has no rule for {names}. "
            "Add a rule for each category, and put each word in quotation marks."
        )
    while new := {rule.lhs() for rule in rules if finished.issuperset(rule.rhs())} - finished:
        finished |= new
    if endless := symbols - finished:
        raise GazeError(
            f"No rule lets {listed(sorted(map(str, endless))[:5])} end in words, so the "
            "rewriting would never stop. Add a rule that ends the recursion."
        )


def _closure(steps: np.ndarray) -> np.ndarray:
    """Return the summed probability of all paths of any length between each pair of categories.

    Pairs without a path get exactly 0, so that rounding errors cannot create a path.
    """
    is_linked = np.isfinite(shortest_path(csr_array(steps), unweighted=True))
    return np.where(is_linked, np.linalg.inv(np.eye(len(steps)) - steps), 0)
