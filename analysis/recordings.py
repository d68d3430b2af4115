"""What a set of files or a public corpus holds, before a study's settings apply."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True)
class RatedPages:
    """Ratings of texts on which gaze is known page by page only.

    `ratings`: `participant`, `text`, `rating` and `comprehension`. `words`: the texts. `visits`: a
    row per visit to a page. `folds`: the `split` of each reading in each `fold`. `benchmark`: the
    published scores on those folds.
    """

    ratings: pd.DataFrame
    words: pd.DataFrame
    visits: pd.DataFrame
    folds: pd.DataFrame
    benchmark: pd.DataFrame


@dataclass(frozen=True)
class Answers:
    """The `questions` and `accuracy` of the `readers`, by name; or else why they are `unknown`."""

    readers: pd.DataFrame = field(default_factory=pd.DataFrame)
    unknown: str = "the data has no column for accuracy"


@dataclass(frozen=True)
class Recordings:
    """One of `readings`, `words` (means over readers) and `rated_pages`, and any `fixations`.

    `skipping_doubt` says why the readings do not show how often words are skipped, if they do not.
    `hits` tie the fixations to the readings. Of the readings' columns, those `made_up` were not in
    the files, and those `of_fixated_words` came with the fixations, so other words have none.
    """

    readings: pd.DataFrame | None = None
    words: pd.DataFrame | None = None
    rated_pages: RatedPages | None = None
    fixations: pd.DataFrame | None = None
    names_in_files: list[str] = field(default_factory=list)
    skipping_doubt: str = ""
    hits: pd.DataFrame | None = None
    answers: Answers = field(default_factory=Answers)
    made_up: list[str] = field(default_factory=list)
    of_fixated_words: list[str] = field(default_factory=list)

    @property
    def table(self) -> pd.DataFrame:
        """The readings if there are any, or else the word means."""
        table = self.words if self.readings is None else self.readings
        return pd.DataFrame() if table is None else table
