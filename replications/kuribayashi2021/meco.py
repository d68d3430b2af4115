"""Load MECO's word means in 11 languages, with four models' surprisal (Wilcox et al., 2023)."""

import numpy as np
import pandas as pd

from analysis.sources import fetch, source
from analysis.study.plugins import Corpus

LANGUAGES = {
    "du": "Dutch",
    "en": "English",
    "fi": "Finnish",
    "ge": "German",
    "gr": "Greek",
    "he": "Hebrew",
    "it": "Italian",
    "ko": "Korean",
    "ru": "Russian",
    "sp": "Spanish",
    "tr": "Turkish",
}
COLUMNS = {
    "trialid": "text",
    "ianum": "position",
    "ia": "word",
    "len": "length",
    "firstfix_rt": "ffd",
    "gaze_rt": "gaze",
    "total_rt": "tfd",
}


def load() -> pd.DataFrame:
    """Return a row for each word, with the language in the column `group`."""
    return pd.concat(map(_read_language, LANGUAGES), ignore_index=True)


def _read_language(code: str) -> pd.DataFrame:
    path = fetch(source(f"meco/{code}.csv"))
    rows = pd.read_csv(path, keep_default_na=False, na_values={"surp": "NA"})
    rows = rows.rename(columns=COLUMNS)
    # The files use 0 for a word without context (the start of a text or sentence). We make it NaN.
    surprisal = rows["surp"].where((rows["surp"] > 0) & (rows["position"] > 1))
    # The files give no unit for surprisal. We take the monolingual models' values to be in nats.
    # docs/companion-studies.md gives the reason.
    rows["bits"] = surprisal / np.where(rows["model"].str.startswith("monot"), np.log(2), 1)
    scores = rows.pivot_table("bits", ["text", "position"], "model").add_prefix("surprisal_")

    first_rows = rows.drop_duplicates(["text", "position"])
    words = first_rows[list(COLUMNS.values())].assign(
        group=LANGUAGES[code], frequency=1e6 * 2 ** -first_rows["freq"]
    )
    return words.join(scores, on=["text", "position"])


MECO = Corpus(load, folder="meco")
