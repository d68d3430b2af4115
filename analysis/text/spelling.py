"""Rules that depend only on how words are written.

These functions remove punctuation, measure word length, find the ends of sentences, and check that
a text is in the stated language and script.
"""

from collections.abc import Sequence
from itertools import zip_longest

import regex

from analysis.core.schema import bare

# Symbols count as punctuation, because Cantonese texts use the mathematical ⋯ as an ellipsis.
MARK = r"[\p{P}\p{S}\p{Cf}\s]"
CHINESE = ("cmn", "yue")
CLOSING = r"[\p{Pe}\p{Pf}\p{STerm}\p{Cf}\"']*"
TITLES = "Mrs?|Ms|Dr|Prof|St|Jr|vs|Mme|Mlle|Sra?|Sig|Hr|Fr|Nr|bzw|ca|vgl|ggf|evtl|inkl|sog"
ABBREVIATION = rf"\W*({TITLES}|\p{{Lu}}|\p{{L}}(\.\p{{L}})+)\."
# The languages that write ordinal numbers with a full stop, as in "3." for "third".
DOT_ORDINALS = ("cs", "da", "de", "fi", "hu", "is", "lv", "nb", "pl", "sh", "sk", "sl", "tr")
TURKIC = ("tr", "az", "kk")  # In these languages, the lower case of I is the dotless ı.
INVISIBLE = "[\u00ad\u200b\u200e\u200f\u2060\ufeff]"
# Greek uses a semicolon as its question mark. German closes a quotation with “, ‘ or «, which open
# a quotation in other languages.
STOP = regex.compile(rf"(\p{{STerm}}|(?<=\p{{Greek}});){CLOSING}[“‘«]?$")
NO_WIDTH = regex.compile(r"[\p{Cf}\p{Mn}]")

NAMES = {"cmn": "Mandarin", "yue": "Cantonese"}
# Function words that are very frequent in one variety of Chinese, and rare in the other.
MARKERS = {"cmn": "的了是们們他她这這没沒在", "yue": "嘅咗喺佢哋唔嘢冇啲嚟嗰咁"}
WORD_LIST_SCRIPTS = {"cmn": "simplified", "yue": "traditional"}


def word_type(word: str, language: str = "") -> str:
    """Return the form used to look the word up: lower case, without surrounding punctuation.

    >>> word_type("L’homme,"), word_type("IŞIK", "tr"), word_type("İyi", "tr")
    ("l'homme", 'ışık', 'iyi')
    """
    return lower_case(regex.sub(INVISIBLE, "", bare(word)), language)


def lower_case(word: str, language: str = "") -> str:
    """Return the word in lower case, with curly apostrophes replaced by straight apostrophes."""
    word = word.replace("’", "'").replace("İ", "i")
    return (word.replace("I", "ı") if language in TURKIC else word).lower()


def visible(word: str) -> str:
    """Return the word without its zero-width characters, such as combining accents."""
    return NO_WIDTH.sub("", word)


def chinese_characters(text: str) -> list[str]:
    """Return a list of the Chinese characters in the text, from any of Unicode's CJK blocks."""
    return regex.findall(r"\p{Han}", text)


def syllables(word: str) -> int:
    """Return the number of Chinese characters in the word.

    >>> syllables("㗎喇。」")
    2
    """
    return len(chinese_characters(word))


def word_length(word: str) -> int:
    """Count the word's Chinese characters or, if it has none, its letters and digits.

    >>> word_length("咖啡。"), word_length("don't,"), word_length("T恤")
    (2, 4, 1)
    """
    return syllables(word) or len(regex.findall(r"[\p{L}\p{N}]", word))


def sentence_numbers(words: Sequence[str], language: str = "") -> list[int]:
    """Return the number of each word's sentence, counted from 1.

    Closing punctuation that stands alone, such as a quotation mark, belongs to the sentence before.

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


def has_full_stop(word: str) -> bool:
    """Return whether the word ends with a full stop, question mark or exclamation mark."""
    return bool(STOP.search(word))


def wrong_writing(text: str, language: str) -> str:
    """Return a message if the text's writing system does not fit the language, or else "".

    The check only distinguishes Chinese characters from other letters.
    """
    chinese = len(chinese_characters(text))
    letters = _count_letters(text)
    if language in NAMES and chinese <= letters / 4:
        return f"The text is mostly not in Chinese characters, so it is hardly {NAMES[language]}."
    if language not in NAMES and chinese > letters / 2:
        return f"The text is mostly Chinese, not {language}."
    return ""


def language_doubts(text: str, language: str) -> list[str]:
    """Return a warning for each sign that the text is in another language or script.

    >>> language_doubts("佢哋唔喺度", "cmn")[0]
    'The text looks like Cantonese, not Mandarin.'
    >>> language_doubts("他们不在这里", "cmn"), language_doubts("佢哋講嘢", "yue")
    ([], [])
    """
    fault = wrong_writing(text, language)
    if fault:
        return [fault]
    if language not in NAMES:
        return []

    name = NAMES[language]
    other = "yue" if language == "cmn" else "cmn"
    characters = "".join(chinese_characters(text))
    script = _script(characters)
    expected = WORD_LIST_SCRIPTS[language]

    doubts = []
    if _count_markers(characters, other) > 2 * _count_markers(characters, language) + 1:
        doubts.append(f"The text looks like {NAMES[other]}, not {name}.")
    if len(characters) < 0.7 * _count_letters(text):
        doubts.append(f"Much of the text is not in Chinese characters, and so not {name}.")
    if script and script != expected:
        doubts.append(
            f"The text is in {script} characters, but the {name} word list is in {expected} ones."
        )
    return doubts


def _ends_sentence(word: str, following: str, language: str) -> bool:
    """Return whether the word ends with punctuation that ends a sentence, in any script.

    ASCII punctuation does not end a sentence in an abbreviation or an ordinal number, or when the
    following word starts in lower case.
    """
    stop = STOP.search(word)
    if not stop:
        return False
    if not stop[1].isascii():
        return True
    is_short = language in DOT_ORDINALS and regex.fullmatch(r"\W*(\d\d?|\p{L})\.", word)
    if is_short or regex.fullmatch(ABBREVIATION, word):
        return False
    # Georgian is exempt: Unicode classes its letters as lower case, even at a sentence's start.
    return not regex.match(r"\W*(?!\p{Georgian})\p{Ll}", following)


def _count_letters(text: str) -> int:
    """Count the letters in the text, including Chinese characters."""
    return len(regex.findall(r"\p{L}", text))


def _count_markers(characters: str, language: str) -> int:
    return sum(character in MARKERS[language] for character in characters)


def _script(characters: str) -> str | None:
    """Return "simplified" or "traditional", or None if the script is unclear.

    The script is the one whose legacy encoding can represent clearly more of the characters.
    """
    simplified = len(characters.encode("gb2312", "ignore"))
    traditional = len(characters.encode("big5hkscs", "ignore"))
    if abs(simplified - traditional) <= 0.1 * len(characters):
        return None
    return "simplified" if simplified > traditional else "traditional"
