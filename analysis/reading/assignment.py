"""Assign fixations to the words that they lie on, and measure each word of each trial."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype

from analysis.core.errors import GazeError, name_row
from analysis.core.log import Log
from analysis.core.schema import READING_KEY, TRIAL
from analysis.reading.areas import areas_of_trials, count_within, find_words, refuse_other_trials
from analysis.reading.columns import KEYS, OF_FIXATIONS
from analysis.reading.conventions import NO_FIXATION
from analysis.reading.fixations import is_before_reading
from analysis.reading.measures import Definition, measures_from_hits, optional_columns
from analysis.reading.segmentation import Segmentation, merge_areas
from analysis.reading.selection import LEFT_OUT


@dataclass(frozen=True)
class Measuring:
    """The settings for measuring fixations.

    Attributes
    ----------
    segmentation : how to merge areas of one character into words.
    factors : the columns on which the fixations and the areas must agree.
    limits : the shortest and the longest fixation to keep.
    keep_strays : whether to keep the fixations that come before reading starts.
    carried : the columns to copy from the fixations to the words that they lie on.
    own : the user's own measure functions, by name.
    """

    segmentation: Segmentation | None = None
    factors: Sequence[str] = ()
    limits: tuple[float, float] | None = None
    keep_strays: bool = False
    carried: Sequence[str] = ()
    own: Mapping[str, Definition] = field(default_factory=dict)


def readings_from_fixations(
    fixations: pd.DataFrame, areas: pd.DataFrame | None, log: Log, how: Measuring
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Measure fixations that are in time order. Returns the table of measures, and the hits.

    The table has a row for each word of each trial, with its `trial_id` and its `area_row` in
    `areas`. Without areas, the table has only the fixated words.
    """
    trials = _trials(fixations)
    fixations = _with_removals(fixations, how.limits, log)
    optional = optional_columns(how.own)
    hits = _hits(fixations, optional)
    if hits["removed"].all():
        raise GazeError(
            "No fixation lies in an interest area. Check the column that is read as areas."
        )
    if areas is None:
        if how.segmentation is not None:
            raise GazeError("To merge characters into words, give the characters with --areas.")
        words = _fixated_areas(hits)
        log.note("With no list of the areas, words that nobody fixated have no rows.")
        if unread := len(trials) - words["trial_id"].nunique():
            log.exclude(unread, of=len(trials), unit="trial", reason=NO_FIXATION)
    else:
        words = areas_of_trials(trials, areas)
        refuse_other_trials(words, trials, [*KEYS, *how.factors])

    hits["word"] = find_words(hits, words, trials, log)
    if (hits["word"] < 0).any():
        hits, words = _without_unmatched_trials(hits, words, fixations, log)
    if how.segmentation is not None:
        words, word_of_area = merge_areas(words, how.segmentation, trials)
        hits["word"] = word_of_area[hits["word"]]
        hits = hits.drop_duplicates(["fixation", "word"])
    if not how.keep_strays:
        hits = _from_start_of_reading(hits, fixations, log)

    of_trial = trials.iloc[words["trial_id"]].reset_index(drop=True)
    measures = measures_from_hits(hits, words, how.own)
    of_word = words.drop(columns=list(trials), errors="ignore")
    readings = pd.concat([of_trial, of_word, measures], axis="columns")
    for name in fixations.filter(how.carried).columns.difference(readings.columns):
        readings[name] = _carried(fixations[name], hits, readings)
    places = readings[READING_KEY].iloc[hits["word"]].set_axis(hits.index)
    return readings, places.join(
        hits.filter(["fixation", "duration", "listed_first", "removed", *optional])
    )


def of_each_trial(columns: pd.DataFrame, trial_id: pd.Series) -> pd.DataFrame:
    """A row for each trial, with the columns that are constant in every trial. Rows are sorted."""
    trial = trial_id.to_numpy()
    first_rows = np.flatnonzero(np.diff(trial, prepend=-1))
    constant = []
    for name, column in columns.items():
        codes, _ = pd.factorize(column)
        if (codes == codes[first_rows][trial]).all():
            constant.append(name)
    return columns[constant].iloc[first_rows].reset_index(drop=True)


def _with_removals(
    fixations: pd.DataFrame, limits: tuple[float, float] | None, log: Log
) -> pd.DataFrame:
    """Mark the fixations beyond the limits as `removed`. They still show what was fixated."""
    removed = ~fixations["duration"].between(*(limits or (0, np.inf)))
    if limits:
        reason = f"duration outside {limits[0]:g}–{limits[1]:g} ms"
        log.count(fixations, removed, "fixation", reason)
    is_off_text = fixations["areas"] == ""
    if is_off_text[~removed].any():
        log.count(fixations[~removed], is_off_text[~removed], "fixation", "not on any word")
    return fixations.assign(removed=removed)[~(removed & is_off_text)].reset_index(drop=True)


