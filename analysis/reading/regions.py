"""Select target and spill-over regions, and measure adjacent words of a region as one unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from analysis.core.errors import GazeError, listed, require
from analysis.core.frames import as_list, require_frame
from analysis.core.log import Log
from analysis.core.normalize import EMPTIED
from analysis.core.schema import (
    DECLARED,
    MEASURES,
    NEVER_ZERO,
    READING_KEY,
    TRIAL,
    is_fixated,
    surprisal_columns,
    trial_ids,
)
from analysis.reading.columns import EDGES
from analysis.reading.ids import plain
from analysis.reading.measures import measures_from_hits
from analysis.reading.options import Region
from analysis.reading.selection import LEFT_OUT

ALL_WORDS = "all words"
LACKS_REGION = "no word of the trial lies in it"


def select_regions(
    readings: pd.DataFrame,
    regions: Mapping[str, Region | Mapping[str, Any]],
    *,
    summed: str | Sequence[str] = (),
    participant: str = "participant",
    trial: str = "trial",
    position: str = "position",
) -> pd.DataFrame:
    """Select the words of each region, and print how many trials lack that region.

    Adjacent words of a region become one row, with their total time, fixation count and skipping.

    Parameters
    ----------
    readings : DataFrame
        A row for each reader and word.
    regions : dict
        Each region's name and its settings, as in a study file. Give a `column` and the `value`
        that the region's words have there; or a `column` that is 1 for these words, or that holds
        the word's position; or the positions `from` and `to`. `offset` moves the region by that
        many words. With `by_word`, adjacent words stay separate rows.
    summed : str or list of str, optional
        Your own times or counts, which are added up over the words of a region.
    participant, trial, position : str
        The columns that identify a word. If one is absent, `offset` cannot be used, and the rows
        are not combined.

    Returns
    -------
    DataFrame
        The rows of each region, with a first column `region`. A word may lie in several regions.

    Notes
    -----
    First-pass times of several words cannot be computed from the times of the single words, so
    they are empty. A study computes them from fixations. Any other column that differs among the
    words is empty too, unless it is `summed`.

    Examples
    --------
    >>> import analysis
    >>> readings = pd.DataFrame({"participant": 1, "trial": 1, "position": [1, 2, 3], "at": 2})
    >>> regions = {"target": {"column": "at"}, "after": {"column": "at", "offset": 1}}
    >>> analysis.select_regions(readings, regions)[["region", "position"]]
       region  position
    0  target         2
    1   after         3
    """
    require_frame(readings)
    settings = {name: Region.of(dict(region)) for name, region in regions.items()}
    require(readings, [name for region in settings.values() for name in region.columns])
    require(readings, as_list(summed))
    names = {"participant": participant, "trial": trial, "position": position}
    names |= {"task": "task", "text": "text"}
    if any(region.offset for region in settings.values()):
        require(readings, [participant, trial, position])
    readings = readings.reset_index(drop=True)
    places = {ours: readings[theirs] for ours, theirs in names.items() if theirs in readings}
    where = pd.DataFrame(places, readings.index)
    log = Log(echo=True)
    parts = {}
    for name, is_inside in members_of(settings, readings, where, log).items():
        if settings[name].by_word or not set(READING_KEY) <= set(where):
            parts[name] = readings[is_inside]
        else:
            spanning = Spanning(summed=as_list(summed), position=position)
            parts[name] = spanning.rows_of(name, readings, where, is_inside, log)
    return stack_regions(parts or {ALL_WORDS: readings})


def members_of(
    regions: Mapping[str, Region], readings: pd.DataFrame, places: pd.DataFrame, log: Log
) -> dict[str, pd.Series]:
    """For each region, whether each row lies in it. `places` has the ids under our names."""
    has_trials = set(TRIAL) <= set(places)
    trial_id = trial_ids(places) if has_trials else pd.Series(range(len(places)), places.index)
    members = {}
    for name, region in regions.items():
        is_inside = _inside(name, region, readings, places, trial_id)
        if not is_inside.any():
            column = readings[region.column] if region.column else places["position"]
            values = ", ".join(map(str, column.dropna().unique()[:8]))
            raise GazeError(
                f"No word lies in the region {name!r} ({region}). "
                f"Values of {column.name!r} include {values}."
            )
        if has_trials:
            lacks_it = ~is_inside.groupby(trial_id).transform("any")
            log.drop(places, lacks_it, LACKS_REGION, of=f"the region {name}")
        members[name] = is_inside
    return members


def stack_regions(parts: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Stack the regions' rows, with each region's name in a first column."""
    rows = pd.concat(parts, names=["region"])
    rows = rows.drop(columns="region", errors="ignore")
    return rows.reset_index(level="region").reset_index(drop=True)


