"""The `gaze-analysis` command. Each subcommand imports what it needs, so that the others start quickly."""

import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from analysis.errors import DataUnavailable, GazeError

DEFAULT_STUDIES = ["mcfix", "example"]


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
    from analysis.building.runner import build
    from analysis.study import bundled_studies, load_study

    implied = bundled_studies() if arguments.all else [] if arguments.studies else DEFAULT_STUDIES
    studies = {name: load_study(name) for name in [*arguments.studies, *implied]}
    names = [study.name for study in studies.values()]
    if len(set(names)) < len(names):
        raise GazeError(
            "Two of the studies have the same name, and would share a folder. Rename one file."
        )
    skipped = []
    with _machine(arguments):
        for name, study in studies.items():
            try:
                print(
                    f"Built {build(study, arguments.out, arguments.only, arguments.exact)}",
                    flush=True,
                )
            except DataUnavailable as reason:
                if name in arguments.studies:
                    raise
                skipped.append(f"Skipped {name}: {reason}")
    for line in skipped:
        print(line)
    return 0


def verify(arguments: Namespace) -> int:
    from analysis.building import verification
    from analysis.replication.ledger import count_verdicts
    from analysis.study import load_study

    with _machine(arguments):
        result = verification.verify(load_study(arguments.study), arguments.out, arguments.cold)
    if result.ledger is not None:
        print(count_verdicts(result.ledger).to_string(index=False))
    for line in result.differences:
        print(line)
    tolerance = f"{verification.RELATIVE_TOLERANCE:g} relative plus {verification.ABSOLUTE_TOLERANCE:g} absolute"
    print(
        f"{result.tables - len(result.differences)} of {result.tables} tables agree, within {tolerance}."
    )
    return 1 if result.differences else 0


