"""A sign of life from long loops."""

import sys
import time

SECONDS_BETWEEN_LINES = 15


class Progress:
    """Prints how many of the `total` steps are done, now and then."""

    def __init__(self, label: str, total: int) -> None:
        self.label = label
        self.total = total
        self.done = 0
        self.last_line = time.monotonic()

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        if time.monotonic() - self.last_line > SECONDS_BETWEEN_LINES:
            print(f"    {self.label}: {self.done} of {self.total}", file=sys.stderr, flush=True)
            self.last_line = time.monotonic()
