"""Compare our GPT-2 surprisal for English sentences with that of minicons."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from analysis import Experiment
from analysis.text.surprisal import load_causal, score
from analysis.text.transformer import passages
from benchmarks.timing import timed

MODEL = "openai-community/gpt2"
BATCH = 32


def run(folder: Path) -> None:
    """Print the speed of both tools, and the largest difference in a sentence's surprisal."""
    if not (find_spec("minicons") and find_spec("torch")):
        print("surprisal: skipped, since minicons is not installed")
        return
    from minicons.scorer import IncrementalLMScorer

    onestop, _ = passages(Experiment("onestop").words, ["text", "sentence"], "en")
    ucl, _ = passages(Experiment("ucl").words, ["text"], "en")
    sentences = [*dict.fromkeys(onestop), *ucl]
    words = sum(len(sentence) for sentence in sentences)
    scores, our_time = timed(score, sentences, *load_causal(MODEL))
    ours = np.array([sentence[:, 0].sum() for sentence in scores])

    peer = IncrementalLMScorer(MODEL, "cpu")
    orders = {
        "text order": np.arange(len(sentences)),
        "shuffled": np.random.default_rng(0).permutation(len(sentences)),
    }
    for name, order in orders.items():
        texts = ["".join(sentences[index]) for index in order]
        theirs, their_time = timed(with_minicons, texts, peer)
        print(f"surprisal, {words:,} words, {name}:")
        print(f"  {words / our_time:.0f} words/s against {words / their_time:.0f}")
        print(f"  sentence totals within {np.abs(ours[order] - theirs).max():.4f} bits")


def with_minicons(texts: list[str], scorer: Any) -> list[float]:
    """Return each text's total surprisal in bits, as minicons computes it."""
    totals = []
    for start in range(0, len(texts), BATCH):
        for tokens in scorer.token_score(
            texts[start : start + BATCH], base_two=True, bos_token=True
        ):
            totals.append(-sum(log_probability for _, log_probability in tokens))
    return totals
