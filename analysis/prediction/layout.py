"""Where lines and pages broke, inferred from the eye movements on other sentences.

Words at a line's edges are fixated far less than their features suggest, and the data does not say which they
are. In a hidden Markov model the state is a word's place on its page; after each word the line goes on, or a
paragraph or the page ends. A sentence's own eye movements never inform its own features.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

LINES = 6
WIDTHS = range(15, 61)
ROUNDS = 14
TEMPER = 0.3  # The channels of one word are far from independent.
SLIP = 0.02  # How often a word starts one place off, since not every character is equally wide.
GOES_ON, ENDS_PARAGRAPH, ENDS_PAGE = ENDINGS = range(3)
# The chance of each ending after a word without punctuation, with it, and at a sentence's end.
FIRST_CHANCES = np.array([[0.998, 0.001, 0.001], [0.96, 0.02, 0.02], [0.55, 0.25, 0.2]])

LINE_START = [f"column_{column}" for column in (1, 2, 3)]
LINE_END = [f"room_{room}" for room in range(4)]
BREAKS = ["ends_paragraph", "ends_page"]
TRAITS = [*LINE_START, "column", *LINE_END, *(f"line_{line + 1}" for line in range(LINES)), *BREAKS]
EDGES = [*LINE_START, *LINE_END, *BREAKS]


@dataclass(frozen=True)
class Text:
    """For each word in reading order: its `width`, its `pause` (a row of FIRST_CHANCES) and its `sentence`."""

    width: np.ndarray
    pause: np.ndarray
    sentence: np.ndarray


def infer_layout(text: Text, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From standardised residuals (words × channels; NaN where not to be seen), for each word: the expected
    effect of its place on each channel, and the TRAITS expected of that place.
    """
    page = Page(line_width(text, residuals), text)
    effects = np.zeros((page.traits.shape[-1], residuals.shape[1]))
    effects[
        [0, page.columns, -2, -1]
    ] = -0.7  # To start with: the edges of a line, and the ends of paragraphs.
    chances = np.repeat(FIRST_CHANCES[:, None], LINES, axis=1)
    seen = ~np.isnan(residuals)
    for _ in range(ROUNDS):
        belief = page.beliefs(page.likelihood(residuals, effects), chances)
        traits = page.expected_traits(belief)
        for channel, rows in enumerate(seen.T):
            x = traits[rows]
            effects[:, channel] = np.linalg.solve(
                x.T @ x + 10 * np.eye(x.shape[1]), x.T @ residuals[rows, channel]
            )
        by_line = (
            belief.reshape(len(belief), len(ENDINGS), LINES, -1).sum(axis=3).transpose(0, 2, 1)
        )
        counts = (
            np.stack([by_line[text.pause == pause].sum(axis=0) for pause in range(3)])
            + 3 * FIRST_CHANCES[:, None]
        )
        chances = counts / counts.sum(axis=2, keepdims=True)
    traits = page.expected_traits(
        page.beliefs(page.likelihood(residuals, effects), chances, blind_to_own=True)
    )
    columns = page.columns
    return traits @ effects, np.column_stack(
        [traits[:, :3], traits[:, :columns] @ range(columns), traits[:, columns:]]
    )


def line_width(text: Text, residuals: np.ndarray) -> int:
    """The lag, in characters, at which the residuals' autocorrelation stands highest above its neighbours'."""
    series = np.repeat(np.nansum(residuals, axis=1), text.width)
    alike = np.correlate(np.pad(series, (0, WIDTHS.stop + 4)), series)
    return max(WIDTHS, key=lambda lag: 2 * alike[lag] - alike[lag - 3] - alike[lag + 3])


