"""What a word's place among its neighbours says about it."""

from collections.abc import Sequence

import pandas as pd
import regex

from analysis.spelling import MARK, bare, sentence_numbers, word_length

OF_NEIGHBOURS = ["frequency", "length", "strokes", "surprisal"]
VISIBLE_MARK = r"[\p{P}\p{S}]"


def add_sentences(words: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """Add `sentence` from the punctuation, unless the table has it. Rows must be in reading order."""
    if "sentence" in words:
        return words
    texts = words.groupby([*conditions, "text"], observed=True)["word"]
    return words.assign(
        sentence=texts.transform(lambda text: sentence_numbers(text.tolist())).astype(int)
    )


def add_marks(words: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """Add `follows_mark`, `precedes_mark` and `opens_sentence`. Rows must be in reading order.

    A mark lies between two words whichever of them it is shown with. Each end of the whole text counts as one.
    """
    shown = words["word"].str.replace("\u200b", "")
    opens = shown.map(lambda word: bool(regex.match(VISIBLE_MARK, word)))
    closes = shown.map(lambda word: bool(regex.match(VISIBLE_MARK, word[-1:])))
    copy = [words[name] for name in conditions] or pd.Series(0, words.index)
    return words.assign(
        follows_mark=opens | closes.groupby(copy, observed=True).shift(1, fill_value=True),
        precedes_mark=closes | opens.groupby(copy, observed=True).shift(-1, fill_value=True),
        opens_sentence=~words.duplicated([*conditions, "text", "sentence"]),
    )


def add_context(words: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """Add the columns below, keeping any that the table has already. Rows must be in reading order.

    `length`: syllables for Chinese, and letters otherwise.
    `relative_position`: the word's number in its sentence over the sentence's length, up to 1.
    `previous_frequency`, `next_frequency` and so on: of the neighbouring word, and empty at the sentence's edge.
    `punctuation_before`, `punctuation_after`: whether the word is shown with such a mark.
    `word_type`: the word in lower case, without punctuation.
    """
    spellings = words["word"].unique()
    of_spelling = pd.DataFrame(
        {
            "length": [word_length(word) for word in spellings],
            "punctuation_before": [bool(regex.match(MARK, word)) for word in spellings],
            "punctuation_after": [bool(regex.match(MARK, word[-1:])) for word in spellings],
            "word_type": [bare(word).lower() for word in spellings],
        },
        spellings,
    )
    words = add_sentences(words, conditions).join(
        of_spelling.drop(columns=list(words), errors="ignore"), on="word"
    )
    sentences = words.groupby([*conditions, "text", "sentence"], observed=True, sort=False)
    added = {"relative_position": (sentences.cumcount() + 1) / sentences["word"].transform("size")}
    for name in words.filter(OF_NEIGHBOURS):
        added |= {
            f"previous_{name}": sentences[name].shift(),
            f"next_{name}": sentences[name].shift(-1),
        }
    return words.assign(**{name: column for name, column in added.items() if name not in words})
