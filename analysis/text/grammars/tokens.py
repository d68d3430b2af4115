"""A word as it was shown -> the tokens of a grammar."""

from collections.abc import Collection

import regex

UNKNOWN = "<unknown>"
BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
ENDINGS = ("ing", "ed", "ly", "ion", "er", "est", "al", "ic", "y", "s")
CONTRACTION = r"\bcan(?=not\b)|\w+(?=n't\b)|n't\b|(?<=\w)'(?:s|re|ve|ll|d|m)\b"
TOKEN = rf"(?i){CONTRACTION}|\d+(?:[.,:]\d+)+|\w+|\.\.\.|\S"


def plain(token: str) -> str:
    """With brackets as themselves, and one kind of quotation mark and of apostrophe."""
    return regex.sub("``|''|[“”]", '"', regex.sub("[‘’]", "'", BRACKETS.get(token, token)))


def tokens_of(word: str, vocabulary: Collection[str]) -> list[str]:
    """The word itself if the grammar has it, and else its parts as the Penn Treebank has them.

    Each is spelt as in the vocabulary. Punctuation is left out for a grammar that lacks it.

    >>> tokens_of("“Didn’t,”", {"did", "n't", ","})
    ['did', "n't", ',']
    >>> tokens_of("(Mr.", {"mr.", "."}), tokens_of("cannot.", {"can", "not", "."})
    (['mr.'], ['can', 'not', '.'])
    """
    if listed := _as_listed(word, vocabulary):
        return [listed]
    core = regex.fullmatch(r"(?s)(\W*)(.*?)(\.?)(\W*)", word)
    before, middle, stop, after = core.groups() if core else ("", word, "", "")
    if _as_listed(middle + stop, vocabulary):  # An abbreviation.
        middle, stop = middle + stop, ""
    inner = [middle] if _as_listed(middle, vocabulary) else regex.findall(TOKEN, plain(middle))
    parts = [*regex.findall(TOKEN, before), *inner, *regex.findall(TOKEN, stop + after)]
    tokens = [_as_listed(part, vocabulary) or part for part in parts]
    return [token for token in tokens if token in vocabulary or regex.search(r"\w", token)]


def unknown_class(token: str) -> str:
    """What the look of an unknown word says about its part of speech.

    >>> [unknown_class(word) for word in ("Tianjin", "tossed", "1,024", "教授")]
    ['<unknown capital>', '<unknown -ed>', '<unknown number>', '<unknown>']
    """
    if any(map(str.isdigit, token)):
        return "<unknown number>"
    if token[0].isupper():
        return "<unknown capital>"
    return next((f"<unknown -{end}>" for end in ENDINGS if token.endswith(end)), UNKNOWN)


def _as_listed(token: str, vocabulary: Collection[str]) -> str:
    spellings = (token, token.lower(), plain(token), plain(token).lower())
    return next((spelling for spelling in spellings if spelling in vocabulary), "")
