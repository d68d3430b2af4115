"""Run the speed benchmarks, each with an empty cache.

Usage: python -m benchmarks.speed [NAME...]
"""

import os
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

BENCHMARKS = [
    "grid",
    "mixed",
    "power",
    "effects",
    "measures",
    "surprisal",
    "grammar",
    "scale",
    "pages",
]

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        with TemporaryDirectory() as folder:
            os.environ["GAZE_ANALYSIS_CACHE"] = folder
            import_module(f"benchmarks.{name}").run(Path(folder))
