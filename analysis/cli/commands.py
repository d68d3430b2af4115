"""The commands that turn the user's files into one new file."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from analysis.errors import GazeError
from analysis.io.columns import BOUNDS, free_name
from analysis.io.files import table_files
from analysis.io.writing import write_csv
from analysis.reading.cleaning import NO_FIRST_PASS, read_experiment, ready_for_analysis
from analysis.reading.normalization import normalize as normalize_readings
from analysis.schema import MEASURES, TRIAL
from analysis.settings import Annotate, Data


def init(arguments: Namespace) -> int:
    from analysis.cli.starter import draft_study

    if arguments.output.exists():
        raise GazeError(
            f"{arguments.output} exists already. Choose another name, or delete it first."
        )
    text, notes = draft_study(_data(arguments), arguments.output, _factors(arguments))
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    arguments.output.write_text(text, encoding="utf-8")
    return _done(
        notes,
        f"Wrote {arguments.output}. Check its factors, then: gaze-analysis run {arguments.output}",
    )


def measures(arguments: Namespace) -> int:
    found = read_experiment(_data(arguments), Path(), keep_all=True)
    if found.readings is None:
        raise GazeError(
            "These are word means, not single readers' rows. If they are, name --column participant=COLUMN."
        )
    found.notes += [NO_FIRST_PASS] * ("skipped" not in found.readings)
    write_csv(found.readings, arguments.output)
    return _done(found.notes, f"Wrote {len(found.readings):,} readings to {arguments.output}")


def normalize(arguments: Namespace) -> int:
    data = _data(arguments)
    found = ready_for_analysis(
        read_experiment(data, Path(), _factors(arguments), keep_all=True), data
    )
    if (readings := found.readings) is None:
        raise GazeError(
            "These are word means already. If they are not, name --column participant=COLUMN."
        )
    known = [
        name
        for name in readings.filter(["group", "task", "condition"])
        if readings[name].notna().any()
    ]
    words = normalize_readings(
        readings, list(dict.fromkeys([*known, *_factors(arguments)])), arguments.unfixated
    )
    pooled = readings.columns.difference([*words, *MEASURES, *TRIAL, *BOUNDS])
    notes = [f"Pooled over {', '.join(pooled)}. To keep one apart, name it with --factor."] * bool(
        len(pooled)
    )
    write_csv(words, arguments.output)
    return _done([*found.notes, *notes], f"Wrote {len(words):,} words to {arguments.output}")


def annotate(arguments: Namespace) -> int:
    from analysis.text.material import annotate_material

    refuse_to_replace(
        table_files(map(Path, filter(None, [arguments.file, arguments.lexicon]))), arguments.output
    )
    settings = Annotate(**{name: getattr(arguments, name) for name in Annotate.model_fields})
    words, notes = annotate_material(
        _material(arguments), arguments.language, settings, arguments.embeddings
    )
    write_csv(words, arguments.output)
    return _done(notes, f"Wrote {len(words):,} words to {arguments.output}")


def predict(arguments: Namespace) -> int:
    from analysis.experiment import input_files
    from analysis.prediction.predictor import load_predictor
    from analysis.study import load_study
    from analysis.text.material import as_seen

    path, study = Path(arguments.file), load_study(arguments.study)
    for output in filter(None, [arguments.output, arguments.html]):
        refuse_to_replace([*table_files([path]), study.path, *input_files(study).values()], output)
    if arguments.html and arguments.html.resolve() == arguments.output.resolve():
        raise GazeError("The table and the page need different names.")
    material = _material(arguments)
    words = as_seen(material, arguments.language)
    predictor = load_predictor(study, arguments.language)
    predicted, notes = predictor.predict(words)
    notes = [*material.notes, *notes, predictor.describe()]
    write_csv(predicted, arguments.output)
    if arguments.html:
        from analysis.report.shaded_page import shaded_page

        page = shaded_page(
            predicted, list(predictor.measures), arguments.language, path.name, notes
        )
        arguments.html.parent.mkdir(parents=True, exist_ok=True)
        arguments.html.write_text(page, encoding="utf-8")
    return _done(notes, f"Wrote {len(predicted):,} words to {arguments.output}")


def refuse_to_replace(inputs: Iterable[Path], output: Path) -> None:
    if output.is_dir():
        raise GazeError(f"{output} is a folder. Name a file to write.")
    for path in inputs:
        if output.exists() and path.exists() and path.samefile(output):
            raise GazeError(f"{output} is one of the inputs. Choose another name for the output.")


def _data(arguments: Namespace) -> Data:
    named = [*arguments.files, *arguments.areas, *filter(None, [arguments.segmentation])]
    refuse_to_replace(table_files(map(Path, named)), arguments.output)
    return Data(
        files=arguments.files,
        areas=arguments.areas,
        segmentation=arguments.segmentation,
        columns=dict(arguments.column),
        encoding=arguments.encoding,
    )


def _material(arguments: Namespace) -> Any:
    from analysis.text.material import read_material

    mapped, factors = dict(arguments.column), _factors(arguments)
    return read_material(
        Path(arguments.file),
        arguments.language,
        mapped,
        factors,
        arguments.encoding,
        arguments.segmented,
    )


def _factors(arguments: Namespace) -> list[str]:
    return [free_name(name) for name in arguments.factor]


def _done(notes: Iterable[str], result: str) -> int:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)
    print(result)
    return 0
