"""Match trials and fixations to interest areas, and check that the areas are in reading order.

A "list" is the set of areas of one trial or text. A "hit" is one fixation in one area, so a
fixation in two overlapping areas makes two hits.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import regex

from analysis.core.errors import GazeError, name_row
from analysis.core.log import Log
from analysis.core.schema import MEASURES, TRIAL
from analysis.reading.cells import recode
from analysis.reading.columns import BOUNDS, HELPING
from analysis.reading.selection import require_ids

FEW = 0.1  # The share of trials that may have fixations on unlisted words.
RIGHT_TO_LEFT = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]"


def count_within(sizes: np.ndarray) -> np.ndarray:
    """Return each member's index within its group, given the sizes of consecutive groups.

    >>> count_within(np.array([2, 0, 3])).tolist()
    [0, 1, 0, 1, 2]
    """
    starts = np.cumsum(sizes) - sizes
    return np.arange(sizes.sum()) - np.repeat(starts, sizes)


def fixated_lists(areas: pd.DataFrame, fixations: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Return the areas of the trials or texts that have fixations, and log the rest as excluded."""
    key = _key_of_lists(areas, fixations)
    read = fixations[key].drop_duplicates()
    list_id = areas.groupby(key, observed=True, dropna=False, sort=False).ngroup()
    lists = pd.MultiIndex.from_frame(areas[key].drop_duplicates().astype(str))
    is_unread = ~lists.isin(pd.MultiIndex.from_frame(read.astype(str)))
    rows_unread = pd.Series(is_unread[list_id], areas.index)
    if key == TRIAL:
        return log.drop(areas, rows_unread, "areas but no fixation rows, which is missing data")
    if is_unread.any():
        log.exclude(is_unread.sum(), of=len(lists), unit="text", reason="read by nobody")
    return areas[~rows_unread]


def areas_of_trials(trials: pd.DataFrame, areas: pd.DataFrame) -> pd.DataFrame:
    """Return each trial's areas in reading order.

    The added column `trial_id` is the trial's row number in `trials`, and `area_row` is the area's
    index in `areas`.
    """
    key = _key_of_lists(areas, trials)
    areas = fixated_lists(areas, trials, Log()).drop(columns=[*MEASURES, *HELPING], errors="ignore")
    require_ids(areas, key)
    order, sizes = _sort_into_lists(areas, key)
    starts = np.cumsum(sizes) - sizes

    lists = pd.MultiIndex.from_frame(areas[key].iloc[order[starts]].astype(str))
    list_of_trial = lists.get_indexer(pd.MultiIndex.from_frame(trials[key].astype(str)))
    unlisted = trials[list_of_trial < 0]
    if len(unlisted):
        place = name_row(unlisted, key)
        raise GazeError(
            f"The areas have no rows for {place}, which has fixations. Add the missing areas, or "
            "remove these fixations."
        )

    trial_id = np.repeat(np.arange(len(trials)), sizes[list_of_trial])
    rows = starts[list_of_trial][trial_id] + count_within(sizes[list_of_trial])
    words = areas.iloc[order[rows]]
    return words.assign(trial_id=trial_id, area_row=words.index).reset_index(drop=True)


def refuse_other_trials(words: pd.DataFrame, trials: pd.DataFrame, names: Sequence[str]) -> None:
    """Refuse if the fixations and the areas disagree on a trial's value in any column in `names`.

    A disagreement suggests that the two files number their trials differently.
    """
    first_words = words.drop_duplicates("trial_id").reset_index(drop=True)
    for name in names:
        if name not in first_words or name not in trials:
            continue
        in_fixations = trials[name].astype(str).fillna("")
        in_areas = first_words[name].astype(str).fillna("")
        differs = in_fixations != in_areas
        if differs.any():
            raise GazeError(
                f"The files disagree on {name} for {name_row(trials[differs], TRIAL)}: "
                f"{in_fixations[differs].iloc[0]!r} in the fixations and "
                f"{in_areas[differs].iloc[0]!r} in the areas. Check that both files number the "
                "trials in the same way."
            )


