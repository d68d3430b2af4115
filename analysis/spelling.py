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


def chinese_characters(text: str) -> list[str]:
    """The text's Chinese characters, from any CJK block."""
    return regex.findall(r"\p{Han}", text)


def syllables(word: str) -> int:
    """The number of Chinese characters.

    >>> syllables("㗎喇。」")
    2
    """
    return len(chinese_characters(word))


def word_length(word: str) -> int:
    """Syllables for a word with Chinese characters, and letters and digits otherwise.

    >>> word_length("咖啡。"), word_length("don't,"), word_length("T恤")
    (2, 4, 1)
    """
    return syllables(word) or len(regex.findall(r"[\p{L}\p{N}]", word))


def sentence_numbers(words: Sequence[str]) -> list[int]:
    """Each word's sentence, counted from 1. A lone closing mark goes with the words before it.

    >>> sentence_numbers(["Dr.", "Li", "left.", "“Why?”", "好。", "」", "走"])
    [1, 1, 1, 2, 3, 3, 4]
    """
    numbers = []
    sentence = 1
    has_ended = False
    for word, following in zip_longest(words, words[1:], fillvalue=""):
        if not has_ended:
            has_ended = _ends_sentence(word, following)
        elif not regex.fullmatch(CLOSING, word):
            sentence += 1
            has_ended = _ends_sentence(word, following)
        numbers.append(sentence)
    return numbers


def _ends_sentence(word: str, following: str) -> bool:
    """A Chinese stop always does. A Latin one does not in an abbreviation, or before lower case."""
    if regex.search(rf"[。！？]{CLOSING}$", word):
        return True
    if regex.fullmatch(ABBREVIATION, word) or regex.match(r"\W*\p{Ll}", following):
        return False
    return bool(regex.search(rf"[.!?]{CLOSING}$", word))
