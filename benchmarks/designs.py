"""Simulate experiments in which no factor or covariate has an effect.

Each design returns a table with log durations in the column `y`. To measure power, add an effect
multiplied by the column `treated` to `y`.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import special

READER_SD = 0.135
ITEM_SD = 0.08
WORD_SD = 0.1
SLOPE_SD = 0.1
RESIDUAL_SD = 0.3
SKIPPING = -0.8  # A skipping rate of 31%, in log odds.


def between_readers(
    rng: Generator,
    sizes: Sequence[int] = (12, 12),
    items: int = 24,
    words: int = 1,
    last_sd: float = READER_SD,
) -> pd.DataFrame:
    """Simulate a design in which the factor `a` divides the readers into groups.

    `last_sd` is the SD between readers in the last group.
    """
    rows = _crossed(rng, sum(sizes), items, words)
    return _in_groups(rng, rows, "participant", sizes, np.sqrt(last_sd**2 - READER_SD**2))


def between_texts(
    rng: Generator,
    sizes: Sequence[int] = (12, 12),
    readers: int = 24,
    words: int = 1,
    last_sd: float = ITEM_SD,
) -> pd.DataFrame:
    """Simulate a design in which the factor `a` divides the items into groups.

    `last_sd` is the SD between items in the last group.
    """
    rows = _crossed(rng, readers, sum(sizes), words)
    return _in_groups(rng, rows, "item", sizes, np.sqrt(last_sd**2 - ITEM_SD**2))


def six_texts(rng: Generator) -> pd.DataFrame:
    """Simulate two genres with three texts each, and large differences between the texts."""
    rows = between_texts(rng, (3, 3), words=20)
    rows["y"] += _by(rng, rows["item"], 0.15)
    return rows


def latin_square(
    rng: Generator, readers: int = 24, items: int = 24, words: int = 1, sd: float = SLOPE_SD
) -> pd.DataFrame:
    """Simulate a 2 × 2 Latin square with the factors `a` and `b`.

    Both main effects and the interaction vary between readers and between items, with the SD `sd`.
    """
    rows = _two_by_two(_crossed(rng, readers, items, words))
    a = (rows["a"] == "a2") - 0.5
    b = (rows["b"] == "b2") - 0.5
    for predictor in (a, b, a * b):
        rows["y"] += _slopes(rng, rows, sd) * predictor
    return rows


def three_levels(rng: Generator) -> pd.DataFrame:
    """Simulate a three-level factor `a`. Each level's effect varies by reader and by item."""
    rows = _rotated(_crossed(rng, 24, 24), levels=3)
    for level in rows["a"].unique():
        rows["y"] += _slopes(rng, rows, SLOPE_SD / 2**0.5) * (rows["a"] == level)
    return rows


def trial_covariate(rng: Generator) -> pd.DataFrame:
    """Simulate a trial-level covariate `x` whose slope varies between the 16 readers."""
    rows = latin_square(rng, readers=16, items=48)
    x = rng.normal(size=len(rows))
    return rows.assign(x=x, treated=x, y=rows["y"] + _by(rng, rows["participant"], 0.05) * x)


def variable_level(rng: Generator) -> pd.DataFrame:
    """Simulate a four-level factor. Only the last level's effect varies by reader and item."""
    rows = _rotated(_crossed(rng, 32, 48), levels=4)
    rows["y"] += _slopes(rng, rows, 0.15) * rows["treated"]
    return rows


def variable_cell(rng: Generator, sd: float = 0.15) -> pd.DataFrame:
    """Simulate a 2 × 2 design in which only one cell's effect varies by reader and by item."""
    rows = _two_by_two(_crossed(rng, 32, 32))
    rows["treated"] &= rows["b"] == "b2"
    rows["y"] += _slopes(rng, rows, sd) * rows["treated"]
    return rows


def variable_slope(rng: Generator) -> pd.DataFrame:
    """Simulate an item-level covariate `x` whose slope varies by reader at one level of `a`."""
    rows = _rotated(_crossed(rng, 24, 32), levels=2)
    rows["x"] = _by(rng, rows["item"], 1)
    rows["treated"] *= rows["x"]
    rows["y"] += _by(rng, rows["participant"], 0.15) * rows["treated"]
    return rows


