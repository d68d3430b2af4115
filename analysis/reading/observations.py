"""Give a table of observations its ids and its order, and check what its columns describe."""

from collections.abc import Collection, Sequence
from hashlib import sha256

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError, listed, name_row
from analysis.core.log import Log
from analysis.core.schema import (
    BINARY,
    COUNTS,
    MEASURES,
    NUMERIC_PREDICTORS,
    TRIAL,
    trial_ids,
)
from analysis.reading.areas import refuse_disorder
from analysis.reading.columns import HELPING, free_name

FIRST_COLUMNS = [*TRIAL, "text", "position", "word", "sentence", "item", "group", "task"]
OF_EACH_WORD = [*MEASURES, *NUMERIC_PREDICTORS, "pos", "left", "right"]
FEWEST_REPEATS = 12  # With fewer words, a column may be the same within trials by chance.


def finish_readings(
    rows: pd.DataFrame, is_whole: bool, made_up: Sequence[str] = ()
) -> pd.DataFrame:
    """Sort the rows, refuse repeated rows, and name each text by its words if it `is_whole`."""
    rows = with_natural_ids(rows)
    trial_id = trial_ids(rows).to_numpy()
    order = np.lexsort([rows["position"].to_numpy(), trial_id])
    rows = rows.iloc[order]
    opens_trial = np.diff(trial_id[order], prepend=-1) != 0

    _refuse_repeats(rows, ~opens_trial & (rows["position"].diff() == 0), made_up)
    refuse_disorder(rows, pd.Series(trial_id[order], rows.index))
    if "text" not in rows:
        rows["text"] = _name_texts(rows, opens_trial) if is_whole else ""

    others = rows.columns.drop([*FIRST_COLUMNS, *MEASURES, *HELPING, "file"], errors="ignore")
    rows = rows.filter([*FIRST_COLUMNS, *others, *MEASURES])
    return rows.astype(dict.fromkeys(rows.filter([*BINARY, *COUNTS]), float))


def with_places(rows: pd.DataFrame, factors: list[str], regions: list[str]) -> pd.DataFrame:
    """Give a table of trials or regions a trial, position and word, where it has none.

    `regions` are the columns that tell a trial's rows apart.
    """
    if "trial" not in rows:
        if "text" not in rows and "item" not in rows:
            raise GazeError(
                "The table needs a column for trial, text or item. Name it with --column "
                "item=COLUMN, or under data.columns in the study file."
            )
        # Without positions, a row in another condition is another trial.
        key = ["task", "text", "item", *([] if "position" in rows else factors)]
        rows = rows.assign(trial=_numbered(rows, key))
    if "position" not in rows:
        rows = rows.assign(position=_numbered(rows, regions))
    return rows if "word" in rows else rows.assign(word="")


def with_trial_variables(rows: pd.DataFrame, named: Collection[str], log: Log) -> pd.DataFrame:
    """Rename each column that has the name of a word's variable, but describes the whole trial.

    An example is the target's `length`, repeated on each word. The `named` columns are known to
    mean what their names say.
    """
    names = [name for name in rows.filter(OF_EACH_WORD) if name not in named]
    if not names or "position" not in rows:
        return rows
    trial_id = trial_ids(rows)
    first_rows = np.unique(trial_id, return_index=True)[1][trial_id]
    position = rows["position"].to_numpy()
    if (position != position[first_rows]).sum() < FEWEST_REPEATS:
        return rows

    for name in names:
        values = rows[name]
        # A measure such as `skipped` can be the same everywhere, but a word's length cannot.
        is_of_trial = values.iloc[first_rows].set_axis(rows.index).equals(values)
        if is_of_trial and values.nunique() > (1 if name in MEASURES else 0):
            rows = rows.rename(columns={name: free_name(name)})
            log.aside(
                f"{name} is the same for all words of each trial, so it is not read as each "
                f"word's {name}. It is kept as the column {free_name(name)}."
            )
    return rows