def spread_levels(
    readings: pd.DataFrame, factor: str, levels: list[str], regions: Mapping[str, Region], log: Log
) -> pd.DataFrame:
    """If only target words have a level of the factor, copy it to their trials' other words.

    A word takes the level of the last target before it, or else of the first. Where that could
    put a word of a region in the wrong condition, nothing is changed.
    """
    given = readings[factor]
    own = given.where(given.isin(levels)) if levels else given
    if own.notna().all() or not regions:
        return readings
    trial_id = trial_ids(readings)
    is_among_several = own.groupby(trial_id).transform("nunique") > 1
    for name, is_inside in members_of(regions, readings, readings, Log()).items():
        borrows = is_inside & own.isna()
        has_other_level = (borrows & given.notna()).any() and own[is_inside].notna().any()
        if has_other_level or ((borrows & is_among_several).any() and regions[name].offset <= 0):
            return readings
    log.note(
        f"{factor} is given for target words only. A trial's other words were given its level."
    )
    return readings.assign(**{factor: own.groupby(trial_id).ffill().groupby(trial_id).bfill()})


@dataclass(frozen=True)
class Spanning:
    """The settings for combining adjacent words of a region into one row, called a span.

    A span ends where one of the `conditions` changes. `measures` are those that are wanted, and
    the user's own times and counts are `summed`. The covariates in `lags` describe earlier words,
    so a span takes them from its first word.
    `hits` are those of `measures_from_hits`, with each word's reader, trial and position. If the
    table `lacks_unfixated` words, a missing row is a skip, and otherwise lost data.
    """

    conditions: Sequence[str] = ()
    measures: Sequence[str] = tuple(MEASURES)
    summed: Sequence[str] = ()
    covariates: Sequence[str] = ()
    logged: Sequence[str] = ()
    lags: Sequence[str] = ()
    hits: pd.DataFrame | None = None
    lacks_unfixated: bool = False
    position: str = "position"

    def rows_of(
        self, name: str, readings: pd.DataFrame, places: pd.DataFrame, inside: pd.Series, log: Log
    ) -> pd.DataFrame:
        """A row for each span of the words `inside` a region. `places` has our key columns."""
        places = places.assign(trial_id=trial_ids(places)).sort_values(["trial_id", "position"])
        inside = inside[places.index]
        before, after = (self._is_beside_hole(places, inside, step) for step in (-1, 1))
        step = places.groupby("trial_id")["position"].diff()
        is_next = (step == 1) | (step.notna() & before & after.shift(fill_value=False))
        continues = is_next & inside & inside.shift(fill_value=False)
        for condition in self.conditions:
            continues &= places[condition] == places[condition].shift()
        if not continues.any():
            return readings[inside[readings.index]]

        unit = (~continues).cumsum().rename(None) - 1
        words = readings.loc[places.index[inside]]
        span = unit[inside]
        rows = self._described(name, words, span, log)
        rows[self.position] = places["position"][inside].groupby(span).first()
        sums = words.filter(self.summed).groupby(span).sum(skipna=False)
        if self.hits is not None:
            measures = _from_fixations(self.hits, readings, places, unit).loc[rows.index]
        else:
            measures = _from_words(words, span)
            _note_unknown(
                name, words.filter(self.measures).columns.difference(measures.columns), log
            )
        values = measures.join(sums)

        is_broken = (before | after)[inside].groupby(span).any()
        if is_broken.any() and not self.lacks_unfixated:
            reason = "one of its words has no row"
            scope = f"the region {name}"
            log.exclude(is_broken.sum(), of=len(rows), unit="reading", reason=reason, scope=scope)
            values = values.mask(is_broken, axis="index")
        emptied = dict.fromkeys(rows.filter(MEASURES), np.nan)
        return rows.assign(**emptied).assign(**values)

    def _is_beside_hole(self, places: pd.DataFrame, inside: pd.Series, step: int) -> pd.Series:
        """Whether the trial lacks a neighbouring word that other trials have in the region."""
        stimulus = list(places.filter(["item", "text"]))[:1]
        if not stimulus:
            return pd.Series(False, places.index)
        moved = places.assign(position=places["position"] + step)

        def is_among(table: pd.DataFrame, key: list[str]) -> np.ndarray:
            return pd.MultiIndex.from_frame(moved[key]).isin(pd.MultiIndex.from_frame(table[key]))

        is_listed = is_among(places, ["trial_id", "position"])
        is_in_region = is_among(places[inside], [*stimulus, *self.conditions, "position"])
        return inside & is_in_region & ~is_listed

    def _described(self, name: str, words: pd.DataFrame, span: pd.Series, log: Log) -> pd.DataFrame:
        """A row for each span, with its words' shared values and their combined covariates."""
        spans = words.groupby(span)
        varies = spans.nunique(dropna=False) > 1
        rows = words[~span.duplicated()].set_axis(varies.index).mask(varies)
        rows = rows.assign(**spans[list(words.filter([LEFT_OUT]))].min())
        if "word" in words and not is_numeric_dtype(words["word"]):
            rows["word"] = spans["word"].agg(lambda labels: " ".join(map(str, labels)))
        lengths = length_among(words, list(dict.fromkeys(["length", *self.covariates])))
        added = [*lengths, *surprisal_columns(words).values()]
        rows = rows.assign(**spans[added].sum(skipna=False))

        for covariate in words.filter(self.covariates):
            if covariate in self.lags:
                rows[covariate] = words.loc[~span.duplicated(), covariate].set_axis(rows.index)
            elif covariate in added:
                log.note(f"In the region {name}, {covariate} is the sum over its words.")
            elif varies[covariate].any():
                rows[covariate] = _mean_over_words(
                    name, words[covariate], span, covariate in self.logged
                )
                log.note(f"In the region {name}, {covariate} is averaged over its words.")
        return rows


