"""What a page was built from."""

import platform
from dataclasses import dataclass
from importlib.metadata import version

from analysis.cache import library_versions
from analysis.study import Study

UNFIXATED = {
    "zero": "count as 0 ms in word means",
    "drop": "are left out of durations, and first fixations come from first pass only",
}


@dataclass(frozen=True)
class Provenance:
    facts: dict[str, str]
    study_file: str
    checksums: dict[str, str]


def provenance_of(study: Study, checksums: dict[str, str], exact: bool) -> Provenance:
    versions = {"gaze-analysis": version("gaze-analysis"), "Python": platform.python_version()}
    facts = {
        "Unfixated words": UNFIXATED[study.data.unfixated] + ".",
        "Regressor settings": "exact." if exact else "fast.",
        "Seeds": f"{study.seed} for folds and simulations, 10 for regressors, 0 for resampling.",
        "Versions": ", ".join(f"{name} {number}" for name, number in (versions | library_versions()).items()),
    }
    return Provenance(facts, study.path.read_text(encoding="utf-8", errors="replace"), checksums)