def find_words(
    hits: pd.DataFrame, words: pd.DataFrame, trials: pd.DataFrame, log: Log
) -> np.ndarray:
    """Return each hit's row number in `words`, or −1 for the few hits that match no word.

    Some exports number the areas from 0 in the area report and from 1 in the fixation report. Only
    the areas' labels can reveal this, so the ids are shifted by 1 if that makes the labels match.
    """
    has_labels = "label" in hits and _is_labelled(hits).any()
    may_count_from_1 = words["position"].min() == 0 < hits["position"].min()
    if may_count_from_1 and not has_labels and len(trials) > 1:
        raise GazeError(
            "The areas count from 0, but no fixation is on area 0, so the fixation report may "
            "count them from 1. Export CURRENT_FIX_INTEREST_AREA_LABEL too, so that fixations can "
            "be matched to areas by their labels."
        )
    if may_count_from_1 and "label" not in hits:
        log.note("The areas count from 0, and the fixations have no labels to show that they do.")

    attempts = []
    for shift in (0, -1, 1) if has_labels else (0,):
        rows, is_wrong = _match(hits, words, shift)
        if _are_few(is_wrong, hits["trial_id"]):
            if shift:
                log.note(
                    f"The fixations' area ids are 1 {'above' if shift < 0 else 'below'} the "
                    "interest areas' ids. They were matched by their labels, and the interest "
                    "areas' ids are kept."
                )
            return np.where(is_wrong, -1, rows)
        attempts.append(is_wrong)

    wrong = hits[min(attempts, key=np.sum)]
    trial = name_row(trials.iloc[wrong["trial_id"]], ["file", *TRIAL])
    label = f" with the label {wrong['label'].iloc[0]!r}" if has_labels else ""
    raise GazeError(
        f"{len(wrong):,} fixations do not match the areas. The first is in {trial}, on area "
        f"{wrong['position'].iloc[0]}{label}. Check that both files use the same areas. For a "
        "fixation outside all words, leave the area empty, or list its code under data.missing or "
        "with --missing."
    )


def refuse_disorder(rows: pd.DataFrame, trial_id: pd.Series) -> None:
    """Refuse areas whose coordinates show that they are not numbered in reading order.

    The rows must be sorted by trial and position.
    """
    if not set(BOUNDS) <= set(rows):
        return
    boxes = rows[BOUNDS].assign(x=(rows["left"] + rows["right"]) / 2)
    boxes["y"] = (boxes["top"] + boxes["bottom"]) / 2
    before = boxes.groupby(trial_id).shift()
    # Check only the trials in which most areas share a line. The other trials may show pictures.
    shares_line = boxes[["top"]].assign(trial=trial_id).duplicated(keep=False)
    is_text = shares_line.groupby(trial_id).transform("mean") > 0.5

    is_on_same_line = boxes["y"].between(before["top"], before["bottom"])
    is_along_text = is_on_same_line & ~_is_embedded(rows["word"], trial_id)
    step = (boxes["x"] - before["x"]).where(is_along_text)
    is_rightwards = (step > 0).groupby(trial_id).transform("sum")
    is_leftwards = (step < 0).groupby(trial_id).transform("sum")
    goes_back = (step < 0).where(is_rightwards >= is_leftwards, step > 0)
    goes_up = (boxes["y"] < before["top"]) & ~_starts_afresh(boxes, trial_id)

    misplaced = rows[is_text & (goes_back | goes_up)]
    if len(misplaced):
        raise GazeError(
            "The areas are not numbered in reading order, so skipping and regressions would be "
            f"wrong. The area at {name_row(misplaced, [*TRIAL, 'position', 'word'])} comes earlier "
            "on the screen than the area with the previous number. Renumber the areas, and leave "
            "out any that are not words."
        )