def length_among(words: pd.DataFrame, covariates: Sequence[str]) -> list[str]:
    """The covariates that equal the column `length`, or each word's number of characters."""
    numbers = words.filter(covariates).select_dtypes("number")
    lengths = [words[name] for name in words.filter(["length"])]
    lengths += [words[name].astype(str).str.len() for name in words.filter(["word"])]
    return [
        str(name)
        for name, values in numbers.items()
        if any((values.eq(length) | values.isna()).all() for length in lengths)
    ]


def _inside(
    name: str, region: Region, readings: pd.DataFrame, places: pd.DataFrame, trial_id: pd.Series
) -> pd.Series:
    column = readings.get(region.column)
    if column is None:
        require(places, ["position"])
        first, last = (
            _end(name, str(end), readings, trial_id) for end in (region.first, region.to)
        )
        is_marked = places["position"].between(first, last)
    elif region.value is not None:
        value = plain(region.value)
        labels = column.dropna().unique()
        is_marked = column.isin([label for label in labels if plain(str(label)) == value])
    elif _is_flag(column, trial_id):
        is_marked = column.isin([1])
    else:
        require(places, ["position"])
        return places["position"] == _position_in(name, column, trial_id) + region.offset
    if region.offset:
        return _beside(is_marked, trial_id, places["position"], region.offset)
    return is_marked


def _end(name: str, end: str, readings: pd.DataFrame, trial_id: pd.Series) -> pd.Series | int:
    """One end of a region: a fixed position, or each trial's position from a column."""
    if end.isdecimal():
        return int(end)
    trials = readings[end].groupby(trial_id)
    if not pd.api.types.is_numeric_dtype(readings[end]) or trials.nunique().max() > 1:
        raise GazeError(f"For the region {name!r}, {end!r} must hold one position for each trial.")
    return trials.transform("first")


