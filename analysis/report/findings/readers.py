"""What single readers' data shows."""

from collections.abc import Sequence

import pandas as pd

from analysis.labels import listed, measure_label, p_label, row_label, signed, span
from analysis.schema import BINARY
from analysis.stats.frames import ALPHA


def readers(table: pd.DataFrame) -> str:
    unusual = table.loc[table["unusual"] != "", "participant"]
    text = (
        f"The data has {table['words'].sum():,} readings from {len(table)} reader{'s' * (len(table) > 1)}, "
        f"who skipped {span(table['skip_rate'], '.0%')} of words."
    )
    return text + f" Unusual among them: {listed(unusual)}." * bool(len(unusual))


def reliability(table: pd.DataFrame) -> str:
    known = table["word_means"].dropna()
    return (
        f"The split-half reliability of word means is {span(known, '.2f')}." if len(known) else ""
    )


def effects(table: pd.DataFrame, by: Sequence[str]) -> list[str]:
    """A sentence for each effect: where it is significant, and how large."""
    sentences = []
    for name, rows in table.dropna(subset="p").groupby("effect", sort=False) if len(table) else ():
        found = [
            f"{row_label(row, [*by, 'measure'])} ({'odds ' * (row['measure'] in BINARY)}"
            f"{signed(row['percent'], '.1f')}%, {p_label(row['p'])}{', unconverged' * ('converged' in row['status'])})"
            for row in rows[rows["p"] < ALPHA].to_dict("records")
        ]
        subject = (
            f"Each unit of {'log ' * (name == 'frequency')}{name}"
            if ":" not in name
            else f"The contrast “{name}”"
        )
        count = f"{len(found) or 'none'} of {len(rows)} mixed models"
        sentences.append(
            f"{subject} has a significant effect in {count}{': ' + listed(found) if found else ''}."
        )
    return sentences


def unfitted(models: pd.DataFrame, by: Sequence[str]) -> str:
    failed = models[models["status"].str.startswith("not fitted")].to_dict("records")
    return " ".join(
        f"The model of {row_label(row, [*by, 'measure'])} was {row['status']}." for row in failed
    )


def tails(shares: pd.DataFrame) -> str:
    named = listed(
        f"{row.percent_beyond:.1f}% for {measure_label(row.measure)}" for row in shares.itertuples()
    )
    return f"Of normal residuals, 0.3% would lie beyond three SDs. Here the share is {named}."
