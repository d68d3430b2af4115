"""Check the table of readers and words, and tidy measures that another program computed."""

from collections.abc import Collection, Sequence
from hashlib import sha256

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError, listed, name_row
from analysis.core.log import Log
from analysis.core.schema import (
    BINARY,
    COUNTS,
    DURATIONS,
    MEASURES,
    NEVER_ZERO,
    NUMERIC_PREDICTORS,
    TRIAL,
    is_fixated,
    trial_ids,
)
from analysis.reading.areas import refuse_disorder
from analysis.reading.columns import HELPING, USUAL_FACTORS, free_name
from analysis.reading.measures import add_first_pass

FIRST_COLUMNS = [*TRIAL, "text", "position", "word", "sentence", "item", "group", "task"]
SMALL_TABLE = 30  # In a table of this size, every word may be fixated by chance.
NO_FIXATION = "no fixation on any word, which is missing data"
ALL_FIXATED = "Every word that is analysed was fixated, so how often words are skipped is unknown."
BLANKS = (
    "Some trials have none of the measures that were read, and may be skipped words or lost data, "
    "so skipping is unknown. To analyse it, give an unfixated word 0 ms, or add a column `skipped`."
)
CODES = (
    "A missing value looks the same as a skipped word here, so skipping is unknown. To analyse it, "
    "give a skipped word 0 ms, or add a column `skipped`."
)

OF_EACH_WORD = [*MEASURES, *NUMERIC_PREDICTORS, "pos", "left", "right"]
FEWEST_REPEATS = 12  # With fewer words, a column may be the same within trials by chance.
FEWEST_HOLES = 5  # A smaller number of missing rows may be lost data.


def tidy_measures(
    rows: pd.DataFrame, factors: Sequence[str], coded: Collection[str], log: Log
) -> tuple[pd.DataFrame, str]:
    """Bring another program's measures to our conventions.

    `coded` lists the columns in which the user's codes for a missing value were emptied.

    Returns the rows, and the reason why skipping is unknown. That reason is empty if it is known.
    """
    recorded = rows.filter([*DURATIONS, *COUNTS, "skipped"])
    if recorded.columns.empty:
        raise GazeError(
            "The table has no reading measure. Name one, such as --column tfd=COLUMN, or list "
            "your own under `outcomes` in a study file."
        )
    is_blank = recorded.isna().all(axis="columns")
    marks_skipping = "skipped" in rows or (~is_fixated(rows) & ~is_blank).any()
    refuse_flags_without_zeros(rows)
    groupings = list(rows.filter(["participant", *USUAL_FACTORS, *factors]))
    refuse_two_conventions(rows, is_blank, marks_skipping, groupings)
    # If a column has no 0 for a skip, an emptied code looks like a skip.
    unclear = [name for name in recorded if name in coded and not (rows[name] == 0).any()]
    hides_skips = "skipped" not in rows and rows[unclear].isna().any(axis=None)
    if marks_skipping or hides_skips:
        rows = log.drop(rows, is_blank, "nothing recorded, which is missing data")
    rows = without_lost_trials(_by_our_conventions(rows.copy(), coded), log)
    if hides_skips:
        return rows, CODES

    is_unfixated = ~is_fixated(rows)
    is_in_blank_trial = is_unfixated.groupby(trial_ids(rows)).transform("all")
    if not marks_skipping and is_in_blank_trial.any():
        return rows.assign(**rows.filter(["skipped"]).mask(is_in_blank_trial, axis="index")), BLANKS
    if not is_unfixated.any() and (len(rows) > SMALL_TABLE or has_gaps(rows)):
        return rows, ALL_FIXATED
    return rows, _level_without_unfixated(rows, is_unfixated, factors)


