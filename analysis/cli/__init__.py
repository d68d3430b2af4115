"""The `gaze-analysis` command. A subcommand's module is imported only when it runs."""

import signal
import sys
from collections.abc import Sequence
from io import TextIOWrapper
from pkgutil import resolve_name

from analysis.cli.arguments import parser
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
