"""Write each effect as a weighted sum of the model's predictions.

In this form, an effect can be computed on any scale, such as log units or milliseconds.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise, product
from math import isclose, prod
from typing import Any, get_args

import numpy as np
from scipy.linalg import helmert

from analysis.core.errors import GazeError, did_you_mean, listed
from analysis.core.schema import Planned, Scheme
from analysis.effects.centring import Centring, Point, Product

SCHEMES = get_args(Scheme)
# A slope is computed from predictions this many SDs above and below the mean. The result is exact
# on the model's own scale, where the effect is linear.
STEP = 0.001


@dataclass(frozen=True)
class Contrast:
    """A contrast, defined by `weights` on some values of one `predictor`.

    If the contrast is a difference between two levels, it is `level` minus `against`.
    """

    predictor: str
    name: str
    weights: dict[Any, float]
    level: str = ""
    against: str = ""
    own_weights: str = ""  # The weights as text, for a contrast that the user defined.


@dataclass(frozen=True)
class Hypothesis:
    """An effect to test, which is one contrast or the interaction of several `contrasts`.

    For a simple effect, `at` holds the levels at which the other factors are fixed.
    """

    kind: str
    contrasts: tuple[Contrast, ...]
    at: Point = field(default_factory=dict)
    is_pairwise: bool = False

    @property
    def name(self) -> str:
        """The name of the effect, such as "sound: on − off, at font large"."""
        names = [contrast.name for contrast in self.contrasts]
        name = names[0] if len(names) == 1 else " × ".join(f"({name})" for name in names)
        return name + self._where

    @property
    def term(self) -> str:
        """The name of the model term, such as "sound × font"."""
        return " × ".join(contrast.predictor for contrast in self.contrasts)

    @property
    def family(self) -> str:
        """A label that is shared by the hypotheses whose p-values are corrected together."""
        return self.term + self._where if self.is_pairwise else self.name

    def points(self, over: Mapping[str, Sequence[Any]] = {}) -> tuple[list[Point], np.ndarray]:
        """Return the points at which the model must predict, and the weight of each prediction.

        The effect is averaged over the levels of the factors in `over`. Any other predictor that
        the hypothesis does not mention stays at its centre.
        """
        own = {contrast.predictor: contrast.weights for contrast in self.contrasts}
        shares = {name: dict.fromkeys(its, 1 / len(its)) for name, its in over.items()}
        predictors = {name: shares[name] for name in shares if name not in self.at} | own
        points: list[Point] = []
        weights = []
        for cell in product(*(by_value.items() for by_value in predictors.values())):
            values, its_weights = zip(*cell, strict=True)
            points.append({**self.at, **dict(zip(predictors, values, strict=True))})
            weights.append(prod(its_weights))
        return points, np.array(weights)

    @property
    def _where(self) -> str:
        where = ", ".join(f"{name} {level}" for name, level in self.at.items())
        return f", at {where}" if where else ""


def hypotheses(
    kinds: Mapping[Product, str],
    centring: Centring,
    factors: Collection[str],
    planned: Mapping[str, Planned],
) -> list[Hypothesis]:
    """Return the hypotheses of each term, followed by the simple effects.

    `kinds` gives the kind of each term, such as "main". A predictor that interacts with factors
    gets simple effects at each combination of those factors' levels.
    """
    contrasts = {
        name: _contrasts(name, centring, planned.get(name, "first")) for name in centring.columns
    }
    in_pairs = {name for name in planned if planned[name] == "pairwise"}
    found = [
        Hypothesis(kind, parts, is_pairwise=not in_pairs.isdisjoint(term))
        for term, kind in kinds.items()
        for parts in product(*(contrasts[name] for name in term))
    ]
    for name in centring.columns:
        partners = {other for term in kinds if name in term for other in term} - {name}
        others = [factor for factor in factors if factor in partners]
        for cell in product(*(centring.levels[other] for other in others)) if others else ():
            at = dict(zip(others, cell, strict=True))
            found += [Hypothesis("simple", (one,), at, name in in_pairs) for one in contrasts[name]]
    return found


def omnibus(term: Product, centring: Centring) -> list[Hypothesis]:
    """Return hypotheses that together state that the term has no effect.

    The contrasts are orthonormal, so that the degrees of freedom of the joint test do not depend on
    the order of the levels.
    """
    parts = []
    for name in term:
        if name in centring.levels:
            levels = centring.levels[name]
            rows = helmert(len(levels))
            parts.append([Contrast(name, "", dict(zip(levels, row, strict=True))) for row in rows])
        else:
            parts.append(_contrasts(name, centring, "first"))
    return [Hypothesis("omnibus", contrasts) for contrasts in product(*parts)]


def level_contrasts(factor: str, levels: Sequence[Any], planned: Planned) -> list[Contrast]:
    """Return a factor's contrasts. Every scheme subtracts earlier levels from a later level.

    >>> [contrast.name for contrast in level_contrasts("f", "abc", "helmert")]
    ['f: b − a', 'f: c − the mean of a and b']
    """
    if not isinstance(planned, str):
        return [_own(factor, levels, name, weights) for name, weights in planned.items()]
    if planned not in SCHEMES:
        raise GazeError(f"Unknown contrasts {planned!r}. {did_you_mean(planned, SCHEMES)}")
    pairs = {
        "first": [([levels[0]], later) for later in levels[1:]],
        "successive": [([earlier], later) for earlier, later in pairwise(levels)],
        "helmert": [(list(levels[:place]), levels[place]) for place in range(1, len(levels))],
        "pairwise": [([earlier], later) for earlier, later in combinations(levels, 2)],
    }
    return [_difference(factor, later, earlier) for earlier, later in pairs[planned]]


def weights_label(weights: Mapping[Any, float]) -> str:
    """Return the weights of a contrast as text.

    >>> weights_label({"a": -1, "b": 0.5, "c": 0.5})
    'a −1, b +0.5, c +0.5'
    """
    signed = {level: f"{weight:+z.3g}".replace("-", "−") for level, weight in weights.items()}
    return ", ".join(f"{level} {weight}" for level, weight in signed.items())


def _contrasts(name: str, centring: Centring, planned: Planned) -> list[Contrast]:
    if name in centring.levels:
        return level_contrasts(name, centring.levels[name], planned)
    (column,) = centring.columns[name]
    step = STEP * column.scale
    return [
        Contrast(name, name, {column.centre + step: 0.5 / step, column.centre - step: -0.5 / step})
    ]


def _difference(factor: str, level: Any, earlier: list[Any]) -> Contrast:
    against = str(earlier[0]) if len(earlier) == 1 else f"the mean of {listed(earlier)}"
    weights = {level: 1.0} | dict.fromkeys(earlier, -1 / len(earlier))
    name = f"{factor}: {level} − {against}"
    if len(earlier) > 1:
        return Contrast(factor, name, weights)
    return Contrast(factor, name, weights, str(level), against)


def _own(factor: str, levels: Sequence[Any], name: str, given: Mapping[Any, float]) -> Contrast:
    by_label = {str(level): level for level in levels}
    for label in map(str, given):
        if label not in by_label:
            raise GazeError(f"{factor} has no level {label!r}. {did_you_mean(label, by_label)}")
    weights = np.array(list(given.values()), dtype=float)
    positive = weights[weights > 0].sum()
    negative = -weights[weights < 0].sum()
    if not positive or not isclose(positive, negative, rel_tol=0.02):
        raise GazeError(
            f"The weights of the contrast {name!r} must add up to 0, and must not all be 0. Give "
            "positive and negative weights that balance, such as -1, 0.5 and 0.5."
        )
    weights[weights < 0] *= positive / negative  # Correct for rounding, as in 0.33 for a third.
    its_levels = [by_label[str(label)] for label in given]
    by_level = dict(zip(its_levels, weights, strict=True))
    return Contrast(factor, f"{factor}: {name}", by_level, own_weights=weights_label(by_level))