def without_lost_trials(rows: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Leave out trials with no fixation on any word.

    Where only a few words from the middle of a text are listed, such a trial is a reader who
    skipped them, unless Data Viewer's count of the trial's fixations is 0.
    """
    trial_id = trial_ids(rows)
    positions = rows["position"].groupby(trial_id)
    size = positions.transform("size")
    is_whole_text = (size > 3) | ((size > 1) & (positions.transform("min") <= 1))
    has_fixation = is_fixated(rows).groupby(trial_id).transform("any")
    is_lost = ~has_fixation & (is_whole_text | (rows.get("trial_fixations", 1) == 0))
    if is_lost.all():
        raise GazeError(
            "No word was fixated in any trial. Check which columns are read as measures."
        )
    return log.drop(rows, is_lost, NO_FIXATION)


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


def has_gaps(rows: pd.DataFrame) -> bool:
    """Whether some trial lacks a word between its first and its last."""
    spans = rows["position"].groupby(trial_ids(rows)).agg(["min", "max", "size"])
    return bool((spans["max"] - spans["min"] >= spans["size"]).any())


def has_one_text_per_item(rows: pd.DataFrame, factors: Sequence[str]) -> bool:
    """Whether all readers of an item in one condition have the same word at each position."""
    place = list(rows.filter(["item", *factors, "position"]))
    return "item" in rows and not rows.drop_duplicates([*place, "word"]).duplicated(place).any()


def has_single_as_second(rows: pd.DataFrame) -> bool:
    """Whether `sfd` holds single fixation durations, as SFD does in most papers."""
    if "sfd" not in rows or (rows["sfd"] > 0).sum() <= 2:
        return False
    single = rows[rows["sfd"] > 0]
    gaps = single.filter(["ffd", "gaze"]).sub(single["sfd"], axis="index")
    # A second fixation is never the whole of the total time, but a single fixation often is.
    is_total = single["sfd"] == single.get("tfd", np.nan)
    return bool((gaps.abs().max() == 0).any() or is_total.mean() > 0.25)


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


def refuse_flags_without_zeros(rows: pd.DataFrame) -> None:
    """Refuse a column that has only 1 and empty cells, which may mean no or may mean unknown."""
    fixated = is_fixated(rows)
    for name in rows.filter(BINARY):
        has_ones = name == "skipped" or (rows[name] == 1).any()
        if has_ones and not (rows[name] == 0).any() and rows.loc[fixated, name].isna().any():
            raise GazeError(
                f"{name} is never 0, and is empty for some fixated words. If that means no, write "
                "0 there."
            )


def refuse_two_conventions(
    rows: pd.DataFrame, is_blank: pd.Series, marks_skipping: bool, groupings: Sequence[str]
) -> None:
    """Refuse a table that records unfixated words in two ways.

    In such a table, some readers or conditions have unfixated words and no holes, and the others
    have holes and no unfixated words. A hole is a missing row. If the table marks skips, an empty
    row is a hole too. `groupings` are the columns of the readers and the conditions.
    """
    fixated = is_fixated(rows)
    is_empty = is_blank & marks_skipping
    positions = rows["position"].groupby(trial_ids(rows))
    absent = (
        positions.transform("max") - positions.transform("min") + 1 - positions.transform("size")
    )
    holes = is_empty + absent.clip(lower=0) / positions.transform("size")

    counts = pd.DataFrame({"fixated": fixated, "unfixated": ~fixated & ~is_empty, "holes": holes})
    for name in groupings:
        levels = counts.groupby(rows[name], observed=True).sum().query("fixated > 0")
        whole = levels.query("unfixated > 0")
        others = levels.query("unfixated == 0")
        if len(whole) and not whole["holes"].any() and others["holes"].sum() >= FEWEST_HOLES:
            unit = "reader" if name == "participant" else name
            raise GazeError(
                f"The {unit} {whole.index[0]} has skipped words, while {others['holes'].idxmax()} "
                "has none, but empty or missing rows. Give every unfixated word a row with 0 ms, "
                "and delete the rows of lost data."
            )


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


def _level_without_unfixated(
    rows: pd.DataFrame, is_unfixated: pd.Series, factors: Sequence[str]
) -> str:
    """Return a doubt if one level has fewer rows, perhaps because its skips were deleted.

    This finds what `refuse_two_conventions` cannot see in a table with one row for each trial.
    """
    for name in rows.filter(factors):
        levels = is_unfixated.groupby(rows[name], observed=True).agg(["sum", "size"])
        unfixated, size = levels.loc[levels["sum"].idxmax()]
        shortfall = size - levels.query("sum == 0")["size"]
        is_alike = shortfall.between(max(FEWEST_HOLES, unfixated / 2), 2 * unfixated)
        if is_alike.any():
            return (
                f"The {name} {is_alike.idxmax()} has no unfixated words, and fewer rows than "
                f"{levels['sum'].idxmax()}. Its skipped words may have been deleted, so how often "
                "words are skipped is unknown."
            )
    return ""


def _by_our_conventions(rows: pd.DataFrame, coded: Collection[str]) -> pd.DataFrame:
    """Give unfixated words each measure's declared value, and empty skipped words' first pass."""
    # If the file writes 0 for a skipped word, an empty gaze duration must be a lost value. If it
    # had codes for lost values, an empty gaze duration may be one.
    is_gaze_lost = "gaze" in rows and ((rows["gaze"] == 0).any() or "gaze" in coded)
    is_gaze_lost = is_gaze_lost and rows["gaze"].isna()
    for name in rows.filter(NEVER_ZERO):
        rows[name] = rows[name].mask(rows[name] == 0)
    unfixated = ~is_fixated(rows) | (rows.get("fixation_count", np.nan) == 0)
    for name in rows.filter(MEASURES):
        rows[name] = rows[name].mask(unfixated, MEASURES[name].if_unfixated)
    _refuse_single_as_second(rows)

    if {"rereading", "tfd", "gaze"} <= set(rows):  # Some programs write nothing for 0.
        rows["rereading"] = rows["rereading"].mask(rows["tfd"] == rows["gaze"], 0)
    if "progressive" in rows:
        if "skipped" not in rows:
            rows["skipped"] = 1 - rows["progressive"]
        rows["skipped"] = rows["skipped"].mask(rows["progressive"] == 0, 1)
    if "skipped" not in rows and "gaze" in rows:
        rows["skipped"] = np.where(is_gaze_lost, np.nan, rows["gaze"].isna())
    if "skipped" not in rows:
        return rows
    return add_first_pass(rows.assign(skipped=rows["skipped"].mask(unfixated, 1)))


def _refuse_single_as_second(rows: pd.DataFrame) -> None:
    if has_single_as_second(rows):
        raise GazeError(
            "The column read as sfd, the second fixation, equals the first fixation, the gaze "
            "duration or the total. If it is single fixation duration, say so with --column "
            "single_fixation=COLUMN, or under data.columns in the study file."
        )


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
