"""Fixations and the areas that they name -> a row of measures for each word of each trial."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.errors import GazeError, name_row
from analysis.io.columns import KEYS, OF_FIXATIONS
from analysis.log import Log
from analysis.reading.matching import areas_of_trials, count_within, find_words, refuse_other_trials
from analysis.reading.measures import measures_from_hits
from analysis.reading.merging import merge_areas
from analysis.reading.tidying import NO_FIXATION
from analysis.schema import TRIAL


def readings_from_fixations(
    fixations: pd.DataFrame,
    areas: pd.DataFrame | None,
    log: Log,
    segmentation: list[list[str]] | None = None,
    factors: Sequence[str] = (),
    limits: tuple[float, float] | None = None,
) -> pd.DataFrame:
    """The readings of fixations in time order. Without areas, only those of the fixated words.

    Fixations whose duration lies beyond the `limits` are removed first.
    """
    trials = _trials(fixations)
    if limits:
        is_outside = ~fixations["duration"].between(*limits)
        reason = f"duration outside {limits[0]:g}–{limits[1]:g} ms"
        log.exclude(is_outside.sum(), of=len(fixations), unit="fixation", reason=reason)
        fixations = fixations[~is_outside]
    if off_text := (fixations["areas"] == "").sum():
        log.exclude(off_text, of=len(fixations), unit="fixation", reason="not on any word")
    hits = _hits(fixations)
    if hits.empty:
        raise GazeError("No fixation lies in an interest area.")
    if areas is None:
        if segmentation is not None:
            raise GazeError("To merge characters into words, give the characters with --areas.")
        words = _fixated_areas(hits)
        log.note("With no list of the areas, words that nobody fixated have no rows.")
        if unread := len(trials) - words["trial_id"].nunique():
            log.exclude(unread, of=len(trials), unit="trial", reason=NO_FIXATION)
    else:
        words = areas_of_trials(trials, areas)
        refuse_other_trials(words, trials, [*KEYS, *factors])

    hits["word"] = find_words(hits, words, trials, log)
    if segmentation is not None:
        words, word_of_area = merge_areas(words, segmentation, trials)
        hits["word"] = word_of_area[hits["word"]]
        hits = hits.drop_duplicates(["fixation", "word"])

    of_trial = trials.iloc[words["trial_id"]].reset_index(drop=True)
    of_word = words.drop(columns=["trial_id", *trials], errors="ignore")
    return pd.concat([of_trial, of_word, measures_from_hits(hits, len(words))], axis="columns")


def _trials(fixations: pd.DataFrame) -> pd.DataFrame:
    """A row for each trial, with the columns that do not change within any."""
    trial_id = fixations["trial_id"].to_numpy()
    first_rows = np.flatnonzero(np.diff(trial_id, prepend=-1))
    constant = []
    for name in fixations.columns.drop(["trial_id", *OF_FIXATIONS], errors="ignore"):
        codes, _ = pd.factorize(fixations[name])
        changes = codes != codes[first_rows][trial_id]
        if not changes.any():
            constant.append(name)
        elif name in ("text", "item", "task"):
            raise GazeError(
                f"{name} changes within {name_row(fixations[changes], TRIAL)}. If these are two "
                f"trials, say so with --column trial=COLUMN+{name}."
            )
    return fixations[constant].iloc[first_rows].reset_index(drop=True)


def _hits(fixations: pd.DataFrame) -> pd.DataFrame:
    """A row for each area that a fixation lies in. Each different list of areas is parsed once."""
    lists = fixations["areas"].cat
    parsed = [cell.split() for cell in lists.categories.tolist()]
    all_positions = np.array([area for areas in parsed for area in areas], dtype=int)
    sizes = np.array([len(areas) for areas in parsed])
    list_starts = np.cumsum(sizes) - sizes

    list_of_fixation = lists.codes.to_numpy()
    fixation = np.repeat(np.arange(len(fixations)), sizes[list_of_fixation])
    place_in_list = count_within(sizes[list_of_fixation])
    hits = fixations.filter(["trial_id", "duration", "label"]).iloc[fixation]
    return hits.reset_index(drop=True).assign(
        fixation=fixation,
        position=all_positions[list_starts[list_of_fixation[fixation]] + place_in_list],
        listed_first=place_in_list == 0,
    )


def _fixated_areas(hits: pd.DataFrame) -> pd.DataFrame:
    """A fixation's label is that of the area listed first."""
    key = ["trial_id", "position"]
    areas = hits.sort_values([*key, "listed_first"]).drop_duplicates(key, keep="last")
    words = areas[key].assign(word="")
    if "label" in areas:
        words["word"] = areas["label"].astype(str).where(areas["listed_first"], "")
    return words.reset_index(drop=True)
