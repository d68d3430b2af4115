"""Infer where lines and pages broke, from the eye movements on other sentences.

Words at the edges of a line are fixated much less than their features predict, but the data does
not say which words these are. We first estimate the width of a line from the period of the
residuals. We then fit the hidden Markov model of `markov.py` by expectation-maximisation. The
model's parameters are estimated from the whole text. Given these parameters, each word's place is
inferred without the eye movements on its own sentence.
"""

import numpy as np

from replications.li2023.markov import AMPLE_ROOM, ENDINGS, LINES, LayoutChain, Text

LINE_WIDTHS = range(15, 61)  # The line widths that are tried, in characters.
NEIGHBOUR = 3  # Each width is compared with the widths this many characters shorter and longer.

ROUNDS = 14
# The starting value, in SDs, for the effects of line edges, paragraph ends and page ends.
FIRST_EFFECT = -0.7
RIDGE_PENALTY = 10
# The starting probabilities that the text goes on, that a paragraph ends, and that a page ends.
FIRST_CHANCES = np.array(
    [
        [0.998, 0.001, 0.001],  # After a word without punctuation.
        [0.96, 0.02, 0.02],  # After a word with punctuation.
        [0.55, 0.25, 0.2],  # At the end of a sentence.
    ]
)
PRIOR_WORDS = 3  # In each later estimate, the starting probabilities count as this many words.

# The values returned for each word. `column` is an expected value. The others are probabilities.
LINE_START = ["column_1", "column_2", "column_3"]
LINE_END = [f"room_{room}" for room in range(AMPLE_ROOM)]
LINE_NUMBER = [f"line_{line + 1}" for line in range(LINES)]
BREAKS = ["ends_paragraph", "ends_page"]
TRAITS = [*LINE_START, "column", *LINE_END, *LINE_NUMBER, *BREAKS]
EDGES = [*LINE_START, *LINE_END, *BREAKS]


def infer_layout(text: Text, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Infer each word's place on the page from the residuals of the other sentences.

    `residuals` (words × channels) must be standardised, with NaN for values that must not be used.
    Returns the expected effect of each word's place (words × channels), and the expected traits of
    that place (words × TRAITS). `markov.py` defines channels and traits.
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
    """Estimate the line width as the lag at which the autocovariance has its sharpest peak.

    The autocovariance is that of the residuals, and the lag is in characters.
    """
    by_character = np.repeat(np.nansum(residuals, axis=1), text.width)
    padded = np.pad(by_character, (0, LINE_WIDTHS.stop + NEIGHBOUR + 1))
    covariance = np.correlate(padded, by_character)

    def sharpness(lag: int) -> float:
        return 2 * covariance[lag] - covariance[lag - NEIGHBOUR] - covariance[lag + NEIGHBOUR]

    return max(LINE_WIDTHS, key=sharpness)


def _starting_values(chain: LayoutChain) -> tuple[np.ndarray, np.ndarray]:
    """Return the starting `effects` and `chances`.

    The effects are negative at the edges of lines, paragraphs and pages, which ties the hidden
    states to those edges. The chances are the same on every line.
    """
    effects = np.zeros((chain.traits.shape[-1], chain.residuals.shape[1]))
    effects[0] = FIRST_EFFECT  # The first column.
    effects[chain.columns] = FIRST_EFFECT  # No room left on the line.
    effects[-len(BREAKS) :] = FIRST_EFFECT
    chances = np.repeat(FIRST_CHANCES[:, None], LINES, axis=1)
    return effects, chances


def _estimate_effects(traits: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Estimate the effects by ridge regression of each channel's residuals on the traits.

    The regression uses the expected traits and ignores their posterior variance, so it only
    approximates the maximisation step.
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
    """Estimate the probability of each ending, for each kind of pause and each line."""
    by_column = posterior.reshape(len(posterior), ENDINGS, LINES, -1)
    by_line = by_column.sum(axis=3).transpose(0, 2, 1)  # Words × lines × endings.
    expected = [by_line[pauses == pause].sum(axis=0) for pause in range(len(FIRST_CHANCES))]
    counts = np.stack(expected) + PRIOR_WORDS * FIRST_CHANCES[:, None]
    return counts / counts.sum(axis=2, keepdims=True)


def _summarise_columns(traits: np.ndarray, columns: int) -> np.ndarray:
    """Convert the chain's traits to TRAITS.

    The chain has a probability for every column of the line. The result keeps the first few of
    these, and adds the expected column.
    """
    line_start = traits[:, : len(LINE_START)]
    expected_column = traits[:, :columns] @ np.arange(columns)
    other_traits = traits[:, columns:]
    return np.column_stack([line_start, expected_column, other_traits])
