"""Word surprisal and entropy from a causal language model, in bits.

docs/annotation.md gives the rules.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.cache import cached
from analysis.core.errors import GazeError
from analysis.text.transformer import (
    TOKENS_PER_BATCH,
    Offsets,
    Passage,
    Window,
    batches,
    load,
    model_version,
    overlaps,
    padded,
    tokenize,
    window_size,
    windows,
)

ROWS_PER_SOFTMAX = 16  # Few enough to stay in the processor's cache.

# The columns of what the model expects after a token.
SURPRISAL = 0  # Of the token that does come next.
ENTROPY = 1
BOUNDARY = 2  # The surprisal of a new word beginning.


def word_surprisal(passages: Sequence[Passage], model: str, correct: bool = False) -> pd.DataFrame:
    """A row per word: `surprisal`, `entropy`, and whether it has an `unknown_token`.

    A passage that recurs is scored once.
    """
    distinct = sorted(set(passages))
    scores = cached(
        _load_and_score,
        passages=distinct,
        model=model,
        version=model_version(model),
        correct=correct,
    )
    by_passage = dict(zip(distinct, scores, strict=True))
    surprisal, entropy, unknown = np.vstack([by_passage[passage] for passage in passages]).T
    return pd.DataFrame({"surprisal": surprisal, "entropy": entropy, "unknown_token": unknown > 0})


def load_causal(model: str) -> tuple[Any, Any]:
    """The tokenizer and the network of a model that predicts from the left context alone."""
    import torch

    tokenizer, network, missing = load(model, "AutoModelForCausalLM")
    # What a causal model expects after the first token cannot depend on the second.
    with torch.inference_mode():
        logits = network(**padded([[1, 2], [1, 3]], network.device)).logits
    looks_ahead = not torch.allclose(logits[0, 0], logits[1, 0], atol=1e-3)
    if missing or looks_ahead:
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
    """For each passage, a row per word: surprisal, entropy and its number of unknown characters."""
    start = _start_token(tokenizer) if use_start_token else None
    prefix = [] if start is None else [start]
    ids, offsets = tokenize(passages, tokenizer)
    sequences = [prefix + tokens for tokens in ids]
    openers = _word_openers(tokenizer) if correct else []
    expectations = _expectations(sequences, tokenizer, network, openers, tokens_per_batch)

    scores = []
    for number, passage in enumerate(passages):
        before = expectations[number]
        if start is None:
            # Nothing is expected of the first token.
            before = np.vstack([np.full(3, np.nan), before])
        if correct:
            before = _with_boundaries_moved(before, np.isin(ids[number], openers))
        is_unknown = np.array(ids[number]) == tokenizer.unk_token_id
        scores.append(_per_word(passage, offsets[number], before, is_unknown))
    return scores


def _load_and_score(
    passages: list[Passage], model: str, version: str, correct: bool
) -> list[np.ndarray]:
    """`version` is here only to be part of the cache's key."""
    tokenizer, network = load_causal(model)
    return score(passages, tokenizer, network, correct)


def _start_token(tokenizer: Any) -> int | None:
    """What the tokenizer itself puts first, or else, as for GPT-2, its token for a beginning."""
    encoded = tokenizer("a", return_special_tokens_mask=True)
    if encoded["special_tokens_mask"][:1] == [1]:
        return encoded["input_ids"][0]
    return tokenizer.bos_token_id


def _word_openers(tokenizer: Any) -> list[int]:
    """The tokens that begin with a space, and the end of the text."""
    vocabulary = tokenizer.get_vocab()
    marked = [number for token, number in vocabulary.items() if token.startswith(("Ġ", "▁"))]
    if len(marked) < len(tokenizer) / 20:
        raise GazeError(
            "The word-boundary correction needs a tokenizer that marks the beginnings of words."
        )
    return sorted({*marked, tokenizer.eos_token_id} - {None})


