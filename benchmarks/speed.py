"""Each slow step beside a peer, in one run. Usage: python -m benchmarks.speed [NAME...]"""

import os
import shutil
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import psutil

from analysis.experiment import Experiment
from analysis.prediction.evaluation import score_regressors
from analysis.prediction.scores import score
from analysis.prediction.fitting import encode
from analysis.prediction.preparation import plain_problems, prediction_folds
from analysis.prediction.regressors import AUTHORS, REPEATABLE
from analysis.stats.mixed import fit_mixed
from analysis.study import load_study
from benchmarks.error_rates import simulate

WORDS_PER_TRIAL, FIXATIONS_PER_TRIAL = 80, 100


def timed(function: Callable[[], Any]) -> tuple[Any, float]:
    started = time.perf_counter()
    return function(), time.perf_counter() - started


def command(*arguments: Any) -> str:
    """The wall time of the command, and the peak memory of all its processes together."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [Path(sys.executable).with_name("gaze-analysis"), *arguments], stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        try:
            peak = max(
                peak,
                sum(own.memory_info().rss for own in [process, *process.children(recursive=True)]),
            )
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.05)
    assert process.returncode == 0
    return f"{time.perf_counter() - started:.1f} s, {peak / 1e9:.2f} GB"


def grid(folder: Path) -> None:
    """Nine regressors, with and without interactions, on Mandarin FFD and TFD; the loop's libraries use every core."""
    study = load_study("mcfix")
    problem, folds = plain_problems(Experiment(study, data=study.prediction.data))[0], prediction_folds(study)
    problem = replace(problem, targets=problem.targets[["ffd", "tfd"]])
    fold = folds.assign(problem.sentences)

    def plain(measure: str, name: str, interactions: bool) -> float:
        x, y, predicted = (
            encode(problem.features, interactions),
            problem.targets[measure].to_numpy(),
            0.0 * fold,
        )
        seeds = {
            key: value
            for key, value in REPEATABLE.get(name, {}).items()
            if key not in ("thread_count", "n_jobs")
        }
        for k in range(folds.count):
            model = AUTHORS[name][0](**AUTHORS[name][1] | seeds).fit(x[fold != k], y[fold != k])
            predicted[fold == k] = model.predict(x[fold == k]).ravel()
        return score(y, predicted, fold)["mae"]

    ours, our_time = timed(lambda: score_regressors([problem], list(AUTHORS), folds))
    theirs, their_time = timed(
        lambda: [plain(row.measure, row.regressor, row.interactions) for row in ours.itertuples()]
    )
    best = ours.assign(theirs=theirs).groupby(["measure", "regressor"])[["mae", "theirs"]].min()
    print(
        f"grid: {our_time:.0f} s against {their_time:.0f} s for the plain loop: {their_time / our_time:.1f} times"
    )
    print(
        f"  largest difference in Table 6's MAE: {(best['mae'] / best['theirs'] - 1).abs().max():.2%}"
    )


def mixed(folder: Path) -> None:
    if not shutil.which("Rscript"):
        return print("mixed: skipped, since R is not on PATH")
    rows = simulate("between texts", 0, readers=85, items=100, words=10)
    rows.to_csv(folder / "mixed.csv")
    fit_mixed(
        rows.head(3000), "y", ["a"], {"participant": []}
    )  # Loads the libraries, as R does outside its timer.
    for slopes in ([], ["a"]):
        random = {"participant": slopes, "item": [], "token": []}
        fit, ours = timed(lambda random=random: fit_mixed(rows, "y", ["a"], random))
        script = (
            f"suppressMessages(library(lmerTest)); d <- read.csv('{folder}/mixed.csv');"
            "cat(system.time(k <- coef(summary("
            f"lmer(y ~ a + ({'+'.join(['1', *slopes])} | participant) + (1 | item) + (1 | token), d))))[[3]], k[2, 2])"
        )
        theirs, se = map(float, subprocess.check_output(["Rscript", "-e", script]).split())
        print(
            f"mixed, {len(rows):,} rows, slopes {slopes}: {ours:.2f} s against lmerTest's {theirs:.2f} s: "
            f"{theirs / ours:.1f} times; SEs {fit.coefficients['se'][1]:.5f} and {se:.5f}"
        )
    return None


