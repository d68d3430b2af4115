"""The `gaze-analysis` command. Each subcommand imports what it needs, so that the others start quickly."""

import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from analysis.errors import DataUnavailable, GazeError

DEFAULT_STUDIES = ["example", "mcfix"]


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return arguments.command(arguments)
    except (GazeError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted. Earlier results are as they were.", file=sys.stderr)
        return 130


def run(arguments: Namespace) -> int:
    from analysis.kernel import environment
    from analysis.runner import build
    from analysis.study import bundled_studies, load_study

    implied = bundled_studies() if arguments.all else [] if arguments.studies else DEFAULT_STUDIES
    studies = {name: load_study(name) for name in [*arguments.studies, *implied]}
    names = [study.name for study in studies.values()]
    if len(set(names)) < len(names):
        raise GazeError("Two of the studies have the same name, and would share a folder. Rename one file.")
    skipped = []
    with environment(GAZE_ANALYSIS_MIRROR=arguments.mirror, GAZE_ANALYSIS_JOBS=arguments.jobs):
        for name, study in studies.items():
            try:
                print(f"Built {build(study, arguments.out, arguments.only, arguments.exact)}", flush=True)
            except DataUnavailable as reason:
                if name in arguments.studies:
                    raise
                skipped.append(f"Skipped {name}: {reason}")
    for line in skipped:
        print(line)
    return 0


def verify(arguments: Namespace) -> int:
    from analysis import verification
    from analysis.kernel import environment
    from analysis.report.ledger import count_verdicts
    from analysis.study import load_study

    with environment(GAZE_ANALYSIS_MIRROR=arguments.mirror, GAZE_ANALYSIS_JOBS=arguments.jobs):
        result = verification.verify(load_study(arguments.study), arguments.out, arguments.cold)
    if result.ledger is not None:
        print(count_verdicts(result.ledger).to_string(index=False))
    for line in result.differences:
        print(line)
    tolerance = f"{verification.RELATIVE_TOLERANCE:g} relative plus {verification.ABSOLUTE_TOLERANCE:g} absolute"
    print(f"{result.tables - len(result.differences)} of {result.tables} tables agree, within {tolerance}.")
    return 1 if result.differences else 0


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="gaze-analysis", description="From eye movements in reading to reports.")
    parser.add_argument("--version", action="version", version=version("gaze-analysis"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    building = ArgumentParser(add_help=False)
    building.add_argument("--out", type=Path, default=Path("reports"), metavar="DIR", help="default: reports")
    building.add_argument("--jobs", type=_positive, metavar="N", help="parallel fits (default: one per core)")
    building.add_argument("--mirror", type=_folder, metavar="DIR", help="a folder that holds the public data")

    command = commands.add_parser("run", parents=[building], help="build studies' reports")
    command.add_argument("studies", nargs="*", metavar="STUDY", help="a bundled name or a YAML file")
    command.add_argument("--all", action="store_true", help="every bundled study whose data can be had")
    command.add_argument("--only", action="append", default=[], metavar="NOTEBOOK", help="rebuild only this page")
    command.add_argument("--exact", action="store_true", help="the authors' slower regressor settings")
    command.set_defaults(command=run)

    command = commands.add_parser("verify", parents=[building], help="rebuild a study and compare its tables")
    command.add_argument("study", nargs="?", default="mcfix", metavar="STUDY", help="default: mcfix")
    command.add_argument("--cold", action="store_true", help="use no cached results")
    command.set_defaults(command=verify)
    return parser


def _positive(text: str) -> str:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a positive whole number")
    return text


def _folder(text: str) -> str:
    if not Path(text).is_dir():
        raise ArgumentTypeError(f"{text!r} is not a folder")
    return text
