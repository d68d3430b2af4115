"""What single readers' data shows."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from analysis.labels import (
    covariate_label,
    how_many_and_which,
    listed,
    measure_label,
    p_label,
    row_label,
    signed,
    span,
)
from analysis.schema import BINARY
from analysis.stats.frames import ALPHA


def readers(table: pd.DataFrame, modelled: int) -> str:
    """How many readers there are and are `modelled`, how much they skip, and who is unusual."""
    noun = "readers" if len(table) > 1 else "reader"
    text = f"The data has {table['words'].sum():,} readings from {len(table)} {noun}"
    if table["skip_rate"].notna().any():
        text += f", who skipped {span(table['skip_rate'].dropna(), '.0%')} of words"
    text += "."
    if modelled < len(table):
        text += f" Only {modelled} of them can enter the models."
    unusual = table.loc[table["unusual"] != "", "participant"]
    if len(unusual):
        text += f" Unusual among them: {listed(unusual)}."
    return text


def reliability(table: pd.DataFrame) -> str:
    """The range of split-half reliability over the measures for which it is known."""
    known = table["word_means"].dropna()
    if known.empty:
        return ""
    return f"The split-half reliability of word means is {span(known, '.2f')}."


def effects(table: pd.DataFrame, by: Sequence[str]) -> list[str]:
    """A sentence for each effect: where it is significant, and how large."""
    if table.empty:
        return []
    sentences = []
    for name, rows in table.dropna(subset="p").groupby("effect", sort=False):
        significant = rows[rows["p"] < ALPHA]
        results = [_size_of_effect(row, by) for row in significant.to_dict("records")]
        where = how_many_and_which(results, len(rows), "mixed models")
        sentences.append(f"{_name_of_effect(name)} has a significant effect in {where}.")
    return sentences


def unfitted(models: pd.DataFrame, by: Sequence[str]) -> str:
    """A sentence for each model that could not be fitted, with the reason."""
    failed = models[models["status"].str.startswith("not fitted")]
    sentences = []
    for row in failed.to_dict("records"):
        measure = row_label(row, [*by, "measure"])
        sentences.append(f"The model of {measure} was {row['status']}.")
    return " ".join(sentences)


def scales(covariates: Sequence[str]) -> str:
    """How frequency enters the models, if it does."""
    named = [covariate_label(name) for name in covariates if covariate_label(name) != name]
    return f"Frequency enters as {listed(named)}." if named else ""


def tails(shares: pd.DataFrame) -> str:
    """The share of residuals beyond three SDs, against that of a normal distribution."""
    named = listed(
        f"{row.percent_beyond:.1f}% for {measure_label(row.measure)}" for row in shares.itertuples()
    )
    return f"Of normal residuals, 0.3% would lie beyond three SDs. Here the share is {named}."


def _name_of_effect(name: str) -> str:
    """A contrast is named like “sound: loud − quiet”, and a numeric covariate by its column."""
    if ":" in name:
        return f"The contrast “{name}”"
    return f"Each unit of {covariate_label(name)}"


def _size_of_effect(row: dict[str, Any], by: Sequence[str]) -> str:
    measure = row_label(row, [*by, "measure"])
    change = signed(row["percent"], ".1f") + "%"
    if row["measure"] in BINARY:
        change = f"odds {change}"
    details = [change, p_label(row["p"])]
    if "converged" in row["status"]:  # A status mentions convergence only if it failed.
        details.append("unconverged")
    if "separated" in row["status"]:
        details.append("another effect is infinite")
    return f"{measure} ({', '.join(details)})"
