"""List the files and language models that a study reads, with their checksums and versions."""

from pathlib import Path

from pooch import file_hash

from analysis.reading.files import files_at, table_files
from analysis.sources import fetch_folder, locate
from analysis.study.annotation import locate_model
from analysis.study.plugins import find_corpus
from analysis.study.study_file import Study
from analysis.text.transformer import model_version


def input_files(study: Study) -> dict[str, Path]:
    """Return the path of each input file, by name. Public files are downloaded if necessary.

    A name is only as much of the end of the path as is needed to tell the files apart, so that
    reports do not show where the user keeps the files.
    """
    names: list[str] = []
    public: dict[str, Path] = {}
    for data in filter(None, [study.data, study.prediction.data]):
        names += [*data.files, *data.areas, *data.join, *data.scanpaths]
        names += filter(None, [data.texts, data.segmentation])
        if data.corpus:
            public |= fetch_folder(find_corpus(data.corpus).folder)
    if study.annotate and study.annotate.lexicon:
        names.append(study.annotate.lexicon)
    paths = [path for name in names for path in table_files([locate(name, study.folder)])]
    if study.annotate and study.annotate.grammar:
        grammar = locate(study.annotate.grammar, study.folder)
        paths += [path for path in files_at(grammar) if path.exists()]
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(set(paths)):
        depth += 1
    return public | {"/".join(path.parts[-depth:]): path for path in paths}


def model_versions(study: Study) -> list[str]:
    """Return the version of each language model that the study names.

    An error is raised if a model is not available.
    """
    models = [model for named in study.prediction.embeddings.values() for model in named.values()]
    if study.ratings.embeddings:
        models.append(study.ratings.embeddings)
    if study.annotate and study.annotate.model:
        models.append(study.annotate.model)
    return [model_version(locate_model(model, study.folder)) for model in models]


def checked_data(study: Study) -> dict[str, str]:
    """Check that the files and models are available, and return the files' SHA-256 checksums."""
    model_versions(study)
    return {name: file_hash(path) for name, path in input_files(study).items()}
