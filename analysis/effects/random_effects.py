"""One bracket of random effects, as a report shows it and as a fit takes it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from math import prod

import pandas as pd

from analysis.core.errors import GazeError, listed
from analysis.core.formula import quoted
from analysis.effects.centring import UNITS, Centring, Product

SHARE_THAT_VARIES = 0.2
MOST_CORRELATED = 12  # Effects in one bracket, which then has 78 parameters.
MOST_COVARIATE_LEVELS = 4  # That are correlated.
MOST_GROUPS = 8  # That get variances of their own. Each multiplies the size of the model.
FEWEST_IN_GROUP = 3
EVENTS_PER_PARAMETER = 5

Slopes = dict[str, list[Product]]  # Each unit that has an intercept, and the terms of its slopes.


@dataclass(frozen=True)
class Block:
    """Effects that differ among the groups that some columns make: one bracket of a formula.

    The units at each combination of the factors `by` have their own variances and correlations.
    """

    group: tuple[str, ...]
    effects: tuple[Product, ...]
    correlated: bool
    by: tuple[str, ...] = ()

    def __str__(self) -> str:
        """For a report. Without correlations it is `diag`, as `||` does not part a factor."""
        slopes = [":".join(map(quoted, term)) for term in self.effects if term]
        effects = " + ".join(["1" if () in self.effects else "0", *slopes])
        group = ":".join(quoted(UNITS.get(name, name)) for name in self.group)
        kind = "" if self.correlated or len(self.effects) == 1 else "diag"
        by = f" for each {listed(map(quoted, self.by))}" if self.by else ""
        return f"{kind}({effects} | {group}){by}"

    def parameters(self, centring: Centring) -> int:
        """The number of its variances and correlations."""
        width = len(centring.products(self.effects))
        copies = prod(len(centring.levels[name]) for name in self.by)
        return copies * (width * (width + 1) // 2 if self.correlated else width)

    def in_columns(self, centring: Centring) -> str:
        """For the fit, here or in lme4."""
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
    """A model's random effects, and how they were `simplified`, if they were."""

    blocks: list[Block]
    simplified: str = ""

    def __str__(self) -> str:
        return " + ".join(map(str, self.blocks))


def factorial(factors: Sequence[str]) -> list[Product]:
    """The factors and all their interactions.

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
    """The maximal random effects, and then the simpler ones to try if those do not converge.

    A binary measure has so many `events` of its rarer value. With too few for its parameters, a
    logistic model greatly overestimates the variances, so that structure is not tried.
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
    """An intercept for each unit that recurs, and a slope for each term that varies within it.

    A unit is left out if an earlier one says the same. So are words, if an item has one in each
    condition: the item's slope is then the words' effect.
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
    """The unit, if any, of which each condition has just one, so that the two are confounded."""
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
    """The fullest structure within our limits, and its blocks without their correlations."""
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
    """Why the groups of a unit cannot have their own variances, if they cannot."""
    sizes = rows.groupby(list(by), observed=False)[unit].nunique()
    if len(sizes) > MOST_GROUPS:
        return f"there are more than {MOST_GROUPS} groups"
    return f"a group has fewer than {FEWEST_IN_GROUP}" if sizes.min() < FEWEST_IN_GROUP else ""


def _brackets(slopes: list[Product], factors: Sequence[str]) -> list[list[Product]]:
    """The intercept, and then each covariate, with their products with the factors.

    Only if those are correlated can readers vary more in one condition than in another.
    """
    brackets: dict[Product, list[Product]] = {}
    for term in [(), *slopes]:
        brackets.setdefault(tuple(name for name in term if name not in factors), []).append(term)
    return list(brackets.values())


def _has_many_levels(covariates: list[str], centring: Centring) -> bool:
    """Correlations among the levels of, say, part of speech would make a fit ten times slower."""
    return any(len(centring.levels.get(name, [])) > MOST_COVARIATE_LEVELS for name in covariates)


def _uncorrelated(unit: str, terms: list[Product], centring: Centring) -> list[Block]:
    effects: dict[tuple[str, ...], list[Product]] = {}
    for term in terms:
        group, effect = _on_its_own(unit, term, centring)
        effects.setdefault(group, []).append(effect)
    return [Block(group, tuple(its), correlated=False) for group, its in effects.items()]


def _on_its_own(unit: str, term: Product, centring: Centring) -> tuple[tuple[str, ...], Product]:
    """The group and the effect of a slope that is correlated with nothing.

    A factor of three or more levels joins the group, as in (1 | reader:sound). That treats its
    levels alike, whereas uncorrelated contrasts would depend on which level comes first.
    """
    many = [name for name in term if len(centring.columns[name]) > 1]
    return (unit, *many), tuple(name for name in term if name not in many)


def _is_same_grouping(rows: pd.DataFrame, unit: str, columns: list[str]) -> bool:
    """Whether the unit tells no rows apart that the columns do not, and lies within the first."""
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
        # One that changes only with the factors would repeat their slopes.
        values = rows.groupby([unit, *factors], observed=True)[covariate].nunique()
        varies &= values.groupby(unit).max() > 1
    # With no more rows than effects in each unit, a slope would be the residual over again.
    categories = list(rows[list(term)].select_dtypes(exclude="number"))
    effects = len(rows.drop_duplicates([unit, *categories])) * 2 ** (len(term) - len(categories))
    return varies.mean() >= SHARE_THAT_VARIES and effects < len(rows)
