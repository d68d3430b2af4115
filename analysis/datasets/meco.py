"""MECO's word means in eleven languages, with the four models' surprisal of Wilcox et al. (2023)."""

import numpy as np
import pandas as pd

from analysis.sources import fetch, source

LANGUAGES = {
    "du": "Dutch",
    "en": "English",
    "fi": "Finnish",
    "ge": "German",
    "gr": "Greek",
    "he": "Hebrew",
}
LANGUAGES |= {"it": "Italian", "ko": "Korean", "ru": "Russian", "sp": "Spanish", "tr": "Turkish"}
COLUMNS = {"trialid": "text", "ianum": "position", "ia": "word", "len": "length"}
COLUMNS |= {"firstfix_rt": "ffd", "gaze_rt": "gaze", "total_rt": "tfd"}


def read_meco() -> pd.DataFrame:
    return pd.concat((_read_language(code) for code in LANGUAGES), ignore_index=True)


def _read_language(code: str) -> pd.DataFrame:
    rows = pd.read_csv(
        fetch(source(f"meco/{code}.csv")), keep_default_na=False, na_values={"surp": "NA"}
    )
    rows = rows.rename(columns=COLUMNS)
    # A word with no context, at the start of a text or of a sentence, has a 0 that is no real value.
    surprisal = rows["surp"].where((rows["surp"] > 0) & (rows["position"] > 1))
    # The files give no unit. The monolingual models' must be nats: see docs/companion-studies.md.
    rows["bits"] = surprisal / np.where(rows["model"].str.startswith("monot"), np.log(2), 1)
    scores = rows.pivot_table("bits", ["text", "position"], "model").add_prefix("surprisal_")
    words = rows.drop_duplicates(["text", "position"])
    words = words[list(COLUMNS.values())].assign(
        group=LANGUAGES[code], frequency=1e6 * 2 ** -words["freq"]
    )
    return words.join(scores, on=["text", "position"])
