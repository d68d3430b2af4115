"""Record the data, settings and software versions that a page was built from."""

import json
import platform
from dataclasses import asdict, dataclass
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from analysis.cache import library_versions, package_hash
from analysis.report.building.kernel import read_notebook
from analysis.report.methods import UNFIXATED
from analysis.study.experiment import Experiment
from analysis.study.inputs import checked_data, model_versions
from analysis.study.plugins import plugin_packages
from analysis.study.study_file import Study

FEWEST_READERS = 10


@dataclass(frozen=True)
class Provenance:
    """What a study's pages were built from.

    The footer shows `facts`, `study_file` and `checksums`. Any `caution` is shown at the top of
    each page. `models` holds the version of each language model that the study uses.
    """

    facts: dict[str, str]
    study_file: str
    checksums: dict[str, str]
    caution: str
    models: list[str]

    def key(self, notebook: Path) -> str:
        """Return a hash of everything that the notebook's page depends on."""
        cells = [cell.source for cell in read_notebook(notebook).cells]
        return sha256(json.dumps([asdict(self), cells, _own_code()]).encode()).hexdigest()[:32]


def provenance_of(study: Study, exact: bool) -> Provenance:
    """Return the study's provenance.

    This loads the data, so any error in the data is raised before a notebook starts.
    """
    checksums = checked_data(study)
    experiment = Experiment(study, all_columns=False)
    readers = experiment.modelled_readers
    unfixated = "are counted as in the word means of the data"
    if readers or "unfixated" in study.data.model_fields_set:
        unfixated = UNFIXATED[study.data.unfixated]
    versions = {"gaze-analysis": version("gaze-analysis"), "Python": platform.python_version()}
    versions |= library_versions()
    facts = {
        "Unfixated words": f"{unfixated}.",
        "Regressor settings": _settings(exact),
        "Seeds": (
            f"{study.seed} for random folds, splits and simulations; 10 for regressors; 0 for "
            "bootstrap intervals, simultaneous bands and permutation tests."
        ),
        "Versions": ", ".join(f"{name} {number}" for name, number in versions.items()),
    }
    if exclusions := experiment.log.exclusions:
        heading = "Left out of the main data" if study.prediction.data else "Left out"
        facts = {heading: " ".join(map(str, exclusions))} | facts
    return Provenance(facts, study.as_yaml(), checksums, _caution(readers), model_versions(study))


@cache
def _own_code() -> list[str]:
    """Return hashes of the code and templates, which can change without a new version number."""
    packages = ["analysis", *plugin_packages()]
    folders = [Path(str(files(package))) for package in packages]
    templates = [file for folder in folders for file in sorted(folder.rglob("templates/*"))]
    content = b"".join(file.read_bytes() for file in templates)
    return [sha256(content).hexdigest(), *map(package_hash, packages)]


def _settings(exact: bool) -> str:
    if exact:
        return "those of Li et al. (2023)."
    return "faster than those of Li et al. (2023), except where a page says otherwise."


def _caution(readers: int) -> str:
    if not readers or readers >= FEWEST_READERS:
        return ""
    noun = "reader" if readers == 1 else "readers"
    return (
        f"With only {readers} {noun}, this report is a demonstration. "
        "Its estimates and p-values support no conclusion about readers in general."
    )
