"""Compute features that describe where a word was on its page, for our prediction model."""

import numpy as np
import pandas as pd
from scipy.ndimage import convolve1d
from sklearn.linear_model import Ridge
from sklearn.preprocessing import scale

from analysis.prediction.ensemble import predict_held_out
from replications.li2023.layout import TRAITS, infer_layout
from replications.li2023.markov import Text

# The pace is a weighted mean of nearby sentences' residuals. A sentence's weight falls to 1/e at
# this distance, which is counted in sentences.
REACHES = {"pace_near": 1.5, "pace_far": 8}
FARTHEST_SENTENCE = 40
PRIOR_WORDS = 10  # The pace is shrunk towards zero by adding this many residuals of zero.


def predict_with_layout(
    features: pd.DataFrame, targets: pd.DataFrame, held_out: np.ndarray, places: pd.DataFrame | None
) -> pd.DataFrame:
    """Return the predictions of `predict_held_out`, with layout features if `places` is given.

    The layout is inferred without the targets of the held-out rows.
    """
    if places is not None:
        seen = targets.mask(pd.Series(held_out, targets.index), axis="index")
        features = features.join(layout_features(features, seen, places))
    return predict_held_out(features, targets, held_out)


def layout_features(
    features: pd.DataFrame, targets: pd.DataFrame, places: pd.DataFrame
) -> pd.DataFrame:
    """Return features for each row's place on the page and for the local reading pace.

    The features are inferred from the other sentences' residuals on the first and the last measure.
    `places` has each row's `sentence`, `condition` (numbered from 0), `width` and `pause`. All
    conditions are assumed to share one layout.

    Every column of the result has the prefix `layout_`:

    - `effect_0`, … is the effect of the place on each of those measures, in the row's condition.
    - `effect` is the mean of that effect over measures and conditions.
    - The columns in TRAITS describe the place itself.
    - `pace_near_0`, … and `pace_far_0`, … are the mean residuals of the surrounding sentences.
    """
    measures = _first_and_last_measure(targets)
    residuals = np.column_stack([_residuals(features, targets[name]) for name in measures])
    text, word_of_row = _shared_text(places)
    condition_of_row = places["condition"].to_numpy()

    words = len(text.width)
    conditions = condition_of_row.max() + 1
    channels = np.full((words, conditions, len(measures)), np.nan)
    channels[word_of_row, condition_of_row] = residuals
    effects, traits = infer_layout(text, channels.reshape(words, -1))
    effects = effects.reshape(channels.shape)

    columns = [
        effects[word_of_row, condition_of_row],
        effects[word_of_row].mean(axis=(1, 2)),
        traits[word_of_row],
    ]
    names = [*_numbered("effect", len(measures)), "effect", *TRAITS]
    sentence_of_word = pd.factorize(text.sentence)[0]
    for name, reach in REACHES.items():
        pace = _nearby_mean(channels, sentence_of_word, reach)
        columns.append(pace[sentence_of_word[word_of_row], condition_of_row])
        names += _numbered(name, len(measures))
    table = pd.DataFrame(np.column_stack(columns), index=features.index, columns=names)
    return table.add_prefix("layout_")


def _first_and_last_measure(targets: pd.DataFrame) -> list[str]:
    means = [name for name in targets if not name.endswith("_sd")]
    if len(means) == 1:
        return means
    return [means[0], means[-1]]


def _numbered(name: str, count: int) -> list[str]:
    return [f"{name}_{number}" for number in range(count)]


def _shared_text(places: pd.DataFrame) -> tuple[Text, np.ndarray]:
    """Return the text that all conditions share, and the index of each row's word in that text.

    Each sentence is taken from the first condition in which it appears.
    """
    first_condition = places.groupby("sentence", sort=False)["condition"].transform("first")
    first_copy = places[places["condition"] == first_condition]
    text = Text(
        width=first_copy["width"].to_numpy(),
        pause=first_copy["pause"].to_numpy(),
        sentence=first_copy["sentence"].to_numpy(),
    )

    sizes = first_copy.groupby("sentence", sort=False).size()
    sentence_start = places["sentence"].map(sizes.cumsum() - sizes)
    position = places.groupby(["sentence", "condition"]).cumcount()
    # Another condition may divide the sentence into more words.
    position = position.clip(upper=places["sentence"].map(sizes - 1))
    return text, (sentence_start + position).to_numpy()


def _nearby_mean(residuals: np.ndarray, sentence_of_word: np.ndarray, reach: float) -> np.ndarray:
    """For each sentence, return the mean residual of other sentences, weighted by nearness."""
    distance = np.abs(np.arange(-FARTHEST_SENTENCE, FARTHEST_SENTENCE + 1))
    weights = np.exp(-distance / reach)
    weights[distance == 0] = 0

    def nearby_sum(values: np.ndarray) -> np.ndarray:
        by_sentence = np.zeros((sentence_of_word.max() + 1, *values.shape[1:]))
        np.add.at(by_sentence, sentence_of_word, values)
        return convolve1d(by_sentence, weights, axis=0, mode="constant")

    total = nearby_sum(np.nan_to_num(residuals))
    count = nearby_sum(~np.isnan(residuals))
    return total / (count + PRIOR_WORDS)


def _residuals(features: pd.DataFrame, target: pd.Series) -> np.ndarray:
    """Return the standardised residuals of a ridge regression of the target's square root.

    The residual is NaN where the target is unknown.
    """
    is_known = target.notna().to_numpy()
    known_features = features[is_known]
    matrix = scale(known_features.fillna(known_features.mean()).fillna(0))
    root = np.sqrt(target[is_known])
    fitted = Ridge(alpha=10).fit(matrix, root).predict(matrix)

    residuals = np.full(len(target), np.nan)
    residuals[is_known] = scale(root - fitted)
    return residuals
