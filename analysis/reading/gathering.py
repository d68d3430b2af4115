"""A study's files -> its recordings: read, joined, recoded, chosen and measured, in that order."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.errors import GazeError, did_you_mean, require
from analysis.io.columns import ALIASES, how_to_map
from analysis.io.exports import (
    Copy,
    Export,
    Instructions,
    Others,
    is_copy,
    read_files,
    read_side_table,
)
from analysis.io.folders import locate, table_files
from analysis.io.strings import squash
from analysis.log import Log
from analysis.reading.answers import ANSWER, accurate_readers_only, answer_copy, answers_in
from analysis.reading.choosing import Levels, listed_levels_only, require_ids, without_readers
from analysis.reading.filters import RULED, kept, marks_in, rule_copies, without_marked
from analysis.reading.joining import Measuring, readings_from_fixations
from analysis.reading.matching import fixated_lists
from analysis.reading.preparing import with_short_merged
from analysis.reading.recoding import CODE, code_copies, factors_made, recoded, with_factors
from analysis.reading.screening import BLINK, is_blink
from analysis.reading.sides import ids_of, joined
from analysis.reading.stimuli import read_segmentation, read_texts
from analysis.reading.tidying import (
    ALL_FIXATED,
    finish_readings,
    has_gaps,
    tidy_measures,
    with_natural_ids,
    with_places,
    with_plain_text,
)
from analysis.reading.timeline import in_time_order, of_one_eye
from analysis.recordings import Recordings
from analysis.schema import MEASURES
from analysis.settings import Clean, Data


@dataclass(frozen=True)
class Wanted:
    """The columns to read beside those that we know, and whether to `drop_strays`.

    `regions` are the columns that mark regions, or levels that are analysed apart.
    """

    factors: Levels = field(default_factory=dict)
    outcomes: Sequence[str] = ()
    regions: Sequence[str] = ()
    needed: Sequence[str] = ()
    others: Others = "none"
    drop_strays: bool = False

    @property
    def columns(self) -> list[str]:
        return [*self.factors, *self.outcomes, *self.regions, *self.needed]


def read_recordings(data: Data, folder: Path, log: Log, wanted: Wanted) -> Recordings:
    """Read the files. The readers and trials that are not wanted are left out, and logged."""
    return _Gathering(data, folder, log, wanted).recordings()


def instructions_for(data: Data, wanted: Wanted) -> Instructions:
    """How to read each of the files."""
    made = factors_made(data.recode)
    names = [name for name in wanted.columns if name not in [*ALIASES, *made]]
    copies = code_copies(data.recode) | rule_copies(data.keep)
    if wanted.others != "experimenter's":
        copies |= answer_copy(data.accuracy)
    if data.clean.blinks:
        copies[BLINK] = Copy([data.clean.blinks.column])
    columns = {ours: theirs for ours, theirs in data.columns.items() if ours != "word_number"}
    return Instructions(
        mapped={name: [name] for name in names} | columns,
        factors={name: levels for name, levels in wanted.factors.items() if name not in made},
        encoding=data.encoding,
        others=wanted.others,
        outcomes=wanted.outcomes,
        needed=wanted.columns,
        copies=copies,
        missing=data.missing,
        long=(data.long.names, data.long.values) if data.long else None,
    )


class _Gathering:
    """Trials are chosen as soon as their columns are at hand, so that no unwanted one is refused.

    Of fixations, that is done again once they have become words, which bring further columns.
    """

    def __init__(self, data: Data, folder: Path, log: Log, wanted: Wanted) -> None:
        self.data = data
        self.folder = folder
        self.log = log
        self.wanted = wanted
        self.instructions = instructions_for(data, wanted)

        table_files(locate([*data.files, *data.areas, *data.join], folder))  # One limit for all.
        self.main = self._read(data.files)
        self.areas = self._read(data.areas) if data.areas else None
        sides: dict[str, Export] = {}
        for path in table_files(locate(data.join, folder)):
            if path.name in sides:
                raise GazeError(
                    f"Two side tables are called {path.name}. Rename one, or merge them."
                )
            sides[path.name] = self._in_bits(read_side_table(path, self.instructions, log))
        exports = [*filter(None, [self.main, self.areas]), *sides.values()]
        self.names_in_files = [name for export in exports for name in export.names_in_file]
        self.found = {name for export in exports for name in export.table}
        self._refuse_what_is_lacking()
        reports = [export.table for export in (self.main, self.areas) if export]
        self.answers = answers_in(reports, {name: side.table for name, side in sides.items()})
        self.sides = {
            name: side.table.drop(columns=ANSWER, errors="ignore") for name, side in sides.items()
        }

    def recordings(self) -> Recordings:
        rows = self.main.table.drop(columns=ANSWER, errors="ignore")
        read = {
            "words": self._of_word_means,
            "readings": self._of_measures,
            "fixations": self._of_fixations,
        }
        recordings = read[self.main.kind](rows)
        return replace(recordings, names_in_files=self.names_in_files, answers=self.answers)

    def _of_word_means(self, rows: pd.DataFrame) -> Recordings:
        rows = self._wanted_trials(self._joined(rows, list(self.sides)))
        stimuli = list(rows.filter(["text", "item", "sentence"]))
        if "position" not in rows or not stimuli:
            raise GazeError(
                "A table with no column for participant is read as word means, and needs columns "
                "for text and position. Name what is missing with --column participant=COLUMN, or "
                "under data.columns in the study file."
            )
        if marks_in(rows):
            raise GazeError("In a table of word means, `keep` can only choose whole texts.")
        require_ids(rows, stimuli)
        rows = rows.assign(text=rows[stimuli[0]]).drop(columns="file").reset_index(drop=True)
        return Recordings(words=with_plain_text(with_natural_ids(rows)))

    def _of_measures(self, rows: pd.DataFrame) -> Recordings:
        rows = self._joined(rows, list(self.sides))
        made_up = [name for name in ("trial", "position", "word") if name not in rows]
        regions = list(self.wanted.regions)
        rows = with_places(
            rows, [name for name in self.wanted.factors if name not in regions], regions
        )
        rows = self._wanted_trials(self._wanted_readers(rows))
        if "position" in made_up:  # There is no text to keep whole.
            rows = without_marked(rows, self.log)
        require_ids(rows, ["text", "item"] if "trial" in made_up else ["trial"])

        if "word" in made_up and "position" not in made_up:
            self.log.note("The data has no column for word, so words are known by position alone.")
        if "word" in made_up and rows.filter(["text", "item"]).columns.empty:
            self.log.note("The data has no column for item, so nothing generalises to other items.")

        doubt = ""
        if not (self.wanted.outcomes and rows.filter(MEASURES).columns.empty):
            rows, doubt = tidy_measures(rows, self.log)
        is_whole = "word" not in made_up and not (doubt == ALL_FIXATED and has_gaps(rows))
        if not is_whole and "text" not in rows and "item" in rows:
            rows = rows.assign(text=rows["item"])
        return Recordings(finish_readings(rows, is_whole), skipping_doubt=doubt, made_up=made_up)

    def _of_fixations(self, rows: pd.DataFrame) -> Recordings:
        clean = self.data.clean
        early = [name for name, side in self.sides.items() if set(ids_of(side)) <= set(rows)]
        late = [name for name in self.sides if name not in early]
        rows = self._joined(rows, early)
        areas = self._areas_for(self.main.table)
        rows = self._wanted_trials(self._wanted_readers(rows), is_last_chance=False)
        require_ids(rows, ["trial"])

        fixations = in_time_order(of_one_eye(rows, self.log))
        if BLINK in fixations:
            fixations[BLINK] = is_blink(fixations[BLINK])
        if clean.merge:
            fixations = with_short_merged(fixations, clean.merge, self.log)
        how = Measuring(
            segmentation=read_segmentation(self.data, self.folder, self.log),
            factors=list(self.wanted.factors),
            limits=clean.fixations,
            drop_strays=self.wanted.drop_strays and not clean.keep_strays,
            carried=[*self.wanted.columns, *marks_in(fixations), BLINK],
        )
        readings, hits = readings_from_fixations(fixations, areas, self.log, how)
        # Nothing shows that an unfixated word meets a rule on the fixations' columns.
        readings = readings.assign(**readings[marks_in(readings)].ne(False))
        readings = self._wanted_trials(self._joined(readings, late))

        of_words = fixations.filter(self.wanted.regions).groupby(fixations["trial_id"]).nunique()
        if clean.fixations:
            fixations = fixations[fixations["duration"].between(*clean.fixations)]
        return Recordings(
            readings=finish_readings(readings, areas is not None),
            fixations=fixations.drop(columns=[*marks_in(fixations), BLINK], errors="ignore"),
            hits=hits,
            of_fixated_words=[name for name in of_words if of_words[name].max() > 1],
        )

    def _areas_for(self, fixations: pd.DataFrame) -> pd.DataFrame | None:
        if self.areas:
            areas = self.areas.table.drop(columns=ANSWER, errors="ignore")
        elif self.data.texts:
            areas = read_texts(
                self.data, self.folder, "text" if "text" in fixations else "item", self.log
            )
        else:
            return None
        # What the fixations have a copy of is decided on them.
        areas = areas.drop(columns=list(filter(is_copy, fixations)), errors="ignore")
        return fixated_lists(areas, fixations, self.log)

    def _joined(self, rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
        """A code that the data has too becomes factors on both sides, and so one more id."""
        recodes = self.data.recode
        shared = {name: recodes[name] for name in recodes if CODE + name in self.main.table}
        factors = [*self.wanted.factors, *factors_made(shared)]
        rows = recoded(rows, recodes, self.log)
        for name in names:
            rows = joined(rows, with_factors(self.sides[name], shared), name, factors, self.log)
        return recoded(rows, recodes, self.log)

    def _wanted_readers(self, rows: pd.DataFrame) -> pd.DataFrame:
        clean = self.data.clean
        rows = without_readers(rows, clean.readers, self.log)
        if clean.accuracy:
            rows = accurate_readers_only(rows, self.answers, clean.accuracy, self.log)
        return rows

    def _wanted_trials(self, rows: pd.DataFrame, is_last_chance: bool = True) -> pd.DataFrame:
        rows = listed_levels_only(rows, self.wanted.factors, self.log)
        for name in self.data.keep:
            if is_last_chance and RULED + name not in self.found:  # It may be a name of ours.
                require([*rows, *self.names_in_files], [name])
                rows = rows.assign(**{RULED + name: rows[name]})
        return kept(rows, self.data.keep, self.log)

    def _read(self, names: Sequence[str]) -> Export:
        return self._in_bits(read_files(locate(names, self.folder), self.instructions, self.log))

    def _in_bits(self, export: Export) -> Export:
        if self.data.surprisal_unit == "bits":
            return export
        in_nats = export.table.filter(regex="^(surprisal|entropy)").select_dtypes("number")
        return replace(export, table=export.table.assign(**in_nats / np.log(2)))

    def _refuse_what_is_lacking(self) -> None:
        data = self.data
        mapped = self.instructions.mapped
        names = self.names_in_files
        for name in [*data.columns, *self.instructions.factors, *self.wanted.outcomes]:
            if name not in [*self.found, "word_number"]:
                raise GazeError(
                    f"The data has no column for {name}. {how_to_map(name, names, mapped)}"
                )
        named = {name: copy.columns[0] for name, copy in self.instructions.copies.items()}
        for name, column in named.items():
            is_optional = name.startswith(RULED) or (name == ANSWER and not data.accuracy)
            if name not in self.found and not is_optional:
                raise GazeError(f"The data has no column {column!r}. {did_you_mean(column, names)}")
        require(map(squash, names), map(squash, data.missing))

        kind = self.main.kind
        of_fixations = [
            data.areas,
            data.texts,
            data.segmentation,
            data.clean.fixations,
            data.clean.merge,
        ]
        if kind != "fixations" and any(of_fixations):
            raise GazeError(
                "Areas, texts, a segmentation, and limits on or merging of fixations need "
                f"fixation reports, but these are {kind}."
            )
        if kind == "words" and (data.clean != Clean() or self.wanted.outcomes):
            raise GazeError(
                "Cleaning and outcomes need readers' own rows, but this is a table of word means."
            )
