"""Compute each word's surprisal and entropy, in bits, with a causal language model.

docs/annotation.md explains how the values of tokens are combined into values of words.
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

ROWS_PER_SOFTMAX = 16  # This many rows of logits fit in the processor's cache.

# The columns of the arrays that describe the model's prediction after each token.
SURPRISAL = 0  # The surprisal of the token that actually comes next.
ENTROPY = 1
BOUNDARY = 2  # The surprisal of the event that a new word starts next.


def word_surprisal(passages: Sequence[Passage], model: str, correct: bool = False) -> pd.DataFrame:
    """Return one row per word, with the columns `surprisal`, `entropy` and `unknown_token`.

    `unknown_token` is True if the word has a character that the model does not know. `correct`
    turns on the word-boundary correction. A passage that occurs several times is scored only once.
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
    """Return the model's tokenizer and network, or raise an error if the model is not causal.

    A causal model predicts each token from the earlier tokens only.
    """
    import torch

    tokenizer, network, missing = load(model, "AutoModelForCausalLM")
    # In a causal model, changing the second token cannot change the prediction after the first.
    with torch.inference_mode():
        logits = network(**padded([[1, 2], [1, 3]], network.device)).logits
    looks_ahead = not torch.allclose(logits[0, 0], logits[1, 0], atol=1e-3)
    if missing or looks_ahead:
        raise GazeError(
            f"{model} is not a causal language model. It either uses later words or has no "
            "trained output layer, so it can give embeddings but not surprisal. "
            "For surprisal, choose a causal model such as GPT-2."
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
    """Return an array for each passage, with one row per word.

    The three columns are the word's surprisal, its entropy, and its number of unknown characters.
    """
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
            # Without a start token, the model makes no prediction for the first token.
            before = np.vstack([np.full(3, np.nan), before])
        if correct:
            before = _with_boundaries_moved(before, np.isin(ids[number], openers))
        is_unknown = np.array(ids[number]) == tokenizer.unk_token_id
        scores.append(_per_word(passage, offsets[number], before, is_unknown))
    return scores


def _load_and_score(
    passages: list[Passage], model: str, version: str, correct: bool
) -> list[np.ndarray]:
    """Load the model and score the passages. `version` is used only in the cache key."""
    tokenizer, network = load_causal(model)
    return score(passages, tokenizer, network, correct)


def _start_token(tokenizer: Any) -> int | None:
    """Return the token to put before each passage, or None if the tokenizer has no such token.

    This is the special token that the tokenizer itself puts first. If the tokenizer adds nothing,
    as with GPT-2, its beginning-of-sequence token is used.
    """
    encoded = tokenizer("a", return_special_tokens_mask=True)
    if encoded["special_tokens_mask"][:1] == [1]:
        return encoded["input_ids"][0]
    return tokenizer.bos_token_id


def _word_openers(tokenizer: Any) -> list[int]:
    """Return the tokens that signal a word boundary.

    These are the tokens that begin with a space, and the end-of-text token.
    """
    vocabulary = tokenizer.get_vocab()
    marked = [number for token, number in vocabulary.items() if token.startswith(("Ġ", "▁"))]
    if len(marked) < len(tokenizer) / 20:
        raise GazeError(
            "The word-boundary correction needs a tokenizer that marks the beginnings of words, "
            "and this model's tokenizer does not. Turn `boundary_correction` off, or choose "
            "another model."
        )
    return sorted({*marked, tokenizer.eos_token_id} - {None})


def _expectations(
    sequences: list[list[int]],
    tokenizer: Any,
    network: Any,
    openers: list[int],
    tokens_per_batch: int,
) -> list[np.ndarray]:
    """Return an array for each sequence, with the model's prediction after each token.

    Each array has one row per token, and the columns SURPRISAL, ENTROPY and BOUNDARY.
    """
    # Only the word-boundary correction needs the prediction after the last token.
    lengths = [len(tokens) if openers else len(tokens) - 1 for tokens in sequences]
    # The last token has no successor, so token 0 serves as a placeholder.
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
    """Return a row of logits for each token of each window that no earlier window has scored."""
    import torch

    inputs = padded([window.tokens(sequences) for window in batch], network.device)
    is_fresh = inputs["attention_mask"].bool()
    for row, window in enumerate(batch):
        is_fresh[row, : window.fresh - window.start] = False

    def keep_fresh(_head: Any, arguments: tuple[Any, ...]) -> tuple[Any]:
        states = arguments[0]
        return (states[is_fresh].unsqueeze(0),)

    # The output layer is the largest. To save time, it skips padding and tokens already scored.
    head = network.get_output_embeddings()
    with head.register_forward_pre_hook(keep_fresh), torch.inference_mode():
        return network(**inputs, use_cache=False).logits[0]


def _in_bits(logits: Any, targets: list[int], openers: list[int]) -> np.ndarray:
    """Convert each row of logits to SURPRISAL, ENTROPY and BOUNDARY, in bits.

    If `openers` is empty, BOUNDARY is 0.
    """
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
    """Combine the values of tokens into one row per word, with the columns of `score`.

    Row i of `before` is the model's prediction just before token i. A word that no token covers
    gets missing values.
    """
    scores = np.full((len(passage), 3), np.nan)
    # If a contraction has more words than letters, some of its words are empty strings. They get
    # a surprisal of 0, because the other words already carry all of the contraction's surprisal.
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
    """Apply the word-boundary correction of Pimentel and Meister (2024).

    The surprisal of starting a new word is subtracted from the word's first token, and added to the
    previous token. `before` has one more row than there are tokens.
    """
    boundary = before[:, BOUNDARY]
    lost = np.where(opens_word, boundary[:-1], 0)
    if not opens_word[:1].all():
        # Unlike Llama, GPT-2 does not mark the start of the first word with a space. That word's
        # probability is therefore conditioned on its first token having no space.
        lost[0] = -np.log2(1 - 2 ** -boundary[0])
    gained = np.where(np.append(opens_word[1:], True), boundary[1:], 0)
    moved = before.copy()
    moved[:-1, SURPRISAL] += gained - lost
    return moved
