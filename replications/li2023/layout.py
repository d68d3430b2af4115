"""Where lines and pages broke, inferred from the eye movements on other sentences.

Words at a line's edges are fixated far less than their features suggest, and the data does not say
which they are. The width of a line is read from the period of the residuals. The hidden Markov
model of `markov.py` is then fitted by expectation-maximisation. Its parameters come from the whole
text; given those, a word's place is inferred without its own sentence's eye movements.
"""

import numpy as np

from replications.li2023.markov import AMPLE_ROOM, ENDINGS, LINES, LayoutChain, Text

LINE_WIDTHS = range(15, 61)  # The candidates, in characters.
NEIGHBOUR = 3  # A candidate is compared with the lags that lie this far to either side.

ROUNDS = 14
FIRST_EFFECT = -0.7  # In SDs: the starting value for a line's edges and for the two breaks.
RIDGE_PENALTY = 10
# The starting chances that the text goes on, that a paragraph ends, and that a page ends.
FIRST_CHANCES = np.array(
    [
        [0.998, 0.001, 0.001],  # After a word without punctuation.
        [0.96, 0.02, 0.02],  # After one with punctuation.
        [0.55, 0.25, 0.2],  # At the end of a sentence.
    ]
)
PRIOR_WORDS = 3  # In each later estimate, the starting chances count as this many words.

# What is reported of each word. `column` is an expected value; the others are probabilities.
LINE_START = ["column_1", "column_2", "column_3"]
LINE_END = [f"room_{room}" for room in range(AMPLE_ROOM)]
LINE_NUMBER = [f"line_{line + 1}" for line in range(LINES)]
BREAKS = ["ends_paragraph", "ends_page"]
TRAITS = [*LINE_START, "column", *LINE_END, *LINE_NUMBER, *BREAKS]
EDGES = [*LINE_START, *LINE_END, *BREAKS]


def infer_layout(text: Text, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What the other sentences say of each word's place.

    `residuals` (words × channels) are standardised, and NaN where they may not be seen. Returns
    the expected effect of the place (words × channels), and its expected traits (words × TRAITS).
    """
    chain = LayoutChain(text, residuals, columns=line_width(text, residuals))
    effects, chances = _starting_values(chain)
    for _ in range(ROUNDS):
        posterior = chain.posterior(effects, chances)
        effects = _estimate_effects(chain.expected_traits(posterior), residuals)
        chances = _estimate_chances(posterior, text.pause)

    posterior = chain.posterior_from_other_sentences(effects, chances)
    traits = chain.expected_traits(posterior)
    return traits @ effects, _summarise_columns(traits, chain.columns)


def line_width(text: Text, residuals: np.ndarray) -> int:
    """The lag, in characters, at which the residuals' autocovariance has its sharpest peak."""
    by_character = np.repeat(np.nansum(residuals, axis=1), text.width)
    padded = np.pad(by_character, (0, LINE_WIDTHS.stop + NEIGHBOUR + 1))
    covariance = np.correlate(padded, by_character)

    def sharpness(lag: int) -> float:
        return 2 * covariance[lag] - covariance[lag - NEIGHBOUR] - covariance[lag + NEIGHBOUR]

    return max(LINE_WIDTHS, key=sharpness)


def _starting_values(chain: LayoutChain) -> tuple[np.ndarray, np.ndarray]:
    """Effects that tie the states to the page's edges, and the same chances on every line."""
    effects = np.zeros((chain.traits.shape[-1], chain.residuals.shape[1]))
    effects[0] = FIRST_EFFECT  # The first column.
    effects[chain.columns] = FIRST_EFFECT  # No room left on the line.
    effects[-len(BREAKS) :] = FIRST_EFFECT
    chances = np.repeat(FIRST_CHANCES[:, None], LINES, axis=1)
    return effects, chances


def _estimate_effects(traits: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """For each channel, a ridge regression of its residuals on the words' expected traits.

    The traits' posterior variance is ignored, so this only approximates the maximisation step.
    """
    effects = np.empty((traits.shape[1], residuals.shape[1]))
    penalty = RIDGE_PENALTY * np.eye(traits.shape[1])
    for channel in range(residuals.shape[1]):
        is_observed = ~np.isnan(residuals[:, channel])
        x = traits[is_observed]
        y = residuals[is_observed, channel]
        effects[:, channel] = np.linalg.solve(x.T @ x + penalty, x.T @ y)
    return effects


def _estimate_chances(posterior: np.ndarray, pauses: np.ndarray) -> np.ndarray:
    """For each pause and line, the expected share of each ending."""
    by_column = posterior.reshape(len(posterior), ENDINGS, LINES, -1)
    by_line = by_column.sum(axis=3).transpose(0, 2, 1)  # Words × lines × endings.
    expected = [by_line[pauses == pause].sum(axis=0) for pause in range(len(FIRST_CHANCES))]
    counts = np.stack(expected) + PRIOR_WORDS * FIRST_CHANCES[:, None]
    return counts / counts.sum(axis=2, keepdims=True)


def _summarise_columns(traits: np.ndarray, columns: int) -> np.ndarray:
    """The chain's traits as TRAITS: of the columns, only the first few and the expected one."""
    line_start = traits[:, : len(LINE_START)]
    expected_column = traits[:, :columns] @ np.arange(columns)
    other_traits = traits[:, columns:]
    return np.column_stack([line_start, expected_column, other_traits])
