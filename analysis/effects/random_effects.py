"""Choose the random effects of a model, and the simpler structures to try if a fit fails.

A structure is a list of blocks. Each block is one bracket of a formula, such as (1 + a | reader),
and can be written either for a report or for a fit.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from math import prod

import pandas as pd

from analysis.core.errors import GazeError, listed
from analysis.core.formula import quoted
from analysis.effects.centring import UNITS, Centring, Product

SHARE_THAT_VARIES = 0.2
MOST_CORRELATED = 12  # A bracket with this many correlated effects has 78 parameters.
MOST_COVARIATE_LEVELS = 4  # A covariate with more levels gets uncorrelated slopes.
MOST_GROUPS = 8  # More groups share their variances, because each group enlarges the model.
FEWEST_IN_GROUP = 3
EVENTS_PER_PARAMETER = 5

# For each unit that has a random intercept, the terms that have random slopes.
Slopes = dict[str, list[Product]]


@dataclass(frozen=True)
class Block:
    """One bracket of a formula, with the `effects` that vary over the levels of `group`.

    If `by` names factors, the readers or items in each combination of those factors have their own
    variances and correlations.
    """

    group: tuple[str, ...]
    effects: tuple[Product, ...]
    correlated: bool
    by: tuple[str, ...] = ()

    def __str__(self) -> str:
        """Write the block for a report.

        Uncorrelated effects are written with `diag`, because `||` would leave the columns of a
        factor correlated.
        """
        slopes = [":".join(map(quoted, term)) for term in self.effects if term]
        effects = " + ".join(["1" if () in self.effects else "0", *slopes])
        group = ":".join(quoted(UNITS.get(name, name)) for name in self.group)
        kind = "" if self.correlated or len(self.effects) == 1 else "diag"
        by = f" for each {listed(map(quoted, self.by))}" if self.by else ""
        return f"{kind}({effects} | {group}){by}"

    def parameters(self, centring: Centring) -> int:
        """Return the number of variances and correlations in the block."""
        width = len(centring.products(self.effects))
        copies = prod(len(centring.levels[name]) for name in self.by)
        return copies * (width * (width + 1) // 2 if self.correlated else width)

    def in_columns(self, centring: Centring) -> str:
        """Write the block in terms of the centred columns, for `fit_mixed` or for lme4."""
        products = centring.products(self.effects).values()
        bar = "|" if self.correlated or len(products) == 1 else "||"
        group = ":".join(centring.groups[name] for name in self.group)
        brackets = []
        for cell in product(*(centring.indicators[name] for name in self.by)):
            effects = [":".join(one.name for one in (*cell, *columns)) for columns in products]
            start = "1" if "" in effects else "0"
            brackets.append(f"({' + '.join([start, *filter(None, effects)])} {bar} {group})")
        return " + ".join(brackets)


@dataclass(frozen=True)
class Structure:
    """The random effects of a model. If they were simplified, `simplified` says how and why."""

    blocks: list[Block]
    simplified: str = ""

    def __str__(self) -> str:
        return " + ".join(map(str, self.blocks))


def factorial(factors: Sequence[str]) -> list[Product]:
    """Return the terms for the factors and all their interactions.

    >>> factorial(["a", "b"])
    [('a',), ('b',), ('a', 'b')]
    """
    return [term for size in range(len(factors)) for term in combinations(factors, size + 1)]


def structures(
    rows: pd.DataFrame,
    terms: Sequence[Product],
    factors: Sequence[str],
    centring: Centring,
    events: int | None,
) -> list[Structure]:
    """Return the maximal random effects, then simpler structures to try if a fit does not converge.

    For a binary measure, `events` is the number of rows that have the rarer outcome. A structure is
    skipped if it has too many parameters for that number, because a logistic model would greatly
    overestimate the variances.
    """
    slopes = random_structure(rows, terms, factors)
    if not slopes:
        raise GazeError("no reader, item or word occurs twice")
    maximal, uncorrelated = _maximal_and_uncorrelated(rows, slopes, factors, centring)
    steps = {"": maximal.blocks, "no correlations between random effects": uncorrelated}
    if events is not None:
        steps = {
            step: blocks
            for step, blocks in steps.items()
            if events >= EVENTS_PER_PARAMETER * sum(one.parameters(centring) for one in blocks)
        }
        steps["random intercepts only"] = [Block((unit,), ((),), True) for unit in slopes]

    found: dict[str, Structure] = {}
    for step, blocks in steps.items():
        too_few = f"the rarer outcome occurs only {events} times"
        reason = "a fuller model did not converge" if found else too_few
        structure = Structure(blocks, f"{step}, because {reason}")
        found.setdefault(str(structure), maximal if str(structure) == str(maximal) else structure)
    return list(found.values())


def random_structure(
    rows: pd.DataFrame, terms: Sequence[Product], factors: Collection[str]
) -> Slopes:
    """Return the units that get a random intercept, each with the terms that get random slopes.

    A unit gets an intercept if it has several levels and some level occurs more than once. A term
    gets a slope if it varies within the unit. A unit is left out if an earlier unit already groups
    the rows in the same way. For example, words are left out if each item has one word per
    condition, because the item's slope then already describes the words.
    """
    slopes: Slopes = {}
    for unit in UNITS:
        if unit not in rows or not 1 < rows[unit].nunique() < len(rows):
            continue
        earlier = [[other, *term] for other in slopes for term in [(), *slopes[other]]]
        if not any(_is_same_grouping(rows, unit, columns) for columns in earlier):
            slopes[unit] = [term for term in terms if _varies_within(rows, unit, term, factors)]
    return slopes


def confounded_unit(rows: pd.DataFrame, factors: Sequence[str]) -> str | None:
    """Return "reader" or "item" if each condition has a single one of its own, and otherwise None.

    Such a unit is confounded with the conditions.
    """
    for unit in ("participant", "item"):
        if unit not in rows:
            continue
        between = _between(rows, unit, factors)
        if between and rows[unit].nunique() == len(rows.drop_duplicates(between)):
            return UNITS[unit]
    return None


def _maximal_and_uncorrelated(
    rows: pd.DataFrame, slopes: Slopes, factors: Sequence[str], centring: Centring
) -> tuple[Structure, list[Block]]:
    """Return the fullest structure within this module's limits, and its uncorrelated blocks."""
    maximal, uncorrelated = [], []
    limits = []
    for unit, its in slopes.items():
        by = tuple(_between(rows, unit, factors))
        if by and (reason := _why_groups_share(rows, unit, by)):
            limits.append(f"the groups of {UNITS[unit]}s share their variances, because {reason}")
            by = ()
        for terms in _brackets(its, factors):
            apart = [replace(block, by=by) for block in _uncorrelated(unit, terms, centring)]
            uncorrelated += apart
            if _has_many_levels([name for name in terms[0] if name not in factors], centring):
                maximal += apart
            elif len(centring.products(terms)) > MOST_CORRELATED:
                maximal += apart
                limits.append(f"no correlations among more than {MOST_CORRELATED} random effects")
            else:
                maximal.append(Block((unit,), tuple(terms), correlated=True, by=by))
    return Structure(maximal, "; ".join(dict.fromkeys(limits))), uncorrelated