@contextmanager
def _machine(arguments: Namespace) -> Iterator[None]:
    """Where data is looked for and fits are run, for this process and its kernels."""
    from analysis.building.kernel import environment
    from analysis.cache import workers

    options = {
        f"GAZE_ANALYSIS_{name.upper()}": getattr(arguments, name)
        for name in ("mirror", "jobs", "scheduler")
    }
    with (
        environment(**options),
        workers(),
    ):  # A scheduler that does not answer fails here, and not minutes later.
        yield


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="gaze-analysis", description="From eye movements in reading to reports."
    )
    parser.add_argument("--version", action="version", version=version("gaze-analysis"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    building = ArgumentParser(add_help=False)
    building.add_argument(
        "--out", type=Path, default=Path("reports"), metavar="DIR", help="default: reports"
    )
    building.add_argument(
        "--jobs", type=_positive, metavar="N", help="parallel fits (default: one per core)"
    )
    building.add_argument(
        "--scheduler", metavar="ADDRESS", help="run the fits on this Dask cluster"
    )
    building.add_argument(
        "--mirror", type=_folder, metavar="DIR", help="a folder that holds the public data"
    )

    command = commands.add_parser("run", parents=[building], help="build studies' reports")
    command.add_argument(
        "studies", nargs="*", metavar="STUDY", help="a bundled name or a YAML file"
    )
    command.add_argument(
        "--all", action="store_true", help="every bundled study whose data can be had"
    )
    command.add_argument(
        "--only", action="append", default=[], metavar="NOTEBOOK", help="rebuild only this page"
    )
    command.add_argument(
        "--exact", action="store_true", help="the authors' slower regressor settings"
    )
    command.set_defaults(command=run)

    command = commands.add_parser(
        "verify", parents=[building], help="rebuild a study and compare its tables"
    )
    command.add_argument(
        "study", nargs="?", default="mcfix", metavar="STUDY", help="default: mcfix"
    )
    command.add_argument("--cold", action="store_true", help="use no cached results")
    command.set_defaults(command=verify)

    reading = ArgumentParser(add_help=False)
    reading.add_argument(
        "files", nargs="+", metavar="FILE", help="exports or tables, or folders of them"
    )
    reading.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    reading.add_argument(
        "--areas",
        action="append",
        default=[],
        metavar="FILE",
        help="the words, for fixation reports",
    )
    reading.add_argument(
        "--segmentation", metavar="FILE", help="merge characters into this file's words"
    )
    reading.add_argument(
        "--column", **_repeatable("NAME=COLUMN", "your column for one of ours"), type=_mapping
    )
    reading.add_argument("--encoding", help="such as gbk or big5 (default: detected)")
    factor = _repeatable("COLUMN", "a column whose levels are compared")

    command = commands.add_parser(
        "init", parents=[reading], help="write a study file for your data"
    )
    command.add_argument("--factor", **factor)
    command.set_defaults(command=_from_commands("init"))

    command = commands.add_parser(
        "measures", parents=[reading], help="exports -> a row per reader and word"
    )
    command.set_defaults(command=_from_commands("measures"))

    command = commands.add_parser(
        "normalize", parents=[reading], help="exports or readings -> word means"
    )
    command.add_argument("--factor", **factor)
    command.add_argument(
        "--unfixated", choices=["drop", "zero"], default="drop", help="default: drop"
    )
    command.set_defaults(command=_from_commands("normalize"))

    one_text = ArgumentParser(add_help=False)
    one_text.add_argument("file", metavar="FILE")
    one_text.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    one_text.add_argument("--encoding", help="such as gbk or big5 (default: detected)")
    one_text.add_argument(
        "--segmented", action=BooleanOptionalAction, help="whether spaces divide Chinese words"
    )
    one_text.add_argument(
        "--column", **_repeatable("NAME=COLUMN", "your column for one of ours"), type=_mapping
    )
    one_text.add_argument(
        "--factor", **_repeatable("COLUMN", "a column that tells copies of a text apart")
    )

    command = commands.add_parser(
        "annotate", parents=[one_text], help="text, CoNLL-U or a words table -> predictors"
    )
    command.add_argument(
        "--language", required=True, help="cmn, yue, en, or another of wordfreq's codes"
    )
    command.add_argument("--lexicon", metavar="FILE", help="your own table of word and frequency")
    command.add_argument(
        "--parser", default="auto", metavar="NAME", help="a spaCy model, auto (default) or none"
    )
    command.add_argument(
        "--model", metavar="NAME", help="a causal Hugging Face model or folder, for surprisal"
    )
    command.add_argument(
        "--context", choices=["sentence", "passage"], default="sentence", help="default: sentence"
    )
    command.add_argument(
        "--boundary-correction", action="store_true", help="count a space with the word before"
    )
    command.add_argument("--embeddings", metavar="NAME", help="any Hugging Face model or folder")
    command.set_defaults(command=_from_commands("annotate"))

    command = commands.add_parser(
        "predict", parents=[one_text], help="text -> predicted reading times"
    )
    command.add_argument(
        "--language", required=True, help="cmn or yue; with --study, the language of that study"
    )
    command.add_argument(
        "--study", default="mcfix", help="the study to learn from (default: mcfix)"
    )
    command.add_argument(
        "--html", type=Path, metavar="FILE", help="also write the text, shaded by predicted time"
    )
    command.set_defaults(command=_from_commands("predict"))
    return parser


def _from_commands(name: str) -> Callable[[Namespace], int]:
    return lambda arguments: getattr(import_module("analysis.cli.commands"), name)(arguments)


def _repeatable(metavar: str, meaning: str) -> dict[str, Any]:
    return {
        "action": "append",
        "default": [],
        "metavar": metavar,
        "help": f"{meaning}; may be repeated",
    }


def _mapping(text: str) -> tuple[str, list[str]]:
    name, _, columns = text.partition("=")
    if not (name and columns):
        raise ArgumentTypeError(f"{text!r} is not of the form NAME=COLUMN, or NAME=COLUMN+COLUMN")
    return name, columns.split("+")


def _positive(text: str) -> str:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a positive whole number")
    return text


def _folder(text: str) -> str:
    if not Path(text).is_dir():
        raise ArgumentTypeError(f"{text!r} is not a folder")
    return text
