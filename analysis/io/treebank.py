"""CoNLL-U -> a words table."""

import conllu
import pandas as pd
from conllu.exceptions import ParseException

from analysis.errors import GazeError


def read_conllu(content: str) -> pd.DataFrame:
    """Returns `text` (a new one at each `newdoc` or `newpar`), `position`, `sentence`, `word`, its `surface` in
    the text, `space_after`, and `pos` and `head` if the file has them. Each token is a word, punctuation too.
    """
    try:
        sentences = conllu.parse(content.replace("\r\n", "\n"))
    except ParseException as error:
        raise GazeError(f"This is not valid CoNLL-U: {error}") from error
    rows, text = [], 0
    for number, sentence in enumerate(sentences, start=1):
        text += not text or any(key.startswith(("newdoc", "newpar")) for key in sentence.metadata)
        glued: set[int] = set()
        surface: dict[int, str] = {}
        for token in sentence:
            first, kind, last = (
                token["id"] if isinstance(token["id"], tuple) else (token["id"], "", token["id"])
            )
            if kind != ".":
                glued |= set(
                    range(first, last + ((token.get("misc") or {}).get("SpaceAfter") == "No"))
                )
            if kind == "-" and token["form"] != "".join(
                t["form"] for t in sentence if t["id"] in range(first, last + 1)
            ):
                surface |= dict.fromkeys(range(first, last + 1), "") | {first: token["form"]}
            if not kind:
                pos = None if token.get("upos") == "_" else token.get("upos")
                rows.append(
                    (
                        text,
                        number,
                        token["form"],
                        surface.get(first, token["form"]),
                        first not in glued,
                        pos,
                        token.get("head"),
                    )
                )
    if not rows:
        raise GazeError("The CoNLL-U file has no words.")
    words = pd.DataFrame(
        rows, columns=["text", "sentence", "word", "surface", "space_after", "pos", "head"]
    )
    words.insert(1, "position", words.groupby("text").cumcount() + 1)
    for name in ("pos", "head"):
        if 0 < words[name].count() < len(words):
            gap = words[words[name].isna()].iloc[0]
            raise GazeError(
                f"In sentence {gap['sentence']}, {gap['word']!r} has no {name}, although other words do."
            )
    return words.dropna(axis="columns")