def _between(rows: pd.DataFrame, unit: str, factors: Sequence[str]) -> list[str]:
    return [name for name in factors if rows.groupby(unit)[name].nunique().max() == 1]


def _why_groups_share(rows: pd.DataFrame, unit: str, by: Sequence[str]) -> str:
    """Return why the groups of a unit cannot have their own variances, or "" if they can."""
    sizes = rows.groupby(list(by), observed=False)[unit].nunique()
    if len(sizes) > MOST_GROUPS:
        return f"there are more than {MOST_GROUPS} groups"
    return f"a group has fewer than {FEWEST_IN_GROUP}" if sizes.min() < FEWEST_IN_GROUP else ""


def _brackets(slopes: list[Product], factors: Sequence[str]) -> list[list[Product]]:
    """Divide the random effects into brackets: one for the intercept, and one for each covariate.

    Each bracket also holds the products of its intercept or covariate with the factors. These
    effects must be correlated for readers to be able to vary more in one condition than in another.
    """
    brackets: dict[Product, list[Product]] = {}
    for term in [(), *slopes]:
        brackets.setdefault(tuple(name for name in term if name not in factors), []).append(term)
    return list(brackets.values())


def _has_many_levels(covariates: list[str], centring: Centring) -> bool:
    """Return whether a categorical covariate has too many levels for correlated slopes.

    For example, correlations among the parts of speech would make a fit ten times slower.
    """
    return any(len(centring.levels.get(name, [])) > MOST_COVARIATE_LEVELS for name in covariates)


def _uncorrelated(unit: str, terms: list[Product], centring: Centring) -> list[Block]:
    effects: dict[tuple[str, ...], list[Product]] = {}
    for term in terms:
        group, effect = _on_its_own(unit, term, centring)
        effects.setdefault(group, []).append(effect)
    return [Block(group, tuple(its), correlated=False) for group, its in effects.items()]


def _on_its_own(unit: str, term: Product, centring: Centring) -> tuple[tuple[str, ...], Product]:
    """Return the group and the effect with which to write a slope that has no correlations.

    A factor with three or more levels becomes part of the group, as in (1 | reader:sound). This
    treats all levels alike, whereas uncorrelated contrasts would depend on which level comes first.
    """
    many = [name for name in term if len(centring.columns[name]) > 1]
    return (unit, *many), tuple(name for name in term if name not in many)


def _is_same_grouping(rows: pd.DataFrame, unit: str, columns: list[str]) -> bool:
    """Return whether the unit is redundant, given the grouping by `columns`.

    The unit is redundant if it is nested in the first column, and each combination of the columns
    has only one level of the unit.
    """
    if any(pd.api.types.is_float_dtype(rows[name]) for name in columns[1:]):
        return False
    pairs = rows[[unit, *columns]].drop_duplicates()
    return (
        not pairs.duplicated(columns).any() and pairs.groupby(unit)[columns[0]].nunique().max() == 1
    )


def _varies_within(rows: pd.DataFrame, unit: str, term: Product, factors: Collection[str]) -> bool:
    crossed = [name for name in term if name in factors]
    cells = rows.drop_duplicates([unit, *crossed]).groupby(unit)
    varies = (cells[crossed].nunique() > 1).all(axis="columns") & (
        cells.size() >= 2 ** len(crossed)
    )
    for covariate in set(term) - set(crossed):
        # If a covariate changes only when the factors do, its slope would duplicate their slopes.
        values = rows.groupby([unit, *factors], observed=True)[covariate].nunique()
        varies &= values.groupby(unit).max() > 1
    # A slope cannot be told from the residual unless there are more rows than random effects.
    categories = list(rows[list(term)].select_dtypes(exclude="number"))
    effects = len(rows.drop_duplicates([unit, *categories])) * 2 ** (len(term) - len(categories))
    return varies.mean() >= SHARE_THAT_VARIES and effects < len(rows)
