"""Load a study's files. `load` calls each stage in order, and `ready_for_analysis` excludes.

The stages pass on `Rows`, which naming.py explains.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError, did_you_mean, require
from analysis.core.frames import squash
from analysis.core.log import Log
from analysis.core.schema import MEASURES, Answers, is_fixated
from analysis.reading.areas import fixated_lists
from analysis.reading.assignment import Measuring, of_each_trial, readings_from_fixations
from analysis.reading.columns import find_columns, how_to_map
from analysis.reading.conventions import (
    ALL_FIXATED,
    LOST_OR_SKIPPED,
    tidy_measures,
    without_lost_trials,
)
from analysis.reading.exclusions import with_blink_column, with_blinks_marked
from analysis.reading.files import table_files
from analysis.reading.fixations import BLINK, in_time_order, of_one_eye, with_short_merged
from analysis.reading.join import join_and_recode
from analysis.reading.measures import Definition
from analysis.reading.naming import FileReader, Rows, Wanted
from analysis.reading.observations import (
    finish_readings,
    has_gaps,
    has_one_text_per_item,
    has_uneven_items,
    with_natural_ids,
    with_places,
    with_plain_text,
    with_trial_variables,
)
from analysis.reading.options import Clean, Rule, Source
from analysis.reading.segmentation import read_segmentation, read_texts
from analysis.reading.selection import (
    LEFT_OUT,
    answers_in,
    require_ids,
    select_readers,
    select_trials,
    without_marked,
)

NO_FIRST_PASS = (
    "The data does not say what was skipped in first pass (IA_SKIP), so only words that were never "
    "fixated count as skipped, and first fixations include those reached by a regression."
)


@dataclass(frozen=True)
class Recording:
    """The loaded data.

    Attributes
    ----------
    table : a row for each reader and word, or word means if there is no `participant`.
    others : the files' other columns, whose rows match by their index.
    header : the names of all columns in the files.
    made_up : those of `trial`, `position` and `word` that the files lack, and that we filled in.
    skipping_doubt : why the table does not show how often words are skipped, if it does not.
    fixations, hits : the fixations, and the words that they lie on, if we computed the measures.
    of_fixated_words : the columns that came with the fixations, so that unfixated words lack them.
    lacks_areas : whether the fixations came without a list of the words.
    """

    table: pd.DataFrame
    others: pd.DataFrame = field(default_factory=pd.DataFrame)
    header: Sequence[str] = ()
    answers: Answers = field(default_factory=Answers)
    made_up: Sequence[str] = ()
    skipping_doubt: str = ""
    fixations: pd.DataFrame | None = None
    hits: pd.DataFrame | None = None
    of_fixated_words: Sequence[str] = ()
    lacks_areas: bool = False

    @property
    def has_readers(self) -> bool:
        return "participant" in self.table

    @property
    def all_columns(self) -> pd.DataFrame:
        """The table with the files' other columns, which come before the measures."""
        table = with_others(self.table, self.others)
        measures = list(table.filter(MEASURES)) if self.has_readers else []
        return table[[*table.columns.drop(measures), *measures]]


@dataclass(frozen=True)
class Files:
    """The files of one source: the data, any interest areas, and the side tables by name."""

    rows: Rows
    areas: Rows | None
    sides: dict[str, Rows]

    @property
    def reports(self) -> list[Rows]:
        return [self.rows, self.areas] if self.areas else [self.rows]

    @property
    def tables(self) -> list[Rows]:
        return [*self.reports, *self.sides.values()]

    @property
    def header(self) -> list[str]:
        return [name for table in self.tables for name in table.header]

    @property
    def sides_to_join_first(self) -> dict[str, Rows]:
        """The side tables to join before measuring. A table of words is joined after measuring."""
        if self.rows.kind != "fixations":
            return self.sides
        ids = set(self.rows.table)
        return {name: side for name, side in self.sides.items() if set(side.ids) <= ids}


