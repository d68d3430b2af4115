"""Match a file's columns to this package's standard names, and infer the kind of table.

In this module, `ours` is a standard name, and `theirs` lists the file's columns for that name.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from analysis.core.errors import GazeError, did_you_mean
from analysis.core.frames import squash
from analysis.core.schema import BINARY, DECLARED, MEASURES, NUMERIC_PREDICTORS

Kind = Literal["fixations", "readings", "words"]
Mapped = Mapping[str, list[str]]

# Each standard name, with other programs' names for that column in order of preference.
KEYS = {
    "participant": [
        "RECORDING_SESSION_LABEL",
        "participant_id",
        "subject",
        "subject_id",
        "subj",
        "sub",
        "reader",
    ],
    "trial": ["TRIAL_INDEX", "trial_id"],
    "text": [],
    "item": ["item_id"],
    "group": [],
    "task": [],
    "condition": [],
}
OF_FIXATIONS = {
    "areas": [
        "CURRENT_FIX_INTEREST_AREAS",
        "CURRENT_FIX_INTEREST_AREA_ID",
        "CURRENT_FIX_INTEREST_AREA_INDEX",
        "area",
        "position",
    ],
    "label": ["CURRENT_FIX_INTEREST_AREA_LABEL", "word"],
    "duration": ["CURRENT_FIX_DURATION", "fix_dur"],
    "start": ["CURRENT_FIX_START", "onset"],
    "end": ["CURRENT_FIX_END"],
    "fixation": ["CURRENT_FIX_INDEX", "fix_num"],
    "pupil": ["CURRENT_FIX_PUPIL"],
    "eye": ["EYE_USED", "EYE_TRACKED"],
    "x": ["CURRENT_FIX_X"],
    "y": ["CURRENT_FIX_Y"],
}
# The edges of an interest area, and the function that combines each edge when areas are merged.
EDGES = {"left": "min", "top": "min", "right": "max", "bottom": "max"}
BOUNDS = list(EDGES)
# Only a table of word means has these. In other tables, FFD_N is the FFD on word n.
OF_MEANS: dict[str, list[str]] = {
    "skip_rate": [],
    "n_readers": [],
    **{f"{name}_{suffix}": [] for name in MEASURES if name not in BINARY for suffix in ("sd", "n")},
}
OF_WORDS: dict[str, list[str]] = {
    "position": ["IA_ID"],
    "word": ["IA_LABEL"],
    "sentence": [],
    "head": [],
    "pos": ["universal_pos", "upos"],
    **{name: [] for name in NUMERIC_PREDICTORS},
    **{measure.name: measure.other_names for measure in DECLARED},
    **OF_MEANS,
    **{name: [f"IA_{name.upper()}"] for name in BOUNDS},
    "progressive": ["IA_FIRST_FIX_PROGRESSIVE"],
    "trial_fixations": ["TRIAL_FIXATION_COUNT"],
}
ALIASES: dict[str, list[str]] = KEYS | OF_FIXATIONS | OF_WORDS
# The columns of popEye's reports by word and by interest area. Names such as `dur` mean other
# things in other tables, including popEye's own table of fixations.
POPEYE = {
    "subid": "participant",
    "trialid": "trial",
    "ianum": "position",
    "ia": "word",
    "wordnum": "position",
    "sentnum": "sentence",
    "firstfix.dur": "ffd",
    "dur": "tfd",
    "firstrun.dur": "first_run",
    "firstrun.gopast": "regression_path",
    "nfix": "fixation_count",
    "firstrun.skip": "skipped",
    "reg.in": "regression_in",
    "firstrun.reg.out": "regression_out",
}
# These columns are only used to tidy the measures, and are then dropped.
HELPING = ["progressive", "trial_fixations"]
KNOWN = [name for ours, theirs in ALIASES.items() for name in (ours, *theirs)]
OF_OTHER_KINDS = {"fixations": OF_WORDS, "readings": OF_FIXATIONS | OF_MEANS, "words": OF_FIXATIONS}
NEEDED = {
    "fixations": ["participant", "trial", "areas"],
    "readings": ["participant"],
    "words": ["word"],
}
# These standard names are meant for factors, so `free_name` leaves them unchanged.
USUAL_FACTORS = ["group", "task", "condition"]
IN_RESULT_TABLES = [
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
]
# The tables of means have these columns beside the factors. The tables of tests have further
# columns beside those that are listed under `by`.
IN_MEANS = ["readers", "mean", "estimate", "se", "low", "high", "scale", "unit", "cell", "heading"]
IN_TESTS = [
    *("term", "level", "against", "weights", "size", "ms", "percent", "points", "sd"),
    *("df", "t", "p", "status", "logged", "random", "items"),
]
DATA_VIEWERS = re.compile(
    "(IA|CURRENT_FIX|NEXT_FIX|NEXT_SAC|PREVIOUS_FIX|PREVIOUS_SAC|TRIAL|IP|EYE|INTEREST_AREA)_"
    "|(DATA_FILE|GROUPING_VARIABLES|REPORTING_METHOD)$"
)


def free_name(factor: str, also_taken: Sequence[str] = ()) -> str:
    """Return the factor's name, capitalised if this package already uses that name.

    For example, a factor `frequency` with the levels high and low becomes `Frequency`.
    """
    is_taken = factor in ALIASES or factor in [*IN_RESULT_TABLES, *IN_MEANS, *also_taken]
    return factor.capitalize() if is_taken and factor not in USUAL_FACTORS else factor


def is_data_viewers(column: str) -> bool:
    """Return whether the name is that of a column which Data Viewer computes itself."""
    return bool(DATA_VIEWERS.match(column))


def find_columns(source: str, columns: Iterable[str], mapped: Mapped) -> dict[str, list[str]]:
    """Return the file's columns for each standard name. The user's mapping takes priority.

    A mapped column that this file lacks is ignored, because it may belong to another file.
    """
    names = list(columns)
    if "subid" in names and {"wordnum", "ianum"} & set(names) and "fixid" not in names:
        mapped = {ours: [theirs] for theirs, ours in POPEYE.items() if theirs in names} | {**mapped}
    matched = {}
    for ours, theirs in mapped.items():
        present = list(filter(None, (find_column(source, names, name) for name in theirs)))
        if len(present) == len(theirs):
            matched[ours] = present

    # One column may serve as several keys, such as text and item. A column that the user mapped to
    # anything but a key is not matched again.
    claimed = {name for ours in matched.keys() - KEYS for name in matched[ours]}
    free = [name for name in names if name not in claimed]
    for ours in ALIASES:
        if ours not in mapped and (column := _recognise(source, free, ours)):
            matched[ours] = [column]

    # In a Data Viewer report, a column called `duration` or `word` is a trial variable.
    for ours, rival in [("duration", "end"), ("label", "areas")]:
        is_plainly_named = matched.get(ours) in (["duration"], ["word"])
        has_rival = rival in matched and is_data_viewers(matched[rival][0])
        if ours not in mapped and has_rival and is_plainly_named:
            del matched[ours]

    taken = {name for theirs in matched.values() for name in theirs}
    surprisals = [name for name in names if name.startswith("surprisal_") and name not in taken]
    return matched | {name: [name] for name in surprisals}


def match_columns(
    source: str, names: list[str], mapped: Mapped
) -> tuple[Kind, dict[str, list[str]]]:
    """Return the kind of table, and the file's columns for the standard names of that kind."""
    kind = _kind_of(set(find_columns(source, names, mapped)))
    of_other_kinds = OF_OTHER_KINDS[kind]
    # Ignore the mappings for the other kind of file, so that they cannot claim a column here.
    of_this_kind = {ours: theirs for ours, theirs in mapped.items() if ours not in of_other_kinds}
    matched = find_columns(source, names, of_this_kind)
    in_our_order = [ours for ours in [*ALIASES, *matched] if ours in matched]
    columns = {ours: matched[ours] for ours in in_our_order if ours not in of_other_kinds}
    # A table of trials or regions may lack the words, but an interest-area report must have them.
    is_area_report = any(map(is_data_viewers, columns.get("position", [])))
    for ours in [*NEEDED[kind], *(["word"] if is_area_report else [])]:
        if ours not in columns:
            raise GazeError(f"{source} has no column for {ours}. {how_to_map(ours, names, mapped)}")
    return kind, columns


