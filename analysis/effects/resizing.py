"""Give a design other numbers of readers and items, and keep its conditions balanced.

Each new reader is shown what one of the pilot's readers was shown, and each new item is a copy of
one of the pilot's items. The copies keep the pilot's covariates and missing rows. They are taken
from each group in turn, and within a group from each list of the Latin square in turn.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, cycle, islice

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError
from analysis.core.formula import columns_of, variables_of
from analysis.core.matrix import is_factor
from analysis.core.mixed.design import Design
from analysis.core.mixed.population import generator

MOST_ROWS = 2_000_000
FEWEST_LEVELS = 4


def unit_columns(design: Design) -> list[str]:
    """Return the columns that identify readers, items and other sampled things."""
    named = columns_of(variables_of(term.unit for term in design.formula.random))
    alone = [term.unit[0].column for term in design.formula.random if len(term.unit) == 1]
    # In (1 | reader:sound), sound is a factor. In (1 | text:word), the word is known by its text.
    return [name for name in named if name in alone] or named[:1]


def sizes_of(design: Design) -> dict[str, int]:
    """Return the number of levels of each of the `unit_columns`."""
    return {name: design.rows[name].nunique() for name in unit_columns(design)}


def resized(design: Design, sizes: Mapping[str, int], seed: int) -> Design:
    """Return a design in which each column in `sizes` has that many levels.

    Any other unit that is divided into groups keeps its size, but gets groups of equal size.
    """
    codes = design.rows.apply(lambda column: pd.factorize(column)[0]).reset_index(drop=True)
    expected = len(codes) * np.prod([size / codes[name].nunique() for name, size in sizes.items()])
    if expected > MOST_ROWS:
        raise GazeError(
            f"{_described(sizes)} gives about {expected:,.0f} rows, and the limit is "
            f"{MOST_ROWS:,}. Choose smaller sizes."
        )

    rng = generator(seed)
    units = unit_columns(design)
    places = np.arange(len(codes))
    ids: dict[str, np.ndarray] = {}
    within = {
        name: [other for other in units if _is_constant(codes, name, [other])] for name in units
    }
    inner = {other for name in units for other in within[name] if other != name}
    unnamed = {
        name: size
        for name, size in sizes_of(design).items()
        if name not in inner and set(sizes).isdisjoint(within[name])
    }
    for name, size in {**sizes, **unnamed}.items():
        nested = within[name]
        groups = _groups_of_lists(codes, name, _factors(design), units, nested, rng)
        least = max(FEWEST_LEVELS, 2 * len(groups))
        if name not in sizes and (len(groups) == 1 or size < least):
            continue
        for other in set(nested) & set(sizes) - {name}:
            raise GazeError(f"{other} is nested in {name}, so give a size for only one of them.")
        if size < least:
            raise GazeError(f"This design needs a size of at least {least} for {name}, not {size}.")
        models = list(islice(_in_turn(_in_turn(map(cycle, lists)) for lists in groups), size))
        rows = pd.DataFrame({"model": codes[name].to_numpy()[places], "row": range(len(places))})
        copies = rows.merge(pd.DataFrame({"model": models, "copy": range(size)}))
        places = places[copies["row"]]
        ids = {other: values[copies["row"]] for other, values in ids.items()}
        for other in nested:
            earlier = ids.get(other, codes[other].to_numpy()[places])
            ids[other] = earlier * size + copies["copy"].to_numpy()

    new = design.take(places, ids)
    _refuse_too_small(new, design, sizes)
    return new


def _factors(design: Design) -> list[str]:
    """Return the predictors that are categorical, or are numeric codes for two levels."""
    rows = design.rows
    variables = variables_of(design.formula.fixed)
    categorical = [one.column for one in variables if is_factor(rows, one)]
    return [
        name for name in columns_of(variables) if name in categorical or rows[name].nunique() == 2
    ]


def _groups_of_lists(
    codes: pd.DataFrame,
    unit: str,
    factors: list[str],
    units: list[str],
    nested: list[str],
    rng: np.random.Generator,
) -> list[list[list[int]]]:
    """Divide the unit's levels into groups, by the factors between them, and then into lists.

    Two readers are on one list if they saw each item in the same condition and version. Two items
    are on one list if each reader saw them in the same condition.
    """
    others = [
        name for name in units if name not in nested and not _is_constant(codes, name, [unit])
    ]
    # A trial is a reader with an item. Words lie within items, so they do not define trials.
    crossed: list[str] = []
    for name in sorted(others, key=lambda name: codes[name].nunique()):
        if not any(_is_constant(codes, larger, [name]) for larger in crossed):
            crossed.append(name)
    between = [name for name in factors if _is_constant(codes, name, [unit])]
    of_trials = [
        name for name in [*factors, *others] if _is_constant(codes, name, [unit, *crossed])
    ]
    trials = codes.drop_duplicates([unit, *crossed])
    trials = pd.DataFrame(
        {
            "level": trials[unit],
            "group": _numbered(trials, between),
            "other": _numbered(trials, crossed),
            "condition": _numbered(trials, of_trials),
        }
    )
    return [_lists(group, rng) for _, group in trials.groupby("group")]


def _lists(trials: pd.DataFrame, rng: np.random.Generator) -> list[list[int]]:
    """Put each level on the first list with whose conditions it never disagrees."""
    levels = [
        (int(own["level"].iloc[0]), dict(zip(own["other"], own["condition"], strict=True)))
        for _, own in trials.groupby("level")
    ]
    lists: list[tuple[list[int], dict[int, int]]] = []
    # The levels with the most trials come first, because they show the lists most clearly.
    for level, conditions in sorted(levels, key=lambda pair: -len(pair[1])):
        for members, known in lists:
            if all(known.get(other, seen) == seen for other, seen in conditions.items()):
                members.append(level)
                known.update(conditions)
                break
        else:
            lists.append(([level], conditions))
    return [rng.permutation(lists[place][0]).tolist() for place in rng.permutation(len(lists))]


def _in_turn(streams: Iterable[Iterator[int]]) -> Iterator[int]:
    """Take one value from each endless stream, and repeat."""
    return chain.from_iterable(zip(*streams, strict=False))


def _is_constant(codes: pd.DataFrame, name: str, key: list[str]) -> bool:
    """Return whether the column has one value for each combination of the `key` columns."""
    return bool(codes.groupby(key)[name].nunique().max() == 1)


def _numbered(codes: pd.DataFrame, columns: list[str]) -> pd.Series | int:
    return codes.groupby(list(dict.fromkeys(columns))).ngroup() if columns else 0


def _refuse_too_small(new: Design, pilot: Design, sizes: Mapping[str, int]) -> None:
    faults = [f"the effect {name}" for name in new.dropped if name not in pilot.dropped]
    for unit, original in zip(new.units, pilot.units, strict=True):
        has_too_few_rows = np.bincount(unit.level).max() <= unit.is_free.sum(axis=1).max()
        if has_too_few_rows or (original.is_identified() and not unit.is_identified()):
            faults.append(f"the variances by {unit.name}")
    if faults:
        raise GazeError(
            f"{_described(sizes)} is too small for this design, because {faults[0]} cannot be "
            "estimated. Choose larger sizes."
        )


def _described(sizes: Mapping[str, int]) -> str:
    return "The sample with " + " and ".join(f"{name} = {size:,}" for name, size in sizes.items())