def load(source: Source, wanted: Wanted, log: Log, own: Mapping[str, Definition] = {}) -> Recording:
    """Read, name, join, recode, select and measure. The log counts whatever is left out."""
    files = _read(FileReader(source, wanted, log))
    answers = answers_in(files.reports, files.sides, source.accuracy or "accuracy")

    rows = join_and_recode(files.rows, files.sides_to_join_first, source, list(wanted.factors), log)
    rows = with_blink_column(rows, source.clean.blinks)
    rows, made_up = _with_missing_ids(rows, wanted)

    rows = select_readers(rows, source.clean, answers, log)
    rows = select_trials(rows, wanted.factors, _rules_for(rows, source), log)

    if rows.kind == "fixations":
        recording = _measured(rows, files, source, wanted, own, log)
    elif rows.kind == "readings":
        rows = _with_trial_variables(rows, source, wanted, log)
        recording = _with_given_measures(rows, made_up, source, wanted, log)
    else:
        recording = _word_means(_with_trial_variables(rows, source, wanted, log))
    return replace(recording, header=files.header, answers=answers)


def ready_for_analysis(recording: Recording, source: Source, log: Log) -> pd.DataFrame:
    """Check that the table can be analysed, add skipping, and mark the words near a blink."""
    readings = recording.table
    lacks_rows = recording.skipping_doubt in (ALL_FIXATED, LOST_OR_SKIPPED) and has_gaps(readings)
    needs_rows = source.unfixated == "zero" or (readings["text"] == "").any()
    if recording.lacks_areas or (lacks_rows and needs_rows):
        raise GazeError(
            "Only the fixated words are listed. Give fixation reports with their interest areas "
            "(--areas, or data.areas in the study file), or a table with a row for every word."
        )
    if readings.filter(MEASURES).columns.empty:  # The table has only the user's own outcomes.
        readings = readings.assign(skipped=np.nan)
    if "skipped" not in readings:
        readings = readings.assign(skipped=(~is_fixated(readings)).astype(float))
        log.note(NO_FIRST_PASS)
    if recording.skipping_doubt:
        log.aside(recording.skipping_doubt)
    if source.clean.blinks:
        readings = with_blinks_marked(readings, source.clean.blinks)
    return with_plain_text(readings)


