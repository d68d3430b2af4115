"""Load the UCL corpus's word means, with the surprisals of de Varda, Marelli and Amenta."""

import numpy as np
import pandas as pd

from analysis.sources import fetch, source
from analysis.study.plugins import Corpus

MEASURES = {"RTfirstfix": "ffd", "RTfirstpass": "gaze", "RTgopast": "go_past"}
MODELS = ["bigram", "trigram", "tetragram", "psg", "rnn"]
MODELS += ["s_GPT2", "s_GPT2_medium", "s_GPT2_large", "s_GPT2_xl"]
MODELS += ["s_GPTNeo_125M", "s_GPTNeo", "s_GPTNeo_2.7B"]
SUBTLEX_MILLIONS = 51


def load() -> pd.DataFrame:
    """Return a row for each word. Each sentence counts as one text.

    The file leaves out the first word of each sentence. That word is added here, without measures,
    frequency or surprisal.
    """
    path = fetch(source("ucl/all_measures.csv"))
    rows = pd.read_csv(path, keep_default_na=False, na_values=["", "NA"])
    words = pd.DataFrame(
        {
            "text": rows["sent_id"],
            "position": rows["context_length"] + 1,
            "word": rows["word"],
            "length": rows["length"],
            # Despite its name, the column holds the natural log of the count.
            "frequency": np.exp(rows["Subtlex_log10"]) / SUBTLEX_MILLIONS,
        }
    )
    measures = rows[list(MEASURES)].rename(columns=MEASURES)
    bits = rows[MODELS] / np.log(2)
    bits.columns = [f"surprisal_{name.removeprefix('s_')}" for name in MODELS]
    # This is the surprisal of the word's tag, so it is not named like the surprisals of words.
    bits["psg_pos"] = rows["psg_pos"] / np.log(2)
    words = pd.concat([_first_words(rows), words.join([measures, bits])], ignore_index=True)
    return words.assign(sentence=words["text"])


def _first_words(rows: pd.DataFrame) -> pd.DataFrame:
    contexts = rows.groupby("sent_id")["item"].first()
    words = contexts.str.split().str[0].rename_axis("text").reset_index(name="word")
    return words.assign(position=1, length=words["word"].str.len())


UCL = Corpus(load, folder="ucl")
