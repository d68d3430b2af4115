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

# The words of a sentence or a longer text. Each word includes the space before it, if any.
Passage = tuple[str, ...]
# The character positions at which each token of a passage starts and ends.
Offsets = Sequence[tuple[int, int]]

# Punctuation and clitics that may have a row of their own, but are written without a space
# between them and their word.
FOLLOWS_WORD = r"(?i)[\p{Pe}\p{Pf}\p{Term}…%]+[\"']?|n['’]t|['’](s|re|ve|ll|d|m)"
PRECEDES_WORD = r"[\p{Ps}\p{Pi}\p{Sc}¿¡]+"
ELIDED = r"\p{L}+['’]"
ELIDING_LANGUAGES = ("ca", "fr", "it")
SPACED_IN_FRENCH = "«»;:!?"


@dataclass(frozen=True)
class Window:
    """The tokens from `start` up to `end` of one passage, which the model processes together.

    Windows overlap. The tokens from `fresh` onwards are called fresh, because no earlier window
    contains them. The tokens before `fresh` serve only as context.
    """

    passage: int
    start: int
    fresh: int
    end: int

    def tokens(self, passages: Sequence[list[int]]) -> list[int]:
        """Return this window's tokens, given the tokens of all passages."""
        return passages[self.passage][self.start : self.end]


def model_version(model: str) -> str:
    """Return a string that identifies the model's weights and the library versions.

    The string is used in cache keys. Raises `DataUnavailable` if the model or the libraries are not
    available.
    """
    if not (find_spec("torch") and find_spec("transformers")):
        raise DataUnavailable(
            "Language models need the optional dependencies `lm`. "
            "To install them, run this in the project's folder: pip install -e '.[lm]'"
        )
    if Path(model).is_dir():
        files = sorted(Path(model).iterdir())
        weights = str([(file.name, file.stat().st_size, file.stat().st_mtime) for file in files])
    else:
        weights = _hub_revision(model)
    return f"{weights} {version('torch')} {version('transformers')}"


def load(model: str, auto_class: str) -> tuple[Any, Any, set[str]]:
    """Return the model's tokenizer, its network, and the names of any weights that were missing.

    The network is placed on a GPU if one is available.
    """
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
            reason = "it needs to run custom code, which this package does not allow"
        raise GazeError(
            f"The model {model} cannot be loaded ({reason}). "
            "Check the model's files, or choose another model."
        ) from error
    # If a folder has no tokenizer, transformers silently creates one with an empty vocabulary.
    if len(tokenizer.get_vocab().keys() - tokenizer.all_special_tokens) < 2:
        raise GazeError(
            f"The model {model} has no tokenizer. Save its tokenizer in the same folder."
        )
    if not tokenizer.is_fast:
        raise GazeError(
            f"The tokenizer of {model} gives no character offsets, "
            "so tokens cannot be matched to words. Choose a model that has a fast tokenizer."
        )
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    return tokenizer, network.eval().to(device), set(loading["missing_keys"])


def tokenize(passages: Sequence[Passage], tokenizer: Any) -> tuple[list[list[int]], list[Offsets]]:
    """Return each passage's tokens and their character offsets.

    Text that looks like a special token, such as "[SEP]", is treated as ordinary text.
    """
    encoded = tokenizer(
        ["".join(passage) for passage in passages],
        add_special_tokens=False,
        return_offsets_mapping=True,
        split_special_tokens=True,
    )
    return encoded["input_ids"], encoded["offset_mapping"]


def window_size(tokenizer: Any, network: Any) -> int:
    """Return the largest number of tokens to give the model in one window."""
    positions = getattr(network.config, "max_position_embeddings", LONGEST_WINDOW)
    return min(positions, tokenizer.model_max_length, LONGEST_WINDOW)


def overlaps(passage: Passage, offsets: Offsets) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Match tokens to words, character by character.

    Returns three arrays, with one entry for each character of each token. They hold the index of
    the token, the index of the word that contains the character, and the fraction of the token that
    the character makes up.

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
    """Return windows of at most `size` tokens that cover passages of the given lengths.

    The windows overlap by half, and each token is fresh in exactly one window. After a passage's
    first window, every fresh token has at least half a window of context before it.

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
    """Yield batches of windows with about `tokens` tokens per batch, and print the progress.

    Windows of similar length are batched together, so that little padding is needed.
    """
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
    """Return the network's input for these rows of tokens, with short rows padded on the right."""
    import torch
    from torch.nn.utils.rnn import pad_sequence

    ids = pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
    lengths = torch.tensor([len(row) for row in rows])
    mask = torch.arange(ids.shape[1]) < lengths[:, None]
    return {"input_ids": ids.to(device), "attention_mask": mask.long().to(device)}


def passages(
    words: pd.DataFrame, key: Sequence[str], language: str
) -> tuple[list[Passage], pd.Index]:
    """Return one passage for each group of `key`, and the row labels of the words in that order.

    A passage is a tuple of words. Each word includes the space before it, if there is a space.
    """
    # If a treebank never has SpaceAfter=No, assume that it does not record spaces, and infer them.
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
    """Return whether a space follows each word, for all words except the last.

    In Chinese, a space is put only between two words in Latin letters or digits.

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
    """Return an array with one embedding per word.

    The embedding is the hidden state of the given layer, averaged over the word's characters. A
    word that no token covers gets a vector of zeros.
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
            f"The model {model} is not a local folder, and could not be downloaded "
            f"({type(error).__name__}). Check its name and the connection to huggingface.co, "
            "or give the folder that contains the model."
        ) from error
    return config.parent.name


def _joins(token: str, pattern: str, language: str) -> bool:
    stands_apart = language == "fr" and token in SPACED_IN_FRENCH
    return bool(regex.fullmatch(pattern, token)) and not stands_apart


def _is_latin(characters: str) -> bool:
    return characters.isascii() and characters.isalnum()


def _embed(passages: list[Passage], model: str, version: str, layer: int) -> list[np.ndarray]:
    """Load the model and embed the passages. `version` is used only in the cache key."""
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
    """Return the hidden states of the tokens, as one dictionary per passage.

    Each window adds one entry. The key is the position of the window's first fresh token, and the
    value holds the states of the window's fresh tokens.
    """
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
    """Return the tokens that the tokenizer adds before and after a text, such as BERT's [CLS]."""
    sample = tokenizer("a", return_special_tokens_mask=True)
    ordinary = np.flatnonzero(np.array(sample["special_tokens_mask"]) == 0)
    opening = sample["input_ids"][: ordinary[0]]
    closing = sample["input_ids"][ordinary[-1] + 1 :]
    return opening, closing
