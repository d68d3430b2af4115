"""Decide which terms to fit and test, and on which scale to model each measure.

The factors are fully crossed, unless the user states a formula.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from analysis.core.errors import GazeError
from analysis.core.formula import RandomTerm, StatedTerms, parse_terms, renamed
from analysis.core.normalize import Response
from analysis.core.schema import Planned
from analysis.effects.centring import UNITS, Product
from analysis.effects.random_effects import Block, factorial

Function = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Plan:
    """The terms that each measure's model should have.

    `terms` maps each fixed term to its kind: "main", "interaction" or "covariate". `random` holds
    the random effects that the user stated, or None if they are to be chosen automatically.
    """

    factors: list[str]
    terms: dict[Product, str]
    random: list[Block] | None = None
    contrasts: Mapping[str, Planned] = field(default_factory=dict)
    random_as_stated: str = ""

    @property
    def predictors(self) -> list[str]:
        """The columns that appear in a fixed term or in a stated random slope."""
        slopes = [term for block in self.random or [] for term in block.effects]
        return list(dict.fromkeys(name for term in [*self.terms, *slopes] for name in term))

    @property
    def groups(self) -> list[str]:
        """The grouping columns of the stated random effects."""
        return list(dict.fromkeys(name for block in self.random or [] for name in block.group))


def make_plan(
    factors: list[str],
    covariates: list[str],
    model: StatedTerms,
    contrasts: Mapping[str, Planned],
    categories: Sequence[str] = (),
) -> Plan:
    """Return the plan for these factors and covariates, or for the terms that `model` states.

    `categories` lists the predictors that hold text, whether or not they are among the `factors`.
    """
    if model.fixed:
        stated = [tuple(map(str, term)) for term in parse_terms(model.fixed).fixed if term]
        terms = _with_margins(stated, [*factors, *categories])
        named = list(dict.fromkeys(name for term in terms for name in term))
        factors = [name for name in dict.fromkeys([*factors, *categories]) if name in named]
        covariates = []
    else:
        terms = factorial(factors)
    kinds = {term: "main" if len(term) == 1 else "interaction" for term in terms}
    kinds |= {(name,): "covariate" for name in covariates if name not in factors}
    for name in set(contrasts) - set(factors):
        raise GazeError(
            f"There are contrasts for {name!r}, which is no factor of the model. Add it to "
            "`factors`, or remove it from `contrasts`."
        )
    random = _blocks(parse_terms(model.random).random, factors) if model.random else None
    return Plan(factors, kinds, random, contrasts, renamed(model.random or "", UNITS))


@dataclass(frozen=True)
class Scale:
    """The scale on which a measure is modelled.

    `response` is the left side of the formula. `back` transforms a prediction back to the measure's
    own unit, and `slope` is the derivative of `back`. `unit` names the columns that hold the
    back-transformed effects, and is empty if there are no such columns.
    """

    name: str
    response: str = "y"
    back: Function = np.positive
    slope: Function = np.ones_like
    unit: str = ""

    @property
    def is_logistic(self) -> bool:
        """Whether the scale needs a logistic model."""
        return self.name == "log odds"

    @property
    def is_logged(self) -> bool:
        """Whether effects on this scale are logs of ratios, including odds ratios."""
        return self.name.startswith("log")


def _percentage(log_odds: np.ndarray) -> np.ndarray:
    return 100 * expit(log_odds)


def _percentage_slope(log_odds: np.ndarray) -> np.ndarray:
    return 100 * expit(log_odds) * expit(-log_odds)


SCALES = {
    scale.name: scale
    for scale in [
        Scale("log ms", "log(y)", np.exp, np.exp, "ms"),
        Scale("ms", unit="ms"),
        Scale("log odds", "y", _percentage, _percentage_slope, "points"),
        Scale("log count", "log(y)", np.exp, np.exp),
        Scale("count"),
        Scale("number"),
    ]
}


def scale_of(response: Response, transform: str) -> str:
    """Return the name of a response's scale. A response is logged only if it cannot be zero."""
    if response.kind == "binary":
        return "log odds"
    raw = "ms" if response.kind == "duration" else response.kind
    return f"log {raw}" if transform == "log" and response.is_positive else raw


def _with_margins(terms: list[Product], factors: Sequence[str]) -> list[Product]:
    """Add the lower-order terms that result from removing factors from each term.

    Without these terms, centred columns would not give the same model as the formula does in R.

    >>> _with_margins([("a",), ("a", "x")], factors=["a"])
    [('a',), ('x',), ('a', 'x')]
    """
    found = {frozenset(term): term for term in terms}
    for term in terms:
        for absent in factorial([name for name in term if name in factors]):
            margin = tuple(name for name in term if name not in absent)
            found.setdefault(frozenset(margin), margin)
    ordered = sorted(filter(None, found.values()), key=len)
    # A formula names an interaction by the order in which its columns first appear.
    first_seen = list(dict.fromkeys(name for term in ordered for name in term))
    return [tuple(sorted(term, key=first_seen.index)) for term in ordered]


def _blocks(stated: list[RandomTerm], factors: list[str]) -> list[Block]:
    blocks = []
    for term in stated:
        effects = [tuple(map(str, effect)) for effect in term.effects]
        # In lme4, (0 + a | unit) has an effect for each level of a, which implies an intercept.
        has_intercept = any(() in other.effects for other in stated if other.unit == term.unit)
        if not has_intercept and any((name,) in effects for name in factors):
            effects.insert(0, ())
        blocks.append(Block(tuple(map(str, term.unit)), tuple(effects), term.correlated))
    return blocks
