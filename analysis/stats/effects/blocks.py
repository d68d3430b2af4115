"""One bracket of random effects, as a report shows it and as a fit takes it."""

from dataclasses import dataclass
from itertools import product
from math import prod

from analysis.formula import quoted
from analysis.labels import listed
from analysis.stats.effects.centring import UNITS, Centring, Term


@dataclass(frozen=True)
class Block:
    """Effects that differ among the groups that some columns make: one bracket of a formula.

    The units at each combination of the factors `by` have their own variances and correlations.
    """

    group: tuple[str, ...]
    effects: tuple[Term, ...]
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
