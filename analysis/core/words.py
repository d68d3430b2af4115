"""Where punctuation stands between the words of a text."""

from collections.abc import Sequence
from unicodedata import category

import pandas as pd


def add_marks(words: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """Add `follows_mark`, `precedes_mark` and `opens_sentence` to words in reading order.

    A punctuation mark lies between two words, whichever word it is shown with. The start and the
    end of the whole text count as punctuation too.
    """
    spellings = words["word"].unique()
    opens = words["word"].map({word: _starts_with_mark(word) for word in spellings})
    closes = words["word"].map({word: _starts_with_mark(word[::-1]) for word in spellings})
    copy = [words[name] for name in conditions] if conditions else pd.Series(0, words.index)
    previous_closes = closes.groupby(copy, observed=True).shift(1, fill_value=True)
    next_opens = opens.groupby(copy, observed=True).shift(-1, fill_value=True)
    return words.assign(
        follows_mark=opens | previous_closes,
        precedes_mark=closes | next_opens,
        opens_sentence=~words.duplicated([*conditions, "text", "sentence"]),
    )


def _starts_with_mark(word: str) -> bool:
    """Whether the first character that has a width is punctuation or a symbol."""
    kinds = (kind for kind in map(category, word) if kind not in ("Cf", "Mn"))
    return next(kinds, "").startswith(("P", "S"))
