"""What a word's place among its neighbours says about it."""

from collections.abc import Sequence

import pandas as pd
import regex

from analysis.corpus.text import MARK, bare, sentence_numbers, word_length


def add_context(words: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """Add the columns below, keeping any that the table has already. Rows must be in reading order.

    `relative_position`: the word's number in its sentence over the sentence's length, up to 1.
    `previous_frequency`, `previous_length`: of the word before, and empty for a sentence's first word.
    `punctuation_before`, `punctuation_after`: whether the word is shown with such a mark.
    `word_type`: the word in lower case, without punctuation.

    `sentence`: from the punctuation. `length`: syllables for Chinese, and letters otherwise.
    """
    if "sentence" not in words:
        texts = words.groupby([*conditions, "text"], observed=True)["word"]
        words = words.assign(sentence=texts.transform(lambda text: sentence_numbers(text.tolist())).astype(int))
    if "length" not in words:
        words = words.assign(length=words["word"].map(word_length))
    sentences = words.groupby([*conditions, "text", "sentence"], observed=True, sort=False)
    added = {
        "relative_position": (sentences.cumcount() + 1) / sentences["word"].transform("size"),
        **{f"previous_{name}": sentences[name].shift() for name in words.filter(["frequency", "length"])},
        "punctuation_before": words["word"].map(lambda word: bool(regex.match(MARK, word.strip()))),
        "punctuation_after": words["word"].map(lambda word: bool(regex.search(f"{MARK}$", word.strip()))),
        "word_type": words["word"].map(bare).str.lower(),
    }
    return words.assign(**{name: column for name, column in added.items() if name not in words})
