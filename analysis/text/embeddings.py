"""Contextual word embeddings from any Hugging Face model."""

from collections.abc import Sequence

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
    window_size,
    windows,
)


def word_embeddings(passages: Sequence[Passage], model: str, layer: int = -1) -> np.ndarray:
    """A row per word: the layer's hidden state, averaged over the word's characters. Zeros if it has no tokens."""
    distinct = sorted(set(passages))
    vectors = cached(
        _embed, passages=distinct, model=model, version=model_version(model), layer=layer
    )
    by_passage = dict(zip(distinct, vectors, strict=True))
    return np.vstack([by_passage[passage] for passage in passages])


def _embed(passages: list[Passage], model: str, version: str, layer: int) -> list[np.ndarray]:
    import torch

    tokenizer, network, _ = load(model, "AutoModel")
    encoder = network.get_encoder() if network.config.is_encoder_decoder else network
    texts = ["".join(passage) for passage in passages]
    encoded = tokenizer(
        texts, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True
    )
    framed = tokenizer("a", return_special_tokens_mask=True)
    inner = np.flatnonzero(np.array(framed["special_tokens_mask"]) == 0)
    opening, closing = framed["input_ids"][: inner[0]], framed["input_ids"][inner[-1] + 1 :]

    states: list[dict[int, np.ndarray]] = [{} for _ in passages]
    size = window_size(tokenizer, network) - len(opening) - len(closing)
    for batch in batches(
        windows([len(ids) for ids in encoded["input_ids"]], size), TOKENS_PER_BATCH, "embeddings"
    ):
        rows = [opening + encoded["input_ids"][w.passage][w.start : w.end] + closing for w in batch]
        with torch.inference_mode():
            hidden = encoder(
                **padded(rows, network.device), output_hidden_states=True
            ).hidden_states[layer]
        for w, own in zip(batch, hidden.cpu().numpy(), strict=True):
            states[w.passage][w.fresh] = own[
                len(opening) + w.fresh - w.start : len(opening) + w.end - w.start
            ]

    vectors = []
    for passage, offsets, parts in zip(passages, encoded["offset_mapping"], states, strict=True):
        token, word, _ = overlaps(passage, offsets)
        totals = np.zeros((len(passage), network.config.hidden_size), dtype=np.float32)
        if parts:
            np.add.at(totals, word, np.vstack([parts[fresh] for fresh in sorted(parts)])[token])
        vectors.append(
            totals
            / np.bincount(word, minlength=len(passage)).clip(min=1)[:, None].astype(np.float32)
        )
    return vectors
