"""The random effects that a design calls for, and the order in which they are given up."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from analysis.formula import quoted
from analysis.stats.effects.centring import UNITS, Centring, Term
from analysis.stats.mixed import MixedFit

SHARE_THAT_VARIES = 0.2

Slopes = dict[str, list[Term]]  # Each unit that has an intercept, and the terms of its slopes.


@dataclass(frozen=True)
class Block:
    """Effects that differ among the groups that some columns make: one bracket of a formula."""

    group: tuple[str, ...]
    effects: tuple[Term, ...]
    correlated: bool

    def __str__(self) -> str:
        """For a report. Without correlations it is `diag`, as `||` does not part a factor."""
        effects = [":".join(map(quoted, term)) for term in self.effects if term]
        group = ":".join(quoted(UNITS.get(name, name)) for name in self.group)
        bracket = f"({self._sum(effects)} | {group})"
        return bracket if self.correlated or len(self.effects) == 1 else f"diag{bracket}"

    def in_columns(self, centring: Centring) -> str:
        """For the fit, here or in lme4."""
        effects = list(centring.products([term for term in self.effects if term]))
        bar = "|" if self.correlated or len(centring.products(self.effects)) == 1 else "||"
        group = ":".join(centring.groups[name] for name in self.group)
        return f"({self._sum(effects)} {bar} {group})"

    def _sum(self, slopes: list[str]) -> str:
        return " + ".join(["1" if () in self.effects else "0", *slopes])


@dataclass(frozen=True)
class Fitted:
    """A fit with the random effects that it ended on, and the steps that led there."""

    fit: MixedFit
    blocks: list[Block]
    steps: list[str]


def factorial(factors: Sequence[str]) -> list[Term]:
    """The factors and all their interactions.

    >>> factorial(["a", "b"])
    [('a',), ('b',), ('a', 'b')]
    """
    return [term for size in range(len(factors)) for term in combinations(factors, size + 1)]


def random_structure(rows: pd.DataFrame, terms: Sequence[Term], factors: Collection[str]) -> Slopes:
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
        between = [name for name in factors if rows.groupby(unit)[name].nunique().max() == 1]
        if between and rows[unit].nunique() == len(rows.drop_duplicates(between)):
            return UNITS[unit]
    return None


def fit_simplifying(
    fit_with: Callable[[list[Block]], MixedFit],
    slopes: Slopes,
    centring: Centring,
    correlated: Collection[Term],
) -> Fitted:
    """Fit, and simplify the random effects while the fit is singular or unconverged.

    The slopes of the `correlated` terms start out correlated with their intercept. First that goes,
    and then slopes without variance. A slope that has variance is never dropped, and nor is an
    intercept; the fit's status then says what is wrong.
    """
    steps = []
    while True:
        blocks = [
            block for unit in slopes for block in _blocks(unit, slopes[unit], centring, correlated)
        ]
        fit = fit_with(blocks)
        if fit.converged and not fit.singular:
            break
        if any(block.correlated for block in blocks):
            correlated = ()
            steps.append("correlations dropped")
            continue
        flat = _slopes_without_variance(fit, slopes, centring)
        if not flat:
            break
        slopes = {
            unit: [term for term in slopes[unit] if (unit, term) not in flat] for unit in slopes
        }
        steps += [f"{' × '.join(term)} by {UNITS[unit]} dropped" for unit, term in flat]
    return Fitted(fit, blocks, steps)


def _blocks(
    unit: str, slopes: list[Term], centring: Centring, correlated: Collection[Term]
) -> list[Block]:
    together = [term for term in slopes if term in correlated]
    blocks = [Block((unit,), ((), *together), correlated=True)] if together else []
    apart = [term for term in slopes if term not in together]
    effects: dict[tuple[str, ...], list[Term]] = {} if together else {(unit,): [()]}
    for term in apart:
        group, effect = _on_its_own(unit, term, centring)
        effects.setdefault(group, []).append(effect)
    return blocks + [
        Block(group, tuple(terms), correlated=False) for group, terms in effects.items()
    ]


def _on_its_own(unit: str, term: Term, centring: Centring) -> tuple[tuple[str, ...], Term]:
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


def _varies_within(rows: pd.DataFrame, unit: str, term: Term, factors: Collection[str]) -> bool:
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


def _slopes_without_variance(
    fit: MixedFit, slopes: Slopes, centring: Centring
) -> list[tuple[str, Term]]:
    sds = {
        (frozenset(row.unit.split(":")), frozenset(row.term.split(":"))): row.sd
        for row in fit.variances.itertuples()
    }
    flat = []
    for unit, terms in slopes.items():
        for term in terms:
            group, effect = _on_its_own(unit, term, centring)
            (coefficient,) = centring.products([effect])
            key = frozenset(map(centring.groups.get, group)), frozenset(coefficient.split(":"))
            if sds[key] == 0:
                flat.append((unit, term))
    return flat
