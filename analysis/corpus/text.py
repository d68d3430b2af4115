"""Words as they are shown, and the same words without their punctuation."""

import regex

# Symbols count too: Cantonese writes its ellipsis with the mathematical ⋯.
MARK = r"[\p{P}\p{S}\p{Cf}\s]"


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