def with_others(table: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """Add the files' other columns. A column whose name is taken becomes `NAME_given`."""
    if others.columns.empty:
        return table
    return table.join(others.rename(columns={name: f"{name}_given" for name in table}))


def _read(reader: FileReader) -> Files:
    source = reader.source
    names = [*source.files, *source.areas, *source.join]
    table_files(Path(name).expanduser() for name in names)  # All files share one limit of size.
    tables = reader.read_files(source.files)
    rows = tables["data"]
    areas = reader.read_files(source.areas, rows)["data"] if source.areas else tables.get("areas")
    sides = {"The table of trials": tables["trials"]} if "trials" in tables else {}
    sides |= reader.read_side_tables(table_files(map(Path, source.join)), rows)
    files = Files(rows, areas, sides)
    _refuse_missing_columns(files, reader)
    _refuse_settings_of_other_kinds(rows, source, reader.wanted)
    _refuse_unclear_sfd(rows, source)
    return files


def _rules_for(rows: Rows, source: Source) -> dict[str, Rule]:
    """The `keep` rules to apply before measuring. Rules on words are applied after measuring."""
    if rows.kind != "fixations":
        return source.keep
    return {name: rule for name, rule in source.keep.items() if name in rows.given}


def _listed_areas(files: Files, source: Source, log: Log) -> Rows | None:
    """The interest areas of the trials or texts that have fixations."""
    fixations = files.rows.table
    areas = files.areas
    if source.texts:
        areas = Rows(read_texts(source, "text" if "text" in fixations else "item", log))
    return areas.with_table(fixated_lists(areas.table, fixations, log)) if areas else None


def _with_missing_ids(rows: Rows, wanted: Wanted) -> tuple[Rows, list[str]]:
    """Fill in the trial, position and word of a table of measures, and list those filled in."""
    if rows.kind != "readings":
        return rows, []
    made_up = [name for name in ("trial", "position", "word") if name not in rows.table]
    factors = [name for name in wanted.factors if name not in wanted.regions]
    return rows.with_table(with_places(rows.table, factors, list(wanted.regions))), made_up


def _with_trial_variables(
    rows: Rows, source: Source, wanted: Wanted, log: Log, computed: Collection[str] = ()
) -> Rows:
    """Check the level of the columns that were recognised by name, and were not `computed`."""
    # A study may well adjust for its targets' frequency. But `length` must be each word's own,
    # because regions add it up.
    named = {*wanted.columns} - {"length"} | {*source.columns, *computed}
    return rows.with_table(with_trial_variables(rows.table, named, log))


def _measured(
    rows: Rows,
    files: Files,
    source: Source,
    wanted: Wanted,
    own: Mapping[str, Definition],
    log: Log,
) -> Recording:
    """Assign the fixations to words, and measure the words."""
    clean = source.clean
    areas = _listed_areas(files, source, log)
    require_ids(rows.table, ["trial"])
    fixations = in_time_order(of_one_eye(rows.table, log))
    if clean.merge:
        fixations = with_short_merged(fixations, clean.merge, log)
    how = Measuring(
        segmentation=read_segmentation(source, log),
        factors=list(wanted.factors),
        limits=clean.fixations,
        keep_strays=clean.keep_strays,
        carried=[*wanted.columns, LEFT_OUT, BLINK],
        own=own,
    )
    words, hits = readings_from_fixations(fixations, areas.table if areas else None, log, how)

    measured = words["trial_id"].unique()
    words = _with_columns_of_files(words, rows.with_table(fixations), areas)
    fixations = fixations[fixations["trial_id"].isin(measured)]
    words = _with_steps_for_words(words, list(rows.given), files, source, wanted, log)
    words = _with_trial_variables(words, source, wanted, log, computed=MEASURES)

    varying = fixations.filter(wanted.regions).groupby(fixations["trial_id"]).nunique()
    fixations = with_others(fixations.drop(columns=[LEFT_OUT, BLINK], errors="ignore"), rows.others)
    fixations = fixations.reset_index(drop=True)
    if clean.fixations:
        fixations = fixations[fixations["duration"].between(*clean.fixations)]
    return Recording(
        table=finish_readings(without_lost_trials(words.table, log), is_whole=areas is not None),
        others=words.others,
        fixations=fixations,
        hits=hits,
        of_fixated_words=[name for name in varying if varying[name].max() > 1],
        lacks_areas=areas is None,
    )


def _with_columns_of_files(words: pd.DataFrame, fixations: Rows, areas: Rows | None) -> Rows:
    """Add the files' own columns to each measured word, from the word's area and its trial."""
    areas = areas or Rows(pd.DataFrame())

    def for_each_word(frame: pd.DataFrame, link: str) -> pd.DataFrame:
        return frame.reindex(words[link]).set_axis(words.index)

    others = fixations.others.reindex(fixations.table.index)
    of_trials = for_each_word(of_each_trial(others, fixations.table["trial_id"]), "trial_id")
    of_areas = for_each_word(
        areas.others.drop(columns=list(of_trials), errors="ignore"), "area_row"
    )
    table = words.drop(columns=["trial_id", "area_row"])
    return Rows(
        table,
        for_each_word(areas.given, "area_row"),
        of_trials.join(of_areas),
        header=[*fixations.header, *areas.header],
    )


def _with_steps_for_words(
    words: Rows, done: list[str], files: Files, source: Source, wanted: Wanted, log: Log
) -> Rows:
    """Apply the side tables, codes and rules that need words.

    `done` lists the columns whose codes and rules were applied to the fixations already.
    """
    sides = {
        name: side for name, side in files.sides.items() if name not in files.sides_to_join_first
    }
    words = join_and_recode(words, sides, source, list(wanted.factors), log, done)
    words = with_blink_column(words, source.clean.blinks)
    rules = {name: rule for name, rule in source.keep.items() if name not in done}
    return select_trials(words, wanted.factors, rules, log)


def _with_given_measures(
    rows: Rows, made_up: list[str], source: Source, wanted: Wanted, log: Log
) -> Recording:
    """Check and tidy the measures that another program computed."""
    table = rows.table
    if "position" in made_up:  # There is no text to keep whole.
        table = without_marked(table, log)
    require_ids(table.drop(columns=made_up), ["text", "item"] if "trial" in made_up else ["trial"])
    if "word" in made_up and "position" not in made_up:
        log.note("The data has no column for word, so words are known by position alone.")
    if "word" in made_up and table.filter(["text", "item"]).columns.empty:
        log.note("The data has no column for item, so nothing generalises to other items.")

    doubt = ""
    if not (wanted.outcomes and table.filter(MEASURES).columns.empty):
        with_codes = [name for name, codes in source.missing.items() if codes]
        coded = find_columns("data.missing", with_codes, source.columns)
        table, doubt = tidy_measures(table, list(wanted.factors), coded, log)
    # Trials that lack different rows must not count as different texts.
    is_whole = "word" not in made_up
    lacks_words = is_whole and has_gaps(table)
    if lacks_words or (is_whole and has_uneven_items(table)):
        lacks_skips = lacks_words and doubt == ALL_FIXATED
        is_whole = not lacks_skips and not has_one_text_per_item(table, list(wanted.factors))
    if not is_whole and "text" not in table and "item" in table:
        table = table.assign(text=table["item"])
    table = finish_readings(table, is_whole, made_up)
    return Recording(table, rows.others, made_up=made_up, skipping_doubt=doubt)


def _word_means(rows: Rows) -> Recording:
    table = rows.table
    stimuli = list(table.filter(["text", "item", "sentence"]))
    if "position" not in table or not stimuli:
        raise GazeError(
            "A table with no column for participant is read as word means, and needs columns "
            "for text and position. Name what is missing with --column participant=COLUMN, or "
            "under data.columns in the study file."
        )
    if LEFT_OUT in table:
        raise GazeError(
            "In a table of word means, `keep` can only choose whole texts. Use a column that has "
            "one value for each text."
        )
    require_ids(table, stimuli)
    table = table.assign(text=table[stimuli[0]]).drop(columns="file")
    return Recording(with_plain_text(with_natural_ids(table)), rows.others)


def _refuse_missing_columns(files: Files, reader: FileReader) -> None:
    source = reader.source
    header = files.header
    found = {name for rows in files.tables for name in rows.table}
    for name in [*source.columns, *reader.factors, *reader.wanted.outcomes]:
        if name not in [*found, "word_number"]:
            advice = how_to_map(name, header, reader.mapped)
            raise GazeError(f"The data has no column for {name}. {advice}")
    # The columns of `keep` are checked later, because a rule may name a column that we compute.
    blinks = source.clean.blinks.column if source.clean.blinks else None
    for name in filter(None, [*source.recode, blinks, source.accuracy]):
        if not any(name in rows.given for rows in files.tables):
            raise GazeError(f"The data has no column {name!r}. {did_you_mean(name, header)}")
    require(map(squash, header), map(squash, source.missing))


def _refuse_settings_of_other_kinds(rows: Rows, source: Source, wanted: Wanted) -> None:
    clean = source.clean
    of_fixations = [source.areas, source.texts, source.segmentation, clean.fixations, clean.merge]
    if rows.kind != "fixations" and any(of_fixations):
        raise GazeError(
            "Areas, texts, a segmentation, and limits on or merging of fixations need "
            "fixation reports, but these files hold measures. Remove those settings."
        )
    if rows.kind == "words" and (clean != Clean() or wanted.outcomes):
        raise GazeError(
            "Cleaning and outcomes need readers' own rows, but this is a table of word means. "
            "Remove `clean` and `outcomes`, or name the column for participant."
        )


def _refuse_unclear_sfd(rows: Rows, source: Source) -> None:
    """Refuse a column SFD unless the user, its values or our own SDs show which measure it is."""
    is_guessed = (
        "sfd" in rows.table and "sfd" not in source.columns and "sfd" in map(squash, rows.header)
    )
    can_be_checked = rows.kind == "readings" and {"ffd", "gaze", "tfd"} & set(rows.table)
    if is_guessed and not can_be_checked and "sfd_sd" not in rows.header:
        raise GazeError(
            "SFD can be the single or the second fixation duration, and this table does not show "
            "which. Give --column single_fixation=SFD or --column sfd=SFD, or the same under "
            "data.columns in the study file."
        )
