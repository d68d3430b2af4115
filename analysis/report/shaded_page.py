"""Make an HTML page of a text in which each word is shaded by its predicted reading time."""

from base64 import b64encode
from typing import Any

import pandas as pd

from analysis.report.fonts import web_font
from analysis.report.labels import measure_label
from analysis.report.templating import render


def shaded_page(
    words: pd.DataFrame, measures: list[str], language: str, title: str, notes: list[str]
) -> str:
    """Return the page's HTML, with the words shaded by the last of the `measures`.

    Each word's tooltip gives every measure with its interval.
    """
    darkest = words[measures[-1]].max()
    shown = words.assign(
        tip=[_tooltip(word, measures) for word in words.to_dict("records")],
        depth=words[measures[-1]] / (darkest or 1),
    )
    return render(
        "shaded.html",
        title=title,
        language=language,
        texts=[rows.to_dict("records") for _, rows in shown.groupby("text", sort=False)],
        measure=measure_label(measures[-1]),
        darkest=darkest,
        notes=notes,
        font=b64encode(web_font("".join(words["word"]))).decode(),
    )


def _tooltip(word: dict[str, Any], measures: list[str]) -> str:
    parts = []
    for name in measures:
        interval = f"{word[f'{name}_low']:.0f}–{word[f'{name}_high']:.0f}"
        parts.append(f"{measure_label(name)} {word[name]:.0f} ({interval})")
    return "; ".join(parts)
