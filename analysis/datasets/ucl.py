"""The UCL corpus's word means, with the surprisal values of de Varda, Marelli and Amenta."""

import numpy as np
import pandas as pd

from analysis.sources import fetch, source

MEASURES = {"RTfirstfix": "ffd", "RTfirstpass": "gaze", "RTgopast": "go_past"}
MODELS = [
    "bigram",
    "trigram",
    "tetragram",
    "psg",
    "rnn",
    "s_GPT2",
    "s_GPT2_medium",
    "s_GPT2_large",
    "s_GPT2_xl",
]
MODELS += ["s_GPTNeo_125M", "s_GPTNeo", "s_GPTNeo_2.7B"]
SUBTLEX_MILLIONS = 51


def read_ucl() -> pd.DataFrame:
    """Each sentence is a text. Its first word, which the file leaves out, has a row without values."""
    rows = pd.read_csv(
        fetch(source("ucl/all_measures.csv")), keep_default_na=False, na_values=["", "NA"]
    )
    words = pd.DataFrame(
        {"text": rows["sent_id"], "position": rows["context_length"] + 1, "word": rows["word"]}
    )
    # Despite its name, the column holds the natural log of the count.
    words = words.assign(
        length=rows["length"], frequency=np.exp(rows["Subtlex_log10"]) / SUBTLEX_MILLIONS
    )
    bits = (rows[MODELS] / np.log(2)).rename(
        columns=lambda name: f"surprisal_{name.removeprefix('s_')}"
    )
    words = words.join([rows[list(MEASURES)].rename(columns=MEASURES), bits])
    opening = (
        rows.groupby("sent_id")["item"]
        .first()
        .str.split()
        .str[0]
        .rename_axis("text")
        .reset_index(name="word")
    )
    opening = opening.assign(position=1, length=opening["word"].str.len())
    return pd.concat([opening, words], ignore_index=True).assign(
        sentence=lambda table: table["text"]
    )
