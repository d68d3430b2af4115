"""The `gaze-analysis` command. A subcommand's module is imported only when that subcommand runs."""

import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Sequence
from importlib.metadata import version
from io import TextIOWrapper
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from analysis.core.errors import GazeError
from analysis.paths import environment


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A path may contain any character.
    arguments = parser().parse_args(argv)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with environment(GAZE_ANALYSIS_MIRROR=vars(arguments).get("mirror")):
            return resolve_name(f"analysis.cli.{arguments.command}")(arguments)
    except (GazeError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted. Earlier results were not changed.", file=sys.stderr)
        return 130


def parser() -> ArgumentParser:
    """Return the argument parser, with all subcommands."""
    main = ArgumentParser(
        prog="gaze-analysis", description="Analyse eye movements in reading, and build reports."
    )
    main.add_argument("--version", action="version", version=version("gaze-analysis"))
    commands = main.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, module: str, purpose: str) -> ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=purpose)
        command.set_defaults(command=f"{module}:{name}")
        return command

    _run(add("run", "studies", "build the reports of one or more studies"))
    _verify(add("verify", "studies", "rebuild a study and check its stored tables"))
    _init(add("init", "conversions", "write a study file for your data"))
    _of_exports(add("measures", "conversions", "write reading measures for each reader and word"))
    _normalize(add("normalize", "conversions", "write each word's means over readers"))
    _annotate(
        add("annotate", "conversions", "add predictors to a text, CoNLL-U file or word table")
    )
    _predict(add("predict", "conversions", "predict reading times for the words of a text"))
    return main


def _run(command: ArgumentParser) -> None:
    _of_building(command)
    add = command.add_argument
    add("studies", nargs="*", metavar="STUDY", help="a bundled study's name, or a study file")
    add("--all", action="store_true", help="build every bundled study whose data is available")
    add("--only", **_repeatable("NOTEBOOK", "rebuild only this page"))
    add(
        "--exact", action="store_true", help="use the slower regressor settings of Li et al. (2023)"
    )


def _verify(command: ArgumentParser) -> None:
    _of_building(command)
    add = command.add_argument
    add(
        "study",
        nargs="?",
        default="mcfix",
        metavar="STUDY",
        help="the study to check (default: mcfix)",
    )
    add("--cold", action="store_true", help="do not use cached results")


def _init(command: ArgumentParser) -> None:
    _of_exports(command)
    command.add_argument("--factor", **_repeatable("COLUMN", "a column whose levels are compared"))


def _normalize(command: ArgumentParser) -> None:
    _init(command)
    add = command.add_argument
    add(
        "--unfixated",
        choices=["drop", "zero"],
        default="drop",
        help="leave unfixated words out of the means, or count them as 0 ms (default: drop)",
    )


def _annotate(command: ArgumentParser) -> None:
    _of_one_text(command)
    add = command.add_argument
    add("--language", required=True, help="cmn, yue, en, or another wordfreq language code")
    add("--lexicon", metavar="FILE", help="your own table with the columns word and frequency")
    add(
        "--parser",
        default="auto",
        metavar="NAME",
        help="the dependency parser: a spaCy model, auto (default) or none",
    )
    add(
        "--model",
        metavar="NAME",
        help="compute surprisal with this causal language model (a Hugging Face name or a folder)",
    )
    add(
        "--context",
        choices=["sentence", "passage"],
        default="sentence",
        help="the context that the language model sees (default: sentence)",
    )
    add(
        "--boundary-correction",
        action="store_true",
        help="count the surprisal of a space with the word before the space",
    )
    add(
        "--grammar",
        metavar="FILE",
        help="compute surprisal with this grammar: a PCFG in NLTK's format, a file or folder of "
        "Penn Treebank trees, or public:gum",
    )
    add(
        "--embeddings",
        metavar="NAME",
        help="add word embeddings from this model (a Hugging Face name or a folder)",
    )


def _predict(command: ArgumentParser) -> None:
    _of_one_text(command)
    add = command.add_argument
    add("--language", required=True, help="cmn or yue; with --study, the language of that study")
    add("--study", default="mcfix", help="the study to train on (default: mcfix)")
    add(
        "--html",
        type=Path,
        metavar="FILE",
        help="also write a web page of the text, shaded by predicted reading time",
    )


def _of_building(command: ArgumentParser) -> None:
    add = command.add_argument
    add(
        "--out",
        type=Path,
        default=Path("reports"),
        metavar="DIR",
        help="the folder that holds the reports (default: reports)",
    )
    add(
        "--jobs",
        type=_positive,
        metavar="N",
        help="the number of models to fit in parallel (default: one per core)",
    )
    add("--scheduler", metavar="ADDRESS", help="fit the models on this Dask cluster")
    _mirror(command)


def _of_files(command: ArgumentParser) -> None:
    add = command.add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="the file to write")
    add(
        "--column",
        type=_mapping,
        **_repeatable("NAME=COLUMN", "read your COLUMN as the standard column NAME"),
    )
    add("--encoding", help="the input's encoding, such as gbk or big5 (default: detected)")


def _of_exports(command: ArgumentParser) -> None:
    _of_files(command)
    add = command.add_argument
    add("files", nargs="+", metavar="FILE", help="eye-tracker exports, tables, or folders of them")
    add(
        "--areas",
        **_repeatable("FILE", "an interest-area report that lists the words for fixation reports"),
    )
    add(
        "--texts",
        metavar="FILE",
        help="the words as plain text, with a line for each item; an alternative to --areas",
    )
    add(
        "--join",
        **_repeatable(
            "FILE", "an extra table to join to the data, by the id columns that both have"
        ),
    )
    add(
        "--segmentation",
        metavar="FILE",
        help="merge characters into the words that this file gives",
    )
    add(
        "--missing",
        type=_codes,
        **_repeatable("COLUMN=CODES", "the codes for a missing value, as in GD=9999,-99"),
    )
    add(
        "--keep-strays",
        action="store_true",
        help="keep the fixations that come before reading starts, as Data Viewer does",
    )


def _of_one_text(command: ArgumentParser) -> None:
    _of_files(command)
    _mirror(command)
    add = command.add_argument
    add("file", metavar="FILE", help="running text, CoNLL-U, or a table with a row for each word")
    add(
        "--segmented",
        action=BooleanOptionalAction,
        help="whether the Chinese text has spaces between its words",
    )
    add(
        "--factor", **_repeatable("COLUMN", "a column that distinguishes versions of the same text")
    )


def _mirror(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--mirror", type=_folder, metavar="DIR", help="a folder with copies of the public data")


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
        raise ArgumentTypeError(f"{text!r} is not of the form NAME=COLUMN or NAME=COLUMN+COLUMN")
    return name, columns.split("+")


def _codes(text: str) -> tuple[str, list[str]]:
    column, sign, codes = text.partition("=")
    if not (column and sign):
        raise ArgumentTypeError(f"{text!r} is not of the form COLUMN=CODE or COLUMN=CODE,CODE")
    return column, codes.split(",") if codes else []


def _positive(text: str) -> str:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a positive whole number")
    return text


def _folder(text: str) -> str:
    if not Path(text).is_dir():
        raise ArgumentTypeError(f"{text!r} is not a folder")
    return text
