"""The commands that turn the user's files into a new file, and their checks against overwriting.

The commands are `init`, `measures`, `normalize`, `annotate` and `predict`. Each returns its exit
status. Slow libraries are imported inside the command that needs them, so that the other commands
start quickly.
"""

import re
from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from analysis.core import normalize as normalization
from analysis.core.errors import GazeError, listed
from analysis.core.log import Log
from analysis.core.schema import MEASURES, TRIAL
from analysis.reading.columns import BOUNDS, USUAL_FACTORS, free_name
from analysis.reading.files import is_our_page, sheets_of, table_files
from analysis.reading.formats import Request
from analysis.reading.ids import refuse_twins
from analysis.reading.loader import NO_FIRST_PASS, load, ready_for_analysis
from analysis.reading.naming import Wanted
from analysis.reading.options import Clean
from analysis.report.writing import WRITERS, write_table
from analysis.study.sections import Annotate, Data

if TYPE_CHECKING:
    from analysis.text.predictors import Material


# A pattern for the header of each command's output. Only a table that matches may be overwritten.
HEADERS = {
    "measures": f"participant,trial,text,position,word,(.*,)?({'|'.join(MEASURES)})",
    "normalize": "(.*,)?text,position,.*,n_readers",
    "annotate": r".*,relative_position,.*,(next_\w+|embedding_\d+)",
    "predict": rf".*,({'|'.join(MEASURES)})_low,\1_high",
}


NAME_THE_READERS = (
    "If the data has one, name it with --column participant=COLUMN. If each file is one reader, "
    "give --column participant=FILE."
)


def init(arguments: Namespace) -> int:
    """Write a draft study file for the user's data."""
    from analysis.cli.starter import draft_study

    output = arguments.output
    check_study_file(output)
    text = draft_study(_data(arguments), output, _factors(arguments), Log(echo=True))
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(text, encoding="utf-8")
    print(f"Wrote {output}. Check its factors, then: gaze-analysis run {output}")
    return 0


def measures(arguments: Namespace) -> int:
    """Write a table of reading measures, with a row for each reader and word."""
    log = Log(echo=True)
    check_table(arguments.output, "measures", _exports(arguments))
    recording = load(_data(arguments), Wanted(others="experimenter's"), log)
    readings = recording.all_columns
    if not recording.has_readers:
        raise GazeError(
            "These are word means, not single readers' rows: no participant column was found. "
            + NAME_THE_READERS
        )
    if "skipped" not in readings:
        log.note(NO_FIRST_PASS)
    if recording.skipping_doubt:
        log.note(recording.skipping_doubt)
    replace_table(readings, arguments.output)
    print(f"Wrote {len(readings):,} rows to {arguments.output}")
    return 0


def normalize(arguments: Namespace) -> int:
    """Write a table with a row for each word, holding the word's means over readers."""
    log = Log(echo=True)
    check_table(arguments.output, "normalize", _exports(arguments))
    data = _data(arguments)
    factors: dict[str, list[str]] = {name: [] for name in _factors(arguments)}
    wanted = Wanted(factors, others="experimenter's")
    recording = load(data, wanted, log)
    if not recording.has_readers:
        raise GazeError(
            "These are word means already: no participant column was found. " + NAME_THE_READERS
        )
    readings = ready_for_analysis(replace(recording, table=recording.all_columns), data, log)
    usual = readings.filter(USUAL_FACTORS).dropna(axis="columns", how="all")
    conditions = list(dict.fromkeys([*usual, *factors]))
    for name in conditions:
        refuse_twins(readings[name], "rename them so that they differ more clearly")
    words = normalization.normalize(readings, conditions, arguments.unfixated)
    if recording.skipping_doubt:
        words["skip_rate"] = float("nan")
    pooled = readings.columns.difference([*words, *MEASURES, *TRIAL, *BOUNDS])
    if len(pooled):
        log.note(f"Pooled over {', '.join(pooled)}. To keep one apart, name it with --factor.")
    replace_table(words, arguments.output)
    print(f"Wrote {len(words):,} words to {arguments.output}")
    return 0


def annotate(arguments: Namespace) -> int:
    """Write a table of a text's words with their predictors."""
    from analysis.study.annotation import load_tools
    from analysis.text.predictors import annotate_material

    log = Log(echo=True)
    check_table(arguments.output, "annotate", _paths(arguments.file, arguments.lexicon))
    settings = Annotate(**{name: getattr(arguments, name) for name in Annotate.model_fields})
    material = _material(arguments, log)
    words = annotate_material(
        material, load_tools(arguments.language, settings, log), arguments.embeddings, log
    )
    replace_table(words, arguments.output)
    print(f"Wrote {len(words):,} words to {arguments.output}")
    return 0