def _key_of_lists(areas: pd.DataFrame, fixations: pd.DataFrame) -> list[str]:
    """Return the columns that identify a list of areas: participant and trial, or text, or item."""
    shared = set(areas) & set(fixations)
    key = TRIAL if set(TRIAL) <= set(areas) else ["text" if "text" in shared else "item"]
    if not set(key) <= shared or not {"position", "word"} <= set(areas):
        raise GazeError(
            "The areas cannot be matched to the fixations. Give the areas columns for position and "
            "word. Also give them either participant and trial, or the same column for text or "
            "item that the fixations have."
        )
    return key


def _sort_into_lists(areas: pd.DataFrame, key: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the row order that sorts the areas by list and position, and the size of each list."""
    list_id = areas.groupby(key, observed=True).ngroup().to_numpy()
    position = areas["position"].to_numpy()
    order = np.lexsort([position, list_id])
    is_repeated = (np.diff(list_id[order]) == 0) & (np.diff(position[order]) == 0)
    if is_repeated.any():
        place = name_row(areas.iloc[order[:-1][is_repeated]], ["file", *key, "position"])
        raise GazeError(
            f"An area occurs twice: {place}. Remove the duplicate, or give each area its own "
            "number. If each file has one reader's areas, name the files after the readers."
        )
    return order, np.bincount(list_id)


def _match(hits: pd.DataFrame, words: pd.DataFrame, shift: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each hit's row in `words` with `shift` added to its id, and whether the match fails.

    A match fails if no area has that id, or if the area's word differs from the hit's label.
    """
    stride = max(words["position"].max(), hits["position"].max()) + 2
    listed = (words["trial_id"] * stride + words["position"]).to_numpy()
    sought = (hits["trial_id"] * stride + hits["position"]).to_numpy() + shift
    rows = np.searchsorted(listed, sought).clip(max=len(listed) - 1)
    is_wrong = listed[rows] != sought
    if "label" in hits:
        spellings = words["word"].astype("category").cat
        labels = hits["label"].cat
        spelling_of_label = spellings.categories.get_indexer(labels.categories)[labels.codes]
        is_wrong |= _is_labelled(hits) & (spellings.codes.to_numpy()[rows] != spelling_of_label)
    return rows, is_wrong


def _are_few(is_wrong: np.ndarray, trial_id: pd.Series) -> bool:
    """Whether the mismatches are too few to mean that the two files have different areas."""
    if not is_wrong.any():
        return True
    share = pd.Series(is_wrong).groupby(trial_id.to_numpy()).mean()
    most_trials = max(FEW * len(share), 1 if len(share) > 2 else 0)
    return (share > 0).sum() <= most_trials and share.max() < 0.5


def _is_labelled(hits: pd.DataFrame) -> np.ndarray:
    return (hits["listed_first"] & (hits["label"] != "")).to_numpy()


def _is_embedded(words: pd.Series, trial_id: pd.Series) -> pd.Series:
    """Flag left-to-right words that follow another such word in a trial with right-to-left text.

    Latin words and digits inside Arabic or Hebrew run against the direction of the line.
    """
    is_leftwards = recode(words, lambda word: bool(regex.search(RIGHT_TO_LEFT, word))).astype(bool)
    has_leftwards = is_leftwards.groupby(trial_id).transform("any")
    return has_leftwards & ~is_leftwards & ~is_leftwards.shift(fill_value=True)


def _starts_afresh(boxes: pd.DataFrame, trial_id: pd.Series) -> pd.Series:
    """Flag the areas that start a new column or a new page.

    A new column lies to one side of all earlier areas. A new page starts where the first page did.
    """
    trials = boxes.groupby(trial_id)
    is_right_of_all = boxes["x"] > trials["right"].cummax().shift()
    is_left_of_all = boxes["x"] < trials["left"].cummin().shift()
    first = trials.transform("first")
    shares_an_edge = (boxes["left"] == first["left"]) | (boxes["right"] == first["right"])
    return is_right_of_all | is_left_of_all | (shares_an_edge & (boxes["top"] == first["top"]))
