"""Whether a text looks like the language that it is said to be in."""

import regex

NAMES = {"cmn": "Mandarin", "yue": "Cantonese"}
# Function words that one variety uses all the time, and the other hardly ever.
MARKERS = {"cmn": "的了是们們他她这這没沒在", "yue": "嘅咗喺佢哋唔嘢冇啲嚟嗰咁"}


def wrong_writing(text: str, language: str) -> str:
    """Why the text cannot be in that language at all, or the empty string."""
    han, letters = (len(regex.findall(kind, text)) for kind in (r"\p{Han}", r"\p{L}"))
    if language in NAMES:
        return (
            f"The text is mostly not in Chinese characters, so it is hardly {NAMES[language]}."
            * (4 * han <= letters)
        )
    return f"The text is mostly Chinese, not {language}." * (2 * han > letters)


def language_doubts(text: str, language: str) -> list[str]:
    """
    >>> language_doubts("佢哋唔喺度", "cmn")[0][:40]
    'The text looks like Cantonese, not Manda'
    >>> language_doubts("他们不在这里", "cmn"), language_doubts("佢哋講嘢", "yue")
    ([], [])
    """
    if (fault := wrong_writing(text, language)) or language not in NAMES:
        return [fault] * bool(fault)
    han = regex.findall(r"\p{Han}", text)
    (other,) = NAMES.keys() - {language}
    own, foreign = (
        sum(character in MARKERS[code] for character in han) for code in (language, other)
    )
    doubts = [f"The text looks like {NAMES[other]}, not {NAMES[language]}."] * (
        foreign > 2 * own + 1
    )
    if len(han) < 0.7 * len(regex.findall(r"\p{L}", text)):
        doubts.append(
            f"Much of the text is not in Chinese characters, and so not {NAMES[language]}."
        )
    simplified, traditional = (
        len("".join(han).encode(code, "ignore")) for code in ("gb2312", "big5hkscs")
    )
    if (traditional - simplified if language == "cmn" else simplified - traditional) > 0.1 * len(
        han
    ):
        found, expected = (
            ("traditional", "simplified") if language == "cmn" else ("simplified", "traditional")
        )
        doubts.append(
            f"The text is in {found} characters, but the {NAMES[language]} word list is in {expected} ones."
        )
    return doubts
