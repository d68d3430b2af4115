"""Whether a text looks like the language that it is said to be in."""

import regex

from analysis.spelling import chinese_characters

NAMES = {"cmn": "Mandarin", "yue": "Cantonese"}
# Function words that one variety uses all the time, and the other hardly ever.
MARKERS = {"cmn": "的了是们們他她这這没沒在", "yue": "嘅咗喺佢哋唔嘢冇啲嚟嗰咁"}
WORD_LIST_SCRIPTS = {"cmn": "simplified", "yue": "traditional"}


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
