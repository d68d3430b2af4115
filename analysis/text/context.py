"""What a word's place among its neighbours says about it. Rows must be in reading order."""

from collections.abc import Sequence

import pandas as pd
import regex

from analysis.spelling import MARK, sentence_numbers, visible, word_length, word_type

OF_NEIGHBOURS = ["frequency", "length", "strokes", "surprisal"]
VISIBLE_MARK = regex.compile(r"[\p{P}\p{S}]")


def add_sentences(
    words: pd.DataFrame, conditions: Sequence[str], language: str = ""
) -> pd.DataFrame:
    """Add `sentence` from the punctuation, unless the table has it."""
    if "sentence" in words:
        return words
    texts = words.groupby([*conditions, "text"], observed=True)["word"]
    numbers = texts.transform(lambda text: sentence_numbers(text.tolist(), language))
    return words.assign(sentence=numbers.astype(int))


def add_marks(words: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """Add `follows_mark`, `precedes_mark` and `opens_sentence`.

    A mark lies between two words whichever of them it is shown with. Each end of the whole text
    counts as one.
    """
    shown = words["word"].map(visible)
    opens = shown.map(lambda word: bool(VISIBLE_MARK.match(word)))
    closes = shown.map(lambda word: bool(VISIBLE_MARK.match(word[-1:])))
    copy = [words[name] for name in conditions] if conditions else pd.Series(0, words.index)
    previous_closes = closes.groupby(copy, observed=True).shift(1, fill_value=True)
    next_opens = opens.groupby(copy, observed=True).shift(-1, fill_value=True)
    return words.assign(
        follows_mark=opens | previous_closes,
        precedes_mark=closes | next_opens,
        opens_sentence=~words.duplicated([*conditions, "text", "sentence"]),
    )


def add_context(words: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """Add the columns below, keeping any that the table has already.

    `length`: syllables for Chinese, and letters otherwise.
    `punctuation_before`, `punctuation_after`: whether the word is shown with such a mark.
    `word_type`: the word in lower case, without punctuation.
    `relative_position`: the word's number in its sentence over the sentence's length, up to 1.
    `previous_frequency`, `next_frequency` and so on: of the neighbouring word, and empty at the
    sentence's edge.
    """
    words = add_sentences(words, conditions)
    words = _add_spelling(words)
    sentences = words.groupby([*conditions, "text", "sentence"], observed=True, sort=False)
    added = {"relative_position": (sentences.cumcount() + 1) / sentences["word"].transform("size")}
    for name in words.filter(OF_NEIGHBOURS):
        added[f"previous_{name}"] = sentences[name].shift(1)
        added[f"next_{name}"] = sentences[name].shift(-1)
    return words.assign(**{name: column for name, column in added.items() if name not in words})


def _add_spelling(words: pd.DataFrame) -> pd.DataFrame:
    spellings = words["word"].unique()
    shown = [visible(word) for word in spellings]
    of_spelling = pd.DataFrame(
        {
            "length": [word_length(word) for word in spellings],
            "punctuation_before": [bool(regex.match(MARK, word)) for word in shown],
            "punctuation_after": [bool(regex.match(MARK, word[-1:])) for word in shown],
            "word_type": [word_type(word) for word in spellings],
        },
        index=spellings,
    )
    lacking = of_spelling.drop(columns=list(words), errors="ignore")
    return words.join(lacking, on="word")
