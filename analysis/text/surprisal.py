"""Word surprisal and entropy from a causal language model, in bits. docs/annotation.md gives the rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.errors import GazeError
from analysis.text.transformer import (
    TOKENS_PER_BATCH,
    Passage,
    batches,
    load,
    model_version,
    overlaps,
    padded,
    window_size,
    windows,
)

ROWS_PER_SOFTMAX = 16  # Few enough to stay in the processor's cache.


def word_surprisal(passages: Sequence[Passage], model: str, correct: bool = False) -> pd.DataFrame:
    """A row per word: `surprisal`, `entropy`, and whether it has an `unknown_token`. Repeats are scored once."""
    distinct = sorted(set(passages))
    scores = cached(
        _load_and_score,
        passages=distinct,
        model=model,
        version=model_version(model),
        correct=correct,
    )
    by_passage = dict(zip(distinct, scores, strict=True))
    table = np.vstack([by_passage[passage] for passage in passages])
    return pd.DataFrame(
        {"surprisal": table[:, 0], "entropy": table[:, 1], "unknown_token": table[:, 2] > 0}
    )


def load_causal(model: str) -> tuple[Any, Any]:
    import torch

    tokenizer, network, missing = load(model, "AutoModelForCausalLM")
    with torch.inference_mode():
        first, second = network(**padded([[5, 6], [5, 7]], network.device)).logits[:, 0]
    if missing or not torch.allclose(first, second, atol=1e-3):
        raise GazeError(
            f"{model} is not a causal language model: it looks ahead, or has no trained head. "
            "It can give embeddings, but not surprisal."
        )
    return tokenizer, network


def score(
    passages: Sequence[Passage],
    tokenizer: Any,
    network: Any,
    correct: bool = False,
    use_start_token: bool = True,
    tokens_per_batch: int = TOKENS_PER_BATCH,
) -> list[np.ndarray]:
    """For each passage, a row per word of surprisal, entropy and the number of unknown characters."""
    start = next(
        (id for id in (tokenizer.bos_token_id, tokenizer.cls_token_id) if id is not None), None
    )
    if tokenizer.sep_token_id is not None and start not in (None, tokenizer.cls_token_id):
        start = (
            tokenizer.cls_token_id
        )  # A BERT vocabulary, whatever else the tokenizer's settings name.
    prefix = [start] if use_start_token and start is not None else []
    texts = ["".join(passage) for passage in passages]
    encoded = tokenizer(
        texts, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True
    )
    sequences = [prefix + ids for ids in encoded["input_ids"]]
    opens_word = _opens_word(tokenizer) if correct else None

    # Row i of a passage holds what the model expects after token i; the last matters only for the correction.
    after = [np.full((len(ids), 3), np.nan) for ids in sequences]
    needed = [len(ids) - (not correct) for ids in sequences]
    for batch in batches(
        windows(needed, window_size(tokenizer, network)), tokens_per_batch, "surprisal"
    ):
        rows = [sequences[w.passage][w.start : w.end] for w in batch]
        targets = [id for w in batch for id in [*sequences[w.passage], 0][w.fresh + 1 : w.end + 1]]
        values = _expectations(
            network, rows, [w.fresh - w.start for w in batch], targets, opens_word
        )
        for w, own in zip(
            batch, np.split(values, np.cumsum([w.end - w.fresh for w in batch])), strict=False
        ):
            after[w.passage][w.fresh : w.end] = own

    scores = []
    for number, passage in enumerate(passages):
        before = after[number] if prefix else np.vstack([np.full(3, np.nan), after[number]])
        is_unknown = np.array(encoded["input_ids"][number]) == tokenizer.unk_token_id
        scores.append(
            _per_word(passage, encoded["offset_mapping"][number], before, is_unknown, correct)
        )
    return scores


def _load_and_score(
    passages: list[Passage], model: str, version: str, correct: bool
) -> list[np.ndarray]:
    return score(passages, *load_causal(model), correct)


def _expectations(
    network: Any, rows: list[list[int]], skips: list[int], targets: list[int], opens_word: Any
) -> np.ndarray:
    """At each fresh token: the next one's surprisal, the entropy, and the surprisal of a new word beginning."""
    import torch

    inputs = padded(rows, network.device)
    places = torch.arange(len(inputs["input_ids"][0]), device=network.device)
    is_fresh = inputs["attention_mask"].bool() & (
        places >= torch.tensor(skips, device=network.device)[:, None]
    )
    # The head is the largest layer, so it sees neither padding nor tokens that an earlier window scored.
    hook = network.get_output_embeddings().register_forward_pre_hook(
        lambda _, given: (given[0][is_fresh][None],)
    )
    with hook, torch.inference_mode():
        logits = network(**inputs, use_cache=False).logits[0]
        values, wanted = [], torch.tensor(targets, device=network.device)[:, None]
        for chunk, target in zip(
            logits.split(ROWS_PER_SOFTMAX), wanted.split(ROWS_PER_SOFTMAX), strict=True
        ):
            log_p = chunk.log_softmax(-1)
            p = log_p.exp()
            boundary = p[:, opens_word].sum(-1).log() if opens_word else p[:, 0] * 0
            values.append(
                -torch.stack(
                    [log_p.gather(1, target)[:, 0], (p * log_p).nansum(-1), boundary], dim=1
                )
            )
    return torch.cat(values).cpu().double().numpy() / np.log(2)


def _opens_word(tokenizer: Any) -> list[int]:
    """The tokens that begin with a space, and the end of the text."""
    marked = [id for token, id in tokenizer.get_vocab().items() if token.startswith(("Ġ", "▁"))]
    if len(marked) < len(tokenizer) / 20:
        raise GazeError(
            "The word-boundary correction needs a tokenizer that marks the beginnings of words."
        )
    return sorted({*marked, tokenizer.eos_token_id} - {None})


def _per_word(
    passage: Passage, offsets: Any, before: np.ndarray, is_unknown: np.ndarray, correct: bool
) -> np.ndarray:
    """Row i of `before` is what the model expected ahead of token i. A word with no tokens has no values."""
    token, word, share = overlaps(passage, offsets)
    scores = np.full((len(passage), 3), np.nan)
    if len(token):
        order = np.lexsort([token, word])
        token, word, share = token[order], word[order], share[order]
        scored, first, size = np.unique(word, return_index=True, return_counts=True)
        surprisal = np.add.reduceat(before[token, 0] * share, first)
        if correct:
            surprisal += _boundary_correction(
                passage, scored, before[token[first], 2], before[token[first + size - 1] + 1, 2]
            )
        scores[scored] = np.column_stack(
            [surprisal, before[token[first], 1], np.add.reduceat(is_unknown[token], first)]
        )
    return scores


def _boundary_correction(
    passage: Passage, words: np.ndarray, ahead: np.ndarray, behind: np.ndarray
) -> np.ndarray:
    """The cost of the space after a word moves into that word, and out of the next (Pimentel and Meister, 2024)."""
    has_space = np.array([word.startswith(" ") for word in passage] + [True])
    # The first word has no space before it, and is conditioned on that instead.
    unspaced = np.where(words == 0, -np.log2(1 - 2**-ahead), 0)
    return np.where(has_space[words + 1], behind, 0) - np.where(has_space[words], ahead, unspaced)