def with_natural_ids(rows: pd.DataFrame) -> pd.DataFrame:
    """Turn ids into numbers if they are all whole numbers, so that 10 sorts after 9."""
    numbered = {}
    for name in rows.filter([*TRIAL, "text", "item", "sentence"]).select_dtypes("category"):
        ids = rows[name].cat.remove_unused_categories().cat
        are_numbers = ids.categories.astype(str).str.fullmatch(r"0|-?[1-9]\d{0,17}").all()
        if are_numbers and rows[name].notna().all():
            numbered[name] = ids.categories.astype("int64").to_numpy()[ids.codes]
    return rows.assign(**numbered)


def with_plain_text(table: pd.DataFrame) -> pd.DataFrame:
    """Turn unordered categories into strings. We used them only to keep the table small."""
    small = [name for name in table.select_dtypes("category") if not table[name].cat.ordered]
    return table.astype(dict.fromkeys(small, str))


def has_gaps(rows: pd.DataFrame) -> bool:
    """Whether some trial lacks a word between its first and its last."""
    spans = rows["position"].groupby(trial_ids(rows)).agg(["min", "max", "size"])
    return bool((spans["max"] - spans["min"] >= spans["size"]).any())


def has_uneven_items(rows: pd.DataFrame) -> bool:
    """Whether two trials of the same item start or end at different positions."""
    if "item" not in rows:
        return False
    trials = rows["position"].groupby([rows["item"], trial_ids(rows)], observed=True)
    return bool(trials.agg(["min", "max"]).groupby("item").nunique().gt(1).any(axis=None))


def has_one_text_per_item(rows: pd.DataFrame, factors: Sequence[str]) -> bool:
    """Whether all readers of an item in one condition have the same word at each position."""
    place = list(rows.filter(["item", *factors, "position"]))
    return "item" in rows and not rows.drop_duplicates([*place, "word"]).duplicated(place).any()


def _refuse_repeats(rows: pd.DataFrame, is_repeat: pd.Series, made_up: Sequence[str]) -> None:
    """Refuse a row that has the same ids as the row before it. `made_up` ids are not shown."""
    if not is_repeat.any():
        return
    second = int(np.argmax(is_repeat))
    pair = rows.iloc[second - 1 : second + 1].drop(columns=list(made_up))
    place = name_row(
        pair, [*TRIAL, "task", "item" if "item" in rows else "text", "position", "word"]
    )
    files = pair["file"].unique() if "file" in pair else []
    advice = (
        "Remove the copy, or name what sets the two apart, as in --column position=COLUMN for "
        "words or regions, trial=SESSION+TRIAL, or for two readers participant=GROUP+SUBJECT."
    )
    if len(files) > 1:
        advice += " To use only one of the two tables, save it as a file of its own."
    elif "position" in made_up:
        advice += " To keep each row as a trial of its own, give trial=ROW."
    where = f" in {listed(files)}" if len(files) else ""
    raise GazeError(f"An observation occurs twice{where}: {place}. {advice}")


def _name_texts(rows: pd.DataFrame, opens_trial: np.ndarray) -> pd.Categorical:
    """Name each trial's text by a hash of its item and words, so that all files agree."""
    words = rows["word"].astype("category").cat
    hashes = [sha256(word.encode()).digest()[:8] for word in words.categories.tolist()]
    first_rows = np.flatnonzero(opens_trial)
    sequences = np.split(np.array(hashes, dtype="S8")[words.codes], first_rows[1:])
    items = rows["item"].iloc[first_rows] if "item" in rows else [""] * len(first_rows)
    names = []
    for item, sequence in zip(items, sequences, strict=True):
        content = str(item).encode() + sequence.tobytes()
        names.append(f"text-{sha256(content).hexdigest()[:12]}")
    return pd.Categorical(names)[np.cumsum(opens_trial) - 1]


def _numbered(rows: pd.DataFrame, names: list[str]) -> pd.Series | int:
    """Number the combinations of these columns from 1. Absent columns are ignored."""
    key = [name for name in dict.fromkeys(names) if name in rows]
    return rows.groupby(key, observed=True, dropna=False).ngroup() + 1 if key else 1
