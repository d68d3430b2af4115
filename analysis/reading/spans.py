"""Adjacent words of a region -> one row, measured as one unit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from analysis.errors import GazeError
from analysis.labels import listed
from analysis.log import Log
from analysis.reading.covariates import length_among
from analysis.reading.filters import marks_in
from analysis.reading.measures import is_fixated, measures_from_hits
from analysis.reading.normalization import EMPTIED
from analysis.schema import MEASURES, READING_KEY, surprisal_columns, trial_ids


@dataclass(frozen=True)
class Spanning:
    """How words are put together.

    A span ends where one of the `conditions` changes. `measures` are those that are wanted, and
    the user's own times and counts are `summed`.
    `hits` are those of `measures_from_hits`, with each word's reader, trial and position. If the
    table `lacks_unfixated` words, a missing row is a skip, and otherwise lost data.
    """

    conditions: Sequence[str] = ()
    measures: Sequence[str] = tuple(MEASURES)
    summed: Sequence[str] = ()
    covariates: Sequence[str] = ()
    logged: Sequence[str] = ()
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
            measures = _from_fixations(self.hits, places, unit).loc[rows.index]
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
        """Whether the trial lacks the neighbouring word, which is in the region for others."""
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
        """What a span's words have in common, and what can be made of their predictors."""
        spans = words.groupby(span)
        varies = spans.nunique(dropna=False) > 1
        rows = words[~span.duplicated()].set_axis(varies.index).mask(varies)
        rows = rows.assign(**spans[marks_in(words)].any())
        if "word" in words and not is_numeric_dtype(words["word"]):
            rows["word"] = spans["word"].agg(lambda labels: " ".join(map(str, labels)))
        lengths = length_among(words, list(dict.fromkeys(["length", *self.covariates])))
        added = [*lengths, *surprisal_columns(words).values()]
        rows = rows.assign(**spans[added].sum(skipna=False))

        for covariate in words.filter(self.covariates):
            if covariate in added:
                log.note(f"In the region {name}, {covariate} is the sum over its words.")
            elif varies[covariate].any():
                rows[covariate] = _mean_over_words(
                    name, words[covariate], span, covariate in self.logged
                )
                log.note(f"In the region {name}, {covariate} is averaged over its words.")
        return rows


def _from_fixations(hits: pd.DataFrame, places: pd.DataFrame, unit: pd.Series) -> pd.DataFrame:
    """Every measure again, as if each span had been one interest area."""
    known = pd.MultiIndex.from_frame(places[READING_KEY].astype(str))
    row = known.get_indexer(pd.MultiIndex.from_frame(hits[READING_KEY].astype(str)))
    hits = hits.assign(word=unit.to_numpy()[row], trial_id=places["trial_id"].to_numpy()[row])
    hits = hits[row >= 0].sort_values("trial_id", kind="stable")
    return measures_from_hits(hits.drop_duplicates(["fixation", "word"]), unit.max() + 1)


def _from_words(words: pd.DataFrame, span: pd.Series) -> pd.DataFrame:
    """Total time and the count add up, and a span is skipped if each of its words is."""
    totals = words.filter(["tfd", "fixation_count"])
    if "skipped" not in words and set(totals) & set(words.attrs.get(EMPTIED, [])):
        raise GazeError(
            "A value that `clean` emptied cannot be told from an unfixated word here, and would "
            "count as 0 in its region's total. Select the regions first, and then clean."
        )
    totals = totals.mask(~is_fixated(words), 0, axis="index").groupby(span).sum(skipna=False)
    if "tfd" in totals:
        totals["tfd"] = totals["tfd"].where(totals["tfd"] > 0)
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
    if is_logged:  # The models take its log, so that is what is averaged.
        return np.expm1(np.log1p(values).groupby(span).mean(skipna=False))
    return values.groupby(span).mean(skipna=False)
