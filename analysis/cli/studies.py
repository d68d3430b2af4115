"""The `run` and `verify` commands, which build studies."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from analysis.cache import workers
from analysis.core.errors import DataUnavailable, GazeError
from analysis.paths import environment
from analysis.report.building import verification
from analysis.report.building.kernel import Kernels
from analysis.report.building.runner import build_with
from analysis.study.study_file import bundled_studies, load_study

DEFAULT_STUDIES = ["mcfix", "example"]


def run(arguments: Namespace) -> int:
    """Build each study, and return the exit status.

    A study whose data is unavailable is skipped, unless the user asked for that study by name.
    """
    names = list(arguments.studies)
    if arguments.all:
        names += bundled_studies()
    studies = {name: load_study(name) for name in names or DEFAULT_STUDIES}
    if len({study.name for study in studies.values()}) < len(studies):
        raise GazeError(
            "Two of the studies have the same name, and would share a folder. "
            "Rename one of the study files."
        )

    skipped = []
    with _machine(arguments), Kernels() as kernels:
        for name, study in studies.items():
            try:
                index = build_with(kernels, study, arguments.out, arguments.only, arguments.exact)
                print(f"Built {index}", flush=True)
            except DataUnavailable as reason:
                if name in arguments.studies:
                    raise
                skipped.append(f"Skipped {name}: {reason}")
    for line in skipped:
        print(line)
    return 0


def verify(arguments: Namespace) -> int:
    """Rebuild a study in a temporary folder. Return 1 if any table differs, and otherwise 0."""
    with _machine(arguments):
        result = verification.verify(load_study(arguments.study), arguments.out, arguments.cold)
    if "ledger" in result.rebuilt:
        from replications.li2023.ledger import count_verdicts  # `run` does not need this import.

        print(count_verdicts(result.rebuilt["ledger"]).to_string(index=False))
    for line in result.differences:
        print(line)
    print(
        f"{result.tables - len(result.differences)} of {result.tables} tables agree, within "
        f"{verification.RELATIVE_TOLERANCE:g} relative plus "
        f"{verification.ABSOLUTE_TOLERANCE:g} absolute."
    )
    return 1 if result.differences else 0


@contextmanager
def _machine(arguments: Namespace) -> Iterator[None]:
    """Apply --jobs and --scheduler to this process and its kernels."""
    variables = environment(
        GAZE_ANALYSIS_JOBS=arguments.jobs,
        GAZE_ANALYSIS_SCHEDULER=arguments.scheduler,
    )
    # Start the workers now, so that an unreachable scheduler fails at once and not minutes later.
    with variables, workers():
        yield
