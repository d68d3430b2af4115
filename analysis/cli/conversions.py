"""The commands that turn the user's files into one new file.

Each imports its slow libraries as it runs, so that the others start quickly.
"""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.errors import GazeError
from analysis.io.columns import BOUNDS, USUAL_FACTORS, free_name
from analysis.io.files import table_files
from analysis.io.writing import write_csv
from analysis.log import Log
from analysis.reading import normalization
from analysis.reading.cleaning import NO_FIRST_PASS, ready_for_analysis
from analysis.reading.loading import read_recordings
from analysis.schema import MEASURES, TRIAL
from analysis.settings import Annotate, Data

if TYPE_CHECKING:
    from analysis.text.material import Material


def init(arguments: Namespace) -> int:
    """Write a first study file."""
    from analysis.cli.starter import draft_study

    output = arguments.output
    if output.exists():
        raise GazeError(f"{output} exists already. Choose another name, or delete it first.")
    text = draft_study(_data(arguments), output, _factors(arguments), Log(echo=True))
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(text, encoding="utf-8")
    print(f"Wrote {output}. Check its factors, then: gaze-analysis run {output}")
    return 0


def measures(arguments: Namespace) -> int:
    """Write a row per reader and word."""
    log = Log(echo=True)
    readings = read_recordings(_data(arguments), Path(), log, others="experimenter's").readings
    if readings is None:
        raise GazeError(
            "These are word means, not single readers' rows. "
            "If they are, name --column participant=COLUMN."
        )
    if "skipped" not in readings:
        log.note(NO_FIRST_PASS)
    write_csv(readings, arguments.output)
    print(f"Wrote {len(readings):,} readings to {arguments.output}")
    return 0


def normalize(arguments: Namespace) -> int:
    """Write a row per word, with its means over readers."""
    log = Log(echo=True)
    data = _data(arguments)
    recordings = read_recordings(data, Path(), log, _factors(arguments), others="experimenter's")
    if recordings.readings is None:
        raise GazeError(
            "These are word means already. If they are not, name --column participant=COLUMN."
        )
    readings = ready_for_analysis(recordings, data, log)
    usual = readings.filter(USUAL_FACTORS).dropna(axis="columns", how="all")
    conditions = list(dict.fromkeys([*usual, *_factors(arguments)]))
    words = normalization.normalize(readings, conditions, arguments.unfixated)
    pooled = readings.columns.difference([*words, *MEASURES, *TRIAL, *BOUNDS])
    if len(pooled):
        log.note(f"Pooled over {', '.join(pooled)}. To keep one apart, name it with --factor.")
    write_csv(words, arguments.output)
    print(f"Wrote {len(words):,} words to {arguments.output}")
    return 0


def annotate(arguments: Namespace) -> int:
    """Write a text's words with their predictors."""
    from analysis.text.material import annotate_material

    log = Log(echo=True)
    _refuse_to_replace(_paths(arguments.file, arguments.lexicon), arguments.output)
    settings = Annotate(**{name: getattr(arguments, name) for name in Annotate.model_fields})
    material = _material(arguments, log)
    words = annotate_material(material, arguments.language, settings, arguments.embeddings, log)
    write_csv(words, arguments.output)
    print(f"Wrote {len(words):,} words to {arguments.output}")
    return 0


def predict(arguments: Namespace) -> int:
    """Write a text's words with their predicted reading times."""
    from analysis.inputs import input_files
    from analysis.prediction.predictor import load_predictor
    from analysis.study import load_study
    from analysis.text.material import as_seen

    log = Log(echo=True)
    study = load_study(arguments.study)
    inputs = [*_paths(arguments.file), study.path, *input_files(study).values()]
    _refuse_to_replace(inputs, arguments.output)
    if arguments.html:
        _refuse_to_replace(inputs, arguments.html)
        if arguments.html.resolve() == arguments.output.resolve():
            raise GazeError("The table and the page need different names.")

    words = as_seen(_material(arguments, log), arguments.language)
    predictor = load_predictor(study, arguments.language)
    predicted = predictor.predict(words, log)
    log.note(predictor.describe())
    write_csv(predicted, arguments.output)
    if arguments.html:
        from analysis.report.shaded_page import shaded_page

        title = Path(arguments.file).name
        shown = list(predictor.measures)
        page = shaded_page(predicted, shown, arguments.language, title, log.sentences)
        arguments.html.parent.mkdir(parents=True, exist_ok=True)
        arguments.html.write_text(page, encoding="utf-8")
    print(f"Wrote {len(predicted):,} words to {arguments.output}")
    return 0


def _refuse_to_replace(inputs: Iterable[Path], output: Path) -> None:
    if output.is_dir():
        raise GazeError(f"{output} is a folder. Name a file to write.")
    if output.exists() and any(path.samefile(output) for path in inputs):
        raise GazeError(f"{output} is one of the inputs. Choose another name for the output.")


def _paths(*names: str | None) -> list[Path]:
    return table_files(Path(name) for name in names if name)


def _data(arguments: Namespace) -> Data:
    inputs = _paths(*arguments.files, *arguments.areas, arguments.segmentation)
    _refuse_to_replace(inputs, arguments.output)
    return Data(
        files=arguments.files,
        areas=arguments.areas,
        segmentation=arguments.segmentation,
        columns=dict(arguments.column),
        encoding=arguments.encoding,
    )


def _material(arguments: Namespace, log: Log) -> "Material":
    from analysis.text.material import read_material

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
