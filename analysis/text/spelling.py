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

NAMES = {"cmn": "Mandarin", "yue": "Cantonese"}
# Function words that one variety uses all the time, and the other hardly ever.
MARKERS = {"cmn": "的了是们們他她这這没沒在", "yue": "嘅咗喺佢哋唔嘢冇啲嚟嗰咁"}
WORD_LIST_SCRIPTS = {"cmn": "simplified", "yue": "traditional"}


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


def wrong_writing(text: str, language: str) -> str:
    """Why the text cannot be in that language at all, or the empty string."""
    chinese = len(chinese_characters(text))
    letters = _count_letters(text)
    if language in NAMES and chinese <= letters / 4:
        return f"The text is mostly not in Chinese characters, so it is hardly {NAMES[language]}."
    if language not in NAMES and chinese > letters / 2:
        return f"The text is mostly Chinese, not {language}."
    return ""


def language_doubts(text: str, language: str) -> list[str]:
    """A sentence for each sign that the text is in another language or script.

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


def _count_letters(text: str) -> int:
    """Chinese characters are letters too."""
    return len(regex.findall(r"\p{L}", text))


def _count_markers(characters: str, language: str) -> int:
    return sum(character in MARKERS[language] for character in characters)


def _script(characters: str) -> str | None:
    """The script whose encoding holds clearly more of the characters, if either does."""
    simplified = len(characters.encode("gb2312", "ignore"))
    traditional = len(characters.encode("big5hkscs", "ignore"))
    if abs(simplified - traditional) <= 0.1 * len(characters):
        return None
    return "simplified" if simplified > traditional else "traditional"
