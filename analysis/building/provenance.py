"""What a page was built from."""

import platform
from dataclasses import dataclass
from importlib.metadata import version

from analysis.cache import library_versions
from analysis.io.files import read_text
from analysis.study import Study

FEWEST_READERS = 10
UNFIXATED = {
    "zero": "count as 0 ms in word means",
    "drop": "are left out of durations, and first fixations come from first pass only, where the data shows it",
}


@dataclass(frozen=True)
class Provenance:
    facts: dict[str, str]
    study_file: str
    checksums: dict[str, str]
    caution: str


def provenance_of(
    study: Study, checksums: dict[str, str], exact: bool, readers: int | None
) -> Provenance:
    versions = {"gaze-analysis": version("gaze-analysis"), "Python": platform.python_version()}
    is_known = readers is not None or "unfixated" in study.data.model_fields_set
    facts = {
        "Unfixated words": (
            UNFIXATED[study.data.unfixated] if is_known else "are as the data's own means have them"
        )
        + ".",
        "Regressor settings": _settings(study, exact),
        "Seeds": f"{study.seed} for folds and simulations, 10 for regressors, 0 for resampling.",
        "Versions": ", ".join(
            f"{name} {number}" for name, number in (versions | library_versions()).items()
        ),
    }
    caution = ""
    if readers is not None and readers < FEWEST_READERS:
        caution = (
            f"With only {readers} reader{'s' * (readers > 1)}, this report is a demonstration. "
            "Its estimates and p-values support no conclusion about readers in general."
        )
    return Provenance(facts, read_text(study.path)[0], checksums, caution)


def _settings(study: Study, exact: bool) -> str:
    if exact:
        return "exact."
    return (
        "fast for the grid of regressors, and exact wherever a verdict rests on them."
        if study.published
        else "fast."
    )
