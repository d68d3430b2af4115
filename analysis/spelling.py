"""Words as they are shown, and the same words without their punctuation."""

from collections.abc import Sequence
from itertools import zip_longest

import regex

# Symbols count too: Cantonese writes its ellipsis with the mathematical ⋯.
MARK = r"[\p{P}\p{S}\p{Cf}\s]"
CHINESE = ("cmn", "yue")
CLOSING = r"[\p{Pe}\p{Pf}\"'。！？.!?]*"
ABBREVIATION = r"\W*(Mrs?|Ms|Dr|Prof|St|Jr|vs|e\.g|i\.e|\p{Lu}(\.\p{Lu})*)\."


def bare(word: str) -> str:
    """The word without the punctuation around it.

    >>> bare("「唔該⋯⋯"), bare('"don\\'t,"')
    ('唔該', "don't")
    """
    return regex.sub(rf"^{MARK}+|{MARK}+$", "", word)


def syllables(word: str) -> int:
    """The number of Chinese characters, in any CJK block.

    >>> syllables("㗎喇。」")
    2
    """
    return len(regex.findall(r"\p{Han}", word))


def word_length(word: str) -> int:
    """Syllables for a word with Chinese characters, and letters and digits otherwise.

    >>> word_length("咖啡。"), word_length("don't,"), word_length("T恤")
    (2, 4, 1)
    """
    return syllables(word) or len(regex.findall(r"[\p{L}\p{N}]", word))


def sentence_numbers(words: Sequence[str]) -> list[int]:
    """Count from 1, moving on after a closing mark. A full stop closes only before a capital, and not in a title.

    >>> sentence_numbers(["Dr.", "Li", "left.", "“Why?”", "好。", "」", "走"])
    [1, 1, 1, 2, 3, 3, 4]
    """
    numbers: list[int] = []
    is_closed = False
    for word, following in zip_longest(words, words[1:], fillvalue=""):
        numbers.append(
            (numbers[-1] if numbers else 1) + (is_closed and not regex.fullmatch(CLOSING, word))
        )
        if not (is_closed and regex.fullmatch(CLOSING, word)):
            is_closed = bool(regex.search(rf"[。！？]{CLOSING}$", word)) or bool(
                regex.search(rf"[.!?]{CLOSING}$", word)
                and not regex.fullmatch(ABBREVIATION, word)
                and not regex.match(r"\W*\p{Ll}", following)
            )
    return numbers
