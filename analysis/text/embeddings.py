"""Contextual word embeddings from any Hugging Face model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis.cache import cached
from analysis.text.transformer import (
    TOKENS_PER_BATCH,
    Passage,
    batches,
    load,
    model_version,
    overlaps,
    padded,
    tokenize,
    window_size,
    windows,
)


def word_embeddings(passages: Sequence[Passage], model: str, layer: int = -1) -> np.ndarray:
    """A row per word: the layer's hidden state, averaged over the word's characters.

    A word with no tokens has zeros.
    """
    distinct = sorted(set(passages))
    version = model_version(model)
    vectors = cached(_embed, passages=distinct, model=model, version=version, layer=layer)
    by_passage = dict(zip(distinct, vectors, strict=True))
    return np.vstack([by_passage[passage] for passage in passages])


def _embed(passages: list[Passage], model: str, version: str, layer: int) -> list[np.ndarray]:
    """`version` is here only to be part of the cache's key."""
    tokenizer, network, _ = load(model, "AutoModel")
    ids, offsets = tokenize(passages, tokenizer)
    states = _token_states(ids, tokenizer, network, layer)

    vectors = []
    for number, passage in enumerate(passages):
        token, word, _ = overlaps(passage, offsets[number])
        totals = np.zeros((len(passage), network.config.hidden_size), dtype=np.float32)
        if states[number]:
            in_order = [states[number][first] for first in sorted(states[number])]
            np.add.at(totals, word, np.vstack(in_order)[token])
        characters = np.bincount(word, minlength=len(passage)).clip(min=1)
        vectors.append(totals / characters[:, None].astype(np.float32))
    return vectors


def _token_states(
    ids: list[list[int]], tokenizer: Any, network: Any, layer: int
) -> list[dict[int, np.ndarray]]:
    """For each passage, the states of each window's fresh tokens, by the place of the first."""
    import torch

    encoder = network.get_encoder() if network.config.is_encoder_decoder else network
    opening, closing = _special_tokens(tokenizer)
    size = window_size(tokenizer, network) - len(opening) - len(closing)
    pending = windows([len(tokens) for tokens in ids], size)

    states: list[dict[int, np.ndarray]] = [{} for _ in ids]
    for batch in batches(pending, TOKENS_PER_BATCH, "embeddings"):
        rows = [opening + window.tokens(ids) + closing for window in batch]
        with torch.inference_mode():
            output = encoder(**padded(rows, network.device), output_hidden_states=True)
        hidden = output.hidden_states[layer].cpu().numpy()
        for window, row in zip(batch, hidden, strict=True):
            first = len(opening) + window.fresh - window.start
            end = len(opening) + window.end - window.start
            states[window.passage][window.fresh] = row[first:end]
    return states


def _special_tokens(tokenizer: Any) -> tuple[list[int], list[int]]:
    """What the tokenizer puts before and after a text, such as BERT's [CLS] and [SEP]."""
    sample = tokenizer("a", return_special_tokens_mask=True)
    ordinary = np.flatnonzero(np.array(sample["special_tokens_mask"]) == 0)
    opening = sample["input_ids"][: ordinary[0]]
    closing = sample["input_ids"][ordinary[-1] + 1 :]
    return opening, closing
