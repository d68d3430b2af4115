"""Fixations and the areas that they name -> a row of measures for each word of each trial."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.errors import GazeError
from analysis.io.columns import KEYS, OF_FIXATIONS
from analysis.reading.measures import measures_from_hits
from analysis.reading.merging import merge_areas
from analysis.reading.normalization import name_row
from analysis.schema import MEASURES, TRIAL


def in_time_order(fixations: pd.DataFrame) -> pd.DataFrame:
    """Sorted by start time, or else by number, or else left in the file's order. `trial_id` numbers the trials."""
    trial = fixations.groupby(TRIAL, observed=True).ngroup().to_numpy()
    clock = next((name for name in ("start", "fixation") if name in fixations), None)
    order = (
        np.lexsort([fixations[clock].to_numpy(), trial])
        if clock
        else np.argsort(trial, kind="stable")
    )
    fixations = fixations.assign(trial_id=trial).iloc[order].reset_index(drop=True)
    same_trial = fixations["trial_id"].diff() == 0
    if clock and len(twice := fixations[same_trial & (fixations[clock].diff() == 0)]):
        raise GazeError(f"A fixation occurs twice: {name_row(twice, ['file', *TRIAL, clock])}.")
    if len(split := fixations[same_trial & (fixations["file"].cat.codes.diff() != 0)]):
        raise GazeError(f"A trial occurs in two files: {name_row(split, ['file', *TRIAL])}.")
    return fixations


def readings_from_fixations(
    fixations: pd.DataFrame,
    areas: pd.DataFrame | None,
    segmentation: list[list[str]] | None = None,
    factors: Sequence[str] = (),
) -> tuple[pd.DataFrame, list[str]]:
    """The readings of fixations in time order, and what the user should know. Without areas, only fixated words."""
    trials, hits = _trials(fixations), _hits(fixations)
    if hits.empty:
        raise GazeError("No fixation lies in an interest area.")
    if areas is None:
        if segmentation is not None:
            raise GazeError(
                "To merge characters into words, give the list of characters with --areas."
            )
        words, notes = (
            _fixated_areas(hits),
            ["With no --areas, words that nobody fixated have no rows."],
        )
    else:
        words, notes = _areas_of(trials, areas)
        _refuse_other_trials(words, trials, [*KEYS, *factors])
    hits["word"], shift = _locate(hits, words, trials)
    if shift:
        notes.append(
            f"The fixations' area ids are 1 {'above' if shift < 0 else 'below'} the interest areas' ids. "
            "They were matched by their labels, and the interest areas' ids are kept."
        )
    elif "label" not in hits and words["position"].min() == 0 < hits["position"].min():
        notes.append(
            "The areas count from 0, and the fixations have no labels to show that they do too."
        )
    if segmentation is not None:
        words, word_of_area = merge_areas(words, segmentation, trials)
        hits = hits.assign(word=word_of_area[hits["word"]]).drop_duplicates(["fixation", "word"])
    of_trial = trials.iloc[words["trial_id"]].reset_index(drop=True)
    own = words.drop(columns=["trial_id", *words.filter(list(trials))])
    return pd.concat([of_trial, own, measures_from_hits(hits, len(words))], axis="columns"), notes


def _trials(fixations: pd.DataFrame) -> pd.DataFrame:
    """A row for each trial, with the columns that do not change within any."""
    trial = fixations["trial_id"].to_numpy()
    starts = np.flatnonzero(np.diff(trial, prepend=-1))
    others = fixations.drop(columns=["trial_id", *fixations.filter(OF_FIXATIONS)])
    codes = {name: pd.factorize(others[name])[0] for name in others}
    constant = [name for name in others if (codes[name] == codes[name][starts][trial]).all()]
    return others[constant].iloc[starts].reset_index(drop=True)


def _hits(fixations: pd.DataFrame) -> pd.DataFrame:
    lists = [
        [int(area) for area in cell.split()] for cell in fixations["areas"].cat.categories.tolist()
    ]
    sizes, codes = (
        np.array([len(areas) for areas in lists]),
        fixations["areas"].cat.codes.to_numpy(),
    )
    fixation = np.repeat(np.arange(len(fixations)), sizes[codes])
    place = np.arange(len(fixation)) - np.repeat(
        np.cumsum(sizes[codes]) - sizes[codes], sizes[codes]
    )
    flat = np.array([area for areas in lists for area in areas], dtype=int)
    hits = fixations.filter(["trial_id", "duration", "label"]).iloc[fixation].reset_index(drop=True)
    position = flat[(np.cumsum(sizes) - sizes)[codes[fixation]] + place]
    return hits.assign(fixation=fixation, position=position, listed_first=place == 0)


