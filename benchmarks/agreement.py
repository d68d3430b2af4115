"""Compare our annotation with MCFIX's published annotation and with OneStop's tags."""

import numpy as np
import pandas as pd

from analysis.core.log import Log
from analysis.study.annotation import load_tools
from analysis.study.experiment import Experiment
from analysis.study.sections import Annotate
from analysis.text.predictors import add_predictors
from analysis.text.segmenting import segment
from analysis.text.spelling import bare


def spans(words: list[str]) -> set[tuple[int, int]]:
    """Return the start and end of each word, in characters, without counting punctuation."""
    ends = np.cumsum([len(bare(word)) for word in words if bare(word)])
    return set(zip([0, *ends], ends, strict=False))


def segmentation_f1(words: pd.DataFrame, language: str) -> float:
    """Return the F1 score of our word segmentation against the published segmentation."""
    shared = 0
    total = 0
    for _, text in words.groupby(["task", "text"])["word"]:
        theirs = spans(list(text))
        ours = spans(segment("".join(text), language))
        shared += len(theirs & ours)
        total += len(theirs) + len(ours)
    return 2 * shared / total


def compare_mcfix(theirs: pd.DataFrame, language: str) -> None:
    """Print how well our annotation agrees with MCFIX's in one of its two languages."""
    log = Log()
    unannotated = theirs[["task", "text", "position", "sentence", "word"]]
    ours = add_predictors(unannotated, ["task"], load_tools(language, Annotate(), log), log)
    agreement = {
        "frequency": np.isclose(ours["frequency"], theirs["frequency"], atol=1e-3).mean(),
        "length": np.isclose(ours["length"], theirs["length"], atol=1e-3).mean(),
        "pos": (ours["pos"] == theirs["pos"]).mean(),
        "segmentation F1": segmentation_f1(theirs, language),
    }
    for name in ours.filter(["neighbourhood", "depth"]):
        agreement[f"{name} r"] = ours[name].corr(theirs[name])
    show(language, agreement, log)


def compare_onestop(theirs: pd.DataFrame) -> None:
    """Print how often our English part-of-speech tags agree with OneStop's."""
    log = Log()
    ours = add_predictors(
        theirs[["text", "position", "word"]], [], load_tools("en", Annotate(), log), log
    )
    show("en", {"pos": (ours["pos"] == theirs["pos"]).mean()}, log)


def show(language: str, agreement: dict[str, float], log: Log) -> None:
    """Print the measures of agreement, followed by the notes in the log."""
    rounded = {name: round(float(value), 4) for name, value in agreement.items()}
    print(language, rounded, *log.sentences)


def main() -> None:
    """Print one line of results for each language."""
    for language, theirs in Experiment("mcfix").words.groupby("language"):
        compare_mcfix(theirs, language)
    theirs = Experiment("onestop").words
    compare_onestop(theirs)


if __name__ == "__main__":
    main()
