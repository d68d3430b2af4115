"""Measure the time of a function call, or the time and memory of a `gaze-analysis` command."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil


@dataclass(frozen=True)
class Cost:
    """The wall time, CPU time and peak memory of a command."""

    seconds: float
    cpu_seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU s, {self.peak_bytes / 1e9:.2f} GB"


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """Call the function, and return its result and the seconds that the call took."""
    started = time.perf_counter()
    result = function(*arguments)
    return result, time.perf_counter() - started


def command(*arguments: Any) -> Cost:
    """Run `gaze-analysis` with these arguments, and return its cost.

    The CPU time and the peak memory include all child processes.
    """
    program = Path(sys.executable).with_name("gaze-analysis")
    started = time.perf_counter()
    process = psutil.Popen([program, *arguments], stdout=subprocess.DEVNULL)
    peak = 0
    cpu_by_process = {}
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            cpu_by_process |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
        with suppress(psutil.TimeoutExpired):
            process.wait(0.2)  # Checking more often would slow the command down.
    assert process.returncode == 0
    return Cost(time.perf_counter() - started, sum(cpu_by_process.values()), peak)
