"""Load a Hugging Face model, align its tokens with words, and compute word embeddings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import regex

from analysis.cache import cached
from analysis.core.errors import DataUnavailable, GazeError
from analysis.core.log import Progress
from analysis.text.spelling import CHINESE

TOKENS_PER_BATCH = 768
LONGEST_WINDOW = 2048

# A sentence or passage as its words, each with any space before it.
Passage = tuple[str, ...]
# Where in a passage's characters each token starts and ends.
Offsets = Sequence[tuple[int, int]]

# Tokens that tokenizers split off, and that no space divides from their word.
FOLLOWS_WORD = r"(?i)[\p{Pe}\p{Pf}\p{Term}…%]+[\"']?|n['’]t|['’](s|re|ve|ll|d|m)"
PRECEDES_WORD = r"[\p{Ps}\p{Pi}\p{Sc}¿¡]+"
ELIDED = r"\p{L}+['’]"
ELIDING_LANGUAGES = ("ca", "fr", "it")
SPACED_IN_FRENCH = "«»;:!?"


@dataclass(frozen=True)
class Window:
    """The tokens `start` to `end` of a passage. Those from `fresh` on are in no earlier window."""

    passage: int
    start: int
    fresh: int
    end: int

    def tokens(self, passages: Sequence[list[int]]) -> list[int]:
        """The window's tokens, given those of every passage."""
        return passages[self.passage][self.start : self.end]


def model_version(model: str) -> str:
    """What identifies the weights and the libraries. It fails if the model cannot be had."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise DataUnavailable(
            "Language models need the extra `lm`. In the project's folder: pip install '.[lm]'"
        )
    if Path(model).is_dir():
        files = sorted(Path(model).iterdir())
        weights = str([(file.name, file.stat().st_size, file.stat().st_mtime) for file in files])
    else:
        weights = _hub_revision(model)
    return f"{weights} {version('torch')} {version('transformers')}"


def load(model: str, auto_class: str) -> tuple[Any, Any, set[str]]:
    """The tokenizer, the network (on a GPU if there is one), and the weights that were missing."""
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
        reason = str(error).splitlines()[0]
        if "custom code" in str(error):
            reason = "it needs code of its own, which is never run"
        raise GazeError(f"The model {model} cannot be loaded: {reason}") from error
    # For a folder without one, the library makes up a tokenizer that has no words.
    if len(tokenizer.get_vocab().keys() - tokenizer.all_special_tokens) < 2:
        raise GazeError(
            f"The model {model} has no tokenizer. Save its tokenizer in the same folder."
        )
    if not tokenizer.is_fast:
        raise GazeError(
            f"The tokenizer of {model} gives no character offsets, "
            "so tokens cannot be matched to words."
        )
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    return tokenizer, network.eval().to(device), set(loading["missing_keys"])


def tokenize(passages: Sequence[Passage], tokenizer: Any) -> tuple[list[list[int]], list[Offsets]]:
    """Each passage's tokens and their offsets. Text that spells a special token is only text."""
    encoded = tokenizer(
        ["".join(passage) for passage in passages],
        add_special_tokens=False,
        return_offsets_mapping=True,
        split_special_tokens=True,
    )
    return encoded["input_ids"], encoded["offset_mapping"]


def window_size(tokenizer: Any, network: Any) -> int:
    """The most tokens that the model is given at once."""
    positions = getattr(network.config, "max_position_embeddings", LONGEST_WINDOW)
    return min(positions, tokenizer.model_max_length, LONGEST_WINDOW)