def predict(arguments: Namespace) -> int:
    """Write a table of a text's words with their predicted reading times."""
    from analysis.cli.material import as_seen
    from analysis.study.inputs import input_files
    from analysis.study.predictor import load_predictor
    from analysis.study.study_file import load_study
    from analysis.text.predictors import beside_own_columns

    log = Log(echo=True)
    study = load_study(arguments.study)
    inputs = [*_paths(arguments.file), study.path, *input_files(study).values()]
    check_table(arguments.output, "predict", inputs)
    if arguments.html:
        check_page(arguments.html, "predict")

    material = _material(arguments, log)
    words = as_seen(material, arguments.language)
    predictor = load_predictor(study, arguments.language)
    predicted = predictor.predict(words.reset_index(drop=True), log).set_axis(words.index)
    log.note(predictor.describe())
    table = predicted
    if material.table is not None:
        table = beside_own_columns(material.table, predicted.drop(columns=list(words)), log)
        if marks := len(table) - len(words):
            log.note(
                f"Rows without a word have no prediction: a mark is read with its word ({marks})."
            )
    replace_table(table, arguments.output)
    if arguments.html:
        from analysis.report.shaded_page import shaded_page

        title = Path(arguments.file).name
        shown = list(predictor.measures)
        page = shaded_page(predicted, shown, arguments.language, title, log.sentences)
        arguments.html.parent.mkdir(parents=True, exist_ok=True)
        arguments.html.write_text(page, encoding="utf-8")
    print(f"Wrote {len(table):,} words to {arguments.output}")
    return 0


def check_table(output: Path, command: str, inputs: Iterable[Path]) -> None:
    """Raise an error unless the command may write its table to `output`.

    An existing file may be replaced only if it looks like an earlier output of the same command,
    and is not one of the inputs.
    """
    _check_name(output, list(WRITERS), inputs)
    if not output.exists():
        return
    sheets = sheets_of(output, Request(known=()))
    if not all(re.fullmatch(HEADERS[command], ",".join(sheet.names)) for sheet in sheets):
        raise _not_ours(output, command)


def replace_table(table: pd.DataFrame, output: Path) -> None:
    """Write the table, unless that would lose columns that the user may have added.

    An error is raised if the existing file has all of the table's columns and more.
    """
    if output.exists():
        names = [name for sheet in sheets_of(output, Request(known=())) for name in sheet.names]
        if set(names) > set(map(str, table.columns)):
            lost = listed([name for name in names if name not in table][:5])
            raise GazeError(
                f"{output} has columns that the new table lacks: {lost}. Choose another name, or "
                "delete it first."
            )
    write_table(table, output)


def check_page(output: Path, command: str) -> None:
    """Raise an error unless the command may write its HTML page to `output`.

    An existing file may be replaced only if it is empty, or is a page that this package wrote and
    that is not part of a report.
    """
    _check_name(output, [".html", ".htm"], inputs=())
    is_report = (output.parent / "manifest.json").exists() or output.name == "index.html"
    if output.exists() and output.stat().st_size and (is_report or not is_our_page(output)):
        raise _not_ours(output, command)


def check_study_file(output: Path) -> None:
    """Raise an error unless `output` is a new YAML file.

    An existing study file is never replaced, because the user may have edited it.
    """
    _check_name(output, [".yaml", ".yml"], inputs=())
    if output.exists():
        raise GazeError(f"{output} exists already. Choose another name, or delete it first.")


def _paths(*names: str | None) -> list[Path]:
    return table_files(Path(name) for name in names if name)


def _exports(arguments: Namespace) -> list[Path]:
    return _paths(
        *arguments.files, *arguments.areas, *arguments.join, arguments.texts, arguments.segmentation
    )


def _data(arguments: Namespace) -> Data:
    return Data(
        files=arguments.files,
        areas=arguments.areas,
        texts=arguments.texts,
        join=arguments.join,
        segmentation=arguments.segmentation,
        columns=dict(arguments.column),
        encoding=arguments.encoding,
        missing=dict(arguments.missing),
        clean=Clean(keep_strays=arguments.keep_strays),
    )


def _material(arguments: Namespace, log: Log) -> "Material":
    from analysis.cli.material import read_material

    return read_material(
        Path(arguments.file),
        arguments.language,
        mapped=dict(arguments.column),
        factors=_factors(arguments),
        encoding=arguments.encoding,
        segmented=arguments.segmented,
        log=log,
    )


def _factors(arguments: Namespace) -> list[str]:
    return [free_name(name) for name in arguments.factor]


def _check_name(output: Path, suffixes: Sequence[str], inputs: Iterable[Path]) -> None:
    if output.is_dir():
        raise GazeError(f"{output} is a folder. Name a file to write.")
    if output.exists() and any(path.samefile(output) for path in inputs):
        raise GazeError(f"{output} is one of the inputs. Choose another name for the output.")
    if output.suffix.lower() not in suffixes:
        raise GazeError(
            f"{output} cannot be written, because its suffix is not supported. "
            f"Use one of {listed(suffixes)}."
        )


def _not_ours(output: Path, command: str) -> GazeError:
    return GazeError(
        f"{output} exists, and does not look like what `{command}` writes. "
        "Choose another name, or delete it first."
    )