def _is_flag(column: pd.Series, trial_id: pd.Series) -> bool:
    """Whether the column is 1 for some words of a trial, and 0 or empty for the others."""
    if not pd.api.types.is_numeric_dtype(column) or not column.dropna().isin([0, 1]).all():
        return False
    is_set = column.isin([1])
    if trial_id.is_unique:
        return not is_set.all()
    return bool(is_set.groupby(trial_id).nunique().max() > 1)


def _position_in(name: str, column: pd.Series, trial_id: pd.Series) -> pd.Series:
    """The one position that the column gives for each row's trial."""
    of_trials = column.groupby(trial_id)
    is_numeric = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
    if not is_numeric or of_trials.nunique().max() > 1 or set(column.dropna()) == {0, 1}:
        raise GazeError(
            f"The region {name!r} needs a `value`, since {column.name!r} neither flags words with "
            "1 nor plainly holds one position for each trial."
        )
    return of_trials.transform("first")


def _beside(
    is_inside: pd.Series, trial_id: pd.Series, position: pd.Series, offset: int
) -> pd.Series:
    """The words that lie `offset` words beyond the edge of each unbroken run."""
    stride = position.max() + 2 * abs(offset) + 1  # No offset can then reach another trial.
    place = trial_id * stride + position
    members = place[is_inside]
    edges = members[~(members + np.sign(offset)).isin(members)]
    return place.isin(edges + offset)


def _from_fixations(
    hits: pd.DataFrame, readings: pd.DataFrame, places: pd.DataFrame, unit: pd.Series
) -> pd.DataFrame:
    """Compute every measure again, as if each span had been one interest area."""
    known = pd.MultiIndex.from_frame(places[READING_KEY].astype(str))
    row = known.get_indexer(pd.MultiIndex.from_frame(hits[READING_KEY].astype(str)))
    hits = hits.assign(word=unit.to_numpy()[row], trial_id=places["trial_id"].to_numpy()[row])
    hits = hits[row >= 0].sort_values("trial_id", kind="stable")
    edges = {name: readings[name].groupby(unit).agg(EDGES[name]) for name in readings.filter(EDGES)}
    spans = pd.DataFrame(edges, index=range(unit.max() + 1))
    return measures_from_hits(hits.drop_duplicates(["fixation", "word"]), spans)


def _from_words(words: pd.DataFrame, span: pd.Series) -> pd.DataFrame:
    """Add up the measures that allow it. A span is skipped if all of its words are skipped."""
    totals = words.filter([measure.name for measure in DECLARED if measure.adds_up])
    if "skipped" not in words and set(totals) & set(words.attrs.get(EMPTIED, [])):
        raise GazeError(
            "A value that `clean` emptied cannot be told from an unfixated word here, and would "
            "count as 0 in its region's total. Select the regions first, and then clean."
        )
    totals = totals.mask(~is_fixated(words), 0, axis="index").groupby(span).sum(skipna=False)
    for name in totals.filter(NEVER_ZERO):
        totals[name] = totals[name].where(totals[name] > 0)
    return totals.join(words.filter(["skipped"]).groupby(span).min(skipna=False))


def _note_unknown(name: str, measures: pd.Index, log: Log) -> None:
    if len(measures):
        log.note(
            f"The region {name} has several words. Its total time, fixation count and skipping "
            "follow from theirs, but its other measures need fixations, and are left out: "
            f"{listed(MEASURES[measure].label for measure in measures)}."
        )


def _mean_over_words(name: str, values: pd.Series, span: pd.Series, is_logged: bool) -> pd.Series:
    if not is_numeric_dtype(values):
        raise GazeError(
            f"The covariate {values.name} differs among the words of the region {name!r}. "
            "Leave it out, or give the region `by_word: true`."
        )
    if is_logged:  # The models use the covariate's log, so we average the logs.
        return np.expm1(np.log1p(values).groupby(span).mean(skipna=False))
    return values.groupby(span).mean(skipna=False)
