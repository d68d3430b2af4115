"""Words as they are shown, and the same words without their punctuation."""

from collections.abc import Sequence
from itertools import zip_longest

import regex

# Symbols count too: Cantonese writes its ellipsis with the mathematical ⋯.
MARK = r"[\p{P}\p{S}\p{Cf}\s]"
CHINESE = ("cmn", "yue")
CLOSING = r"[\p{Pe}\p{Pf}\p{STerm}\p{Cf}\"']*"
TITLES = "Mrs?|Ms|Dr|Prof|St|Jr|vs|Mme|Mlle|Sra?|Sig|Hr|Fr|Nr|bzw|ca|vgl|ggf|evtl|inkl|sog"
ABBREVIATION = rf"\W*({TITLES}|\p{{Lu}}|\p{{L}}(\.\p{{L}})+)\."
# The languages that write “the third” as 3., and those whose I has the lower case ı.
DOT_ORDINALS = ("cs", "da", "de", "fi", "hu", "is", "lv", "nb", "pl", "sh", "sk", "sl", "tr")
TURKIC = ("tr", "az", "kk")
INVISIBLE = "[\u00ad\u200b\u200e\u200f\u2060\ufeff]"
OUTER_MARKS = regex.compile(rf"^{MARK}+|{MARK}+$")
NO_WIDTH = regex.compile(r"[\p{Cf}\p{Mn}]")


def bare(word: str) -> str:
    """The word without the punctuation around it.

    >>> bare("「唔該⋯⋯"), bare('"don\\'t,"')
    ('唔該', "don't")
    """
    return OUTER_MARKS.sub("", word)


def word_type(word: str, language: str = "") -> str:
    """The word as a word list has it.

    >>> word_type("L’homme,"), word_type("IŞIK", "tr"), word_type("İyi", "tr")
    ("l'homme", 'ışık', 'iyi')
    """
    return lower_case(regex.sub(INVISIBLE, "", bare(word)), language)


def lower_case(word: str, language: str = "") -> str:
    """With a straight apostrophe too."""
    word = word.replace("’", "'").replace("İ", "i")
    return (word.replace("I", "ı") if language in TURKIC else word).lower()


def visible(word: str) -> str:
    """The characters that take up room on a line."""
    return NO_WIDTH.sub("", word)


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


def sentence_numbers(words: Sequence[str], language: str = "") -> list[int]:
    """Each word's sentence, counted from 1. A lone closing mark goes with the words before it.

    >>> sentence_numbers(["Dr.", "Li", "left.", "“Why?”", "好。", "」", "走"])
    [1, 1, 1, 2, 3, 3, 4]
    """
    numbers = []
    sentence = 1
    has_ended = False
    for word, following in zip_longest(words, words[1:], fillvalue=""):
        if not has_ended:
            has_ended = _ends_sentence(word, following, language)
        elif not regex.fullmatch(CLOSING, word):
            sentence += 1
            has_ended = _ends_sentence(word, following, language)
        numbers.append(sentence)
    return numbers


def _ends_sentence(word: str, following: str, language: str) -> bool:
    """Any script's stop does. A Latin one does not in an abbreviation, or before lower case."""
    # Greek asks with a semicolon, and German closes a quotation with the marks that others open.
    stop = regex.search(rf"(\p{{STerm}}|(?<=\p{{Greek}});){CLOSING}[“‘«]?$", word)
    if not stop:
        return False
    if not stop[1].isascii():
        return True
    is_short = language in DOT_ORDINALS and regex.fullmatch(r"\W*(\d\d?|\p{L})\.", word)
    if is_short or regex.fullmatch(ABBREVIATION, word):
        return False
    # Georgian's letters count as lower case, yet its sentences open with them.
    return not regex.match(r"\W*(?!\p{Georgian})\p{Ll}", following)
