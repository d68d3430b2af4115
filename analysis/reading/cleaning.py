"""A researcher's own files -> the readings table or the words table, cleaned as the study file asks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.errors import GazeError, did_you_mean
from analysis.io.columns import ALIASES, how_to_map
from analysis.io.exports import Export, read_exports
from analysis.io.files import read_text, table_files
from analysis.reading.joining import in_time_order, readings_from_fixations
from analysis.reading.measures import is_fixated
from analysis.reading.merging import parse_segmentation
from analysis.reading.tidying import finish_readings, natural, tidy_measures, without_lost_trials
from analysis.schema import TRIAL
from analysis.settings import Data
from analysis.sources import fetch, source

PUBLIC = "public:"
NO_FIRST_PASS = (
    "The data does not say what was skipped in first pass (IA_SKIP), so only words that were never fixated count as "
    "skipped, and first fixations include those reached by a regression."
)


@dataclass
class Experiment:
    """Either `readings` or `words` is given. `notes` say what was done to the data on the way."""

    readings: pd.DataFrame | None = None
    words: pd.DataFrame | None = None
    fixations: pd.DataFrame | None = None
    notes: list[str] = field(default_factory=list)
    names_in_files: list[str] = field(default_factory=list)


def locate(names: Sequence[str], folder: Path) -> list[Path]:
    """Files and folders relative to `folder`, and registered public files as `public:NAME`."""
    return table_files(
        fetch(source(name.removeprefix(PUBLIC)))
        if name.startswith(PUBLIC)
        else folder / Path(name).expanduser()
        for name in names
    )


def read_experiment(
    data: Data,
    folder: Path,
    factors: Sequence[str] = (),
    others: Sequence[str] = (),
    keep_all: bool = False,
) -> Experiment:
    """Read the files, with the columns that we know and those named in `factors` and `others`, or else all."""
    locate([*data.files, *data.areas], folder)
    mapped = {name: [name] for name in [*factors, *others] if name not in ALIASES} | data.columns

    def read(names: Sequence[str]) -> Export:
        export = read_exports(locate(names, folder), mapped, factors, data.encoding, keep_all)
        if data.surprisal_unit == "nats":
            in_nats = export.table.filter(regex="^(surprisal|entropy)").select_dtypes("number")
            export.table[list(in_nats)] = in_nats / np.log(2)
        return export

    main, areas = read(data.files), read(data.areas) if data.areas else None
    for name in [*data.columns, *factors]:
        if name not in {*main.columns, *(areas.columns if areas else ())}:
            raise GazeError(
                f"The data has no column for {name}. {how_to_map(name, main.names_in_file, mapped)}"
            )
    found = Experiment(
        notes=main.notes + (areas.notes if areas else []), names_in_files=main.names_in_file
    )
    if main.kind != "fixations" and (areas or data.segmentation or data.clean.fixations):
        raise GazeError(
            f"Areas, a segmentation and limits on fixations need fixation reports, but these are {main.kind}."
        )
    if main.kind == "words":
        if data.clean.readers or data.clean.limits:
            raise GazeError("Cleaning needs readers' own rows, but this is a table of word means.")
        found.words = _words(main.table)
    elif main.kind == "readings":
        rows, notes = tidy_measures(main.table)
        found.readings, found.notes = finish_readings(rows), found.notes + notes
    else:
        found.fixations = _within_limits(
            in_time_order(main.table), data.clean.fixations, found.notes
        )
        lines = (
            parse_segmentation(read_text(folder / data.segmentation)[0])
            if data.segmentation
            else None
        )
        rows, notes = readings_from_fixations(
            found.fixations, areas and areas.table, lines, factors
        )
        found.readings, found.notes = (
            finish_readings(rows, is_whole=bool(areas)),
            found.notes + notes,
        )
    return found


def ready_for_analysis(found: Experiment, data: Data) -> Experiment:
    """Without excluded readers, values beyond the limits, and trials in which the eye was lost."""
    if (readings := found.readings) is None:
        return found
    _refuse_fixated_words_only(readings, lacks_areas=found.fixations is not None and not data.areas)
    notes, readers = list(found.notes), readings["participant"].astype(str)
    if excluded := data.clean.readers:
        for reader in set(excluded) - set(readers):
            raise GazeError(
                f"There is no reader {reader!r} to exclude. {did_you_mean(reader, readers.unique())}"
            )
        if (is_excluded := readers.isin(excluded)).all():
            raise GazeError("Every reader is excluded.")
        notes.append(f"Excluding {', '.join(excluded)} removed {is_excluded.sum():,} readings.")
        readings = readings[~is_excluded]
    readings, lost = without_lost_trials(readings)
    notes += lost
    if "skipped" not in readings:
        readings = readings.assign(skipped=(~is_fixated(readings)).astype(float))
        notes.append(NO_FIRST_PASS)
    for measure, (least, most) in data.clean.limits.items():
        if measure not in readings:
            raise GazeError(f"There are limits for {measure}, which the data lacks.")
        outside = (readings[measure] < least) | (readings[measure] > most)
        count = f"{outside.sum():,} of {readings[measure].count():,}"
        notes.append(
            f"{count} values of {measure} lay outside {least:g}–{most:g} ms, and were removed."
        )
        readings = readings.assign(**{measure: readings[measure].mask(outside)})
    return replace(found, readings=_plain(readings).reset_index(drop=True), notes=notes)


def listed_levels_only(found: Experiment, factors: Mapping[str, list[str]]) -> Experiment:
    """Leave out whole trials, or texts, at a level that the study does not list, such as fillers."""
    kind = "words" if found.readings is None else "readings"
    table, notes = getattr(found, kind), list(found.notes)
    for factor, levels in factors.items():
        values = table[factor].fillna("(empty)")
        is_listed = values.str.casefold().isin([level.casefold() for level in levels])
        keep = is_listed.groupby(
            [table[name] for name in (["text"] if kind == "words" else TRIAL)]
        ).transform("any")
        if set(levels) <= set(values) and keep.any() and not keep.all():
            notes.append(
                f"Where {factor} is {', '.join(sorted(set(values[~keep])))}, {(~keep).sum():,} rows were left out."
            )
            table = table[keep].reset_index(drop=True)
    return replace(found, notes=notes, **{kind: table})


def _within_limits(
    fixations: pd.DataFrame, limits: tuple[float, float] | None, notes: list[str]
) -> pd.DataFrame:
    if limits is None:
        return fixations
    inside = fixations["duration"].between(*limits)
    count = f"{(~inside).sum():,} of {len(inside):,}"
    notes.append(
        f"{count} fixations lay outside {limits[0]:g}–{limits[1]:g} ms, and were removed first."
    )
    return in_time_order(fixations[inside])


def _words(table: pd.DataFrame) -> pd.DataFrame:
    if "position" not in table or not {"text", "sentence", "item"} & set(table):
        raise GazeError(
            "A table with no column for participant is read as word means, and needs columns for text and position. "
            "Name what is missing with --column participant=COLUMN, or under data.columns in the study file."
        )
    table = table.assign(text=table.filter(["text", "item", "sentence"]).iloc[:, 0]).drop(
        columns="file"
    )
    return _plain(
        table.assign(
            **{name: natural(table[name]) for name in table.filter(["text", "item", "sentence"])}
        )
    )


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(dict.fromkeys(table.select_dtypes("category"), str))


def _refuse_fixated_words_only(readings: pd.DataFrame, lacks_areas: bool) -> None:
    spans = readings.groupby(TRIAL, observed=True)["position"].agg(["min", "max", "size"])
    has_gaps = (spans["max"] - spans["min"] >= spans["size"]).any()
    if lacks_areas or (has_gaps and is_fixated(readings).all()):
        raise GazeError(
            "Only the fixated words are listed, so skipping is unknown. Give fixation reports with their "
            "interest areas (--areas, or data.areas in the study file), or a table with a row for every word."
        )
