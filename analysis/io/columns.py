"""Which of a file's columns is which of ours, and what kind of table that makes it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from analysis.errors import GazeError, did_you_mean
from analysis.io.files import squash
from analysis.schema import DURATIONS, MEASURES, NUMERIC_PREDICTORS

Kind = Literal["fixations", "readings", "words"]
Mapped = Mapping[str, list[str]]

# Our name, and what other programs call that column, in order of preference.
KEYS = {
    "participant": ["RECORDING_SESSION_LABEL", "participant_id", "subject", "subject_id", "reader"],
    "trial": ["TRIAL_INDEX", "trial_id"],
    "text": [],
    "item": ["item_id"],
    "group": [],
    "task": [],
    "condition": [],
}
OF_FIXATIONS = {
    "areas": ["CURRENT_FIX_INTEREST_AREAS", "CURRENT_FIX_INTEREST_AREA_ID", "area", "position"],
    "label": ["CURRENT_FIX_INTEREST_AREA_LABEL", "word"],
    "duration": ["CURRENT_FIX_DURATION"],
    "start": ["CURRENT_FIX_START", "onset"],
    "end": ["CURRENT_FIX_END"],
    "fixation": ["CURRENT_FIX_INDEX"],
    "pupil": ["CURRENT_FIX_PUPIL"],
    "eye": ["EYE_USED", "EYE_TRACKED"],
    "x": ["CURRENT_FIX_X"],
    "y": ["CURRENT_FIX_Y"],
}
BOUNDS = ["left", "top", "right", "bottom"]
OF_WORDS: dict[str, list[str]] = (
    {
        "position": ["IA_ID"],
        "word": ["IA_LABEL"],
        "sentence": [],
        "head": [],
        "pos": ["universal_pos", "upos"],
    }
    | {name: [] for name in [*NUMERIC_PREDICTORS, *MEASURES, "skip_rate", "n_readers"]}
    | {f"{name}_{suffix}": [] for name in [*DURATIONS, "fixation_count"] for suffix in ("sd", "n")}
    | {name: [f"IA_{name.upper()}"] for name in BOUNDS}
    | {
        "ffd": ["IA_FIRST_FIXATION_DURATION"],
        "sfd": ["IA_SECOND_FIXATION_DURATION"],
        "tfd": ["IA_DWELL_TIME"],
        "fixation_count": ["IA_FIXATION_COUNT"],
        "first_run": ["IA_FIRST_RUN_DWELL_TIME"],
        "second_run": ["IA_SECOND_RUN_DWELL_TIME"],
        "regression_path": ["IA_REGRESSION_PATH_DURATION"],
        "last_fixation": ["IA_LAST_FIXATION_DURATION"],
        "skipped": ["IA_SKIP"],
        "regression_in": ["IA_REGRESSION_IN"],
        "regression_out": ["IA_REGRESSION_OUT"],
        "progressive": ["IA_FIRST_FIX_PROGRESSIVE"],
        "trial_fixations": ["TRIAL_FIXATION_COUNT"],
    }
)
ALIASES: dict[str, list[str]] = KEYS | OF_FIXATIONS | OF_WORDS
KNOWN = [name for ours, theirs in ALIASES.items() for name in (ours, *theirs)]
NEEDED = {
    "fixations": ["participant", "trial", "areas"],
    "readings": ["participant", "position", "word"],
}


def free_name(factor: str) -> str:
    """A factor whose name our own tables use, such as high against low `frequency`, gets a capital."""
    taken = {
        *ALIASES,
        "language",
        "measure",
        "contrast",
        "effect",
        "region",
        "model",
        "part",
        "token",
        "kind",
        "n",
    }
    return factor.capitalize() if factor in taken - {"group", "task", "condition"} else factor


def is_data_viewers(column: str) -> bool:
    """Whether Data Viewer computed the column, rather than the experimenter supplying it."""
    prefixes = (
        "IA|CURRENT_FIX|NEXT_FIX|NEXT_SAC|PREVIOUS_FIX|PREVIOUS_SAC|TRIAL|IP|EYE|INTEREST_AREA"
    )
    return bool(
        re.match(rf"({prefixes})_|(DATA_FILE|GROUPING_VARIABLES|REPORTING_METHOD)$", column)
    )


def find_columns(path: Path, columns: Iterable[str], mapped: Mapped) -> dict[str, list[str]]:
    """The file's columns for each of our names. The user's mapping comes first.

    A mapped column that this file lacks is passed over, since it may belong to another of the files.
    """
    names = list(columns)
    found = {}
    for ours, theirs in mapped.items():
        matches = [find_column(path, names, name) for name in theirs]
        if all(matches):
            found[ours] = [match for match in matches if match]
    # A column may serve as several keys, but one that the user gave another meaning is not also guessed at.
    free = [name for name in names if not any(name in found[ours] for ours in found.keys() - KEYS)]
    for ours in (name for name in ALIASES if name not in mapped):
        # Exact matches first. Beside Data Viewer's own column, one called `word` or `duration` is a trial variable.
        spellings = sorted(
            [ours, *ALIASES[ours]], key=lambda name: (name not in free, not is_data_viewers(name))
        )
        if match := next(filter(None, (find_column(path, free, name) for name in spellings)), None):
            found[ours] = [match]
    for ours, rival in {
        "duration": "CURRENT_FIX_END",
        "label": "CURRENT_FIX_INTEREST_AREA_ID",
    }.items():
        if (
            ours in found.keys() - mapped.keys()
            and rival in names
            and found[ours][0] in ("duration", "word")
        ):
            del found[ours]
    taken = {name for theirs in found.values() for name in theirs}
    return found | {
        name: [name] for name in names if name.startswith("surprisal_") and name not in taken
    }


def match_columns(
    path: Path, names: list[str], mapped: Mapped
) -> tuple[Kind, dict[str, list[str]]]:
    """The kind of table, and the columns that belong to that kind."""
    found = find_columns(path, names, mapped)
    is_fixations = (
        "duration" in found or {"start", "end"} <= found.keys()
    ) and not found.keys() & MEASURES
    kind: Kind = "fixations" if is_fixations else "readings" if "participant" in found else "words"
    other = OF_WORDS if is_fixations else OF_FIXATIONS
    found = {
        ours: found[ours] for ours in [*ALIASES, *found] if ours in found and ours not in other
    }
    for ours in NEEDED.get(kind, ["word"]):
        if ours not in found:
            raise GazeError(f"{path} has no column for {ours}. {how_to_map(ours, names, mapped)}")
    return kind, found


def find_column(path: Path, columns: Sequence[str], name: str) -> str | None:
    """The column of exactly that name, or else the only one that differs in case, or in spaces and underscores."""
    for simplify in (str, str.casefold, squash):
        matches = [column for column in columns if simplify(column) == simplify(name) != ""]
        if len(matches) > 1:
            raise GazeError(
                f"{path} has both {matches[0]!r} and {matches[1]!r}. Map the one that is meant."
            )
        if matches:
            return matches[0]
    return None


def how_to_map(ours: str, columns: Sequence[str], mapped: Mapped) -> str:
    if ours in mapped:
        return f"Its files lack {' or '.join(map(repr, mapped[ours]))}. {did_you_mean(mapped[ours][0], columns)}"
    usual = (
        f" (Data Viewer's {ALIASES[ours][0]})"
        if ALIASES.get(ours) and ALIASES[ours][0].isupper()
        else ""
    )
    return (
        f"Name it{usual} with --column {ours}=COLUMN, or under data.columns in the study file. "
        f"The columns are: {', '.join(columns[:15])}{', …' * (len(columns) > 15)}."
    )