def write_exports(folder: Path, fixations: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    trial, number = np.indices((fixations // FIXATIONS_PER_TRIAL, FIXATIONS_PER_TRIAL)).reshape(
        2, -1
    )
    steps = rng.choice(
        [-3, -1, 0, 1, 2], (trial.max() + 1, FIXATIONS_PER_TRIAL), p=[0.04, 0.08, 0.13, 0.5, 0.25]
    )
    area = steps.cumsum(axis=1).ravel() % WORDS_PER_TRIAL + 1
    labels = pd.Index([f"word{n}" for n in range(100 * WORDS_PER_TRIAL + 1)])

    def keys(
        trial: np.ndarray, area: np.ndarray, id_column: str, label_column: str
    ) -> pd.DataFrame:
        label = pd.Categorical.from_codes(trial % 100 * WORDS_PER_TRIAL + area, labels)
        return pd.DataFrame(
            {
                "RECORDING_SESSION_LABEL": trial // 100,
                "TRIAL_INDEX": trial % 100,
                id_column: area,
                label_column: label,
            }
        )

    table = keys(trial, area, "CURRENT_FIX_INTEREST_AREA_ID", "CURRENT_FIX_INTEREST_AREA_LABEL")
    table = table.assign(
        CURRENT_FIX_INDEX=number + 1, CURRENT_FIX_DURATION=rng.integers(80, 400, len(trial))
    )
    table.to_csv(folder / "fixations.tsv", sep="\t", index=False)
    trial, area = np.indices((trial.max() + 1, WORDS_PER_TRIAL)).reshape(2, -1)
    keys(trial, area + 1, "IA_ID", "IA_LABEL").to_csv(folder / "areas.tsv", sep="\t", index=False)
    return table


def measures(folder: Path) -> None:
    files = [
        "measures",
        folder / "fixations.tsv",
        "--areas",
        folder / "areas.tsv",
        "-o",
        folder / "out.csv",
    ]
    for fixations in (10**7, 10**6):
        table = write_exports(folder, fixations)
        print(
            f"measures, {fixations:,} fixations, from files to a file: {(ours := command(*files))}"
        )
    if not find_spec("eyekit"):
        return print("  eyekit is not installed")
    import eyekit

    block = eyekit.TextBlock(
        " ".join(["word"] * WORDS_PER_TRIAL),
        position=(0, 50),
        font_face="Courier New",
        font_size=20,
    )
    words, sample = list(block.words()), table.head(200 * FIXATIONS_PER_TRIAL)
    kinds = [
        "initial_fixation_duration",
        "total_fixation_duration",
        "gaze_duration",
        "go_past_duration",
    ]
    kinds += ["number_of_fixations", "second_pass_duration", "number_of_regressions_in"]

    def with_eyekit(rows: pd.DataFrame) -> list[Any]:
        places = zip(
            rows["CURRENT_FIX_INTEREST_AREA_ID"], rows["CURRENT_FIX_DURATION"], strict=True
        )
        path = eyekit.FixationSequence(
            [(*words[a - 1].center, 500 * n, 500 * n + d) for n, (a, d) in enumerate(places)]
        )
        return [
            [getattr(eyekit.measure, kind)(word, path) or 0 for kind in kinds] for word in words
        ]

    theirs, seconds = timed(
        lambda: [with_eyekit(rows) for _, rows in sample.groupby(list(sample)[:2])]
    )
    same = (
        pd.read_csv(folder / "out.csv", nrows=200 * WORDS_PER_TRIAL)["tfd"].fillna(0)
        == np.vstack(theirs)[:, 1]
    ).mean()
    seconds *= len(table) / len(sample)
    ratio = seconds / float(ours.split()[0])
    return print(
        f"  eyekit, 7 measures, scaled from 200 trials: {seconds:.0f} s: {ratio:.0f} times; TFD equal in {same:.1%}"
    )


def surprisal(folder: Path) -> None:
    if not (find_spec("minicons") and find_spec("torch")):
        return print("surprisal: skipped, since minicons is not installed")
    from minicons.scorer import IncrementalLMScorer

    from analysis.text.annotation import passages
    from analysis.text.surprisal import load_causal
    from analysis.text.surprisal import score as our_scores

    texts = list(
        dict.fromkeys(passages(Experiment("onestop").words, ["text", "sentence"], "en")[0])
    )
    texts += passages(Experiment("ucl").words, ["text"], "en")[0]
    model, peer = (
        load_causal("openai-community/gpt2"),
        IncrementalLMScorer("openai-community/gpt2", "cpu"),
    )
    ours, our_time = timed(lambda: our_scores(texts, *model))
    count = sum(map(len, texts))
    for order, indices in {
        "text order": np.arange(len(texts)),
        "shuffled": np.random.default_rng(0).permutation(len(texts)),
    }.items():
        sentences = ["".join(texts[index]) for index in indices]
        theirs, their_time = timed(
            lambda sentences=sentences: [
                -sum(value for _, value in tokens)
                for start in range(0, len(sentences), 32)
                for tokens in peer.token_score(
                    sentences[start : start + 32], base_two=True, bos_token=True
                )
            ]
        )
        difference = np.abs(np.array([ours[index][:, 0].sum() for index in indices]) - theirs).max()
        print(
            f"surprisal, {count:,} words, {order}: {count / our_time:.0f} words/s against minicons' "
            f"{count / their_time:.0f}: {their_time / our_time:.1f} times; sentence totals within {difference:.4f} bits"
        )
    return None


def scale(folder: Path) -> None:
    """The comparison, and three regressors on unseen sentences, on MCFIX and on ten copies of it."""
    words = Experiment("mcfix").words
    words = words.rename(columns={"surprisal_clue": "surprisal"}).drop(columns="surprisal_jed351")
    for copies in (1, 10):
        parts = [words.assign(text=words["text"] + 1000 * copy) for copy in range(copies)]
        pd.concat(parts).to_parquet(folder / "words.parquet")
        (folder / "scale.yaml").write_text(
            "title: Scale\ndata: {files: words.parquet}\nfactors: [group]\nby: task\nmeasures: tfd\n"
            "covariates: [frequency, pos, length]\nprediction: {regressors: [lr, gbdt, lgb]}\n"
            "notebooks: [01_data, 02_comparison, 03_prediction]\n"
        )
        print(
            f"scale, {copies * len(words):,} words: {command('run', folder / 'scale.yaml', '--out', folder)}"
        )


BENCHMARKS = {function.__name__: function for function in (grid, mixed, measures, surprisal, scale)}

if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")
    for name in sys.argv[1:] or BENCHMARKS:
        with TemporaryDirectory() as temporary:
            os.environ["GAZE_ANALYSIS_CACHE"] = temporary
            BENCHMARKS[name](Path(temporary))
