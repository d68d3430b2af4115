"""A hidden Markov model of where each word lies on its page. `layout.py` fits the model.

States. A word's *place* is the line and column of its first character. A word's *ending* says what
follows the word: the text goes on, the paragraph ends, or the page ends. The hidden state is the
pair of place and ending. Arrays order the states by ending, then by line, then by column.

Transitions. A word's state determines the next word's place. The next word starts right after this
word, at the start of the next line, or at the top of the page. The next word's ending is then drawn
with probabilities (`chances`) that depend on its line and on its *pause* (see `Text`).

Emissions. A word has a standardised residual in each of several *channels*. A channel is, for
example, one measure in one task. The residuals are normal with variance 1 and mean `traits @
effects`. The *traits* are indicator variables for the state's column, the room left on the line,
the line, and the ending.

The parameters are therefore `chances` (pauses × lines × endings) and `effects` (traits × channels).
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

LINES = 6  # The number of lines on a page. Any further line counts as the last line.

GOES_ON = 0
ENDS_PARAGRAPH = 1
ENDS_PAGE = 2
ENDINGS = 3

WIDEST_WORD = 6  # In characters. A wider word gets the traits of a word of this width.
WORD_WIDTHS = range(1, WIDEST_WORD + 1)
AMPLE_ROOM = 4  # With this many characters left after it, a word is not near the line's end.

# The probability that a word starts one column early or late, because characters differ in width.
SLIP = 0.02
# The likelihood is raised to this power, because a word's channels are far from independent.
TEMPER = 0.3
LARGEST_RESIDUAL = 3  # In SDs. Larger residuals are clipped to this size.
FLOOR = 1e-9  # Added to each probability, so that the chain can recover from a miscount.


@dataclass(frozen=True)
class Text:
    """The `width` in characters, the `pause` and the `sentence` of each word, in reading order.

    The pause is 0 if no punctuation follows the word, 1 if punctuation follows it, and 2 if the
    word ends a sentence.
    """

    width: np.ndarray
    pause: np.ndarray
    sentence: np.ndarray


class LayoutChain:
    """The model for one text and its residuals (words × channels, NaN where not observed).

    A line has `columns` characters, and may break between any two characters.
    """

    def __init__(self, text: Text, residuals: np.ndarray, columns: int) -> None:
        self.text = text
        self.residuals = residuals
        self.columns = columns
        self.places = LINES * columns
        self.line_of_place, self.column_of_place = np.divmod(np.arange(self.places), columns)
        self.capped_width = text.width.clip(1, WIDEST_WORD)
        self.traits = self._traits()
        self.moves = {width: self._moves(width) for width in set(text.width.tolist())}
        self.moves_back = {width: moves.T.tocsr() for width, moves in self.moves.items()}

    def posterior(self, effects: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """Return the probability of each state (words × states), given all the residuals."""
        weight = self._prior(chances) * self._likelihood(effects)
        forward, backward = self._forward_backward(weight)
        return _combine(forward, weight, backward)

    def posterior_from_other_sentences(
        self, effects: np.ndarray, chances: np.ndarray
    ) -> np.ndarray:
        """Return each state's probability (words × states), given other sentences' residuals."""
        prior = self._prior(chances)
        forward, backward = self._forward_backward(prior * self._likelihood(effects))
        # The messages that enter a sentence at its two ends hold only evidence from other
        # sentences. Pass these messages through the sentence again, without its own likelihood.
        steps_within_sentences = np.flatnonzero(np.diff(self.text.sentence) == 0)
        self._pass_forward(forward, prior, steps_within_sentences)
        self._pass_backward(backward, prior, steps_within_sentences)
        return _combine(forward, prior, backward)

    def expected_traits(self, posterior: np.ndarray) -> np.ndarray:
        """Return each word's traits (words × traits), averaged over its posterior states."""
        words, states = posterior.shape
        expected = np.empty((words, self.traits.shape[-1]))
        for width in WORD_WIDTHS:
            has_width = self.capped_width == width
            traits_of_state = self.traits[width].reshape(states, -1)
            expected[has_width] = posterior[has_width] @ traits_of_state
        return expected

    def _traits(self) -> np.ndarray:
        """Return the traits for each word width from 0 (widths × endings × places × traits)."""
        widths = np.arange(WIDEST_WORD + 1)
        room = self.columns - self.column_of_place - widths[:, None]
        room = room.clip(0, AMPLE_ROOM)

        # AMPLE_ROOM and GOES_ON are the reference levels, so they have no indicator.
        is_column = np.eye(self.columns)[self.column_of_place]
        is_room = np.eye(AMPLE_ROOM + 1)[room][:, None, :, :AMPLE_ROOM]
        is_line = np.eye(LINES)[self.line_of_place]
        is_break = np.eye(ENDINGS)[:, None, ENDS_PARAGRAPH:]

        shape = (len(widths), ENDINGS, self.places)
        indicators = [
            np.broadcast_to(indicator, (*shape, indicator.shape[-1]))
            for indicator in (is_column, is_room, is_line, is_break)
        ]
        return np.concatenate(indicators, axis=-1)

    def _moves(self, width: int) -> sparse.csr_array:
        """Return the probability of the next word's place (rows) given this state (columns)."""
        line = self.line_of_place
        column = self.column_of_place
        moves = [
            (ENDS_PARAGRAPH, self._place(line + 1, 0), 1.0),
            (ENDS_PAGE, np.zeros(self.places, int), 1.0),
        ]
        for slip, probability in [(-1, SLIP / 2), (0, 1 - SLIP), (1, SLIP / 2)]:
            reached = (column + width + slip).clip(min=0)
            lines_down, next_column = np.divmod(reached, self.columns)
            moves.append((GOES_ON, self._place(line + lines_down, next_column), probability))

        endings, next_places, probabilities = zip(*moves, strict=True)
        states = [ending * self.places + np.arange(self.places) for ending in endings]
        entries = (np.concatenate(next_places), np.concatenate(states))
        values = np.repeat(probabilities, self.places)
        return sparse.csr_array((values, entries), shape=(self.places, ENDINGS * self.places))

    def _place(self, line: np.ndarray, column: np.ndarray | int) -> np.ndarray:
        return line.clip(max=LINES - 1) * self.columns + column

    def _prior(self, chances: np.ndarray) -> np.ndarray:
        """Return the probability of each state's ending given line and pause (words × states)."""
        by_place = chances[:, self.line_of_place]
        by_state = by_place.transpose(0, 2, 1).reshape(len(chances), -1)
        return by_state[self.text.pause]

    def _likelihood(self, effects: np.ndarray) -> np.ndarray:
        """Return the tempered likelihood (words × states), divided by each word's maximum."""
        channels = effects.shape[1]
        means = (self.traits @ effects).reshape(len(self.traits), -1, channels)
        is_observed = ~np.isnan(self.residuals)
        residuals = np.nan_to_num(self.residuals).clip(-LARGEST_RESIDUAL, LARGEST_RESIDUAL)

        log_likelihood = np.empty((len(residuals), ENDINGS * self.places))
        for width in WORD_WIDTHS:
            words = self.capped_width == width
            mean = means[width].T
            # This is the sum over observed channels of −(residual − mean)² / 2, without the term
            # that is the same for all states.
            log_likelihood[words] = residuals[words] @ mean - is_observed[words] @ mean**2 / 2
        best = log_likelihood.max(axis=1, keepdims=True)
        return np.exp(TEMPER * (log_likelihood - best))

    def _forward_backward(self, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the forward and backward messages over the whole text.

        `weight` is the prior times the likelihood. `forward` (words × places) is the probability of
        a word's place, given the earlier words. `backward` (words × states) is proportional to the
        probability of the later words, given the word's state.
        """
        forward = np.ones((len(weight), self.places))
        backward = np.ones_like(weight)
        steps = np.arange(len(weight) - 1)
        self._pass_forward(forward, weight, steps)
        self._pass_backward(backward, weight, steps)
        return forward, backward

    def _pass_forward(self, forward: np.ndarray, weight: np.ndarray, steps: np.ndarray) -> None:
        """Update `forward` in place, from each word in `steps` to the word after it."""
        for word in steps:
            of_state = forward[word] * weight[word].reshape(ENDINGS, -1)
            of_next_place = self.moves[self.text.width[word]] @ of_state.ravel()
            forward[word + 1] = of_next_place / of_next_place.sum() + FLOOR

    def _pass_backward(self, backward: np.ndarray, weight: np.ndarray, steps: np.ndarray) -> None:
        """Update `backward` in place, to each word in `steps` from the word after it."""
        for word in steps[::-1]:
            of_next_state = weight[word + 1] * backward[word + 1]
            of_next_place = of_next_state.reshape(ENDINGS, -1).sum(axis=0)
            of_state = self.moves_back[self.text.width[word]] @ of_next_place
            backward[word] = of_state / of_state.sum() + FLOOR


def _combine(forward: np.ndarray, weight: np.ndarray, backward: np.ndarray) -> np.ndarray:
    """Return the posterior, combining evidence from earlier words, the word and later words."""
    joint = np.tile(forward, ENDINGS) * weight * backward
    return joint / joint.sum(axis=1, keepdims=True)
