"""Compare the speed of the `measures` command with eyekit.

The command reads files of fixations and writes a file of measures. eyekit works in memory.
"""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import command, timed

TRIALS_PER_READER = 100
WORDS_PER_TRIAL = 80
FIXATIONS_PER_TRIAL = 100
# The probability of each saccade length, in words.
SACCADES = {-3: 0.04, -1: 0.08, 0: 0.13, 1: 0.5, 2: 0.25}
TRIAL = ["RECORDING_SESSION_LABEL", "TRIAL_INDEX"]
EYEKIT_TRIALS = 200
EYEKIT_MEASURES = [
    "total_fixation_duration",
    "initial_fixation_duration",
    "gaze_duration",
    "go_past_duration",
    "number_of_fixations",
    "second_pass_duration",
    "number_of_regressions_in",
]


def run(folder: Path) -> None:
    """Print the time and memory of the command, and compare its speed and TFD with eyekit's."""
    out = folder / "out.csv"
    for count in (10**7, 10**6):
        out.unlink(missing_ok=True)
        fixations, areas = simulate_exports(trials=count // FIXATIONS_PER_TRIAL)
        fixations.to_csv(folder / "fixations.tsv", sep="\t", index=False)
        areas.to_csv(folder / "areas.tsv", sep="\t", index=False)
        inputs = [folder / "fixations.tsv", "--areas", folder / "areas.tsv"]
        cost = command("measures", *inputs, "--keep-strays", "-o", out)  # As eyekit keeps them.
        print(f"measures, {count:,} fixations: {cost}")
    if not find_spec("eyekit"):
        print("  eyekit is not installed")
        return

    sample = fixations.head(EYEKIT_TRIALS * FIXATIONS_PER_TRIAL)
    theirs, sample_time = timed(with_eyekit, sample)
    their_time = sample_time * len(fixations) / len(sample)
    our_tfd = pd.read_csv(out, nrows=len(theirs))["tfd"].fillna(0)
    same = (our_tfd == theirs["total_fixation_duration"]).mean()
    print(f"  eyekit, {len(EYEKIT_MEASURES)} measures, scaled from {EYEKIT_TRIALS} trials:")
    print(f"  {their_time:.0f} s: {their_time / cost.seconds:.0f} times; TFD equal in {same:.1%}")


def simulate_exports(trials: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a fixation report of random walks over the words, and an interest-area report."""
    rng = np.random.default_rng(0)
    steps = rng.choice(list(SACCADES), (trials, FIXATIONS_PER_TRIAL), p=list(SACCADES.values()))
    fixated = steps.cumsum(axis=1).ravel() % WORDS_PER_TRIAL + 1
    trial, number = np.indices(steps.shape).reshape(2, -1)
    fixations = report(trial, fixated, prefix="CURRENT_FIX_INTEREST_AREA")
    fixations["CURRENT_FIX_INDEX"] = number + 1
    fixations["CURRENT_FIX_DURATION"] = rng.integers(80, 400, len(fixations))

    trial, word = np.indices((trials, WORDS_PER_TRIAL)).reshape(2, -1)
    return fixations, report(trial, word + 1, prefix="IA")


def report(trial: np.ndarray, area: np.ndarray, prefix: str) -> pd.DataFrame:
    """Return a table with Data Viewer's columns for the reader, trial and interest area."""
    reader, text = np.divmod(trial, TRIALS_PER_READER)
    labels = [f"word{number}" for number in range(TRIALS_PER_READER * WORDS_PER_TRIAL + 1)]
    table = pd.DataFrame(dict(zip(TRIAL, [reader, text], strict=True)))
    table[f"{prefix}_ID"] = area
    table[f"{prefix}_LABEL"] = pd.Categorical.from_codes(text * WORDS_PER_TRIAL + area, labels)
    return table


def with_eyekit(fixations: pd.DataFrame) -> pd.DataFrame:
    """Return eyekit's measures, with a row for each word in each trial."""
    import eyekit

    line = " ".join(["word"] * WORDS_PER_TRIAL)
    block = eyekit.TextBlock(line, position=(0, 50), font_face="Courier New", font_size=20)
    words = list(block.words())
    measures = [getattr(eyekit.measure, name) for name in EYEKIT_MEASURES]
    rows = []
    for _, trial in fixations.groupby(TRIAL):
        places = [words[area - 1].center for area in trial["CURRENT_FIX_INTEREST_AREA_ID"]]
        starts = 500 * np.arange(len(trial))
        ends = starts + trial["CURRENT_FIX_DURATION"]
        path = eyekit.FixationSequence(np.column_stack([places, starts, ends]).tolist())
        rows += [[measure(word, path) or 0 for measure in measures] for word in words]
    return pd.DataFrame(rows, columns=EYEKIT_MEASURES)