def patients(rng: Generator) -> pd.DataFrame:
    """Simulate 30 controls and 10 patients, with the group in the factor `b`.

    The patients vary more than the controls in their means, in the effect of `a`, and from trial to
    trial.
    """
    rows = _rotated(_crossed(rng, 40, 24), levels=2)
    is_patient = rows["participant"] >= 30
    a = rows["treated"] - 0.5
    rows["y"] += _slopes(rng, rows, SLOPE_SD / 2) * a
    rows["y"] += is_patient * (
        _by(rng, rows["participant"], 0.25)
        + _by(rng, rows["participant"], 0.2) * a
        + rng.normal(0, RESIDUAL_SD, len(rows))
    )
    return rows.assign(b=np.where(is_patient, "b2", "b1"), treated=is_patient * a)


def pilot(rng: Generator, sd: float = SLOPE_SD) -> pd.DataFrame:
    """Simulate a small 2 × 2 design with 12 readers and 16 items.

    The log durations have a long right tail, and a quarter of the trials are missing.
    """
    rows = latin_square(rng, readers=12, items=16, sd=sd)
    rows["y"] += rng.exponential(0.2, len(rows))
    return rows.sample(frac=0.75, random_state=rng)


def text_covariate(rng: Generator) -> pd.DataFrame:
    """Simulate eight texts that differ in a covariate `x`, such as readability."""
    rows = _crossed(rng, readers=20, items=8, words=12)
    x = _by(rng, rows["item"], 1)
    return rows.assign(x=x, treated=x, y=rows["y"] + _by(rng, rows["item"], 0.15))


def with_skips(rng: Generator, rows: pd.DataFrame, log_odds: float = SKIPPING) -> pd.DataFrame:
    """Add a binary column `skipped`, which is less often 1 where durations are longer.

    `log_odds` is the log odds of skipping at the typical duration.
    """
    chance = special.expit(log_odds - 2 * (rows["y"] - 5.4))
    return rows.assign(skipped=rng.binomial(1, chance))


def simulate(design: Callable[..., pd.DataFrame], seed: int, **sizes: object) -> pd.DataFrame:
    """Return one simulated experiment, with `skipped` and without the column `treated`."""
    rng = np.random.default_rng(seed)
    return with_skips(rng, design(rng, **sizes)).drop(columns="treated")


def _crossed(rng: Generator, readers: int, items: int, words: int = 1) -> pd.DataFrame:
    """Return a row for each reader, item and word, with a random intercept for each of them."""
    reader, item, word = np.indices((readers, items, words)).reshape(3, -1)
    rows = pd.DataFrame({"participant": reader, "item": item, "token": item * words + word})
    y = rng.normal(5.4, RESIDUAL_SD, len(rows))
    for unit, sd in {"participant": READER_SD, "item": ITEM_SD, "token": WORD_SD}.items():
        y += _by(rng, rows[unit], sd)
    return rows.assign(position=word + 1, y=y)


def _in_groups(
    rng: Generator, rows: pd.DataFrame, unit: str, sizes: Sequence[int], extra_sd: float
) -> pd.DataFrame:
    """Divide the `unit` (participant or item) into groups, and store the group in `a`.

    The members of the last group get extra variation with the SD `extra_sd`. The other unit gets a
    random slope for the contrast between the last group and the rest.
    """
    group = np.repeat(range(len(sizes)), sizes)[rows[unit]]
    is_last = group == len(sizes) - 1
    other = "item" if unit == "participant" else "participant"
    rows["y"] += _by(rng, rows[unit], extra_sd) * is_last
    rows["y"] += _by(rng, rows[other], SLOPE_SD) * (is_last - 0.5)
    return rows.assign(a=[f"a{number + 1}" for number in group], treated=is_last)


def _rotated(rows: pd.DataFrame, levels: int) -> pd.DataFrame:
    level = (rows["participant"] + rows["item"]) % levels
    return rows.assign(a="a" + (level + 1).astype(str), treated=level == levels - 1)


def _two_by_two(rows: pd.DataFrame) -> pd.DataFrame:
    is_second = (rows["participant"] + rows["item"]) % 4 >= 2
    return _rotated(rows, levels=2).assign(b=np.where(is_second, "b2", "b1"))


def _slopes(rng: Generator, rows: pd.DataFrame, sd: float) -> np.ndarray:
    return _by(rng, rows["participant"], sd) + _by(rng, rows["item"], sd)


def _by(rng: Generator, unit: pd.Series, sd: float) -> np.ndarray:
    """Draw one normal value for each reader, item or word, and repeat it on that unit's rows."""
    return rng.normal(0, sd, unit.max() + 1)[unit]
