"""Universal parts of speech for given words."""

import numpy as np

from analysis.spelling import bare

# By the longest prefix of jieba's tag. Classifiers are NOUN in Universal Dependencies.
JIEBA = (
    {
        "a": "ADJ",
        "ad": "ADV",
        "b": "ADJ",
        "z": "ADJ",
        "zg": "ADV",
        "d": "ADV",
        "c": "CCONJ",
        "p": "ADP",
        "r": "PRON",
    }
    | {
        "n": "NOUN",
        "f": "NOUN",
        "s": "NOUN",
        "t": "NOUN",
        "j": "NOUN",
        "q": "NOUN",
        "nr": "PROPN",
        "ns": "PROPN",
    }
    | {
        "nt": "PROPN",
        "nz": "PROPN",
        "v": "VERB",
        "vn": "NOUN",
        "i": "VERB",
        "l": "VERB",
        "m": "NUM",
        "e": "INTJ",
    }
    | {"o": "INTJ", "u": "PART", "y": "PART", "k": "PART", "h": "PART", "eng": "X"}
)
PENN = (
    {
        "NN": "NOUN",
        "NNP": "PROPN",
        "VB": "VERB",
        "MD": "AUX",
        "JJ": "ADJ",
        "RB": "ADV",
        "WRB": "ADV",
        "CD": "NUM",
    }
    | {
        "PRP": "PRON",
        "WP": "PRON",
        "EX": "PRON",
        "WDT": "PRON",
        "DT": "DET",
        "PDT": "DET",
        "IN": "ADP",
        "RP": "ADP",
    }
    | {"CC": "CCONJ", "TO": "PART", "POS": "PART", "UH": "INTJ", "SYM": "SYM"}
)
# Penn's tags do not tell these from other verbs, prepositions and adverbs.
ENGLISH = {
    word: tag
    for tag, words in {
        "AUX": "am is are was were be been being isn't aren't wasn't weren't don't doesn't didn't",
        "SCONJ": "because if although though whether while unless whereas",
        "PART": "not",
    }.items()
    for word in words.split()
}
LANGUAGES = ("cmn", "yue", "en")


def tag(words: list[str], language: str) -> list[str]:
    """One sentence's tags, from jieba, PyCantonese or TextBlob. A word that is only punctuation is PUNCT.

    >>> tag(["我", "喝", "了", "咖啡", "。"], "cmn")
    ['PRON', 'VERB', 'PART', 'NOUN', 'PUNCT']
    """
    plain = ["".join(bare(word).split()) for word in words]
    tagger = {"cmn": _mandarin, "yue": _cantonese, "en": _english}[language]
    tags = iter(tagger([word for word in plain if word]) if any(plain) else [])
    return [next(tags) if word else "PUNCT" for word in plain]


def _mandarin(words: list[str]) -> list[str]:
    import rjieba

    # jieba takes no given words, so a word that it would divide takes the tag of its longest, last part.
    parts = [rjieba.tag(word)[::-1] for word in words]
    return [_universal(own[np.argmax([len(part) for part, _ in own])][1], JIEBA) for own in parts]


def _cantonese(words: list[str]) -> list[str]:
    from pycantonese import pos_tag

    return [tag for _, tag in pos_tag(words)]


def _english(words: list[str]) -> list[str]:
    from textblob.en import parser

    tagged = parser.find_tags([word.replace("’", "'") for word in words])
    return [ENGLISH.get(word.lower()) or _universal(tag, PENN) for word, tag in tagged]


def _universal(tag: str, table: dict[str, str]) -> str:
    return next((table[tag[:size]] for size in (3, 2, 1) if tag[:size] in table), "X")
