"""The `gaze-analysis` command. A subcommand's module is imported only when it runs."""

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


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A path may be in any script.
    arguments = parser().parse_args(argv)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return resolve_name(f"analysis.cli.{arguments.command}")(arguments)
    except (GazeError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted. Earlier results are as they were.", file=sys.stderr)
        return 130


def parser() -> ArgumentParser:
    """The parser of the whole command line."""
    main = ArgumentParser(
        prog="gaze-analysis", description="From eye movements in reading to reports."
    )
    main.add_argument("--version", action="version", version=version("gaze-analysis"))
    commands = main.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, module: str, purpose: str) -> ArgumentParser:
        command = commands.add_parser(name, help=purpose)
        command.set_defaults(command=f"{module}:{name}")
        return command

    _run(add("run", "studies", "build studies' reports"))
    _verify(add("verify", "studies", "rebuild a study and compare its tables"))
    _init(add("init", "conversions", "write a study file for your data"))
    _of_exports(add("measures", "conversions", "exports -> a row per reader and word"))
    _normalize(add("normalize", "conversions", "exports or readings -> word means"))
    _annotate(add("annotate", "conversions", "text, CoNLL-U or a words table -> predictors"))
    _predict(add("predict", "conversions", "text -> predicted reading times"))
    return main


def _run(command: ArgumentParser) -> None:
    _of_building(command)
    add = command.add_argument
    add("studies", nargs="*", metavar="STUDY", help="a bundled name or a YAML file")
    add("--all", action="store_true", help="every bundled study whose data can be had")
    add("--only", **_repeatable("NOTEBOOK", "rebuild only this page"))
    add("--exact", action="store_true", help="the authors' slower regressor settings")


def _verify(command: ArgumentParser) -> None:
    _of_building(command)
    add = command.add_argument
    add("study", nargs="?", default="mcfix", metavar="STUDY", help="default: mcfix")
    add("--cold", action="store_true", help="use no cached results")


def _init(command: ArgumentParser) -> None:
    _of_exports(command)
    command.add_argument("--factor", **_repeatable("COLUMN", "a column whose levels are compared"))


def _normalize(command: ArgumentParser) -> None:
    _init(command)
    add = command.add_argument
    add("--unfixated", choices=["drop", "zero"], default="drop", help="default: drop")


def _annotate(command: ArgumentParser) -> None:
    _of_one_text(command)
    add = command.add_argument
    add("--language", required=True, help="cmn, yue, en, or another of wordfreq's codes")
    add("--lexicon", metavar="FILE", help="your own table of word and frequency")
    add("--parser", default="auto", metavar="NAME", help="a spaCy model, auto (default) or none")
    add("--model", metavar="NAME", help="a causal Hugging Face model or folder, for surprisal")
    add("--context", choices=["sentence", "passage"], default="sentence", help="default: sentence")
    add("--boundary-correction", action="store_true", help="count a space with the word before")
    add("--grammar", metavar="FILE", help="NLTK's PCFG text, a folder of Penn trees, or public:gum")
    add("--embeddings", metavar="NAME", help="any Hugging Face model or folder")


def _predict(command: ArgumentParser) -> None:
    _of_one_text(command)
    add = command.add_argument
    add("--language", required=True, help="cmn or yue; with --study, the language of that study")
    add("--study", default="mcfix", help="the study to learn from (default: mcfix)")
    add("--html", type=Path, metavar="FILE", help="also write the text, shaded by predicted time")


def _of_building(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--out", type=Path, default=Path("reports"), metavar="DIR", help="default: reports")
    add("--jobs", type=_positive, metavar="N", help="parallel fits (default: one per core)")
    add("--scheduler", metavar="ADDRESS", help="run the fits on this Dask cluster")
    add("--mirror", type=_folder, metavar="DIR", help="a folder that holds the public data")


def _of_files(command: ArgumentParser) -> None:
    add = command.add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE")
    add("--column", type=_mapping, **_repeatable("NAME=COLUMN", "your column for one of ours"))
    add("--encoding", help="such as gbk or big5 (default: detected)")


def _of_exports(command: ArgumentParser) -> None:
    _of_files(command)
    add = command.add_argument
    add("files", nargs="+", metavar="FILE", help="exports or tables, or folders of them")
    add("--areas", **_repeatable("FILE", "the words, for fixation reports"))
    add("--texts", metavar="FILE", help="or the words as plain text, with a line for each item")
    add("--join", **_repeatable("FILE", "a side table, matched on the ids that it shares"))
    add("--segmentation", metavar="FILE", help="merge characters into this file's words")


def _of_one_text(command: ArgumentParser) -> None:
    _of_files(command)
    add = command.add_argument
    add("file", metavar="FILE")
    add("--segmented", action=BooleanOptionalAction, help="whether spaces divide Chinese words")
    add("--factor", **_repeatable("COLUMN", "a column that tells copies of a text apart"))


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
