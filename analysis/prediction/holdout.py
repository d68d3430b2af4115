"""Our predictor on one fold. Nothing that it learns comes from the held-out rows' targets."""

import numpy as np
import pandas as pd
from scipy.ndimage import convolve1d
from sklearn.linear_model import Ridge
from sklearn.preprocessing import scale

from analysis.prediction.layout import TRAITS, Text, infer_layout
from analysis.prediction.model import Model


def predict_held_out(
    features: pd.DataFrame,
    targets: pd.DataFrame,
    held_out: np.ndarray,
    places: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """With `places` (each row's `sentence`, `condition`, `width` and `pause`), the layout is inferred too."""
    targets = targets.mask(pd.Series(held_out, targets.index), axis="index")
    is_training = targets.notna().any(axis="columns")
    if places is not None:
        features = features.join(layout_features(features, targets, places))
    return Model.fit(features[is_training], targets[is_training]).predict(features[held_out])


def layout_features(
    features: pd.DataFrame, targets: pd.DataFrame, places: pd.DataFrame
) -> pd.DataFrame:
    """What the other sentences' residuals say of each row's place on the page, and of the pace there.

    All conditions share one layout.
    """
    means = [name for name in targets if not name.endswith("_sd")]
    residuals = np.column_stack(
        [_residuals(features, targets[name]) for name in dict.fromkeys([means[0], means[-1]])]
    )
    sentences = places.groupby("sentence", sort=False)
    first_copy = places[places["condition"] == sentences["condition"].transform("first")]
    sizes = first_copy.groupby("sentence", sort=False).size()
    number = (
        places.groupby(["sentence", "condition"])
        .cumcount()
        .clip(upper=places["sentence"].map(sizes - 1))
    )
    word, condition = (
        (places["sentence"].map(sizes.cumsum() - sizes) + number).to_numpy(),
        places["condition"].to_numpy(),
    )

    channels = np.full((len(first_copy), condition.max() + 1, residuals.shape[1]), np.nan)
    channels[word, condition] = residuals
    text = Text(*(first_copy[name].to_numpy() for name in ("width", "pause", "sentence")))
    effects, traits = infer_layout(text, channels.reshape(len(channels), -1))
    effects = effects.reshape(channels.shape)
    columns = [effects[word, condition], effects[word].mean(axis=(1, 2)), traits[word]]
    number = pd.factorize(text.sentence)[0]
    columns += [
        _nearby_mean(channels, number, reach)[number[word], condition] for reach in (1.5, 8)
    ]
    channel = range(residuals.shape[1])
    names = [*(f"effect_{n}" for n in channel), "effect", *TRAITS]
    names += [f"{pace}_{n}" for pace in ("pace_near", "pace_far") for n in channel]
    return pd.DataFrame(np.column_stack(columns), features.index, names).add_prefix("layout_")


def _nearby_mean(residuals: np.ndarray, sentence: np.ndarray, reach: float) -> np.ndarray:
    """For each sentence, the mean of the others' residuals, which count less with distance; shrunk towards zero."""
    sums = np.zeros((sentence.max() + 1, 2, *residuals.shape[1:]))
    np.add.at(sums, sentence, np.stack([np.nan_to_num(residuals), ~np.isnan(residuals)], axis=1))
    distance = np.abs(np.arange(-40, 41))
    nearby = convolve1d(sums, np.exp(-distance / reach) * (distance > 0), axis=0, mode="constant")
    return nearby[:, 0] / (nearby[:, 1] + 10)


def _residuals(features: pd.DataFrame, target: pd.Series) -> np.ndarray:
    """What a linear model of the features leaves of the target's root, in SDs; empty where the target is."""
    known, residuals = target.notna().to_numpy(), np.full(len(target), np.nan)
    matrix, root = (
        scale(features[known].fillna(features[known].mean()).fillna(0)),
        np.sqrt(target[known]),
    )
    residuals[known] = scale(root - Ridge(10).fit(matrix, root).predict(matrix))
    return residuals