def overlaps(passage: Passage, offsets: Offsets) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each character of each token: the token, the word it is in, and its share of the token.

    >>> token, word, share = overlaps(("a", "bc"), [(0, 2), (2, 3)])
    >>> token.tolist(), word.tolist(), share.tolist()
    ([0, 0, 1], [0, 1, 1], [0.5, 0.5, 1.0])
    """
    word_of_character = np.repeat(np.arange(len(passage)), [len(word) for word in passage])
    starts, ends = np.array(offsets, dtype=int).reshape(-1, 2).T
    sizes = np.maximum(ends - starts, 1)  # Some tokenizers give a lone space no width.
    token = np.repeat(np.arange(len(sizes)), sizes)
    first_of_token = np.cumsum(sizes) - sizes
    place_in_token = np.arange(len(token)) - first_of_token[token]
    character = (starts[token] + place_in_token).clip(max=len(word_of_character) - 1)
    return token, word_of_character[character], 1 / sizes[token]


def windows(lengths: Sequence[int], size: int) -> list[Window]:
    """Windows that overlap by half, over passages of these lengths.

    Each token is fresh once. After the first window, it has at least half a window before it.

    >>> [(window.start, window.fresh, window.end) for window in windows([9], 4)]
    [(0, 0, 4), (2, 4, 6), (4, 6, 8), (5, 8, 9)]
    """
    covering = []
    for passage, length in enumerate(lengths):
        fresh = 0
        while fresh < length:
            step = size if fresh == 0 else size // 2
            end = min(fresh + step, length)
            covering.append(Window(passage, start=max(end - size, 0), fresh=fresh, end=end))
            fresh = end
    return covering


def batches(pending: list[Window], tokens: int, label: str) -> Iterator[list[Window]]:
    """Windows of like length together, so that little is padding. Progress goes to the terminal."""
    pending = sorted(pending, key=lambda window: window.end - window.start, reverse=True)
    progress = Progress(label, len(pending))
    done = 0
    while done < len(pending):
        longest = pending[done]
        size = max(tokens // (longest.end - longest.start), 1)
        batch = pending[done : done + size]
        yield batch
        done += len(batch)
        progress.advance(len(batch))


def padded(rows: Sequence[Sequence[int]], device: Any) -> dict[str, Any]:
    """Rows of tokens as a network's input, padded on the right."""
    import torch
    from torch.nn.utils.rnn import pad_sequence

    ids = pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
    lengths = torch.tensor([len(row) for row in rows])
    mask = torch.arange(ids.shape[1]) < lengths[:, None]
    return {"input_ids": ids.to(device), "attention_mask": mask.long().to(device)}


def passages(
    words: pd.DataFrame, key: Sequence[str], language: str
) -> tuple[list[Passage], pd.Index]:
    """The words of each sentence or text, each with any space before it, and their rows."""
    # A treebank that never says SpaceAfter=No has not recorded its spaces.
    knows_spaces = "space_after" in words and not words["space_after"].all()
    spelt = []
    rows = []
    for _, passage in words.groupby(list(key), observed=True, sort=False):
        shown = passage.get("surface", passage["word"]).tolist()
        if knows_spaces and language not in CHINESE:
            is_spaced = passage["space_after"].tolist()[:-1]
        else:
            is_spaced = spaces_between(shown, language)
        spaces = ["", *(" " if has_space else "" for has_space in is_spaced)]
        spelt.append(tuple(space + word for space, word in zip(spaces, shown, strict=True)))
        rows.append(passage.index)
    return spelt, pd.Index(np.concatenate(rows))


def spaces_between(words: list[str], language: str) -> list[bool]:
    """Whether a space follows each word but the last.

    Chinese words are never spaced, except that one Latin word is kept apart from the next.

    >>> spaces_between(["He", "said", ",", '"', "Go", '"', "."], "en")
    [True, False, True, False, False, False]
    """
    if language in CHINESE:
        return [_is_latin(left[-1:] + right[:1]) for left, right in pairwise(words)]
    is_spaced = []
    quotes = 0
    for left, right in pairwise(words):
        quotes += left.count('"')
        is_inside_quotes = quotes % 2 == 1
        opens = _joins(left, PRECEDES_WORD, language) or (left == '"' and is_inside_quotes)
        closes = _joins(right, FOLLOWS_WORD, language) or (right == '"' and is_inside_quotes)
        elides = language in ELIDING_LANGUAGES and regex.fullmatch(ELIDED, left)
        is_spaced.append(not (opens or closes or elides))
    return is_spaced


def word_embeddings(passages: Sequence[Passage], model: str, layer: int = -1) -> np.ndarray:
    """A row per word: the layer's hidden state, averaged over the word's characters.

    A word with no tokens has zeros.
    """
    distinct = sorted(set(passages))
    version = model_version(model)
    vectors = cached(_embed, passages=distinct, model=model, version=version, layer=layer)
    by_passage = dict(zip(distinct, vectors, strict=True))
    return np.vstack([by_passage[passage] for passage in passages])


def _hub_revision(model: str) -> str:
    from huggingface_hub import hf_hub_download

    try:
        config = Path(hf_hub_download(model, "config.json"))
    except (OSError, ValueError) as error:
        raise DataUnavailable(
            f"The model {model} is no folder, and could not be downloaded "
            f"({type(error).__name__}). Check its name and the connection to huggingface.co, "
            "or give a folder that holds it."
        ) from error
    return config.parent.name


def _joins(token: str, pattern: str, language: str) -> bool:
    stands_apart = language == "fr" and token in SPACED_IN_FRENCH
    return bool(regex.fullmatch(pattern, token)) and not stands_apart


def _is_latin(characters: str) -> bool:
    return characters.isascii() and characters.isalnum()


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
