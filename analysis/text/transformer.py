"""What surprisal and embeddings share: loading a Hugging Face model, aligning its tokens, and batching them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from analysis.errors import DataUnavailable, GazeError
from analysis.progress import Progress

TOKENS_PER_BATCH = 768
LONGEST_WINDOW = 2048

# A sentence or passage as its words, each with any space before it.
Passage = tuple[str, ...]


@dataclass(frozen=True)
class Window:
    """The tokens `start` to `end` of a passage, of which those from `fresh` on are in no earlier window."""

    passage: int
    start: int
    fresh: int
    end: int


def model_version(model: str) -> str:
    """What identifies the weights and the libraries, for the cache. It fails if the model cannot be had."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise DataUnavailable(
            "Language models need the extra `lm`. In the project's folder: pip install '.[lm]'"
        )
    if Path(model).is_dir():
        weights = str(
            [
                (file.name, file.stat().st_size, file.stat().st_mtime)
                for file in sorted(Path(model).iterdir())
            ]
        )
    else:
        from huggingface_hub import hf_hub_download

        try:
            weights = Path(hf_hub_download(model, "config.json")).parent.name
        except (OSError, ValueError) as error:
            raise DataUnavailable(
                f"The model {model} is no folder, and could not be downloaded ({type(error).__name__}). "
                "Check its name and the connection to huggingface.co, or give a folder that holds it."
            ) from error
    return f"{weights} {version('torch')} {version('transformers')}"


def load(model: str, auto_class: str) -> tuple[Any, Any, set[str]]:
    """The tokenizer, the network on a GPU if there is one, and the weights that the checkpoint lacked."""
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(model, trust_remote_code=False)
        network, loading = getattr(transformers, auto_class).from_pretrained(
            model, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
        )
    except (OSError, ValueError) as error:
        reason = (
            "it needs code of its own, which is never run"
            if "custom code" in str(error)
            else str(error)
        )
        raise GazeError(f"The model {model} cannot be loaded: {reason.splitlines()[0]}") from error
    if not tokenizer.is_fast:
        raise GazeError(
            f"The tokenizer of {model} gives no character offsets, so tokens cannot be matched to words."
        )
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    return tokenizer, network.eval().to(device), set(loading["missing_keys"])


def window_size(tokenizer: Any, network: Any) -> int:
    return min(
        getattr(network.config, "max_position_embeddings", LONGEST_WINDOW),
        tokenizer.model_max_length,
        LONGEST_WINDOW,
    )


def overlaps(
    passage: Passage, offsets: Sequence[tuple[int, int]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each character of each token: the token, the word that the character is in, and its share of the token."""
    word_of_character = np.repeat(np.arange(len(passage)), [len(word) for word in passage])
    starts, ends = np.array(offsets, dtype=int).reshape(-1, 2).T
    sizes = np.maximum(ends - starts, 1)  # Some tokenizers give a lone space no width.
    token = np.repeat(np.arange(len(sizes)), sizes)
    character = starts[token] + np.arange(len(token)) - (np.cumsum(sizes) - sizes)[token]
    return (
        token,
        word_of_character[character.clip(max=len(word_of_character) - 1)],
        1 / sizes[token],
    )


def windows(lengths: Sequence[int], size: int) -> list[Window]:
    """Windows that overlap by half, so that each token is fresh once, with at least half a window before it.

    >>> [(w.start, w.fresh, w.end) for w in windows([9], 4)]
    [(0, 0, 4), (2, 4, 6), (4, 6, 8), (5, 8, 9)]
    """
    found = []
    for passage, length in enumerate(lengths):
        fresh = 0
        while fresh < length:
            end = min(fresh + size // 2 if fresh else size, length)
            found.append(Window(passage, max(end - size, 0), fresh, end))
            fresh = end
    return found


def batches(pending: list[Window], tokens: int, label: str) -> Iterator[list[Window]]:
    """Windows of like length together, so that little is padding. Progress goes to the terminal."""
    pending = sorted(pending, key=lambda window: window.start - window.end)
    progress = Progress(label, len(pending))
    while progress.done < len(pending):
        longest = pending[progress.done]
        size = max(tokens // (longest.end - longest.start), 1)
        batch = pending[progress.done : progress.done + size]
        yield batch
        progress.advance(len(batch))


def padded(rows: Sequence[Sequence[int]], device: Any) -> dict[str, Any]:
    import torch
    from torch.nn.utils.rnn import pad_sequence

    ids = pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
    mask = torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
    return {"input_ids": ids.to(device), "attention_mask": mask.long().to(device)}
