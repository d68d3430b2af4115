"""The record of what was left out of the data, and of what else its owner should know."""

import sys
from dataclasses import asdict, dataclass, fields

import pandas as pd


@dataclass(frozen=True)
class Exclusion:
    """`count` of the `total` things of this `unit`, such as a trial, were left out."""

    unit: str
    count: int
    total: int
    reason: str

    def __str__(self) -> str:
        unit = self.unit if self.total == 1 else f"{self.unit}s"
        verb = "was" if self.count == 1 else "were"
        return f"{self.count:,} of {self.total:,} {unit} {verb} left out: {self.reason}."


class Log:
    """Collects exclusions and remarks in order. With `echo` it also prints each as it comes.

    >>> log = Log()
    >>> log.exclude(2, of=36, unit="trial", reason="no fixation on any word")
    >>> log.sentences
    ['2 of 36 trials were left out: no fixation on any word.']
    >>> log.left_out
        unit  count  total                   reason
    0  trial      2     36  no fixation on any word
    """

    def __init__(self, echo: bool = False) -> None:
        self.echo = echo
        self.entries: list[Exclusion | str] = []

    def exclude(self, count: int, *, of: int, unit: str, reason: str) -> None:
        self._add(Exclusion(unit, int(count), int(of), reason))

    def note(self, remark: str) -> None:
        if remark not in self.entries:
            self._add(remark)

    @property
    def left_out(self) -> pd.DataFrame:
        """A row per exclusion: `unit`, `count`, `total` and `reason`."""
        rows = [asdict(entry) for entry in self.entries if isinstance(entry, Exclusion)]
        return pd.DataFrame(rows, columns=[field.name for field in fields(Exclusion)])

    @property
    def remarks(self) -> list[str]:
        return [entry for entry in self.entries if isinstance(entry, str)]

    @property
    def sentences(self) -> list[str]:
        """Exclusions and remarks alike."""
        return [str(entry) for entry in self.entries]

    def _add(self, entry: Exclusion | str) -> None:
        self.entries.append(entry)
        if self.echo:
            print(f"Note: {entry}", file=sys.stderr)