def _without_unmatched_trials(
    hits: pd.DataFrame, words: pd.DataFrame, fixations: pd.DataFrame, log: Log
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Leave out the trials that have a hit on no listed word. Their measures would be wrong."""
    unmatched = hits.loc[hits["word"] < 0, "trial_id"].unique()
    reason = "the trial has fixations on words that its areas do not list"
    log.drop(fixations, fixations["trial_id"].isin(unmatched), reason)
    is_kept = ~words["trial_id"].isin(unmatched)
    new_row = is_kept.cumsum().to_numpy() - 1
    hits = hits[~hits["trial_id"].isin(unmatched)]
    return hits.assign(word=new_row[hits["word"]]), words[is_kept].reset_index(drop=True)


def _from_start_of_reading(hits: pd.DataFrame, fixations: pd.DataFrame, log: Log) -> pd.DataFrame:
    path = hits[hits["listed_first"]]
    is_stray = is_before_reading(path["word"], path["trial_id"]).set_axis(path["fixation"])
    counted = fixations.loc[is_stray.index].query("not removed")
    if is_stray[counted.index].any():
        reason = "far ahead in the text, before reading had started"
        log.count(counted, is_stray[counted.index], "fixation", reason)
    return hits[~hits["fixation"].map(is_stray)]


def _carried(column: pd.Series, hits: pd.DataFrame, readings: pd.DataFrame) -> pd.Series:
    """A word is flagged if any fixation on it is. Other values must agree among its fixations."""
    path = hits[hits["listed_first"]]
    words = column.iloc[path["fixation"]].groupby(path["word"].to_numpy())
    if is_bool_dtype(column):
        return words.any()
    if column.name == LEFT_OUT:  # Nothing shows that an unfixated word meets a rule on fixations.
        return words.min().reindex(readings.index, fill_value=column.cat.categories[0])
    disputed = words.nunique() > 1
    if disputed.any():
        place = name_row(readings.loc[disputed.index[disputed]], READING_KEY)
        raise GazeError(
            f"{column.name} differs among the fixations on one word: {place}. "
            "Give each word one value."
        )
    return words.first()


def _trials(fixations: pd.DataFrame) -> pd.DataFrame:
    """A row for each trial, with the columns that describe the trial and not a fixation."""
    trial_id = fixations["trial_id"]
    described = fixations.drop(columns=["trial_id", LEFT_OUT, *OF_FIXATIONS], errors="ignore")
    trials = of_each_trial(described, trial_id)
    for name in described.columns.difference(trials.columns).intersection(["text", "item", "task"]):
        changes = fixations[name].groupby(trial_id).transform("nunique", dropna=False) > 1
        raise GazeError(
            f"{name} changes within {name_row(fixations[changes], TRIAL)}. If these are two "
            f"trials, say so with --column trial=COLUMN+{name}."
        )
    return trials


def _hits(fixations: pd.DataFrame, optional: list[str]) -> pd.DataFrame:
    """A row for each area that a fixation lies in. Each different list of areas is parsed once."""
    lists = fixations["areas"].cat
    parsed = [cell.split() for cell in lists.categories.tolist()]
    all_positions = np.array([area for areas in parsed for area in areas], dtype=int)
    sizes = np.array([len(areas) for areas in parsed])
    list_starts = np.cumsum(sizes) - sizes

    list_of_fixation = lists.codes.to_numpy()
    fixation = np.repeat(np.arange(len(fixations)), sizes[list_of_fixation])
    place_in_list = count_within(sizes[list_of_fixation])
    hits = fixations.filter(["trial_id", "duration", "label", "removed", *optional]).iloc[fixation]
    return hits.reset_index(drop=True).assign(
        fixation=fixation,
        position=all_positions[list_starts[list_of_fixation[fixation]] + place_in_list],
        listed_first=place_in_list == 0,
    )


def _fixated_areas(hits: pd.DataFrame) -> pd.DataFrame:
    """The fixated areas of each trial. A fixation's label names the area that it lists first."""
    key = ["trial_id", "position"]
    areas = hits.sort_values([*key, "listed_first"]).drop_duplicates(key, keep="last")
    words = areas[key].assign(word="", area_row=-1)
    if "label" in areas:
        words["word"] = areas["label"].astype(str).where(areas["listed_first"], "")
    return words.reset_index(drop=True)
