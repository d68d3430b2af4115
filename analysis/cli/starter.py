"""A first study file, written from what the user's files hold."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from analysis.errors import GazeError
from analysis.io.columns import ALIASES
from analysis.io.exports import read_exports
from analysis.io.files import table_files
from analysis.reading.cleaning import Experiment, read_experiment
from analysis.report.templating import render
from analysis.schema import BINARY, MEASURES
from analysis.settings import Data

USUAL_MEASURES = ["ffd", "gaze", "go_past", "tfd"]
MOST_LEVELS = 6


def draft_study(data: Data, target: Path, factors: Sequence[str]) -> tuple[str, list[str]]:
    """The text of a study file at `target`, and notes on the data. Paths in `data` start from the working folder."""
    data = _sort_files(data)
    found = read_experiment(data, Path(), factors, keep_all=True)
    table = found.words if found.readings is None else found.readings
    assert table is not None
    candidates = _candidates(found)
    chosen = [*factors] or [name for name in ("group", "condition") if name in candidates]
    for name in (
        candidates if found.words is not None else ()
    ):  # What a table of means repeats its words for.
        key = [*chosen, *table.filter(["task"]), "text", "position"]
        chosen += [name] * bool(table.duplicated([*key, name]).sum() < table.duplicated(key).sum())
    present = [
        name
        for name in MEASURES
        if name in table and name not in BINARY and table[name].notna().any()
    ]
    if not present:
        raise GazeError("The data has no reading measure. Name one, such as --column tfd=COLUMN.")
    wanted = USUAL_MEASURES if found.readings is not None else present
    lexical = [name for name in ("frequency", "surprisal") if name in table and name not in chosen]
    text = render(
        "study.yaml",
        title=target.stem,
        data=data,
        path=lambda name: Path(os.path.relpath(name, target.resolve().parent)).as_posix(),
        quoted=lambda value: json.dumps(value, ensure_ascii=False),
        has_readers=found.readings is not None,
        has_fixations=found.fixations is not None,
        keys=[name for name in ("text", "item") if name not in data.columns],
        factors={name: sorted(table[name].dropna().astype(str).unique()) for name in chosen},
        candidates={
            name: about for name, about in candidates.items() if name not in [*chosen, "task"]
        },
        by=["task"] * ("task" in candidates and "task" not in chosen),
        measures=[name for name in wanted if name in present] or present,
        available=[name for name in MEASURES if name in table],
        covariates=[] if chosen else [*["length"] * ("length" not in chosen), *lexical],
    )
    return f"{text}\n", found.notes


def _sort_files(data: Data) -> Data:
    """Fixation reports take the other files as their areas, unless those have measures for more trials."""
    files = table_files(map(Path, data.files))
    exports = {
        str(path): read_exports([path], data.columns, encoding=data.encoding) for path in files
    }
    fixations = [name for name, export in exports.items() if export.kind == "fixations"]
    others = [name for name in exports if name not in fixations]
    if not fixations or not others:
        if fixations and not data.areas:
            raise GazeError(
                "Fixation reports need their interest-area reports too, which list the unfixated words."
            )
        return data
    measured = [exports[name].table for name in others if "tfd" in exports[name].table]
    with_measures = sum(_trials(table[table["tfd"] > 0]) for table in measured)
    if (
        with_measures > sum(_trials(exports[name].table) for name in fixations)
        and not data.segmentation
    ):
        return data.model_copy(update={"files": others, "scanpaths": fixations})
    return data.model_copy(update={"files": fixations, "areas": [*data.areas, *others]})


def _trials(table: pd.DataFrame) -> int:
    return len(table.filter(["participant", "trial"]).drop_duplicates())


def _candidates(found: Experiment) -> dict[str, tuple[list[str], str]]:
    """The columns that could be factors: their few levels, and what they vary between."""
    table = found.words if found.readings is None else found.readings
    assert table is not None
    candidates = {}
    for name in (
        name for name in table if name not in ALIASES or name in ("group", "task", "condition")
    ):
        values = sorted(table[name].dropna().astype(str).unique())
        if 2 <= len(values) <= MOST_LEVELS and "" not in values and table[name].notna().all():
            units = {
                "readers": ["participant"],
                "texts": ["text"],
                "trials": ["participant", "trial"],
            }
            constant = (
                unit
                for unit, key in units.items()
                if set(key) <= set(table)
                and table.groupby(key, observed=True)[name].nunique().max() == 1
            )
            if (unit := next(constant, None)) or found.readings is None or name in ALIASES:
                candidates[name] = (values, unit or "words")
    return candidates
