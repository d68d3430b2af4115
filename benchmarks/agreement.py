"""How often `annotate` agrees with MCFIX's published annotation, and with OneStop's tags."""

import numpy as np
import pandas as pd

from analysis.experiment import Experiment
from analysis.settings import Annotate
from analysis.spelling import bare
from analysis.study import load_study
from analysis.text.annotation import annotate
from analysis.text.segmenting import segment


def spans(words: list[str]) -> set[tuple[int, int]]:
    ends = np.cumsum([len(bare(word)) for word in words if bare(word)])
    return set(zip([0, *ends], ends, strict=False))


def segmentation_f1(words: pd.DataFrame, language: str) -> float:
    pairs = [
        (spans(list(own)), spans(segment("".join(own), language)))
        for _, own in words.groupby(["task", "text"])["word"]
    ]
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def main() -> None:
    for language, theirs in Experiment("mcfix").words.groupby("language"):
        ours, notes = annotate(
            theirs[["task", "text", "position", "sentence", "word"]], ["task"], language, Annotate()
        )
        found = {
            name: np.isclose(ours[name], theirs[name], atol=1e-3).mean()
            for name in ("frequency", "length")
        }
        found |= {
            "pos": (ours["pos"] == theirs["pos"]).mean(),
            "segmentation F1": segmentation_f1(theirs, language),
        }
        found |= {
            f"{name} r": ours[name].corr(theirs[name])
            for name in ours.filter(["neighbourhood", "depth"])
        }
        print(language, {name: round(float(value), 4) for name, value in found.items()}, *notes)
    theirs = Experiment("onestop").words
    ours, notes = annotate(theirs[["text", "position", "word"]], [], "en", Annotate())
    print("en", {"pos": round(float((ours["pos"] == theirs["pos"]).mean()), 4)}, *notes)


if __name__ == "__main__":
    main()
