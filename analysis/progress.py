"""A sign of life from long loops."""

import sys
import time

SECONDS_BETWEEN_LINES = 15


def tell(line: str) -> None:
    """In one write, so that the lines of two threads do not mix."""
    print(f"{line}\n", end="", file=sys.stderr, flush=True)


class Progress:
    """Prints how many steps are done, now and then, and of what `total` if that is known."""

    def __init__(self, label: str, total: int | None = None) -> None:
        self.label = label
        self.of_total = "so far" if total is None else f"of {total}"
        self.done = 0
        self.last_line = time.monotonic()

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        if time.monotonic() - self.last_line > SECONDS_BETWEEN_LINES:
            tell(f"    {self.label}: {self.done} {self.of_total}")
            self.last_line = time.monotonic()