def _expectations(
    sequences: list[list[int]],
    tokenizer: Any,
    network: Any,
    openers: list[int],
    tokens_per_batch: int,
) -> list[np.ndarray]:
    """For each sequence, a row per token of what the model expects after it."""
    # What follows the last token matters only for the correction.
    lengths = [len(tokens) if openers else len(tokens) - 1 for tokens in sequences]
    # The last token has no successor, so any stands in.
    successors = [[*tokens[1:], 0] for tokens in sequences]

    expectations = [np.full((len(tokens), 3), np.nan) for tokens in sequences]
    pending = windows(lengths, window_size(tokenizer, network))
    for batch in batches(pending, tokens_per_batch, "surprisal"):
        targets = []
        for window in batch:
            targets += successors[window.passage][window.fresh : window.end]
        bits = _in_bits(_fresh_logits(batch, sequences, network), targets, openers)
        ends = np.cumsum([window.end - window.fresh for window in batch])
        for window, rows in zip(batch, np.split(bits, ends[:-1]), strict=True):
            expectations[window.passage][window.fresh : window.end] = rows
    return expectations


def _fresh_logits(batch: list[Window], sequences: list[list[int]], network: Any) -> Any:
    """A row of logits for each fresh token of each window."""
    import torch

    inputs = padded([window.tokens(sequences) for window in batch], network.device)
    is_fresh = inputs["attention_mask"].bool()
    for row, window in enumerate(batch):
        is_fresh[row, : window.fresh - window.start] = False

    def keep_fresh(_head: Any, arguments: tuple[Any, ...]) -> tuple[Any]:
        states = arguments[0]
        return (states[is_fresh].unsqueeze(0),)

    # The head is the largest layer, so it is spared the padding and the tokens already scored.
    head = network.get_output_embeddings()
    with head.register_forward_pre_hook(keep_fresh), torch.inference_mode():
        return network(**inputs, use_cache=False).logits[0]


def _in_bits(logits: Any, targets: list[int], openers: list[int]) -> np.ndarray:
    """Each row of logits as SURPRISAL, ENTROPY and BOUNDARY. With no `openers`, the last is 0."""
    import torch

    all_targets = torch.tensor(targets, device=logits.device).unsqueeze(1)
    chunks = zip(logits.split(ROWS_PER_SOFTMAX), all_targets.split(ROWS_PER_SOFTMAX), strict=True)
    nats = []
    for chunk, target in chunks:
        log_p = chunk.log_softmax(-1)
        p = log_p.exp()
        surprisal = -log_p.gather(1, target)[:, 0]
        entropy = -(p * log_p).nansum(-1)
        boundary = -p[:, openers].sum(-1).log() if openers else torch.zeros_like(entropy)
        nats.append(torch.stack([surprisal, entropy, boundary], dim=1))
    return torch.cat(nats).cpu().double().numpy() / np.log(2)


def _per_word(
    passage: Passage, offsets: Offsets, before: np.ndarray, is_unknown: np.ndarray
) -> np.ndarray:
    """Row i of `before` is what was expected ahead of token i. A word with no tokens is empty."""
    scores = np.full((len(passage), 3), np.nan)
    # A contraction may have more words than letters, and its letters carry all its surprisal.
    scores[[word == "" for word in passage], SURPRISAL] = 0
    token, word, share = overlaps(passage, offsets)
    if len(token) == 0:
        return scores

    by_word = np.lexsort([token, word])
    token = token[by_word]
    share = share[by_word]
    words, starts = np.unique(word[by_word], return_index=True)
    first_token = token[starts]

    surprisal = np.add.reduceat(before[token, SURPRISAL] * share, starts)
    entropy = before[first_token, ENTROPY]
    unknown = np.add.reduceat(is_unknown[token], starts)
    scores[words] = np.column_stack([surprisal, entropy, unknown])
    return scores


def _with_boundaries_moved(before: np.ndarray, opens_word: np.ndarray) -> np.ndarray:
    """The cost of a word's beginning moves out of its first token, and into the token before.

    See Pimentel and Meister (2024). `before` has one more row than there are tokens.
    """
    boundary = before[:, BOUNDARY]
    lost = np.where(opens_word, boundary[:-1], 0)
    if not opens_word[:1].all():
        # GPT-2 does not mark the first word, which is conditioned on that instead. Llama does.
        lost[0] = -np.log2(1 - 2 ** -boundary[0])
    gained = np.where(np.append(opens_word[1:], True), boundary[1:], 0)
    moved = before.copy()
    moved[:-1, SURPRISAL] += gained - lost
    return moved
