"""Whether the areas' numbers follow the text on the screen. Skipping and regressions assume it."""

import pandas as pd
import regex

from analysis.errors import GazeError, name_row
from analysis.io.columns import BOUNDS
from analysis.io.strings import recode
from analysis.schema import TRIAL

RIGHT_TO_LEFT = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]"


def refuse_disorder(rows: pd.DataFrame, trial_id: pd.Series) -> None:
    """Refuse lines of text in which the next number lies backwards. The rows are sorted."""
    if not set(BOUNDS) <= set(rows):
        return
    boxes = rows[BOUNDS].assign(x=(rows["left"] + rows["right"]) / 2)
    boxes["y"] = (boxes["top"] + boxes["bottom"]) / 2
    before = boxes.groupby(trial_id).shift()
    # Pictures have no lines.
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
            f"wrong: {name_row(misplaced, [*TRIAL, 'position', 'word'])} lies before the area "
            "with the number below it. Renumber the areas, and leave out any that are not words."
        )


def _is_embedded(words: pd.Series, trial_id: pd.Series) -> pd.Series:
    """Latin words and digits run against the Arabic or Hebrew around them."""
    is_leftwards = recode(words, lambda word: bool(regex.search(RIGHT_TO_LEFT, word))).astype(bool)
    has_leftwards = is_leftwards.groupby(trial_id).transform("any")
    return has_leftwards & ~is_leftwards & ~is_leftwards.shift(fill_value=True)


def _starts_afresh(boxes: pd.DataFrame, trial_id: pd.Series) -> pd.Series:
    """A new column lies beside all that came before, and a new page where the first began."""
    trials = boxes.groupby(trial_id)
    is_right_of_all = boxes["x"] > trials["right"].cummax().shift()
    is_left_of_all = boxes["x"] < trials["left"].cummin().shift()
    first = trials.transform("first")
    shares_an_edge = (boxes["left"] == first["left"]) | (boxes["right"] == first["right"])
    return is_right_of_all | is_left_of_all | (shares_an_edge & (boxes["top"] == first["top"]))