def _fixated_areas(hits: pd.DataFrame) -> pd.DataFrame:
    words = hits.sort_values(["trial_id", "position", "listed_first"]).drop_duplicates(
        ["trial_id", "position"], keep="last"
    )
    labels = words["label"].astype(str).where(words["listed_first"], "") if "label" in words else ""
    return words[["trial_id", "position"]].assign(word=labels).reset_index(drop=True)


def _areas_of(trials: pd.DataFrame, areas: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The areas of each trial that has fixations, in reading order."""
    key = TRIAL if set(TRIAL) <= set(areas) else ["text"]
    if not set(key) <= set(areas) & set(trials) or "position" not in areas:
        raise GazeError(
            "The areas need a position, and either participant and trial or the fixations' column for text."
        )
    areas = areas.drop(columns=list(areas.filter([*MEASURES, "progressive", "trial_fixations"])))
    group = areas.groupby(key, observed=True).ngroup().to_numpy()
    order = np.lexsort([areas["position"].to_numpy(), group])
    group, position = group[order], areas["position"].to_numpy()[order]
    if len(twice := np.flatnonzero((np.diff(group) == 0) & (np.diff(position) == 0))):
        raise GazeError(
            f"An area occurs twice: {name_row(areas.iloc[order[twice]], ['file', *key, 'position'])}."
        )
    starts, sizes = np.flatnonzero(np.diff(group, prepend=-1)), np.bincount(group)
    listed, wanted = (
        pd.MultiIndex.from_frame(t[key].astype(str)) for t in (areas.iloc[order[starts]], trials)
    )
    match = listed.get_indexer(wanted)
    if (match < 0).any():
        raise GazeError(
            f"The areas have no rows for {name_row(trials[match < 0], key)}, which has fixations."
        )
    trial = np.repeat(np.arange(len(trials)), sizes[match])
    rows = (
        starts[match][trial]
        + np.arange(len(trial))
        - (np.cumsum(sizes[match]) - sizes[match])[trial]
    )
    unread = len(listed) - len(match) if key == TRIAL else 0
    notes = [f"Trials with no fixation rows were left out as missing data ({unread})."] * bool(
        unread
    )
    return areas.iloc[order[rows]].reset_index(drop=True).assign(trial_id=trial), notes


def _refuse_other_trials(words: pd.DataFrame, trials: pd.DataFrame, names: Sequence[str]) -> None:
    """What both files say of a trial must agree, or its number means different trials in the two."""
    first = words.drop_duplicates("trial_id").reset_index(drop=True)
    for name in (name for name in names if name in first and name in trials):
        ours, theirs = (table[name].astype(str).fillna("") for table in (trials, first))
        if (differs := ours != theirs).any():
            raise GazeError(
                f"The files disagree on {name} for {name_row(trials[differs], TRIAL)}: {ours[differs].iloc[0]!r} in "
                f"the fixations and {theirs[differs].iloc[0]!r} in the areas."
            )


def _locate(
    hits: pd.DataFrame, words: pd.DataFrame, trials: pd.DataFrame
) -> tuple[np.ndarray, int]:
    """Each hit's row among the words, and what had to be added to its id for every label to agree."""
    stride = max(words["position"].max(), hits["position"].max()) + 2
    keys, sought = ((t["trial_id"] * stride + t["position"]).to_numpy() for t in (words, hits))
    labelled = np.zeros(len(hits), dtype=bool)
    if "label" in hits:
        labelled = (hits["listed_first"] & (hits["label"] != "")).to_numpy()
        spellings = words["word"].astype("category").cat
        label = spellings.categories.get_indexer(hits["label"].cat.categories)[
            hits["label"].cat.codes
        ]
    faults = {}
    for shift in (0, -1, 1) if labelled.any() else (0,):
        row = np.searchsorted(keys, sought + shift).clip(max=len(keys) - 1)
        faults[shift] = keys[row] != sought + shift
        if labelled.any():
            faults[shift] |= labelled & (spellings.codes.to_numpy()[row] != label)
        elif words["position"].min() == 0 < hits["position"].min() and len(trials) > 1:
            raise GazeError(
                "The areas count from 0, but no fixation is on area 0, so the fixations may count from 1. "
                "Export CURRENT_FIX_INTEREST_AREA_LABEL too, by which they can be matched."
            )
        if not faults[shift].any():
            return row, shift
    bad = hits[min(faults.values(), key=np.sum)]
    label_text = f" with the label {bad['label'].iloc[0]!r}" if labelled.any() else ""
    raise GazeError(
        f"{len(bad):,} fixations do not match the areas. The first is in "
        f"{name_row(trials.iloc[bad['trial_id']], ['file', *TRIAL])}, on area {bad['position'].iloc[0]}{label_text}."
    )