class Page:
    """The model's states and moves. Lines break between any two characters."""

    def __init__(self, columns: int, text: Text) -> None:
        self.columns, self.text, self.width = columns, text, text.width.clip(1, 6)
        line, column = np.divmod(np.arange(LINES * columns), columns)
        self.line = line
        # Traits of (width, ending, place): the column, the room left on the line, the line, and the ending.
        room = (columns - column - np.arange(7)[:, None]).clip(0, 4)
        parts = [
            np.eye(columns)[column],
            np.eye(5)[room][:, None, :, :4],
            np.eye(LINES)[line],
            np.eye(3)[:, None, 1:],
        ]
        self.traits = np.concatenate(
            [np.broadcast_to(p, (7, 3, len(line), p.shape[-1])) for p in parts], axis=-1
        )
        moves = {width: self._moves(width, line, column) for width in set(text.width.tolist())}
        self.moves = [moves[width] for width in text.width.tolist()]

    def _moves(self, width: int, line: np.ndarray, column: np.ndarray) -> tuple:
        """From (ending, place) to the next word's place, and its transpose."""
        states = len(line)
        targets = [(line + 1).clip(max=LINES - 1) * self.columns, np.zeros(states, int)]
        for slip in (-1, 0, 1):
            wraps, start = np.divmod((column + width + slip).clip(min=0), self.columns)
            targets.append((line + wraps).clip(max=LINES - 1) * self.columns + start)
        sources = (
            np.arange(states)
            + states * np.array([ENDS_PARAGRAPH, ENDS_PAGE, GOES_ON, GOES_ON, GOES_ON])[:, None]
        )
        weights = np.repeat([1, 1, SLIP / 2, 1 - SLIP, SLIP / 2], states)
        forward = sparse.csr_array(
            (weights, (np.concatenate(targets), sources.ravel())), (states, 3 * states)
        )
        return forward, forward.T.tocsr()

    def likelihood(self, residuals: np.ndarray, effects: np.ndarray) -> np.ndarray:
        means = (self.traits @ effects).reshape(7, -1, effects.shape[1])
        seen, values = ~np.isnan(residuals), np.nan_to_num(residuals).clip(-3, 3)
        log = np.empty((len(values), means.shape[1]))
        for width in range(1, 7):
            rows = self.width == width
            log[rows] = values[rows] @ means[width].T - seen[rows] @ means[width].T ** 2 / 2
        return np.exp(TEMPER * (log - log.max(axis=1, keepdims=True)))

    def beliefs(
        self, likelihood: np.ndarray, chances: np.ndarray, blind_to_own: bool = False
    ) -> np.ndarray:
        """The probability of each (ending, place) for each word; if blind, from other sentences' evidence only."""
        prior = chances[:, self.line].transpose(0, 2, 1).reshape(3, -1)[self.text.pause]
        weight = prior * likelihood
        ahead, behind = self._messages(weight)
        if blind_to_own:
            ahead, behind = self._messages(weight := prior, (ahead, behind))
        belief = np.tile(ahead, 3) * weight * behind
        return belief / belief.sum(axis=1, keepdims=True)

    def _messages(
        self, weight: np.ndarray, at_edges: tuple[np.ndarray, np.ndarray] | None = None
    ) -> tuple:
        """Forward and backward passes. Given earlier messages, each sentence starts afresh from those at its edges."""
        ahead, behind = (
            (a.copy() for a in at_edges)
            if at_edges
            else (np.ones((len(weight), len(self.line))), np.ones_like(weight))
        )
        steps = np.flatnonzero((np.diff(self.text.sentence) == 0) | (at_edges is None))
        by_ending = weight.reshape(len(weight), 3, -1)
        for word in steps:
            message = self.moves[word][0] @ (ahead[word] * by_ending[word]).ravel()
            ahead[word + 1] = message / message.sum() + 1e-9
        for word in steps[::-1]:
            message = self.moves[word][1] @ (weight[word + 1] * behind[word + 1]).reshape(
                3, -1
            ).sum(axis=0)
            behind[word] = message / message.sum() + 1e-9
        return ahead, behind

    def expected_traits(self, belief: np.ndarray) -> np.ndarray:
        expected = np.empty((len(belief), self.traits.shape[-1]))
        for width in range(1, 7):
            expected[self.width == width] = belief[self.width == width] @ self.traits[
                width
            ].reshape(belief.shape[1], -1)
        return expected