def rival_columns(names: Iterable[str], ours: str, taken: str) -> list[str]:
    """Return the columns other than `taken` that also match the standard name `ours`."""
    spellings = {squash(name) for name in [ours, *ALIASES[ours]]}
    return [name for name in names if squash(name) in spellings and name != taken]


def find_column(source: str, columns: Sequence[str], name: str) -> str | None:
    """Return the column with this name, or None.

    If no column matches exactly, case is ignored, and then spaces and underscores too. It is an
    error if several columns match equally well.
    """
    for simplify in (str, str.casefold, squash):
        matches = [column for column in columns if simplify(column) == simplify(name) != ""]
        if len(matches) > 1:
            raise GazeError(
                f"{source} has both {matches[0]!r} and {matches[1]!r}. Name the column that you "
                "mean with --column, or under data.columns in the study file."
            )
        if matches:
            return matches[0]
    return None


def how_to_map(ours: str, columns: Sequence[str], mapped: Mapped) -> str:
    """Return advice on how to name a missing column, for the end of an error message."""
    if ours in mapped:
        lacking = " or ".join(map(repr, mapped[ours]))
        return f"The files have no column {lacking}. {did_you_mean(mapped[ours][0], columns)}"
    usual = ""
    if ALIASES.get(ours) and ALIASES[ours][0].isupper():
        usual = f" (Data Viewer's {ALIASES[ours][0]})"
    shown = list(columns) if len(columns) <= 15 else [*columns[:15], f"{len(columns) - 15} more"]
    return (
        f"Name it{usual} with --column {ours}=COLUMN, or under data.columns in the study file. "
        f"The columns are: {', '.join(shown)}."
    )


def _recognise(source: str, columns: list[str], ours: str) -> str | None:
    """Return the column for a standard name. Prefer exact matches, and then Data Viewer's names."""
    spellings = [ours, *ALIASES[ours]]
    spellings.sort(key=lambda name: (name not in columns, not is_data_viewers(name)))
    for spelling in spellings:
        if column := find_column(source, columns, spelling):
            return column
    return None


def _kind_of(columns: set[str]) -> Kind:
    has_duration = "duration" in columns or {"start", "end"} <= columns
    if has_duration and columns.isdisjoint(MEASURES):
        return "fixations"
    return "readings" if "participant" in columns else "words"
