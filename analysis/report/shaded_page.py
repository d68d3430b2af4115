"""Predicted reading times -> a page of the text, shaded word by word."""

from base64 import b64encode

import pandas as pd

from analysis.labels import measure_label
from analysis.report.fonts import web_font
from analysis.report.templating import render


def shaded_page(
    words: pd.DataFrame, measures: list[str], language: str, title: str, notes: list[str]
) -> str:
    """Shaded by the last measure. A word's tooltip gives every measure with its interval."""
    darkest = words[measures[-1]].max()
    tips = [
        "; ".join(
            f"{measure_label(m)} {row[m]:.0f} ({row[f'{m}_low']:.0f}–{row[f'{m}_high']:.0f})"
            for m in measures
        )
        for row in words.to_dict("records")
    ]
    shown = words.assign(tip=tips, depth=words[measures[-1]] / (darkest or 1))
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
